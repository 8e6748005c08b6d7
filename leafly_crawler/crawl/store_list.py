"""A user's own list of stores or of online shops: one a line, or in a column of a CSV file."""

import io
import re
from collections import defaultdict
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import urlsplit

import orjson

from leafly_crawler.crawl.entries import Directory
from leafly_crawler.errors import InputError
from leafly_crawler.schema.dispensaries import Dispensary
from leafly_crawler.schema.rejects import Reject
from leafly_crawler.sources.leafly.urls import store_slug
from leafly_crawler.tabular.cells import MISSING, Row
from leafly_crawler.tabular.delimited import split_lines
from leafly_crawler.tabular.headers import HeaderNames, header_key

MAX_FILE_BYTES = 64 * 2**20

_SLUG = re.compile(r"[\w-]*[^\W_][\w-]*")
_HOST = re.compile(r"localhost|\d+(?:\.\d+){3}|[\da-f:]*:[\da-f:]+|(?:[\w-]+\.)+(?:[^\W\d_]{2,}|xn--[\w-]+)")
_HEADERS = HeaderNames(
    {
        "link": "(store|shop|dispensary|leafly|base)?(slug|url|link|(web)?site|domain|host|homepage)s? .*href",
        "store": "stores? shops? dispensary dispensaries",
        "slug": ".*slugs?",
    }
)
_HEADER_ROWS = 10
_COMMENT = re.compile(r"\s*#(?!N/A)[^,;\t|]*$|# ")
_TOTAL = re.compile(r"(?:grand |sub-?)?totals?(?:\W+\d.*|:)?", re.I)
_LEAFLY_HOSTS = {"leafly.com", "www.leafly.com"}

RefusedLine = tuple[int, str, str]  # its number, what it holds, and why that is no store
Refused = list[RefusedLine]
_Entry = Callable[[str], str]  # a cell's store; ValueError says why it names none
_Linked = Callable[[str], str | None]  # the store that a cell names by its URL


@dataclass
class StoreList:
    slugs: list[str]  # distinct, in the file's order
    refused: Refused


@dataclass
class ShopList:
    urls: list[str]  # a scheme, host and port for each distinct shop, in the file's order
    refused: Refused


def content_of(path: Path, switch: str) -> bytes:
    if not path.is_file() or path.stat().st_size > MAX_FILE_BYTES:
        raise InputError(f"{switch} {path} is not a file of at most {MAX_FILE_BYTES >> 20} MB.")
    return path.read_bytes()


def parse_store_list(content: bytes, base_url: str) -> StoreList:
    """Only slugs are taken from the file: every request still goes to `base_url`."""
    hosts = _LEAFLY_HOSTS | {urlsplit(base_url).netloc.lower()}
    return StoreList(*_entries(content, lambda cell: _slug(cell, hosts), store_slug, "store", "URLs or slugs"))


def parse_shop_list(content: bytes) -> ShopList:
    return ShopList(*_entries(content, _origin, _origin_if_any, "shop", "URLs"))


def with_refusals(stores: list[Dispensary], refused: Sequence[RefusedLine], kind: str) -> Directory:
    rejects = [
        Reject("crawl", "dispensary", why, source=f"{kind} list, line {line}", record=orjson.dumps(text).decode())
        for line, text, why in refused
    ]
    notes = [f"Line {line} of the {kind} list was refused, {why}: {text[:80]!r}." for line, text, why in refused[:20]]
    if len(refused) > len(notes):
        notes.append(f"Lines refused in all, each in raw/rejects: {len(refused):,}.")
    return Directory(stores, rejects, notes=notes)


def _entries(content: bytes, entry: _Entry, linked: _Linked, kind: str, wanted: str) -> tuple[list[str], Refused]:
    rows = _rows(content, kind)
    if _is_run_of_links(rows, linked):
        rows = [(line, [link]) for line, row in rows for cell in row for link in cell.split()]
    column = _column(rows, linked, kind)
    is_table = len({index for _, row in rows for index, cell in enumerate(row) if cell}) > 1
    cells = [row[column] if column < len(row) else "" for _, row in rows]
    start = _first_entry(cells, is_table, linked)
    header = set(map(header_key, rows[start - 1][1])) if start else None
    entries: dict[str, None] = {}
    refused = []
    for line, row in rows[start:]:
        keys = list(map(header_key, row))
        if set(keys) == header:  # repeated, in any order
            column = keys.index(header_key(cells[start - 1]))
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
    lines = ("\n" if _COMMENT.match(line) else line for line in io.StringIO(text, newline=None))
    _, rows = split_lines(lines, lambda _: False, f"The {kind} list")
    trimmed = [(line, [cell.strip(' \t\n\xa0\ufeff"') for cell in row]) for line, row in rows]
    return [(line, row) for line, row in trimmed if any(row)]


def _is_run_of_links(rows: list[Row], linked: _Linked) -> bool:
    """Entries that were typed one after another on a line, with no header and nothing beside them."""
    words = [word for _, row in rows for cell in row for word in cell.split()]
    if len(rows) == 1 and words == rows[0][1] and all(_SLUG.fullmatch(word) and word.islower() for word in words):
        return not any(map(_is_header, words))
    return all(map(linked, words))


def _column(rows: list[Row], linked: _Linked, kind: str) -> int:
    """The column that names the most stores by URL; else the one headed as slugs; else the only one."""
    columns = defaultdict(list)
    for _, row in rows:
        for index, cell in enumerate(row):
            if cell:
                columns[index].append(cell)

    def merit(index: int) -> tuple[bool, int, int, bool]:
        top = [_HEADERS.ranks(cell) for cell in columns[index][:_HEADER_ROWS]]
        stores = len(set(map(linked, columns[index])) - {None})
        is_headed = any("link" in names for names in top)
        height = max((_HEADER_ROWS - n for n, names in enumerate(top) if "slug" in names), default=0)
        return is_headed and stores > 0, stores, height, is_headed

    best = max(columns, key=merit, default=0)
    if len(columns) > 1 and not any(merit(best)):
        advice = " If one holds slugs, head it: slug" if kind == "store" else ""
        raise InputError(f"No column of the {kind} list holds {kind} URLs.{advice}")
    return best


def _is_header(cell: str) -> bool:
    return bool(_HEADERS.ranks(cell).keys() & {"link", "store"})


def _first_entry(cells: list[str], is_table: bool, linked: _Linked) -> int:
    """Where the entries start, below any title and header."""
    for index, cell in enumerate(cells[:_HEADER_ROWS]):
        if linked(cell) or ("/" in cell and " " not in cell):
            return next((number + 1 for number, above in enumerate(cells[:index]) if above), 0) if is_table else 0
        if _is_header(cell) or (is_table and "slug" in _HEADERS.ranks(cell)):
            return index + 1
    return 0


def _slug(cell: str, hosts: set[str]) -> str:
    if _SLUG.fullmatch(cell):
        return cell.lower()
    if "/" not in cell:
        raise ValueError("neither a URL nor a slug")
    if cell.lower().startswith("dispensary-info/"):
        cell = f"/{cell}"
    url = urlsplit(cell if "//" in cell or cell.startswith("/") else f"//{cell}")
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
