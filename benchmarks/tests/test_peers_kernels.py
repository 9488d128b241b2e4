"""The section `kernels` of the peer comparison. No test here depends on how long anything took."""

import os
import subprocess
import sys

import pytest
from numpy._core._multiarray_umath import __cpu_features__
from peers import catalogue, kernels
from peers.catalogue import Entry
from peers.command import main
from peers.race import IN_STEPS, Contender, Result
from peers.session import Row, Session, Sizes

from dtcheck.backends import abi

SMALL = Sizes(in_cache=256, brief_round=1e-6)
NUMPY_LACKS = {"erf", "gelu", "choose_qparams"}


@pytest.fixture(scope="module")
def session(build):
    return Session(build, "cpu", [], 1, SMALL)


@pytest.fixture(scope="module")
def entries(session):
    return list(catalogue.entries(session.workloads))


def plainest(entries):
    """Each operation in each layout, in the dtypes where any formula is accurate enough."""
    wanted = ({"f64"}, {"i32"}, {"f32", "qint8"}, {"qint8"}, {"f32", "quint8"})
    return [entry for entry in entries if set(entry.dtypes) in wanted]


def test_no_operation_escapes_the_catalogue(entries):
    assert {entry.op for entry in entries} | set(catalogue.WITHOUT_PEER) == set(abi.OPS)
    assert {name for entry in entries for name in entry.dtypes} == set(abi.DTYPES)
    names = {str(entry) for entry in entries}
    assert names >= {
        *(f"add/f16/f16 {name}" for name in ("transposed", "permuted", "strided", "tiny")),
        *(f"pow/f32/f32 broadcast_{name}" for name in ("row", "column")),
        *(f"sum/bf16 {name}" for name in ("dense", "first_axis", "middle_axis", "all_axes")),
        "matmul/c64/c64 batched",
        "scaled_matmul/bf16/i4/bf16 vector_nk group",
    }


def check_the_same_work(session, entries, peer, lacks, inexact):
    missing, wrong = set(), set()
    for entry in plainest(entries):
        row = kernels.measure(session, entry)
        assert not row or not row.results["cpu"].wrong, entry
        if not row or peer not in row.results:
            missing.add(entry.op)
        elif row.results[peer].wrong:
            wrong.add(entry.op)
    assert missing == lacks
    assert wrong <= inexact


@pytest.mark.filterwarnings("error")  # a warning in each call would slow the peer
def test_numpy_does_the_same_work_in_every_layout(session, entries):
    check_the_same_work(session, entries, "numpy", NUMPY_LACKS, inexact={"fma"})


@pytest.mark.nightly
def test_pytorch_does_the_same_work_in_every_layout(session, entries):
    pytest.importorskip("torch")
    inexact = {"fma", "sqrt", "quantize", "quantize_blocked", "choose_qparams", "remainder"}
    check_the_same_work(session, entries, "PyTorch", {"choose_qparams"}, inexact)


def test_a_peer_that_does_other_work_is_marked_and_its_fastest_form_counts(session, monkeypatch):
    def peers(workload):
        def peer(name, seconds, function, form=""):
            def produce():
                workload.output[...] = function(*workload.inputs)

            return Contender(name, lambda calls: calls * seconds, produce, form)

        return [
            peer("numpy", 3, lambda a, b: a + b),
            peer("numpy", 2, lambda a, b: a + b, IN_STEPS),
            peer("PyTorch", 100, lambda a, b: a.T + b),
        ]

    monkeypatch.setattr(session, "library_peers", peers)
    found = kernels.measure(session, Entry("add/f32/f32", "transposed")).results
    assert found["numpy"] == Result(2, form=IN_STEPS)
    assert found["PyTorch"] == Result(100, wrong=True)


def test_the_vectorised_mean_leaves_out_scalar_peers_and_steps(session, monkeypatch):
    times = {"abs/f32": Result(2), "abs/f8e5m2": Result(64), "relu/f32": Result(4, form=IN_STEPS)}

    def measure(session, entry):
        return Row(str(entry), 1, 1, {"cpu": Result(1), "numpy": times[entry.id]})

    monkeypatch.setattr(kernels, "measure", measure)
    monkeypatch.setattr(session, "only", [f"{id} dense" for id in times])
    whole, vectorised, _ = kernels.kernels(session).goals
    assert whole.measured.startswith("geometric mean 8.00")
    assert vectorised.measured.startswith("geometric mean 2.00")
    assert vectorised.verdict == "**missed**"


def test_a_wrong_or_missing_kernel_is_listed_first_and_misses_the_goal(build, capsys):
    mock = ["--backend", str(build / "tests" / "bench_mock.so"), "--option", "fault=last"]
    only = ["--only", "add/f32/f32 [dt]*", "--only", "pow/f32/f32 dense", "--below", "1e-9"]
    assert main(["kernels", "--build", str(build), "--rounds", "1", *mock, *only], SMALL) == 1
    report = capsys.readouterr().out
    assert "4 wrong or unsupported | **missed**" in report
    assert "| `pow/f32/f32 dense` | - |" in report
    assert report.count("(wrong)") == 3


def test_a_sample_is_the_same_in_each_run(session, monkeypatch):
    monkeypatch.setattr(session, "only", ["abs/*"])
    monkeypatch.setattr(session, "sample", 7)
    first = kernels._selected(session)
    assert (len(first), first) == (7, kernels._selected(session))


def test_the_instruction_set_holds_cpu_and_numpy(root, build):

    if not __cpu_features__.get("AVX2"):
        pytest.skip("this machine lacks AVX2")
    command = [sys.executable, root / "benchmarks" / "peers", "kernels", "--isa", "AVX2"]
    done = subprocess.run(
        [*command, "--only", "abs/f32 dense", "--rounds", "1"],
        capture_output=True,
        text=True,
        env=os.environ | {"DTCHECK_BUILD": str(build)},
        check=False,
    )
    assert done.stdout.startswith("`cpu` (avx2)"), done.stderr
    assert "numpy" in done.stdout and "512" not in done.stdout.splitlines()[1]
    assert "V4" not in done.stdout.splitlines()[1]
