"""Puts a module of Python functions behind the plugin table."""

import traceback
from collections.abc import Callable
from ctypes import addressof, c_int32, create_string_buffer, sizeof
from types import ModuleType
from typing import Any

import numpy as np

from dtcheck.backends import abi, views

# Of two dtypes stored alike, the first row wins: int8 is i8, not qint8.
_DTYPE_IDS = {dtype: number for number, dtype in reversed(views.NUMPY_DTYPES.items())}
_FRAMES_SHOWN = 4


class Failure(Exception):
    """A status for the caller, and its message."""

    def __init__(self, status: int, message: str) -> None:
        super().__init__(message)
        self.status = status


def _block_size(op: abi.Operation, given: views.Parameters) -> list[int]:
    return [given.block_size] if op.name.endswith("_blocked") else []


# The positional arguments of an operation's function, from its inputs and parameters. A form that
# has no parameters gets the inputs alone.
_ARGUMENTS: dict[str, Callable[[abi.Operation, list[Any], views.Parameters], list[Any]] | None] = {
    "CAST": lambda _, x, p: [*x, p.dtype],
    "ELEMENTWISE": None,
    "REDUCE": lambda _, x, p: [*x, p.axis],
    "MATMUL": None,
    "QUANTIZE": lambda op, x, p: [x[0], p.dtype, *x[1:], p.axis, *_block_size(op, p)],
    "DEQUANTIZE": lambda op, x, p: [*x, p.axis, *_block_size(op, p)],
    "QPARAMS": lambda _, x, p: [*x, p.dtype, p.symmetric],
    "MX_QUANTIZE": lambda _, x, p: [*x, p.dtype, p.axis],
    "MX_DEQUANTIZE": lambda _, x, p: [*x, p.axis],
    "NVFP4": lambda _, x, p: [*x, p.axis],
    "PACK": None,
    "UNPACK": lambda _, x, p: [*x, p.dtype, p.length],
}


def _arguments(op: abi.Operation, call: int, inputs: list[Any]) -> list[Any]:
    arrange = _ARGUMENTS[op.form]
    return arrange(op, inputs, views.parameters(call)) if arrange else inputs


def _store(name: str, result: Any, output: Any) -> None:
    array = np.asarray(result)
    if array.dtype != output.dtype:
        found = "None" if result is None else array.dtype
        raise Failure(abi.ERROR_DTYPE, f"{name} returned {found}, where {output.dtype} is due")
    if array.shape != output.shape:
        message = f"{name} returned the shape {array.shape}, where {output.shape} is due"
        raise Failure(abi.ERROR_SHAPE, message)
    output[...] = array


def _is_mixed(op: abi.Operation, operands: list[Any]) -> bool:
    values = abi.values_among(op, operands)
    return len({str(getattr(value, "dtype", type(value))) for value in values}) > 1


def _describe(error: BaseException) -> str:
    """The exception, and then the last frames that led to it from the backend's function."""
    frames = [f for f in traceback.extract_tb(error.__traceback__) if f.filename != __file__]
    lines = [f"{type(error).__name__}: {error}"[:800].rstrip() + "\n"]
    if frames:
        lines += ["Traceback (most recent call last):\n"]
        lines += traceback.format_list(frames[-_FRAMES_SHOWN:])
    return "".join(lines).rstrip()


def _report(problem: BaseException, error: int | None) -> int:
    """Fills the dt_error at `error`, and gives the status."""
    if isinstance(problem, Failure):
        status, message = problem.status, str(problem)
    elif isinstance(problem, views.ShortCallError):
        status, message = abi.ERROR_VALUE, str(problem)
    elif isinstance(problem, NotImplementedError):
        status, message = abi.UNSUPPORTED, str(problem).partition("\n")[0] or "not implemented"
    else:
        status = abi.ERROR_MEMORY if isinstance(problem, MemoryError) else abi.ERROR_INTERNAL
        message = _describe(problem)
    if error:
        cut = message.replace("\0", "").encode(errors="replace")[: sizeof(abi.Error) - 1]
        abi.Error.from_address(error).message = cut.decode(errors="ignore").encode()
    return status


def _callback(method: Callable[..., None]) -> Callable[..., int]:
    """Adds the dt_error argument and the status. No exception may pass into C, which would take
    whatever is in the register for the status."""

    def callback(*arguments: int) -> int:
        try:
            method(*arguments[:-1])
        except BaseException as problem:
            return _report(problem, arguments[-1])
        return abi.OK

    return callback


class Bridge:
    """Owns `table`, a dt_backend that is valid for as long as the bridge lives."""

    def __init__(self, module: ModuleType, default_name: str) -> None:
        self._functions = {
            name: function
            for name, op in abi.OPS.items()
            if op.form in _ARGUMENTS and callable(function := getattr(module, name, None))
        }
        self._supports = getattr(module, "supports", None)
        self._name = _label(module, "name") or default_name
        self._device = create_string_buffer(_label(module, "device").encode())
        self.table = abi.Backend(
            size=sizeof(abi.Backend),
            abi_version=abi.ABI_VERSION,
            name=self._name.encode(),
            version=_label(module, "version").encode(),
            supports=abi.CallFunction(_callback(self._check_support)),
            run=abi.CallFunction(_callback(self._run)),
            result_dtype=abi.DtypeFunction(_callback(self._find_dtype)),
            device=abi.DeviceFunction(lambda: addressof(self._device)),
        )
        if hasattr(module, "set_threads"):
            self.table.set_threads = abi.ThreadsFunction(module.set_threads)

    def _look_up(self, call: int) -> tuple[abi.Operation, Callable[..., Any]]:
        op = views.operation(call)
        if op is None or op.name not in self._functions:
            wanted = op.name if op else "for this operation"
            raise NotImplementedError(f"{self._name} has no function {wanted}")
        return op, self._functions[op.name]

    def _check_support(self, call: int) -> None:
        op, _ = self._look_up(call)
        dtypes = views.tensor_dtypes(call, op.inputs)
        if op.gives == "REQUESTED" or op.form == "QPARAMS":
            dtypes.append(views.parameters(call).dtype)
        if any(dtype is None for dtype in dtypes):
            raise NotImplementedError("a dtype that this version does not know")
        if self._supports and not self._supports(op.name, tuple(dtypes)):
            listed = ", ".join(map(str, dtypes))
            raise NotImplementedError(f"{self._name} does not support {op.name} of {listed}")

    def _run(self, call: int) -> None:
        op, function = self._look_up(call)
        result = function(*_arguments(op, call, views.inputs(call, op.inputs)))
        if op.outputs == 1:
            _store(op.name, result, views.output(call, 0))
            return
        if not isinstance(result, tuple | list) or len(result) != op.outputs:
            raise Failure(abi.ERROR_SHAPE, f"{op.name} must return {op.outputs} arrays in a tuple")
        for index, part in enumerate(result):
            _store(op.name, part, views.output(call, index))

    def _find_dtype(self, call: int, answer: int) -> None:
        """Python has no way to ask for a function's result dtype but to call it."""
        op, function = self._look_up(call)
        if op.form not in ("ELEMENTWISE", "REDUCE", "MATMUL"):
            raise NotImplementedError(f"the specification fixes the result dtype of {op.name}")
        operands = views.stand_ins(call, op.inputs)
        try:
            dtype = np.asarray(function(*_arguments(op, call, operands))).dtype
        except NotImplementedError:
            raise
        except Exception as problem:
            if isinstance(problem, TypeError) or _is_mixed(op, operands):
                raise Failure(abi.ERROR_DTYPE, _describe(problem)) from problem
            raise
        if dtype not in _DTYPE_IDS:
            raise Failure(abi.ERROR_VALUE, f"{op.name} returned {dtype}, which is no tensor dtype")
        c_int32.from_address(answer).value = _DTYPE_IDS[dtype]


def _label(module: ModuleType, attribute: str) -> str:
    value = getattr(module, attribute, None)
    # `from importlib.metadata import version` and its like define these names by accident.
    return "" if value is None or callable(value) or isinstance(value, ModuleType) else str(value)
