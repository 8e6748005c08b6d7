"""Exact statistics of many groups at once. Sums run over sorted values, so that row order changes no bit."""

from collections.abc import Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from leafly_crawler.schema.arrays import filtered, whole

Floats = NDArray[np.float64]
Integers = NDArray[np.int64]
Mask = NDArray[np.bool_]

_MOST_IDS = np.iinfo(np.int64).max
_QUANTILES = {"min": 0.0, "q1": 0.25, "median": 0.5, "q3": 0.75, "max": 1.0}


def encoded(column: pa.ChunkedArray) -> pa.DictionaryArray:
    """The column as codes into its distinct values, null among them. A column already so is returned as it is."""
    return pc.dictionary_encode(whole(column), null_encoding="encode")


def is_given(column: pa.ChunkedArray) -> Mask:
    coded = encoded(column)
    return np.asarray(coded.dictionary.is_valid().take(coded.indices))


def labelled(rows: pa.Table, **labels: str) -> pa.Table:
    """The rows with constant columns added."""
    first = pa.array(np.zeros(len(rows), np.int8))
    for name, label in labels.items():
        rows = rows.append_column(name, pa.DictionaryArray.from_arrays(first, [label], safe=False))
    return rows


def is_one_of(column: pa.ChunkedArray, values: Sequence[str]) -> Mask:
    coded = encoded(column)
    return np.asarray(pc.is_in(coded.dictionary, pa.array(values)).take(coded.indices))


def of_forms(rows: pa.Table, forms: Sequence[str]) -> pa.Table:
    return filtered(rows, is_one_of(rows["form"], forms))


def flagged(products: pa.Table, pattern: str) -> pa.ChunkedArray:
    return has_term(products["flags"], pattern)


def has_term(lists: pa.ChunkedArray, pattern: str, but: Sequence[str] = ()) -> pa.ChunkedArray:
    """Whether each list has a term that matches the pattern in full, leaving aside the terms in `but`."""
    terms = encoded(pc.list_flatten(lists))
    matching = pc.match_substring_regex(terms.dictionary, f"^(?:{pattern})$").fill_null(False)
    wanted = pc.and_not(matching, pc.is_in(terms.dictionary, pa.array(but, pa.string())))
    found = np.zeros(len(lists), np.bool_)
    found[np.asarray(pc.list_parent_indices(lists).filter(wanted.take(terms.indices)), np.int64)] = True
    return pa.chunked_array([found])


def floats(column: pa.ChunkedArray) -> Floats:
    """The column with NaN for null."""
    return np.asarray(column.to_numpy(), dtype=np.float64)


def share(part: Integers, total: Integers) -> Floats:
    return np.asarray(part / np.where(total > 0, total, np.nan))


class Groups:
    """The rows of a table that agree in some columns. Every result has one entry a group."""

    def __init__(self, rows: pa.Table, by: Sequence[str]) -> None:
        self.rows, self.by = rows, list(by)
        self.ids: Integers = np.zeros(len(rows), dtype=np.int64)
        self.size = min(len(rows), 1)
        for name in by:
            column = encoded(rows[name])
            if len(column.dictionary) > 1:
                if self.size * len(column.dictionary) > _MOST_IDS:
                    self._close_gaps()
                self.ids *= len(column.dictionary)
                self.ids += column.indices.to_numpy()
                self.size *= len(column.dictionary)
        self._close_gaps()
        self.member: Integers = np.empty(self.size, dtype=np.int64)  # any one row of each group
        self.member[self.ids] = np.arange(len(rows))

    def _close_gaps(self) -> None:
        """Number the groups that have rows, in the order in which they appear."""
        dense = pc.dictionary_encode(pa.array(self.ids))
        self.ids, self.size = dense.indices.to_numpy().astype(np.int64), len(dense.dictionary)

    def table(self, **columns: object) -> pa.Table:
        """The groups' own columns, then those given, with NaN as null."""
        table = self.rows.select(self.by).take(self.member)
        for name, values in columns.items():
            table = table.append_column(name, pa.array(values, from_pandas=True))
        return table

    def count(self, where: Mask | None = None) -> Integers:
        return np.bincount(self.ids if where is None else self.ids[where], minlength=self.size)

    def distinct(self, name: str, where: Mask | None = None) -> Integers:
        """How many different values a column has, nulls aside."""
        column = encoded(self.rows[name])
        kept = is_given(self.rows[name]) if where is None else is_given(self.rows[name]) & where
        pairs = (self.ids * len(column.dictionary) + column.indices.to_numpy())[kept]
        return np.bincount(pc.unique(pa.array(pairs)).to_numpy() // len(column.dictionary), minlength=self.size)

    def commonest(self, name: str) -> pa.Array:
        """A text column's most frequent value, nulls aside; the first in sort order on a tie."""
        column = encoded(self.rows[name])
        texts, codes = column.dictionary, column.indices.to_numpy()
        pairs, n = np.unique(self.ids * len(texts) + codes, return_counts=True)
        ids, codes = np.divmod(pairs, len(texts))
        n *= np.asarray(texts.is_valid())[codes]
        best_first = np.lexsort((pc.rank(texts).to_numpy()[codes], -n, ids))
        return texts.take(codes[best_first[np.searchsorted(ids, np.arange(self.size))]])

    def quantile(self, values: Floats, quantile: float) -> Floats:
        ids, values = self._sorted(values)
        return _quantile(values, np.bincount(ids, minlength=self.size), quantile)

    def statistics(self, values: Floats) -> dict[str, Floats]:
        """Mean, SD, extremes and quartiles, as pandas defines them."""
        ids, values = self._sorted(values)
        n = np.bincount(ids, minlength=self.size)
        mean = np.bincount(ids, values, self.size) / np.where(n > 0, n, np.nan)
        variance = np.bincount(ids, (values - mean[ids]) ** 2, self.size) / np.where(n > 1, n - 1, np.nan)
        quantiles = {name: _quantile(values, n, quantile) for name, quantile in _QUANTILES.items()}
        return {"mean": mean, "sd": np.sqrt(variance)} | quantiles

    def _sorted(self, values: Floats) -> tuple[Integers, Floats]:
        """The values that are not NaN, by group and size. One sort of group and rank packed together is quickest."""
        known = ~np.isnan(values)
        coded = pc.dictionary_encode(pa.array(values[known]))
        levels = coded.dictionary.to_numpy()
        order = np.argsort(levels)
        ranks = np.empty_like(order)
        ranks[order] = np.arange(len(order))
        packed = np.sort(self.ids[known] << 32 | ranks[coded.indices.to_numpy()])
        return packed >> 32, levels[order][packed & 0xFFFFFFFF]


def _quantile(values: Floats, n: Integers, quantile: float) -> Floats:
    """Of sorted groups of n values each, by linear interpolation."""
    result, filled = np.full(len(n), np.nan), n > 0
    start, position = (np.cumsum(n) - n)[filled], (n[filled] - 1) * quantile
    below = position.astype(np.int64)
    low, high = values[start + below], values[start + below + (position > below)]
    result[filled] = low + (high - low) * (position - below)
    return result
