"""A library's findings, each with the cases that show it and a reproducer that confirms it.

findings/NAME.toml has a `prelude`, perhaps a `note`, a `language` (c++, with flags to `link`, in
which {NAME} is a variable of CMake's cache) and the `select`ors to run, and a table for each
`finding`:

    title    one sentence, which also goes into the reasons in the known-failure list
    select   selectors of the cases; sweeps run apart
    causes   globs of a class's cause, or of one in its `also`. If left out, any wrong values that
             repeat: a crash, an error or a flaky result must be named
    code     after the prelude, sets `got` from the library and `exact` from exact arithmetic
    ends     the signal or exception that stops the code, where that is the finding
    option   the backend's KEY=VALUE, where the cases show it only with that; they then run apart
    varies   true where a run may miss it, as it depends on what memory happens to hold
"""

import os
import re
import signal
import subprocess
import tempfile
import tomllib
from collections.abc import Sequence
from dataclasses import dataclass
from fnmatch import fnmatchcase
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

from dtcheck.oracle.selection import matches

ROOT = Path(__file__).parents[3]
BUILD = Path(os.environ.get("DTCHECK_BUILD", ROOT / "build"))
FOLDER = Path(__file__).parent / "findings"
Case = dict[str, Any]
_UNSTEADY = ("not_repeatable", "stochastic_rounding", "threads")


def departs(case: Case) -> bool:
    """Whether the case fails by the specification alone."""
    return case["status"] in ("failed", "known", "declared")


class Fault(NamedTuple):
    """One class of a case's mismatches, or the departures that a case declares."""

    case: Case
    cause: str
    also: Sequence[str] = ()
    must_be_named: bool = False


def _fault(case: Case, found: dict[str, Any]) -> Fault:
    unsteady = found["cause"] in _UNSTEADY
    return Fault(case, found["cause"], found.get("also", ()), unsteady or "unit" in found)


def _faults_of(case: Case) -> list[Fault]:
    if classes := case.get("classes"):
        return [_fault(case, each) for each in classes]
    declared = ",".join(f"{rule}={value}" for rule, value in case.get("departures", {}).items())
    return [Fault(case, case.get("cause", declared))]


@dataclass(frozen=True, eq=False)
class Finding:
    title: str
    select: Sequence[str]
    code: str
    causes: Sequence[str] = ()
    ends: str = ""
    option: str = ""
    varies: bool = False

    @property
    def flags(self) -> list[str]:
        """What its cases need that the library's own run lacks."""
        sweeps = all(selector.endswith("/sweep") for selector in self.select)
        return ["--option", self.option] * bool(self.option) + ["--full"] * sweeps

    def covered(self, faults: Sequence[Fault]) -> list[bool]:
        """For each fault, whether it shows this finding."""
        selected = set[str]().union(*matches(self.select, (each.case["id"] for each in faults)))
        return [
            fault.case.get("option", "") == self.option
            and fault.case["id"] in selected
            and self._has_cause(fault)
            for fault in faults
        ]

    def _has_cause(self, fault: Fault) -> bool:
        if not self.causes:
            return not fault.must_be_named
        names = (fault.cause, *fault.also)
        return any(fnmatchcase(name, glob) for name in names for glob in self.causes)

    def judge(self, status: int, output: str) -> tuple[bool, str]:
        """From how the reproducer ended: whether the library is wrong, and what happened."""
        if status < 0:
            name = signal.Signals(-status).name
            return name in self.ends.split(), f"dies of {name}"
        if status > 0:
            raised = [end for end in self.ends.split() if f"{end}: " in output]
            return (True, f"raises {raised[0]}") if raised else (False, output[-500:])
        got, exact = output.splitlines()[-2:]
        return got != exact, f"gives `{got}` for `{exact}`"


@dataclass(frozen=True)
class Library:
    name: str
    prelude: str
    findings: list[Finding]
    language: str = "python"
    select: Sequence[str] = ()
    note: str = ""
    link: Sequence[str] = ()

    @staticmethod
    @cache  # a library's versions share its findings
    def load(name: str) -> "Library":
        table = tomllib.loads((FOLDER / f"{name}.toml").read_text())
        findings = [Finding(**entry) for entry in table.pop("finding")]
        return Library(name, findings=findings, **table)

    def attribute(self, cases: Sequence[Case]) -> list[tuple[Fault, Finding | None]]:
        """Each fault of each departing case, in order, with the first finding that covers it."""
        faults = [fault for case in cases if departs(case) for fault in _faults_of(case)]
        covered = {finding: finding.covered(faults) for finding in self.findings}
        return [
            (fault, next((each for each in self.findings if covered[each][index]), None))
            for index, fault in enumerate(faults)
        ]

    def reproduce(self, python: str) -> dict[Finding, tuple[bool, str]]:
        """Runs each reproducer: whether the library is wrong, and what happened."""
        with tempfile.TemporaryDirectory() as folder:
            if self.language == "python":
                endings = self._interpret(python, Path(folder))
            else:
                endings = [self._compile(each.code, Path(folder)) for each in self.findings]
        return {f: f.judge(*ending) for f, ending in zip(self.findings, endings, strict=True)}

    def _interpret(self, python: str, folder: Path) -> list[tuple[int, str]]:
        files = [folder / str(index) for index in range(len(self.findings))]
        for file, finding in zip(files, self.findings, strict=True):
            file.write_text(finding.code)
        command = [python, "-P", str(FOLDER.parent / "forked.py"), self.prelude, *map(str, files)]
        done = subprocess.run(command, cwd=folder, capture_output=True, text=True, timeout=1200)
        if done.returncode:
            raise RuntimeError(f"{python} cannot run the reproducers:\n{done.stderr}")
        return [
            (int(file.with_suffix(".status").read_text()), file.with_suffix(".out").read_text())
            for file in files
        ]

    def _compile(self, code: str, folder: Path) -> tuple[int, str]:
        source = f'{self.prelude}int main() {{\n{code}printf("%.9g\\n%.9g\\n", got, exact);\n}}'
        found = dict(re.findall(r"^(\w+):\w+=(.*)", (BUILD / "CMakeCache.txt").read_text(), re.M))
        compiler = ["c++", "-xc++", "-", *(f.format_map(found) for f in self.link), "-o", "main"]
        subprocess.run(compiler, input=source, text=True, cwd=folder, check=True)
        done = subprocess.run([folder / "main"], capture_output=True, text=True, timeout=600)
        return done.returncode, done.stderr if done.returncode else done.stdout
