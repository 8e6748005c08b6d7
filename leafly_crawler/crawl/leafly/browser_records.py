"""Which pages need the browser, and the strain in what they requested. A replay runs this without a browser."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import cached_property

import pyarrow as pa

from leafly_crawler.crawl.details.stage import Stage
from leafly_crawler.crawl.details.values import Row, row_key
from leafly_crawler.crawl.entries import Detail
from leafly_crawler.crawl.leafly.details import lacks_strain
from leafly_crawler.crawl.ledger import Ledger
from leafly_crawler.fetch.failures import Missing, PageFailed
from leafly_crawler.sources.leafly.product import Wanted, parse_ajax_strain
from leafly_crawler.sources.pages import Unreadable
from leafly_crawler.storage.archive import Archive, Tag

# A request's Tag.pass_number says when the page made it.
WHILE_LOADING, AFTER_CLICK = 1, 2


def the_strain(bodies: Iterable[bytes], detail: Detail) -> Row:
    """The one strain that some answers describe. If they describe several, none is known to be the product's."""
    item_id, name, variant_ids = detail.about["wanted"]
    strains = []
    for body in bodies:
        with suppress(Unreadable):
            strains.append(parse_ajax_strain(body, Wanted(item_id, name, tuple(variant_ids))))
    names = {strain.get("strain_name") for strain in strains if strain}
    return max(strains, key=len) if len(names) == 1 else {}


class PagesWithoutStrain(Stage):
    name, noun = "browser", "pages in the browser"

    def __init__(self, ledger: Ledger) -> None:
        self._ledger = ledger

    def plan(self, slug: str, listings: pa.Table) -> Iterator[Detail]:
        rows = listings.select(["dispensary_id", "menu_item_id", "category", "strain_slug", "strain_type"]).to_pylist()
        keys = [row_key(self.name, row) or "" for row in rows if lacks_strain(row) and row["category"] != "Accessory"]
        for turn, key in enumerate(dict.fromkeys(keys) if self._has_product_pages else ()):
            if (page := self._ledger.detail("product", key)) and page.outcome != "missing":
                yield Detail(key, page.url, turn, about={"wanted": page.about["wanted"]})

    @cached_property
    def _has_product_pages(self) -> bool:
        return {outcome for _, outcome in self._ledger.detail_outcomes("product")} - {None} != {"missing"}


class ArchivedBrowserPages(PagesWithoutStrain):
    def __init__(self, ledger: Ledger, archive: Archive) -> None:
        super().__init__(ledger)
        self._archive = archive

    async def read(self, detail: Detail, tag: Tag) -> Row:
        for phase in (AFTER_CLICK, WHILE_LOADING):
            answers = map(self._archive.read, self._ledger.places(tag._replace(pass_number=phase)))
            if strain := the_strain((answer.body for answer in answers if answer and answer.status == 200), detail):
                return strain
        if detail.outcome not in ("filled", "nothing_new"):
            reason = detail.reason or "the archive does not show that the visit was finished"
            raise (Missing if detail.outcome == "missing" else PageFailed)(reason)
        return {}
