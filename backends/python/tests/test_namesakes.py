"""A helper or an import that has the name of an operation, such as `log`, is not called as one."""

import sys

import pytest

from dtcheck.backends import loader, names, namesakes

CAST = "def cast(x, dtype): return x.astype(dtype)\n"
EXP = "def exp(x): return x\n"
SOFTMAX = "def softmax(x, axis): return exp(x)\n"
BLOCKS = "def block_quantize(x, size): return x\n"
BLOCKED = "def quantize_blocked(x, *rest): return block_quantize(x, rest[-1])\n"
POW = "def pow(a, b): return exp(b)\n"


@pytest.fixture
def find(tmp_path, monkeypatch):
    monkeypatch.setattr(sys, "path", [*sys.path])

    def find(source, beside=""):
        (tmp_path / "mine.py").write_text("import numpy as np\n" + source)
        (tmp_path / "beside.py").write_text(beside)
        return names.find(loader.load(str(tmp_path / "mine.py")))

    yield find
    sys.modules.pop("beside", None)


def later(found):
    return " ".join(name for name in found.functions if not namesakes.is_reserved(name))


@pytest.mark.parametrize(
    ("source", "checked", "warned"),
    [
        ("from numpy import exp\n" + POW, "", ""),
        ("from numpy import exp\n" + CAST, "", "exp"),
        ("from numpy import *\n", "", ""),
        ("from math import log\nBITS = log(256, 2)\n" + CAST, "", ""),
        ("def clip(x, dtype): return x\ndef cast(x, dtype): return clip(x, dtype)\n", "", ""),
        ("def softmax(x): return x\n" + CAST, "", "softmax"),
        ("def log(text): pass\nclass Chip:\n def run(self): log('ran')\n" + CAST, "", "log"),
        ("import logging\nlog = logging.getLogger()\n" + CAST, "", ""),
        (EXP + POW, "", "exp"),
        (EXP + POW + "__all__ = ['exp']\n", "exp", ""),
        (EXP + POW + SOFTMAX, "exp softmax", ""),
        (EXP + "def cast(x, dtype):\n exp = 1\n return exp\n", "exp", ""),
        (EXP + "exp = np.vectorize(exp)\n" + CAST, "exp", ""),
        ("def exp(x, out): pass\n" + CAST, "exp", ""),
        ("exp = np.exp\n" + CAST, "exp", ""),
        ("from numpy import *\nexp = np.exp\n", "exp", ""),
        ("from numpy import exp\n__all__ = ['exp']\n" + POW, "exp", ""),
        ("from numpy import exp\n", "exp", ""),
        ("from numpy import exp\n" + SOFTMAX, "softmax", ""),
        ("def softmax(x): return x\n", "softmax", ""),
        (EXP + CAST + BLOCKS + BLOCKED, "exp", "block_quantize"),
        (CAST + BLOCKS, "block_quantize", ""),
        (EXP + POW + BLOCKS, "exp block_quantize", ""),
        ("globals().update(exp=np.exp)\n" + CAST, "exp", ""),
    ],
)
def test_which_names_are_operations(find, source, checked, warned):
    found = find(source)
    assert (later(found), " ".join(found.hints)) == (checked, warned)


@pytest.mark.parametrize(
    ("beside", "checked"), [(EXP + CAST, "exp"), (EXP + POW, ""), ("from math import *\n", "")]
)
@pytest.mark.parametrize("imported", ["*", "exp"])
def test_a_file_beside_the_backend_is_part_of_it(find, beside, checked, imported):
    assert later(find(f"from beside import {imported}\n{CAST}", beside)) == checked


def test_the_reason_for_the_skip_gives_the_way_out(find):
    assert "list it in __all__" in find("from numpy import exp\n" + POW).notes["exp"]
    assert "takes 3 positional arguments" in find("def clip(x, dtype): pass\n" + CAST).hints["clip"]
