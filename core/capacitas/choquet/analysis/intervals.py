"""From a bootstrap's refits to intervals that hold the truth as often as they say.

The middle 95 % of the refits do not. They spread too little where rows are few, they share the
fit's bias, and they pile up at 0 where monotonicity or a screen of interactions puts them there.
"""

from dataclasses import dataclass
from typing import TypeAlias

import numpy as np
from scipy.special import ndtri, stdtrit

from capacitas._util.arrays import Floats, Ints
from capacitas._util.bounds import Share
from capacitas._util.validation import check
from capacitas.capacity.knowledge import Knowledge

Ends: TypeAlias = tuple[Floats, Floats]

#: An interaction within this of 0 is absent.
ZERO = 1e-9
# Below these, resamples are too much alike to show what another sample would give. Rows count
# at their `worth`, so with three grades it takes 20, and 5 a criterion.
_LEAST_ROWS, _LEAST_ROWS_A_CRITERION, _LEAST_GROUPS = 17, 4.3, 10
# From about here, a strong interaction has a fair chance of a sure sign.
_AMPLE_ROWS_A_CRITERION, _AMPLE_GROUPS = 18, 20
# A screened pair's standard error, in those of its two importances. A minimum keeps 0.4 of its
# criteria's spread, hence the first. A screen lets nothing under 2.6 errors pass, hence the second.
_KEPT_ERROR, _DROPPED_ERROR = 2.5, 5.5


@dataclass(frozen=True)
class Shortfall:
    """There are only ``count`` of this ``unit``, a row or a group, and ``wanted`` would help."""

    count: int
    unit: str
    wanted: int


@dataclass(frozen=True)
class Sample:
    """What was resampled. The ``units`` drawn are the rows, or groups if there are fewer."""

    rows: int
    units: int
    criteria: int
    worth: float = 1

    @property
    def shortfall(self) -> Shortfall | None:
        """What is lacking, if there is too little to call any sign sure."""
        if self.rows * self.worth < max(_LEAST_ROWS, _LEAST_ROWS_A_CRITERION * self.criteria):
            ample = _AMPLE_ROWS_A_CRITERION * max(self.criteria, 2) / self.worth
            return Shortfall(self.rows, "row", int(round(ample, -1)))
        if self.units < _LEAST_GROUPS:
            return Shortfall(self.units, "group", _AMPLE_GROUPS)
        return None

    def interval(
        self,
        fitted: Floats,
        refits: Floats,
        errors: Floats,
        limits: Ends,
        level: float,
        undiluted: Floats,
    ) -> Ends:
        """Student's interval about ``fitted``, the refits' mean and the ``undiluted`` values.

        It is cut to the ``limits``, but always holds ``fitted`` and the refits' middle ``level``.
        """
        check("level", level, Share)
        tails, mean = [(1 - level) / 2, (1 + level) / 2], refits.mean(axis=0)
        reach = self._reach(len(refits), tails[1]) * errors if self.units > 1 else np.inf
        first, last = np.quantile(refits, tails, axis=0)
        low = np.clip(np.min([fitted, mean, undiluted], axis=0) - reach, *limits)
        high = np.clip(np.max([fitted, mean, undiluted], axis=0) + reach, *limits)
        return np.minimum.reduce([low, first, fitted]), np.maximum.reduce([high, last, fitted])

    def widened(self, fitted: Floats, refits: Floats, level: float) -> Floats:
        """The refits' scores, spread as `interval` would: about ``fitted`` or their mean."""
        quantile, mean = (1 + level) / 2, refits.mean(axis=0)
        times = self._reach(len(refits), quantile) / ndtri(quantile) if self.units > 1 else 1e3
        widened = (refits - mean) * times
        widened[::2] += fitted
        widened[1::2] += mean
        return np.asarray(widened)

    def _reach(self, refits: int, quantile: float) -> float:
        """In standard errors. Monotonicity leaves a fit about two free values a criterion."""
        rows = max(self.rows * self.worth, 1)
        spare = max(rows - 2 * self.criteria, rows / 3, 1)
        degrees_of_freedom = min(spare, self.units - 1, max(refits - 1, 1))
        understated = max(rows / spare, self.units / (self.units - 1))
        return float(stdtrit(degrees_of_freedom, quantile) * understated**0.5)


def grade_information(grades: Ints) -> float:
    """What a row with such a grade tells, as a share of an exact score (Whitehead, 1993).

    It is 0.75 for two even grades, and far less if one of them is rare.
    """
    return float(1 - ((np.bincount(grades) / len(grades)) ** 3).sum())


def spread(refits: Floats) -> Floats:
    """Each column's standard deviation."""
    return np.asarray(refits.std(axis=0, ddof=int(len(refits) > 1)))


def errors_of(refits: Floats) -> Floats:
    """None is below the mean of all: a value stuck at 0 is no better known for that."""
    errors = spread(refits)
    return np.asarray(np.maximum(errors, errors.sum() / max(len(errors), 1)))


def chance_weights(pair_refits: Floats) -> Floats:
    """What each pair gets by chance, at the expense of the rest. Resampling cannot show this.

    Monotonicity leaves an interaction freer to rise than to fall, so it keeps the positive part of
    its noise: 0.4 standard deviations. In all, they are taken to get half of the weight at most.
    """
    weights = spread(pair_refits) / np.sqrt(2 * np.pi)
    return np.asarray(weights / max(2 * weights.sum(), 1))


def screened_errors(refits: Floats, of_importances: Floats) -> Floats:
    """Of pairs that a fit may drop. It then says only that they are too weak for it to see."""
    first, second = np.triu_indices(len(of_importances), 1)
    dropped = (np.abs(refits) < ZERO).mean(axis=0)
    times = _KEPT_ERROR + dropped * (_DROPPED_ERROR - _KEPT_ERROR)
    least = times * (of_importances[first] + of_importances[second]) / 2
    return np.asarray(np.maximum(spread(refits), least))


def known_limits(knowledge: Knowledge, sets: list[tuple[int, ...]], limits: Ends) -> Ends:
    """The ``limits`` of these sets' indices, held to what the knowledge says of each alone."""
    least, most = (np.array(end, dtype=float) for end in limits)
    place = {members: i for i, members in enumerate(sets)}
    for claim in knowledge.claims:
        if not claim.second and (i := place.get(claim.first)) is not None:
            least[i], most[i] = np.clip([least[i], most[i]], claim.low, claim.high)
    allowed = np.array([knowledge.allows(members) for members in sets], dtype=bool)
    return np.where(allowed, least, 0), np.where(allowed, most, 0)
