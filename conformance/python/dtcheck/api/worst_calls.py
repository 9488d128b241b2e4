"""The arrays of a case's worst call, and the files in which a worker leaves them."""

import json
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from dtcheck.api.errors import Error
from dtcheck.backends import abi, described
from dtcheck.backends.arguments import ARGUMENTS, Parameters

Array = NDArray[Any]
Mask = NDArray[np.bool_]
Formats = Sequence[Mapping[str, Any]]  # as a results file has them

RUNNING = ".running"


class Output(NamedTuple):
    """`actual` is None if the kernel gave nothing, and `expected` if nothing is known of it."""

    expected: Array | Any
    actual: Array | Any
    wrong: Mask


@dataclass(frozen=True, eq=False)
class WorstCall:
    """One call of a case. `expected`, `actual` and `wrong` are those of its worst output."""

    inputs: tuple[Array, ...]
    expected: Array | None
    actual: Array | None
    wrong: Mask
    outputs: tuple[tuple[Array | None, Array | None, Mask], ...] = ()  # all, if it has several
    arguments: tuple[Any, ...] | None = None  # what the kernel got, if that is not just `inputs`
    allowance: Array | None = None


NO_CALL = WorstCall((), None, None, np.zeros(0, bool))


def read_folder(folder: Path) -> dict[str, bytes]:
    """By case id. A call that did not return is worse than any that did."""
    calls = {}
    for path in sorted(folder.glob("*,*"), key=lambda path: path.name.endswith(RUNNING)):
        data = path.read_bytes()
        if data.startswith(b"{"):
            calls[path.name.removesuffix(RUNNING).replace(",", "/")] = data
    return calls


def numpy_dtype(name: str, formats: Formats) -> np.dtype[Any]:
    # It teaches numpy the names of the narrow dtypes. It is slow to import, so a check does not.
    import ml_dtypes  # noqa: F401

    own = [described.dtype_of(fields) for fields in formats if fields["name"] == name]
    return own[0] if own else np.dtype(abi.DTYPES[name].numpy_name)


def parse_call(data: bytes, formats: Formats) -> WorstCall:
    """conformance/checks/call_file.c writes these."""
    start = data.index(b"\n") + 1
    header = json.loads(data[:start])
    arrays: dict[str, list[Any]] = {"input": [], "expected": [], "actual": [], "wrong": []}
    operands = []
    for entry in header["arrays"]:
        array = None
        if "dtype" in entry:
            end = start + entry["bytes"]
            array = np.frombuffer(
                bytearray(data[start:end]), numpy_dtype(entry["dtype"], formats)
            ).reshape(entry["shape"])
            start = end
        elif entry["role"] == "wrong":
            array = np.full(entry["shape"], header["faulty"])
        arrays[entry["role"]].append(array)
        if entry["role"] == "input" and array is not None:
            operands.append(array.item() if entry["scalar"] else array)
    outputs = tuple(zip(arrays["expected"], arrays["actual"], arrays["wrong"], strict=True))
    expected, actual, wrong = max(outputs, key=lambda output: output[2].any())
    inputs = arrays["input"]
    if header["per_element"]:
        inputs = [x if x.shape == wrong.shape else np.broadcast_to(x, wrong.shape) for x in inputs]
    arguments = _arguments(header, operands, formats)
    return WorstCall(tuple(inputs), expected, actual, wrong, outputs, arguments)


def _arguments(header: Any, operands: list[Any], formats: Formats) -> tuple[Any, ...]:
    op = abi.OPS.get(header["op"])
    arrange = ARGUMENTS.get(op.form) if op else None
    if not (op and arrange):
        return tuple(operands)
    parameters = Parameters(
        numpy_dtype(header["dtype"], formats) if "dtype" in header else None,
        header.get("axis"),
        header["block_size"],
        header["count"],
        header["symmetric"],
        header.get("format"),
        header["bit_count"],
    )
    return tuple(arrange(op, operands, parameters))


class StoredCalls(Mapping[str, WorstCall]):
    """The worst calls of a run. It has an entry for each case that may have one.

    Workers stop keeping calls once they have filled a budget. `fetch` runs one of the other cases
    again, and gives its file, which is empty if it has no call.
    """

    def __init__(
        self,
        files: Mapping[str, bytes | None],
        formats: Formats,
        fetch: Callable[[str], bytes] | None,
    ) -> None:
        self._calls: dict[str, WorstCall | bytes | None] = dict(files)
        self._formats, self._fetch = formats, fetch

    def __getitem__(self, case_id: str) -> WorstCall:
        call = self._calls[case_id]
        if call is None:
            if not self._fetch:
                raise Error(
                    f"the arrays of {case_id} were not kept, as the run was long, and a pickled "
                    "result cannot run it again; read them before pickling, or check it alone"
                )
            call = self._fetch(case_id)
        if isinstance(call, bytes):
            call = self._calls[case_id] = parse_call(call, self._formats) if call else NO_CALL
        return call

    def __iter__(self) -> Iterator[str]:
        return iter(self._calls)

    def __len__(self) -> int:
        return len(self._calls)

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_fetch": None}
