"""Scans, `prod` and arg reductions, through `dtcheck run`: causes and declarations."""

import pytest

# Each partial result is rounded to the dtype. `by_steps` is the order of a parallel scan.
NARROW = """
import numpy as np

def in_order(combine, x):
    return combine.accumulate(x, 0, x.dtype)

def by_steps(combine, x):
    x = x.copy()
    for step in 2 ** np.arange(max(len(x) - 1, 0).bit_length()):
        x[step:] = combine(x[step:], x[:-step])
    return x

def cumulative_sum(x, axis):
    return np.moveaxis(change({order}(np.add, np.moveaxis(x, axis, 0))), 0, axis)

def prod(x, axis):
    x = x.ravel() if axis is None else np.moveaxis(x, axis, 0)
    x = np.concatenate([np.ones((1, *x.shape[1:]), x.dtype), x])
    return np.asarray(change({order}(np.multiply, x))[-1])

def change(y):
    {change}
    return y
"""
DECLARED = "- {select: [cumulative_sum, prod], accumulate: narrow}"
SMALL = ["f8e4m3fn", "f8e5m2", "f8e4m3fnuz", "f8e5m2fnuz", "f6e2m3", "f6e3m2", "f4e2m1"]
SMALL += ["f8e3m4", "f8e4m3", "f8e4m3b11fnuz"]


@pytest.fixture
def run_narrow(results, written, pack):
    def run(selectors, *flags, order="in_order", change="", status):
        backend = written("narrow.py", NARROW.format(order=order, change=change))
        arguments = ("--backend", backend, "--oracle", pack, "--jobs", 1, *flags, *selectors)
        return results(*arguments, status=status)["cases"]

    return run


def test_a_narrow_accumulator_is_named(run_narrow):
    cases = run_narrow(["cumulative_sum/bf16/values", "prod/f16/values"], status=1)
    assert [case["cause"] for case in cases] == ["accumulate=narrow"] * 2


@pytest.mark.parametrize(
    ("order", "dtypes"),
    [
        ("by_steps", ["f16"]),
        pytest.param("by_steps", ["bf16", *SMALL], marks=pytest.mark.nightly),
        pytest.param("in_order", ["f16", "bf16", *SMALL], marks=pytest.mark.nightly),
    ],
)
def test_it_passes_once_declared(run_narrow, written, order, dtypes):
    selectors = [f"{op}/{dtype}" for op in ("cumulative_sum", "prod") for dtype in dtypes]
    run_narrow(selectors, "--profile", written("p.yaml", DECLARED), order=order, status=0)


@pytest.mark.nightly
def test_a_long_scan_can_still_fail_then(run_narrow, written):
    flags = "--profile", written("p.yaml", DECLARED)
    run_narrow(["cumulative_sum/bf16/values"], *flags, change="y[66000:] /= 2", status=1)


def test_skipping_nan_is_named(results, written, pack):
    source = """
import numpy as np
def argmin(x, axis):
    nan = np.isnan(x)
    return np.argmax(x == np.where(nan, np.inf, x).min(axis, keepdims=True), axis)
"""
    flags = "--backend", written("skips.py", source), "--oracle", pack, "--jobs", 1
    (case,) = results(*flags, "argmin/f32/values", status=1)["cases"]
    assert case["cause"] == "arg_nan=skip"
