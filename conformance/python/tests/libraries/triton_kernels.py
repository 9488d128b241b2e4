"""Checks of Triton kernels, in its interpreter. test_libraries.py runs this."""

import importlib
import linecache
import os
import sys
import tempfile
from pathlib import Path

os.environ["TRITON_INTERPRET"] = "1"

import dtcheck

SOURCE = """
import inspect
import torch
import triton
import triton.language as tl

@triton.jit
def flip(x):
    return x * %d

@triton.jit
def kernel(x, y, count, BLOCK: tl.constexpr):
    at = tl.program_id(0) * BLOCK + tl.arange(0, BLOCK)
    tl.store(y + at, flip(tl.load(x + at, at < count)), at < count)

def negative(x):
    assert "tl.store" in inspect.getsource(kernel.fn)
    y = torch.empty_like(x)
    kernel[(triton.cdiv(x.numel(), 512),)](x, y, x.numel(), BLOCK=512)
    return y
"""


def passes(negative, **keywords):
    options = {"arrays": "torch", "dense_operands": True, **keywords}
    return dtcheck.check("negative/i32/values", negative=negative, **options).ok


# As a notebook runs a cell.
for sign in (-1, 1):
    name, cell = f"<cell {sign}>", SOURCE % sign
    linecache.cache[name] = (len(cell), None, cell.splitlines(keepends=True), name)
    exec(compile(cell, name, "exec"))
    for in_process in (False, True, False):
        assert passes(globals()["negative"], in_process=in_process) == (sign == -1)

with tempfile.TemporaryDirectory() as folder:
    sys.path.insert(0, folder)
    sys.dont_write_bytecode = True
    Path(folder, "mine.py").write_text(SOURCE % 1)
    mine = importlib.import_module("mine")
    assert not passes(mine.negative)
    Path(folder, "mine.py").write_text(SOURCE % -1)
    try:
        passes(mine.negative)
    except dtcheck.Error as error:
        assert "reload" in str(error)
    else:
        raise AssertionError("the edited file was checked in place of the caller's code")
    assert passes(importlib.reload(mine).negative)

    # With no GPU a compiled kernel cannot run, but it can be copied.
    del os.environ["TRITON_INTERPRET"]
    kernel = importlib.reload(mine).kernel
    assert type(kernel).__name__ == "JITFunction"
    assert passes(lambda x, source=kernel.src: -x if kernel.src == source else x)
