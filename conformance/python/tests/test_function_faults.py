"""The planted faults of the built-in functions get the same causes from `check_function`."""

import csv
from pathlib import Path

import pytest

import dtcheck
from dtcheck.backends import abi

FAULTS = Path(__file__).parents[2] / "faults"
QUICK = {("cancels", "tanh/f32/values"), ("other_gelu", "gelu_tanh/bf16/values")}


def planted():
    with (FAULTS / "tests/faults.csv").open(newline="") as file:
        for row in csv.DictReader(file):
            for selector in row["selectors"].split():
                accuracy = abi.ACCURACY.get(selector.partition("/")[0])
                is_function = accuracy and accuracy.kind in ("ULPS", "FORMULA")
                if is_function and row["group"] in ("numpy", "legal") and "pow" not in selector:
                    marks = [] if (row["name"], selector) in QUICK else [pytest.mark.nightly]
                    yield pytest.param(row, selector, id=f"{row['name']}:{selector}", marks=marks)


def bound_of(op, dtype):
    """That of the built-in function, as nearly as keywords can give it."""
    accuracy, is_wide = abi.ACCURACY[op], dtype in ("f32", "f64")
    if accuracy.kind == "ULPS":
        return {"max_ulp": accuracy.ulps if is_wide else 1}
    cancels = op.startswith("gelu") or op == "logaddexp"
    return {"abs_error": 2.0**-47 if dtype == "f64" else 2.0**-18} if cancels else {}


@pytest.mark.parametrize(("row", "selector"), list(planted()))
def test_same_cause_as_the_built_in_function(row, selector, monkeypatch):
    monkeypatch.syspath_prepend(FAULTS)
    import faulty
    from clean.functions import KERNELS

    op, *dtypes, _ = selector.split("/")
    kernel = getattr(faulty.BY_NAME[row["name"]](), op)
    result = dtcheck.check_function(
        kernel, reference=KERNELS[op], dtypes=dtypes, name=op, **bound_of(op, dtypes[0])
    )
    case = result[f"own_{selector}"]
    expected = set(row["cause"].split(",")) if row["group"] == "numpy" else set()
    assert {fault.cause for fault in case.classes} == expected, str(case)
    assert result.ok == (not expected)
