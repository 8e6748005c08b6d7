"""The values in a JSON file: one document, one a line, or several that a scraper appended to one another."""

import json
import re
from collections.abc import Callable, Iterator
from itertools import chain, islice
from typing import Any

from leafly_crawler.errors import InputError

MAX_DOCUMENT_CHARACTERS = 2**30

_DECODER = json.JSONDecoder(parse_constant=lambda _: None, strict=False)
_GAP = re.compile(r"[\s,\ufeff]*")


def read_values(lines: Iterator[str], name: str, on_bad_line: Callable[[int, str], None]) -> Iterator[tuple[int, Any]]:
    """Each value with its line or, for the items of an array, its place. JSON Lines are streamed."""
    numbered = ((number, line) for number, line in enumerate(lines, 1) if line.strip())
    top = list(islice(numbered, 3))
    is_nested = not top or top[0][1].strip() == "{" or top[0][1].lstrip().startswith("[")
    if is_nested or not any(line.startswith("{") and _object(line) is not None for _, line in top):
        yield from enumerate(_items(_whole(chain(top, numbered), name), name), 1)
        return
    for number, line in chain(top, numbered):
        if (record := _object(line)) is None:
            on_bad_line(number, line)
        else:
            yield number, record


def _object(line: str) -> dict[str, Any] | None:
    try:
        value = _DECODER.decode(line.strip().lstrip("\ufeff").removesuffix(","))
    except (ValueError, RecursionError):
        return None
    return value if isinstance(value, dict) else None


def _whole(lines: Iterator[tuple[int, str]], name: str) -> str:
    parts, size, last = [], 0, 0
    for number, line in lines:
        parts.append("\n" * (number - last - 1) + line)
        size, last = size + len(line), number
        if size > MAX_DOCUMENT_CHARACTERS:
            raise InputError(f"{name} is a JSON document of over 1 GB. Save it as JSON Lines, one object a line.")
    return "".join(parts)


def _items(text: str, name: str) -> Iterator[Any]:
    position = 0
    while (gap := _GAP.match(text, position)) and gap.end() < len(text):
        try:
            value, position = _DECODER.raw_decode(text, gap.end())
        except json.JSONDecodeError as error:
            raise InputError(
                f"{name} is not whole JSON: line {error.lineno}, column {error.colno}: {error.msg}. "
                "If it was cut short, save it again, or end it after its last whole item."
            ) from None
        except (RecursionError, ValueError):
            raise InputError(f"{name} is JSON that nests too deeply, or has a number that is too long.") from None
        yield from value if isinstance(value, list) else [value]
