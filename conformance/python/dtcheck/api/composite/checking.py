"""Reads the keywords of a check with `shapes`, and runs it."""

import math
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from dtcheck.api.composite import exploring
from dtcheck.api.composite.arguments import Argument, describe_arguments, widen
from dtcheck.api.composite.calling import Kernel
from dtcheck.api.composite.diagnosis import diagnose
from dtcheck.api.composite.precision import working_precision
from dtcheck.api.composite.recording import make_result
from dtcheck.api.composite.reference import Outputs, Reference
from dtcheck.api.composite.running import Check
from dtcheck.api.composite.subject import Subject
from dtcheck.api.dtype_names import DtypeNames
from dtcheck.api.errors import Error
from dtcheck.api.kernel_process import KernelProcess
from dtcheck.api.kernels import Kernels
from dtcheck.api.results import Result
from dtcheck.oracle.dtypes import F32, Dtype, Kind


def _subject(
    kernel: Kernel,
    reference: Reference,
    arguments: list[Argument],
    intermediates: Dtype | None,
    seed: int,
) -> tuple[Subject, Outputs]:
    arguments = exploring.find_domains(arguments, reference, seed)
    random = np.random.default_rng([seed, 0])
    inputs = [argument.draw(random) for argument in arguments]
    expected = reference([widen(x, each) for x, each in zip(inputs, arguments, strict=True)])
    declared = kernel.results
    if declared is not None and len(declared) != len(expected):
        raise Error(f"the reference has {len(expected)} outputs, but {len(declared)} result dtypes")
    if declared is None:
        kernel.learn_results(inputs, expected)
    results = kernel.results or [F32] * len(expected)
    longest = max((n for each in (*inputs, *expected) for n in each.shape), default=1)
    per_output = max(x.size for x in arguments) // max(min(y.size for y in expected), 1)
    terms = max(min(longest, 4096), per_output)
    precision = working_precision([x.dtype for x in arguments], results, intermediates, terms)
    arguments = exploring.find_scales(arguments, reference, seed, precision.largest)
    arguments = exploring.find_symmetries(arguments, reference, seed)
    selects = exploring.selects(arguments, reference, seed)
    noise = exploring.has_telling_noise(arguments, reference, seed)
    axes = exploring.position_axes(arguments, reference, precision, seed)
    return Subject(reference, arguments, precision, results, axes, selects, noise, seed), expected


def _narrower_result(subject: Subject) -> list[str]:
    """The kernel's own choice of dtype then widens its allowance, which must not go unseen."""
    least = min((x.dtype.precision for x in subject.arguments if x.is_float), default=0)
    return [
        f"the kernel returns {dtype} from wider inputs, and is held only to the precision of "
        f"{dtype}; give result_dtype= to say which dtype it must return"
        for dtype in dict.fromkeys(subject.results)
        if dtype.is_a(Kind.FLOATS) and dtype.precision < least
    ]


def check_composite(
    kernels: Kernels,
    name: str,
    dtypes: Sequence[Dtype],
    names: DtypeNames,
    given: Mapping[str, Any],
    source: str,
) -> Result:
    """Checks `kernels.functions[name]`. `given` has the keywords of `check_function`."""
    arguments = describe_arguments(
        dtypes, given["shapes"], given.get("domain"), given.get("inputs")
    )
    declared = given.get("result_dtype", [])
    results = [
        names.find(x) for x in (declared if isinstance(declared, list | tuple) else [declared])
    ]
    working = names.find(given["intermediates"]) if "intermediates" in given else None
    if working and not working.is_a(Kind.FLOAT | Kind.SMALL_FLOAT):
        raise Error(f"intermediates is {working}; give a float dtype")
    seed = given.get("seed", 0)
    if not isinstance(seed, int | np.integer) or seed < 0:
        raise Error(f"seed is {seed!r}; give a whole number, 0 or more")
    reference = Reference(given["reference"])
    with KernelProcess(kernels, given.get("timeout")) as process, np.errstate(all="ignore"):
        kernel = Kernel(process, name, [dtype.part for dtype in results] or None)
        subject, expected = _subject(kernel, reference, arguments, working, int(seed))
        check = Check(kernel, subject)
        if not results:
            check.warnings += _narrower_result(subject)
        # A small output needs more calls before its errors show a trend.
        check.run(draws=max(4, min(16, math.ceil(1024 / max(expected[0].size, 1)))))
        diagnoses = diagnose(check.failed, check.normal, check.trend, check.experiments)
        backend = {"name": name, "device": str(kernels.device or "")}
        return make_result(backend, subject, check, diagnoses, source)
