"""`check_function` with `shapes`. docs/composite.md describes the method."""

from dtcheck.api.composite.checking import check_composite

__all__ = ["check_composite"]
