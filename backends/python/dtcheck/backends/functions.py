"""Calls a backend's function for one operation: its arguments, its `out`, and its result."""

import functools
import inspect
from collections.abc import Callable
from typing import Any

import numpy as np

from dtcheck.backends import abi, errors, results, views
from dtcheck.backends.arguments import ARGUMENTS, count
from dtcheck.backends.dequantized import DtypeParameter
from dtcheck.backends.errors import BUG, Failure

Warn = Callable[[str], None]

# Of two dtypes stored alike, the first row wins: int8 is i8, not qint8.
_DTYPE_IDS = {dtype: number for number, dtype in reversed(views.NUMPY_DTYPES.items())}
# Elements on each side of a trial's output, so that a stray write there damages nothing.
_TRIAL_MARGIN = 1024


def _is_numpys(function: Any) -> bool:
    """Its `out` changes how numpy computes, which `from numpy import *` has not asked for."""
    function = inspect.unwrap(function)
    if isinstance(function, functools.partial):
        return _is_numpys(function.func)
    package = str(getattr(function, "__module__", "")).partition(".")[0]
    return isinstance(function, np.ufunc) or package == "numpy"


def out_parameter(function: Any, positional: int) -> inspect.Parameter | None:
    try:
        parameters = inspect.signature(function).parameters
        # A decorator shows the parameters of what it wraps, but may pass no keyword on.
        inspect.signature(function, follow_wrapped=False).bind_partial(out=None)
    except (TypeError, ValueError):
        return None
    out = parameters.get("out")
    if out is None or _is_numpys(function) or not (out.default is None or out.default is out.empty):
        return None
    unfilled = out.kind is out.POSITIONAL_OR_KEYWORD and list(parameters).index("out") >= positional
    return out if unfilled or out.kind is out.KEYWORD_ONLY else None


def _scratch_like(array: Any, dtype: np.dtype[Any]) -> Any:
    room = np.zeros(array.size + 2 * _TRIAL_MARGIN, dtype)
    return room[_TRIAL_MARGIN:-_TRIAL_MARGIN].reshape(array.shape)


def _stand_ins(call: int, op: abi.Operation) -> list[Any]:
    operands = views.stand_ins(call, op.inputs)
    if op.name == "clip" and sum(isinstance(x, np.ndarray) for x in operands[1:]) == 1:
        # Beside a tensor's 1, any other limit could put low above high, which may be refused.
        operands[1:] = [x if isinstance(x, np.ndarray) else type(x)(1) for x in operands[1:]]
    return operands


def _format_stored_as(dtype: np.dtype[Any], call: int, op: abi.Operation) -> int | None:
    """The operands' described format, if the result can be that. numpy drops metadata easily."""
    if op.gives in ("COMPARISON", "TRUTH", "INDEX"):
        return None
    return next((n for n in views.described_ids(call) if views.NUMPY_DTYPES[n] == dtype), None)


class Function:
    def __init__(self, op: abi.Operation, function: Callable[..., Any], warn: Warn) -> None:
        self._op, self._function, self._warn = op, function, warn
        self._arrange = ARGUMENTS[op.form]
        out = out_parameter(function, count(op))
        self._has_out = out is not None
        self._trials: dict[tuple[Any, ...], bool] = {}
        self.promotes = op.form in ("ELEMENTWISE", "REDUCE", "MATMUL", "ALONG_AXIS", "NORM")
        self.requires_out = out is not None and out.default is out.empty
        self._dtype = (
            DtypeParameter(op.name, function, count(op)) if op.form == "DEQUANTIZE" else None
        )
        self.takes_dtype = self._dtype is not None and self._dtype.exists
        self._keywords: dict[str, Any] = {}  # of the call that is running

    def keywords(self, call: int) -> dict[str, Any]:
        """Raises NotImplementedError if the function lacks one that the call needs."""
        return self._dtype.keywords(call) if self._dtype else {}

    def arguments(self, call: int) -> list[Any]:
        inputs = views.inputs(call, self._op.inputs)
        return self._arrange(self._op, inputs, views.parameters(call)) if self._arrange else inputs

    def run(self, call: int) -> None:
        op = self._op
        if self._dtype:
            self._keywords = self._dtype.keywords(call)
        inputs = views.inputs(call, op.inputs)
        arguments = self._arrange(op, inputs, views.parameters(call)) if self._arrange else inputs
        if self._has_out:
            outputs = [views.output(call, index) for index in range(op.outputs)]
            if self._takes_out(call, inputs, outputs):
                self._write_into(outputs, arguments)
                return
        parts = results.parts(self._op, self._function(*arguments, **self._keywords))
        results.store(op.name, [(part, views.output(call, i)) for i, part in enumerate(parts)])

    def _write_into(self, outputs: list[Any], arguments: list[Any]) -> None:
        given = [output[...] for output in outputs]  # the function may reshape what it gets
        result = self._call_with_out(arguments, given)
        parts = [] if result is None else results.parts(self._op, result)
        unwritten = [
            (part, output)
            for part, view, output in zip(parts, given, outputs, strict=False)
            if part is not view and part is not None
        ]
        results.store(self._op.name, unwritten)

    def result_dtype(self, call: int) -> int:
        """Python has no way to ask for a function's result dtype but to call it."""
        op = self._op
        if not self.promotes:
            raise NotImplementedError(f"the specification fixes the result dtype of {op.name}")
        operands = _stand_ins(call, op)
        try:
            result = self._call_without_out(self._trial_arguments(call, operands))
        except NotImplementedError:
            raise
        except Exception as error:
            if errors.is_refusal(error, op, operands):
                raise Failure(abi.ERROR_DTYPE, errors.describe(error)) from error
            if errors.is_mistake(error) or errors.is_mixed(op, operands):
                raise errors.bug_in(op.name, error) from error
            # The call itself shows this error, if it is more than a dislike of the stand-ins.
            raise Failure(abi.ERROR_VALUE, errors.describe(error)) from error
        if result is None and self._has_out:
            return self._callers_dtype(call, operands)
        dtype = results.as_array(op.name, result).dtype
        if dtype not in _DTYPE_IDS:
            found = "None" if result is None else dtype
            message = f"{op.name} returned {found}, which is no tensor dtype"
            raise Failure(BUG | abi.ERROR_DTYPE, message)
        return _format_stored_as(dtype, call, op) or _DTYPE_IDS[dtype]

    def trial(self, call: int, operands: list[Any], whole: bool) -> Any:
        """Calls it on stand-ins that have one element each, or if `whole` the call's own shapes."""
        op, parameters, self._keywords = self._op, views.parameters(call), self.keywords(call)
        parameters = parameters if whole else parameters._replace(length=1)
        arguments = self._arrange(op, operands, parameters) if self._arrange else operands
        result = self._call_without_out(arguments)
        if result is not None or not self._has_out:
            return result
        find = views.output if whole else views.output_stand_in
        outputs = [find(call, index) for index in range(op.outputs)]
        if any(output is None for output in outputs):
            return None
        return self._call_with_out(arguments, [_scratch_like(x, x.dtype) for x in outputs])

    def _callers_dtype(self, call: int, operands: list[Any]) -> int:
        """A function that only fills `out` has no promotion of its own to check."""
        name = self._op.name
        tensors = {x.dtype for x in abi.values_among(self._op, operands) if np.ndim(x)}
        dtype = views.output_dtype_id(call)
        if dtype not in views.NUMPY_DTYPES or (len(tensors) > 1 and self._op.form != "MATMUL"):
            raise NotImplementedError(
                f"{name} has no result dtype for mixed dtypes; have it return one when out is None"
            )
        return dtype

    def _trial_arguments(self, call: int, operands: list[Any]) -> list[Any]:
        if self._arrange is None:
            return operands
        return self._arrange(self._op, operands, views.parameters(call)._replace(length=1))

    def _call_with_out(self, arguments: list[Any], outputs: list[Any]) -> Any:
        out = outputs[0] if len(outputs) == 1 else tuple(outputs)
        return self._function(*arguments, out=out, **self._keywords)

    def _call_without_out(self, arguments: list[Any]) -> Any:
        """None if the function cannot do without."""
        if self.requires_out:
            return None
        try:
            return self._function(*arguments, **self._keywords)
        except (TypeError, AttributeError) as error:
            if self._has_out and errors.is_about_none(error):
                return None
            raise

    def _takes_out(self, call: int, inputs: list[Any], outputs: list[Any]) -> bool:
        if self.requires_out:
            return True
        kinds = [(type(x), getattr(x, "dtype", None)) for x in (*inputs, *outputs)]
        key = (*kinds, views.described_ids(call))
        if key not in self._trials:
            self._trials[key] = self._try_out(call, outputs)
        return self._trials[key]

    def _try_out(self, call: int, outputs: list[Any]) -> bool:
        """An optional `out` is left out where it would hide a wrong result dtype, and where the
        function means something else by it, such as a tensor on its device."""
        arguments = self._trial_arguments(call, _stand_ins(call, self._op))
        try:
            result = self._call_without_out(arguments)
            if result is None:
                return True
            parts = [np.asarray(part) for part in results.parts(self._op, result)]
        except Exception:
            return True  # the call itself shows what is wrong
        if [part.dtype for part in parts] != [output.dtype for output in outputs]:
            return False
        try:
            scratch = [_scratch_like(x, out.dtype) for x, out in zip(parts, outputs, strict=True)]
            self._call_with_out(arguments, scratch)
        except Exception as error:
            if errors.is_mistake(error) and not errors.is_about_an_array(error):
                return True
            self._warn(
                f"{self._op.name} raised {type(error).__name__} when out was a numpy array, so it "
                "was called without; its writes to an output view are not checked"
            )
            return False
        return True
