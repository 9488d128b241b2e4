"""Runs dtcheck on one version of a library, and keeps the results for the next time."""

import hashlib
import json
import os
import subprocess
import sys
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from dtcheck.oracle.selection import matches

Results = dict[str, Any]


@dataclass(frozen=True)
class Runs:
    build: Path
    name: str
    python: str
    resume: bool = False
    again: Sequence[str] = ()  # selectors of the kept cases that run all the same

    def __call__(self, *arguments: str) -> Results:
        key = hashlib.sha256(repr((self.python, arguments)).encode()).hexdigest()[:8]
        path = self.build / f"scoreboard/{self.name}-{key}.json"
        kept: Results = json.loads(path.read_text()) if self.resume and path.exists() else {}
        if not kept.get("complete"):
            return self._run(path, arguments)
        ids = set[str]().union(*matches(self.again, (case["id"] for case in kept["cases"])))
        if ids:
            option = arguments[:2] if arguments[:1] == ("--option",) else ()
            flags = [*option, *(["--full"] if "--full" in arguments else [])]
            fresh = self._run(path.with_suffix(".again"), [*flags, *sorted(ids)])
            by_id = {case["id"]: case for case in fresh["cases"]}
            kept["cases"] = [by_id.get(case["id"], case) for case in kept["cases"]]
            path.write_text(json.dumps(kept))
        return kept

    def _run(self, path: Path, arguments: Sequence[str]) -> Results:
        print(f"running {self.name} in {self.python}", flush=True)
        path.parent.mkdir(parents=True, exist_ok=True)
        path.unlink(missing_ok=True)
        flags = ["--backend", self.name, "--profile", self.name, "--json", str(path)]
        flags += ["--threads", "2", "--timeout", "600"]  # JAX compiles hundreds of times in a case
        done = subprocess.run(
            [self.build / "bin/dtcheck", "run", *flags, *arguments],
            # An idle thread that spins would take its core from the other workers.
            env={"OMP_WAIT_POLICY": "passive", **os.environ, "DTCHECK_PYTHON": self.python},
            stdout=subprocess.DEVNULL,
        )
        results: Results = json.loads(path.read_text()) if path.exists() else {}
        # The status is also 2 when the library has none of the cases.
        if done.returncode not in (0, 1) and not results.get("complete"):
            sys.exit(2)
        return results
