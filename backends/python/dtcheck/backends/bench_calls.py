"""Serves `dtcheck bench` with a backend's prepared calls: dt_hosted_calls of host/hosted.h."""

import inspect
from collections.abc import Callable
from ctypes import CFUNCTYPE, Structure, c_double, c_int32, c_int64, c_void_p
from dataclasses import dataclass
from time import process_time
from types import ModuleType
from typing import Any

from dtcheck.backends import abi, adapters, errors, views
from dtcheck.backends.bindings import PREPARE
from dtcheck.backends.bridge import Bridge, callback
from dtcheck.backends.errors import BUG, Failure
from dtcheck.backends.prepared import Prepared

# A prepared call may hold as much as its operands. Past this total, the oldest are dropped, and
# prepared again at their next turn.
_KEPT_BYTES = 1 << 30
# The kernel counts the time of a running thread only at its ticks.
_TICK_SECONDS = 0.01

_Load = CFUNCTYPE(c_int32, c_int32, c_void_p, c_void_p)
_Repeat = CFUNCTYPE(c_int32, c_int64, c_void_p, c_void_p)
_Step = CFUNCTYPE(c_int32, c_void_p)
_Question = CFUNCTYPE(c_int32)


class Table(Structure):
    _fields_ = (
        ("load", _Load),
        ("repeat", _Repeat),
        ("fetch_inputs", _Step),
        ("fetch_outputs", _Step),
        ("audit", _Step),
        ("limits_threads", _Question),
    )


@dataclass
class Job:
    declined: str = ""  # the reason
    accepted: bool = False
    seconds: float = 0
    cpu_seconds: float = 0


def find_hook(module: ModuleType) -> Callable[..., Any] | None:
    """A backend that imports all of a stock adapter may replace its functions, which the adapter's
    hook would not call."""
    hook = vars(module).get(PREPARE)
    home = str(getattr(hook, "__module__", ""))
    is_borrowed = home.startswith(f"{adapters.__name__}.") and home != module.__name__
    return hook if callable(hook) and not is_borrowed else None


def _takes(function: Callable[..., Any], arguments: list[Any], keywords: dict[str, Any]) -> bool:
    try:
        inspect.signature(function).bind(*arguments, **keywords)
    except TypeError:
        return False
    except ValueError:  # it has no signature
        pass
    return True


class BenchCalls:
    """Owns `table`. `limited` says that the environment holds the library to `threads`."""

    def __init__(self, bridge: Bridge, module: ModuleType, threads: int, limited: bool) -> None:
        self._bridge, self._hook, self._threads = bridge, find_hook(module), threads
        self._jobs: dict[int, Job] = {}
        self._kept: dict[int, Prepared] = {}  # by job, the latest last
        if self._hook:
            # Once glibc has freed so large a block, it keeps smaller ones for reuse, as in any
            # program that has run a while. Until then, temporaries may get new pages in each call.
            bytes(31 << 20)
        self._number = -1
        self._is_warm = False
        self.table = Table(
            _Load(callback(self._load)),
            _Repeat(callback(self._repeat)),
            _Step(callback(lambda: self._kept[self._number].fetch_inputs())),
            _Step(callback(lambda: self._kept[self._number].fetch_outputs())),
            _Step(callback(self._audit)),
            _Question(lambda: limited or bridge.threads_were_set),
        )

    def _load(self, number: int, call: int) -> None:
        if self._number in self._kept:
            self._kept[self._number].unload()
        self._number, self._is_warm = number, False
        job = self._jobs.setdefault(number, Job())
        if job.declined:
            raise NotImplementedError(job.declined)
        try:
            prepared = self._kept.pop(number, None) or self._prepare(call)
            while self._kept and prepared.bytes + self._bytes_kept() > _KEPT_BYTES:
                del self._kept[next(iter(self._kept))]
            prepared.load()
            if not job.accepted:
                prepared.require_layout()
        except NotImplementedError as error:
            reason = errors.text_of(error).partition("\n")[0] or f"{PREPARE} declined it"
            if job.accepted:
                message = f"{PREPARE} declined a call that it took before: {reason}"
                raise Failure(BUG | abi.ERROR_INTERNAL, message) from error
            job.declined = reason
            raise NotImplementedError(reason) from error
        self._kept[number], job.accepted = prepared, True

    def _bytes_kept(self) -> int:
        return sum(each.bytes for each in self._kept.values())

    def _prepare(self, call: int) -> Prepared:
        if self._hook is None:
            raise NotImplementedError(f"the backend has no {PREPARE}")
        op, function = self._bridge.function_for(call)
        arguments, keywords = [op.name, *function.arguments(call)], function.keywords(call)
        if not _takes(self._hook, arguments, keywords):
            raise NotImplementedError(f"{PREPARE} does not take the arguments of {op.name}")
        given = self._hook(*arguments, **keywords)
        if given is None:
            raise NotImplementedError
        outputs = [views.output(call, index) for index in range(op.outputs)]
        return Prepared(op, given, function.arguments(call), keywords, outputs)

    def _repeat(self, times: int, answer: int) -> None:
        job, start = self._jobs[self._number], process_time()
        c_double.from_address(answer).value = seconds = self._kept[self._number].repeat(times)
        if self._is_warm:  # a compiler may use more threads than its code will
            job.seconds += seconds
            job.cpu_seconds += process_time() - start
        self._is_warm = True

    def _audit(self) -> None:
        job = self._jobs[self._number]
        if job.cpu_seconds > (self._threads + 0.5) * job.seconds + _TICK_SECONDS:
            raise Failure(
                abi.ERROR_VALUE,
                f"it kept {job.cpu_seconds / job.seconds:.1f} cores busy with --threads "
                f"{self._threads}; limit the library in set_threads, or by its own variable",
            )
        if late := self._kept[self._number].work_after_return():
            raise Failure(
                abi.ERROR_VALUE,
                f"reading its result takes {late * 1e6:,.0f} us longer than reading a finished "
                'one; have the call wait for its result, or give "synchronise"',
            )
