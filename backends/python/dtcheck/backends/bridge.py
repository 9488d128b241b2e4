"""Puts a module of Python functions behind the plugin table."""

import sys
from collections.abc import Callable
from ctypes import addressof, c_int32, create_string_buffer, sizeof
from types import ModuleType

from dtcheck.backends import (
    abi,
    adapters,
    dequantized,
    described,
    errors,
    names,
    newer_calls,
    views,
)
from dtcheck.backends.arguments import ARGUMENTS
from dtcheck.backends.functions import Function, Warn


def print_warning(text: str) -> None:
    print(f"dtcheck: warning: {text}", file=sys.stderr)


def callback(method: Callable[..., None]) -> Callable[..., int]:
    """Adds the dt_error argument and the status. No exception may pass into C, which would take
    whatever is in the register for the status."""

    def called_from_c(*arguments: int) -> int:
        try:
            method(*arguments[:-1])
        except BaseException as problem:
            return errors.report(problem, arguments[-1])
        return abi.OK

    return called_from_c


class Bridge:
    """Owns `table`, a dt_backend that is valid for as long as the bridge lives."""

    def __init__(self, module: ModuleType, default_name: str, warn: Warn = print_warning) -> None:
        self._name = _label(module, "name") or default_name
        self._send_warning = warn
        self._warned: set[str] = set()
        functions, hints, notes = names.find(module)
        self._hints = hints | notes
        for hint in hints.values():
            self._warn(hint)
        self._functions = {
            name: Function(abi.OPS[name], function, self._warn)
            for name, function in functions.items()
            if abi.OPS[name].form in ARGUMENTS
        }
        self._trials = {
            name: newer_calls.Trials(abi.OPS[name], function)
            for name, function in self._functions.items()
        }
        self._supports = getattr(module, "supports", None)
        origins = (_label(module, "__name__"), getattr(self._supports, "__module__", None) or "")
        self._is_adapter = any(name.startswith(f"{adapters.__name__}.") for name in origins)
        self._threads_hook = getattr(module, "set_threads", None)
        self.threads_were_set = False
        self._threads_error: BaseException | None = None
        self._device = create_string_buffer(_label(module, "device").encode())
        self.table = abi.Backend(
            size=sizeof(abi.Backend),
            abi_version=abi.ABI_VERSION,
            name=self._name.encode(),
            version=_label(module, "version").encode(),
            supports=abi.CallFunction(callback(self._check_support)),
            run=abi.CallFunction(callback(self._run)),
            device=abi.DeviceFunction(lambda: addressof(self._device)),
        )
        if getattr(module, "dense_operands", False) is True:
            self.table.flags = abi.DENSE_OPERANDS
        promoting = [function for function in self._functions.values() if function.promotes]
        if not promoting or not all(function.requires_out for function in promoting):
            self.table.result_dtype = abi.DtypeFunction(callback(self._find_dtype))
        if self._threads_hook is not None:
            self.table.set_threads = abi.ThreadsFunction(self._set_threads)

    def add_own_function(self, op: abi.Operation, kernel: Callable[..., object]) -> None:
        """For an operation that is in no table. The caller fixes its result dtype."""
        abi.OP_BY_ID[op.id] = op
        self._functions[op.name] = function = Function(op, kernel, self._warn)
        self._trials[op.name] = newer_calls.Trials(op, function)
        self.table.result_dtype = abi.DtypeFunction()

    def _warn(self, text: str) -> None:
        if text not in self._warned:
            self._warned.add(text)
            self._send_warning(f"{self._name}: {text}")

    def _look_up(self, call: int) -> tuple[abi.Operation, Function]:
        op = views.operation(call)
        if op is None or op.name not in self._functions:
            wanted = op.name if op else "for this operation"
            hint = f": {self._hints[wanted]}" if wanted in self._hints else ""
            raise NotImplementedError(f"{self._name} has no function {wanted}{hint}")
        if self._is_adapter and (formats := views.described_ids(call)):
            # The library would take the bits for integers.
            name = described.name_of(views.NUMPY_DTYPES[formats[0]])
            raise NotImplementedError(f"{self._name} has no dtype for the described format {name}")
        return op, self._functions[op.name]

    def _check_support(self, call: int) -> None:
        op, function = self._look_up(call)
        dtypes = views.tensor_dtypes(call, op.inputs)
        if op.gives == "REQUESTED" or op.form == "QPARAMS":
            dtypes.append(views.parameters(call).dtype)
        if any(dtype is None for dtype in dtypes):
            raise NotImplementedError("a dtype that this version does not know")
        if function.keywords(call) and (asked := dequantized.asked_dtype(call)) is not None:
            dtypes.append(asked)
        try:
            answer = self._supports(op.name, tuple(dtypes)) if self._supports else True
            if answer:
                return
        except NotImplementedError:
            raise
        except BaseException as error:
            if isinstance(error, Exception) and newer_calls.is_newer(op, call):
                raise newer_calls.skip(f"supports raised {errors.headline(error)}") from error
            raise errors.bug_in("supports", error) from error
        if answer is None:
            self._warn("supports returned None, which skips; return True or False on every path")
        listed = ", ".join(map(described.name_of, dtypes))
        raise NotImplementedError(f"{self._name} does not support {op.name} of {listed}")

    def _set_threads(self, count: int) -> None:
        """The table's hook returns nothing, so the calls that follow report its failure."""
        assert self._threads_hook is not None
        self._threads_error = None
        try:
            self._threads_hook(count)
            self.threads_were_set = True
        except BaseException as error:
            # Some libraries take a count only once, or only up to a limit.
            declined = isinstance(error, NotImplementedError) or self.threads_were_set
            if declined and not errors.is_mistake(error):
                self._warn(f"set_threads({count}) had no effect: {errors.headline(error)}")
            else:
                self._threads_error = error

    def function_for(self, call: int) -> tuple[abi.Operation, Function]:
        """Raises if the call cannot be made."""
        op, function = self._look_up(call)
        if self._threads_error is not None:
            raise errors.bug_in("set_threads", self._threads_error)
        return op, function

    def _run(self, call: int) -> None:
        op, function = self.function_for(call)
        self._trials[op.name].guard(call, function.run)

    def _find_dtype(self, call: int, answer: int) -> None:
        op, function = self._look_up(call)
        c_int32.from_address(answer).value = self._trials[op.name].guard(
            call, function.result_dtype
        )


def _label(module: ModuleType, attribute: str) -> str:
    value = getattr(module, attribute, None)
    # `from importlib.metadata import version` and its like define these names by accident.
    return "" if value is None or callable(value) or isinstance(value, ModuleType) else str(value)
