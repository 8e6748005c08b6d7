"""What is known of a run as a whole, for the parts of the page that describe it."""

from collections import Counter
from dataclasses import dataclass
from typing import Any

from leafly_crawler.crawl.plan import Plan
from leafly_crawler.crawl.plans import plan_named
from leafly_crawler.publish.report.reading import Products, read_products
from leafly_crawler.publish.report.wording import platform_names
from leafly_crawler.schema.dispensaries import DISPENSARIES
from leafly_crawler.storage.manifest import CrawlManifest, Findings, ImportManifest, ProcessRecord, RunManifest
from leafly_crawler.storage.run import Run

Record = dict[str, Any]

CUT_BY_SUBSET = "the subset leaves out"  # how a subset's reason for an incomplete menu begins


@dataclass
class Facts:
    run: Run
    manifest: RunManifest
    process: ProcessRecord
    plan: type[Plan] | None  # of a crawl
    products: Products
    stores: list[Record]  # each with `has_listings`
    shareable: bool

    @property
    def is_import(self) -> bool:
        return isinstance(self.manifest, ImportManifest)

    @property
    def parent(self) -> Findings | None:
        """What was recorded of the run that this one is a subset of."""
        return self.manifest.subset.parent_records if self.manifest.subset else None

    @property
    def first_process(self) -> ProcessRecord:
        """The processing that read the rows, which for a subset is its parent's."""
        return (self.parent and self.parent.process) or self.process

    @property
    def has_premises(self) -> bool:
        return self.plan is None or self.plan.has_premises

    @property
    def is_dated(self) -> bool:
        return isinstance(self.manifest, CrawlManifest) or bool(self.manifest.collected_from)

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
        pages = self.manifest.details.get("product") if isinstance(self.manifest, CrawlManifest) else None
        return pages.left + pages.failed + pages.missing if pages else 0


def facts_of(run: Run, shareable: bool) -> Facts:
    manifest, process = run.read_manifest(), run.processing()
    plan = plan_named(manifest.scope.plan) if isinstance(manifest, CrawlManifest) else None
    products = read_products(run)
    stores = run.open(DISPENSARIES).read().to_pylist()
    for store in stores:
        store["has_listings"] = store["dispensary_id"] in products.listings_at
    return Facts(run, manifest, process, plan, products, stores, shareable)
