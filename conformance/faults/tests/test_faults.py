"""Checks that the suite catches each fault of faults.csv. docs/faults.md explains its columns."""

import csv
import json
import os
import re
import subprocess
from pathlib import Path
from typing import NamedTuple

import pytest

FOLDER = Path(__file__).parents[1]
TABLE = list(csv.DictReader((FOLDER / "tests" / "faults.csv").read_text().splitlines()))
# Each needs billions of elements, with the fault or without it.
SLOW = {"count_in_32_bits"}
# Each takes seconds of large products in numpy.
SLOW |= {"large_f64_in_f32", "splits_round_to_result", "aligned_tiles_are_biased", "batches_flush"}
SLOW |= {"vector_adds_constant", "one_row_saturates_pairs", "large_integers_in_f32"}
SLOW |= {"keeps_fourteen_bits", "wide_products_round_scales"}
# The binary operations of the clean backend.
IN_PROMOTE_CASES = {
    *("add", "subtract", "multiply", "divide", "floor_divide", "remainder", "pow", "minimum"),
    *("less", "greater_equal", "bitwise_right_shift"),
}
REFERENCE_VALUES = {
    "f8_overflow": "nonfinite",
    "e8m0_rounding": "nearest",
    "mx_scale": "floor",
    "q8_0_encoder": "reference",
    "mxfp4_scale": "floor",
    "quantize_precision": "f32",
    "dequantize_precision": "exact",
    "stochastic": "a",
    "scalar_precision": "result",
    "int_matmul": "i32",
    "block_activations": "exact",
    "invalid_to_int": "saturate",
    "wide_shift": "fill",
    "int_division": "zero",
    "zero_sign": "ordered",
}


class Row(NamedTuple):
    language: str
    name: str
    choice: str
    cause: str
    selectors: list[str]

    @property
    def operations(self):
        names = {selector.split("/")[0] for selector in self.selectors}
        return names - {"promote"} | IN_PROMOTE_CASES if "promote" in names else names

    def cases(self, result):
        return [c for c in result["cases"] if any(selects(s, c) for s in self.selectors)]


def selects(selector, case):
    return f"{case['id']}/".startswith(f"{selector}/")


def rows_of(group, language):
    return [
        Row(language, row["name"], row["choice"], row["cause"], row["selectors"].split())
        for row in TABLE
        if row["group"] == group
    ]


IN_DEFAULT_RUN = rows_of("numpy", "numpy") + rows_of("c", "C")
FAULTS = IN_DEFAULT_RUN + rows_of("full", "C")
LEGAL = rows_of("legal", "numpy")
KINDS = {row["name"]: row["kind"] for row in TABLE}
# Released libraries have had faults with these causes.
ALWAYS = {"scale_wraps", "halved", "qparams_zero=zero", "too_few_random_bits"}


def sample_of(rows):
    """The first fault of each cause and of each kind in each language, under its first selector."""
    seen = set()
    for row in (row for row in rows if row.name not in SLOW):
        traits = {(row.language, row.cause), (row.language, "kind", KINDS[row.name])}
        if ALWAYS.intersection(row.cause.split(",")):
            yield row
        elif not traits <= seen:
            yield row._replace(selectors=row.selectors[:1])
        seen |= traits


SAMPLE = list(sample_of(FAULTS))


def can_share_a_run(a, b):
    same_speed = (a.name in SLOW) == (b.name in SLOW)
    return a.language == b.language == "numpy" and same_speed and not a.operations & b.operations


def in_groups(rows, nightly=False):
    """Importing ml_dtypes costs more than most rows do, so rows share a run where they can."""
    groups = []
    for row in rows:
        group = next((g for g in groups if all(can_share_a_run(row, other) for other in g)), [])
        if not group:
            groups.append(group)
        group.append(row)
    return [
        pytest.param(
            group,
            id="+".join(row.name for row in group),
            marks=[pytest.mark.nightly] * (nightly or group[0].name in SLOW),
        )
        for group in groups
    ]


def run_rows(run, rows, *arguments, status):
    for row in rows:
        for key in row.operations if len(rows) > 1 else ["fault"]:
            arguments += ("--option", f"{key}={row.name}")
        arguments += ("--timeout", 3) if row.cause == "timeout" else ()
        arguments += tuple(row.selectors)
    return run(rows[0].language, *arguments, status=status)


def assert_caught(result, rows):
    for row in rows:
        failed = [case for case in row.cases(result) if case["status"] == "failed"]
        causes = {case["id"]: case["cause"] for case in failed}
        assert causes == dict.fromkeys(causes, row.cause), row.name
        missed = [s for s in row.selectors if not any(selects(s, case) for case in failed)]
        assert not missed, row.name
    findings = [finding["cause"] for finding in result["findings"]]
    planted = {part for row in rows for part in row.cause.split(",")}
    # A comparison in the wrong dtype gives wrong values too.
    consequences = {"wrong_values"} if "result_dtype" in planted else set()
    assert len(findings) == len(set(findings))
    assert planted <= set(findings) <= planted | consequences


@pytest.mark.parametrize("rows", in_groups(SAMPLE) + in_groups(FAULTS, nightly=True))
def test_a_fault_is_caught_with_its_cause(run, rows):
    assert_caught(run_rows(run, rows, status=1), rows)


@pytest.mark.sanitize
@pytest.mark.parametrize("name", ["drops_low_bits", "tail_truncates", "ignores_direction"])
def test_the_experiments_under_the_sanitizers(run, name):
    rows = [row for row in FAULTS if row.name == name]
    assert_caught(run_rows(run, rows, status=1), rows)


def test_the_default_run_has_the_cases_that_catch_them(dtcheck):
    selectors = {selector for row in IN_DEFAULT_RUN for selector in row.selectors}
    assert set(dtcheck("list", *selectors).stdout.split()) <= set(dtcheck("list").stdout.split())


@pytest.mark.parametrize(
    ("language", "whole"),
    [
        ("numpy", False),
        ("C", False),
        *(pytest.param(x, True, marks=pytest.mark.nightly) for x in ("numpy", "C")),
    ],
)
def test_the_clean_backend_passes_the_same_cases(run, language, whole):
    selectors = {
        selector
        for row in (FAULTS if whole else SAMPLE) + LEGAL
        for selector in row.selectors
        if row.language == language and (whole or row.name not in SLOW)
    }
    result = run(language, *sorted(selectors), status=0)
    assert {case["status"] for case in result["cases"]} == {"passed"}


@pytest.mark.parametrize("rows", in_groups(LEGAL))
def test_a_correct_backend_passes_and_its_choice_is_named(run, rows):
    result = run_rows(run, rows, status=0)
    assert {case["status"] for case in result["cases"]} == {"passed"}
    for row in (row for row in rows if row.choice):
        rule, value = row.choice.split("=")
        seen = [case.get("choices", {}) | case.get("open", {}) for case in row.cases(result)]
        assert {each.get(rule) for each in seen} == {value}, row.name


@pytest.mark.parametrize("rows", in_groups(row for row in LEGAL if row.cause))
def test_a_profile_pins_a_choice(run, rows, tmp_path):
    entries = []
    for row in rows:
        rule = row.choice.split("=")[0]
        entries.append({"select": row.selectors, rule: REFERENCE_VALUES[rule]})
    profile = tmp_path / "profile.yaml"
    profile.write_text(json.dumps({"rules": entries}))
    assert_caught(run_rows(run, rows, "--profile", profile, status=1), rows)


def test_truncation_shows_its_bits_and_can_be_reproduced(run, build):
    selector = "cast/f32/bf16/values"
    [case] = run("C", "--option", "fault=truncates_bf16", selector, status=1)["cases"]
    assert case["examples"]
    for example in case["examples"]:
        texts = (*example["inputs"], example["expected"], example["actual"])
        source, expected, actual = (int(re.search("0x[0-9a-f]+", text)[0], 16) for text in texts)
        assert (actual, expected) == (source >> 16, (source >> 16) + 1)

    def shell(command):
        path = {"PATH": f"{build / 'bin'}{os.pathsep}{os.environ['PATH']}"}
        return subprocess.run(
            command, shell=True, capture_output=True, text=True, env=os.environ | path
        )

    again = shell(case["reproduce"])
    assert again.returncode == 1
    assert f"not ok 1 - {selector}" in again.stdout
    assert "rounding=toward_zero" in again.stdout
    assert case["examples"][0]["actual"] in shell(case["eval"]).stdout


@pytest.mark.parametrize("language", ["numpy", "C"])
def test_an_unknown_fault_is_refused(dtcheck, backends, language):
    done = dtcheck("run", "--backend", backends[language], "--option", "fault=none", status=2)
    assert 'unknown fault "none"' in done.stderr


def test_the_table_lists_every_fault(monkeypatch):
    monkeypatch.syspath_prepend(FOLDER)
    import faulty

    in_c = re.findall(r'\{"(\w+)", \.', (FOLDER / "plugin" / "faults.c").read_text())
    names = [row.name for row in FAULTS + LEGAL]
    assert sorted(names) == sorted([*faulty.BY_NAME, *in_c])
    assert len(names) == len(TABLE)
