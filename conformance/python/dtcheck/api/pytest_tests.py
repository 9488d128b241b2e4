"""`dtcheck.pytest_cases`: a pytest test for each case.

Starting a worker costs more than most cases do, so a test also runs the cases of the tests that
follow it. Under xdist some of those go to other processes, so there a batch starts smaller.
"""

import inspect
import os
import warnings
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path
from typing import Any

import pytest

from dtcheck.api.errors import Error
from dtcheck.api.plans import FILES, Plan, make_plan
from dtcheck.api.results import Case

PARAMETER = "dtcheck_case"
FIRST_BATCH, FIRST_BATCH_UNDER_XDIST, LARGEST_BATCH = 64, 8, 512


@dataclass
class Batches:
    """What one session has run ahead, by the tests' node ids."""

    outcomes: dict[str, tuple[Case | Error, list[str]]] = field(default_factory=dict)
    size: int = 0
    following: str = ""  # the test after the last batch


@dataclass(frozen=True)
class Suite:
    plan: Plan
    file: str
    line: int
    key: "pytest.StashKey[Batches]" = field(default_factory=pytest.StashKey)

    def run_test(self, request: pytest.FixtureRequest) -> None:
        __tracebackhide__ = True
        item = request.node
        batches = item.session.stash.setdefault(self.key, Batches())
        if item.nodeid not in batches.outcomes:
            self._run_batch(item, batches)
        case, remarks = batches.outcomes.pop(item.nodeid)
        if isinstance(case, Error):
            pytest.fail(f"dtcheck could not run: {case}", pytrace=False)
        is_listed = case.status == "known" or case.record.get("mended", False)
        if case.status in ("passed", "declared"):
            remarks = [*remarks, *(f"not all was checked: {why}" for why in case.unchecked)]
        if is_listed and case.status != "known":
            remarks = [*remarks, f"unexpected pass: remove {case.id} from the known list"]
        for remark in remarks:
            warnings.warn_explicit(f"dtcheck: {remark}", UserWarning, self.file, self.line)
        if case.status == "skipped":
            pytest.skip(case.reason)
        if is_listed:
            reason = ": ".join(filter(None, [case.cause, case.reason]))
            reason += " (listed with no counts)" * case.record.get("unpinned", False)
            item.add_marker(pytest.mark.xfail(reason=reason, strict=False))
        if case.status in ("failed", "known"):
            pytest.fail(str(case), pytrace=False)
        if self.plan.keywords.get("strict") and case.record.get("sampled"):
            pytest.fail(str(case), pytrace=False)

    def _run_batch(self, item: Any, batches: Batches) -> None:
        under_xdist = hasattr(item.config, "workerinput")
        if item.nodeid == batches.following:
            batches.size = min(2 * batches.size, LARGEST_BATCH)
        else:
            batches.size = FIRST_BATCH_UNDER_XDIST if under_xdist else FIRST_BATCH
        alone = _is_long(item) or self.plan.keywords.get("in_process")
        items = item.session.items
        later = (
            other
            for other in items[items.index(item) + 1 :]
            if _is_like(other, item)
            and not _is_long(other)
            and other.nodeid not in batches.outcomes
        )
        batch = [item, *islice(later, 0 if alone else batches.size - 1)]
        batches.following = next((other.nodeid for other in later), "")
        case_ids = {each.nodeid: each.callspec.params[PARAMETER] for each in batch}
        try:
            flags = ["--jobs", "1"] if under_xdist else []
            result = self.plan.result_without_arrays(list(case_ids.values()), flags)
        except Error as error:
            batches.outcomes |= {node: (error, []) for node in case_ids}
        else:
            batches.outcomes |= {node: (result[case_ids[node]], []) for node in case_ids}
            batches.outcomes[item.nodeid][1].extend(result.warnings)


def _is_long(item: Any) -> bool:
    return bool(item.callspec.params[PARAMETER].endswith(("/sweep", "/huge")))


def _is_like(other: Any, item: Any) -> bool:
    """Whether it differs only in its case. Other parameters may change what a kernel does."""
    if other.parent is not item.parent or getattr(other, "originalname", "") != item.originalname:
        return False
    if other.get_closest_marker("skip"):
        return False
    ours, theirs = item.callspec.params, other.callspec.params
    return all(name == PARAMETER or theirs[name] is value for name, value in ours.items())


def _test_function(suite: Suite) -> Callable[..., None]:
    # One line, which is then said to be the caller's, so that reports point into the user's file.
    test: Any = lambda *_, request, **__: suite.run_test(request)  # noqa: E731
    test.__code__ = test.__code__.replace(co_filename=suite.file, co_firstlineno=suite.line)
    test.__name__ = test.__qualname__ = "test"
    # In a class pytest takes the first parameter for `self`; elsewhere it is a harmless fixture.
    names = ("pytestconfig", "request", PARAMETER)
    kind = inspect.Parameter.POSITIONAL_OR_KEYWORD
    test.__signature__ = inspect.Signature([inspect.Parameter(name, kind) for name in names])
    function: Callable[..., None] = test
    return function


def _located(key: str, value: Any, file: str) -> Any:
    """A path that stays right wherever pytest starts, and whatever a fixture does to the folder."""
    if key not in (*FILES, "backend") or not isinstance(value, str | os.PathLike):
        return value
    if key == "backend" and not Path(value).suffix:
        return value
    exists = Path.is_dir if key == "oracle" else Path.is_file
    found = [path for path in (Path(file).parent / value, Path(value)) if exists(path)]
    return found[0].absolute() if found else value


def make_tests(
    selectors: Sequence[str], keywords: Mapping[str, Any], file: str, line: int
) -> Callable[..., None]:
    """`file` and `line` are where the user asks for them."""
    plan = make_plan(selectors, {key: _located(key, keywords[key], file) for key in keywords})
    case_ids = plan.case_ids()
    idle = plan.idle_functions(case_ids)
    if plan.run.kernels and len(idle) == len(plan.run.kernels.functions):
        raise Error(f"no selected case checks {' or '.join(idle)}; select those, or give others")
    for remark in plan.describe_idle(case_ids):
        warnings.warn_explicit(f"dtcheck: {remark}", UserWarning, file, line)
    test = _test_function(Suite(plan, file, line))
    pytest.mark.parametrize(PARAMETER, case_ids)(test)
    return test
