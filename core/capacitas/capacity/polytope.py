"""A bounded convex polytope: its extremes in any direction, and uniform samples from it."""

from functools import cached_property
from typing import Any

import highspy
import numpy as np
from scipy.linalg import null_space
from scipy.optimize import linprog
from scipy.sparse import csr_array

from capacitas._util.arrays import Floats
from capacitas._util.errors import SolverError

_CHAINS, _SWEEPS_APART = 250, 3
# A polytope that holds no ball of this radius is flat.
_THIN = 1e-8
_FAILED = "A linear programme of the robust analysis failed. Take back the last statement."


class Polytope:
    """The points x with ``rows @ x ≥ floors`` and ``planes @ x = levels``. It must not be empty."""

    def __init__(self, rows: Floats, floors: Floats, planes: Floats, levels: Floats) -> None:
        self._rows, self._floors, self._planes, self._levels = rows, floors, planes, levels

    def lowest(self, direction: Floats) -> Floats:
        """A point at which ``direction @ x`` is least. Each call starts from the last one's."""
        solver = self._solver
        solver.changeColsCost(len(direction), np.arange(len(direction), dtype=np.int32), direction)
        for _ in range(2):
            solver.run()
            if solver.getModelStatus() == highspy.HighsModelStatus.kOptimal:
                return np.array(solver.getSolution().col_value)
            solver.clearSolver()
        raise SolverError(_FAILED)

    def sample(self, count: int, random: np.random.Generator) -> Floats:
        """(count, dimensions) points, by hit-and-run.

        Many chains step along the axes of their own spread, so a long, thin shape mixes as
        quickly as a round one.
        """
        origin, basis, rows, room = self._interior()
        centre = _analytic_centre(rows, room)
        origin, room, dimensions = origin + basis @ centre, room + rows @ centre, basis.shape[1]
        points, slack = np.zeros((_CHAINS, dimensions)), np.tile(room[:, None], _CHAINS)
        spread, samples = np.linalg.pinv((rows.T / room**2) @ rows), list[Floats]()
        warming, draws = 30 + dimensions, -(-count // _CHAINS)
        for sweep in range(warming + draws * _SWEEPS_APART):
            variances, axes = np.linalg.eigh(spread)
            axes = axes * np.sqrt(np.maximum(variances, variances.max(initial=0) * 1e-14))
            for axis in (axes @ np.linalg.qr(random.normal(size=axes.shape))[0]).T:
                rates = (rows @ axis)[:, None]
                closing = rates / np.maximum(slack, 1e-300)
                steps = random.uniform(-1 / closing.max(axis=0), -1 / closing.min(axis=0))
                points += steps[:, None] * axis
                slack += rates * steps
            if sweep < warming:  # After that the steps must not depend on the chains.
                centred = points - points.mean(axis=0)
                spread = centred.T @ centred
            elif (sweep - warming) % _SWEEPS_APART == _SWEEPS_APART - 1:
                samples.append(points.copy())
        return np.asarray(origin + np.concatenate(samples)[:count] @ basis.T)

    def _interior(self) -> tuple[Floats, Floats, Floats, Floats]:
        """A point well inside, a basis of the directions open from it, and the rows and slack."""
        rows, floors, planes, levels = self._rows, self._floors, self._planes, self._levels
        while True:
            origin, basis = np.linalg.lstsq(planes, levels)[0], null_space(planes, rcond=1e-10)
            lengths = np.linalg.norm(rows @ basis, axis=1)
            rows, floors, lengths = (part[lengths > 1e-10] for part in (rows, floors, lengths))
            if not len(rows):
                return origin, basis, rows @ basis, floors
            ball = linprog(
                np.append(np.zeros(basis.shape[1]), -1),
                np.column_stack([-rows @ basis, lengths]),
                rows @ origin - floors,
                bounds=(None, None),
            )
            if not ball.success:
                raise SolverError(_FAILED)
            origin = origin + basis @ ball.x[:-1]
            if ball.x[-1] > _THIN and (room := rows @ origin - floors).min() > 0:
                return origin, basis, rows @ basis, room
            # The rows that hold the largest ball in place leave no room at all.
            tight = rows[ball.ineqlin.marginals < -1e-9]
            planes = np.concatenate([planes, tight])
            levels = np.append(levels, tight @ origin)

    @cached_property
    def _solver(self) -> Any:
        solver, size = highspy.Highs(), self._rows.shape[1]
        solver.silent()
        solver.setOptionValue("simplex_strategy", 4)  # The primal method, as only costs change.
        for tolerance in ("primal_feasibility_tolerance", "dual_feasibility_tolerance"):
            solver.setOptionValue(tolerance, 1e-9)
        solver.addVars(size, np.full(size, -np.inf), np.full(size, np.inf))
        matrix = csr_array(np.concatenate([self._rows, self._planes]))
        lower = np.append(self._floors, self._levels)
        upper = np.append(np.full(len(self._floors), np.inf), self._levels)
        solver.addRows(
            len(lower), lower, upper, matrix.nnz, matrix.indptr, matrix.indices, matrix.data
        )
        return solver


def _analytic_centre(rows: Floats, room: Floats) -> Floats:
    """The x that maximises Σ log(room + rows @ x), by damped Newton steps from 0.

    The centre of the largest ball may lie in a corner of a long, thin shape. This one does not.
    """
    centre = np.zeros(rows.shape[1])
    for _ in range(200):
        scaled = rows / (room + rows @ centre)[:, None]
        step = np.linalg.lstsq(scaled, np.ones(len(rows)))[0]
        if (decrement := np.linalg.norm(scaled @ step)) < 0.1:
            break
        centre += step / (1 + decrement)
    return centre
