"""One call that a backend's `prepare_bench` has prepared: its operands, its timing, its results."""

from collections.abc import Callable, Mapping, Sequence
from functools import cache
from itertools import repeat
from math import inf
from time import perf_counter
from typing import Any

import numpy as np

from dtcheck.backends import abi, results
from dtcheck.backends.bindings import PREPARE
from dtcheck.backends.errors import BUG, Failure

_KEYS = ("call", "out", "upload", "load", "download", "synchronise")
_CALL = "the prepared call"
_POISON = 0x5A
_LATE_TRIES = 5
_LATE_SECONDS = 5e-6  # under this, a difference between two reads is noise
_READ_SECONDS = 1e-6  # what it costs to read a tensor at all
_QUEUED_SECONDS = 2e-4  # of calls before a read, so that a queue has grown


def _mistake(text: str) -> Failure:
    return Failure(BUG | abi.ERROR_INTERNAL, f"{PREPARE} {text}")


def _checked(given: Any) -> Mapping[str, Any]:
    parts = {"call": given} if callable(given) else given
    if not isinstance(parts, Mapping) or parts.get("call") is None:
        found = type(given).__name__
        raise _mistake(f'returned the type {found}; return a function, a dict with "call", or None')
    for key, value in parts.items():
        if key not in _KEYS:
            raise _mistake(f'returned the unknown key "{key}"; the keys are {", ".join(_KEYS)}')
        if not (isinstance(value, bool) if key == "out" else value is None or callable(value)):
            wanted = "True or False" if key == "out" else "a function"
            raise _mistake(f'returned the type {type(value).__name__} as "{key}"; give {wanted}')
    return parts


def _is_array(x: Any) -> bool:
    return isinstance(x, np.ndarray)


def _steps(shape: Sequence[int], strides: Sequence[int]) -> list[int]:
    return [stride for extent, stride in zip(shape, strides, strict=False) if extent > 1]


def _is_same_view(a: Any, b: Any) -> bool:
    return bool(
        a.ctypes.data == b.ctypes.data and _steps(a.shape, a.strides) == _steps(b.shape, b.strides)
    )


@cache
def _loop(positional: int, keywords: tuple[str, ...]) -> Any:
    """Spells the call out, as timeit does. `*` and `**` would add a tenth to a small kernel."""
    names = [f"x{i}" for i in range(positional)]
    call = f"call({', '.join([*names, *(f'{key}={key}' for key in keywords)])})"
    head = f"def loop({', '.join(['earlier', 'call', *names, *keywords])}):"
    defined: dict[str, Any] = {}
    exec(f"{head}\n for _ in earlier: {call}\n return {call}", defined)
    return defined["loop"]


class Prepared:
    """`arguments` and `outputs` lie in the worker's memory, which it fills before each `load`."""

    def __init__(
        self,
        op: abi.Operation,
        given: Any,
        arguments: list[Any],
        keywords: dict[str, Any],
        outputs: list[Any],
    ) -> None:
        parts = _checked(given)
        self._op, self._arguments, self._keywords, self._outputs = op, arguments, keywords, outputs
        self._call, self._takes_out = parts["call"], parts.get("out", False)
        self._upload, self._load = parts.get("upload"), parts.get("load")
        self._download: Callable[[Any], Any] = parts.get("download") or (lambda tensor: tensor)
        self._synchronise = parts.get("synchronise") or (lambda: None)
        # Tensors that share the worker's memory stay the same objects, so that a cache shows.
        self._shared: dict[int, Any] = {}
        self.bytes = sum(x.nbytes for x in (*arguments, *outputs) if _is_array(x))
        self._returned: list[Any] = []
        self.unload()

    def unload(self) -> None:
        # An array of the backend's own would keep the right values through calls that do nothing.
        ours = [x for x in (*self._arguments, *self._outputs) if _is_array(x)]
        while self._returned:
            array = self._returned.pop()
            if array.flags.writeable and not any(np.may_share_memory(array, x) for x in ours):
                array[..., None].view(np.uint8)[...] = _POISON
        self._operands: Sequence[Any] = ()
        self._out: list[Any] = []
        self._result: Any = None

    def _tensor(self, x: Any) -> Any:
        """The backend may reshape the view that it gets."""
        return self._upload(x[...]) if self._upload else x[...]

    def load(self) -> None:
        self.unload()
        if self._load:
            self._operands = self._load(*self._arguments, **self._keywords)
            if not isinstance(self._operands, tuple | list):
                raise _mistake('gave a "load" that must return the call\'s arguments in a tuple')
        else:
            self._operands = [
                self._shared[i] if i in self._shared else self._tensor(x) if _is_array(x) else x
                for i, x in enumerate(self._arguments)
            ]
        self._out = [self._tensor(x) for x in self._outputs if self._takes_out]

    def require_layout(self) -> None:
        """Raises NotImplementedError if the call has easier work than the benchmark names: a dense
        copy of a strided argument, or a result that is stored as that argument is."""
        arguments = enumerate(self._arguments)
        strided = {i: x for i, x in arguments if _is_array(x) and not x.flags.c_contiguous}
        for i, tensor in enumerate(self._operands):
            x = strided.get(i)
            if x is None or (self._load and getattr(tensor, "shape", None) != x.shape):
                continue
            if _steps(x.shape, self._strides(tensor, x.itemsize)) != _steps(x.shape, x.strides):
                raise NotImplementedError(f"the tensor of argument {i} lacks its strides")
        if strided and not self._out:
            self.repeat(1)
            found = [results.as_array(_CALL, x) for x in self._found()]
            if not all(x.flags.c_contiguous for x in found):
                raise NotImplementedError("the prepared call's result is not dense")

    def _strides(self, tensor: Any, itemsize: int) -> Sequence[int]:
        if hasattr(tensor, "stride"):  # PyTorch counts elements
            return [stride * itemsize for stride in tensor.stride()]
        if hasattr(tensor, "strides"):
            return list(tensor.strides)
        return () if self._load else self._read(tensor).strides

    def repeat(self, times: int) -> float:
        """Gives the seconds. Only the last result is kept, so the others' memory is used again."""
        keywords = {} if self._load else dict(self._keywords)
        if self._out:
            keywords["out"] = self._out[0] if len(self._out) == 1 else tuple(self._out)
        loop, earlier = _loop(len(self._operands), tuple(keywords)), repeat(None, times - 1)
        self._synchronise()
        start = perf_counter()
        self._result = None  # timed, so that each call bears the release of one result
        self._result = loop(earlier, self._call, *self._operands, **keywords)
        self._synchronise()
        return perf_counter() - start

    def _read(self, tensor: Any) -> Any:
        return results.as_array(_CALL, self._download(tensor))

    def _found(self) -> Sequence[Any]:
        if self._load and not self._out:
            return results.parts(self._op, self._download(self._result))
        return [self._download(x) for x in self._out or results.parts(self._op, self._result)]

    def fetch_outputs(self) -> None:
        found = self._found()
        results.store(_CALL, zip(found, self._outputs, strict=True))
        self._returned = [] if self._out else [x for x in found if _is_array(x)]

    def fetch_inputs(self) -> None:
        """What `load` makes has a form of the backend's own, and cannot be compared."""
        for i, x in enumerate(() if self._load else self._arguments):
            if not _is_array(x):
                continue
            found = self._read(self._operands[i])
            if found.shape != x.shape or found.itemsize != x.itemsize:
                raise _mistake(
                    f"turned argument {i}, {x.dtype} {x.shape}, into {found.dtype} {found.shape}; "
                    '"download" must give back what "upload" was given'
                )
            if _is_same_view(found, x):
                self._shared[i] = self._operands[i]
            else:
                x[...] = found.view(x.dtype)

    def work_after_return(self) -> float:
        """The seconds by which reading a result takes far longer than reading an upload of its
        values, or than the call. A lazy or asynchronous library does the work then."""
        if self._load or (not self._upload and _is_array((self._out or [self._result])[0])):
            return 0
        call, reading, usual = self.repeat(1), inf, inf
        for _ in range(_LATE_TRIES):
            calls = 1 + int(_QUEUED_SECONDS / max(call, _READ_SECONDS))
            call = min(call, self.repeat(calls) / calls)
            start = perf_counter()
            values = self._read((self._out or results.parts(self._op, self._result))[0])
            reading = min(reading, perf_counter() - start)
            if reading < call / 2:
                return 0
            finished = self._tensor(values.copy())
            self._synchronise()
            start = perf_counter()
            (self._read if self._upload else np.copy)(finished)
            usual = min(usual, perf_counter() - start)
        if reading - usual >= max(call / 2, usual, _LATE_SECONDS):
            return reading - usual
        # Without an upload, the call itself reads the host's memory, so no transfer outweighs it.
        transfer = usual if self._upload else 0
        return reading - transfer if reading >= 4 * call + 2 * transfer + _READ_SECONDS else 0
