"""A correct backend, split into small steps. A fault is a subclass that overrides a step.

It shares no code with the reference or the oracle. It has the operations that some fault needs.
"""

from .arithmetic import Arithmetic
from .scaled_products import ScaledProducts
from .scaling import Scaling
from .sums import Sums


class CleanBackend(Arithmetic, Sums, Scaling, ScaledProducts):
    pass
