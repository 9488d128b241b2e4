"""Each subclass of CleanBackend is a backend, named after its class in snake case."""

import re

from clean import CleanBackend

from . import (
    affine,
    arithmetic,
    block_products,
    blocks,
    casts,
    encoders,
    exact,
    functions,
    legal,
    rows,
    scaled_products,
    scaling,
    sizes,
    stochastic,
    sums,
)

BY_NAME: dict[str, type[CleanBackend]] = {
    re.sub(r"(?<=.)(?=[A-Z])", "_", name).lower(): found
    for module in (
        casts,
        arithmetic,
        sums,
        sizes,
        scaling,
        affine,
        blocks,
        scaled_products,
        block_products,
        encoders,
        exact,
        functions,
        rows,
        stochastic,
        legal,
    )
    for name, found in vars(module).items()
    if isinstance(found, type) and found.__module__ == module.__name__
}
