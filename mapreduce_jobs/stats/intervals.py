"""Student's t and Wilson's interval, for every 95% interval of the project. Both take numbers or arrays."""

from statistics import NormalDist
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

Numbers = TypeVar("Numbers", float, NDArray[Any])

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
