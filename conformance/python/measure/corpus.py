"""Finds the kernels. A module is imported only when its library is asked for."""

import importlib
from collections.abc import Collection

from measure.subject import Subject

MODULES = {
    "numpy": ["tiled_products", "tiled_rows"],
    "torch": ["torch_kernels", "torch_layers"],
    "jax": ["jax_kernels"],
    "triton": ["triton_kernels"],
}


def subjects(libraries: Collection[str]) -> list[Subject]:
    return [
        subject
        for library in libraries
        for module in MODULES[library]
        for subject in importlib.import_module(f"measure.{module}").SUBJECTS
    ]
