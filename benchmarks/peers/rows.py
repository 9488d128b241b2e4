"""The exact operations, scans, arg reductions and operations on rows, against the peers."""

from peers.goals import Section
from peers.session import Session
from peers.throughput import across_dtypes

OPS = (
    *("square", "reciprocal", "fma", "copysign", "signbit", "isfinite", "nextafter", "relu"),
    *("clip", "trunc_divide", "fmod", "argmax", "argmin", "cumulative_sum", "prod"),
    *("softmax", "log_softmax", "logsumexp", "var", "rms_norm", "layer_norm"),
)
DTYPES = ("f16", "bf16", "f32", "f64", "i32")


def rows(session: Session) -> Section:
    ids = [
        id
        for id in session.workloads.ids(*OPS)
        if id.split("/")[1] in DTYPES and (id.startswith("clip/") or not id.endswith("/scalar"))
    ]
    return across_dtypes(session, "exact operations and operations on rows", ids)
