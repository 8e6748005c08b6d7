"""A staged table's cells as typed columns, by the conventions that the table itself shows.

Each column is first surveyed whole. That settles its decimal mark or order of dates, and shows whether its figures are
in doubt. Then each cell is parsed, and joined to its unit, whether that stands in the cell, the header or a column.
"""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import accumulate
from typing import Any, Literal, NamedTuple

import pyarrow as pa
import pyarrow.compute as pc

from leafly_crawler.errors import InputError
from leafly_crawler.importing.tables.cells import Parser
from leafly_crawler.importing.tables.columns import (
    CURRENCIES,
    FLAGS,
    HELPERS,
    MEASURES,
    NO_OPTIONS,
    POTENCIES,
    PRICES,
    TYPES,
    WEIGHT,
    Cells,
    Columns,
    FileColumn,
    text_column,
)
from leafly_crawler.importing.tables.headers import Choices, is_own_export
from leafly_crawler.importing.tables.rows import StagedRows
from leafly_crawler.importing.tables.stock import STOCK_CELL
from leafly_crawler.schema.columns import NUMBER, TEXT, TIME, WORDS
from leafly_crawler.tabular.cells import Readings, number, plainly

IMPLAUSIBLE_PRICE = "implausible_price"
HIGHEST_MEDIAN_PRICE = 400
MOST_FIGURES = 2**16
MOST_REMEMBERED = 2**14

_Convention = Literal["american", "european"]

_BARE = r"^[\d.,]+$"
_BARE_SIZE = r"^([\d./ ]+)$"
_MONTH = "(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*"
_DATE = rf"(?i)^(?:\d\d?[- ]{_MONTH}(?:[- ]\d+)?|{_MONTH}[- ]\d+|\d+/\d+/\d\d+|\d{{4}}-\d\d-\d\d)(?:[ T]\d.*)?$"
_NUMBERED = ("dispensary_id", "menu_item_id", "variant_id", "zip", "phone")
_CELL_COMES_FIRST = {"currency", *(f"{column}_unit" for column in POTENCIES)}


class Conversion:
    def __init__(self, staged: StagedRows, source_file: str, choices: Choices) -> None:
        self.staged, self.source_file, self.name = staged, source_file, staged.grid.name
        self.is_own_export = is_own_export(staged.grid.headers)
        self.given: dict[str, Any] = {}  # by the name of the file or sheet, for every row that has no value
        self.renamed_stores: dict[str, str] = {}
        self._surveys = _surveys(staged, choices.parsers | {"size": _size})
        self._withheld: dict[FileColumn, str] = {}
        self._flag = ""
        for doubt in _doubts(staged, self._surveys):
            staged.grid.log.note(doubt.note)
            self._withheld |= dict.fromkeys(doubt.fields, doubt.withheld)
            self._flag = self._flag or doubt.flag
        self._parsed = {f: s for f, s in self._surveys.items() if f.column != "size" and staged.types[f] == TEXT}
        self._readers: dict[FileColumn, _CellReader] = {}
        self._with_text = set(self._withheld)
        for each, survey in self._parsed.items():
            is_european = self._convention(each, choices.options.decimal) == "european"
            self._readers[each] = _CellReader(each.column, choices.parsers[each.column], survey.beside, is_european)
            if _has_text_column(each) and (survey.unread.count or survey.ranges.count):
                self._with_text.add(each)
            if not each.fills_gaps:
                self._note_what_was_not_read(each, survey)

    def has(self, column: str) -> bool:
        return column in self.given or self.staged.field(column) is not None

    def rows_filled(self, each: FileColumn) -> int:
        survey = self._surveys.get(each, _Survey())
        withheld = survey.bare.total() + survey.ambiguous.count if each in self._withheld else 0
        return max(self.staged.filled[each] - survey.unread.count - survey.ranges.count - withheld, 0)

    @property
    def extra_types(self) -> dict[str, pa.DataType]:
        """The columns that are added to those of a listing."""
        fields = self.staged.types
        beside = sorted({column for survey in self._parsed.values() for column in survey.beside})
        filled = [each.column for each in fields if each.column] + beside
        types = {column: TYPES[column] for column in filled if column not in HELPERS}
        types |= {each.carried_as: kind for each, kind in fields.items() if each.carried_as}
        types |= {text_column(each.column): TEXT for each in fields if each in self._with_text}
        return types | {FLAGS: WORDS} if self._flag else types

    def batches(self, only: list[str] | None = None) -> Iterator[Columns]:
        """With `only`, just those columns, which may be carried ones, are sure to be there and right."""
        fields = list(self.staged.types)
        if only is not None:
            wanted = {*only, "size_unit", "variant", "price"} if "size" in only else set(only)
            fields = [each for each in fields if each.column in wanted or each.carried_as in wanted] or fields[:1]
        return map(self._convert, self.staged.batches(fields))

    def _convention(self, each: FileColumn, decimal: str | None) -> _Convention | None:
        survey, is_time = self._parsed[each], TYPES[each.column] == TIME
        if decimal and not is_time:
            return "european" if decimal == "," else "american"
        shown = survey.conventions
        if not shown and not is_time:
            shown = {c for f, other in self._parsed.items() if TYPES[f.column] == NUMBER for c in other.conventions}
            if not shown and self.staged.grid.separator != ";":  # a semicolon hints at decimal commas
                return "american"
        if len(shown) == 1 or not survey.ambiguous.count or (is_time and each in self._withheld):
            return min(shown, default=None)
        where = f"{self.name}: {survey.ambiguous.example!r} in column {each.header}"
        if not is_time:
            raise InputError(f"{where} could hold a decimal mark or a thousands mark. Pass --decimal . or --decimal ,")
        raise InputError(
            f"{where} could have the day or the month first. Write dates as YYYY-MM-DD, "
            f"or keep the column as text with --column {each.column}="
        )

    def _note_what_was_not_read(self, each: FileColumn, survey: "_Survey") -> None:
        kept_in = text_column(each.column) if _has_text_column(each) else each.carried_as
        for cells, outcome in (
            (survey.unread, f"could not be read. Their text is kept in {kept_in}"),
            (survey.ranges, f"give a range or a bound, which is kept in {each.column}_low and {each.column}_high"),
        ):
            if cells.count:
                which = f"{cells.count:,} of the {each.header} cells, such as {cells.example!r}"
                self.staged.grid.log.note(f"{which}, {outcome}.")

    def _convert(self, cells: Cells) -> Columns:
        read = {each: self._read(each, values) for each, values in cells.items() if each.column}
        columns = _combined(read, cells)
        if "variant" in columns and not self.is_own_export:
            columns |= _option_and_size(columns)
        for each in self._with_text & cells.keys():
            is_unread = read[each][each.column].is_null()
            columns[text_column(each.column)] = pc.if_else(is_unread, cells[each].cast(TEXT), None)
        for column, value in self.given.items():
            constant = pa.repeat(pa.scalar(value, TYPES[column]), len(next(iter(cells.values()))))
            columns[column] = pc.coalesce(columns.get(column, constant), constant)
        if self.renamed_stores and "dispensary_id" in columns:
            old, new = (pa.array(each, TEXT) for each in zip(*self.renamed_stores.items(), strict=True))
            ids = columns["dispensary_id"]
            columns["dispensary_id"] = pc.coalesce(new.take(pc.index_in(ids, old)), ids)
        if self._flag and "price" in columns:
            columns[FLAGS] = pc.if_else(columns["price"].is_valid(), pa.scalar([self._flag], WORDS), None)
        return columns | {each.carried_as: values for each, values in cells.items() if each.carried_as}

    def _read(self, each: FileColumn, cells: pa.Array) -> Columns:
        """The field's values, and what its cells say of other columns."""
        column = each.column
        if each in self._withheld:
            cells = pc.if_else(pc.match_substring_regex(cells.cast(TEXT), self._withheld[each]), None, cells)
        read = self._readers[each].read(cells) if each in self._readers else {column: cells}
        if column in _NUMBERED:
            read[column] = _as_typed(cells, column)
        elif column == "size":
            read[column] = _sizes_in(each.unit, cells)
        elif column in PRICES and each.unit == "cents":
            read[column] = _divided(read[column], cells, 100)
        elif column.partition("_")[0] in POTENCIES and each.unit:
            read |= _potencies_in(each.unit, column, read)
        return read


def _has_text_column(each: FileColumn) -> bool:
    """A carried column keeps its own text, but the prices may have been gathered from several."""
    return not each.carried_as or each.column == "price"


# What a whole column shows


@dataclass
class _Examples:
    count: int = 0
    example: str = ""

    def add(self, text: str, count: int) -> None:
        self.count += count
        self.example = self.example or text[:40]


@dataclass
class _Survey:
    conventions: set[_Convention] = field(default_factory=set)  # those that some cell cannot be read without
    ambiguous: _Examples = field(default_factory=_Examples)
    unread: _Examples = field(default_factory=_Examples)
    ranges: _Examples = field(default_factory=_Examples)
    beside: set[str] = field(default_factory=set)  # the other columns that its cells speak of
    bare: Counter[float] = field(default_factory=Counter)  # the figures that stand with no unit or sign

    def add(self, counts: Counter[str | float], parse: Parser) -> None:
        for cell, count in counts.items():
            figure = self._add_text(cell, count, parse(cell)) if isinstance(cell, str) else cell
            if isinstance(figure, float) and (figure in self.bare or len(self.bare) < MOST_FIGURES):
                self.bare[figure] += count

    def _add_text(self, text: str, count: int, readings: Readings) -> object:
        """Returns its value if it is bare."""
        self.beside.update(column for column, _ in readings.beside)
        if not readings.has_value:
            (self.ranges if readings.beside else self.unread).add(text, count)
        elif readings.is_ambiguous:
            self.ambiguous.add(text, count)
        elif readings.american != readings.european:
            self.conventions.add("european" if readings.american is None else "american")
        return readings.only if re.match(_BARE, text) else None


def _size(text: str) -> Readings:
    if re.match(_BARE, text):
        return plainly(number(text).american or text)
    return Readings() if re.match(_DATE, text) else plainly(text)


def _surveys(staged: StagedRows, parsers: dict[str, Parser]) -> dict[FileColumn, _Survey]:
    surveys = {f: _Survey() for f, kind in staged.types.items() if f.column in parsers and kind in (TEXT, NUMBER)}
    counts = {each: Counter[str | float]() for each in surveys}
    for cells in staged.batches(surveys) if surveys else ():
        for each, values in cells.items():
            distinct, numbers = map(pa.Array.to_pylist, pc.value_counts(values.drop_null()).flatten())
            counts[each].update(dict(zip(distinct, numbers, strict=True)))
            if len(counts[each]) > MOST_FIGURES:  # so that memory stays flat
                surveys[each].add(counts[each], parsers[each.column])
                counts[each].clear()
    for each, survey in surveys.items():
        survey.add(counts[each], parsers[each.column])
    return surveys


class _Doubt(NamedTuple):
    """A column whose figures no menu could hold, as they stand. The unit is then asked for, never guessed."""

    note: str
    fields: tuple[FileColumn, ...] = ()
    withheld: str = ""  # a pattern for those fields' cells that are left unread
    flag: str = ""  # for every row that has a price


def _doubts(staged: StagedRows, surveys: dict[FileColumn, _Survey]) -> Iterator[_Doubt]:
    firsts = {each.column: each for each in surveys if not each.fills_gaps}
    mostly_bare = {each for each in firsts.values() if 2 * surveys[each].bare.total() > staged.filled[each]}
    price, thc, size, date = map(firsts.get, ("price", "thc", "size", "fetched_at"))
    if price and price in mostly_bare and price.unit not in ("cents", "dollars") and not staged.field("price_unit"):
        yield from _doubt_of_cents(price, surveys[price])
    if thc and thc in mostly_bare and thc.unit in ("", "percent") and not staged.field("thc_unit"):
        yield from _doubt_of_fractions(thc, {firsts[c]: surveys[firsts[c]].bare for c in POTENCIES if c in firsts})
    if size:
        has_unit = bool(size.unit or staged.field("size_unit"))
        yield from _doubt_of_sizes(size, surveys[size], has_unit=has_unit, is_mostly_bare=size in mostly_bare)
    # A column that only may be the date of collection is no reason to refuse a file.
    if date and date.carried_as and surveys[date].ambiguous.count and len(surveys[date].conventions) != 1:
        note = (
            f"{surveys[date].ambiguous.example!r} in {date.header} could have the day or the month first, so the "
            "column was not read as fetched_at. Write dates as YYYY-MM-DD."
        )
        yield _Doubt(note, (date,), ".")


def _doubt_of_cents(price: FileColumn, survey: _Survey) -> Iterator[_Doubt]:
    prices = sorted(filter(None, survey.bare))
    reached = list(accumulate(survey.bare[each] for each in prices))
    median = next((each for each, rows in zip(prices, reached, strict=True) if 2 * rows >= reached[-1]), 0)
    if median > HIGHEST_MEDIAN_PRICE and all(each.is_integer() for each in prices):
        note = (
            f"the prices in {price.header} are whole numbers around {median:,.0f}, too high for a menu. They are "
            f"flagged {IMPLAUSIBLE_PRICE} and enter no statistic. If they are cents, pass --unit price=cents; if they "
            "are right as they stand, --unit price=dollars."
        )
        yield _Doubt(note, flag=IMPLAUSIBLE_PRICE)


def _doubt_of_fractions(thc: FileColumn, bare: dict[FileColumn, Counter[float]]) -> Iterator[_Doubt]:
    """Hemp has a THC under 1 too, but beside a CBD over 1."""
    small = sum(count for figure, count in bare[thc].items() if 0 < figure < 1)
    large = sum(count for figure, count in bare[thc].items() if figure > 1)
    if small <= large or any(figure > 1 for each in bare if each != thc for figure in bare[each]):
        return
    fields = [each for each in bare if bare[each]]
    options = " ".join(f"--unit {each.column}=fraction" for each in fields)
    note = f"most figures in {thc.header} are under 1. If 0.2 means 20%, pass {options}."
    if thc.unit:
        yield _Doubt(note)
    else:
        note += " They were left unread; if they are percentages, pass --unit thc=percent."
        yield _Doubt(note, tuple(each for each in fields if not each.unit), r"^0?[.,]\d+$")


def _doubt_of_sizes(size: FileColumn, survey: _Survey, *, has_unit: bool, is_mostly_bare: bool) -> Iterator[_Doubt]:
    advice = "Say which with --unit size=g or --unit size=oz."
    if survey.unread.count:
        note = (
            f"{survey.unread.count:,} of the sizes in {size.header}, such as {survey.unread.example!r}, have become "
            "dates, as 1/8 does in a spreadsheet. They were left unread. Format the column as text and type them again."
        )
        dates = rf"{_DATE}|^\d{{5}}$"
        yield _Doubt(note, (size,), dates if has_unit else rf"{dates}|^0?[.,](?:125|25|5)0*$")
    elif not has_unit and 0.125 in survey.bare and 3.5 not in survey.bare:
        yield _Doubt(f"the bare figures in {size.header} may be ounces, and were left unread. {advice}", (size,), _BARE)
    elif not has_unit and is_mostly_bare:
        yield _Doubt(f"the figures in {size.header} have no unit, and count as grams only where that fits. {advice}")


# Cells as values with their units


class _CellReader:
    """A column repeats itself, so each distinct text is parsed once."""

    def __init__(self, column: str, parse: Parser, beside: set[str], is_european: bool) -> None:
        self._column, self._parse, self._is_european = column, parse, is_european
        self._beside = sorted(beside - {column})
        self._forget()

    def read(self, cells: pa.Array) -> Columns:
        if len(self._texts) > MOST_REMEMBERED:
            self._forget()
        distinct = cells.dictionary_encode()
        self._learn(distinct.dictionary.filter(pc.invert(pc.is_in(distinct.dictionary, self._texts))))
        places = pc.index_in(distinct.dictionary, self._texts).take(distinct.indices)
        return {name: values.take(places) for name, values in self._values.items()}

    def _forget(self) -> None:
        self._texts = pa.nulls(0, TEXT)
        self._values = {name: pa.nulls(0, TYPES[name]) for name in (self._column, *self._beside)}

    def _learn(self, texts: pa.Array) -> None:
        readings = list(map(self._parse, texts.to_pylist()))
        new = {other: [dict(cell.beside).get(other) for cell in readings] for other in self._beside}
        new[self._column] = list(map(self._chosen, readings))
        for name, values in new.items():
            self._values[name] = pa.concat_arrays([self._values[name], pa.array(values, TYPES[name])])
        self._texts = pa.concat_arrays([self._texts, texts])

    def _chosen(self, readings: Readings) -> Any:
        if readings.american is None or (self._is_european and readings.is_ambiguous):
            return readings.european
        return readings.american


def _as_typed(ids: pa.Array, column: str) -> pa.Array:
    if pc.ends_with(ids, ".0").true_count:  # pandas saves 7 so, in a column with gaps
        ids = pc.replace_substring_regex(ids, r"^(\d+)\.0$", r"\1")
    if column == "zip":  # a spreadsheet drops the zeros that open a ZIP code
        ids = pc.if_else(pc.match_substring_regex(ids, r"^\d{3,4}$"), pc.utf8_lpad(ids, 5, "0"), ids)
    return ids


def _sizes_in(unit: str, cells: pa.Array) -> pa.Array:
    """With decimal points, and with the header's unit where they have none of their own."""
    distinct = cells.dictionary_encode()
    sizes = pc.replace_substring_regex(distinct.dictionary, r"^(\d+),(\d{1,2}\s?[a-zA-Z]*)$", r"\1.\2")
    sizes = pc.replace_substring_regex(sizes, r"^0,(\d)", r"0.\1")
    if unit:
        sizes = pc.replace_substring_regex(sizes, _BARE_SIZE, rf"\1 {unit}")
    return sizes.take(distinct.indices)


def _divided(prices: pa.Array, cells: pa.Array, divisor: int | pa.Array) -> pa.Array:
    """A cell with a sign, such as $35, is in no smaller unit."""
    return pc.if_else(pc.match_substring_regex(cells.cast(TEXT), _BARE), pc.divide(prices, divisor), prices)


def _potencies_in(unit: str, column: str, read: Columns) -> Columns:
    """The header's unit goes to the cells that have none of their own."""
    unit_column = f"{column.partition('_')[0]}_unit"
    own = read.get(unit_column, pa.nulls(len(read[column]), TEXT))
    figures = {name: values for name, values in read.items() if name != unit_column}
    has_unit = pc.coalesce(*figures.values()).is_valid()
    if unit == "fraction":
        is_too_large = pc.and_(own.is_null(), pc.greater(read[column], 1).fill_null(False))  # as an edible's 100 is
        unit, has_unit = "percent", pc.and_not(has_unit, is_too_large)
        for name, values in figures.items():
            is_fraction = pc.and_(own.is_null(), pc.less_equal(values, 1))
            figures[name] = pc.if_else(is_fraction, pc.round(pc.multiply(values, 100), 8), values)
    return figures | {unit_column: pc.if_else(has_unit, own.fill_null(unit), None)}


def _combined(read: dict[FileColumn, Columns], cells: Cells) -> Columns:
    """One array for each column, from all the fields that speak of it."""
    firsts = {each.column: each for each in read if not each.fills_gaps}
    for each in read:
        if each.fills_gaps:
            _fill_gaps(read[firsts[each.column]], read[each], each.column)
    columns = {column: read[each][column] for column, each in firsts.items()}
    for column, each in firsts.items():
        if column in PRICES and "price_unit" in columns and each.unit != "cents":
            columns[column] = _divided(columns[column], cells[each], columns["price_unit"].fill_null(1))
        for other, values in read[each].items():
            if other != column:
                own = columns.get(other, values)
                columns[other] = pc.coalesce(values, own) if other in _CELL_COMES_FIRST else pc.coalesce(own, values)
    if "price" in firsts and firsts["price"].unit in CURRENCIES:
        stated = columns.get("currency", pa.nulls(len(columns["price"]), TEXT))
        columns["currency"] = stated.fill_null(firsts["price"].unit)
    if "former_price" in columns and "price" in columns:
        columns |= _list_and_sale(columns)
    if "size" in firsts:
        columns["size"] = _with_unit_column(columns["size"], columns.get("size_unit"), firsts["size"])
    return {column: values for column, values in columns.items() if column not in HELPERS}


def _fill_gaps(first: Columns, second: Columns, column: str) -> None:
    is_gap = pc.and_(pc.equal(first[column].fill_null(0), 0), second[column].is_valid())
    for end in first.keys() & {f"{column}_low", f"{column}_high"}:
        is_gap = pc.and_(is_gap, first[end].is_null())
    for name in column, f"{column}_unit":
        first[name] = pc.if_else(is_gap, second[name], first.get(name, pa.nulls(len(is_gap), TEXT)))


def _list_and_sale(columns: Columns) -> Columns:
    """Shops give what is paid as the price, and beside it the higher price that it once had."""
    paid, former = columns["price"], columns["former_price"]
    is_reduced = pc.greater(former, paid).fill_null(False)
    sale = pc.if_else(is_reduced, paid, None)
    stated = columns.get("sale_price", sale)
    return {
        "price": pc.if_else(pc.or_(is_reduced, paid.is_null()), pc.if_else(pc.greater(former, 0), former, None), paid),
        "sale_price": pc.if_else(pc.greater(stated.fill_null(0), 0), stated, sale),
    }


def _with_unit_column(sizes: pa.Array, units: pa.Array | None, size: FileColumn) -> pa.Array:
    is_unsure = size.may_be_stock and size.carried_as
    if is_unsure:
        is_counted = pc.and_not(
            pc.match_substring_regex(sizes, STOCK_CELL), pc.match_substring_regex(sizes, r"^[\d\W]+$")
        )
        sizes = pc.if_else(is_counted, None, sizes)
    if units is None:
        return pc.if_else(pc.match_substring_regex(sizes, r"^\d+$"), None, sizes) if is_unsure else sizes
    joined = pc.binary_join_element_wise(sizes, units, " ")
    if size.may_be_stock:  # as 14 each still may be
        joined = pc.if_else(pc.is_in(pc.utf8_lower(units), pa.array(MEASURES.keys())), joined, None)
    else:
        joined = pc.coalesce(joined, sizes)
    return pc.if_else(pc.match_substring_regex(sizes, _BARE_SIZE), joined, sizes)


def _option_and_size(columns: Columns) -> Columns:
    """An option such as "7g" or "Indoor / 7g" says what its price is for."""
    variants = pc.if_else(pc.equal(columns["variant"], NO_OPTIONS), None, columns["variant"])
    distinct = variants.dictionary_encode()
    found = pc.extract_regex(distinct.dictionary, rf"(?i)^(?:[^\d]* / )?(?P<size>{WEIGHT})(?: / [^\d]*)?$")
    weights = pc.struct_field(found, "size").take(distinct.indices)
    return {"variant": variants, "size": pc.coalesce(weights, columns.get("size", weights))}
