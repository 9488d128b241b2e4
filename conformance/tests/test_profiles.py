"""Profiles, `dtcheck probe`, and known-failure lists."""

import pytest

BF16 = "cast/f32/bf16/values"


def departing(*settings):
    return ("--backend", "reference", *(f"--option={setting}" for setting in settings))


@pytest.mark.sanitize
def test_a_failures_profile_line_declares_it(results, misbehaving, written):
    (case,) = results(*misbehaving("truncates"), BF16, status=1)["cases"]
    profile = written("mine.yaml", case["profile_line"])
    run = results(
        *misbehaving("truncates"), "--profile", profile, "cast/f32/bf16", "cast/f32/f32/values"
    )
    assert run["verdict"] == "conforms, with 1 declared departure"
    assert [case["status"] for case in run["cases"]] == ["declared", "declared", "passed"]


def test_a_declared_departure_is_pinned(results, misbehaving, written):
    profile = written("mine.yaml", "rounding: toward_zero")
    (case,) = results(*misbehaving(), "--profile", profile, BF16, status=1)["cases"]
    assert case["cause"] == "rounding=nearest_even"


@pytest.mark.parametrize(
    ("rule", "given", "declared", "case"),
    [
        ("f8_overflow", "saturate", "nonfinite", "cast/f16/f8e4m3fn/values"),
        ("invalid_to_int", "x86", "saturate", "cast/f16/i8/values"),
        ("promotion", "jax", "numpy", "promote/i32/f16/values"),
    ],
)
def test_declaring_ends_a_freedom(results, written, rule, given, declared, case):
    backend = departing(f"{rule}={given}")
    assert results(*backend, case)["verdict"] == "conforms"
    profile = written("mine.yaml", f"{rule}: {declared}")
    (failed,) = results(*backend, "--profile", profile, case, status=1)["cases"]
    assert f"{rule}={given}" in (failed["cause"], *failed.get("also", ()))


def test_the_later_entry_holds(results, misbehaving, written):
    text = "rounding: up\nrules:\n- {rounding: down}\n- {select: '*/BF16', Rounding: Toward_Zero}\n"
    run = results(*misbehaving("truncates"), "--profile", written("mine.yaml", text), BF16)
    assert run["cases"][0]["departures"] == {"rounding": "toward_zero"}


@pytest.mark.sanitize
def test_a_probed_profile_describes_its_backend_alone(dtcheck, results, tmp_path):
    backend = departing("cast_via=f32", "subnormals=flush_both", "f8_overflow=saturate")
    cases = (
        "cast/f64/f8e5m2/values",
        "cast/f64/bf16/values",
        "cast/u8/*/values",
        "add/f32/f32/values",
    )
    profile = tmp_path / "probed.yaml"
    dtcheck("probe", *backend, "--output", profile, *cases)
    assert "f8_overflow: saturate" in profile.read_text()
    assert results(*backend, *cases, status=1)["verdict"] == "does not conform"
    assert results(*backend, "--profile", profile, *cases)["verdict"].startswith("conforms, with")
    assert results(*departing(), "--profile", profile, *cases, status=1)["summary"]["failed"] >= 3


def test_probe_says_what_no_rule_describes(dtcheck, misbehaving):
    profile = dtcheck("probe", *misbehaving("aborts"), BF16).stdout
    assert "# No rule describes 1 failure" in profile
    assert "crash:SIGABRT" in profile


@pytest.mark.sanitize
def test_known_failures_hide_neither_new_bugs_nor_mended_ones(
    dtcheck, results, misbehaving, tmp_path
):
    known = tmp_path / "known.yaml"
    dtcheck("run", *misbehaving("truncates"), "--write-known", known, "cast/f32", status=1)
    known.write_text(known.read_text().replace("It truncates", "Ticket 7: it truncates"))

    same = dtcheck(
        "run", *misbehaving("truncates"), "--known", known, "--write-known", known, "cast/f32"
    )
    assert f"- {BF16} # TODO Ticket 7" in same.stdout
    assert "with 2 known failures and no new one" in same.stdout
    assert "Ticket 7" in known.read_text()

    (case,) = results(*misbehaving("shifts"), "--known", known, BF16, status=1)["cases"]
    assert case["status"] == "failed"
    assert "another cause, rounding=toward_zero" in case["explanation"]

    mended = results(*misbehaving(), "--known", known, "cast/f32")
    assert mended["summary"]["mended"] == 2
    assert mended["verdict"].startswith("conforms")


@pytest.mark.parametrize(
    ("flag", "text", "said"),
    [
        ("--profile", "\n\nroundng: up", ':3: unknown rule "roundng"; did you mean "rounding"?'),
        ("--profile", "rules:\n- rounding: sideways", ':2: unknown rounding value "sideways"'),
        ("--profile", "rounding: up\nROUNDING: down", ':2: "ROUNDING" is already on line 1'),
        ("--profile", "rules:\n- select: cast/f33\n  rounding: up", ':2: selector "cast/f33"'),
        ("--profile", "rules:\n- select: */f32\n  rounding: up", "quote a glob that starts with *"),
        ("--profile", "rules:\n- select: cast", ":2: this entry sets no rule"),
        ("--profile", "rules: [\n", ":2: "),
        ("--profile", "rounding=up", ":1: expected KEY: VALUE"),
        ("--profile", "version: 2", ":1: dtcheck-profile version 2 is newer than 1"),
        ("--profile", "format: dtcheck-known", ":1: this is a dtcheck-known file"),
        ("--known", "known:\n- {select: cast, reason: old}", ":2: this entry has no cause"),
        ("--known", "known:\n- {select: cast, couse: tail}", ':2: unknown key "couse"'),
    ],
)
def test_mistakes_name_the_file_and_line(refusal, written, flag, text, said):
    line = refusal("run", flag, written("mine.yaml", text))
    assert "mine.yaml:" in line
    assert said in line


WIDE_POWER = """import numpy as np
def pow(a, b):
    result = np.asarray(np.power(np.float64(a), np.float64(b)), np.float32)
    rounded = np.isfinite(result) & (result > 16)
    return (result.view(np.uint32) - np.uint32({steps}) * rounded).view(np.float32)
"""


# The steps are from the rounded result, so 16 of them can be more than 16 ulp from the exact one.
@pytest.mark.parametrize(("steps", "status"), [(15, 0), (16, 1)])
def test_a_power_in_a_wider_dtype_has_that_dtypes_bound(results, written, steps, status):
    backend = written("wide.py", WIDE_POWER.format(steps=steps))
    run = results("--backend", backend, "pow/f6e2m3/scalar/values", status=status)
    assert run["cases"][0]["checked"] > 0
