"""A file's bytes as text. The encoding is never guessed: it is UTF-8, or the one that the user names."""

import codecs
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from leafly_crawler.errors import InputError

_USUAL_ENCODINGS = {
    "cp1252": "Excel's CSV on Windows",
    "mac-roman": "Excel's CSV on a Mac",
    "utf-16": "Excel's Unicode Text",
    "utf-8": "most other programs",
}


class WrongEncoding(InputError):
    """The file is not text in the encoding that was asked for."""


def codec_for(encoding: str) -> str:
    """Python's name for it. UTF-8 may open with a byte-order mark."""
    try:
        "".encode(encoding)  # a codec such as zlib is known, but not for text
    except (LookupError, ValueError):
        raise InputError(f"{encoding} is not a text encoding. Usual ones are utf-8, cp1252 and utf-16.") from None
    codec = codecs.lookup(encoding).name
    return "utf-8-sig" if codec == "utf-8" else codec


def read_lines(path: Path, name: str, encoding: str | None = None, longest: int = -1) -> Iterator[str]:
    """Pass `encoding` if the command has --encoding, and a refusal will point to it. A `longest` line is cut there."""
    try:
        with path.open(encoding=codec_for(encoding or "utf-8"), newline="") as file:
            first = file.readline(longest)
            if "\0" in first:  # no text holds one, though it is valid in most encodings
                raise UnicodeError
            yield first
            yield from iter(partial(file.readline, longest), "")
    except UnicodeError:
        raise WrongEncoding(f"{name} is not {(encoding or 'utf-8').upper()} text. {_advice(encoding)}") from None
    except OSError as error:
        raise InputError(f"Cannot read {name}: {error.strerror}.") from None


def _advice(failed: str | None) -> str:
    if not failed:
        return "Save it as UTF-8."
    others = {name: use for name, use in _USUAL_ENCODINGS.items() if codec_for(name) != codec_for(failed)}
    return f"Name its encoding: {', '.join(f'--encoding {name} for {use}' for name, use in others.items())}."
