"""Finds, imports and configures the module that `--backend` names."""

import importlib
import inspect
import os
import shlex
import sys
import traceback
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from types import ModuleType

from dtcheck.backends import adapters, names


class LoadError(Exception):
    """Why a backend cannot be used, in one line."""


@contextmanager
def reporting(backend: str) -> Iterator[None]:
    """Turns an exception from the backend's code into a LoadError that says where it was."""
    try:
        yield
    except LoadError:
        raise
    except (Exception, SystemExit) as error:
        raise LoadError(_locate(error, backend)) from error


def load(backend: str, built_in: Sequence[str] = ()) -> ModuleType:
    """A stock adapter, else a .py file, else a module. `built_in` names the C backends."""
    with reporting(backend):
        if backend.lower() in adapters.REQUIREMENTS:
            module = _import_adapter(backend.lower())
        elif backend.lower().endswith(".py") or os.sep in backend:
            module = _import_file(Path(backend))
        else:
            module = _import_module(backend, built_in)
        functions, hints, notes = names.find(module)
    if not functions:
        advice = next(
            iter([*hints.values(), *notes.values()]), "add one, such as def cast(x, dtype)"
        )
        raise LoadError(f"{backend}: defines no operation; {advice}")
    return module


def configure(module: ModuleType, backend: str, settings: Sequence[str]) -> None:
    """Hands KEY=VALUE options to the module's `configure`, which is called even with none."""
    options = {}
    for setting in settings:
        key, equals, value = setting.partition("=")
        if not key or not equals:
            raise LoadError(f'{backend}: the option "{setting}" is not KEY=VALUE')
        options[key] = value
    with reporting(backend):
        function = getattr(module, "configure", lambda: None)
        parameters = inspect.signature(function).parameters
    takes_any = any(p.kind is p.VAR_KEYWORD for p in parameters.values())
    for key in options:
        if key not in parameters and not takes_any:
            known = ", ".join(parameters) or "none"
            advice = names.find(module).hints.get("configure", f"it takes {known}")
            raise LoadError(f'{backend}: unknown option "{key}"; {advice}')
    with reporting(backend):
        try:
            function(**options)
        except ValueError as error:
            raise LoadError(f"{backend}: {_first_line(error)}") from error


def missing(user: str, error: ModuleNotFoundError, requirements: Sequence[str]) -> LoadError:
    command = shlex.join([sys.executable, "-m", "pip", "install", *requirements])
    return LoadError(
        f"{user} needs the package {error.name}; run `{command}`, "
        "or set DTCHECK_PYTHON to an interpreter that has it"
    )


def _import_adapter(name: str) -> ModuleType:
    try:
        return importlib.import_module(f"{adapters.__name__}.{name}")
    except ModuleNotFoundError as error:
        raise missing(f"the backend {name}", error, adapters.REQUIREMENTS[name]) from error


def _import_file(path: Path) -> ModuleType:
    if not path.is_file():
        raise LoadError(f"{path}: no such file; give the path of a .py file or a shared library")
    # As for a script, its neighbours can be imported. Its own name could hide a real package.
    sys.path.insert(0, str(path.resolve().parent))
    module = sys.modules["dtcheck_backend"] = ModuleType("dtcheck_backend")
    module.__file__ = str(path)
    exec(compile(path.read_bytes(), path, "exec"), module.__dict__)
    return module


def _import_module(name: str, built_in: Sequence[str]) -> ModuleType:
    sys.path.insert(0, os.getcwd())
    if all(part.isidentifier() or "-" in part for part in name.split(".")):
        try:
            return importlib.import_module(name)
        except ModuleNotFoundError as error:
            if not f"{name}.".startswith(f"{error.name}."):
                raise
    choices = ", ".join([*built_in, *adapters.REQUIREMENTS])
    raise LoadError(
        f'unknown backend "{name}"; give one of {choices}, '
        "the path of a shared library or a .py file, or a Python module"
    )


def _locate(error: BaseException, backend: str) -> str:
    """FILE:LINE: CAUSE, at the line of the backend's own file that led to the error."""
    kind = type(error).__name__
    if isinstance(error, SyntaxError) and error.filename:
        return f"{error.filename}:{error.lineno or 1}: {kind}: {error.msg}"
    frames = [
        frame
        for frame in traceback.extract_tb(error.__traceback__)
        if Path(frame.filename).parent != Path(__file__).parent
        and frame.filename not in (importlib.__file__, inspect.__file__)
        and frame.filename[0] != "<"
    ]
    own = [frame for frame in frames if frame.filename == frames[0].filename]
    place = f"{own[-1].filename}:{own[-1].lineno}" if own else backend
    return f"{place}: {kind}: {_first_line(error)}"


def _first_line(error: BaseException) -> str:
    return str(error).strip().partition("\n")[0]
