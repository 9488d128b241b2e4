"""in_process=True. The worker still lays out and judges each call, but sends it to the caller.

The caller gets a copy of the memory that the operands cover, in which they have their strides,
alignment and overlap. It sends that memory back with the result.
"""

import bdb
import builtins
import ctypes
import functools
import inspect
import sys
import traceback
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from multiprocessing.connection import Connection
from typing import Any, NamedTuple

import numpy as np

from dtcheck.api.kernels import Kernels
from dtcheck.api.signatures import plain_signature
from dtcheck.api.tensors import arrays_in, each_part
from dtcheck.backends import errors, names, results
from dtcheck.backends.adapters import memory

_MOST_BYTES = 1 << 30
_FENV_WORDS = 16  # more than any fenv_t
_LIBC = ctypes.CDLL(None)  # with libm, which Python links


@dataclass(frozen=True)
class _View:
    block: int
    shape: tuple[int, ...]
    dtype: np.dtype[Any]
    offset: int
    strides: tuple[int, ...]


class _Raised(NamedTuple):
    name: str
    base: str  # its nearest built-in class
    text: str
    frames: list[traceback.FrameSummary]
    about_an_array: bool


def _fp_environment() -> Any:
    words = (ctypes.c_uint32 * _FENV_WORDS)()
    _LIBC.fegetenv(words)
    return np.array(words)


def _set_fp_environment(words: Any) -> None:
    _LIBC.fesetenv(words.tobytes())


# The worker's side.


@functools.cache
def _channel(descriptor: int) -> Connection:
    return Connection(descriptor)


def _bytes_of(x: Any) -> Any:
    return x[..., None].view(np.uint8)


def _raise_again(raised: _Raised) -> BaseException:
    base = getattr(builtins, raised.base)
    kind = type(raised.name, (errors.ForwardedError, base), {})
    error: errors.ForwardedError = base.__new__(kind)
    error.args, error.frames = (raised.text,), raised.frames
    if isinstance(error, AttributeError) and raised.about_an_array:
        error.obj = np.empty(0)
    return error


class _Forwarded:
    """Stands for one of the caller's functions."""

    def __init__(self, descriptor: int, name: str, signature: inspect.Signature | None) -> None:
        self._descriptor, self._name, self.__signature__ = descriptor, name, signature

    def __call__(self, *arguments: Any, **keywords: Any) -> Any:
        operands = [*arguments, *keywords.values()]
        spans: list[memory.Span] = []
        views = {}
        for group in memory.overlapping(arrays_in(operands)):
            span = memory.Span([*map(_bytes_of, group)])
            if span.flat.size > _MOST_BYTES:
                raise NotImplementedError("in_process=True takes operands of at most 1 GiB")
            for x in group:
                offset = span.layout(_bytes_of(x), padded=True)[1]
                views[id(x)] = _View(len(spans), x.shape, x.dtype, offset, x.strides)
            spans.append(span)
        sent = each_part(lambda x: views.get(id(x), x), operands)
        channel = _channel(self._descriptor)
        channel.send((self._name, [span.padded() for span in spans], sent, list(keywords)))
        blocks, result, before, after = channel.recv()
        changed = before ^ after  # what the kernel did to the mode is for the worker to find
        _set_fp_environment(_fp_environment() & ~changed | after & changed)
        for span, block in zip(spans, blocks, strict=True):
            span.write_back(block)
        if isinstance(result, errors.Failure):
            raise result
        if isinstance(result, _Raised):
            raise _raise_again(result)
        return result


# The caller's side.


def stand_ins(kernels: Kernels, descriptor: int) -> Kernels:
    """What the worker gets in place of kernels that take numpy arrays."""

    def stand_in(name: str, value: Any) -> Any:
        return _Forwarded(descriptor, name, plain_signature(value)) if callable(value) else value

    return Kernels(
        {name: stand_in(name, value) for name, value in kernels.functions.items()},
        attributes={name: stand_in(name, value) for name, value in kernels.attributes.items()},
    )


@contextmanager
def as_in_a_worker() -> Iterator[None]:
    """Overflow and NaN are what the inputs are made of, and no warning is an exception."""
    with np.errstate(all="ignore"), warnings.catch_warnings():
        warnings.simplefilter("default")
        warnings.simplefilter("ignore", RuntimeWarning)
        yield


@contextmanager
def keeping_fp_mode() -> Iterator[Any]:
    before = _fp_environment()
    try:
        yield before
    finally:
        _set_fp_environment(before)


def stops_the_check(error: BaseException) -> bool:
    """Ctrl-C, a debugger's `quit`, and pytest's outcomes are for the caller."""
    quits = (
        bdb.BdbQuit,
        getattr(getattr(sys.modules.get("pytest"), "exit", None), "Exception", ()),
    )
    return isinstance(error, quits) or not isinstance(error, Exception | SystemExit)


def _aligned(block: Any) -> Any:
    room = np.empty(block.size + memory.ALIGNMENT, np.uint8)
    copy = room[-memory.address(room) % memory.ALIGNMENT :][: block.size]
    copy[...] = block
    return copy


def _sendable(name: str, result: Any) -> Any:
    """The bridge reads no more of a result than this."""
    if result is None:
        return None
    array = results.as_array(name, result)
    return np.empty(array.shape, object) if array.dtype == object else array


def _describe(error: BaseException) -> _Raised:
    bases = (x for x in type(error).__mro__ if not issubclass(x, BaseExceptionGroup))
    base = next(x for x in bases if vars(builtins).get(x.__name__) is x)
    frames = [
        traceback.FrameSummary(frame.filename, frame.lineno, frame.name, line=frame.line)
        for frame in errors.backend_frames(error)
    ]
    about_an_array = isinstance(error, Exception) and errors.is_about_an_array(error)
    return _Raised(
        type(error).__name__, base.__name__, errors.text_of(error), frames, about_an_array
    )


def answer(kernels: Kernels, request: Any) -> Any:
    """Makes one call of a `_Forwarded`, and gives the reply."""
    name, blocks, sent, keywords = request
    blocks = [*map(_aligned, blocks)]

    def rebuild(x: Any) -> Any:
        if not isinstance(x, _View):
            return x
        return np.ndarray(x.shape, x.dtype, blocks[x.block], x.offset, x.strides)

    operands = each_part(rebuild, sent)
    count = len(operands) - len(keywords)
    function: Callable[..., Any] = {**kernels.attributes, **kernels.functions}[name]
    with keeping_fp_mode() as before:
        try:
            result = function(
                *operands[:count], **dict(zip(keywords, operands[count:], strict=True))
            )
            if name in names.HOOKS:
                result = None if result is None else bool(result)
            else:
                result = each_part(functools.partial(_sendable, name), result)
        except errors.Failure as failure:
            result = failure
        except BaseException as error:
            if stops_the_check(error):
                raise
            result = _describe(error)
        return blocks, result, before, _fp_environment()
