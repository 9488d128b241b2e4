"""What was not checked is never a pass, and every format says what that was."""

import json
from xml.etree import ElementTree

import pytest

BACKEND = """
import numpy as np

def negative(x):
    if x.size > 1000:
        raise NotImplementedError("at most 1000 <elements>")
    return -x

def abs(x):
    if x.size:
        raise NotImplementedError("only empty tensors")
    return x

def sqrt(x):
    return np.sqrt(x)
"""
DECLINED, SKIPPED, WHOLE = "negative/f32/layout", "negative/f32/values", "sqrt/f32/values"


@pytest.fixture
def flags(written, pack):
    return ("--backend", written("mine.py", BACKEND), "--oracle", pack)


def test_calls_without_results_are_no_pass(dtcheck, flags):
    done = dtcheck("run", *flags, "--json", "-", "abs/f32", status=2)
    assert json.loads(done.stdout)["verdict"] == "nothing ran"
    assert "only empty tensors" in done.stderr


def test_every_format_says_what_was_left_out_and_why(dtcheck, flags, tmp_path):
    data, xml = tmp_path / "run.json", tmp_path / "run.xml"
    tap = dtcheck("run", *flags, "--json", data, "--junit", xml, "negative/f32", WHOLE).stdout
    run = json.loads(data.read_text())
    calls = run["unchecked"]["declined_calls"]
    verdict = f"conforms where checked; 1 case skipped, {calls} calls declined"
    assert run["verdict"] == verdict

    summary = dtcheck("run", *flags, "--summary", "negative/f32", WHOLE).stdout
    for text in (tap, summary):
        assert verdict in text
        assert f"{SKIPPED}: at most 1000" in text
        assert f"{DECLINED}: declined negative of f32[" in text
    assert f"skipped_calls: {calls}" in tap

    suite = ElementTree.parse(xml)
    assert suite.find(".//property[@name='verdict']").get("value") == verdict
    assert "at most 1000 <elements>" in suite.find(f".//*[@name='{DECLINED}']/system-out").text


def test_junit_says_that_a_sweep_was_sampled(dtcheck, results, flags, written, tmp_path):
    run = results(*flags, WHOLE)
    run["cases"][0] |= {"sampled": True, "unchecked": ["one chunk in 64"]}
    xml = tmp_path / "run.xml"
    done = dtcheck("merge", "--junit", xml, written("run.json", json.dumps(run)))
    assert "conforms where checked; 1 case sampled" in done.stdout
    assert ElementTree.parse(xml).find(".//system-out").text == "sampled\none chunk in 64\n"


@pytest.mark.parametrize(("case_id", "cause"), [(DECLINED, "declined"), (SKIPPED, "skipped")])
def test_strict_fails_what_was_left_out(results, flags, tmp_path, case_id, cause):
    known = tmp_path / "known.yaml"
    run = results(*flags, "--strict", "--write-known", known, case_id, WHOLE, status=1)
    assert {case["id"]: case.get("cause") for case in run["cases"]} == {case_id: cause, WHOLE: None}
    assert "select" not in known.read_text()


def test_strict_passes_what_was_all_checked(results, flags):
    assert results(*flags, "--strict", WHOLE)["verdict"] == "conforms"


def test_strict_does_not_blame_the_backend_for_the_pack(dtcheck, tmp_path):
    dtcheck("oracle", "--out", tmp_path / "pack", WHOLE)
    dtcheck("run", "--strict", "--oracle", tmp_path / "pack", WHOLE)
    done = dtcheck("run", "--strict", "--oracle", tmp_path / "pack", "sqrt", status=2)
    assert "the pack is partial" in done.stderr
