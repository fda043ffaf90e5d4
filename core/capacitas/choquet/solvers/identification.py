"""The classical ways to identify a capacity, as reviewed by Grabisch, Kojadinovic and Meyer (2008).

Statements are constraints here, not noisy data, and so are grades, except under least squares.
"""

from collections.abc import Callable
from typing import Any

import numpy as np

from capacitas._util.arrays import Floats
from capacitas._util.errors import InputError
from capacitas._util.progress import Progress
from capacitas.capacity.conflicts import LEAST_GAP, statement_constraints
from capacitas.capacity.programs import Program
from capacitas.capacity.subsets import Subsets
from capacitas.choquet.solvers.margin_lp import grades_apart
from capacitas.choquet.solvers.protocol import Solution, Solve, Task


def max_split(task: Task) -> Solve:
    """The capacity that keeps each better option furthest ahead."""
    return _solver(task, None)


def least_squares(task: Task) -> Solve:
    """The scores nearest to the grades. Those in other units match up to a shift and a stretch."""
    import cvxpy as cp

    features, graded = task.features(), task.evidence.graded
    target, rows = task.evidence.merit[graded], features[:, graded]
    weights = task.evidence.graded_weights
    as_given = task.params.scaling == "none" and target.min() >= 0 and target.max() <= 1
    if not as_given:
        target = target - np.average(target, weights=weights)
        target /= np.sqrt(np.average(target**2, weights=weights))
        rows = rows - np.average(rows, axis=1, weights=weights, keepdims=True)
    table = np.column_stack([rows.T, target]) * np.sqrt(weights)[:, None]
    factor: Any = np.linalg.qr(table, mode="r")  # Stands for all rows.

    def error(mobius: Any) -> Any:
        return cp.sum_squares(factor[:, :-1] @ mobius - factor[:, -1]) / weights.sum()

    return _solver(task, error, normalised=bool(as_given))


def min_variance(task: Task) -> Solve:
    """The capacity that is most like the plain mean."""
    import cvxpy as cp

    subsets, n = task.cone.subsets, task.cone.subsets.n
    form = cp.psd_wrap((subsets.sizes[:, None] + subsets.sizes) / _unions(subsets, subsets) - 1)
    return _solver(task, lambda mobius: (n * cp.quad_form(mobius, form) - 1) / max(n - 1, 1))


def min_distance(task: Task) -> Solve:
    """The least mean squared difference from the reference's integral over the unit cube."""
    import cvxpy as cp

    def moments(first: Subsets, second: Subsets) -> Floats:
        means = 1 / (first.sizes[:, None] + 1) + 1 / (second.sizes + 1)
        return np.asarray(means / (_unions(first, second) + 2))

    subsets, others = task.cone.subsets, Subsets(task.cone.subsets.n, task.reference)
    values = np.array([task.reference.get(members, 0.0) for members in others.sets])

    def distance(mobius: Any) -> Any:
        return (
            cp.quad_form(mobius, cp.psd_wrap(moments(subsets, subsets)))
            - 2 * (moments(subsets, others) @ values) @ mobius
            + values @ moments(others, others) @ values
        )

    return _solver(task, distance)


def _solver(task: Task, loss: Callable[[Any], Any] | None, *, normalised: bool = True) -> Solve:
    """Minimises a loss of the Möbius values. "Better" leads by the margin, or half what it can."""
    import cvxpy as cp

    features, stated, graded = task.features(), task.evidence.statements, task.evidence.graded

    def ordered(program: Program, lead: Any) -> list[Any]:
        constraints = statement_constraints(
            program.mobius, stated.gaps(features), stated.tied, lead
        )
        if task.params.solving.obeys_grades and task.evidence.outcome.has_merit:
            scores = features[:, graded].T @ program.mobius
            constraints += grades_apart(scores, scores, task.evidence.grades, lead)
        return constraints

    def solve(trade_off: float, tol: float, progress: Progress) -> Solution:
        program, lead = Program(task.cone), cp.Variable()
        widest = program.solve(cp.Maximize(lead), [*ordered(program, lead), lead <= 1], progress)
        if widest is None or widest[1] < LEAST_GAP:
            raise InputError(
                "No capacity of this k puts every row above all those of lower grades and keeps to "
                "the statements, as this method requires. Use cutting planes, the linear programme "
                "or least squares, which allow noise; or raise k."
            )
        if loss is None:
            return Solution(*widest)
        program = program if normalised else Program(task.cone, normalised=False)
        margin = min(task.params.margin, widest[1] / 2) * cp.sum(program.mobius)
        optimum = program.solve(
            cp.Minimize(loss(program.mobius)), ordered(program, margin), progress
        )
        # Where the solver's tolerance hides a very narrow set, the widest split is a point of it.
        return Solution(*(optimum or widest))

    return solve


def _unions(first: Subsets, second: Subsets) -> Floats:
    shared = first.members.astype(float) @ second.members.T
    return np.asarray(first.sizes[:, None] + second.sizes - shared)
