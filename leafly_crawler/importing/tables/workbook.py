"""The sheets of an xlsx workbook that hold products."""

import re
import warnings
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import chain, islice
from pathlib import Path
from typing import Any
from zipfile import BadZipFile, ZipFile
from zlib import error as ZlibError

from leafly_crawler.errors import InputError
from leafly_crawler.importing.tables.headers import Headers
from leafly_crawler.storage.delimited import HEADER_SEARCH_ROWS, find_header, header_key

MAX_UNPACKED_BYTES = 2**32
MAX_SHEET_ROWS = 2**20

Rows = Iterator[tuple[int, list[Any]]]


@dataclass(frozen=True)
class _Sheet:
    title: str
    header: list[str]
    known: int
    rows_above: int
    rows: Rows


def product_sheets(
    path: Path, headers: Headers, chosen: str | None, warn: Callable[[str], None]
) -> Iterator[tuple[str, list[str], Rows]]:
    """The sheet with the most known headers, and any other with the same header: its title, header and rows."""
    from openpyxl import load_workbook  # slow to import

    with warnings.catch_warnings(), path.open("rb") as file:
        warnings.filterwarnings("ignore", module="openpyxl")  # about styles and extensions that it would not save
        try:
            if sum(member.file_size for member in ZipFile(file).infolist()) > MAX_UNPACKED_BYTES:
                raise InputError(f"{path} unpacks to over {MAX_UNPACKED_BYTES // 2**30} GB. Save it as CSV.")
            book = load_workbook(file, read_only=True, data_only=True)
        except (BadZipFile, KeyError, OSError, SyntaxError, ValueError, ZlibError) as error:
            raise InputError(f"{path} is not an xlsx workbook, or is damaged or locked: {error}") from None
        sheets = [_sheet(path, s, headers) for s in book.worksheets if not chosen or s.title.lower() == chosen.lower()]
        if not sheets:
            raise InputError(f"{path} has no sheet {chosen}. Its sheets are: {', '.join(book.sheetnames)}.")
        best = max(sheets, key=lambda sheet: (headers.describes_products(sheet.header), sheet.known))
        alike = [sheet for sheet in sheets if _keys(sheet) == _keys(best)]
        if skipped := [sheet.title for sheet in sheets if sheet.header and sheet not in alike]:
            warn(f"{path}: sheet {best.title} was read, and not {', '.join(skipped)}. Choose another with --sheet.")
        for sheet in alike:
            if sheet.rows_above:
                warn(f"{path}, sheet {sheet.title}: rows skipped above the header: {sheet.rows_above}.")
            yield sheet.title, sheet.header, sheet.rows


def _keys(sheet: _Sheet) -> set[str]:
    return set(map(header_key, sheet.header)) - {""}


def _sheet(path: Path, worksheet: Any, headers: Headers) -> _Sheet:
    rows = _rows(path, worksheet)
    top = list(islice(rows, HEADER_SEARCH_ROWS))
    width = max((len(cells) for _, cells in top), default=0)
    texts = [["" if cell is None else str(cell) for cell in cells] + [""] * (width - len(cells)) for _, cells in top]
    position, known = find_header(texts, headers.is_known)
    return _Sheet(worksheet.title, texts[position] if top else [], known, position, chain(top[position + 1 :], rows))


def _rows(path: Path, worksheet: Any) -> Rows:
    worksheet.reset_dimensions()  # some programs record too few rows
    try:
        for number, cells in enumerate(worksheet.iter_rows(), 1):
            if number > MAX_SHEET_ROWS:
                raise ValueError("a sheet has more rows than Excel allows")
            values = list(map(_shown, cells))
            while values and values[-1] in (None, ""):
                values.pop()
            if values:
                yield number, values
    except (BadZipFile, IndexError, SyntaxError, ValueError, ZlibError) as error:
        raise InputError(f"{path} is damaged: {error}") from None


def _shown(cell: Any) -> Any:
    """A cell as its author saw it: Excel stores 23.5% as 0.235, and a carriage return as _x000D_."""
    value = cell.value
    if isinstance(value, str):
        return (
            re.sub(r"_x(00[01][0-9A-F]|005F)_", lambda code: chr(int(code[1], 16)), value) if "_x0" in value else value
        )
    if value is None or cell.data_type != "n":
        return value
    layout = cell.number_format
    if "%" in layout:
        is_literal = "%" not in re.sub(r'"[^"]*"|\\.', "", layout)
        return f"{value if is_literal else value * 100:.12g}%"
    if unit := re.search(r'"\s?(mg|g)"', layout):
        return f"{value:.12g}{unit[1]}"
    return str(value).zfill(len(layout)) if set(layout) == {"0"} and isinstance(value, int) else value
