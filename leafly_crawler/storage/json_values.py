"""The values in a JSON file: one document, one a line, or several that a scraper appended to one another."""

import json
import re
from collections.abc import Callable, Iterator
from itertools import chain, islice
from typing import Any

from leafly_crawler.errors import InputError

MAX_DOCUMENT_CHARACTERS = 2**30
DEEPEST_JSON = 200
TOO_DEEP = f"is JSON that is nested more than {DEEPEST_JSON} levels deep, which is the limit"

OnBadLine = Callable[[int, str, str], None]  # takes its number, its text and the reason

_DECODER = json.JSONDecoder(parse_constant=lambda _: None, strict=False)
_GAP = re.compile(r"[\s,\ufeff]*")


def read_values(lines: Iterator[str], name: str, on_bad_line: OnBadLine) -> Iterator[tuple[int, Any]]:
    """Each value with its line or, for the items of an array, its place. JSON Lines are streamed."""
    numbered = ((number, line) for number, line in enumerate(lines, 1) if line.strip())
    top = list(islice(numbered, 3))
    is_nested = not top or top[0][1].strip() == "{" or top[0][1].lstrip().startswith("[")
    if is_nested or not any(line.startswith("{") and isinstance(_object(line), dict) for _, line in top):
        yield from enumerate(_items(_whole(chain(top, numbered), name), name), 1)
        return
    for number, line in chain(top, numbered):
        if isinstance(record := _object(line), dict):
            yield number, record
        else:
            on_bad_line(number, line, f"the line {record}")


def _object(line: str) -> dict[str, Any] | str:
    """The line's object, or what is wrong with it."""
    text = line.strip().lstrip("\ufeff").removesuffix(",")
    try:
        value, end = _decoded(text, 0)
    except RecursionError:
        return TOO_DEEP
    except ValueError:
        value, end = None, 0
    return value if isinstance(value, dict) and end == len(text) else "is not a JSON object"


def _decoded(text: str, start: int) -> tuple[Any, int]:
    value, end = _DECODER.raw_decode(text, start)
    if text.count("[", start, end) + text.count("{", start, end) > DEEPEST_JSON and _is_too_deep(value):
        raise RecursionError
    return value, end


def _is_too_deep(value: Any) -> bool:
    level = [value] if isinstance(value, dict | list) else []
    for _ in range(DEEPEST_JSON):
        within = chain.from_iterable(each.values() if isinstance(each, dict) else each for each in level)
        if not (level := [each for each in within if isinstance(each, dict | list)]):
            return False
    return True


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
            value, position = _decoded(text, gap.end())
        except json.JSONDecodeError as error:
            raise InputError(
                f"{name} is not whole JSON: line {error.lineno}, column {error.colno}: {error.msg}. "
                "If it was cut short, save it again, or end it after its last whole item."
            ) from None
        except RecursionError:
            raise InputError(f"{name} {TOO_DEEP}.") from None
        except ValueError:
            raise InputError(f"{name} is JSON with a number that is too long.") from None
        yield from value if isinstance(value, list) else [value]
