"""Runs a kernel on every family of inputs."""

import math
import operator
import zlib
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from dtcheck.api.composite import exploring, tracing
from dtcheck.api.composite.allowance import ROUNDS, Allowance, Subject
from dtcheck.api.composite.arguments import Argument, Random, describe_arguments, widen
from dtcheck.api.composite.calling import Kernel
from dtcheck.api.composite.coverage import Coverage
from dtcheck.api.composite.diagnosis import Experiments, diagnose
from dtcheck.api.composite.families import Draw, Families
from dtcheck.api.composite.judging import Call, judge
from dtcheck.api.composite.precision import F32_ROUNDING, as_float64, ulp, working_precision
from dtcheck.api.composite.recording import Family, make_result
from dtcheck.api.composite.reference import Outputs, Reference
from dtcheck.api.composite.trends import Trend, find_trend
from dtcheck.api.errors import Error
from dtcheck.api.kernel_process import KernelFailed, KernelProcess
from dtcheck.api.kernels import Kernels
from dtcheck.api.results import Result
from dtcheck.api.worst_calls import Array
from dtcheck.oracle.dtypes import DTYPES, F32, Dtype, Kind

NORMAL = "both_signs"
LARGE = 1 << 17  # elements, past which the first estimate of an allowance has half the calls
# Once two families have failed the verdict is settled, and the others get a rougher allowance.
SETTLED, ROUGH_ROUNDS, ROUGH_MARGIN = 2, 4, 2
MOST_DEATHS = 2


class Check:
    def __init__(self, kernel: Kernel, subject: Subject) -> None:
        self._kernel, self._subject = kernel, subject
        self._large = sum(argument.size for argument in subject.arguments) > LARGE
        self._keeps_inf: list[bool] = []
        self._deaths = 0
        self.coverage = [Coverage() for _ in subject.results]
        self.families: dict[str, Family] = {}
        self.warnings: list[str] = []
        self.normal: Call | None = None
        self.trend: Trend | None = None

    def run(self, draws: int) -> None:
        subject = self._subject
        for name in Families(
            subject.arguments, subject.precision, Random(np.random.PCG64()), 0
        ).all():
            random = np.random.default_rng([subject.seed, zlib.crc32(name.encode())])
            family = self.families[name] = Family()
            if self._deaths >= MOST_DEATHS:
                family.unchecked.append("not run, as the kernel crashed or hung in other families")
                continue
            made = Families(subject.arguments, subject.precision, random, draws).all()[name]()
            calls: Iterable[Call] = self._calls(name, made, random)
            for call in self._with_trends(list(calls)) if name == NORMAL else calls:
                family.add(call)
            if not family.worst and not family.unchecked:
                del self.families[name]  # the shapes have no place for it

    def _calls(self, name: str, draws: Iterable[Draw], random: Random) -> Iterable[Call]:
        for number, draw in enumerate(draws):
            # Refining an allowance must not change the inputs of later calls.
            call = self._call(name, draw, random.spawn(1)[0], repeat=number == 0)
            if isinstance(call, str):
                self.families[name].unchecked.append(f"with {draw.description}, {call}")
                continue
            yield call
            if call.cause or (call.failed and name != NORMAL):
                return

    def _fair_inputs(self, draw: Draw, random: Random) -> tuple[Draw, list[Array], Outputs] | str:
        """Shrinks a draw until the reference is defined on it, and in the range of the dtypes."""
        subject, problem = self._subject, ""
        for shrink in (1, 4, 16, 64) if draw.patterns else (1,):
            inputs = [
                x.draw(random, draw.patterns[at] / shrink if at in draw.patterns else None)
                for at, x in enumerate(subject.arguments)
            ]
            expected = subject.reference.attempt(self._wide(inputs))
            if expected is None or len(expected) != len(subject.results):
                problem = "the reference raises an exception"
                continue
            self._keeps_inf = self._keeps_inf or [bool(np.isinf(y).any()) for y in expected]
            beyond = [
                np.count_nonzero(
                    (np.abs(y) > subject.precision.largest / 4) & (np.isfinite(y) | (not keeps))
                )
                > y.size / 100
                for y, keeps, dtype in zip(expected, self._keeps_inf, subject.results, strict=True)
                if dtype.is_a(Kind.FLOATS)
            ]
            if not any(beyond) or not draw.patterns:
                text = draw.description + f", divided by {shrink}" * (shrink > 1)
                return replace(draw, description=text, patterns={}), inputs, expected
            problem = f"the results are near or past the range of {subject.precision.dtype}"
        return problem

    def _wide(self, inputs: Sequence[Array]) -> list[Array]:
        return [widen(x, each) for x, each in zip(inputs, self._subject.arguments, strict=True)]

    def _call(self, name: str, draw: Draw, random: Random, repeat: bool) -> Call | str:
        """A string says why the call says nothing."""
        subject, fair = self._subject, self._fair_inputs(draw, random)
        if isinstance(fair, str):
            return fair
        draw, inputs, expected = fair
        call, wide = Call(name, draw, tuple(inputs), []), self._wide(inputs)
        try:
            returned = self._kernel(inputs, expected)
            again = self._kernel(inputs, expected) if repeat else returned
        except NotImplementedError as error:
            return f"the kernel declined: {error}"
        except KernelFailed as failure:
            self._deaths += {"timeout": MOST_DEATHS, "exit": 1}.get(
                failure.cause, failure.cause.startswith("crash")
            )
            return replace(
                call, cause=failure.cause, explanation=failure.explanation, expected=expected
            )
        subject.results = self._kernel.results or subject.results
        allowance = Allowance(subject, draw, wide, expected, random)
        settled = sum(family.failed for family in self.families.values()) >= SETTLED
        settled |= name == NORMAL and bool(self.normal and self.normal.failed)
        # The refusal of trivial answers must rest on an allowance that can grow no more.
        whole = not all(output.informative for output in self.coverage) and not settled
        for rounds in (n for n in (1, 2, 4, 8, 16, ROUNDS) if n > 1 or self._large):
            allowance.refine(rounds)
            parts = zip(allowance.outputs, returned, self._keeps_inf, strict=True)
            call = replace(call, outputs=[judge(a, y, draw, keeps) for a, y, keeps in parts])
            pairs = zip(call.outputs, self.coverage, strict=True)
            first = whole and any(new.informative and not old.informative for new, old in pairs)
            if (call.share <= 0.5 and not first) or (settled and rounds >= ROUGH_ROUNDS):
                break
        if call.failed and tracing.overflows_inside(
            subject.reference, subject.arguments, wide, expected, subject.precision
        ):
            return "a product or a sum inside the reference is past the range of the dtypes"
        if name != NORMAL and allowance.rounds < ROUNDS and 1 < call.share <= ROUGH_MARGIN:
            return "the error is near the allowance, which was not refined after other failures"
        for coverage, output in zip(self.coverage, call.outputs, strict=True):
            coverage.add(output, wide)
        call = self._compare_runs(call, again)
        self.normal = self.normal or (call if name == NORMAL else None)
        return call

    def _compare_runs(self, call: Call, again: Sequence[Array]) -> Call:
        """Sums in f32 may come in any order, as with atomic additions. Nothing else may vary."""
        reordering = min(1, 64 * F32_ROUNDING / self._subject.precision.rounding)
        for number, (output, second) in enumerate(zip(call.outputs, again, strict=True)):
            if output.returned.tobytes() == second.tobytes():
                continue
            values = as_float64(second)
            last_bit = ulp(np.fmax(abs(values), abs(output.actual)), output.dtype)
            limit = reordering * output.allowance + last_bit * output.dtype.is_a(Kind.FLOATS)
            same = (values == output.actual) | (np.isnan(values) & np.isnan(output.actual))
            differs = ~(same | (np.abs(values - output.actual) <= limit) | np.isinf(limit))
            if differs.any():
                text = (
                    f"The same call gave another result when it ran again, in {differs.sum()} of "
                    f"{differs.size} elements, by more than another order of its sums explains."
                )
                outputs = list(call.outputs)
                allowance = np.where(differs, 0, output.allowance)
                error = np.where(differs, np.fmax(output.error, last_bit), output.error)
                outputs[number] = replace(output, allowance=allowance, error=error)
                return replace(call, outputs=outputs, cause="not_repeatable", explanation=text)
            warning = "the last bits of its results vary from run to run"
            self.warnings += [warning] * (warning not in self.warnings)
        return call

    def _with_trends(self, calls: list[Call]) -> list[Call]:
        if any(call.cause for call in calls):
            return calls
        for number in range(len(calls[0].outputs) if calls else 0):
            if trend := find_trend(self._subject, calls, number):
                name = f"In output {number}: " * (len(self.coverage) > 1)
                self.trend = replace(trend, explanation=name + trend.explanation)
                if not any(call.failed for call in calls):
                    outputs = list(calls[0].outputs)
                    outputs[number] = outputs[number].tightened(trend.allowance)
                    self.trend = replace(self.trend, complete=True)
                    return [replace(calls[0], outputs=outputs), *calls[1:]]
                break
        return calls


def _dtype(name: Any, keyword: str) -> Dtype:
    if not isinstance(name, str) or name not in DTYPES:
        raise Error(f"{keyword}: with shapes, {name!r} is not a dtype; `dtcheck dtypes` lists them")
    return DTYPES[name]


def _subject(
    kernel: Kernel,
    reference: Reference,
    arguments: list[Argument],
    intermediates: Dtype | None,
    seed: int,
) -> tuple[Subject, Outputs]:
    arguments = exploring.find_domains(arguments, reference, seed)
    random = np.random.default_rng([seed, 0])
    inputs = [argument.draw(random) for argument in arguments]
    expected = reference([widen(x, each) for x, each in zip(inputs, arguments, strict=True)])
    declared = kernel.results
    if declared is not None and len(declared) != len(expected):
        raise Error(f"the reference has {len(expected)} outputs, but {len(declared)} result dtypes")
    if declared is None:
        kernel.learn_results(inputs, expected)
    results = kernel.results or [F32] * len(expected)
    longest = max((n for each in (*arguments, *expected) for n in each.shape), default=1)
    per_output = max(x.size for x in arguments) // max(min(y.size for y in expected), 1)
    terms = max(min(longest, 4096), per_output)
    precision = working_precision([x.dtype for x in arguments], results, intermediates, terms)
    arguments = exploring.find_scales(arguments, reference, seed, precision.largest)
    arguments = exploring.find_symmetries(arguments, reference, seed)
    axes = exploring.position_axes(arguments, reference, precision, seed)
    return Subject(reference, arguments, precision, results, axes, seed), expected


def check_composite(
    kernels: Kernels,
    name: str,
    reference: Callable[..., Any],
    dtypes: Sequence[str],
    shapes: Sequence[Sequence[int]],
    *,
    inputs: Any = None,
    result_dtypes: Sequence[str] | None = None,
    intermediates: str | None = None,
    seed: int = 0,
    timeout: float | None = None,
) -> Result:
    """Checks `kernels.functions[name]`. docs/composite.md describes the keywords."""
    if isinstance(dtypes, str) or not dtypes:
        raise Error(f'dtypes is {dtypes!r}; give one for each argument, as in ["bf16", "bf16"]')
    arguments = describe_arguments([_dtype(x, "dtypes") for x in dtypes], shapes, inputs)
    results = result_dtypes and [_dtype(x, "result_dtype") for x in result_dtypes]
    working = None if intermediates is None else _dtype(intermediates, "intermediates")
    if working and not working.is_a(Kind.FLOAT | Kind.SMALL_FLOAT):
        raise Error(f"intermediates is {working}; give a float dtype")
    if not hasattr(seed, "__index__") or operator.index(seed) < 0:
        raise Error(f"seed is {seed!r}; give a whole number, 0 or more")
    black_box = Reference(reference)
    with KernelProcess(kernels, timeout) as process:
        kernel = Kernel(process, name, results or None)
        with np.errstate(all="ignore"):
            subject, expected = _subject(kernel, black_box, arguments, working, seed)
            check = Check(kernel, subject)
            # A small output needs more calls before its errors show a trend.
            check.run(draws=max(4, min(16, math.ceil(1024 / max(expected[0].size, 1)))))
            failed = {
                name: each.worst
                for name, each in check.families.items()
                if each.worst and each.failed
            }
            experiments = Experiments(subject, kernel.attempt)
            diagnoses = diagnose(failed, check.normal, check.trend, experiments)
            return make_result(
                kernels, name, subject, check.families, check.coverage, diagnoses, check.warnings
            )
