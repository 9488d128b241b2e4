"""The peer comparison, at small sizes. No test here depends on how long anything took."""

import subprocess
import sys
from contextlib import ExitStack

import numpy as np
import pytest
from peers import blocks, device, goals, numpy_peer, products, race, rows, sweeps
from peers.command import main
from peers.race import Contender, Result
from peers.session import Row, Session, Sizes

SMALL = Sizes(
    in_cache=64,
    in_memory=256,
    on_device=128,
    scaling=(64, 256),
    round_seconds=1e-5,
    square_side=32,
    vector_side=128,
)


@pytest.fixture
def mock(build):
    return str(build / "tests" / "bench_mock.so")


@pytest.fixture
def peers(build, mock, capsys):
    def run(*arguments):
        status = main(
            ["--build", str(build), "--backend", mock, "--rounds", "1", *arguments], SMALL
        )
        return status, *capsys.readouterr()

    return run


def row(id, **seconds):
    return Row(id, 1, 1, {name: Result(time) for name, time in seconds.items()})


def judged(rows, **limits):
    found = goals.ratios(rows, "ours", ["numpy", "PyTorch"])
    return goals.judge_ratios("", "", found, goals.faults(rows, "ours"), **limits)


def test_a_ratio_is_to_the_faster_peer_even_a_wrong_one():
    rows = [row("a", ours=1, numpy=9, PyTorch=2, onednn=1), row("b", ours=1, numpy=8)]
    rows[0].results["PyTorch"].wrong = True
    assert judged(rows, mean=3.9).measured == "geometric mean 4.00; lowest 2.00 (`a`)"
    assert judged(rows, mean=3.9, least=2).verdict == goals.MET
    assert judged(rows, mean=4.1).verdict == goals.MISSED
    assert judged(rows, mean=3.9, least=2.1).verdict == goals.MISSED


def test_a_goal_is_missed_when_we_are_wrong_or_lack_a_kernel():
    fast = row("a", ours=1, numpy=100)
    assert judged([fast, row("b", numpy=1)], mean=2).verdict == goals.MISSED
    fast.results["ours"].wrong = True
    assert judged([fast], mean=2).verdict == goals.MISSED
    assert judged([row("a", ours=1)], mean=2).verdict == goals.UNMEASURED


def test_a_race_interleaves_and_takes_medians():
    order = []

    def timer(name, seconds):
        each = iter(seconds)
        return lambda calls: order.append(name) or calls * next(each)

    timers = [timer("a", [1, 5, 900, 4]), timer("b", [1, 2, 1, 3])]
    assert race.race(timers, rounds=3, seconds=1) == [5, 2]
    assert all({*order[start : start + 2]} == {"a", "b"} for start in range(0, 8, 2))


def test_numpy_does_the_same_work_and_is_marked_where_wrong(build, mock):
    session = Session(build, mock, [], 1, SMALL)
    for id in (
        "cast/f32/bf16",
        "add/f8e4m3fn/f8e4m3fn",
        "quantize/f32/quint8",
        "dequantize/quint8",
    ):
        assert not session.measure(id, 4096, peers=True).results[numpy_peer.NAME].wrong, id
    results = session.measure("sum/bf16", 4 * 4096, peers=True).results
    assert results[numpy_peer.NAME].wrong  # it accumulates in bf16
    assert not results["mock"].wrong


def test_the_report_has_each_goal_and_marks_a_wrong_backend(peers):
    sections = ("casts", "Arithmetic", "memory", "scaling")
    status, report, _ = peers("--option", "rule=rounding:toward_zero", *sections)
    lines = report.splitlines()
    assert status == 1
    assert next(line for line in lines if "| 15 casts" in line).endswith("| **missed** |")
    assert "(wrong)" in next(line for line in lines if line.startswith("| `cast/f32/bf16`"))
    assert "(wrong)" not in next(line for line in lines if line.startswith("| `cast/bf16/f32`"))
    assert report.count("\n### ") == len(sections)
    assert "extra memory is constant" in report


def test_functions_are_picked_by_name_and_numpy_computes_the_same(peers):
    _, report, _ = peers("functions", "--only", "*/f64")
    rows = [line.split(" | ") for line in report.splitlines() if line.startswith("| `")]
    assert len(rows) == 29
    assert [row for row in rows if "(wrong)" in row[1] + row[2]] == []
    assert [row[0] for row in rows if row[2] == "-"] == ["| `erf/f64`", "| `gelu/f64`"]


def test_numpy_does_the_work_of_each_row(peers):
    _, report, _ = peers("rows", "--only", "*/f64*", "--only", "trunc_divide/i32/i32")
    table = [line.split(" | ") for line in report.splitlines() if line.startswith("| `")]
    assert {cells[0].strip("| `").split("/")[0] for cells in table} == set(rows.OPS)
    assert [cells[0] for cells in table if "wrong" in cells[1]] == []
    assert {cells[0] for cells in table if "wrong" in cells[2]} <= {"| `fma/f64`"}  # it is unfused
    assert report.count("times the faster of numpy and PyTorch") == 2


def test_products_are_picked_by_name_and_checked(peers):
    only = "--only", "*/i4/bf16 group *_nk", "--only", "matmul/i8/i8 vector"
    status, report, _ = peers("products", *only, "--option", "fault=last")
    rows = [line.split("`")[1] for line in report.splitlines() if line.startswith("| `")]
    assert rows == [
        "matmul/i8/i8 vector",
        "scaled_matmul/bf16/i4/bf16 group square_nk",
        "scaled_matmul/bf16/i4/bf16 group vector_nk",
    ]
    assert (status, "wrong or unsupported | **missed**" in report) == (1, True)
    status, _, errors = peers("products", "--only", "i4")
    assert (status, '--only "i4" matches no row' in errors) == (2, True)


def test_a_peers_product_is_right_inexact_or_wrong_and_the_fastest_counts(build, mock, monkeypatch):
    def field(workload, cleanup, left_out=()):
        def peer(name, form, seconds, factor):
            def produce():
                session.ours.contender(workload, cleanup)
                workload.output[...] *= factor

            return Contender(name, lambda calls: calls * seconds, produce, form)

        every = [peer("PyTorch", "exact", 2, 1), peer("PyTorch", "narrow", 1, 1.005)]
        every += [peer("onednn", "", 3, 1.1), peer("other", "", 31, 1)]
        return [each for each in every if (each.name, each.form) not in left_out]

    session = Session(build, mock, [], 1, SMALL)
    monkeypatch.setattr(session, "product_peers", field)
    product = products.Product("scaled_matmul/u8/i8/f32", "row", "vector_nk")
    found, work, slow = products._measure(session, product)
    assert found.results["PyTorch"] == Result(1, inexact=True, form="narrow")
    assert found.results["onednn"] == Result(3, wrong=True)
    assert (work, slow, "other" in found.results) == (128 * 128, {"other"}, False)


@pytest.mark.nightly
def test_the_real_peers_compute_the_same_products(build, capsys):
    pytest.importorskip("torch")
    sizes = Sizes(square_side=128, vector_side=256, round_seconds=1e-5)
    assert main(["--build", str(build), "--rounds", "1", "products"], sizes) != 2
    assert "wrong" not in capsys.readouterr().out


def block_rows(build, mock, capsys, *arguments):
    if not Session(build, mock, [], 1, SMALL).ggml:
        pytest.skip("the build found no ggml")
    sizes = Sizes(in_cache=4096, square_side=32, vector_side=256, round_seconds=1e-5)
    main(["--build", str(build), "--rounds", "1", "blocks", *arguments], sizes)
    report = capsys.readouterr().out
    lines = (line.strip("| ").split(" | ") for line in report.splitlines() if line[:3] == "| `")
    return report, {cells[0].strip("`"): cells[1:] for cells in lines}


def test_ggml_does_the_same_work_on_blocks(build, mock, capsys):
    only = "--only", "block_*quantize*/q4_[0k]", "--only", "block_matmul/q4_0/f32 batch4 256"
    report, found = block_rows(build, mock, capsys, *only)
    assert (len(found), "wrong" in report, "The peer is ggml " in report) == (5, False, True)
    assert found["block_quantize/f32/q4_0"][-1] == "1.000"
    assert 0.9 < float(found["block_quantize/f32/q4_k"][-1]) < 1.1
    faulty = "--backend", mock, "--option", "fault=last", "--only", "block_dequantize/q8_0"
    report, found = block_rows(build, mock, capsys, *faulty)
    assert ["wrong" in cell for cell in found["block_dequantize/q8_0"][:2]] == [True, False]
    assert "1 wrong or unsupported | **missed**" in report


def test_a_fast_search_misses_its_goal_with_a_larger_error(build, mock):
    session, kernel = Session(build, mock, [], 1, SMALL), blocks.Kernel(blocks.SEARCH, "", "")
    for error, verdict in (1.04, goals.MET), (1.06, goals.MISSED), (np.nan, goals.MISSED):
        timed = blocks.Measured(kernel, row("a", mock=1, ggml=9), 1, {"mock": error, "ggml": 1})
        assert blocks._goal(session, blocks.SEARCH, [timed]).verdict == verdict


@pytest.mark.nightly
def test_the_slowest_casts_are_listed(peers):
    status, report, _ = peers("slowest")
    assert status == 0
    assert "all 900 casts" in report
    assert report.count("\n| `cast/") == 10


def test_a_device_is_timed_by_its_own_clock(build, mock, monkeypatch):
    monkeypatch.setenv("MOCK_DEVICE", "timed")
    session = Session(build, mock, [], 1, SMALL)
    results = session.measure("add/f16/f16", 100, copy=True).results
    assert results == {"mock": Result(4.0), "copy": Result(3.0)}
    with ExitStack() as cleanup:
        assert session.ours.contender(session.workloads.make("pow/f32/f32", 4), cleanup) is None


def test_a_device_that_is_short_of_its_copy_misses_the_goal(peers, monkeypatch):
    monkeypatch.setenv("MOCK_DEVICE", "timed")
    monkeypatch.setattr("peers.session.find_spec", lambda name: None)
    status, report, _ = peers()
    assert status == 1
    assert "geometric mean 0.75" in report
    assert "to allow for noise | nothing to compare | not measured" in report


@pytest.mark.parametrize(("seconds", "verdict"), [(1.03, "met"), (1.1, "**missed**")])
def test_a_device_is_level_with_pytorch_within_noise(build, mock, monkeypatch, seconds, verdict):
    session = Session(build, mock, [], 1, SMALL)
    times = {"mock": Result(seconds), "PyTorch": Result(1), "copy": Result(1)}
    monkeypatch.setattr(session, "measure", lambda id, *_, **__: Row(id, 1, 1, times))
    assert [goal.verdict for goal in device.device(session).goals] == ["met", verdict]


@pytest.mark.parametrize(
    ("passed", "verdicts"), [(True, ["met", "**missed**"]), (False, ["**missed**"] * 2)]
)
def test_a_sweep_must_pass_and_be_fast(monkeypatch, passed, verdicts):
    monkeypatch.setattr(sweeps, "_run", lambda session, case: (1.0, passed))
    monkeypatch.setattr(sweeps, "_ml_dtypes_seconds", lambda dtype: 3.0)
    assert [goal.verdict for goal in sweeps.sweeps(None).goals] == verdicts


@pytest.mark.parametrize(("seconds", "verdict"), [(5.0, "met"), (4.9, "**missed**")])
def test_the_sweep_of_exp_is_set_against_numpy(monkeypatch, seconds, verdict):
    monkeypatch.setattr(sweeps, "_run", lambda session, case: (1.0, True))
    monkeypatch.setattr(sweeps, "_numpy_seconds", lambda: seconds)
    assert [goal.verdict for goal in sweeps.function_sweeps(None).goals] == [verdict]


def test_numpy_measures_what_a_sweep_does():
    x = np.array([0, 2**-25, 100], "f4")
    with np.errstate(all="ignore"):
        assert sweeps._numpy_errors_of_exp(x) == (pytest.approx(0.25), 2**-25, 3)


@pytest.mark.parametrize(
    ("arguments", "kind", "message"),
    [
        (["cats"], None, 'no section "cats"'),
        (["--rounds", "0"], None, "--rounds"),
        (["blocks", "--ggml", "nowhere"], None, "nowhere has no libggml-cpu"),
        (["--backend", "nowhere"], None, "nowhere.so"),
        (["--option", "colour=red"], None, "no option colour=red"),
        ([], "emulated", "is emulated"),
        ([], "bare", "no copy or timer"),
    ],
)
def test_a_refusal_is_one_line(peers, monkeypatch, arguments, kind, message):
    if kind:
        monkeypatch.setenv("MOCK_DEVICE", kind)
    status, report, errors = peers(*arguments)
    assert (status, report, len(errors.splitlines())) == (2, "", 1)
    assert message in errors


def test_the_folder_runs_as_a_program(root, tmp_path):
    command = [sys.executable, root / "benchmarks" / "peers", "--help"]
    done = subprocess.run(command, capture_output=True, text=True, cwd=tmp_path, check=True)
    assert "SECTION" in done.stdout
