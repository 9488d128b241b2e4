"""What every section shares: the backend, its peers, and the sizes of the run."""

import re
from collections.abc import Collection, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, replace
from fnmatch import fnmatchcase
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path
from types import ModuleType

import ml_dtypes
import numpy as np

from peers import isa, numpy_peer
from peers.plugin import Plugin, builtin_path
from peers.race import IN_STEPS, Contender, Result, race
from peers.workloads import CannotRun, Workload, Workloads

COPY = "copy"


@dataclass
class Sizes:
    """The goals' own sizes. Only tests make them smaller."""

    in_cache: int = 2**16
    in_memory: int = 2**26
    on_device: int = 2**28
    scaling: tuple[int, ...] = tuple(2**power for power in range(23, 28))
    round_seconds: float = 0.002
    brief_round: float = 0.0002  # where there are thousands of rows
    square_side: int = 1024
    vector_side: int = 4096
    trial_side: int = 256


@dataclass
class Row:
    """One kernel's results by contender. One that lacks the kernel is absent."""

    id: str
    elements: int
    bytes: int
    results: dict[str, Result]


def _ggml_of(build: Path) -> Path | None:
    """The folder of the libraries that the build found for the ggml backend."""
    cache = build / "CMakeCache.txt"
    text = cache.read_text(errors="replace") if cache.exists() else ""
    found = re.search(r"^GGML_BASE_LIBRARY:\w+=(.*)$", text, re.MULTILINE)
    return Path(found[1]).parent if found and Path(found[1]).is_file() else None


class Session:
    def __init__(
        self,
        build: Path,
        backend: str,
        options: list[str],
        rounds: int,
        sizes: Sizes,
        only: Sequence[str] = (),
        onednn: Path | None = None,
        ggml: Path | None = None,
        sample: int | None = None,
        below: float | None = None,
    ) -> None:
        self.sample, self.below = sample, below
        self.build, self.backend, self.options = build, backend, options
        self.rounds, self.sizes, self.only = rounds, sizes, only
        self.ggml = ggml or _ggml_of(build)
        self.workloads = Workloads(build)
        self.torch: ModuleType | None = None
        if find_spec("torch"):
            self.torch = import_module("peers.torch_peer")
        path = Path(backend) if Path(backend).suffix else builtin_path(build, backend)
        self.ours = Plugin(path, options, self.workloads)
        if self.torch and self.ours.on_device and not self.torch.sees_gpu():
            self.torch = None
        self._plugins = [self.ours]
        if onednn is None and builtin_path(build, "onednn").exists():
            onednn = builtin_path(build, "onednn")
        if onednn and self.ours.name != "onednn" and not self.ours.on_device:
            self._plugins.append(Plugin(onednn, [], self.workloads))

    def libraries(self) -> str:
        names = [f"numpy {np.__version__} ({isa.of_numpy()})", f"ml_dtypes {ml_dtypes.__version__}"]
        names += [f"PyTorch {self.torch.version()}"] if self.torch else []
        names += [f"{peer.name} {peer.version} ({peer.device})" for peer in self._plugins[1:]]
        return ", ".join(names)

    def pick(self, names: Sequence[str]) -> list[str]:
        """The rows of a section that `--only` names; without it, all of them."""
        for glob in self.only:
            if not any(fnmatchcase(name, glob) for name in names):
                raise CannotRun(f'--only "{glob}" matches no row, such as "{names[-1]}"')
        return [name for name in names if any(fnmatchcase(name, glob) for glob in self.only or "*")]

    def absent_peers(self) -> list[str]:
        has_onednn = any(plugin.name == "onednn" for plugin in self._plugins)
        return ["PyTorch"] * (not self.torch) + ["oneDNN"] * (not has_onednn)

    def set_threads(self, count: int) -> None:
        for plugin in self._plugins:
            plugin.set_threads(count)
        if self.torch:
            self.torch.set_threads(count)

    def _contenders(self, workload: Workload, peers: bool, cleanup: ExitStack) -> list[Contender]:
        plugins = self._plugins if peers else [self.ours]
        found = [each for plugin in plugins if (each := plugin.contender(workload, cleanup))]
        return found + (self.library_peers(workload) if peers else [])

    def library_peers(self, workload: Workload) -> list[Contender]:
        if workload.op == "scaled_matmul":
            forms = import_module("peers.torch_products").contenders(workload) if self.torch else []
            return [replace(each, form=IN_STEPS * ("," in each.form)) for each in forms]
        found = [] if self.ours.on_device else numpy_peer.contenders(workload)
        if self.torch:
            found += self.torch.contenders(workload, "cuda" if self.ours.on_device else "cpu")
        return found

    def product_peers(
        self, workload: Workload, cleanup: ExitStack, left_out: Collection[tuple[str, str]] = ()
    ) -> list[Contender]:
        """`left_out` has the name and the form of each contender that is not to be called."""
        plugins = [plugin for plugin in self._plugins[1:] if (plugin.name, "") not in left_out]
        found = [each for plugin in plugins if (each := plugin.contender(workload, cleanup))]
        if self.torch:
            found += import_module("peers.torch_products").contenders(workload)
        return [each for each in found if (each.name, each.form) not in left_out]

    def _copy(self, size: int, threads: int, cleanup: ExitStack) -> Contender:
        if self.ours.on_device:
            return Contender(COPY, self.ours.device_copy(size, cleanup))
        return Contender(COPY, self.workloads.copier(size, threads))

    def is_wrong(self, workload: Workload, contender: Contender) -> bool:
        if not contender.produce:
            return False
        self.workloads.reset(workload)
        contender.produce()
        return not self.workloads.is_right(workload)

    def measure(
        self,
        id: str,
        elements: int,
        *,
        threads: int = 1,
        peers: bool = False,
        copy: bool = False,
        brevity: int = 1,
    ) -> Row:
        """Checks each contender's output, then races them. Of a peer's forms the fastest stands."""
        self.set_threads(threads)
        workload = self.workloads.make(id, elements)
        with ExitStack() as cleanup, np.errstate(all="ignore"):
            field = self._contenders(workload, peers, cleanup)
            field += [self._copy(workload.bytes, threads, cleanup)] if copy else []
            wrong = [self.is_wrong(workload, contender) for contender in field]
            timers = (contender.timer for contender in field)
            seconds = race(timers, self.rounds, self.sizes.round_seconds / brevity)
        results: dict[str, Result] = {}
        for contender, result in zip(field, map(Result, seconds, wrong), strict=True):
            if contender.name not in results or result.seconds < results[contender.name].seconds:
                results[contender.name] = result
        return Row(id, workload.elements, workload.bytes, results)

    def measure_sizes(self, id: str, sizes: tuple[int, ...]) -> list[Row]:
        """The backend alone. The sizes race each other, so that a busy spell slows them alike."""
        self.set_threads(1)
        workloads = [self.workloads.make(id, size) for size in sizes]
        rows = [Row(id, workload.elements, workload.bytes, {}) for workload in workloads]
        with ExitStack() as cleanup:
            field = [
                (row, contender.timer, self.is_wrong(workload, contender))
                for row, workload in zip(rows, workloads, strict=True)
                if (contender := self.ours.contender(workload, cleanup))
            ]
            seconds = race((timer for _, timer, _ in field), self.rounds, self.sizes.round_seconds)
        for (row, _, wrong), time in zip(field, seconds, strict=True):
            row.results[self.ours.name] = Result(time, wrong)
        return rows
