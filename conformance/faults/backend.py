"""A correct backend in numpy, until `--option fault=NAME` replaces one of its steps.

`--option OPERATION=NAME` does so in one operation alone. docs/generated/faults.md has the names.
"""

from typing import Any

import faulty
from clean import CleanBackend

name = "faults"
_chosen = {"fault": CleanBackend()}


def configure(**options: str) -> None:
    for key, fault in options.items():
        if key != "fault" and not hasattr(CleanBackend, key):
            raise ValueError(f'unknown option "{key}"; give fault=NAME or OPERATION=NAME')
        if fault not in faulty.BY_NAME:
            raise ValueError(f'unknown fault "{fault}"; docs/generated/faults.md lists them')
        _chosen[key] = faulty.BY_NAME[fault]()


def __getattr__(operation: str) -> Any:
    return getattr(_chosen.get(operation, _chosen["fault"]), operation)
