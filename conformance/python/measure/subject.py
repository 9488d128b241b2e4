"""A kernel to be measured, and how to call it without dtcheck."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, Literal

import ml_dtypes
import numpy as np

Array = Any
Library = Literal["numpy", "torch", "jax"]
DTYPES = {"bf16": ml_dtypes.bfloat16, "f16": np.float16, "f32": np.float32}
DRAWS = 4  # so that neither allclose nor an error ratio rests on one draw's luck


@dataclass(frozen=True)
class Subject:
    name: str
    description: str
    kernel: Callable[..., Array]
    reference: Callable[..., Array]
    shapes: Sequence[tuple[int, ...]]
    dtypes: Sequence[str] = ("bf16", "f16")
    library: Library | Literal["triton"] = "numpy"
    # For a planted fault: the kernel without it, and the scale and offset of normal inputs on
    # which the two differ. dtcheck is told none of these.
    correct: Callable[..., Array] | None = None
    scale: float = 1
    offset: float = 0

    @property
    def faulty(self) -> bool:
        return self.correct is not None

    @property
    def arrays(self) -> Library:
        return "torch" if self.library == "triton" else self.library

    def planted(self, fault: str, description: str, **changes: Any) -> "Subject":
        """This kernel with a fault, which its function knows by that name."""
        return replace(
            self,
            name=f"{self.name}/{fault}",
            description=description,
            kernel=partial(self.kernel, fault=fault),
            correct=self.kernel,
            **changes,
        )

    def normal_inputs(
        self, dtype: str, seed: int = 0, scale: float = 1, offset: float = 0
    ) -> list[Array]:
        """Standard normal inputs, of which the first is scaled and offset."""
        random = np.random.default_rng(seed)
        first, *rest = (random.standard_normal(shape) for shape in self.shapes)
        return [x.astype(DTYPES[dtype]) for x in (first * scale + offset, *rest)]

    def expected(self, inputs: Sequence[Array]) -> Array:
        return self.reference(*(x.astype(np.float64) for x in inputs))

    def call(self, kernel: Callable[..., Array], inputs: Sequence[Array]) -> Array:
        """Gives the kernel its library's arrays, and returns its result in float64."""
        if self.arrays == "torch":
            import torch

            dtype = getattr(torch, inputs[0].dtype.name)
            tensors = (torch.from_numpy(x.astype(np.float32)).to(dtype) for x in inputs)
            return kernel(*tensors).double().numpy()
        if self.arrays == "jax":
            import jax.numpy as jnp

            inputs = [jnp.asarray(x) for x in inputs]
        with np.errstate(all="ignore"):
            return np.asarray(kernel(*inputs)).astype(np.float64)

    def passes_allclose(self, dtype: str) -> bool:
        draws = (self.normal_inputs(dtype, seed) for seed in range(DRAWS))
        return all(
            np.allclose(self.call(self.kernel, inputs), self.expected(inputs), rtol=1e-2, atol=1e-2)
            for inputs in draws
        )

    def error_ratio(self, dtype: str) -> float:
        """A fault's root-mean-square error over the correct kernel's: the most in any draw."""
        assert self.correct
        ratios: list[float] = []
        for seed in range(DRAWS):
            inputs = self.normal_inputs(dtype, seed, self.scale, self.offset)
            expected = self.expected(inputs)
            faulty, correct = (
                np.linalg.norm(self.call(kernel, inputs) - expected)
                for kernel in (self.kernel, self.correct)
            )
            assert np.isfinite(correct), f"{self.name}: the correct kernel fails here too"
            ratios.append(float(faulty) / max(float(correct), 1e-300))
        return max(np.inf if np.isnan(ratio) else ratio for ratio in ratios)
