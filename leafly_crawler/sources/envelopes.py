"""Find a platform's items in a reply. People save them bare, as they came, or inside wrappers of their own."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from typing import Any

from leafly_crawler.sources.reply import Reply
from leafly_crawler.sources.source import Item, Menu
from leafly_crawler.sources.values import Json, aside, child, count

DEEPEST_WRAPPING = 10


@dataclass(frozen=True)
class Found:
    entries: list[Any]
    envelopes: tuple[Json, ...]  # the objects around the entries, innermost first

    def count(self, *paths: str) -> int | None:
        """A whole number that the envelope states, under one of these dotted paths."""
        for envelope in self.envelopes:
            for path in paths:
                *parents, key = path.split(".")
                holder = envelope
                for parent in parents:
                    holder = child(holder, parent)
                if (stated := aside(count, holder, key)) is not None:
                    return stated
        return None


@dataclass(frozen=True)
class Shape:
    """How one kind of entry is told from all others."""

    marks: tuple[bytes, ...]  # a reply with none of these keys is not parsed
    is_entry: Callable[[Json], bool]
    is_empty_page: Callable[[Json], bool] = lambda _: False

    def is_in(self, reply: Reply) -> bool:
        return next(self.find(reply), None) is not None

    def find(self, reply: Reply) -> Iterator[Found]:
        if any(mark in reply.body for mark in self.marks):
            yield from self._within(reply.data, (), DEEPEST_WRAPPING)

    def _within(self, value: Any, envelopes: tuple[Json, ...], depth: int) -> Iterator[Found]:
        if isinstance(value, dict):
            if self.is_entry(value):
                yield Found([value], envelopes)
                return
            envelopes = (value, *envelopes)
            if self.is_empty_page(value):
                yield Found([], envelopes)
                return
            value = value.values()
        elif not isinstance(value, list):
            return
        elif any(isinstance(entry, dict) and self.is_entry(entry) for entry in value):
            yield Found(value, envelopes)
            return
        for inner in value if depth else ():
            if isinstance(inner, dict | list):
                yield from self._within(inner, envelopes, depth - 1)


def as_object(entry: Any) -> Json:
    return entry if isinstance(entry, dict) else {}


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
