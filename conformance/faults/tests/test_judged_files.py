"""`dtcheck judge` on the outputs of the faulty backends, beside `dtcheck run` on the backends."""

import csv
import json
import subprocess
import sys
from pathlib import Path

import pytest

TABLE = list(csv.DictReader((Path(__file__).parent / "faults.csv").read_text().splitlines()))
ROWS = {row["name"]: row for row in TABLE if row["group"] in ("numpy", "c", "legal")}
# These leave no trace in the outputs.
NOT_IN_FILES = ("crash", "exit", "timeout", "out_of_bounds", "stray_write", "input_changed")
NOT_IN_FILES += ("fp_mode",)
# These are named by running the backend again, or by what fills an output before a call.
BY_EXPERIMENT = ("tail", "long", "size", "body", "position", "threads", "not_repeatable")
BY_EXPERIMENT += ("accumulator=", "rounding=stochastic", "own_generator", "not_written")
# The bench writes no file for a call that fails, and one of another dtype is refused.
OF_CALLS = {"error", "result_dtype", "result_shape"}
SAMPLE = {
    "truncates": "cast/f32/f8e4m3fn/values",
    "no_sticky_bit": "quantize/f32/f8e4m3fn/values",
    "flushes_outputs": "sigmoid/f32/values",
    "ties_away": "mx_quantize/f32/f4e2m1/values",
    "sum_drops_tail": "sum/i16/values",
    "counts_one_short": "cast_stochastic/f16/bf16/values",
}


def compare(dtcheck, run, build, backends, folder, planted):
    """`planted` has a fault's name for each id, and one fault for each operation."""
    language = "C" if ROWS[next(iter(planted.values()))]["group"] == "c" else "numpy"
    options = {f"{case.split('/')[0]}={name}" for case, name in planted.items()}
    if len(names := set(planted.values())) == 1:
        options = {f"fault={names.pop()}"}
    host = [build / "bin/dtcheck", "host"]
    host = host if language == "C" else [sys.executable, "-m", "dtcheck.backends.host"]
    bench = [*host, build / "tests/export_bench.so", backends[language], *options]
    dtcheck("oracle", "export", "--to", folder, *planted)
    subprocess.run([*bench, "--", folder, *planted], check=True)

    flags = [part for option in options for part in ("--option", option)]
    ran = run(language, *flags, *planted, status=None)["cases"]
    done = dtcheck("judge", "--json", "-", folder, status=None)
    if not done.stdout:
        assert "no selected case has an actual file" in done.stderr
        assert {case["cause"] for case in ran} <= OF_CALLS
        return
    for of_run, judged in zip(ran, json.loads(done.stdout)["cases"], strict=True):
        cause = of_run.get("cause", "")
        if judged.get("cause") in ("missing_file", "bad_file"):
            assert cause in OF_CALLS
        elif judged["status"] == "passed" and cause:
            assert "large products" in judged["unchecked"][0]
        elif any(part.startswith(BY_EXPERIMENT) for part in cause.split(",")):
            assert judged["status"] == "failed"
        else:
            fields = ("id", "status", "cause", "choices")
            # An allowed error becomes a declined call, which shows nothing of its open inputs.
            fields += () if "skipped_calls" in judged else ("open",)
            fields += () if "unchecked" in judged else ("checked", "wrong", "profile_line")
            assert [judged.get(name) for name in fields] == [of_run.get(name) for name in fields]


def test_a_sample_gets_the_causes_of_run(dtcheck, run, build, backends, tmp_path):
    planted = {case: name for name, case in SAMPLE.items()}
    compare(dtcheck, run, build, backends, tmp_path, planted)
    assert "\nok" not in dtcheck("judge", tmp_path, status=1).stdout


def has_values(row):
    return any(not s.endswith(("/layout", "/sweep", "/huge")) for s in row["selectors"].split())


@pytest.mark.nightly
@pytest.mark.parametrize(
    "name",
    [n for n, row in ROWS.items() if has_values(row) and not row["cause"].startswith(NOT_IN_FILES)],
)
def test_every_fault_gets_the_cause_of_run(dtcheck, run, build, backends, tmp_path, name):
    listed = dtcheck("list", *ROWS[name]["selectors"].split()).stdout.split()
    planted = {case: name for case in listed if case.endswith("/values")}
    compare(dtcheck, run, build, backends, tmp_path, planted)
