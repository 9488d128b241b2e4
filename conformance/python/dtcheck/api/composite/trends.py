"""Errors that are too small to see in one element, but that all elements share."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from dtcheck.api.composite.arguments import widen
from dtcheck.api.composite.judging import Call, Judged
from dtcheck.api.composite.precision import rms, ulp
from dtcheck.api.composite.reference import replaced
from dtcheck.api.composite.subject import Subject
from dtcheck.api.worst_calls import Array, Mask
from dtcheck.oracle.dtypes import Kind

# In roundings. A constant that is rounded to the dtype accounts for up to 1.
SCALE_LIMIT = 1.5
BIAS_LIMIT = 3
STEP = 2.0**-12


@dataclass(frozen=True)
class Trend:
    cause: str
    explanation: str
    allowance: Array | float  # that it exceeds, for the first call
    complete: bool = True  # it accounts for nearly all of the error


def _signed_error(output: Judged) -> Array:
    return np.where(
        np.isfinite(output.error) & (output.error > 0), output.actual - output.expected, 0
    )


def _masked(values: Array | float, output: Judged) -> Array:
    usable = np.isfinite(output.allowance) & np.isfinite(values) & np.isfinite(output.error)
    return np.where(usable, values, 0)


def _directions(subject: Subject, call: Call, number: int) -> dict[int | str, Array]:
    """How the output moves as it is scaled, or shifted, or as an argument is scaled."""
    output = call.outputs[number]
    inputs = [widen(x, each) for x, each in zip(call.inputs, subject.arguments, strict=True)]
    like = [each.expected for each in call.outputs]
    directions: dict[int | str, Array] = {"output": _masked(output.expected, output)}
    directions["bias"] = _masked(rms(directions["output"]), output)
    for index, argument in enumerate(subject.arguments):
        scaled = replaced(inputs, index, inputs[index] * (1 + STEP))
        if argument.rounded and (moved := subject.reference.attempt(scaled, like)):
            directions[index] = _masked((moved[number] - output.expected) / STEP, output)
    return directions


def _count_off_by_one(factor: float, tolerance: float, subject: Subject) -> str:
    extents = {n for argument in subject.arguments for n in argument.shape if n > 2}
    for n in sorted(extents):
        for top, bottom in (n - 1, n), (n, n - 1):
            for power, text in (1, "{}/{}"), (0.5, "sqrt({}/{})"):
                if abs((top / bottom) ** power - 1 - factor) <= tolerance * abs(factor):
                    return text.format(top, bottom)
    return ""


def _scale(subject: Subject, calls: Sequence[Call], number: int) -> Trend | None:
    outputs = [call.outputs[number] for call in calls]
    errors = [_signed_error(output) for output in outputs]
    directions = [_directions(subject, call, number) for call in calls]
    sizes = {
        key: rms([rms(each[key]) for each in directions])
        for key in directions[0]
        if all(key in each and each[key].any() for each in directions)
    }
    total = rms([rms(error) for error in errors])
    rounding = max(subject.precision.rounding, 2.0 ** -outputs[0].dtype.precision)
    final = rms([rms(_masked(ulp(each.expected, each.dtype), each)) for each in outputs]) / 12**0.5
    found: list[tuple[float, Trend]] = []
    for key, size in sizes.items():
        pairs = [(error, each[key]) for error, each in zip(errors, directions, strict=True)]
        factors = [float(np.vdot(error, d) / np.vdot(d, d)) for error, d in pairs]
        factor = float(np.mean(factors))
        doubt = 5 * float(np.std(factors, ddof=1)) / math.sqrt(len(factors))
        rest = rms([rms(error - factor * d) for error, d in pairs])
        limit = (BIAS_LIMIT if key == "bias" else SCALE_LIMIT) * rounding * max(sizes.values())
        # With no error but this and the last rounding, even a small factor is known precisely.
        precise = (
            rest < 1.1 * final and doubt < abs(factor) / 4 and len(errors) * errors[0].size >= 256
        )
        count = "" if key == "bias" else _count_off_by_one(factor, 0.06, subject)
        # A rounded 1/3 is off by 1/512, so a plain ratio must be more than a constant can lose.
        miscounts = precise and count and ("sqrt" in count or abs(factor) > 1.25 * rounding)
        if (abs(factor) - doubt) * size <= limit and not miscounts:
            continue
        if key == "bias":
            cause, text = "biased", f"Its results are off by {factor * size:+.3g} on average"
        else:
            digits = max(3, 2 - math.floor(math.log10(abs(factor))))
            what = (
                "the expected ones times"
                if key == "output"
                else f"as if argument {key} were multiplied by"
            )
            cause, text = "wrong_scale", f"Its results are {what} {1 + factor:.{digits}g}"
            text += f", which is near {count}" * bool(count)
        complete = rest < max(total / 4, 3 * final)
        text += "." if complete else "; that is a part of the error."
        if not complete and abs(factor) > 1 / 8:
            continue  # any gross error makes the results less like the expected ones
        allowance = min(limit / size, abs(factor) / 2) * np.abs(directions[0][key]) + final
        # The plainest account wins a near tie.
        found.append(
            (rest * (0.97 if key == "output" else 1), Trend(cause, text, allowance, complete))
        )
    return min(found, key=lambda each: each[0])[1] if found else None


def _truncation(outputs: Sequence[Judged]) -> Trend | None:
    """It loses half an ulp on average whatever the mantissa, where a scale loses in proportion."""
    dtype = outputs[0].dtype
    expected = np.concatenate([_masked(output.expected, output).ravel() for output in outputs])
    actual = np.concatenate([output.actual.ravel() for output in outputs])
    large = np.abs(expected) > max(rms(expected) / 2, dtype.least_normal)
    step = ulp(expected[large], dtype)
    exact, got = np.abs(expected[large]) / step, actual[large] * np.sign(expected[large]) / step
    if exact.size < 128 or not -0.65 < (got - exact).mean() < -0.3:
        return None
    mantissa = exact / 2**dtype.mantissa_bits
    slope, intercept = np.polyfit(mantissa, got - exact, 1) if mantissa.std() else (0, 0)
    doubt = 6 * np.std(got - exact) / max(mantissa.std(), 1e-9) / math.sqrt(exact.size)
    if (got == np.floor(exact)).mean() < 0.95 and not (
        intercept + doubt < -0.15 and abs(slope) < 0.2
    ):
        return None
    text = (
        f"Its results are {np.mean(exact - got):.2f} ulp too small in magnitude on average: it "
        f"truncates to {dtype} where it should round to nearest."
    )
    return Trend("rounding=toward_zero", text, ulp(outputs[0].expected, dtype) * 0.75)


def _without(call: Call, number: int, left_out: Mask) -> Call:
    outputs, output = list(call.outputs), call.outputs[number]
    allowance = np.where(left_out, np.inf, output.allowance)
    outputs[number] = replace(
        output, allowance=allowance, error=np.where(left_out, 0, output.error)
    )
    return replace(call, outputs=outputs)


def find_trend(subject: Subject, calls: Sequence[Call], number: int) -> Trend | None:
    """`calls` are several on normal inputs. A trend must hold in all of them."""
    outputs = [call.outputs[number] for call in calls]
    if len(calls) < 3 or not outputs[0].dtype.is_a(Kind.FLOATS):
        return None
    if len({output.expected.shape for output in outputs}) > 1:
        return None
    if not all(output.informative and not output.not_finite.any() for output in outputs):
        return None
    # A constant, such as the -1e9 of a mask, has one rounding error that is no trend.
    constant = np.all([output.expected == outputs[0].expected for output in outputs], axis=0)
    calls = [_without(call, number, constant) for call in calls]
    outputs = [call.outputs[number] for call in calls]
    narrow = outputs[0].dtype.bits < 32
    trend = (_truncation(outputs) if narrow else None) or _scale(subject, calls, number)
    return trend and replace(trend, allowance=np.where(constant, np.inf, trend.allowance))
