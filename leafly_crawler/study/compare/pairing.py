"""Find each listing of a run among those seen before."""

from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from leafly_crawler.study.compare.keys import NO_ID, Keys, Mask, Rows, mixed

AMBIGUOUS = "several rows have its store, name and size"

# A user's table may list one thing several times. The surest pairs go first, so that no change is made up.
_AGREEING_IN = (("listing",), ("words", "price", "sale_price"), ("price", "sale_price"))


class Pairing(NamedTuple):
    old_of_new: Rows  # for each new row its old one, or -1
    old_is_paired: Mask
    old_is_ambiguous: Mask
    new_is_ambiguous: Mask


def pair(old: Keys, new: Keys, was_listed: Mask | None = None) -> Pairing:
    """By the source's ids where both rows have them, and else by their words.

    `was_listed` marks the old rows that were still on the menu when last observed; by default all were.
    """
    old_has_id, new_has_id = old["id"] != NO_ID, new["id"] != NO_ID
    found = Pairing(np.full(len(new_has_id), -1), *map(np.zeros_like, (old_has_id, old_has_id, new_has_id)))
    was_listed = np.ones_like(old_has_id) if was_listed is None else was_listed
    for identity, olds, news in (
        ("id", old_has_id, new_has_id),
        ("words", ~old_has_id, np.True_),
        ("words", old_has_id, ~new_has_id),
    ):
        left = np.flatnonzero(olds & ~found.old_is_paired & ~found.old_is_ambiguous)
        right = np.flatnonzero(news & (found.old_of_new < 0) & ~found.new_is_ambiguous)
        if len(left) and len(right):
            _Round(old, new, identity, found, left, right).pair(was_listed)
    return found


class _Round:
    """The rows that are still unpaired, and one way to tell which are the same listing."""

    def __init__(self, old: Keys, new: Keys, identity: str, found: Pairing, left: Rows, right: Rows) -> None:
        self.old, self.new, self.identity, self.found = old, new, identity, found
        self.left, self.right = left, right

    def pair(self, was_listed: Mask) -> None:
        self._join(self.left, (), in_turn=False)
        self.left = self.left[np.argsort(~was_listed[self.left], kind="stable")]
        for names in _AGREEING_IN:
            self._join(self.left, names, in_turn=True)
        self._join(self.left[was_listed[self.left]], ("words",), in_turn=False)
        self._join(self.left[was_listed[self.left]], (), in_turn=False)
        in_doubt = self.left[was_listed[self.left]]
        self.found.old_is_ambiguous[in_doubt] = True
        self.found.new_is_ambiguous[self.right] = _among(
            self.new[self.identity][self.right], self.old[self.identity][in_doubt]
        )
        self.right = self.right[~self.found.new_is_ambiguous[self.right]]
        self._join(self.left, (), in_turn=False)

    def _join(self, left: Rows, names: tuple[str, ...], in_turn: bool) -> None:
        """Pair rows that agree in these keys: `in_turn` the first with the first, else only where each is alone."""
        sides = []
        for keys, rows in (self.old, left), (self.new, self.right):
            key = pd.Series(mixed(*(keys[name][rows] for name in (self.identity, *names))))
            if in_turn:
                key = pd.Series(mixed(key.to_numpy(), key.groupby(key).cumcount().to_numpy()))
            is_alone = ~key.duplicated(keep=False).to_numpy()
            sides.append((key.to_numpy()[is_alone], rows[is_alone]))
        (old_keys, olds), (new_keys, news) = sides
        places = pd.Index(old_keys).get_indexer(pd.Index(new_keys))
        olds, news = olds[places[places >= 0]], news[places >= 0]
        self.found.old_of_new[news], self.found.old_is_paired[olds] = olds, True
        self.right = self.right[self.found.old_of_new[self.right] < 0]
        self.left = self.left[~self.found.old_is_paired[self.left]]
        self.left = self.left[_among(self.old[self.identity][self.left], self.new[self.identity][self.right])]


def _among(values: NDArray[Any], others: NDArray[Any]) -> Mask:
    return np.asarray(pd.Index(values).isin(others))
