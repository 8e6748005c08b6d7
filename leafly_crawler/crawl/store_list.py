"""A user's own list of stores or of online shops: one a line, or in a column of a CSV file."""

import io
import re
from collections import defaultdict
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from urllib.parse import urlsplit

from leafly_crawler.errors import InputError
from leafly_crawler.schema.places import slugify
from leafly_crawler.sources.leafly.urls import store_slug
from leafly_crawler.storage.delimited import MISSING, Row, split_lines

_SLUG = re.compile(r"[\w-]*[^\W_][\w-]*")
_HOST = re.compile(r"localhost|\d+(?:\.\d+){3}|[\da-f:]*:[\da-f:]+|(?:[\w-]+\.)+(?:[^\W\d_]{2,}|xn--[\w-]+)")
_LINK_HEADER = re.compile(
    "(?:(?:store|shop|dispensary|leafly|base)-?)?(?:slug|url|link|(?:web-?)?site|domain|host|homepage)s?|(?:.*-)?href"
)
_PLAIN_HEADER = re.compile("stores?|shops?|dispensary|dispensaries")
_TOTAL = re.compile(r"(?:grand |sub-?)?totals?(?:\W+\d.*|:)?", re.I)
_LEAFLY_HOSTS = {"leafly.com", "www.leafly.com"}

Refused = list[tuple[int, str, str]]  # line number, what it holds, and why that is no store
Entry = Callable[[str], str]  # a cell's store; ValueError says why it names none


@dataclass
class StoreList:
    slugs: list[str]  # distinct, in the file's order
    refused: Refused


@dataclass
class ShopList:
    urls: list[str]  # a scheme, host and port for each distinct shop, in the file's order
    refused: Refused


def parse_store_list(content: bytes, base_url: str) -> StoreList:
    """Only slugs are taken from the file: every request still goes to `base_url`."""
    hosts = _LEAFLY_HOSTS | {urlsplit(base_url).netloc.lower()}
    return StoreList(*_entries(content, lambda cell: _slug(cell, hosts), store_slug, "store", "URLs or slugs"))


def parse_shop_list(content: bytes) -> ShopList:
    return ShopList(*_entries(content, _origin, _origin_if_any, "shop", "URLs"))


def _entries(
    content: bytes, entry: Entry, linked: Callable[[str], str | None], kind: str, wanted: str
) -> tuple[list[str], Refused]:
    rows = _rows(content, kind)
    if _is_run_of_links(rows, linked):
        rows = [(line, [link]) for line, row in rows for cell in row for link in cell.split()]
    column = _column(rows, linked, kind)
    is_table = len({index for _, row in rows for index, cell in enumerate(row) if cell}) > 1
    cells = [row[column] if column < len(row) else "" for _, row in rows]
    start = _first_entry(cells, is_table, linked)
    header = set(map(slugify, rows[start - 1][1])) if start else set()
    entries: dict[str, None] = {}
    refused = []
    for line, row in rows[start:]:
        if start and set(map(slugify, row)) == header:
            column = list(map(slugify, row)).index(slugify(cells[start - 1]))  # a repeated header, in any order
            continue
        cell = row[column] if column < len(row) else ""
        try:
            if cell in MISSING or cell.upper() in ("", "NA", "N/A", "NONE"):
                raise ValueError("the cell is empty")
            if _TOTAL.fullmatch(next(filter(None, row))) and not linked(cell):
                raise ValueError("a total")
            entries[entry(cell)] = None
        except ValueError as error:
            refused.append((line, cell, str(error)))
    if not entries:
        why = " Line {}, {!r}: {}.".format(*refused[0]) if refused else ""
        raise InputError(f"The {kind} list names no {kind}. Give {wanted}, one a line or in a CSV column.{why}")
    return list(entries), refused


def _rows(content: bytes, kind: str) -> list[Row]:
    text = content.decode("utf-8-sig", errors="replace")  # links are ASCII, whatever the other columns are in
    if "\0" in text:
        raise InputError(f"The {kind} list is a workbook or UTF-16 text. Save it as CSV (UTF-8).")
    lines = ("\n" if re.match(r"\s*#(?!N/A)[^,;\t|]*$|# ", line) else line for line in io.StringIO(text, newline=None))
    _, rows = split_lines(lines, lambda _: False, f"The {kind} list")
    trimmed = [(line, [cell.strip(' \t\n\xa0\ufeff"') for cell in row]) for line, row in rows]
    return [(line, row) for line, row in trimmed if any(row)]


def _is_run_of_links(rows: list[Row], linked: Callable[[str], str | None]) -> bool:
    """Entries that were typed one after another on a line, with no header and nothing beside them."""
    words = [word for _, row in rows for cell in row for word in cell.split()]
    slugs_only = len(rows) == 1 and all(_SLUG.fullmatch(word) and word.islower() for word in words)
    return all(map(linked, words)) or (slugs_only and len(rows[0][1]) == len(words) and not any(map(_is_header, words)))


def _column(rows: list[Row], linked: Callable[[str], str | None], kind: str) -> int:
    """The column that names the most stores by URL; else the one headed as slugs; else the only one."""
    columns = defaultdict(list)
    for _, row in rows:
        for index, cell in enumerate(row):
            if cell:
                columns[index].append(cell)

    def merit(index: int) -> tuple[bool, int, int, bool]:
        headers = [slugify(cell) for cell in columns[index][:10]]
        stores, is_headed = len(set(map(linked, columns[index])) - {None}), any(map(_LINK_HEADER.fullmatch, headers))
        height = max((10 - n for n, header in enumerate(headers) if header.endswith(("slug", "slugs"))), default=0)
        return is_headed and stores > 0, stores, height, is_headed

    best = max(columns, key=merit, default=0)
    if len(columns) > 1 and not any(merit(best)):
        advice = " If one holds slugs, head it: slug" if kind == "store" else ""
        raise InputError(f"No column of the {kind} list holds {kind} URLs.{advice}")
    return best


def _is_header(cell: str) -> bool:
    return bool(_LINK_HEADER.fullmatch(slugify(cell)) or _PLAIN_HEADER.fullmatch(slugify(cell)))


def _first_entry(cells: list[str], is_table: bool, linked: Callable[[str], str | None]) -> int:
    """Where the entries start, below any title and header."""
    for index, cell in enumerate(cells[:10]):
        if linked(cell) or ("/" in cell and " " not in cell):
            return next((number + 1 for number, above in enumerate(cells[:index]) if above), 0) if is_table else 0
        if _is_header(cell) or (is_table and slugify(cell).endswith("slug")):
            return index + 1
    return 0


def _slug(cell: str, hosts: set[str]) -> str:
    if _SLUG.fullmatch(cell):
        return cell.lower()
    if "/" not in cell:
        raise ValueError("neither a URL nor a slug")
    has_no_host = cell.lower().startswith("dispensary-info/")
    url = urlsplit(f"/{cell}" if has_no_host else cell if "//" in cell or cell.startswith("/") else f"//{cell}")
    if url.scheme not in ("", "http", "https") or (url.netloc and url.netloc.lower() not in hosts):
        raise ValueError("a link to another host")
    slug = store_slug(url.path)
    if slug is None or not _SLUG.fullmatch(slug):
        raise ValueError("not a store's page (/dispensary-info/...)")
    return slug.lower()


def _origin(cell: str) -> str:
    url = urlsplit(cell if "://" in cell else f"https://{cell}")
    if url.scheme not in ("http", "https") or "@" in url.netloc or not _HOST.fullmatch(url.hostname or ""):
        raise ValueError("not a shop's address, such as https://shop.example")
    is_usual_port = url.port == {"http": 80, "https": 443}[url.scheme]
    return f"{url.scheme}://{url.netloc.lower().rpartition(':')[0] if is_usual_port else url.netloc.lower()}"


def _origin_if_any(cell: str) -> str | None:
    with suppress(ValueError):
        return _origin(cell)
    return None
