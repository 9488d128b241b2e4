"""`dtcheck compare` on a case that fails in both runs."""

import pytest

ID = "cast/f32/bf16/values"
EXAMPLE = {"inputs": ["f32:1.5"], "expected": "bf16:1.5", "actual": "bf16:7", "context": "scale 2"}


def fault(cause, wrong, **fields):
    return {"cause": cause, "wrong": wrong, **fields}


def calls(cause, wrong):
    return fault(cause, wrong, unit="calls")


def case(*classes, checked=1000, **fields):
    of_values = [each for each in classes if "unit" not in each]
    of_calls = [each["cause"] for each in classes if "unit" in each]
    return {
        "cause": of_calls[0] if of_calls else ",".join(each["cause"] for each in of_values),
        "wrong": sum(each["wrong"] for each in of_values),
        "checked": checked,
        "classes": classes,
        **fields,
    }


def released(cause, wrong):
    return {"cause": cause, "wrong": wrong, "checked": 1000}


@pytest.fixture(params=["failed", "known"])
def compare(request, command, results_file):
    def run(old, new, status):
        files = [results_file({ID: {"status": request.param} | each}) for each in (old, new)]
        return command("compare", *files, status=status).out

    return run


TAIL = fault("tail", 100, worst_ulps=3, nans=1)
FLAKY = fault("flaky", 10, worst_ulps=1, varies=True)


@pytest.mark.parametrize(
    ("old", "new", "said"),
    [
        (case(TAIL), case(TAIL | {"wrong": 101}), "tail: 100 -> 101 wrong"),
        (case(TAIL), case(TAIL | {"wrong": 2, "worst_ulps": 4}), "3 -> 4 ulp at worst"),
        (case(TAIL), case(TAIL | {"nans": 2}), "1 -> 2 with NaN or inf on one side"),
        (case(TAIL), case(TAIL | {"wrong": 101, "varies": True}), "100 -> 101 wrong"),
        (case(TAIL), case(TAIL | {"wrong": 5}, fault("body", 1)), "new class (body: 1 wrong)"),
        (case(TAIL), case(fault("body", 1)), "new class (body: 1 wrong)"),
        (case(TAIL, fault("body", 5)), case(TAIL | {"wrong": 9}, fault("body", 6)), "5 -> 6"),
        (case(calls("error", 1)), case(calls("error", 2)), "error: 1 -> 2 calls"),
        (case(calls("error", 1)), case(calls("error", 1), TAIL), "new class (tail: 100 wrong"),
        (case(TAIL), case(calls("crash", 1), TAIL), "new class (crash: 1 call)"),
        (case(FLAKY), case(FLAKY | {"wrong": 29}), "flaky: 10 -> 29 wrong"),
        (case(fault("a=b", 9)), case(fault("a=b,c=d", 9)), "new class (a=b,c=d"),
        (released("tail", 100), released("tail", 8857), "100 -> 8,857 wrong"),
        (released("tail", 99), case(TAIL), "99 -> 100 wrong"),
        (case(TAIL), released("tail", 101), "100 -> 101 wrong"),
        (released("body", 100), case(TAIL), "changed causes"),
        (released("error", 0), case(calls("error", 1), TAIL), "0 -> 100 wrong"),
        (released("tail", 100), case(calls("crash", 1), TAIL, former_cause="tail"), "crash"),
        (released("tail", 2), case(TAIL, checked=1200), "2 of 1,000 -> 100 of 1,200 wrong"),
    ],
)
def test_anything_worse_is_a_regression(compare, old, new, said):
    out = compare(old, new, status=1)
    assert said in out
    assert out.endswith("\n1 regression\n")


@pytest.mark.parametrize(
    ("old", "new", "said"),
    [
        (case(TAIL), case(TAIL | {"explanation": "Reworded."}), "UTC, c000000000\nno regression"),
        (case(TAIL), case(TAIL | {"wrong": 99}), "smaller failures"),
        (case(TAIL, fault("body", 5)), case(TAIL), "no longer has (body: 5 wrong)"),
        (case(FLAKY), case(FLAKY | {"wrong": 28, "worst_ulps": 9, "nans": 1}), "no regression"),
        (case(fault("a=b", 9, also=["c=d"])), case(fault("c=d", 9)), "no regression"),
        (released("tail", 100), case(TAIL), "no regression"),
        (released("off_by_one", 100), case(TAIL, former_cause="off_by_one"), "no regression"),
        (released("tail", 90), case(TAIL, checked=1200), "dtcheck added calls"),
    ],
)
def test_the_same_or_better_is_none(compare, old, new, said):
    assert said in compare(old, new, status=0)


def test_the_example_is_of_the_class_that_grew(compare):
    steady = TAIL | {"examples": [EXAMPLE | {"actual": "bf16:steady"}]}
    new = case(steady, fault("body", 6, examples=[EXAMPLE]))
    out = compare(case(steady, fault("body", 5)), new, status=1)
    assert "for example, f32:1.5 gives bf16:7; expected bf16:1.5 (scale 2)" in out
    assert "steady" not in out
