"""Problem (10)–(15) of Fallah Tehrani, Cheng and Hüllermeier (2012), without listing its pairs:

    maximise M − γ · mean over pairs s ≻ t of (ξ_s + ξ_t)
    such that u_s − u_t ≥ M − ξ_s − ξ_t, ξ ≥ 0, and u is the Choquet integral of a capacity.

All pair constraints hold exactly when, for each grade, the least u + ξ in it lies M above the
greatest u − ξ in the grades below. That takes O(rows + grades) constraints.
"""

from typing import Any

import numpy as np

from capacitas.base.arrays import Floats, Ints
from capacitas.base.errors import InputError, SolverError
from capacitas.base.pairs import count_pairs
from capacitas.base.progress import Progress, silent
from capacitas.capacity.monotonicity import MonotoneCone

_ROWS_A_CRITERION = 64


def check_gamma(gamma: float) -> None:
    """Refuse a γ for which the problem has no optimum."""
    if gamma < 1:
        raise InputError(
            f"gamma is {gamma:g}, but below 1 the linear programme is unbounded: adding the same "
            "slack to every row raises the margin by more than it costs. Use a gamma of at least "
            "1, or 'auto'."
        )


class MarginProgram:
    """The problem for one data set. Monotonicity rows found for one γ serve the next."""

    def __init__(self, features: Floats, grades: Ints, cone: MonotoneCone) -> None:
        self._features, self._grades, self._cone = features, grades, cone
        self._rows: Floats = np.eye(cone.subsets.n, len(cone.subsets))

    def solve(self, gamma: float, progress: Progress = silent) -> tuple[Floats, float]:
        """The Möbius values, and the optimum of eq. (10)."""
        while True:
            progress(0, "Solving the linear programme")
            mobius, optimum = self._solve_with_known_rows(gamma)
            monotone, violated = self._cone.separate(mobius, _ROWS_A_CRITERION)
            rows = np.unique(np.concatenate([self._rows, violated]), axis=0)
            if not self._cone.enumerated or len(rows) == len(self._rows):
                return monotone, optimum
            self._rows = rows

    def _solve_with_known_rows(self, gamma: float) -> tuple[Floats, float]:
        import cvxpy as cp

        grades, subsets, n = self._grades, self._cone.subsets, self._cone.subsets.n
        sizes = np.bincount(grades)
        mobius, margin = cp.Variable(len(subsets)), cp.Variable()
        scores, slack = cp.Variable(len(grades)), cp.Variable(len(grades), nonneg=True)
        ceiling = cp.Variable(len(sizes) - 1)  # Of u − ξ, over a grade and those below it.
        above, below = np.flatnonzero(grades > 0), np.flatnonzero(grades < grades.max())
        constraints: list[Any] = [
            scores == self._features.T @ mobius,
            (scores - slack)[below] <= ceiling[grades[below]],
            (scores + slack)[above] >= ceiling[grades[above] - 1] + margin,
            cp.sum(mobius) == 1,
        ]
        if len(sizes) > 2:
            constraints.append(cp.diff(ceiling) >= 0)
        if self._cone.enumerated:
            # Every capacity obeys the second bound; it keeps the problem bounded while rows lack.
            constraints += [self._rows @ mobius >= 0, cp.abs(mobius) <= 2.0**subsets.sizes]
        elif len(subsets) > n:
            constraints.append(mobius[:n] >= subsets.members[n:].T * 1.0 @ cp.neg(mobius[n:]))
        else:
            constraints.append(mobius >= 0)
        pairs_of_row = (len(grades) - sizes[grades]) / count_pairs(grades)
        problem = cp.Problem(cp.Maximize(margin - gamma * pairs_of_row @ slack), constraints)
        # Where the optimum is not unique, an interior-point solver's answer does not depend on
        # the order of the rows, so it comes first.
        for solver in (cp.CLARABEL, cp.SCIPY):
            try:
                problem.solve(solver=solver)
            except cp.SolverError:
                continue
            if problem.status == cp.OPTIMAL:
                return np.asarray(mobius.value), float(problem.value)
        raise SolverError(
            "The linear programme could not be solved. Try the cutting-plane solver or a smaller k."
        )
