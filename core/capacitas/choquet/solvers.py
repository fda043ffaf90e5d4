"""The two solvers behind one interface, and the choice of their trade-off by cross-validation."""

from dataclasses import dataclass, field
from typing import Protocol

import numpy as np

from capacitas.base.arrays import Floats, Ints
from capacitas.base.errors import warn
from capacitas.base.folds import graded_folds
from capacitas.base.metrics import concordance
from capacitas.base.progress import Progress, part
from capacitas.capacity.monotonicity import MonotoneCone
from capacitas.choquet.cutting_plane import CuttingPlane
from capacitas.choquet.margin_lp import MarginProgram
from capacitas.choquet.master import master_for
from capacitas.choquet.pair_oracle import PairOracle

#: The values tried for C or γ, from the most regularised up.
GRIDS = {
    "cutting_plane": (1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7),
    "lp": (1.1, 1.5, 2.0, 3.0, 5.0, 10.0, 30.0, 100.0, 1000.0),
}
_WITHOUT_FOLDS = {"cutting_plane": 1e3, "lp": 2.0}
# A rise of the C-index below this does not pay for a larger value; two such in a row end the path.
_LEAST_GAIN = 2e-4
_SELECTION_TOL = 1e-2
_MOST_SELECTION_ROWS = 50_000


@dataclass(frozen=True)
class Outcome:
    """Monotone weights, not yet normalised. Only cutting planes have a history."""

    w: Floats
    objective: float
    gap: float = 0.0
    objectives: list[float] = field(default_factory=list)
    bounds: list[float] = field(default_factory=list)


class Path(Protocol):
    """Solves one data set for C or γ after another, reusing what it can."""

    def __call__(self, value: float, tol: float, progress: Progress) -> Outcome: ...


@dataclass(frozen=True)
class Solver:
    """A solver with its settings, for capacities on ``cone.subsets``."""

    name: str
    cone: MonotoneCone
    max_iter: int

    def path(self, utilities: Floats, grades: Ints) -> Path:
        """Prepare to fit these rows, (rows, criteria), with grades as integers from 0."""
        features = self.cone.subsets.features(utilities)
        if self.name == "lp":
            program = MarginProgram(features, np.unique(grades, return_inverse=True)[1], self.cone)
            return lambda value, tol, progress: Outcome(*program.solve(value, progress))
        planes = CuttingPlane(PairOracle(features, grades), master_for(self.cone), len(features))

        def solve(value: float, tol: float, progress: Progress) -> Outcome:
            found = planes.solve(value, tol, self.max_iter, progress)
            return Outcome(found.w, found.objectives[-1], found.gap, found.objectives, found.bounds)

        return solve

    def choose(self, utilities: Floats, grades: Ints, seed: int, progress: Progress) -> float:
        """The value in `GRIDS` with the best cross-validated C-index; a warm path a fold."""
        grid, symbol = GRIDS[self.name], "γ" if self.name == "lp" else "C"
        if len(grades) > _MOST_SELECTION_ROWS:
            evenly = np.linspace(0, len(grades) - 1, _MOST_SELECTION_ROWS).astype(int)
            kept = np.argsort(grades, kind="stable")[evenly]
            utilities, grades = utilities[kept], grades[kept]
        folds = graded_folds(grades, 5 if len(grades) < 300 else 3, seed)
        if not folds:
            chosen = _WITHOUT_FOLDS[self.name]
            warn(
                f"There are too few rows to choose {symbol} by cross-validation; it is {chosen:g}."
            )
            return chosen
        paths = [self.path(utilities[fold.train], grades[fold.train]) for fold in folds]
        held_out = [self.cone.subsets.features(utilities[fold.test]) for fold in folds]
        chosen, best, misses = grid[0], -np.inf, 0
        for i, value in enumerate(grid):
            activity = f"Choosing {symbol} by cross-validation: {value:g}"
            report = part(progress, i / len(grid), i / len(grid), activity)
            accuracy = np.mean(
                [
                    concordance(grades[fold.test], path(value, _SELECTION_TOL, report).w @ features)
                    for fold, path, features in zip(folds, paths, held_out, strict=True)
                ]
            )
            if accuracy > best + _LEAST_GAIN:
                chosen, best, misses = value, float(accuracy), 0
            elif (misses := misses + 1) >= 2 and i >= 3:
                break
        return chosen
