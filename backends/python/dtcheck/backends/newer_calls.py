"""Keeps a backend of release 0.1.0 working on dtypes that its operations did not take then.

Such a backend could not say that it lacks them, and is more likely to raise KeyError. So it is
first tried on trivial operands, and an exception there is a skip. Once it passes, it is judged as
usual.
"""

from collections.abc import Callable
from typing import Any

import numpy as np

from dtcheck.backends import abi, described, errors, views
from dtcheck.backends.functions import Function

_ID = {name: row.id for name, row in abi.DTYPES.items()}
_LAST_DTYPE, _LAST_OP = _ID["quint8"], abi.OPS["layer_norm"].id
_INTEGER_CODES = {_ID[name] for name in ("i4", "u4", "qint8", "quint8")}
_CODES = _INTEGER_CODES | {_ID[f"f8{name}"] for name in ("e4m3fn", "e5m2", "e4m3fnuz", "e5m2fnuz")}
_NEW_DTYPES = {dtype for number, dtype in views.NUMPY_DTYPES.items() if number > _LAST_DTYPE}
_MOST_TRIAL_ELEMENTS = 1 << 20


def is_released(op: abi.Operation) -> bool:
    return op.id <= _LAST_OP


def is_newer(op: abi.Operation, call: int) -> bool:
    """Whether the release had the operation, but not on these dtypes. backends/host/older_calls.c
    has the same test. Whoever wrote a later operation knew of them all."""
    if not is_released(op):
        return False
    target, inputs = views.dtype_ids(call, op.inputs)
    if max(target, *inputs) >= described.FIRST_ID:  # such a call is made only on request
        return False
    if op.form == "QUANTIZE":
        return target not in _CODES or inputs[1] != _ID["f32"]
    if op.form == "DEQUANTIZE":
        is_narrow = inputs[1] != _ID["f32"] or target in (_ID["f16"], _ID["bf16"])
        return inputs[0] not in _CODES or is_narrow
    if op.form == "QPARAMS":
        return target not in _INTEGER_CODES
    return max(inputs) > _LAST_DTYPE or (op.gives == "REQUESTED" and target > _LAST_DTYPE)


def skip(what: str) -> NotImplementedError:
    return NotImplementedError(f"{what}; this is a skip, as dtcheck 0.1.0 made no such call")


class Trials:
    """Of one function. Each signature is tried once."""

    def __init__(self, op: abi.Operation, function: Function) -> None:
        self._op, self._function = op, function
        # None if it passed. Otherwise the skip, and whether the function asked for that itself.
        self._found: dict[tuple[Any, ...], tuple[str, bool] | None] = {}

    def guard(self, call: int, action: Callable[[int], Any]) -> Any:
        """Gives `action(call)`, or raises NotImplementedError if the call's trial fails."""
        if not is_newer(self._op, call):
            return action(call)
        operands = self._trivial(views.stand_ins(call, self._op.inputs))
        kinds = [(getattr(x, "dtype", type(x)), np.ndim(x)) for x in operands]
        key = (*kinds, views.parameters(call)._replace(length=1), views.output_dtype_id(call))
        if key not in self._found:
            self._found[key] = self._try(call, operands)
        found = self._found[key]
        if found is None:
            return action(call)
        if not found[1]:
            raise skip(found[0])
        return self._after_declined_trial(call, action)

    def _after_declined_trial(self, call: int, action: Callable[[int], Any]) -> Any:
        """A kernel may take only whole blocks. It then has its trial at the call's own shapes."""
        try:
            return action(call)
        except (NotImplementedError, MemoryError, errors.Failure):
            raise
        except Exception:
            inputs = views.inputs(call, self._op.inputs)
            if max(map(np.size, inputs)) <= _MOST_TRIAL_ELEMENTS:
                found = self._try(call, self._trivial(inputs), whole=True)
                if found and not found[1]:
                    raise skip(found[0]) from None
            raise

    def _trivial(self, operands: list[Any]) -> list[Any]:
        """Every dtype holds 1. A zero point is 0, as that of float codes must be."""
        return [
            np.full(x.shape, int(role != "z"), x.dtype) if isinstance(x, np.ndarray) else type(x)(1)
            for x, role in zip(operands, abi.ROLES[self._op.name], strict=True)
        ]

    def _try(self, call: int, operands: list[Any], whole: bool = False) -> tuple[str, bool] | None:
        name = self._op.name
        try:
            result = self._function.trial(call, operands, whole)
        except MemoryError:
            raise
        except Exception as error:
            if self._is_refusal_to_mix(call, operands, error):
                return None
            declined = isinstance(error, NotImplementedError)
            return f"{name} raised {errors.headline(error)} on a trial with ones", declined
        if self._op.form == "DEQUANTIZE" and not self._function.takes_dtype:
            is_narrow = views.output_dtype_id(call) != _ID["f32"]
            if is_narrow and getattr(result, "dtype", None) == np.float32:
                return f"{name} returned float32 for a scale of {operands[1].dtype}", False
        return None

    def _is_refusal_to_mix(self, call: int, operands: list[Any], error: Exception) -> bool:
        """A function that takes a dtype alone may refuse it beside another, as the reference does.
        The caller judges that."""
        op = self._op
        dtypes = {x.dtype for x in abi.values_among(op, operands) if isinstance(x, np.ndarray)}
        if len(dtypes) < 2 or not self._function.promotes or isinstance(error, NotImplementedError):
            return False

        def all_in(dtype: np.dtype[Any]) -> list[Any]:
            pairs = zip(operands, abi.ROLES[op.name], strict=True)
            return [np.ones(np.shape(x), dtype) if role == "x" else x for x, role in pairs]

        return errors.is_refusal(error, op, operands) and not any(
            self._try(call, all_in(dtype)) for dtype in dtypes & _NEW_DTYPES
        )
