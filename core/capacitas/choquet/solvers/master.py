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


class Master:
    """A working set of constraints ``row · w + (ξ if it is a cut) ≥ offset``, with multipliers.

    Cuts stay valid when C changes. A monotonicity row joins once a solution has violated it;
    without a cone, w is free.
    """

    def __init__(self, cone: MonotoneCone | None, centre: Floats) -> None:
        self._cone, self._centre = cone, centre
        self._rows: Floats = np.zeros((1, len(centre)))  # The first constraint is ξ ≥ 0.
        self._gram: Floats = np.zeros((1, 1))  # The rows' inner products.
        self._offsets: Floats = np.zeros(1)
        self._is_cut: Bools = np.ones(1, dtype=bool)
        self._multipliers: Floats = np.zeros(1)
        self._idle: Ints = np.zeros(1, dtype=int)
        if cone is not None:
            self._append(cone.known)
        self._lasting = len(self._rows)

    def add(self, cut: Cut) -> None:
        """Take one more cut into account, and drop the constraints that have long been inactive."""
        self._idle = np.where(self._multipliers > 0, 0, self._idle + 1)
        self._idle[: self._lasting] = 0
        if not (keep := self._idle <= _PATIENCE).all():
            self._rows, self._offsets = self._rows[keep], self._offsets[keep]
            self._is_cut, self._multipliers = self._is_cut[keep], self._multipliers[keep]
            self._idle, self._gram = self._idle[keep], self._gram[keep][:, keep]
        self._append(cut.slope[None], cut.offset)

    def expect(self, rows: Floats) -> None:
        """Hear of monotonicity rows that are likely to bind."""
        same = rows @ self._rows.T == np.maximum(rows.sum(axis=1)[:, None], self._gram.diagonal())
        self._append(rows[~same.any(axis=1)])

    def solve(self, C: float) -> Proposal:
        """The next point to try."""
        offsets = self._offsets - self._rows @ self._centre  # The same problem in w − centre.
        self._multipliers = solve_dual(
            self._rows, self._gram, offsets, self._is_cut, C, self._multipliers
        )
        move = self._multipliers @ self._rows
        w: Floats = self._centre + move
        bound = float(self._multipliers @ offsets - move @ move / 2)
        if self._cone is not None:
            w, violated = self._cone.separate(w)
            self._append(violated)
        return Proposal(w, bound)

    def _append(self, rows: Floats, offset: float | None = None) -> None:
        """Cuts with an offset, or else monotonicity rows."""
        if not (count := len(rows)):
            return
        self._rows = np.concatenate([self._rows, rows])
        border = rows @ self._rows.T
        gram = np.empty((len(self._rows),) * 2)
        gram[:-count, :-count], gram[-count:], gram[:, -count:] = self._gram, border, border.T
        self._gram = gram
        self._offsets = np.concatenate([self._offsets, [offset or 0.0] * count])
        self._is_cut = np.concatenate([self._is_cut, [offset is not None] * count])
        self._multipliers = np.concatenate([self._multipliers, np.zeros(count)])
        self._idle = np.concatenate([self._idle, np.zeros(count, dtype=int)])


def master_for(cone: MonotoneCone | None, centre: Floats) -> Master:
    """The quickest master for these monotonicity constraints, if any."""
    if cone is None or cone.enumerated or cone.subsets.n <= _FEW_CRITERIA or centre.any():
        return Master(cone, centre)
    return SeparableMaster(cone)


class SeparableMaster(Master):
    """For the constraints w_i + Σ_{T∋i} min(0, w_T) ≥ 0: only one row a criterion, the tightest.

    With many criteria, lazy rows would run into the hundreds, as each w_T at its kink of 0 needs
    one. Given one multiplier λ_i a criterion, each w_T has a closed form instead. The dual is then
    smooth and piecewise quadratic in (α, λ), and a Newton step on it is one small QP.
    """

    _cone: MonotoneCone

    def __init__(self, cone: MonotoneCone) -> None:
        super().__init__(cone, np.zeros(len(cone.subsets)))
        self._members = cone.subsets.members.astype(float)
        self._single = cone.subsets.sizes == 1
        self._prices: Floats = np.zeros(cone.subsets.n)

    def expect(self, rows: Floats) -> None:
        """The tightest rows already stand for them."""

    def solve(self, C: float) -> Proposal:
        n = len(self._prices)
        offsets = np.concatenate([self._offsets, np.zeros(n)])
        is_cut = np.append(self._is_cut, np.zeros(n, dtype=bool))
        point = np.concatenate([self._multipliers, self._prices])
        point *= C / max(C, float(self._multipliers @ self._is_cut))
        now = self._at(point)
        for _ in range(_NEWTON_STEPS):
            tightest = self._members.T * (self._single | (now.w < 0))
            moving = self._single | (now.w != 0) | ~now.w.any()
            rows = np.concatenate([self._rows, tightest])[:, moving]
            step = solve_dual(rows, rows @ rows.T, offsets, is_cut, C, point) - point
            trials = ((size, self._at(point + size * step)) for size in 0.5 ** np.arange(40))
            size, then = next((t for t in trials if t[1].bound > now.bound), (0.0, now))
            same_piece = size in (0, 1) and np.array_equal(np.sign(now.w), np.sign(then.w))
            point, now = point + size * step, then
            if same_piece:
                break
        self._multipliers, self._prices = point[:-n], point[-n:]
        return Proposal(self._cone.separate(now.w)[0], now.bound)

    def _at(self, point: Floats) -> Proposal:
        """The w that minimises the Lagrangian at (α, λ), and the dual's value there."""
        cuts = len(self._offsets)
        slope = point[:cuts] @ self._rows
        lifted = slope + self._members @ point[cuts:]
        w = np.where(self._single | (lifted < 0), lifted, np.maximum(slope, 0))
        return Proposal(w, float(point[:cuts] @ self._offsets - w @ w / 2))
