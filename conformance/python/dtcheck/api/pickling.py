"""Pickles kernels so that a worker gets the code and the globals that the caller has now.

cloudpickle alone refers to a module's function by name. The worker would import the file, and miss
both a changed global and that the file has been edited. So the user's own code goes by value.
"""

import dis
import functools
import importlib.util
import io
import linecache
import marshal
import os
import pickle
import sys
import threading
from collections.abc import Iterator
from types import BuiltinFunctionType, CodeType, FunctionType, ModuleType
from typing import Any

import cloudpickle

from dtcheck.api import compiled_code, ownership

_MODULE_FACTS = ("__name__", "__file__", "__package__", "__path__")
_NOT_COPIED = (*_MODULE_FACTS, "__builtins__", "__loader__", "__spec__")
_LOCKS = {type(threading.Lock()): threading.Lock, type(threading.RLock()): threading.RLock}
_TYPE_NAMES = ("TypeVar", "TypeVarTuple", "ParamSpec", "NewType", "TypeAliasType")
_CACHED: Any = type(functools.cache(len))


class _Call:
    """Unpickles as the result of a call."""

    def __init__(self, function: Any, *arguments: Any) -> None:
        self._reduced = function, arguments

    def __reduce__(self) -> tuple[Any, ...]:
        return self._reduced


def _new_module(facts: dict[str, Any]) -> ModuleType:
    module = ModuleType(facts.get("__name__", ""))
    vars(module).update(facts)
    return module


def _register(module: ModuleType, name: str) -> ModuleType:
    sys.modules[name] = module
    return module


def _same(value: Any) -> Any:
    return value


def _cached(function: Any, parameters: dict[str, Any]) -> Any:
    return functools.lru_cache(**parameters)(function)


def _keep_source(file: str, lines: list[str]) -> None:
    linecache.cache[file] = (0, None, lines, file)


def _imported_by(function: FunctionType) -> Iterator[str]:
    """The modules of its own import statements, and their packages."""
    for code in compiled_code.nested(function.__code__):
        steps = [step for step in dis.get_instructions(code) if step.opname != "EXTENDED_ARG"]
        for level, step in zip(steps, steps[2:], strict=False):
            package = function.__globals__.get("__package__")
            if step.opname == "IMPORT_NAME" and (package or not level.argval):
                name = importlib.util.resolve_name("." * level.argval + step.argval, package)
                while name:
                    yield name
                    name = name.rpartition(".")[0]


class Pickler(cloudpickle.Pickler):  # type: ignore[misc]
    """Writes a value, then each later step of its copy, then None; `load` reads them."""

    def __init__(self, omitted: dict[tuple[int, str], Exception]) -> None:
        self.file = io.BytesIO()
        super().__init__(self.file)
        self.names: set[str] = set()  # that the copied code has, as globals or attributes
        self.libraries: dict[str, ModuleType] = {}
        self.member: tuple[int, str] | None = None  # the global that is being written
        self._omitted = omitted
        self._homes: dict[int, _Call] = {}
        self._whole: dict[int, dict[str, Any]] = {}
        self._steps: list[Any] = []
        self._sources: set[str] = set()
        self._written: set[tuple[int, str]] = set()

    def dump_all(self, value: Any) -> None:
        self.dump(value)
        while (members := list(self._members())) or self._steps:
            for self.member, step in members:
                self._written.add(self.member)
                self.dump(step)
            self.member = None
            while self._steps:
                self.dump([self._steps.pop()])
        self.dump(None)

    def _members(self) -> Iterator[tuple[tuple[int, str], Any]]:
        """Every global of an own module, and those of a library that may have been patched."""
        found: list[tuple[Any, dict[str, Any], str]] = [
            (self._home(namespace), namespace, name)
            for namespace in self._whole.values()
            for name in namespace
            if name not in _NOT_COPIED
        ]
        found += [
            (module, vars(module), name)
            for module in list(self.libraries.values())
            for name in self.names.intersection(vars(module))
            if _may_be_patched(module, name)
        ]
        for module, namespace, name in found:
            key = id(namespace), name
            if key not in self._written and key not in self._omitted:
                yield key, [_Call(setattr, module, name, namespace[name])]

    def _home(self, namespace: dict[str, Any]) -> _Call:
        """The module in the worker, which its copied functions share as their globals."""
        if id(namespace) not in self._homes:
            facts = {name: namespace[name] for name in _MODULE_FACTS if name in namespace}
            if "__path__" in facts:
                facts["__path__"] = list(facts["__path__"])
            self._homes[id(namespace)] = _Call(_new_module, facts)
        return self._homes[id(namespace)]

    def reducer_override(self, value: Any) -> Any:
        kind = type(value)
        self._note_library(kind.__module__)
        if reduced := compiled_code.reduce(value):
            return reduced
        if isinstance(value, ModuleType):
            return self._reduce_module(value)
        if kind is CodeType:  # cloudpickle would drop the name of its file
            return marshal.loads, (marshal.dumps(value),)
        if (kind.__module__, kind.__name__) == ("torch", "Tensor") and _is_newer(value.dtype):
            carrier = getattr(sys.modules["torch"], f"int{8 * value.element_size()}")
            return kind.view, (value.detach().view(carrier), value.dtype)
        if kind in _LOCKS:
            return _LOCKS[kind], ()
        if isinstance(value, type):
            self._note_library(value.__module__)
            if ownership.is_own_object(value):
                return cloudpickle.cloudpickle._dynamic_class_reduce(value)
        elif kind is FunctionType and ownership.is_own_object(value):
            return self._reduce_function(value)
        elif callable(value) and (found := ownership.library_name(value)):
            return self._reduce_by_name(value, *found)
        elif kind is _CACHED:
            return _cached, (value.__wrapped__, value.cache_parameters())
        elif kind.__module__ == "typing" and kind.__name__ in _TYPE_NAMES:
            meaning = [
                getattr(value, x) for x in ("__supertype__", "__value__") if hasattr(value, x)
            ]
            return kind, (value.__name__, *meaning)
        elif _is_pickled_by_own_name(value):
            raise pickle.PicklingError(f"a {kind.__name__} is pickled only as its name in a module")
        return super().reducer_override(value)

    def _note_library(self, name: object) -> None:
        is_new = isinstance(name, str) and name in sys.modules and name not in self.libraries
        if is_new and not ownership.is_own_module(name):
            self.libraries[str(name)] = sys.modules[str(name)]

    def _note_names(self, code: CodeType) -> None:
        self.names.update(*(each.co_names for each in compiled_code.nested(code)))

    def _reduce_module(self, module: ModuleType) -> Any:
        name, namespace = module.__name__, vars(module)
        is_registered = sys.modules.get(name) is module
        if not ownership.is_own(namespace):
            self._note_library(name)
            return (importlib.import_module, (name,)) if is_registered else NotImplemented
        self._whole[id(namespace)] = namespace
        if is_registered and name != "__main__":
            return _register, (self._home(namespace), name)
        return _same, (self._home(namespace),)

    def _reduce_by_name(self, value: Any, module: ModuleType, name: str) -> Any:
        self._note_library(module.__name__)
        if ownership.is_core(module.__name__):
            if isinstance(value, FunctionType | BuiltinFunctionType):
                return NotImplemented
        elif isinstance(value, FunctionType):
            self._note_names(value.__code__)
        return getattr, (module, name)

    def _reduce_function(self, function: FunctionType) -> Any:
        code, namespace = function.__code__, function.__globals__
        self._note_names(code)
        self._steps += [sys.modules[x] for x in _imported_by(function) if x in sys.modules]
        if "globals" in code.co_names:
            self._whole[id(namespace)] = namespace
        # A notebook's cell has no file. Tracebacks show its lines, and Triton compiles them.
        if code.co_filename not in self._sources and not os.path.exists(code.co_filename):
            self._sources.add(code.co_filename)
            lines = linecache.getlines(code.co_filename)
            self._steps.append(_Call(_keep_source, code.co_filename, lines))
        make, (_, _, *rest), *state = self._dynamic_function_reduce(function)
        return make, (code, _Call(vars, self._home(namespace)), *rest), *state


def _is_newer(dtype: Any) -> bool:
    """PyTorch pickles a tensor of these, but cannot load it."""
    names = ("float8", "float4", "uint16", "uint32", "uint64", "complex32")
    return str(dtype).removeprefix("torch.").startswith(names)


def _is_pickled_by_own_name(value: Any) -> bool:
    """The worker would look it up in the module's file."""
    kind: Any = type(value)
    return (
        kind.__reduce__ is not object.__reduce__
        and ownership.is_own_module(getattr(value, "__module__", None))
        and isinstance(value.__reduce_ex__(pickle.HIGHEST_PROTOCOL), str)
    )


def _may_be_patched(module: ModuleType, name: str) -> bool:
    value = vars(module)[name]
    if name.startswith("__") or isinstance(value, type):
        return False
    if type(value) is ModuleType:  # a package has a submodule only once that is imported
        return sys.modules.get(value.__name__) is value
    if callable(value):
        is_mock = type(value).__module__ == "unittest.mock"
        return is_mock or ownership.is_own_object(value) or bool(ownership.library_name(value))
    if ownership.is_core(module.__name__) or name.startswith("_"):
        return False
    return type(value) in (bool, int, float, str)


def dump(value: Any) -> Pickler:
    """A module's global that cannot be pickled is left out, unless some code names it."""
    omitted: dict[tuple[int, str], Exception] = {}
    while True:
        pickler = Pickler(omitted)
        try:
            pickler.dump_all(value)
            break
        except Exception as error:
            if pickler.member is None:
                raise
            omitted[pickler.member] = error
    for (_, name), problem in omitted.items():
        if name in pickler.names:
            raise pickle.PicklingError(f"{name}: {problem}") from problem
    return pickler


def load(file: Any) -> Any:
    unpickler = pickle.Unpickler(file)
    value = unpickler.load()
    while unpickler.load():
        pass
    return value
