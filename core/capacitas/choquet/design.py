"""The solvers behind one interface, and what is settled before they run."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import TypeAlias

import numpy as np

from capacitas._util.arrays import Floats
from capacitas._util.errors import InputError
from capacitas._util.progress import Progress
from capacitas.capacity.conflicts import cone_of, is_possible
from capacitas.capacity.knowledge import Knowledge
from capacitas.capacity.monotonicity import MonotoneCone
from capacitas.capacity.subsets import StreamedFeatures, Subsets
from capacitas.choquet.curves import Curve, bent
from capacitas.choquet.evidence import Evidence
from capacitas.choquet.solvers.cutting_plane import CuttingPlane
from capacitas.choquet.solvers.identification import METHODS, Terms, identify
from capacitas.choquet.solvers.margin_lp import MarginProgram
from capacitas.choquet.solvers.master import master_for
from capacitas.choquet.solvers.newton import Newton, pays
from capacitas.choquet.solvers.pair_oracle import Features, Oracle, PairOracle

#: The values tried for C or γ, from the most regularised up; and the one used without folds.
GRIDS = {
    "cutting_plane": (1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7),
    "lp": (1.1, 1.5, 2.0, 3.0, 5.0, 10.0, 30.0, 100.0, 1000.0),
    **dict.fromkeys(METHODS, (0.0,)),
}
USUAL = {"cutting_plane": 1e3, "lp": 2.0, **dict.fromkeys(METHODS, 0.0)}
#: The gap at which fits stop that only serve to make a choice.
ROUGH_TOL = 1e-2
_MOST_KEPT_CELLS = 3_000_000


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
    oracle: Oracle, cone: MonotoneCone | None, max_iter: int, start: Floats | None = None
) -> Path:
    """Without a cone, w is free, as in RankSVM."""
    dimension = len(oracle.features)
    newton = None
    if isinstance(oracle, PairOracle) and pays(len(oracle.grades), dimension):
        newton = Newton(oracle.features, oracle.grades, cone)
    planes = CuttingPlane(oracle, master_for(cone, dimension), dimension, start, newton)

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

    def streamed(self, utilities: Floats) -> Features:
        """`features`, which beyond some size are quicker to work out anew than to keep."""
        if len(utilities) * len(self.subsets) <= _MOST_KEPT_CELLS:
            return self.features(utilities)
        return StreamedFeatures(self.subsets, bent(self.curves, utilities))


@dataclass(frozen=True)
class Method:
    """The settings of a fit that are never chosen from the data."""

    solver: str
    max_iter: int
    max_interactions: int | None
    knowledge: Knowledge
    margin: float
    reference: Terms
    scores_as_given: bool

    def design(self, evidence: Evidence, curves: list[Curve], k: int, progress: Progress) -> Design:
        """The sets of up to k criteria that may interact, thinned out to any limit."""
        n, most = len(curves), self.max_interactions
        design = Design(curves, self.knowledge.subsets(n, k))
        if most is None:
            return design
        most = max(most, sum(map(self.knowledge.names, design.subsets.sets[n:])))
        # Halving them in rounds lets those that stay take over from their dropped look-alikes.
        while len(subsets := design.subsets) - n > most:
            oracle = evidence.oracle(design.streamed(evidence.utilities))
            path = cutting_plane_path(oracle, self.cone(subsets), self.max_iter)
            w = path(10.0 * min(evidence.size, 1_000), ROUGH_TOL, progress).w
            named = list(map(self.knowledge.names, subsets.sets[n:]))
            order = np.argsort(np.where(named, -np.inf, -np.abs(w[n:])), kind="stable")
            kept = order[: max(most, (len(w) - n) // 2)]
            design = Design(curves, Subsets(n, [subsets.sets[n + i] for i in kept]))
            if not is_possible(self.knowledge, design.subsets):
                raise InputError("The knowledge needs more interactions than are kept. Keep more.")
        return design

    def cone(self, subsets: Subsets) -> MonotoneCone:
        """The weights that are allowed on these sets."""
        return cone_of(self.knowledge, subsets)

    def path(self, evidence: Evidence, design: Design, start: Floats | None = None) -> Path:
        """Prepare to fit. ``start`` is an allowed w to begin from."""
        cone = self.cone(design.subsets)
        if self.solver == "cutting_plane":
            oracle = evidence.oracle(design.streamed(evidence.utilities))
            return cutting_plane_path(oracle, cone, self.max_iter, start)
        features = design.features(evidence.utilities)
        if self.solver == "lp":
            program = MarginProgram(features, evidence.grades, cone)
            return lambda value, tol, progress: Outcome(*program.solve(value, progress))
        return lambda value, tol, progress: Outcome(
            *identify(
                self.solver,
                features,
                evidence,
                cone,
                margin=self.margin,
                reference=self.reference,
                scores_as_given=self.scores_as_given,
                progress=progress,
            )
        )
