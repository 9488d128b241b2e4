"""Runs a kernel on every family of inputs."""

import zlib
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from dtcheck.api.composite import tracing
from dtcheck.api.composite.allowance import ROUNDS, Allowance
from dtcheck.api.composite.arguments import Random, widen
from dtcheck.api.composite.calling import Kernel
from dtcheck.api.composite.coverage import Coverage
from dtcheck.api.composite.experiments import Experiments
from dtcheck.api.composite.families import Draw, Families, family_makers
from dtcheck.api.composite.judging import Call, judge
from dtcheck.api.composite.precision import F32_ROUNDING, MASKED, as_float64, ulp
from dtcheck.api.composite.reference import Outputs
from dtcheck.api.composite.subject import Subject
from dtcheck.api.composite.trends import Trend, find_trend
from dtcheck.api.kernel_process import KernelFailed
from dtcheck.api.worst_calls import Array
from dtcheck.oracle.dtypes import Kind

NORMAL = "both_signs"
LARGE = 1 << 17  # elements, past which the first estimate of an allowance has half the calls
# Once two families have failed the verdict is settled, and the others get a rougher allowance.
SETTLED, ROUGH_ROUNDS, ROUGH_MARGIN = 2, 4, 3
MOST_DEATHS = 2


@dataclass
class Family:
    """The totals of a family's calls. Only the worst call is kept."""

    worst: Call | None = None
    informative: bool = False
    checked: int = 0
    wrong: int = 0
    not_finite: int = 0
    max_ulp: float = 0
    unchecked: list[str] = field(default_factory=list)

    @property
    def failed(self) -> bool:
        return self.worst is not None and self.worst.failed

    def add(self, call: Call) -> None:
        def rank(each: Call) -> tuple[bool, bool, bool, float]:
            counts = any(output.informative for output in each.outputs)
            return bool(each.cause), each.failed, counts, each.share

        if self.worst is None or rank(call) > rank(self.worst):
            self.worst = call
        for output in call.outputs:
            self.informative |= output.informative
            self.checked += int(np.isfinite(output.allowance).sum())
            self.wrong += int(output.wrong.sum())
            self.not_finite += int(output.not_finite.sum())
            # An ulp of a result that has cancelled to nearly 0 says nothing.
            measured = output.visible & ~output.not_finite
            ulps = output.error / ulp(output.expected, output.dtype)
            self.max_ulp = max(self.max_ulp, min(float(ulps[measured].max(initial=0)), 1e300))


def _beyond(expected: Array, limit: float, keeps_inf: bool) -> bool:
    """A few such elements are just left unjudged. The constant of a mask does not count."""
    large = (np.abs(expected) > limit) & (expected > MASKED) & ~(np.isinf(expected) & keeps_inf)
    return bool(np.count_nonzero(large) > expected.size / 100)


class Check:
    def __init__(self, kernel: Kernel, subject: Subject) -> None:
        self._kernel, self._subject = kernel, subject
        self._large = sum(argument.size for argument in subject.arguments) > LARGE
        self._keeps_inf: list[bool] = []
        self._deaths = 0
        self.experiments = Experiments(subject, kernel.attempt)
        self.coverage = [Coverage() for _ in subject.results]
        self.families: dict[str, Family] = {}
        self.warnings: list[str] = []
        self.normal: Call | None = None
        self.trend: Trend | None = None

    @property
    def failed(self) -> dict[str, Call]:
        return {name: f.worst for name, f in self.families.items() if f.worst and f.failed}

    def run(self, draws: int) -> None:
        subject = self._subject
        for name, make in family_makers(subject.arguments, subject.precision).items():
            random = np.random.default_rng([subject.seed, zlib.crc32(name.encode())])
            family = self.families[name] = Family()
            if self._deaths >= MOST_DEATHS:
                family.unchecked.append("not run, as the kernel crashed or hung in other families")
                continue
            made = make(Families(subject.arguments, subject.precision, random, draws))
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
            beyond = (
                _beyond(y, subject.precision.largest / 4, keeps_inf)
                for y, keeps_inf, dtype in zip(
                    expected, self._keeps_inf, subject.results, strict=True
                )
                if dtype.is_a(Kind.FLOATS)
            )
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
        call = self._judge(call, allowance, returned)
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

    def _judge(self, call: Call, allowance: Allowance, returned: Sequence[Array]) -> Call:
        def judged(with_noise: bool) -> Call:
            parts = zip(allowance.outputs, returned, self._keeps_inf, strict=True)
            outputs = [
                judge(estimate, y, call.draw, keeps_inf, self._subject.selects, with_noise)
                for estimate, y, keeps_inf in parts
            ]
            return replace(call, outputs=outputs)

        settled = len(self.failed) >= SETTLED
        settled |= call.family == NORMAL and bool(self.normal and self.normal.failed)
        # The reference's own noise includes that of its sums, which would excuse a narrow one.
        for_sums = call.family == "small_terms"
        for rounds in (n for n in (1, 2, 4, 8, 16, ROUNDS) if n > 1 or self._large):
            allowance.refine(rounds)
            result = judged(with_noise=not for_sums)
            # That zeros fail is shown once under the whole allowance, or with room to spare.
            pairs = zip(result.outputs, self.coverage, strict=True)
            first = any(
                new.informative
                and not old.informative
                and not (self._large and rounds >= 8 and new.plainly_visible)
                for new, old in pairs
            )
            # A failure of small_terms is the evidence for a cause, so it is always decided.
            rough = settled and not (for_sums and 1 < result.share <= ROUGH_MARGIN)
            if (result.share <= 0.5 and not first) or (rough and rounds >= ROUGH_ROUNDS):
                break
        if for_sums and result.failed and not self.experiments.depends_on_order(result):
            return judged(with_noise=True)
        return result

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
