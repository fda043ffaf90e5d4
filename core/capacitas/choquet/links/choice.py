"""The chance that an option is chosen from its set: McFadden's (1974) conditional logit,

P(i | set) = exp(slope · score_i) / Σ_j exp(slope · score_j).
"""

import numpy as np
import pandas as pd
import scipy
from pydantic import Field
from scipy.sparse import csr_array

from capacitas._util.arrays import Bools, Floats, Ints
from capacitas._util.errors import warn
from capacitas._util.validation import Record
from capacitas.choquet.links.ordinal import SLOPE_RATE
from capacitas.values.suggestions import centred

# A set with more places than this has its lower ones merged, which bounds the stages' size.
_MOST_STAGES = 12


class ChoiceLink(Record):
    """``name`` is the column of choices, ``columns`` tell the set, and ``sets`` were fitted.

    Where taking ``none`` was on offer, that is the score of a row with no values. One column may
    call such a row by a ``none_label``.
    """

    name: str
    columns: tuple[str, ...]
    sets: int
    slope: float = Field(ge=0)
    none: float | None = None
    none_label: tuple[str, str] | None = None

    def chances(self, scores: Floats, sets: Ints) -> Floats:
        """A row without a score has none, and takes no share."""
        if np.isnan(scores).any():
            warn(
                "A row without a score takes no share, so the chances of its rivals are too high.",
                "no_score",
            )
        return chances_within(self.slope * scores, sets)


def chances_within(log_odds: Floats, sets: Ints) -> Floats:
    """The softmax of each set: of a column, or of each of several."""
    logs = pd.DataFrame(log_odds)
    odds = pd.DataFrame(np.exp(logs - logs.groupby(sets).transform("max")))
    return np.asarray(odds / odds.groupby(sets).transform("sum")).reshape(log_odds.shape)


class Stages:
    """A set as a series of choices: its best from all, its next from the rest, and so on.

    That is the Plackett-Luce likelihood, with ties as by Breslow (1974). ``first_only`` keeps just
    the choice of the best, as one choice however many share it. ``weights`` are the rows' sets'.
    """

    def __init__(
        self, grades: Ints, sets: Ints, weights: Floats, *, first_only: bool = False
    ) -> None:
        order = np.lexsort([-grades, sets])
        is_new_set = np.diff(sets[order], prepend=-1) != 0
        set_of, set_starts = np.cumsum(is_new_set) - 1, np.flatnonzero(is_new_set)
        tier = np.cumsum(is_new_set | (np.diff(grades[order], prepend=0) != 0))
        tier -= tier[set_starts][set_of]
        last = np.maximum.reduceat(tier, set_starts)[set_of]
        tier = np.where(
            last > _MOST_STAGES, np.ceil(tier * _MOST_STAGES / np.maximum(last, 1)), tier
        )
        starts = np.flatnonzero(is_new_set | (np.diff(tier, prepend=0) != 0))
        sizes = np.diff(starts, append=len(order))
        ends = np.append(set_starts[1:], len(order))[set_of[starts]]
        is_choice = (starts + sizes < ends) & (is_new_set[starts] | (not first_only))
        picked = np.repeat(is_choice / (sizes if first_only else 1), sizes) * weights[order]
        #: How often each row was picked, and each stage's picks in all.
        self.picks = picked[np.argsort(order)]
        self.counts = np.add.reduceat(picked, starts)[is_choice]
        lengths = (ends - starts)[is_choice]
        self._bounds = np.append(0, np.cumsum(lengths))
        self._stage = np.repeat(np.arange(len(lengths)), lengths)
        steps = np.arange(self._bounds[-1]) - self._bounds[self._stage]
        self._rows = order[starts[is_choice][self._stage] + steps]

    def value(self, log_odds: Floats) -> float:
        """The log-likelihood."""
        return float(self.picks @ log_odds - self.counts @ self._totals(log_odds))

    def chances(self, log_odds: Floats) -> csr_array:
        """(stages, rows)."""
        shares = np.exp(log_odds[self._rows] - self._totals(log_odds)[self._stage])
        return csr_array((shares, self._rows, self._bounds), (len(self.counts), len(log_odds)))

    def _totals(self, log_odds: Floats) -> Floats:
        offered, starts = log_odds[self._rows], self._bounds[:-1]
        top = np.maximum.reduceat(offered, starts)
        return np.asarray(top + np.log(np.add.reduceat(np.exp(offered - top[self._stage]), starts)))


def spread_within(scores: Floats, sets: Ints) -> float:
    """The standard deviation of the scores about their sets' means."""
    return max(float(centred(scores, sets).std()), 1e-9)


def fit_slope(scores: Floats, grades: Ints, sets: Ints, weights: Floats) -> tuple[float, float]:
    """The most probable slope, and twice the log-likelihood that it gains over none: a χ²."""
    stages, spread = Stages(grades, sets, weights, first_only=True), spread_within(scores, sets)
    standard = centred(scores, sets) / spread

    def loss(slope: float) -> float:
        return SLOPE_RATE * slope - stages.value(slope * standard)

    slope = scipy.optimize.minimize_scalar(
        loss, bounds=(0, 200), method="bounded", options={"xatol": 1e-4}
    ).x
    return float(slope / spread), 2 * (stages.value(slope * standard) - stages.value(0 * standard))


def fit_none(log_odds: Floats, is_none: Bools, stages: Stages) -> float:
    """The likeliest log-odds of taking none, beside these of the other rows."""
    middle = float(log_odds[~is_none].mean())

    def loss(lead: float) -> float:
        return lead**2 / 50 - stages.value(np.where(is_none, middle + lead, log_odds))

    return middle + float(
        scipy.optimize.minimize_scalar(loss, bounds=(-30, 30), method="bounded").x
    )
