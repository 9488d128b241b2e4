"""The functions, from `exp` to `logaddexp`, against the peers."""

from peers.goals import Section
from peers.session import Session
from peers.throughput import across_dtypes

OPS = (
    *("exp", "exp2", "expm1", "log", "log2", "log10", "log1p", "rsqrt", "sin", "cos", "tan"),
    *("asin", "acos", "atan", "sinh", "cosh", "tanh", "asinh", "acosh", "atanh", "erf", "atan2"),
    *("hypot", "sigmoid", "silu", "gelu", "gelu_tanh", "softplus", "logaddexp"),
)
DTYPES = {"f16", "bf16", "f32", "f64"}


def _has_one_dtype(id: str) -> bool:
    dtypes = set(id.split("/")[1:])
    return len(dtypes) == 1 and dtypes <= DTYPES


def functions(session: Session) -> Section:
    ids = list(filter(_has_one_dtype, session.workloads.ids(*OPS)))
    return across_dtypes(session, "functions", ids)
