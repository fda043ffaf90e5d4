"""The master's quadratic programme, put in the form that the active-set solver DAQP takes."""

import daqp
import numpy as np
from scipy.linalg.lapack import dpstrf

from capacitas.base.arrays import Bools, Floats
from capacitas.base.errors import SolverError

_CURVATURE = 1e-2


def solve_dual(rows: Floats, offsets: Floats, is_cut: Bools, C: float, start: Floats) -> Floats:
    """The multipliers of: minimise ½‖w‖² + C ξ such that rows · w + is_cut · ξ ≥ offsets.

    The constraints with a positive multiplier in ``start`` are tried first.
    """
    if len(rows) < rows.shape[1]:
        rows = _in_own_span(rows)
    # DAQP needs a strictly convex objective, so ξ gets a proximal term around its last value and
    # is rescaled to make the Hessian the identity. As ξ settles, Σα returns to C.
    weights = start * is_cut
    last_slack = weights @ (offsets - rows @ (start @ rows)) / max(weights.sum(), 1e-300)
    unit = 1 / np.sqrt(_CURVATURE * C)
    constraints = np.column_stack([rows, is_cut * unit])
    linear = np.zeros(constraints.shape[1])
    linear[-1] = C * unit
    # Nearly dependent rows can make it cycle; a cold start with a looser tolerance gets past that.
    for warm, tolerance in ((True, 1e-11), (False, 1e-9), (False, 1e-6)):
        _, _, status, info = daqp.solve(
            np.eye(len(linear)),
            linear,
            -constraints,
            np.clip(last_slack, 0, 1) * is_cut - offsets,
            np.full(len(rows), -1e30),
            ((start > 0) & warm).astype(np.intc),
            primal_tol=tolerance,
            iter_limit=20_000,
        )
        multipliers: Floats = np.maximum(info["lam"], 0)
        if status > 0 and (total := multipliers[is_cut].sum()) > 0:
            return multipliers * float(C / total)
    raise SolverError(
        f"The quadratic solver stopped with status {status}. Try a smaller C or a smaller k."
    )


def _in_own_span(rows: Floats) -> Floats:
    """Rows with the same inner products, in no more dimensions than they span."""
    lengths = np.maximum(np.linalg.norm(rows, axis=1), 1e-150)[:, None]
    units = rows / lengths
    factor, pivots, rank, _ = dpstrf(units @ units.T, lower=True)
    reduced = np.empty((len(rows), rank))
    reduced[pivots - 1] = np.tril(factor)[:, :rank]
    return np.asarray(reduced * lengths)
