"""A conformance run and a benchmark run, as docs/formats.md describes them."""

import math
import shlex
from collections import Counter
from collections.abc import Iterable
from datetime import datetime
from statistics import median
from typing import Annotated, Literal

from msgspec import Meta, Struct

Status = Literal["failed", "known", "declared", "passed", "skipped"]
STATUSES: tuple[Status, ...] = ("failed", "known", "declared", "passed", "skipped")  # worst first
FAILING = ("failed", "known")
# `run --strict` fails what was not checked.
STRICT_CAUSES = ("skipped", "declined", "layouts_unchecked")
LABEL_WIDTH = 13  # of a row of the program's summary
PRODUCTS = ("matmul", "scaled_matmul", "block_matmul")
# A file of benchmarks with no `language` has only its backend's name to tell by.
BUILT_IN_BACKENDS = ("cpu", "cuda", "ggml", "mps", "onednn", "reference")
STOCK_ADAPTERS = ("array_api", "jax", "mlx", "numpy", "onnxruntime", "torch", "torchao")
# What a kernel's time covers, in the words of a message.
Method = Literal["includes the adapter", "is of a prepared call", "is of a plugin", "is unmarked"]
Count = Annotated[int, Meta(ge=0)]
Size = Annotated[float, Meta(ge=0)]


class Machine(Struct):
    name: str = ""
    cpu: str = ""
    os: str = ""
    arch: str = ""


class Backend(Struct):
    name: str
    version: str = ""
    device: str = ""
    evidence: str = "native"
    options: list[str] = []


class Run(Struct, kw_only=True):
    """The fields that both kinds of run have."""

    backend: Backend
    machine: Machine
    started: datetime
    commit: str = ""

    @property
    def title(self) -> str:
        return f"{self.backend.name} on {self.machine.name or 'an unnamed machine'}"

    @property
    def setting(self) -> str:
        """What sets this run apart from others of its backend and machine."""
        raise NotImplementedError

    @property
    def setting_parts(self) -> dict[str, str]:
        """The setting by name, spelt the same way for runs that do the same work."""
        raise NotImplementedError

    @property
    def ran(self) -> bool:
        """Whether the backend took any case or kernel."""
        raise NotImplementedError


class Example(Struct, omit_defaults=True):
    inputs: list[str] = []
    expected: str = ""
    actual: str = ""
    where: str = ""
    context: str = ""


class Fault(Struct, omit_defaults=True, gc=False):
    """One of a case's `classes`: the mismatches, or the calls, that share a cause."""

    cause: str
    wrong: Count = 0
    unit: str = ""
    worst_ulps: Count = 0
    nans: Count = 0
    varies: bool = False
    also: list[str] = []
    explanation: str = ""
    examples: list[Example] = []


class Accumulation(Struct, omit_defaults=True, gc=False):
    """What a probe found at one size of call."""

    calls: str = ""
    fit: str = ""
    model: str = ""
    fraction_bits: Count = 0
    summary: str = ""
    explanation: str = ""


class Bin(Struct, array_like=True, gc=False):
    """The largest error over a range of inputs, and its bound there, both in ulps."""

    low: float
    high: float
    max_ulp: Size
    bound: Size


class Accuracy(Struct, omit_defaults=True, gc=False):
    measured: Count = 0
    correctly_rounded: Count = 0
    not_finite: Count = 0
    bound_used: Size = 0
    inputs: str = "some"
    bins: list[Bin] = []


class Case(Struct, omit_defaults=True, gc=False):
    id: str
    status: Status
    reason: str = ""
    checked: Count = 0
    wrong: Count = 0
    skipped_calls: Count = 0
    choices: dict[str, str] = {}
    departures: dict[str, str] = {}
    open: dict[str, str] = {}
    cause: str = ""
    also: list[str] = []
    explanation: str = ""
    profile_line: str = ""
    examples: list[Example] = []
    reproduce: str = ""
    eval: str = ""
    mended: bool = False
    sampled: bool = False
    dtypes: list[str] = []
    classes: list[Fault] = []
    former_cause: str = ""
    unpinned: bool = False
    unchecked: list[str] = []
    machine_limit: bool = False
    varies_with_threads: bool = False
    layouts_unchecked: bool = False
    accumulation: list[Accumulation] = []
    max_ulp: Size | None = None
    max_ulp_input: list[float | str] = []
    accuracy: Accuracy | None = None
    derivation: str = ""

    @property
    def faults(self) -> list[Fault]:
        """Worst first. A failure from release 0.1.0 has no classes, and counts as one fault."""
        if self.classes or self.status not in FAILING:
            return self.classes
        only = Fault(self.cause or "unknown", self.wrong, also=self.also, examples=self.examples)
        only.explanation = self.explanation
        return [only]

    @property
    def skipped(self) -> bool:
        return self.status == "skipped" or self.cause == "skipped"

    @property
    def ran(self) -> bool:
        """Release 0.1.0 passes a case whose calls were all declined, if one of them was empty."""
        declined_all = self.skipped_calls and not self.checked and self.status not in FAILING
        return not (self.skipped or declined_all)

    @property
    def whole(self) -> bool:
        """Whether all of it was checked."""
        return not (self.skipped or self.skipped_calls or self.sampled or self.unchecked)

    @property
    def cut_short(self) -> bool:
        """Whether a part went unchecked that was not declined, sampled or a layout."""
        other_reasons = len(self.unchecked) > self.layouts_unchecked
        return other_reasons and not (self.skipped or self.skipped_calls or self.sampled)


class Finding(Struct):
    cause: str
    explanation: str = ""
    cases: list[str] = []


class Promotion(Struct):
    nearest: str = ""
    compared: Count = 0
    differing: Count = 0
    differences: list[str] = []
    table: dict[str, dict[str, str]] = {}


class Unchecked(Struct):
    skipped: Count = 0
    declined_calls: Count = 0
    sampled: Count = 0
    layouts: Count = 0


class Shard(Struct):
    index: int = 1
    count: int = 1


class Format(Struct):
    """A format of the user's own."""

    name: str
    exponent_bits: Count = 0
    mantissa_bits: Count = 0
    bias: int = 0
    specials: str = ""
    signed: bool = True
    zero: bool = True

    @property
    def layout(self) -> str:
        fields = f"E{self.exponent_bits}M{self.mantissa_bits}, bias {self.bias}, {self.specials}"
        return fields + ", unsigned" * (not self.signed) + ", no zero" * (not self.zero)


class Results(Run, kw_only=True):
    cases: list[Case]
    verdict: str
    complete: bool = True
    command: str = ""
    no_command: bool = False
    oracle: str = ""
    profile: str = ""
    known: str = ""
    selectors: list[str] = []
    full: bool = False
    shard: Shard | None = None
    findings: list[Finding] = []
    promotion: Promotion | None = None
    warnings: list[str] = []
    partial_pack: bool = False
    strict: bool = False
    unchecked: Unchecked | None = None
    formats: list[Format] = []

    @property
    def format_lines(self) -> list[str]:
        return [f"{each.name} is {each.layout}" for each in self.formats]

    @property
    def first_release(self) -> bool:
        """Whether release 0.1.0 wrote it. Later ones make more calls in some cases."""
        return self.unchecked is None

    @property
    def setting(self) -> str:
        return " ".join([*self.backend.options, *["--full"] * self.full, *self.selectors])

    @property
    def setting_parts(self) -> dict[str, str]:
        # The order of two options matters only if they have the same key.
        options = sorted(self.backend.options, key=lambda option: option.partition("=")[0])
        return {
            "options": shlex.join(options),
            "selectors": " ".join(sorted({selector.lower() for selector in self.selectors})),
            "use of --full": "yes" if self.full else "no",
        }

    @property
    def ran(self) -> bool:
        return any(case.ran for case in self.cases)

    @property
    def rerun(self) -> str:
        """The command that runs a case of this run again, without the case's id; or nothing."""
        if self.no_command:
            return ""
        options = [word for option in self.backend.options for word in ("--option", option)]
        profile = ["--profile", self.profile] if self.profile else []
        words = ["--backend", self.backend.name, *options, *profile, *["--full"] * self.full]
        return self.command or shlex.join(["dtcheck", "run", *words])

    def counts(self) -> dict[Status, int]:
        return count_statuses(self.cases)


class Kernel(Struct, gc=False):
    """One benchmark at one size. `rates` holds the items per second of each repetition."""

    id: str
    rates: list[float]
    bytes_per_item: float = 0
    bytes: int = 0  # that one call reads and writes
    wrong: bool = False
    problem: Literal["", "error", "declined", "suspect"] = ""
    message: str = ""  # what went wrong, or a plain Google Benchmark file's label
    includes_adapter: bool = False  # its time has a Python backend's wrapping and copying in it

    @property
    def state(self) -> Literal["failed", "declined", "suspect", "timed"]:
        if self.wrong or self.problem == "error":
            return "failed"
        return self.problem or "timed"

    @property
    def timed(self) -> bool:
        """Whether its rates are a speed. Any other kernel may have none."""
        return self.state == "timed"

    @property
    def why(self) -> str:
        """Why it is not timed."""
        if self.wrong:
            return "its output is wrong" + f": {self.message}" * bool(self.message)
        return "" if self.timed else self.message or "no reason was given"

    @property
    def selector(self) -> str:
        """`op/dtype[/dtype]`, which the ids of the kernel's conformance cases start with."""
        return self.id.partition("/elements:")[0]

    @property
    def elements(self) -> int:
        digits = self.id.partition("/elements:")[2].partition("/")[0]
        return int(digits) if digits.isdecimal() else 0

    @property
    def _named(self) -> dict[str, str]:
        parts = (part.partition(":") for part in self.id.partition("/elements:")[2].split("/"))
        return {key: value for key, _, value in parts if key in ("shape", "scales", "layout")}

    @property
    def shape(self) -> str:
        """A product's named shape, or extents such as `512x768`; empty for the usual one."""
        return self._named.get("shape", "")

    @property
    def layout(self) -> str:
        return self._named.get("layout", "dense")

    @property
    def variant(self) -> tuple[str, ...]:
        """The flags of `dtcheck bench` that give it its shape, its scales and its layout."""
        return tuple(word for key, value in self._named.items() for word in (f"--{key}", value))

    @property
    def flags(self) -> tuple[str, ...]:
        """Those that time it again. Extents give the size themselves."""
        size = () if self.shape[:1].isdecimal() else ("--elements", str(self.elements))
        # A name leaves `square` out, though it is not the default of this operation.
        is_square = operation(self.id) == "block_matmul" and not self.shape
        return *size, *("--shape", "square") * is_square, *self.variant

    @property
    def operations_per_second(self) -> float | None:
        """Of a product that has rates, whose multiply-adds count as two operations each."""
        is_product = self.elements and operation(self.id) in PRODUCTS
        return 2 * self.rate if is_product and self.rates else None

    @property
    def rate(self) -> float:
        return median(self.rates)


class Benchmarks(Run, kw_only=True):
    """`copies` maps the bytes that a memory copy moves to each repetition's bytes per second."""

    kernels: list[Kernel]
    copies: dict[int, list[float]]
    transfers: dict[str, list[float]] = {}  # to and from a device, by name
    threads: str = ""
    language: str = ""  # of the backend, "c" or "python"; files from before `prepare_bench` lack it
    has_fastest_copy: bool = False  # of several ways; older files timed `memcpy` alone

    def label_unmarked(self) -> None:
        """An older file does not say what its times include, but a stock adapter's name does."""
        if not self.language and self.threads and self.backend.name in STOCK_ADAPTERS:
            for kernel in self.kernels:
                kernel.includes_adapter = True

    def method_of(self, kernel: Kernel) -> Method:
        """An unmarked time is a plugin's, or includes the adapter of a user's Python backend."""
        if kernel.includes_adapter:
            return "includes the adapter"
        if self.language == "python":
            return "is of a prepared call"
        is_known = self.language or not self.threads or self.backend.name in BUILT_IN_BACKENDS
        return "is of a plugin" if is_known else "is unmarked"

    def unlike(self, other: "Benchmarks") -> dict[str, tuple[Method, Method]]:
        """The kernels that both timed, but in ways that cannot be compared; this run's is first."""
        theirs = {kernel.id: other.method_of(kernel) for kernel in other.timed_kernels}
        ours = {kernel.id: self.method_of(kernel) for kernel in self.timed_kernels}
        pairs = {name: (ours[name], theirs[name]) for name in ours if name in theirs}
        return {name: pair for name, pair in pairs.items() if not are_comparable(*pair)}

    @property
    def setting(self) -> str:
        return f"--threads {self.threads}" if self.threads else ""

    @property
    def setting_parts(self) -> dict[str, str]:
        return {"threads": self.threads}

    @property
    def ran(self) -> bool:
        return any(kernel.state != "declined" for kernel in self.kernels)

    @property
    def timed_kernels(self) -> list[Kernel]:
        return [kernel for kernel in self.kernels if kernel.timed]

    def pool(self, other: "Benchmarks") -> None:
        """Adds the repetitions that `other` has of this run's kernels and copies."""
        rates = {kernel.id: kernel.rates for kernel in other.timed_kernels}
        unlike = self.unlike(other)
        for kernel in self.timed_kernels:
            kernel.rates += [] if kernel.id in unlike else rates.get(kernel.id, [])
        for size, copies in self.copies.items():
            if other.has_fastest_copy == self.has_fastest_copy:
                copies += other.copies.get(size, [])

    def copy_beside(self, kernel: Kernel) -> list[float]:
        """The repetitions of the copy that is nearest in size, and so in the cache it fits."""
        if not self.copies or not kernel.bytes:
            return []
        if kernel.bytes in self.copies:
            return self.copies[kernel.bytes]
        return self.copies[min(self.copies, key=lambda size: abs(math.log(size / kernel.bytes)))]


def are_comparable(a: Method, b: Method) -> bool:
    """An unmarked time is taken for a plugin's only beside one, as in a C backend's history."""
    return a == b or ("is of a plugin" in (a, b) and "includes the adapter" not in (a, b))


def kind_of(run: Run) -> str:
    return "results" if isinstance(run, Results) else "benchmarks"


def operation(name: str) -> str:
    """The operation in a case's id or a kernel's."""
    return name.partition("/")[0]


def count_statuses(cases: Iterable[Case]) -> dict[Status, int]:
    counts = Counter(case.status for case in cases)
    return {status: counts[status] for status in STATUSES}
