"""Simulates the Verilog converter with its bench, right and with faults, and judges the outputs."""

import json
import shutil
import subprocess

import pytest

CASE = "cast/f32/f8e4m3fn/values"
FAULTS = {
    "rounding=ties_away": ("guard & (sticky | kept[0])", "guard"),
    "rounding=toward_zero": ("+ kept + round_up", "+ kept"),
    "near_ties": ("|aligned[22:0]", "|aligned[22:20]"),
    "not_written": ("@(posedge clock) out", "@(posedge clock) if (!clock) out"),
}


@pytest.mark.skipif(not shutil.which("iverilog"), reason="there is no Icarus Verilog")
def test_the_converter_passes_and_its_faults_are_named(dtcheck, root, tmp_path):
    examples = root / "backends/examples"
    right = (examples / "f32_to_f8.v").read_text()
    dtcheck("oracle", "export", "--to", tmp_path / "vectors", "--format", "hex", CASE)

    def judge(design, status):
        (tmp_path / "design.v").write_text(design)
        for command in (
            ["iverilog", "-g2012", "-Wall", examples / "f32_to_f8_bench.v", "design.v"],
            ["vvp", "a.out", f"+case=vectors/{CASE}"],
        ):
            done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
            assert (done.returncode, done.stderr) == (0, "")
        return json.loads(
            dtcheck("judge", "--json", "-", tmp_path / "vectors", status=status).stdout
        )

    assert judge(right, 0)["verdict"] == "conforms"
    for cause, (before, after) in FAULTS.items():
        assert judge(right.replace(before, after), 1)["cases"][0]["cause"] == cause
