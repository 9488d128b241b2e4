"""The goals of a GPU backend: its memory-bound kernels, beside a device copy and PyTorch."""

from peers.goals import Section, faults, judge_ratios, power, ratios
from peers.session import COPY, Session
from peers.throughput import ARITHMETIC, figures, ratio_of

SHARE = 0.9
# Both sides sit at the memory's limit, where either may come out ahead in one run.
LEVEL = 0.95
# `bench` measures some kernels of these by default.
USUAL = ("cast", *ARITHMETIC, "block_quantize", "block_dequantize")
OTHERS = (
    *("relu/bf16", "fma/f32", "where/f32", "max/f32", "argmax/f32", "cumulative_sum/f32"),
    *("exp/f32", "silu/bf16", "gelu/bf16"),
    *("softmax/f32", "softmax/bf16", "rms_norm/bf16", "layer_norm/bf16"),
    *("cast_stochastic/f32/bf16", "mx_quantize/bf16/f8e4m3fn", "mx_dequantize/f8e4m3fn"),
    *("nvfp4_quantize/bf16/f4e2m1", "nvfp4_dequantize/f4e2m1"),
)


def device(session: Session) -> Section:
    elements, ours = session.sizes.on_device, session.ours.name
    ids = session.pick([*session.workloads.default_ids(*USUAL), *OTHERS])
    rows = [session.measure(id, elements, peers=True, copy=True) for id in ids]
    shares, found = ratios(rows, ours, [COPY]), ratios(rows, ours, ["PyTorch"])
    work = f"{len(ids)} memory-bound kernels, {power(elements)} elements"
    fault = faults(rows, ours)
    level = f"each level with PyTorch: at least {LEVEL} of it, to allow for noise"
    goals = [
        judge_ratios(work, f"each at least {SHARE} of a device copy", shares, fault, least=SHARE),
        judge_ratios(work, level, found, fault, least=LEVEL),
    ]
    names = [ours, "PyTorch", COPY]
    cells = [
        [
            f"`{row.id}`",
            *figures(row.bytes, row, names),
            ratio_of(shares, row),
            ratio_of(found, row),
        ]
        for row in rows
    ]
    return Section("On the device, in GB/s", goals, ["kernel", *names, "share", "ratio"], cells)
