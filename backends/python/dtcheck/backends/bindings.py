"""Reads a module's source, to tell how it came by each global name and whether it uses it."""

import ast
import dis
import importlib.util
import sys
import warnings
from pathlib import Path
from types import CodeType, ModuleType
from typing import NamedTuple

PREPARE = "prepare_bench"
_LOADS = ("LOAD_GLOBAL", "LOAD_NAME")


class Binding(NamedTuple):
    imported: bool = False  # from a library, as opposed to a file of the backend's own
    used: bool = False  # by the backend's code; whatever a library's `*` brings counts as used


def names_in(code: CodeType) -> set[str]:
    """The global names that are read by the code, or by any that it defines."""
    inner = (names_in(x) for x in code.co_consts if isinstance(x, CodeType))
    steps = dis.get_instructions(code)
    return {step.argval for step in steps if step.opname in _LOADS}.union(*inner)


class Source:
    """Without a Python source, every name is the module's own and is unused."""

    def __init__(self, module: ModuleType, importers: tuple[ModuleType, ...] = ()) -> None:
        self._module, self._importers = module, importers
        self._path = Path(vars(module).get("__file__") or "")
        self._used: set[str] = set()
        self._assigned: set[str] = set()
        self._imports: list[ast.ImportFrom] = []
        self._neighbours: dict[str, Source] = {}
        if self._path.suffix == ".py" and self._path.is_file():
            with warnings.catch_warnings():
                warnings.simplefilter("ignore")  # the import has shown them
                for statement in ast.parse(self._path.read_bytes()).body:
                    self._read(statement)

    def _read(self, statement: ast.stmt) -> None:
        code = compile(ast.Module([statement], []), self._path, "exec")
        stored = {x.argval for x in dis.get_instructions(code) if x.opname == "STORE_NAME"}
        imports = [node for node in ast.walk(statement) if isinstance(node, ast.ImportFrom)]
        imported = {alias.asname or alias.name for node in imports for alias in node.names}
        # Recursion is no use of a name, and neither is `exp = wrap(exp)`, or preparing its call.
        if stored != {PREPARE}:
            self._used |= names_in(code) - (stored if len(stored) == 1 else set())
        self._assigned |= stored - imported
        self._imports += imports

    def binding(self, name: str) -> Binding:
        used = name in self._used
        if name in self._assigned or name not in vars(self._module):
            return Binding(used=used)
        for node in reversed(self._imports):
            origin = self._origin(node)
            for alias in node.names:
                original = name if alias.name == "*" else alias.name
                if origin is None or (alias.asname or original) != name:
                    continue
                if vars(origin).get(original, self) is not vars(self._module)[name]:
                    continue
                if not self._is_own(origin):
                    return Binding(imported=True, used=used or alias.name == "*")
                there = self._neighbour(origin).binding(original)
                return Binding(there.imported, used or there.used)
        return Binding(used=used)

    def _origin(self, node: ast.ImportFrom) -> ModuleType | None:
        name = "." * node.level + (node.module or "")
        try:
            found = sys.modules.get(importlib.util.resolve_name(name, self._module.__package__))
        except ImportError:
            return None
        return None if found in (self._module, *self._importers) else found

    def _is_own(self, origin: ModuleType) -> bool:
        """Whether it is in this module's package, or lies beside it."""
        package = origin.__name__.partition(".")[0]
        if package == (self._module.__package__ or "").partition(".")[0]:
            return True
        file, folder = vars(origin).get("__file__"), self._path.resolve().parent
        if not file or folder.name in ("site-packages", "dist-packages"):
            return False
        path = Path(file).resolve()
        return path.parent == folder or path.is_relative_to(folder / package)

    def _neighbour(self, origin: ModuleType) -> "Source":
        if origin.__name__ not in self._neighbours:
            self._neighbours[origin.__name__] = Source(origin, (*self._importers, self._module))
        return self._neighbours[origin.__name__]
