"""Choosing a label ranker by cross-validation."""

from collections.abc import Sequence
from functools import partial
from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.base import clone
from sklearn.utils.validation import check_is_fitted

from capacitas._util.arrays import Data, Floats
from capacitas._util.errors import InputError, collect_warnings, warn
from capacitas._util.folds import Fold, plain_folds
from capacitas._util.parallel import run_each
from capacitas._util.progress import Progress, part, silent
from capacitas._util.validation import plain, seed_of
from capacitas.label_ranking.learners.base import Arrays, Examples, Forecast, LabelRanker
from capacitas.label_ranking.learners.choquet import ChoquetPlackettLuce
from capacitas.label_ranking.learners.consensus import ConsensusRanker
from capacitas.label_ranking.learners.forest import LabelRankingForest
from capacitas.label_ranking.learners.linear import LinearPlackettLuce, LogLinearRanker
from capacitas.label_ranking.learners.neighbors import NeighborsPlackettLuce
from capacitas.label_ranking.learners.pairwise import PairwiseRanker
from capacitas.label_ranking.preferences import Preferences
from capacitas.label_ranking.record import Candidate, LabelRecord, Selection
from capacitas.values.frames import record_columns

_MOST_SELECTION_ROWS = 4_000


class AutoLabelRanker(LabelRanker):
    """Fits the learner with the best Kendall τ in a cross-validation of the training rows.

    ``candidates`` is a list of label rankers; by default there is one or two of each family. On a
    tie the earlier wins. After fitting, ``best_`` is the chosen learner and ``scores_`` has each
    candidate's τ. Those scores made the choice: measure accuracy on other rows. See `LabelRanker`.
    """

    _needs_features = False

    def __init__(
        self,
        candidates: Sequence[LabelRanker] | None = None,
        *,
        unranked: str = "unseen",
        random_state: Any = 0,
        n_jobs: int | None = None,
    ) -> None:
        self.candidates = candidates
        self.unranked = unranked
        self.random_state = random_state
        self.n_jobs = n_jobs

    def _learn(self, examples: Examples, progress: Progress) -> Arrays:
        seed, rows = seed_of(self.random_state), len(examples.rows)
        candidates = _usual(examples, seed) if self.candidates is None else list(self.candidates)
        if not candidates or not all(isinstance(c, LabelRanker) for c in candidates):
            raise InputError("candidates must be a list of label rankers, or None.")
        sample = examples.take(np.random.default_rng(seed).permutation(rows)[:_MOST_SELECTION_ROWS])
        folds = plain_folds(len(sample.rows), 5 if rows < 1_000 else 3, seed)
        trials = [(candidate, fold) for candidate in candidates for fold in folds]
        report = part(progress, 0, 0.8, "Choosing a learner by cross-validation")
        taus = run_each(partial(_try, sample), trials, n_jobs=self.n_jobs, progress=report)
        scores = np.reshape(taus, (len(candidates), -1)).sum(axis=1) / max(len(folds), 1)
        best = clone(candidates[int(np.argmax(scores))]).set_params(unranked=self.unranked)
        self.best_ = best._fit_examples(examples, part(progress, 0.8, 1))
        self.scores_ = pd.Series(
            scores, [" ".join(repr(c).split()) for c in candidates], name="tau"
        )
        return {}

    def _fit(self, X: Data, preferences: Preferences, progress: Progress = silent) -> Self:
        super()._fit(X, preferences, progress)
        names = [feature.name for feature in self._features]
        record_columns(self.best_, names, named=hasattr(self, "feature_names_in_"))
        return self

    def _forecast(self, rows: Floats) -> Forecast:
        forecast: Forecast = self.best_._forecast(rows)
        return forecast

    def _training_data(self) -> str:
        return str(self.best_._holds)

    def _record(self) -> LabelRecord:
        check_is_fitted(self)
        settings = self.get_params(deep=False)
        candidates = _as_records(settings.pop("candidates"))
        scores = dict(zip(self.scores_.index, self.scores_, strict=True))
        selection = Selection(scores=scores, candidates=candidates, settings=plain(settings))
        record: LabelRecord = self.best_._record()
        return record.model_copy(update={"selection": selection})


def _as_records(candidates: Sequence[LabelRanker] | None) -> list[Candidate] | None:
    if candidates is None:
        return None
    settings = [candidate.get_params(deep=False) for candidate in candidates]
    if any(own.get(name) is not None for own in settings for name in ("classifier", "candidates")):
        warn(
            "A candidate holds an estimator of your own, which a model file cannot. The saved "
            "model predicts the same, but fitted again it would try the usual candidates."
        )
        return None
    return [
        Candidate(learner=type(candidate).__name__, settings=plain(own))
        for candidate, own in zip(candidates, settings, strict=True)
    ]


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
        fitted = clone(candidate)._fit_examples(examples.take(fold.train), progress)
        positions = fitted._forecast(examples.rows[fold.test]).positions
    return examples.preferences.take(fold.test).mean_tau(positions)
