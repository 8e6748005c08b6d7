"""What came of reading a shop in one way."""

from dataclasses import dataclass, field
from typing import Literal

from leafly_crawler.fetch.failures import PageFailed
from leafly_crawler.schema.rejects import Reject
from leafly_crawler.sources.reply import Reply
from leafly_crawler.sources.source import Item, Reading


@dataclass
class Catalogue:
    platform: str
    items: list[Item] = field(default_factory=list)
    confirmed_by: Literal["total", "sitemap"] | None = None  # without one of them, it is never whole
    doubt: str = "nothing confirms that no product is missing"  # why neither does
    shortfall: str | None = None  # what shows that products or prices may be missing
    failure: PageFailed | None = None  # what ended the reading early
    total: int | None = None  # of products, where the shop states it
    name: str | None = None
    notes: set[str] = field(default_factory=set)
    pages: dict[str, int] = field(default_factory=dict)  # the sitemap's pages, by what came of them
    lost_pages: list[Reject] = field(default_factory=list)

    @property
    def why_not_whole(self) -> str | None:
        return self.shortfall or (None if self.confirmed_by else self.doubt)


def items_of(reading: Reading, reply: Reply) -> list[Item]:
    """Each row with when and where it was read."""
    items = [item for menu in reading.menus for item in menu.items]
    for item in items:
        for listing in item.listings:
            listing.fetched_at, listing.url = reply.fetched_at, listing.url or reply.url
        for reject in item.rejects:
            reject.stage, reject.source = "crawl", reject.source or reply.url
    return items
