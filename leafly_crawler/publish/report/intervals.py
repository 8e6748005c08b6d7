"""Shares and medians, with 95% intervals that allow for the likeness of one store's listings.

A share's variance comes from the jackknife that leaves out one store at a time. Its interval is Wilson's, at the
effective sample size. A median's is Woodruff's: the interval of the share below it, read off the distribution.
"""

import math
from statistics import NormalDist
from typing import NamedTuple

import numpy as np

from leafly_crawler.study.panel import geks
from mapreduce_jobs.stats.groups import Floats, Integers

FEWEST_STORES = geks.FEWEST_STORES
NO_STORE = -1
_Z = NormalDist().inv_cdf(0.975)


class Share(NamedTuple):
    hits: int
    n: int
    stores: int
    low: float | None = None
    high: float | None = None

    @property
    def value(self) -> float:
        return self.hits / self.n


class Median(NamedTuple):
    n: int
    stores: int
    mean: float
    sd: float | None
    lowest: float
    q1: float
    value: float
    q3: float
    highest: float
    low: float | None = None
    high: float | None = None


def by_store(stores: Integers) -> Integers:
    """How many units each store has. Units with no store are counted first."""
    return np.bincount(stores - NO_STORE, minlength=1)


def share_of(hits: Integers, totals: Integers) -> Share:
    """Both are counts from `by_store`."""
    found = Share(int(hits.sum()), int(totals.sum()), int(np.count_nonzero(totals[1:])))
    if found.stores < FEWEST_STORES or totals[0] or found.hits in (0, found.n):  # with none or all, stores do not vary
        return found
    p, t, variance = found.value, t_quantile(found.stores - 1), _variance(hits, totals)
    n = min(found.n, p * (1 - p) / variance) if variance else found.n
    middle, half = p + t * t / (2 * n), t * math.sqrt(p * (1 - p) / n + t * t / (4 * n * n))
    low, high = ((middle + side * half) / (1 + t * t / n) for side in (-1, 1))
    return found._replace(low=low, high=high)


def median_of(values: Floats, stores: Integers) -> Median:
    """Of at least one value."""
    ordered, totals = np.sort(values), by_store(stores)
    lowest, q1, median, q3, highest = _quantiles(ordered, [0, 0.25, 0.5, 0.75, 1])
    n, sd = len(values), float(values.std(ddof=1)) if len(values) > 1 else None
    found = Median(n, int(np.count_nonzero(totals[1:])), float(values.mean()), sd, lowest, q1, median, q3, highest)
    if found.stores < FEWEST_STORES or totals[0]:
        return found
    # Menus tie often, as at 100 mg. Each limit therefore rests on the share that lies beyond the median on its side.
    below, above = (
        t_quantile(found.stores - 1) * math.sqrt(_variance(by_store(stores[beyond]), totals))
        for beyond in (values < median, values > median)
    )
    if max(below, above) > 0.5:  # the limit lies somewhere beyond the lowest or the highest value
        return found
    low, high = _quantiles(ordered, [0.5 - below, 0.5 + above])
    return found._replace(low=low, high=high)


def t_quantile(df: int) -> float:
    """The 97.5th percentile of Student's t, by the Cornish-Fisher expansion: within 0.001 from 4 degrees of freedom."""
    z = _Z
    terms = (
        (z**3 + z) / 4,
        (5 * z**5 + 16 * z**3 + 3 * z) / 96,
        (3 * z**7 + 19 * z**5 + 17 * z**3 - 15 * z) / 384,
        (79 * z**9 + 776 * z**7 + 1482 * z**5 - 1920 * z**3 - 945 * z) / 92160,
    )
    return z + sum(term / df**power for power, term in enumerate(terms, 1))


def _variance(hits: Integers, totals: Integers) -> float:
    present = totals > 0
    hits, totals = np.pad(hits, (0, len(totals) - len(hits)))[present], totals[present]
    without_each = (hits.sum() - hits) / (totals.sum() - totals)
    return float(((without_each - hits.sum() / totals.sum()) ** 2).sum() * (len(totals) - 1) / len(totals))


def _quantiles(ordered: Floats, quantiles: list[float]) -> list[float]:
    places = np.multiply(quantiles, len(ordered) - 1)
    return list(np.interp(places, np.arange(len(ordered)), ordered).tolist())
