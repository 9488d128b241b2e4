"""A correct backend, split into small steps. A fault is a subclass that overrides a step.

It shares no code with the reference or the oracle. It has the functions, the exact operations and
the operations on rows, and those of the others that some fault needs.
"""

from .block_products import BlockProducts
from .encoders import BoundedEncoders
from .exact import Exact
from .rows import Rows
from .scaled_products import ScaledProducts
from .scaling import Scaling
from .stochastic import Stochastic


class CleanBackend(
    Rows, Exact, Scaling, ScaledProducts, BlockProducts, BoundedEncoders, Stochastic
):
    pass
