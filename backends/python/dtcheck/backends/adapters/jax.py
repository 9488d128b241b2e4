"""JAX, with 64-bit types on. Options: `device` (cpu, cuda, tpu, ...) and `compile` (true or false).

JAX has no views and no `out`. It compiles anew for each shape, which makes `layout` cases slow.
"""

import functools
import warnings
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np

from dtcheck.backends.adapters import adapting, memory, scales
from dtcheck.backends.adapters.adapting import Function

name = "jax"
version = jax.__version__
device = "cpu"

_DTYPES = adapting.dtypes_of(jnp)
_LACKS = (
    "does not accept dtype|UNIMPLEMENTED|Invalid XLA PrimitiveType|Unknown NumPy dtype"
    "|Invalid integer data type|lax.div requires arguments to have the same dtypes"
)
# Any other operation has its name in jax.numpy.
_FUNCTIONS: dict[str, Function] = {
    "cast": jnp.astype,
    "cumulative_sum": jnp.cumsum,
    "trunc_divide": jax.lax.div,
    "rsqrt": jax.lax.rsqrt,
    "erf": jax.lax.erf,
    "relu": jax.nn.relu,
    "sigmoid": jax.nn.sigmoid,
    "silu": jax.nn.silu,
    "gelu": functools.partial(jax.nn.gelu, approximate=False),
    "gelu_tanh": functools.partial(jax.nn.gelu, approximate=True),
    "softplus": jax.nn.softplus,
    "softmax": jax.nn.softmax,
    "log_softmax": jax.nn.log_softmax,
    "logsumexp": jax.nn.logsumexp,
}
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
    if op == "trunc_divide" and not all(jnp.issubdtype(x, jnp.integer) for x in dtypes):
        return False  # lax.div truncates integers alone
    return all(dtype in _DTYPES for dtype in dtypes)


@functools.lru_cache(maxsize=256)
def _jit(function: Function, constants: tuple[int, ...], _spelling: str) -> Any:
    """Host scalars are constants of the program, which XLA may fold. To a cache 0.0, -0.0 and
    False are one key, so their spelling keeps them apart."""
    return jax.jit(lambda *operands: function(*operands), static_argnums=constants)


def _on_arrays(function: Function) -> Function:
    def call(*arguments: Any) -> Any:
        operands = [jax.device_put(x) if adapting.is_tensor(x) else x for x in arguments]
        if not _compiled:
            return np.asarray(function(*operands))
        constants = {i: x for i, x in enumerate(arguments) if not adapting.is_tensor(x)}
        return np.asarray(_jit(function, tuple(constants), repr(constants))(*operands))

    return adapting.skipping(call, _LACKS)


def _function(op: str) -> Any:
    return _FUNCTIONS.get(op) or getattr(jnp, op)


__getattr__ = adapting.operations(lambda op: _on_arrays(_function(op.name)))


def _dot_then_scale(a: Any, b: Any, a_scale: Any, b_scale: Any, dtype: Any) -> Any:
    integers = all(jnp.issubdtype(x.dtype, jnp.integer) for x in (a, b))
    sums = jax.lax.dot(a, b, preferred_element_type=jnp.int32 if integers else jnp.float32)
    sums, a_scale, b_scale = (x.astype(jnp.float32) for x in (sums, a_scale, b_scale))
    return (sums * a_scale * b_scale).astype(dtype)


def _scaled_dot(a: Any, b: Any, a_scale: Any, b_scale: Any, dtype: Any) -> Any:
    return jax.lax.scaled_dot(
        a, b, lhs_scale=a_scale, rhs_scale=b_scale, preferred_element_type=dtype
    )


def _product(a: Any, b: Any, a_scale: Any, b_scale: Any, dtype: Any) -> tuple[Function, list[Any]]:
    """The function for these scales, and its arguments."""
    if scales.are_outer(a, b, a_scale, b_scale):
        return _dot_then_scale, [a, b, a_scale, b_scale, dtype]
    (m, k), n = a.shape, b.shape[1]
    scales.require(hasattr(jax.lax, "scaled_dot"), "this JAX has no lax.scaled_dot")
    scales.require(dtype != np.float16, "lax.scaled_dot gives bf16 or f32")
    a_scale = None if scales.is_one(a_scale) else a_scale
    for by_line, lines in ((a_scale, m), (b_scale.T, n)):
        fits = by_line is None or (by_line.shape[:1] == (lines,) and 0 < 2 * by_line.shape[1] <= k)
        scales.require(fits, "lax.scaled_dot has no scales of this shape")
    return _scaled_dot, [a, b, a_scale, b_scale, dtype]


def scaled_matmul(a: Any, b: Any, a_scale: Any, b_scale: Any, dtype: np.dtype[Any]) -> Any:
    function, arguments = _product(a, b, a_scale, b_scale, dtype)
    return _on_arrays(function)(*arguments)


def prepare_bench(op: str, *arguments: Any) -> dict[str, Any]:
    """Always under `jit`. An array has no strides, so the library gets a view's memory, and takes
    the view within the call, as `jit(lambda a, b: a.T + b)` does."""
    function, given = _product(*arguments) if op == "scaled_matmul" else (_function(op), arguments)
    stored = {i: memory.stored_form(x) for i, x in enumerate(given) if adapting.is_tensor(x)}

    def program(*tensors: Any) -> Any:
        views = {i: stored[i].view(tensor) for i, tensor in zip(stored, tensors, strict=True)}
        return function(*(views.get(i, x) for i, x in enumerate(given)))

    compiled = jax.jit(program)

    def call(tensors: list[Any]) -> Any:
        try:
            return compiled(*tensors).block_until_ready()
        except Exception as error:
            adapting.skip_if_lacking(error, _LACKS)
            raise

    def load(*_: Any) -> Any:
        return [jax.block_until_ready([jax.device_put(each.array) for each in stored.values()])]

    return {"call": call, "load": adapting.skipping(load, _LACKS)}
