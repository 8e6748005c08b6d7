"""What is remembered of each saved page of a menu while its rows wait on disk."""

from array import array
from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import datetime, timedelta

from leafly_crawler.sources.source import Item

# Pages further apart are of different captures. It is under a day, so that daily captures are never joined.
LONGEST_CAPTURE = timedelta(hours=20)


@dataclass(slots=True, eq=False)
class Page:
    file: str
    platform: str
    store_id: str | None
    store_slug: str | None = None
    store_path: tuple[str, ...] = ()  # what names the store if the reply does not
    time: datetime | None = None
    named_day: datetime | None = None  # the date in the file's name
    total: int | None = None
    selection: str | None = None
    number: int | None = None
    has_request: bool = False  # so that no selection means that none was asked for
    # Items are held as hashes, at 8 bytes each.
    items: "array[int]" = field(default_factory=lambda: array("q"))
    prices: "array[int]" = field(default_factory=lambda: array("q"))
    stubs: "array[int]" = field(default_factory=lambda: array("q"))
    categories: set[str | None] = field(default_factory=set)
    currencies: set[str | None] = field(default_factory=set)

    @property
    def when(self) -> datetime | None:
        return self.time or self.named_day

    @property
    def is_empty(self) -> bool:
        return not (self.items or self.stubs or self.currencies)

    @property
    def category(self) -> str | None:
        """The one category of all its items, if there is one."""
        return next(iter(self.categories)) if len(self.categories) == 1 else None

    def add(self, item: Item) -> None:
        if item.is_stub:
            self.stubs.append(hash(item.key))
        elif not item.is_supplement:
            self.items.append(hash(item.key))
            self.prices.append(hash(frozenset((row.variant_id, row.price, row.sale_price) for row in item.listings)))
            self.categories.update(row.category for row in item.listings)
        self.currencies.update(row.currency for row in item.listings)

    def is_continued_by(self, other: "Page") -> bool:
        """Lines of bare items are one page, so that a long file of them costs no more memory than its replies would."""
        same = ("file", "platform", "store_id", "store_slug", "store_path", "selection")
        if (
            self.total is not None
            or other.total is not None
            or any(getattr(self, n) != getattr(other, n) for n in same)
        ):
            return False
        return abs(self.time - other.time) < timedelta(hours=1) if self.time and other.time else self.time == other.time


def newest_capture(pages: list[Page]) -> list[Page]:
    """Of one store's pages, those of its latest capture, and those with no date. A page past the end is no capture."""
    newest = max((page.when for page in pages if page.when and (page.items or page.total == 0)), default=None)
    return [page for page in pages if not (newest and page.when) or newest - page.when < LONGEST_CAPTURE]


def captures(pages: list[Page]) -> Iterator[list[Page]]:
    """One store's pages, capture by capture, the newest first."""
    while True:
        yield (capture := newest_capture(pages))
        taken = set(capture)
        pages = [page for page in pages if page not in taken]
        if not any(page.items or page.total == 0 for page in pages):
            return
