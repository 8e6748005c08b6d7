"""A few tiny stores, with every state that each menu has been in."""

from dataclasses import dataclass, field
from itertools import count
from random import Random


@dataclass
class Store:
    id: int
    state: str
    items: list[int]
    claims_menu: bool  # what the directory says, which may be out of date
    is_gone: bool
    history: list[frozenset[int]] = field(default_factory=list)
    changes: int = 0

    def __post_init__(self) -> None:
        self.slug = f"store-{self.id}"
        self._new_ids = count(self.id * 1000 + len(self.items))
        self.history.append(frozenset(self.items))

    def change_stock(self, rng: Random) -> None:
        """An item moves, sells out, arrives, or makes way for another."""
        if len(self.items) < 2:
            return
        change = rng.choice(("move", "sell out", "arrive", "swap"))
        item = next(self._new_ids) if change == "arrive" else self.items.pop(rng.randrange(len(self.items)))
        if change != "sell out":
            self.items.insert(rng.randint(0, len(self.items)), next(self._new_ids) if change == "swap" else item)
        self.changes += 1
        self.history.append(frozenset(self.items))

    def could_hide_swap(self, found: frozenset[int]) -> bool:
        """The items are from different states of the menu that all had that very total."""
        return found <= frozenset[int]().union(*(state for state in self.history if len(state) == len(found)))


def invent_stores(rng: Random) -> list[Store]:
    """The first is in the state and open. Any other may be next door, gone or without a menu."""
    stores = [Store(1, "NV", list(range(1000, 1000 + rng.randint(4, 10))), claims_menu=True, is_gone=False)]
    for number in range(2, rng.randint(3, 7)):
        size = rng.choice((0, 0, 1, 3, 5, 7))
        items, state = list(range(number * 1000, number * 1000 + size)), rng.choice(("NV", "NV", "NV", "AZ"))
        stores.append(Store(number, state, items, bool(size) or rng.random() < 0.2, rng.random() < 0.1))
    rng.shuffle(stores)
    return stores
