"""How likely the grades and statements are, given each row's score on the logit scale."""

from dataclasses import dataclass

import numpy as np
from scipy.sparse import csc_array
from scipy.special import expit, log_expit, logit

from capacitas._util.arrays import Floats, Ints
from capacitas.choquet.choice_link import Stages
from capacitas.choquet.dataset import Rows
from capacitas.choquet.pairs import coarse_grades

_MOST_CLASSES = 32
# Beyond this margin, log(1 + eᵐ) is m to the last digit.
_FAR = 36.0


@dataclass(frozen=True, eq=False)
class Expansion:
    """A log-likelihood to second order in the scores, with the thresholds at their best.

    Its curvature is diag(``stiffness``) − ``slack`` ``slack``ᵀ on the graded rows, which come
    first, and ``tension`` on the differences of the stated ``pairs``.
    """

    gradient: Floats
    stiffness: Floats
    slack: Floats | csc_array
    pairs: Ints
    tension: Floats

    def factors(self, columns: Floats) -> tuple[Floats, Floats]:
        """A and B, such that the curvature along these (rows, count) columns is AᵀA − BᵀB.

        The columns are overwritten.
        """
        own, gaps = columns[: len(self.stiffness)], np.subtract(*columns[self.pairs.T])
        slack = self.slack.astype(own.dtype, copy=False).T @ own
        own *= np.sqrt(self.stiffness, dtype=own.dtype)[:, None]
        if len(self.pairs):
            own = np.concatenate([own, gaps * np.sqrt(self.tension)[:, None]])
        return own, slack


class SetLikelihood:
    """The conditional logit for each set's choice, or Plackett-Luce for its places."""

    def __init__(self, evidence: Rows) -> None:
        assert evidence.sets is not None
        self._stages = Stages(evidence.grades, evidence.sets, evidence.row_weights)
        self.value = self._stages.value

    def expand(self, scores: Floats) -> Expansion:
        """Around these scores."""
        chances, counts = self._stages.chances(scores), self._stages.counts
        expected, slack = counts @ chances, csc_array(chances.T * np.sqrt(counts))
        no_pairs = np.zeros((0, 2), dtype=int)
        return Expansion(self._stages.picks - expected, expected, slack, no_pairs, np.zeros(0))


class OrdinalLikelihood:
    """Proportional odds for the grades, and Bradley–Terry for the statements.

    The graded rows must come first. "As good as" counts as half a statement each way.
    """

    def __init__(self, evidence: Rows) -> None:
        self._weights, self._stated = evidence.graded_weights, evidence.statements
        self._grades = coarse_grades(evidence.grades, _MOST_CLASSES, self._weights)
        self._sizes = np.bincount(self._grades, self._weights)
        self._thresholds = logit(np.cumsum(self._sizes)[:-1] / max(self._sizes.sum(), 1e-300))
        self._steps = np.diff(np.eye(len(self._thresholds)), axis=0)
        self._tails: Floats = np.zeros((2, len(self._grades)))
        self._won = np.where(self._stated.tied, 0.5, 1.0)

    def value(self, scores: Floats) -> float:
        """The log-likelihood, with the thresholds at their best."""
        gaps = self._stated.gaps(scores)
        stated = self._won @ log_expit(gaps) + (1 - self._won) @ log_expit(-gaps)
        return float(stated) + (self._settle(scores) if len(self._grades) else 0.0)

    def expand(self, scores: Floats) -> Expansion:
        """Around these scores, whose `value` was the last one asked for."""
        (first, second), rows = self._stated.pairs.T, len(scores)
        chance = expit(self._stated.gaps(scores))
        surprise, graded = self._won - chance, np.arange(len(self._grades))
        gradient = np.bincount(first, surprise, rows) * 1.0 - np.bincount(second, surprise, rows)
        stiffness, slack = np.zeros(0), np.zeros((0, 0))
        if len(graded):
            below, above = self._tails
            gradient[graded] += self._weights * (below - above)
            _, hessian, bends = self._by_thresholds()
            root = np.zeros((len(hessian) + 2, len(hessian)))
            root[1:-1] = np.linalg.inv(np.linalg.cholesky(hessian)).T
            slack = (
                bends[0, :, None] * root[self._grades] + bends[1, :, None] * root[self._grades + 1]
            )
            stiffness = bends.sum(axis=0)
        return Expansion(gradient, stiffness, slack, self._stated.pairs, chance * (1 - chance))

    def _of_grades(self, scores: Floats, thresholds: Floats) -> tuple[float, Floats]:
        """Their log-likelihood, and each row's chance of a lower grade and of a higher one."""
        if ((widths := thresholds[1:] - thresholds[:-1]) <= 0).any():
            return -np.inf, self._tails
        bounds, own = np.concatenate([[-np.inf], thresholds, [np.inf]]), scores[: len(self._grades)]
        margins = np.array([bounds[self._grades] - own, own - bounds[1:][self._grades]])
        odds = np.exp(np.minimum(margins, _FAR))
        losses = np.log1p(odds) + np.maximum(margins - _FAR, 0)
        between = self._sizes[1:-1] @ np.log(-np.expm1(-widths))
        return float(between - (losses @ self._weights).sum()), odds / (1 + odds)

    def _by_thresholds(self) -> tuple[Floats, Floats, Floats]:
        """The gradient and curvature in the thresholds, and each row's curvature at its two."""
        pulls = self._weights * self._tails
        bends = pulls * (1 - self._tails)

        def gathered(from_over: Floats, from_under: Floats) -> Floats:
            over, under = (
                np.bincount(self._grades, from_over),
                np.bincount(self._grades, from_under),
            )
            return np.asarray(under[:-1] + over[1:], dtype=float)

        steps = self._steps
        odds = 1 / np.expm1(np.minimum(steps @ self._thresholds, 700))
        push = self._sizes[1:-1] * odds
        hessian = (
            np.diag(gathered(*bends) + 1e-9 * self._sizes.sum())
            + steps.T * (push * (1 + odds)) @ steps
        )
        return gathered(-pulls[0], pulls[1]) + push @ steps, hessian, bends

    def _settle(self, scores: Floats) -> float:
        """Move the thresholds to their best by Newton's method, and give the value there."""
        value, self._tails = self._of_grades(scores, self._thresholds)
        for _ in range(50):
            gradient, hessian, _ = self._by_thresholds()
            step = np.linalg.solve(hessian, gradient)
            if step @ gradient < 1e-3:
                break
            for halvings in range(40):
                thresholds = self._thresholds + step / 2**halvings
                trial, tails = self._of_grades(scores, thresholds)
                if trial > value:
                    self._thresholds, self._tails, value = thresholds, tails, trial
                    break
            else:
                break
        return value
