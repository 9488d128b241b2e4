"""The exception of the Python interface."""


class Error(Exception):
    """A check could not run: what the program ends with status 2 for. It is never a verdict."""

    __module__ = "dtcheck"
