"""Making a learner as sure as it is right on held-out rows, without changing any order."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np
from scipy.special import expit, logit

from capacitas._util.arrays import Floats, Ints
from capacitas.label_ranking.label_sets import has_split
from capacitas.label_ranking.preferences import Preferences

#: With fewer answers, nothing can be told from holding some out.
LEAST_ANSWERS = 30
SLOPES = tuple(2 ** (np.arange(-40, 17) / 8))
# Confidence that is only this far above or below accuracy is left as it is.
_SLIGHT_EXCESS, _SLIGHT_SHORTFALL = 0.01, 0.02
# Above 0, so that the chances keep their order.
_LEAST_SHARE = 0.01
_MOST_PAIRS = 20_000


class Calls(NamedTuple):
    """Stated pairs: the chance given to the predicted order, 1 if that was right, and a weight."""

    chances: Floats
    right: Floats
    weights: Floats

    @classmethod
    def of(cls, pairwise: Floats, positions: Ints, truth: Preferences) -> Self:
        """As in τ, a row counts the same however many pairs it states. Many pairs are thinned."""
        row, better, worse = np.nonzero(truth.wins)
        counts = np.ones(len(row), dtype=bool)
        if has_split(truth.labels):  # What is asked of sets is whether each label applies.
            counts = np.maximum(better, worse) == len(truth.labels) - 1
        weights = truth.weights[row] / np.bincount(row, counts).clip(1)[row]
        kept = np.random.default_rng(0).permutation(np.flatnonzero(counts))[:_MOST_PAIRS]
        row, better, worse = row[kept], better[kept], worse[kept]
        right = positions[row, better] < positions[row, worse]
        chances = pairwise[row, better, worse]
        return cls(np.where(right, chances, 1 - chances), right * 1.0, weights[kept])


@dataclass(frozen=True)
class Calibration:
    """Log-odds are multiplied by ``slope``, and all but ``share`` of people answer at random.

    That is an increasing map of chances which keeps ½, so thresholds give the same partial orders.
    """

    slope: float = 1.0
    share: float = 1.0

    def __post_init__(self) -> None:
        if not (self.slope > 0 and 0 < self.share <= 1):
            raise ValueError("its calibration is out of range")

    @classmethod
    def fit(cls, folds: Sequence[Calls], slopes: Sequence[float]) -> Self:
        """Of the maps under which mean confidence equals accuracy, that with the least log loss."""
        if not any(len(fold.right) for fold in folds):
            return cls()
        chances, right, weights = map(np.concatenate, zip(*folds, strict=True))
        weights = weights / weights.sum()
        if -_SLIGHT_SHORTFALL < weights @ (chances - right) < _SLIGHT_EXCESS:
            return cls()
        lead, log_odds = weights @ right - 0.5, logit(chances.clip(0, 1))
        best, least_loss = cls(slopes[-1]), np.inf
        for slope in slopes:
            leads = expit(slope * log_odds) - 0.5
            if (expected := weights @ leads) < max(lead, 1e-9):
                continue
            share = max(lead / expected, _LEAST_SHARE)
            of_truth = 0.5 + share * leads * (2 * right - 1)
            if (loss := -weights @ np.log(of_truth.clip(1e-12))) < least_loss:
                best, least_loss = cls(slope, share), loss
        return best

    def pairwise(self, chances: Floats) -> Floats:
        """Calibrated chances that one label is before another."""
        return np.asarray(0.5 + self.share * (expit(self.slope * logit(chances.clip(0, 1))) - 0.5))

    def first(self, chances: Floats) -> Floats:
        """Calibrated (rows, labels) chances of coming first. Exact under Plackett-Luce."""
        skills = chances**self.slope
        shares = skills / skills.sum(axis=1, keepdims=True)
        return np.asarray(self.share * shares + (1 - self.share) / chances.shape[1])
