"""Problem (10)–(15) of Fallah Tehrani, Cheng and Hüllermeier (2012), without listing its pairs:

    maximise M − γ · mean over pairs s ≻ t of (ξ_s + ξ_t)
    such that u_s − u_t ≥ M − ξ_s − ξ_t, ξ ≥ 0, and u is the Choquet integral of a capacity.

All pair constraints hold exactly when, for each grade, the least u + ξ in it lies M above the
greatest u − ξ in the grades below. That takes O(rows + grades) constraints.
"""

from typing import Any

import numpy as np

from capacitas._util.arrays import Ints
from capacitas._util.errors import SolverError
from capacitas._util.progress import Progress
from capacitas.capacity.programs import Program
from capacitas.choquet.data.pairs import count_pairs
from capacitas.choquet.solvers.protocol import Solution, Solve, Task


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


def prepare(task: Task) -> Solve:
    """The solver for one γ after another. It gives the Möbius values, and the optimum of (10)."""
    import cvxpy as cp

    features, grades, program = task.features(), task.evidence.grades, Program(task.cone)
    weights = task.evidence.graded_weights
    of_other_grades = weights.sum() - np.bincount(grades, weights)[grades]
    pairs_of_row = weights * of_other_grades / count_pairs(grades, weights)

    def solve(gamma: float, tol: float, progress: Progress) -> Solution:
        margin, scores = cp.Variable(), cp.Variable(len(grades))
        slack = cp.Variable(len(grades), nonneg=True)  # Eq. (12).
        constraints = [
            scores == features.T @ program.mobius,
            *grades_apart(scores + slack, scores - slack, grades, margin),  # Eq. (11).
        ]
        objective = cp.Maximize(margin - gamma * pairs_of_row @ slack)  # Eq. (10).
        if (optimum := program.solve(objective, constraints, progress)) is None:
            raise SolverError("The linear programme found no capacity. Try cutting planes.")
        return Solution(*optimum)

    return solve
