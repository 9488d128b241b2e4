"""Checks tensor kernels against exact results. docs/python.md is the guide."""

import importlib
import pkgutil
from typing import TYPE_CHECKING

# The oracle, the reports and the Python backends are parts of this package in folders of their own.
__path__ = pkgutil.extend_path(__path__, __name__)

if TYPE_CHECKING:
    from dtcheck.api.decoding import to_float64 as to_float64
    from dtcheck.api.errors import Error as Error
    from dtcheck.api.functions import check_function as check_function
    from dtcheck.api.operations import check as check
    from dtcheck.api.operations import pytest_cases as pytest_cases
    from dtcheck.api.results import Case as Case
    from dtcheck.api.results import Result as Result

# Workers and the oracle import this package too, so each name is loaded on its first use.
_MODULES = {
    "Case": "results",
    "Error": "errors",
    "Result": "results",
    "check": "operations",
    "check_function": "functions",
    "pytest_cases": "operations",
    "to_float64": "decoding",
}

__all__ = ["Case", "Error", "Result", "check", "check_function", "pytest_cases", "to_float64"]

if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        if name not in _MODULES:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return getattr(importlib.import_module(f"{__name__}.api.{_MODULES[name]}"), name)

    def __dir__() -> list[str]:
        return sorted({*globals(), *__all__})
