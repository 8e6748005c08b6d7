"""A source's usable rows, copied to a scratch file.

Decimal marks, repeated ids and store names can only be judged on a whole table. The copy lets each such question
read just its own columns, while the user's file is parsed once and never held in memory.
"""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import reduce
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc

from leafly_crawler.errors import InputError
from leafly_crawler.importing.tables.headers import Field
from leafly_crawler.importing.tables.readers import Source
from leafly_crawler.schema.columns import TEXT

MAX_CELL_CHARACTERS = 100_000

Cells = dict[Field, pa.Array]
Reject = Callable[[str, int, str, object], None]


@dataclass(frozen=True)
class Staged:
    name: str
    separator: str
    types: dict[Field, pa.DataType]
    rows: int
    path: Path

    def field(self, column: str) -> Field | None:
        return next((field for field in self.types if field.column == column and not field.carried_as), None)

    def batches(self, only: Iterable[Field] | None = None) -> Iterator[Cells]:
        wanted = set(self.types if only is None else only)
        with pa.OSFile(str(self.path)) as file:
            reader = pa.ipc.open_stream(file)
            stored = reader.schema.names
            reader.close()
            file.seek(0)
            fields = {_stored_name(field): field for field in wanted}
            positions = [position for position, name in enumerate(stored) if name in fields]
            options = pa.ipc.IpcReadOptions(included_fields=positions, use_threads=False)
            for batch in pa.ipc.open_stream(file, options=options):
                yield {fields[name]: batch[name] for name in batch.schema.names}


def stage(source: Source, path: Path, reject: Reject) -> Staged:
    names, rows, writer = list(map(_stored_name, source.fields)), 0, None
    types: dict[Field, pa.DataType] = {}
    for numbers, arrays in source.batches:
        cells = dict(zip(source.fields, map(_blank_as_null, arrays, source.fields), strict=True))
        usable = reduce(pc.or_, map(pc.is_valid, cells.values()))
        for reason, faulty in _faults(cells):
            faulty = pc.and_(usable, faulty.fill_null(False))
            for row in pc.indices_nonzero(faulty).to_pylist():
                record = {_stored_name(field): values[row].as_py() for field, values in cells.items()}
                reject(source.name, numbers[row].as_py(), reason, record)
            usable = pc.and_not(usable, faulty)
        batch = pa.record_batch(list(cells.values()), names=names)
        batch = batch if usable.false_count == 0 else batch.filter(usable)
        writer = writer or pa.ipc.new_stream(str(path), batch.schema)
        writer.write_batch(batch)
        rows += len(batch)
        types |= {f: v.type for f, v in cells.items() if f.header or v.null_count < len(v)}  # not a trailing separator
    if writer is None:
        raise InputError(f"{source.name} has a header and no rows that fit it.")
    writer.close()
    return Staged(source.name, source.separator, {f: types[f] for f in source.fields if f in types}, rows, path)


def _stored_name(field: Field) -> str:
    return field.carried_as or field.column or ""


def _blank_as_null(values: pa.Array, field: Field) -> pa.Array:
    if values.type != TEXT:
        return values
    values = pc.utf8_trim_whitespace(values)
    is_blank = pc.equal(pc.binary_length(values), 0)
    if field.column:  # R's mark for a missing value
        is_blank = pc.or_(is_blank, pc.equal(values, "NA"))
    return pc.if_else(is_blank, None, values) if is_blank.true_count else values


def _faults(cells: Cells) -> Iterator[tuple[str, pa.Array]]:
    texts = {field: values for field, values in cells.items() if values.type == TEXT}
    for field, values in texts.items():
        if (pc.max(pc.binary_length(values)).as_py() or 0) > MAX_CELL_CHARACTERS:
            reason = f"the {field.header} cell is over {MAX_CELL_CHARACTERS:,} characters"
            yield reason, pc.greater(pc.utf8_length(values), MAX_CELL_CHARACTERS)
    if repeats := [pc.equal(values, field.header) for field, values in texts.items() if field.column]:
        yield "the row repeats the header", reduce(pc.and_, repeats)
    if len(cells) > 1 and texts:
        label, *_ = texts
        words = [v for f, v in texts.items() if f != label and f.column in ("name", "description", "brand", "category")]
        is_total = pc.match_substring_regex(texts[label], r"^(grand |sub)?totals?:?$", ignore_case=True)
        yield "the row is a total", reduce(pc.and_, map(pc.is_null, words), is_total)
    wording = [values for field, values in cells.items() if field.column in ("name", "description")]
    yield "no name and no description", reduce(pc.and_, map(pc.is_null, wording))
