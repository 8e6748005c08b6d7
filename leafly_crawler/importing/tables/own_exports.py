"""This project's own tables and exports, which import again unchanged."""

from contextlib import suppress
from pathlib import Path
from typing import Any

from leafly_crawler.errors import InputError
from leafly_crawler.importing.tables.cells import PARSERS_BY_TYPE
from leafly_crawler.schema.dispensaries import DISPENSARIES
from leafly_crawler.storage.any_table import read_any_table


def is_own_export(headers: list[str]) -> bool:
    return "listing_id" in headers and ("source_category" in headers or "description_origin" in headers)


def stores_beside(path: Path, *, is_workbook: bool) -> list[dict[str, Any]]:
    """The run's own table of stores, which alone says whose menus were cut short. Empty if it is not there."""
    columns = {column.name: column for column in DISPENSARIES.columns}
    places: list[tuple[Path, str | None]] = [(path, DISPENSARIES.name)] if is_workbook else []
    for place, sheet in [*places, (path.with_name(DISPENSARIES.name + path.suffix), None)]:
        with suppress(InputError):
            table = read_any_table(place, columns.__contains__, sheet=sheet)
            if {"dispensary_id", "name", "menu_status"} <= set(table.header):
                rows = (zip(table.header, cells, strict=False) for _, cells in table.rows)
                return [
                    {name: _value(text, columns[name].type) for name, text in row if name in columns} for row in rows
                ]
    return []


def _value(text: str, kind: object) -> Any:
    if text and kind in PARSERS_BY_TYPE:
        return PARSERS_BY_TYPE[kind](text).american
    return text[1:] if text.startswith("'") and text.lstrip("' ").startswith(("=", "+", "@", "-")) else text or None
