"""`dtcheck run`: verdicts, and the forms in which it reports them."""

import json
import os
import pty
import re
import subprocess
from xml.etree import ElementTree

import pytest

BF16 = "cast/f32/bf16/values"
MIXED = ("cast/f32/*16", "cast/f32/f32")


# By day a slice runs below, and the oracle's tests give the reference every stored call.
@pytest.mark.nightly
def test_the_reference_passes_every_case(results):
    run = results("--backend", "reference")
    assert run["verdict"] == "conforms"
    assert run["summary"]["passed"] == len(run["cases"]) > 4000
    casts = [case for case in run["cases"] if re.fullmatch("cast/.*/values", case["id"])]
    assert len(casts) == 900
    assert run["promotion"]["nearest"] == "reference"
    assert run["promotion"]["differing"] == 0


@pytest.mark.sanitize
@pytest.mark.parametrize("backend", ["reference", "cpu"])
def test_a_slice_of_every_operation_passes(results, backend):
    run = results("--backend", backend, "--shard", "3/43")
    assert run["summary"]["passed"] == len(run["cases"]) > 200


@pytest.mark.sanitize
def test_truncation_is_named_with_its_bits_and_commands_that_work(results, misbehaving):
    run = results(*misbehaving("truncates"), BF16, status=1)
    (case,) = run["cases"]
    assert (case["status"], case["cause"]) == ("failed", "rounding=toward_zero")
    assert case["profile_line"] == "- {select: cast/f32/bf16, rounding: toward_zero}"
    assert 0 < case["wrong"] < case["checked"]
    first = case["examples"][0]
    given, expected, actual = (
        int(re.search("0x([0-9a-f]+)", text)[1], 16)
        for text in (first["inputs"][0], first["expected"], first["actual"])
    )
    assert actual == given >> 16 == expected - 1

    again = subprocess.run(case["reproduce"], shell=True, capture_output=True, text=True)
    assert again.returncode == 1
    assert f"not ok 1 - {BF16}" in again.stdout
    alone = subprocess.run(case["eval"], shell=True, capture_output=True, text=True)
    assert alone.stdout.strip() == first["actual"]


def test_a_rule_and_a_pattern_are_named_together(results, misbehaving):
    (case,) = results(*misbehaving("shifts"), BF16, status=1)["cases"]
    assert case["cause"] == "rounding=toward_zero,nan_lost"
    assert "profile_line" not in case


@pytest.mark.parametrize(
    ("how", "passes"), [("well", True), ("prints", True), ("truncates", False), ("errs", False)]
)
def test_prove_accepts_the_tap(dtcheck, misbehaving, written, how, passes):
    done = dtcheck("run", *misbehaving(how), *MIXED, status=0 if passes else 1)
    assert done.stdout.startswith("TAP version 13\n1..10\n")
    assert "# SKIP not here ok 9" in done.stdout
    merged = written("run.tap", done.stdout + done.stderr)
    proved = subprocess.run(["prove", "-e", "cat", merged], capture_output=True, text=True)
    assert "Parse errors" not in proved.stdout
    assert "Tests=10," in proved.stdout
    assert (proved.returncode == 0) == passes


@pytest.mark.sanitize
def test_a_backends_text_stays_text(dtcheck, misbehaving, tmp_path):
    files = ("--junit", tmp_path / "run.xml", "--json", tmp_path / "run.json")
    done = dtcheck("run", *misbehaving("errs"), *files, *MIXED, status=1)
    assert "\033" not in done.stdout
    suite = ElementTree.parse(tmp_path / "run.xml").find("testsuite")
    assert (suite.get("name"), suite.get("failures"), suite.get("tests")) == (
        "misbehaving <&>",
        "2",
        "10",
    )
    assert 'a "bad" <day> & \ufffd' in suite.find("testcase/failure").text
    (finding,) = json.loads((tmp_path / "run.json").read_text())["findings"]
    assert 'a "bad" <day> & \ufffd\n  ...\nok 1' in finding["explanation"]


def test_a_terminal_gets_progress_and_a_summary_of_findings(build, misbehaving):
    ours, theirs = pty.openpty()
    command = [build / "bin/dtcheck", "run", *misbehaving("truncates"), *MIXED]
    with subprocess.Popen(command, stdout=theirs, stderr=theirs) as process:
        shown = b""
        while b"verdict" not in shown:
            shown += os.read(ours, 4096)
    os.close(ours)
    os.close(theirs)
    assert process.returncode == 1
    assert b"TAP" not in shown
    assert re.search(rb"\[[= ]{20}\] \d+/10", shown)
    assert shown.count(b"FAILED") == 1
    assert b"FAILED in 2 cases: rounding=toward_zero" in shown


def test_results_say_where_they_come_from(results, misbehaving):
    named = {"DTCHECK_COMMIT": "abc123", "DTCHECK_MACHINE": "lab-3"}
    run = results(*misbehaving(), BF16, env=named)
    assert (run["format"], run["version"], run["commit"]) == ("dtcheck-results", 1, "abc123")
    assert run["machine"]["name"] == "lab-3"
    assert (run["backend"]["evidence"], run["backend"]["options"]) == ("native", ["bf16=well"])


def test_a_copied_pack_needs_no_python(dtcheck, misbehaving, refusal):
    no_python = dict.fromkeys(["DTCHECK_PYTHON", "DTCHECK_OWN_PYTHON"], "/no/such/python")
    assert "ok 1" in dtcheck("run", *misbehaving(), BF16, env=no_python).stdout
    assert "--oracle DIR" in refusal("run", BF16, env=no_python)


@pytest.mark.sanitize
def test_list_follows_selectors_and_the_backend(dtcheck, misbehaving):
    assert dtcheck("list", "cast/Float32/BF16").stdout.split() == [BF16, "cast/f32/bf16/layout"]
    supported = dtcheck("list", *misbehaving(), "cast/*/values").stdout.split()
    assert supported == ["cast/bf16/f32/values", BF16, "cast/f32/f32/values"]


def test_a_choice_holds_across_checks(results, written):
    """It saturates in one long call, as `values` makes, and not in short ones."""
    backend = written(
        "fickle.py",
        "import numpy as np\n"
        "def cast(x, dtype):\n"
        "    return (np.clip(x, -448, 448) if x.size in range(132, 4000) or x.size > 4099 and"
        " x.size not in (32769, 33033, 65599) else x).astype(dtype)\n",
    )
    values, layout = results("--backend", backend, "cast/i16/f8e4m3fn", status=1)["cases"]
    assert (values["status"], values["choices"]) == ("passed", {"f8_overflow": "saturate"})
    assert layout["status"] == "failed"


def test_an_error_on_open_inputs_hides_nothing(results, written):
    source = (
        "import numpy as np\n"
        "def cast(x, dtype):\n"
        "    if not np.all(np.abs(x.astype(float)) < 2.0**31):\n"
        "        raise ValueError('out of range')\n"
        "    return {}(x).astype(dtype)\n"
    )
    right, wrong = (
        written(f"{name}.py", source.format(f"np.{name}")) for name in ("trunc", "rint")
    )
    (case,) = results("--backend", right, "cast/f16/i32/values")["cases"]
    assert case["open"] == {"invalid_to_int": "error"}
    (case,) = results("--backend", wrong, "cast/f16/i32/values", status=1)["cases"]
    assert case["cause"] == "off_by_one"


def test_a_backend_is_told_its_nearest_promotion_profile(results):
    run = results("--backend", "reference", "--option", "promotion=jax", "promote/i32")
    assert (run["promotion"]["nearest"], run["promotion"]["differing"]) == ("jax", 0)
    assert run["promotion"]["table"]["i32"]["f16"] == "f16"
