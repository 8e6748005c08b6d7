"""Cells that hold a product's several prices, as "10|30" or as the lists that pandas writes into a CSV file."""

import pickle
import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import chain
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from leafly_crawler.importing.tables.columns import PRICES
from leafly_crawler.importing.tables.grid import MAX_COLUMNS, Grid, as_cells, batches_of
from leafly_crawler.importing.tables.headers import likeliest
from leafly_crawler.importing.tables.records import OPTION_LISTS, Record, flat_rows
from leafly_crawler.importing.tables.tidying import literal
from leafly_crawler.storage.cell_text import cell_text

_OF_AN_OPTION = (*PRICES, "size", "variant")
_PRICES_IN_OBJECTS = r"""(?is)^\[?\{['"].*(?:price|amount|gram|eighth|ounce|\d ?(?:g|oz)['"]:)"""
_PRICES_IN_A_LIST = r"^\[[^\[\]{}]*\d[^\[\]{}]*,[^\[\]{}]*\]$|^\W?[\d.,]+ ?[|;] ?\W?\d"


def with_a_row_for_each_price(grid: Grid, scratch: Path) -> Grid:
    """The rows wait in `scratch`, since any of them may bring a new column."""
    if grid.meant or len(set(grid.headers)) < len(grid.headers) or not (first := next(grid.batches, None)):
        return grid
    grid = replace(grid, batches=chain([first], grid.batches))
    columns = dict(zip(grid.headers, first[1], strict=True))
    lists = [header for header in columns if likeliest(header) in _OF_AN_OPTION]
    objects = [h for h in columns if re.search(f"(?i)(?:{OPTION_LISTS})$", h) and _has(columns[h], _PRICES_IN_OBJECTS)]
    if not objects and not any(likeliest(h) in PRICES and _has(columns[h], _PRICES_IN_A_LIST) for h in lists):
        return grid
    keys: dict[str, None] = dict.fromkeys(header for header in grid.headers if header not in objects)
    with scratch.open("wb") as file:
        for numbers, arrays in grid.batches:
            rows = []
            for number, *cells in zip(numbers.to_pylist(), *(as_cells(a).to_pylist() for a in arrays), strict=True):
                record = dict(zip(grid.headers, cells, strict=True))
                for row in _nested(record, objects) if objects else _side_by_side(record, lists):
                    rows.append((number, row))
                    keys |= dict.fromkeys(row) if len(keys) < MAX_COLUMNS else {}
            pickle.dump(rows, file)
    whole = ((number, [cell_text(row.get(key)) for key in keys]) for number, row in _stored(scratch))
    return replace(grid, headers=list(keys), batches=batches_of(whole, has_figures=not grid.separator))


def _has(cells: pa.Array, pattern: str) -> bool:
    is_text = pa.types.is_string(cells.type) or pa.types.is_large_string(cells.type) or pa.types.is_list(cells.type)
    return is_text and bool(pc.match_substring_regex(as_cells(cells), pattern).true_count)


def _nested(record: Record, headers: list[str]) -> Iterator[Record]:
    parsed = {header: literal(record.pop(header) or "") for header in headers}
    # With a price, the record is taken for a product, and not for a wrapper around products.
    options = flat_rows({"price": 1} | {header: value for header, value in parsed.items() if value})
    return (record | {key: value for key, value in option.items() if key != "price"} for option in options)


def _side_by_side(record: Record, headers: list[str]) -> Iterator[Record]:
    """Prices are split only beside as many sizes. Otherwise "60|45" may be a price and its sale."""
    parts = {header: items for header in headers if len(items := _items(record[header] or "")) > 1}
    lengths = {len(items) for items in parts.values()}
    if len(lengths) != 1 or {likeliest(header) in PRICES for header in parts} != {True, False}:
        yield record
        return
    is_lone = {h: None for h in headers if h not in parts and likeliest(h) in ("sale_price", "former_price", "size")}
    for option in zip(*parts.values(), strict=True):
        yield record | is_lone | dict(zip(parts, option, strict=True))


def _items(text: str) -> list[Any]:
    value = literal(text)
    return value if isinstance(value, list) else [part.strip() for part in re.split("[|;]", text)]


def _stored(path: Path) -> Iterator[tuple[int, Record]]:
    with path.open("rb") as file:
        while file.peek(1):
            yield from pickle.load(file)
