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

# Names, and a statement for each kernel. A function around it would add to its time.
Calls = tuple[dict[str, Any], dict[str, str]]
ADD, CAST, SUM, EXP, MATMUL = "add/f32/f32", "cast/f32/i32", "sum/f32", "exp/f32", "matmul/f32/f32"
ROW, LARGEST_MATRIX, PAGE = 4096, 1 << 20, 4096


def on_a_page(shape: tuple[int, ...], dtype: Any = np.float32) -> Any:
    """Where `bench` puts an operand. numpy's own arrays start inside a cache line."""
    size = math.prod(shape) * np.dtype(dtype).itemsize
    memory = np.ones(size + PAGE, np.uint8)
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
    return locals(), {
        ADD: "np.add(a, b, out=out)",
        CAST: 'np.copyto(integers, a, casting="unsafe")',
        SUM: "np.sum(rows, 1, out=sums)",
        EXP: "np.exp(a, out=out)",
        MATMUL: "np.matmul(p, q, out=product)",
    }


def array_api(*arrays: Any) -> Calls:
    import array_api_strict as xp

    a, b, rows, p, q = map(xp.asarray, arrays)
    return locals(), {
        ADD: "xp.add(a, b)",
        CAST: "xp.astype(a, xp.int32)",
        SUM: "xp.sum(rows, axis=1)",
        EXP: "xp.exp(a)",
        MATMUL: "xp.matmul(p, q)",
    }


def torch(*arrays: Any) -> Calls:
    import torch

    torch.set_num_threads(1)
    a, b, rows, p, q = map(torch.tensor, arrays)
    out, sums, product = map(torch.empty, (a.shape, len(rows), p.shape))
    integers = out.view(torch.int32)
    return locals(), {
        ADD: "torch.add(a, b, out=out)",
        CAST: "integers.copy_(a)",
        SUM: "torch.sum(rows, 1, out=sums)",
        EXP: "torch.exp(a, out=out)",
        MATMUL: "torch.matmul(p, q, out=product)",
    }


def torchao(*arrays: Any) -> Calls:
    import torch
    from torchao.prototype.mx_formats import mx_tensor as mx
    from torchao.quantization import quant_primitives

    torch.set_num_threads(1)
    x, f8 = torch.tensor(arrays[0]), torch.float8_e4m3fn
    scale, zero = torch.full([len(x) // 32], 0.5), torch.full([len(x) // 32], 8, dtype=torch.int32)
    row = x.reshape(1, -1)
    quantize = quant_primitives.quantize_affine
    scales, codes = mx.to_mx(row, f8, 32)
    return locals(), {
        "quantize_blocked/f32/u4": "quantize(x, [32], scale, zero, torch.uint8, 0, 15)",
        "mx_quantize/f32/f8e4m3fn": "mx.to_mx(row, f8, 32)",
        "mx_dequantize/f8e4m3fn": "mx.to_dtype(codes, scales, f8, 32, torch.float32)",
    }


def jax(*arrays: Any) -> Calls:
    import jax
    import jax.numpy as jnp

    jax.config.update("jax_cpu_enable_async_dispatch", False)  # which would use a second thread
    a, b, rows, p, q = (jnp.array(x) + 0 for x in arrays)  # the sum is in memory of its own
    add, exp, matmul = map(jax.jit, (jnp.add, jnp.exp, jnp.matmul))
    cast, total = jax.jit(lambda x: x.astype(jnp.int32)), jax.jit(lambda x: x.sum(1))
    return locals(), {
        ADD: "add(a, b).block_until_ready()",
        CAST: "cast(a).block_until_ready()",
        SUM: "total(rows).block_until_ready()",
        EXP: "exp(a).block_until_ready()",
        MATMUL: "matmul(p, q).block_until_ready()",
    }


def mlx(*arrays: Any) -> Calls:
    import mlx.core as mx

    mx.set_default_device(mx.cpu)
    a, b, rows, p, q = map(mx.array, arrays)
    return locals(), {
        ADD: "mx.eval(a + b)",
        CAST: "mx.eval(a.astype(mx.int32))",
        SUM: "mx.eval(rows.sum(1))",
        EXP: "mx.eval(mx.exp(a))",
        MATMUL: "mx.eval(p @ q)",
    }


def onnxruntime(a: Any, b: Any, rows: Any, p: Any, q: Any) -> Calls:
    import onnx.parser
    import onnxruntime as ort

    options = ort.SessionOptions()
    options.intra_op_num_threads = 1

    def bound(body: str, inputs: list[Any], shape: Any, dtype: str = "float") -> Any:
        named = dict(zip("xz", inputs, strict=False))
        given = ", ".join(f"float{list(x.shape)} {name}" for name, x in named.items())
        text = f'<ir_version: 10, opset_import: ["": 21]> g ({given}) => ({dtype}{list(shape)} y)'
        model = onnx.parser.parse_model(f"{text} {{ {body} }}").SerializeToString()
        session = ort.InferenceSession(model, options, providers=["CPUExecutionProvider"])
        binding, stored = session.io_binding(), np.float32 if dtype == "float" else dtype
        for name, x in named.items():
            binding.bind_cpu_input(name, x)
        binding.bind_ortvalue_output("y", ort.OrtValue.ortvalue_from_shape_and_type(shape, stored))
        return session, binding

    along_rows = "axes = Constant<value_ints = [1]>() y = ReduceSum<keepdims = 0>(x, axes)"
    add, on_add = bound("y = Add(x, z)", [a, b], a.shape)
    cast, on_cast = bound("y = Cast<to = 6>(x)", [a], a.shape, "int32")
    total, on_total = bound(along_rows, [rows], rows.shape[:1])
    exp, on_exp = bound("y = Exp(x)", [a], a.shape)
    matmul, on_matmul = bound("y = MatMul(x, z)", [p, q], p.shape)
    return locals(), {
        ADD: "add.run_with_iobinding(on_add)",
        CAST: "cast.run_with_iobinding(on_cast)",
        SUM: "total.run_with_iobinding(on_total)",
        EXP: "exp.run_with_iobinding(on_exp)",
        MATMUL: "matmul.run_with_iobinding(on_matmul)",
    }


LIBRARIES: dict[str, Callable[..., Calls]] = {
    each.__name__: each for each in (numpy, array_api, onnxruntime, torch, torchao, jax, mlx)
}


def seconds_of(timers: dict[str, timeit.Timer], repetitions: int) -> dict[str, list[float]]:
    """As `bench` does it: the kernels take turns, each with one call and then a millisecond's."""
    numbers = {name: math.ceil(0.001 / min(timer.repeat(3, 1))) for name, timer in timers.items()}
    seconds: dict[str, list[float]] = {name: [] for name in timers}
    for _ in range(repetitions):
        for name, timer in timers.items():
            timer.timeit(1)
            seconds[name].append(timer.timeit(numbers[name]) / numbers[name])
    return seconds


def main(library: str, elements: str, repetitions: str) -> None:
    bytes(31 << 20)  # so that glibc keeps freed blocks, as it does in `bench`
    names, statements = LIBRARIES[library](*operands(int(elements)))
    timers = {k: timeit.Timer(text, globals=globals() | names) for k, text in statements.items()}
    print(json.dumps(seconds_of(timers, int(repetitions))))


if __name__ == "__main__":
    main(*sys.argv[1:])
