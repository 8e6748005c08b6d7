"""Follow every listing from wave to wave. Only each one's latest state is held, never the waves themselves."""

from typing import NamedTuple

import numpy as np
import pyarrow as pa

from leafly_crawler.study.compare.keys import (
    SIZES,
    TERMS,
    UNPRICED,
    Keys,
    Mask,
    Rows,
    changed_terms,
    first_that_holds,
    is_repriced,
    taken,
)
from leafly_crawler.study.compare.menus import Menus, Rejected, within
from leafly_crawler.study.compare.pairing import AMBIGUOUS, pair

# What was last known of a unit. It is lost when it could not be told from its twins.
LISTED, ABSENT, LOST = range(3)

_TALLIES = ("first_wave", "last_wave", "waves_listed", "entries", "exits", "price_changes")


class Step(NamedTuple):
    """One wave, with a value for each unit seen so far."""

    row: Rows  # its row of the wave, or -1
    events: dict[str, Mask]  # the three presences, the three changes, and price_changed
    reason: pa.Array
    price_ratio: np.ndarray  # NaN where it is not like for like


class History:
    def __init__(self) -> None:
        self.units: Keys = {}
        self.series = 0  # a unit's prices form one series for as long as they are like for like
        self._wave = 0
        self._once_whole: set[int] = set()
        self._rejected = Rejected()

    def add(self, keys: Keys, menus: Menus) -> Step:
        self._wave += 1
        self.units = self.units or self._new_units(taken(keys, np.arange(0)))
        found = pair(self.units, keys, self.units["state"] == LISTED)
        known, is_new = len(found.old_is_paired), found.old_of_new < 0
        new = taken(keys, np.flatnonzero(is_new))
        for name, values in self._new_units(new).items():
            self.units[name] = np.concatenate([self.units[name], values])
        unit = np.where(is_new, known + is_new.cumsum() - 1, found.old_of_new)
        row = np.full(known + len(new["id"]), -1)
        row[unit] = np.arange(len(unit))
        listed, state = row >= 0, self.units["state"]
        state[:known][found.old_is_ambiguous] = LOST

        doubts = menus.why_not_whole(self.units, "this wave")
        doubts |= {"its row was rejected in this wave": menus.rejected.holds(self.units), AMBIGUOUS: state == LOST}
        unobserved = ~listed & np.any(list(doubts.values()), axis=0)
        absent, added = ~listed & ~unobserved, np.zeros_like(listed)
        was_absent = within(self._once_whole, new) & ~self._rejected.holds(new)
        added[known:] = was_absent & ~found.new_is_ambiguous[is_new]
        events = {"listed": listed, "absent": absent, "unobserved": unobserved, "added": added}
        events |= {"returned": listed & (state == ABSENT), "removed": absent & (state == LISTED)}

        (again,) = np.nonzero(~is_new)
        unlike, ratio, events["price_changed"] = self._reprice(unit[again], taken(keys, again))
        self._record(events, menus)
        reasons = {reason: holds & unobserved for reason, holds in doubts.items()} | unlike
        return Step(row, events, first_that_holds(reasons), ratio)

    def _new_units(self, keys: Keys) -> Keys:
        count = len(keys["id"])
        tallies = {name: np.zeros(count, np.int16) for name in _TALLIES}
        tallies["first_wave"][:] = self._wave
        return keys | tallies | {"state": np.full(count, LISTED, np.int8), "series": self._new_series(count)}

    def _new_series(self, count: int) -> np.ndarray:
        self.series += count
        return np.arange(self.series - count, self.series, dtype=np.int32)

    def _reprice(self, units: Rows, new: Keys) -> tuple[dict[str, Mask], np.ndarray, Mask]:
        """Take in the units that are seen again. Returns why a price is unlike the last, its ratio, and if it moved."""

        def of_all(values: np.ndarray, elsewhere: object = False) -> np.ndarray:
            spread = np.full(len(self.units["id"]), elsewhere, values.dtype)
            spread[units] = values
            return spread

        old = taken(self.units, units)
        terms = changed_terms(old, new)
        is_other, is_priced = np.any(list(terms.values()), axis=0), old["is_priced"] & new["is_priced"]
        is_like = is_priced & ~is_other
        ratio = np.divide(new["price"], old["price"], out=np.full(len(units), np.nan), where=is_like)

        self.units["series"][units[is_other]] = self._new_series(int(is_other.sum()))
        # What a wave leaves unstated stays as it was, so that USD, nothing, CAD is still a change.
        new = new | {name: np.where(np.isnan(new[name]), old[name], new[name]) for name in (*SIZES, *TERMS)}
        for name, values in (new | {"id": np.where(new["id"], new["id"], old["id"])}).items():
            self.units[name][units] = values
        unlike = {reason: of_all(holds) for reason, holds in ({UNPRICED: ~is_priced} | terms).items()}
        return unlike, of_all(ratio, np.nan), of_all(is_like & is_repriced(old, new))

    def _record(self, events: dict[str, Mask], menus: Menus) -> None:
        units = self.units
        units["state"][events["listed"]], units["state"][events["absent"]] = LISTED, ABSENT
        units["last_wave"][events["listed"]] = self._wave
        units["waves_listed"] += events["listed"]
        units["entries"] += events["added"] | events["returned"]
        units["exits"] += events["removed"]
        units["price_changes"] += events["price_changed"]
        self._once_whole |= menus.places
        self._rejected.add(menus.rejected)
