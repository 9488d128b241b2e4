"""Measured errors, and the accuracy that a profile declares."""

import json
import math

import numpy as np
import pytest

# Each is wrong in one known way. They keep C99's special values.
SOURCE = """
import numpy as np

np.seterr(all="ignore")

def off(y, ulps, where=True):
    usual = np.isfinite(y) & (abs(y) > 2 * np.finfo(y.dtype).tiny) & (abs(y) != 1) & where
    return np.where(usual, y - np.sign(y) * ulps * np.spacing(abs(y)), y).astype(y.dtype)

def rounded(function, x):
    return function(x.astype(np.float64)).astype(x.dtype)

def exp(x):
    return np.exp2(x * x.dtype.type(1.4426950408889634))

def tanh(x):
    return off(rounded(np.tanh, x), 2)

def atan(x):
    return off(rounded(np.arctan, x), 9)

def sqrt(x):
    return off(np.sqrt(x), 1)

def log(x):
    return rounded(lambda wide: np.log(wide) + 2e-7 * ((wide > 0.5) & (wide < 2)), x)

def sin(x):
    return np.where(abs(x) < 100, rounded(np.sin, x), 0)

def cosh(x):
    return np.zeros_like(x)

def sinh(x):
    y = off(rounded(np.sinh, x), 9)
    return np.where(abs(y) < np.finfo(y.dtype).tiny, np.copysign(0, y), y).astype(x.dtype)

def log2(x):
    return rounded(np.log2, x)

def copysign(a, b):
    return np.where(np.isnan(a), a, np.copysign(a, b))
"""
STOCK = ("opencl", "cuda-fast", "metal-fast", "wgsl", "correctly-rounded")


@pytest.fixture(scope="module")
def flags(tmp_path_factory, pack):
    path = tmp_path_factory.mktemp("backend") / "rough.py"
    path.write_text(SOURCE)
    return "--backend", path, "--oracle", pack, "--jobs", "1"


@pytest.fixture
def cases(results, flags, written):
    """Runs the `values` cases of some stems under a profile, and gives them by stem."""

    def run(profile, *stems):
        ids = [f"{stem}/values" for stem in stems]
        found = results(*flags, "--profile", written("p.yaml", profile), *ids, status=None)
        return {case["id"].removesuffix("/values"): case for case in found["cases"]}

    return run


def statuses(cases):
    return {stem: case["status"] for stem, case in cases.items()}


def test_the_worst_error_is_the_true_one(cases):
    found = cases("", "exp/f16", "log2/f16", "tanh/f64", "copysign/f32/f32")
    with np.errstate(all="ignore"):
        x = np.arange(1 << 16, dtype=np.uint16).view(np.float16)
        actual = np.exp2(x * np.float16(1.4426950408889634))
        exact = np.exp(x.astype(np.float64))
        ulp = 2.0 ** (np.maximum(np.floor(np.log2(exact)), -14) - 10)
        errors = np.where(np.isfinite(actual), abs(actual - exact) / ulp, 0)
    worst = np.nanargmax(errors)
    rough, right = found["exp/f16"], found["log2/f16"]
    assert rough["max_ulp"] == pytest.approx(errors[worst], abs=1e-6)
    assert (rough["status"], rough["max_ulp_input"]) == ("failed", [x[worst]])
    assert rough["accuracy"]["correctly_rounded"] < rough["accuracy"]["measured"]
    assert max(each[2] for each in rough["accuracy"]["bins"]) == pytest.approx(errors[worst], 1e-4)
    assert (right["status"], right["accuracy"]["inputs"]) == ("passed", "all")
    assert 0.49 < right["max_ulp"] <= 0.5
    assert right["accuracy"]["correctly_rounded"] == right["accuracy"]["measured"]
    # An f64 error is no whole number of ulps.
    assert found["tanh/f64"]["accuracy"]["inputs"] == "some"
    assert 0.001 < math.modf(found["tanh/f64"]["max_ulp"])[0] < 0.999
    assert found["copysign/f32/f32"]["status"] == "failed", "the sign of a NaN counts"
    assert "max_ulp" not in found["copysign/f32/f32"]


STEMS = ("exp/f32", "tanh/f32", "atan/f32", "sqrt/f32", "log/f32", "sin/f32")


def test_a_looser_bound_is_a_departure(cases):
    profile = """
- {select: exp, max_ulp: 2, ulp_growth: 1.2}
- {select: tanh, max_ulp: 100}
- {select: atan, max_ulp: 20}
- {select: sqrt, max_ulp: 3}
- {select: log, abs_error: 2^-21, abs_error_domain: [0.5, 2]}
- {select: sin, domain: [-pi, pi]}
"""
    found = cases(profile, *STEMS)
    assert {stem: list(case.get("departures", [])) for stem, case in found.items()} == {
        "exp/f32": ["ulp_growth"],
        "tanh/f32": [],
        "atan/f32": ["max_ulp"],
        "sqrt/f32": ["max_ulp"],
        "log/f32": ["abs_error"],
        "sin/f32": ["domain"],
    }
    assert statuses(found) == dict.fromkeys(STEMS, "declared") | {"tanh/f32": "passed"}
    assert found["sin/f32"]["max_ulp"] <= 0.501, "inputs outside the domain are not measured"


def test_every_declared_bound_is_enforced(cases):
    profile = """
- {select: exp, max_ulp: 2, ulp_growth: 0.1}
- {select: tanh, max_ulp: 100}
- {select: tanh, max_ulp: 1}
- {select: atan, max_ulp: 8}
- {select: sqrt, max_ulp: 1}
- {select: log, abs_error: 2^-21, abs_error_domain: [1.001, 2]}
- {select: sin, domain: [-1000, 1000]}
"""
    assert statuses(cases(profile, *STEMS)) == dict.fromkeys(STEMS, "failed")


def test_a_bound_that_zeros_meet_is_no_pass(cases):
    profile = "- {select: atan, abs_error: 2}\n- {select: cosh, domain: [1e300, 1e301]}"
    found = cases(profile, "atan/f32", "cosh/f32", "log2/f16")
    assert statuses(found) == {"atan/f32": "skipped", "cosh/f32": "skipped", "log2/f16": "passed"}
    assert "leaves nothing to check" in found["atan/f32"]["reason"]


def test_a_backend_passes_under_its_drafted_profile(dtcheck, flags, cases):
    stems = (*STEMS[:4], "sinh/f32", "log2/f16", "exp/f16")
    ids = [f"{stem}/values" for stem in (*stems, "cosh/f32")]
    draft = dtcheck("probe", *flags, *ids).stdout
    assert "- select: [log2/f16]\n    max_ulp: 0.5\n" in draft
    assert "subnormals: flush" in draft
    assert "such as cosh/f32/values" in draft, "no bound describes zeros"
    for stem, case in cases(draft, *stems).items():
        assert case["status"] in ("passed", "declared"), stem
        assert case["accuracy"]["bound_used"] > 0.7, stem


@pytest.mark.parametrize(
    ("keys", "cause"),
    [
        ("max_ulp: -1", "finite number of 0 or more"),
        ("max_ulp: .nan", "finite number"),
        ("max_ulp: inf", "finite number"),
        ("max_ulp: 2,5", "finite number"),
        ("max_ulp: [1]", "finite number"),
        ("max_ulp: 0", "0.5 means correctly rounded"),
        ("max_ulp: 1e9", "zeros would pass"),
        ("ulp_growth: -2", "finite number"),
        ("abs_error: true", "finite number"),
        ("abs_error_domain: [0, 1]", "needs an abs_error"),
        ("domain: [3, -3]", "no interval"),
        ("domain: [1, 1]", "no interval"),
        ("domain: [nan, 1]", "two numbers"),
        ("domain: [1, 2, 3]", "two numbers"),
        ("domain: 3", "two numbers"),
        ("max_ulps: 3", 'did you mean "max_ulp"'),
    ],
)
def test_a_senseless_bound_is_refused_with_its_line(refusal, written, keys, cause):
    profile = written("p.yaml", f"rules:\n  - select: exp/f32\n    {keys}\n")
    message = refusal("run", "--profile", profile, "exp/f32")
    assert "p.yaml:3:" in message
    assert cause in message


@pytest.mark.parametrize(
    "entry",
    [
        "select: [add, cast], max_ulp: 2",
        "select: softmax, domain: [0, 1]",
        "select: sum, abs_error: 1, abs_error_domain: [0, 1]",
        "select: log, abs_error: 1e-7, abs_error_domain: [0, 1], domain: [2, 3]",
    ],
)
def test_a_key_that_governs_nothing_is_refused(refusal, written, entry):
    assert "p.yaml:2:" in refusal("run", "--profile", written("p.yaml", f"\n- {{{entry}}}"), "exp")


def test_an_overridden_bound_is_warned_of(results, written, pack):
    profile = written("p.yaml", "- {select: exp/f16, max_ulp: 3}\n- {select: exp, max_ulp: 1}")
    (warning,) = results("--oracle", pack, "--profile", profile, "exp/f4e2m1")["warnings"]
    assert "p.yaml:1: max_ulp governs nothing" in warning


@pytest.mark.parametrize("name", STOCK)
def test_the_reference_meets_a_stock_profile(results, pack, name):
    ids = "exp/f32/values", "sin/f16/values", "gelu/f16/values", "reciprocal/f32/values"
    run = results("--backend", "reference", "--oracle", pack, "--profile", name, *ids)
    assert (run["verdict"], run.get("warnings")) == ("conforms", None)


def test_stock_profiles_differ(results, flags):
    def passing(name):
        ids = (f"{stem}/values" for stem in STEMS)
        run = results(*flags, "--profile", name, *ids, status=1)
        return {case["id"].split("/")[0] for case in run["cases"] if case["status"] != "failed"}

    assert passing("opencl") == {"tanh", "sqrt"}
    assert passing("cuda-fast") >= {"exp", "log", "sin", "tanh"}
    assert passing("correctly-rounded") == set()


def test_errors_survive_a_merge(dtcheck, flags, tmp_path):
    dtcheck("run", *flags, "--json", tmp_path / "a.json", "exp/f32", "tanh/f64", status=1)
    dtcheck("merge", "--json", tmp_path / "b.json", tmp_path / "a.json", status=1)
    first, again = (json.loads((tmp_path / name).read_text()) for name in ("a.json", "b.json"))
    assert first["cases"][0]["accuracy"]["bins"]
    assert again["cases"] == first["cases"]
