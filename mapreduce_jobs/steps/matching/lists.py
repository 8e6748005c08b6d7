"""Many short lists laid end to end, so that one operation serves them all. `owners` says whose each item is."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from leafly_crawler.schema.arrays import Codes, distinct, distinct_rows, whole

Mask = NDArray[np.bool_]


def combinations_of(*columns: pa.ChunkedArray | pa.Array | Codes) -> tuple[list[pa.Array], Codes]:
    """The distinct rows of some columns, as columns, and each row's position in them."""
    found, places = distinct_rows(pa.table({str(number): column for number, column in enumerate(columns)}))
    return list(map(whole, found.columns)), places


class Pairs(NamedTuple):
    left: Codes
    right: Codes
    places: Codes  # of each given pair among these


def pairs(left: Codes, right: Codes) -> Pairs:
    """The distinct pairs of two arrays of codes, as they first appear."""
    width = right.max(initial=0) + 1
    packed, places = distinct(pa.array(left * width + right))
    lefts, rights = np.divmod(packed.to_numpy(), width)
    return Pairs(lefts, rights, places)


def sorted_pairs(left: Codes, right: Codes) -> tuple[Codes, Codes]:
    """The distinct pairs, in order."""
    packed = np.sort(left << 32 | right)
    packed = packed[np.diff(packed, prepend=-1) > 0]
    return packed >> 32, packed & 0xFFFFFFFF


def flattened(lists: pa.ListArray) -> tuple[Codes, pa.Array]:
    return pc.list_parent_indices(lists).to_numpy().astype(np.int64), lists.flatten()


def listed(owners: Codes, items: pa.Array, size: int) -> pa.ListArray:
    """The reverse of `flattened`. The owners must be in order."""
    offsets = np.concatenate([[0], np.bincount(owners, minlength=size).cumsum()])
    return pa.ListArray.from_arrays(offsets.astype(np.int32), items)


def joined(owners: Codes, texts: pa.Array, size: int, separator: str) -> pa.Array:
    return pc.binary_join(listed(owners, texts, size), separator)


def least(owners: Codes, values: Codes) -> Codes:
    """For each item, the least value in its list. The owners must be in order."""
    is_first = np.diff(owners, prepend=-1) > 0
    return np.asarray(np.minimum.reduceat(values, np.flatnonzero(is_first))[is_first.cumsum() - 1])


class Sets:
    """A set of codes for each owner, such as the stores that list a name. Only those asked for are built."""

    def __init__(self, owners: Codes, items: Codes) -> None:
        owners, self._items = sorted_pairs(owners, items)
        self._starts = np.concatenate([[0], np.bincount(owners).cumsum()])

    def __call__(self, owners: Iterable[int]) -> set[int]:
        return {item for n in owners for item in self._items[self._starts[n] : self._starts[n + 1]].tolist()}
