"""Checks of arrays="torch". test_libraries.py runs this with an interpreter that has PyTorch."""

from pathlib import Path
from unittest import mock

import ml_dtypes
import numpy as np
import torch

import dtcheck
from dtcheck.api.kernel_process import KernelFailed, KernelProcess
from dtcheck.api.kernels import Kernels


def causes(*selectors, **keywords):
    cases = dtcheck.check(*selectors, arrays="torch", **keywords).cases
    return [case.cause if case.status == "failed" else case.status for case in cases]


def refusal(*selectors, **keywords):
    try:
        dtcheck.check(*selectors, **keywords)
    except dtcheck.Error as error:
        return str(error)
    return ""


def cast(x, dtype):
    assert isinstance(x, torch.Tensor) and isinstance(dtype, torch.dtype)
    return x.to(dtype)


class Negate(torch.nn.Module):
    def __init__(self):
        super().__init__()
        self.sign = torch.nn.Parameter(torch.tensor(-1.0, dtype=torch.bfloat16))

    def forward(self, x):
        return x * self.sign


class Square(torch.autograd.Function):
    @staticmethod
    def forward(context, x):
        return x * x


def add(a, b, out=None):
    return torch.add(a, b, out=out)


def add_in_steps(a, b, out=None):
    return a + b if out is None else out.copy_(a).add_(b)


def ignores_strides(x):
    return -(x.as_strided(x.shape, [1]) if x.ndim == 1 and x.stride(0) > 1 else x)


def both_modes(in_process):
    def run(*selectors, **keywords):
        return causes(*selectors, in_process=in_process, **keywords)

    casts = ["cast/f32/bf16/values", "cast/f8e5m2/f32/values", "cast/f32/f6e2m3/values"]
    assert sorted(run(*casts, cast=cast)) == ["passed", "passed", "skipped"]
    wide = run(*casts[:2], cast=cast, supports=lambda op, dtypes: torch.bfloat16 in dtypes)
    assert sorted(wide) == ["passed", "skipped"]
    assert run("negative/bf16/values", negative=Negate()) == ["passed"]
    assert run("square/f16/values", square=Square.apply) == ["passed"]
    assert run("negative/f32/values", negative=lambda x: x.neg_()) == ["input_changed"]
    assert run("negative/bf16/values", negative=lambda x: -x.float()) == ["result_dtype"]
    assert run("negative/f32/layout", negative=ignores_strides) != ["passed"]
    assert run("add/i32/i32/layout", add=add) == ["passed"]
    assert run("add/i32/i32/layout", add=add_in_steps) != ["passed"]
    result = dtcheck.check("abs/f32/layout", abs=torch.abs, arrays="torch", in_process=in_process)
    assert result.ok and "negative strides" in str(result.cases[0].unchecked)

    x = np.array([1, -2], ml_dtypes.bfloat16)
    functions = {"module": Negate(), "changes": torch.neg_}
    with KernelProcess(Kernels(functions, "torch", torch.device("cpu"), in_process)) as process:
        negated = process.call("module", x)
        assert negated.dtype == x.dtype and negated.tolist() == [-1, 2]
        try:
            process.call("changes", x)
        except KernelFailed as failure:
            assert failure.cause == "input_changed"
        else:
            raise AssertionError("the changed input was missed")

    for device in ("cuda:99", "nowhere", "meta"):
        keywords = {"arrays": "torch", "device": device, "in_process": in_process}
        assert f'device "{device}"' in refusal("abs/f32/values", abs=torch.abs, **keywords)


@torch.library.custom_op("mine::negative", mutates_args=())
def registered(x: torch.Tensor) -> torch.Tensor:
    return -x


torch.ones(2000, 2000) @ torch.ones(2000, 2000)  # the caller's OpenMP threads have started
page = Path(__file__).parents[4] / "docs/python-kernels.md"
exec(page.read_text().partition("```python")[2].partition("```")[0])
both_modes(in_process=False)
both_modes(in_process=True)


class Elsewhere(str):
    """The CPU, taken for another device, so that operands are copied there and back."""

    type = "elsewhere"


with mock.patch("dtcheck.backends.adapters.torch_devices.find", lambda _: Elsewhere("cpu")):
    assert causes("add/i32/i32/layout", add=add, in_process=True) == ["passed"]
    assert causes("add/i32/i32/layout", add=add_in_steps, in_process=True) != ["passed"]
    assert causes("negative/f32/layout", negative=ignores_strides, in_process=True) != ["passed"]
    assert causes("negative/bf16/values", negative=torch.neg_, in_process=True) == ["input_changed"]

torch.set_default_dtype(torch.float64)
assert causes("abs/f32/values", abs=lambda x: x.abs() * torch.ones(x.shape)) == ["result_dtype"]
torch.set_default_dtype(torch.float32)
assert causes("abs/f32/values", abs=lambda x: x.abs() * torch.ones(x.shape)) == ["passed"]

MINUS_ONE = torch.nn.Parameter(torch.tensor(-1.0).to(torch.float8_e4m3fn))
for kernel in (
    torch.ops.aten.neg.default,
    lambda x: x * MINUS_ONE.to(x.dtype),
    torch.compile(lambda x: -x, backend="eager"),
    torch.compile(Negate(), backend="eager"),
    torch.no_grad()(Negate().forward),
):
    kernel(torch.ones(2))
    assert causes("negative/bf16/values", negative=kernel) == ["passed"]

for kernel in (registered, lambda x: torch.ops.mine.negative(x)):
    assert "in_process=True" in refusal("negative/f32/values", negative=kernel, arrays="torch")
    assert causes("negative/f32/values", negative=kernel, in_process=True) == ["passed"]
