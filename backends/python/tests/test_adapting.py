"""The helpers that adapters share."""

import sys

import numpy as np
import pytest
from numpy.lib.stride_tricks import as_strided

from dtcheck.backends import loader
from dtcheck.backends.adapters import adapting, memory

X = np.arange(60, dtype=np.int16).reshape(3, 4, 5)
VIEWS = [X, X[::-1, 1:, ::-2], X.T[1:], X[1, 2, 3, ...], np.broadcast_to(X[1, 1], (2, 5))]
VIEWS += [X[1:2, ::-1, 2], X.ravel()[7::-3]]


@pytest.mark.parametrize("view", [*VIEWS, X[:, :0]])
def test_a_view_is_rebuilt_from_a_copy_of_its_span(view):
    span = memory.Span([view])
    for flat, padded in (span.flat.copy(), False), (span.padded(), True):
        strides, offset = span.layout(view, padded)
        rebuilt = as_strided(flat[offset:], view.shape, [2 * stride for stride in strides])
        np.testing.assert_array_equal(rebuilt, view)
    assert span.flat.size == (np.ptp(view) + 1 if view.size else 0)
    assert not view.size or (view.ctypes.data - 2 * offset) % memory.ALIGNMENT == 0


@pytest.mark.parametrize("view", VIEWS)
def test_slicing_rebuilds_a_view_with_its_strides_and_offset(view):
    span = memory.Span([view])
    strides, offset = span.layout(view, padded=True)
    flat = span.padded(max(map(abs, strides), default=0))
    rebuilt = memory.by_slicing(np, flat, view.shape, strides, offset)
    np.testing.assert_array_equal(rebuilt, view)
    assert not view.ndim or rebuilt.ctypes.data == flat.ctypes.data + 2 * offset
    moving = np.array(view.shape) > 1
    assert (np.array(rebuilt.strides) == np.array(view.strides))[moving].all()


def test_slicing_cannot_make_axes_that_interleave():
    assert memory.by_slicing(np, X.ravel(), (2, 3, 2), (7, 3, 1), 0) is None


def test_overlapping_views_share_a_span_that_comes_back_with_its_gaps():
    host = np.zeros(10, np.int16)
    out, shifted = host[2:9:2], host[1:8:2]
    span = memory.Span([out, shifted])
    device, (_, first) = span.padded(), span.layout(shifted, padded=True)
    assert span.layout(out, padded=True) == ([2], first + 1)
    device[first : first + 8] = 1
    span.write_back(device)
    assert host.tolist() == [0, *[1] * 8, 0]
    device[first + 8] = 1
    with pytest.raises(AssertionError, match="wrote outside its output"):
        span.write_back(device)


def test_only_the_named_errors_become_skips():
    with pytest.raises(NotImplementedError):
        adapting.skipping(int, "invalid literal")("x")
    with pytest.raises(ValueError, match="invalid literal"):
        adapting.skipping(int, "no kernel")("x")


def test_a_missing_library_gives_the_install_command(monkeypatch):
    monkeypatch.setitem(sys.modules, "torch", None)
    with pytest.raises(loader.LoadError, match=r"needs the package torch; run `.* install torch`"):
        loader.load("Torch")
