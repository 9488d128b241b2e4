"""torchao's MX, NVFP4, f8, integer and NF4 quantizers. Options: `device` (cpu, cuda, ...), and
`mx_scale` (floor, ceil or rceil), which is the `scaling_mode` of `to_mx`."""

from functools import partial
from typing import Any

import ml_dtypes
import numpy as np
import torch
import torchao
from torchao.prototype.mx_formats import constants, mx_tensor, nvfp4_tensor
from torchao.quantization import quant_primitives
from torchao.quantization.quantize_.workflows.nf4 import nf4_tensor

from dtcheck.backends import abi
from dtcheck.backends.adapters import adapting, torch_devices
from dtcheck.backends.adapters.adapting import Staged

name = "torchao"
version = f"{torchao.__version__} (torch {torch.__version__})"
device = "cpu"
set_threads = torch.set_num_threads

_TO_TORCH = adapting.dtypes_of(torch)
_F4, _E8M0, _E4M3 = map(
    np.dtype, (ml_dtypes.float4_e2m1fn, ml_dtypes.float8_e8m0fnu, ml_dtypes.float8_e4m3fn)
)
_F8_CODES = {ours for ours, theirs in _TO_TORCH.items() if theirs in quant_primitives.FP8_TYPES}
_INTEGER_CODES = set(map(np.dtype, ("int2", "uint2", "int4", "uint4", "int8", "uint8", "int16")))
_MX_ELEMENTS = {
    _E4M3: torch.float8_e4m3fn,
    np.dtype(ml_dtypes.float8_e5m2): torch.float8_e5m2,
    np.dtype(ml_dtypes.float6_e2m3fn): constants.DTYPE_FP6_E2M3,
    np.dtype(ml_dtypes.float6_e3m2fn): constants.DTYPE_FP6_E3M2,
    _F4: torch.float4_e2m1fn_x2,
}
_MX_BLOCK, _NVFP4_BLOCK, _NF4 = 32, 16, abi.BLOCK_FORMATS["nf4"]
_ABSMAX_BYTES = 4

_device = torch.device("cpu")
_scaling_mode = mx_tensor.ScaleCalculationMode.FLOOR


def configure(device: str = "cpu", mx_scale: str = "floor") -> None:
    global _device, _scaling_mode
    mode = adapting.choose("mx_scale", mx_scale, ["floor", "ceil", "rceil"])
    _scaling_mode = mx_tensor.ScaleCalculationMode(mode)
    _device = torch_devices.find(device)
    globals()["device"] = torch_devices.label(_device)


def supports(op: str, dtypes: tuple[np.dtype[Any], ...]) -> bool:
    if op in ("mx_quantize", "nvfp4_quantize") and dtypes[0] == np.float16:
        return False
    if op.startswith(("block_", "nvfp4_")):
        return True
    codes = dtypes[0] if "dequantize" in op else dtypes[-1]
    return codes in (_MX_ELEMENTS if op.startswith("mx_") else _F8_CODES | _INTEGER_CODES)


def prepare_bench(op: str, *arguments: Any, **keywords: Any) -> dict[str, Any]:
    adapting.require_dense(*arguments)
    if abi.OPS[op].form.startswith(("MX", "NVFP4")) and arguments[-1] != arguments[0].ndim - 1:
        raise NotImplementedError("torchao has blocks along rows alone, so the adapter copies")
    return adapting.prepare_staged(globals()[op], torch_devices.synchroniser(_device))


def _tensor(x: Any) -> Any:
    """A dense copy, since the quantizers take no other. A sub-byte element takes a whole byte."""
    if x.size == 0:
        raise NotImplementedError("torchao takes no empty tensor")
    if x.dtype in _INTEGER_CODES and x.dtype.isbuiltin != 1:
        x = x.astype(np.uint8 if x.dtype.name.startswith("u") else np.int8)
    words = torch.from_numpy(x.copy(order="C").view(f"i{x.itemsize}"))
    return words.view(_TO_TORCH.get(x.dtype, torch.uint8)).to(_device)


def _array(tensor: Any, dtype: Any = None) -> Any:
    """The bits of a tensor, as `dtype` where torch has none for them."""
    dtype = dtype or next(ours for ours, theirs in _TO_TORCH.items() if theirs == tensor.dtype)
    words = {1: torch.int8, 2: torch.int16, 4: torch.int32}[tensor.element_size()]
    return tensor.cpu().view(words).numpy().view(dtype)


def _block_of(x: Any, axis: int | None, block_size: int | None) -> list[int]:
    """The extents of the elements that share a scale."""
    if block_size is None:
        return [1 if each == axis else extent for each, extent in enumerate(x.shape)]
    if axis is None or x.shape[axis] % block_size:
        raise NotImplementedError("torchao takes only whole blocks")
    return [block_size if each == axis else 1 for each in range(x.ndim)]


def _parameters(x: Any, block: list[int], *each: Any) -> list[Any]:
    """Scales or zero points, with the rank of x."""
    shape = [extent // max(size, 1) for extent, size in zip(x.shape, block, strict=True)]
    return [_tensor(parameter).reshape(shape) for parameter in each]


@adapting.staged
def quantize(
    x: Any, dtype: Any, scale: Any, zero_point: Any, axis: int | None, block_size: int | None = None
) -> Staged:
    values, block = _tensor(x), _block_of(x, axis, block_size)
    scale, zero_point = _parameters(x, block, scale, zero_point)
    if dtype in _F8_CODES:
        to_f8 = quant_primitives._quantize_affine_float8
        return Staged(partial(to_f8, values, scale, _TO_TORCH[dtype]), _array)
    stored, limits = _stored(dtype)
    operands = values, block, scale, zero_point, stored, *limits
    compute = partial(quant_primitives.quantize_affine, *operands)
    return Staged(compute, lambda codes: _array(codes).astype(dtype))


def _stored(dtype: Any) -> tuple[Any, tuple[int, int]]:
    """The dtype that holds integer codes, and their least and greatest."""
    limits = ml_dtypes.iinfo(dtype)
    byte = torch.int8 if limits.min else torch.uint8
    return byte if limits.bits < 8 else _TO_TORCH[dtype], (int(limits.min), int(limits.max))


@adapting.staged
def dequantize(
    q: Any,
    scale: Any,
    zero_point: Any,
    axis: int | None,
    block_size: int | None = None,
    *,
    dtype: Any = None,
) -> Staged:
    result = _TO_TORCH[dtype or scale.dtype]
    codes, block = _tensor(q), _block_of(q, axis, block_size)
    scale, zero_point = _parameters(q, block, scale, zero_point)
    if q.dtype in _F8_CODES:
        return Staged(
            partial(quant_primitives._dequantize_affine_float8, codes, scale, result), _array
        )
    stored, limits = _stored(q.dtype)
    operands = codes, block, scale, zero_point, stored, *limits
    compute = partial(quant_primitives.dequantize_affine, *operands, output_dtype=result)
    return Staged(compute, _array)


quantize_blocked, dequantize_blocked = quantize, dequantize


@adapting.staged
def choose_qparams(x: Any, dtype: Any, symmetric: bool) -> Staged:
    values, whole = _tensor(x), list(x.shape)
    if dtype in _F8_CODES:
        if not symmetric:
            raise NotImplementedError("torchao has only a symmetric scale for f8")
        compute = partial(quant_primitives._choose_scale_float8, values, whole, _TO_TORCH[dtype])
        return Staged(compute, lambda scale: (_array(scale).reshape(()), np.int32(0)))
    mapping = quant_primitives.MappingType["SYMMETRIC" if symmetric else "ASYMMETRIC"]
    stored, limits = _stored(dtype)
    operands = values, mapping, whole, stored, *limits
    compute = partial(quant_primitives.choose_qparams_affine, *operands, scale_dtype=torch.float32)
    return Staged(compute, lambda pair: tuple(_array(each).reshape(()) for each in pair))


def _rows(x: Any, axis: int, block: int = 1) -> Any:
    """A matrix whose rows lie along the axis, in pairs if the elements are f4."""
    if x.shape[axis] % block:
        raise NotImplementedError("torchao takes only whole blocks")
    rows = _tensor(np.moveaxis(x, axis, -1)).reshape(-1, x.shape[axis])
    return mx_tensor.pack_uint4(rows) if x.dtype == _F4 else rows


def _along(rows: Any, dtype: Any, like: Any, axis: int) -> Any:
    """Undoes `_rows`."""
    values = _array(mx_tensor.unpack_uint4(rows) if dtype == _F4 else rows, dtype)
    return np.moveaxis(values.reshape(*np.moveaxis(like, axis, -1).shape[:-1], -1), -1, axis)


@adapting.staged
def mx_quantize(x: Any, dtype: Any, axis: int) -> Staged:
    rows = _rows(x, axis, _MX_BLOCK)
    return Staged(
        partial(mx_tensor.to_mx, rows, _MX_ELEMENTS[dtype], _MX_BLOCK, _scaling_mode),
        lambda pair: (_along(pair[1], dtype, x, axis), _along(pair[0], _E8M0, x, axis)),
    )


@adapting.staged
def mx_dequantize(elements: Any, scales: Any, axis: int) -> Staged:
    operands = _rows(elements, axis, _MX_BLOCK), _rows(scales, axis), _MX_ELEMENTS[elements.dtype]
    compute = partial(mx_tensor.to_dtype, *operands, _MX_BLOCK, torch.float32)
    return Staged(compute, lambda values: _along(values, None, elements, axis))


@adapting.staged
def nvfp4_quantize(x: Any, tensor_scale: Any, axis: int) -> Staged:
    rows = _rows(x, axis, _NVFP4_BLOCK)
    return Staged(
        partial(nvfp4_tensor.nvfp4_quantize, rows, _NVFP4_BLOCK, _tensor(tensor_scale)),
        lambda pair: (_along(pair[1], _F4, x, axis), _along(pair[0], _E4M3, x, axis)),
    )


@adapting.staged
def nvfp4_dequantize(elements: Any, scales: Any, tensor_scale: Any, axis: int) -> Staged:
    operands = _rows(elements, axis, _NVFP4_BLOCK), _rows(scales, axis), _NVFP4_BLOCK
    tensor = nvfp4_tensor.NVFP4Tensor(*operands, torch.float32, _tensor(tensor_scale))
    return Staged(tensor.dequantize, lambda values: _along(values, None, elements, axis))


def _require_nf4(format: str) -> None:
    if format != _NF4.name:
        raise NotImplementedError("nf4 is the only block format that torchao has")


@adapting.staged
def block_quantize(x: Any, format: str) -> Staged:
    """An NF4Tensor quantizes its scales again. These are its scales before that."""
    _require_nf4(format)
    values = _tensor(x).flatten()

    def finish(tensor: Any) -> Any:
        absmax = nf4_tensor.get_block_absmax(values, _NF4.elements).float()
        fields = (
            _array(absmax[:, None], np.uint8),
            _array(tensor.quantized_data).reshape(len(absmax), -1),
        )
        return np.concatenate(fields, axis=1).reshape(*x.shape[:-1], -1)

    return Staged(partial(nf4_tensor.to_nf4, values, _NF4.elements, 1), finish)


@adapting.staged
def block_dequantize(data: Any, format: str) -> Staged:
    """An NF4Tensor's scale is a code over a factor, plus a mean, which here is the absmax."""
    _require_nf4(format)
    blocks = _tensor(data).reshape(-1, _NF4.bytes)
    tensor = nf4_tensor.to_nf4(
        torch.ones(len(blocks) * _NF4.elements, device=_device), _NF4.elements, 1
    )
    tensor.quantized_data = blocks[:, _ABSMAX_BYTES:].flatten()
    tensor.quantized_scalers.zero_()
    tensor.quantization_factor.fill_(-1)  # -0 plus any mean is that mean
    tensor.scaler_mean = blocks[:, :_ABSMAX_BYTES].flatten().view(torch.float32)
    return Staged(tensor.get_original_weight, lambda x: _array(x).reshape(*data.shape[:-1], -1))
