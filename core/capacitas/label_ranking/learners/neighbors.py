"""Instance-based label ranking: a distribution fitted to each query's nearest training rows.

Cheng, Hühn and Hüllermeier (2009) for Mallows; Cheng, Dembczyński and Hüllermeier (2010) for
Plackett-Luce.
"""

from dataclasses import dataclass, replace
from functools import partial
from typing import Any, Literal

import numpy as np
from scipy.special import softmax
from sklearn.neighbors import NearestNeighbors

from capacitas._util.arrays import Floats, Ints, chunks
from capacitas._util.bounds import Auto, Count
from capacitas._util.progress import Progress
from capacitas.label_ranking import mallows_kendall
from capacitas.label_ranking.learned import Arrays, Examples, Forecast, Learned
from capacitas.label_ranking.learners.base import LabelRanker
from capacitas.label_ranking.learners.linear import luce_forecast
from capacitas.label_ranking.luce_likelihood import fit_samples, pooled_log_skills
from capacitas.label_ranking.preferences import Preferences

_COUNTS = (5, 10, 20, 40, 80, 160)
_TRIAL_ROWS = 500
# Batches of this many cells stay in the processor's cache.
_BATCH_CELLS = 200_000
_LUCE_PRIOR = 0.05


def _index(rows: Floats) -> NearestNeighbors:
    # A search tree only pays on many rows.
    return NearestNeighbors(algorithm="brute" if len(rows) < 2_000 else "auto").fit(rows)


@dataclass(kw_only=True, eq=False, repr=False)
class _Neighbors(LabelRanker):
    n_neighbors: Count | Auto = "auto"
    weights: Literal["distance", "uniform"] = "distance"
    unranked: str = "unseen"

    def _local(self, known: Preferences, overall: Floats, near: Ints, weights: Floats) -> Forecast:
        """The forecast of each query from its neighbours, (queries, k), and their weights."""
        raise NotImplementedError

    def _learn(self, examples: Examples, progress: Progress) -> Arrays:
        known = examples.preferences
        overall = pooled_log_skills(known)
        count = self.n_neighbors
        if count == "auto":
            count = self._best_count(examples, overall, progress)
        return {
            "rows": examples.rows,
            "wins": known.wins,
            "weights": known.weights,
            "overall": overall,
            "count": np.array(min(count, len(known))),
        }

    def _best_count(self, examples: Examples, overall: Floats, progress: Progress) -> int:
        """By leaving one person out at a time; the search ends when more neighbours do worse."""
        known, best, best_tau = examples.preferences, _COUNTS[0], -np.inf
        if len(known) < 3:
            return best
        trial = np.unique(np.linspace(0, len(known) - 1, _TRIAL_ROWS).astype(int))
        person = known.respondents.person
        if (most_rows := np.bincount(person).max()) > len(known) - 2:
            return best
        reach = min(_COUNTS[-1] + 1 + most_rows, len(known))
        distances, near = _index(examples.rows).kneighbors(examples.rows[trial], reach)
        is_same_person = person[near] == person[trial, None]
        others = np.argsort(is_same_person, axis=1, kind="stable")[:, :-most_rows]
        distances, near = (np.take_along_axis(a, others, axis=1) for a in (distances, near))
        for i, count in enumerate(_COUNTS):
            progress(i / len(_COUNTS), f"Trying {count} neighbours")
            forecast = self._from_neighbours(known, overall, distances, near, count)
            tau = known.take(trial).mean_tau(forecast.positions)
            if tau >= best_tau:
                best, best_tau = count, tau
            if count >= min(4 * best, near.shape[1]) or tau < best_tau - 0.01:
                break
        return best

    def _trial_settings(self) -> dict[str, Any]:
        return {"n_neighbors": self.n_neighbors_}

    def _completed(self, learned: Learned) -> Learned:
        arrays, holds = learned.arrays, "the training rows and their rankings"
        self.n_neighbors_ = int(arrays["count"])
        known = Preferences(tuple(learned.labels), arrays["wins"], arrays["weights"])
        forecast = partial(self._forecast, arrays, known, _index(arrays["rows"]))
        return replace(learned, forecast=forecast, training_data=holds)

    def _forecast(
        self, arrays: Arrays, known: Preferences, index: NearestNeighbors, rows: Floats
    ) -> Forecast:
        count = int(arrays["count"])
        distances, near = index.kneighbors(rows, min(count + 1, len(known)))
        return self._from_neighbours(known, arrays["overall"], distances, near, count)

    def _from_neighbours(
        self, known: Preferences, overall: Floats, distances: Floats, near: Ints, count: int
    ) -> Forecast:
        near = near[:, :count]
        weights = known.weights[near] / known.weights.mean()
        if self.weights == "distance":
            # Dudani's weights: from 1 for the nearest, down to 0 for the first row left out.
            edge = distances[:, : count + 1][:, -1:]
            slack = 1e-3 * edge + 1e-6
            weights = (
                weights * (edge - distances[:, :count] + slack) / (edge - distances[:, :1] + slack)
            )
        batches = chunks(len(near), near.shape[1] * len(known.labels) ** 2, _BATCH_CELLS)
        forecasts = []
        for batch in batches:
            stated = np.asarray(known.wins[near[batch]].any(axis=1))
            unanimous = np.asarray(~(stated & stated.swapaxes(1, 2)).any(axis=(1, 2)))
            forecast = self._local(known, overall, near[batch], weights[batch])
            forecasts.append(replace(forecast, unanimous=unanimous))
        return Forecast.joined(forecasts)


class NeighborsPlackettLuce(_Neighbors):
    """Fits a Plackett-Luce model to each query's nearest rows, by standardised features.

    Parameters
    ----------
    n_neighbors : int or "auto"
        It shrinks to fit the data. "auto" picks ``n_neighbors_`` by leave-one-out.
    weights : "distance" or "uniform"
    unranked : "unseen" or "lower"
    """

    def _local(self, known: Preferences, overall: Floats, near: Ints, weights: Floats) -> Forecast:
        return luce_forecast(fit_samples(known, near, weights, prior=_LUCE_PRIOR, towards=overall))


class NeighborsMallows(_Neighbors):
    """Fits a Mallows model to each query's nearest rows.

    Parameters
    ----------
    n_neighbors, weights, unranked : as for `NeighborsPlackettLuce`
    """

    def _local(self, known: Preferences, overall: Floats, near: Ints, weights: Floats) -> Forecast:
        wins = known.wins[near]
        centres = mallows_kendall.fit_centres(wins, weights, exact_up_to=7)
        theta = mallows_kendall.fit_theta(wins, weights, centres, prior=0.25)
        first = softmax(-theta[:, None] * centres, axis=1)
        return Forecast(mallows_kendall.pairwise(centres, theta), centres, first)
