"""Mallows' model with Kendall's distance: closed forms, and fitting many samples at once."""

import numpy as np

from capacitas._util.arrays import Bools, Floats, Ints
from capacitas.label_ranking.extensions import nearest_extensions
from capacitas.label_ranking.kemeny import kemeny_positions
from capacitas.label_ranking.rankings import positions_by, wins_of

MOST_THETA = 20.0
MOST_EM_ROUNDS = 50


def agreement(gaps: Ints, theta: Floats) -> Floats:
    """P(a before b) for a label a that is g ≥ 1 places ahead of b in the centre.

    It is h(g + 1) − h(g), with h(k) = k / (1 − e^(−kθ)).
    """
    safe = np.maximum(theta, 1e-4)  # Nearer to 0 the difference cancels, and its series serves.
    exact = gaps / np.expm1(-gaps * safe) - (gaps + 1) / np.expm1(-(gaps + 1) * safe)
    return np.where(theta < 1e-4, 0.5 + theta * (2 * gaps + 1) / 12, exact)


def pairwise(centres: Ints, theta: Floats) -> Floats:
    """P(a before b): (cases, n) centres and (cases,) spreads → (cases, n, n)."""
    gaps = centres[:, None, :] - centres[:, :, None]
    ahead = agreement(np.maximum(np.abs(gaps), 1), theta[:, None, None])
    return np.asarray(0.5 + np.sign(gaps) * (ahead - 0.5))


def borda_positions(wins: Bools, weights: Floats) -> Ints:
    """The generalised Borda count, for (cases, rows, n, n) wins and (cases, rows) weights.

    A row that ranks m labels spreads them evenly over the whole range; unseen ones sit midway.
    """
    beaten, beaten_by = wins.sum(axis=3), wins.sum(axis=2)
    ranked = (beaten + beaten_by > 0).sum(axis=2)
    votes = np.einsum("cr,crl->cl", weights / (ranked + 1), beaten - beaten_by)
    return positions_by(np.round(votes, 12))


def fit_centres(wins: Bools, weights: Floats, *, exact_up_to: int) -> Ints:
    """The centre of each sample: Kemeny's, by the talk's variant of EM if rows are incomplete."""
    cases, rows, n, _ = wins.shape
    if (wins ^ wins.swapaxes(2, 3)).sum() == cases * rows * n * (n - 1):
        return kemeny_positions(_support(wins, weights), exact_up_to=exact_up_to)
    centres, moving = borda_positions(wins, weights), np.arange(cases)
    for _ in range(MOST_EM_ROUNDS):
        now = centres[moving]
        full = nearest_extensions(wins[moving].reshape(-1, n, n), np.repeat(now, rows, axis=0))
        full = full.reshape(-1, rows, n)
        support = _support(wins_of(full), weights[moving])
        proposed = kemeny_positions(support, exact_up_to=exact_up_to)
        # Only a strict gain moves a centre, so the rounds cannot go in circles.
        change = wins_of(proposed) * 1.0 - wins_of(now)
        gains = (support * change).sum(axis=(1, 2)) > 1e-9 * weights[moving].sum(axis=1)
        moving = moving[gains]
        centres[moving] = proposed[gains]
        if not len(moving):
            break
    return centres


def fit_theta(wins: Bools, weights: Floats, centres: Ints, *, prior: float) -> Floats:
    """The θ at which the stated pairs are expected to agree with the centre as often as they do.

    For complete rankings that is the maximum of the likelihood. Completed pairs are left out: they
    agree with the centre by construction. ``prior`` adds that weight of random rankings.
    """
    n = centres.shape[1]
    order, case = np.argsort(centres, axis=1), np.arange(len(centres))[:, None, None]
    support = _support(wins, weights)[case, order[:, :, None], order[:, None, :]]
    support += prior * (support + support.swapaxes(1, 2) > 0) / 2
    gaps = np.arange(1, n)
    agreeing = np.stack([support.trace(gap, 1, 2) for gap in gaps], axis=1)
    stated = agreeing + np.stack([support.trace(-gap, 1, 2) for gap in gaps], axis=1)
    low, high = np.zeros(len(centres)), np.full(len(centres), MOST_THETA)
    for _ in range(45):
        middle = (low + high) / 2
        too_sure = (stated * agreement(gaps, middle[:, None])).sum(axis=1) >= agreeing.sum(axis=1)
        low, high = np.where(too_sure, low, middle), np.where(too_sure, middle, high)
    return low


def _support(wins: Bools, weights: Floats) -> Floats:
    return np.asarray(np.einsum("cr,crab->cab", weights, wins))
