"""Numbers as people read them, and users' text made safe for where it goes."""

import re
from collections import Counter
from collections.abc import Callable, Sequence

from .errors import printable
from .runs import Case, Example, Fault, Run

# Markup, with what GitHub turns into links, mentions, emoji and mathematics.
MARKDOWN = re.compile(r"[\\`*_\[\]<>&|~#!$@:]|(?<=www)\.|^[-+=]|(?<=\d)[.)](?= )")

MOST_ULPS = 9999  # past this, a count of ulps says less than an example does


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def listing(names: Sequence[str], most: int) -> str:
    rest = len(names) - most
    return ", ".join(names[:most]) + f" and {rest:,} more" * (rest > 0)


def shorten(text: str, most: int = 32) -> str:
    """Keeps both ends, since paths and host names often differ at just one."""
    return text if len(text) <= most else f"{text[: most // 2]}…{text[1 - most // 2 :]}"


def kernel_name(name: str) -> str:
    """With a space before its shape, scales and layout, where a line may then break."""
    return re.sub(r"/(?=(shape|scales|layout):)", " ", name)


def labels(runs: Sequence[Run], name: Callable[[Run], str] = lambda run: run.title) -> list[str]:
    """A name for each run, with as much detail as it takes to tell them apart."""
    details = [
        (run.backend.device, run.setting, run.backend.version, run.commit[:10], f"run {number}")
        for number, run in enumerate(runs, 1)
    ]
    names = list(map(name, runs))
    for whole in zip(*details, strict=True):
        column = [shorten(detail, 60) for detail in whole]
        variants = Counter(each for each, _ in set(zip(names, column, strict=True)))
        names = [
            f"{each}, {detail}" if variants[each] > 1 and detail else each
            for each, detail in zip(names, column, strict=True)
        ]
    return names


def worst_error(fault: Fault) -> str:
    if fault.worst_ulps > MOST_ULPS:
        return "some far off"
    return f"up to {fault.worst_ulps:,} ulp off" if fault.worst_ulps else ""


def extent(fault: Fault) -> str:
    """Such as "12 wrong, up to 3 ulp off, 2 with NaN or inf on one side"."""
    parts = [
        fault.wrong
        and (count(fault.wrong, "call") if fault.unit == "calls" else f"{fault.wrong:,} wrong"),
        worst_error(fault),
        fault.nans and f"{fault.nans:,} with NaN or inf on one side",
        fault.varies and "varying from call to call",
    ]
    return ", ".join(part for part in parts if part)


def fault_text(fault: Fault) -> str:
    return ": ".join(filter(None, [fault.cause, extent(fault)]))


def example_text(example: Example) -> str:
    gives = f"{', '.join(example.inputs)} gives {example.actual}".lstrip()
    place = "; ".join(filter(None, [example.where, example.context]))
    return f"{gives}; expected {example.expected}" + f" ({place})" * bool(place)


def figure(value: float) -> str:
    """Three significant digits, and never an exponent for a large value."""
    return f"{value:,.0f}" if value >= 99.95 else f"{value:#.3g}"


def ulps(error: float) -> str:
    return f"{error:,.3f}" if error < 1000 else f"{error:.3g}"


def largest_error(case: Case) -> str:
    inputs = ", ".join(map(str, case.max_ulp_input))
    return f"{ulps(case.max_ulp or 0)} ulp" + f" at {inputs}" * bool(inputs)


def giga(value: float) -> str:
    return figure(value / 1e9)


def ratio(value: float) -> str:
    return (f"{value:#.2g}" if value < 0.995 else figure(max(value, 1))) + "\N{MULTIPLICATION SIGN}"


def scale_for(rate: float) -> tuple[float, str]:
    """A divisor and its prefix. Most speeds get G, so that rows can be compared at sight."""
    scales = (1e9, "G"), (1e6, "M"), (1e3, "k")
    return next((scale for scale in scales if rate >= scale[0] / 100), (1, ""))


def short_count(number: float) -> str:
    """Such as 64Ki or 1.5M."""
    base, suffix = (1000, "") if number % 1024 else (1024, "i")
    for prefix in "", "K", "M":
        if number < base:
            return f"{number:.4g}{prefix}{suffix if prefix else ''}"
        number /= base
    return f"{number:.4g}G{suffix}"


def percent(share: float) -> str:
    return f"{share:.1%}" if share < 0.095 else f"{share:.0%}"


def byte_size(size: float) -> str:
    for unit in ("B", "KiB", "MiB"):
        if size < 1024:
            return f"{round(size, 1):.4g} {unit}"
        size /= 1024
    return f"{size:.4g} GiB"


def markdown_text(value: object) -> str:
    return MARKDOWN.sub(lambda match: f"\\{match[0]}", printable(str(value)).strip())


def markdown_code(text: str) -> str:
    """A code span, fenced by more backticks than the text has in a row. Not for table cells."""
    fence = "`" * (1 + max(map(len, re.findall("`+", text)), default=0))
    padding = " " if "`" in text or not text else ""
    return f"{fence}{padding}{printable(text)}{padding}{fence}"


def spreadsheet_text(text: str) -> str:
    """A spreadsheet runs a cell that starts like a formula, unless an apostrophe leads."""
    line = printable(text)
    return f"'{line}" if line.lstrip().startswith(("=", "+", "-", "@")) else line
