"""Algorithm 1 of Fallah Tehrani, Cheng and Hüllermeier (2012), which solves

    minimise ½‖w‖² + C · mean over pairs i ≻ j of max(0, 1 − w · (φ_i − φ_j)),  w monotone.

The capacity's Möbius values are w / Σw. The loss is replaced by a growing set of planes below it
(`master`), each found without listing the pairs (`oracles`). docs/methods.md lists where this
departs from the printed algorithm.
"""

import numpy as np

from capacitas._util.arrays import Floats
from capacitas._util.progress import Progress, silent
from capacitas.capacity.monotonicity import MonotoneCone
from capacitas.capacity.subsets import StreamedFeatures
from capacitas.choquet.data.oracles import Cut, Oracle, PairOracle
from capacitas.choquet.solvers.master import master_for
from capacitas.choquet.solvers.newton import Guesses, Newton, is_worthwhile
from capacitas.choquet.solvers.protocol import Solution, Solve, Task

# Cutting only part of the way from the best point to the master's damps the zigzag. The part
# grows after a step that improves the objective, and shrinks after one that does not.
_FIRST_STEP, _LEAST_STEP, _MOST_STEP = 0.3, 0.02, 0.5
_GROW, _SHRINK = 1.5, 0.5
# Beyond this, features are quicker to work out anew than to keep.
_MOST_KEPT_CELLS = 3_000_000


def prepare(task: Task) -> Solve:
    """The solver for a monotone capacity."""
    subsets, options = task.cone.subsets, task.evidence.options
    are_kept = len(options) * len(subsets) <= _MOST_KEPT_CELLS
    features = task.features() if are_kept else StreamedFeatures(subsets, options)
    oracle = task.evidence.oracle(features)
    return CuttingPlane(oracle, task.cone, task.params.max_iter, task.start, task.centre).solve


class CuttingPlane:
    """The solver for one data set. Each `solve` starts from the last one's cuts and best point.

    Without a cone, w is free, as in RankSVM. With a ``centre`` w₀, the penalty is ½‖w − w₀‖².
    """

    def __init__(
        self,
        oracle: Oracle,
        cone: MonotoneCone | None,
        max_iter: int,
        start: Floats | None = None,
        centre: Floats | None = None,
    ) -> None:
        dimension, self._newton = len(oracle.features), None
        self._centre = np.zeros(dimension) if centre is None else centre
        if isinstance(oracle, PairOracle) and is_worthwhile(len(oracle.grades), dimension):
            self._newton = Newton(oracle.features, oracle.grades, cone, self._centre)
        self._oracle, self._max_iter = oracle, max_iter
        self._master = master_for(cone, self._centre)
        self._best: tuple[Floats, Cut] | None = None
        self._master.add(at_zero := oracle(np.zeros(dimension)))
        self._loss_at_zero = at_zero.offset
        if start is not None and start.any():
            self._master.add(cut := oracle(start))
            self._best = start, cut

    def solve(self, C: float, tol: float, progress: Progress = silent) -> Solution:
        """Iterate until the certified relative gap is at most ``tol``, or ``max_iter`` times."""
        objectives: list[float] = []
        bounds: list[float] = []
        step, of_zero = _FIRST_STEP, float(self._centre @ self._centre / 2 + C * self._loss_at_zero)
        guesses = Guesses(self._newton, C)

        def objective(w: Floats, cut: Cut) -> float:
            return float((w - self._centre) @ (w - self._centre) / 2 + C * cut.at(w))

        while True:
            # Lines 4–6: the optimum under the cuts so far, which bounds the true one from below.
            w, bound = self._master.solve(C)
            if bound >= of_zero * (1 - 1e-13):  # Nothing beats w = 0.
                return Solution(np.zeros_like(w), of_zero, (of_zero,), (of_zero,))
            if self._best is not None:
                w = self._best[0] + step * (w - self._best[0])
            if self._newton is not None and (guess := guesses.next(self._best)) is not None:
                w = guess
                self._master.expect(self._newton.binding)

            # Lines 7–10: the most violated constraint joins the working set.
            cut = self._oracle(w)
            self._master.add(cut)
            if self._best is None or objective(w, cut) < objective(*self._best):
                self._best, step = (w, cut), min(step * _GROW, _MOST_STEP)
            else:
                step = max(step * _SHRINK, _LEAST_STEP)

            # Line 11, with the gap taken relative to the objective. Only a point that beats
            # w = 0 says anything about the capacity, however small its gap.
            objectives.append(objective(*self._best))
            # A centre may be faultless, up to rounding.
            is_nil = objectives[-1] < 1e-13 * min(of_zero, 1e5)
            bounds.append(objectives[-1] if is_nil else max([bound, 0.0, *bounds[-1:]]))
            solution = Solution(self._best[0], objectives[-1], tuple(objectives), tuple(bounds))
            has_converged = solution.gap <= tol and objectives[-1] < of_zero
            if has_converged or len(objectives) >= self._max_iter:
                return solution
            progress(
                float(np.log(max(solution.gap, tol)) / np.log(tol)),
                f"Cutting planes: iteration {len(objectives)}, gap {solution.gap:.2%}",
            )
