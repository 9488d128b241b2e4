"""The `dtcheck oracle` command."""

import argparse
import os
import shutil
import sys
from collections.abc import Callable
from pathlib import Path
from typing import NoReturn

from .errors import OracleError, exit_status_of, require_room_for_numpy
from .formats_cache import open_cache
from .parallel import use_one_blas_thread
from .provide import print_path

EXAMPLES = """examples:
  dtcheck oracle                       make the cached pack if need be, and print its folder
  dtcheck oracle --out pack            write a pack for `dtcheck run --oracle pack`
  dtcheck oracle --out pack cast/f32   write a pack of some cases
  dtcheck oracle --formats F ...       add the cases of float formats of your own
  dtcheck oracle export --help         write cases as .npy or hex files
"""
EXPORT_EXAMPLES = """examples:
  dtcheck oracle export --to vectors cast/f32/bf16
  dtcheck oracle export --to vectors --format hex 'add/f8*' matmul/i8/i8/values
  dtcheck oracle export --to vectors --formats chip.yaml cast/f32/chip8
"""


class Parser(argparse.ArgumentParser):
    def __init__(self, prog: str, description: str, epilog: str) -> None:
        layout = argparse.RawDescriptionHelpFormatter
        super().__init__(
            prog, None, description, epilog, formatter_class=layout, allow_abbrev=False
        )

    def error(self, message: str) -> NoReturn:
        raise OracleError(f"{message}; see `{self.prog} --help`")


def _move_contents(source: Path, folder: Path) -> None:
    """The manifest or index goes last, since nothing is used without it."""
    for path in sorted(source.iterdir(), key=lambda path: path.suffix == ".json"):
        path.rename(folder / path.name)


def _write_whole(
    draft: Path, write: Callable[[Path], None], publish: Callable[[Path], object]
) -> None:
    """Fills a new folder, and publishes it only when it is whole."""
    draft.mkdir()
    try:
        write(draft)
        publish(draft)
    finally:
        shutil.rmtree(draft, ignore_errors=True)


def write_new(folder: Path, write: Callable[[Path], None]) -> Path:
    """Never replaces anything of the user's."""
    try:
        folder = folder.resolve()
        if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
            raise OracleError(f"{folder} is in use; name a new or empty folder")
        draft = f".{folder.name}.{os.getpid()}.draft"
        if folder.exists():  # it may be a mount point, or someone's working directory, so it stays
            _write_whole(folder / draft, write, lambda full: _move_contents(full, folder))
        else:
            folder.parent.mkdir(parents=True, exist_ok=True)
            _write_whole(folder.with_name(draft), write, lambda full: full.rename(folder))
    except OSError as error:
        raise OracleError(
            f"cannot write {folder}: {error.strerror}; name a writable folder with room"
        ) from error
    return folder


def pack_command(arguments: list[str]) -> Path:
    parser = Parser(
        prog="dtcheck oracle",
        description="Makes the pack of inputs and expected results, and prints its folder.",
        epilog=EXAMPLES,
    )
    parser.add_argument("--out", type=Path, metavar="DIR", help="write here, not in the cache")
    parser.add_argument("selectors", nargs="*", metavar="SELECTOR", help="with --out: these cases")
    options = parser.parse_intermixed_args(arguments)
    if options.out:
        from .cases.catalog import entries, ids_to_run
        from .pack import write_pack

        ids = ids_to_run(options.selectors) if options.selectors else list(entries())
        return write_new(options.out, lambda folder: write_pack(folder, ids, options.selectors))
    if options.selectors:
        parser.error(f'"{options.selectors[0]}" is no command, and selectors need --out DIR')
    return open_cache(verify=True).whole()


def export_command(arguments: list[str]) -> Path:
    from .cases.catalog import select
    from .export import WRITERS, export

    parser = Parser(
        prog="dtcheck oracle export",
        description="Writes inputs, expected results and masks as files, listed in index.json.",
        epilog=EXPORT_EXAMPLES,
    )
    parser.add_argument(
        "--to", type=Path, required=True, metavar="DIR", help="a new or empty folder"
    )
    parser.add_argument(
        "--format",
        type=str.lower,
        choices=WRITERS,
        default="npy",
        help="hex suits $readmemh (default: npy)",
    )
    parser.add_argument("selectors", nargs="+", metavar="SELECTOR", help="the cases to write")
    options = parser.parse_intermixed_args(arguments)
    cases = select(options.selectors)
    return write_new(options.to, lambda folder: export(folder, cases, options.format))


def main(arguments: list[str]) -> int:
    def command() -> None:
        require_room_for_numpy()
        exports = arguments[:1] == ["export"]
        print_path(export_command(arguments[1:]) if exports else pack_command(arguments))

    return exit_status_of(command)


if __name__ == "__main__":
    use_one_blas_thread()
    sys.exit(main(sys.argv[1:]))
