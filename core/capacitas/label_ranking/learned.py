"""What a label ranker learns from, what its fit leaves, and what that predicts."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from copy import deepcopy
from dataclasses import astuple, dataclass, replace
from functools import cached_property, partial
from math import comb
from typing import Any, Self, TypeVar

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from capacitas._util.arrays import Bools, Data, Floats, Ints, chunks
from capacitas._util.errors import InputError, warn
from capacitas._util.folds import Fold
from capacitas._util.parallel import one_blas_thread
from capacitas.label_ranking.calibration import SLOPES, Calibration, Calls
from capacitas.label_ranking.features import Feature, encode
from capacitas.label_ranking.kemeny import kemeny_positions
from capacitas.label_ranking.preferences import Preferences
from capacitas.label_ranking.rankings import wins_of
from capacitas.values.fields import Field
from capacitas.values.frames import matching_columns
from capacitas.values.schema import Schema, written_of

Arrays = dict[str, NDArray[Any]]
Ranker = TypeVar("Ranker")
# Where a ranker keeps its model. Only `model_of` and `set_model` know it.
_ATTRIBUTE = "_learned"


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
class Forecast:
    """P(a before b), (rows, n, n); positions, (rows, n); and P(a is first), (rows, n).

    ``unanimous`` marks rows whose certainty only a prior holds back. ``ranking`` is the positions,
    or a search for them, which with many labels costs far more than the chances do.
    """

    pairwise: Floats
    ranking: Ints | Callable[[], Ints]
    first: Floats
    unanimous: Bools | None = None

    @cached_property
    def positions(self) -> Ints:
        """Each label's, from 1."""
        return self.ranking() if callable(self.ranking) else self.ranking

    @property
    def confidence(self) -> Floats:
        """The expected share of label pairs that each ranking has right; ½ is guessing."""
        right = (self.pairwise * wins_of(self.positions)).sum(axis=(1, 2))
        return np.asarray(right / comb(self.positions.shape[1], 2))

    def take(self, rows: Ints) -> "Forecast":
        """Some of the rows' chances and positions."""
        return Forecast(self.pairwise[rows], self.positions[rows], self.first[rows])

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
        search = partial(kemeny_positions, pairwise, exact_up_to=0)
        return cls(pairwise, search, first / first.sum(axis=1, keepdims=True))


def _cannot_forecast(rows: Floats) -> Forecast:
    raise NotImplementedError("No learner has completed this model.")


@dataclass(frozen=True, eq=False)
class Learned:
    """All that a fit leaves. ``named`` and the next two fields are as in a model of options.

    A model file holds those. The ``learner``, which is named by its class, works out the rest.
    """

    labels: list[str]
    rows: int
    features: list[Feature]
    arrays: Arrays
    named: bool
    name_column: str | None
    table_schema: Schema | None = None
    learner: str = ""
    #: All predictions for encoded rows, before calibration.
    forecast: Callable[[Floats], Forecast] = _cannot_forecast
    #: Those that a calibration may choose from.
    slopes: Sequence[float] = SLOPES
    #: What its file holds of the training data, if anything.
    training_data: str = ""
    has_users_classifier: bool = False
    #: The fitted rankers of a blend, each after its weight.
    members: Sequence[tuple[float, Any]] = ()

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

    def calibrated_forecast(self, rows: Floats) -> Forecast:
        """All predictions for encoded rows."""
        by, raw = Calibration(*self.arrays.get("calibration", ())), self.forecast(rows)
        if by == Calibration():
            return raw
        return replace(raw, pairwise=by.pairwise(raw.pairwise), first=by.first(raw.first))

    def forecasts(self, X: Data) -> Iterator[Forecast]:
        """For a few rows at a time, so that memory stays flat."""
        rows = encode(self.features, self.columns_of(X, self.learner))
        if not len(rows):
            raise InputError("There are no rows to predict for. Give at least one.")
        for chunk in chunks(len(rows), len(self.labels) ** 2):
            with one_blas_thread():
                forecast = self.calibrated_forecast(rows[chunk])
            yield forecast

    def whole_forecast(self, X: Data) -> Forecast:
        """For all rows at once."""
        return Forecast.joined(list(self.forecasts(X)))

    def collect(
        self, X: Data, pick: Callable[[Forecast], NDArray[Any]], *, probabilities: bool = True
    ) -> NDArray[Any]:
        """One part of each row's forecast."""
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


def model_of(ranker: Any) -> Learned:
    """What a label ranker's last fit left. The package works with this."""
    from sklearn.utils.validation import check_is_fitted

    check_is_fitted(ranker)
    learned: Learned = getattr(ranker, _ATTRIBUTE)
    return learned


def set_model(ranker: Any, learned: Learned) -> None:
    """Have a ranker predict with this, which is a completed model of its own."""
    setattr(ranker, _ATTRIBUTE, learned)


def record_schema(
    ranker: Any, frame: pd.DataFrame, known: Preferences, written: Mapping[str, Any], **named: Any
) -> None:
    """After a final fit. The arguments are as for the schema of a model of options."""
    learned, fields = model_of(ranker), []
    for feature in learned.features:
        name, levels = feature.name, None if feature.kind == "number" else feature.levels
        fields.append(Field.learned(frame[name], levels, feature.codes, written_of(name, written)))
    cases = int(known.informative.sum())
    people = cases if known.people is None else len(np.unique(known.people[known.informative]))
    named |= dict.fromkeys(["design_effect", "unit_rows"], cases / people)
    schema = Schema.of(fields=fields, cases=cases, **named)
    set_model(ranker, replace(learned, table_schema=schema.signed(frame)))


def recalibrate(ranker: Any, calibration: Calibration) -> None:
    """Have a ranker predict with this calibration. A blend's members apply it for the blend."""
    learned = model_of(ranker)
    for _, member in learned.members:
        recalibrate(member, calibration)
    if not learned.members:
        arrays = learned.arrays | {"calibration": np.array(astuple(calibration), dtype=float)}
        set_model(ranker, replace(learned, arrays=arrays))


def renewed_ranker(ranker: Ranker, X: Data, known: Preferences) -> Ranker:
    """A copy whose chances are calibrated on these later rows."""
    recalibrate(ranker := deepcopy(ranker), Calibration())
    forecast = model_of(ranker).whole_forecast(X)
    calls = Calls.of(forecast.pairwise, forecast.positions, known)
    recalibrate(ranker, Calibration.fit([calls], model_of(ranker).slopes))
    return ranker
