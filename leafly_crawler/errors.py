"""Errors that are shown to the user as one message, without a traceback."""

import shlex
from os import PathLike

INTERRUPTED = 130  # the exit code after Ctrl-C or a request to stop


class LeaflyError(Exception):
    """The work could not be done."""

    exit_code = 1


class InputError(LeaflyError):
    """The arguments or the input are wrong; the message says how to put them right."""

    exit_code = 2


def quoted(path: str | PathLike[str]) -> str:
    """A path as it must be typed in a command that a message suggests."""
    text = str(path)
    return shlex.quote(f"./{text}" if text.startswith("-") else text)


def switch_of(option: str) -> str:
    """An option as the user types it."""
    return "--" + option.replace("_", "-")
