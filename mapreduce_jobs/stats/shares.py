"""Shares, with 95% intervals that allow for the likeness of one store's rows.

The variance comes from the jackknife that leaves out one store at a time, and the interval is Wilson's at the effective
sample size. There is none with too few stores, where a row names no store, or for a share of none or all.
"""

from collections.abc import Sequence

import numpy as np
import pyarrow as pa

from leafly_crawler.schema.arrays import with_columns
from mapreduce_jobs.stats.groups import (
    aggregated,
    floats,
    labelled,
    looked_up,
    numbered,
    ordered_sums,
    ratio,
    with_numbers,
)
from mapreduce_jobs.stats.intervals import FEWEST_STORES, Floats, jackknife_terms, t_quantile, wilson


def shares(rows: pa.Table, by: Sequence[str], answer: str) -> pa.Table:
    """Each group's share of yes in a column of yes, no or null. A null is unknown, and is never counted as a no.

    `rows` has a column `store`. The result has `by`, then `n_yes`, `n` (those that are known), `stores`, `share`,
    `share_low`, `share_high` and `n_unknown`.
    """
    rows = labelled(with_columns(rows, {"is_unknown": rows[answer].is_null()}), everything="")  # `by` may be empty
    groups = ["everything", *by]
    counts = {"n": (answer, "count"), "yes": (answer, "sum"), "n_unknown": ("is_unknown", "sum")}
    at_stores = aggregated(rows, [*groups, "store"], **counts)
    found = class_shares(with_columns(at_stores, {"n": at_stores["yes"].fill_null(0)}), at_stores, groups, [], "n")
    unknown = looked_up(found, aggregated(at_stores, groups, n_unknown=("n_unknown", "sum")), groups)
    return found.drop_columns("everything").append_column("n_unknown", unknown["n_unknown"].cast("int64"))


def class_shares(parts: pa.Table, wholes: pa.Table, by: Sequence[str], classes: Sequence[str], count: str) -> pa.Table:
    """Each class's share of its group, from counts by store. The columns are those of `shares`, but for `n_unknown`.

    `wholes` has a row for each group and store, and `parts` one for each class that the store has any of.
    """
    groups, group = numbered(wholes, by)
    n, has_store = floats(wholes[count]), np.asarray(wholes["store"].is_valid())
    total = np.bincount(group, n, len(groups)).astype(np.float64)
    stores = np.bincount(group, has_store & (n > 0), len(groups)).astype(np.float64)
    has_interval = (stores >= FEWEST_STORES) & (np.bincount(group[~has_store], n[~has_store], len(groups)) == 0)
    # What a store adds to the variance of a class that it lacks is this, times the square of the share.
    if_lacking = jackknife_terms(np.zeros(len(n)), n, np.ones(len(n)), total[group], stores[group])

    places = with_numbers(wholes.select([*by, "store"]), place=np.arange(len(wholes)))
    whole = looked_up(parts, places, [*by, "store"])["place"].to_numpy()
    cells, cell = numbered(parts, [*by, *classes])
    group_of_cell = np.empty(len(cells), np.int64)
    group_of_cell[cell] = group[whole]
    hits = floats(parts[count])
    n_yes = np.bincount(cell, hits, len(cells)).astype(np.float64)
    share = ratio(n_yes, total[group_of_cell])

    # Start as if every store lacked the class, so that only the stores that have it need be gone through.
    terms = jackknife_terms(hits, n[whole], share[cell], total[group[whole]], stores[group[whole]])
    variance = share**2 * ordered_sums(group, if_lacking, len(groups))[group_of_cell]
    variance += ordered_sums(cell, terms - share[cell] ** 2 * if_lacking[whole], len(cells))

    total, stores = total[group_of_cell], stores[group_of_cell]
    has_interval = has_interval[group_of_cell] & (share > 0) & (share < 1)
    low, high = np.full((2, len(cells)), np.nan)
    low[has_interval], high[has_interval] = _interval(*(x[has_interval] for x in (share, variance, total, stores)))
    counts = {name: values.astype(np.int64) for name, values in {"n_yes": n_yes, "n": total, "stores": stores}.items()}
    return with_numbers(cells, **counts, share=share, share_low=low, share_high=high)


def _interval(share: Floats, variance: Floats, total: Floats, stores: Floats) -> tuple[Floats, Floats]:
    """The effective sample size is never above the true one."""
    spread = share * (1 - share)
    return wilson(share, spread / np.maximum(variance, spread / total), t_quantile(stores - 1))
