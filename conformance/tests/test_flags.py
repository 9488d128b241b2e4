"""DT_DENSE_OPERANDS and DT_OPAQUE_MEMORY. flagged.c aborts if it gets what its flags rule out."""

import json

import pytest

ADD = "add/i16/i16/layout"
CASES = (ADD, "where/i8/layout", "matmul/i32/i32/layout", "mx_dequantize/f4e2m1/layout")


@pytest.fixture
def flagged(build):
    def arguments(words, *rest):
        return ("--backend", build / "tests/flagged.so", *rest), {"env": {"FLAGGED": words}}

    return arguments


@pytest.fixture
def run(flagged, results):
    def run_with(words, *rest, status=0):
        arguments, options = flagged(words, "--jobs", 1, *rest)
        return results(*arguments, status=status, **options)

    return run_with


@pytest.fixture
def command(flagged, dtcheck):
    def run_with(name, words, *rest, status=0):
        arguments, options = flagged(words, *rest)
        return dtcheck(name, *arguments, status=status, **options)

    return run_with


@pytest.mark.sanitize
@pytest.mark.parametrize("words", ["dense", "dense opaque"])
def test_a_dense_backend_declines_nothing_and_its_layouts_are_unchecked(run, words):
    found = run(words, *CASES, "promote/i8/i16", "add/i16/i16/values")
    cases = {case["id"]: case for case in found["cases"]}
    assert {case["status"] for case in cases.values()} == {"passed"}
    assert not any(case.get("skipped_calls") for case in cases.values())
    assert not cases.pop("add/i16/i16/values").get("layouts_unchecked")
    assert all(case["layouts_unchecked"] for case in cases.values())
    assert found["verdict"] == "conforms where checked; 5 cases with layouts unchecked"


@pytest.mark.sanitize
def test_handles_change_nothing_that_is_checked(run):
    with_handles, plain = run("opaque", *CASES), run("", *CASES)
    assert with_handles["cases"] == plain["cases"]
    assert with_handles["verdict"] == "conforms"


def test_every_format_says_that_layouts_went_unchecked(command, dtcheck, tmp_path):
    old, new, junit = tmp_path / "old.json", tmp_path / "new.json", tmp_path / "junit.xml"
    command("run", "", "--json", old, ADD)
    tap = command("run", "dense", "--json", new, "--junit", junit, ADD).stdout
    files = {f"--{kind}": tmp_path / kind for kind in ("html", "markdown", "csv")}
    dtcheck("report", new, *(word for pair in files.items() for word in pair))
    assert tap.count("layouts went unchecked") == 2  # in the case's block, and in the summary
    for path in (new, junit, *files.values()):
        assert "layouts went unchecked" in path.read_text()
        assert "cut short" not in path.read_text().lower()
    assert "layouts now unchecked" in dtcheck("compare", old, new, status=1).stdout.lower()
    before, after = (json.loads(path.read_text())["cases"][0]["checked"] for path in (old, new))
    assert after < before


def test_strict_fails_unchecked_layouts_and_no_list_excuses_them(run, tmp_path):
    known = tmp_path / "known.yaml"
    (case,) = run("dense", "--strict", "--write-known", known, ADD, status=1)["cases"]
    assert case["cause"] == "layouts_unchecked"
    assert ADD not in known.read_text()


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("dense stray", "stray_write"),
        ("dense opaque stray", "stray_write"),
        ("dense threads", "crash:SIGABRT"),
        ("dense opaque crash", "crash:SIGABRT"),
        ("dense matrices", None),
    ],
)
def test_other_faults_are_caught_and_no_layout_is_blamed(run, words, cause):
    (case,) = run(words, "--threads", 2, ADD, status=1)["cases"]
    assert cause in (None, case["cause"])
    del case["unchecked"][-1]
    for view in (
        "strided",
        "broadcast",
        "transposed",
        "reversed",
        "unaligned",
        "overlap",
        "in place",
    ):
        assert view not in json.dumps(case)


def test_a_sweep_goes_through_handles(run):
    (case,) = run("dense opaque rare_inputs", "cast/f32/bf16/sweep", status=1)["cases"]
    assert case["checked"] >= 2**24 and 0 < case["wrong"] <= case["checked"] / 2**20
    assert "12345" in json.dumps(case["examples"])


def test_rows_far_apart_are_skipped_for_a_dense_backend(run):
    (case,) = run("dense", "add/f16/f16/huge", status=2)["cases"]
    assert case["reason"].startswith("layouts went unchecked")


@pytest.mark.nightly
def test_a_huge_call_goes_through_handles(run):
    (case,) = run("dense opaque", "cast/u8/i8/huge", status=None)["cases"]
    if case.get("machine_limit"):
        pytest.skip(case["reason"])
    assert case["status"] == "passed" and case["checked"] > 2**32


@pytest.mark.parametrize("words", ["dense", "opaque", "dense opaque"])
def test_eval_and_bench(command, words, tmp_path):
    assert command("eval", words, "add", "i8:100", "i8:20").stdout == "i8:0x78 120\n"
    path = tmp_path / "bench.json"
    quick = ("--elements", 1024, "--repetitions", 1, "--min-time", 0.001, "--json", path)
    command(
        "bench",
        words,
        *quick,
        "--shape",
        "square",
        "--shape",
        "square_nk",
        "add/i8/i8",
        "matmul/i8/i8",
    )
    timed = [e["name"] for e in json.loads(path.read_text())["benchmarks"] if e.get("real_time")]
    assert any(name.startswith("add/i8/i8") for name in timed)
    assert any("copy" in name for name in timed)
    assert any("square_nk" in name for name in timed) == ("dense" not in words)


def test_probe(command):
    plain = command("probe", "", "sum/f16/values").stdout
    assert "The sum is exact" in plain
    assert command("probe", "dense opaque", "sum/f16/values").stdout == plain


def test_a_python_backend_can_ask_for_dense_operands(results, tmp_path):
    (tmp_path / "flat.py").write_text(
        "dense_operands = True\n"
        "def add(a, b):\n"
        "    assert a.flags.c_contiguous and b.flags.c_contiguous and a.shape == b.shape\n"
        "    return a + b\n"
    )
    (case,) = results("--backend", tmp_path / "flat.py", ADD)["cases"]
    assert case["status"] == "passed" and case["layouts_unchecked"]


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("newer", "unknown flags 0x200"),
        ("no_hooks", "DT_OPAQUE_MEMORY needs allocate"),
        ("no_flag", "without DT_OPAQUE_MEMORY"),
        ("opaque by_address", "give upload_at and download_at in their place"),
        ("opaque short_call", "no room for the offsets"),
    ],
)
def test_a_table_that_contradicts_itself_is_refused(command, words, message):
    assert message in command("eval", words, "add", "i8:1", "i8:2", status=2).stderr
