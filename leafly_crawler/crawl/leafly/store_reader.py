"""Reading one store: its own page, then its menu until one pass is whole."""

from dataclasses import replace
from functools import partial

from leafly_crawler.crawl.entries import StoreEntry
from leafly_crawler.crawl.items import StoreItem
from leafly_crawler.crawl.paging import PASSES, Page, Pass, read_pass
from leafly_crawler.fetch.failures import Drifted, Forbidden, Missing, PageFailed
from leafly_crawler.fetch.fetching import Pages
from leafly_crawler.schema.dispensaries import Dispensary
from leafly_crawler.sources.leafly.menu import MenuPage, parse_menu
from leafly_crawler.sources.leafly.store_pages import parse_store
from leafly_crawler.sources.leafly.urls import menu_url, store_slug, store_url
from leafly_crawler.storage.archive import Answer, Tag


async def read_store_page(pages: Pages, base_url: str, entry: StoreEntry, reading: str) -> StoreEntry:
    slug, known = entry.slug, entry.store
    if entry.is_troubled:
        entry = _with_status(entry, "pending", None)
    listed = entry.store if known.fetched_at else None

    def parse(got: Answer) -> tuple[Dispensary, set[str]]:
        """A store that was renamed keeps its slug, and its url says where it is now."""
        now_at = store_slug(got.url) or slug
        if listed and now_at != slug:
            found, _ = parse_store(got.body, base_url, now_at, got.fetched_at)
            if found.dispensary_id != listed.dispensary_id:
                raise Missing(f"{listed.url} redirects to another store, {now_at}")
        store, notes = parse_store(got.body, base_url, slug, got.fetched_at, listed)
        return replace(store, url=store_url(base_url, now_at)), notes

    try:
        store, notes = await pages.get(store_url(base_url, slug), Tag(f"store/{slug}", reading), parse)
    except PageFailed as failure:
        if known.menu_status == "no_menu" and not isinstance(failure, Missing):
            return replace(entry, notes=["the page of a store without a menu could not be read"])
        return replace(_failed(entry, failure), page_read=isinstance(failure, Missing))
    return replace(entry, store=store, page_read=True, notes=sorted(notes))


async def read_menu(pages: Pages, base_url: str, entry: StoreEntry, reading: str) -> StoreItem:
    """Passes are never pooled, since an item that has sold out would then stand in for one that was missed."""
    entry = replace(entry, reading=reading)
    best: Pass[MenuPage] | None = None
    for number in range(1, PASSES + 1):
        read_page = partial(_read_page, pages, base_url, entry, Tag(f"menu/{entry.slug}", reading, number))
        try:
            seen = await read_pass(read_page, _is_spoilt if number < PASSES else lambda _: False)
        except PageFailed as failure:
            if best is None or isinstance(failure, Missing):
                return StoreItem(_failed(entry, failure))
            best.failure = failure
            break
        if best is None or seen.is_whole or len(seen.keys) >= len(best.keys):
            best = seen
        if seen.is_whole or seen.failure:
            best.failure = seen.failure
            break
    assert best is not None
    return _kept(entry, best)


def set_aside(entry: StoreEntry, reason: str) -> StoreItem:
    return StoreItem(_with_status(entry, "failed", reason))


def _is_spoilt(seen: Pass[MenuPage]) -> bool:
    return not seen.is_steady


async def _read_page(pages: Pages, base_url: str, entry: StoreEntry, tag: Tag, number: int) -> Page[MenuPage]:
    url = menu_url(base_url, store_slug(entry.store.url or "") or entry.slug, number)
    page = await pages.get(url, tag, lambda got: parse_menu(got.body, entry.store, url, got.fetched_at))
    return Page(page, page.total, [item.key for item in page.items])


def _kept(entry: StoreEntry, seen: Pass[MenuPage]) -> StoreItem:
    items = {item.key: item for page in reversed(seen.pages) for item in page.items}
    in_order = [items[key] for key in dict.fromkeys(item.key for page in seen.pages for item in page.items)]
    if seen.is_whole:
        entry = _with_status(entry, "complete" if items else "no_menu", None)
    else:
        entry = _with_status(entry, "incomplete", seen.shortfall("items"), seen.failure)
    entry.store.items_expected, entry.store.items_found = seen.total, len(items)
    entry.menu_pages = len(seen.pages)
    entry.notes = sorted(set(entry.notes).union(*(page.notes for page in seen.pages)))
    listings = [listing for item in in_order for listing in item.listings]
    return StoreItem(entry, listings, [reject for item in in_order for reject in item.rejects])


def _failed(entry: StoreEntry, failure: PageFailed) -> StoreEntry:
    status = "gone" if isinstance(failure, Missing) else "failed"
    return _with_status(entry, status, str(failure), failure)


def _with_status(entry: StoreEntry, status: str, reason: str | None, failure: PageFailed | None = None) -> StoreEntry:
    store: Dispensary = replace(
        entry.store, menu_status=status, menu_status_reason=reason, items_expected=None, items_found=None
    )
    has_drifted, is_forbidden = isinstance(failure, Drifted), isinstance(failure, Forbidden)
    return replace(entry, store=store, has_drifted=has_drifted, is_forbidden=is_forbidden, menu_pages=0)
