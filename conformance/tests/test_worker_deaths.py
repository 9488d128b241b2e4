"""A backend that forks, dies, hangs or moves is given the verdict that it has earned."""

import os
import signal
import sys

import pytest

ADD, SUBTRACT = "add/f32/f32/values", "subtract/f32/f32/values"
LAYOUT = "add/f32/f32/layout"
IMPORTS = "import os, signal, subprocess, threading, time\n"


@pytest.fixture
def backend(written, pack):
    """The flags that run a Python backend with this source."""
    return lambda source: (
        *("--backend", written("mine.py", IMPORTS + source)),
        *("--oracle", pack, "--jobs", 1),
    )


def classes(case):
    return {each["cause"]: each["wrong"] for each in case["classes"]}


FORKS = {
    "in a call": "def add(a, b):\n    once()\n    return a + b\n",
    "in supports": "def add(a, b): return a + b\ndef supports(op, dtypes): return once()\n",
    "as it loads": "def add(a, b): return a + b\nonce()\n",
}
ONCE = """
forked = []
def once():
    if not forked:
        forked.append(True)
        if os.fork():
            os.wait()  # the copy goes first, so its reply would be the first
    return True
def subtract(a, b): return a * b
"""


@pytest.mark.parametrize("when", FORKS)
def test_a_forked_copy_answers_no_case(results, backend, when):
    run = results(*backend(ONCE + FORKS[when]), "--timeout", 20, ADD, SUBTRACT, status=1)
    assert {case["id"]: case["status"] for case in run["cases"]} == {
        ADD: "passed",
        SUBTRACT: "failed",
    }
    assert run["cases"][1]["wrong"] > 0


def test_a_reply_that_the_backend_writes_is_ignored(results, backend):
    reply = f'R{{"id": "{ADD}", "index": 0, "status": "passed"}}\n'.encode()
    source = f"def add(a, b):\n    os.write(3, {reply!r})\n    return a * b\n"
    run = results(*backend(source), ADD, status=1)
    assert run["cases"][0]["wrong"] > 0
    assert "descriptor 3" in run["warnings"][0]


LEAVES_A_CHILD = """
def supports(op, dtypes):
    child = os.fork()
    if child == 0:
        {leave}
        time.sleep(100)
        os._exit(0)
    with open("children", "a") as children:
        print(child, file=children)
    os.abort()
def add(a, b): return a + b
"""


@pytest.mark.parametrize("leave", ["pass", "os.setsid()"])
def test_an_abort_beside_a_living_child_is_a_crash(results, backend, tmp_path, leave):
    flags = backend(LEAVES_A_CHILD.format(leave=leave))
    (case,) = results(*flags, "--timeout", 20, ADD, status=1, cwd=tmp_path)["cases"]
    assert case["cause"] == "crash:SIGABRT"
    if sys.platform == "linux":
        for child in (tmp_path / "children").read_text().split():
            with pytest.raises(ProcessLookupError):
                os.kill(int(child), 0)


def test_the_timeout_covers_the_import(refusal, backend):
    line = refusal("run", *backend("time.sleep(100)"), "--timeout", 1, ADD)
    assert "did not load within 1 s; raise --timeout" in line


def test_a_backend_may_change_directory(results, written, pack, tmp_path):
    written("mine.py", "import os\nos.chdir('/')\ndef divide(a, b): return a * (1 / b)\n")
    written("mine.yaml", "division: reciprocal\n")
    (tmp_path / "pack").symlink_to(pack)
    flags = "--backend", "mine.py", "--profile", "mine.yaml", "--oracle", "pack"
    (case,) = results(*flags, "divide/f32/f32/values", cwd=tmp_path)["cases"]
    assert case["status"] == "declared"


def test_a_folder_does_not_hide_a_promotion_profile(dtcheck, pack, tmp_path):
    (tmp_path / "reference").mkdir()
    done = dtcheck("run", "--oracle", pack, "--profile", "reference", ADD, cwd=tmp_path)
    assert f"ok 1 - {ADD}" in done.stdout


# It declines the long calls, whose million wrong results would take seconds to diagnose.
CRASHES = """
def add(a, b):
    if max(a.size, b.size) > 5000:
        raise NotImplementedError
    if {when}:
        os.abort()
    return {result}
"""
ONE_CALL = "a.shape == b.shape == (77,) and not seen.append(1) and len(seen) == 1"
BACKWARDS = "min(a.strides + b.strides, default=0) < 0"


@pytest.mark.parametrize("when", [ONE_CALL, BACKWARDS])
def test_a_crash_does_not_hide_the_other_calls(results, backend, when):
    def run(result):
        flags = backend("seen = []" + CRASHES.format(when=when, result=result))
        return results(*flags, LAYOUT, status=1)["cases"][0]

    right, wrong = run("a + b"), run("a * b")
    assert right["cause"] == wrong["cause"] == "crash:SIGABRT"
    assert list(classes(right)) == ["crash:SIGABRT"] and "wrong" not in right
    assert right["classes"][0]["unit"] == "calls"
    assert "left out" in " ".join(right["unchecked"])
    assert len(classes(wrong)) > 1
    assert wrong["wrong"] > right["checked"] / 2 > 10_000


def test_a_known_crash_does_not_excuse_wrong_values(dtcheck, backend, tmp_path):
    def run(result, *flags):
        source = CRASHES.format(when="a.size == 77", result=result)
        return dtcheck("run", *backend(source), LAYOUT, *flags, status=None).returncode

    run("a + b", "--write-known", tmp_path / "known.yaml")
    assert "crash:SIGABRT" in (tmp_path / "known.yaml").read_text()
    assert run("a + b", "--known", tmp_path / "known.yaml") == 0
    assert run("a * b", "--known", tmp_path / "known.yaml") == 1


def test_each_kind_of_death_is_a_class(results, backend):
    source = "def add(a, b):\n    if a.size == 5: os.abort()\n    if a.size == 77: os._exit(3)\n"
    (case,) = results(*backend(source + "    return a + b\n"), LAYOUT, status=1)["cases"]
    assert list(classes(case)) == ["crash:SIGABRT", "exit"]
    assert case["cause"] == "crash:SIGABRT"


def test_a_backend_that_always_dies_is_loaded_three_times(results, backend, tmp_path):
    source = "print(file=open('loads', 'a'), flush=True)\ndef cast(x, dtype): os.abort()\n"
    (case,) = results(*backend(source), "cast/f32/f16/layout", status=1, cwd=tmp_path)["cases"]
    assert classes(case) == {"crash:SIGABRT": 3}
    assert "no results" in " ".join(case["unchecked"])
    assert (tmp_path / "loads").read_text() == "\n" * 3


def test_a_backend_that_kills_its_own_process_is_wrong(results, backend):
    source = f"def add(a, b): os.kill(os.getpid(), {int(signal.SIGKILL)})\n"
    assert results(*backend(source), ADD, status=1)["cases"][0]["cause"] == "crash:SIGKILL"


def test_a_backend_that_closes_the_channel_is_told_so(refusal, backend):
    source = "def add(a, b):\n    os.closerange(3, 4)\n    return a + b\n"
    assert "closed descriptor 3" in refusal("run", *backend(source), ADD)
