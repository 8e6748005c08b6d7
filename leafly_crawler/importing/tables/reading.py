"""Users' own tables as listings and stores: the one way into this package."""

from collections.abc import Iterator, Sequence
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc

from leafly_crawler.importing.tables.choices import Choices
from leafly_crawler.importing.tables.conversion import Conversion
from leafly_crawler.importing.tables.identity import ListingIds, as_text
from leafly_crawler.importing.tables.labels import name_after_files
from leafly_crawler.importing.tables.mapping import Mapper
from leafly_crawler.importing.tables.named_stores import Stores
from leafly_crawler.importing.tables.one_file import FileReading
from leafly_crawler.importing.tables.own_exports import stores_beside
from leafly_crawler.importing.tables.request import Reject, TableFile, TableOptions
from leafly_crawler.importing.tables.summary import how_read
from leafly_crawler.schema.columns import TEXT
from leafly_crawler.schema.listings import LISTINGS


class Tables:
    """Reads every file at once, into `scratch`, which must last until `listings` has been gone through.

    A file that cannot be used gets an account that says why. Only a wrong option raises InputError.
    """

    def __init__(self, files: Sequence[TableFile], options: TableOptions, scratch: Path, reject: Reject) -> None:
        choices = Choices(options)
        mapper = Mapper(choices)
        readings = [FileReading(file, options, choices, mapper, scratch / f"table-{n}") for n, file in enumerate(files)]
        choices.check_all_were_found()
        self.accounts = [reading.account for reading in readings]
        self.notes = list({note: None for reading in readings for note in reading.kept.notes})
        for rejected in (rejected for reading in readings for rejected in reading.kept.rejects):
            reject(*rejected)
        likely = {table: headers for reading in readings for table, headers in reading.kept.tables.items()}
        self._tables = list(likely)
        name_after_files(self._tables, options.stated, self.notes.append)
        self.how_read = how_read(self._tables, likely, options.stated)
        self.headers: dict[str, dict[str, str | None]] = {}
        for table in self._tables:
            read_as = {f.header: f.carried_as if f.fills_gaps else f.column or f.carried_as for f in table.staged.types}
            self.headers.setdefault(table.name, {}).update(read_as)
        self.schema = _schema(self._tables)
        self._stores = Stores(self._tables, self.notes.append)
        self._ids = ListingIds(self._tables, self.notes.append)
        own = {(r.file.path, bool(t.staged.grid.sheet)) for r in readings for t in r.kept.tables if t.is_own_export}
        self.stores = self._stores.table(
            [s for path, book in sorted(own) for s in stores_beside(path, is_workbook=book)]
        )

    def listings(self) -> Iterator[pa.Table]:
        for table in self._tables:
            for columns in table.batches():
                columns["listing_id"] = self._ids.of(columns, table)
                absent = pa.nulls(len(columns["listing_id"]), TEXT)
                columns["dispensary_id"] = self._stores.ids(columns) or absent
                columns["platform"] = pc.coalesce(columns.get("platform", absent), "table")
                columns.setdefault("source_file", pa.repeat(table.source_file, len(absent)))
                origin = pc.if_else(columns.get("description", absent).is_valid(), "file", absent)
                columns["description_origin"] = pc.coalesce(columns.get("description_origin", absent), origin)
                arrays = [columns[c.name] if c.name in columns else pa.nulls(len(absent), c.type) for c in self.schema]
                typed = [a if a.type == c.type else as_text(a) for a, c in zip(arrays, self.schema, strict=True)]
                yield pa.table(typed, schema=self.schema)


def _schema(tables: list[Conversion]) -> pa.Schema:
    """A listing's columns, then the files' own. One that files hold in different types becomes text."""
    extras: dict[str, pa.DataType] = {}
    for table in tables:
        extras |= {name: kind if extras.get(name, kind) == kind else TEXT for name, kind in table.extra_types.items()}
    return pa.schema([*LISTINGS.arrow, *((name, kind) for name, kind in extras.items() if name not in LISTINGS.names)])
