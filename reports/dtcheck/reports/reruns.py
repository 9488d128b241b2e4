"""Times kernels that look slower again, through `dtcheck bench`."""

import tempfile
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from . import program
from .errors import CommandError
from .reading import read_run
from .runs import Benchmarks
from .slowdowns import Rerun, Timings, timings

REPETITIONS = 10


@dataclass(frozen=True)
class Confirmation:
    """The backends to rerun, and further arguments for `dtcheck bench`."""

    backend: str
    old_backend: str | None
    arguments: list[str]

    def new_build(self, new: Benchmarks) -> Rerun:
        return partial(self.time_again, self.backend, new)

    def old_build(self, old: Benchmarks, new: Benchmarks) -> Rerun | None:
        """None where no build is named, or none was kept for the old run's commit."""
        if self.old_backend is None:
            return None
        backend = self.old_backend.replace("{commit}", old.commit.replace("/", "_"))
        if backend != self.old_backend and not Path(backend).exists():
            return None
        return partial(self.time_again, backend, new)

    def time_again(self, backend: str, like: Benchmarks, names: list[str]) -> Timings:
        kernels = [kernel for kernel in like.kernels if kernel.id in names]
        flags = ["--backend", backend, "--repetitions", str(REPETITIONS), *self.arguments]
        flags += ["--threads", like.threads] if like.threads else []
        timed: Timings = {}
        selectors: dict[tuple[str, ...], list[str]] = {}
        for kernel in sorted(kernels, key=lambda kernel: kernel.elements):
            selectors.setdefault(kernel.flags, []).append(kernel.selector)
        for size, selected in selectors.items():
            with tempfile.TemporaryDirectory() as folder:
                path = Path(folder, "rerun.json")
                program.call("bench", *flags, *size, "--json", path, *selected)
                run = read_run(path)
            if not isinstance(run, Benchmarks) or run.backend.name != like.backend.name:
                raise CommandError(
                    f"{backend}: is the backend {run.backend.name!r}, but the benchmarks are of "
                    f"{like.backend.name!r}; name that backend"
                )
            for kernel in run.kernels:
                if kernel.id in names and not kernel.timed:
                    raise CommandError(
                        f"{backend}: {kernel.id} is {kernel.state} in the rerun ({kernel.why}); "
                        "after --, give the flags of the first run"
                    )
            for name, (first, again) in like.unlike(run).items():
                # The rerun is of the backend that made the unmarked time, and shows what that was.
                if (first, again) != ("is unmarked", "includes the adapter"):
                    raise CommandError(
                        f"{backend}: the time of {name} {again} in the rerun, but the first "
                        f"{first}; name a build that is timed in that way, or leave out the reruns"
                    )
            timed |= timings(run)
        if missing := [name for name in names if name not in timed]:
            raise CommandError(f"{backend}: did not time {missing[0]}; name the build that did")
        return timed
