"""One table of selectors, through everything that takes them.

reports/tests/test_cluster.py covers `cluster`, which hands its selectors to `run`.
"""

import json
import signal

import pytest
from scoreboard.library import Fault, Finding

from dtcheck.oracle.__main__ import main as oracle_main
from dtcheck.oracle.errors import SelectorError

# Each selects the `values` case of these stems, and no other `values` case.
ACCEPTED = {
    "cast/u32/f16/values": "cast/u32/f16",
    "cast/u32/fp32": "cast/u32/f32",
    "CAST/U32/Half/": "cast/u32/f16",
    "cast/torch.uint32/mlx.core.bfloat16": "cast/u32/bf16",
    "cast/u32/f[!1468]?": "cast/u32/f32",
    "cast/u32/f[^1468]?": "cast/u32/f32",
    "cast/[i,u]32/f16": "cast/i32/f16 cast/u32/f16",
    "c*u32/bf16": "cast/u32/bf16",
    "cast/u32/f16\r\n": "cast/u32/f16",
}
MALFORMED = [
    "",
    "/",
    "cas",
    "cast/f33",
    "cast//f16",
    "cast/u32/f16/value",
    "cast/*, add",
    "*" * 257,
]
# Well formed, so a profile may have them: it does not know which cases there are.
UNMATCHED = ["sum/f8e8m0", "cast/u8/f16/sweep", "cast/f32/f16/sw*", "cast/u32/f16/values/*"]
STEMS = "cast/i32/f16", "cast/u32/f16", "cast/u32/bf16", "cast/u32/f32"
TRUNCATING = "--backend", "reference", "--option", "rounding=toward_zero"


@pytest.fixture
def oracle(build, monkeypatch, capfd):
    """`dtcheck oracle` in this process, which spares each call a second of imports."""
    monkeypatch.setenv("DTCHECK_PROGRAM", str(build / "bin/dtcheck"))
    handler = signal.getsignal(signal.SIGTERM)

    def run(*arguments, status=0):
        assert oracle_main(list(map(str, arguments))) == status
        return capfd.readouterr().err.rstrip("\n")

    yield run
    signal.signal(signal.SIGTERM, handler)


@pytest.fixture
def has_bench(build):
    return (build / "lib/dtcheck/bench.so").exists()


def stems(ids):
    return [case_id.removesuffix("/values") for case_id in ids if case_id.endswith("/values")]


def cases_in(path):
    return json.loads(path.read_text())["cases"]


def finding_covers(selector, ids):
    covered = Finding("", [selector], "").covered(
        [Fault({"id": case_id}, "tail") for case_id in ids]
    )
    return [case_id for case_id, yes in zip(ids, covered, strict=True) if yes]


@pytest.mark.parametrize("selector", ACCEPTED)
def test_accepted(selector, dtcheck, results, oracle, pack, has_bench, tmp_path):
    expected = ACCEPTED[selector].split()
    oracle("--out", tmp_path / "pack", selector)
    oracle("export", "--to", tmp_path / "export", selector)
    run = results("--backend", "reference", "--oracle", pack, selector)
    found = {
        "list": stems(dtcheck("list", selector).stdout.split()),
        "run": stems(case["id"] for case in run["cases"]),
        "--out": stems(cases_in(tmp_path / "pack/manifest.json")),
        "export": stems(cases_in(tmp_path / "export/index.json")),
        "scoreboard": stems(finding_covers(selector, [f"{stem}/values" for stem in STEMS])),
    }
    if has_bench:
        found["bench"] = dtcheck("bench", "--list", selector).stdout.split()
    assert found == dict.fromkeys(found, expected)


@pytest.mark.parametrize("selector", ACCEPTED)
def test_accepted_in_files(selector, results, pack, written):
    """The backend truncates, so each case fails unless the selector covers it."""
    run = *TRUNCATING, "--oracle", pack, *(f"{stem}/values" for stem in STEMS)
    for flag, entry, status in (
        ("--profile", {"rounding": "toward_zero"}, "declared"),
        ("--known", {"cause": "rounding=toward_zero", "reason": "why"}, "known"),
    ):
        path = written("file.yaml", json.dumps([{"select": selector, **entry}]))
        cases = results(*run, flag, path, status=1)["cases"]
        covered = stems(case["id"] for case in cases if case["status"] == status)
        assert covered == ACCEPTED[selector].split()


@pytest.mark.parametrize("selector", ["cast/f32/bool/sweep", "cast/u8/i8/huge"])
def test_a_full_only_case_needs_no_flag_by_name(selector, dtcheck, oracle, tmp_path):
    oracle("--out", tmp_path, selector)
    assert dtcheck("list", selector).stdout.split() == [selector]
    assert dtcheck("list", "--oracle", tmp_path, selector).stdout.split() == [selector]
    assert finding_covers(selector, [selector]) == [selector]


@pytest.mark.parametrize("selector", MALFORMED + UNMATCHED, ids=lambda selector: selector[:30])
def test_refused(selector, refusal, oracle, pack, has_bench, written, tmp_path):
    line = refusal("list", selector)
    assert "selector" in line
    for command in ("run", "probe"):
        assert refusal(command, "--backend", "reference", "--oracle", pack, selector) == line
    assert oracle("--out", tmp_path / "pack", selector, status=2) == line
    assert oracle("export", "--to", tmp_path / "export", selector, status=2) == line
    if selector in UNMATCHED:
        return
    said = line.removeprefix("dtcheck: ")
    assert not has_bench or refusal("bench", "--list", selector) == line
    for flag, entry in (
        ("--profile", {"rounding": "up"}),
        ("--known", {"cause": "tail", "reason": "why"}),
    ):
        path = written("file.yaml", json.dumps([{"select": selector, **entry}]))
        assert refusal("run", flag, path) == f"dtcheck: {path}:1: {said}"
    with pytest.raises(SelectorError) as raised:
        finding_covers(selector, [])
    assert str(raised.value) == said
