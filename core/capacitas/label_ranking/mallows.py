"""Mallows' distribution over rankings."""

from typing import Literal, Self

import numpy as np
from scipy.special import softmax

from capacitas._util.arrays import Bools, Data, Floats, Ints
from capacitas._util.errors import InputError, warn
from capacitas._util.validation import check, seed_of
from capacitas.label_ranking import mallows_enumerated as enumerated
from capacitas.label_ranking import mallows_kendall as kendall
from capacitas.label_ranking.extensions import extension_probability, rankings_of
from capacitas.label_ranking.preferences import Preferences
from capacitas.label_ranking.rankings import DISTANCES, complete_positions, positions_by

#: Up to this many labels, the centre under Kendall's distance is exactly Kemeny's.
EXACT_LABELS = 14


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
            return cls(*enumerated.fit(preferences, metric, prior), metric)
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
            chances = [every[enumerated.extensions(row)].sum() for row in wins]
        return np.array(chances).reshape(np.shape(positions)[:-1])[()]

    def pairwise(self) -> Floats:
        """P(a before b), with ½ on the diagonal.

        Returns
        -------
        array, (labels, labels)
        """
        if self.metric == "kendall":
            return np.asarray(kendall.pairwise(self.centre[None], np.array([self.theta]))[0])
        rankings = enumerated.all_rankings(len(self.centre))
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
            rankings = enumerated.all_rankings(n).astype(int)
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
        rankings = enumerated.all_rankings(len(self.centre))
        return np.asarray(
            softmax(-self.theta * DISTANCES[self.metric](rankings, self.centre * 1.0))
        )

    def _next_chance(self, remaining: Bools) -> Floats:
        """Under Kendall's distance a label is next at a cost of θ for each better one it passes."""
        passed = remaining @ (self.centre[:, None] < self.centre).astype(int)
        odds = remaining * np.exp(-self.theta * passed)
        return np.asarray(odds / odds.sum(axis=1, keepdims=True))


def _check_metric(metric: str, n_labels: int) -> None:
    check("metric", metric, Literal["kendall", "footrule", "spearman"])
    if metric != "kendall" and n_labels > enumerated.MOST_LABELS:
        raise InputError(
            f"The {metric} model lists all rankings, and is limited to {enumerated.MOST_LABELS} "
            "labels. Use metric='kendall'."
        )
