"""Checks an elementwise function of the user's own."""

import json
import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

from dtcheck.api.checking import Run, make_result
from dtcheck.api.cleanup import scratch_folder
from dtcheck.api.dtype_names import DtypeNames
from dtcheck.api.elementwise import inputs
from dtcheck.api.elementwise.cases import write_cases
from dtcheck.api.elementwise.coverage import UNSTABLE
from dtcheck.api.elementwise.hosting import KERNEL, REFERENCE, OwnFunction, evaluate
from dtcheck.api.elementwise.reference import Interval, Reference
from dtcheck.api.errors import Error
from dtcheck.api.kernels import Kernels
from dtcheck.api.plans import flags_of
from dtcheck.api.records import Record
from dtcheck.api.results import Result
from dtcheck.api.worst_calls import WorstCall
from dtcheck.backends import abi
from dtcheck.oracle.dtypes import F32, F64, Dtype, Kind

ACCURACY_KEYS = ("max_ulp", "ulp_growth", "abs_error", "abs_error_domain")
RULES = ("subnormals", "rounding", "f8_overflow", "zero_sign")
FLAGS = ("full", "strict", "jobs", "timeout", "known", "formats", "profile")
KEYWORDS = (*ACCURACY_KEYS, "domain", *RULES, *FLAGS, "dense_operands")

ADVICE = {
    "result_dtype": "If that is intended, give result_dtype=.",
    "cancellation": "If that is intended, give abs_error=.",
    "early_overflow": "If such inputs cannot occur, give domain=.",
}


def _check_dtypes(dtypes: Sequence[Dtype], result: Dtype | None) -> None:
    if len(dtypes) > abi.MAX_INPUTS:
        raise Error(
            f"dtypes has {len(dtypes)} entries, and an elementwise function takes at most "
            f"{abi.MAX_INPUTS} arguments; give shapes= as well"
        )
    for dtype in (*dtypes, result):
        if dtype and not dtype.is_a(Kind.REALS):
            raise Error(f"an elementwise function takes floats, integers and bool, not {dtype}")


def _usual_result(dtypes: Sequence[Dtype]) -> Dtype:
    """The float argument that holds all the others; scales do not count beside one."""
    floats = [x for x in dtypes if x.is_a(Kind.FLOAT | Kind.SMALL_FLOAT)]
    floats = [x for x in floats if x.kind is Kind.FLOAT] or floats
    if len(set(dtypes)) == 1:
        return dtypes[0]
    if not floats:
        raise Error("the arguments are of several dtypes and none is a float; give result_dtype=")
    return next(x for x in (*floats, F32, F64) if all(x.holds(other) for other in floats))


def _interval(given: Any) -> Interval | None:
    if given is None:
        return None
    try:
        low, high = (float(end) for end in given)
    except (TypeError, ValueError):
        raise Error(
            f"domain has {given!r}; give two numbers, such as (0, math.inf), or a list with such "
            "a pair or None for each argument"
        ) from None
    if not low < high:
        raise Error(f"domain ({low:g}, {high:g}) is no interval; put the lower end first")
    return low, high


def _domains(given: Any, count: int) -> tuple[Interval | None, ...]:
    is_list = isinstance(given, list | tuple)
    if not (is_list and any(x is None or isinstance(x, list | tuple) for x in given)):
        return (_interval(given),) * count
    if len(given) != count:
        raise Error(f"domain has {len(given)} entries, and dtypes has {count}")
    return tuple(map(_interval, given))


def _with_profile(settings: Mapping[str, Any], result: Dtype) -> dict[str, Any]:
    """The settings that are flags, with the bound and the rules as a profile."""
    entry = {key: settings[key] for key in (*ACCURACY_KEYS, *RULES) if key in settings}
    if isinstance(ends := entry.get("abs_error_domain"), list | tuple):
        entry["abs_error_domain"] = list(map(str, ends))  # JSON has no inf
    flags = {key: settings[key] for key in FLAGS if key in settings}
    if result.is_a(Kind.WHOLE) and (bounds := [key for key in entry if key in ACCURACY_KEYS]):
        raise Error(f"{bounds[0]} is for a float result, and a result of {result} must be exact")
    profile = flags.get("profile", [])
    if isinstance(profile, Mapping):
        profile = profile.get("rules", [profile])
    if entry and not isinstance(profile, list | tuple):
        raise Error(f"give profile or {next(iter(entry))}, but not both; the profile can hold it")
    return flags | {"profile": [*profile, entry]} if entry else flags


def _keywords_for(profile_line: str) -> str:
    """From "- {select: mish/bf16, max_ulp: 2, subnormals: flush_both}"."""
    pairs = re.findall(r"(\w+): ([^,{}\s]+)", profile_line)
    return ", ".join(
        f"{key}={value if key in ACCURACY_KEYS else json.dumps(value)}"
        for key, value in pairs
        if key != "select"
    )


def _advise(case: Record) -> None:
    """Says the way out in keywords, as the caller has no profile."""
    classes = case.get("classes", [])
    advice = [(fault, ADVICE[fault["cause"]]) for fault in classes if fault["cause"] in ADVICE]
    if keywords := _keywords_for(case.pop("profile_line", "")):
        advice = [(classes[-1], f"If that is intended, give {keywords}.")]
    for fault, sentence in advice:
        before = fault["explanation"]
        fault["explanation"] = f"{before} {sentence}"
        case["explanation"] = case["explanation"].replace(before, fault["explanation"])


def _mark_as_sampled(record: Record) -> None:
    """The runner takes such inputs as open, but they have a right result, which went unchecked."""
    for case in record["cases"]:
        if case.get("checked") and not case["id"].endswith("/layout"):
            case["sampled"] = True
            case.setdefault("unchecked", []).append(f"the inputs where {UNSTABLE}")
    del record["verdict"], record["summary"]


def _finish(result: Result, gaps: Sequence[str], has_hidden_steps: bool) -> Result:
    record, calls = result.record, {}
    for case in result.cases:
        if case.id.endswith("/values") and "zeros would meet" in case.reason:
            raise Error(case.reason)
        _advise(case.record)
        # They cannot be fetched later, when the pack is gone.
        calls[case.id] = WorstCall(case.inputs, case.expected, case.actual, case.wrong)
    record["warnings"] += gaps
    if any(UNSTABLE in gap for gap in gaps):
        _mark_as_sampled(record)
    if has_hidden_steps and any(case.examples for case in result.failures):
        record["warnings"].append(
            "Some steps of the reference could not be followed, as after np.asarray, and were "
            "taken as exact. If an expected value looks wrong, they may overflow or cancel."
        )
    return Result(record, calls)


def check_elementwise(
    kernels: Kernels,
    name: str,
    function: Callable[..., Any],
    dtypes: Sequence[Dtype],
    result_dtype: Dtype | None,
    names: DtypeNames,
    settings: Mapping[str, Any],
    source: str,
) -> Result:
    """`settings` has those of KEYWORDS that were given, and `source` is the call in Python."""
    _check_dtypes(dtypes, result_dtype)
    result = result_dtype or _usual_result(dtypes)
    flags, inline = flags_of({"jobs": 1, **_with_profile(settings, result)})
    domains = _domains(settings.get("domain"), len(dtypes))
    is_default = not re.search(r"\bmax_ulp\b", inline.get("--profile", ""))
    is_default &= "--profile" not in flags
    reference = Reference(function, tuple(dtypes), result, domains, is_default)
    usual = inputs.columns_of(inputs.everyday(reference, 16))
    if any(dtype.is_a(Kind.WHOLE) for dtype in dtypes):
        reference = reference.with_suitable_arguments(usual)

    attributes = {
        "name": name,
        "dense_operands": bool(settings.get("dense_operands")),
        "own_function": OwnFunction(name, len(dtypes), names.id_of(result)),
        REFERENCE: partial(evaluate, reference),
    }
    kernels = replace(kernels, functions={KERNEL: kernels.functions[name]}, attributes=attributes)
    with scratch_folder() as folder:
        fields = {"formats": names.descriptions} if names.descriptions else {}
        gaps = write_cases(folder, name, reference, bool(settings.get("full")), fields)
        run = Run(
            ["--oracle", str(folder), *flags], [], kernels, {"DTCHECK_OWN_FUNCTION": name}, inline
        )
        try:
            found = make_result(run, lambda _: source)
        except Error as error:
            raise Error(re.sub(r"^inline-profile:\d+: ", "", str(error))) from error.__cause__
        return _finish(found, gaps, reference.has_hidden_steps(usual))
