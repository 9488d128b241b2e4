"""Elementwise operations between a tensor and a number of the host language."""

import math
from collections.abc import Iterator
from functools import cache

import numpy as np

from ..casts import cast
from ..compute import compute
from ..dtypes import BOOL, C128, F16, F64, I64, U64, Dtype, Kind
from ..elementwise import meets_narrow_float
from ..ops import CONDITION, Gives, Op
from ..random_bits import Random
from ..rules import OPEN_MASKS, VALUES, Rules
from ..tensor import Answer, Array, Call, Tensor, from_parts, joined, wrapped
from .addends import held
from .case import Check, added_later, answered, elements, split_by_openness
from .samples import finite, landmarks, random_elements, survey, with_neighbours

Number = bool | int | float | complex


def host_scalar(number: Number) -> Tensor:
    if isinstance(number, int):
        dtype = BOOL if isinstance(number, bool) else I64 if number <= I64.highest else U64
        return wrapped(dtype, np.uint64(number % 2**64)).as_scalar()
    dtype = C128 if isinstance(number, complex) else F64
    return Tensor(dtype, np.array(number).view(dtype.storage), scalar=True)


def checks(op: Op, dtype: Dtype) -> Iterator[Check]:
    x = _tensor(dtype)
    for number in _numbers(op, dtype):
        for call in _each_place(op, x, host_scalar(number)):
            yield from split_by_openness(*with_precision_choice(call))
    if op.name == "clip":
        for limits in _limits(dtype):
            call = Call(op.name, (x, *map(host_scalar, limits)))
            yield from split_by_openness(*with_precision_choice(call))
    if dtype.is_a(Kind.INTEGERS) and op.gives in (Gives.ARITHMETIC, Gives.COMPARISON):
        yield from _out_of_range(op, landmarks(dtype))
    if not dtype.is_a(Kind.WHOLE) and op.gives is Gives.COMPARISON:
        # No element equals 0.1 where the scalar is kept wide, so a constant answer would pass.
        near = held(dtype, np.array([0.5, 1, 2, 4]))
        yield from added_later(map(answered, _each_place(op, near, host_scalar(2.0))))


def _each_place(op: Op, x: Tensor, scalar: Tensor) -> list[Call]:
    """A call for each place of the scalar among the values, from the last to the first."""
    condition, calls = wrapped(BOOL, np.arange(x.data.size) % 3 == 0), []
    first = int(op.name == "clip")  # as in the Array API, what is clipped is a tensor
    for place in reversed(range(first, op.value_count)):
        values = [Tensor(x.dtype, np.roll(x.data, shift)) for shift in range(op.value_count - 1)]
        values.insert(place, scalar)
        inputs = (condition if role == CONDITION else values.pop(0) for role in op.roles)
        calls.append(Call(op.name, tuple(inputs)))
    return calls


def _limits(dtype: Dtype) -> list[tuple[Number, Number]]:
    if dtype.bits == 2:
        return [(dtype.lowest + 1, dtype.highest - 1), (dtype.lowest, dtype.highest - 1)]
    if dtype.is_a(Kind.INTEGERS):
        return [(0, 6), (dtype.lowest + 1, dtype.highest - 1)]
    one_sided = [(-math.inf, 0.5)] if dtype.has_inf else []
    return [(0, 6), (-0.1, 2.7), *one_sided]


def _out_of_range(op: Op, x: Tensor) -> Iterator[Check]:
    below, above = x.dtype.lowest - 1, x.dtype.highest + 1
    numbers = [n for n in (below, above) if I64.lowest <= n <= U64.highest]
    if op.gives is Gives.COMPARISON:
        calls = [call for n in numbers for call in _each_place(op, x, host_scalar(n))]
    else:
        calls = _each_place(op, x, host_scalar(numbers[-1]))[:1]
    for call in calls:
        (answer,) = compute(call)
        answer.may_refuse = True
        yield call, (answer.mark("open", op.gives is not Gives.COMPARISON),)


@cache
def _tensor(dtype: Dtype) -> Tensor:
    random = Random("scalars", dtype)
    if dtype.bits <= 8:
        return survey(dtype)
    if dtype.is_a(Kind.INTEGERS):
        return joined(landmarks(dtype), random_elements(dtype, random, 96))
    everyday = finite(random.scattered(-7, 7, 128), dtype.part)
    if dtype.kind is Kind.COMPLEX:
        return joined(landmarks(dtype)[::4], from_parts(dtype, everyday[:64], everyday[64:]))
    # A product with the reciprocal misses some of the exact quotients by 13.
    multiples = finite(13.0 * np.arange(1, 33), dtype)
    return joined(
        landmarks(dtype), with_neighbours(finite(np.array([0.1]), dtype)), multiples, everyday
    )


def _numbers(op: Op, dtype: Dtype) -> list[Number]:
    if dtype is BOOL:
        return [True, False]
    if dtype.bits == 2:
        is_count = op.name in ("pow", "bitwise_left_shift", "bitwise_right_shift")
        return list(range(0 if is_count else dtype.lowest, dtype.highest + 1))
    if op.gives is Gives.TRUTH:
        return [0, 2]
    if dtype.kind is Kind.COMPLEX:
        return [0.1 - 3.14j, 13.0]
    if dtype.is_a(Kind.FLOATS):
        numbers = _float_numbers(op, dtype)
        # Where the scalar's own cast is a choice, or moves a bound, it has to be exact.
        must_fit = (
            dtype.kind is Kind.SCALE or op.is_function or op.name in ("copysign", "nextafter")
        )
        fitting = [n for n in numbers if not must_fit or _holds(dtype, n)]
        return fitting or [2.0 if _holds(dtype, 2.0) else dtype.largest]
    integers = [3, dtype.lowest + 1 if dtype.lowest else dtype.highest]
    if op.name == "clip":
        return [3]
    if op.name in ("floor_divide", "remainder", "trunc_divide", "fmod"):
        integers += [0, -1 if dtype.lowest else 4]
    elif op.name in ("pow", "bitwise_left_shift", "bitwise_right_shift"):
        integers = [2, min(dtype.bits - 1, dtype.highest)]
    return list(integers)


def _float_numbers(op: Op, dtype: Dtype) -> list[Number]:
    if op.name == "pow":  # those for which libraries have short cuts
        return [2, 3.0, 0.5, -0.5, -1]
    if op.is_function or op.name == "fma":
        return [2.0, -0.5]
    if op.name == "copysign":
        return [2.0, -0.0 if dtype.has_negative_zero else -1.0]
    if op.name == "nextafter":
        return [0.0, math.inf if dtype.has_inf else 2.0]
    if op.name in ("trunc_divide", "fmod"):
        return [0.1, -3]
    if op.gives is not Gives.ARITHMETIC and op.gives is not Gives.FLOAT:
        return [0.1, math.nan if dtype.nan_code else 2]
    if op.name in ("multiply", "divide") and dtype is F16:
        return [0.1, 13.0, -3, 65536.0]  # the last is inf in f16, but not in f32
    return [0.1, 13.0, -3]


def _holds(dtype: Dtype, number: Number) -> bool:
    return bool(cast(host_scalar(number), dtype).tensor.floats() == number)


def with_precision_choice(call: Call) -> tuple[Call, Answer]:
    """Marks where `scalar_precision` shows. Drops elements whose kind of answer it alters."""
    (answer,) = compute(call)
    if not meets_narrow_float(call):
        return call, answer
    is_scale = answer.tensor.dtype.kind is Kind.SCALE
    keep = np.ones(answer.tensor.shape, bool)
    for rounding in VALUES["e8m0_rounding"][: None if is_scale else 1]:
        rules = Rules(e8m0_rounding=rounding)
        (narrow,) = compute(call, rules) if is_scale else (answer,)
        (wide,) = compute(call, rules.but(scalar_precision="wide"))
        (exact,) = compute(call, rules.but(scalar_precision="exact"))
        for other in (wide, exact):
            answer.mark("scalar_precision", narrow.tensor.data != other.tensor.data)
        keep &= _judged_alike(narrow, wide)
        if call.op == "trunc_divide":
            _mark_joint_choices(call, answer)
        for rule in ("f8_overflow", "e8m0_rounding"):
            answer.mark(rule, wide.marked(rule) & answer.marked("scalar_precision"))
    return elements(call, keep), answer[keep]


def _mark_joint_choices(call: Call, answer: Answer) -> None:
    """Marks where `scalar_precision` and `trunc_quotient` change a result only together."""
    for precision in VALUES["scalar_precision"][1:]:
        for quotient in VALUES["trunc_quotient"][1:]:
            (other,) = compute(call, Rules(scalar_precision=precision, trunc_quotient=quotient))
            differs = other.tensor.data != answer.tensor.data
            answer.mark("scalar_precision", differs).mark("trunc_quotient", differs)
            answer.mark("f8_overflow", differs & other.marked("f8_overflow"))


def _judged_alike(narrow: Answer, wide: Answer) -> Array:
    alike = narrow.marked(*OPEN_MASKS) == wide.marked(*OPEN_MASKS)
    alike &= narrow.marked("zero_sign") == (
        wide.marked("zero_sign") & narrow.tensor.dtype.has_negative_zero
    )
    is_bounded = narrow.marked("bounded") | wide.marked("bounded")
    return np.asarray(alike & ~(is_bounded & (narrow.tensor.data != wide.tensor.data)))
