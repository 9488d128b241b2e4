"""`dtcheck.check` and `dtcheck.pytest_cases`, for the operations that dtcheck has."""

import os
import sys
from collections.abc import Callable, Mapping, Sequence
from typing import Any, Literal, ParamSpec

from dtcheck.api.errors import Error
from dtcheck.api.plans import make_plan
from dtcheck.api.results import Result

File = str | os.PathLike[str]
Entry = Mapping[str, Any]
Test = Callable[..., None]
P = ParamSpec("P")


def check(
    *selectors: str,
    backend: object = None,
    options: Mapping[str, object] | None = None,
    profile: File | Entry | Sequence[Entry] | None = None,
    known: File | None = None,
    formats: File | Entry | Sequence[Entry] | None = None,
    oracle: File | None = None,
    full: bool = False,
    strict: bool = False,
    jobs: int | None = None,
    threads: int | None = None,
    timeout: float | None = None,
    arrays: Literal["numpy", "torch", "jax"] = "numpy",
    device: Any = None,
    in_process: bool = False,
    supports: Callable[..., Any] | None = None,
    dense_operands: bool = False,
    **functions: Callable[..., Any],
) -> Result:
    """Checks kernels on the selected cases, as `dtcheck run` does.

        dtcheck.check("cast/f32/bf16", cast=my_cast).assert_ok()

    Give each kernel under the name of its operation, or give a `backend`: a module, an object, or
    what `--backend` takes. With no selector, all the cases of the given operations run.

    `options` to `timeout` are the flags of `dtcheck run`; `profile` and `formats` also take their
    entries inline. With `arrays` and `device` a kernel gets that library's tensors. Kernels run in
    worker processes, so a crash is a failed case; `in_process` runs them here, for a debugger.

    Raises `dtcheck.Error` if the check cannot run.
    """
    __tracebackhide__ = True
    settings = {
        "backend": backend,
        "options": options,
        "profile": profile,
        "known": known,
        "formats": formats,
        "oracle": oracle,
        "full": full,
        "strict": strict,
        "jobs": jobs,
        "threads": threads,
        "timeout": timeout,
        "arrays": arrays,
        "device": device,
        "in_process": in_process,
        "supports": supports,
        "dense_operands": dense_operands,
    }
    try:
        return make_plan(selectors, functions | settings).result()
    except Error as error:
        raise error.with_traceback(None) from error.__cause__  # our frames would only hide it


def _takes_arguments_of(
    _model: Callable[P, object],
) -> Callable[[Callable[..., Test]], Callable[P, Test]]:
    return lambda function: function


@_takes_arguments_of(check)
def pytest_cases(*selectors: str, **keywords: Any) -> Test:
    """Makes a pytest test of each selected case. It takes the arguments of `dtcheck.check`.

        test_cast = dtcheck.pytest_cases("cast/*/bf16", cast=my_cast, known="known.yaml")

    A known failure is an xfail, and what the kernels lack is skipped.
    """
    __tracebackhide__ = True
    from dtcheck.api.pytest_tests import make_tests  # nothing else needs pytest

    caller = sys._getframe(1)
    try:
        return make_tests(selectors, keywords, caller.f_code.co_filename, caller.f_lineno)
    except Error as error:
        raise error.with_traceback(None) from error.__cause__
