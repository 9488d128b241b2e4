"""Looks up a backend's functions and hooks, and points at those that it seems to have misnamed."""

import difflib
import inspect
from collections.abc import Callable
from types import ModuleType
from typing import Any, NamedTuple

from dtcheck.backends import abi, bindings, namesakes
from dtcheck.backends.bindings import PREPARE

HOOKS = ("supports", "configure", "set_threads")

# What other libraries call them.
_OTHER_NAMES = {
    "cast": "astype convert to",
    "saturate_cast": "saturating_cast sat_cast cast_saturate",
    "add": "plus addition",
    "subtract": "sub minus",
    "multiply": "mul mult times",
    "divide": "div truediv true_divide division",
    "floor_divide": "floordiv",
    "remainder": "mod rem modulo",
    "pow": "power",
    "negative": "neg negate",
    "abs": "absolute fabs",
    "sign": "sgn signum",
    "ceil": "ceiling",
    "trunc": "truncate fix",
    "round": "rint around",
    "where": "select",
    "equal": "eq",
    "not_equal": "ne neq",
    "less": "lt less_than",
    "less_equal": "le leq less_or_equal",
    "greater": "gt greater_than",
    "greater_equal": "ge geq greater_or_equal",
    "bitwise_and": "and bit_and",
    "bitwise_or": "or bit_or",
    "bitwise_xor": "xor bit_xor",
    "logical_not": "not",
    "bitwise_invert": "invert bitwise_not bit_not",
    "bitwise_left_shift": "left_shift lshift shift_left shl",
    "bitwise_right_shift": "right_shift rshift shift_right shr",
    "sum": "reduce_sum",
    "mean": "reduce_mean average avg",
    "max": "reduce_max amax",
    "min": "reduce_min amin",
    "matmul": "mm gemm dot matrix_multiply",
    "scaled_matmul": "scaled_mm scaled_gemm scaled_dot matmul_scaled",
    "quantize": "quant",
    "dequantize": "dequant",
    "square": "sqr",
    "reciprocal": "recip rcp",
    "fma": "mul_add fused_multiply_add fmadd",
    "clip": "clamp",
    "trunc_divide": "trunc_div div_trunc",
    "log": "ln",
    "rsqrt": "inv_sqrt inverse_sqrt reciprocal_sqrt",
    "asin": "arcsin",
    "acos": "arccos",
    "atan": "arctan",
    "asinh": "arcsinh",
    "acosh": "arccosh",
    "atanh": "arctanh",
    "atan2": "arctan2",
    "sigmoid": "logistic expit",
    "silu": "swish",
    "gelu": "gelu_erf gelu_exact",
    "gelu_tanh": "gelu_approx gelu_approximate gelu_new",
    "cumulative_sum": "cumsum prefix_sum",
    "prod": "product reduce_prod",
    "logsumexp": "reduce_logsumexp lse",
    "var": "variance",
    "layer_norm": "layer_normalization",
    "rms_norm": "rms_normalization",
    "supports": "supported is_supported",
    "set_threads": "set_num_threads set_thread_count",
}
# Spelt like an operation, but something else.
_UNRELATED = (
    "main requantize nvfp4_quantize repack unsupported exp10 erfc erfinv sinc sinpi cospi tanpi "
    "modf frexp ldexp logb logaddexp2 logcumsumexp log_sigmoid hard_sigmoid softmin elu relu6 "
    "prelu rrelu glu geglu reglu cumulative_prod cumulative_max nanargmax nanargmin cost loss "
    "logs flip squared"
)


class Given(ModuleType):
    """A backend whose functions were named one by one, so none of them is a namesake."""


class Found(NamedTuple):
    functions: dict[str, Callable[..., Any]]  # by operation
    hints: dict[str, str]  # by the operation or hook that is lacking
    notes: dict[str, str]  # the same, where nothing seems amiss: for a skip's reason alone


def _plain(name: str) -> str:
    return name.lower().replace("_", "")


def meant_by(name: str) -> str | None:
    if name in _UNRELATED.split():
        return None
    plain, known = _plain(name), {_plain(right): right for right in (*abi.OPS, *HOOKS)}
    others = {_plain(x): right for right, names in _OTHER_NAMES.items() for x in names.split()}
    if plain in known or plain in others:
        return known.get(plain) or others[plain]
    near = [right for right in known if sorted(right) == sorted(plain)]
    near += difflib.get_close_matches(plain, known, 1, cutoff=0.8)
    return known[near[0]] if near else None


def _helpers(module: ModuleType) -> set[str]:
    """The global names that the operations and hooks use, directly or through other functions."""
    members, used = vars(module), set[str]()
    pending = [*abi.OPS, *HOOKS, PREPARE, "__getattr__"]
    while pending:
        value = members.get(pending.pop())
        if inspect.isfunction(value):
            names = bindings.names_in(value.__code__) - used
            used |= names
            pending += names
    return used


def _misspellings(module: ModuleType) -> dict[str, str]:
    """From the right name to the one that the module has. Imported functions do not count, unless
    it has renamed one, as in `mul = np.multiply`."""
    found, helpers = {}, _helpers(module)
    for name, value in list(vars(module).items()):
        taken = name in (*abi.OPS, *HOOKS, PREPARE) or name in helpers or name.startswith("_")
        if taken or not callable(value) or isinstance(value, type):
            continue
        own = getattr(value, "__module__", None) == getattr(module, "__name__", "")
        original = getattr(value, "__name__", None)
        meant = meant_by(name) if own or original in abi.OPS else None
        if meant and (own or meant == original):
            found[meant] = name
    return found


def find(module: ModuleType) -> Found:
    """Passes on any exception but AttributeError from the module's `__getattr__`."""
    found, misspelt = Found({}, {}, {}), _misspellings(module)
    for name in (*abi.OPS, *HOOKS):
        try:
            value = getattr(module, name)
        except AttributeError as error:
            value = None
            if error.name not in (name, None):
                found.hints[name] = f"looking up {name} raised AttributeError: {error}"
        if callable(value):
            if name in abi.OPS:
                found.functions[name] = value
        elif name in misspelt:
            found.hints[name] = (
                f'"{misspelt[name]}" is never called by dtcheck; did you mean "{name}"?'
            )
        elif value is not None and name in abi.OPS:
            said = found.hints if namesakes.is_reserved(name) else found.notes
            said[name] = f'"{name}" is of type {type(value).__name__}; make it a function'
    if isinstance(module, Given):
        return found
    for name, (reason, warn) in namesakes.find(module, found.functions).items():
        del found.functions[name]
        (found.hints if warn else found.notes)[name] = reason
    return found
