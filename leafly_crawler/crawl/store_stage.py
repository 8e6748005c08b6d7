"""The first two stages of a crawl: the list of stores, then each store's page and menu."""

import math
from collections.abc import Awaitable, Callable
from dataclasses import replace

import orjson

from leafly_crawler.crawl.committing import keep_store, keep_store_list, without_alias
from leafly_crawler.crawl.entries import ListedStores, StoreEntry
from leafly_crawler.crawl.items import StoreItem
from leafly_crawler.crawl.leafly.directory import own_stores, read_listing
from leafly_crawler.crawl.leafly.store_reader import read_menu, read_store_page, set_aside
from leafly_crawler.crawl.session import Session
from leafly_crawler.crawl.team.alone import Team, Work
from leafly_crawler.fetch.failures import Stop
from leafly_crawler.fetch.fetching import Pages, new_reading

MAX_DRIFTED_IN_A_ROW = MAX_FORBIDDEN_IN_A_ROW = 3


async def list_stores(session: Session, pages: Pages) -> None:
    ledger, scope, team = session.ledger, session.scope, session.team

    async def read(_: str) -> None:
        earlier = ledger.store_list()
        if earlier is None or earlier.shortfall:
            reading = session.reading_for("listing", earlier.reading if earlier else "")
            keep_store_list(ledger, scope, await read_listing(pages, scope, reading))
        team.share("listing", "", orjson.dumps(ledger.store_list()))

    def give_up(_: str, reason: str) -> None:
        raise Stop("failed", f"The listing was {reason}.")

    if session.options.own_list:
        keep_store_list(ledger, scope, own_stores(scope, session.options.own_list.refused))
    elif ledger.store_list():
        await read("")
    else:
        await team.work(Work("listing", [""], read, give_up))
        _adopt_shared_listing(session)
        if not ledger.store_list():
            await read("")  # the worker that had it gave up


def _adopt_shared_listing(session: Session) -> None:
    for _, shared in session.team.shared("listing"):
        keep_store_list(session.ledger, session.scope, ListedStores.load(orjson.loads(shared)))


class StoreStage:
    def __init__(
        self, session: Session, pages: Pages, keep: Callable[[StoreItem], Awaitable[None]], with_menus: bool
    ) -> None:
        self._session, self._pages, self._keep, self._with_menus = session, pages, keep, with_menus
        self._ledger, self._team = session.ledger, session.team
        self._drifted_in_a_row = self._forbidden_in_a_row = 0

    async def run(self) -> None:
        session, options = self._session, self._session.options
        entries = [entry for entry in self._ledger.stores() if entry.is_mine or session.scope.queue]
        to_read = [entry for entry in entries if not self._is_done(entry)]
        if to_read:
            products = sum(entry.store.items_found or 0 for entry in entries) if self._with_menus else None
            session.progress.begin("stores", len(entries), len(entries) - len(to_read), products)
        for entry in entries:
            if session.scope.queue and entry.is_mine and self._is_done(entry):
                self._share(entry)  # the queue may have lost it
        # At a slow rate, menus read side by side would each take longer, and their stock would shift more.
        at_once = min(options.concurrency, math.ceil(2 * options.rate))
        fresh = [entry.slug for entry in to_read if not entry.is_troubled]
        await self._team.work(Work("stores", fresh, self._visit, self._set_aside, at_once))
        retries = [entry.slug for entry in to_read if entry.is_troubled]
        await Team().work(Work("stores", retries, self._visit, self._set_aside, at_once))
        if session.scope.queue:
            self._note_team_mates()

    def _note_team_mates(self) -> None:
        """Who read stores, so that a merge knows which folders to expect; and what they finished in our place."""
        readers = {slug: orjson.loads(result)["worker"] for slug, result in self._team.shared("stores")}
        team = self._ledger.fact("team")
        self._ledger.note(team=team | {"workers": sorted({*readers.values(), *team["workers"]})})
        for entry in self._ledger.stores():
            if entry.is_mine and entry.store.menu_status == "pending":
                self._ledger.save_store(replace(entry, is_mine=False))

    def _is_done(self, entry: StoreEntry) -> bool:
        return entry.is_finished or (entry.page_read and not self._with_menus)

    async def _visit(self, slug: str) -> None:
        base_url = self._session.scope.base_url
        before = entry = self._entry(slug)
        if not entry.page_read:
            entry = without_alias(self._ledger, await read_store_page(self._pages, base_url, entry, new_reading()))
            await self._keep(StoreItem(entry))
        if entry.page_read and not self._is_done(entry):
            reading = self._session.reading_for(f"menu/{slug}", entry.reading)
            await self._keep(await read_menu(self._pages, base_url, entry, reading))
            entry = self._entry(slug)
        self._share(entry)
        self._session.progress.advance(products=(entry.store.items_found or 0) - (before.store.items_found or 0))
        self._watch_for_drift(entry)
        if not before.is_forbidden:
            self._watch_for_refusals(entry)

    def _entry(self, slug: str) -> StoreEntry:
        if self._ledger.store(slug) is None:  # a team mate has read the listing again, and found more
            _adopt_shared_listing(self._session)
        entry = self._ledger.store(slug)
        assert entry is not None
        return replace(entry, is_mine=True)

    def _set_aside(self, slug: str, reason: str) -> None:
        keep_store(self._ledger, set_aside(self._entry(slug), reason))

    def _share(self, entry: StoreEntry) -> None:
        """Team mates plan the details from every menu, so that a dead worker's stores get theirs too."""
        if team := self._ledger.fact("team"):
            self._ledger.sync()
            self._team.share("menus", entry.slug, self._ledger.menu(entry.slug).listings)
            self._team.share("stores", entry.slug, orjson.dumps({"worker": team["worker"], "pages": entry.menu_pages}))

    def _watch_for_drift(self, entry: StoreEntry) -> None:
        """Drift at store after store is a redesign, and asking on would be of no use."""
        if entry.store.menu_status != "no_menu":
            self._drifted_in_a_row = self._drifted_in_a_row + 1 if entry.has_drifted else 0
        if self._drifted_in_a_row >= MAX_DRIFTED_IN_A_ROW:
            raise Stop("drifted", f"At {entry.slug}, {entry.store.menu_status_reason}.")

    def _watch_for_refusals(self, entry: StoreEntry) -> None:
        """The gate misses refusals that are spread thin between the good answers of stores without a menu."""
        if entry.store.menu_status != "no_menu":
            self._forbidden_in_a_row = self._forbidden_in_a_row + 1 if entry.is_forbidden else 0
        if self._forbidden_in_a_row >= MAX_FORBIDDEN_IN_A_ROW:
            message = f"The site refuses store after store: {entry.store.menu_status_reason}."
            self._team.block(message)
            raise Stop("blocked", message)
