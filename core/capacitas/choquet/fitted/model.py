"""A fitted Choquet model: scales, capacity and link. It never changes, and holds no rows."""

from collections.abc import Sequence
from typing import Annotated, Any, Self, TypeAlias

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from pydantic import Field, model_validator

from capacitas._util.arrays import Bools, Data, Floats
from capacitas._util.errors import InputError, collect_warnings, warn
from capacitas._util.validation import Record
from capacitas._util.wording import counted, in_rows, listed, quoted
from capacitas.capacity.background import Spread
from capacitas.capacity.themes import Blocks, By, blocks_by, membership, themes_among
from capacitas.choquet.data.grades import GradeScale
from capacitas.choquet.data.metrics import TIE
from capacitas.choquet.data.outcome import Outcome
from capacitas.choquet.data.sets import Sets
from capacitas.choquet.fitted.decisions import AcceptancePolicy, Decision, decide
from capacitas.choquet.links.choice import ChoiceLink, chances_within
from capacitas.choquet.links.ordinal import OrdinalLink
from capacitas.choquet.outcomes.choices import Choices
from capacitas.choquet.outcomes.grades import Grades
from capacitas.choquet.outcomes.judgements import Judgements
from capacitas.choquet.people.tastes import Tastes, Term, features_of
from capacitas.choquet.scales.kinds import AnyScale, utilities_of
from capacitas.choquet.settings.arguments import SCALINGS
from capacitas.choquet.settings.methods import Method
from capacitas.choquet.settings.params import Params, SavedCapacity
from capacitas.choquet.shapes.certainty import Certainty, exact_pairs
from capacitas.values.corrections import Correction
from capacitas.values.frames import as_frame, empty_rows, find_level, matching_columns
from capacitas.values.names import as_text
from capacitas.values.schema import Schema
from capacitas.values.suggestions import Direction

_SAVED_AS = {
    "params": "settings",
    "scales": "criteria",
    "capacity": "mobius",
    "table_schema": "schema",
}
#: In place of a solver's name, for a capacity that was not fitted.
GIVEN = "given"


Scaling: TypeAlias = Annotated[str, Field(pattern=f"^({'|'.join(SCALINGS)})$")]


class Candidate(Record):
    """A scaling and k at their best C or γ, with the cross-validated C-index that chose it."""

    scaling: Scaling
    k: int
    value: float
    c_index: float


class Training(Record):
    """How a fit went. It lists each cutting plane's two bounds, and each candidate tried."""

    solver: str
    rows: int
    statements: int = 0
    scaling: Scaling
    k: int
    C: float | None = None
    gamma: float | None = None
    objective: float = 0.0
    gap: float = 0.0
    objectives: tuple[float, ...] = ()
    bounds: tuple[float, ...] = ()
    candidates: tuple[Candidate, ...] = ()


class ChoquetModel(Record, alias_generator=lambda n: _SAVED_AS.get(n, n), populate_by_name=True):
    """Everything that scoring needs, and how it came about.

    ``named`` tells whether the criteria's names came with the data, and ``name_column`` is the
    column that named its rows. One fitted without grades has no ``grades`` or ``link``.
    """

    params: Params
    named: bool = True
    name_column: str | None = None
    scales: tuple[AnyScale, ...]
    capacity: SavedCapacity
    grades: GradeScale | None
    link: OrdinalLink | None
    training: Training
    #: Scores no further apart than this are tied.
    tie: float = Field(default=TIE, gt=0, lt=1)
    #: How each criterion's utility was distributed over the rows, if that is known.
    spreads: tuple[Spread, ...] | None = None
    decision: Decision | None = None
    #: In place of ``grades`` and ``link``, if it was fitted to choice sets.
    choice: ChoiceLink | None = None
    #: Those made to the fitted table's criteria. They hold for all that it scores.
    corrections: tuple[Correction, ...] = ()
    #: What the data showed of each criterion and pair. Files of older formats have none.
    certainty: Certainty | None = None
    #: All columns of the library's X, where some of them turned out to be no criteria.
    given_columns: tuple[str, ...] = ()
    #: Every later table is read through it. The model of a fold has none.
    table_schema: Schema | None = None
    #: Of those who made any choices. A model of an older format has none.
    tastes: Tastes | None = None

    @model_validator(mode="after")
    def _parts_agree(self) -> Self:
        thresholds = None if self.link is None else len(self.link.thresholds)
        if thresholds != (None if self.grades is None else len(self.grades.classes) - 1):
            raise ValueError("there must be one threshold between each two grades")
        if len(self.training.objectives) != len(self.training.bounds):
            raise ValueError("each iteration needs an objective and a bound")
        if self.inputs != (scaled := [scale.name for scale in self.scales]):
            raise ValueError(f"the capacity is on {listed(self.inputs)}, not on {listed(scaled)}")
        if self.spreads is not None and len(self.spreads) != len(self.scales):
            raise ValueError("each criterion needs its spread")
        if (known := self.certainty) and (
            len(known.effects) != len(self.scales)
            or not all(i < j < len(self.scales) for i, j, *_ in known.pairs)
        ):
            raise ValueError("its certainty speaks of criteria that it does not have")
        if self.table_schema and any(f.name not in self.inputs for f in self.table_schema.fields):
            raise ValueError("its schema speaks of a column that is no criterion")
        if self.tastes and len(self.tastes.points) != len(self.scales):
            raise ValueError("its tastes speak of criteria that it does not have")
        if any(one.column not in self.inputs for one in self.corrections):
            raise ValueError("a correction speaks of a column that is no criterion")
        if self.decision and self.decision.policy.least_good > (thresholds or 0):
            raise ValueError("the decision speaks of a grade that the model does not have")
        return self

    @property
    def outcome(self) -> Outcome:
        """What it was learned from, with its link."""
        if self.choice is not None:
            return Choices(self.choice)
        return Judgements() if self.grades is None else Grades(self.grades, self.link)

    @property
    def method(self) -> Method:
        """Automatic or classic."""
        return self.params.method

    @property
    def is_given(self) -> bool:
        """Whether the capacity was given, not fitted."""
        return self.training.solver == GIVEN

    @property
    def inputs(self) -> list[str]:
        """The columns that it needs."""
        return list(self.capacity.criteria)

    @property
    def themes(self) -> Blocks:
        """Each theme's criteria."""
        return themes_among(self.params.themes, self.inputs)

    def membership(self, by: By) -> pd.DataFrame:
        """(criteria, criteria or themes) of 1 and 0. A criterion in no theme stands by itself."""
        return membership(blocks_by(by, self.themes, self.inputs), self.inputs)

    @property
    def orders(self) -> dict[str, Sequence[str]]:
        """The levels of each column of words."""
        return {s.name: s.levels for s in self.scales if s.levels and s.varies}

    @property
    def weighty(self) -> list[str]:
        """The criteria that scores cannot do without: those with half the mean weight or more."""
        shapley = self.capacity.shapley()
        return list(shapley.index[shapley >= min(0.5 / len(shapley), 0.05)])

    @property
    def directions(self) -> dict[str, Direction]:
        """By criterion."""
        return {scale.name: scale.direction for scale in self.scales}

    @property
    def classes(self) -> NDArray[Any]:
        """The grades, from worst to best."""
        return self.outcome.classes

    def pair_table(self, level: float = 0.95) -> pd.DataFrame | None:
        """See `Certainty.pair_table`. None if it is not known how sure the interactions are."""
        if self.is_given:
            return exact_pairs(self.capacity)
        return None if self.certainty is None else self.certainty.pair_table(self.capacity, level)

    def columns_of(self, X: Data, owner: str = "ChoquetRanker") -> pd.DataFrame:
        """The criteria's columns of X in their order: read as the fitted ones, and corrected."""
        if self.given_columns and not self.named and as_frame(X).shape[1] != len(self.inputs):
            X = matching_columns(X, self.given_columns, by_name=False, owner=owner)
        X = self.table_schema.itemised(X) if self.table_schema else X
        frame = matching_columns(X, self.inputs, by_name=self.named, owner=owner)
        frame = self.outcome.readable(frame)
        if self.table_schema is not None:
            frame = self.table_schema.read(frame, self.weighty)
        for one in self.corrections:
            if (affected := frame[one.column].isin(one.old)).any():
                warn(
                    f"{one} That holds for {in_rows(frame.index[affected])}.",
                    "corrected",
                    [one.column],
                )
                frame = frame.copy(deep=False)
                frame[one.column] = one.apply(frame[one.column])
        return frame

    def utilities(self, X: Data) -> pd.DataFrame:
        """X as the capacity sees it, with a warning of anything clipped or missing."""
        frame = self.columns_of(X)
        values = utilities_of(self.scales, frame)
        utilities = pd.DataFrame(values, frame.index, self.inputs, copy=False)
        if (empty := self._empty_rows(frame)).any():
            utilities[empty] = np.nan
            if self.outcome.none is None:
                which = f"{counted(int(empty.sum()), 'row')} with no values"
                warn(f"No score for {which} ({in_rows(frame.index[empty])}).", "no_score")
            frame = frame[~empty]
        if (gaps := utilities[~empty].isna() if empty.any() else utilities.isna()).any(axis=None):
            rows = frame.index[gaps.any(axis=1)]
            warn(
                f"No score for {counted(len(rows), 'row')} with missing values in "
                f"{listed(frame.columns[gaps.any()])} ({in_rows(rows)}). Fill in the cells, "
                "or fit with missing values taken as the median or the worst.",
                "no_score",
                frame.columns[gaps.any()],
            )
        elif self.params.missing == "learned":
            untaught = [s.name for s in self.scales if s.varies and not s.knows_gaps]
            if (gaps := frame[untaught].isna()).any(axis=None):
                warn(
                    f"Gaps in {listed(gaps.columns[gaps.any()])} count as average, since the model "
                    f"has learned nothing about them ({in_rows(frame.index[gaps.any(axis=1)])}).",
                    "gaps_filled",
                    gaps.columns[gaps.any()],
                )
        elif (filled := frame.isna().any(axis=1)).any() and self.params.missing != "drop":
            warn(
                f"Took the {self.params.missing} value of the training rows for missing "
                f"cells in {in_rows(frame.index[filled])}.",
                "gaps_filled",
            )
        return utilities

    def _empty_rows(self, frame: pd.DataFrame) -> Bools:
        """With one criterion it is a gap, and so it may be to an older model of choices."""
        if self.outcome.none is not None:
            return empty_rows(frame)
        may_be_none = bool(self.outcome.keys) and all(scale.knows_gaps for scale in self.scales)
        if self.table_schema is None or may_be_none or len(self.scales) == 1:
            return np.zeros(len(frame), dtype=bool)
        return empty_rows(frame)

    def scores(self, X: Data) -> Floats:
        """The paper's eq. (9): each row's utility U is the Choquet integral of its criteria."""
        scores = np.clip(self.capacity.integral(self.utilities(X)), 0, 1)
        return (
            scores
            if (none := self.outcome.none) is None
            else np.where(self.is_none(X), none, scores)
        )

    def is_none(self, X: Data) -> Bools:
        """Which rows stand for taking none."""
        with collect_warnings():  # Scoring tells of faults.
            return empty_rows(self.columns_of(X)) & (self.outcome.none is not None)

    def features(self, X: Data, terms: Sequence[Term] | None = None) -> Floats:
        """(rows, terms): what the weights of its `tastes` multiply. NaN for a row with no score."""
        terms = terms or self.known_tastes.terms
        with collect_warnings():  # Scoring tells of faults.
            frame, utilities = self.columns_of(X), self.utilities(X).to_numpy()
        wanted = {term.criterion for term in terms if term.contrast is not None}
        positions = {i: self.scales[i].positions(frame.iloc[:, i]) for i in wanted}
        scores, is_none = self.capacity.integral(utilities), self.is_none(X)
        features = features_of(terms, self.scales, positions, utilities, scores, is_none)
        return np.where((np.isnan(scores) & ~is_none)[:, None], np.nan, features)

    @property
    def known_tastes(self) -> Tastes:
        """Raises `InputError` if it has none."""
        if self.tastes is None:
            raise InputError("That takes a model of choices from this release. Fit one with sets.")
        return self.tastes

    def chances(self, X: Data, sets: Sets) -> Floats:
        """Of each option's being chosen by a new person, with any traits that X has."""
        chances, frame = self.outcome.choice_chances(self.scores(X), sets), as_frame(X)
        if self.given_columns and not self.named and frame.shape[1] == len(self.given_columns):
            frame = frame.set_axis(list(self.given_columns), axis=1)
        if self.tastes is None or (weights := self.tastes.by_traits(frame, sets.numbers)) is None:
            return chances
        return chances_within((self.features(X) * weights).sum(axis=1), sets.numbers)

    def policy(self, good: object = None, **terms: Any) -> AcceptancePolicy:
        """``good`` is the least grade that counts as good; by default, the better half are."""
        if not (grades := [as_text(grade) for grade in self.classes.tolist()]):
            raise InputError("A rule accepts by the chance of a good grade. Fit on grades.")
        place = len(grades) // 2 if good is None else find_level(as_text(good), grades)
        if not place:
            raise InputError(
                f"{quoted(as_text(good))} cannot be the least good grade. Choose from "
                f"{listed(grades[1:], most=20)}."
            )
        return AcceptancePolicy.of(least_good=place, **terms)

    def deciding(self, policy: AcceptancePolicy | None, X: Data = None) -> Self:
        """With the cut-offs that follow from a policy, or with none. A share is of the rows X."""
        if policy is None or self.link is None:
            return self.model_copy(update={"decision": None})
        if policy.share is not None and X is None:
            raise InputError("A share to accept needs the options that it is a share of. Pass X.")
        with collect_warnings():  # A fit has told of these rows' faults.
            scores = np.zeros(0) if policy.share is None else self.scores(X)
        return self.model_copy(update={"decision": decide(policy, self.link, scores, self.tie)})
