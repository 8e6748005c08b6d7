"""What the spiders hand to the pipelines: a store with its typed rows, which are kept together or not at all."""

from dataclasses import dataclass, field

from leafly_crawler.crawl.entries import StoreEntry
from leafly_crawler.schema.listings import Listing
from leafly_crawler.schema.rejects import Reject


@dataclass(slots=True)
class StoreItem:
    entry: StoreEntry  # holds the store's own row, a Dispensary
    listings: list[Listing] = field(default_factory=list)
    rejects: list[Reject] = field(default_factory=list)
    # What the site said against earlier evidence, such as "it is gone". The item is kept only once that is repeated.
    surprise: str | None = None
    usual_columns: tuple[str, ...] = ()  # a crawl in which no row has one of these ends with a warning
