"""Choose the listings to show behind a number."""

from collections.abc import Callable

import numpy as np
import pyarrow as pa

from leafly_crawler.publish.report.numbers import Format
from leafly_crawler.publish.report.parts import Group
from mapreduce_jobs.stats.groups import Floats, Integers, encoded, is_given

SEED = 1
_FLAGGED_SEARCHED = 200


def luck_of(rows: Integers) -> Floats:
    """Each row's place in one seeded draw, so that a sample is the same whenever a run's report is made."""
    return np.random.default_rng(SEED).random(int(rows.max(initial=0)) + 1)[rows]


def lowest(keys: Floats | Integers, most: int) -> Integers:
    """The places of the lowest keys, in order."""
    places = np.argpartition(keys, most)[:most] if len(keys) > most else np.arange(len(keys))
    return places[np.argsort(keys[places], kind="stable")]


class Picker:
    """`rows` are the listings' numbers in their file, and `flags` each one's flags as one text, or null."""

    def __init__(self, rows: Integers, flags: pa.ChunkedArray, most: int) -> None:
        self.rows, self.most, self.luck = rows, most, luck_of(rows)
        self._is_flagged, self._flags = is_given(flags), encoded(flags).indices.to_numpy()

    def for_values(self, at: Integers, values: Floats, show: Format, missing: Integers) -> list[Group]:
        def group(heading: str, places: Integers) -> Group:
            return Group(heading, self.rows[at[places]].tolist(), list(map(show, values[places].tolist())))

        if len(at) <= 2 * self.most:
            groups = [group("All with a value, lowest first", lowest(values, len(at)))]
        else:
            groups = [
                group("Lowest", lowest(values, self.most)),
                group("Highest", lowest(-values, self.most)),
                self._flagged(at, group),
                group("A random sample", lowest(self.luck[at], self.most)),
            ]
        return [*groups, self.drawn("With no usable value", missing, fewer=True)]

    def for_share(self, heading: str, hits: Integers, others: Integers) -> list[Group]:
        def group(heading: str, places: Integers) -> Group:
            return Group(heading, self.rows[hits[places]].tolist())

        if self.most == 1:
            return [self.drawn(heading, hits)]
        flagged = [self._flagged(hits, group)] if len(hits) > self.most else []
        return [self.drawn(heading, hits), *flagged, self.drawn("Not counted as such", others, fewer=True)]

    def drawn(self, heading: str, at: Integers, fewer: bool = False) -> Group:
        chosen = at[lowest(self.luck[at], (self.most + 1) // 2 if fewer else self.most)]
        how = "" if len(chosen) == len(at) else ": a random sample"
        return Group(heading + how, self.rows[chosen].tolist())

    def _flagged(self, at: Integers, group: Callable[[str, Integers], Group]) -> Group:
        """One listing of each set of flags, so that a common flag does not hide a rare one."""
        flagged = np.flatnonzero(self._is_flagged[at])
        searched = flagged[lowest(self.luck[at[flagged]], _FLAGGED_SEARCHED)]
        _, firsts = np.unique(self._flags[at[searched]], return_index=True)
        return group(f"Flagged for care: examples from {len(flagged):,}", searched[np.sort(firsts)[: self.most]])
