"""Choosing a label ranker by cross-validation."""

from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import clone

from capacitas._util.arrays import Floats
from capacitas._util.errors import InputError, collect_warnings
from capacitas._util.folds import Fold, shuffled_folds
from capacitas._util.parallel import run_each
from capacitas._util.progress import Progress, part
from capacitas._util.validation import seed_of
from capacitas.label_ranking.learners.base import Arrays, Examples, Forecast, LabelRanker
from capacitas.label_ranking.learners.choquet import ChoquetPlackettLuce
from capacitas.label_ranking.learners.consensus import ConsensusRanker
from capacitas.label_ranking.learners.forest import LabelRankingForest
from capacitas.label_ranking.learners.linear import LinearPlackettLuce, LogLinearRanker
from capacitas.label_ranking.learners.neighbors import NeighborsPlackettLuce
from capacitas.label_ranking.learners.pairwise import PairwiseRanker

_MOST_SELECTION_ROWS = 4_000


@dataclass(eq=False, repr=False)
class AutoLabelRanker(LabelRanker):
    """Fits the learner with the best Kendall τ in a cross-validation of the training rows.

    Parameters
    ----------
    candidates : list of LabelRanker, or None
        By default one or two of each family. On a tie the earlier wins.
    unranked : "unseen" or "lower"
    random_state : int, generator or None
    n_jobs : int or None

    Attributes
    ----------
    best_ : LabelRanker
    scores_ : Series, (candidates,)
        Each one's τ. These made the choice, so measure accuracy on other rows.
    """

    _needs_features = False

    candidates: Sequence[LabelRanker] | None = None
    _: KW_ONLY
    unranked: str = "unseen"
    random_state: Any = 0
    n_jobs: int | None = None

    def _learn(self, examples: Examples, progress: Progress) -> Arrays:
        seed, rows = seed_of(self.random_state), len(examples.rows)
        candidates = _usual(examples, seed) if self.candidates is None else list(self.candidates)
        if not candidates or not all(isinstance(c, LabelRanker) for c in candidates):
            raise InputError("candidates must be a list of label rankers, or None.")
        sample = examples.take(np.random.default_rng(seed).permutation(rows)[:_MOST_SELECTION_ROWS])
        folds = shuffled_folds(len(sample.rows), 5 if rows < 1_000 else 3, seed)
        trials = [(candidate, fold) for candidate in candidates for fold in folds]
        report = part(progress, 0, 0.8, "Choosing a learner by cross-validation")
        taus = run_each(partial(_try, sample), trials, n_jobs=self.n_jobs, progress=report)
        scores = np.reshape(taus, (len(candidates), -1)).sum(axis=1) / max(len(folds), 1)
        best = clone(candidates[int(np.argmax(scores))]).set_params(unranked=self.unranked)
        self.best_ = best.fit_encoded(examples, part(progress, 0.8, 1))
        self.scores_ = pd.Series(
            scores, [" ".join(repr(c).split()) for c in candidates], name="tau"
        )
        return {}

    def forecast(self, rows: Floats) -> Forecast:
        forecast: Forecast = self.best_.forecast(rows)
        return forecast

    def training_data(self) -> str:
        return str(self.best_.training_data())


def _usual(examples: Examples, seed: int) -> list[LabelRanker]:
    """The default candidates, simplest first, less those that would be slow at this size."""
    (rows, columns), n_labels = examples.rows.shape, len(examples.preferences.labels)
    if columns == 0:
        return [ConsensusRanker()]
    return [
        ConsensusRanker(),
        LinearPlackettLuce(),
        LogLinearRanker(alpha=30.0),
        *[PairwiseRanker()] * (n_labels <= 20),
        *[ChoquetPlackettLuce()] * (rows * columns**2 * n_labels <= 1_000_000),
        NeighborsPlackettLuce(),
        LabelRankingForest(min_samples_leaf=5, random_state=seed),
        LabelRankingForest(random_state=seed),
    ]


def _try(examples: Examples, trial: tuple[LabelRanker, Fold], progress: Progress) -> float:
    candidate, fold = trial
    progress(0, "")
    with collect_warnings():  # The final fit gives those that matter.
        fitted = clone(candidate).fit_encoded(examples.take(fold.train), progress)
        positions = fitted.forecast(examples.rows[fold.test]).positions
    return examples.preferences.take(fold.test).mean_tau(positions)
