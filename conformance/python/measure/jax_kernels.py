"""JAX's own kernels, and layers of models under `jit`."""

from functools import partial

import jax
import jax.numpy as jnp

from measure import model_references, references
from measure.model_references import CAP, WINDOW
from measure.subject import Array, Subject

jit = partial(jax.jit, static_argnames="fault")
dot = partial(jnp.matmul, preferred_element_type=jnp.float32)


def window_attention(q: Array, k: Array, v: Array, *, fault: str = "") -> Array:
    if fault == "heads_tiled":
        k, v = jnp.tile(k, (1, 2, 1)), jnp.tile(v, (1, 2, 1))
    window = WINDOW - (fault == "window_one_short")
    return jax.nn.dot_product_attention(q, k, v, is_causal=True, local_window_size=(window, 0))


def capped_attention(q: Array, k: Array, v: Array, *, fault: str = "") -> Array:
    scores = dot(q, k.T) * q.shape[-1] ** -0.5
    if fault != "cap_missing":
        scores = CAP * jnp.tanh(scores / CAP)
    weights = jax.nn.softmax(scores)
    if fault == "weights_in_f8":
        top = weights.max(-1, keepdims=True)
        weights = (weights / top).astype(jnp.float8_e4m3fn).astype(jnp.float32) * top
    return dot(weights.astype(v.dtype), v).astype(v.dtype)


def alibi_attention(q: Array, k: Array, v: Array, *, fault: str = "") -> Array:
    positions = jnp.arange(len(k), dtype=jnp.float32)
    if fault == "narrow_position":
        positions = jax.lax.reduce_precision(positions, 8, jnp.finfo(q.dtype).nmant)
    scores = dot(q, k.T) * q.shape[-1] ** -0.5 - (len(k) - 1 - positions) / 16
    return dot(jax.nn.softmax(scores).astype(v.dtype), v).astype(v.dtype)


def depthwise_conv(x: Array, weight: Array, *, fault: str = "") -> Array:
    return jax.lax.conv_general_dilated(
        x[None],
        weight[:, :, None],
        (2, 2),
        [(1, 0), (1, 0)] if fault == "padding_at_start" else "SAME",
        dimension_numbers=("NHWC", "HWIO", "NHWC"),
        feature_group_count=x.shape[-1],
    )[0]


def standardize(x: Array, *, fault: str = "") -> Array:
    wide = x.astype(jnp.float32)
    mean = wide.mean(-1, keepdims=True)
    variance = wide.var(-1, keepdims=True)
    if fault == "one_pass_variance":
        variance = jnp.maximum(0, (wide * wide).mean(-1, keepdims=True) - mean * mean)
    return ((wide - mean) * jax.lax.rsqrt(variance + references.EPSILON)).astype(x.dtype)


def gelu_block(x: Array, up: Array, down: Array, *, fault: str = "") -> Array:
    hidden = (dot(standardize(x), up) * len(up) ** -0.5).astype(x.dtype)
    if fault == "sigmoid_gelu":
        hidden = hidden * jax.nn.sigmoid(1.702 * hidden)
    else:
        hidden = jax.nn.gelu(hidden, approximate=fault == "tanh_gelu")
    residual = standardize(x) if fault == "residual_after_norm" else x
    return residual + (dot(hidden, down) * len(down) ** -0.5).astype(x.dtype)


def recurrence(x: Array, gate: Array, *, fault: str = "") -> Array:
    decays = jax.nn.sigmoid(gate.astype(jnp.float32) + 6)
    if fault == "narrow_decay":
        decays = jax.lax.reduce_precision(decays, 8, jnp.finfo(x.dtype).nmant)
    if fault == "state_lost_between_chunks":
        decays = decays.at[::256].set(0)

    def step(state: Array, inputs: Array) -> Array:
        state = (inputs[0] * state + inputs[1]).astype(state.dtype)
        return state, state.astype(x.dtype)

    start = jnp.zeros(x.shape[1], x.dtype if fault == "narrow_state" else jnp.float32)
    return jax.lax.scan(step, start, (decays, x))[1]


subject = partial(Subject, library="jax", dtypes=("bf16", "f16", "f32"))

WINDOWED = subject(
    "jax_window_attention",
    "`dot_product_attention` with grouped heads and a window",
    jit(window_attention),
    model_references.window_attention,
    [(72, 4, 32), (72, 2, 32), (72, 2, 32)],
    dtypes=["bf16", "f32"],  # on a CPU it raises for f16
)
CAPPED = subject(
    "jax_capped_attention",
    "attention with scores capped by tanh",
    jit(capped_attention),
    model_references.capped_attention,
    [(40, 128), (150, 128), (150, 128)],
)
ALIBI = subject(
    "jax_alibi_attention",
    "attention with a bias by distance",
    jit(alibi_attention),
    model_references.alibi_attention,
    [(8, 16), (2500, 16), (2500, 16)],
)
CONV = subject(
    "jax_depthwise_conv",
    "`conv_general_dilated`, depthwise and strided",
    jit(depthwise_conv),
    model_references.depthwise_conv,
    [(20, 20, 8), (3, 3, 8)],
)
NORM = subject(
    "jax_standardize",
    "layer norm with no weights",
    jit(standardize),
    references.standardize,
    [(24, 300)],
)
BLOCK = subject(
    "jax_gelu_block",
    "a norm, a GELU MLP and a residual",
    jit(gelu_block),
    model_references.gelu_block,
    [(20, 48), (48, 192), (192, 48)],
)
RECURRENCE = subject(
    "jax_recurrence",
    "a gated linear recurrence by `lax.scan`",
    jit(recurrence),
    model_references.recurrence,
    [(600, 12)] * 2,
)

SUBJECTS = [
    subject("jax_softmax", "`nn.softmax`", jax.nn.softmax, references.softmax, [(3, 7, 333)]),
    subject(
        "jax_logsumexp",
        "`nn.logsumexp`",
        partial(jax.nn.logsumexp, axis=-1),
        model_references.logsumexp,
        [(50, 200)],
    ),
    WINDOWED,
    WINDOWED.planted("heads_tiled", "head h uses the keys of h mod 2, not h div 2"),
    WINDOWED.planted("window_one_short", "the window has one key too few"),
    CAPPED,
    CAPPED.planted("cap_missing", "the scores are not capped", scale=10),
    CAPPED.planted("weights_in_f8", "the weights pass through f8e4m3fn"),
    ALIBI,
    ALIBI.planted(
        "narrow_position", "the position has the input's precision", dtypes=["bf16", "f16"]
    ),
    CONV,
    CONV.planted("padding_at_start", "the odd row and column of padding come first"),
    NORM,
    NORM.planted("one_pass_variance", "E[x²] - E[x]², in f32", dtypes=["f32"], offset=300),
    BLOCK,
    BLOCK.planted("sigmoid_gelu", "GELU is x sigmoid(1.702 x)", dtypes=["f16", "f32"]),
    BLOCK.planted("tanh_gelu", "GELU is the tanh approximation", dtypes=["f32"]),
    BLOCK.planted("residual_after_norm", "the residual is taken after the norm"),
    RECURRENCE,
    RECURRENCE.planted("narrow_state", "the state is rounded at each step", dtypes=["bf16", "f16"]),
    RECURRENCE.planted("narrow_decay", "the decay, near 1, is rounded", dtypes=["bf16", "f16"]),
    RECURRENCE.planted("state_lost_between_chunks", "each chunk of 256 starts from 0"),
]
