"""What a model of choices keeps of its people: their population, and no one of them."""

from collections.abc import Mapping, Sequence
from typing import Literal, Self, TypeAlias

import numpy as np
import pandas as pd
from pydantic import model_validator
from scipy.linalg import helmert

from capacitas._util.arrays import Bools, Floats, Ints
from capacitas._util.validation import Record
from capacitas.choquet.people.hierarchy import censored
from capacitas.choquet.people.traits import Trait
from capacitas.choquet.scales.kinds import Scale
from capacitas.values.names import find

Matrix: TypeAlias = tuple[tuple[float, ...], ...]
#: In place of a criterion's position: the rest of the score, and choosing none.
REST, NONE = -1, -2


class Term(Record):
    """What a person has a weight for: a criterion's utility, or a ``contrast`` of its levels.

    The rest of the score is what the criteria's ``alone`` weights leave of it: it holds the
    interactions, and falls with no utility. A term is less its ``centre``, over its ``size``.
    """

    criterion: int
    contrast: int | None = None
    is_bounded: bool = False
    alone: float = 0.0
    centre: float = 0.0
    size: float = 1.0


class Tastes(Record):
    """Weights are of the ``terms``, on the logit scale.

    Their ``mean`` over all ``people`` is known up to the covariance ``error``. Before censoring
    they lie about a ``centre`` with the covariance ``spread``, traits included.
    Whether they ``differ`` beyond their traits shows
    only where they have several sets. A new person's chances go by ``shifts``: a row for everyone,
    and then one for each column of the ``traits``, which tell tastes among those ``tried``.
    ``points`` are where each criterion's worth is told.
    """

    terms: tuple[Term, ...]
    mean: tuple[float, ...]
    error: Matrix
    centre: tuple[float, ...]
    spread: Matrix
    people: int
    differ: Literal["yes", "no", "cannot tell"]
    traits: tuple[Trait, ...]
    tried: tuple[str, ...]
    shifts: Matrix
    points: Matrix

    @model_validator(mode="after")
    def _parts_agree(self) -> Self:
        count, width = len(self.terms), 1 + sum(trait.width for trait in self.traits)
        shapes = [
            np.shape(one) for one in (self.mean, self.centre, self.error, self.spread, self.shifts)
        ]
        if shapes != [(count,), (count,), (count, count), (count, count), (width, count)]:
            raise ValueError("each term needs one weight")
        if not all(NONE <= term.criterion < len(self.points) for term in self.terms):
            raise ValueError("a term speaks of a criterion that the model does not have")
        return self

    @property
    def bounded(self) -> Bools:
        """Which weights cannot fall below 0."""
        return np.array([term.is_bounded for term in self.terms])

    def typical(self, count: int) -> Floats:
        """(count, terms) draws of the mean weights."""
        return censored(self._normal(self.mean, self.error, count), self.bounded)

    def simulated(self, draws: int, people: int) -> Floats:
        """(draws, people, terms): people of the population, as far as that is known."""
        means = self._normal(self.centre, self.error, draws)[:, None]
        departures = self._normal(0 * np.array(self.mean), self.spread, people)
        return censored(means + departures, self.bounded)

    def by_traits(self, rows: pd.DataFrame, sets: Ints) -> Floats | None:
        """(rows, terms) weights of new people; None if the rows have none of the traits."""
        names = list(map(str, rows.columns))
        places = [find(trait.name, names) for trait in self.traits]
        if all(place is None for place in places):
            return None
        gaps = pd.Series(np.nan, rows.index)
        cells = [gaps if place is None else rows.iloc[:, place] for place in places]
        cells = [column.groupby(sets).transform("first") for column in cells]
        return censored(
            design_of(self.traits, cells, len(rows)) @ np.array(self.shifts), self.bounded
        )

    @staticmethod
    def _normal(mean: Sequence[float] | Floats, covariance: Matrix, count: int) -> Floats:
        """In pairs of opposites, so that their mean is exact."""
        random = np.random.default_rng(count)
        half = random.multivariate_normal(np.zeros(len(mean)), covariance, -(-count // 2), "ignore")
        return np.asarray(mean + np.vstack([half, -half])[:count])


def design_of(traits: Sequence[Trait], cells: Sequence[pd.Series], rows: int) -> Floats:
    """A 1, and then the columns of each trait."""
    columns = (trait.columns(column) for trait, column in zip(traits, cells, strict=True))
    return np.column_stack([np.ones(rows), *columns])


def features_of(
    terms: Sequence[Term],
    scales: Sequence[Scale],
    positions: Mapping[int, Floats],
    utilities: Floats,
    scores: Floats,
    is_none: Bools,
) -> Floats:
    """(rows, terms), with ``positions`` for those with levels. None is otherwise average."""
    alone = {term.criterion: term.alone for term in terms if term.criterion >= 0}
    columns = []
    for term in terms:
        column: Floats = scores - utilities[:, list(alone)] @ list(alone.values())
        if term.criterion >= 0:
            column = utilities[:, term.criterion]
        if term.contrast is not None:
            heights = helmert(len(scales[term.criterion].knots))[term.contrast]
            column = np.interp(positions[term.criterion], np.arange(len(heights)), heights)
            column = np.where(np.isnan(column), term.centre, column)
        column = np.where(is_none, term.centre, column)
        columns.append(((is_none if term.criterion == NONE else column) - term.centre) / term.size)
    return np.column_stack(columns)
