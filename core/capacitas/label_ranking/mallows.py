"""Mallows' distribution over rankings."""

from functools import cache
from itertools import permutations
from typing import Literal, Self

import numpy as np
from scipy.optimize import minimize_scalar
from scipy.special import logsumexp, softmax

from capacitas._util.arrays import Bools, Data, Floats, Ints
from capacitas._util.errors import InputError, warn
from capacitas._util.validation import check, seed_of
from capacitas.label_ranking import mallows_kendall as kendall
from capacitas.label_ranking.extensions import extension_probability, rankings_of
from capacitas.label_ranking.preferences import Preferences
from capacitas.label_ranking.rankings import DISTANCES, complete_positions, positions_by

#: Up to this many labels, the centre under Kendall's distance is exactly Kemeny's.
EXACT_LABELS = 14
# Under any other distance all rankings are listed.
_MOST_LISTED_LABELS = 8


class Mallows:
    """P(ranking) ∝ exp(−θ · distance(ranking, centre)).

    Parameters
    ----------
    centre : array of positions, (labels,)
    theta : float
        0 makes all rankings equally likely.
    metric : "kendall", or for up to 8 labels also "footrule" or "spearman"
    """

    def __init__(self, centre: Data, theta: float, metric: str = "kendall") -> None:
        self.centre: Ints = complete_positions(centre).astype(int)
        if self.centre.ndim != 1 or not 0 <= theta < np.inf:
            raise InputError("Give one ranking as the centre, and a finite theta of at least 0.")
        _check_metric(metric, len(self.centre))
        self.theta, self.metric = float(theta), metric

    @classmethod
    def fit(
        cls,
        Y: Data,
        *,
        metric: str = "kendall",
        unranked: str = "unseen",
        sample_weight: Data = None,
    ) -> Self:
        """Maximum likelihood; approximate if the rankings are incomplete.

        Parameters
        ----------
        Y : array of positions, (rows, labels)
        metric : str
        unranked : "unseen" or "lower"
        sample_weight : array, (rows,), or None

        Returns
        -------
        Mallows
        """
        preferences = Preferences.from_positions(Y, unranked, sample_weight).usable().merged()
        _check_metric(metric, len(preferences.labels))
        preferences.warn_of_gaps()
        prior = 0.0
        if not (preferences.totals * preferences.totals.T).any():
            warn(
                "The rankings never disagree, which would make theta infinite. It is kept finite.",
                "kept_finite",
            )
            prior = 0.5
        if metric != "kendall":
            return cls(*_fit_by_listing(preferences, metric, prior), metric)
        wins, weights = preferences.wins[None], preferences.weights[None]
        centres = kendall.fit_centres(wins, weights, exact_up_to=EXACT_LABELS)
        return cls(centres[0], kendall.fit_theta(wins, weights, centres, prior=prior)[0])

    def probability(self, positions: Data, *, unranked: str = "unseen") -> Floats:
        """A ranking's probability. An incomplete one has that of its linear extensions.

        Parameters
        ----------
        positions : array, (labels,) or (rows, labels)
        unranked : "unseen" or "lower"

        Returns
        -------
        float, or array, (rows,)
        """
        wins = rankings_of(positions, len(self.centre), unranked).wins
        if self.metric == "kendall":
            chances = [extension_probability(row, self._next_chance) for row in wins]
        else:
            every = self._all_probabilities()
            chances = [every[_extensions(row)].sum() for row in wins]
        return np.array(chances).reshape(np.shape(positions)[:-1])[()]

    def pairwise(self) -> Floats:
        """P(a before b), with ½ on the diagonal.

        Returns
        -------
        array, (labels, labels)
        """
        if self.metric == "kendall":
            return np.asarray(kendall.pairwise(self.centre[None], np.array([self.theta]))[0])
        rankings = _all_rankings(len(self.centre))
        ahead = np.sign(rankings[:, None, :] - rankings[:, :, None])
        return (1 + np.tensordot(self._all_probabilities(), ahead, 1)) / 2

    def sample(self, size: int, random_state: Data = None) -> Ints:
        """Random rankings.

        Parameters
        ----------
        size : int
        random_state : int, generator or None

        Returns
        -------
        array of positions, (size, labels)
        """
        random, n = np.random.default_rng(seed_of(random_state)), len(self.centre)
        if self.metric != "kendall":
            rankings = _all_rankings(n).astype(int)
            return random.choice(rankings, size, p=self._all_probabilities())
        places, left = np.zeros((size, n)), np.ones((size, n), dtype=bool)
        for place in range(n):
            # The largest of chance / exponential noise falls on each label with its chance.
            label = (self._next_chance(left) / random.exponential(size=(size, n))).argmax(axis=1)
            places[np.arange(size), label], left[np.arange(size), label] = place, False
        return positions_by(-places)

    def __repr__(self) -> str:
        return f"Mallows({self.centre.tolist()}, {self.theta:.6g}, {self.metric!r})"

    def _all_probabilities(self) -> Floats:
        rankings = _all_rankings(len(self.centre))
        distances = DISTANCES[self.metric](rankings, self.centre * 1.0)
        return np.asarray(softmax(-self.theta * distances))

    def _next_chance(self, remaining: Bools) -> Floats:
        """Under Kendall's distance a label is next at a cost of θ for each better one it passes."""
        passed = remaining @ (self.centre[:, None] < self.centre).astype(int)
        odds = remaining * np.exp(-self.theta * passed)
        return np.asarray(odds / odds.sum(axis=1, keepdims=True))


def _check_metric(metric: str, n_labels: int) -> None:
    check("metric", metric, Literal["kendall", "footrule", "spearman"])
    if metric != "kendall" and n_labels > _MOST_LISTED_LABELS:
        raise InputError(
            f"The {metric} model lists all rankings, and is limited to {_MOST_LISTED_LABELS} "
            "labels. Use metric='kendall'."
        )


@cache
def _all_rankings(n: int) -> Floats:
    """(n!, n) positions."""
    return np.array(list(permutations(range(1, n + 1))), dtype=float)


def _extensions(wins: Bools) -> Ints:
    """Which of `_all_rankings` agree with an (n, n) partial order."""
    rankings = _all_rankings(len(wins))
    kept = np.arange(len(rankings))
    for better, worse in np.argwhere(wins):
        kept = kept[rankings[kept, better] < rankings[kept, worse]]
    return kept


def _fit_by_listing(preferences: Preferences, metric: str, prior: float) -> tuple[Ints, float]:
    """The centre, by the talk's variant of EM, and the θ that is likeliest with it."""
    rankings, measure = _all_rankings(len(preferences.labels)), DISTANCES[metric]
    weights, options = preferences.weights, [_extensions(wins) for wins in preferences.wins]
    centre = kendall.borda_positions(preferences.wins[None], weights[None])[0].astype(float)
    for _ in range(kendall.MOST_EM_ROUNDS):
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

    best = minimize_scalar(loss, bounds=(0, kendall.MOST_THETA), options={"xatol": 1e-9})
    return centre.astype(int), float(best.x)
