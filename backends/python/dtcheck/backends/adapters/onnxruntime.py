"""ONNX Runtime, by models of one node. Options: `provider` (cpu, cuda, coreml, ...).

ONNX has no strides, host scalars or promotion. An operator is used only for the dtypes on which
ONNX defines it as the specification does: integer Div truncates, so it is
`trunc_divide` and not `divide`.
"""

import ctypes
import functools
from collections.abc import Callable
from typing import Any

import numpy as np
import onnxruntime as ort
from onnx import TensorProto, defs, helper, numpy_helper

from dtcheck.backends import abi
from dtcheck.backends.adapters import adapting, memory, scales
from dtcheck.backends.adapters.adapting import Function
from dtcheck.backends.adapters.onnxruntime_bound import Bound, Form

name = "onnxruntime"
version = ort.__version__
device = "CPUExecutionProvider"

_OPSETS = [helper.make_opsetid("", 24), helper.make_opsetid("com.microsoft", 1)]
_ROWS = {np.dtype(row.numpy_name): row for row in reversed(abi.DTYPES.values())}
_NOT_IN_ONNX = ("f8e3m4", "f8e4m3", "f8e4m3b11fnuz")
_TWO_BIT_TYPES = {getattr(TensorProto, name, None) for name in ("INT2", "UINT2")}
_LACKS = (
    "NOT_IMPLEMENTED|Type Error|not currently registered|fallback to CPU EP"
    "|Unsupported model IR version|Opset 25 is under development"
    "|QuantizeLinear.*Tensor type mismatch"  # an f32 scale for f16 data
)

# Any other operator is named as the operation is: Add, BitwiseAnd, ReduceSum.
_OPERATORS: dict[str, tuple[str, dict[str, Any]]] = {
    "subtract": ("Sub", {}),
    "multiply": ("Mul", {}),
    "divide": ("Div", {}),
    "remainder": ("Mod", {}),
    "minimum": ("Min", {}),
    "maximum": ("Max", {}),
    "negative": ("Neg", {}),
    "isnan": ("IsNaN", {}),
    "isinf": ("IsInf", {}),
    "less_equal": ("LessOrEqual", {}),
    "greater_equal": ("GreaterOrEqual", {}),
    "logical_and": ("And", {}),
    "logical_or": ("Or", {}),
    "logical_xor": ("Xor", {}),
    "logical_not": ("Not", {}),
    "bitwise_invert": ("BitwiseNot", {}),
    "bitwise_left_shift": ("BitShift", {"direction": "LEFT"}),
    "bitwise_right_shift": ("BitShift", {"direction": "RIGHT"}),
    "trunc_divide": ("Div", {}),
    "fmod": ("Mod", {"fmod": 1}),
    "silu": ("Swish", {}),
    "gelu_tanh": ("Gelu", {"approximate": "tanh"}),
    "argmax": ("ArgMax", {}),
    "argmin": ("ArgMin", {}),
    "logsumexp": ("ReduceLogSumExp", {}),
    "cumulative_sum": ("CumSum", {}),
    "rms_norm": ("RMSNormalization", {}),
    "layer_norm": ("LayerNormalization", {}),
}
# The weights of MatMulNBits are unsigned codes, less these zero points.
_WEIGHTS = {"i4": 8, "u4": 0, "i8": 128, "u8": 0}

# In a model, all inputs of these but the first are constants: axes, or weights, which get packed.
_WITH_CONSTANTS = ("Reduce", "CumSum", "com.microsoft.")
_ON_CUDA = ("CUDA", "Tensorrt")

_threads = 1


def configure(provider: str = "cpu") -> None:
    global device
    available = {p.removesuffix("ExecutionProvider"): p for p in ort.get_available_providers()}
    short = provider.lower().removesuffix("executionprovider")
    device = available[adapting.choose("provider", short, list(available))]


def set_threads(count: int) -> None:
    global _threads
    if count != _threads:
        _threads = count
        _session.cache_clear()


def supports(op: str, dtypes: tuple[np.dtype[Any], ...]) -> bool:
    rows = [_ROWS[dtype] for dtype in dtypes]
    if any(row.kind == "COMPLEX" or row.bits == 6 or row.name in _NOT_IN_ONNX for row in rows):
        return False
    first, last = rows[0], rows[-1]
    match op:
        case "saturate_cast":
            return _saturates(last)
        case "divide" | "mean":
            return first.kind == last.kind == "FLOAT"
        case "remainder" | "trunc_divide":
            return first.kind in ("SIGNED", "UNSIGNED")
        case "sum" | "cumulative_sum" | "prod":
            return first.kind == "FLOAT" or first.bits == 64
        case "scaled_matmul":
            integers = {first.name, rows[1].name} <= {"i8", "u8"}
            return integers or (first.name == last.name == "f16" and rows[1].name in _WEIGHTS)
        case "choose_qparams":
            return last.name == "u8"
    return True


def _saturates(target: abi.Dtype) -> bool:
    return target.kind in ("SMALL_FLOAT", "SCALE") and target.bits == 8


def _open(
    operator: str, inputs: list[Any], outputs: int, attributes: dict[str, Any], has_arena: bool
) -> Any:
    """A model of one node. An input is a ValueInfoProto, or the TensorProto of a constant. ONNX
    Runtime infers the outputs' types."""
    constants = [x for x in inputs if isinstance(x, TensorProto)]
    variables = [x for x in inputs if not isinstance(x, TensorProto)]
    results = [helper.make_empty_tensor_value_info(f"y{i}") for i in range(outputs)]
    names = [[value.name for value in values] for values in (inputs, results)]
    domain, _, name = operator.rpartition(".")
    node = helper.make_node(name, *names, domain=domain, **attributes)
    graph = helper.make_graph([node], operator, variables, results, constants)
    opsets = _OPSETS
    if _TWO_BIT_TYPES & {
        attributes.get("to", 0),
        *(x.type.tensor_type.elem_type for x in variables),
    }:
        opsets = [helper.make_opsetid("", 25), _OPSETS[1]]  # which older runtimes lack
    ir_version = helper.find_min_ir_version_for(opsets[:1])
    model = helper.make_model(graph, opset_imports=opsets, ir_version=ir_version)
    options = ort.SessionOptions()
    options.log_severity_level = 4
    options.intra_op_num_threads = _threads
    options.enable_cpu_mem_arena = has_arena
    if device != "CPUExecutionProvider":
        options.add_session_config_entry("session.disable_cpu_ep_fallback", "1")
    return ort.InferenceSession(model.SerializeToString(), options, providers=[device])


@functools.lru_cache(maxsize=64)
def _session(operator: str, types: tuple[int, ...], outputs: int, attributes: Any) -> Any:
    """For inputs of any shape. Many are alive at once, so none has an arena."""
    inputs = [helper.make_tensor_value_info(f"x{i}", code, None) for i, code in enumerate(types)]
    return _open(operator, inputs, outputs, dict(attributes), has_arena=False)


def _is_dense(x: Any) -> bool:
    return bool(x.size and x.flags.c_contiguous and _ROWS[x.dtype].bits >= 8)


def _dense(x: Any, out: Any) -> Any:
    """The bytes of a tensor as ONNX stores it, with sub-byte elements packed. ONNX Runtime
    does not promise that an input may share memory with the output."""
    if _ROWS[x.dtype].bits < 8:
        return np.frombuffer(numpy_helper.from_array(x).raw_data, np.uint8).copy()
    shared = out is not None and memory.overlaps(x, out)
    return x if _is_dense(x) and not shared else x.copy(order="C")


def _array(value: Any) -> Any:
    size = value.tensor_size_in_bytes()
    data = ctypes.string_at(value.data_ptr(), size) if size else b""
    tensor = TensorProto(dims=value.shape(), data_type=value.element_type(), raw_data=data)
    return numpy_helper.to_array(tensor)


def _evaluate(
    operator: str, inputs: Any, outputs: int, attributes: dict[str, Any], out: Any = None
) -> list[Any]:
    types = tuple(helper.np_dtype_to_tensor_dtype(x.dtype) for x in inputs)
    session = _session(operator, types, outputs, tuple(attributes.items()))
    # `session.run` takes numpy's own dtypes only; a binding takes any.
    binding, buffers = session.io_binding(), [_dense(x, out) for x in inputs]
    for i, (x, buffer) in enumerate(zip(inputs, buffers, strict=True)):
        binding.bind_input(f"x{i}", "cpu", 0, types[i], x.shape, buffer.ctypes.data)
    if out is not None and out.size and _ROWS[out.dtype].bits >= 8:
        # A copy keeps the poison, so that an unwritten element is the same on every run.
        out = out if _is_dense(out) else out.copy(order="C")
        code = helper.np_dtype_to_tensor_dtype(out.dtype)
        binding.bind_output("y0", "cpu", 0, code, out.shape, out.ctypes.data)
        session.run_with_iobinding(binding)
        return [out]
    for i in range(outputs):
        binding.bind_output(f"y{i}")
    session.run_with_iobinding(binding)
    values = binding.get_outputs_as_ortvaluevector()
    return [_array(values[i]) for i in range(outputs)]


_evaluate_now = adapting.skipping(_evaluate, _LACKS)
_evaluate_or_skip = _evaluate_now  # every operation runs its nodes through this


def _with_evaluator(evaluate: Function, call: Callable[[], Any]) -> Any:
    global _evaluate_or_skip
    _evaluate_or_skip = evaluate
    try:
        return call()
    finally:
        _evaluate_or_skip = _evaluate_now


def _fixed_session(operator: str, inputs: Any, outputs: int, attributes: Any) -> tuple[Any, Any]:
    """One for these very shapes and constants, and its other inputs by name."""
    named = {f"x{i}": x for i, x in enumerate(inputs)}
    variables = {"x0": inputs[0]} if operator.startswith(_WITH_CONSTANTS) else named
    described = [
        helper.make_tensor_value_info(name, helper.np_dtype_to_tensor_dtype(x.dtype), x.shape)
        if name in variables
        else numpy_helper.from_array(x, name)
        for name, x in named.items()
    ]
    return _open(operator, described, outputs, attributes, has_arena=True), variables


def prepare_bench(op: str, *arguments: Any, **keywords: Any) -> dict[str, Any]:
    """The operation's function is called three ways: to learn its nodes' outputs, to bind its
    nodes, and to put their results together. Sessions last only as long as a load, so that no other
    kernel's threads spin beside this one's."""
    adapting.require_dense(*arguments[: 1 if op == "scaled_matmul" else None])
    call = functools.partial(globals().get(op) or __getattr__(op), *arguments, **keywords)
    forms: list[list[Form]] = []

    def learn(*node: Any) -> Any:
        results = _evaluate_now(*node)
        forms.append(
            [Form(y.dtype, y.shape, -(-y.size * _ROWS[y.dtype].bits // 8)) for y in results]
        )
        return results

    def load(*_: Any, **__: Any) -> list[Bound]:
        bound = Bound("cuda" if device.startswith(_ON_CUDA) else "cpu", lambda x: _dense(x, None))
        _with_evaluator(
            lambda *node: bound.add(*_fixed_session(*node[:4]), forms[len(bound)]), call
        )
        return [bound]

    def download(bound: Bound) -> Any:
        results = iter(bound.results())
        return _with_evaluator(lambda *_: next(results), call)

    _with_evaluator(learn, call)
    return {"call": Bound.run, "load": load, "download": download}


def _node(operator: str, *inputs: Any, out: Any, **attributes: Any) -> Any:
    return _evaluate_or_skip(operator, inputs, 1, attributes, out)[0]


def _adapt(op: abi.Operation) -> Function:
    title = "Reduce" * (op.form == "REDUCE") + op.name.title().replace("_", "")
    operator, attributes = _OPERATORS.get(op.name, (title, {}))
    if not defs.has(operator, _OPSETS[0].version):
        raise AttributeError(op.name)

    def elementwise(*operands: Any, out: Any = None) -> Any:
        if not all(map(adapting.is_tensor, operands)):
            raise NotImplementedError("ONNX has no host scalars")
        if len({x.dtype for x in abi.values_among(op, operands)}) > 1:
            raise NotImplementedError("ONNX has no promotion")
        if operator == "Clip" and (operands[1].ndim or operands[2].ndim):
            raise NotImplementedError("the bounds of Clip are 0-d")
        return _node(operator, *operands, out=out, **attributes)

    def reduce(x: Any, axis: int | None, out: Any = None) -> Any:
        axes = [] if axis is None else [np.array([axis], np.int64)]
        return _node(operator, x, *axes, out=out, keepdims=0)

    def along_axis(x: Any, axis: int | None, out: Any = None) -> Any:
        if not x.ndim or (axis is None and x.ndim > 1):
            raise NotImplementedError(f"{operator} works along one axis")
        if operator == "CumSum":
            return _node(operator, x, np.array(axis, np.int64), out=out)
        drops = {"keepdims": 0} if op.form == "REDUCE" else {}
        return _node(operator, x, out=out, axis=axis or 0, **drops)

    def norm(*operands: Any, out: Any = None) -> Any:
        *tensors, epsilon = operands
        adapting.require_f32_epsilon(tensors[0], epsilon)
        wide = TensorProto.DOUBLE if tensors[0].dtype == np.float64 else TensorProto.FLOAT
        return _node(operator, *tensors, out=out, epsilon=epsilon, stash_type=wide)

    if op.form in adapting.WITH_AXIS:
        return reduce if operator.startswith("Reduce") else along_axis
    return norm if op.form == "NORM" else elementwise


__getattr__ = adapting.operations(_adapt)


def cast(x: Any, dtype: np.dtype[Any], saturate: int = 0, out: Any = None) -> Any:
    attributes = {"saturate": saturate} if _saturates(_ROWS[dtype]) else {}
    return _node("Cast", x, out=out, to=helper.np_dtype_to_tensor_dtype(dtype), **attributes)


def saturate_cast(x: Any, dtype: np.dtype[Any], out: Any = None) -> Any:
    return cast(x, dtype, saturate=1, out=out)


def matmul(a: Any, b: Any, out: Any = None) -> Any:
    operator = "MatMulInteger" if a.dtype.kind in "iu" and a.itemsize == 1 else "MatMul"
    return _node(operator, a, b, out=out)


def _integer_product(a: Any, b: Any, a_scale: Any, b_scale: Any) -> Any:
    """In f32. ONNX Runtime's optimizer makes the fused operator of the others, where it can."""
    scales.require(
        scales.are_outer(a, b, a_scale, b_scale), "MatMulInteger has no scales in blocks"
    )
    if a_scale.size == 1 and a_scale.dtype == b_scale.dtype == np.float32:
        inputs = a, b, a_scale.reshape(()), b_scale.reshape(-1)
        return _node(
            "com.microsoft.MatMulIntegerToFloat",
            *inputs,
            out=scales.poisoned_product(a, b, np.float32),
        )
    sums = matmul(a, b, scales.poisoned_product(a, b, np.int32))
    product, *factors = (cast(x, np.dtype(np.float32)) for x in (sums, a_scale, b_scale))
    return _node("Mul", product, _node("Mul", *factors, out=None), out=None)


def _weight_only_product(a: Any, b: Any, a_scale: Any, b_scale: Any) -> Any:
    scales.require(b_scale.dtype == a.dtype, "the scales of MatMulNBits have the dtype of a")
    group = scales.weight_group("MatMulNBits", b, a_scale, b_scale, (16, 32, 64, 128, 256))
    (k, n), row = b.shape, _ROWS[b.dtype]
    codes = (b.T.astype(np.int16) + _WEIGHTS[row.name]).astype(np.uint8)
    inputs = [a, scales.packed_rows(codes, row.bits).reshape(n, k // group, -1), b_scale.T]
    if not _WEIGHTS[row.name]:  # the others are the defaults
        inputs.append(np.zeros((n, (k // group * row.bits + 7) // 8), np.uint8))
    sizes = {"K": k, "N": n, "bits": row.bits, "block_size": group}
    return _node("com.microsoft.MatMulNBits", *inputs, out=None, **sizes)


def scaled_matmul(a: Any, b: Any, a_scale: Any, b_scale: Any, dtype: np.dtype[Any]) -> Any:
    multiply = _weight_only_product if a.dtype == np.float16 else _integer_product
    product = multiply(a, b, a_scale, b_scale)
    return product if product.dtype == dtype else cast(product, dtype)


def quantize(
    x: Any, dtype: Any, scale: Any, zero_point: Any, axis: Any, block: int = 0, out: Any = None
) -> Any:
    inputs = (x, scale, zero_point.astype(dtype))
    return _node("QuantizeLinear", *inputs, out=out, axis=axis, block_size=block)


def dequantize(
    q: Any,
    scale: Any,
    zero_point: Any,
    axis: Any,
    block: int = 0,
    dtype: Any = None,
    out: Any = None,
) -> Any:
    inputs = (q, scale, zero_point.astype(q.dtype))
    result = None if dtype is None else helper.np_dtype_to_tensor_dtype(dtype)
    return _node(
        "DequantizeLinear", *inputs, out=out, axis=axis, block_size=block, output_dtype=result
    )


quantize_blocked = quantize
dequantize_blocked = dequantize


def choose_qparams(x: Any, dtype: np.dtype[Any], symmetric: bool) -> tuple[Any, Any]:
    if symmetric:
        raise NotImplementedError("DynamicQuantizeLinear has no symmetric form")
    _, scale, zero_point = _evaluate_or_skip("DynamicQuantizeLinear", [x], 3, {})
    return scale, zero_point.astype(np.int32)
