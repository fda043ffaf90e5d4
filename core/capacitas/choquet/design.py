"""The two solvers behind one interface, and what is settled before they run."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import TypeAlias

import numpy as np

from capacitas.base.arrays import Floats, Ints
from capacitas.base.pairs import dense_grades
from capacitas.base.progress import Progress
from capacitas.capacity.monotonicity import MonotoneCone
from capacitas.capacity.subsets import Subsets
from capacitas.choquet.curves import Curve, bent
from capacitas.choquet.cutting_plane import CuttingPlane
from capacitas.choquet.margin_lp import MarginProgram
from capacitas.choquet.master import master_for
from capacitas.choquet.pair_oracle import PairOracle

#: The values tried for C or γ, from the most regularised up; and the one used without folds.
GRIDS = {
    "cutting_plane": (1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7),
    "lp": (1.1, 1.5, 2.0, 3.0, 5.0, 10.0, 30.0, 100.0, 1000.0),
}
USUAL = {"cutting_plane": 1e3, "lp": 2.0}
#: The gap at which fits stop that only serve to make a choice.
ROUGH_TOL = 1e-2


@dataclass(frozen=True)
class Outcome:
    """Weights, not yet normalised. Only cutting planes have a history."""

    w: Floats
    objective: float
    gap: float = 0.0
    objectives: list[float] = field(default_factory=list)
    bounds: list[float] = field(default_factory=list)


#: Solves one data set for one C or γ and tolerance after another, reusing what it can.
Path: TypeAlias = Callable[[float, float, Progress], Outcome]


def cutting_plane_path(
    features: Floats,
    grades: Ints,
    cone: MonotoneCone | None,
    max_iter: int,
    start: Floats | None = None,
) -> Path:
    """For (coefficients, rows) features. Without a cone, w is free, as in RankSVM."""
    master = master_for(cone, len(features))
    planes = CuttingPlane(PairOracle(features, grades), master, len(features), start)

    def solve(value: float, tol: float, progress: Progress) -> Outcome:
        found = planes.solve(value, tol, max_iter, progress)
        return Outcome(found.w, found.objectives[-1], found.gap, found.objectives, found.bounds)

    return solve


@dataclass(frozen=True)
class Design:
    """The criteria's curves, and the sets that may carry a Möbius value."""

    curves: list[Curve]
    subsets: Subsets

    def features(self, utilities: Floats) -> Floats:
        """(sets, rows), from min–max utilities."""
        return self.subsets.features(bent(self.curves, utilities))


@dataclass(frozen=True)
class Method:
    """The settings of a fit that are never chosen from the data."""

    solver: str
    max_iter: int
    max_interactions: int | None

    def design(
        self, utilities: Floats, grades: Ints, curves: list[Curve], k: int, progress: Progress
    ) -> Design:
        """All sets of up to k criteria, thinned out if their number is limited."""
        n = utilities.shape[1]
        design = Design(curves, Subsets.up_to(n, k))
        # Halving them in rounds lets those that stay take over from their dropped look-alikes.
        while self.max_interactions is not None and len(design.subsets) - n > self.max_interactions:
            subsets, features = design.subsets, design.features(utilities)
            path = cutting_plane_path(features, grades, MonotoneCone(subsets), self.max_iter)
            w = path(10.0 * min(len(grades), 1_000), ROUGH_TOL, progress).w
            kept = np.argsort(-np.abs(w[n:]), kind="stable")[
                : max(self.max_interactions, (len(w) - n) // 2)
            ]
            design = Design(design.curves, Subsets(n, [subsets.sets[n + i] for i in kept]))
        return design

    def path(
        self, features: Floats, grades: Ints, subsets: Subsets, start: Floats | None = None
    ) -> Path:
        """Prepare to fit (sets, rows) features. ``start`` is a monotone w to begin from."""
        cone = MonotoneCone(subsets)
        if self.solver == "cutting_plane":
            return cutting_plane_path(features, grades, cone, self.max_iter, start)
        program = MarginProgram(features, dense_grades(grades), cone)
        return lambda value, tol, progress: Outcome(*program.solve(value, progress))
