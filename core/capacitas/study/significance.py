"""Whether a difference between two learners on the same splits is more than noise."""

import numpy as np
from scipy.special import stdtrit

from capacitas._util.arrays import Floats


def noise_margin(differences: Floats, test_share: float) -> float:
    """The half-width of a 95 % interval for the mean of per-split differences.

    The splits share rows, so the variance is raised as by Nadeau and Bengio (2003).
    """
    splits = len(differences)
    if splits < 2:
        return float("inf")
    variance = differences.var(ddof=1) * (1 / splits + test_share / (1 - test_share))
    return float(stdtrit(splits - 1, 0.975) * np.sqrt(variance))
