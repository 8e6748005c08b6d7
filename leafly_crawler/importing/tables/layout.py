"""Where the tables are in a sheet or a text file: their headers, and the rows that fit each."""

import re
from collections.abc import Iterator
from itertools import chain, islice

from leafly_crawler.errors import InputError
from leafly_crawler.importing.tables.choices import Choices
from leafly_crawler.importing.tables.headers import USUAL, is_unit, likeliest, meanings
from leafly_crawler.importing.tables.price_columns import market_in_header, size_in_header
from leafly_crawler.importing.tables.request import Reject
from leafly_crawler.importing.tables.sections import Sections, may_be_heading
from leafly_crawler.storage.delimited import HEADER_SEARCH_ROWS, Row, find_header, header_key

MAX_HEADERS = 1_000

_AROUND = ' \t\xa0\ufeff"='
_FIGURE = re.compile(r"\W{0,2}\d[\d.,]*\s?%?")


class Layout:
    """Files that were joined end to end, and menus with a header for each section, hold several tables."""

    def __init__(self, name: str, rows: Iterator[Row], choices: Choices, reject: Reject, *, is_text: bool) -> None:
        self.sections, self.header_row, self.rows_above = Sections(), 0, 0
        self._name, self._choices, self._reject, self._is_text = name, choices, reject, is_text
        top = list(islice(rows, HEADER_SEARCH_ROWS))
        self._next_header: list[str] | None
        self._next_header, start = self._first_header(top) if top else (None, 0)
        self._rows = chain(top[start:], rows)

    def tables(self) -> Iterator[tuple[list[str], Iterator[Row]]]:
        """A table's rows must be read before the next is asked for."""
        for _ in range(MAX_HEADERS):
            if (header := self._next_header) is None:
                return
            self._next_header = None
            yield header, self._fitted(header)
        raise InputError(f"{self._name} changes its header over {MAX_HEADERS:,} times. Give it one header.")

    def _first_header(self, top: list[Row]) -> tuple[list[str], int]:
        rows = [[cell.strip(_AROUND) for cell in cells] for _, cells in top]
        position, known = find_header(rows, self._choices.is_known)
        position = next((n for n in range(position) if self._is_header(rows[n], set()) and _names(rows[n])), position)
        if not self._is_header(rows[position], set()):  # it may be a row of data that happens to hold our words
            width = max(3, sum(map(bool, rows[position])))
            position = next((n for n in range(position - 1) if sum(map(bool, rows[n])) >= width), position)
            known = sum(map(self._choices.is_known, rows[position]))
        if self._choices.has_positions and known < 2 and not _is_unlike_the_rest(rows[position:]):
            return [""] * max(map(len, rows)), 0
        header, first, end = rows[position], position, position + 1
        if end < len(rows) and _is_lower_half(header, rows[end]):
            header, end = _joined(header, rows[end]), end + 1
        elif position and sum(map(bool, rows[position - 1])) > 1 and _is_upper_half(rows[position - 1], header):
            header, first = _joined(rows[position - 1], header), position - 1
        for title in rows[:first]:
            self.sections.take_title(title)
        self.header_row, self.rows_above = top[first][0], first
        below = rows[end:]
        if not self._is_text:
            header += [""] * (max(map(len, below), default=0) - len(header))
        elif below and all(len(row) == len(header) + 1 and row[0].isdecimal() for row in below):
            header = ["", *header]  # R writes no header over its row names
        return header, end

    def _is_header(self, cells: list[str], current: set[str]) -> bool:
        filled = set(filter(None, cells))
        known = {cell for cell in filled if cell.lower() in current or self._choices.is_known(cell)}
        is_enough = len(known) >= min(2, len(current) or 2) and 2 * len(known) > len(filled)
        return is_enough and not any(map(_FIGURE.fullmatch, filled - known))

    def _fitted(self, header: list[str]) -> Iterator[Row]:
        width, current = len(header), {cell.lower() for cell in header if cell}
        needed = max((n + 1 for n, cell in enumerate(header) if cell), default=width) if self._is_text else 0
        suspects = {header[0].lower(), *current, *USUAL, "product name", "item name"} if current else set()
        for number, cells in self._rows:
            if cells[0].strip(_AROUND).lower() in suspects and not (width > 1 and _FIGURE.fullmatch(cells[-1])):
                plain = [cell.strip(_AROUND) for cell in cells]
                if self._is_header(plain, current):
                    self._reject(self._name, number, "the row repeats the header", cells)
                    if _keys(plain) != _keys(header) and (_names(plain) or {*_keys(plain)} == {*_keys(header)}):
                        self._next_header = plain
                        return
                    continue
            if len(cells) == width:
                yield number, cells
            elif any(map(str.strip, cells[width:])) or (len(cells) < needed and not _is_lone_heading(cells)):
                self._reject(
                    self._name,
                    number,
                    f"the row has {len(cells)} cell{'s' * (len(cells) > 1)} and the header {width}",
                    cells,
                )
            else:
                yield number, (cells + [""] * width)[:width]


def _keys(header: list[str]) -> list[str]:
    return "\n".join(map(header_key, header)).rstrip("\n").split("\n")


def _names(header: list[str]) -> bool:
    return any(likeliest(cell) in ("name", "description", "strain_name") for cell in header)


def _is_lone_heading(cells: list[str]) -> bool:
    return len(cells) == 1 and may_be_heading(cells[0].strip())


def _is_unlike_the_rest(rows: list[list[str]]) -> bool:
    """A header in unknown words has no figure, above a column that has figures. pandas numbers its columns."""
    first, *rest = rows
    if first == [str(n) for n in range(len(first))]:
        return True
    has_figures = (all(_FIGURE.fullmatch(row[n]) for row in rest if row[n:] and row[n]) for n in range(len(first)))
    is_filled = [all(row[n:] and row[n] for row in rest[:3]) for n in range(len(first))]
    columns = zip(first, has_figures, is_filled, strict=True)
    return bool(rest) and not any(map(_FIGURE.fullmatch, first)) and any(all(column) for column in columns)


def _is_lower_half(upper: list[str], lower: list[str]) -> bool:
    """A row of units, or of finer headers, such as Regular and Sale under Price."""
    pairs = [(above, cell) for above, cell in zip(_spread(upper, len(lower)), lower, strict=False) if cell.strip("-")]
    fits = [
        is_unit(cell)
        or cell == above
        or cell.lower() in ("unit", "units", "text")
        or (likeliest(above) == "price" and bool(size_in_header(cell)))
        or (bool(market_in_header(f"{above} {cell}")) and not market_in_header(above))
        or (not re.search(r"\d", cell) and bool(meanings(cell) or meanings(f"{above} {cell}")))
        for above, cell in pairs
    ]
    is_repeat = {*_keys(upper)} == {*_keys(lower)}
    return bool(fits) and all(fits) and not is_repeat and (len(fits) > 1 or is_unit(pairs[0][1]))


def _is_upper_half(upper: list[str], lower: list[str]) -> bool:
    """Groups above a header, as against a title: joining the two rows makes more columns known, and loses no name."""
    joined = _joined(upper, lower)

    def usual(header: list[str]) -> set[object]:
        return {m.column for cell in header for m in meanings(cell) if m.is_usual} | {
            size_in_header(cell) or market_in_header(cell) for cell in header
        }

    is_title = any(cell.endswith(":") or _FIGURE.fullmatch(cell) for cell in upper)
    return not is_title and _names(joined) and len(usual(joined)) > len(usual(lower))


def _spread(upper: list[str], width: int) -> list[str]:
    """A group's name stands over its first column only."""
    spread, latest = [], ""
    for cell in upper + [""] * (width - len(upper)):
        spread.append(latest := cell or latest)
    return spread


def _joined(upper: list[str], lower: list[str]) -> list[str]:
    width = max(len(upper), len(lower))
    upper, lower = (row + [""] * (width - len(row)) for row in (upper, lower))
    header = []
    for own, above, cell in zip(upper, _spread(upper, width), lower, strict=True):
        both = f"{above} {cell}".strip()
        if not cell.strip("-") or cell == own or (cell.lower() in ("unit", "units", "text") and _names([own])):
            header.append(own)
        elif any(m.is_usual for m in meanings(cell)) and not any(m.is_usual for m in meanings(both)):
            header.append(both if lower.count(cell) > 1 else cell)
        else:
            header.append(both)
    return header
