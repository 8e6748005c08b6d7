"""Which menus of a wave are whole, so that a listing's absence from one means something."""

import json
from collections.abc import Iterator
from contextlib import suppress

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from leafly_crawler.schema.arrays import distinct_rows
from leafly_crawler.schema.columns import TEXT
from leafly_crawler.study.compare.keys import Keys, Mask, hashed
from leafly_crawler.study.compare.wave import Wave

WHOLE = ("complete", "imported")
NO_TOTAL = "the saved menu in {} states no total, so it may be a first page"
CAPPED = "the menu in {} keeps its length while its listings change, so it may be a first page"
LACKING = "the menu in {} lacks over half of the store's listings of another date, so it may be a first page"
MAY_BE_FIRST_PAGES = (NO_TOTAL, CAPPED, LACKING)
HOW_TO_STATE_WHOLE = "If you know those menus to be whole, import them with --set menu_status=complete."

Suspects = dict[str | None, str]  # stores, each with the sign that its menu is only a page


class Menus:
    def __init__(self, wave: Wave, suspects: Suspects) -> None:
        rows = wave.read(["dispensary_id", "category", "platform", "menu_status", "menu_status_unread"])
        said = distinct_rows(rows)[0].to_pylist() if len(rows) else []
        self.stores = {
            store["dispensary_id"]: store for store in pq.read_table(wave.run.table("dispensaries")).to_pylist()
        }
        if rows["dispensary_id"].null_count:  # an import's rows that name no store count as one menu
            self.stores[None] = {"menu_status": "imported"}
        # What a table's rows say of their menu holds for their own date. The least whole of them is taken.
        for row in sorted(said, key=lambda row: (_status(row) not in WHOLE, _status(row))):
            if _status(row) and row["dispensary_id"] in self.stores:
                self.stores[row["dispensary_id"]]["menu_status"] = _status(row)
        replies = {r["dispensary_id"] for r in said if (r["dispensary_id"] or "").startswith(f"{r['platform']}:")}
        self.doubts = {
            store_id: _doubt(store["menu_status"], wave.manifest.subset is not None, store_id in replies)
            for store_id, store in self.stores.items()
        }
        # Taken to be whole only because nothing says otherwise.
        self.unchecked = {s for s in self.stores if self.is_whole(s) and self.stores[s]["menu_status"] == "imported"}
        self.doubts |= {store_id: sign for store_id, sign in suspects.items() if store_id in self.unchecked}
        # A saved menu that reaches its total may be one category's. It is whole only for the categories that it holds.
        whole = {store_id for store_id, doubt in self.doubts.items() if not doubt}
        narrow = {store_id for store_id in whole if self.stores[store_id].get("menu_status_reason")}
        shelves = [row for row in said if row["dispensary_id"] in narrow]
        self.places = {
            *hashed(pa.array(whole - narrow, TEXT)).tolist(),
            *hashed(
                *(pa.array([row[name] for row in shelves], TEXT) for name in ("dispensary_id", "category"))
            ).tolist(),
        }
        self.rejected = Rejected()
        self.rejected.read(wave)

    def is_whole(self, store_id: str | None) -> bool:
        return store_id in self.doubts and not self.doubts[store_id]

    def why_not_whole(self, keys: Keys, where: str) -> dict[str, Mask]:
        """Each reason, with the listings to which it applies."""
        reasons = [*dict.fromkeys(self.doubts.values()), "the store is not in {}"]
        of_store = np.array([*map(reasons.index, self.doubts.values()), len(reasons) - 1])
        places = pd.Index(hashed(pa.array(list(self.doubts), TEXT))).get_indexer(pd.Index(keys["store"]))
        of_row = of_store[places]
        found = {reason.replace("{}", where): of_row == n for n, reason in enumerate(reasons) if reason}
        return found | {f"the saved menu in {where} holds only other categories": ~within(self.places, keys)}


def within(places: set[int], keys: Keys) -> Mask:
    """The listings whose store, or whose category at their store, is one of these."""
    return np.asarray(pd.Index(keys["store"]).isin(places) | pd.Index(keys["shelf"]).isin(places))


class Rejected:
    """Listings that a run saw and could not use, known by their id or else by a name among their cells."""

    def __init__(self) -> None:
        self.ids: set[int] = set()
        self.names: set[tuple[int | None, int]] = set()

    def read(self, wave: Wave) -> None:
        rejects = pq.read_table(wave.run.table("rejects"), columns=["listing_id", "dispensary_id", "record"])
        self.ids.update(hashed(rejects["listing_id"].drop_null()).tolist())
        cells = [(row["dispensary_id"], text) for row in rejects.to_pylist() for text in _texts(row["record"])]
        stores, texts = (pa.array([cell[part] for cell in cells], TEXT) for part in (0, 1))
        for store_id, store, name in zip(stores, hashed(stores), hashed(pc.utf8_lower(texts)), strict=True):
            self.names.add((int(store) if store_id.is_valid else None, int(name)))

    def add(self, other: "Rejected") -> None:
        self.ids |= other.ids
        self.names |= other.names

    def holds(self, keys: Keys) -> Mask:
        found = np.array(pd.Index(keys["listing"]).isin(self.ids))
        for row in np.flatnonzero(pd.Index(keys["name"]).isin({name for _, name in self.names})):
            found[row] |= any((store, keys["name"][row]) in self.names for store in (None, keys["store"][row]))
        return found


def _status(row: dict[str, object]) -> str:
    return str(row.get("menu_status") or row.get("menu_status_unread") or "").strip().lower()


def _doubt(status: str | None, is_subset: bool, is_saved_reply: bool) -> str | None:
    if is_subset:
        return "{} is a subset, whose menus are not whole"
    if status not in WHOLE:
        return f"the store's menu_status is {status} in {{}}"
    return NO_TOTAL if status == "imported" and is_saved_reply else None


def _texts(record: str | None) -> Iterator[str]:
    with suppress(ValueError, TypeError):
        cells = json.loads(record or "[]")
        cells = cells.values() if isinstance(cells, dict) else cells.split(",") if isinstance(cells, str) else cells
        yield from (" ".join(cell.split()) for cell in cells if isinstance(cell, str) and cell.strip())
