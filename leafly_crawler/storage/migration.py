"""Bring the rows of a format 1 run up to format 2."""

import pyarrow as pa

from leafly_crawler.schema.listings import LISTINGS

_ADDED = ("platform", "source_file", "variant", "currency", "in_stock", "sector", "order_count", "view_count")


def with_added_columns(rows: pa.Table, kind: str) -> pa.Table:
    """`kind` is crawl or import. A user's own column that has one of the new names becomes NAME_in_file."""
    if rows.column_names[: len(LISTINGS.names)] == LISTINGS.names:
        return rows
    taken = set(rows.column_names)
    rows = rows.rename_columns([_unused(name, taken) if name in _ADDED else name for name in rows.column_names])
    stated = {"platform": "leafly", "currency": "USD"} if kind == "crawl" else {"platform": "table"}
    for name, value in stated.items():
        rows = rows.append_column(name, pa.repeat(value, len(rows)))
    return LISTINGS.conform(rows)


def _unused(name: str, taken: set[str]) -> str:
    while name in taken:
        name = f"{name}_in_file"
    return name
