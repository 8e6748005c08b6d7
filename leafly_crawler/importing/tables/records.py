"""Nested records, from JSON or Parquet, as flat rows: `brand/name`, and a row for each item of a list of listings."""

from collections.abc import Iterator

from leafly_crawler.importing.tables.headers import Meanings
from leafly_crawler.importing.tables.option_lists import (
    ITEMS_LOOKED_AT,
    OPTION_LIST,
    Record,
    has_price,
    is_list_of_objects,
    options_of,
)

MAX_DEPTH = 8


_OF_A_PRODUCT = {"price", "sale_price", "former_price", "brand", "thc", "size"}


class Flattener:
    def __init__(self, meanings: Meanings) -> None:
        self._meanings, self._likeliest = meanings, meanings.likeliest

    def rows(self, record: Record) -> Iterator[Record]:
        if not any(isinstance(value, dict | list) for value in record.values()):
            yield record
            return
        for each in self._records_of_frame(record) or [record]:
            yield from self._rows(each, "", 0)

    def rows_of_product(self, record: Record) -> Iterator[Record]:
        """It is never taken for a wrapper around products."""
        return self._rows(record, "", MAX_DEPTH)

    def _has(self, record: Record, *columns: str) -> bool:
        return any(self._likeliest(key) in columns for key in record)

    def _is_product(self, record: Record) -> bool:
        return any(self._likeliest(key) in _OF_A_PRODUCT and value is not None for key, value in record.items())

    def _records_of_frame(self, frame: Record) -> list[Record]:
        """The ways in which pandas and others write a whole table as one object."""
        data = frame.get("data", frame.get("rows"))
        if isinstance(frame.get("columns"), list) and isinstance(data, list):
            keys = list(map(str, frame["columns"]))
            return [_keyed(keys, row) for row in data]
        parts = list(frame.values())
        lengths = {len(part) if isinstance(part, list) else 0 for part in parts}
        is_by_column = len(parts) > 1 and len(lengths) == 1 and min(lengths) > 1
        if is_by_column and any(self._likeliest(key) == "name" and isinstance(frame[key][0], str) for key in frame):
            return [dict(zip(frame, row, strict=True)) for row in zip(*parts, strict=True)]
        if not all(isinstance(part, dict) and part for part in parts):
            return []
        if all(key.isdecimal() for part in parts for key in part):
            return [{key: part.get(row) for key, part in frame.items()} for row in parts[0]]
        is_keyed = len(parts) > 1 and not any(map(self._likeliest, frame)) and all(map(self._is_product, parts))
        return [{"key": key, **part} for key, part in frame.items()] if is_keyed else []

    def _rows(self, record: Record, under: str, depth: int) -> Iterator[Record]:
        if self._has(record, "name", "strain_name") and (found := options_of(record, self._meanings)):
            record = found.within(record)
        lists: dict[str, list[Record]] = {}
        flat = _flattened(record, "", lists)
        options = next((key for key in lists if OPTION_LIST.fullmatch(key) and has_price(lists[key])), None)
        inner = [] if options else self._lists_of_listings(record, lists, depth)
        for key, items in lists.items():
            if key not in (options, *inner):
                flat[key] = items[0] if len(items) == 1 else items
        if options:
            yield from (flat | _flattened(option, f"{options}/0/") for option in lists[options])
        elif not inner:
            yield flat
        else:
            around = {self._key_around(key, under, flat): value for key, value in flat.items()}
            for key in inner:
                group = {"group": key.rpartition("/")[2]} if len(inner) > 1 else {}
                yield from (around | group | row for item in lists[key] for row in self._rows(item, key, depth + 1))

    def _lists_of_listings(self, record: Record, lists: dict[str, list[Record]], depth: int) -> list[str]:
        """At the top of a file, in a record with no name, the longest list will do."""
        if depth >= MAX_DEPTH or self._is_product(record):
            return []
        found = [key for key, items in lists.items() if self._holds_listings(items, depth)]
        if found or depth or self._has(record, "name", "description"):
            return found
        return sorted(lists, key=lambda key: -len(lists[key]))[:1]

    def _holds_listings(self, items: list[Record], depth: int) -> bool:
        for item in items[:ITEMS_LOOKED_AT]:
            lists: dict[str, list[Record]] = {}
            if self._is_product(_flattened(item, "", lists)) or self._is_product(item):
                return True
            if depth < MAX_DEPTH and any(self._holds_listings(inner, depth + 1) for inner in lists.values()):
                return True
        return False

    def _key_around(self, key: str, under: str, container: Record) -> str:
        """The name, id or text of what holds the listings is not a listing's own."""
        if key.lower() != "id" and self._likeliest(key) not in ("name", "description", "url", "image_url", "rating"):
            return key
        if self._has(container, "address", "city", "state", "zip", "latitude"):
            return f"store/{key}"
        return f"{under.rpartition('/')[2] or 'list'}/{key}"


def _keyed(keys: list[str], row: object) -> Record:
    return dict(zip(keys, row, strict=True)) if isinstance(row, list) and len(row) == len(keys) else {"row": row}


def _flattened(record: Record, prefix: str, lists: dict[str, list[Record]] | None = None, depth: int = 0) -> Record:
    """Lists of objects are put in `lists`. Scrapy wraps every value in a list, so a list of one is its item."""
    flat: Record = {}
    for name, value in record.items():
        key = f"{prefix}{name}"
        if isinstance(value, list):
            if lists is not None and is_list_of_objects(value):
                lists[key] = value
                continue
            if len(value) > 1 and OPTION_LIST.fullmatch(key):
                flat |= {f"{key}/{n}": item for n, item in enumerate(value)}
                continue
            value = value[0] if len(value) == 1 else value or None
        if isinstance(value, dict) and depth < MAX_DEPTH:
            flat |= _flattened(value, f"{key}/", lists, depth + 1)
        else:
            flat[key] = value
    return flat
