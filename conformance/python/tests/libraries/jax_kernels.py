"""Checks of arrays="jax". test_libraries.py runs this with an interpreter that has JAX."""

import jax
import jax.numpy as jnp

import dtcheck


def causes(*selectors, **keywords):
    cases = dtcheck.check(*selectors, arrays="jax", **keywords).cases
    return [case.cause if case.status == "failed" else case.status for case in cases]


def cast(x, dtype):
    assert isinstance(x, jax.Array)
    return x.astype(dtype)


MINUS_ONE = jnp.array(-1, jnp.int8)  # the caller's XLA has started


@jax.jit
def negative(x):
    return x * MINUS_ONE


for in_process in (False, True):

    def run(*selectors, in_process=in_process, **keywords):
        return causes(*selectors, in_process=in_process, **keywords)

    pairs = ("f8e4m3fn/f16", "i64/i32", "i4/i8", "i8/bf16")
    assert run(*(f"cast/{pair}/values" for pair in pairs), cast=cast) == ["passed"] * 4
    assert run("negative/i64/values", negative=negative, device=jax.devices()[0]) == ["passed"]
    assert run("negative/f64/values", negative=jnp.negative) == ["passed"]
    assert run("negative/f16/values", negative=lambda x: -x.astype("f4")) == ["result_dtype"]
    assert (
        run("argmax/i8/values", "sum/i8/values", argmax=jnp.argmax, sum=jnp.sum) == ["passed"] * 2
    )
    # The default float stays f32, as it is for the caller.
    assert run("isnan/f32/values", isnan=lambda x: jnp.isnan(x) & (jnp.ones(1).itemsize == 4)) == [
        "passed"
    ]
    result = dtcheck.check("abs/i8/layout", abs=jnp.abs, arrays="jax", in_process=in_process)
    assert result.ok and "strided" in str(result.cases[0].unchecked)
    try:
        run("abs/i8/values", abs=jnp.abs, device="tpu")
    except dtcheck.Error as error:
        assert 'device "tpu"' in str(error)
    else:
        raise AssertionError("a missing device was used")
    assert not jax.config.jax_enable_x64

with jax.numpy_dtype_promotion("standard"), jax.numpy_rank_promotion("raise"):
    assert causes("abs/i8/values", abs=lambda x: jnp.abs(x) + jnp.zeros((1,) * 9, "i1")) == [
        "error"
    ]
