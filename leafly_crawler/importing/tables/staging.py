"""A table's usable rows, copied to a scratch file.

Decimal marks, repeated ids and store names can only be judged on a whole table. The copy lets each such question
read just its own columns, while the user's file is parsed once and never held in memory.
"""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import reduce
from itertools import chain, pairwise
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from leafly_crawler.importing.tables.columns import TYPES, Field
from leafly_crawler.importing.tables.grid import Grid, as_cells
from leafly_crawler.importing.tables.groups import filled_down, is_grouped
from leafly_crawler.importing.tables.request import Reject
from leafly_crawler.importing.tables.screening import Cells, faults, headings, rows_where
from leafly_crawler.importing.tables.sections import HEADED
from leafly_crawler.importing.tables.tidying import tidied, unwrapped
from leafly_crawler.schema.columns import NUMBER, TEXT, TIME, WORDS

FROM_HEADINGS = "(section headings)"


@dataclass(frozen=True)
class Staged:
    grid: Grid
    types: dict[Field, pa.DataType]
    filled: Counter[Field]
    rows: int
    path: Path

    def field(self, column: str) -> Field | None:
        return next((field for field in self.types if field.column == column and not field.fills_gaps), None)

    def batches(self, only: Iterable[Field] | None = None) -> Iterator[Cells]:
        fields = {field.stored_name: field for field in (self.types if only is None else only)}
        with pa.OSFile(str(self.path)) as file:
            reader = pa.ipc.open_stream(file)
            stored = reader.schema.names
            reader.close()
            file.seek(0)
            positions = [position for position, name in enumerate(stored) if name in fields]
            options = pa.ipc.IpcReadOptions(included_fields=positions, use_threads=False)
            for batch in pa.ipc.open_stream(file, options=options):
                yield {fields[name]: batch[name] for name in batch.schema.names}


def stage(grid: Grid, fields: list[Field], path: Path, reject: Reject, note: Callable[[str], None]) -> Staged:
    rows, writer, filled = 0, None, Counter[Field]()
    types: dict[Field, pa.DataType] = {}
    own = {field.column: field for field in fields}
    headed = {column: own.get(column) or Field(FROM_HEADINGS, column, None) for column in HEADED if grid.sections}
    groups: Cells = {}
    for batch, following in pairwise(chain(grid.batches, [None])):
        assert batch is not None
        numbers, arrays = batch
        cells = {field: _plain(values, field, grid) for field, values in zip(fields, arrays, strict=True)}
        reasons, said = headings(cells, grid.sections, is_end=following is None) if grid.sections else ({}, {})
        reasons |= {row: reason for reason, found in reversed(list(faults(cells))) for row in found}
        wording = [values for field, values in cells.items() if field.column in ("name", "description")]
        nameless = rows_where(reduce(pc.and_, map(pc.is_null, wording)))
        reasons = dict.fromkeys(nameless, "no name and no description") | reasons
        for row, reason in sorted(reasons.items()):
            record = {field.stored_name: values[row].as_py() for field, values in cells.items()}
            if any(value is not None for value in record.values()) or any(each[row].as_py() for each in arrays):
                reject(grid.name, numbers[row].as_py(), reason, record)
        if not writer and not said and (leading := fields[0]) in headed.values() and is_grouped(cells[leading]):
            groups[leading] = cells[leading]
            note(f"{grid.name}: empty cells of {leading.header} were given the value above them.")
        for field, above in groups.items():
            groups[field] = cells[field] = filled_down(cells[field], above)
        for column, field in headed.items():
            values = cells.get(field, pa.nulls(len(numbers), TEXT))
            cells[field] = pc.coalesce(values, said[column]) if column in said else values
        usable = pa.record_batch(list(cells.values()), names=[field.stored_name for field in cells])
        if reasons:
            usable = usable.filter(~np.isin(np.arange(len(usable)), list(reasons)))
        writer = writer or pa.ipc.new_stream(str(path), usable.schema)
        writer.write_batch(usable)
        rows += len(usable)
        filled.update({field: len(v) - v.null_count for field, v in zip(cells, usable.columns, strict=True)})
        types = {field: values.type for field, values in cells.items()}
    if writer:
        writer.close()
    # A trailing separator makes a column with no header and no cells.
    kept = {field: kind for field, kind in types.items() if filled[field] or field.header not in ("", FROM_HEADINGS)}
    return Staged(grid, kept, filled, rows, path)


def _plain(values: pa.Array, field: Field, grid: Grid) -> pa.Array:
    """A column as tidy text, unless Parquet gives it the type that is wanted or, if it is carried, a simple one."""
    values = values.dictionary_decode() if pa.types.is_dictionary(values.type) else values
    kind, wanted = values.type, TYPES.get(field.column or "")
    is_number = pa.types.is_integer(kind) or pa.types.is_floating(kind) or pa.types.is_decimal(kind)
    if is_number and (wanted == NUMBER or (wanted is None and not pa.types.is_integer(kind))):
        values = values if kind == NUMBER else values.cast(TEXT).cast(NUMBER)  # by way of text, a float32 23.1 is 23.1
        return pc.if_else(pc.is_finite(values), values, None)
    if pa.types.is_timestamp(kind) and wanted in (TIME, None):
        return values.cast(TIME, safe=False)
    if kind != TEXT and (kind == wanted or (not wanted and (is_number or kind in (WORDS, pa.bool_(), pa.date32())))):
        return values
    is_ours, is_text_file = wanted is not None, bool(grid.separator)
    cells = tidied(as_cells(values), is_ours=is_ours, is_number=wanted == NUMBER, is_text_file=is_text_file)
    return unwrapped(cells) if is_ours and wanted != WORDS else cells
