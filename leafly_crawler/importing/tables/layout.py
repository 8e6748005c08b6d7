"""A sheet or text file as people lay it out: where its headers are, the rows that fit each, and its headings."""

import re
from collections.abc import Callable, Iterator
from itertools import chain, islice

from leafly_crawler.errors import InputError
from leafly_crawler.importing.tables.columns import is_category, is_strain_type
from leafly_crawler.importing.tables.headers import USUAL_KEYS, Choices, is_unit, size_in_header
from leafly_crawler.tabular.cells import Row
from leafly_crawler.tabular.headers import HEADER_SEARCH_ROWS, find_header, header_key

MAX_HEADERS = 1_000
HEADED = ("category", "strain_type", "dispensary_name")  # what a heading can say of the rows below it

SetAside = Callable[[int, str, object], None]  # takes a row's number, the reason and the record

_AROUND = ' \t\xa0\ufeff"='
_FIGURE = re.compile(r"\W{0,2}\d[\d.,]*\s?%?")
_UNITS_LABELS = ("unit", "units", "text")  # what a row of units has under the names
_LABELLED_HEADING = re.compile(r"(store|dispensary|shop|retailer|category)(?: name)?\s?:\s*(\S.*)", re.I | re.S)
_NOTE = re.compile(
    r"(?:\w+ )?(?:exported|generated|printed|downloaded|updated|prepared|created|retrieved)\b\W+(?:on|by|at|from|\d)|"
    r"(?:sources?|notes?|disclaimer|warning)\s?:|page \d|(?:all )?prices? (?:are|in|ex|subject|may|do)|end of |"
    r"[*©#†]|copyright|\(?\d[\d,]* (?:rows?|records?|items?|products?|results?)\b|[-=_\s]+$",
    re.I,
)


class Layout:
    """Files that were joined end to end, and menus with a header for each section, hold several tables."""

    def __init__(self, name: str, rows: Iterator[Row], choices: Choices, reject: SetAside, *, is_text: bool) -> None:
        self.sections, self.header_row, self.rows_above = Sections(), 0, 0
        self._name, self._choices, self._meanings = name, choices, choices.meanings
        self._reject, self._is_text = reject, is_text
        top = list(islice(rows, HEADER_SEARCH_ROWS))
        self._next_header: list[str] | None
        self._next_header, start = self._first_header(top) if top else (None, 0)
        self._rows = chain(top[start:], rows)

    def tables(self) -> Iterator[tuple[list[str], Iterator[Row]]]:
        """A table's rows must be read before the next is asked for."""
        for _ in range(MAX_HEADERS):
            header, self._next_header = self._next_header, None
            if header is None:
                return
            yield header, self._fitted(header)
        raise InputError(f"{self._name} changes its header over {MAX_HEADERS:,} times. Give it one header.")

    def _first_header(self, top: list[Row]) -> tuple[list[str], int]:
        """The header, and where the rows below it start."""
        rows = [[cell.strip(_AROUND) for cell in cells] for _, cells in top]
        position, known = self._header_position(rows)
        if self._choices.has_positions and known < 2 and not _is_unlike_the_rest(rows[position:]):
            return [""] * max(map(len, rows)), 0
        header, first, end = rows[position], position, position + 1
        if end < len(rows) and self._is_lower_half(header, rows[end]):
            header, end = self._joined(header, rows[end]), end + 1
        elif position and self._is_upper_half(rows[position - 1], header):
            header, first = self._joined(rows[position - 1], header), position - 1
        for title in rows[:first]:
            self.sections.take_title(title)
        self.header_row, self.rows_above = top[first][0], first
        below = rows[end:]
        if not self._is_text:
            header = _padded(header, max(map(len, below), default=0))
        elif below and all(len(row) == len(header) + 1 and row[0].isdecimal() for row in below):
            header = ["", *header]  # R writes no header over its row names
        return header, end

    def _header_position(self, rows: list[list[str]]) -> tuple[int, int]:
        best, known = find_header(rows, self._choices.is_known)
        earlier = (n for n in range(best) if self._is_header(rows[n], set()) and self._has_names(rows[n]))
        position = next(earlier, best)
        if not self._is_header(rows[position], set()):  # it may be a row of data that happens to hold our words
            width = max(3, _filled(rows[position]))
            position = next((n for n in range(position - 1) if _filled(rows[n]) >= width), position)
            known = sum(map(self._choices.is_known, rows[position]))
        return position, known

    def _is_header(self, cells: list[str], current: set[str]) -> bool:
        filled = set(filter(None, cells))
        known = {cell for cell in filled if cell.lower() in current or self._choices.is_known(cell)}
        fewest = 1 if len(current) == 1 else 2
        is_enough = len(known) >= fewest and 2 * len(known) > len(filled)
        return is_enough and not any(map(_FIGURE.fullmatch, filled - known))

    def _has_names(self, header: list[str]) -> bool:
        return any(self._meanings.likeliest(cell) in ("name", "description", "strain_name") for cell in header)

    def _fitted(self, header: list[str]) -> Iterator[Row]:
        width, current = len(header), {cell.lower() for cell in header if cell}
        needed = max((n + 1 for n, cell in enumerate(header) if cell), default=width) if self._is_text else 0
        suspects = {header[0].lower(), *current, *USUAL_KEYS, "product name", "item name"} if current else set()
        for number, cells in self._rows:
            if cells[0].strip(_AROUND).lower() in suspects and not (width > 1 and _FIGURE.fullmatch(cells[-1])):
                plain = [cell.strip(_AROUND) for cell in cells]
                if self._is_header(plain, current):
                    self._reject(number, "the row repeats the header", cells)
                    is_reordered = {*_keys(plain)} == {*_keys(header)}
                    if _keys(plain) != _keys(header) and (is_reordered or self._has_names(plain)):
                        self._next_header = plain
                        return
                    continue
            if len(cells) == width:
                yield number, cells
            elif any(map(str.strip, cells[width:])) or (len(cells) < needed and not _is_lone_heading(cells)):
                counted = "1 cell" if len(cells) == 1 else f"{len(cells)} cells"
                self._reject(number, f"the row has {counted} and the header {width}", cells)
            else:
                yield number, _padded(cells, width)[:width]

    def _is_lower_half(self, upper: list[str], lower: list[str]) -> bool:
        """A row of units, or of finer headers, such as Regular and Sale under Price."""
        beside = zip(_spread(upper, len(lower)), lower, strict=False)
        pairs = [(above, cell) for above, cell in beside if cell.strip("-")]
        if not pairs or {*_keys(upper)} == {*_keys(lower)}:
            return False
        return all(self._fits_under(*pair) for pair in pairs) and (len(pairs) > 1 or is_unit(pairs[0][1]))

    def _fits_under(self, above: str, cell: str) -> bool:
        meanings, both = self._meanings, f"{above} {cell}"
        return bool(
            is_unit(cell)
            or cell == above
            or cell.lower() in _UNITS_LABELS
            or (meanings.likeliest(above) == "price" and size_in_header(cell))
            or (meanings.market_in(both) and not meanings.market_in(above))
            or (not re.search(r"\d", cell) and (meanings.of(cell) or meanings.of(both)))
        )

    def _is_upper_half(self, upper: list[str], lower: list[str]) -> bool:
        """Groups above a header, as against a title: joining the rows makes more columns known, and loses no name."""

        def known(header: list[str]) -> int:
            columns = {column for cell in header for column in self._meanings.usual(cell)}
            return len(columns) + len({size_in_header(cell) or self._meanings.market_in(cell) for cell in header})

        if _filled(upper) < 2 or any(cell.endswith(":") or _FIGURE.fullmatch(cell) for cell in upper):
            return False
        joined = self._joined(upper, lower)
        return self._has_names(joined) and known(joined) > known(lower)

    def _joined(self, upper: list[str], lower: list[str]) -> list[str]:
        width, header = max(len(upper), len(lower)), []
        for own, above, cell in zip(_padded(upper, width), _spread(upper, width), _padded(lower, width), strict=True):
            both = f"{above} {cell}".strip()
            if not cell.strip("-") or cell == own or (cell.lower() in _UNITS_LABELS and self._has_names([own])):
                header.append(own)
            elif self._meanings.usual(cell) and not self._meanings.usual(both) and lower.count(cell) == 1:
                header.append(cell)
            else:
                header.append(both)
        return header


def _filled(cells: list[str]) -> int:
    return len(cells) - cells.count("")


def _padded(cells: list[str], width: int) -> list[str]:
    return cells + [""] * (width - len(cells))


def _spread(upper: list[str], width: int) -> list[str]:
    """A group's name stands over its first column only."""
    spread = _padded(upper, width)
    for n in range(1, len(spread)):
        spread[n] = spread[n] or spread[n - 1]
    return spread


def _keys(header: list[str]) -> list[str]:
    """Without the empty ones at the end."""
    return "\n".join(map(header_key, header)).rstrip("\n").split("\n")


def _is_unlike_the_rest(rows: list[list[str]]) -> bool:
    """A header in unknown words has no figure, above a column that has figures. pandas numbers its columns."""
    first, *rest = rows
    if first == [str(n) for n in range(len(first))]:
        return True
    if any(map(_FIGURE.fullmatch, first)):
        return False
    columns = zip(first, *(_padded(row, len(first)) for row in rest), strict=False)
    return bool(rest) and any(
        all(cells[:4]) and all(map(_FIGURE.fullmatch, filter(None, cells[1:]))) for cells in columns
    )


class Sections:
    """The headings, such as FLOWER, that are in force at some row of a sheet."""

    def __init__(self) -> None:
        self.values: dict[str, str | None] = dict.fromkeys(HEADED)
        self._heading = ""

    def take_title(self, cells: list[str]) -> None:
        """A row above the header counts only where it plainly is a heading."""
        if heading := _plain_heading(" ".join(filter(None, map(str.strip, cells)))):
            self._enter(*heading)

    def take(self, text: str, column: str, *, stands_out: bool, is_last: bool) -> str | None:
        """Why a row with only this cell is no product; None if it may be one.

        `stands_out`: it is in capitals, or ends in a colon, in a table of full rows whose names do not.
        """
        is_closing_sentence = is_last and len(text.split()) > 3 and not re.search(r"\d\s?(?:m?g|oz|ml)\b", text)
        if heading := _plain_heading(text):
            self._enter(*heading)
        elif column in HEADED and not _NOTE.match(text):
            self._enter(column, text)
        elif _NOTE.match(text) or is_closing_sentence:
            return "the row is a note"
        elif stands_out:
            self._enter("category", text.strip(": "))
        elif self._heading and not self._heading.isupper():  # a heading that we do not know, or a product
            self._enter("category", None)
            return "the row has one cell, and may be a heading"
        else:
            return None
        return "the row is a section heading"

    def _enter(self, column: str, value: str | None) -> None:
        self.values[column] = value
        if column == "category":
            self.values["strain_type"], self._heading = None, value or self._heading
        elif column == "dispensary_name":
            self.values["strain_type"] = self.values["category"] = None


def _plain_heading(text: str) -> tuple[str, str] | None:
    if labelled := _LABELLED_HEADING.fullmatch(text):
        return "category" if labelled[1].lower() == "category" else "dispensary_name", labelled[2]
    bare = re.sub(r"\s*\(\d+(?: \w+)?\)$", "", text).strip(" :*-=#_")
    if is_category(bare):
        return "category", bare
    return ("strain_type", bare.lower().removesuffix("s")) if is_strain_type(bare) else None


def _is_lone_heading(cells: list[str]) -> bool:
    text = cells[0].strip()
    return len(cells) == 1 and (bool(_plain_heading(text)) or text.isupper() or text.endswith(":"))
