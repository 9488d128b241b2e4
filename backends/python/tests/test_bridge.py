"""Calls the plugin table of small modules as C does, and checks what they see and return."""

from ctypes import byref, c_int32
from types import ModuleType, SimpleNamespace

import ml_dtypes
import numpy as np
import pytest

from dtcheck.backends import abi
from dtcheck.backends.bridge import Bridge
from dtcheck.backends.errors import BUG

IDS = {row.numpy_name: row.id for row in reversed(abi.DTYPES.values())}
X = np.arange(6, dtype=np.float32)


def fill(view, array, flags=0):
    view.data, view.dtype, view.rank = array.ctypes.data, IDS[array.dtype.name], array.ndim
    view.flags = flags
    view.shape[: array.ndim] = array.shape
    view.strides[: array.ndim] = [stride // array.itemsize for stride in array.strides]


def invoke(member, functions, op, inputs, outputs=(), **parameters):
    """Gives the status, the message, and for `result_dtype` the dtype's name."""
    bridge = Bridge(SimpleNamespace(**functions), "mine")
    call = abi.Call(op=abi.OPS[op].id, **{"axis": abi.NO_AXIS, **parameters})
    arrays = [np.asarray(operand) for operand in inputs]
    for view, operand, array in zip(call.inputs, inputs, arrays, strict=False):
        fill(view, array, 0 if operand is array else abi.HOST_SCALAR)
    for view, array in zip(call.outputs, outputs, strict=False):
        fill(view, array)
    error, dtype = abi.Error(), c_int32()
    answer = [byref(dtype)] if member == "result_dtype" else []
    status = getattr(bridge.table, member)(byref(call), *answer, byref(error))
    name = abi.DTYPE_BY_ID[dtype.value].name if dtype.value else None
    return SimpleNamespace(status=status, message=error.message.decode(), dtype=name)


def raising(error):
    def function(*_):
        raise error

    return function


@pytest.mark.parametrize(
    "view",
    [X, X[::-2], X.reshape(2, 3).T, X[2, ...], X[:0], np.broadcast_to(X[:3], (2, 3))],
    ids=["dense", "reversed", "transposed", "0-d", "empty", "stride 0"],
)
def test_an_input_is_the_callers_view(view):
    seen, output = [], np.zeros((*view.shape, 2), np.float32)[..., 0]
    functions = {"negative": lambda x: (seen.append(x), -x)[1]}
    assert invoke("run", functions, "negative", [view], [output]).status == abi.OK
    assert (seen[0].ctypes.data, seen[0].strides) == (view.ctypes.data, view.strides)
    assert seen[0].flags.writeable
    np.testing.assert_array_equal(output, -view)


def dequantized(member, function, scale, asked, result=np.float32, **more):
    inputs = [np.ones(2, np.int8), np.ones((), scale), np.zeros((), np.int32)]
    functions, outputs = {"dequantize": function, **more}, [np.zeros(2, result)]
    return invoke(member, functions, "dequantize", inputs, outputs, dtype=IDS.get(asked, 0))


@pytest.mark.parametrize(
    ("scale", "asked", "given"),
    [
        ("float32", None, None),
        ("float32", "int8", None),  # as an older caller leaves it
        ("float16", None, None),
        ("float16", "float16", None),
        ("float16", "float32", "float32"),
        ("float32", "float16", "float16"),
    ],
)
def test_dequantize_is_told_of_a_dtype_that_is_not_the_scales(scale, asked, given):
    seen = []

    def optional(q, scale, zero_point, axis, dtype=None):
        seen.append(dtype)
        return q.astype(scale.dtype if dtype is None else dtype)

    def required(q, scale, zero_point, axis, *, dtype):
        return optional(q, scale, zero_point, axis, dtype)

    def supports(op, dtypes):
        seen.append([dtype.name for dtype in dtypes])
        return True

    for function, expected in ((optional, given), (required, given or scale)):
        assert dequantized("run", function, scale, asked, given or scale).status == abi.OK
        assert (None if seen[-1] is None else seen[-1].name) == expected
        dequantized("supports", function, scale, asked, given or scale, supports=supports)
        assert ["int8", scale, "int32", *[given] * bool(given)] in [
            x for x in seen if type(x) is list
        ]


@pytest.mark.parametrize("member", ["supports", "run"])
def test_a_dequantize_with_no_dtype_parameter_skips_such_a_call(member):
    answer = dequantized(member, lambda q, *_, **others: q, "float32", "float16", np.float16)
    assert answer.status == abi.UNSUPPORTED
    assert "no dtype parameter" in answer.message


@pytest.mark.parametrize("scalar", [True, -3, 2**64 - 1, 0.1, 1 + 2j])
def test_a_host_scalar_is_a_python_number(scalar):
    seen = []
    invoke("run", {"add": lambda a, b: seen.append(a)}, "add", [scalar, X], [X.copy()])
    assert (seen[0], type(seen[0])) == (scalar, type(scalar))


@pytest.mark.parametrize(
    ("op", "expected"),
    [
        ("saturate_cast", "x int8"),
        ("where", "x x x"),
        ("sum", "x 1"),
        ("quantize", "x int8 x x 1"),
        ("quantize_blocked", "x int8 x x 1 32"),
        ("dequantize", "x x x 1"),
        ("dequantize_blocked", "x x x 1 32"),
        ("choose_qparams", "x int8 True"),
        ("mx_quantize", "x int8 1"),
        ("mx_dequantize", "x x 1"),
        ("nvfp4_dequantize", "x x x 1"),
        ("pack", "x"),
        ("unpack", "x int8 7"),
        ("scaled_matmul", "x x x x int8"),
        ("clip", "x x x"),
        ("argmax", "x 1"),
        ("softmax", "x 1"),
    ],
)
def test_the_order_of_arguments(op, expected):
    seen = []
    parameters = dict(dtype=abi.DTYPES["qint8"].id, axis=1, block_size=32, count=7, symmetric=1)
    functions = {op: lambda *arguments: seen.append(arguments)}
    invoke("run", functions, op, [X] * abi.OPS[op].inputs, [X.copy()], **parameters)
    assert " ".join("x" if isinstance(a, np.ndarray) else str(a) for a in seen[-1]) == expected


@pytest.mark.parametrize("op", ["rms_norm", "layer_norm"])
def test_a_norm_gets_epsilon_as_a_float(op):
    seen, inputs = [], [*[X] * (abi.OPS[op].inputs - 1), 1e-5]
    functions = {op: lambda x, *rest: (seen.append(rest[-1]), x)[1]}
    assert invoke("result_dtype", functions, op, inputs).dtype == "f32"
    assert invoke("run", functions, op, inputs, [X.copy()]).status == abi.OK
    assert [(type(epsilon), epsilon) for epsilon in seen] == [(float, 1e-5)] * 2


def test_the_stand_ins_of_clip_have_their_limits_in_order():
    def clip(x, low, high):
        if np.any(low > high):
            raise ValueError("low is above high")
        return np.clip(x, low, high)

    for limits in (3.0, X), (X, -3.0):
        assert invoke("result_dtype", {"clip": clip}, "clip", [X, *limits]).dtype == "f32"


def test_a_scaled_product_gets_its_scales_and_its_result_dtype():
    a, b = np.ones((2, 4), ml_dtypes.float8_e5m2), np.ones((4, 3), ml_dtypes.int4)
    inputs = [a, b, np.array(0.5, np.float32), np.ones((2, 3), ml_dtypes.float8_e8m0fnu)]
    output, asked, seen = np.zeros((2, 3), ml_dtypes.bfloat16), [], []

    def scaled_matmul(a, b, a_scale, b_scale, dtype):
        seen.extend([a_scale, b_scale])
        return np.full((2, 3), 4 * a_scale, dtype)

    functions = {"scaled_matmul": scaled_matmul, "supports": lambda _, dtypes: asked.extend(dtypes)}
    call = (functions, "scaled_matmul", inputs, [output])
    assert invoke("supports", *call, dtype=IDS["bfloat16"]).status == abi.UNSUPPORTED
    assert asked == [x.dtype for x in (*inputs, output)]
    assert invoke("run", *call, dtype=IDS["bfloat16"]).status == abi.OK
    assert [(type(scale), scale.shape) for scale in seen] == [
        (np.ndarray, ()),
        (np.ndarray, (2, 3)),
    ]
    assert (output == 2).all()


def test_both_outputs_are_stored():
    outputs = [np.zeros((), np.float32), np.zeros((), np.int32)]
    functions = {"choose_qparams": lambda *_: (np.float32(0.5), np.int32(3))}
    assert invoke("run", functions, "choose_qparams", [X], outputs).status == abi.OK
    assert outputs == [0.5, 3]
    failed = invoke("run", {"choose_qparams": lambda *_: X}, "choose_qparams", [X], outputs)
    assert failed.message == "choose_qparams must return 2 arrays in a tuple"


@pytest.mark.parametrize(
    ("function", "status", "words"),
    [
        (lambda x: x[1:].astype(float), BUG | abi.ERROR_DTYPE, "float64; expected float32"),
        (lambda x: x.astype(str), BUG | abi.ERROR_DTYPE, "; expected float32"),
        (lambda x: [x, 1], BUG | abi.ERROR_INTERNAL, "a list that np.asarray cannot read"),
        (lambda x: None, BUG | abi.ERROR_DTYPE, "returned None"),
        (lambda x: x[:1], BUG | abi.ERROR_SHAPE, "shape (1,); expected (6,)"),
        (raising(NotImplementedError("later")), abi.UNSUPPORTED, "later"),
        (raising(KeyError("oops")), BUG | abi.ERROR_INTERNAL, "KeyError: 'oops'\nTraceback"),
        (raising(SystemExit(0)), BUG | abi.ERROR_INTERNAL, "SystemExit"),
        (raising(IndexError("dim 1 to have non-zero size")), abi.ERROR_INTERNAL, "IndexError"),
        (raising(MemoryError()), abi.ERROR_MEMORY, "MemoryError"),
        (raising(ValueError("\0" + "€" * 5000)), abi.ERROR_INTERNAL, "ValueError: €"),
    ],
)
def test_a_bad_result_is_a_status_and_is_not_stored(function, status, words):
    output = np.zeros_like(X)
    answer = invoke("run", {"abs": function}, "abs", [X], [output])
    assert (answer.status, output.any()) == (status, False)
    assert words in answer.message


@pytest.mark.parametrize(
    ("function", "status"),
    [
        (lambda x: x.astype(np.float64), abi.ERROR_DTYPE),
        (lambda x: x.astype(">f4"), abi.ERROR_DTYPE),
        (lambda x: x.tolist(), abi.ERROR_DTYPE),
        (lambda x: x.reshape(2, 3), abi.ERROR_SHAPE),
        (lambda x: x.astype(np.int8)[None], abi.ERROR_DTYPE),
        (lambda x, out: x.astype(np.int8), abi.ERROR_DTYPE),
    ],
)
def test_the_values_of_a_wrong_dtype_or_shape_are_stored(function, status):
    memory = np.zeros(12, np.float32)
    assert invoke("run", {"abs": function}, "abs", [X], [memory[::-2]]).status == BUG | status
    np.testing.assert_array_equal(memory[::-2], X)
    assert not memory[::2].any()


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("source", IDS)
def test_any_dtype_is_converted_to_any_other(source):
    for target in IDS.keys() - {source}:
        for shape in (), (2,):
            x, output = np.ones(shape, source), np.zeros(shape, target)
            answer = invoke("run", {"cast": lambda x, _: x}, "cast", [x], [output])
            assert answer.status == BUG | abi.ERROR_DTYPE, answer.message
            assert output.tobytes() == np.ones(shape, target).tobytes()


def test_the_conversion_rounds_once():
    x = np.array([1 + 2**-8 + 2**-40, -1 - 3 * 2**-8 + 2**-40, 1 + 2**-8, -1e-300, 1e300, np.nan])
    output = np.zeros(6, ml_dtypes.bfloat16)
    invoke("run", {"cast": lambda x, _: x}, "cast", [x], [output])
    assert str(output.astype(float).tolist()) == "[1.0078125, -1.0078125, 1.0, -0.0, inf, nan]"


def test_a_wrong_first_output_does_not_hide_the_second():
    outputs = [np.zeros((), np.float32), np.zeros((), np.int32)]
    functions = {"choose_qparams": lambda *_: (0.5, np.int32([3]))}
    answer = invoke("run", functions, "choose_qparams", [X], outputs)
    assert (answer.status, outputs) == (BUG | abi.ERROR_DTYPE, [0.5, 3])


def test_supports_sees_the_tensors_and_the_target():
    seen = []
    functions = {"cast": print, "add": print, "supports": lambda *question: seen.append(question)}
    answer = invoke("supports", functions, "cast", [X], dtype=abi.DTYPES["bf16"].id)
    assert answer.message == "mine does not support cast of float32, bfloat16"
    invoke("supports", functions, "add", [1.5, X])
    assert seen == [("cast", (np.float32, ml_dtypes.bfloat16)), ("add", (np.float32,))]
    assert invoke("supports", functions, "abs", [X]).message == "mine has no function abs"
    assert invoke("supports", {"cast": print}, "cast", [X], dtype=999).status == abi.UNSUPPORTED


@pytest.mark.parametrize(
    ("function", "inputs", "status", "dtype"),
    [
        (np.add, [X.astype(np.int8), X.astype(np.uint8)], abi.OK, "i16"),
        (np.add, [X.astype(np.int8), 1], abi.OK, "i8"),
        (np.add, [X.astype(np.int8), 300], abi.ERROR_DTYPE, None),
        (np.subtract, [X.astype(bool)] * 2, abi.ERROR_DTYPE, None),
        (raising(RuntimeError()), [X, X.astype(np.int8)], abi.ERROR_DTYPE, None),
        (raising(RuntimeError()), [X, X], abi.ERROR_VALUE, None),
        (raising(type("Own", (Exception,), {})()), [X, X.astype(np.int8)], abi.ERROR_DTYPE, None),
        (lambda a, b: a + b.astype(a.dtype), [X, 1], BUG | abi.ERROR_INTERNAL, None),
        (lambda a: a, [X, X.astype(np.int8)], BUG | abi.ERROR_INTERNAL, None),
        (lambda a, b: [a, 1], [X, X.astype(np.int8)], BUG | abi.ERROR_INTERNAL, None),
        (raising(NotImplementedError()), [X, 1], abi.UNSUPPORTED, None),
    ],
)
def test_result_dtype(function, inputs, status, dtype):
    answer = invoke("result_dtype", {"add": function}, "add", inputs)
    assert (answer.status, answer.dtype) == (status, dtype)


@pytest.mark.parametrize(
    "kind",
    [
        NameError,
        UnboundLocalError,
        AttributeError,
        ImportError,
        AssertionError,
        IndexError,
        KeyError,
    ],
)
def test_a_mistake_is_never_a_refusal(kind):
    functions, inputs = {"add": raising(kind("oops"))}, [X, X.astype(np.int8)]
    for member in "result_dtype", "run":
        answer = invoke(member, functions, "add", inputs, [X.copy()])
        assert answer.status == BUG | abi.ERROR_INTERNAL
        assert f"{kind.__name__}: " in answer.message


def test_a_deep_traceback_keeps_the_backends_line():
    functions = {"abs": lambda x: np.percentile(x, 50, axis=3)}
    assert f'File "{__file__}", line' in invoke("run", functions, "abs", [X], [X.copy()]).message


def test_out_is_the_callers_view():
    seen, memory = [], np.zeros(12, np.float32)

    def negative(x, *, out=None):
        seen.append(out)
        return np.negative(x, out=out)

    output = memory[::-2]
    assert invoke("run", {"negative": negative}, "negative", [X], [output]).status == abi.OK
    assert (seen[-1].ctypes.data, seen[-1].strides) == (output.ctypes.data, output.strides)
    np.testing.assert_array_equal(output, -X)


def fill_out(x, out):
    out[...] = -x


@pytest.mark.parametrize(
    "function",
    [
        fill_out,
        lambda x, out=None: -x,
        lambda x, out=None: -x if out is None else out.data_ptr(),
        lambda x, out="first": {"first": -x}[out],
        lambda out: -out,
        lambda x, **options: -x if not options else x,
        np.negative,
    ],
    ids=["required", "unused", "a tensor", "a word", "the input", "keywords", "ufunc"],
)
def test_every_meaning_of_out_gives_the_result(function):
    output = np.zeros_like(X)
    assert invoke("run", {"negative": function}, "negative", [X], [output]).status == abi.OK
    np.testing.assert_array_equal(output, -X)


def test_out_does_not_hide_a_wrong_dtype():
    def cast(x, dtype, out=None):
        return np.positive(x.astype(np.float64), out=out)

    answer = invoke("run", {"cast": cast}, "cast", [X], [X.copy()], dtype=IDS["float32"])
    assert "returned float64; expected float32" in answer.message


def test_two_outputs_come_as_a_tuple():
    def choose_qparams(x, dtype, symmetric, out):
        out[0][...], out[1][...] = 0.5, 3

    outputs = [np.zeros((), np.float32), np.zeros((), np.int32)]
    invoke("run", {"choose_qparams": choose_qparams}, "choose_qparams", [X], outputs)
    assert outputs == [0.5, 3]


def warnings_of(source):
    module, warnings = ModuleType("mine"), []
    exec(source, vars(module))
    Bridge(module, "mine", warnings.append)
    return warnings


@pytest.mark.parametrize(
    ("given", "meant"),
    [
        ("substract", "subtract"),
        ("MatMul", "matmul"),
        ("scaled_mm", "scaled_matmul"),
        ("mul", "multiply"),
        ("sqtr", "sqrt"),
        ("arcsin", "asin"),
        ("cumsum", "cumulative_sum"),
        ("RMSNorm", "rms_norm"),
        ("sofmax", "softmax"),
        ("is_nan", "isnan"),
        ("dequantise", "dequantize"),
        ("support", "supports"),
        ("set_thread", "set_threads"),
        ("configur", "configure"),
    ],
)
def test_a_misspelt_name_is_pointed_at(given, meant):
    (warning,) = warnings_of(f"def {given}(): pass")
    assert f'"{given}"' in warning and f'did you mean "{meant}"?' in warning


@pytest.mark.parametrize(
    "source",
    [
        "def main(): pass\ndef to_bits(): pass\ndef launch(): pass\ndef widen(): pass",
        "def _mul(): pass",
        "def erfc(): pass\ndef relu6(): pass\nlog = object()",
        "def mul(): pass\ndef multiply(): mul()",
        "def quant(): pass\ndef cast(): quant()",
        "def rounded(): pass\ndef cast(): return [rounded() for _ in ()]",
        "from numpy import *",
        "from operator import sub",
        "class Add: pass",
    ],
)
def test_helpers_and_imports_are_no_misspellings(source):
    assert warnings_of(source) == []


def test_threads_can_be_set_again_and_a_refusal_is_a_warning():
    source = "counts = []\ndef set_threads(n):\n"
    source += " if n > 4: raise ValueError('4 at most')\n counts.append(n)"
    module, warnings = ModuleType("mine"), []
    exec(source, vars(module))
    bridge = Bridge(module, "mine", warnings.append)
    for count in 1, 4, 8, 1:
        bridge.table.set_threads(count)
    assert module.counts == [1, 4, 1]
    assert warnings == ["mine: set_threads(8) had no effect: ValueError: 4 at most"]
