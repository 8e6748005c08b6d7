"""A staged table's cells as typed columns, by the conventions that the table itself shows."""

from collections.abc import Callable, Iterator
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from leafly_crawler.errors import InputError
from leafly_crawler.importing.tables.cell_reader import CellReader
from leafly_crawler.importing.tables.cells import PARSERS
from leafly_crawler.importing.tables.columns import FLAGS, HELPERS, TYPES, Columns, Field, text_column
from leafly_crawler.importing.tables.doubts import doubts
from leafly_crawler.importing.tables.own_exports import is_own_export
from leafly_crawler.importing.tables.screening import Cells
from leafly_crawler.importing.tables.staging import Staged
from leafly_crawler.importing.tables.survey import Survey, surveys
from leafly_crawler.importing.tables.units import combined, in_its_unit
from leafly_crawler.schema.columns import NUMBER, TEXT, TIME, WORDS

_DECIMAL_MARKS = {".": "american", ",": "european"}


class Conversion:
    def __init__(self, staged: Staged, source_file: str, decimal: str | None, note: Callable[[str], None]) -> None:
        self.staged, self.source_file, self.name = staged, source_file, staged.grid.name
        self.is_own_export = is_own_export(staged.grid.headers)
        self.given: dict[str, tuple[Any, str]] = {}  # values for every row that has none, each with its origin
        self.renamed_stores: dict[str, str] = {}
        self._surveys = surveys(staged)
        self._withheld: dict[Field, str] = {}
        self._flag = ""
        for doubt in doubts(staged, self._surveys):
            note(f"{self.name}: {doubt.note}")
            self._withheld |= dict.fromkeys(doubt.fields, doubt.withheld)
            self._flag = self._flag or doubt.flag
        self._parsed = {f: s for f, s in self._surveys.items() if f.column in PARSERS and staged.types[f] == TEXT}
        self._readers = {
            each: CellReader(each.column or "", survey.beside, self._convention(each, decimal))
            for each, survey in self._parsed.items()
        }
        self._with_text = set(self._withheld)
        for each, survey in self._parsed.items():
            if not each.carried_as and (survey.unread or survey.ranges):
                self._with_text.add(each)
            self._say_what_was_not_read(each, survey, note)

    def has(self, column: str) -> bool:
        return column in self.given or self.staged.field(column) is not None

    def share_filled(self, field: Field) -> float:
        survey = self._surveys.get(field, Survey())
        withheld = survey.bare.total() + survey.ambiguous.total() if field in self._withheld else 0
        return (
            max(self.staged.filled[field] - survey.unread.total() - survey.ranges.total() - withheld, 0)
            / self.staged.rows
        )

    @property
    def extra_types(self) -> dict[str, pa.DataType]:
        """The columns that are added to those of a listing."""
        filled = [f.column for f in self.staged.types if f.column] + sorted(
            {c for s in self._parsed.values() for c in s.beside}
        )
        return (
            {column: TYPES[column] for column in filled if column not in HELPERS}
            | {f.carried_as: kind for f, kind in self.staged.types.items() if f.carried_as}
            | {text_column(f.column or ""): TEXT for f in self.staged.types if f in self._with_text}
            | ({FLAGS: WORDS} if self._flag else {})
        )

    def batches(self, only: list[str] | None = None) -> Iterator[Columns]:
        """With `only`, just those columns, which may be carried ones, are sure to be there and right."""
        fields = list(self.staged.types)
        if only is not None:
            wanted = {*only, "size_unit", "variant", "price"} if "size" in only else set(only)
            fields = [f for f in fields if f.column in wanted or f.carried_as in wanted] or fields[:1]
        return map(self._convert, self.staged.batches(fields))

    def _convention(self, each: Field, decimal: str | None) -> str | None:
        survey, is_time = self._parsed[each], TYPES[each.column or ""] == TIME
        if decimal and not is_time:
            return _DECIMAL_MARKS[decimal]
        shown = survey.conventions
        if not is_time:  # a semicolon hints at decimal commas, but does not prove them
            in_file = {c for f, s in self._parsed.items() if TYPES[f.column or ""] == NUMBER for c in s.conventions}
            shown = shown or in_file or (set() if self.staged.grid.separator == ";" else {"american"})
        if len(shown) == 1 or not survey.ambiguous or (is_time and each in self._withheld):
            return next(iter(shown), None)
        where = f"{self.name}: {next(iter(survey.ambiguous))!r} in column {each.header}"
        if not is_time:
            raise InputError(f"{where} could hold a decimal mark or a thousands mark. Pass --decimal . or --decimal ,")
        raise InputError(
            f"{where} could have the day or the month first. Write dates as YYYY-MM-DD, "
            f"or keep the column as text with --column {each.column}="
        )

    def _say_what_was_not_read(self, each: Field, survey: Survey, note: Callable[[str], None]) -> None:
        kept_in = each.carried_as or text_column(each.column or "")
        for cells, outcome in (
            (survey.unread, f"could not be read. Their text is kept in {kept_in}"),
            (survey.ranges, f"give a range or a bound, which is kept in {each.column}_low and {each.column}_high"),
        ):
            if cells and not each.fills_gaps:
                example = next(iter(cells))
                note(f"{self.name}: {cells.total():,} of the {each.header} cells, such as {example!r}, {outcome}.")

    def _convert(self, cells: Cells) -> Columns:
        read = {each: self._read(each, values) for each, values in cells.items() if each.column}
        columns = combined(read, cells, is_own_export=self.is_own_export)
        rows = len(next(iter(cells.values())))
        for each in self._with_text & cells.keys():
            is_unread = read[each][each.column or ""].is_null()
            columns[text_column(each.column or "")] = pc.if_else(is_unread, cells[each].cast(TEXT), None)
        for column, (value, _) in self.given.items():
            constant = pa.repeat(pa.scalar(value, TYPES[column]), rows)
            columns[column] = pc.coalesce(columns.get(column, constant), constant)
        if self.renamed_stores and "dispensary_id" in columns:
            old, new = (pa.array(each, TEXT) for each in zip(*self.renamed_stores.items(), strict=True))
            ids = columns["dispensary_id"]
            columns["dispensary_id"] = pc.coalesce(new.take(pc.index_in(ids, old)), ids)
        if self._flag and "price" in columns:
            columns[FLAGS] = pc.if_else(columns["price"].is_valid(), pa.scalar([self._flag], WORDS), None)
        return columns | {f.carried_as: values for f, values in cells.items() if f.carried_as}

    def _read(self, each: Field, cells: pa.Array) -> Columns:
        """The field's values, and what its cells say of other columns."""
        column = each.column or ""
        if each in self._withheld:
            cells = pc.if_else(pc.match_substring_regex(cells.cast(TEXT), self._withheld[each]), None, cells)
        if each not in self._parsed:
            return in_its_unit(each, cells, {column: cells})
        return in_its_unit(each, cells, self._readers[each].read(cells))
