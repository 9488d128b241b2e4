"""Any Array API namespace. Options: `namespace` (a module, such as cupy) and `device`."""

import importlib
import sys
from typing import Any

import numpy as np

from dtcheck.backends import abi, loader
from dtcheck.backends.adapters import REQUIREMENTS, adapting
from dtcheck.backends.adapters.adapting import Function

name = "array_api"

_DEFAULT = "array_api_strict"
_xp: Any = None
_placement: dict[str, Any] = {}
_dtypes: dict[np.dtype[Any], Any] = {}


def configure(namespace: str = _DEFAULT, device: str = "") -> None:
    global _xp
    try:
        _xp = importlib.import_module(namespace)
    except ModuleNotFoundError as error:
        packages = REQUIREMENTS[name] if namespace == _DEFAULT else [error.name or namespace]
        raise loader.missing(f"the namespace {namespace}", error, packages) from error
    if not hasattr(_xp, "asarray"):
        raise ValueError(f"{namespace} is not an Array API namespace: it has no asarray")
    if device:
        devices = {str(found): found for found in _xp.__array_namespace_info__().devices()}
        _placement["device"] = devices[adapting.choose("device", device, list(devices))]
    # Results come back by DLPack, and numpy reads only its own dtypes that way.
    _dtypes.update((k, v) for k, v in adapting.dtypes_of(_xp).items() if k.isbuiltin == 1)
    release = getattr(sys.modules[namespace.partition(".")[0]], "__version__", "")
    place = str(_xp.asarray(0, **_placement).device)
    globals().update(version=f"{namespace} {release}".strip(), device=place)


def supports(op: str, dtypes: tuple[np.dtype[Any], ...]) -> bool:
    return hasattr(_xp, _name(op)) and all(dtype in _dtypes for dtype in dtypes)


def _name(op: str) -> str:
    return "astype" if op == "cast" else op


def _argument(x: Any) -> Any:
    if adapting.is_tensor(x):
        return _xp.asarray(x, **_placement)
    return _dtypes[x] if isinstance(x, np.dtype) else x


def _adapt(op: abi.Operation) -> Function:
    def call(*arguments: Any) -> Any:
        if not hasattr(_xp, _name(op.name)):
            raise NotImplementedError(f"the namespace has no {_name(op.name)}")
        function, operands = getattr(_xp, _name(op.name)), [*map(_argument, arguments)]
        keywords = {"axis": operands.pop()} if op.form == "REDUCE" else {}
        # numpy gives a scalar for a 0-d result, which has no DLPack.
        return np.from_dlpack(_xp.asarray(function(*operands, **keywords)), device="cpu")

    # The standard leaves out such calls as `divide` on integers, and so do strict namespaces.
    return adapting.skipping(call, "(?i)only .* dtypes are allowed|should not be permitted")


__getattr__ = adapting.operations(_adapt)
