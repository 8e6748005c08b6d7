"""A run's stores, ready for matching."""

from dataclasses import dataclass
from datetime import date, datetime
from typing import Any

import pyarrow.compute as pc
import pyarrow.parquet as pq

from leafly_crawler.errors import InputError
from leafly_crawler.schema.dispensaries import DISPENSARIES
from leafly_crawler.storage.manifest import now
from leafly_crawler.storage.run import Run
from leafly_crawler.study.coverage.sites import Site, make_site


@dataclass(frozen=True)
class Store:
    row: dict[str, Any]  # of dispensaries
    has_listings: bool
    site: Site


def read_stores(run: Run) -> list[Store]:
    """Those with listings first, so that of two pages for one shop, the one with the menu is matched."""
    rows = run.open(DISPENSARIES).read().to_pylist()
    if not rows:
        raise InputError(
            f"{run.path} names no stores, so there is nothing to match. A table of your own needs a column for the "
            "store's name, and its address if you have it."
        )
    listing = set(pc.unique(pq.read_table(run.table("products"), columns=["dispensary_id"])[0]).to_pylist())
    stores = [Store(row, row["dispensary_id"] in listing, _site(row)) for row in rows]
    return sorted(stores, key=lambda store: (not store.has_listings, store.row["dispensary_id"]))


def collected_on(run: Run) -> date:
    """The day on which the last listing was read, or else the run was made."""
    latest = pc.max(pq.read_table(run.table("products"), columns=["fetched_at"])[0]).as_py()
    time: datetime = latest or datetime.fromisoformat(run.read_manifest().started_at or now())
    return time.date()


def _site(row: dict[str, Any]) -> Site:
    number, address, city, state, zip_code, market = (
        row[name] or "" for name in ("license_number", "address", "city", "state", "zip", "license_type")
    )
    point = None if None in (row["latitude"], row["longitude"]) else (row["latitude"], row["longitude"])
    return make_site([row["name"] or ""], number, address, city, state, zip_code, point, market)
