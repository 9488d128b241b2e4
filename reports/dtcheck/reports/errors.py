"""The error that a command reports to the user."""


class CommandError(Exception):
    """A command cannot run. The message names the thing, the cause and how to fix it."""
