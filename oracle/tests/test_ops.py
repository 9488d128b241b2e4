"""The oracle keeps its own rows. They must say what those of C say."""

from dataclasses import astuple

from dtcheck.backends import abi
from dtcheck.oracle.block_formats import BLOCK_FORMATS
from dtcheck.oracle.ops import OPS


def test_the_roles_are_those_of_the_header():
    assert {name: op.roles for name, op in OPS.items()} == abi.ROLES


def test_the_bounds_are_those_of_the_header():
    theirs = {name: (kind.lower(), *numbers) for name, (kind, *numbers) in abi.ACCURACY.items()}
    assert {name: astuple(op.accuracy) for name, op in OPS.items()} == theirs


def test_the_block_formats_are_those_of_the_header():
    theirs = [row[1:] for row in abi.BLOCK_FORMATS.values()]
    assert [astuple(row)[:3] for row in BLOCK_FORMATS.values()] == theirs
