"""ggml's block decoders, encoders and `mul_mat`, called through ctypes on one thread."""

import ctypes
import itertools
import sys
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from ctypes import CFUNCTYPE, POINTER, c_bool, c_char_p, c_int, c_int64, c_size_t, c_void_p
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from dtcheck.oracle.block_formats import BLOCK_FORMATS
from peers.race import Contender, processor_clock
from peers.workloads import Array, CannotRun, Workload, allocate, load_library

NAME, REPACKED = "ggml", "ggml, repacked"
# The ggml_type of each format that ggml has. `_traits` holds them against the library's own names.
TYPES = {"q4_0": 2, "q4_1": 3, "q5_0": 6, "q5_1": 7, "q8_0": 8, "q2_k": 10, "q3_k": 11}
TYPES |= {"q4_k": 12, "q5_k": 13, "q6_k": 14, "iq4_nl": 20, "mxfp4": 39}
_F32 = 0
_WARNING_LEVELS = 3, 4
_REMEDY = "give --ggml the folder that has libggml-base and libggml-cpu"
_Convert = CFUNCTYPE(None, c_void_p, c_void_p, c_int64)


class _Traits(ctypes.Structure):
    _fields_ = (
        ("name", c_char_p),
        ("elements", c_int64),
        ("interleave", c_int64),
        ("bytes", c_size_t),
        ("is_quantized", c_bool),
        ("to_float", _Convert),
        ("from_float_ref", _Convert),
    )


class _ContextSettings(ctypes.Structure):
    _fields_ = (("bytes", c_size_t), ("memory", c_void_p), ("no_alloc", c_bool))


class _Feature(ctypes.Structure):
    _fields_ = (("name", c_char_p), ("value", c_char_p))


# Each function's result and arguments, less its prefix `ggml_`.
_P = c_void_p
_FUNCTIONS: dict[str, tuple[Any, ...]] = {
    "version": (c_char_p,),
    "log_set": (None, _P, _P),
    "get_type_traits": (POINTER(_Traits), c_int),
    "get_type_traits_cpu": (POINTER(_Convert), c_int),  # `from_float` is the first field
    "init": (_P, _ContextSettings),
    "free": (None, _P),
    "new_tensor_2d": (_P, _P, c_int, c_int64, c_int64),
    "mul_mat": (_P, _P, _P, _P),
    "new_graph": (_P, _P),
    "build_forward_expand": (None, _P, _P),
    "threadpool_params_init": (None, _P, c_int),
    "threadpool_new": (_P, _P),
    "backend_cpu_init": (_P,),
    "backend_cpu_reg": (_P,),
    "backend_cpu_set_n_threads": (None, _P, c_int),
    "backend_cpu_set_threadpool": (None, _P, _P),
    "backend_cpu_buffer_from_ptr": (_P, _P, c_size_t),
    "backend_get_device": (_P, _P),
    "backend_reg_get_proc_address": (_P, _P, c_char_p),
    "backend_supports_op": (c_bool, _P, _P),
    "backend_buft_name": (c_char_p, _P),
    "backend_buft_alloc_buffer": (_P, _P, c_size_t),
    "backend_buffer_get_base": (_P, _P),
    "backend_buffer_free": (None, _P),
    "backend_tensor_alloc": (c_int, _P, _P, _P),
    "backend_tensor_set": (None, _P, _P, c_size_t, c_size_t),
    "backend_graph_plan_create": (_P, _P, _P),
    "backend_graph_plan_compute": (c_int, _P, _P),
    "backend_graph_plan_free": (None, _P, _P),
}


def _print_warning(level: int, text: bytes, _: int) -> None:
    if level in _WARNING_LEVELS:
        print(text.decode(errors="replace"), end="", file=sys.stderr)


_LOG = CFUNCTYPE(None, c_int, c_char_p, c_void_p)(_print_warning)


def _load(folder: Path) -> dict[str, Callable[..., Any]]:
    """`folder` may also be the prefix above the libraries. libggml-cpu brings libggml-base."""
    names = [f"{under}libggml-cpu.{end}" for under in ("", "lib/") for end in ("so", "dylib")]
    path = next((folder / name for name in names if (folder / name).exists()), None)
    if not path:
        raise CannotRun(f"{folder} has no libggml-cpu; {_REMEDY}")
    library, functions = load_library(path, _REMEDY), {}
    for name, (result, *arguments) in _FUNCTIONS.items():
        if not hasattr(library, f"ggml_{name}"):
            raise CannotRun(f"{path} lacks ggml_{name}; give --ggml a later release")
        functions[name] = function = getattr(library, f"ggml_{name}")
        function.restype, function.argtypes = result, arguments
    return functions


def _conversion(function: Callable[..., None], form: str, work: Workload, count: int) -> Contender:
    addresses = c_void_p(work.inputs[0].ctypes.data), c_void_p(work.output.ctypes.data)
    run = partial(function, *addresses, c_int64(count))
    return Contender(NAME, processor_clock(run), run, form)


class Ggml:
    def __init__(self, folder: Path) -> None:
        self._c = c = _load(folder)
        c["log_set"](_LOG, None)
        self._backend = c["backend_cpu_init"]()
        c["backend_cpu_set_n_threads"](self._backend, 1)
        # Without a pool of its own, ggml would make and free one in every product.
        settings = ctypes.create_string_buffer(4096)
        c["threadpool_params_init"](settings, 1)
        c["backend_cpu_set_threadpool"](self._backend, c["threadpool_new"](settings))

    def _extension(self, name: str, item: Any, argument: int) -> Iterator[Any]:
        """The list that an optional function of ggml's backend gives. The caller finds its end."""
        registry = self._c["backend_cpu_reg"]()
        if address := self._c["backend_reg_get_proc_address"](registry, name.encode()):
            items = CFUNCTYPE(POINTER(item), c_void_p)(address)(argument)
            yield from map(items.__getitem__, itertools.count())

    def __str__(self) -> str:
        found = self._extension("ggml_backend_get_features", _Feature, self._c["backend_cpu_reg"]())
        names = [each.name.decode() for each in itertools.takewhile(lambda f: f.name, found)]
        return f"ggml {self._c['version']().decode()} (built with {' '.join(names) or 'no SIMD'})"

    def _traits(self, format: str) -> _Traits:
        row = BLOCK_FORMATS[format]
        traits: _Traits = self._c["get_type_traits"](TYPES[format]).contents
        found = traits.name.decode().lower(), traits.elements, traits.bytes
        if found != (format, row.elements, row.bytes):
            raise CannotRun(f"this ggml's type {TYPES[format]} is not {format}; give another")
        return traits

    def decoders(self, format: str, work: Workload) -> list[Contender]:
        return [_conversion(self._traits(format).to_float, "to_float", work, work.output.size)]

    def encoders(self, format: str, work: Workload) -> list[Contender]:
        forms = {
            "from_float_ref": self._traits(format).from_float_ref,
            "from_float": self._c["get_type_traits_cpu"](TYPES[format])[0],
        }
        return [_conversion(run, form, work, work.elements) for form, run in forms.items() if run]

    def decode(self, format: str, blocks: Array) -> Array:
        traits = self._traits(format)
        values = np.empty(blocks.size // traits.bytes * traits.elements, np.float32)
        traits.to_float(blocks.ctypes.data, values.ctypes.data, values.size)
        return values

    def _place(self, tensor: int, array: Array, cleanup: ExitStack) -> None:
        buffer = self._c["backend_cpu_buffer_from_ptr"](array.ctypes.data, array.nbytes)
        cleanup.callback(self._c["backend_buffer_free"], buffer)
        self._c["backend_tensor_alloc"](buffer, tensor, array.ctypes.data)

    def _repack(self, weights: int, product: int, array: Array, cleanup: ExitStack) -> bool:
        """Gives the weights a copy in ggml's interleaved layout, if it has one for them."""
        c = self._c
        device = c["backend_get_device"](self._backend)
        kinds = self._extension("ggml_backend_dev_get_extra_bufts", c_void_p, device)
        for kind in itertools.takewhile(bool, kinds):
            if c["backend_buft_name"](kind) == b"CPU_REPACK":
                buffer = c["backend_buft_alloc_buffer"](kind, array.nbytes)
                cleanup.callback(c["backend_buffer_free"], buffer)
                c["backend_tensor_alloc"](buffer, weights, c["backend_buffer_get_base"](buffer))
                if supported := c["backend_supports_op"](self._backend, product):
                    c["backend_tensor_set"](weights, array.ctypes.data, 0, array.nbytes)
                return bool(supported)
        return False

    def _product(
        self, name: str, format: str, work: Workload, cleanup: ExitStack
    ) -> Iterator[Contender]:
        """The activations must be stored N by K. ggml writes its result N by M."""
        c, (blocks, x) = self._c, work.inputs
        (depth, vectors), rows = x.shape, len(blocks)
        context = c["init"](_ContextSettings(1 << 20, None, True))
        cleanup.callback(c["free"], context)
        weights = c["new_tensor_2d"](context, TYPES[format], depth, rows)
        activations = c["new_tensor_2d"](context, _F32, depth, vectors)
        product = c["mul_mat"](context, weights, activations)
        result = allocate(work.output.nbytes).view(np.float32).reshape(vectors, rows)
        self._place(activations, x, cleanup)
        self._place(product, result, cleanup)
        if name == NAME:
            self._place(weights, blocks, cleanup)
        elif not self._repack(weights, product, blocks, cleanup):
            return
        graph = c["new_graph"](context)
        c["build_forward_expand"](graph, product)
        plan = c["backend_graph_plan_create"](self._backend, graph)
        cleanup.callback(c["backend_graph_plan_free"], self._backend, plan)
        run = partial(c["backend_graph_plan_compute"], c_void_p(self._backend), c_void_p(plan))

        def produce() -> None:
            result.fill(np.nan)
            run()
            work.output[...] = result.T

        yield Contender(name, processor_clock(run), produce)

    def products(self, format: str, work: Workload, cleanup: ExitStack) -> list[Contender]:
        self._traits(format)
        return [
            each for name in (NAME, REPACKED) for each in self._product(name, format, work, cleanup)
        ]
