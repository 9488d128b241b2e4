"""`dtcheck promote`."""

import numpy as np
import pytest


@pytest.mark.parametrize(
    ("arguments", "result"),
    [
        ("i8 u8", "i16"),
        ("HALF torch.bfloat16", "f32"),
        ("bool bool", "bool"),
        ("--op add bool bool", "u8"),
        ("bool 1", "u8"),
        ("True bool", "u8"),
        ("i8 -128", "i8"),
        ("i8 1.0", "f32"),
        ("i8 1e2", "f32"),
        ("f16 0,1", "c64"),
        ("u64 18446744073709551615", "u64"),
        ("f16 f64:0d", "f64"),
        ("--profile Torch f16 f64:0D", "f16"),
        ("--profile maidenx u32 i8", "i8"),
        ("--profile jax --op divide i32 2", "f32"),
        ("--op sum u8", "u64"),
        ("--op where i8 1.5", "f32"),
        ("--op matmul i8 i8", "i32"),
        ("--profile numpy --op matmul i8 i8", "i8"),
    ],
)
def test_one_result_is_printed_bare(dtcheck, arguments, result):
    assert dtcheck("promote", *arguments.split()).stdout == result + "\n"


@pytest.mark.parametrize(
    ("arguments", "status", "words"),
    [
        ("f8e5m2 f16", 1, "cast to f32"),
        ("u8 256", 1, "256 is out of range"),
        ("qint8 f32", 1, "dequantize"),
        ("--profile volta i8 i8", 2, "has no i8"),
        ("--profile nunpy i8 i8", 2, '"numpy"'),
        ("i8 flaot32", 2, "flaot32"),
        ("i8 99999999999999999999", 2, "no 64-bit integer"),
        ("u8 0x100", 2, "unknown dtype"),
        ("i8", 2, "two operands"),
        ("--op sum i8 i8", 2, "one operand"),
        ("--op cast i8", 2, "does not promote"),
    ],
)
def test_a_refusal_is_one_line(dtcheck, arguments, status, words):
    done = dtcheck("promote", *arguments.split(), status=status)
    assert (done.stdout, done.stderr.count("\n")) == ("", 1)
    assert words in done.stderr


def test_the_table_is_numpys_on_numpys_dtypes(dtcheck):
    heading, *rows = dtcheck("promote").stdout.split("\n\n")[0].splitlines()

    def numpy(name):
        return np.dtype(name if name == "bool" else f"{name[0]}{int(name[1:]) // 8}")

    cells = [
        (row.split()[0], column, cell)
        for row in rows
        for column, cell in zip(heading.split(), row.split()[1:], strict=True)
    ]
    assert len(cells) == 15 * 15
    for a, b, cell in cells:
        assert "bf16" in (a, b) or numpy(cell) == np.promote_types(numpy(a), numpy(b))


# The counts of triples are those measured on each system.
@pytest.mark.parametrize(
    ("profile", "lines"),
    [
        ("reference", ["commutative: yes", "; 40 triples", "i64 with u64 gives f64"]),
        ("reference", ["f4e2m1 goes only with itself", "qint8 is refused"]),
        ("numpy", ["commutative: no", "; 172 triples give two dtypes, and 0"]),
        ("array_api", ["associative: yes", "pairs that lose values: 0"]),
        ("torch", ["; 0 triples give two dtypes, and 432"]),
        ("jax", ["; 64 triples give two dtypes, and 144"]),
        ("maidenx", ["associative: no", "i8 with u32 gives i8"]),
        ("torsh", ["i32 with u8 gives u32", "f16 with bf16 gives bf16"]),
        ("volta", ["associative: yes", "i64 with f16 gives f32"]),
        ("mxnet", ["; 0 triples give two dtypes, and 64", "f16 with bf16 gives f16"]),
    ],
)
def test_the_table_comes_with_its_faults(dtcheck, profile, lines):
    text = dtcheck("promote", "--profile", profile).stdout
    assert [line for line in lines if line not in text] == []
    assert "i32 with f64" not in text


def test_an_operation_has_a_table_too(dtcheck):
    assert ["u8", "u64"] in map(str.split, dtcheck("promote", "--op", "sum").stdout.splitlines())
    assert "lose" not in dtcheck("promote", "--op", "less").stdout
    assert "i64 with i64 gives f32" in dtcheck("promote", "--op", "divide").stdout
