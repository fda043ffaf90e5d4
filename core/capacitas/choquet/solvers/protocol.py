"""What a solver is given, and what it gives back."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import TypeAlias

from capacitas._util.arrays import Floats
from capacitas._util.progress import Progress
from capacitas.capacity.monotonicity import MonotoneCone
from capacitas.choquet.data.dataset import Evidence
from capacitas.choquet.settings.params import Params


@dataclass(frozen=True, eq=False)
class Task:
    """Find weights in the ``cone`` that fit the ``evidence``, whose utilities are final.

    ``reference`` has Möbius values by set of positions. ``start`` is an allowed w to begin from.
    A ``centre`` takes the place of 0 in the penalty.
    """

    evidence: Evidence
    cone: MonotoneCone
    params: Params
    reference: Mapping[tuple[int, ...], float]
    start: Floats | None = None
    centre: Floats | None = None

    def features(self) -> Floats:
        """(sets, rows)."""
        return self.cone.subsets.features(self.evidence.options)


@dataclass(frozen=True)
class Solution:
    """Weights, not yet normalised. Iterating gives an objective and a lower bound a step."""

    w: Floats
    objective: float
    objectives: tuple[float, ...] = ()
    bounds: tuple[float, ...] = ()

    @property
    def gap(self) -> float:
        """How far the objective can be above the optimum, relative to the objective."""
        has_gap = self.bounds and self.objective
        return max(0.0, 1 - self.bounds[-1] / self.objective) if has_gap else 0.0


#: Solves one task for one trade-off and tolerance after another, reusing what it can.
Solve: TypeAlias = Callable[[float, float, Progress], Solution]
Prepare: TypeAlias = Callable[[Task], Solve]
