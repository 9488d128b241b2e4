"""Says where a kernel is wrong, and names a cause where the evidence shows one."""

import math
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from dtcheck.api.composite.experiments import Experiments, span_of
from dtcheck.api.composite.judging import Call, Judged
from dtcheck.api.composite.precision import rms
from dtcheck.api.composite.trends import Trend
from dtcheck.oracle.dtypes import BF16, F16

EVERYWHERE = "They are all over the output."


@dataclass(frozen=True)
class Diagnosis:
    cause: str
    explanation: str


def _region(output: Judged) -> str:
    """Where the wrong elements are, if that is far from chance."""
    wrong, parts = output.wrong, []
    for axis, extent in enumerate(wrong.shape):
        others = tuple(at for at in range(wrong.ndim) if at != axis)
        at = np.flatnonzero(wrong.any(axis=others))
        # Elements of one row tend to be wrong together, so only distinct lines count as evidence.
        lines = np.count_nonzero(wrong.any(axis=axis))
        first, last = int(at[0]), int(at[-1])
        narrow = (last - first + 1) / extent
        spacing = int(np.gcd.reduce(np.diff(at))) if at.size > 5 else 1
        if spacing > 1:
            parts.append(f"at every {spacing} indices from {first} along axis {axis}")
        elif narrow ** max(at.size, lines) < 1e-3:
            parts.append(f"at {span_of(first, last)} of {extent} along axis {axis}")
    if parts:
        return f"They are all {', and '.join(parts)}."
    for axis, extent in enumerate(wrong.shape):
        if extent >= 32 and wrong.size >= 1024:
            used = np.nan_to_num(output.error / output.allowance, posinf=0)
            quarters = [float(np.quantile(part, 0.95)) for part in np.array_split(used, 4, axis)]
            if quarters == sorted(quarters) and quarters[3] > 2.5 * quarters[0]:
                return f"The error grows with the index along axis {axis}."
    return EVERYWHERE if wrong.size >= 16 and wrong.mean() > 0.05 else ""


def describe(call: Call) -> str:
    """What is wrong in one call, with no cause."""
    output = call.outputs[call.worst]
    wrong, count = output.wrong, np.count_nonzero(output.wrong)
    name = f" of output {call.worst}" * (len(call.outputs) > 1)
    start = f"With {call.draw.description}, "
    if output.by_rms:
        text = f"the root mean square error{name} is {output.share:.3g} times its allowance."
    elif output.lost.any():
        text = f"{np.count_nonzero(output.lost)} of {wrong.size} elements{name} are NaN or inf."
    else:
        text = f"{count} of {wrong.size} elements{name} {'is' if count == 1 else 'are'} wrong"
        text += f", by up to {output.share:.3g} times the allowance." if output.share < 1e9 else "."
    zeros = "Each of them is 0." if count > 3 and not output.actual[wrong].any() else ""
    return " ".join(filter(None, [start + text, _region(output) if count else "", zeros]))


def _not_finite(failed: Mapping[str, Call]) -> Diagnosis:
    if failed.keys() & {"large", "outliers"} and not failed.keys() & {"both_signs", "small"}:
        return Diagnosis(
            "early_overflow",
            "It gives NaN or inf on large inputs, although the results are in range. Look for exp "
            "before the maximum is subtracted, or squares in f16. If it is not meant for such "
            "inputs, bound them with domain=.",
        )
    return Diagnosis("not_finite", "It gives NaN or inf where a number is expected.")


def _narrow_index(output: Judged) -> Diagnosis | None:
    if output.wrong.any():
        for axis, places in enumerate(np.nonzero(np.atleast_1d(output.wrong))):
            for dtype in BF16, F16:
                if places.min() == 2**dtype.precision + 1:
                    return Diagnosis(
                        "narrow_index",
                        f"It is right up to index {places.min() - 1} along axis {axis}, and wrong "
                        f"from the first whole number that {dtype} cannot hold.",
                    )
    return None


def _by_family(failed: Mapping[str, Call]) -> Diagnosis | None:
    """Where normal inputs pass, the families that fail say what to look for."""
    names = failed.keys() - {"equal", "small_terms"}  # which have small and shifted values too
    if "small" in names and names <= {"small", "wide_range", "dominant"}:
        text = "small inputs. Look at its epsilon, or for underflow."
        return Diagnosis("small_inputs", f"It is right on normal inputs, and wrong on {text}")
    if (
        "negative" in names
        and names <= {"negative", "cancellation"}
        and failed["negative"].share > 8
    ):
        text = (
            "a whole argument is negative. Look for padding with 0, or a maximum that starts at 0."
        )
        return Diagnosis("negative_inputs", f"It is right on normal inputs, and wrong where {text}")
    if names & {"large", "outliers"} and names <= {"large", "outliers", "cancellation"}:
        text = "large inputs. Look for an overflow, a clamp, or a mask of too small a constant."
        return Diagnosis("large_inputs", f"It is right on normal inputs, and wrong on {text}")
    if names == {"cancellation"} and failed["cancellation"].draw.target:
        text = (
            "the mean is far larger than the spread. Look for a variance that is taken in one pass."
        )
        return Diagnosis("cancellation", f"It is right on normal inputs, and wrong where {text}")
    return None


def _lost_bits(call: Call) -> str:
    """Of an error that is small and everywhere, as that of a narrower intermediate is."""
    output = call.outputs[call.worst]
    size = rms(output.error) / (rms(output.expected) or 1)
    if not 0 < size < 1 / 16 or output.wrong.mean() < 0.1 or _region(output) != EVERYWHERE:
        return ""
    return (
        f" Its results keep about {-math.log2(size):.0f} bits; if it is meant to round to a "
        "narrower dtype inside, name that with intermediates=."
    )


def _wrong_values(
    failed: Mapping[str, Call], normal: Call | None, trend: Trend | None, experiments: Experiments
) -> Diagnosis:
    if normal and normal.outputs:
        if found := _narrow_index(normal.outputs[normal.worst]):
            return found
        if ignored := experiments.ignored_inputs(normal):
            return Diagnosis("ignored_inputs", f"Its output does not depend on {ignored}.")
        sums = failed.get("small_terms")
        if sums and sums.draw.target and experiments.loses_small_terms(sums, normal):
            index, axis = sums.draw.target
            return Diagnosis(
                "accumulate=narrow",
                f"Its sum along axis {axis} of argument {index} loses small terms that follow a "
                "large one, and keeps them when they come first. The accumulator is too narrow.",
            )
    if trend and trend.complete:
        return Diagnosis(trend.cause, trend.explanation)
    text = f"It is wrong in these families of inputs: {', '.join(failed)}."
    if "both_signs" in failed and len(failed) > 4:
        text = f"It is wrong on normal inputs, and in {len(failed) - 1} other families."
    if not trend and "both_signs" in failed:
        text += _lost_bits(failed["both_signs"])
    return _by_family(failed) or Diagnosis(
        "wrong_values", text + (f" {trend.explanation}" if trend else "")
    )


def diagnose(
    failed: Mapping[str, Call], normal: Call | None, trend: Trend | None, experiments: Experiments
) -> dict[str, Diagnosis]:
    """For each family, from its worst call. `normal` is a call on normal inputs."""
    found = {
        family: Diagnosis(call.cause, call.explanation)
        for family, call in failed.items()
        if call.cause
    }
    rest = {family: call for family, call in failed.items() if not call.cause}
    lost = {name: call for name, call in rest.items() if call.outputs[call.worst].lost.any()}
    if lost:
        found |= dict.fromkeys(lost, _not_finite(lost))
    if wrong := {family: call for family, call in rest.items() if family not in lost}:
        found |= dict.fromkeys(wrong, _wrong_values(wrong, normal, trend, experiments))
    return found
