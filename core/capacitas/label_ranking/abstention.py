"""Saying less than a full ranking: partial orders by thresholding."""

from numbers import Real

import numpy as np

from capacitas._util.arrays import Bools, Floats
from capacitas._util.errors import InputError


def order_strengths(pairwise: Floats) -> Floats:
    """The threshold below which each "a before b" is in the partial order: (rows, n, n).

    Pairs with a probability above the threshold are kept. If they hold a cycle, the threshold rises
    until none is left; then they are closed transitively (Cheng et al. 2010). Both follow from the
    strongest path between each two labels, a path being as strong as its weakest step.
    """
    strengths = np.where(pairwise > 0.5, pairwise, 0.0)
    for via in range(pairwise.shape[1]):
        through = np.minimum(strengths[:, :, via, None], strengths[:, None, via, :])
        np.maximum(strengths, through, out=strengths)
    strongest_cycle = strengths.diagonal(axis1=1, axis2=2).max(axis=1)
    return np.where(strengths > strongest_cycle[:, None, None], strengths, 0.0)


def above(strengths: Floats, threshold: float) -> Bools:
    """The partial orders at one threshold. Rounding noise does not lift a pair over it."""
    if not isinstance(threshold, Real) or not 0.5 <= threshold <= 1:
        raise InputError(f"The threshold must lie between 0.5 and 1, not {threshold!r}.")
    return strengths > threshold + 1e-12


def covering_pairs(order: Bools) -> Bools:
    """The edges of an (n, n) partial order's Hasse diagram: those that no others imply."""
    return order & ~(order @ order)
