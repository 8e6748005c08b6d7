"""Which stores are in scope: from a place's listing, or from the user's own list."""

import dataclasses
from collections import Counter
from functools import partial

import orjson

from leafly_crawler.crawl.entries import ListedStores
from leafly_crawler.crawl.paging import PASSES, WAVE, Page, Pass, read_pass
from leafly_crawler.crawl.scope import Scope
from leafly_crawler.fetch.failures import Disallowed, Drifted, Missing, PageFailed, Stop
from leafly_crawler.fetch.fetching import Pages
from leafly_crawler.schema.dispensaries import Dispensary
from leafly_crawler.schema.places import slugify
from leafly_crawler.schema.rejects import Reject
from leafly_crawler.sources.leafly.store_pages import ListingPage, parse_listing, parse_store
from leafly_crawler.sources.leafly.urls import listing_url, store_url
from leafly_crawler.storage.archive import Answer, Tag

MAX_UNPLACED = 100  # more stores than this without a place is a redesign, and not worth a request each


def own_stores(scope: Scope, refused: list[tuple[int, str, str]]) -> ListedStores:
    """Until its page is read, a store's slug stands in for its id and name."""
    stores = [
        Dispensary(slug, slug, slug, menu_status="pending", url=store_url(scope.base_url, slug))
        for slug in scope.stores or []
    ]
    rejects = [
        Reject("crawl", "dispensary", why, source=f"store list, line {line}", record=orjson.dumps(text).decode())
        for line, text, why in refused
    ]
    notes = [f"Line {line} of the store list was refused, {why}: {text[:80]!r}." for line, text, why in refused[:20]]
    if len(refused) > len(notes):
        notes.append(f"Lines refused in all, each in raw/rejects: {len(refused):,}.")
    return ListedStores(stores, rejects, notes=notes)


async def read_listing(pages: Pages, scope: Scope, reading: str) -> ListedStores:
    """Unlike a menu's, a listing's passes are pooled: a store that has since closed is found to be gone."""
    pooled: list[ListingPage] = []

    def has_enough(more: list[ListingPage]) -> bool:
        if scope.max_stores is None:
            return False
        return sum(s.menu_status != "no_menu" for s in _in_place([*pooled, *more], scope)) >= scope.max_stores

    shortfall = None
    for number in range(1, PASSES + 1):
        read_page = partial(_read_page, pages, scope, Tag("listing", reading, number))
        try:
            seen = await read_pass(read_page, lambda seen: has_enough(seen.pages), 1 if scope.max_stores else WAVE)
        except PageFailed as failure:
            if not pooled:
                raise _stop(failure) from None
            break
        pooled += seen.pages
        if _adds_up(seen) or has_enough([]) or _meets_city_counts(pooled, scope):
            shortfall = None
            break
        if isinstance(seen.failure, Drifted):
            raise _stop(seen.failure)
        shortfall = seen.shortfall("results")
        if seen.failure:
            break
    placed, unread = await _place_by_own_pages(pages, scope, Tag("listing", reading), _distinct(pooled))
    return dataclasses.replace(_store_list([*pooled, placed], scope), shortfall=shortfall or unread, reading=reading)


async def _place_by_own_pages(
    pages: Pages, scope: Scope, tag: Tag, listed: list[Dispensary]
) -> tuple[ListingPage, str | None]:
    """Stores that the listing gives no place for, as their own pages have them; and why one could not be read."""

    def parse(store: Dispensary, got: Answer) -> Dispensary:
        return parse_store(got.body, scope.base_url, store.slug or "", got.fetched_at, store)[0]

    unplaced = [store for store in listed if _lacks_place(store, scope)]
    placed, unread = ListingPage(0, [], [], {}, set()), None
    for store in unplaced if len(unplaced) <= MAX_UNPLACED else []:
        try:
            placed.stores.append(await pages.get(store.url or "", tag, partial(parse, store)))
            placed.notes.add("a store without a state or city, for which its own page was read")
        except Missing:
            continue
        except PageFailed as failure:
            unread = f"it does not say where {store.slug} is, and {failure}"
    return placed, unread


def _lacks_place(store: Dispensary, scope: Scope) -> bool:
    return store.state is None or bool(scope.city and store.state == scope.state and store.city is None)


async def _read_page(pages: Pages, scope: Scope, tag: Tag, number: int) -> Page[ListingPage]:
    url = listing_url(scope.base_url, scope.state or "", scope.city, number)
    page = await pages.get(url, tag, lambda got: parse_listing(got.body, scope.base_url, url, got.fetched_at))
    keys = [store.dispensary_id for store in page.stores if not store.is_sponsored]
    keys += [reject.dispensary_id or f"{reject.record}" for reject in page.rejects]
    return Page(page, page.total, keys, extras=sum(bool(store.is_sponsored) for store in page.stores))


def _stop(failure: PageFailed) -> Stop:
    status = "drifted" if isinstance(failure, Drifted) else "blocked" if isinstance(failure, Disallowed) else "failed"
    hint = " Check the spelling of the place." if isinstance(failure, Missing) else ""
    return Stop(status, f"The listing could not be read: {failure}.{hint}")


def _adds_up(seen: Pass[ListingPage]) -> bool:
    """The total may or may not count paid places. Where it must, one could hide a missed store, but not its repeat."""
    by_page = [[store.dispensary_id for store in page.stores if store.is_sponsored] for page in seen.pages]
    paid = set[str]().union(*by_page)
    before_the_end = by_page[: len(seen.totals)]  # a page past the end may still show paid places
    counted = len(paid - seen.keys), len(paid), sum(map(len, by_page)), sum(map(len, before_the_end))
    with_paid = [len(seen.keys) + number for number in counted]
    return seen.is_whole or (seen.is_steady and seen.total in with_paid and not seen.has_repeats and not seen.failure)


def _meets_city_counts(pages: list[ListingPage], scope: Scope) -> bool:
    """Only if every city in scope has a count, which a state's list of its main cities would not satisfy."""
    found, expected = _by_city(pages, scope)
    return bool(found) and found == expected


def _by_city(pages: list[ListingPage], scope: Scope) -> tuple[Counter[str], Counter[str]]:
    """The stores found in each city, and the site's own counts."""
    expected = Counter[str]()
    for (state, city), number in pages[0].city_counts.items():
        if state == scope.state and scope.city in (None, slugify(city)):
            expected[slugify(city)] += number
    return Counter(slugify(store.city or "") for store in _in_place(pages, scope)), expected


def _distinct(pages: list[ListingPage]) -> list[Dispensary]:
    """Each store once, from the entry that says most: a paid place may hold less than the organic one."""
    entries: dict[str, list[Dispensary]] = {}
    for store in (store for page in pages for store in page.stores):
        entries.setdefault(store.dispensary_id, []).append(store)
    return [
        dataclasses.replace(
            max(same, key=lambda store: (bool(store.state), bool(store.city), not store.is_sponsored)),
            is_sponsored=any(store.is_sponsored for store in same),
        )
        for same in entries.values()
    ]


def _in_place(pages: list[ListingPage], scope: Scope) -> list[Dispensary]:
    return [s for s in _distinct(pages) if s.state == scope.state and scope.city in (None, slugify(s.city or ""))]


def _store_list(pages: list[ListingPage], scope: Scope) -> ListedStores:
    listed, stores = _distinct(pages), _in_place(pages, scope)
    rejects = list({reject.record: reject for page in pages for reject in page.rejects}.values())
    for store in listed:
        if _lacks_place(store, scope):
            reason = f"address.{'city' if store.state else 'state'} is missing"
            record = orjson.dumps(store).decode()
            rejects.append(Reject("crawl", "dispensary", reason, store.dispensary_id, None, store.url, record))
    if rejects and not stores and len(rejects) >= len(listed):
        raise Stop("drifted", f"No store of the listing could be read: {rejects[0].reason}.")
    notes = [f"In the listing: {note}." for note in sorted(set().union(*(page.notes for page in pages)))]
    if rejects:
        notes.append(f"Listed stores set aside in raw/rejects, unread: {len(rejects):,}. First: {rejects[0].reason}.")
    found, expected = _by_city(pages, scope)
    if scope.max_stores is None and (short := (expected - found).total()):
        notes.append(f"The site's counts by city hold {short:,} more stores than its listing showed.")
    if not stores:
        notes.append(f"None of the {len(listed):,} stores of the listing is in the place asked for.")
    stores.sort(key=lambda store: store.menu_status == "no_menu")  # a limited crawl is for trying out menus
    return ListedStores(stores[: scope.max_stores], rejects, notes=notes)
