"""A staged table's cells as typed columns, by the conventions that the table itself shows."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from leafly_crawler.errors import InputError
from leafly_crawler.importing.tables.cells import PARSERS, Readings
from leafly_crawler.importing.tables.headers import POTENCIES, TYPES, Field, text_column
from leafly_crawler.importing.tables.staging import Cells, Staged
from leafly_crawler.schema.columns import NUMBER, TEXT, TIME

Columns = dict[str, pa.Array]

_DECIMAL_MARKS = {".": "american", ",": "european"}


@dataclass
class _Survey:
    """What one column's cells say about how to read them."""

    conventions: set[str] = field(default_factory=set)  # those that some cell cannot be read without
    ambiguous: Counter[str] = field(default_factory=Counter)
    unread: Counter[str] = field(default_factory=Counter)

    def add(self, text: str, count: int, readings: Readings) -> None:
        if readings.american is None and readings.european is None:
            _tally(self.unread, text, count)
        elif readings.ambiguous:
            _tally(self.ambiguous, text, count)
        elif readings.american != readings.european:
            self.conventions.add("european" if readings.american is None else "american")


def _tally(examples: Counter[str], text: str, count: int) -> None:
    """Count under the first example, so that memory stays flat."""
    examples[next(iter(examples), text[:40])] += count


class Conversion:
    def __init__(self, staged: Staged, decimal: str | None, warn: Callable[[str], None]) -> None:
        if decimal is not None and decimal not in _DECIMAL_MARKS:
            raise InputError(f"--decimal is . or , and not {decimal}")
        self.staged = staged
        self._conventions: dict[Field, str | None] = {}
        self._with_unread: list[Field] = []
        surveys = self._survey()
        in_file = {c for f, survey in surveys.items() if _wanted_type(f) == NUMBER for c in survey.conventions}
        for parsed, survey in surveys.items():
            if _wanted_type(parsed) == TIME:
                convention = _only(survey.conventions)
            elif decimal:
                convention = _DECIMAL_MARKS[decimal]
            else:  # a semicolon hints at decimal commas, but does not prove them
                convention = _only(
                    survey.conventions or in_file or (set() if staged.separator == ";" else {"american"})
                )
            self._conventions[parsed] = convention
            if survey.ambiguous and not convention:
                self._refuse(parsed, *survey.ambiguous)
            if survey.unread and not parsed.carried_as:
                self._with_unread.append(parsed)
                example, kept_in = next(iter(survey.unread)), text_column(parsed.column or "")
                warn(
                    f"{staged.name}: {survey.unread.total():,} of the {parsed.header} cells, such as "
                    f"{example!r}, could not be read. Their text is kept in {kept_in}."
                )

    @property
    def extra_types(self) -> dict[str, pa.DataType]:
        """The columns that are added to those of a listing."""
        types = {f.carried_as: kind for f, kind in self.staged.types.items() if f.carried_as}
        return types | {text_column(f.column or ""): TEXT for f in self._with_unread}

    def batches(self, only: list[str] | None = None) -> Iterator[Columns]:
        fields = None if only is None else [f for f in self.staged.types if f.column in only]
        return map(self._convert, self.staged.batches(fields)) if fields != [] else iter(())

    def _survey(self) -> dict[Field, _Survey]:
        surveys: dict[Field, _Survey] = defaultdict(_Survey)
        parsed = [f for f, kind in self.staged.types.items() if f.column in PARSERS and kind == TEXT]
        for cells in self.staged.batches(parsed) if parsed else ():
            for each, values in cells.items():
                survey, parse = surveys[each], PARSERS[each.column or ""]
                texts, counts = pc.value_counts(values.drop_null()).flatten()
                for text, count in zip(texts.to_pylist(), counts.to_pylist(), strict=True):
                    survey.add(text, count, parse(text))
        return surveys

    def _refuse(self, parsed: Field, example: str) -> None:
        where = f"{self.staged.name}: {example!r} in column {parsed.header}"
        if _wanted_type(parsed) == TIME:
            raise InputError(
                f"{where} could have the day or the month first. Write dates as YYYY-MM-DD, "
                f"or keep the column as text with --column {parsed.column}="
            )
        raise InputError(f"{where} could hold a decimal mark or a thousands mark. Pass --decimal . or --decimal ,")

    def _convert(self, cells: Cells) -> Columns:
        columns = {f.carried_as: values for f, values in cells.items() if f.carried_as}
        units: Columns = {}
        for each in sorted(cells, key=lambda f: f.carried_as or ""):
            if (column := each.column) is None:
                continue
            values, unit = self._values(each, cells[each])
            if each in self._with_unread:
                columns[text_column(column)] = pc.if_else(values.is_null(), cells[each], None)
            if column in POTENCIES:
                unit = pc.if_else(values.is_valid(), unit.fill_null(each.unit) if each.unit else unit, None)
                if column in columns:
                    is_gap = pc.and_(pc.equal(columns[column].fill_null(0), 0), values.is_valid())
                    values, unit = pc.if_else(is_gap, values, columns[column]), pc.if_else(is_gap, unit, units[column])
                units[column] = unit
            columns[column] = values
        for column, unit in units.items():  # a unit in the cell or the header outranks a column of units
            columns[f"{column}_unit"] = pc.coalesce(unit, columns.get(f"{column}_unit", unit))
        return columns

    def _values(self, each: Field, cells: pa.Array) -> tuple[pa.Array, pa.Array]:
        """The field's values, and the units written beside them."""
        if each not in self._conventions:
            return _tidied(each, cells), pa.nulls(len(cells), TEXT)
        distinct = cells.dictionary_encode()
        readings = list(map(PARSERS[each.column or ""], distinct.dictionary.to_pylist()))
        values = pa.array([_choose(r, self._conventions[each]) for r in readings], _wanted_type(each))
        return values.take(distinct.indices), pa.array([r.unit for r in readings], TEXT).take(distinct.indices)


def _wanted_type(each: Field) -> pa.DataType:
    return TYPES[each.column or ""]


def _only(conventions: set[str]) -> str | None:
    return next(iter(conventions)) if len(conventions) == 1 else None


def _choose(readings: Readings, convention: str | None) -> Any:
    if readings.american is None or (readings.ambiguous and convention == "european"):
        return readings.european
    return readings.american


def _tidied(each: Field, cells: pa.Array) -> pa.Array:
    if each.column == "zip":  # a spreadsheet drops the zeros that open a ZIP code
        return pc.if_else(pc.match_substring_regex(cells, r"^\d{3,4}$"), pc.utf8_lpad(cells, 5, "0"), cells)
    if each.column == "size":
        cells = pc.replace_substring_regex(cells, r"^(\d+),(\d{1,2}\s?[a-zA-Z]*)$", r"\1.\2")
        return pc.replace_substring_regex(cells, r"^([\d./]+)$", rf"\1 {each.unit}") if each.unit else cells
    if each.column and TYPES[each.column] == NUMBER:
        return pc.if_else(pc.is_finite(cells), cells, None)
    return cells
