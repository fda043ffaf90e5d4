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
            below, above = self._tails(scores, self._thresholds)
            gradient[graded] += self._weights * (below - above)
            _, hessian, bends = self._by_thresholds(below, above)
            root = np.zeros((len(hessian) + 2, len(hessian)))
            root[1:-1] = np.linalg.inv(np.linalg.cholesky(hessian)).T
            slack = (
                bends[0, :, None] * root[self._grades] + bends[1, :, None] * root[self._grades + 1]
            )
            stiffness = bends.sum(axis=0)
        return Expansion(gradient, stiffness, slack, self._stated.pairs, chance * (1 - chance))

    def _margins(self, scores: Floats, thresholds: Floats) -> tuple[Floats, Floats]:
        bounds, own = np.concatenate([[-np.inf], thresholds, [np.inf]]), scores[: len(self._grades)]
        return bounds[self._grades] - own, own - bounds[self._grades + 1]

    def _tails(self, scores: Floats, thresholds: Floats) -> tuple[Floats, Floats]:
        """Each row's chance of a lower grade than it has, and of a higher one."""
        lower, upper = self._margins(scores, thresholds)
        return expit(lower), expit(upper)

    def _of_grades(self, scores: Floats, thresholds: Floats) -> float:
        if ((widths := np.diff(thresholds)) <= 0).any():
            return -np.inf
        margins = np.array(self._margins(scores, thresholds))
        ends = -self._weights @ (np.maximum(margins, 0) + np.log1p(np.exp(-np.abs(margins)))).sum(
            axis=0
        )
        return float(ends + self._sizes[1:-1] @ np.log(-np.expm1(-widths)))

    def _by_thresholds(self, below: Floats, above: Floats) -> tuple[Floats, Floats, Floats]:
        """The gradient and curvature in the thresholds, and each row's curvature at its two."""
        tails = np.array([below, above])
        pulls, bends = self._weights * tails, self._weights * tails * (1 - tails)

        def gathered(from_over: Floats, from_under: Floats) -> Floats:
            over, under = (
                np.bincount(self._grades, from_over),
                np.bincount(self._grades, from_under),
            )
            return np.asarray(under[:-1] + over[1:], dtype=float)

        odds = 1 / np.expm1(np.minimum(np.diff(self._thresholds), 700))
        steps = np.diff(np.eye(len(self._thresholds)), axis=0)
        push = self._sizes[1:-1] * odds
        hessian = (
            np.diag(gathered(*bends) + 1e-9 * self._sizes.sum())
            + steps.T * (push * (1 + odds)) @ steps
        )
        return gathered(-pulls[0], pulls[1]) + push @ steps, hessian, bends

    def _settle(self, scores: Floats) -> float:
        """Move the thresholds to their best by Newton's method, and give the value there."""
        value = self._of_grades(scores, self._thresholds)
        for _ in range(50):
            gradient, hessian, _ = self._by_thresholds(*self._tails(scores, self._thresholds))
            step = np.linalg.solve(hessian, gradient)
            if step @ gradient < 1e-3:
                break
            for size in 0.5 ** np.arange(40):
                if (trial := self._of_grades(scores, self._thresholds + size * step)) > value:
                    self._thresholds, value = self._thresholds + size * step, trial
                    break
            else:
                break
        return value
