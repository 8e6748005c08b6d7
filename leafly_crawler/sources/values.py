"""Typed values out of the site's JSON. Absent or blank is None; anything else of the wrong type is a BadValue."""

import re
import reprlib
from collections.abc import Callable
from datetime import UTC, datetime
from typing import Any, TypeVar

import orjson

from leafly_crawler.sources.addresses import public_address, with_public_addresses

T = TypeVar("T")
Json = dict[str, Any]

_NUMBER = re.compile(r"\$?(-?(?:[0-9]{1,15}(?:\.[0-9]*)?|\.[0-9]+))")
_LARGEST_EXACT = 2**53

# What a reject may show. Naming what to keep holds out reviews and user names, under whatever key they come.
_SHOWN = frozenset(
    {"id", "menuItemId", "slug", "name", "brandName", "productCategory", "description", "strainName", "imageUrl"}
    | {"price", "sortPrice", "quantity", "unit", "displayQuantity", "medical", "variants"}
    | {"thcContent", "thcUnit", "cbdContent", "cbdUnit", "path", "address", "address1", "city", "state", "zip"}
    | {"attributes", "search_attributes", "object_id", "jointId", "Name", "title", "option", "Options"}
    | {"prices", "recPrices", "medicalPrices", "priceRec", "priceMed", "promoPrice", "specialPrice"}
)


class BadValue(Exception):
    def __init__(self, key: str, value: object = None, expected: str = "") -> None:
        shown = f"a {type(value).__name__}" if isinstance(value, dict | list) else reprlib.repr(_shown(value, 0))
        super().__init__(f"{key} is {shown}, not {expected}" if expected else f"{key} is missing")
        self.note = f"unreadable {key}"


def text(source: Json, key: str) -> str | None:
    value = source.get(key)
    if value is None:
        return None
    if type(value) is str:
        return value if value and not value.isspace() else None
    if type(value) in (int, float):
        return str(value)
    raise BadValue(key, value, "text")


def number(source: Json, key: str) -> float | None:
    value = source.get(key)
    if value is None:
        return None
    if type(value) in (int, float):
        return float(value)
    if isinstance(value, str):
        if not value.strip():
            return None
        if match := _NUMBER.fullmatch(value.strip()):
            return float(match[1])
    raise BadValue(key, value, "a number")


def count(source: Json, key: str) -> int | None:
    value = number(source, key)
    if value is not None and not (value.is_integer() and 0 <= value < _LARGEST_EXACT):
        raise BadValue(key, value, "a count")
    return None if value is None else int(value)


def yes_no(source: Json, key: str) -> bool | None:
    value = source.get(key)
    if value is None or isinstance(value, bool):
        return value
    if value in (0, 1, "true", "false"):
        return value in (1, "true")
    raise BadValue(key, value, "true or false")


def moment(source: Json, key: str) -> datetime | None:
    value = text(source, key)
    if value is None:
        return None
    try:
        parsed = datetime.fromisoformat(value)
        if parsed.tzinfo:
            return parsed.astimezone(UTC)
    except (ValueError, OverflowError):
        pass
    raise BadValue(key, value, "a time with its zone")


def as_id(value: object) -> str | None:
    """One spelling for an id served as 123, 123.0 or "123"."""
    if type(value) is int or (type(value) is float and value.is_integer() and abs(value) < _LARGEST_EXACT):
        return str(int(value))
    return (value.strip() or None) if isinstance(value, str) else None


def required_id(source: Json, key: str) -> str:
    value = source.get(key)
    if (found := as_id(value)) is None:
        raise BadValue(key, value, "" if value is None else "an id")
    return found


def required_text(source: Json, key: str) -> str:
    if (value := text(source, key)) is None:
        raise BadValue(key)
    return value


def as_object(entry: Any) -> Json:
    return entry if isinstance(entry, dict) else {}


def child(source: Json, key: str) -> Json:
    """An optional object; empty where there is none."""
    return as_object(source.get(key))


def children(source: Json, key: str) -> list[Json]:
    value = source.get(key)
    return [entry for entry in value if isinstance(entry, dict)] if isinstance(value, list) else []


def or_null(read: Callable[[Json, str], T | None], source: Json, key: str, notes: set[str] | None = None) -> T | None:
    """Read a value that is not worth losing its row for: if unreadable it is null, and noted."""
    try:
        return read(source, key)
    except BadValue as error:
        if notes is not None:
            notes.add(error.note)
        return None


def reject_record(value: object) -> str:
    return orjson.dumps(_shown(value, depth=4)).decode()


def _shown(value: object, depth: int) -> object:
    if isinstance(value, dict):
        return {key: _shown(inner, depth - 1) for key, inner in value.items() if key in _SHOWN} if depth else None
    if isinstance(value, list):
        return [_shown(inner, depth - 1) for inner in value] if depth else None
    if isinstance(value, str):
        return public_address(value) if re.fullmatch(r"/\S+", value) else with_public_addresses(value)
    return value
