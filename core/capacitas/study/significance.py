"""Whether a measured figure is more than noise."""

from typing import Any

import numpy as np
import pandas as pd
from scipy.special import stdtrit

from capacitas._util.arrays import Floats, Ints

_MOST_PIECES = 200


def noise_margin(differences: Floats, test_share: float) -> float:
    """The half-width of a 95 % interval for the mean of per-split differences.

    The splits share rows, so the variance is raised as by Nadeau and Bengio (2003).
    """
    splits = len(differences)
    if splits < 2:
        return float("inf")
    variance = differences.var(ddof=1) * (1 / splits + test_share / (1 - test_share))
    return float(stdtrit(splits - 1, 0.975) * np.sqrt(variance))


def chance_deviation(grades: Ints, weights: Floats) -> float:
    """The standard deviation of the C-index of scores in a random order (Kendall, 1970)."""
    sizes = np.bincount(grades, weights) * weights.sum() / (weights**2).sum()  # Kish's counts.
    rows, pairs = sizes.sum(), (sizes.sum() ** 2 - sizes @ sizes) / 2
    variance = (rows**2 * (2 * rows + 3) - sizes**2 @ (2 * sizes + 3)) / 18
    return float(np.sqrt(variance) / (2 * pairs))


def share_interval(share: Any, count: Any) -> tuple[Any, Any]:
    """Wilson's 95 % interval of a share of so many cases, or of arrays of them."""
    prior = 1.96**2 / count
    centre, reach = share + prior / 2, np.sqrt(prior * (share * (1 - share) + prior / 4))
    return (centre - reach) / (1 + prior), (centre + reach) / (1 + prior)


def by_unit(credit: Floats, units: Ints) -> Floats:
    """Rows' shares of a figure, summed by unit. Many units are pooled, so that few are kept."""
    piece = np.unique(units, return_inverse=True)[1] % _MOST_PIECES
    return np.bincount(piece, credit).astype(float)


def paired_margin(pieces: Floats) -> float:
    """The half-width of a 95 % interval for a difference, from each unit's error in it."""
    if (count := len(pieces)) < 2:
        return float("inf")
    return float(stdtrit(count - 1, 0.975) * pieces.std(ddof=1) * np.sqrt(count))


def is_noise(gains: pd.Series) -> bool:
    """Whether the sum of the rows' gains is within two standard errors of 0."""
    return bool(abs(gains.sum()) <= 2 * np.sqrt((gains**2).sum()))
