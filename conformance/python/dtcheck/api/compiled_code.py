"""Pickles compiled code as the way to load or compile it again: ctypes, extension modules,
np.frompyfunc, Triton and torch.compile."""

import ctypes
import gc
import importlib.machinery
import importlib.util
import inspect
import linecache
import operator
import os
import sys
from collections.abc import Iterator
from pathlib import Path
from pickle import PicklingError
from types import CodeType, FunctionType, ModuleType
from typing import Any

import numpy as np

from dtcheck.api import ownership

_FUNCTION_POINTER = ctypes.CFUNCTYPE(None).__mro__[1]
_JIT_OPTIONS = ("do_not_specialize", "do_not_specialize_on_alignment", "debug", "noinline")


def nested(code: CodeType) -> Iterator[CodeType]:
    yield code
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from nested(constant)


def reduce(value: Any) -> tuple[Any, ...] | None:
    """As `__reduce__`; None for any other kind of object."""
    kind = type(value)
    if issubclass(kind, ctypes.CDLL):
        functions = {k: v for k, v in vars(value).items() if isinstance(v, _FUNCTION_POINTER)}
        return _load_library, (kind, _unchanged(value._name and os.fspath(value._name)), functions)
    if issubclass(kind, _FUNCTION_POINTER):
        return _reduce_c_function(value)
    if issubclass(kind, type):
        return _reduce_c_type(value)
    if kind is FunctionType and value.__globals__.get("__name__") == "torch._dynamo.eval_frame":
        return _reduce_torch_compiled(value)
    if kind is np.ufunc and value.__name__.endswith(" (vectorized)"):
        (function,) = filter(callable, gc.get_referents(value))  # it has no other way to it
        return np.frompyfunc, (function, value.nin, value.nout)
    if kind.__module__ == "torch._ops" and kind.__name__ in ("OpOverload", "OpOverloadPacket"):
        return _find_operator, (str(value), sys.modules["torch"].ops.loaded_libraries)
    if kind is ModuleType:
        return _reduce_extension(value)
    if kind.__module__.startswith("triton.runtime") and not ownership.library_name(value):
        return _reduce_triton(value)
    return None


def _unchanged(file: str | None) -> str | None:
    """A process keeps the library that it loaded, even if it opens a rebuilt one again."""
    maps = Path("/proc/self/maps")
    if file and os.sep in file and maps.exists():
        file = os.path.realpath(file)
        if os.fsencode(f" {file} (deleted)\n") in maps.read_bytes():
            raise PicklingError(f"{file} has been replaced or removed since it was loaded here")
    return file


def _load_library(kind: type[ctypes.CDLL], file: str, functions: dict[str, Any]) -> ctypes.CDLL:
    library = kind(file)
    vars(library).update(functions)
    return library


def _load_c_function(file: str, name: str, argtypes: Any, restype: Any, errcheck: Any) -> Any:
    function = ctypes.CDLL(file)[name]
    function.restype = restype
    if argtypes is not None:
        function.argtypes = argtypes
    if errcheck is not None:
        function.errcheck = errcheck
    return function


def _reduce_c_function(function: Any) -> tuple[Any, ...]:
    info = (ctypes.c_char_p * 4)()  # a Dl_info, which starts with the file
    if not hasattr(function, "__name__") or not ctypes.CDLL(None).dladdr(function, info):
        raise PicklingError("a ctypes function that was not looked up in a library by name")
    file = _unchanged(os.fsdecode(info[0] or b""))
    signature = function.argtypes, function.restype, function.errcheck
    return _load_c_function, (file, function.__name__, *signature)


def _reduce_c_type(kind: Any) -> tuple[Any, ...] | None:
    if ctypes._Pointer in kind.__bases__:
        return ctypes.POINTER, (kind._type_,)
    if ctypes.Array in kind.__bases__:
        return operator.mul, (kind._type_, kind._length_)
    if issubclass(kind, ctypes.c_void_p) and kind.__name__.startswith("ndpointer"):
        return np.ctypeslib.ndpointer, (kind._dtype_, kind._ndim_, kind._shape_, kind._flags_)
    return None


def _load_extension(name: str, file: str) -> ModuleType:
    if name not in sys.modules:
        spec = importlib.util.spec_from_file_location(name, file)
        assert spec and spec.loader
        sys.modules[name] = importlib.util.module_from_spec(spec)
        spec.loader.exec_module(sys.modules[name])
    return sys.modules[name]


def _reduce_extension(module: ModuleType) -> tuple[Any, ...] | None:
    """One that was built on the spot, as by torch.utils.cpp_extension, is not on sys.path."""
    name, file = module.__name__, str(vars(module).get("__file__"))
    is_extension = file.endswith(tuple(importlib.machinery.EXTENSION_SUFFIXES))
    if is_extension and not ownership.is_installed(name, file):
        return _load_extension, (name, _unchanged(file))
    return None


def _reduce_torch_compiled(wrapper: FunctionType) -> tuple[Any, ...] | None:
    """The wrapper holds the decorator that made it, which has the options and can be pickled."""
    decorator = inspect.getclosurevars(wrapper).nonlocals.get("self")
    function = getattr(wrapper, "_torchdynamo_orig_callable", None)
    return (operator.call, (decorator, function)) if decorator and function else None


def _find_operator(name: str, files: set[str]) -> Any:
    import torch

    for file in files:
        torch.ops.load_library(file)
    return operator.attrgetter(name)(torch.ops)


def _outline(code: CodeType) -> tuple[Any, ...]:
    constants = [_outline(x) if isinstance(x, CodeType) else repr(x) for x in code.co_consts]
    return code.co_name, code.co_firstlineno, code.co_code, code.co_names, constants


def _require_same_source(code: CodeType) -> None:
    """Triton runs what it reads in the file, and not the function's own code."""
    file = code.co_filename
    if not os.path.exists(file) or "@pytest_ar" in code.co_names:  # pytest rewrites an assert
        return
    linecache.checkcache(file)
    now = compile("".join(linecache.getlines(file)), file, "exec", dont_inherit=True)
    if _outline(code) not in map(_outline, nested(now)):
        raise PicklingError(f"{code.co_name} has changed in {file} since its import; reload it")


def _construct(kind: Any, function: Any, options: dict[str, Any]) -> Any:
    return kind(function, **options)


def _reduce_triton(kernel: Any) -> tuple[Any, ...] | None:
    kind = type(kernel)
    if kind.__name__ not in ("InterpretedFunction", "JITFunction", "ConstexprFunction"):
        return None
    _require_same_source(kernel.fn.__code__)
    if kind.__name__ == "InterpretedFunction":
        return None
    options = {name: vars(kernel)[name] for name in _JIT_OPTIONS if name in vars(kernel)}
    return _construct, (kind, kernel.fn, options)
