"""What a class says of a function or a row, beside its cause."""

import math
import re

import pytest

NUMBER = r"(-?(?:inf|[\d.]+(?:e[-+]\d+)?))"
FAULTS = {
    "tanh/f32/values": "clamp_loses_nan_and_cancels",
    "gelu_tanh/f16/values": "inf_over_inf",
    "sigmoid/f32/values": "exp_overflows_inside",
    "cosh/f32/values": "exp_overflows_inside",
    "exp/f16/values": "exp_toward_zero",
    "hypot/f32/f32/values": "hypot_by_squares",
    "rsqrt/f32/values": "coarse_approximation",
    "gelu/f32/values": "other_gelu",
    "log/f32/values": "flushes_inputs",
    "softmax/f32/values": "no_max_subtraction",
    "argmax/f32/layout": "reduces_in_memory_order",
    "var/f32/layout": "total_drops_tail",
}


def options(ids):
    return [x for each in ids for x in ("--option", f"{each.split('/')[0]}={FAULTS[each]}")]


@pytest.fixture(scope="module")
def cases(run):
    found = run("numpy", *options(FAULTS), *FAULTS, status=1)["cases"]
    return {case["id"].split("/")[0]: case for case in found}


def intervals(fault):
    found = re.findall(f"from {NUMBER} to {NUMBER}", fault["explanation"])
    return [(float(low), float(high.rstrip("."))) for low, high in found]


def test_every_class_of_a_function_says_where_it_fails(cases):
    for name in ("tanh", "gelu_tanh", "sigmoid", "cosh", "exp", "hypot", "rsqrt", "gelu", "log"):
        for fault in cases[name]["classes"]:
            assert "It fails " in fault["explanation"]
            assert re.search(rf"{name}\(.*\) gives .* is expected", fault["explanation"])


def test_an_interval_starts_where_the_intermediate_overflows(cases):
    [fault] = cases["sigmoid"]["classes"]
    [(_, high)] = intervals(fault)
    assert high == pytest.approx(-128 * math.log(2), rel=1e-6)
    assert "where exp(|x|) overflows f32" in fault["explanation"]


def test_an_interval_says_whether_all_of_its_inputs_fail(cases):
    case = cases["gelu_tanh"]
    assert re.search(r"It fails on all \d+ inputs from 10\.\d+ to 65504", case["explanation"])
    assert re.search(r"It fails on \d+ of the \d+ inputs from", cases["rsqrt"]["explanation"])


def test_a_symmetric_fault_has_two_intervals(cases):
    [fault] = cases["cosh"]["classes"]
    ends = [end for interval in intervals(fault) for end in interval]
    first, last = 128 * math.log(2), 129 * math.log(2)
    assert ends == pytest.approx([-last, -first, first, last], rel=1e-4)


def test_two_faults_have_their_own_inputs(cases):
    lost, cancelled = cases["tanh"]["classes"]
    assert (lost["cause"], cancelled["cause"]) == ("nan_lost", "cancellation")
    assert "It fails where an input is NaN." in lost["explanation"]
    assert max(abs(end) for interval in intervals(cancelled) for end in interval) < 1


def test_the_details_name_the_step(cases):
    assert "It saturates at 65504." in cases["exp"]["explanation"]
    assert "rounding=toward_zero" in cases["exp"]["explanation"]
    assert "max(|a|, |b|) from 1.8446744e+19" in cases["hypot"]["explanation"]
    assert "the tanh form" in cases["gelu"]["explanation"]
    assert "above 88.7 or below -87.3" in cases["softmax"]["explanation"]


def test_the_causes_of_other_operations_are_found_too(cases):
    causes = [cases[name]["cause"] for name in ("log", "argmax", "var")]
    assert causes == ["subnormals=flush_inputs", "transposed", "tail"]


@pytest.mark.sanitize
def test_the_searches_under_the_sanitizers(results, pack, tmp_path):
    """The results of `cpu` in f32 are not all correctly rounded."""
    ids = ["exp/f32/values", "sin/f32/values", "atan2/f32/f32/values", "var/f32/values"]
    profile = tmp_path / "profile.yaml"
    profile.write_text("rules:\n  - {select: [exp, sin, atan2, var], max_ulp: 0.5}\n")
    found = results("--backend", "cpu", "--oracle", pack, "--profile", profile, *ids, status=1)
    assert any("It fails on " in case.get("explanation", "") for case in found["cases"])


def test_only_a_lack_of_accuracy_can_be_declared_as_a_bound(cases, run, tmp_path):
    assert [name for name, case in cases.items() if "max_ulp" in case.get("profile_line", "")] == [
        "rsqrt"
    ]
    case = cases["rsqrt"]
    assert re.search("It keeps about 1[12] of 24 bits", case["explanation"])
    profile = tmp_path / "profile.yaml"
    profile.write_text(f"rules:\n  {case['profile_line']}\n")
    declared = run("numpy", *options([case["id"]]), "--profile", profile, case["id"], status=0)
    assert [each["status"] for each in declared["cases"]] == ["declared"]
