"""Checking what was read, and committing it to the ledger."""

import math
from collections import Counter
from dataclasses import replace

import orjson
from itemadapter import ItemAdapter

from leafly_crawler.crawl.entries import ListedStores, StoreEntry
from leafly_crawler.crawl.items import StoreItem
from leafly_crawler.crawl.ledger import Ledger, MenuParts
from leafly_crawler.crawl.scope import Scope
from leafly_crawler.crawl.tally import USUAL_COLUMNS, VITAL_COLUMNS
from leafly_crawler.schema.columns import NUMBER
from leafly_crawler.schema.listings import LISTINGS, Listing
from leafly_crawler.schema.rejects import REJECTS, Reject
from leafly_crawler.storage.parts import to_parquet, to_table

# An imported table may lack these, so the schema does not require them. A crawled row may not.
_REQUIRED = ("listing_id", "dispensary_id", "menu_item_id", "variant_id", "name", "url", "fetched_at")
_NUMBERS = tuple(column.name for column in LISTINGS.columns if column.type == NUMBER)


def validated(item: StoreItem) -> StoreItem:
    """Rows that break the table's rules become rejects."""
    checked, ids = StoreItem(item.entry, [], list(item.rejects)), set[str]()
    for row in item.listings:
        if fault := _fault(row, ids):
            record = orjson.dumps(row).decode()
            checked.rejects.append(
                Reject("crawl", "listing", fault, row.dispensary_id, row.listing_id, row.url, record)
            )
        else:
            checked.listings.append(row)
            ids.add(row.listing_id)
    return checked


def _fault(listing: Listing, ids: set[str]) -> str | None:
    row = ItemAdapter(listing)
    for name in _REQUIRED:
        if not row[name]:
            return f"{name} is missing"
    for name in _NUMBERS:
        if (value := row[name]) is not None and not (isinstance(value, int | float) and math.isfinite(value)):
            return f"{name} is not a number"
    return "listing_id is not unique" if row["listing_id"] in ids else None


def keep_store(ledger: Ledger, item: StoreItem) -> None:
    """A retry that does worse leaves the earlier rows in place."""
    entry, earlier = item.entry, ledger.store(item.entry.slug)
    if earlier and earlier.merit[:2] > entry.merit[:2]:
        return ledger.save_store(replace(earlier, reading=entry.reading))
    rows = to_table(LISTINGS, item.listings)
    entry.rows, entry.rejected = len(rows), dict(Counter(reject.reason for reject in item.rejects))
    if len(rows):
        entry.absent = [name for name in (*VITAL_COLUMNS, *USUAL_COLUMNS) if rows[name].null_count == len(rows)]
    else:
        entry.absent = [name for name in VITAL_COLUMNS if f"{name} is missing" in entry.rejected]
    return ledger.save_store(entry, MenuParts(to_parquet(rows), to_parquet(to_table(REJECTS, item.rejects))))


def without_alias(ledger: Ledger, entry: StoreEntry) -> StoreEntry:
    """A user's list may name one store by an old and a new slug. Its menu is read once."""
    holder = ledger.slug_of(entry.store.dispensary_id)
    if holder in (None, entry.slug):
        return entry
    reason = f"another address of {holder}"
    return replace(
        entry, store=replace(entry.store, dispensary_id=entry.slug, menu_status="gone", menu_status_reason=reason)
    )


def keep_store_list(ledger: Ledger, scope: Scope, store_list: ListedStores) -> None:
    """Stores that an earlier reading listed stay listed."""
    earlier = ledger.store_list()
    stores = {store.dispensary_id: store for store in [*(earlier.stores if earlier else []), *store_list.stores]}
    store_list = replace(store_list, stores=list(stores.values())[: scope.max_stores])
    with ledger.transaction():
        ledger.note(store_list=store_list)
        for store in store_list.stores:
            if store.slug and not ledger.store(store.slug) and not ledger.slug_of(store.dispensary_id):
                ledger.save_store(StoreEntry(store.slug, store, scope.is_mine(store.slug)))
