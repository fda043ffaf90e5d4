"""The monotone weights that also obey further linear constraints."""

import daqp
import numpy as np

from capacitas.base.arrays import Floats
from capacitas.base.errors import SolverError
from capacitas.capacity.monotonicity import MonotoneCone, gain_floors
from capacitas.capacity.subsets import Subsets

_EXACT, _MOST_STEPS = 1e-11, 200
_TOO_NARROW = "The knowledge leaves the solver too little room. Widen or drop some of it."


class KnownCone(MonotoneCone):
    """With ``known · w ≥ 0``. Raising single criteria would break that, so w is projected."""

    def __init__(self, subsets: Subsets, known: Floats) -> None:
        super().__init__(subsets)
        self.known = self._binding = known

    def separate(self, w: Floats, most: int = 3) -> tuple[Floats, Floats]:
        scale = np.abs(w).max() or 1.0
        nearest = (self._by_rows if self.enumerated else self._by_prices)(w / scale)
        return super().separate(nearest)[0] * scale, super().separate(w, most)[1]

    def _by_rows(self, w: Floats) -> Floats:
        """Add violated rows until none is left, starting from those that were last needed."""
        rows = np.unique(np.concatenate([self.known, self._binding]), axis=0)
        while True:
            pushes = _pushes_into_cone(w, rows)
            violated = super().separate(nearest := w + pushes @ rows)[1]
            if len(grown := np.unique(np.concatenate([rows, violated]), axis=0)) == len(rows):
                self._binding = rows[pushes > 0]
                return nearest
            rows = grown

    def _by_prices(self, w: Floats) -> Floats:
        """Newton's method on the dual, with one multiplier a known row and one a criterion."""
        count = len(self.known)
        pushes, nearest = np.zeros(count + self.subsets.n), w
        for _ in range(_MOST_STEPS):
            if (
                min((self.known @ nearest).min(), gain_floors(self.subsets, nearest).min())
                > -_EXACT
            ):
                return nearest
            tightest, moving = self.piece(nearest)
            rows = np.concatenate([self.known, tightest])[:, moving]
            step = _pushes_into_cone(w[moving], rows) - pushes
            for size in 0.5 ** np.arange(40):
                trial = pushes + size * step
                point = self.priced(w + trial[:count] @ self.known, trial[count:])
                if point @ point <= nearest @ nearest * (1 + 1e-14):
                    break
            pushes, nearest = trial, point
        raise SolverError(_TOO_NARROW)


def _pushes_into_cone(w: Floats, rows: Floats) -> Floats:
    """λ ≥ 0 such that w + λ · rows is the point nearest to w with ``rows · point ≥ 0``.

    SciPy's nnls would do, but it silently misses the optimum when rows come in opposite pairs.
    """
    reduced = np.ascontiguousarray(np.linalg.qr(rows.T)[1].T)
    size, upper = reduced.shape[1], np.full(len(rows), 1e30)
    for tolerance in (_EXACT / 100, _EXACT):
        _, _, status, info = daqp.solve(
            np.eye(size), np.zeros(size), reduced, upper, -rows @ w, primal_tol=tolerance
        )
        pushes: Floats = np.maximum(-info["lam"], 0)
        if status > 0 and (rows @ (w + pushes @ rows)).min() > -10 * _EXACT:
            return pushes
    raise SolverError(_TOO_NARROW)
