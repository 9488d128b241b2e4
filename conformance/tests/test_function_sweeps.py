"""The sweeps of functions. test_screen.c has their counting, and their search."""

import shlex
import subprocess

import numpy as np
import pytest

BLOCK = 2**16
LEAST_NORMAL = 0x00800000


def value(word):
    return float(np.uint32(word).view(np.float32))


@pytest.fixture
def sweep(results, build, pack, written):
    """Sweeps a function of c_library.c, beside a case that passes."""

    def run(name, profile=None, status=0, **options):
        flags = [part for item in options.items() for part in ("--option", "{}={}".format(*item))]
        flags += ["--profile", written("p.yaml", profile)] if profile else []
        backend = "--backend", build / "tests/c_library.so", "--oracle", pack
        selectors = "log/f32/values", f"{name}/f32/sweep"
        cases = results(*backend, *flags, *selectors, status=status)["cases"]
        return next(case for case in cases if case["id"] == selectors[1])

    return run


def wrong_between(first, last, off):
    return {"from": first, "to": last, "off": off}


def test_which_operations_have_a_sweep(dtcheck, pack):
    listed = set(dtcheck("list", "--oracle", pack, "*/sweep").stdout.split())
    stems = "exp/f32 gelu/f64 reciprocal/f32 atan2/f16/f16 pow/f64/f64 logaddexp/bf16/bf16"
    assert {f"{stem}/sweep" for stem in stems.split()} <= listed
    assert not {"exp/f16/sweep", "relu/f32/sweep", "square/f32/sweep"} & listed


def test_one_wrong_input_among_all_fails(sweep, build):
    word = 0xC1234567
    case = sweep("reciprocal", status=1, **wrong_between(word, word, 3))
    assert (case["checked"], case["wrong"], "unchecked" in case) == (2**32, 1, False)
    assert (case["accuracy"]["inputs"], case["max_ulp_input"]) == ("all", [value(word)])
    assert case["accuracy"]["measured"] - case["accuracy"]["correctly_rounded"] == 1
    actual = value(int((1 / np.float32(value(word))).view(np.uint32)) + 3)
    assert case["max_ulp"] == pytest.approx(abs(actual - 1 / value(word)) * 2**27, abs=1e-6)

    command = [build / "bin/dtcheck", *shlex.split(case["eval"])[1:]]
    shown = subprocess.run(command, capture_output=True, text=True).stdout
    assert case["examples"][0]["actual"].split()[0] in shown


def test_an_interval_of_wrong_results_is_counted_and_named(sweep):
    first, last = LEAST_NORMAL + 12345, 2 * LEAST_NORMAL + 54321
    case = sweep("sin", status=1, declines=3 * LEAST_NORMAL, **wrong_between(first, last, 9))
    assert case["wrong"] == sum(each["wrong"] for each in case["classes"]) == last - first + 1
    assert f"in [{value(first):.9g}, {value(last):.9g}]" in case["explanation"]
    assert (case["checked"], case["accuracy"]["inputs"]) == (3 * LEAST_NORMAL, "some")
    assert "a block that the backend declined" in case["unchecked"][0]


def test_an_unwritten_result_does_not_pass_as_the_last_block_s(sweep):
    case = sweep("exp", status=1, unwritten=3 * BLOCK + 77, declines=5 * BLOCK)
    assert (case["wrong"], case["examples"][0]["actual"][:14]) == (1, "f32:0xa5a5a5a5")


def test_a_declined_block_skips_the_sweep(sweep):
    case = sweep("exp", declines=BLOCK)
    assert (case["status"], case["reason"], "max_ulp" in case) == ("skipped", "not so far", False)
    assert "a block that the backend declined" in case["unchecked"][0]


@pytest.mark.parametrize(("fault", "cause"), [("errs", "error"), ("rounds_up", "fp_mode")])
def test_a_faulty_block_fails_and_makes_no_result_wrong(sweep, fault, cause):
    case = sweep("exp", status=1, declines=4 * BLOCK, **{fault: 2 * BLOCK})
    assert (case["cause"], case.get("wrong", 0)) == (cause, 0)


def test_sqrt_is_measured_under_a_declared_accuracy(sweep):
    fault = wrong_between(BLOCK + 99, BLOCK + 99, 3) | {"errs": 2 * BLOCK, "status": 1}
    case = sweep("sqrt", "rules: [{select: sqrt, max_ulp: 2}]", **fault)
    assert (case["wrong"], case["max_ulp_input"]) == (1, [value(BLOCK + 99)])
    assert sweep("sqrt", "rules: [{select: sqrt, max_ulp: 4}]", **fault).get("wrong", 0) == 0


def test_a_python_backend_is_searched(results, pack, written):
    source = """
import numpy as np

def hypot(a, b):
    exact = np.hypot(a.astype("f8"), b.astype("f8"))
    gap = np.abs(a.astype("f8") - 777) + np.abs(b.astype("f8") - 333)
    with np.errstate(all="ignore"):
        return (exact * (1 + np.where(gap < 200, 0.01 / (1 + gap), 0))).astype(a.dtype)
"""
    flags = "--backend", written("peak.py", source), "--oracle", pack
    (case,) = results(*flags, "hypot/f16/f16/sweep", status=1)["cases"]
    assert (case["accuracy"]["inputs"], case["max_ulp_input"]) == ("search", [777, 333])


@pytest.mark.nightly
def test_a_departure_that_one_input_needs_is_declared_and_not_sampled(sweep):
    fault = wrong_between(0x41234567, 0x41234567, 6)
    case = sweep("exp", "rules: [{select: exp, max_ulp: 8}]", **fault)
    assert (case["status"], case["checked"], "sampled" in case) == ("declared", 2**32, False)


@pytest.mark.nightly
def test_a_billion_wrong_results_are_counted(sweep):
    case = sweep("reciprocal", status=1, **wrong_between(0x20000001, 0x60000000, 2))
    assert (case["checked"], case["wrong"]) == (2**32, 2**30)


@pytest.mark.nightly
@pytest.mark.parametrize("name", ["exp", "log", "sin"])
def test_the_figures_of_the_c_library_are_those_of_a_plain_scan(sweep, build, name):
    scan = subprocess.run([build / "tests/plain_scan", name], capture_output=True, check=True)
    max_ulp, worst_input, not_nearest = map(float, scan.stdout.split())
    case = sweep(name)
    assert case["max_ulp"] == pytest.approx(max_ulp, abs=1e-6)
    assert case["max_ulp_input"] == [worst_input]
    assert case["accuracy"]["measured"] - case["accuracy"]["correctly_rounded"] == not_nearest


@pytest.mark.nightly
def test_the_screen_on_many_more_spans(build):
    subprocess.run([build / "tests/test_screen", "200"], check=True)


@pytest.mark.skipif(np.finfo(np.longdouble).nmant < 63, reason="long double is a double")
def test_the_closest_huge_angles_are_in_the_sweep_alone(results, written, pack):
    source = """
import numpy as np

def cos(x):
    y = np.cos(x.astype(np.longdouble)).astype(x.dtype)
    return np.where(x == np.ldexp(6381956970095103.0, 797), 0, y)
"""
    flags = "--backend", written("mine.py", source), "--oracle", pack
    values, sweep = results(*flags, "cos/f64/values", "cos/f64/sweep", status=1)["cases"]
    assert (values["status"], sweep["status"]) == ("passed", "failed")


@pytest.mark.nightly
def test_a_probe_sweeps_and_takes_no_overflow_for_flushing(dtcheck, written, pack):
    source = """
import numpy as np

np.seterr(all="ignore")

def sigmoid(x):
    return np.where(x < -88.8, 0, 1 / (1 + np.exp(-x.astype(np.float64)))).astype(x.dtype)

def tanh(x):
    y = np.tanh(x)
    return np.where(x == 1.25, y - np.float32(9 * 2**-24), y)
"""
    flags = "--backend", written("mine.py", source), "--oracle", pack
    draft = dtcheck("probe", *flags, "sigmoid/f32/sweep", "tanh/f32/sweep").stdout
    assert "subnormals:" not in draft
    assert "- select: [tanh/f32]\n    max_ulp: " in draft
