"""Agreement between coders, and ratios from a stratified sample, with intervals that keep their width at 100%."""

from collections import Counter
from collections.abc import Hashable, Sequence
from itertools import combinations
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from mapreduce_jobs.api import Floats, wilson


class Estimate(NamedTuple):
    value: float
    low: float
    high: float


def with_interval(share: float, n: float) -> Estimate:
    """Wilson's, with the continuity correction, without which it covers too seldom near 100%."""
    below, above = share - 0.5 / n, share + 0.5 / n
    low = wilson(below, n)[0] if below > 0 else 0
    high = wilson(above, n)[1] if above < 1 else 1
    return Estimate(share, float(low), float(high))


def ratio_variance(right: Floats, given: Floats, weights: Floats, strata: NDArray[np.int64]) -> float:
    """By linearisation, with the listing as the unit. A stratum of one listing is measured from the overall ratio."""
    total = weights @ given
    residuals = weights * (right - given * (weights @ right) / total) / total
    groups = [residuals[strata == stratum] for stratum in np.unique(strata)]
    return float(sum(len(group) * group.var(ddof=1) if len(group) > 1 else group[0] ** 2 for group in groups))


def weighted_ratio(right: Floats, given: Floats, weights: Floats, strata: NDArray[np.int64]) -> Estimate | None:
    """The share of values that are right, from each listing's counts of them. None if there is no value."""
    total = weights @ given
    if not total:
        return None
    share = min(1.0, float(weights @ right / total))
    # The variance is 0 where no error was seen, so the effective size never exceeds what the weights allow (Kish).
    n = float(total**2 / ((weights * given) ** 2).sum())
    variance = ratio_variance(right, given, weights, strata)
    if 0 < share < 1 and variance > 1e-15:
        n = min(n, share * (1 - share) / variance)
    return with_interval(share, n)


def agreement(answers: Sequence[Sequence[Hashable]]) -> tuple[Estimate, Estimate | None]:
    """From each listing's answers: the share that agree, and kappa (Cohen's for two coders, else Fleiss's).

    Kappa's interval is that of the agreement, rescaled. The usual one has no width when the coders always agree.
    """
    n, coders = len(answers), len(answers[0])
    pairs = [one == other for row in answers for one, other in combinations(row, 2)]
    observed = with_interval(sum(pairs) / len(pairs), n)
    if coders == 2:
        first, second = (Counter(column) for column in zip(*answers, strict=True))
        chance = sum(count * second[answer] for answer, count in first.items()) / n**2
    else:
        pooled = Counter(answer for row in answers for answer in row)
        chance = sum(count**2 for count in pooled.values()) / (n * coders) ** 2
    if chance >= 1:
        return observed, None
    return observed, Estimate(*(max(-1.0, (each - chance) / (1 - chance)) for each in observed))
