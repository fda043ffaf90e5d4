"""How likely the grades and statements are, given each row's score on the logit scale."""

from dataclasses import replace

import numpy as np
from scipy.sparse import csc_array, hstack
from scipy.special import expit, log_expit, logit

from capacitas._util.arrays import Floats, Ints
from capacitas.choquet.data.dataset import Rows
from capacitas.choquet.data.likelihood import Expansion, Likelihood
from capacitas.choquet.data.pairs import coarse_grades, dense_grades
from capacitas.choquet.data.statements import Statements
from capacitas.choquet.links.choice import Stages

_MOST_CLASSES = 32
# Beyond this margin, log(1 + eᵐ) is m to the last digit.
_FAR = 36.0
# The intercepts' variance on the logit scale: at first, and its bounds.
_FIRST_VARIANCE, _VARIANCES = 2.0, (0.01, 50.0)
_LEAST_UNITS, _LEAST_ROWS_A_UNIT = 3, 1.1


class UnitEffects:
    """A normal intercept for each recurring unit, so that what its rows share counts only once."""

    def __init__(self, of_rows: Ints) -> None:
        self.of_rows, self.intercepts = of_rows, np.zeros(of_rows.max() + 1)
        self.variance = _FIRST_VARIANCE

    @classmethod
    def of(cls, groups: Ints | None, least: int = _LEAST_UNITS) -> "UnitEffects | None":
        """None where too few rows repeat a unit to tell its intercept from their noise."""
        if groups is None:
            return None
        of_rows = dense_grades(groups)
        has_enough = least <= of_rows.max() + 1 <= len(groups) / _LEAST_ROWS_A_UNIT
        return cls(of_rows) if has_enough else None

    def gradient(self, gradients: Floats) -> Floats:
        """From the rows' own."""
        return np.asarray(np.bincount(self.of_rows, gradients) - self.intercepts / self.variance)

    def curvature(self, curvatures: Floats) -> Floats:
        """From the rows' own."""
        return np.asarray(np.bincount(self.of_rows, curvatures) + 1 / self.variance)

    def tune(self, curvatures: Floats) -> None:
        """MacKay's update: the intercepts' squared size over their effective number."""
        count = (1 - 1 / self.variance / self.curvature(curvatures)).sum()
        variance = self.intercepts @ self.intercepts / max(count, 1e-9)
        self.variance = float(np.clip(variance, *_VARIANCES))


class SetLikelihood(Likelihood):
    """The conditional logit for each set's choice, or Plackett-Luce for its places."""

    def __init__(self, stages: Stages) -> None:
        self._stages = stages

    def value(self, scores: Floats) -> float:
        return self._stages.value(scores)

    def expand(self, scores: Floats) -> Expansion:
        chances, counts = self._stages.chances(scores), self._stages.counts
        expected, low_rank = counts @ chances, csc_array(chances.T * np.sqrt(counts))
        no_pairs = np.zeros((0, 2), dtype=int)
        return Expansion(self._stages.picks - expected, expected, low_rank, no_pairs, np.zeros(0))


class StatementLikelihood(Likelihood):
    """Bradley–Terry. "As good as" counts as half a statement each way."""

    def __init__(self, stated: Statements) -> None:
        self._stated, self._won = stated, np.where(stated.tied, 0.5, 1.0)

    def value(self, scores: Floats) -> float:
        gaps = self._stated.gaps(scores)
        return float(self._won @ log_expit(gaps) + (1 - self._won) @ log_expit(-gaps))

    def expand(self, scores: Floats) -> Expansion:
        chance, pairs = expit(self._stated.gaps(scores)), self._stated.pairs
        gradient = self._stated.at_rows(self._won - chance, len(scores))
        return Expansion(gradient, np.zeros(0), np.zeros((0, 0)), pairs, chance * (1 - chance))


class OrdinalLikelihood(StatementLikelihood):
    """Proportional odds for the graded rows, which must come first, beside any statements.

    Each judge, or else each group that recurs, has an intercept, which is kept at its best.
    """

    def __init__(self, evidence: Rows) -> None:
        super().__init__(evidence.statements)
        self._weights = evidence.graded_weights
        self._grades = coarse_grades(evidence.grades, _MOST_CLASSES, self._weights)
        self._sizes = np.bincount(self._grades, self._weights)
        #: Each row's two thresholds, among all of them between −∞ and ∞.
        self._sides = np.array([self._grades, self._grades + 1])
        self._thresholds = logit(np.cumsum(self._sizes)[:-1] / self._sizes.sum())
        self._steps = np.diff(np.eye(len(self._thresholds)), axis=0)
        self._tails: Floats = np.zeros((2, len(self._grades)))
        self._units = UnitEffects.of(evidence.graded_groups)
        if evidence.people is not None:
            self._units = UnitEffects.of(evidence.people[evidence.graded], least=2)

    def tune(self) -> bool:
        if self._units is not None:
            self._units.tune(self._row_curvatures().sum(axis=0))
        return self._units is not None

    def value(self, scores: Floats) -> float:
        return self._settle(scores) + (super().value(scores) if len(self._stated) else 0)

    def expand(self, scores: Floats) -> Expansion:
        stated, (below, above) = super().expand(scores), self._tails
        stated.gradient[: len(below)] += self._weights * (below - above)
        diagonal, low_rank = self._curvature()
        return replace(stated, diagonal=diagonal, low_rank=low_rank)

    def _curvature(self) -> tuple[Floats, Floats | csc_array]:
        """`Expansion.diagonal` and `Expansion.low_rank`."""
        (_, hessian), curvatures, units = self._by_thresholds(), self._row_curvatures(), self._units
        diagonal = curvatures.sum(axis=0)
        if units is not None:
            of_units, shared = self._by_units(units, curvatures)
            hessian = hessian - shared.T / of_units @ shared
        root = np.zeros((len(hessian) + 2, len(hessian)))
        root[1:-1] = np.linalg.inv(np.linalg.cholesky(hessian)).T
        lower, upper = curvatures[:, :, None]
        low_rank = lower * root[self._grades] + upper * root[self._grades + 1]
        if units is None:
            return diagonal, low_rank
        low_rank -= diagonal[:, None] * (shared @ root[1:-1] / of_units[:, None])[units.of_rows]
        cells = np.arange(len(diagonal)), units.of_rows
        by_unit = csc_array((diagonal / np.sqrt(of_units)[units.of_rows], cells))
        return diagonal, csc_array(hstack([csc_array(low_rank), by_unit]))

    def _by_units(self, units: UnitEffects, curvatures: Floats) -> tuple[Floats, Floats]:
        """Each intercept's curvature, and less the sign, what it shares with each threshold."""
        shape = len(units.intercepts), len(self._thresholds) + 2
        cells = units.of_rows * shape[1] + self._grades
        shared = sum(np.bincount(cells + i, curvatures[i], shape[0] * shape[1]) for i in (0, 1))
        return units.curvature(curvatures.sum(axis=0)), np.reshape(shared, shape)[:, 1:-1]

    def _row_curvatures(self) -> Floats:
        """Each row's curvature at its two thresholds."""
        return self._weights * self._tails * (1 - self._tails)

    def _of_grades(self, scores: Floats, thresholds: Floats) -> tuple[float, Floats]:
        """Their log-likelihood, and each row's chance of a lower grade and of a higher one."""
        if ((widths := thresholds[1:] - thresholds[:-1]) <= 0).any():
            return -np.inf, self._tails
        bounds = np.concatenate([[-np.inf], thresholds, [np.inf]])
        margins = bounds.take(self._sides) - scores[: len(self._grades)]
        margins[1] *= -1
        odds = np.exp(np.minimum(margins, _FAR))
        losses = np.maximum(np.log1p(odds), margins)
        between = self._sizes[1:-1] @ np.log(-np.expm1(-widths))
        return float(between - (losses @ self._weights).sum()), odds / (1 + odds)

    def _by_thresholds(self) -> tuple[Floats, Floats]:
        """The gradient and curvature in the thresholds."""
        gradients, sides, steps = self._weights * self._tails, self._sides.ravel(), self._steps
        curvatures = gradients * (1 - self._tails)
        gradients[0] *= -1
        odds = 1 / np.expm1(np.minimum(steps @ self._thresholds, 700))
        repulsion = self._sizes[1:-1] * odds
        hessian = steps.T * (repulsion * (1 + odds)) @ steps
        diagonal = np.bincount(sides, curvatures.ravel())[1:-1] + 1e-9 * self._sizes.sum()
        hessian.flat[:: len(hessian) + 1] += diagonal
        return np.bincount(sides, gradients.ravel())[1:-1] + repulsion @ steps, hessian

    def _newton_step(self) -> tuple[Floats, Floats, float]:
        """That of the thresholds, that of any intercepts, and twice the gain that they promise."""
        gradient, hessian = self._by_thresholds()
        if (units := self._units) is None:
            step = np.linalg.solve(hessian, gradient)
            return step, np.zeros(0), float(step @ gradient)
        of_units, shared = self._by_units(units, self._row_curvatures())
        gradients = units.gradient(self._weights * np.subtract(*self._tails))
        reduced = hessian - shared.T / of_units @ shared
        step = np.linalg.solve(reduced, gradient + gradients / of_units @ shared)
        moves = (gradients + shared @ step) / of_units
        return step, moves, float(step @ gradient + moves @ gradients)

    def _at(self, scores: Floats, thresholds: Floats, intercepts: Floats) -> tuple[float, Floats]:
        if self._units is None:
            return self._of_grades(scores, thresholds)
        lifted = scores[: len(self._grades)] + intercepts[self._units.of_rows]
        value, tails = self._of_grades(lifted, thresholds)
        return value - float(intercepts @ intercepts) / self._units.variance / 2, tails

    def _settle(self, scores: Floats) -> float:
        """Move thresholds and intercepts to their best by Newton's method, and give the value."""
        intercepts = np.zeros(0) if self._units is None else self._units.intercepts
        value, self._tails = self._at(scores, self._thresholds, intercepts)
        for _ in range(50):
            step, moves, decrement = self._newton_step()
            if decrement < 1e-3:
                break
            for size in 0.5 ** np.arange(40):
                thresholds = self._thresholds + size * step
                trial, tails = self._at(scores, thresholds, intercepts + size * moves)
                if trial > value:
                    self._thresholds, self._tails, value = thresholds, tails, trial
                    intercepts += size * moves
                    break
            else:
                break
        return value
