"""Grades and their probabilities from a score: McCullagh's (1980) proportional odds,

P(grade ≤ c) = σ(thresholds[c] − slope · score).
"""

from typing import Self

import numpy as np
from pydantic import Field, model_validator
from scipy.linalg import solve_banded
from scipy.special import expit, log_expit, logit

from capacitas._util.arrays import Floats, Ints
from capacitas._util.validation import Record

#: With more grades than this, the likeliest one is an accident of the sample: take the median.
MANY_GRADES = 20
#: Cut-offs that every score reaches, and that none does.
ALWAYS, NEVER = -1.0, 2.0
# An exponential prior on the slope, per standard deviation of the score, keeps it modest when a
# few rows separate the grades perfectly.
SLOPE_RATE = 0.3


class OrdinalLink(Record):
    """The fitted link. Grades are positions from 0, the worst."""

    slope: float = Field(ge=0)
    thresholds: tuple[float, ...]

    @model_validator(mode="after")
    def _thresholds_rise(self) -> Self:
        if (np.diff(self.thresholds) < 0).any():
            raise ValueError("the thresholds must rise")
        return self

    def probabilities(self, scores: Floats) -> Floats:
        """(rows,) → (rows, grades)."""
        at_most = expit(np.array(self.thresholds) - self.slope * scores[:, None])
        return np.asarray(np.diff(at_most, axis=1, prepend=0.0, append=1.0))

    def grades(self, scores: Floats) -> Ints:
        """The likeliest grade of each score, or the median one among `MANY_GRADES`."""
        if len(self.thresholds) >= MANY_GRADES:
            return np.searchsorted(self.thresholds, self.slope * scores)
        return np.asarray(self.probabilities(scores).argmax(axis=1))

    def cutoffs(self) -> Floats:
        """For each grade but the worst, the least score that gets it or a better one; 2 if none."""
        wanted = np.arange(1, len(self.thresholds) + 1)
        low, high = np.full(len(wanted), ALWAYS), np.full(len(wanted), NEVER)
        for _ in range(60):  # The predicted grade never falls as the score rises.
            reached = self.grades(middle := (low + high) / 2) >= wanted
            low, high = np.where(reached, low, middle), np.where(reached, middle, high)
        return high

    def among_more(self, present: Ints, count: int) -> Self:
        """For ``count`` grades, of which it knows those ``present``. The others have no chance."""
        bounds = np.array([-1e9, *self.thresholds, 1e9])
        thresholds = bounds[np.searchsorted(present, np.arange(count - 1), side="right")]
        return self.model_copy(update={"thresholds": tuple(thresholds.tolist())})

    def score_for(self, chance: float, grade: int) -> float:
        """The least score at which this grade or a better one has this chance."""
        needed = logit(chance) + self.thresholds[grade - 1]
        return ALWAYS if needed <= 0 else NEVER if needed > self.slope else needed / self.slope

    def confidence(self, scores: Floats) -> Floats:
        """The probability of each score's predicted grade."""
        bounds, grades = np.array([-np.inf, *self.thresholds, np.inf]), self.grades(scores)
        lifted = self.slope * scores
        return np.asarray(expit(bounds[grades + 1] - lifted) - expit(bounds[grades] - lifted))


def fit_link(
    scores: Floats,
    grades: Ints,
    weights: Floats | None = None,
    slope: float | None = None,
    near: OrdinalLink | None = None,
) -> OrdinalLink:
    """Maximise the concave likelihood by Newton's method, in O(rows + grades) a step.

    Given a ``slope``, only the thresholds are fitted. A link ``near`` it may give their start.
    """
    weights = np.ones(len(grades)) if weights is None else weights
    centre, sizes = np.average(scores, weights=weights), np.bincount(grades, weights) * 1.0
    spread = max(np.average((scores - centre) ** 2, weights=weights) ** 0.5, 1e-9)
    standard = (scores - centre) / spread
    rows = standard, grades, weights, sizes
    start = np.append(logit(np.cumsum(sizes)[:-1] / sizes.sum()), 0.0)
    # If grade and score were jointly normal, this would be close.
    covariance = standard * weights @ grades / sizes.sum()
    r = np.clip(covariance / np.cov(grades, aweights=weights, ddof=0) ** 0.5, 0, 0.99)
    point = np.append(start[:-1], 1.7 * r) / np.sqrt(1 - r**2)
    if slope is not None:
        point = np.append(start[:-1] * np.hypot(1, slope * spread / 1.7), slope * spread)
        if near is not None and slope > 0.9 * near.slope:
            point[:-1] = np.array(near.thresholds) - near.slope * centre
    value = _log_likelihood(point, *rows)
    for _ in range(200):
        step, decrement = _newton_step(point, *rows, holds_slope=slope is not None)
        if decrement < 1e-10 * sizes.sum():
            break
        for size in 0.5 ** np.arange(60):
            if (trial := _log_likelihood(point + size * step, *rows)) > value:
                point, value = point + size * step, trial
                break
        else:
            break  # Rounding hides any further gain.
    if point[-1] < 0:
        point = start
    raw_slope = point[-1] / spread
    return OrdinalLink(slope=raw_slope, thresholds=tuple(point[:-1] + raw_slope * centre))


def likelihood_ratio(
    link: OrdinalLink, scores: Floats, grades: Ints, weights: Floats | None
) -> float:
    """Twice the log-likelihood that the link gains over the grades' shares alone: a χ²."""
    weights = np.ones(len(grades)) if weights is None else weights
    point, sizes = np.array([*link.thresholds, link.slope]), np.bincount(grades, weights) * 1.0
    with_link = _log_likelihood(point, scores, grades, weights, sizes) + SLOPE_RATE * link.slope
    return float(2 * (with_link - sizes @ np.log(sizes / sizes.sum())))


def _margins(point: Floats, scores: Floats, grades: Ints) -> tuple[Floats, Floats]:
    bounds = np.concatenate([[-np.inf], point[:-1], [np.inf]])
    return bounds[grades] - point[-1] * scores, bounds[grades + 1] - point[-1] * scores


def _log_likelihood(
    point: Floats, scores: Floats, grades: Ints, weights: Floats, sizes: Floats
) -> float:
    """By σ(u) − σ(l) = σ(u) σ(−l) (1 − e^(l − u)). ``point`` is the thresholds and the slope."""
    widths = np.diff(point[:-1])
    if (widths <= 0).any():
        return -np.inf
    lower, upper = _margins(point, scores, grades)
    ends = weights @ (log_expit(upper) + log_expit(-lower))
    prior = SLOPE_RATE * point[-1]
    return float(ends + sizes[1:-1] @ np.log(-np.expm1(-widths)) - prior)


def _newton_step(
    point: Floats, scores: Floats, grades: Ints, weights: Floats, sizes: Floats, holds_slope: bool
) -> tuple[Floats, float]:
    """The step and the gain it promises. The Hessian is tridiagonal, bordered by the slope."""
    lower, upper = _margins(point, scores, grades)
    below, above = weights * expit(lower), weights * expit(-upper)
    curvature_below, curvature_above = below * (1 - below / weights), above * (1 - above / weights)

    def per_threshold(from_grade_under: Floats, from_grade_over: Floats) -> Floats:
        under, over = np.bincount(grades, from_grade_under), np.bincount(grades, from_grade_over)
        return np.asarray(under[:-1] + over[1:], dtype=float)

    odds = 1 / np.expm1(np.minimum(np.diff(point[:-1]), 700))
    repulsion, coupling = np.pad(sizes[1:-1] * odds, 1), np.pad(sizes[1:-1] * odds * (1 + odds), 1)
    gradient = per_threshold(above, -below) - np.diff(repulsion)
    diagonal = (
        per_threshold(curvature_above, curvature_below) + coupling[:-1] + coupling[1:] + 1e-12
    )
    border = -per_threshold(curvature_above * scores, curvature_below * scores)
    slope_gradient = (below - above) @ scores - SLOPE_RATE
    corner = (curvature_above + curvature_below) @ scores**2 + 1e-6

    bands = np.array([-coupling[:-1], diagonal, -coupling[1:]])
    free, coupled = solve_banded((1, 1), bands, np.column_stack([gradient, border])).T
    slope_step = (
        0 if holds_slope else (slope_gradient - border @ free) / (corner - border @ coupled)
    )
    step = np.append(free - coupled * slope_step, slope_step)
    return step, float(step @ np.append(gradient, slope_gradient))
