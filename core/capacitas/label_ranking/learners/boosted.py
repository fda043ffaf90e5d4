"""Gradient boosting (Friedman 2001) of extremely randomised trees, with an output a label pair."""

from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np
from scipy.sparse import csc_array, csr_array
from scipy.special import expit, logit
from sklearn.tree import ExtraTreeRegressor

from capacitas._util.arrays import Floats, Ints, chunks
from capacitas._util.bounds import Count, TwoOrMore
from capacitas._util.progress import Progress
from capacitas._util.validation import seed_of
from capacitas.label_ranking.learned import Arrays, Examples, Forecast, Learned
from capacitas.label_ranking.learners.base import LabelRanker
from capacitas.label_ranking.learners.consensus import overall_pairwise
from capacitas.label_ranking.learners.pooling import ENOUGH, people_in_rows
from capacitas.label_ranking.learners.splits import check_splits, grow, joined, leaves_of
from capacitas.label_ranking.preferences import Preferences

_RATE, _PENALTY = 0.2, 1.0
# A leaf's log-odds are whole multiples of this. Exact sums could be taken apart by their weights.
_STEP = 1 / 32
# Leaves × pairs in one tree, which bounds the model's size.
_MOST_FIGURES = 60_000
# Batches of this many cells stay in the processor's cache.
_BATCH_CELLS = 200_000


@dataclass(kw_only=True, eq=False, repr=False)
class BoostedRanker(LabelRanker):
    """Trees that each correct the last ones' log-odds of every pair of labels.

    A leaf rests on five people or more, and keeps only a rounded sum. Thresholds are drawn at
    random, so they are nobody's values.

    Parameters
    ----------
    n_estimators : int
    max_leaves : int or None
    unranked : "unseen" or "lower"
    random_state : int, generator or None
    """

    n_estimators: Count = 60
    max_leaves: TwoOrMore | None = None
    unranked: str = "unseen"
    random_state: Any = 0

    def _learn(self, examples: Examples, progress: Progress) -> Arrays:
        known, rows = examples.preferences, examples.rows.astype(np.float32)
        first, second = np.triu_indices(len(known.labels), 1)
        start = logit(np.clip(overall_pairwise(known)[first, second], 1e-6, 1 - 1e-6))
        people = people_in_rows(known)
        least_share = max(ENOUGH / people.sum(), len(first) / _MOST_FIGURES)
        grower = ExtraTreeRegressor(
            min_weight_fraction_leaf=min(least_share, 0.5),
            # With too few people for two leaves, nothing is split.
            min_samples_split=2 if people.sum() >= 2 * ENOUGH else len(rows) + 2,
            max_leaf_nodes=self.max_leaves,
            random_state=np.random.RandomState(seed_of(self.random_state)),
        )
        fit, trees = _PairFit(known, start), []
        for i in range(self.n_estimators):
            progress(i / self.n_estimators, "Growing trees")
            tree, leaves = grow(grower, rows, fit.by_label(), people)
            trees.append(tree | {"steps": fit.step(leaves, len(tree["left"]))})
        return joined(trees) | {"start": start}

    def _completed(self, learned: Learned) -> Learned:
        check_splits(learned)
        return replace(learned, forecast=partial(_forecast, learned.arrays, len(learned.labels)))


class _PairFit:
    """The (rows, pairs) log-odds so far. All that follows from them is made a batch at a time."""

    def __init__(self, known: Preferences, start: Floats) -> None:
        first, second = np.triu_indices(len(known.labels), 1)
        labels = np.eye(len(known.labels), dtype=np.float32)
        self._of_labels = csr_array((labels[first] - labels[second]).T)
        self._weights = known.weights.astype(np.float32)
        self._log_odds = np.tile(start.astype(np.float32), (len(known), 1))
        self._batches = chunks(len(known), len(first), _BATCH_CELLS)
        self._signs = np.empty(self._log_odds.shape, np.int8)
        for batch in self._batches:
            wins = known.wins[batch].astype(np.int8)
            self._signs[batch] = wins[:, first, second] - wins[:, second, first]

    def by_label(self) -> Floats:
        """(rows, labels): each label's wins less those that are expected."""
        return np.hstack([self._of_labels @ self._residuals(b).T for b in self._batches]).T

    def step(self, leaves: Ints, nodes: int) -> Ints:
        """Take a Newton step in each leaf, and give it as (nodes, pairs) multiples of `_STEP`."""
        slopes, curvatures = np.zeros((2, nodes, self._of_labels.shape[1]), np.float32)
        for batch in self._batches:
            residuals = self._residuals(batch)
            entries = self._weights[batch], leaves[batch], np.arange(len(residuals) + 1)
            members, misses = csc_array(entries, (nodes, len(residuals))), np.abs(residuals)
            slopes += members @ residuals
            curvatures += members @ (misses * (1 - misses))
        steps = np.rint(_RATE * np.clip(slopes / (curvatures + _PENALTY), -4, 4) / _STEP)
        moves = _STEP * steps
        for batch in self._batches:
            self._log_odds[batch] += moves[leaves[batch]]
        return np.asarray(steps, np.int8)

    def _residuals(self, batch: slice) -> Floats:
        """The outcome less its chance, or 0 for a pair that is not stated."""
        signs = self._signs[batch].astype(np.float32)
        odds = self._log_odds[batch] * signs
        with np.errstate(over="ignore"):  # In place, this takes a fraction of the time of expit.
            np.exp(odds, out=odds)
        odds += 1
        return np.asarray(np.divide(signs, odds, out=odds))


def _forecast(arrays: Arrays, labels: int, rows: Floats) -> Forecast:
    rows, steps = rows.astype(np.float32), np.zeros((len(rows), len(arrays["start"])), np.int32)
    for root in arrays["roots"]:
        steps += arrays["steps"][leaves_of(arrays, rows, root)]
    return Forecast.from_pairs(expit(arrays["start"] + _STEP * steps), labels)
