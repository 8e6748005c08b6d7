"""A user's own list of stores: URLs or slugs, one a line or in a column of a CSV file."""

import csv
import io
import re
from dataclasses import dataclass
from urllib.parse import urlsplit

from leafly_crawler.errors import InputError
from leafly_crawler.schema.places import slugify
from leafly_crawler.sources.leafly.urls import store_slug

_SLUG = re.compile(r"[\w-]*[^\W_][\w-]*")
_LINK_HEADER = re.compile("(?:(?:store|dispensary|leafly)-?)?(?:slug|url|link)s?|(?:.*-)?href")
_PLAIN_HEADER = re.compile("stores?|dispensary|dispensaries")

Row = tuple[int, list[str]]  # line number and cells


@dataclass
class StoreList:
    slugs: list[str]  # distinct, in the file's order
    refused: list[tuple[int, str, str]]  # line number, what it holds, and why that is no store


def parse_store_list(content: bytes, base_url: str) -> StoreList:
    """Only slugs are taken from the file: every request still goes to `base_url`."""
    rows = _rows(content)
    column = _column(rows)
    cells = [(line, row[column] if column < len(row) else "") for line, row in rows]
    hosts = {"leafly.com", "www.leafly.com", urlsplit(base_url).netloc.lower()}
    slugs: dict[str, None] = {}
    refused = []
    for line, cell in cells[_first_entry([cell for _, cell in cells], is_table=_width(rows) > 1) :]:
        try:
            slugs[_slug(cell, hosts)] = None
        except ValueError as error:
            refused.append((line, cell, str(error)))
    if not slugs:
        why = " Line {}, {!r}: {}.".format(*refused[0]) if refused else ""
        raise InputError(f"The store list names no store. Give URLs or slugs, one a line or in a CSV column.{why}")
    return StoreList(list(slugs), refused)


def _rows(content: bytes) -> list[Row]:
    text = content.decode("utf-8-sig", errors="replace")  # slugs are ASCII, whatever the other columns are in
    if "\0" in text:
        raise InputError("The store list is a workbook or UTF-16 text. Save it as CSV (UTF-8).")
    reader = csv.reader(io.StringIO(text, newline=None), delimiter=max(",;\t|", key=text.count), skipinitialspace=True)
    try:
        rows = [(reader.line_num, [cell.strip() for cell in row]) for row in reader]
    except csv.Error as error:
        raise InputError(f"Line {reader.line_num} of the store list cannot be read: {error}.") from None
    return [(line, row) for line, row in rows if any(row) and not (row[0].startswith("#") and not any(row[1:]))]


def _width(rows: list[Row]) -> int:
    return len({index for _, row in rows for index, cell in enumerate(row) if cell})


def _column(rows: list[Row]) -> int:
    """The column that names the most stores by URL; else the one headed as slugs; else the only one."""
    columns: dict[int, list[str]] = {}
    for _, row in rows:
        for index, cell in enumerate(row):
            if cell:
                columns.setdefault(index, []).append(cell)

    def merit(index: int) -> tuple[int, bool, bool]:
        headers = [slugify(cell) for cell in columns[index][:10]]
        stores = len(set(map(store_slug, columns[index])) - {None})
        return stores, any(h.endswith(("slug", "slugs")) for h in headers), any(map(_LINK_HEADER.fullmatch, headers))

    best = max(columns, key=merit, default=0)
    if len(columns) > 1 and not any(merit(best)):
        raise InputError("No column of the store list holds store URLs. If one holds slugs, head it: slug")
    return best


def _first_entry(cells: list[str], is_table: bool) -> int:
    """Where the entries start, below any title and header."""
    for index, cell in enumerate(cells[:10]):
        if "/" in cell and " " not in cell:
            return (
                next(number + 1 for number, above in enumerate(cells) if above)
                if is_table and any(cells[:index])
                else 0
            )
        header = slugify(cell)
        if _LINK_HEADER.fullmatch(header) or _PLAIN_HEADER.fullmatch(header) or (is_table and header.endswith("slug")):
            return index + 1
    return 0


def _slug(cell: str, hosts: set[str]) -> str:
    if _SLUG.fullmatch(cell):
        return cell.lower()
    if "/" not in cell:
        raise ValueError("neither a URL nor a slug" if cell else "the cell is empty")
    has_no_host = cell.lower().startswith("dispensary-info/")
    url = urlsplit(f"/{cell}" if has_no_host else cell if "//" in cell or cell.startswith("/") else f"//{cell}")
    if url.scheme not in ("", "http", "https") or (url.netloc and url.netloc.lower() not in hosts):
        raise ValueError("a link to another host")
    slug = store_slug(url.path)
    if slug is None or not _SLUG.fullmatch(slug):
        raise ValueError("not a store's page (/dispensary-info/...)")
    return slug.lower()
