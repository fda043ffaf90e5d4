"""The people whom a fitted ranker has seen. They are no part of its model, and are never saved."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd
from scipy.special import ndtri

from capacitas._util.arrays import Data, Floats, Ints
from capacitas._util.errors import collect_warnings
from capacitas.choquet.data.dataset import Rows
from capacitas.choquet.data.sets import Sets
from capacitas.choquet.estimators.guessing import Guessed
from capacitas.choquet.fitted.model import ChoquetModel
from capacitas.choquet.fitting.tastes import Personal
from capacitas.choquet.links.ordinal import OrdinalLink, fit_link
from capacitas.values.frames import as_series, filled_down, key_numbers, one_a_row
from capacitas.values.names import folded
from capacitas.values.suggestions import centred


@dataclass(frozen=True, eq=False)
class KnownPeople:
    """``names`` are by number. Those who chose have ``personal`` tastes. Those who graded add
    ``offsets`` to the score, which the ``link`` then takes.
    """

    names: pd.Index
    personal: Personal | None = None
    offsets: Floats | None = None
    link: OrdinalLink | None = None

    @classmethod
    def of(cls, model: ChoquetModel, given: Guessed, personal: Personal | None) -> Self | None:
        """None if the model knows nothing of any one of them."""
        cells = given.group_column if given.person_column is None else given.person_column
        if given.data.people is None or (personal is None and model.link is None):
            return None
        numbers = key_numbers(cells := as_series(cells))
        names = pd.Index(
            filled_down(cells)[numbers >= 0].groupby(numbers[numbers >= 0]).first().tolist()
        )
        return (
            cls(names, personal)
            if personal
            else cls(names, None, *_habits(model, given.data, len(names)))
        )

    def choices(self, features: Floats, sets: Sets, people: Data, usual: Floats) -> Floats:
        """Each option's chance. ``usual`` are those for a new person."""
        assert self.personal is not None
        whose = pd.Series(self._numbers(people, len(usual))).groupby(sets.numbers).transform("max")
        chances = self.personal.chances(features, sets.numbers, whose.to_numpy())
        return np.where(np.isnan(chances), usual, chances)

    def grades(self, scores: Floats, people: Data, usual: Floats) -> Floats:
        """The same for each row's grades."""
        assert self.link is not None and self.offsets is not None
        whose = self._numbers(people, len(scores))
        return np.where(
            whose[:, None] < 0, usual, self.link.probabilities(scores + self.offsets[whose])
        )

    def _numbers(self, people: Data, rows: int) -> Ints:
        cells = (
            pd.Series([people] * rows) if np.isscalar(people) else one_a_row(people, rows, "person")
        )
        codes, names = pd.factorize(filled_down(cells))
        places = {folded(name): place for place, name in enumerate(self.names)}
        return np.array([*(places.get(folded(name), -1) for name in names), -1])[codes]


def _habits(model: ChoquetModel, data: Rows, count: int) -> tuple[Floats, OrdinalLink]:
    """Each judge's mean grade beyond what the scores explain, as far as it is more than chance."""
    with collect_warnings():
        scores = model.scores(data.options)[data.graded]
    scores = np.where(np.isnan(scores), np.nanmean(scores), scores)  # A sheet may have no marks.
    judges, merit = (
        np.minimum(np.asarray(data.people)[data.graded], count),
        ndtri(pd.Series(data.grades).rank().to_numpy() / (len(scores) + 1)),
    )
    apart = centred(scores, judges)
    slope = max(apart @ merit / max(apart @ apart, 1e-12), 0.1)
    rest, sizes = (
        centred(merit - slope * scores, 0 * judges),
        np.bincount(judges, minlength=count + 1),
    )
    noise = (centred(rest, judges) ** 2).sum() / max(
        len(rest) - np.count_nonzero(sizes), 1
    ) or rest.var()
    spread, totals = max(rest.var() - noise, 1e-9), np.bincount(judges, rest, count + 1)
    offsets = totals / (sizes + noise / spread) / slope
    # The link is fitted on what a judge's other sheets show, so it holds for a new one.
    unseen = (totals[judges] - rest) / (sizes[judges] - 1 + noise / spread) / slope
    return offsets, fit_link(scores + unseen, data.grades, data.pair_weights)
