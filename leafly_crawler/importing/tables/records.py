"""Nested records, from JSON or Parquet, as flat rows: `brand/name`, and a row for each item of a list of listings."""

import re
from collections.abc import Iterator
from typing import Any

from leafly_crawler.importing.tables.headers import likeliest

OPTION_LISTS = "variants|variations|options|prices|sizes|offers|weights|skus|tiers|pricing"
MAX_DEPTH = 8

Record = dict[str, Any]

_OPTION_LIST = re.compile(rf".*(?:{OPTION_LISTS})", re.I)
_OF_A_PRODUCT = {"price", "sale_price", "former_price", "brand", "thc", "size"}


def flat_rows(record: Record) -> Iterator[Record]:
    if not any(isinstance(value, dict | list) for value in record.values()):
        yield record
    else:
        for each in _records_of_frame(record) or [record]:
            yield from _rows(each, "", 0)


def _records_of_frame(value: Record) -> list[Record]:
    """The ways in which pandas and others write a whole table as one object."""
    if isinstance(value.get("columns"), list) and isinstance(data := value.get("data", value.get("rows")), list):
        keys = list(map(str, value["columns"]))
        return [dict(zip(keys, row, strict=True)) if _is_row(row, keys) else {"row": row} for row in data]
    parts = list(value.values())
    lengths = {len(part) if isinstance(part, list) else 0 for part in parts}
    is_by_column = len(parts) > 1 and len(lengths) == 1 and min(lengths) > 1
    if is_by_column and any(likeliest(key) == "name" and isinstance(value[key][0], str) for key in value):
        return [dict(zip(value, row, strict=True)) for row in zip(*parts, strict=True)]
    if not all(isinstance(part, dict) and part for part in parts):
        return []
    if all(key.isdecimal() for part in parts for key in part):
        return [{key: part.get(row) for key, part in value.items()} for row in parts[0]]
    is_keyed = len(parts) > 1 and not any(map(likeliest, value)) and all(map(_is_product, parts))
    return [{"key": key, **part} for key, part in value.items()] if is_keyed else []


def _is_row(row: object, keys: list[str]) -> bool:
    return isinstance(row, list) and len(row) == len(keys)


def _is_product(record: Record) -> bool:
    return any(likeliest(key) in _OF_A_PRODUCT and value is not None for key, value in record.items())


def _rows(record: Record, under: str, depth: int) -> Iterator[Record]:
    lists: dict[str, list[Record]] = {}
    flat = _flattened(record, "", lists, 0)
    options = next((key for key in lists if _OPTION_LIST.fullmatch(key) and _has_price(lists[key])), None)
    is_product = options or _is_product(record) or depth >= MAX_DEPTH
    inner = [] if is_product else [key for key, items in lists.items() if _holds_listings(items, depth)]
    if not (inner or is_product or depth) and not any(likeliest(key) in ("name", "description") for key in record):
        inner = sorted(lists, key=lambda key: -len(lists[key]))[:1]
    flat |= {
        key: items[0] if len(items) == 1 else items for key, items in lists.items() if key not in (options, *inner)
    }
    if options:
        yield from (flat | _flattened(option, f"{options}/0/", None, 0) for option in lists[options])
    elif not inner:
        yield flat
    around = {_key_around(key, under, flat): value for key, value in flat.items()} if inner else {}
    for key in inner:
        group = {"group": key.rpartition("/")[2]} if len(inner) > 1 else {}
        yield from (around | group | row for item in lists[key] for row in _rows(item, key, depth + 1))


def _key_around(key: str, under: str, container: Record) -> str:
    """The name, id or text of what holds the listings is not a listing's own."""
    if key.lower() != "id" and likeliest(key) not in ("name", "description", "url", "image_url", "rating"):
        return key
    has_place = any(likeliest(each) in ("address", "city", "state", "zip", "latitude") for each in container)
    return f"{'store' if has_place else under.rpartition('/')[2] or 'list'}/{key}"


def _flattened(record: Record, prefix: str, lists: dict[str, list[Record]] | None, depth: int) -> Record:
    """Lists of objects are put in `lists`. Scrapy wraps every value in a list, so a list of one is its item."""
    flat: Record = {}
    for name, value in record.items():
        key = prefix + name
        if isinstance(value, list):
            if lists is not None and value and all(isinstance(item, dict) for item in value):
                lists[key] = value
                continue
            if len(value) > 1 and _OPTION_LIST.fullmatch(key):
                flat |= {f"{key}/{n}": item for n, item in enumerate(value)}
                continue
            value = value[0] if len(value) == 1 else value or None
        if isinstance(value, dict) and depth < MAX_DEPTH:
            flat |= _flattened(value, f"{key}/", lists, depth + 1)
        else:
            flat[key] = value
    return flat


def _has_price(items: list[Record]) -> bool:
    return any(re.search("price|amount", key, re.I) for item in items[:20] for key in item)


def _holds_listings(items: list[Record], depth: int) -> bool:
    for item in items[:20]:
        lists: dict[str, list[Record]] = {}
        if _is_product(_flattened(item, "", lists, 0)) or _is_product(item):
            return True
        if depth < MAX_DEPTH and any(_holds_listings(inner, depth + 1) for inner in lists.values()):
            return True
    return False
