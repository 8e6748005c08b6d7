"""Which store each saved page belongs to, and each store's row."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import islice
from typing import Any

from leafly_crawler.errors import InputError
from leafly_crawler.importing.file_names import StorePath, short_names, without_number
from leafly_crawler.importing.inputs import MB, Input
from leafly_crawler.importing.menus.pages import LONGEST_CAPTURE, SavedPage, captures, judge
from leafly_crawler.importing.stated_values import StatedValues
from leafly_crawler.importing.tables.headers import Choices
from leafly_crawler.schema.dispensaries import Dispensary
from leafly_crawler.schema.places import province_code, state_code
from leafly_crawler.tabular.cells import number
from leafly_crawler.tabular.files import read_table
from leafly_crawler.tabular.headers import header_key

LARGEST_LIST = 20 * MB

Key = tuple[str, str]  # a platform, and a store's id there

_PLACE = {"address", "city", "state", "zip", "latitude", "longitude"}
_LISTED_FACTS = {"dispensary_id", "name", "phone", "license_number", *_PLACE}
_PAGES_COMPARED = 50


def region_code(text: str) -> str | None:
    return state_code(text) or province_code(text)


@dataclass
class SavedStore:
    row: Dispensary
    kept: list[SavedPage]  # of one capture
    earlier: list[SavedPage]

    @property
    def currency(self) -> str | None:
        """The one currency that its other prices are in, else that of its country."""
        stated = set[str | None]().union(*(page.currencies for page in self.kept)) - {None}
        if stated:
            return stated.pop() if len(stated) == 1 else None
        if province_code(self.row.state or ""):
            return "CAD"
        return "USD" if state_code(self.row.state or "") else None


class StoreLists:
    """A user's lists of stores beside the replies. They say what those do not: a store's name and place."""

    def __init__(self, files: list[Input], choices: Choices) -> None:
        """`files` are those that hold no listings."""
        self._meanings = choices.meanings
        self._stores: dict[str, tuple[Input, dict[str, Any]]] = {}
        for file in files:
            with suppress(InputError):
                self._read(file, choices.options.encoding)

    def _read(self, file: Input, encoding: str) -> None:
        table = read_table(file.path, lambda header: bool(self._fact(header)), encoding, max_bytes=LARGEST_LIST)
        facts = list(map(self._fact, table.header))
        if "dispensary_id" in facts and _PLACE.intersection(facts):
            for _, cells in table.rows:
                row = {fact: cell for fact, cell in zip(facts, cells, strict=False) if fact and cell}
                self._stores.setdefault(row.pop("dispensary_id", ""), (file, row))

    def _fact(self, header: str) -> str | None:
        own = {"id": "dispensary_id", "province": "state"}
        column = own.get(header_key(header)) or self._meanings.likeliest(header)
        fact = "name" if column == "dispensary_name" else column
        return fact if fact in _LISTED_FACTS else None

    def completed(self, store: Dispensary, own_id: str | None) -> Dispensary:
        """`own_id` is the store's id without its platform, if no other platform has a store of that id."""
        found = self._stores.get(store.dispensary_id) or (own_id and self._stores.get(own_id))
        if not found:
            return store
        file, row = found
        file.settle("read", "a list of stores")
        facts = row | {name: number(row[name]).only for name in ("latitude", "longitude") if name in row}
        if "state" in row:
            facts["state"] = region_code(row["state"]) or row["state"]
        return replace(store, **{name: value for name, value in facts.items() if getattr(store, name) is None})


def stores_of(
    pages: list[SavedPage],
    described: dict[Key, Dispensary],
    lists: StoreLists,
    stated: StatedValues,
    every_capture: bool,
) -> Iterator[SavedStore]:
    """`stated.store` is the user's name for the store of every reply that names none.

    With `every_capture`, a store comes once for each of its captures, and not only for the newest.
    """
    if not (pages or described):
        return
    from leafly_crawler.sources.known import dispensary_id  # slow to load, and tables alone need no source

    by_store: dict[Key, list[SavedPage]] = {key: [] for key in described}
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
            yield SavedStore(row, [], [])
            continue
        wanted = list(islice(captures(own), None if every_capture else 1))
        earlier = list(set(own).difference(*wanted))
        for kept in wanted:
            verdict, row = judge(kept, stated.values.get("menu_status") == "complete"), replace(row)
            row.menu_status, row.menu_status_reason = verdict.status, verdict.reason
            row.items_expected, row.items_found = verdict.expected, verdict.found
            row.fetched_at = max((page.time for page in kept if page.time), default=None)
            yield SavedStore(row, kept, earlier if kept is wanted[-1] else [])


def _identified(
    pages: list[SavedPage], described: dict[Key, Dispensary], stated: str | None
) -> Iterator[tuple[SavedPage, str]]:
    """By the reply, else its address, else the other replies of its file, else the user, else the file's name."""
    by_slug = {(platform, row.slug): store_id for (platform, store_id), row in described.items() if row.slug}
    neighbours: dict[tuple[str, object], set[str]] = defaultdict(set)
    unnamed = []
    for page in pages:
        slug = page.store_slug
        if store_id := page.store_id or (slug and by_slug.get((page.platform, slug), slug)):
            neighbours[page.platform, without_number(page.store_path, page.platform)[0]].add(store_id)
            neighbours[page.platform, (page.file, page.store_path)].add(store_id)
            yield page, store_id
        else:
            unnamed.append(page)
    names: dict[SavedPage, str] = {}
    for platform in {page.platform for page in unnamed}:
        names |= _store_names([page for page in unnamed if page.platform == platform])
    for page in unnamed:
        # A page without products cannot name its store, even on a platform whose products do.
        near = (page.file, page.store_path) if page.items else without_number(page.store_path, page.platform)[0]
        is_own_menu = page.total == 0 and near != page.store_path  # store_2, beside store_1
        beside = set() if is_own_menu else neighbours[page.platform, near]
        if len(beside) == 1:
            yield page, next(iter(beside))
        elif not page.is_empty or (page.total == 0 and not beside):  # a page past the end is no store
            name = names[page]
            yield page, stated or by_slug.get((page.platform, name), name)


def _store_names(pages: list[SavedPage]) -> dict[SavedPage, str]:
    """For pages of one platform, of which only the file's name and the other pages can tell the store."""
    paths = _joined_by_folder(_joined_by_number(pages))
    names = short_names(set(paths.values()))
    return {
        page: f"{names[path]}~{place}" if place > 1 else names[path]
        for path, own in _grouped(paths).items()
        for page, place in _told_apart(own)
    }


def _grouped(paths: dict[SavedPage, StorePath]) -> dict[StorePath, list[SavedPage]]:
    groups = defaultdict(list)
    for page, path in paths.items():
        groups[path].append(page)
    return groups


def _joined_by_number(pages: list[SavedPage]) -> dict[SavedPage, StorePath]:
    """north_1 and north_2 are one store's if they are its pages 1 and 2, and two stores' if each is a first page."""
    paths = {page: page.store_path for page in pages}
    stems, numbers = {}, {}
    for page in pages:
        stem, number = without_number(page.store_path, page.platform)
        if number is not None:
            stems[page], numbers[page] = stem, number
    for stem, own in _grouped(stems).items():
        named = {numbers[page] for page in own}
        if all(page.number is not None for page in own):
            is_paged = all((page.number or 0) - numbers[page] in (0, 1) for page in own) and _differ(own, len(named))
            is_paged = is_paged or (len(named) > 1 and _are_pages(own))
        else:
            totals = {page.total for page in own}
            is_bare = stem == own[0].store_path[:-1]
            is_paged = min(named) <= 1 and (is_bare if totals == {None} else _are_parts(own))
        if is_paged:
            paths |= dict.fromkeys(own, stem)
    return paths


def _joined_by_folder(paths: dict[SavedPage, StorePath]) -> dict[SavedPage, StorePath]:
    """Files with names that say nothing, such as checksums, which make up one menu in a folder of their own."""
    for folder, own in _grouped({page: path[:-1] for page, path in paths.items()}).items():
        if folder and len({paths[page] for page in own}) == len(own) > 1 and _are_pages(own):
            paths |= dict.fromkeys(own, folder)
    return paths


def _differ(pages: list[SavedPage], wanted: int) -> bool:
    return len({page.number for page in pages} - {None}) == wanted


def _are_pages(pages: list[SavedPage]) -> bool:
    return _differ(pages, len(pages)) and _are_parts(pages)


def _are_parts(pages: list[SavedPage]) -> bool:
    """They state one total, give or take a change in stock, and no one of them reaches it."""
    totals = [page.total or 0 for page in pages]
    is_one_total = max(totals) - min(totals) <= max(totals) // 20
    return is_one_total and all(len(page.items) < min(totals) for page in pages)


def _told_apart(pages: list[SavedPage]) -> Iterator[tuple[SavedPage, int]]:
    """Each page with its store's number, for stores whose files were given one name, as a browser's downloads are."""
    stores: list[list[SavedPage]] = []
    for page in pages:
        recent = reversed(range(len(stores))[-_PAGES_COMPARED:])
        fitting = [n for n in recent if not any(_is_rival(page, other) for other in stores[n][:_PAGES_COMPARED])]
        number = min(fitting, key=lambda n: abs((stores[n][0].total or 0) - (page.total or 0)), default=len(stores))
        if number == len(stores):
            stores.append([])
        stores[number].append(page)
        yield page, number + 1


def _is_rival(page: SavedPage, other: SavedPage) -> bool:
    """The same page of the same kinds of product at the same time, and none of the same products."""
    if page.number is None or (page.number, page.selection) != (other.number, other.selection):
        return False
    is_same_time = abs(page.when - other.when) < LONGEST_CAPTURE if page.when and other.when else True
    shares_a_kind = bool(page.categories & other.categories - {None})
    return is_same_time and shares_a_kind and set(page.items).isdisjoint(other.items)
