"""A known failure pins what is known: anything worse fails."""

import json
import re

import pytest

BACKEND = """
import numpy as np

chosen = {}

def configure(**options):
    chosen.update(options)

def add(a, b):
    if "error" in chosen and np.ndim(a) > 4:
        raise ValueError("too many axes")
    total = np.array(a + b)
    spoiled = (total > 1) & (total < float(chosen.get("below", 0)))
    total = np.where(spoiled, total * float(chosen.get("times", 2)), total).astype("f4")
    return total.astype(chosen.get("dtype", "f4"))

def cast(x, dtype):
    return x * np.float32(chosen.get("times", 1))
"""
VALUES, LAYOUT = "add/f32/f32/values", "add/f32/f32/layout"


@pytest.fixture
def flags(written, pack):
    backend = written("mine.py", BACKEND)
    return lambda **options: (
        *("--backend", backend, "--oracle", pack),
        *(part for pair in options.items() for part in ("--option", "{}={}".format(*pair))),
    )


@pytest.fixture
def known(dtcheck, flags, tmp_path):
    def write(case_id, **options):
        path = tmp_path / "known.yaml"
        dtcheck("run", *flags(**options), "--write-known", path, case_id, status=1)
        return path

    return write


@pytest.mark.parametrize(
    ("case_id", "listed", "later", "said"),
    [
        (VALUES, {"below": 4}, {"below": 1e9}, "wrong results, not"),
        (VALUES, {"below": 4}, {"below": 4, "times": 8}, "worst_ulps"),
        (VALUES, {"below": 4}, {"below": 4, "times": "nan"}, "NaN or inf"),
        (LAYOUT, {"error": 1}, {"error": 1, "below": 4}, "and not wrong_values"),
        (VALUES, {"dtype": "c8"}, {"dtype": "c8", "below": 4}, "and not"),
        pytest.param(
            "cast/f32/f16/values", {"times": 1}, {"times": 0}, "and not", marks=pytest.mark.nightly
        ),
    ],
)
def test_a_worse_failure_is_new(results, flags, known, case_id, listed, later, said):
    path = known(case_id, **listed)
    (same,) = results(*flags(**listed), "--known", path, case_id)["cases"]
    assert (same["status"], same.get("unpinned")) == ("known", None)
    (worse,) = results(*flags(**later), "--known", path, case_id, status=1)["cases"]
    assert said in worse["worse"]


def test_a_smaller_failure_is_still_known(results, flags, known):
    path = known(VALUES, below=1000)
    assert results(*flags(below=4), "--known", path, VALUES)["summary"]["known"] == 1


def test_compare_agrees(dtcheck, flags, known, tmp_path):
    path = known(VALUES, below=4)
    before, after = tmp_path / "before.json", tmp_path / "after.json"
    dtcheck("run", *flags(below=4), "--known", path, "--json", before, VALUES)
    dtcheck("run", *flags(below=1e9), "--known", path, "--json", after, VALUES, status=1)
    wrong = json.loads(after.read_text())["cases"][0]["wrong"]
    assert str(wrong) in dtcheck("compare", before, after, status=1).stdout.replace(",", "")


def test_the_list_names_only_what_failed(known):
    selects = re.findall("select:(.*)", known("add/f32/f32", below=4).read_text())
    assert [json.loads(each) for each in selects] == [VALUES, LAYOUT]


def test_a_list_without_counts_works_and_says_how_to_pin_them(dtcheck, flags, written, tmp_path):
    old = written("old.yaml", "known:\n- {select: add/f32, cause: wrong_values, reason: Ticket 9}")
    new = tmp_path / "new.yaml"
    done = dtcheck("run", *flags(below=4), "--known", old, "--write-known", new, VALUES)
    assert "add --write-known FILE" in done.stdout
    assert "Ticket 9" in new.read_text()
    dtcheck("run", *flags(below=1e9), "--known", new, VALUES, status=1)


def test_a_listed_error_without_counts_covers_no_values(dtcheck, flags, written):
    old = written("old.yaml", "known:\n- {select: add/f32, cause: error, reason: Ticket 9}")
    dtcheck("run", *flags(error=1), "--known", old, LAYOUT)
    dtcheck("run", *flags(error=1, below=4), "--known", old, LAYOUT, status=1)


def test_the_one_cause_of_an_old_list_matches_several_classes(results, written, pack):
    source = (
        "import numpy as np\ndef negative(x):\n    return np.where(x == x, 0 - x, x.dtype.type(1))"
    )
    old = written("old.yaml", "known:\n- {select: negative, cause: wrong_values, reason: old}")
    flags = ("--backend", written("two.py", source), "--oracle", pack, "--known", old)
    (case,) = results(*flags, "negative/f32/values")["cases"]
    assert (case["status"], case["cause"]) == ("known", "sign_of_zero,nan_lost")


@pytest.mark.parametrize(
    ("classes", "said"),
    [
        ("[]", '"classes" is a list of 1 to'),
        ("[{cause: tail}]", "needs a cause and its count"),
        ("[{cause: tail, wrong: many}]", 'wrong takes a whole number in plain digits, not "many"'),
        ("[{cause: tail, wrong: 1, ulps: 2}]", 'unknown key "ulps"'),
        ("[{cause: tail, wrong: 1, varies: often}]", "varies is true or false"),
    ],
)
def test_a_mistake_in_a_class_names_its_line(refusal, written, classes, said):
    path = written(
        "bad.yaml", f"known:\n- {{select: add, cause: a, reason: b, classes: {classes}}}"
    )
    line = refusal("run", "--known", path)
    assert "bad.yaml:2: " in line
    assert said in line
