"""Convex and mixed-integer programmes over the capacities of a cone, through cvxpy."""

import time
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from capacitas._util.arrays import Floats
from capacitas._util.errors import SolverError
from capacitas._util.progress import Progress, silent
from capacitas.capacity.monotonicity import MonotoneCone

_ROWS_A_CRITERION = 64


class Program:
    """State a problem in ``mobius``. Monotonicity rows found for one problem serve the next.

    Unless ``normalised``, the values may have any sum. ``proven`` is false after a mixed-integer
    search that ran out of time.
    """

    def __init__(self, cone: MonotoneCone, *, normalised: bool = True) -> None:
        import cvxpy as cp

        self.mobius: Any = cp.Variable(len(cone.subsets))
        self.proven = True
        self._cone, self._normalised = cone, normalised
        self._rows: Floats = np.eye(cone.subsets.n, len(cone.subsets))

    def solve(
        self, objective: Any, constraints: Sequence[Any] = (), progress: Progress = silent
    ) -> tuple[Floats, float] | None:
        """The Möbius values, repaired of solver noise, and the optimum; None if there are none."""
        return [*self.rounds(objective, constraints, progress)][-1]

    def rounds(
        self,
        objective: Any,
        constraints: Sequence[Any] = (),
        progress: Progress = silent,
        deadline: float = np.inf,
    ) -> Iterator[tuple[Floats, float] | None]:
        """As `solve`, for each round that adds monotonicity rows. Only the last is the optimum.

        A mixed-integer search ends at the ``deadline``, on the clock of `time.monotonic`.
        """
        import cvxpy as cp

        while True:
            progress(0, "Solving for the capacity")
            problem = cp.Problem(objective, [*constraints, *self._of_the_cone()])
            if not self._is_feasible(problem, deadline):
                yield None
                return
            inside, violated = self._cone.separate(self.mobius.value, _ROWS_A_CRITERION)
            yield inside, float(problem.value)
            rows = np.unique(np.concatenate([self._rows, violated]), axis=0)
            if not self.proven or not self._cone.enumerated or len(rows) == len(self._rows):
                return
            self._rows = rows

    def _of_the_cone(self) -> list[Any]:
        import cvxpy as cp

        mobius, subsets, n = self.mobius, self._cone.subsets, self._cone.subsets.n
        constraints = [cp.sum(mobius) == 1] if self._normalised else []  # The paper's eq. (13).
        if len(self._cone.known):
            constraints.append(self._cone.known @ mobius >= 0)
        if self._cone.enumerated:
            # Every capacity obeys the second bound; it keeps the problem bounded while rows lack.
            most = 2.0**subsets.sizes * (1 if self._normalised else cp.sum(mobius))
            return [*constraints, self._rows @ mobius >= 0, mobius <= most, -mobius <= most]
        if len(subsets) == n:
            return [*constraints, mobius >= 0]
        return [*constraints, mobius[:n] >= subsets.members[n:].T * 1.0 @ cp.neg(mobius[n:])]

    def _is_feasible(self, problem: Any, deadline: float) -> bool:
        import cvxpy as cp

        # Where the optimum is not unique, an interior-point solver's answer does not depend on
        # the order of the rows, so it comes first.
        attempts: dict[str, dict[str, float]] = {cp.CLARABEL: {}, cp.HIGHS: {}}
        if is_search := problem.is_mixed_integer():
            attempts = {cp.HIGHS: {"time_limit": max(deadline - time.monotonic(), 0.0)}}
        for solver, options in attempts.items():
            # These are the steps of Problem.solve, less its warning about the status.
            try:
                data, chain, inverse = problem.get_problem_data(solver, solver_opts=options)
                solution = chain.invert(
                    chain.solve_via_data(problem, data, True, False, options), inverse
                )
            except cp.SolverError:
                continue
            if solution.status in (cp.OPTIMAL, cp.INFEASIBLE):
                problem.unpack(solution)
                return bool(solution.status == cp.OPTIMAL)
            if is_search and solution.status == cp.USER_LIMIT:
                problem.unpack(solution)  # HiGHS gives values even if it has found no answer.
                self.proven = False
                return all(constraint.value(1e-6) for constraint in problem.constraints)
        raise SolverError(
            "The programme could not be solved. Try the cutting-plane solver or a smaller k."
        )
