"""The GEKS-Jevons index, and its interval from resampling stores.

A Jevons comparison of two waves is the mean log price change of the listings that both have. GEKS takes the levels
that fit all such comparisons best, by least squares. Where every pair of waves has one, that is the textbook
geometric mean over all link waves; where some have none, the other comparisons still connect them.

A store's counts and sums for each pair of waves are all that a resample needs, so prices are gone through once.
"""

from collections.abc import Iterator
from functools import reduce
from itertools import pairwise
from statistics import NormalDist
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

REPLICATES = 500
SEED = 1
FEWEST_STORES = 5
CELLS = 2**21  # the most numbers in one working array

Numbers = NDArray[np.float64]


class Prices(NamedTuple):
    """A row for each price, sorted by store and then by series. Stores and series are numbered in that order."""

    store: NDArray[np.int32]
    series: NDArray[np.int32]
    wave: NDArray[np.int16]  # from 0
    logs: Numbers  # a row for each kind of price


class Index(NamedTuple):
    """A column for each wave. The last three have a row for each kind of price, and NaN where there is no figure."""

    n: NDArray[np.int64]
    stores: NDArray[np.int64]
    level: Numbers
    low: Numbers
    high: Numbers


def geks(prices: Prices, waves: int) -> Index:
    """The first wave is 100. Every series must have a price in at least two waves."""
    bounds = np.flatnonzero(np.diff(prices.store, prepend=-1, append=-1))
    spans = list(pairwise(bounds.tolist()))
    stores = np.zeros(waves, np.int64)
    for start, stop in spans:
        stores[np.unique(prices.wave[start:stop])] += 1
    weights = np.ones((1, len(spans)))  # the sample itself, then how often each resample drew each store
    if len(spans) >= FEWEST_STORES:
        drawn = np.random.default_rng(SEED).multinomial(len(spans), weights[0] / len(spans), REPLICATES)
        weights = np.vstack([weights, drawn])
    logs = _log_levels(prices, spans, weights, waves)

    behind = np.minimum(stores, stores[0])
    margin = np.full(logs.shape[1:], np.nan)
    for wave in np.flatnonzero((behind >= FEWEST_STORES) & ~np.isnan(logs[0, 0])):
        # Resampling few stores understates their spread, and the spread is itself uncertain.
        count = int(behind[wave])
        margin[:, wave] = np.nanstd(logs[1:, :, wave], axis=0) * np.sqrt(count / (count - 1)) * t_975(count - 1)
    levels = (100 * np.exp(logs[0] + side * margin if side else logs[0]) for side in (0, -1, 1))
    return Index(np.bincount(prices.wave, minlength=waves), stores, *levels)


def t_975(degrees: int) -> float:
    """Student's 97.5% point by Fisher's expansion, which is right to three decimals from 4 degrees of freedom."""
    z = NormalDist().inv_cdf(0.975)
    terms = (
        (z**3 + z) / 4,
        (5 * z**5 + 16 * z**3 + 3 * z) / 96,
        (3 * z**7 + 19 * z**5 + 17 * z**3 - 15 * z) / 384,
        (79 * z**9 + 776 * z**7 + 1482 * z**5 - 1920 * z**3 - 945 * z) / 92160,
    )
    return z + sum(term / degrees**power for power, term in enumerate(terms, 1))


def _log_levels(prices: Prices, spans: list[tuple[int, int]], weights: Numbers, waves: int) -> Numbers:
    """By resample, kind of price and wave."""
    samples, kinds = len(weights), len(prices.logs)
    rises = np.zeros((samples, kinds, waves))  # each wave's comparisons with all others, added up
    links = np.zeros((samples, waves, -(-waves // 8)), np.uint8)  # a bit for each pair of waves that has one
    step = max(1, CELLS // (samples * waves))
    for these in (slice(start, min(start + step, waves)) for start in range(0, waves, step)):
        sums = np.zeros((samples, 1 + kinds, these.stop - these.start, waves))
        at_once = max(1, CELLS // sums[0].size)
        for chunk in (slice(first, first + at_once) for first in range(0, len(spans), at_once)):
            of_stores = np.stack([reduce(np.add, _pair_sums(prices, *span, these, waves)) for span in spans[chunk]])
            sums += np.tensordot(weights[:, chunk], of_stores, 1)
        rises[:, :, these] = (sums[:, 1:] / np.maximum(sums[:, :1], 1)).sum(axis=-1)
        links[:, these] = np.packbits(sums[:, 0] > 0, axis=-1)
    return np.stack([_fitted(np.unpackbits(links[n], axis=-1, count=waves), rises[n]) for n in range(samples)])


def _pair_sums(prices: Prices, start: int, stop: int, these: slice, waves: int) -> Iterator[Numbers]:
    """For each of `these` waves and every other: the listings in both, then their summed log change of each kind."""
    series = prices.series[start:stop]
    is_first = np.diff(series, prepend=-1) != 0
    row = is_first.cumsum() - 1
    for a, b in pairwise([*np.flatnonzero(is_first)[:: CELLS // waves + 1].tolist(), stop - start]):
        dense = np.zeros((1 + len(prices.logs), row[b - 1] - row[a] + 1, waves))
        cells = row[a:b] - row[a], prices.wave[start + a : start + b]
        dense[0][cells] = 1
        dense[1:, *cells] = prices.logs[:, start + a : start + b]
        sums = dense[:, :, these].swapaxes(1, 2) @ dense[0]
        sums[1:] -= dense[0, :, these].T @ dense[1:]
        yield sums


def _fitted(links: NDArray[np.uint8], rises: Numbers) -> Numbers:
    if links.all():
        return np.asarray((rises - rises[:, :1]) / len(links))
    reached = frontier = np.arange(len(links)) == 0
    while frontier.any():
        frontier = links[frontier].any(axis=0) & ~reached
        reached = reached | frontier
    levels = np.full(rises.shape, np.nan)
    levels[:, 0], free = 0, np.flatnonzero(reached)[1:]
    laplacian = np.diag(links.sum(axis=1, dtype=float)) - links
    levels[:, free] = np.linalg.solve(laplacian[np.ix_(free, free)], rises[:, free].T).T
    return levels
