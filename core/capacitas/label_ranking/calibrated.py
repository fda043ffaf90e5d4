"""Multi-label classification by calibrated label ranking (Fürnkranz et al. 2008)."""

from typing import Any, Self

import numpy as np
import pandas as pd
from scipy.sparse import issparse
from sklearn.base import BaseEstimator, clone
from sklearn.utils.validation import check_is_fitted

from capacitas._util.arrays import Data, Floats, Ints
from capacitas._util.display import Shown
from capacitas._util.errors import InputError
from capacitas._util.files import PathLike
from capacitas._util.progress import Progress, silent, with_bar
from capacitas.label_ranking.label_sets import (
    SET_PREFIX,
    chosen,
    has_split,
    set_metrics,
    without_split,
)
from capacitas.label_ranking.learned import model_of
from capacitas.label_ranking.learners.base import LabelRanker, fit_guessing
from capacitas.label_ranking.learners.pairwise import PairwiseRanker
from capacitas.label_ranking.preferences import Preferences, in_label_order, label_names
from capacitas.values.frames import record_columns
from capacitas.values.statements import SPLIT, around_split


class CalibratedLabelRanker(Shown, BaseEstimator):  # type: ignore[misc]
    """Predicts which labels are relevant to a row, and ranks them all.

    An artificial label is put behind the relevant labels and ahead of the others.

    Parameters
    ----------
    ranker : LabelRanker or None
        It learns that ranking with ties; by default a `PairwiseRanker`.

    Attributes
    ----------
    labels_ : list of str
        The columns of every prediction.
    ranker_ : LabelRanker
    """

    def __init__(self, ranker: LabelRanker | None = None) -> None:
        self.ranker = ranker

    def fit(
        self,
        X: Data,
        y: Data,
        sample_weight: Data = None,
        *,
        groups: Data = None,
        progress: Progress | bool = silent,
    ) -> Self:
        """Learn from each row's set of labels, which may be empty or hold them all.

        Parameters
        ----------
        X : DataFrame or array, (rows, features)
        y : DataFrame or array, (rows, labels)
            1 if relevant, 0 if not, and NaN if unknown.
        sample_weight, groups, progress : as in `LabelRanker.fit`

        Returns
        -------
        self
        """
        if not isinstance(self.ranker, LabelRanker | None):
            raise InputError(
                "ranker must be a label ranker. For a classifier, use PairwiseRanker(classifier)."
            )
        ranker = clone(self.ranker or PairwiseRanker())
        fit_guessing(ranker, X, as_preferences(y, sample_weight), groups, with_bar(progress))
        _wrap(self, ranker)
        return self

    def predict(self, X: Data) -> Ints:
        """1 for each label that is predicted to be relevant, else 0.

        Parameters
        ----------
        X : DataFrame or array, (rows, features)

        Returns
        -------
        array of int, (rows, labels)
        """
        return chosen(self._positions(X)).astype(int)

    def predict_ranking(self, X: Data) -> Ints:
        """Each label's position, 1 being best. The relevant labels come first.

        Parameters
        ----------
        X : DataFrame or array, (rows, features)

        Returns
        -------
        array of int, (rows, labels)
        """
        return without_split(self._positions(X))

    def predict_proba(self, X: Data) -> Floats:
        """The probability that each label is relevant.

        Parameters
        ----------
        X : DataFrame or array, (rows, features)

        Returns
        -------
        array, (rows, labels)
        """
        check_is_fitted(self)
        return np.asarray(model_of(self.ranker_).collect(X, lambda f: f.pairwise[:, :-1, -1]))

    def metrics(self, X: Data, y: Data, sample_weight: Data = None) -> pd.Series:
        """The ranking loss, the Hamming loss and the micro-averaged F1.

        Parameters
        ----------
        X, y, sample_weight : as in `fit`

        Returns
        -------
        Series, (3,)
        """
        positions = self._positions(X)
        truth = as_preferences(in_label_order(y, self.labels_, SET_PREFIX), sample_weight)
        if truth.wins.shape[:2] != positions.shape:
            raise InputError(f"y must have a row for each of X, and {len(self.labels_)} labels.")
        return set_metrics(truth, positions)

    def score(self, X: Data, y: Data, sample_weight: Data = None) -> float:
        """The micro-averaged F1.

        Parameters
        ----------
        X, y, sample_weight : as in `fit`

        Returns
        -------
        float
        """
        return float(self.metrics(X, y, sample_weight)["F1"])

    def save(self, path: PathLike) -> None:
        """Write the model as JSON, for `load_model`, the app and the command line.

        Parameters
        ----------
        path : str or Path
        """
        check_is_fitted(self)
        self.ranker_.save(path)

    def _positions(self, X: Data) -> Ints:
        check_is_fitted(self)
        return np.asarray(self.ranker_.predict(X))

    def _display(self) -> tuple[str, list[pd.DataFrame]] | None:
        return self.ranker_._display() if hasattr(self, "ranker_") else None  # noqa: SLF001

    def __sklearn_tags__(self) -> Any:
        return LabelRanker().__sklearn_tags__()


def as_estimator(ranker: LabelRanker) -> LabelRanker | CalibratedLabelRanker:
    """A fitted ranker as a user gets it: wrapped, if it was fitted to sets of labels."""
    if not has_split(ranker.labels_):
        return ranker
    return _wrap(CalibratedLabelRanker(clone(ranker)), ranker)


def _wrap(outer: CalibratedLabelRanker, ranker: LabelRanker) -> CalibratedLabelRanker:
    outer.ranker_, outer.labels_ = ranker, ranker.labels_[:-1]
    outer.classes_ = np.arange(len(outer.labels_))
    record_columns(outer, model_of(ranker).inputs, named=model_of(ranker).named)
    return outer


def as_preferences(Y: Data, weights: Data) -> Preferences:
    """From (rows, labels) ticks."""
    Y = Y.toarray() if issparse(Y) else Y
    try:
        ticks = pd.DataFrame(Y).to_numpy(dtype=float, na_value=np.nan)
    except (TypeError, ValueError):
        ticks = np.full((1, 1), -1.0)
    if np.ndim(Y) != 2 or not (np.isin(ticks, (0, 1)) | np.isnan(ticks)).all():
        raise InputError(
            "y must be (rows, labels), with 1 for a relevant label, 0 for another and NaN if "
            "unknown. scikit-learn's MultiLabelBinarizer makes that from lists of labels."
        )
    labels = [*label_names(Y, ticks.shape[1], SET_PREFIX), SPLIT]
    return Preferences.from_positions(
        pd.DataFrame(around_split(ticks), columns=labels), weights=weights
    )
