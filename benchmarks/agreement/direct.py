"""Times each library as its own users would, with no code of dtcheck's.

python direct.py LIBRARY ELEMENTS REPETITIONS prints the seconds of each repetition, as JSON.
"""

import json
import math
import sys
import timeit
from collections.abc import Callable
from typing import Any

import numpy as np

Calls = dict[str, Callable[[], Any]]
ADD, CAST, SUM, EXP, MATMUL = "add/f32/f32", "cast/f32/i32", "sum/f32", "exp/f32", "matmul/f32/f32"
QUANTIZERS = "quantize_blocked/f32/u4", "mx_quantize/f32/f8e4m3fn", "mx_dequantize/f8e4m3fn"
ROW, LARGEST_MATRIX, PAGE = 4096, 1 << 20, 4096


def on_a_page(shape: tuple[int, ...], dtype: Any = np.float32) -> Any:
    """Where `bench` puts an operand. numpy's own arrays start inside a cache line."""
    size = math.prod(shape) * np.dtype(dtype).itemsize
    memory = np.zeros(size + PAGE, np.uint8)
    start = -memory.ctypes.data % PAGE
    return memory[start : start + size].view(dtype).reshape(shape)


def operands(elements: int) -> list[Any]:
    """Two vectors, rows to sum, and two square matrices."""
    side, random = math.isqrt(min(elements, LARGEST_MATRIX)), np.random.default_rng(1)
    a, b, p, q = map(on_a_page, [(elements,), (elements,), (side, side), (side, side)])
    for x in a, b, p, q:
        x[...] = np.resize(random.standard_normal(65537, np.float32), x.shape)
    return [a, b, a.reshape(-1, min(ROW, elements)), p, q]


def numpy(a: Any, b: Any, rows: Any, p: Any, q: Any) -> Calls:
    out, sums, product = on_a_page(a.shape), on_a_page(rows.shape[:1]), on_a_page(p.shape)
    integers = out.view(np.int32)
    return {
        ADD: lambda: np.add(a, b, out=out),
        CAST: lambda: np.copyto(integers, a, casting="unsafe"),
        SUM: lambda: np.sum(rows, 1, out=sums),
        EXP: lambda: np.exp(a, out=out),
        MATMUL: lambda: np.matmul(p, q, out=product),
    }


def array_api(*arrays: Any) -> Calls:
    import array_api_strict as xp

    a, b, rows, p, q = map(xp.asarray, arrays)
    return {
        ADD: lambda: xp.add(a, b),
        CAST: lambda: xp.astype(a, xp.int32),
        SUM: lambda: xp.sum(rows, axis=1),
        EXP: lambda: xp.exp(a),
        MATMUL: lambda: xp.matmul(p, q),
    }


def torch(*arrays: Any) -> Calls:
    import torch

    torch.set_num_threads(1)
    a, b, rows, p, q = map(torch.from_numpy, arrays)
    out, sums, product = (torch.from_numpy(on_a_page(x)) for x in (a.shape, [len(rows)], p.shape))
    integers = out.view(torch.int32)
    return {
        ADD: lambda: torch.add(a, b, out=out),
        CAST: lambda: integers.copy_(a),
        SUM: lambda: torch.sum(rows, 1, out=sums),
        EXP: lambda: torch.exp(a, out=out),
        MATMUL: lambda: torch.matmul(p, q, out=product),
    }


def torchao(*arrays: Any) -> Calls:
    import torch
    from torchao.prototype.mx_formats.mx_tensor import to_dtype, to_mx
    from torchao.quantization.quant_primitives import quantize_affine

    torch.set_num_threads(1)
    x, f8 = torch.tensor(arrays[0]), torch.float8_e4m3fn
    scale, zero = torch.full([len(x) // 32], 0.5), torch.full([len(x) // 32], 8, dtype=torch.int32)
    row = x.reshape(1, -1)
    scales, codes = to_mx(row, f8, 32)
    calls = (
        lambda: quantize_affine(x, [32], scale, zero, torch.uint8, 0, 15),
        lambda: to_mx(row, f8, 32),
        lambda: to_dtype(codes, scales, f8, 32, torch.float32),
    )
    return dict(zip(QUANTIZERS, calls, strict=True))


def jax(*arrays: Any) -> Calls:
    import jax
    import jax.numpy as jnp

    jax.config.update("jax_cpu_enable_async_dispatch", False)  # which would use a second thread
    a, b, rows, p, q = map(jax.device_put, arrays)
    add, exp, matmul = map(jax.jit, (jnp.add, jnp.exp, jnp.matmul))
    cast, total = jax.jit(lambda x: x.astype(jnp.int32)), jax.jit(lambda x: x.sum(1))
    return {
        ADD: lambda: add(a, b).block_until_ready(),
        CAST: lambda: cast(a).block_until_ready(),
        SUM: lambda: total(rows).block_until_ready(),
        EXP: lambda: exp(a).block_until_ready(),
        MATMUL: lambda: matmul(p, q).block_until_ready(),
    }


def mlx(*arrays: Any) -> Calls:
    import mlx.core as mx

    mx.set_default_device(mx.cpu)
    a, b, rows, p, q = map(mx.array, arrays)
    return {
        ADD: lambda: mx.eval(a + b),
        CAST: lambda: mx.eval(a.astype(mx.int32)),
        SUM: lambda: mx.eval(rows.sum(1)),
        EXP: lambda: mx.eval(mx.exp(a)),
        MATMUL: lambda: mx.eval(p @ q),
    }


def onnxruntime(a: Any, b: Any, rows: Any, p: Any, q: Any) -> Calls:
    import onnx.parser
    import onnxruntime as ort

    options = ort.SessionOptions()
    options.intra_op_num_threads = 1

    def bound(body: str, inputs: list[Any], shape: Any, dtype: str = "float") -> Callable[[], Any]:
        named = dict(zip("xz", inputs, strict=False))
        given = ", ".join(f"float{list(x.shape)} {name}" for name, x in named.items())
        text = f'<ir_version: 10, opset_import: ["": 21]> g ({given}) => ({dtype}{list(shape)} y)'
        model = onnx.parser.parse_model(f"{text} {{ {body} }}").SerializeToString()
        session = ort.InferenceSession(model, options, providers=["CPUExecutionProvider"])
        binding, stored = session.io_binding(), np.float32 if dtype == "float" else dtype
        for name, x in named.items():
            binding.bind_cpu_input(name, x)
        binding.bind_ortvalue_output("y", ort.OrtValue.ortvalue_from_shape_and_type(shape, stored))
        return lambda: session.run_with_iobinding(binding)

    along_rows = "axes = Constant<value_ints = [1]>() y = ReduceSum<keepdims = 0>(x, axes)"
    return {
        ADD: bound("y = Add(x, z)", [a, b], a.shape),
        CAST: bound("y = Cast<to = 6>(x)", [a], a.shape, "int32"),
        SUM: bound(along_rows, [rows], rows.shape[:1]),
        EXP: bound("y = Exp(x)", [a], a.shape),
        MATMUL: bound("y = MatMul(x, z)", [p, q], p.shape),
    }


LIBRARIES: dict[str, Callable[..., Calls]] = {
    each.__name__: each for each in (numpy, array_api, onnxruntime, torch, torchao, jax, mlx)
}


def seconds_of(call: Callable[[], Any], repetitions: int) -> list[float]:
    """In batches of about a millisecond, as `bench` makes them."""
    call()
    number = math.ceil(0.001 / min(timeit.repeat(call, number=1, repeat=2)))
    return [seconds / number for seconds in timeit.repeat(call, number=number, repeat=repetitions)]


if __name__ == "__main__":
    calls = LIBRARIES[sys.argv[1]](*operands(int(sys.argv[2])))
    print(json.dumps({name: seconds_of(call, int(sys.argv[3])) for name, call in calls.items()}))
