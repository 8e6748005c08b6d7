"""The values in a JSON file: one document, one a line, or several that a scraper appended to one another."""

import json
import re
from collections.abc import Callable, Iterable, Iterator
from itertools import chain, islice
from typing import Any

from leafly_crawler.errors import InputError

MAX_DOCUMENT_CHARACTERS = 2**30
DEEPEST_JSON = 200
TOO_DEEP = f"is JSON that is nested more than {DEEPEST_JSON} levels deep, which is the limit"

Line = tuple[int, str]  # its number and its text
OnBadLine = Callable[[int, str, str], None]  # takes its number, its text and the reason

_DECODER = json.JSONDecoder(parse_constant=lambda _: None, strict=False)
_GAP = re.compile(r"[\s,\ufeff]*")


def filled_lines(lines: Iterable[str]) -> Iterator[Line]:
    return ((number, line) for number, line in enumerate(lines, 1) if line.strip())


def is_json_lines(top: list[Line]) -> bool:
    """By the first two filled lines: the first is whole by itself; or the second is, where the first is damaged."""
    if len(top) < 2:
        return False
    (_, first), (_, second) = top
    return _is_whole(first) or (first.startswith("{") and second.startswith("{") and _is_whole(second))


def _is_whole(line: str) -> bool:
    try:
        _DECODER.decode(line)
    except (ValueError, RecursionError):
        return False
    return True


def appended_values(text: str) -> Iterator[tuple[Any, int, int]]:
    """Each value of a text, with its start and end. It raises ValueError or RecursionError where damage begins."""
    end = 0
    while (gap := _GAP.match(text, end)) and gap.end() < len(text):
        value, end = _DECODER.raw_decode(text, gap.end())
        yield value, gap.end(), end


def read_values(lines: Iterator[str], name: str, on_bad_line: OnBadLine) -> Iterator[tuple[int, Any]]:
    """Each value with its line or, for the items of an array, its place. Objects on lines of their own are streamed."""
    filled = filled_lines(lines)
    top = list(islice(filled, 2))
    if not is_json_lines(top) or top[0][1].lstrip().startswith("["):
        yield from enumerate(_items(_document(chain(top, filled), name), name), 1)
        return
    for number, line in chain(top, filled):
        try:
            values = list(_shallow_values(line))
        except RecursionError:
            on_bad_line(number, line, f"the line {TOO_DEEP}")
            continue
        except ValueError:
            values = []
        if len(values) == 1 and isinstance(values[0], dict):
            yield number, values[0]
        else:
            on_bad_line(number, line, "the line is not a JSON object")


def _shallow_values(text: str) -> Iterator[Any]:
    for value, start, end in appended_values(text):
        brackets = text.count("[", start, end) + text.count("{", start, end)
        if brackets > DEEPEST_JSON and _is_too_deep(value):
            raise RecursionError
        yield value


def _is_too_deep(value: Any) -> bool:
    level = [value] if isinstance(value, dict | list) else []
    for _ in range(DEEPEST_JSON):
        within = chain.from_iterable(each.values() if isinstance(each, dict) else each for each in level)
        level = [each for each in within if isinstance(each, dict | list)]
        if not level:
            return False
    return True


def _document(lines: Iterable[Line], name: str) -> str:
    """Empty lines are put back, so that an error names the right line."""
    parts, size, last = [], 0, 0
    for number, line in lines:
        parts.append("\n" * (number - last - 1) + line)
        size, last = size + len(line), number
        if size > MAX_DOCUMENT_CHARACTERS:
            raise InputError(f"{name} is a JSON document of over 1 GB. Save it as JSON Lines, one object a line.")
    return "".join(parts)


def _items(text: str, name: str) -> Iterator[Any]:
    try:
        for value in _shallow_values(text):
            yield from value if isinstance(value, list) else [value]
    except json.JSONDecodeError as error:
        raise InputError(
            f"{name} is not whole JSON: line {error.lineno}, column {error.colno}: {error.msg}. "
            "If it was cut short, save it again, or end it after its last whole item."
        ) from None
    except RecursionError:
        raise InputError(f"{name} {TOO_DEEP}.") from None
    except ValueError:
        raise InputError(f"{name} is JSON with a number that is too long.") from None
