"""A table's rows that are products, copied to a scratch file. Totals, headings, notes and repeated headers are not.

Decimal marks, repeated ids and store names can only be judged on a whole table. The copy lets each such question
read just its own columns, while the user's file is parsed once and never held in memory.
"""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import reduce
from itertools import chain, pairwise
from pathlib import Path
from statistics import median

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from leafly_crawler.importing.tables.cells import as_cells, tidied, unwrapped
from leafly_crawler.importing.tables.columns import TYPES, Cells, Columns, FileColumn, is_category, is_strain_type
from leafly_crawler.importing.tables.grids import Grid
from leafly_crawler.importing.tables.headers import USUAL_KEYS
from leafly_crawler.importing.tables.layout import HEADED, Sections
from leafly_crawler.schema.columns import NUMBER, TEXT, TIME, WORDS
from leafly_crawler.tabular.headers import header_key

MAX_CELL_CHARACTERS = 100_000

_FROM_HEADINGS = "(section headings)"
_SUMS = r"(?:grand |sub[ -]?)?totals?|averages?|avg|mean|median|sum|count|min(?:imum)?|max(?:imum)?"
_SUM = re.compile(rf"\b(?:{_SUMS})\b", re.I)
_OF_A_SUM = re.compile(
    r"\(.*\)|\b(?:for|of|all|overall|items?|products?|rows?|prices?|value|menu|page|\d+|"
    r"sales|inventory|stock|costs?|amount|revenue|units|quantity|listings|skus)\b|[\W_]",
    re.I,
)
_MAY_BE_A_SUM = rf"(?i)^\W*(?:{_SUMS})\b|total\W*(?:\(.*\))?$|^\d+ (?:items|products|rows|listings)$"
_WORDING = ("name", "description", "brand", "category")


@dataclass(frozen=True)
class StagedRows:
    grid: Grid
    types: dict[FileColumn, pa.DataType]
    filled: Counter[FileColumn]
    count: int
    path: Path

    def field(self, column: str) -> FileColumn | None:
        return next((field for field in self.types if field.column == column and not field.fills_gaps), None)

    def batches(self, only: Iterable[FileColumn]) -> Iterator[Cells]:
        fields = {field.stored_name: field for field in only}
        with pa.OSFile(str(self.path)) as file:
            with pa.ipc.open_stream(file) as reader:
                positions = [position for position, name in enumerate(reader.schema.names) if name in fields]
            file.seek(0)
            options = pa.ipc.IpcReadOptions(included_fields=positions, use_threads=False)
            for batch in pa.ipc.open_stream(file, options=options):
                yield {fields[name]: batch[name] for name in batch.schema.names}


def stage(grid: Grid, fields: list[FileColumn], path: Path) -> StagedRows:
    count, writer, filled = 0, None, Counter[FileColumn]()
    types: dict[FileColumn, pa.DataType] = {}
    for cells, set_aside in _screened(grid, fields):
        usable = pa.record_batch(list(cells.values()), names=[field.stored_name for field in cells])
        if set_aside:
            usable = usable.filter(~np.isin(np.arange(len(usable)), set_aside))
        writer = writer or pa.ipc.new_stream(str(path), usable.schema)
        writer.write_batch(usable)
        count += len(usable)
        for field, values in zip(cells, usable.columns, strict=True):
            filled[field] += len(values) - values.null_count
            types[field] = values.type
    if writer:
        writer.close()
    # A trailing separator makes a column with no header and no cells.
    kept = {field: kind for field, kind in types.items() if filled[field] or field.header not in ("", _FROM_HEADINGS)}
    return StagedRows(grid, kept, filled, count, path)


def _screened(grid: Grid, fields: list[FileColumn]) -> Iterator[tuple[Cells, list[int]]]:
    """Each batch, tidy and with what its headings say, and its rows that are no products."""
    own = {field.column: field for field in fields}
    headed = [own.get(column) or FileColumn(_FROM_HEADINGS, column) for column in HEADED if grid.sections]
    leading, above = fields[0], None
    for batch_number, (batch, following) in enumerate(pairwise(chain(grid.batches, [None]))):
        assert batch is not None
        numbers, arrays = batch
        cells = {field: _tidy(values, field, grid) for field, values in zip(fields, arrays, strict=True)}
        headings, said = _headings(cells, grid.sections, is_end=following is None) if grid.sections else ({}, {})
        reasons = _nameless(cells) | headings | _faults(cells)
        for row, reason in sorted(reasons.items()):
            record = {field.stored_name: values[row].as_py() for field, values in cells.items()}
            if any(value is not None for value in record.values()) or any(each[row].as_py() for each in arrays):
                grid.log.reject(numbers[row].as_py(), reason, record)
        if batch_number == 0 and not said and leading in headed and _is_grouped(cells[leading]):
            above = cells[leading][:0]
            grid.log.note(f"empty cells of {leading.header} were given the value above them.")
        if above is not None:
            cells[leading] = pc.fill_null_forward(pa.concat_arrays([above, cells[leading]]))[len(above) :]
            above = cells[leading][-1:]
        for field in headed:
            values = cells.get(field, pa.nulls(len(numbers), TEXT))
            cells[field] = pc.coalesce(values, said[field.column]) if field.column in said else values
        yield cells, list(reasons)


def _tidy(values: pa.Array, field: FileColumn, grid: Grid) -> pa.Array:
    """A column as tidy text, unless Parquet gives it the type that is wanted or, if it is carried, a simple one."""
    values = values.dictionary_decode() if pa.types.is_dictionary(values.type) else values
    kind, wanted = values.type, TYPES.get(field.column)
    is_integer, is_fraction = pa.types.is_integer(kind), pa.types.is_floating(kind) or pa.types.is_decimal(kind)
    if (is_integer and wanted == NUMBER) or (is_fraction and wanted in (NUMBER, None)):
        values = values if kind == NUMBER else values.cast(TEXT).cast(NUMBER)  # by way of text, a float32 23.1 is 23.1
        return pc.if_else(pc.is_finite(values), values, None)
    if pa.types.is_timestamp(kind) and wanted in (TIME, None):
        return values.cast(TIME, safe=False)
    is_simple = is_integer or kind in (WORDS, pa.bool_(), pa.date32())
    if kind != TEXT and (kind == wanted or (wanted is None and is_simple)):
        return values
    is_ours, is_text_file = wanted is not None, bool(grid.separator)
    cells = tidied(as_cells(values), is_ours=is_ours, is_number=wanted == NUMBER, is_text_file=is_text_file)
    return unwrapped(cells) if is_ours and wanted != WORDS and field.column != "attributes" else cells


def _is_grouped(values: pa.Array) -> bool:
    """A pivot table writes a store or category only on the first row of its group.

    Such a column starts filled and is mostly empty, and its several values each stand once. Gaps would not look so.
    """
    filled = values.drop_null()
    is_sparse = 2 <= len(filled) <= values.null_count
    return is_sparse and values[0].is_valid and len(pc.unique(filled)) == len(filled)


def _rows_where(mask: pa.Array) -> list[int]:
    return list(pc.indices_nonzero(mask).to_pylist()) if mask.true_count else []


def _nameless(cells: Cells) -> dict[int, str]:
    wording = [values for field, values in cells.items() if field.column == "name" or field.is_description]
    return dict.fromkeys(_rows_where(reduce(pc.and_, map(pc.is_null, wording))), "no name and no description")


def _faults(cells: Cells) -> dict[int, str]:
    """The first reason that holds for each row."""
    reasons: dict[int, str] = {}
    texts = {field: values for field, values in cells.items() if values.type == TEXT}
    names = [field for field in texts if field.column == "name"]
    for field, values in texts.items():
        if (pc.max(pc.binary_length(values)).as_py() or 0) > MAX_CELL_CHARACTERS:
            for row in _rows_where(pc.greater(pc.utf8_length(values), MAX_CELL_CHARACTERS)):
                reasons.setdefault(row, f"the {field.header} cell is over {MAX_CELL_CHARACTERS:,} characters")
    headers = [field.header for field in cells]
    for field in names:
        for row in _rows_where(pc.is_in(texts[field], pa.array(headers, TEXT))):
            if _is_header(texts, row, headers):
                reasons.setdefault(row, "the row repeats the header")
    labels = {*list(texts)[:1], *names} if len(cells) > 1 else set()
    for label in labels:
        for row in _rows_where(pc.match_substring_regex(texts[label], _MAY_BE_A_SUM)):
            if _is_total(texts, label, row):
                reasons.setdefault(row, "the row is a total")
    return reasons


def _is_header(texts: Cells, row: int, headers: list[str]) -> bool:
    keys = [header_key(cell) for values in texts.values() if (cell := values[row].as_py())]
    own = set(map(header_key, headers))
    known = sum(key in own or key in USUAL_KEYS for key in keys)
    return known > 2 or known == len(keys)


def _is_total(texts: Cells, label: FileColumn, row: int) -> bool:
    """Flower Total is one, and Total Eclipse a product."""
    text = texts[label][row].as_py()
    rest = " ".join(_OF_A_SUM.sub(" ", _SUM.sub("", text[:200])).split())
    others = {f.column: v[row].as_py() for f, v in texts.items() if f != label and f.column in _WORDING}
    if not rest and label.column == "name" and "total" in text.lower():
        return not others.get("description")
    described = [value for column, value in others.items() if value and not value[0].isdigit() and column != "category"]
    if described or (others.get("category") and re.match("(?i)m(?:in|ax)", text)):
        return False
    is_of_a_group = re.match(r"(?i)sub[ -]?total|totals?(?: for| of|\s?[:-])|.*\btotals?\W*(?:\(.*\))?$", text)
    return not rest or is_category(rest) or is_strain_type(rest) or bool(is_of_a_group and not others.get("category"))


def _headings(cells: Cells, sections: Sections, *, is_end: bool) -> tuple[dict[int, str], Columns]:
    """The rows of one cell that are no products, with the reason; and what the headings say of every row."""
    counts = reduce(pc.add, (values.is_valid().cast(pa.int16()) for values in cells.values()))
    reasons: dict[int, str] = {}
    states = [dict(sections.values)]
    if len(cells) > 1 and (lone := _rows_where(pc.equal(counts, 1))):
        full = _rows_where(pc.greater(counts, 1))
        is_dense = bool(full) and median(counts.take(full).to_pylist()) > 2
        names = next((v.take(full[:200]).drop_null() for f, v in cells.items() if f.column == "name" and full), None)
        names_shout = names is None or 2 * pc.utf8_is_upper(names).true_count > len(names)
        for row in lone:
            field, text = next((f, str(v[row].as_py())) for f, v in cells.items() if v[row].is_valid)
            is_loud = (text.isupper() and not names_shout and not re.search(r"\d", text)) or text.endswith(":")
            is_last = is_end and is_dense and row > full[-1]
            if reason := sections.take(text, field.column, stands_out=is_dense and is_loud, is_last=is_last):
                reasons[row] = reason
                states.append(dict(sections.values))
    state_of_row = np.searchsorted(list(reasons), np.arange(len(counts)), side="right")
    values = {column: [state[column] for state in states] for column in HEADED}
    return reasons, {column: pa.array(said, TEXT).take(state_of_row) for column, said in values.items() if any(said)}
