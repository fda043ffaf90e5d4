"""A fit's settings in terms of the criteria at hand, and the designs that it solves for."""

import pkgutil
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from capacitas._util.arrays import Floats
from capacitas._util.errors import InputError
from capacitas._util.progress import Progress
from capacitas.capacity.conflicts import cone_of, is_possible
from capacitas.capacity.knowledge import Knowledge
from capacitas.capacity.subsets import Subsets
from capacitas.choquet.data.dataset import Evidence
from capacitas.choquet.scales.curves import Curve, through_curves
from capacitas.choquet.scales.kinds import Scale
from capacitas.choquet.settings.params import Params
from capacitas.choquet.settings.solvers import CUTTING_PLANE, Solver
from capacitas.choquet.solvers.protocol import Prepare, Solve, Task
from capacitas.values.names import find_column

#: The gap at which fits stop that only serve to make a choice.
ROUGH_TOL = 1e-2


@dataclass(frozen=True)
class Design:
    """The criteria's curves, and the sets that may carry a Möbius value."""

    curves: list[Curve]
    subsets: Subsets

    def features(self, utilities: Floats) -> Floats:
        """(sets, rows), from utilities on straight scales."""
        return self.subsets.features(through_curves(self.curves, utilities))


@dataclass(frozen=True)
class Plan:
    """Only the criteria at ``columns`` get weight. The other fields number just those.

    A ``centre`` holds the Möbius values that were found with the shapes.
    """

    params: Params
    columns: list[int]
    knowledge: Knowledge
    reference: dict[tuple[int, ...], float]
    centre: dict[tuple[int, ...], float] | None = None

    @classmethod
    def of(cls, params: Params, scales: Sequence[Scale], idle: Collection[int] = ()) -> Self:
        """Raises `InputError` if the settings speak of a criterion that does not exist."""
        given = params.reference if params.bears_on_fit("reference") else None
        all_count = params.binds_capacity or given is not None  # Either may name any criterion.
        columns = [i for i, s in enumerate(scales) if all_count or (s.varies and i not in idle)]
        names = [scales[i].name for i in columns]
        terms = {(name,): 1 / len(names) for name in names} if given is None else given.mobius()
        reference = {tuple(sorted(find_column(n, names) for n in s)): m for s, m in terms.items()}
        return cls(params, columns, params.claims(names), reference)

    def centred(self, mobius: Mapping[tuple[int, ...], float]) -> Self:
        """To stay near these values, by sets of all the criteria, and to keep to their sets."""
        return replace(
            self, centre={tuple(map(self.columns.index, s)): m for s, m in mobius.items()}
        )

    @property
    def scalings(self) -> list[str]:
        """Those to try, the simplest first."""
        scaling = self.params.scaling
        return ["minmax", "quantile", "learned"] if scaling == "auto" else [scaling]

    @property
    def trade_offs(self) -> Sequence[float]:
        """The values of C or γ to try."""
        solver = self.params.solving
        value = getattr(self.params, solver.trade_off) if solver.trade_off else "auto"
        return solver.grid if value == "auto" else [float(value)]

    def narrowed(self, evidence: Evidence) -> Evidence:
        """The evidence on just the criteria that get weight."""
        is_all = len(self.columns) == evidence.options.shape[1]
        return evidence if is_all else evidence.with_utilities(evidence.options[:, self.columns])

    def design(self, evidence: Evidence, curves: list[Curve], k: int, progress: Progress) -> Design:
        """The sets of up to k criteria that may interact, thinned out to any limit."""
        n, most = len(curves), self.params.max_interactions
        if self.centre is not None:
            said = [s for c in self.knowledge.claims if not c.apart for s, _ in c.signed_sets]
            wanted = (
                s for s in (*self.centre, *said) if 1 < len(s) <= k and self.knowledge.allows(s)
            )
            design = Design(curves, Subsets(n, wanted))
            if (most is None or len(design.subsets) - n <= most) and is_possible(
                self.knowledge, design.subsets
            ):
                return design
        design = Design(curves, self.knowledge.subsets(n, k))
        if most is None:
            return design
        most = max(most, sum(map(self.knowledge.names, design.subsets.sets[n:])))
        # Halving them in rounds lets those that stay take over from their dropped look-alikes.
        while len(subsets := design.subsets) - n > most:
            solve = self.prepare(evidence, design, solver=CUTTING_PLANE)
            w = solve(10.0 * min(evidence.size, 1_000), ROUGH_TOL, progress).w
            named = list(map(self.knowledge.names, subsets.sets[n:]))
            order = np.argsort(np.where(named, -np.inf, -np.abs(w[n:])), kind="stable")
            kept = order[: max(most, (len(w) - n) // 2)]
            design = Design(curves, Subsets(n, [subsets.sets[n + i] for i in kept]))
            if not is_possible(self.knowledge, design.subsets):
                raise InputError("The knowledge needs more interactions than are kept. Keep more.")
        return design

    def prepare(
        self,
        evidence: Evidence,
        design: Design,
        start: Floats | None = None,
        solver: Solver | None = None,
    ) -> Solve:
        """The solver, by default the chosen one, ready for this evidence on straight scales."""
        code = (solver or self.params.solving).code
        prepare: Prepare = pkgutil.resolve_name(f"capacitas.choquet.solvers.{code}")
        curved = evidence.with_utilities(through_curves(design.curves, evidence.options))
        cone = cone_of(self.knowledge, design.subsets)
        centre = None
        if self.centre:
            centre = np.array([self.centre.get(members, 0.0) for members in design.subsets.sets])
            start = cone.separate(centre)[0]
        return prepare(Task(curved, cone, self.params, self.reference, start, centre))
