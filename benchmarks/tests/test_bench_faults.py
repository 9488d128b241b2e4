"""`dtcheck bench` on backends that die, or that do less than they are timed for."""

import json
import os
import resource
import signal
import subprocess
import sys

import pytest

KERNELS = ("abs/i8", "add/i8/i8", "sqrt/f32")


@pytest.fixture
def faulty_add(bench):
    """Gives the file's repetitions of `add`, and requires that the other kernels went on."""

    def run(*arguments, elements=16, **options):
        table, _, runs = bench(*arguments, "--elements", elements, *KERNELS, status=1, **options)
        for other in ("abs/i8", "sqrt/f32"):
            assert [run["label"] for run in runs[f"{other}/elements:{elements}"]] == 2 * [
                "verified"
            ]
        assert "\n2 verified" in table
        added = runs[f"add/i8/i8/elements:{elements}"]
        said = added[0].get("label") or f"failed: {added[0]['error_message']}"
        assert said.replace("\x1b", "?") + "\n" in table
        return added

    return run


def python_backend(folder, body, before=""):
    path = folder / "mine.py"
    path.write_text(
        f"import os, sys, time\nfrom numpy import abs, sqrt\n{before}\n"
        f"def add(a, b):\n    if a.size > 10: {body}\n    return a + b\n"
    )
    return path


@pytest.mark.sanitize
@pytest.mark.parametrize("after", [0, 3], ids=["at once", "while timed"])
@pytest.mark.parametrize(
    ("fault", "message"),
    [
        ("abort", "crash: it died of SIGABRT"),
        ("exit0", "exit: it ended the process, with status 0"),
        ("exit2", "exit: it ended the process, with status 2"),
        ("error", "the adder broke"),
        ("no_memory", "no room"),
    ],
)
def test_a_failure_is_in_the_file_and_fails_its_kernel_alone(faulty_add, fault, message, after):
    (entry,) = faulty_add("--option", f"fault={fault}", "--option", f"after={after}")
    assert (entry["error_occurred"], entry["error_message"]) == (True, message)
    assert "label" not in entry and entry["real_time"] == 0


def test_a_crash_on_a_device_fails_its_kernel_alone(faulty_add):
    (entry,) = faulty_add("--option", "fault=crash", device="timed")
    assert entry["error_message"] == "crash: it died of SIGSEGV"


def test_a_hang_is_ended(faulty_add):
    (entry,) = faulty_add("--option", "fault=hang", "--option", "after=3", "--timeout", 1.5)
    assert entry["error_message"].startswith("timeout: a call took over 1.5 s")


def test_only_the_first_call_may_be_declined(faulty_add, bench):
    (entry,) = faulty_add("--option", "fault=decline", "--option", "after=1")
    assert entry["error_occurred"]
    table, _, _ = bench("--option", "fault=decline", "--elements", 16, *KERNELS)
    assert "2 verified, 0 wrong, 0 failed, 1 skipped" in table


@pytest.mark.parametrize(
    ("body", "message"),
    [
        ("raise RuntimeError('index\\noverflow')", "RuntimeError: index overflow"),
        ("return {}['key'] + a", "KeyError: 'key'"),
        ("raise ValueError('\\x1b[2J')", "ValueError: \x1b[2J"),
        ("sys.exit(0)", "SystemExit: 0"),
        ("os._exit(0)", "exit: it ended the process, with status 0"),
        ("os.kill(os.getpid(), 11)", "crash: it died of SIGSEGV"),
    ],
)
def test_a_python_backend_is_supervised(faulty_add, tmp_path, body, message):
    (entry,) = faulty_add(backend=python_backend(tmp_path, body))
    assert entry["error_message"] == message


def test_an_error_at_one_size_leaves_the_other_timed(bench, tmp_path):
    backend = python_backend(tmp_path, "raise RuntimeError('too long')")
    _, _, runs = bench("--elements", 11, "--elements", 10, "add/f32/f32", backend=backend, status=1)
    assert runs["add/f32/f32/elements:11"][0]["error_message"] == "RuntimeError: too long"
    assert runs["add/f32/f32/elements:10"][0]["label"] == "verified"


def test_a_new_failure_is_a_regression(bench, dtcheck, tmp_path):
    bench("--elements", 16, "add/i8/i8")
    old = (tmp_path / "bench.json").rename(tmp_path / "old.json")
    bench("--option", "fault=error", "--elements", 16, "add/i8/i8", status=1)
    assert "the adder broke" in dtcheck("compare", old, tmp_path / "bench.json", status=1).stdout


def test_the_file_is_written_when_every_kernel_fails(bench):
    _, _, runs = bench("--option", "fault=exit0", "add/i8/i8", status=1)
    assert {name: entry["error_occurred"] for name, (entry,) in runs.items()} == {
        "add/i8/i8/elements:65536": True,
        "add/i8/i8/elements:33554432": True,
    }


@pytest.mark.sanitize
@pytest.mark.parametrize("device", [None, "timed"])
@pytest.mark.parametrize(
    ("fault", "after", "message"),
    [
        ("idle", 0, "element 0 is i8:0x5a"),
        ("idle", 1, "in a second call"),
        ("idle", 2, "while it was timed"),
        ("by_address", 0, "in a second call"),
        ("every_other", 0, "in a second call"),
        ("needs_poison", 0, "in a second call"),
        ("accumulates", 0, "element 8 is"),
        ("overruns", 0, "it wrote past the end of output 0"),
        ("overruns", 2, "it wrote past the end of output 0, while it was timed"),
        ("changes_input", 0, "it changed element 0 of input 1"),
    ],
)
def test_work_that_is_not_done_in_every_call_is_wrong(faulty_add, device, fault, after, message):
    added = faulty_add("--option", f"fault={fault}", "--option", f"after={after}", device=device)
    assert [entry["label"].startswith("wrong: ") for entry in added] == [True, True]
    assert message in added[0]["label"]


@pytest.mark.parametrize("fault", ["idle", "hole", "changes_input"])
def test_a_kernel_is_verified_after_its_last_timing(faulty_add, fault):
    # On this device each of the two repetitions is one call.
    added = faulty_add("--option", f"fault={fault}", "--option", "after=4", device="timed")
    assert [entry["label"].endswith(", after timing") for entry in added] == [True, True]


def test_one_unwritten_element_of_a_large_output_is_seen(bench):
    table, _, _ = bench("--option", "fault=hole", "--elements", 300_000, "add/i8/i8", status=1)
    assert "wrong: element 150000 is i8:0x5a" in table


def test_a_changed_host_scalar_is_seen(bench):
    table, _, _ = bench(
        "--option", "fault=changes_input", "--elements", 8, "add/i8/scalar", status=1
    )
    assert "wrong: it changed element 0 of input 1" in table


def test_a_speed_past_the_limit_is_suspect(bench):
    table, _, runs = bench("--elements", 100, "sqrt/f32", device="quick")
    for entry in runs["sqrt/f32/elements:100"]:
        assert entry["label"].startswith("suspect: 100 times as fast as a copy")
    assert "suspect: 100 times" in table
    assert "0 verified, 0 wrong, 0 failed, 0 skipped, 1 suspect" in table


def test_a_timer_that_gives_no_time_fails(bench):
    _, _, runs = bench("--elements", 100, "sqrt/f32", device="stuck", status=1)
    assert runs["sqrt/f32/elements:100"][0]["error_message"].startswith("stop_timer gave nan s")


def test_any_name_and_any_printing_leave_the_json_valid(dtcheck, tmp_path):
    name = 'a\x01\x1b"\\\né'
    backend = python_backend(tmp_path, "os.write(1, b'noise')", f"name = {name!r}")
    flags = "--backend", backend, "--repetitions", 1, "--elements", 16, "--json", "-"
    done = dtcheck("bench", *flags, "add/i8/i8", env={"DTCHECK_MACHINE": "b\x02\udcff"})
    context = json.loads(done.stdout)["context"]
    assert (context["dtcheck_backend"], context["dtcheck_machine"]) == (name, "b\x02\ufffd")
    assert "noise" in done.stderr


@pytest.mark.skipif(sys.platform != "linux", reason="needs RLIMIT_AS")
@pytest.mark.parametrize(
    ("fault", "elements", "message"),
    [("none", 2**26, "cannot take 0.2 GB"), ("no_memory", 8, "ran out"), ("hang", 8, "stalled")],
)
def test_a_limit_on_memory_is_not_the_backends_fault(dtcheck, mock, fault, elements, message):
    def limit():
        resource.setrlimit(resource.RLIMIT_AS, (150 << 20, 150 << 20))

    flags = "--option", f"fault={fault}", "--elements", elements, "--timeout", 1.5
    done = dtcheck("bench", "--backend", mock, *flags, "add/i8/i8", status=2, preexec_fn=limit)
    (line,) = done.stderr.splitlines()
    assert message in line


def test_the_timeout_covers_loading(dtcheck, mock):
    flags = "--option", "fault=hang_open", "--timeout", 0.2
    (line,) = dtcheck("bench", "--backend", mock, *flags, status=2).stderr.splitlines()
    assert "did not load within 0.2 s" in line


@pytest.mark.parametrize("policy", [None, "active"])
def test_the_backend_has_the_users_wait_policy(dtcheck, tmp_path, monkeypatch, policy):
    monkeypatch.delenv("OMP_WAIT_POLICY", raising=False)
    backend = python_backend(tmp_path, "pass", "os.system('echo policy=$OMP_WAIT_POLICY.')")
    flags = "--backend", backend, "--repetitions", 1, "--elements", 4
    done = dtcheck("bench", *flags, "abs/i8", env=policy and {"OMP_WAIT_POLICY": policy})
    assert f"policy={policy or ''}." in done.stderr


def test_an_interrupt_ends_the_worker(build, tmp_path):
    pipe = tmp_path / "pipe"
    os.mkfifo(pipe)
    backend = python_backend(tmp_path, f"held = open({str(pipe)!r}, 'w'); time.sleep(600)")
    command = [build / "bin/dtcheck", "bench", "--backend", backend, "add/i8/i8"]
    with subprocess.Popen(command) as runner, pipe.open() as reader:
        runner.terminate()
        assert reader.read() == ""  # it returns once the worker has gone
        assert runner.wait() == -signal.SIGTERM
