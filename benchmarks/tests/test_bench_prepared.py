"""`dtcheck bench` on Python backends that prepare their calls, rightly and wrongly."""

import json

import pytest

# The count of elements picks the way of preparing, so that one process tries them all.
WAYS = """
import os, threading, time
import numpy as np

def add(a, b):
    time.sleep(0.002)
    return a + b

class Tensor:
    def __init__(self, array): self.array = array.copy()

class Lazy:
    def __init__(self, a, b): self.a, self.b = a, b
    @property
    def array(self):
        time.sleep(0.005)
        return self.a.array + self.b.array

DEVICE = {"upload": Tensor, "download": lambda tensor: tensor.array}
def into(call, **more): return {"call": call, "out": True, **more}
def add_on_device(a, b, out): np.add(a.array, b.array, out=out.array)

def stored(a, b):
    result = a + b
    return lambda a, b: result.copy()

def stored_on_device(a, b):
    result = a + b
    return {"call": lambda a, b: Tensor(result), **DEVICE}

def cached(a, b):
    seen = {}
    def call(x, y):
        return Tensor(seen.setdefault(id(x), (x, x.array + y.array))[1])
    def share(array):
        tensor = Tensor(array)
        tensor.array = array
        return tensor
    return {**DEVICE, "call": call, "upload": share}

def tires(a, b):
    kept, count = np.empty_like(a), iter(range(2))
    return lambda a, b: kept if next(count, None) is None else np.add(a, b, out=kept)

def zeroes_input(a, b, out):
    add_on_device(a, b, out)
    b.array[3] = 0

def queued(waits):
    queue = []
    def synchronise():
        while queue: add_on_device(*queue.pop())
    def call(a, b, out): queue.append((a, b, out))
    return into(call, synchronise=synchronise if waits else None, **DEVICE)

def falls_behind(a, b):
    # It keeps up with one call at a time, as a thread on an idle core does.
    queue = []
    def call(x, y):
        queue.append(0)
        return Tensor(x.array + y.array)
    def download(tensor):
        if queue[1:]: time.sleep(0.005)
        queue.clear()
        return tensor.array
    return {**DEVICE, "call": call, "download": download}

def takes_long(a, b):
    time.sleep(0.05)
    return np.add

WAYS = {
    "function": lambda a, b: np.add,
    "out": lambda a, b: into(np.add),
    "device": lambda a, b: into(add_on_device, **DEVICE),
    "load": lambda a, b: {"load": lambda a, b: [np.stack([a, b])], "call": lambda x: x[0] + x[1]},
    "synchronised": lambda a, b: queued(True),
    "slow to prepare": takes_long,
    "none": lambda a, b: None,
    "declines": lambda a, b: exec("raise NotImplementedError('odd size')"),
    "wrong": lambda a, b: np.subtract,
    "idle": lambda a, b: into(lambda a, b, out: None, **DEVICE),
    "stored": stored,
    "stored on a device": stored_on_device,
    "cached": cached,
    "tires": tires,
    "changes an input": lambda a, b: lambda a, b: (a + b, b.fill(0))[0],
    "changes a tensor": lambda a, b: into(zeroes_input, **DEVICE),
    "not synchronised": lambda a, b: queued(False),
    "lazy": lambda a, b: {"call": Lazy, **DEVICE},
    "falls behind": falls_behind,
    "raises": lambda a, b: lambda a, b: 1 / 0,
    "hook raises": lambda a, b: {}["key"],
    "crashes": lambda a, b: lambda a, b: os.abort(),
    "wrong dtype": lambda a, b: lambda a, b: (a + b).astype("f8"),
    "unknown key": lambda a, b: {"call": np.add, "sync": print},
    "no call": lambda a, b: a + b,
}

def prepare_bench(op, a, b):
    return list(WAYS.values())[a.size - 100](a, b)
"""
SECOND = "in a second call with other values"
OUTCOMES = {
    "function": "verified",
    "out": "verified",
    "device": "verified",
    "load": "verified",
    "synchronised": "verified",
    "slow to prepare": "verified",
    "none": "includes adapter: prepare_bench declined it",
    "declines": "includes adapter: odd size",
    "wrong": "wrong: element 0 ",
    "idle": "wrong: element 0 is f32:0x5a5a5a5a",
    "stored": SECOND,
    "stored on a device": SECOND,
    "cached": SECOND,
    "tires": "while it was timed",
    "changes an input": "wrong: it changed element 0 of input 1",
    "changes a tensor": "wrong: it changed element 3 of input 1",
    "not synchronised": "wrong: element 0 is f32:0x5a5a5a5a",
    "lazy": "suspect: reading its result takes",
    "falls behind": "suspect: reading its result takes",
    "raises": "failed: ZeroDivisionError",
    "hook raises": "failed: KeyError: 'key'",
    "crashes": "failed: crash: it died of SIGABRT",
    "wrong dtype": "failed: the prepared call returned float64; expected float32",
    "unknown key": 'failed: prepare_bench returned the unknown key "sync"',
    "no call": "failed: prepare_bench returned the type ndarray; return a function",
}


def rows_of(table, kernel):
    return [line for line in table.splitlines() if line.startswith(f"{kernel} ")]


@pytest.fixture
def backend(tmp_path):
    def write(source):
        (tmp_path / "mine.py").write_text(source)
        return tmp_path / "mine.py"

    return write


def test_the_prepared_call_is_what_is_verified_and_timed(bench, backend):
    sizes = [word for place in range(len(OUTCOMES)) for word in ("--elements", 100 + place)]
    table, file, runs = bench(*sizes, "add/f32/f32", backend=backend(WAYS), status=1)
    assert file["context"]["dtcheck_language"] == "python"
    rows = rows_of(table, "add/f32/f32")
    for place, ((way, outcome), row) in enumerate(zip(OUTCOMES.items(), rows, strict=True)):
        entries = runs[f"add/f32/f32/elements:{100 + place}"]
        seconds = min(entry["real_time"] for entry in entries) / 1e9
        if outcome == "verified":
            assert row.endswith("%") and entries[0]["label"] == "verified", way
        else:
            assert outcome in row, way
        if "failed" not in outcome:
            assert entries[0]["includes_adapter"] == ("adapter" in outcome), way
        if "adapter" in outcome:
            assert seconds >= 0.002  # which the plain function sleeps


def test_a_layout_is_not_timed_on_easier_work(bench, backend):
    source = """
import numpy as np
from numpy import abs, exp, negative, sqrt
def prepare_bench(op, x):
    return {
        "abs": {"call": abs, "out": True, "upload": np.ascontiguousarray},
        "exp": {"call": exp, "load": lambda x: [x.copy(order="C")]},
        "negative": negative,
        "sqrt": {"call": sqrt, "out": True, "upload": lambda x: x.copy(order="K")},
    }[op]
__all__ = ["exp"]
"""
    kernels = [f"{op}/f32" for op in ("abs", "exp", "negative", "sqrt")]
    flags = "--elements", 64, "--layout", "dense", "--layout", "transposed"
    table, _, _ = bench(*flags, *kernels, backend=backend(source))
    reasons = [[row.partition("adapter: ")[2] for row in rows_of(table, k)] for k in kernels]
    copied = "the tensor of argument 0 lacks its strides"
    not_dense = "the prepared call's result is not dense"
    assert reasons == [["", copied], ["", copied], ["", not_dense], ["", ""]]


def test_a_backend_without_the_hook_is_labelled(bench, backend):
    """Its own `prepare` is no hook, and a stock adapter's would time the wrong function."""
    source = (
        "from dtcheck.backends.adapters.numpy import *\n"
        "def prepare(op, *arguments): raise SystemExit\n"
        "def add(a, b): return a - b\n"
        "def abs(x): return np.abs(x)\n"
    )
    kernels = "add/f32/f32", "abs/f32"
    table, file, runs = bench("--elements", 16, *kernels, backend=backend(source), status=1)
    assert "includes adapter;  wrong: element 0" in rows_of(table, "add/f32/f32")[0]
    assert rows_of(table, "abs/f32")[0].endswith("adapter: the backend has no prepare_bench")
    assert runs["abs/f32/elements:16"][0]["includes_adapter"] == 1
    assert "threads: 1 (not binding" in table
    assert file["context"]["dtcheck_threads_limited"] == "false"


def test_a_function_that_the_hook_names_is_still_an_operation(bench, backend):
    source = (
        "import numpy as np\n"
        "def add(a, b): return a + b\n"
        "def exp(x): return np.exp(x)\n"
        "def set_threads(count): pass\n"
        "def prepare_bench(op, x): return exp\n"
    )
    table, _, _ = bench("--elements", 16, "exp/f64", "add/i8/i8", backend=backend(source))
    assert rows_of(table, "exp/f64")[0].endswith("%")
    assert rows_of(table, "add/i8/i8")[0].endswith("does not take the arguments of add")
    assert "threads: 1, " in table


def test_a_call_on_more_cores_than_threads_is_suspect(bench, backend):
    source = (
        "import itertools, numpy as np\n"
        "from dtcheck.backends import bench_calls\n"
        "bench_calls.process_time = itertools.count().__next__\n"
        "def add(a, b): return a + b\n"
        "def prepare_bench(op, a, b): return add\n"
    )
    table, _, _ = bench("--elements", 16, "add/i8/i8", backend=backend(source))
    assert "cores busy with --threads 1" in rows_of(table, "add/i8/i8")[0]


def test_a_rerun_must_be_timed_as_the_first_run_was(bench, backend, dtcheck, tmp_path):
    plain = "def add(a, b): return a + b\n"
    mine = backend(plain + "def prepare_bench(op, a, b): return add\n")
    _, file, _ = bench("--repetitions", 3, "--elements", 16, "add/i8/i8", backend=mine)
    for entry in file["benchmarks"]:
        entry["items_per_second"] *= 100 if entry["name"].startswith("add") else 1
    (tmp_path / "old.json").write_text(json.dumps(file))
    files = tmp_path / "old.json", tmp_path / "bench.json"
    done = dtcheck("compare", *files, "--confirm", backend(plain), status=2)
    assert "includes the adapter in the rerun, but the first is of a prepared call" in done.stderr
