"""Calls the kernel, and checks all of its result but the values."""

from collections.abc import Sequence

import numpy as np

from dtcheck.api.composite.precision import as_float64, dtype_of
from dtcheck.api.composite.reference import Outputs
from dtcheck.api.kernel_process import KernelFailed, KernelProcess
from dtcheck.api.worst_calls import Array
from dtcheck.oracle.dtypes import Dtype, Kind


class Kernel:
    def __init__(self, process: KernelProcess, name: str, results: Sequence[Dtype] | None) -> None:
        self._process, self._name = process, name
        self.results = results  # as declared, or else as in its first call
        self._first_failure: KernelFailed | None = None

    def __call__(self, inputs: Sequence[Array], expected: Outputs | None = None) -> list[Array]:
        if failure := self._first_failure:
            self._first_failure = None
            raise failure
        result = self._process.call(self._name, *inputs)
        outputs = [np.asarray(y) for y in (result if isinstance(result, tuple) else [result])]
        dtypes = [dtype for y in outputs if (dtype := dtype_of(y)) and dtype.is_a(Kind.REALS)]
        if len(dtypes) < len(outputs):
            raise KernelFailed("result_dtype", "It did not return arrays of numbers.")
        if expected is not None:
            if len(outputs) != len(expected):
                text = f"It returned {len(outputs)} outputs; the reference has {len(expected)}."
                raise KernelFailed("result_shape", text)
            for number, (y, wanted) in enumerate(zip(outputs, expected, strict=True)):
                if (shape := as_float64(y).shape) != wanted.shape:
                    name = f"Output {number}" if len(outputs) > 1 else "Its result"
                    text = f"{name} has the shape {shape}; the reference's has {wanted.shape}."
                    raise KernelFailed("result_shape", text)
        if self.results is not None and dtypes != list(self.results):
            got, due = (", ".join(map(str, each)) for each in (dtypes, self.results))
            raise KernelFailed("result_dtype", f"It returned {got}; expected {due}.")
        self.results = dtypes
        return outputs

    def learn_results(self, inputs: Sequence[Array], expected: Outputs) -> None:
        """Its dtypes decide the families, so it is called once before them."""
        try:
            self(inputs, expected)
        except NotImplementedError:
            pass
        except KernelFailed as failure:
            self._first_failure = failure

    def attempt(self, inputs: Sequence[Array]) -> list[Array] | None:
        try:
            return self(inputs)
        except (KernelFailed, NotImplementedError):
            return None
