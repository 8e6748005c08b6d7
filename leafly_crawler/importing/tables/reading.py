"""Users' own tables as listings and stores: the one way into this package."""

from collections.abc import Iterator, Sequence
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc

from leafly_crawler.errors import InputError
from leafly_crawler.importing.tables.conversion import Conversion
from leafly_crawler.importing.tables.headers import STORE_COLUMNS, Headers
from leafly_crawler.importing.tables.identity import ListingIds, as_text
from leafly_crawler.importing.tables.named_stores import Stores
from leafly_crawler.importing.tables.readers import Reader
from leafly_crawler.importing.tables.request import Account, Reject, TableFile, TableOptions
from leafly_crawler.importing.tables.staging import stage
from leafly_crawler.schema.columns import TEXT
from leafly_crawler.schema.listings import LISTINGS


class Tables:
    """Reads every file at once, into `scratch`, which must last until `listings` has been gone through.

    A file that cannot be used gets an account that says why. Only a wrong option raises InputError.
    """

    def __init__(self, files: Sequence[TableFile], options: TableOptions, scratch: Path, reject: Reject) -> None:
        self.accounts: list[Account] = []
        self.notes: list[str] = []
        self.how_read: list[str] = []
        self._tables: list[Conversion] = []
        headers = Headers(options.columns)
        reader = Reader(headers, options.encoding, options.sheet, reject, self.notes.append)
        for number, file in enumerate(files):
            try:
                sources = enumerate(reader.sources(file.path))
                staged = [stage(source, scratch / f"table-{number}-{n}.arrow", reject) for n, source in sources]
                self._tables += [Conversion(each, options.decimal, self.notes.append) for each in staged if each.rows]
                self.accounts.append(Account(file.name, "read", "table", sum(each.rows for each in staged)))
            except (InputError, pa.ArrowException) as error:
                self.accounts.append(Account(file.name, "refused", str(error)))
        if self._tables:
            headers.check_chosen_were_found([field.header for table in self._tables for field in table.staged.types])
        self.headers = {
            t.staged.name: {f.header: f.carried_as or f.column for f in t.staged.types} for t in self._tables
        }
        self.schema = _schema(self._tables)
        self._ids, self._stores = ListingIds(self._tables, self.notes.append), Stores(self._tables)
        self.stores = self._stores.table()

    def listings(self) -> Iterator[pa.Table]:
        for columns in (columns for table in self._tables for columns in table.batches()):
            columns["listing_id"] = self._ids.of(columns)
            absent = pa.nulls(len(columns["listing_id"]), TEXT)
            columns["dispensary_id"] = self._stores.ids(columns) or absent
            columns["platform"] = pc.coalesce(columns.get("platform", absent), "table")
            origin = pc.if_else(columns.get("description", absent).is_valid(), "file", absent)
            columns["description_origin"] = pc.coalesce(columns.get("description_origin", absent), origin)
            arrays = [columns[c.name] if c.name in columns else pa.nulls(len(absent), c.type) for c in self.schema]
            typed = [a if a.type == c.type else as_text(a) for a, c in zip(arrays, self.schema, strict=True)]
            yield pa.table(typed, schema=self.schema)


def _schema(tables: list[Conversion]) -> pa.Schema:
    """A listing's columns, then the files' own. One that files hold in different types becomes text."""
    extras = {name: kind for name, kind in STORE_COLUMNS.items() if any(table.staged.field(name) for table in tables)}
    for table in tables:
        extras |= {name: kind if extras.get(name, kind) == kind else TEXT for name, kind in table.extra_types.items()}
    return pa.schema([*LISTINGS.arrow, *extras.items()])
