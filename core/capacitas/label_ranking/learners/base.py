"""What all label rankers share: their inputs, their predictions and their files."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any, ClassVar, Self, TypeVar

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, clone

from capacitas._util.arrays import Bools, Data, Floats, Ints
from capacitas._util.display import Shown
from capacitas._util.errors import InputError, collect_warnings, warn, warn_again
from capacitas._util.files import PathLike, write_file
from capacitas._util.folds import FOLDS
from capacitas._util.parallel import one_blas_thread
from capacitas._util.progress import Progress, part, silent, with_bar
from capacitas._util.validation import check_arguments
from capacitas._util.wording import counted, listed
from capacitas.label_ranking import abstention
from capacitas.label_ranking.calibration import LEAST_ANSWERS, SLOPES, Calibration, Calls
from capacitas.label_ranking.features import encode, learn_feature
from capacitas.label_ranking.guessing import guess_cases
from capacitas.label_ranking.learned import (
    Arrays,
    Examples,
    Learned,
    model_of,
    recalibrate,
    record_schema,
    set_model,
)
from capacitas.label_ranking.model_file import label_model_bytes
from capacitas.label_ranking.preferences import Preferences, in_label_order, warn_of_empty_rows
from capacitas.values.frames import as_frame, has_names, record_columns
from capacitas.values.schema import WRITTEN

# A calibration takes no further fold once it has seen this many people.
_ENOUGH_PEOPLE = 800
# Chances of pairs in one fold's forecast.
_MOST_CHANCES = 1_000_000
_MOST_TEST_ROWS = 2_000
Ranker = TypeVar("Ranker", bound="LabelRanker")


class LabelRanker(Shown, BaseEstimator):  # type: ignore[misc]
    """The interface of every label ranker. Fit one of its subclasses.

    X may hold numbers, ordered categoricals or text, with missing cells. Rankings are positions: 1
    is best, equal positions are tied, and NaN is not ranked. The setting ``unranked`` says whether
    such labels were "unseen", or are "lower" than all ranked ones, as in a top-k list.

    From 30 answers on, probabilities are calibrated on held-out rows. That changes no order.

    Attributes
    ----------
    labels_ : list of str
        The columns of every prediction.

    Examples
    --------
    >>> from capacitas.label_ranking import LinearPlackettLuce
    >>> model = LinearPlackettLuce().fit([[20], [30], [60]], [[1, 2, 3], [1, 3, 2], [3, 2, 1]])
    >>> model.predict([[20]]).tolist()
    [[1, 2, 3]]
    """

    # A subclass is a dataclass of its settings, which are checked against their types.
    # It gives _learn, which returns all that it has learned as arrays, and _completed.
    _needs_features: ClassVar[bool] = True
    #: The part of a fit's progress that comes before its calibration.
    _learning_share: ClassVar[float] = 0.4
    #: Those that its calibration may choose from, in rising order.
    _slopes: ClassVar[Sequence[float]] = SLOPES
    unranked: str

    def fit(
        self,
        X: Data,
        y: Data,
        sample_weight: Data = None,
        *,
        groups: Data = None,
        progress: Progress | bool = silent,
    ) -> Self:
        """Learn from each row's positions. An id is no feature, and warnings tell of such guesses.

        Parameters
        ----------
        X : DataFrame or array, (rows, features)
        y : DataFrame or array, (rows, labels)
        sample_weight : array, (rows,), or None
        groups : array, (rows,); None; or False
            Who gave each row. With None, people who recur are found in X. With False, nothing is
            guessed about X.
        progress : as in `ChoquetRanker.fit`

        Returns
        -------
        self
        """
        if y is None:
            raise InputError("A label ranker requires y to be passed, but the target y is None.")
        stated = Preferences.from_positions(y, self.unranked, sample_weight)
        return fit_guessing(self, X, stated, groups, with_bar(progress))

    def fit_preferences(
        self,
        X: Data,
        preferences: Data,
        sample_weight: Data = None,
        *,
        labels: Sequence[Any] | None = None,
        groups: Data = None,
        progress: Progress | bool = silent,
    ) -> Self:
        """Learn from each row's statements.

        Parameters
        ----------
        X : DataFrame or array, (rows, features)
        preferences : list, (rows,)
            For each row, (better, worse) pairs, or text such as "A > B, D < C".
        sample_weight : array, (rows,), or None
        labels : sequence or None
            The labels and their order; by default those mentioned, sorted.
        groups, progress : as in `fit`

        Returns
        -------
        self
        """
        stated = Preferences.from_statements(preferences, labels, self.unranked, sample_weight)
        return fit_guessing(self, X, stated, groups, with_bar(progress))

    def predict(self, X: Data) -> Ints:
        """The predicted positions.

        Parameters
        ----------
        X : DataFrame or array, (rows, features)

        Returns
        -------
        array of int, (rows, labels)
        """
        return model_of(self).collect(X, lambda forecast: forecast.positions, probabilities=False)

    def predict_pairwise(self, X: Data) -> Floats:
        """P(a before b), with ½ on the diagonal.

        Parameters
        ----------
        X : DataFrame or array, (rows, features)

        Returns
        -------
        array, (rows, labels, labels)
        """
        return model_of(self).collect(X, lambda forecast: forecast.pairwise)

    def predict_first(self, X: Data) -> Floats:
        """The probability that each label comes first.

        Parameters
        ----------
        X : DataFrame or array, (rows, features)

        Returns
        -------
        array, (rows, labels)
        """
        return model_of(self).collect(X, lambda forecast: forecast.first)

    def predict_confidence(self, X: Data) -> Floats:
        """The expected share of label pairs that `predict` has right; ½ is guessing.

        Parameters
        ----------
        X : DataFrame or array, (rows, features)

        Returns
        -------
        array, (rows,)
        """
        return model_of(self).collect(X, lambda forecast: forecast.confidence)

    def predict_partial(self, X: Data, threshold: float = 0.8) -> Bools:
        """Whether a is before b with more than this probability: a proper partial order.

        Parameters
        ----------
        X : DataFrame or array, (rows, features)
        threshold : float

        Returns
        -------
        array of bool, (rows, labels, labels)
        """
        return model_of(self).collect(
            X, lambda f: abstention.above(abstention.order_strengths(f.pairwise), threshold)
        )

    def score(self, X: Data, y: Data, sample_weight: Data = None) -> float:
        """The mean Kendall τ, on the pairs that ``y`` orders.

        Parameters
        ----------
        X : DataFrame or array, (rows, features)
        y : DataFrame or array, (rows, labels)
        sample_weight : array, (rows,), or None

        Returns
        -------
        float
        """
        predicted = self.predict(X)
        truth = Preferences.from_positions(
            in_label_order(y, self.labels_), self.unranked, sample_weight
        )
        if truth.wins.shape[:2] != predicted.shape:
            raise InputError(
                f"y must have the shape {predicted.shape}: a position a row and label."
            )
        return truth.mean_tau(predicted)

    def save(self, path: PathLike) -> None:
        """Write the model as JSON, for `load_model`, the app and the command line.

        Parameters
        ----------
        path : str or Path
        """
        write_file(path, label_model_bytes(self))
        if holds := model_of(self).training_data:
            warn(
                f"{path} holds {holds}, since this model needs them. Share it as the data.",
                "holds_data",
            )

    def _learn(self, examples: Examples, progress: Progress) -> Arrays:
        raise NotImplementedError

    def _completed(self, learned: Learned) -> Learned:
        """With its ``forecast``. This checks the arrays, and sets the attributes that they give."""
        raise NotImplementedError

    def _trial_settings(self) -> dict[str, Any]:
        """Settings under which this fit is repeated on a fold at less cost."""
        return {}

    def _calibrate(self, examples: Examples, progress: Progress) -> Calibration:
        """From fits to folds of the examples."""
        examples, folds = examples.dealt(FOLDS, 0)
        trial = clone(self).set_params(**self._trial_settings())
        most_rows = min(_MOST_TEST_ROWS, _MOST_CHANCES // len(self.labels_) ** 2)
        random, calls, people = np.random.default_rng(0), [], 0.0
        for i, fold in enumerate(folds):
            report = part(progress, i / len(folds), (i + 1) / len(folds), "Calibrating the chances")
            report(0, "")
            test = examples.take(random.permutation(fold.test)[:most_rows])
            # A user's classifier may refuse the fewer rows of a fold.
            with collect_warnings(), suppress(ValueError):
                fit_encoded(trial, examples.take(fold.train), report, calibrated=False)
                forecast = model_of(trial).forecast(test.rows)
                calls.append(Calls.of(forecast.pairwise, forecast.positions, test.preferences))
            if (people := people + test.preferences.respondents.effective) >= _ENOUGH_PEOPLE:
                break
        return Calibration.fit(calls, self._slopes)

    def _fit(self, examples: Examples, progress: Progress, calibrated: bool) -> None:
        check_arguments(self, but=("candidates", "n_jobs"))
        calibrated = calibrated and examples.preferences.respondents.copies.sum() >= LEAST_ANSWERS
        learning = self._learning_share if calibrated else 1
        labels, rows = list(examples.preferences.labels), len(examples.rows)
        columns = examples.named, examples.name_column
        with one_blas_thread():
            arrays = self._learn(examples, part(progress, 0, learning))
            self._adopt(Learned(labels, rows, examples.features, arrays, *columns))
            if calibrated:
                recalibrate(self, self._calibrate(examples, part(progress, learning, 1)))

    def _adopt(self, learned: Learned) -> None:
        self.labels_ = learned.labels
        record_columns(self, learned.inputs, named=learned.named)
        learned = replace(learned, learner=type(self).__name__, slopes=self._slopes)
        set_model(self, self._completed(learned))

    def _display(self) -> tuple[str, list[pd.DataFrame]] | None:
        if not hasattr(self, "labels_"):
            return None
        learned = model_of(self)
        sizes = f"{counted(learned.rows, 'row')} and {counted(len(learned.features), 'feature')}"
        line = f"{type(self).__name__} fitted on {sizes}. It ranks {listed(self.labels_, most=12)}."
        return line, self._tables()

    def _tables(self) -> list[pd.DataFrame]:
        """What is worth printing of the fit."""
        return []

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "labels_")

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.target_tags.required = tags.target_tags.multi_output = True
        tags.target_tags.single_output = False
        tags.input_tags.allow_nan = tags.input_tags.string = True
        return tags


def fit_guessing(
    ranker: Ranker, X: Data, preferences: Preferences, groups: Data, progress: Progress
) -> Ranker:
    """Fit to an X whose columns have no roles yet."""
    features, people, codes, findings, ticks = guess_cases(X, groups)
    warn_again(findings)
    if people is not None and len(as_frame(X)) == len(preferences):
        preferences = preferences.answered_by(people, "counts")
    fit_checked(ranker, features, preferences, progress, codes=codes)
    written = as_frame(X).attrs.get(WRITTEN, {})
    record_schema(ranker, as_frame(features), preferences, written, ticks=ticks)
    return ranker


def fit_checked(
    ranker: Ranker,
    X: Data,
    preferences: Preferences,
    progress: Progress = silent,
    name_column: str | None = None,
    *,
    codes: Mapping[str, Sequence[float]] | None = None,
    calibrated: bool = True,
) -> Ranker:
    """Fit to an X in which every column is a feature."""
    frame = as_frame(X)
    if len(frame) != len(preferences):
        raise InputError(f"There are {len(frame)} rows but {len(preferences)} rankings.")
    if frame.shape[1] == 0 and ranker._needs_features:  # noqa: SLF001
        raise InputError("There are no features to learn from. Add some, or use the consensus.")
    usable = preferences.usable()
    warn_of_empty_rows(preferences, frame.index)
    usable.warn_of_gaps()
    frame = frame[preferences.informative]
    features = [
        learn_feature(cells, (codes or {}).get(str(name), ())) for name, cells in frame.items()
    ]
    examples = Examples(features, encode(features, frame), usable, has_names(X), name_column)
    return fit_encoded(ranker, examples, progress, calibrated=calibrated)


def fit_encoded(
    ranker: Ranker, examples: Examples, progress: Progress, *, calibrated: bool
) -> Ranker:
    """Fit to rows that are numbers already. Positions need not be ``calibrated``."""
    ranker._fit(examples, progress, calibrated)  # noqa: SLF001
    return ranker


def holding(ranker: Ranker, learned: Learned) -> Ranker:
    """The ranker, as if its fit had left this."""
    ranker._adopt(learned)  # noqa: SLF001
    return ranker
