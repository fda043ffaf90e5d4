"""What all label rankers share: their inputs, their predictions and their files."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar, Self

import numpy as np
from numpy.typing import NDArray
from sklearn.base import BaseEstimator
from sklearn.utils.validation import check_is_fitted

from capacitas._util import model_file
from capacitas._util.arrays import Bools, Data, Floats, Ints, chunks
from capacitas._util.errors import InputError, warn
from capacitas._util.files import PathLike, write_file
from capacitas._util.parallel import one_blas_thread
from capacitas._util.progress import Progress, silent
from capacitas._util.validation import plain
from capacitas.label_ranking import abstention
from capacitas.label_ranking.features import Feature, encode, learn_feature
from capacitas.label_ranking.kemeny import kemeny_positions
from capacitas.label_ranking.preferences import Preferences, in_label_order, warn_of_empty_rows
from capacitas.label_ranking.record import KIND, Array, LabelRecord
from capacitas.values.frames import as_frame, has_names, matching_columns, record_columns

Arrays = dict[str, NDArray[Any]]


@dataclass(frozen=True, eq=False)
class Examples:
    """Encoded rows, (rows, columns), each with some preference."""

    features: list[Feature]
    rows: Floats
    preferences: Preferences

    def take(self, rows: Ints) -> "Examples":
        """Some of the rows."""
        return Examples(self.features, self.rows[rows], self.preferences.take(rows))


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
    def from_pairwise(cls, pairwise: Floats) -> Self:
        """For a learner with no model of whole rankings."""
        # Price et al.'s coupling of pairwise probabilities, exact under Plackett-Luce.
        first = 1 / (1 / np.maximum(pairwise, 1e-9) - 1).sum(axis=2)
        positions = kemeny_positions(pairwise, exact_up_to=0)
        return cls(pairwise, positions, first / first.sum(axis=1, keepdims=True))


class LabelRanker(BaseEstimator):  # type: ignore[misc]
    """The interface of every label ranker.

    X is (rows, features): numbers, ordered categoricals or text, with missing cells allowed.
    Y is (rows, labels) positions: 1 is best, equal positions are tied, and NaN is not ranked.
    The setting ``unranked`` says whether such labels were "unseen", or are "lower" than all ranked
    ones, as in a top-k list. After fitting, ``labels_`` names the columns of every prediction.

    A subclass gives `_learn`, which returns all it has learned as arrays, and `_forecast`.
    """

    #: What a saved model holds of the training data, if anything.
    _holds: ClassVar[str] = ""
    _needs_features: ClassVar[bool] = True
    unranked: str

    def fit(
        self, X: Data, y: Data, sample_weight: Data = None, *, progress: Progress = silent
    ) -> Self:
        """Learn from positions ``y``. ``progress`` gets the share done and a description."""
        if y is None:
            raise InputError("A label ranker requires y to be passed, but the target y is None.")
        return self._fit(X, Preferences.from_positions(y, self.unranked, sample_weight), progress)

    def fit_preferences(
        self,
        X: Data,
        preferences: Data,
        sample_weight: Data = None,
        *,
        labels: Sequence[Any] | None = None,
        progress: Progress = silent,
    ) -> Self:
        """Learn from each row's statements: (better, worse) pairs, or text such as "A>B, C>D".

        ``labels`` fixes the labels and their order; by default they are those mentioned, sorted.
        """
        stated = Preferences.from_statements(preferences, labels, self.unranked, sample_weight)
        return self._fit(X, stated, progress)

    def predict(self, X: Data) -> Ints:
        """The predicted positions, (rows, labels)."""
        return self._collect(X, lambda forecast: forecast.positions, probabilities=False)

    def predict_pairwise(self, X: Data) -> Floats:
        """P(a before b), (rows, labels, labels), with ½ on the diagonal."""
        return self._collect(X, lambda forecast: forecast.pairwise)

    def predict_first(self, X: Data) -> Floats:
        """The probability that each label comes first, (rows, labels)."""
        return self._collect(X, lambda forecast: forecast.first)

    def predict_confidence(self, X: Data) -> Floats:
        """The expected share of label pairs that `predict` has right, (rows,); ½ is guessing."""
        return self._collect(X, lambda f: abstention.confidence(f.pairwise, f.positions))

    def predict_partial(self, X: Data, threshold: float = 0.8) -> Bools:
        """Whether a is before b with more than this probability, (rows, labels, labels).

        Each row's relation is a proper partial order: it is transitive and has no cycle.
        """
        return self._collect(
            X, lambda f: abstention.above(abstention.order_strengths(f.pairwise), threshold)
        )

    def score(self, X: Data, y: Data, sample_weight: Data = None) -> float:
        """The mean Kendall τ, on the pairs that ``y`` orders."""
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
        """Write the model as JSON, for `load_model`, the app and the command line."""
        write_file(path, self._to_bytes())
        if holds := self._training_data():
            warn(f"{path} holds {holds}, since this model needs them. Share it as the data.")

    def _learn(self, examples: Examples, progress: Progress) -> Arrays:
        raise NotImplementedError

    def _forecast(self, rows: Floats) -> Forecast:
        raise NotImplementedError

    def _adopt(self, arrays: Arrays) -> None:
        """Take on what was learned or loaded; subclasses derive their public attributes here."""
        self._arrays = arrays

    def _fit(self, X: Data, preferences: Preferences, progress: Progress = silent) -> Self:
        frame = as_frame(X)
        if len(frame) != len(preferences):
            raise InputError(f"There are {len(frame)} rows but {len(preferences)} rankings.")
        if frame.shape[1] == 0 and self._needs_features:
            raise InputError("There are no features to learn from. Add some, or use the consensus.")
        usable = preferences.usable()
        warn_of_empty_rows(preferences, frame.index)
        usable.warn_of_gaps()
        frame = frame[preferences.informative]
        features = [learn_feature(column) for _, column in frame.items()]
        self._fit_examples(Examples(features, encode(features, frame), usable), progress)
        record_columns(self, list(frame.columns), named=has_names(X))
        return self

    def _fit_examples(self, examples: Examples, progress: Progress = silent) -> Self:
        with one_blas_thread():
            arrays = self._learn(examples, progress)
        self.labels_ = list(examples.preferences.labels)
        self._features, self._rows = examples.features, len(examples.rows)
        self._adopt(arrays)
        return self

    def _encoded(self, X: Data) -> Floats:
        check_is_fitted(self)
        names = [feature.name for feature in self._features]
        named = hasattr(self, "feature_names_in_")
        return encode(
            self._features, matching_columns(X, names, by_name=named, owner=type(self).__name__)
        )

    def _forecasts(self, X: Data) -> Iterator[Forecast]:
        """For a few rows at a time, so that memory stays flat."""
        rows = self._encoded(X)
        if not len(rows):
            raise InputError("There are no rows to predict for. Give at least one.")
        for chunk in chunks(len(rows), len(self.labels_) ** 2):
            with one_blas_thread():
                forecast = self._forecast(rows[chunk])
            yield forecast

    def _collect(
        self, X: Data, pick: Callable[[Forecast], NDArray[Any]], *, probabilities: bool = True
    ) -> NDArray[Any]:
        results, unanimous = [], 0
        for forecast in self._forecasts(X):
            results.append(pick(forecast))
            unanimous += 0 if forecast.unanimous is None else int(forecast.unanimous.sum())
        if unanimous and probabilities:
            warn(
                f"The neighbours are unanimous for {unanimous:,} of {sum(map(len, results)):,} "
                "rows. A weak prior keeps those probabilities short of certainty."
            )
        return np.concatenate(results)

    def _training_data(self) -> str:
        return self._holds

    def _record(self) -> LabelRecord:
        check_is_fitted(self)
        return LabelRecord(
            learner=type(self).__name__,
            training_data=f"This file holds {self._holds or 'no training rows'}.",
            settings=plain(self.get_params(deep=False)),
            labels=self.labels_,
            rows=self._rows,
            named=hasattr(self, "feature_names_in_"),
            features=self._features,
            arrays={name: Array.of(array) for name, array in self._arrays.items()},
        )

    def _to_bytes(self) -> bytes:
        return model_file.wrap(KIND, self._record())

    def _restore(self, record: LabelRecord) -> Self:
        self.labels_, self._features, self._rows = record.labels, record.features, record.rows
        record_columns(self, [feature.name for feature in record.features], named=record.named)
        self._adopt({name: array.unpacked() for name, array in record.arrays.items()})
        return self

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "_arrays")

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.target_tags.required = tags.target_tags.multi_output = True
        tags.target_tags.single_output = False
        tags.input_tags.allow_nan = tags.input_tags.string = True
        return tags
