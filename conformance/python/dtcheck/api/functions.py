"""`dtcheck.check_function`, for an operation that dtcheck does not have."""

import re
import unicodedata
from collections.abc import Callable, Mapping, Sequence
from typing import Any, Literal

from dtcheck.api.composite import check_composite
from dtcheck.api.dtype_names import DtypeNames
from dtcheck.api.elementwise.checking import KEYWORDS, check_elementwise
from dtcheck.api.errors import Error
from dtcheck.api.kernels import Kernels
from dtcheck.api.operations import Entry, File
from dtcheck.api.plans import KeywordError
from dtcheck.api.results import Result
from dtcheck.api.sources import source_of
from dtcheck.backends import abi

Interval = Sequence[float]
LONGEST_NAME = 48


def check_function(
    kernel: Callable[..., Any],
    *,
    reference: Callable[..., Any],
    dtypes: Sequence[Any],
    shapes: Sequence[Sequence[int]] | None = None,
    inputs: Sequence[Any] | Mapping[int, Any] | None = None,
    intermediates: Any = None,
    seed: int | None = None,
    result_dtype: Any = None,
    name: str | None = None,
    max_ulp: float | None = None,
    ulp_growth: float | None = None,
    abs_error: float | None = None,
    abs_error_domain: Interval | None = None,
    domain: Interval | Sequence[Interval | None] | None = None,
    subnormals: str | None = None,
    rounding: str | None = None,
    f8_overflow: str | None = None,
    zero_sign: str | None = None,
    profile: File | Entry | Sequence[Entry] | None = None,
    known: File | None = None,
    formats: File | Entry | Sequence[Entry] | None = None,
    full: bool = False,
    strict: bool = False,
    dense_operands: bool = False,
    jobs: int | None = None,
    timeout: float | None = None,
    arrays: Literal["numpy", "torch", "jax"] = "numpy",
    device: Any = None,
    in_process: bool = False,
) -> Result:
    """Checks a kernel of your own against a reference that takes float64 numpy arrays.

        dtcheck.check_function(fast_mish, reference=mish, dtypes=["bf16"], max_ulp=1).assert_ok()

    `dtypes` has an entry for each argument. Without `shapes` the function is elementwise, and is
    checked as a built-in one is: `max_ulp` to `zero_sign` are the keys of a profile, and `full`
    adds a sweep. With `shapes` it may be any kernel, and its allowance is derived from the
    reference; `inputs` then supplies arguments, and `intermediates` is the coarsest dtype that it
    rounds to inside. The other keywords are those of `dtcheck.check`.

    Raises `dtcheck.Error` if the check cannot run. A check that zeros would pass is never `ok`.
    """
    __tracebackhide__ = True
    given = {
        key: value
        for key, value in locals().items()
        if key not in ("kernel", "__tracebackhide__") and value is not None and value is not False
    }
    try:
        return _check(kernel, given)
    except Error as error:
        raise error.with_traceback(None) from error.__cause__  # our frames would only hide it


def _case_name(kernel: Any, given: Mapping[str, Any]) -> str:
    """One that is safe in a case id, and that no built-in case has."""
    kernel = getattr(kernel, "func", kernel)  # of a partial
    name = str(given.get("name") or getattr(kernel, "__name__", type(kernel).__name__))
    plain = unicodedata.normalize("NFKD", name).encode("ascii", "ignore").decode().lower()
    name = re.sub(r"[^a-z0-9_]+", "_", plain).strip("_")[:LONGEST_NAME]
    if name in ("", "lambda"):
        return "function"
    return f"own_{name}" if name in (*abi.OPS, "promote") else name


def _source(kernel: Any, given: Mapping[str, Any]) -> str:
    left_out = {("arrays", "numpy")}
    words = [
        f"{key}={source_of(value)}"
        for key, value in given.items()
        if key not in ("known", "jobs") and (key, str(value)) not in left_out
    ]
    return f"dtcheck.check_function({', '.join([source_of(kernel), *words])})"


def _refuse(given: Mapping[str, Any], keywords: set[str], usage: str) -> None:
    if misplaced := sorted(keywords & given.keys()):
        raise KeywordError(f"{misplaced[0]}= applies only {usage} shapes=; leave one of them out")


def _check(kernel: Any, given: dict[str, Any]) -> Result:
    for role, function in (("the kernel", kernel), ("reference", given.get("reference"))):
        if not callable(function):
            raise KeywordError(f"{role} is of type {type(function).__name__}; give a callable")
    listed = given.get("dtypes")
    if not isinstance(listed, list | tuple) or not listed:
        raise KeywordError(
            f'dtypes is {listed!r}; give a list with an entry for each argument, such as ["bf16"]'
        )
    names, name = DtypeNames(given.get("formats")), _case_name(kernel, given)
    dtypes = [names.find(each) for each in listed]
    given["dtypes"] = [dtype.name for dtype in dtypes]
    calling = {key: given[key] for key in ("arrays", "device", "in_process") if key in given}
    kernels = Kernels({name: kernel}, **calling)
    if "shapes" in given:
        _refuse(given, {*KEYWORDS} - {"domain", "timeout", "dense_operands", "jobs"}, "without")
        return check_composite(kernels, name, dtypes, names, given, _source(kernel, given))
    _refuse(given, {"inputs", "intermediates", "seed"}, "with")
    result = names.find(given["result_dtype"]) if "result_dtype" in given else None
    given |= {"result_dtype": result.name} if result else {}
    settings = {key: given[key] for key in KEYWORDS if key in given}
    source = _source(kernel, given)
    return check_elementwise(
        kernels, name, given["reference"], dtypes, result, names, settings, source
    )
