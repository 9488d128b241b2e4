"""arrays="jax". JAX has no views and no writes, so a kernel gets copies, and no `out`."""

from collections.abc import Callable
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np

from dtcheck.api.tensors import arrays_in, each_part

_GIVE_INDICES = ("argmax", "argmin")


def _with_x64(enabled: bool) -> Any:
    """Before JAX 0.8 it was experimental."""
    return (jax if hasattr(jax, "enable_x64") else jax.experimental).enable_x64(enabled)


def _needs_x64(name: str, operands: list[Any]) -> bool:
    """Always on, it would widen a kernel's own `jnp.zeros` and `jnp.arange`."""
    dtypes = [x.dtype for x in arrays_in(operands)]
    dtypes += [x for x in operands if isinstance(x, np.dtype)]
    return (
        name in _GIVE_INDICES
        or any(jax.dtypes.canonicalize_dtype(dtype) != dtype for dtype in dtypes)
        or not any(jnp.issubdtype(dtype, jnp.inexact) for dtype in dtypes)  # a sum gives i64
    )


def _is_dense(x: Any) -> bool:
    return bool(x.flags.c_contiguous)


class Arrays:
    def __init__(self, device: Any) -> None:
        platform, _, number = str(device or "").lower().partition(":")
        try:
            found = [x for x in jax.devices(platform or None) if number in ("", str(x.id))]
        except RuntimeError as error:
            raise ValueError(f'cannot use the device "{device}": {error}') from error
        if not found:
            raise ValueError(f'has no device "{device}"')
        self._device, self.label = found[0], str(found[0].device_kind)

    def dtype(self, dtype: np.dtype[Any]) -> Any:
        plain = np.dtype(dtype.type)
        with _with_x64(True):
            try:
                np.asarray(jax.device_put(np.zeros(1, plain), self._device))
            except (TypeError, ValueError, RuntimeError):
                return None
        return plain

    def call(self, name: str, function: Callable[..., Any], operands: list[Any]) -> Any:
        if not all(map(_is_dense, arrays_in(operands))):
            raise NotImplementedError("jax has no strided views")

        def given(x: Any) -> Any:
            if not isinstance(x, np.ndarray):
                return x
            return jax.device_put(x.view(x.dtype.type).copy(), self._device)

        wide = jax.config.jax_enable_x64 or _needs_x64(name, operands)
        with _with_x64(wide), jax.default_device(self._device):
            result = function(*each_part(given, operands))
            return each_part(lambda x: np.asarray(x) if isinstance(x, jax.Array) else x, result)
