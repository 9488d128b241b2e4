"""Stock adapters. Each calls its library as the library's users do, and never mends a result."""

import sys

# What pip must install for each adapter.
REQUIREMENTS = {
    "array_api": ["array-api-strict"],
    "jax": ["jax"],
    "mlx": ["mlx" if sys.platform == "darwin" else "mlx[cpu]"],
    "numpy": ["numpy", "ml_dtypes"],
    "onnxruntime": ["onnx", "onnxruntime"],
    "torch": ["torch"],
    "torchao": ["torch", "torchao"],
}
