"""What every 95% interval is made of: Student's t, Wilson's interval, and the jackknife over stores."""

from statistics import NormalDist
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

Numbers = TypeVar("Numbers", float, NDArray[Any])
Floats = NDArray[np.float64]

Z = NormalDist().inv_cdf(0.975)
FEWEST_STORES = 5  # for an interval that treats stores as clusters

_T_TERMS = (
    (Z**3 + Z) / 4,
    (5 * Z**5 + 16 * Z**3 + 3 * Z) / 96,
    (3 * Z**7 + 19 * Z**5 + 17 * Z**3 - 15 * Z) / 384,
    (79 * Z**9 + 776 * Z**7 + 1482 * Z**5 - 1920 * Z**3 - 945 * Z) / 92160,
)


def t_quantile(degrees: Numbers) -> Numbers:
    """The 97.5th percentile of Student's t, by the Cornish-Fisher expansion: within 0.001 from 4 degrees of freedom."""
    correction: Any = sum(term / degrees**power for power, term in enumerate(_T_TERMS, 1))
    quantile: Numbers = Z + correction
    return quantile


def wilson(share: Numbers, n: Numbers, quantile: Numbers | float = Z) -> tuple[Numbers, Numbers]:
    """The lower and upper limit, with no continuity correction. `n` need not be whole."""
    weight = quantile * quantile / n
    middle = share + weight / 2
    half = np.sqrt(weight * (share * (1 - share) + weight / 4))
    return (middle - half) / (1 + weight), (middle + half) / (1 + weight)


def jackknife_terms(hits: Floats, n: Floats, share: Floats, total: Floats, stores: Floats) -> Floats:
    """What each store adds to the variance of a share: how far the share moves without its `hits` of `n`, squared.

    `share`, `total` and `stores` are those of the store's whole group.
    """
    shift = (share * n - hits) / np.maximum(total - n, 1)
    return shift * shift * (stores - 1) / np.maximum(stores, 1)
