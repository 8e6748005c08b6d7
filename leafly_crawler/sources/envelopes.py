"""Find a platform's items in a reply. People save them bare, as they came, or inside wrappers of their own."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import Any

from leafly_crawler.schema.dispensaries import Dispensary
from leafly_crawler.schema.listings import Listing
from leafly_crawler.schema.rejects import Reject
from leafly_crawler.sources.menus import Item, Menu, Reading, Wrapping, item_of
from leafly_crawler.sources.reply import Reply, Unreadable, load_json
from leafly_crawler.sources.values import BadValue, Json, as_id, as_object, child, count, or_null, reject_record

DEEPEST_WRAPPING = 10

_TOTALS = ("total", "total.value", "totalCount", "total_count", "nbHits")
# What a script adds to each item, to pool several menus in one list.
_STORE_TAGS = ("store", "store_name", "store_id", "dispensary", "dispensary_name", "shop", "retailer")
_TIME_TAGS = ("scraped_at", "fetched_at", "collected_at", "captured_at", "retrieved_at", "scrape_date")
_SAVED_AS_TEXT = ("body", "text", "content", "response", "reply", "raw")


def _id(entry: Json) -> object:
    return entry.get("id")


@dataclass(frozen=True)
class Found:
    entries: list[Any]
    envelopes: tuple[Json, ...]  # the objects around the entries, innermost first
    keys: tuple[str, ...]
    tags: Json = field(default_factory=dict)

    def count(self, *paths: str) -> int | None:
        """A whole number that the envelope states, under one of these dotted paths."""
        for envelope in self.envelopes:
            for path in paths:
                *parents, key = path.split(".")
                holder = envelope
                for parent in parents:
                    holder = child(holder, parent)
                if (stated := or_null(count, holder, key)) is not None:
                    return stated
        return None

    def greater_total(self) -> int | None:
        """For a platform whose own total is unknown. One that only counts these entries may be the user's."""
        total = self.count(*_TOTALS)
        return total if total is not None and total > len(self.entries) else None

    @property
    def wrapping(self) -> Wrapping:
        return Wrapping((self.tags, *self.envelopes), self.keys)

    def items(self, options: Callable[[Json], Iterable[Listing]], id_of: Callable[[Json], object] = _id) -> list[Item]:
        return [item_of(entry, id_of(as_object(entry)), options) for entry in self.entries]

    def menus(
        self, items: list[Item], store_of: Callable[[Json], object], total: int | None, page: int | None = None
    ) -> list[Menu]:
        """The entries' items as a menu for each store. `store_of` gives the id of an entry's store."""
        stores = [as_id(store_of(as_object(entry))) for entry in self.entries]
        menus = menus_of(zip(stores, items, strict=True), total, page)
        return [replace(menu, wrapping=self.wrapping) for menu in menus]


@dataclass(frozen=True)
class Shape:
    """How one kind of entry is told from all others."""

    marks: tuple[bytes, ...]  # a reply with none of these keys is not parsed
    is_entry: Callable[[Json], bool]
    is_empty_page: Callable[[Json], bool] = lambda _: False

    def is_in(self, reply: Reply) -> bool:
        return next(self.find(reply), None) is not None

    def find(self, reply: Reply) -> Iterator[Found]:
        # Without its closing quote, which is escaped in a reply that was saved as text inside other JSON.
        if any(mark[:-1] in reply.body for mark in self.marks):
            yield from self._within(reply.data, (), (), DEEPEST_WRAPPING)

    def add_stores(self, reply: Reply, read: Callable[[Json], Dispensary], reading: Reading) -> None:
        """Add each entry to the reading: as a store, or as a reject if it cannot be read."""
        for found in self.find(reply):
            for entry in found.entries:
                try:
                    reading.stores.append(read(as_object(entry)))
                except BadValue as error:
                    reading.rejects.append(Reject("import", "dispensary", str(error), record=reject_record(entry)))

    def _within(self, value: Any, envelopes: tuple[Json, ...], keys: tuple[str, ...], depth: int) -> Iterator[Found]:
        if isinstance(value, dict):
            if self.is_entry(value):
                yield from _by_tags([value], envelopes, keys)
            elif self.is_empty_page(value):
                yield Found([], (value, *envelopes), keys)
            elif depth:
                for key, held in value.items():
                    inner = _parsed(held) if key in _SAVED_AS_TEXT else held
                    if isinstance(inner, dict | list):
                        yield from self._within(inner, (value, *envelopes), (*keys, key), depth - 1)
        elif isinstance(value, list):
            if any(isinstance(entry, dict) and self.is_entry(entry) for entry in value):
                yield from _by_tags(value, envelopes, keys)
            elif depth:
                for inner in value:
                    yield from self._within(inner, envelopes, keys, depth - 1)


def _by_tags(entries: list[Any], envelopes: tuple[Json, ...], keys: tuple[str, ...]) -> Iterator[Found]:
    """The entries of each store and day. An envelope around several stores says nothing of any one."""
    first = as_object(entries[0])
    names = [name for name in (*_STORE_TAGS, *_TIME_TAGS) if isinstance(first.get(name), str | int)]
    groups: dict[tuple[str, ...], list[Any]] = {}
    mark: tuple[str, ...] = ()
    for entry in entries:
        if names and as_object(entry).get(names[0]) is not None:  # one without tags goes with the one before it
            mark = tuple(_tag(entry, name) for name in names)
        groups.setdefault(mark, []).append(entry)
    store_tags = sum(name in _STORE_TAGS for name in names)
    is_one_store = len({mark[:store_tags] for mark in groups}) == 1
    for own in groups.values():
        yield Found(own, envelopes if is_one_store else (), keys, {name: own[0].get(name) for name in names})


def _tag(entry: Json, name: str) -> str:
    """Of a time, only the day."""
    tag = str(entry.get(name))
    return tag[:10] if name in _TIME_TAGS else tag


def _parsed(value: Any) -> Any:
    if isinstance(value, str) and value.startswith(("{", "[")):
        with suppress(Unreadable):
            return load_json(value.encode(errors="replace"))
    return value


def menus_of(items: Iterable[tuple[str | None, Item]], total: int | None = None, page: int | None = None) -> list[Menu]:
    """One list of items, each with its store's id, as a menu for each store. A total across stores is no store's."""
    items = list(items)
    stores = list(dict.fromkeys(store for store, _ in items if store is not None))
    if len(stores) <= 1:
        return [Menu(next(iter(stores), None), [item for _, item in items], total, page=page)]
    menus: dict[str | None, Menu] = {}
    current = stores[0]
    for store, item in items:
        current = store or current  # an item that is damaged or withheld goes with the one before it
        menus.setdefault(current, Menu(current)).items.append(item)
    return list(menus.values())
