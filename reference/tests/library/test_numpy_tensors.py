"""Trades tensors with numpy through DLPack, and holds gradients against numpy's differences."""

import ctypes
import gc
import math
import re
import subprocess
import weakref
from ctypes import Structure, byref, c_char_p, c_double, c_int32, c_int64, c_void_p, py_object

import numpy as np
import pytest

from dtcheck.backends.abi import NO_AXIS

CAPSULE, USED_CAPSULE = b"dltensor", b"used_dltensor"
VERSIONED, USED_VERSIONED = b"dltensor_versioned", b"used_dltensor_versioned"


def python_function(name, *signature):
    return ctypes.PYFUNCTYPE(*signature)((name, ctypes.pythonapi))


new_capsule = python_function("PyCapsule_New", py_object, c_void_p, c_char_p, c_void_p)
open_capsule = python_function("PyCapsule_GetPointer", c_void_p, py_object, c_char_p)
rename_capsule = python_function("PyCapsule_SetName", ctypes.c_int, py_object, c_char_p)


class Operand(Structure):
    _fields_ = (("tensor", c_void_p), ("dtype", c_int32), ("scalar", c_double * 2))


@pytest.fixture(scope="module")
def tensor(library, build):
    """Wraps a numpy array, with no copy, in a tensor whose methods call the C library."""
    c, bridge = library.c, ctypes.CDLL(str(build / "tests" / "dlpack_bridge.so"))
    c.dt_tensor_grad.restype = c.dt_tensor_retain.restype = c_void_p

    def call(function, *arguments):
        error = ctypes.create_string_buffer(2048)
        assert function(*arguments, error) == 0, error.value

    def made(function, *arguments):
        result = c_void_p()
        call(function, *arguments, byref(result))
        return result

    def operand(value):
        if isinstance(value, Tensor):
            return Operand(value.handle)
        return Operand(None, library.dtype("f64"), (value, 0))

    class Tensor:
        def __init__(self, handle, versioned=False):
            self.handle, self.versioned = handle, versioned

        def __del__(self):
            c.dt_tensor_release(self.handle)

        def __dlpack__(self, **_):
            if self.versioned:
                return new_capsule(made(bridge.to_dl_versioned, self.handle), VERSIONED, None)
            return new_capsule(made(bridge.to_dl, self.handle), CAPSULE, None)

        def __dlpack_device__(self):
            return 1, 0

        def method(self, name, *arguments):
            return Tensor(made(getattr(c, f"dt_tensor_{name}"), self.handle, *arguments))

        def op(self, name, *others):
            if name == "where":
                return self.method(name, *map(operand, others))
            if others:
                function = c.dt_tensor_binary if len(others) == 1 else c.dt_tensor_ternary
                return Tensor(made(function, library.op(name), *map(operand, (self, *others))))
            return Tensor(made(c.dt_tensor_unary, library.op(name), self.handle))

        def reduce(self, name, axis=None):
            axis = NO_AXIS if axis is None else axis
            return Tensor(made(c.dt_tensor_reduce, library.op(name), self.handle, axis))

        def along(self, name, axis):
            return Tensor(made(c.dt_tensor_along_axis, library.op(name), self.handle, axis))

        def require_grad(self):
            call(c.dt_tensor_require_grad, self.handle)
            return self

        def backward(self):
            call(c.dt_tensor_backward, self.handle)

        def grad(self):
            kept = c.dt_tensor_retain(c_void_p(c.dt_tensor_grad(self.handle)))
            return np.from_dlpack(Tensor(c_void_p(kept)))

    def wrap(array, versioned=False):
        capsule = array.__dlpack__(max_version=(1, 1)) if versioned else array.__dlpack__()
        managed = c_void_p(open_capsule(capsule, VERSIONED if versioned else CAPSULE))
        handle = made(bridge.from_dl_versioned if versioned else bridge.from_dl, managed)
        rename_capsule(capsule, USED_VERSIONED if versioned else USED_CAPSULE)
        return Tensor(handle, versioned)

    return wrap


@pytest.mark.parametrize("dtype", "?bhiqBHIQefdFD")
def test_dlpack_shares_memory_both_ways(tensor, dtype):
    base = (np.arange(24) % 5).astype(dtype).reshape(2, 3, 4)
    for array in (base, base.T, base[:, ::-1, 1::2], base[1, 2, 3, ...]):
        back = np.from_dlpack(tensor(array))
        assert back.__array_interface__["data"][0] == array.ctypes.data
        np.testing.assert_array_equal(back, array, strict=True)
        assert np.from_dlpack(tensor(array).op("equal", 1.0)).tolist() == (array == 1).tolist()


@pytest.mark.parametrize("writeable", [True, False])
def test_the_versioned_struct_keeps_an_array_read_only(tensor, writeable):
    array = np.arange(6.0).reshape(2, 3).T.copy().T
    array.flags.writeable = writeable
    back = np.from_dlpack(tensor(array, versioned=True))
    assert (back.ctypes.data, back.flags.writeable) == (array.ctypes.data, writeable)
    np.testing.assert_array_equal(back, array, strict=True)


def test_dlpack_memory_lives_as_long_as_either_side(tensor):
    array = np.arange(6.0).reshape(2, 3).copy()
    alive = weakref.ref(array)
    turned = np.from_dlpack(tensor(array).method("transpose", 0, 1))
    del array
    gc.collect()
    assert alive() is not None
    assert turned.tolist() == [[0, 3], [1, 4], [2, 5]]
    del turned
    gc.collect()
    assert alive() is None


def check_gradients(tensor, ours, theirs, *arrays):
    """Of a randomly weighted sum of the result, against central differences."""
    weights = np.array(np.random.default_rng(0).normal(size=np.shape(theirs(*arrays))))
    tensors = [tensor(array).require_grad() for array in arrays]
    result = ours(*tensors)
    np.testing.assert_allclose(np.from_dlpack(result), theirs(*arrays), rtol=1e-12)
    result.op("multiply", tensor(weights)).reduce("sum").backward()
    for array, wrapped in zip(arrays, tensors, strict=True):
        expected = np.zeros_like(array)
        for index in np.ndindex(array.shape):
            value = array[index]
            for step in (1e-6, -1e-6):
                array[index] = value + step
                expected[index] += np.sum(theirs(*arrays) * weights) / (2 * step)
            array[index] = value
        np.testing.assert_allclose(wrapped.grad(), expected, rtol=1e-6, atol=1e-7, strict=True)


def samples(*shapes, positive=False):
    rng = np.random.default_rng(1)
    signs = [1] if positive else [-1, 1]
    return [np.array(rng.uniform(0.5, 3, shape) * rng.choice(signs, shape)) for shape in shapes]


@pytest.mark.parametrize(
    "op", ["sqrt", "negative", "abs", "sign", "floor", "ceil", "trunc", "round"]
)
def test_unary_gradients(tensor, op):
    arrays = samples((2, 3), positive=op == "sqrt")
    check_gradients(tensor, lambda x: x.op(op), getattr(np, op), *arrays)


@pytest.mark.parametrize("shapes", [((3,), (3,)), ((2, 1, 3), (4, 1)), ((), (2, 1)), ((1, 1), ())])
@pytest.mark.parametrize(
    "op",
    [
        "add",
        "subtract",
        "multiply",
        "divide",
        "floor_divide",
        "remainder",
        "pow",
        "minimum",
        "maximum",
        "fmod",
        "copysign",
        "atan2",
        "hypot",
        "logaddexp",
        "nextafter",
    ],
)
def test_binary_gradients(tensor, op, shapes):
    a, b = samples(*shapes, positive=op == "pow")
    check_gradients(tensor, lambda x, y: x.op(op, y), getattr(np, op), a, b)
    check_gradients(tensor, lambda x: x.op(op, 1.7), lambda x: getattr(np, op)(x, 1.7), a)


@pytest.mark.parametrize("axis", [None, 0, 1, 2])
@pytest.mark.parametrize("op", ["sum", "mean", "max", "min", "prod", "var"])
def test_reduction_gradients(tensor, op, axis):
    arrays = samples((2, 3, 4))
    check_gradients(tensor, lambda x: x.reduce(op, axis), lambda x: getattr(x, op)(axis), *arrays)


@pytest.mark.parametrize(
    "shapes", [((3, 3), (3, 3)), ((2, 1, 2, 3), (4, 3, 1)), ((2, 3), (2, 3, 2))]
)
def test_matmul_gradients(tensor, shapes):
    check_gradients(tensor, lambda a, b: a.op("matmul", b), np.matmul, *samples(*shapes))


def sigmoid(x):
    return 1 / (1 + np.exp(-x))


erf = np.vectorize(math.erf)
FUNCTIONS = {
    "rsqrt": lambda x: x**-0.5,
    "relu": lambda x: np.maximum(x, 0),
    "erf": erf,
    "sigmoid": sigmoid,
    "silu": lambda x: x * sigmoid(x),
    "gelu": lambda x: x * (1 + erf(x / 2**0.5)) / 2,
    "gelu_tanh": lambda x: x * sigmoid((8 / np.pi) ** 0.5 * (x + 0.044715 * x**3)),
    "softplus": lambda x: np.logaddexp(x, 0),
}
NUMPY_FUNCTIONS = (
    "square reciprocal exp exp2 expm1 log log2 log10 log1p sin cos tan asin acos atan sinh cosh "
    "tanh asinh acosh atanh"
)


@pytest.mark.parametrize("op", [*FUNCTIONS, *NUMPY_FUNCTIONS.split()])
def test_function_gradients(tensor, op):
    theirs = FUNCTIONS.get(op) or getattr(np, op)
    points = np.array([-2.7, -1.2, -0.8, -0.1, 0.3, 0.9, 1.3, 2.9])
    with np.errstate(invalid="ignore"):
        points = points[~np.isnan(theirs(points))]
    check_gradients(tensor, lambda x: x.op(op), theirs, points)


def test_ternary_and_truncating_gradients(tensor):
    a, b, c = samples((2, 1, 3), (4, 1), (3,))
    check_gradients(tensor, lambda x, y, z: x.op("fma", y, z), lambda x, y, z: x * y + z, a, b, c)
    check_gradients(tensor, lambda x, y, z: x.op("clip", y, z), np.clip, a, b, c)
    check_gradients(tensor, lambda x: x.op("clip", -1.0, 2.0), lambda x: x.clip(-1, 2), a)
    check_gradients(
        tensor, lambda x, y: x.op("trunc_divide", y), lambda x, y: np.trunc(x / y), a, b
    )


def logsumexp(x, axis, keepdims=False):
    return np.log(np.exp(x).sum(axis, keepdims=keepdims))


@pytest.mark.parametrize("axis", [0, 1, 2])
@pytest.mark.parametrize("op", ["cumulative_sum", "softmax", "log_softmax"])
def test_gradients_along_an_axis(tensor, op, axis):
    def theirs(x):
        logs = x - logsumexp(x, axis, keepdims=True)
        return {"cumulative_sum": x.cumsum(axis), "softmax": np.exp(logs), "log_softmax": logs}[op]

    check_gradients(tensor, lambda x: x.along(op, axis), theirs, *samples((2, 3, 4)))


@pytest.mark.parametrize("axis", [None, 0, 1])
def test_gradients_of_logsumexp_and_of_products_with_zeros(tensor, axis):
    x = np.array([[2, 0, 3], [0, 0, 5], [4, -1, 0.5]])
    check_gradients(tensor, lambda x: x.reduce("logsumexp", axis), lambda x: logsumexp(x, axis), x)
    for part in (x, x[::2]):
        check_gradients(tensor, lambda x: x.reduce("prod", axis), lambda x: x.prod(axis), part)


@pytest.mark.parametrize("shape", [(4,), (1, 4), (2, 3, 4)])
@pytest.mark.parametrize("op", ["rms_norm", "layer_norm"])
def test_norm_gradients(tensor, op, shape):
    def ours(x, *parameters):
        return x.method(op, *(each.handle for each in parameters), c_double(0.1))

    def theirs(x, weight, bias=0):
        x = x - x.mean(-1, keepdims=True) if op == "layer_norm" else x
        return x / np.sqrt((x * x).mean(-1, keepdims=True) + 0.1) * weight + bias

    check_gradients(tensor, ours, theirs, *samples(shape, *[(4,)] * (1 + (op == "layer_norm"))))


def test_where_gradients(tensor):
    mask = np.array([[True], [False]])

    def ours(a, b):
        return tensor(mask).op("where", a, b)

    check_gradients(tensor, ours, lambda a, b: np.where(mask, a, b), *samples((3,), (2, 3)))


def test_gradients_through_views(tensor):
    def ours(x):
        part = x.method("transpose", 0, 2).method("slice", 0, *map(c_int64, (3, 2, -2)))
        flat = part.method("reshape", 2, (c_int64 * 2)(1, 12))
        return flat.method("broadcast", 3, (c_int64 * 3)(2, 3, 12)).op("multiply", flat)

    def theirs(x):
        return np.broadcast_to(x.T[3::-2].reshape(1, 12), (2, 3, 12)) ** 2

    check_gradients(tensor, ours, theirs, samples((2, 3, 4))[0][:, ::-1])


def test_mixed_precision_gradient_is_the_rounded_exact_one(tensor):
    rng = np.random.default_rng(2)
    weights = rng.normal(size=(48, 40)).astype("f2")
    inputs, target = (rng.normal(size=(8, width)).astype("f4") for width in (48, 40))
    wrapped = tensor(weights).require_grad()
    miss = tensor(inputs).op("matmul", wrapped).op("subtract", tensor(target))
    loss = miss.op("pow", 2.0).reduce("mean")
    loss.backward()

    exact_miss = inputs.astype("f8") @ weights.astype("f8") - target
    exact = inputs.T.astype("f8") @ (2 * exact_miss / exact_miss.size)
    assert (np.from_dlpack(loss).dtype, wrapped.grad().dtype) == (np.float32, np.float16)
    assert np.from_dlpack(loss) == pytest.approx(np.mean(exact_miss**2), rel=1e-6)
    np.testing.assert_allclose(wrapped.grad().astype("f8"), exact, rtol=2**-11, atol=2e-7)


def test_the_mixed_precision_program(build):
    program = build / "examples" / "mixed_precision"
    text = subprocess.run(program, capture_output=True, text=True, check=True).stdout
    loss, gradient = map(float, re.match(r"loss f32 (\S+)\ngradient f16 (\S+)", text).groups())
    # A miss is a sum of 1025 terms of variance 1. A gradient is 2 / (32 * 1024) times a sum of 32
    # products of an input and a miss, whose mean is 32 times the weight.
    assert loss == pytest.approx(1025, rel=0.05)
    assert gradient == pytest.approx(2 / (32 * 1024) * (32 * 1025 + 32**2) ** 0.5, rel=0.05)
