"""Reading a place's directory of stores until it can be believed."""

from contextlib import suppress
from dataclasses import replace
from functools import partial

from leafly_crawler.crawl.entries import ASKINGS, UNCONFIRMED, Directory
from leafly_crawler.crawl.leafly.found_stores import FoundStores
from leafly_crawler.crawl.leafly.requests import page_request
from leafly_crawler.crawl.paging import PASSES, WAVE, Page, Pass, read_pass
from leafly_crawler.crawl.scope import Scope
from leafly_crawler.fetch.failures import Disallowed, Drifted, Missing, PageFailed, Stop
from leafly_crawler.fetch.fetching import Pages
from leafly_crawler.schema.dispensaries import Dispensary
from leafly_crawler.sources.leafly.store_pages import DirectoryPage, parse_directory, parse_store
from leafly_crawler.sources.leafly.urls import directory_url
from leafly_crawler.storage.archive import Answer, Tag

MAX_UNPLACED = 100  # more stores than this without a place is a redesign, and not worth a request each


async def read_directory(pages: Pages, scope: Scope, tag: Tag) -> Directory:
    """Unlike a menu's, a directory's passes are pooled: a store that has since closed is found to be gone."""
    found, shortfall, doubts = FoundStores(scope), None, 0

    def has_enough(seen: Pass[DirectoryPage]) -> bool:
        return found.has_enough(seen.pages)

    for number in range(1, PASSES + ASKINGS):
        tag = tag._replace(pass_number=number)
        try:
            seen = await read_pass(partial(_read_page, pages, scope, tag), has_enough, 1 if scope.max_stores else WAVE)
            found.pages += seen.pages
            if found.has_enough() or found.meets_city_counts:
                shortfall = None
                break
            shortfall = UNCONFIRMED if _adds_up(seen) else seen.shortfall("results")
            is_whole = _adds_up(seen) and (seen.is_whole or await _ends_there(pages, scope, tag, seen))
        except PageFailed as failure:
            if not found.pages:
                raise _stop(failure) from None
            break
        if isinstance(seen.failure, Drifted):
            raise _stop(seen.failure)
        if is_whole and (seen.keys or not found.stores):
            doubts += 1
            if not found.is_doubtful or doubts == ASKINGS:
                shortfall = None
                break
            await pages.let_time_pass(scope.base_url)
        elif seen.failure or number - doubts >= PASSES:
            break
    unread = await _place_by_own_pages(pages, found, tag)
    directory = found.directory()
    return replace(directory, shortfall=unread or directory.shortfall or shortfall, reading=tag.reading)


async def _ends_there(pages: Pages, scope: Scope, tag: Tag, seen: Pass[DirectoryPage]) -> bool:
    """Where paid places make up the total, they may be standing in for the stores of a page that came empty."""
    for asking in range(1, ASKINGS if seen.barren else 1):
        await pages.let_time_pass(scope.base_url)
        again = tag._replace(pass_number=100 * asking + tag.pass_number)  # so that each has its own archived answer
        for number in seen.barren:
            with suppress(Missing):
                if not seen.keys.issuperset((await _read_page(pages, scope, again, number)).keys):
                    return False
    return True


async def _place_by_own_pages(pages: Pages, found: FoundStores, tag: Tag) -> str | None:
    """Add the place of each store that the directory gives none for. Returns why one could not be placed."""
    base_url, unplaced = found.scope.base_url, found.unplaced
    if len(unplaced) > MAX_UNPLACED:
        return f"it does not say where {len(unplaced):,} stores are"

    def parse(store: Dispensary, got: Answer) -> Dispensary:
        return parse_store(got.body, base_url, store.slug or "", got.fetched_at, store)[0]

    placed, unread = DirectoryPage(0, [], [], {}, set()), None
    for number in range(1, ASKINGS + 1):
        missing = []
        for store in unplaced:
            request = page_request(base_url, store.url or "", tag._replace(pass_number=number))
            try:
                placed.stores.append(await pages.get(request, partial(parse, store)))
                placed.notes.add("a store without a state or city, for which its own page was read")
            except Missing:
                missing.append(store)
            except PageFailed as failure:
                unread = f"it does not say where {store.slug} is, and {failure}"
        if (unplaced := missing) and number < ASKINGS:
            await pages.let_time_pass(base_url)
    found.pages.append(placed)
    return unread


async def _read_page(pages: Pages, scope: Scope, tag: Tag, number: int) -> Page[DirectoryPage]:
    url = directory_url(scope.base_url, scope.state or "", scope.city, number)
    request = page_request(scope.base_url, url, tag)
    page = await pages.get(request, lambda got: parse_directory(got.body, scope.base_url, url, got.fetched_at))
    keys = [store.dispensary_id for store in page.stores if not store.is_sponsored]
    keys += [reject.dispensary_id or f"{reject.record}" for reject in page.rejects]
    return Page(page, page.total, keys, extras=sum(bool(store.is_sponsored) for store in page.stores))


def _stop(failure: PageFailed) -> Stop:
    status = "drifted" if isinstance(failure, Drifted) else "blocked" if isinstance(failure, Disallowed) else "failed"
    hint = " Check the spelling of the place." if isinstance(failure, Missing) else ""
    return Stop(status, f"The directory of stores could not be read: {failure}.{hint}")


def _adds_up(seen: Pass[DirectoryPage]) -> bool:
    """The total may or may not count paid places. Where it must, one could hide a missed store, but not its repeat."""
    by_page = [[store.dispensary_id for store in page.stores if store.is_sponsored] for page in seen.pages]
    paid = set[str]().union(*by_page)
    before_the_end = by_page[: len(seen.totals)]  # a page past the end may still show paid places
    counted = len(paid - seen.keys), len(paid), sum(map(len, by_page)), sum(map(len, before_the_end))
    with_paid = [len(seen.keys) + number for number in counted]
    return seen.is_whole or (seen.is_steady and seen.total in with_paid and not seen.has_repeats and not seen.failure)
