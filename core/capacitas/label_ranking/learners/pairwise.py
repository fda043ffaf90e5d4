"""Ranking by pairwise comparison (Hüllermeier, Fürnkranz, Cheng and Brinker 2008)."""

from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass, replace
from functools import partial
from typing import Any

import numpy as np
from scipy.special import expit, logit
from sklearn.base import clone
from sklearn.linear_model import LogisticRegression
from sklearn.utils.validation import has_fit_parameter

from capacitas._util.arrays import Floats, Ints
from capacitas._util.errors import InputError, warn
from capacitas._util.parallel import run_each
from capacitas._util.progress import Progress
from capacitas._util.wording import counted
from capacitas.label_ranking.calibration import SLOPES
from capacitas.label_ranking.label_sets import has_split
from capacitas.label_ranking.learned import Arrays, Examples, Forecast, Learned
from capacitas.label_ranking.learners.base import LabelRanker
from capacitas.label_ranking.learners.consensus import overall_pairwise
from capacitas.label_ranking.learners.linear import luce_forecast
from capacitas.label_ranking.learners.pooling import without_rare_values


@dataclass(eq=False, repr=False)
class PairwiseRanker(LabelRanker):
    """One binary classifier for each pair of labels, whose votes make the ranking.

    Parameters
    ----------
    classifier : scikit-learn classifier or None
        By default logistic regression. A model built on your own cannot be saved.
    unranked : "unseen" or "lower"
    n_jobs : int or None
    """

    classifier: Any = None
    _: KW_ONLY
    unranked: str = "unseen"
    n_jobs: int | None = None

    def _learn(self, examples: Examples, progress: Progress) -> Arrays:
        known = examples.preferences
        first, second = self._pairs(known.labels)
        if never := int(((known.totals + known.totals.T)[first, second] == 0).sum()):
            warn(
                f"{counted(never, 'pair')} of labels never met in a row; their order follows from "
                "how they fare against the others.",
                "never_compared",
            )
        base = LogisticRegression(max_iter=1000) if self.classifier is None else self.classifier
        pairs = list(zip(first.tolist(), second.tolist(), strict=True))
        work = partial(_fit_pair, base, without_rare_values(examples))
        fitted = run_each(work, pairs, n_jobs=self.n_jobs, progress=progress)
        # A pair that always goes one way, or never occurs, has no classifier but a constant.
        intercepts = logit(overall_pairwise(known)[first, second])
        slopes = np.zeros((examples.rows.shape[1], len(pairs)))
        by_pair = {i: model for i, model in enumerate(fitted) if model is not None}
        if self.classifier is None:
            for i, model in by_pair.items():
                intercepts[i], slopes[:, i] = model.intercept_[0], model.coef_[0]
        self._classifiers = None if self.classifier is None else by_pair
        return {"intercepts": intercepts, "slopes": slopes}

    def _pairs(self, labels: Sequence[str]) -> tuple[Ints, Ints]:
        first, second = np.triu_indices(len(labels), 1)
        return first, second

    def _completed(self, learned: Learned) -> Learned:
        classifiers = getattr(self, "_classifiers", None)
        forecast = partial(self._forecast, learned, classifiers or {})
        return replace(learned, forecast=forecast, has_users_classifier=classifiers is not None)

    def _forecast(self, learned: Learned, classifiers: dict[int, Any], rows: Floats) -> Forecast:
        chances: Floats = expit(learned.arrays["intercepts"] + rows @ learned.arrays["slopes"])
        for i, model in classifiers.items():
            chances[:, i] = _chance(model, rows)
        return self._from_chances(chances, len(learned.labels))

    def _from_chances(self, chances: Floats, labels: int) -> Forecast:
        return Forecast.from_pairs(chances, labels)


class BinaryRelevance(PairwiseRanker):
    """The baseline for `CalibratedLabelRanker`: each label against the artificial one alone.

    Parameters
    ----------
    classifier, unranked, n_jobs : as for `PairwiseRanker`
    """

    # As the baseline, it keeps its classifiers' own chances unless they are too sure.
    _slopes = tuple(slope for slope in SLOPES if slope <= 1)

    def _pairs(self, labels: Sequence[str]) -> tuple[Ints, Ints]:
        if not has_split(labels):
            raise InputError("Binary relevance is for sets of labels. For rankings, use another.")
        return np.arange(len(labels) - 1), np.full(len(labels) - 1, len(labels) - 1)

    def _from_chances(self, chances: Floats, labels: int) -> Forecast:
        log_odds = logit(np.clip(chances, 1e-300, 1 - 1e-16))
        return luce_forecast(np.column_stack([log_odds, np.zeros(len(chances))]))


def _fit_pair(base: Any, examples: Examples, pair: tuple[int, int], progress: Progress) -> Any:
    progress(0, "Fitting a classifier for each pair of labels")
    known, (a, b) = examples.preferences, pair
    stated = known.wins[:, a, b] ^ known.wins[:, b, a]
    ahead, weights = known.wins[stated, a, b].astype(int), known.weights[stated]
    if len(np.unique(ahead)) < 2:
        return None
    if (weights == 1).all():
        return clone(base).fit(examples.rows[stated], ahead)
    if not has_fit_parameter(base, "sample_weight"):
        raise InputError(f"{type(base).__name__} takes no row weights. Drop them, or use another.")
    return clone(base).fit(examples.rows[stated], ahead, sample_weight=weights)


def _chance(model: Any, rows: Floats) -> Floats:
    if hasattr(model, "predict_proba"):
        return np.asarray(model.predict_proba(rows)[:, 1])
    if hasattr(model, "decision_function"):
        return np.asarray(expit(model.decision_function(rows)))
    return np.asarray(model.predict(rows), dtype=float)
