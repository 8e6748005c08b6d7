"""What is known of a run as a whole, for the parts of the page that describe it."""

from collections import Counter
from dataclasses import dataclass
from typing import Any

import pyarrow.parquet as pq

from leafly_crawler.errors import InputError, quoted
from leafly_crawler.publish.report.reading import Products, read_products
from leafly_crawler.publish.report.wording import platform_names
from leafly_crawler.schema.dispensaries import DISPENSARIES
from leafly_crawler.storage.run import Manifest, Run

Record = dict[str, Any]

CUT_BY_SUBSET = "the subset leaves out"  # how a subset's reason for an incomplete menu begins


@dataclass
class Facts:
    run: Run
    manifest: Manifest
    products: Products
    stores: list[Record]  # each with `has_listings`
    shareable: bool

    @property
    def is_import(self) -> bool:
        return self.manifest.get("kind") == "import"

    @property
    def parent(self) -> Manifest:
        """What was recorded of the run that this one is a subset of."""
        return dict((self.manifest.get("subset") or {}).get("parent_records") or {})

    @property
    def statuses(self) -> Counter[str]:
        """From the table and not the manifest's counts, which run ahead of it while a crawl goes on."""
        return Counter(store["menu_status"] or "pending" for store in self.stores)

    @property
    def stores_with_listings(self) -> int:
        return sum(store is not None for store in self.products.listings_at)

    @property
    def states(self) -> list[str]:
        return sorted(self.products.states)

    @property
    def platforms(self) -> str:
        return platform_names(name for name, _ in self.products.platforms.most_common())

    @property
    def pages_unread(self) -> int:
        pages = (self.manifest.get("details") or {}).get("product") or {}
        return int(sum(pages.get(outcome, 0) for outcome in ("left", "failed", "missing")))


def facts_of(run: Run, shareable: bool) -> Facts:
    manifest = run.read_manifest()
    if "process" not in manifest:
        raise InputError(f"{run.path} has not been processed yet. Run: leafly process {quoted(run.path)}")
    products = read_products(run)
    stores = DISPENSARIES.conform(pq.read_table(run.table(DISPENSARIES.name))).to_pylist()
    for store in stores:
        store["has_listings"] = store["dispensary_id"] in products.listings_at
    return Facts(run, manifest, products, stores, shareable)
