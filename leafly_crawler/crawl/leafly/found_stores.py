"""What the directory's pages so far say of the place in scope. They show the stores of other places too."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import orjson

from leafly_crawler.crawl.entries import Directory
from leafly_crawler.crawl.scope import Scope
from leafly_crawler.fetch.failures import Stop
from leafly_crawler.schema.dispensaries import Dispensary
from leafly_crawler.schema.places import slugify
from leafly_crawler.schema.rejects import Reject
from leafly_crawler.sources.leafly.store_pages import DirectoryPage


@dataclass
class FoundStores:
    scope: Scope
    pages: list[DirectoryPage] = field(default_factory=list)

    @property
    def stores(self) -> list[Dispensary]:
        """Each store once, from the entry that says most: a paid place may hold less than the organic one."""
        entries: dict[str, list[Dispensary]] = {}
        for store in (store for page in self.pages for store in page.stores):
            entries.setdefault(store.dispensary_id, []).append(store)
        return [
            replace(
                max(same, key=lambda store: (bool(store.state), bool(store.city), not store.is_sponsored)),
                is_sponsored=any(store.is_sponsored for store in same),
            )
            for same in entries.values()
        ]

    @property
    def in_place(self) -> list[Dispensary]:
        return [store for store in self.stores if self._is_here(store.state, store.city)]

    @property
    def unplaced(self) -> list[Dispensary]:
        return [store for store in self.stores if self._lacks_place(store.state, store.city)]

    def has_enough(self, more: Sequence[DirectoryPage] = ()) -> bool:
        if self.scope.max_stores is None:
            return False
        stores = FoundStores(self.scope, [*self.pages, *more]).in_place
        return sum(store.menu_status != "no_menu" for store in stores) >= self.scope.max_stores

    @property
    def meets_city_counts(self) -> bool:
        """Only if every city in scope has a count, which a state's list of its main cities would not satisfy."""
        found, expected = self._by_city()
        return bool(found) and found == expected and not self._unreadable()

    @property
    def is_doubtful(self) -> bool:
        """The pages add up to their total, and yet there is a sign that stores are missing."""
        found, expected = self._by_city()
        return not (found or self.unplaced) or bool(self._unreadable()) or bool(self._short_of(found, expected))

    def directory(self) -> Directory:
        listed, stores, rejects = self.stores, self.in_place, self._rejects()
        for store in self.unplaced:
            reason = f"address.{'city' if store.state else 'state'} is missing"
            record = orjson.dumps(store).decode()
            rejects.append(Reject("crawl", "dispensary", reason, store.dispensary_id, None, store.url, record))
        if rejects and not stores and len(rejects) >= len(listed):
            raise Stop("drifted", f"No store of the directory could be read: {rejects[0].reason}.")
        notes = [f"In the directory: {note}." for note in sorted(set().union(*(page.notes for page in self.pages)))]
        if rejects:
            notes.append(f"Stores put in raw/rejects, unread: {len(rejects):,}. First: {rejects[0].reason}.")
        shortfall, short = None, self._short_of(*self._by_city())
        if short and not self.has_enough():
            notes.append(f"The site's counts by city hold {short:,} more stores than its directory showed.")
            shortfall = None if stores else f"it shows no store of the place, though the site counts {short:,} there"
        if not stores:
            notes.append(f"None of the {len(listed):,} stores of the directory is in the place asked for.")
        if (lost := self._unreadable()) and not self.has_enough():
            named = "; ".join(
                f"store {reject.dispensary_id or 'without an id'}: {reject.reason}" for reject in lost[:5]
            )
            shortfall = f"{len(lost):,} of its entries for the place cannot be read ({named})"
        stores.sort(key=lambda store: store.menu_status == "no_menu")  # a limited crawl is for trying out menus
        return Directory(stores[: self.scope.max_stores], rejects, shortfall, notes)

    def _rejects(self) -> list[Reject]:
        """Entries that could not be read, unless another entry gave their store."""
        read = {store.dispensary_id for page in self.pages for store in page.stores}
        distinct = {reject.record: reject for page in self.pages for reject in page.rejects}
        return [reject for reject in distinct.values() if reject.dispensary_id not in read]

    def _unreadable(self) -> list[Reject]:
        """The rejects that may be stores of the place."""
        places = {record: place for page in self.pages for record, place in page.places_of_rejects.items()}
        return [r for r in self._rejects() if self._is_here(*places[r.record]) or self._lacks_place(*places[r.record])]

    def _is_here(self, state: str | None, city: str | None) -> bool:
        return state == self.scope.state and self.scope.city in (None, slugify(city or ""))

    def _lacks_place(self, state: str | None, city: str | None) -> bool:
        return state is None or bool(self.scope.city and state == self.scope.state and city is None)

    def _by_city(self) -> tuple[Counter[str], Counter[str]]:
        """The stores found in each city, and the site's own counts."""
        expected = Counter[str]()
        for (state, city), number in next((page.city_counts for page in self.pages if page.city_counts), {}).items():
            if self._is_here(state, city):
                expected[slugify(city)] += number
        return Counter(slugify(store.city or "") for store in self.in_place), expected

    def _short_of(self, found: Counter[str], expected: Counter[str]) -> int:
        return max(0, (expected - found).total() - len(self.unplaced))
