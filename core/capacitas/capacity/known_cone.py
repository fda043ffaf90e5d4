"""The monotone weights that also obey further linear constraints."""

import numpy as np

from capacitas._util.arrays import Floats
from capacitas._util.errors import SolverError
from capacitas.capacity.least_distance import shortest_solution
from capacitas.capacity.monotonicity import MonotoneCone
from capacitas.capacity.subsets import Subsets


class KnownCone(MonotoneCone):
    """With ``known · w ≥ 0``, which making w monotone may break again.

    That is mended by adding a little of some simple capacities: single criteria, and the minimum or
    maximum of a pair that the rows speak of. Where those do not suffice, w is projected instead.
    """

    def __init__(self, subsets: Subsets, known: Floats) -> None:
        super().__init__(subsets)
        self.known = self._binding = known
        simple = list(np.eye(subsets.n, len(subsets)))
        for t in np.flatnonzero(subsets.sizes == 2):
            members = list(subsets.sets[t])
            if not np.allclose(known[:, t], known[:, members].mean(axis=1)):
                least = np.eye(1, len(subsets), int(t))[0]
                simple += [least, simple[members[0]] + simple[members[1]] - least]
        self._simple = np.array(simple)

    def separate(self, w: Floats, most: int = 3) -> tuple[Floats, Floats]:
        scale = np.abs(w).max() or 1.0
        monotone, violated = super().separate(w / scale, most)
        count = len(self._simple)
        amounts = shortest_solution(
            np.concatenate([self.known @ self._simple.T, np.eye(count)]),
            np.append(-self.known @ monotone, np.zeros(count)),
        )
        if amounts is None:
            return self._projected(w / scale) * scale, violated
        return (monotone + np.maximum(amounts, 0) @ self._simple) * scale, violated

    def _projected(self, w: Floats) -> Floats:
        """Add violated rows until none is left, starting from those that were last needed."""
        rows = np.unique(np.concatenate([self.known, self._binding]), axis=0)
        while True:
            basis = np.linalg.qr(rows.T)[0]
            if (step := shortest_solution(rows @ basis, -rows @ w)) is None:
                raise SolverError(
                    "The knowledge leaves the solver too little room. Widen or drop some of it."
                )
            monotone, violated = super().separate(w + basis @ step)
            if len(grown := np.unique(np.concatenate([rows, violated]), axis=0)) == len(rows):
                self._binding = rows[rows @ monotone < 1e-9]
                return monotone
            rows = grown
