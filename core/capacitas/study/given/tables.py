"""A model's X and y as the described table that a study works on."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import pandas as pd
from sklearn.base import clone

from capacitas._util.arrays import Data
from capacitas._util.errors import Finding, InputError, collect_warnings
from capacitas.choquet.data.sets import Sets
from capacitas.choquet.estimators.classifier import ChoquetClassifier
from capacitas.choquet.estimators.guessing import Guessed, best_end_doubts
from capacitas.choquet.estimators.ranker import ChoquetRanker, fitted_model, params_of
from capacitas.choquet.scales.straight import wanted_directions
from capacitas.label_ranking.calibrated import CalibratedLabelRanker, as_preferences
from capacitas.label_ranking.guessing import GuessedCases, guess_cases
from capacitas.label_ranking.learned import model_of
from capacitas.label_ranking.learners.base import LabelRanker
from capacitas.label_ranking.learners.pairwise import PairwiseRanker
from capacitas.label_ranking.preferences import Preferences
from capacitas.roles.grade import is_best_when_lowest
from capacitas.study.labels.description import LabelDescription
from capacitas.study.options.columns import Choice, Role
from capacitas.study.options.description import OptionDescription
from capacitas.tables.rankings.answers import CaseRole, RankingChoices, Rankings
from capacitas.tables.rankings.problem import CaseRoles
from capacitas.tables.rankings.question import Question
from capacitas.tables.reader import Table
from capacitas.values.frames import (
    as_frame,
    as_levels,
    as_series,
    evident_order,
    has_names,
    holds_numbers,
    matching_columns,
)
from capacitas.values.names import as_text
from capacitas.values.statements import around_split
from capacitas.values.suggestions import Direction

SOURCE = "your table"


def ranker_in(model: Any) -> ChoquetRanker | LabelRanker:
    """The model itself, or the ranker that it wraps: the fitted one, if there is one."""
    if isinstance(model, ChoquetClassifier):
        return getattr(model, "ranker_", None) or model.ranker or ChoquetRanker()
    if isinstance(model, CalibratedLabelRanker):
        return getattr(model, "ranker_", None) or model.ranker or PairwiseRanker()
    if not isinstance(model, ChoquetRanker | LabelRanker):
        raise InputError(
            f"The model comes first: a ranker of options or labels, not a {type(model).__name__}."
        )
    return model


@dataclass(frozen=True, eq=False)
class Given:
    """What a user passes with a model."""

    model: Any
    X: Data
    y: Data
    sample_weight: Data
    groups: Data
    sets: Data
    time: Data
    people: Data = None

    @property
    def ranker(self) -> Any:
        """See `ranker_in`."""
        return ranker_in(self.model)

    @property
    def fitted(self) -> Any:
        """What the ranker's last fit left, if it has had one."""
        if not hasattr(ranker := self.ranker, "labels_" if self.is_of_labels else "capacity_"):
            return None
        return model_of(ranker) if self.is_of_labels else fitted_model(ranker)

    @property
    def is_of_labels(self) -> bool:
        """Whether the rows rank or tick labels."""
        return isinstance(self.ranker, LabelRanker)

    @cached_property
    def grades(self) -> Data:
        """y, in the order that a classifier would give it."""
        if self.y is None:
            raise InputError("y is needed: the grades, choices or rankings of the rows of X.")
        if not isinstance(self.model, ChoquetClassifier):
            return self.y
        is_fitted = hasattr(self.model, "order_")
        fitted = self.model if is_fitted else clone(self.model).fit(self.X, self.y)
        order = [as_text(grade) for grade in fitted.order_.tolist()]
        order = order[:: -1 if self.ranker.best_grade == "lowest" else 1]
        return as_levels(as_series(self.y), order)

    @cached_property
    def guessed(self) -> Guessed:
        """For a ranker of options."""
        params, fitted = params_of(self.ranker), self.fitted
        if fitted is not None and bool(fitted.outcome.keys) == (self.sets is None):
            raise InputError("Give sets if the ranker was fitted with sets, and only then.")
        frame = as_frame(self.X)
        if fitted is not None and fitted.named and not {*frame} >= {*fitted.given_columns} != set():
            frame = fitted.columns_of(self.X, "the model")
        elif fitted is not None and fitted.named:
            frame = frame[list(fitted.given_columns)]
        known = self.grades, self.groups, self.time, self.sets, self.sample_weight
        return Guessed(params, frame, *known, named=has_names(self.X), people=self.people)

    @cached_property
    def cases(self) -> GuessedCases:
        """For a label ranker."""
        return guess_cases(self.X, self.people if self.groups is None else self.groups)

    def guesses(self) -> list[Finding]:
        """What was guessed about X, and how to undo it."""
        if self.is_of_labels:
            return self.cases.findings
        is_open = self.ranker.best_grade is None and not isinstance(self.model, ChoquetClassifier)
        return [*(best_end_doubts(self.y) if is_open else ()), *self.guessed.findings()]

    def preferences(self) -> Preferences:
        """For a label ranker."""
        if self.sets is not None:
            raise InputError(
                "sets are for choices among options, and this model ranks labels. Drop them."
            )
        if self.time is not None:
            raise InputError("time is for options, and this model ranks labels. Drop it.")
        if isinstance(self.model, CalibratedLabelRanker):
            known = as_preferences(self.grades, self.sample_weight)
        else:
            unranked = self.ranker.unranked
            known = Preferences.from_positions(self.grades, unranked, self.sample_weight)
        if len(known) != len(self.frame):
            raise InputError(f"There are {len(self.frame)} rows but {len(known)} rankings.")
        return known.answered_by(self.cases.people)

    def options(self) -> OptionDescription:
        """With the ranker's directions as the user's choices."""
        with collect_warnings():  # What is wrong is said as a fit would say it.
            params, data = self.guessed.params, self.guessed.data
        frame, choices = self._typed(), dict[str, Choice]()
        ways = wanted_directions(params, list(frame.columns))
        for name, way in zip(frame.columns, ways, strict=True):
            is_code = frame[name].dtype == "category" and holds_numbers(frame[name])
            role: Role = "category" if is_code and params.method.learns_shapes else "criterion"
            direction: Any = None if way in ("auto", "learned") else way
            choices[name] = Choice(role, direction, codes=tuple(data.codes.get(name, ())))
        sets = None if self.sets is None else Sets(self.sets, frame.index)
        others: dict[Role, Data] = {
            "grade": _with_known_order(as_series(self.grades)),
            "set": sets
            and pd.Series(sets.names(), name=", ".join(map(str, sets.keys))).iloc[sets.numbers],
            "group": self.guessed.group_column,
            "person": self.guessed.person_column,
            "time": self.guessed.time_column,
            "weight": self.sample_weight,
            "name": self._names,
        }
        for role, values in others.items():
            if values is not None:
                end = self._end if role == "grade" else None
                choices[_add(frame, values, role)] = Choice(role, end)
        for name in self.guessed.roles.having("trait"):
            choices[_add(frame, self.guessed.frame[name], "trait")] = Choice("trait")
        table, automatic = Table(SOURCE, frame, {}, [], []), params.method.learns_shapes
        return OptionDescription(table, choices, automatic=automatic, independent=True)

    @property
    def _end(self) -> Direction | None:
        """The grade's direction. Where none was given, the audit may doubt the highest."""
        if self.ranker.best_grade is None and not is_best_when_lowest(as_series(self.grades)):
            return None
        return "cost" if self.ranker.best_grade == "lowest" else "benefit"

    def labels(self) -> LabelDescription:
        """With the roles settled."""
        known, frame = self.preferences(), self._typed()
        roles: dict[str, tuple[CaseRole, str]] = dict.fromkeys(frame.columns, ("feature", ""))
        others: dict[CaseRole, Data] = {
            "person": self.cases.people,
            "weight": self.sample_weight,
            "name": self._names,
        }
        roles |= {_add(frame, v, role): (role, "") for role, v in others.items() if v is not None}
        are_sets = isinstance(self.model, CalibratedLabelRanker)
        cells = pd.DataFrame(self.y).to_numpy(dtype=float, na_value=float("nan"))
        cells = around_split(cells) if are_sets else cells
        positions = pd.DataFrame(cells, frame.index, list(known.labels))
        question = Question("Ranking", "positions", known.labels)
        if are_sets:
            question = Question("Ticks", "sets", known.labels)
        weighting = "survey" if known.are_survey_weights else "counts"
        choices = RankingChoices(unranked=self.ranker.unranked, weighting=weighting)  # type: ignore[arg-type]
        codes = {name: numbers for name, numbers in self.cases.codes.items() if name in roles}
        rankings = Rankings(question, frame, positions, None, [], [])
        table = Table(SOURCE, frame, {}, [], [])
        return LabelDescription(table, choices, (rankings, CaseRoles(roles, (), codes)))

    @cached_property
    def frame(self) -> pd.DataFrame:
        """The columns that are learned from."""
        if not self.is_of_labels:
            return self.guessed.criteria
        features = as_frame(self.cases.features)
        if (names := getattr(self.ranker, "feature_names_in_", None)) is None:
            return features
        frame = matching_columns(self.X, list(names), by_name=True, owner="the model")
        return frame.assign(**{n: features[n] for n in frame.columns if n in features})

    @property
    def _names(self) -> pd.Series | None:
        index = self.frame.index
        if index.dtype.kind in "iu" and index.is_unique:
            return None
        return pd.Series([as_text(name) for name in index.to_flat_index()], name=index.name)

    def _typed(self) -> pd.DataFrame:
        frame = self.frame if self._names is None else self.frame.reset_index(drop=True)
        columns = {name: _with_known_order(cells) for name, cells in frame.items()}
        return pd.DataFrame(columns, frame.index)


def _with_known_order(cells: pd.Series) -> pd.Series:
    """As `read_table` gives a column."""
    if holds_numbers(cells):
        is_untyped = cells.dtype.kind in "bO" and cells.dtype != "category"
        return cells.astype(float) if is_untyped else cells
    return cells if (levels := evident_order(cells)) is None else as_levels(cells, levels)


def _add(frame: pd.DataFrame, values: Data, role: str) -> str:
    """Add a column under its own name if that is free, and give the name."""
    is_scalar = pd.api.types.is_scalar(values)
    cells = pd.Series(values, frame.index) if is_scalar else as_series(values, name=role)
    name = as_text(role if cells.name is None else cells.name)
    while name in frame:
        name += f" ({role})"
    frame[name] = cells.array
    return name
