"""Problem (10)–(15) of Fallah Tehrani, Cheng and Hüllermeier (2012), without listing its pairs:

    maximise M − γ · mean over pairs s ≻ t of (ξ_s + ξ_t)
    such that u_s − u_t ≥ M − ξ_s − ξ_t, ξ ≥ 0, and u is the Choquet integral of a capacity.

All pair constraints hold exactly when, for each grade, the least u + ξ in it lies M above the
greatest u − ξ in the grades below. That takes O(rows + grades) constraints.
"""

from typing import Any

import numpy as np

from capacitas._util.arrays import Floats, Ints
from capacitas._util.errors import InputError, SolverError
from capacitas._util.progress import Progress, silent
from capacitas.capacity.monotonicity import MonotoneCone
from capacitas.capacity.programs import Program
from capacitas.choquet.pairs import count_pairs


def check_gamma(gamma: float) -> None:
    """Refuse a γ for which the problem has no optimum."""
    if gamma < 1:
        raise InputError(
            f"gamma is {gamma:g}, but below 1 the linear programme is unbounded: adding the same "
            "slack to every row raises the margin by more than it costs. Use a gamma of at least "
            "1, or 'auto'."
        )


def grades_apart(as_better: Any, as_worse: Any, grades: Ints, margin: Any) -> list[Any]:
    """cvxpy constraints: each row's ``as_better`` is a margin above lower grades' ``as_worse``."""
    import cvxpy as cp

    ceiling = cp.Variable(int(grades.max()))  # Of a grade and those below it.
    above, below = np.flatnonzero(grades > 0), np.flatnonzero(grades < grades.max())
    return [
        as_worse[below] <= ceiling[grades[below]],
        as_better[above] >= ceiling[grades[above] - 1] + margin,
        *([cp.diff(ceiling) >= 0] if grades.max() > 1 else []),
    ]


class MarginProgram:
    """The problem for one data set, to be solved for one γ after another."""

    def __init__(self, features: Floats, grades: Ints, cone: MonotoneCone) -> None:
        self._features, self._grades, self._program = features, grades, Program(cone)

    def solve(self, gamma: float, progress: Progress = silent) -> tuple[Floats, float]:
        """The Möbius values, and the optimum of eq. (10)."""
        import cvxpy as cp

        grades, margin = self._grades, cp.Variable()
        scores, slack = cp.Variable(len(grades)), cp.Variable(len(grades), nonneg=True)
        constraints = [
            scores == self._features.T @ self._program.mobius,
            *grades_apart(scores + slack, scores - slack, grades, margin),
        ]
        pairs_of_row = (len(grades) - np.bincount(grades)[grades]) / count_pairs(grades)
        objective = cp.Maximize(margin - gamma * pairs_of_row @ slack)
        if (found := self._program.solve(objective, constraints, progress)) is None:
            raise SolverError("The linear programme found no capacity. Try cutting planes.")
        return found
