"""Turns a check into a Result, with a case for each family of inputs."""

import math
from collections.abc import Mapping, Sequence

import numpy as np

from dtcheck.api.composite import allowance
from dtcheck.api.composite.arguments import Argument
from dtcheck.api.composite.coverage import Coverage
from dtcheck.api.composite.diagnosis import Diagnosis, describe
from dtcheck.api.composite.judging import Call, Judged
from dtcheck.api.composite.running import Check, Family
from dtcheck.api.composite.subject import Subject
from dtcheck.api.records import Record
from dtcheck.api.results import Result
from dtcheck.api.worst_calls import Array, WorstCall
from dtcheck.oracle.dtypes import Kind

EXAMPLES = 3


def _values(argument: Argument, index: int) -> str:
    if argument.given or argument.dtype.kind is Kind.BOOL:
        return ""
    if not argument.is_float:
        return f"argument {index} is from {argument.low:.0f} to {argument.high:.0f}"
    if argument.bounded:
        return f"argument {index} is {'positive' if math.isinf(argument.high) else 'in (0, 1)'}"
    return f"argument {index} is scaled by 1/{1 / argument.scale:g}" * (argument.scale != 1)


def _derivation(subject: Subject, coverage: Sequence[Coverage], used: float | None) -> str:
    precision = subject.precision
    lines = [
        f"An estimate, not a bound. It is derived from the precision of {precision.dtype} (one "
        f"rounding is {precision.rounding:.2g} of a value) and from how the float64 reference "
        f"responds to roundings of that size: {allowance.MARGIN} times the largest change of each "
        f"element when the inputs move by {allowance.PERTURBATION} roundings, singly and by whole "
        f"rows, and at least {allowance.RELATIVE} roundings of the element and {allowance.FLOOR} "
        "of a typical one. The mean error has tighter limits."
    ]
    for number, output in enumerate(coverage):
        if output.usual_allowance is not None:
            name = f"Output {number}" if len(coverage) > 1 else "The output"
            percent = float(f"{100 * output.usual_allowance:.2g}")
            lines.append(
                f"{name} is {subject.results[number]}. Its usual allowance is "
                f"{percent:g}% of a typical value, and zeros would fail in "
                f"{math.floor(1000 * output.share) / 10:g}% of the elements that are not always 0."
            )
    if used is not None:
        lines.append(f"The kernel used at most {math.ceil(100 * used)}% of the allowance.")
    if chosen := [text for at, x in enumerate(subject.arguments) if (text := _values(x, at))]:
        lines.append(
            f"To suit the reference, {'; '.join(chosen)}. domain= and inputs= override that."
        )
    return "\n".join(lines)


def _refusal(coverage: Sequence[Coverage]) -> str:
    for number, output in enumerate(coverage):
        if answer := output.trivial_answer():
            name = f" as output {number}" * (len(coverage) > 1)
            why = f": {output.why_zeros_pass()}" * (answer == "zeros")
            return (
                f"{answer} would pass too{name}, so the check proves nothing{why}. Choose other "
                "values with domain= or inputs=, or a wider dtype"
            )
    return ""


def _gaps(coverage: Sequence[Coverage]) -> list[str]:
    return [
        f"zeros would pass in {1 - output.share:.0%} of output {number}, where the reference is "
        "NaN, out of range, or no larger than the rounding errors of a correct kernel"
        for number, output in enumerate(coverage)
        if output.informative and output.share < 0.95
    ]


def _examples(call: Call) -> list[Record]:
    output = call.outputs[call.worst]
    excess = np.where(output.wrong, np.minimum(output.error / output.allowance, 1e300), 0).ravel()
    name = f" in output {call.worst}" * (len(call.outputs) > 1)
    examples = []
    for at in np.argsort(-excess, kind="stable")[:EXAMPLES]:
        if excess[at]:
            place = [int(index) for index in np.unravel_index(at, output.wrong.shape)]
            examples.append(
                {
                    "inputs": [f"{call.draw.description}, at element {place}{name}"],
                    "expected": f"{output.expected.flat[at]:.7g}",
                    "actual": f"{output.actual.flat[at]:.7g}",
                    "where": f"element {place} of {list(output.wrong.shape)}{name}",
                    "context": f"the allowance is {output.allowance.flat[at]:.3g}",
                }
            )
    return examples


def _failure(family: Family, call: Call, diagnosis: Diagnosis) -> Record:
    fault: Record = {"cause": diagnosis.cause, "explanation": diagnosis.explanation}
    if call.cause and not family.wrong:
        return fault | {"classes": [fault | {"wrong": 1, "unit": "calls"}]}
    if not call.cause:
        fault["explanation"] += f" {describe(call)}"
    fault |= {"wrong": family.wrong, "examples": _examples(call) if call.outputs else []}
    sizes = {"worst_ulps": min(math.ceil(family.max_ulp), 2**53), "nans": family.not_finite}
    return fault | {"classes": [fault | sizes]}


def _case(family: Family, diagnosis: Diagnosis | None, refusal: str) -> Record:
    call = family.worst
    if call is None:
        return {"status": "skipped", "reason": "; ".join(family.unchecked)}
    # Where the reference gives only rounding noise, no finite result can be called wrong.
    only_noise = refusal and not family.informative and call.share < math.inf
    if only_noise or (not diagnosis and (refusal or not family.informative)):
        return {"status": "skipped", "reason": refusal or "zeros would pass too"}
    case: Record = {"status": "passed", "checked": family.checked}
    if family.unchecked:
        case["unchecked"] = family.unchecked
    if call.outputs:
        used = min(call.share, 1e300)
        case["max_ulp"] = family.max_ulp
        case["accuracy"] = {"bound_used": used, "not_finite": family.not_finite, "inputs": "some"}
    if diagnosis:
        case |= {"status": "failed", **_failure(family, call, diagnosis)}
    return case


def _as_returned(values: Array, output: Judged) -> Array:
    """Complex numbers were judged by their parts."""
    if output.returned.dtype.kind != "c":
        return values
    return np.asarray(values.max(axis=-1))


def _worst_call(call: Call) -> WorstCall:
    if not call.outputs:
        missing = tuple((y, None, np.ones(y.shape, bool)) for y in call.expected)
        return WorstCall(call.inputs, *missing[0], outputs=missing)
    outputs = tuple(
        (
            each.expected @ [1, 1j] if each.returned.dtype.kind == "c" else each.expected,
            each.returned,
            _as_returned(each.wrong, each),
        )
        for each in call.outputs
    )
    worst = call.outputs[call.worst]
    limits = _as_returned(worst.allowance, worst)
    return WorstCall(call.inputs, *outputs[call.worst], outputs=outputs, allowance=limits)


def make_result(
    backend: Record, subject: Subject, check: Check, diagnoses: Mapping[str, Diagnosis], source: str
) -> Result:
    families = check.families
    judged = any(family.worst and family.worst.outputs for family in families.values())
    refusal = _refusal(check.coverage) if judged else ""
    prefix = "/".join([backend["name"], *(x.dtype.name for x in subject.arguments)])
    cases = [
        {"id": f"{prefix}/{key}", **_case(family, diagnoses.get(key), refusal)}
        for key, family in families.items()
    ]
    failed = [case for case in cases if case["status"] == "failed"]
    shares = [case["accuracy"]["bound_used"] for case in cases if case["status"] == "passed"]
    derivation = _derivation(
        subject, check.coverage, max(shares) if shares and not failed else None
    )
    for case in failed:
        case["reproduce"] = source
    record = {
        "backend": backend,
        "no_command": True,
        "warnings": check.warnings + ([] if refusal or failed else _gaps(check.coverage)),
        "cases": [case | {"derivation": derivation} for case in cases],
    }
    calls = {f"{prefix}/{key}": _worst_call(f.worst) for key, f in families.items() if f.worst}
    return Result(record, calls)
