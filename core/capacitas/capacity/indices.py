"""Indices that summarise a capacity, from its Möbius values m. t is the size of the set T.

Shapley and interaction indices follow Grabisch (1997); orness, veto, favour and entropy are
Marichal's; the variance is Kojadinovic's. All are scaled as in the R package kappalab.
"""

from collections.abc import Sequence

import numpy as np
from scipy.special import comb, entr

from capacitas._util.arrays import Floats
from capacitas.capacity.monotonicity import gains_among_partners, partners_of
from capacitas.capacity.subsets import Subsets


def shapley(subsets: Subsets, mobius: Floats) -> Floats:
    """φ_i = Σ_{T∋i} m(T) / t: the paper's eq. (5), in Möbius form."""
    return np.asarray(mobius / subsets.sizes @ subsets.members)


def banzhaf(subsets: Subsets, mobius: Floats) -> Floats:
    """β_i = Σ_{T∋i} m(T) / 2^(t−1)."""
    return np.asarray(mobius * 0.5 ** (subsets.sizes - 1) @ subsets.members)


def interaction_weights(subsets: Subsets, criteria: Sequence[int]) -> Floats:
    """What each Möbius value counts for in I(S) = Σ_{T⊇S} m(T) / (t − |S| + 1)."""
    above = subsets.members[:, criteria].all(axis=1)
    return np.asarray(above / np.maximum(subsets.sizes - len(criteria) + 1, 1))


def pair_interactions(subsets: Subsets, mobius: Floats) -> Floats:
    """I(S) of every pair, (n, n), with NaN on the diagonal."""
    members = subsets.members.astype(float)
    upper = np.triu(members.T * (mobius / np.maximum(subsets.sizes - 1, 1)) @ members, 1)
    matrix: Floats = upper + upper.T
    np.fill_diagonal(matrix, np.nan)
    return matrix


def orness(subsets: Subsets, mobius: Floats) -> float:
    """Σ_T m(T) (n − t) / (t + 1) / (n − 1)."""
    n = subsets.n
    return float(mobius @ ((n - subsets.sizes) / (subsets.sizes + 1)) / (n - 1))


def veto(subsets: Subsets, mobius: Floats) -> Floats:
    """1 − n / (n − 1) · Σ_{T∌i} m(T) / (t + 1)."""
    n = subsets.n
    return np.asarray(1 - n / (n - 1) * (mobius / (subsets.sizes + 1) @ ~subsets.members))


def favour(subsets: Subsets, mobius: Floats) -> Floats:
    """From veto_i + favour_i = 1 + (n φ_i − 1) / (n − 1)."""
    n = subsets.n
    return 1 + (n * shapley(subsets, mobius) - 1) / (n - 1) - veto(subsets, mobius)


def entropy(subsets: Subsets, mobius: Floats) -> float:
    """The mean, over all orders of the criteria, of the entropy of their gains; over ln n."""
    total = 0.0
    for criterion in range(subsets.n):
        partners = partners_of(subsets, mobius, criterion)
        gains = gains_among_partners(subsets, mobius, criterion, partners)
        chance_by_size = 1 / (len(partners) + 1) / comb(len(partners), np.arange(len(partners) + 1))
        # −x ln x is steep at 0, where it would magnify rounding noise.
        terms = entr(np.where(gains > 1e-14, gains, 0))
        total += chance_by_size[np.bitwise_count(np.arange(len(gains)))] @ terms
    return float(total / np.log(subsets.n))


def variance(subsets: Subsets, mobius: Floats) -> float:
    """(q − 1/n) / (1 − 1/n), where q = Σ_i Σ_{T,U∋i} m(T) m(U) / |T ∪ U| sums squared gains."""
    squares = 0.0
    for terms in subsets.members.T:
        members, sizes = subsets.members[terms].astype(float), subsets.sizes[terms]
        unions = sizes[:, None] + sizes - members @ members.T
        squares += mobius[terms] @ (1 / unions) @ mobius[terms]
    return float((squares - 1 / subsets.n) / (1 - 1 / subsets.n))
