"""Nodes of ONNX Runtime that are bound once to memory on their device, to be run many times."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np
import onnxruntime as ort
from onnx import TensorProto, helper, numpy_helper

from dtcheck.backends.adapters.memory import as_numpy_allocates

_POISON = 0x5A


class Form(NamedTuple):
    """Of a tensor as ONNX stores it."""

    dtype: np.dtype[Any]
    shape: tuple[int, ...]
    bytes: int

    @property
    def code(self) -> int:
        return int(helper.np_dtype_to_tensor_dtype(self.dtype))

    def read(self, memory: Any) -> Any:
        data = memory.numpy()
        if self.bytes == np.prod(self.shape) * self.dtype.itemsize > 1:  # so it is not packed
            return data.view(self.dtype).reshape(self.shape)
        tensor = TensorProto(dims=self.shape, data_type=self.code, raw_data=data.tobytes())
        return numpy_helper.to_array(tensor)


class Bound:
    """The nodes of one call, in order. `stored` gives the bytes that ONNX has for an array."""

    def __init__(self, place: str, stored: Callable[[Any], Any]) -> None:
        self._place, self._stored = place, stored
        self._runs: list[tuple[Any, Any]] = []
        self._outputs: list[list[tuple[Form, Any]]] = []
        self._memory: list[tuple[Any, Any]] = []  # each array that is bound, and its memory

    def __len__(self) -> int:
        return len(self._runs)

    def add(self, session: Any, inputs: dict[str, Any], forms: Sequence[Form]) -> list[Any]:
        """Runs nothing. It gives arrays without values, which stand for the outputs in a later
        node's inputs."""
        binding = session.io_binding()
        for name, x in inputs.items():
            code = helper.np_dtype_to_tensor_dtype(x.dtype)
            binding.bind_input(name, self._place, 0, code, x.shape, self._memory_of(x).data_ptr())
        arrays, outputs = [np.empty(form.shape, form.dtype) for form in forms], []
        for i, (form, array) in enumerate(zip(forms, arrays, strict=True)):
            memory = ort.OrtValue.ortvalue_from_shape_and_type([form.bytes], np.uint8, self._place)
            memory.update_inplace(np.full(form.bytes, _POISON, np.uint8))
            binding.bind_output(f"y{i}", self._place, 0, form.code, form.shape, memory.data_ptr())
            self._memory.append((array, memory))
            outputs.append((form, memory))
        self._runs.append((session.run_with_iobinding, binding))
        self._outputs.append(outputs)
        return arrays

    def _memory_of(self, x: Any) -> Any:
        if not any(array is x for array, _ in self._memory):
            data = as_numpy_allocates(self._stored(x).reshape(-1).view(np.uint8))
            self._memory.append((x, ort.OrtValue.ortvalue_from_numpy(data, self._place)))
        return next(memory for array, memory in self._memory if array is x)

    def run(self) -> "Bound":
        for run, binding in self._runs:
            run(binding)
        return self

    def results(self) -> list[list[Any]]:
        """Of each node."""
        return [[form.read(memory) for form, memory in outputs] for outputs in self._outputs]
