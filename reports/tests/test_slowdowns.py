"""The verdict on speed, from seeded repetitions. Real ones are in reports/measure/."""

import itertools

import pytest

from dtcheck.reports.changes import Kind
from dtcheck.reports.reading import read_run
from dtcheck.reports.slowdowns import PAUSES, speed_changes, time_ratio, timings

RERUNS = len(PAUSES)
KERNELS = {f"op{number}/f32": 2.0 for number in range(300)}
SLOWED = KERNELS | {"op7/f32": 2.0 / 1.25}
ID = "op7/f32/elements:1024"


def test_one_slower_kernel_among_hundreds_is_named(command, bench_file):
    out = command("compare", bench_file(KERNELS), bench_file(SLOWED, night=1), status=1).out
    assert f"slowdowns (1), a regression:\n    {ID}: takes 1.2" in out
    assert "add --confirm" in out


def test_the_threshold_can_be_raised(command, bench_file):
    command("compare", bench_file(KERNELS), bench_file(SLOWED, night=1), "--threshold", 40)


def test_noise_in_hundreds_of_kernels_is_no_alarm(command, bench_file):
    old, new = (bench_file(KERNELS, night, noise=0.25) for night in (0, 1))
    before, after = timings(read_run(old)), timings(read_run(new))
    assert any(time_ratio(before[name], after[name], 0.15).p < 0.05 for name in after), (
        "uncorrected"
    )
    command("compare", old, new)


@pytest.mark.parametrize(
    ("kernels", "copy", "status"),
    [(0.7, 0.7, 0), (0.7, 1, 1), (1, 1.4, 0), (0.5, 0.7, 1)],
    ids=["a slower machine", "a slower build", "a faster copy", "both slower"],
)
def test_only_a_slower_copy_is_adjusted_for(command, bench_file, kernels, copy, status):
    new = bench_file({"add/f32": 2 * kernels}, night=1, copy=40 * copy)
    command("compare", bench_file({"add/f32": 2}), new, status=status)


def test_memcpy_is_no_slower_machine_beside_the_fastest_copy(command, bench_file):
    old = bench_file({"add/f32": 2}, copy_method="fastest")
    command("compare", old, bench_file({"add/f32": 1.4}, night=1, copy=28), status=1)
    command("compare", old, bench_file({"add/f32": 1.4}, night=1, copy=28, copy_method="fastest"))


def test_a_baseline_pools_one_kind_of_copy(command, bench_file):
    fastest = bench_file({"add/f32": 2}, copy_method="fastest")
    command("history", "add", "h.db", fastest, bench_file({"add/f32": 2}, night=1, copy=28))
    command("compare", "h.db", bench_file({"add/f32": 1.4}, night=2, copy=28), status=1)


def test_interrupted_repetitions_neither_hide_nor_fake_a_slowdown(command, bench_file):
    def busy(rates, night):
        return bench_file(rates, night, repetitions=20, interrupted=0.3)

    command("compare", bench_file(KERNELS), bench_file(KERNELS, 1, repetitions=30, interrupted=0.6))
    assert "slowdowns (1)" in command("compare", busy(KERNELS, 0), busy(SLOWED, 1), status=1).out


def test_three_steady_repetitions_decide(command, bench_file):
    halved = bench_file(KERNELS | {"op7/f32": 1}, night=1, repetitions=3)
    assert ID in command("compare", bench_file(KERNELS, repetitions=3), halved, status=1).out


def test_equal_repetitions_are_judged(command, bench_file):
    old, new = (bench_file({"add/f32": rate}, noise=0) for rate in (2, 1))
    command("compare", old, old)
    command("compare", old, new, status=1)
    assert "faster (1)" in command("compare", new, old).out


@pytest.mark.parametrize("slow_reruns", [0, RERUNS - 1, RERUNS])
def test_every_rerun_must_confirm(bench_file, no_pauses, slow_reruns):
    asked = []

    def rerun(names):
        asked.append(names)
        rates = SLOWED if len(asked) <= slow_reruns else KERNELS
        return timings(read_run(bench_file({"op7/f32": rates["op7/f32"]}, night=1 + len(asked))))

    old, new = read_run(bench_file(KERNELS)), read_run(bench_file(SLOWED, night=1))
    (change,) = speed_changes(old, new, 0.15, rerun)
    assert change.kind is (Kind.SLOWER if slow_reruns == RERUNS else Kind.UNCONFIRMED)
    assert asked == [[ID]] * min(slow_reruns + 1, RERUNS)


@pytest.mark.parametrize(("slowdown", "kind"), [(1, Kind.UNCONFIRMED), (1.25, Kind.SLOWER)])
def test_the_old_build_cancels_load_that_the_copy_misses(bench_file, slowdown, kind):
    calls = itertools.count()

    def build(rate):
        def rerun(names):
            call = next(calls)
            load = 1 if call in (3, 8) else 0.7  # lifts once for each build
            return timings(read_run(bench_file({"op7/f32": rate * load}, night=call)))

        return rerun

    old, new = (read_run(bench_file({"op7/f32": rate})) for rate in (2, 2 * 0.7 / slowdown))
    (change,) = speed_changes(old, new, 0.15, build(2 / slowdown), build(2))
    assert change.kind is kind


def test_kernels_that_break_or_vanish_are_regressions(command, bench_file):
    old = bench_file({"add/f32": 1, "add/f16": 1})
    out = command("compare", old, bench_file({"add/f32": 1}, wrong=("add/f32",)), status=1).out
    assert "add/f32/elements:1024: its output is wrong" in out
    assert "add/f16/elements:1024: is no longer timed" in out
