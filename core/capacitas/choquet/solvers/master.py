"""The master problem of the cutting-plane method, line 4 of Algorithm 1:

    minimise ½‖w‖² + C ξ  such that  ξ ≥ offset − slope · w for each cut, and w is monotone.

It is solved for its multipliers, α ≥ 0 with Σα ≤ C on cuts and λ ≥ 0 on monotonicity rows. Any
such multipliers give w = Σ α · slope + Σ λ · row and the lower bound Σ α · offset − ½‖w‖². The
bound is computed here from them, so it holds however roughly the QP was solved.
"""

from typing import NamedTuple

import numpy as np

from capacitas._util.arrays import Bools, Floats, Ints
from capacitas.capacity.monotonicity import MonotoneCone
from capacitas.choquet.data.oracles import Cut
from capacitas.choquet.solvers.dense_qp import solve_dual

# Rounds after which a constraint that has carried no weight is forgotten.
_PATIENCE = 15
# Up to this many criteria, plain rows are quicker than `SeparableMaster`.
_FEW_CRITERIA = 10
_NEWTON_STEPS = 3


class Proposal(NamedTuple):
    """A feasible point, and a lower bound on the optimum of the full problem."""

    w: Floats
    bound: float


class WorkingSet:
    """Constraints ``row · w + (ξ if it is a cut) ≥ offset``, with their last multipliers.

    ``gram`` holds the rows' inner products.
    """

    def __init__(self, known: Floats) -> None:
        # The first is ξ ≥ 0. It and the known rows stay for good.
        self._lasting = 1 + len(known)
        self.rows: Floats = np.zeros((1, known.shape[1]))
        self.gram: Floats = np.zeros((1, 1))
        self.offsets: Floats = np.zeros(1)
        self.is_cut: Bools = np.ones(1, dtype=bool)
        self.multipliers: Floats = np.zeros(1)
        self._idle: Ints = np.zeros(1, dtype=int)
        self.add(known)

    def add(self, rows: Floats, offset: float | None = None) -> None:
        """Add cuts with an offset, or else monotonicity rows."""
        if not (count := len(rows)):
            return
        self.rows = np.concatenate([self.rows, rows])
        border = rows @ self.rows.T
        gram = np.empty((len(self.rows),) * 2)
        gram[:-count, :-count], gram[-count:], gram[:, -count:] = self.gram, border, border.T
        self.gram = gram
        self.offsets = np.concatenate([self.offsets, [offset or 0.0] * count])
        self.is_cut = np.concatenate([self.is_cut, [offset is not None] * count])
        self.multipliers = np.concatenate([self.multipliers, np.zeros(count)])
        self._idle = np.concatenate([self._idle, np.zeros(count, dtype=int)])

    def forget_idle(self) -> None:
        """Drop the constraints that have long been inactive."""
        self._idle = np.where(self.multipliers > 0, 0, self._idle + 1)
        self._idle[: self._lasting] = 0
        if not (keep := self._idle <= _PATIENCE).all():
            self.rows, self.offsets = self.rows[keep], self.offsets[keep]
            self.is_cut, self.multipliers = self.is_cut[keep], self.multipliers[keep]
            self._idle, self.gram = self._idle[keep], self.gram[keep][:, keep]


class Master:
    """A working set of cuts, which stay valid when C changes. Here w is free, not monotone."""

    def __init__(self, known: Floats, centre: Floats) -> None:
        self._set, self._centre = WorkingSet(known), centre

    def add(self, cut: Cut) -> None:
        """Take one more cut into account."""
        self._set.forget_idle()
        self._set.add(cut.slope[None], cut.offset)

    def expect(self, rows: Floats) -> None:
        """Hear of monotonicity rows that are likely to bind."""

    def solve(self, C: float) -> Proposal:
        """The next point to try."""
        held = self._set
        offsets = held.offsets - held.rows @ self._centre  # The same problem in w − centre.
        held.multipliers = solve_dual(
            held.rows, held.gram, offsets, held.is_cut, C, held.multipliers
        )
        move = held.multipliers @ held.rows
        return Proposal(self._centre + move, float(held.multipliers @ offsets - move @ move / 2))


def master_for(cone: MonotoneCone | None, centre: Floats) -> Master:
    """The quickest master for these monotonicity constraints, if any."""
    if cone is None:
        return Master(np.zeros((0, len(centre))), centre)
    if cone.enumerated or cone.subsets.n <= _FEW_CRITERIA or centre.any():
        return LazyMaster(cone, centre)
    return SeparableMaster(cone)


class LazyMaster(Master):
    """Adds a monotonicity constraint once a solution has violated it."""

    def __init__(self, cone: MonotoneCone, centre: Floats) -> None:
        super().__init__(cone.known, centre)
        self._cone = cone

    def expect(self, rows: Floats) -> None:
        held = self._set
        same = rows @ held.rows.T == np.maximum(rows.sum(axis=1)[:, None], held.gram.diagonal())
        held.add(rows[~same.any(axis=1)])

    def solve(self, C: float) -> Proposal:
        w, bound = super().solve(C)
        monotone, violated = self._cone.separate(w)
        self._set.add(violated)
        return Proposal(monotone, bound)


class SeparableMaster(Master):
    """For the constraints w_i + Σ_{T∋i} min(0, w_T) ≥ 0: only one row a criterion, the tightest.

    With many criteria, lazy rows would run into the hundreds, as each w_T at its kink of 0 needs
    one. Given one multiplier λ_i a criterion, each w_T has a closed form instead. The dual is then
    smooth and piecewise quadratic in (α, λ), and a Newton step on it is one small QP.
    """

    def __init__(self, cone: MonotoneCone) -> None:
        super().__init__(cone.known, np.zeros(len(cone.subsets)))
        self._cone = cone
        self._members = cone.subsets.members.astype(float)
        self._single = cone.subsets.sizes == 1
        self._prices: Floats = np.zeros(cone.subsets.n)

    def solve(self, C: float) -> Proposal:
        held, n = self._set, len(self._prices)
        offsets = np.concatenate([held.offsets, np.zeros(n)])
        is_cut = np.append(held.is_cut, np.zeros(n, dtype=bool))
        point = np.concatenate([held.multipliers, self._prices])
        point *= C / max(C, float(held.multipliers @ held.is_cut))
        now = self._at(point)
        for _ in range(_NEWTON_STEPS):
            tightest = self._members.T * (self._single | (now.w < 0))
            moving = self._single | (now.w != 0) | ~now.w.any()
            rows = np.concatenate([held.rows, tightest])[:, moving]
            step = solve_dual(rows, rows @ rows.T, offsets, is_cut, C, point) - point
            trials = ((size, self._at(point + size * step)) for size in 0.5 ** np.arange(40))
            size, then = next((t for t in trials if t[1].bound > now.bound), (0.0, now))
            same_piece = size in (0, 1) and np.array_equal(np.sign(now.w), np.sign(then.w))
            point, now = point + size * step, then
            if same_piece:
                break
        held.multipliers, self._prices = point[:-n], point[-n:]
        return Proposal(self._cone.separate(now.w)[0], now.bound)

    def _at(self, point: Floats) -> Proposal:
        """The w that minimises the Lagrangian at (α, λ), and the dual's value there."""
        cuts = len(self._set.offsets)
        slope = point[:cuts] @ self._set.rows
        lifted = slope + self._members @ point[cuts:]
        w = np.where(self._single | (lifted < 0), lifted, np.maximum(slope, 0))
        return Proposal(w, float(point[:cuts] @ self._set.offsets - w @ w / 2))
