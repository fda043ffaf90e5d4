"""A forest of extremely randomised trees (Geurts, Ernst and Wehenkel 2006) for label ranking."""

from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np
from scipy.sparse import csr_array
from sklearn.tree import ExtraTreeRegressor

from capacitas._util.arrays import Floats
from capacitas._util.bounds import Count
from capacitas._util.parallel import run_each
from capacitas._util.progress import Progress
from capacitas._util.validation import seed_of
from capacitas.label_ranking.learned import Arrays, Examples, Forecast, Learned
from capacitas.label_ranking.learners.base import LabelRanker
from capacitas.label_ranking.learners.consensus import overall_pairwise, smoothed
from capacitas.label_ranking.learners.splits import (
    check_splits,
    grow,
    joined,
    leaves_of,
    split_targets,
)

# Each tree casts one vote in all. The overall preferences get this many votes a tree.
_SMOOTHING = 0.01
# With more rows than this a leaf must hold several, which bounds the forest's size.
_MOST_LEAVES = 10_000
# Fewer trees would be clearly surer, and less often right, than the forest that they stand for.
_TRIAL_TREES = 50


@dataclass(kw_only=True, eq=False, repr=False)
class LabelRankingForest(LabelRanker):
    """Extremely randomised trees. The rows that share a query's leaves vote on each pair of labels.

    Parameters
    ----------
    n_estimators, min_samples_leaf : int
    unranked : "unseen" or "lower"
    random_state : int, generator or None
    n_jobs : int or None
        As in joblib. It does not change the result.
    """

    n_estimators: Count = 100
    min_samples_leaf: Count = 1
    unranked: str = "unseen"
    random_state: Any = 0
    n_jobs: int | None = None

    def _learn(self, examples: Examples, progress: Progress) -> Arrays:
        known = examples.preferences
        leaf_rows = max(self.min_samples_leaf, -(-len(known) // _MOST_LEAVES))
        work = partial(
            _grow, examples.rows.astype(np.float32), split_targets(known), known.weights, leaf_rows
        )
        random = np.random.default_rng(seed_of(self.random_state))
        seeds = random.integers(2**31, size=self.n_estimators)
        trees = run_each(work, seeds.tolist(), n_jobs=self.n_jobs, progress=progress)
        rest = {"wins": known.wins, "weights": known.weights, "overall": overall_pairwise(known)}
        return joined(trees) | rest

    def _trial_settings(self) -> dict[str, Any]:
        return {"n_estimators": min(self.n_estimators, _TRIAL_TREES)}

    def _completed(self, learned: Learned) -> Learned:
        check_splits(learned)
        arrays = learned.arrays
        trees, rows = len(arrays["roots"]), len(arrays["weights"])
        leaves, weights = arrays["leaves"], np.tile(arrays["weights"], trees)
        shares = weights / np.bincount(leaves, weights)[leaves]
        members = leaves, np.tile(np.arange(rows, dtype=np.int32), trees)
        votes = csr_array((shares, members), shape=(len(arrays["left"]), rows))
        wins = csr_array(arrays["wins"].reshape(rows, -1))
        forecast = partial(_forecast, arrays, votes, wins)
        return replace(learned, forecast=forecast, training_data="the training rows' rankings")


def _forecast(arrays: Arrays, votes: csr_array, wins: csr_array, rows: Floats) -> Forecast:
    roots, n = arrays["roots"], len(arrays["overall"])
    rows, support = rows.astype(np.float32), np.zeros((len(rows), n * n))
    for root in roots:
        support += (votes[leaves_of(arrays, rows, root)] @ wins).toarray()
    weight = _SMOOTHING * len(roots)
    return Forecast.from_pairwise(smoothed(support.reshape(-1, n, n), arrays["overall"], weight))


def _grow(
    rows: Floats, targets: Floats, weights: Floats, leaf_rows: int, seed: int, progress: Progress
) -> Arrays:
    progress(0, "Growing trees")
    tree = ExtraTreeRegressor(min_samples_leaf=leaf_rows, random_state=seed)
    splits, leaves = grow(tree, rows, targets, weights)
    return splits | {"leaves": leaves.astype(np.int32)}
