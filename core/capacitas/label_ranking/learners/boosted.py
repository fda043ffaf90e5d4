"""Gradient boosting (Friedman 2001) of extremely randomised trees, with an output a label pair."""

from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np
from scipy.sparse import csr_array
from scipy.special import expit, logit
from sklearn.tree import ExtraTreeRegressor

from capacitas._util.arrays import Floats
from capacitas._util.bounds import Count, TwoOrMore
from capacitas._util.progress import Progress
from capacitas._util.validation import seed_of
from capacitas.label_ranking.learned import Arrays, Examples, Forecast, Learned
from capacitas.label_ranking.learners.base import LabelRanker
from capacitas.label_ranking.learners.consensus import overall_pairwise
from capacitas.label_ranking.learners.pooling import ENOUGH, people_in_rows
from capacitas.label_ranking.learners.splits import check_splits, joined, leaves_of, splits_of

_RATE, _PENALTY = 0.2, 1.0
# A leaf's log-odds are whole multiples of this. Exact sums could be taken apart by their weights.
_STEP = 1 / 32
# Leaves × pairs in one tree, which bounds the model's size.
_MOST_FIGURES = 60_000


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
        ahead = known.wins[:, first, second]
        stated = ahead ^ known.wins[:, second, first]
        labels = np.eye(len(known.labels), dtype=np.float32)
        by_label = labels[first] - labels[second]
        people, weights = people_in_rows(known), known.weights.astype(np.float32)
        least_share = max(ENOUGH / people.sum(), len(first) / _MOST_FIGURES)
        grower = ExtraTreeRegressor(
            min_weight_fraction_leaf=min(least_share, 0.5),
            # With too few people for two leaves, nothing is split.
            min_samples_split=2 if people.sum() >= 2 * ENOUGH else len(rows) + 2,
            max_leaf_nodes=self.max_leaves,
            random_state=np.random.RandomState(seed_of(self.random_state)),
        )
        start = logit(np.clip(overall_pairwise(known)[first, second], 1e-6, 1 - 1e-6))
        log_odds, trees = np.tile(start.astype(np.float32), (len(rows), 1)), []
        for i in range(self.n_estimators):
            progress(i / self.n_estimators, "Growing trees")
            chances = expit(log_odds)
            residuals = (ahead - chances) * stated
            grower.fit(rows, residuals @ by_label, sample_weight=people, check_input=False)
            tree, leaves = splits_of(grower), grower.apply(rows, check_input=False)
            shape = len(tree["left"]), len(rows)
            members = csr_array((weights, (leaves, np.arange(len(rows)))), shape)
            newton = members @ residuals / (members @ (chances * (1 - chances) * stated) + _PENALTY)
            steps = np.rint(_RATE * np.clip(newton, -4, 4) / _STEP)
            log_odds += (_STEP * steps)[leaves]
            trees.append(tree | {"steps": steps.astype(np.int8)})
        return joined(trees) | {"start": start}

    def _completed(self, learned: Learned) -> Learned:
        check_splits(learned)
        return replace(learned, forecast=partial(_forecast, learned.arrays, len(learned.labels)))


def _forecast(arrays: Arrays, labels: int, rows: Floats) -> Forecast:
    rows, steps = rows.astype(np.float32), np.zeros((len(rows), len(arrays["start"])), np.int32)
    for root in arrays["roots"]:
        steps += arrays["steps"][leaves_of(arrays, rows, root)]
    return Forecast.from_pairs(expit(arrays["start"] + _STEP * steps), labels)
