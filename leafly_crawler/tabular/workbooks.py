"""The sheets of an Excel or OpenDocument workbook as rows of text, as their author saw them."""

import re
import zlib
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from datetime import date, datetime, time
from pathlib import Path
from typing import NamedTuple
from xml.etree import ElementTree
from zipfile import BadZipFile, ZipFile, is_zipfile

import python_calamine as calamine

from leafly_crawler.errors import InputError
from leafly_crawler.tabular.cells import Row, cell_text

MAX_UNPACKED_BYTES = 2**32
MAX_SHEET_ROWS = 2**20

_DAMAGE = (calamine.CalamineError, BadZipFile, zlib.error, LookupError, OSError, RuntimeError, SyntaxError, ValueError)
_BUILT_IN_FORMATS = {"9": "0%", "10": "0.00%"}
_UNIT_IN_FORMAT = re.compile(r'(?<=")\s?(?:mg|g|oz|ml)(?=")|[€£]')
_PADDED_FORMAT = re.compile("00+")

_Merge = tuple[tuple[int, int], tuple[int, int]]  # the row and column of a range's first and last cell, from 0
_Formats = dict[int, dict[int, str]]  # by row and column, from 0


class Sheet(NamedTuple):
    title: str
    is_hidden: bool
    rows: Iterator[Row]  # those that are not empty, without the empty cells that end them


def read_sheets(path: Path, name: str, chosen: str | None = None) -> list[Sheet]:
    """Every sheet, or the one chosen. A sheet is loaded when its rows are asked for."""

    def rows(title: str) -> Iterator[Row]:
        with _refused_if_damaged(name):
            formats = _number_formats(path, title) if "xl/styles.xml" in parts else {}
            sheet, merges = _load(book, title)
            yield from _unmerged(_texts(sheet, formats), merges)

    with _refused_if_damaged(name), path.open("rb") as file:
        parts = _parts(path, name)
        book = calamine.CalamineWorkbook.from_filelike(file)
    sheets = [
        Sheet(each.name, each.visible != calamine.SheetVisibleEnum.Visible, rows(each.name))
        for each in book.sheets_metadata
        if each.typ == calamine.SheetTypeEnum.WorkSheet
    ]
    wanted = [sheet for sheet in sheets if not chosen or sheet.title.casefold() == chosen.casefold()]
    if chosen and not wanted:
        raise InputError(f"{name} has no sheet {chosen}. Its sheets are: {', '.join(each.title for each in sheets)}.")
    return wanted


@contextmanager
def _refused_if_damaged(name: str) -> Iterator[None]:
    try:
        yield
    except _DAMAGE as error:
        problem = f"{name} is not a workbook, or is damaged or locked ({error})."
        raise InputError(f"{problem} Save it again as xlsx or CSV.") from None


def _parts(path: Path, name: str) -> list[str]:
    if not is_zipfile(path):
        return []
    with ZipFile(path) as archive:
        if sum(member.file_size for member in archive.infolist()) > MAX_UNPACKED_BYTES:
            raise InputError(f"{name} unpacks to over {MAX_UNPACKED_BYTES // 2**30} GB. Save it as CSV.")
        return archive.namelist()


def _load(book: calamine.CalamineWorkbook, title: str) -> tuple[calamine.CalamineSheet, list[_Merge]]:
    try:
        sheet = book.get_sheet_by_name(title, load_merged_cells=True)
        return sheet, sheet.merged_cell_ranges
    except calamine.MergedCellsNotSupported:
        return book.get_sheet_by_name(title, load_merged_cells=False), []


def _texts(sheet: calamine.CalamineSheet, formats: _Formats) -> Iterator[list[str]]:
    if not sheet.start or not sheet.end:
        return
    if sheet.end[0] >= MAX_SHEET_ROWS:
        raise ValueError("a sheet has more rows than Excel allows")
    margin = [""] * sheet.start[1]  # calamine gives the empty rows above the cells, but not the columns before them
    rows: Iterator[Sequence[object]] = sheet.iter_rows(preserve_errors=True)
    for row, values in enumerate(rows):
        if values.count("") == len(values):  # as a million rows may be, above a stray cell
            yield []
            continue
        in_row = formats.get(row, {})
        yield margin + [_shown(value, in_row.get(column)) for column, value in enumerate(values, len(margin))]


def _shown(value: object, number_format: str | None) -> str:
    if isinstance(value, str):
        return value
    if isinstance(value, calamine.CellError):
        return value.value
    if type(value) is date:  # a time that falls on midnight
        return str(datetime.combine(value, time()))
    if number_format and isinstance(value, float):
        return _formatted(value, number_format)
    return cell_text(value)


def _formatted(value: float, number_format: str) -> str:
    """Excel stores 23.5% as 0.235, €35 as 35, and 02134 as 2134."""
    if "%" in number_format:
        is_literal = "%" not in re.sub(r'"[^"]*"|\\.', "", number_format)
        return _with_unit(value if is_literal else value * 100, "%")
    if unit := _UNIT_IN_FORMAT.search(number_format):
        return _with_unit(value, unit[0].strip())
    return f"{value:0{len(number_format)}.0f}" if value.is_integer() else cell_text(value)


def _with_unit(value: float, unit: str) -> str:
    """A fourth decimal keeps 1.250 from being taken for 1,250."""
    return re.sub(r"(\.\d{3})$", r"\g<1>0", f"{value:.12g}") + unit


def _unmerged(rows: Iterable[list[str]], merges: list[_Merge]) -> Iterator[Row]:
    """A cell that is merged over several rows belongs to each of them."""
    starting = defaultdict(list)
    for (top, column), (bottom, _) in merges:
        starting[top].append((column, bottom))
    held: dict[int, tuple[int, str]] = {}
    for row, cells in enumerate(rows):
        if not "".join(cells).strip():
            continue
        for column, (bottom, text) in held.items():
            if row <= bottom:
                cells[column] = text
        held |= {column: (bottom, cells[column]) for column, bottom in starting.get(row, ()) if column < len(cells)}
        while cells and not cells[-1]:
            cells.pop()
        yield row + 1, cells


def _number_formats(path: Path, title: str) -> _Formats:
    """Those of an xlsx sheet that change what a number says. calamine does not give them."""
    formats: _Formats = defaultdict(dict)
    with ZipFile(path) as archive:
        styles = _telling_styles(archive)
        if not styles:
            return formats
        row = -1
        for _, element in ElementTree.iterparse(archive.open(_sheet_part(archive, title))):
            if element.tag.rpartition("}")[2] != "row":
                continue
            row, column = int(element.get("r", row + 2)) - 1, -1  # a row or cell with no address is the next one
            for cell in element:
                column = _column_of(cell.attrib["r"]) if "r" in cell.attrib else column + 1
                if number_format := styles.get(cell.get("s", "0")):
                    formats[row][column] = number_format
            element.clear()
    return formats


def _telling_styles(archive: ZipFile) -> dict[str, str]:
    styles = ElementTree.fromstring(archive.read("xl/styles.xml"))
    own = {each.get("numFmtId", ""): each.get("formatCode", "") for each in styles.iterfind("{*}numFmts/*")}
    codes = _BUILT_IN_FORMATS | own
    used = [codes.get(style.get("numFmtId", ""), "") for style in styles.iterfind("{*}cellXfs/*")]
    return {
        str(position): code
        for position, code in enumerate(used)
        if "%" in code or _UNIT_IN_FORMAT.search(code) or _PADDED_FORMAT.fullmatch(code)
    }


def _sheet_part(archive: ZipFile, title: str) -> str:
    book = ElementTree.fromstring(archive.read("xl/workbook.xml"))
    sheet = {each.get("name"): each for each in book.iterfind("{*}sheets/*")}[title]
    (link,) = (value for attribute, value in sheet.items() if attribute.endswith("}id"))
    links = ElementTree.fromstring(archive.read("xl/_rels/workbook.xml.rels"))
    target = {each.get("Id"): each.attrib["Target"] for each in links}[link]
    return "xl/" + target.lstrip("/").removeprefix("xl/")


def _column_of(address: str) -> int:
    number = 0
    for letter in address.rstrip("0123456789").upper():
        number = number * 26 + ord(letter) - ord("A") + 1
    return number - 1
