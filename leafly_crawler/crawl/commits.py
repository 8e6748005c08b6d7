"""What a reading changes in the ledger: its rows are checked, and a doubtful or worse one replaces nothing."""

import math
from collections import Counter
from dataclasses import replace

import orjson

from leafly_crawler.crawl.entries import ASKINGS, Directory, StoreEntry, StoreItem
from leafly_crawler.crawl.ledger import Ledger, MenuParts
from leafly_crawler.crawl.options import Scope
from leafly_crawler.crawl.status import VITAL_COLUMNS
from leafly_crawler.schema.columns import NUMBER
from leafly_crawler.schema.listings import LISTINGS, Listing
from leafly_crawler.schema.rejects import REJECTS, Reject
from leafly_crawler.storage.parts import to_parquet, to_table

# An imported table may lack these, so the schema does not require them. A crawled row may not.
_REQUIRED = ("listing_id", "dispensary_id", "menu_item_id", "name", "url", "fetched_at")
_NUMBERS = tuple(column.name for column in LISTINGS.columns if column.type == NUMBER)


def validated(item: StoreItem) -> StoreItem:
    """Rows that break the table's rules become rejects."""
    checked = replace(item, listings=[], rejects=list(item.rejects))
    ids = set[str]()
    for row in item.listings:
        if fault := _fault(row, (*_REQUIRED, *item.required_columns), ids):
            record = orjson.dumps(row).decode()
            checked.rejects.append(
                Reject("crawl", "listing", fault, row.dispensary_id, row.listing_id, row.url, record)
            )
        else:
            checked.listings.append(row)
            ids.add(row.listing_id)
    return checked


def _fault(listing: Listing, required: tuple[str, ...], ids: set[str]) -> str | None:
    for name in required:
        if not getattr(listing, name):
            return f"{name} is missing"
    for name in _NUMBERS:
        value = getattr(listing, name)
        if value is not None and not (isinstance(value, int | float) and math.isfinite(value)):
            return f"{name} is not a number"
    return "listing_id is not unique" if listing.listing_id in ids else None


def keep_store(ledger: Ledger, item: StoreItem, askings: float = ASKINGS) -> None:
    """A surprise changes nothing until it is repeated, and a retry that does worse leaves the earlier rows in place."""
    entry = replace(item.entry, doubt=None, times_said=0)
    earlier = ledger.store(item.entry.slug)
    if earlier:
        times = 1 + (earlier.times_said if earlier.doubt == item.surprise else 0)
        earlier = replace(earlier, is_mine=True, reading=entry.reading, doubt=None, times_said=0)
        if item.surprise and times < askings:
            return ledger.save_store(replace(earlier, doubt=item.surprise, times_said=times))
        if earlier.worth > entry.worth:
            if item.surprise and earlier.is_troubled:
                found, expected = earlier.store.items_found, earlier.store.items_expected or "its"
                earlier.store.menu_status_reason = (
                    f"read {found} of {expected} items; now the site says {item.surprise}"
                )
            return ledger.save_store(earlier)
    rows = to_table(LISTINGS, item.listings)
    entry.rows = len(rows)
    entry.rejected = dict(Counter(reject.reason for reject in item.rejects))
    if len(rows):
        entry.absent = [name for name in (*VITAL_COLUMNS, *item.usual_columns) if rows[name].null_count == len(rows)]
    else:
        entry.absent = [name for name in VITAL_COLUMNS if f"{name} is missing" in entry.rejected]
    return ledger.save_store(entry, MenuParts(to_parquet(rows), to_parquet(to_table(REJECTS, item.rejects))))


def without_alias(ledger: Ledger, item: StoreItem) -> StoreItem:
    """A user's list may name one store by an old and a new address. Its menu is read once."""
    holder = ledger.slug_of(item.entry.identity)
    if holder in (None, item.entry.slug):
        return item
    entry = item.entry.with_status("gone", f"another address of {holder}")
    if entry.identity == entry.store.dispensary_id:
        entry.store.dispensary_id = entry.slug
    return StoreItem(replace(entry, about={}), surprise=item.surprise)


def keep_directory(ledger: Ledger, scope: Scope, directory: Directory) -> None:
    """Stores that an earlier reading listed stay listed, and one that lists none does not make up for their gaps."""
    earlier = ledger.directory() or Directory([])
    shortfall = directory.shortfall if directory.stores or not earlier.stores else earlier.shortfall
    stores = {store.dispensary_id: store for store in [*earlier.stores, *directory.stores]}
    directory = replace(directory, stores=list(stores.values())[: scope.max_stores], shortfall=shortfall)
    with ledger.transaction():
        ledger.save_directory(directory)
        for store in directory.stores:
            if store.slug and not ledger.store(store.slug) and not ledger.slug_of(store.dispensary_id):
                ledger.save_store(StoreEntry(store.slug, store, scope.is_mine(store.slug)))
