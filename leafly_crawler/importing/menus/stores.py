"""Which store each saved page belongs to, and each store's row."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import islice

from leafly_crawler.importing.menus.names import without_number
from leafly_crawler.importing.menus.pages import Page, captures
from leafly_crawler.importing.menus.places import currency_in
from leafly_crawler.importing.menus.store_lists import StoreLists
from leafly_crawler.importing.menus.unnamed import store_names
from leafly_crawler.importing.menus.wholeness import judge
from leafly_crawler.importing.stated import Stated
from leafly_crawler.schema.dispensaries import Dispensary
from leafly_crawler.sources.source import dispensary_id

Key = tuple[str, str]  # a platform, and a store's id there


@dataclass
class Store:
    row: Dispensary
    kept: list[Page]  # of one capture
    earlier: list[Page]

    @property
    def currency(self) -> str | None:
        """The one currency that its other prices are in, else that of its country."""
        stated = set[str | None]().union(*(page.currencies for page in self.kept)) - {None}
        if stated:
            return stated.pop() if len(stated) == 1 else None
        return currency_in(self.row.state or "")


def stores_of(
    pages: list[Page],
    described: dict[Key, Dispensary],
    lists: StoreLists,
    stated: Stated,
    every_capture: bool,
) -> Iterator[Store]:
    """`stated.store` is the user's name for the store of every reply that names none.

    With `every_capture`, a store comes once for each of its captures, and not only for the newest.
    """
    by_store: dict[Key, list[Page]] = {key: [] for key in described}
    for page, store_id in _identified(pages, described, stated.store):
        by_store.setdefault((page.platform, store_id), []).append(page)
    platforms = Counter(store_id for _, store_id in by_store)
    for (platform, store_id), own in sorted(by_store.items()):
        row = described.get((platform, store_id)) or Dispensary()
        row = replace(row, dispensary_id=dispensary_id(platform, store_id), name=row.name or None)  # type: ignore[arg-type]
        row = lists.completed(row, store_id if platforms[store_id] == 1 else None)
        if not own:
            if row.menu_status != "no_menu":
                row.menu_status, row.menu_status_reason = "pending", "no page of its menu is among the files"
            yield Store(row, [], [])
            continue
        wanted = list(islice(captures(own), None if every_capture else 1))
        earlier = list(set(own).difference(*wanted))
        for kept in wanted:
            verdict, row = judge(kept, stated.values.get("menu_status") == "complete"), replace(row)
            row.menu_status, row.menu_status_reason = verdict.status, verdict.reason
            row.items_expected, row.items_found = verdict.expected, verdict.found
            row.fetched_at = max((page.time for page in kept if page.time), default=None)
            yield Store(row, kept, earlier if kept is wanted[-1] else [])


def _identified(pages: list[Page], described: dict[Key, Dispensary], stated: str | None) -> Iterator[tuple[Page, str]]:
    """By the reply, else its address, else the other replies of its file, else the user, else the file's name."""
    by_slug = {(platform, row.slug): store_id for (platform, store_id), row in described.items() if row.slug}
    neighbours: dict[tuple[str, object], set[str]] = defaultdict(set)
    unnamed = []
    for page in pages:
        slug = page.store_slug
        if store_id := page.store_id or (slug and by_slug.get((page.platform, slug), slug)):
            neighbours[page.platform, without_number(page.store_path)[0]].add(store_id)
            neighbours[page.platform, (page.file, page.store_path)].add(store_id)
            yield page, store_id
        else:
            unnamed.append(page)
    names: dict[Page, str] = {}
    for platform in {page.platform for page in unnamed}:
        names |= store_names([page for page in unnamed if page.platform == platform])
    for page in unnamed:
        # A page without products cannot name its store, even on a platform whose products do.
        near = (page.file, page.store_path) if page.items else without_number(page.store_path)[0]
        is_own_menu = page.total == 0 and near != page.store_path  # store_2, beside store_1
        beside = set() if is_own_menu else neighbours[page.platform, near]
        if len(beside) == 1:
            yield page, next(iter(beside))
        elif not page.is_empty or (page.total == 0 and not beside):  # a page past the end is no store
            name = names[page]
            yield page, stated or by_slug.get((page.platform, name), name)
