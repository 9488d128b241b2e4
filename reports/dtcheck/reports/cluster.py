"""`dtcheck cluster`: runs shards on the workers of a Dask cluster, and merges them."""

import subprocess
import sys
import tempfile
from pathlib import Path

from . import program
from .errors import CommandError

CONNECT_SECONDS = 30
SHARDS_PER_THREAD = 4  # so that a lost worker loses little, and a slow one delays little


def run_on_cluster(
    scheduler: str, shards: int | None, remote: str, arguments: list[str], output: Path
) -> int:
    """Gives the status of the merged verdict."""
    if not output.absolute().parent.is_dir():
        raise CommandError(f"{output}: its folder does not exist; make it first")
    files = run_shards(scheduler, shards, [remote, "run", *arguments])
    with tempfile.TemporaryDirectory() as folder:
        paths = [Path(folder, f"shard-{index}.json") for index in range(1, len(files) + 1)]
        for path, data in zip(paths, files, strict=True):
            path.write_bytes(data)
        merged = program.call("merge", "--json", output, *paths)
    sys.stdout.write(merged.stdout)
    sys.stderr.write(merged.stderr)
    return merged.returncode


def run_shards(scheduler: str, shards: int | None, command: list[str]) -> list[bytes]:
    try:
        import distributed
    except ImportError:
        raise CommandError("cluster needs Dask; run: pip install 'dtcheck[cluster]'") from None

    # A local function is pickled by value, so a worker needs the program but not this package.
    def run_shard(shard: str) -> tuple[int, str, bytes]:
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder, "shard.json")
            done = subprocess.run(
                [*command[:2], "--shard", shard, "--json", path, *command[2:]],
                stdout=subprocess.DEVNULL,
                stderr=subprocess.PIPE,
                encoding="utf-8",
                errors="replace",
            )
            if done.returncode < 0:
                raise ChildProcessError(f"signal {-done.returncode} ended the program")
            return done.returncode, done.stderr, path.read_bytes() if path.exists() else b""

    try:
        client = distributed.Client(scheduler, timeout=CONNECT_SECONDS)
        client.wait_for_workers(1, timeout=CONNECT_SECONDS)
    except (OSError, ValueError) as error:
        raise CommandError(
            f"{scheduler}: no scheduler with a worker ({error}); start them"
        ) from None
    with client:
        total = shards or SHARDS_PER_THREAD * sum(client.nthreads().values())
        names = [f"{index}/{total}" for index in range(1, total + 1)]
        # The scheduler itself gives a lost worker's shards to the others. `retries` is for a
        # program that was killed while its worker lived on.
        futures = client.map(run_shard, names, pure=False, retries=2)
        files = []
        for name, future in zip(names, futures, strict=True):
            try:
                status, stderr, data = future.result()
            except (OSError, distributed.KilledWorker, distributed.CancelledError) as error:
                raise CommandError(
                    f"shard {name}: {error}; check the workers and --program"
                ) from None
            if not data:
                said = program.last_error(stderr, status)
                of_every_shard = said.startswith(("selector ", "a selector "))
                raise CommandError(said if of_every_shard else f"shard {name}: {said}")
            files.append(data)
        return files
