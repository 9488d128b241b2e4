"""Whatever the callable and wherever it was defined, a worker gets the code that the caller has."""

import ctypes
import ctypes.util
import dataclasses
import enum
import functools
import importlib.util
import math
import os
import subprocess
import sys
import sysconfig
import threading
import xml.sax.saxutils

import numpy as np
import pytest

import dtcheck
from dtcheck.api.kernel_process import KernelFailed, KernelProcess
from dtcheck.api.kernels import Kernels

X = np.array([1.0, 4.0], np.float32)
OFFSET = 0


def call_all(functions):
    with KernelProcess(Kernels(functions)) as process:
        return {name: process.call(name, X).tolist() for name in functions}


def call(function):
    return call_all({"kernel": function})["kernel"]


class Sign(enum.Enum):
    MINUS = -1


@dataclasses.dataclass
class Scaler:
    factor: float
    lock: object = dataclasses.field(default_factory=threading.Lock)

    def __call__(self, x):
        with self.lock:
            return x * self.factor

    def negated(self, x):
        return self(x) * Sign.MINUS.value


@functools.cache
def factorial(n):
    return n * factorial(n - 1) if n else 1


def shifted(x):
    assert x.ndim == 1
    return x + OFFSET


def test_every_kind_of_callable_gives_what_it_gives_here(monkeypatch):
    monkeypatch.setitem(globals(), "OFFSET", 7)
    libm = ctypes.CDLL(ctypes.util.find_library("m"))
    libm.sqrtf.argtypes, libm.sqrtf.restype = [ctypes.c_float], ctypes.c_float
    modff = libm["modff"]
    modff.argtypes = [ctypes.c_float, np.ctypeslib.ndpointer(np.float32)]
    modff.restype = ctypes.c_float
    pointer = ctypes.POINTER(ctypes.c_float)
    functions = {
        "function": shifted,
        "partial": functools.partial(np.multiply, 3),
        "object": Scaler(2),
        "method": Scaler(5).negated,
        "ufunc": np.sqrt,
        "vectorized": lambda x, f=np.frompyfunc(math.erf, 1, 1): f(x).astype(float),  # noqa: B008
        "submodule": lambda x: np.array([len(xml.sax.saxutils.escape("<")) for _ in x]),
        "cached": lambda x: x * factorial(3),
        "by name": lambda x: globals()["shifted"](x),
        "C library": lambda x: np.array([libm.sqrtf(each) for each in x]),
        "C function": lambda x: np.array([modff(each / 8, x.copy()) for each in x]),
        "C pointer": lambda x: np.array([x.ctypes.data_as(pointer)[1]]),
    }
    assert call_all(functions) == {name: f(X).tolist() for name, f in functions.items()}


@pytest.fixture
def modules(tmp_path, monkeypatch):
    """Writes modules into a folder on sys.path, and forgets them afterwards."""
    before = set(sys.modules)
    monkeypatch.setattr(sys, "dont_write_bytecode", True)

    def write(files, folder=tmp_path):
        for name, text in files.items():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).write_text(text)
        monkeypatch.syspath_prepend(folder)

    yield write
    for name in set(sys.modules) - before:
        if name.startswith("mine"):
            del sys.modules[name]


KERNELS = """
import mine.settings
def global_(x): return x * SCALE
def attribute(x): return x * mine.settings.SCALE
def imported_inside(x):
    from .settings import scale
    return x * scale()
def set_as_it_runs(x):
    mine.settings.make_table()
    return x * mine.settings.TABLE
SCALE = %d
"""
SETTINGS = """
import mine, typing
T, Id = typing.TypeVar("T"), typing.NewType("Id", int)
SCALE, TABLE, counter = 1, None, (n for n in range(3))
def scale(): return SCALE
def make_table():
    global TABLE
    TABLE = SCALE
"""


def test_a_module_is_never_stale(modules, monkeypatch):
    modules({"mine/__init__.py": "", "mine/kernels.py": KERNELS % 1, "mine/settings.py": SETTINGS})
    kernels = importlib.import_module("mine.kernels")

    def scales():
        names = ("global_", "attribute", "imported_inside", "set_as_it_runs")
        return [x[0] for x in call_all({x: getattr(kernels, x) for x in names}).values()]

    modules({"mine/kernels.py": KERNELS % 20})
    assert scales() == [1, 1, 1, 1]
    importlib.reload(kernels)
    settings = sys.modules["mine.settings"]
    settings.SCALE = 3
    assert scales() == [20, 3, 3, 3]
    with pytest.raises(dtcheck.Error, match=r"counter: .*generator.*in_process=True"):
        call(lambda x: x * next(settings.counter))


def test_a_patch_of_a_library_is_copied(modules, tmp_path, monkeypatch):
    text = "SCALE = 1\ndef step(x): return x\ndef kernel(x): return step(x) * SCALE\n"
    modules({"mine_installed.py": text}, tmp_path / "site-packages")
    library = importlib.import_module("mine_installed")
    monkeypatch.setattr(library, "SCALE", 2)
    monkeypatch.setattr(library, "step", lambda x: x + 1)
    monkeypatch.setattr(np, "sinc", lambda x: -x)
    functions = {"installed": library.kernel, "numpy": lambda x: np.sinc(x)}
    assert call_all(functions) == {"installed": [4, 10], "numpy": [-1, -4]}


def test_a_worker_has_the_present_folder_path_and_environment(modules, tmp_path, monkeypatch):
    def kernel(x):
        from mine_unseen import SCALE

        facts = [os.getcwd() == str(tmp_path), sys.executable == executable]
        return np.array([SCALE, int(os.environ["MINE"]), *facts])

    executable = sys.executable
    call(np.sqrt)
    modules({"mine_unseen.py": "SCALE = 5"})
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("MINE", "6")
    assert call(kernel) == [5, 6, 1, 1]


EXTENSION = """
#include <Python.h>
int scale(void) { return %d; }
static PyObject *get(PyObject *module, PyObject *none) { return PyLong_FromLong(scale()); }
static PyMethodDef methods[] = {{"scale", get, METH_NOARGS}, {0}};
static PyModuleDef module = {PyModuleDef_HEAD_INIT, "mine_c", NULL, -1, methods};
PyMODINIT_FUNC PyInit_mine_c(void) { return PyModule_Create(&module); }
"""


@pytest.mark.nightly  # it needs Python's headers
@pytest.mark.skipif(sys.platform != "linux", reason="it reads /proc")
def test_compiled_code_is_loaded_again_unless_it_was_rebuilt(modules, tmp_path):
    def build(scale):
        flags = ["-shared", "-fPIC", "-xc", "-", "-I", sysconfig.get_path("include")]
        subprocess.run(["cc", *flags, "-o", file], input=EXTENSION % scale, text=True, check=True)

    file = tmp_path / "mine_c.so"
    build(3)
    extension = importlib.util.module_from_spec(
        importlib.util.spec_from_file_location("mine_c", file)
    )
    scale, library = extension.scale, ctypes.CDLL(file)
    kernels = [
        lambda x: x * scale(),
        lambda x: x * extension.scale(),
        lambda x: x * library.scale(),
    ]
    assert [call(kernel) for kernel in kernels] == [[3, 12]] * 3
    build(4)
    for kernel in kernels:
        with pytest.raises(dtcheck.Error, match="has been replaced"):
            call(kernel)


def test_a_breakpoint_points_to_in_process(monkeypatch):
    monkeypatch.delenv("PYTHONBREAKPOINT", raising=False)
    with pytest.raises(KernelFailed, match="in_process=True"):
        call(lambda x: breakpoint())


def test_what_cannot_be_copied_points_to_in_process():
    class Unloadable:
        def __reduce__(self):
            return int, ("x",)

    for held in (threading.local(), ctypes.CFUNCTYPE(None)(print), Unloadable()):
        with pytest.raises(dtcheck.Error, match="in_process=True"):
            dtcheck.check("negative/f32/values", negative=lambda x, held=held: -x)


SCRIPT = """
import dtcheck
SIGN = -1
def negative(x):
    print("sign", SIGN)
    return x * SIGN
print(dtcheck.check("negative/i32/values", negative=negative).ok)
SIGN = 1
print(dtcheck.check("negative/i32/values", negative=negative).ok)
"""


def test_a_script_with_no_file_and_no_main_guard():
    env = {**os.environ, "PYTHONPATH": os.pathsep.join([os.environ["PYTHONPATH"], *sys.path])}
    command = [sys.executable, "-W", "error", "-X", "dev", "-"]
    done = subprocess.run(command, input=SCRIPT, env=env, capture_output=True, text=True)
    assert done.stdout.split() == ["True", "False"], done.stderr
    assert set(done.stderr.splitlines()) == {"sign -1", "sign 1"}
