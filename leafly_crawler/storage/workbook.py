"""A workbook's sheets as rows of text, as their author saw them."""

import re
import warnings
from collections import defaultdict
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any, NamedTuple
from zipfile import BadZipFile, ZipFile, is_zipfile
from zlib import error as ZlibError

from leafly_crawler.errors import InputError
from leafly_crawler.storage.cell_text import cell_text
from leafly_crawler.storage.delimited import Row

MAX_UNPACKED_BYTES = 2**32
MAX_SHEET_ROWS = 2**20

Merge = tuple[int, int, int]  # a merged range's first column, first row and last row, all from 1
_MERGE = re.compile(rb'mergeCell ref="([A-Z]{1,3})(\d+):[A-Z]{1,3}(\d+)"')
_DAMAGE = (BadZipFile, IndexError, KeyError, OSError, SyntaxError, ValueError, ZlibError)


class Sheet(NamedTuple):
    title: str
    is_hidden: bool
    rows: Iterator[Row]  # those that are not empty, without the empty cells that end them


def read_sheets(path: Path, name: str, chosen: str | None = None) -> Iterator[Sheet]:
    """Every sheet, or the one chosen. A sheet's rows must be read before the next sheet is asked for."""
    titles = []
    for sheet in _xlsx(path, name) if _is_xlsx(path, name) else _other_format(path, name):
        titles.append(sheet.title)
        if not chosen or sheet.title.casefold() == chosen.casefold():
            yield sheet
    if chosen and chosen.casefold() not in map(str.casefold, titles):
        raise InputError(f"{name} has no sheet {chosen}. Its sheets are: {', '.join(titles)}.")


def _is_xlsx(path: Path, name: str) -> bool:
    if not is_zipfile(path):
        return False
    try:
        with ZipFile(path) as archive:
            if sum(member.file_size for member in archive.infolist()) > MAX_UNPACKED_BYTES:
                raise InputError(f"{name} unpacks to over {MAX_UNPACKED_BYTES // 2**30} GB. Save it as CSV.")
            return "xl/workbook.xml" in archive.namelist()
    except _DAMAGE as error:
        raise _unreadable(name, error) from None


def _unreadable(name: str, error: Exception) -> InputError:
    return InputError(f"{name} is not a workbook, or is damaged or locked ({error}). Save it again as xlsx or CSV.")


def _xlsx(path: Path, name: str) -> Iterator[Sheet]:
    """openpyxl, unlike calamine, gives a cell's number format, without which 23.5% is 0.235."""
    from openpyxl import load_workbook  # slow to import

    def rows(sheet: Any) -> Iterator[Row]:
        sheet.reset_dimensions()  # some programs record too few rows
        try:
            yield from _filled((list(map(_shown, cells)) for cells in sheet.iter_rows()), _merges(sheet))
        except _DAMAGE as error:
            raise _unreadable(name, error) from None

    with warnings.catch_warnings(), path.open("rb") as file:
        warnings.filterwarnings("ignore", module="openpyxl")  # about styles and extensions that it would not save
        try:
            book = load_workbook(file, read_only=True, data_only=True)
        except _DAMAGE as error:
            raise _unreadable(name, error) from None
        for sheet in book.worksheets:
            yield Sheet(sheet.title, sheet.sheet_state != "visible", rows(sheet))


def _merges(sheet: Any) -> set[Merge]:
    """They are listed after the rows, and openpyxl does not give them for a sheet that it streams."""
    from openpyxl.utils import column_index_from_string

    found, tail = set(), b""
    with sheet._get_source() as xml:
        while block := xml.read(2**20):
            found |= set(_MERGE.findall(tail + block))
            tail = block[-64:]
    return {(column_index_from_string(column.decode()), int(top), int(bottom)) for column, top, bottom in found}


def _other_format(path: Path, name: str) -> Iterator[Sheet]:
    import python_calamine as calamine

    def rows(title: str) -> Iterator[Row]:
        try:
            try:
                sheet = book.get_sheet_by_name(title, load_merged_cells=True)
                merges = [(left + 1, top + 1, bottom + 1) for (top, left), (bottom, _) in sheet.merged_cell_ranges]
            except calamine.MergedCellsNotSupported:
                sheet, merges = book.get_sheet_by_name(title, load_merged_cells=False), []
        except calamine.CalamineError as error:
            raise _unreadable(name, error) from None
        yield from _filled((list(map(cell_text, row)) for row in sheet.to_python(skip_empty_area=False)), merges)

    try:
        with path.open("rb") as file:
            book = calamine.CalamineWorkbook.from_filelike(file)
    except calamine.CalamineError as error:
        raise _unreadable(name, error) from None
    for each in book.sheets_metadata:
        yield Sheet(each.name, each.visible != calamine.SheetVisibleEnum.Visible, rows(each.name))


def _filled(rows: Iterable[list[str]], merges: Iterable[Merge]) -> Iterator[Row]:
    """A cell that is merged over several rows belongs to each of them."""
    starting = defaultdict(list)
    for column, top, bottom in merges:
        starting[top].append((column - 1, bottom))
    held: dict[int, tuple[int, str]] = {}
    for number, cells in enumerate(rows, 1):
        if number > MAX_SHEET_ROWS:
            raise ValueError("a sheet has more rows than Excel allows")
        if "".join(cells).strip():
            for column, (bottom, text) in held.items():
                if number <= bottom:
                    cells += [""] * (column + 1 - len(cells))
                    cells[column] = text
            held |= {column: (bottom, cells[column]) for column, bottom in starting[number] if column < len(cells)}
            while cells and not cells[-1]:
                cells.pop()
            yield number, cells


def _shown(cell: Any) -> str:
    """Excel stores 23.5% as 0.235, €35 as 35, and a carriage return as _x000D_."""
    value = cell.value
    if isinstance(value, str):
        return re.sub(r"_x(00[01][0-9A-F]|005F)_", lambda m: chr(int(m[1], 16)), value) if "_x0" in value else value
    if value is None or cell.data_type != "n":
        return cell_text(value)
    layout = cell.number_format
    if "%" in layout:
        is_literal = "%" not in re.sub(r'"[^"]*"|\\.', "", layout)
        return _beside(value if is_literal else value * 100, "%")
    if unit := re.search(r'(?<=")\s?(?:mg|g|oz|ml)(?=")|[€£]', layout):
        return _beside(value, unit[0].strip())
    return str(value).zfill(len(layout)) if set(layout) == {"0"} and isinstance(value, int) else cell_text(value)


def _beside(value: float, unit: str) -> str:
    """A fourth decimal keeps 1.250 from being taken for 1,250."""
    return re.sub(r"(\.\d{3})$", r"\g<1>0", f"{value:.12g}") + unit
