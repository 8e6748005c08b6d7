"""Write the rows of tables and of saved menus as one raw/, and count what they hold."""

from collections import Counter
from datetime import datetime
from itertools import chain

import pyarrow as pa
import pyarrow.compute as pc

from leafly_crawler.importing.menus.joining import SavedMenus
from leafly_crawler.importing.output import Parts, Rejects
from leafly_crawler.importing.stated import Stated
from leafly_crawler.importing.tables.reading import Tables
from leafly_crawler.schema.arrays import with_columns
from leafly_crawler.schema.dispensaries import DISPENSARIES
from leafly_crawler.storage.manifest import ImportCounts, ImportManifest, Problem
from leafly_crawler.storage.run import Run

_IN_A_PROBLEM = ("dispensary_id", "slug", "menu_status", "items_expected", "items_found")


def write(tables: Tables, menus: SavedMenus, stated: Stated, rejects: Rejects, draft: Run) -> ImportManifest:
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
    parts = Parts(draft.raw_dispensaries, DISPENSARIES.arrow)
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
    def __init__(self, draft: Run, schema: pa.Schema, stated: Stated) -> None:
        self.parts = Parts(draft.raw_products, schema)
        self.platforms: Counter[str] = Counter()
        self.currencies: Counter[str | None] = Counter()
        self.times: list[datetime] = []
        self.undated = 0
        self.has_stated_store = False
        self._schema, self._stated = schema, stated

    def add(self, rows: pa.Table) -> None:
        present = set(rows.column_names)
        columns = [rows[c.name] if c.name in present else pa.nulls(len(rows), c.type) for c in self._schema]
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
        ids = rows["dispensary_id"]
        is_bare = pc.invert(pc.match_substring(ids, ":"))  # PLATFORM:ID plainly is that platform's store
        is_other = pc.and_(pc.and_(pc.is_in(ids, self._shared), is_bare), pc.not_equal(rows["platform"], "leafly"))
        self._renamed.update(ids.filter(is_other).to_pylist())
        return with_columns(rows, {"dispensary_id": pc.if_else(is_other, _prefixed(ids), ids)})

    def stores(self) -> pa.Table:
        ids = self._stores["dispensary_id"]
        is_renamed = pc.is_in(ids, pa.array(self._renamed, pa.string()))
        stores = with_columns(self._stores, {"dispensary_id": pc.if_else(is_renamed, _prefixed(ids), ids)})
        return stores.filter(pc.invert(pc.is_in(stores["dispensary_id"], self._shared)))


def _prefixed(ids: pa.ChunkedArray) -> pa.ChunkedArray:
    return pc.binary_join_element_wise("table", ids, ":")
