"""What a profile can declare of `choose_qparams`, and kernels that take only some blocks."""

import subprocess

import pytest

CHOOSES = """
import ml_dtypes
import numpy as np
def choose_qparams(x, dtype, symmetric):
    if not symmetric:
        raise NotImplementedError
    info = ml_dtypes.finfo if "float" in dtype.name else np.iinfo
    amax = np.abs(x).max(initial=0)
    scale = amax / np.float32(info(dtype).max) if amax else np.float32("{zeros}")
    return scale, np.int32(0)
"""


@pytest.mark.parametrize(
    ("zeros", "declared", "for_f8", "for_integers"),
    [
        ("1e-12", None, None, "qparams_zero=positive"),
        ("1e-12", "positive", None, None),
        ("1e-12", "one", "qparams_zero=positive", "qparams_zero=positive"),
        ("0", None, "qparams_zero=zero", "qparams_zero=zero"),
        ("0", "positive", "qparams_zero=zero", "qparams_zero=zero"),
        ("inf", "positive", "zero_inputs", "zero_inputs"),
        ("-1", "positive", "zero_inputs", "zero_inputs"),
    ],
)
def test_the_scale_of_zeros(results, written, zeros, declared, for_f8, for_integers):
    flags = ("--profile", written("p.yaml", f"qparams_zero: {declared}")) if declared else ()
    backend = written("chooses.py", CHOOSES.format(zeros=zeros))
    ids = ("choose_qparams/f32/qint8/values", "choose_qparams/f32/f8e4m3fn/values")
    cases = results("--backend", backend, *flags, *ids, status=None)["cases"]
    assert [case.get("cause") for case in cases] == [for_integers, for_f8]
    assert "skipped" not in {case["status"] for case in cases}
    assert ("0 by 0" in cases[1].get("explanation", "")) == (zeros == "0")
    assert ("# a bug" in cases[1].get("profile_line", "")) == (zeros == "0")


def test_a_zero_scale_comes_first_among_other_faults(results, written):
    source = CHOOSES.format(zeros=0).replace("return scale,", "return scale * np.float32(1e30),")
    ids = ("choose_qparams/f32/f8e4m3fn/values",)
    (case,) = results("--backend", written("chooses.py", source), *ids, status=1)["cases"]
    first, *others = case["classes"]
    assert (first["cause"], first["wrong"]) == ("qparams_zero=zero", 2)
    assert others


# Its `supports` looks at the block size. With BUG, every block gets the first scale.
BLOCKS_OF_128 = """
#include <dtcheck/plugin.h>
static dt_status supports(const dt_call *call, dt_error *error) {
    bool has = call->op == DT_OP_DEQUANTIZE_BLOCKED && call->block_size == 128 &&
               call->axis == call->in[0].rank - 1 && call->in[0].shape[call->axis] % 128 == 0;
    return has ? DT_OK : dt_fail(error, DT_UNSUPPORTED, "only blocks of 128");
}
static dt_status run(const dt_call *call, dt_error *error) {
    const dt_view *q = &call->in[0], *s = &call->in[1], *z = &call->in[2], *y = &call->out[0];
    for (int64_t i = 0; i < dt_view_count(q); i++) {
        float scale = *(float *)dt_view_at(s, s, BUG ? 0 : i / 128);
        int steps = *(uint8_t *)dt_view_at(q, q, i) - *(int32_t *)dt_view_at(z, z, i / 128);
        *(float *)dt_view_at(y, y, i) = (float)steps * scale;
    }
    return supports(call, error);
}
const dt_backend *dt_backend_entry(uint32_t abi_version) {
    static const dt_backend backend = {.size = sizeof backend, .abi_version = DT_ABI_VERSION,
                                       .name = "wide", .supports = supports, .run = run};
    return &backend;
}
"""


@pytest.mark.parametrize(("bug", "status"), [(0, "passed"), (1, "failed")])
def test_a_plugin_that_supports_only_whole_blocks_is_checked(results, written, root, bug, status):
    source = written("wide.c", BLOCKS_OF_128)
    plugin = source.with_suffix(".so")
    headers = [f"-I{root / 'reference/include'}", f"-I{source.parent}"]
    (source.parent / "dtcheck").mkdir()
    (source.parent / "dtcheck/plugin.h").symlink_to(root / "backends/plugin.h")
    command = ["cc", "-shared", "-fPIC", f"-DBUG={bug}", *headers, source, "-o", plugin]
    subprocess.run(command, check=True)
    ids = ("dequantize_blocked/u4/values", "dequantize_blocked/u4/layout")
    cases = results("--backend", plugin, *ids, status=bug)["cases"]
    assert [case["status"] for case in cases] == [status] * 2
