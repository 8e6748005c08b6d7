"""Medians, quartiles and means of groups, exact and as pandas defines them, with Woodruff's interval of the median."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from leafly_crawler.schema.arrays import Codes
from mapreduce_jobs.stats.groups import ROWS, aggregated, floats, numbered, ordered_sums, ratio, with_numbers
from mapreduce_jobs.stats.intervals import FEWEST_STORES, Floats, jackknife_terms, t_quantile

_QUANTILES = {"min": 0.0, "q1": 0.25, "median": 0.5, "q3": 0.75, "max": 1.0}


class SortedGroups(NamedTuple):
    """The values of a column that are not null, group after group and from low to high."""

    groups: pa.Table
    n: Codes  # for each group, as is the next
    missing: Codes
    values: Floats
    group: Codes  # for each value, as is the next
    row: Codes

    @property
    def starts(self) -> Codes:
        """The place of each group's lowest value."""
        return np.cumsum(self.n) - self.n

    def quantile(self, share: float | Floats) -> Floats:
        """By linear interpolation. It is NaN for a group with no value, or whose share is NaN."""
        position = (self.n - 1) * share
        is_found = (self.n > 0) & ~np.isnan(position)
        start, position = self.starts[is_found], position[is_found]
        below = position.astype(np.int64)
        low, high = self.values[start + below], self.values[start + below + (position > below)]
        found = np.full(len(self.n), np.nan)
        found[is_found] = low + (high - low) * (position - below)
        return found

    def statistics(self) -> dict[str, Floats]:
        """Sums run over sorted values, so that the order of the rows changes no bit."""
        n = self.n.astype(np.float64)
        mean = ratio(self._sums(self.values), n)
        variance = ratio(self._sums((self.values - mean[self.group]) ** 2), n - 1)
        quantiles = {name: self.quantile(share) for name, share in _QUANTILES.items()}
        return {"mean": mean, "sd": np.sqrt(variance)} | quantiles

    def _sums(self, terms: Floats) -> Floats:
        return np.bincount(self.group, terms, len(self.n)).astype(np.float64)


def sorted_groups(rows: pa.Table, by: Sequence[str], column: str) -> SortedGroups:
    values = floats(rows[column])
    order = np.argsort(np.nan_to_num(values, nan=np.inf))  # which is several times as quick without NaN
    groups = aggregated(rows.select(by).take(order).append_column("row", pa.array(order)), by, rows=("row", "list"))
    row, group = np.asarray(pc.list_flatten(groups["rows"])), np.asarray(pc.list_parent_indices(groups["rows"]))
    values = values[row]
    known = ~np.isnan(values)
    n, missing = (np.bincount(group[some], minlength=len(groups)) for some in (known, ~known))
    return SortedGroups(groups.select(by), n, missing, values[known], group[known], row[known])


def medians(rows: pa.Table, by: Sequence[str], column: str) -> pa.Table:
    """Each group with its median, under the column's own name."""
    groups, group = numbered(rows, by)
    values, median = floats(rows[column]), np.empty(len(groups))
    median[group] = values
    # Most groups are a product's listings, which agree. Only the others need be sorted.
    differs = np.bincount(group, values != median[group]) > 0
    to_sort = differs[group] & ~np.isnan(values)
    found = sorted_groups(pa.table({"group": group[to_sort], column: values[to_sort]}), ["group"], column)
    median[found.groups["group"]] = found.quantile(0.5)
    return with_numbers(groups, **{column: median})


def describe(rows: pa.Table, by: Sequence[str], column: str) -> pa.Table:
    """Each group with its counts, its statistics and the interval of its median. `rows` has a column `store`."""
    found = sorted_groups(rows, by, column)
    statistics = found.statistics()
    median = statistics["median"][found.group]
    sides = {"below": found.values < median, "above": found.values > median}
    units = pa.table({"group": found.group, "store": rows["store"].take(found.row)} | sides)
    at_stores = aggregated(units, ["group", "store"], n=ROWS, below=("below", "sum"), above=("above", "sum"))
    stores = np.bincount(at_stores.drop_null()["group"], minlength=len(found.n))
    low, high = _woodruff(found, at_stores, stores)
    return with_numbers(
        found.groups,
        n=found.n,
        n_missing=found.missing,
        share_missing=found.missing / (found.n + found.missing),
        stores=stores,
        **statistics,
        median_low=low,
        median_high=high,
    )


def _woodruff(found: SortedGroups, at_stores: pa.Table, stores: Codes) -> tuple[Floats, Floats]:
    """The interval of the share beyond the median, read off the distribution.

    Menus tie often, as at 100 mg. Each limit therefore rests on the share that lies beyond the median on its own side.
    """
    has_interval = stores >= FEWEST_STORES
    has_interval[at_stores["group"].filter(at_stores["store"].is_null())] = False
    at_stores = at_stores.filter(has_interval[at_stores["group"]])
    group, n = at_stores["group"].to_numpy(), floats(at_stores["n"])
    total, clusters = found.n[group].astype(np.float64), stores[group].astype(np.float64)
    t = np.full(len(stores), np.nan)
    t[has_interval] = t_quantile(stores[has_interval] - 1.0)

    def margin(side: str) -> Floats:
        hits = floats(at_stores[side])
        share = np.bincount(group, hits)[group] / total
        variance = ordered_sums(group, jackknife_terms(hits, n, share, total, clusters), len(stores))
        return np.asarray(t * np.sqrt(variance))

    below, above = margin("below"), margin("above")
    is_bounded = np.maximum(below, above) <= 0.5  # or else a limit lies somewhere beyond the lowest or highest value
    low, high = (found.quantile(np.where(is_bounded, end, np.nan)) for end in (0.5 - below, 0.5 + above))
    return low, high
