"""JAX, with 64-bit types on. Options: `device` (cpu, cuda, tpu, ...) and `compile` (true or false).

JAX has no views and no `out`. It compiles anew for each shape, which makes `layout` cases slow.
"""

import functools
import warnings
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np

from dtcheck.backends import abi
from dtcheck.backends.adapters import adapting
from dtcheck.backends.adapters.adapting import Function

name = "jax"
version = jax.__version__
device = "cpu"

_DTYPES = adapting.dtypes_of(jnp)
_LACKS = (
    "does not accept dtype|UNIMPLEMENTED|Invalid XLA PrimitiveType|Unknown NumPy dtype"
    "|Invalid integer data type"
)
_compiled = False


def configure(device: str = "cpu", compile: str = "false") -> None:
    global _compiled
    _compiled = adapting.switch("compile", compile)
    jax.config.update("jax_enable_x64", True)
    # Every result is read at once, so a second thread would only add a hand-over to each call.
    jax.config.update("jax_cpu_enable_async_dispatch", False)
    try:
        chosen = jax.devices(device.lower())[0]
    except RuntimeError as error:
        raise ValueError(f'cannot use the device "{device}": {error}') from error
    jax.config.update("jax_default_device", chosen)
    warnings.simplefilter("ignore", DeprecationWarning)
    globals()["device"] = chosen.device_kind + ", compiled" * _compiled


def supports(op: str, dtypes: tuple[np.dtype[Any], ...]) -> bool:
    return all(dtype in _DTYPES for dtype in dtypes)


@functools.lru_cache(maxsize=256)
def _jit(function: Function, constants: tuple[int, ...], _spelling: str) -> Any:
    """Host scalars are constants of the program, which XLA may fold. To a cache 0.0, -0.0 and
    False are one key, so their spelling keeps them apart."""
    return jax.jit(lambda *operands: function(*operands), static_argnums=constants)


def _adapt(op: abi.Operation) -> Function:
    function = getattr(jnp, "astype" if op.name == "cast" else op.name)

    def call(*arguments: Any) -> Any:
        operands = [jax.device_put(x) if adapting.is_tensor(x) else x for x in arguments]
        if not _compiled:
            return np.asarray(function(*operands))
        constants = {i: x for i, x in enumerate(arguments) if not adapting.is_tensor(x)}
        return np.asarray(_jit(function, tuple(constants), repr(constants))(*operands))

    return adapting.skipping(call, _LACKS)


__getattr__ = adapting.operations(_adapt)
