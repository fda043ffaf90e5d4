"""A Choquet ranker as a scikit-learn classifier."""

from collections.abc import Sequence
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from sklearn.base import BaseEstimator, ClassifierMixin, clone
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, column_or_1d

from capacitas._util.arrays import Data, Floats
from capacitas._util.display import Shown
from capacitas._util.errors import InputError, collect_warnings
from capacitas._util.wording import in_rows, listed
from capacitas.choquet.estimators.class_order import class_order
from capacitas.choquet.estimators.guessing import Guessed
from capacitas.choquet.estimators.ranker import ChoquetRanker, fitted_model, link_of, params_of
from capacitas.choquet.fitting.reading import read_weights
from capacitas.values.frames import as_frame, has_names, one_a_row, record_columns
from capacitas.values.names import as_text

_MOST_ROWS = 5_000


class ChoquetClassifier(Shown, ClassifierMixin, BaseEstimator):  # type: ignore[misc]
    """Predicts grades by a `ChoquetRanker`, with the conventions of scikit-learn's classifiers.

    Some of scikit-learn's tools recode text grades as 0, 1, 2, … in alphabetical order. So such
    codes, and text on no known scale, are put in the order that the data clearly shows, with a
    warning. Give ``order`` to settle it.

    Parameters
    ----------
    ranker : ChoquetRanker or None
        By default ``ChoquetRanker()``. It must not cut the grade into ``bins``.
    order : sequence or None
        The grades from worst to best.

    Attributes
    ----------
    classes_ : array, (grades,)
        Sorted, and so not always from worst to best.
    order_ : array, (grades,)
        From worst to best.
    ranker_ : ChoquetRanker
        The fitted copy.
    feature_importances_ : array, (criteria,)
        Its `ChoquetRanker.importance` on the training rows; 0 for a column that is no criterion.

    Examples
    --------
    >>> from capacitas import ChoquetClassifier
    >>> X, y = [[i] for i in range(30)], ["low"] * 10 + ["medium"] * 10 + ["high"] * 10
    >>> model = ChoquetClassifier().fit(X, y)
    >>> model.classes_.tolist(), model.predict([[2], [27]]).tolist()
    (['high', 'low', 'medium'], ['low', 'high'])
    """

    def __init__(
        self, ranker: ChoquetRanker | None = None, *, order: Sequence[Any] | None = None
    ) -> None:
        self.ranker, self.order = ranker, order

    def fit(self, X: Data, y: Data, sample_weight: Data = None) -> Self:
        """Learn from graded options.

        Parameters
        ----------
        X, y, sample_weight : as in `ChoquetRanker.fit`

        Returns
        -------
        self
        """
        if not isinstance(self.ranker, ChoquetRanker | None):
            raise InputError(f"ranker must be a ChoquetRanker, not a {type(self.ranker).__name__}.")
        ranker = clone(self._unfitted)
        if y is None:
            raise InputError("ChoquetClassifier requires y to be passed, but the target y is None.")
        if ranker.bins is not None:
            raise InputError("A classifier predicts y's own classes. Cut y first, and drop bins.")
        frame, labels = as_frame(X), column_or_1d(np.asarray(y), warn=True)
        one_a_row(labels, len(frame), "grade")
        if (gaps := pd.isna(labels)).any():
            raise InputError(
                f"Input y contains NaN, in {in_rows(frame.index[gaps])}. Leave those out."
            )
        check_classification_targets(labels)
        self._refuse_gaps(frame)
        weights = None if sample_weight is None else read_weights(sample_weight, frame.index)
        classes, codes = np.unique(labels, return_inverse=True)
        params = params_of(ranker)
        criteria = Guessed(params, X, codes).criteria
        order = class_order(params, criteria, y, classes, codes, weights, self.order)
        names = [as_text(label) for label in classes[order].tolist()]
        grades = pd.Categorical.from_codes(np.argsort(order)[codes], pd.Index(names), ordered=True)
        named = pd.Series(grades, name=getattr(y, "name", None) or "grade")
        ranker.set_params(best_grade="highest").fit(X, named, sample_weight=weights)
        self.ranker_, self.classes_, self.order_ = ranker, classes, classes[order]
        self._columns = order[[names.index(as_text(name)) for name in ranker.classes_.tolist()]]
        with collect_warnings():  # The fit has told of gaps.
            sizes = ranker.reasons(frame.iloc[:: 1 + len(frame) // _MOST_ROWS]).abs().mean()
        sizes = sizes.reindex(frame.columns, fill_value=0)
        self.feature_importances_ = sizes.to_numpy() / (sizes.sum() or 1)
        record_columns(self, list(frame.columns), named=has_names(X))
        return self

    def predict_proba(self, X: Data) -> Floats:
        """The probability of each grade in ``classes_``.

        Parameters
        ----------
        X : DataFrame or array, (rows, criteria)

        Returns
        -------
        array, (rows, grades)
        """
        scores, link = self._scores(X), link_of(self.ranker_)
        probabilities = np.zeros((len(scores), len(self.classes_)))
        probabilities[:, self._columns] = link.probabilities(scores)
        return probabilities

    def predict(self, X: Data) -> NDArray[Any]:
        """Each row's likeliest grade.

        Parameters
        ----------
        X : DataFrame or array, (rows, criteria)

        Returns
        -------
        array, (rows,)
        """
        likeliest = self.predict_proba(X).argmax(axis=1)
        return np.asarray(self.classes_[likeliest])

    def decision_function(self, X: Data) -> Floats:
        """Of two grades, the log-odds of ``classes_[1]``; of more, each one's log-probability.

        Parameters
        ----------
        X : DataFrame or array, (rows, criteria)

        Returns
        -------
        array, (rows,) or (rows, grades)
        """
        check_is_fitted(self)
        if len(self.classes_) > 2:
            return np.asarray(np.log(np.maximum(self.predict_proba(X), 1e-300)))
        link = link_of(self.ranker_)
        log_odds = link.slope * self._scores(X) - link.thresholds[0]
        return np.asarray(log_odds if self._columns[1] else -log_odds)

    @property
    def _unfitted(self) -> ChoquetRanker:
        return self.ranker if isinstance(self.ranker, ChoquetRanker) else ChoquetRanker()

    def _scores(self, X: Data) -> Floats:
        check_is_fitted(self)
        self._refuse_gaps(fitted_model(self.ranker_).columns_of(X, "ChoquetClassifier"))
        # A classifier must answer for a row with no values too.
        scores = self.ranker_.decision_function(X)
        return np.asarray(np.nan_to_num(scores, nan=self.ranker_.typical_score_))

    def _refuse_gaps(self, frame: pd.DataFrame) -> None:
        if self._unfitted.missing == "drop" and (gaps := frame.isna().any()).any():
            raise InputError(
                f"{listed(frame.columns[gaps])} has gaps (NaN), and a classifier cannot leave rows "
                "out. Fill them in, or give the ranker missing='median'."
            )

    def _display(self) -> tuple[str, list[pd.DataFrame]] | None:
        return self.ranker_._display() if hasattr(self, "ranker_") else None  # noqa: SLF001

    def __sklearn_tags__(self) -> Any:
        tags, ranker = super().__sklearn_tags__(), self._unfitted
        tags.input_tags.allow_nan, tags.input_tags.string = ranker.missing != "drop", True
        # A monotone score cannot follow classes that lie just anywhere.
        tags.classifier_tags.poor_score = ranker.directions != "learned"
        return tags
