"""What all label rankers share: their inputs, their predictions and their files."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from copy import deepcopy
from dataclasses import astuple, dataclass, replace
from typing import Any, ClassVar, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from sklearn.base import BaseEstimator, clone
from sklearn.utils.validation import check_is_fitted

from capacitas._util.arrays import Bools, Data, Floats, Ints, chunks
from capacitas._util.display import Shown
from capacitas._util.errors import InputError, collect_warnings, warn, warn_again
from capacitas._util.files import PathLike, write_file
from capacitas._util.folds import FOLDS, Fold
from capacitas._util.parallel import one_blas_thread
from capacitas._util.progress import Progress, part, silent, with_bar
from capacitas._util.validation import as_builtin, check_arguments
from capacitas._util.wording import counted, listed
from capacitas.label_ranking import abstention
from capacitas.label_ranking.calibration import LEAST_ANSWERS, SLOPES, Calibration, Calls
from capacitas.label_ranking.features import Feature, encode, learn_feature
from capacitas.label_ranking.guessing import guess_cases
from capacitas.label_ranking.kemeny import kemeny_positions
from capacitas.label_ranking.preferences import Preferences, in_label_order, warn_of_empty_rows
from capacitas.values.fields import Field
from capacitas.values.frames import as_frame, has_names, matching_columns, record_columns
from capacitas.values.schema import WRITTEN, Schema, written_of

Arrays = dict[str, NDArray[Any]]
# A calibration takes no further fold once it has seen this many people.
_ENOUGH_PEOPLE = 800
# Chances of pairs in one fold's forecast.
_MOST_CHANCES = 1_000_000
_MOST_TEST_ROWS = 2_000


@dataclass(frozen=True, eq=False)
class Examples:
    """Encoded rows, (rows, columns), each with some preference."""

    features: list[Feature]
    rows: Floats
    preferences: Preferences
    named: bool = False
    name_column: str | None = None

    def take(self, rows: Ints) -> "Examples":
        """Some of the rows."""
        return replace(self, rows=self.rows[rows], preferences=self.preferences.take(rows))

    def dealt(self, count: int, seed: int) -> tuple["Examples", list[Fold]]:
        """These examples and their folds, as by `Preferences.dealt`."""
        if not self.preferences.are_counts:
            return self, self.preferences.folds(count, seed)
        rows, known, folds = self.preferences.dealt(count, seed, len(np.unique(self.rows, axis=0)))
        return replace(self, rows=self.rows[rows], preferences=known), folds


@dataclass(frozen=True, eq=False)
class Learned:
    """All that a fit leaves. The last three fields are as in a model of options."""

    labels: list[str]
    rows: int
    features: list[Feature]
    arrays: Arrays
    named: bool
    name_column: str | None
    table_schema: Schema | None = None

    @property
    def inputs(self) -> list[str]:
        """The columns that it needs."""
        return [feature.name for feature in self.features]

    @property
    def weighty(self) -> list[str]:
        """Any feature may be."""
        return self.inputs

    def columns_of(self, X: Data, owner: str = "the model") -> pd.DataFrame:
        """The features' columns of X, in their order, read as the fitted ones were."""
        X = self.table_schema.itemised(X) if self.table_schema else X
        frame = matching_columns(X, self.inputs, by_name=self.named, owner=owner)
        return self.table_schema.read(frame, self.weighty) if self.table_schema else frame

    @property
    def orders(self) -> dict[str, Sequence[str]]:
        """The levels of each column that takes no others."""
        return {f.name: f.levels for f in self.features if f.kind == "ordered"}


@dataclass(frozen=True, eq=False)
class Forecast:
    """P(a before b), (rows, n, n); positions, (rows, n); and P(a is first), (rows, n).

    ``unanimous`` marks rows whose certainty only a prior holds back.
    """

    pairwise: Floats
    positions: Ints
    first: Floats
    unanimous: Bools | None = None

    @classmethod
    def joined(cls, parts: Sequence[Self]) -> Self:
        """The forecasts of several batches of rows as one."""
        marks = [part.unanimous for part in parts if part.unanimous is not None]
        return cls(
            np.concatenate([part.pairwise for part in parts]),
            np.concatenate([part.positions for part in parts]),
            np.concatenate([part.first for part in parts]),
            np.concatenate(marks) if marks else None,
        )

    @classmethod
    def from_pairs(cls, chances: Floats, labels: int) -> Self:
        """From (rows, pairs) chances that the earlier label is ahead, as `numpy.triu_indices`."""
        first, second = np.triu_indices(labels, 1)
        pairwise = np.full((len(chances), labels, labels), 0.5)
        pairwise[:, first, second], pairwise[:, second, first] = chances, 1 - chances
        return cls.from_pairwise(pairwise)

    @classmethod
    def from_pairwise(cls, pairwise: Floats) -> Self:
        """For a learner with no model of whole rankings."""
        # Price et al.'s coupling of pairwise probabilities, exact under Plackett-Luce.
        first = 1 / (1 / np.maximum(pairwise, 1e-9) - 1).sum(axis=2)
        positions = kemeny_positions(pairwise, exact_up_to=0)
        return cls(pairwise, positions, first / first.sum(axis=1, keepdims=True))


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
    # It gives _learn, which returns all that it has learned as arrays, and forecast.
    _holds: ClassVar[str] = ""
    _needs_features: ClassVar[bool] = True
    #: The part of a fit's progress that comes before its calibration.
    _learning_share: ClassVar[float] = 0.4
    #: Those that its calibration may choose from, in rising order.
    _slopes: ClassVar[Sequence[float]] = SLOPES
    unranked: str
    _learned: Learned
    _features: list[Feature]
    _arrays: Arrays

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
        return self.fit_guessing(X, stated, groups, with_bar(progress))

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
        return self.fit_guessing(X, stated, groups, with_bar(progress))

    def predict(self, X: Data) -> Ints:
        """The predicted positions.

        Parameters
        ----------
        X : DataFrame or array, (rows, features)

        Returns
        -------
        array of int, (rows, labels)
        """
        return self.collect(X, lambda forecast: forecast.positions, probabilities=False)

    def predict_pairwise(self, X: Data) -> Floats:
        """P(a before b), with ½ on the diagonal.

        Parameters
        ----------
        X : DataFrame or array, (rows, features)

        Returns
        -------
        array, (rows, labels, labels)
        """
        return self.collect(X, lambda forecast: forecast.pairwise)

    def predict_first(self, X: Data) -> Floats:
        """The probability that each label comes first.

        Parameters
        ----------
        X : DataFrame or array, (rows, features)

        Returns
        -------
        array, (rows, labels)
        """
        return self.collect(X, lambda forecast: forecast.first)

    def predict_confidence(self, X: Data) -> Floats:
        """The expected share of label pairs that `predict` has right; ½ is guessing.

        Parameters
        ----------
        X : DataFrame or array, (rows, features)

        Returns
        -------
        array, (rows,)
        """
        return self.collect(X, lambda f: abstention.confidence(f.pairwise, f.positions))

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
        return self.collect(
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
        from capacitas.formats.saved import model_bytes

        write_file(path, model_bytes(self))
        if holds := self.training_data():
            warn(
                f"{path} holds {holds}, since this model needs them. Share it as the data.",
                "holds_data",
            )

    def _learn(self, examples: Examples, progress: Progress) -> Arrays:
        raise NotImplementedError

    def forecast(self, rows: Floats) -> Forecast:
        """Internal: all predictions for encoded rows, before calibration."""
        raise NotImplementedError

    def calibrated_forecast(self, rows: Floats) -> Forecast:
        """Internal: all predictions for encoded rows."""
        own, by = self.forecast(rows), self._calibration
        if by == Calibration():
            return own
        return replace(own, pairwise=by.pairwise(own.pairwise), first=by.first(own.first))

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
                trial.fit_encoded(examples.take(fold.train), report, calibrated=False)
                forecast = trial.forecast(test.rows)
                calls.append(Calls.of(forecast.pairwise, forecast.positions, test.preferences))
            if (people := people + test.preferences.respondents.effective) >= _ENOUGH_PEOPLE:
                break
        return Calibration.fit(calls, self._slopes)

    def keep_calibration(self, calibration: Calibration) -> None:
        """Internal: predict with this calibration, and save it among the arrays."""
        self._calibration = calibration
        self._arrays["calibration"] = np.array(astuple(calibration), dtype=float)

    def _derive(self, arrays: Arrays) -> None:
        """Check the arrays, and work out any attributes that follow from them."""

    def fit_guessing(
        self, X: Data, preferences: Preferences, groups: Data, progress: Progress
    ) -> Self:
        """Internal: for an X whose columns have no roles yet."""
        features, people, codes, findings, ticks = guess_cases(X, groups)
        warn_again(findings)
        if people is not None and len(as_frame(X)) == len(preferences):
            preferences = preferences.answered_by(people, "counts")
        self.fit_checked(features, preferences, progress, codes=codes)
        written = as_frame(X).attrs.get(WRITTEN, {})
        return self.keep_schema(as_frame(features), preferences, written, ticks=ticks)

    def keep_schema(
        self, frame: pd.DataFrame, known: Preferences, written: Mapping[str, Any], **named: Any
    ) -> Self:
        """Internal: after a final fit. The arguments are as for a model of options."""
        fields = [
            Field.learned(
                frame[own.name],
                None if own.kind == "number" else own.levels,
                own.codes,
                written_of(own.name, written),
            )
            for own in self._features
        ]
        cases = int(known.informative.sum())
        people = cases if known.people is None else len(np.unique(known.people[known.informative]))
        named |= dict.fromkeys(["design_effect", "unit_rows"], cases / people)
        schema = Schema.of(fields=fields, cases=cases, **named)
        self._learned = replace(self._learned, table_schema=schema.signed(frame))
        return self

    def renewed(self, X: Data, known: Preferences) -> Self:
        """Internal: a copy whose chances are calibrated on these later rows."""
        own = deepcopy(self)
        own.keep_calibration(Calibration())
        forecast = Forecast.joined(list(own.forecasts(X)))
        calls = Calls.of(forecast.pairwise, forecast.positions, known)
        own.keep_calibration(Calibration.fit([calls], self._slopes))
        return own

    def fit_checked(
        self,
        X: Data,
        preferences: Preferences,
        progress: Progress = silent,
        name_column: str | None = None,
        *,
        codes: Mapping[str, Sequence[float]] | None = None,
        calibrated: bool = True,
    ) -> Self:
        """Internal: what both ways of fitting come to."""
        frame = as_frame(X)
        if len(frame) != len(preferences):
            raise InputError(f"There are {len(frame)} rows but {len(preferences)} rankings.")
        if frame.shape[1] == 0 and self._needs_features:
            raise InputError("There are no features to learn from. Add some, or use the consensus.")
        usable = preferences.usable()
        warn_of_empty_rows(preferences, frame.index)
        usable.warn_of_gaps()
        frame = frame[preferences.informative]
        features = [
            learn_feature(cells, (codes or {}).get(str(name), ())) for name, cells in frame.items()
        ]
        examples = Examples(features, encode(features, frame), usable, has_names(X), name_column)
        return self.fit_encoded(examples, progress, calibrated=calibrated)

    def fit_encoded(
        self, examples: Examples, progress: Progress = silent, *, calibrated: bool = True
    ) -> Self:
        """Internal: fit rows that are numbers already. Positions need not be ``calibrated``."""
        check_arguments(self, but=("candidates", "n_jobs"))
        calibrated = calibrated and examples.preferences.respondents.copies.sum() >= LEAST_ANSWERS
        learning = self._learning_share if calibrated else 1
        with one_blas_thread():
            arrays = self._learn(examples, part(progress, 0, learning))
        labels, rows = list(examples.preferences.labels), len(examples.rows)
        self.adopt(
            Learned(labels, rows, examples.features, arrays, examples.named, examples.name_column)
        )
        if calibrated:
            with one_blas_thread():
                self.keep_calibration(self._calibrate(examples, part(progress, learning, 1)))
        return self

    def adopt(self, learned: Learned) -> Self:
        """Internal: take on what was learned or loaded."""
        self._learned, self._features, self._arrays = learned, learned.features, learned.arrays
        self.labels_ = learned.labels
        self._calibration = Calibration(*learned.arrays.get("calibration", ()))
        record_columns(self, learned.inputs, named=learned.named)
        self._derive(learned.arrays)
        return self

    @property
    def fitted(self) -> Learned:
        """Internal: what the last fit left."""
        check_is_fitted(self)
        return self._learned

    def _encoded(self, X: Data) -> Floats:
        return encode(self.fitted.features, self.fitted.columns_of(X, type(self).__name__))

    def forecasts(self, X: Data) -> Iterator[Forecast]:
        """Internal: forecasts for a few rows at a time, so that memory stays flat."""
        rows = self._encoded(X)
        if not len(rows):
            raise InputError("There are no rows to predict for. Give at least one.")
        for chunk in chunks(len(rows), len(self.labels_) ** 2):
            with one_blas_thread():
                forecast = self.calibrated_forecast(rows[chunk])
            yield forecast

    def collect(
        self, X: Data, pick: Callable[[Forecast], NDArray[Any]], *, probabilities: bool = True
    ) -> NDArray[Any]:
        """Internal: one part of each row's forecast."""
        results, unanimous = [], 0
        for forecast in self.forecasts(X):
            results.append(pick(forecast))
            unanimous += 0 if forecast.unanimous is None else int(forecast.unanimous.sum())
        if unanimous and probabilities:
            warn(
                f"The neighbours are unanimous for {unanimous:,} of {sum(map(len, results)):,} "
                "rows. A weak prior keeps those probabilities short of certainty.",
                "unanimous",
            )
        return np.concatenate(results)

    def training_data(self) -> str:
        """Internal: what a saved model holds of the training data, if anything."""
        return self._holds

    def saved_settings(self) -> dict[str, Any]:
        """Internal: the settings as JSON can hold them. A random generator becomes None."""
        settings = self.get_params(deep=False).items()
        return {k: None if hasattr(v, "permutation") else as_builtin(v) for k, v in settings}

    def _display(self) -> tuple[str, list[pd.DataFrame]] | None:
        if not self.__sklearn_is_fitted__():
            return None
        sizes = f"{counted(self.fitted.rows, 'row')} and {counted(len(self._features), 'feature')}"
        line = f"{type(self).__name__} fitted on {sizes}. It ranks {listed(self.labels_, most=12)}."
        return line, self._tables()

    def _tables(self) -> list[pd.DataFrame]:
        """What is worth printing of the fit."""
        return []

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "_arrays")

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.target_tags.required = tags.target_tags.multi_output = True
        tags.target_tags.single_output = False
        tags.input_tags.allow_nan = tags.input_tags.string = True
        return tags
