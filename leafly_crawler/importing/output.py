"""The raw/ that an import writes, from the rows of tables and of saved menus, and the count of what it holds."""

import json
from collections import Counter
from concurrent.futures import Future, ThreadPoolExecutor
from datetime import datetime
from itertools import chain
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from leafly_crawler.importing.menus.listings import SavedMenus
from leafly_crawler.importing.stated_values import StatedValues
from leafly_crawler.importing.tables.reader import PLATFORM, UserTables
from leafly_crawler.schema.arrays import no_values, with_columns
from leafly_crawler.schema.dispensaries import DISPENSARIES
from leafly_crawler.schema.rejects import REJECTS, Reject
from leafly_crawler.storage.manifest import ImportCounts, ImportManifest, Problem
from leafly_crawler.storage.parts import to_table
from leafly_crawler.storage.run import Run

PART_ROWS = 32_768
PART_BYTES = 2**26
KEPT_CHARACTERS = 2_000

_SELDOM_REPEATED = ("listing_id", "name", "description")
_IN_A_PROBLEM = ("dispensary_id", "slug", "menu_status", "items_expected", "items_found")


class _Parts:
    """Each part is written by a second thread while the next is gathered."""

    def __init__(self, folder: Path, schema: pa.Schema) -> None:
        folder.mkdir(parents=True)
        self.rows = 0
        self._folder, self._schema, self._written = folder, schema, 0
        self._writer = ThreadPoolExecutor(1)
        self._writing: Future[None] | None = None
        self._start_part()

    def add(self, rows: pa.Table) -> None:
        self.rows += len(rows)
        self._waiting.append(rows)
        self._waiting_rows += len(rows)
        self._waiting_bytes += rows.nbytes
        if self._waiting_rows >= PART_ROWS or self._waiting_bytes >= PART_BYTES:
            self._write()

    def close(self) -> None:
        if self._waiting_rows or not self._written:
            self._write()
        self._wait()
        self._writer.shutdown()

    def _wait(self) -> None:
        if self._writing:
            self._writing.result()

    def _start_part(self) -> None:
        self._waiting, self._waiting_rows, self._waiting_bytes = [self._schema.empty_table()], 0, 0

    def _write(self) -> None:
        path = self._folder / f"part-{self._written:05}.parquet"
        repeating = [name for name in self._schema.names if name not in _SELDOM_REPEATED]
        rows = pa.concat_tables(self._waiting)
        empty = [name for name in self._schema.names if rows[name].null_count == len(rows)]  # so readers can skip them
        self._wait()
        self._writing = self._writer.submit(
            pq.write_table, rows, path, write_statistics=empty, use_dictionary=repeating
        )
        self._written += 1
        self._start_part()


class Rejects:
    def __init__(self, folder: Path) -> None:
        self.count = 0
        self.first = ""
        self._parts = _Parts(folder, REJECTS.arrow)
        self._waiting: list[Reject] = []

    def add(self, source: str, row: int, reason: str, record: object) -> None:
        where = f"{source}, row {row}"
        record = _shortened(record)
        text = json.dumps(record, ensure_ascii=False, default=str)
        own_id = record.get("listing_id") if isinstance(record, dict) else None
        self._waiting.append(Reject("import", "listing", reason, None, own_id, where, text))
        self.count += 1
        self.first = self.first or f"{where}: {reason}"
        if len(self._waiting) >= PART_ROWS:
            self._flush()

    def add_table(self, rejects: pa.Table) -> None:
        self._parts.add(rejects.select(REJECTS.names))
        self.count += len(rejects)
        if len(rejects) and not self.first:
            self.first = f"{rejects['source'][0]}: {rejects['reason'][0]}"

    def close(self) -> None:
        self._flush()
        self._parts.close()

    def _flush(self) -> None:
        self._parts.add(to_table(REJECTS, self._waiting))
        self._waiting = []


def _shortened(value: object) -> object:
    match value:
        case str() if len(value) > KEPT_CHARACTERS:
            return value[:KEPT_CHARACTERS] + "…"
        case list():
            return list(map(_shortened, value))
        case dict():
            return {key: _shortened(cell) for key, cell in value.items()}
        case _:
            return value


def write(tables: UserTables, menus: SavedMenus, stated: StatedValues, rejects: Rejects, draft: Run) -> ImportManifest:
    """Returns a manifest that so far says only what the rows hold."""
    extras = [(column.name, column.type) for column in menus.extra_columns if column.name not in tables.schema.names]
    if "menu_status" in stated.values and "menu_status" not in tables.schema.names:
        extras.append(("menu_status", pa.string()))
    products = _Products(draft, pa.schema([*tables.schema, *extras]), stated)
    saved_stores = menus.stores()
    namesakes = _Namesakes(saved_stores, tables.stores)
    for rows in chain(map(namesakes.listings, tables.listings()), menus.listings(rejects.add_table)):
        products.add(rows)
    products.parts.close()
    rejects.close()
    stores = pa.concat_tables([saved_stores, namesakes.stores()])
    if products.has_stated_store and stated.store not in stores["dispensary_id"].to_pylist():
        own = [{"dispensary_id": stated.store, "menu_status": "imported"}]
        stores = pa.concat_tables([stores, pa.Table.from_pylist(own, DISPENSARIES.arrow)])
    stores = stated.stores(stores)
    stores = with_columns(stores, {"name": pc.coalesce(stores["name"], stores["dispensary_id"])})
    parts = _Parts(draft.raw_dispensaries, DISPENSARIES.arrow)
    parts.add(stores)
    parts.close()
    counts = ImportCounts(
        rows_fetched=products.parts.rows + rejects.count, rows_rejected=rejects.count, rows_undated=products.undated
    )
    return ImportManifest(
        counts=counts.with_stores(stores["menu_status"].to_pylist()),
        platforms=dict(products.platforms.most_common()),
        currencies={code or "unstated": rows for code, rows in products.currencies.most_common()},
        collected_from=min(products.times).isoformat() if products.times else None,
        collected_to=max(products.times).isoformat() if products.times else None,
        problems=[
            Problem(
                **{name: store[name] for name in _IN_A_PROBLEM},
                reason=store["menu_status_reason"] or "its table says so",
            )
            for store in stores.filter(pc.equal(stores["menu_status"], "incomplete")).to_pylist()
        ],
    )


class _Products:
    def __init__(self, draft: Run, schema: pa.Schema, stated: StatedValues) -> None:
        self.parts = _Parts(draft.raw_products, schema)
        self.platforms: Counter[str] = Counter()
        self.currencies: Counter[str | None] = Counter()
        self.times: list[datetime] = []
        self.undated = 0
        self.has_stated_store = False
        self._schema, self._stated = schema, stated

    def add(self, rows: pa.Table) -> None:
        present, empty = set(rows.column_names), no_values(len(rows))
        columns = [rows[c.name] if c.name in present else empty(c.type) for c in self._schema]
        self.has_stated_store |= bool(self._stated.store and rows["dispensary_id"].null_count)
        rows = self._stated.listings(pa.table(columns, schema=self._schema))
        for counter, name in ((self.platforms, "platform"), (self.currencies, "currency")):
            counter.update({entry["values"]: entry["counts"] for entry in pc.value_counts(rows[name]).to_pylist()})
        self.times += filter(None, pc.min_max(rows["fetched_at"]).as_py().values())
        self.undated += rows["fetched_at"].null_count
        self.parts.add(rows)


class _Namesakes:
    """Stores of tables that have the id of a saved store. Only rows that name that store's platform are its own."""

    def __init__(self, saved: pa.Table, of_tables: pa.Table) -> None:
        self._stores = of_tables
        ids = of_tables["dispensary_id"].combine_chunks()
        self._shared = ids.filter(pc.is_in(ids, saved["dispensary_id"]))
        self._renamed: set[str] = set()

    def listings(self, rows: pa.Table) -> pa.Table:
        if not len(self._shared):
            return rows
        from leafly_crawler.sources.known import TRAITS  # slow to load, and tables alone need no source

        ids = rows["dispensary_id"]
        is_bare = pc.invert(pc.match_substring(ids, ":"))  # PLATFORM:ID plainly is that platform's store
        is_own = pc.is_in(rows["platform"], pa.array([name for name, each in TRAITS.items() if each.has_bare_ids]))
        is_other = pc.and_not(pc.and_(pc.is_in(ids, self._shared), is_bare), is_own)
        self._renamed.update(ids.filter(is_other).to_pylist())
        return with_columns(rows, {"dispensary_id": pc.if_else(is_other, _prefixed(ids), ids)})

    def stores(self) -> pa.Table:
        ids = self._stores["dispensary_id"]
        is_renamed = pc.is_in(ids, pa.array(self._renamed, pa.string()))
        stores = with_columns(self._stores, {"dispensary_id": pc.if_else(is_renamed, _prefixed(ids), ids)})
        return stores.filter(pc.invert(pc.is_in(stores["dispensary_id"], self._shared)))


def _prefixed(ids: pa.ChunkedArray) -> pa.ChunkedArray:
    return pc.binary_join_element_wise(PLATFORM, ids, ":")
