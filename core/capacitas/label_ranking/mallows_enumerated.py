"""Mallows' model with any distance, by listing all rankings of a few labels."""

from functools import cache
from itertools import permutations

import numpy as np
from scipy.optimize import minimize_scalar
from scipy.special import logsumexp

from capacitas._util.arrays import Bools, Floats, Ints
from capacitas.label_ranking.mallows_kendall import MOST_EM_ROUNDS, MOST_THETA, borda_positions
from capacitas.label_ranking.preferences import Preferences
from capacitas.label_ranking.rankings import DISTANCES

MOST_LABELS = 8


@cache
def all_rankings(n: int) -> Floats:
    """(n!, n) positions."""
    return np.array(list(permutations(range(1, n + 1))), dtype=float)


def extensions(wins: Bools) -> Ints:
    """Which of `all_rankings` agree with an (n, n) partial order."""
    rankings = all_rankings(len(wins))
    kept = np.arange(len(rankings))
    for better, worse in np.argwhere(wins):
        kept = kept[rankings[kept, better] < rankings[kept, worse]]
    return kept


def fit(preferences: Preferences, metric: str, prior: float) -> tuple[Ints, float]:
    """The centre, by the talk's variant of EM, and the θ that is likeliest with it."""
    rankings, measure = all_rankings(len(preferences.labels)), DISTANCES[metric]
    weights, options = preferences.weights, [extensions(wins) for wins in preferences.wins]
    centre = borda_positions(preferences.wins[None], weights[None])[0].astype(float)
    for _ in range(MOST_EM_ROUNDS):
        distances = measure(rankings, centre)
        completed = [kept[distances[kept].argmin()] for kept in options]
        mass = np.bincount(completed, weights)
        totals = sum(mass[i] * measure(rankings, rankings[i]) for i in np.flatnonzero(mass))
        if np.min(totals) >= weights @ distances[completed] - 1e-9:
            break
        centre = rankings[np.argmin(totals)]

    values, kind = np.unique(measure(rankings, centre), return_inverse=True)
    counts = np.array([np.bincount(kind[kept], minlength=len(values)) for kept in options])
    everything = np.bincount(kind)

    def loss(theta: float) -> float:
        normaliser = logsumexp(-theta * values, b=everything)
        fitted = weights @ (logsumexp(-theta * values, b=counts, axis=1) - normaliser)
        return float(prior * (theta * values[kind].mean() + normaliser) - fitted)

    best = minimize_scalar(loss, bounds=(0, MOST_THETA), options={"xatol": 1e-9})
    return centre.astype(int), float(best.x)
