"""Good places to cut, where pairs are so many that their mean hinge loss is all but smooth.

A Newton step lands near the optimum, and a cut there bounds it tightly. The step is only a guess:
the gap is certified by the cuts, wherever they are taken.
"""

import numpy as np
from scipy.linalg.lapack import dpotrf
from scipy.sparse import csr_array

from capacitas._util.arrays import Floats, Ints
from capacitas.capacity.least_distance import shortest_solution, unwhitened, whitened
from capacitas.capacity.monotonicity import MonotoneCone
from capacitas.choquet.data.oracles import Cut, Features
from capacitas.choquet.data.pairs import count_pairs

_MOST_ROWS, _MOST_CLASSES = 6_000, 16
# Scores are binned this finely within the margin of 1.
_BINS_A_MARGIN, _MOST_BINS = 6, 3_000
_MOST_ROUNDS, _NEARBY = 12, 0.15
# Guessing ends after this many steps, of which one that fails counts several times.
_MOST_TRIES, _FAILURE = 25, 4


def is_worthwhile(rows: int, dimension: int) -> bool:
    """Whether the curvature is well estimated, and cheap beside the cuts it saves."""
    return rows >= max(300, 10 * dimension) and dimension <= 320


class Newton:
    """For the loss of `PairOracle`, on (coefficients, rows) features.

    ``binding`` holds the monotonicity rows that the last step ran into.
    """

    def __init__(
        self, features: Features, grades: Ints, cone: MonotoneCone | None, centre: Floats
    ) -> None:
        self._centre = centre
        step = -(-len(grades) // _MOST_ROWS)
        rows, grades = features[:, ::step].T, grades[::step]
        self._rows = np.ascontiguousarray(rows, dtype=np.float32)
        self._rows -= self._rows.mean(axis=0)
        self._model: tuple[Floats, float, Floats] | None = None
        self._pairs, self._cone = max(count_pairs(grades), 1), cone
        if grades.max() >= _MOST_CLASSES:
            below = np.searchsorted(np.sort(grades), grades)
            grades = below * _MOST_CLASSES // len(grades)
        self._classes = grades
        self.binding = np.zeros((0, len(features)))

    def __call__(self, w: Floats, slope: Floats, C: float) -> Floats | None:
        """The allowed minimum of the objective's quadratic model at w, given the cut's slope."""
        if (factor := self._factor(w, C)) is None:
            return None
        free = w + unwhitened(factor, whitened(factor, C * slope - (w - self._centre)))
        if self._cone is None:
            return free
        rows, best = np.concatenate([self._cone.known, self.binding]), free
        reduced = whitened(factor, rows.T).T
        for _ in range(_MOST_ROUNDS):
            if len(rows):
                if (shift := shortest_solution(reduced, -rows @ free)) is None:
                    return None
                best = free + unwhitened(factor, shift)
            allowed, violated = self._cone.separate(best)
            if not len(violated):
                break
            rows = np.concatenate([rows, violated])
            reduced = np.concatenate([reduced, whitened(factor, violated.T).T])
        rows = rows[len(self._cone.known) :]
        self.binding = rows[rows @ best < 1e-2 * np.abs(best).mean()]
        return allowed

    def _factor(self, w: Floats, C: float) -> Floats | None:
        """The Cholesky factor of the objective's Hessian. That of a point nearby will do."""
        if self._model is not None:
            last, last_C, factor = self._model
            if last_C == C and np.linalg.norm(w - last) < _NEARBY * np.linalg.norm(w):
                return factor
        if (curvature := self.curvature(w)) is None:
            return None
        factor, failed = dpotrf(np.eye(len(w)) + C * curvature, lower=True)
        self._model = None if failed else (w, C, factor)
        return None if failed else factor

    def curvature(self, w: Floats) -> Floats | None:
        """The mean of d dᵀ over the pairs whose margin is about 1, times their density there."""
        rows, lag, classes = self._rows, _BINS_A_MARGIN, int(self._classes.max()) + 1
        scores = rows @ w.astype(np.float32)
        if not 1 < np.ptp(scores) < _MOST_BINS / lag:
            return None
        bins = ((scores - scores.min()) * lag).astype(int)
        cells, shape = bins * classes + self._classes, (int(bins.max()) + 1, classes)
        count = len(cells)
        members = csr_array(
            (np.ones(count, np.float32), (cells, np.arange(count))), (shape[0] * classes, count)
        )
        sizes = np.bincount(cells, minlength=shape[0] * classes).reshape(shape)
        sums = (members @ rows).reshape(*shape, -1)
        partners = np.zeros(shape)
        partners[lag:] += (np.cumsum(sizes, axis=1) - sizes)[:-lag]
        partners[:-lag] += (sizes.sum(axis=1, keepdims=True) - np.cumsum(sizes, axis=1))[lag:]
        weighted = rows * np.sqrt(partners.ravel()[cells], dtype=np.float32)[:, None]
        worse = (np.cumsum(sums, axis=1) - sums)[:-lag].reshape(-1, len(w))
        cross = sums[lag:].reshape(-1, len(w)).T @ worse
        total = weighted.T @ weighted - cross - cross.T
        return np.asarray(total * (lag / self._pairs), dtype=float)


class Guesses:
    """Newton steps from each new best point, shortened while they fail, until too many have."""

    def __init__(self, newton: Newton | None, C: float) -> None:
        self._newton, self._C = newton, C
        self._from: tuple[Floats, Cut] | None = None
        self._step: Floats | None = None
        self._tries = _MOST_TRIES

    def next(self, best: tuple[Floats, Cut] | None) -> Floats | None:
        """A point to cut at, if there is a better idea than the master's."""
        if self._newton is None or best is None or self._tries <= 0:
            return None
        w, cut = best
        if best is not self._from:
            target, self._from = self._newton(w, cut.slope, self._C), best
            self._step = None if target is None else target - w
        elif self._step is not None:
            self._step, self._tries = self._step / 3, self._tries - _FAILURE
        self._tries -= 1
        return None if self._step is None else w + self._step
