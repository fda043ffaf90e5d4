"""The master's quadratic programme, for the active-set solver DAQP or, if large, block pivoting."""

import daqp
import numpy as np
from scipy.linalg.lapack import dposv, dpstrf

from capacitas._util.arrays import Bools, Floats
from capacitas._util.errors import SolverError

_CURVATURE = 1e-2
_MANY_ROWS, _MOST_ROUNDS, _RIDGE = 400, 25, 1e-9


def solve_dual(
    rows: Floats, gram: Floats, offsets: Floats, is_cut: Bools, C: float, start: Floats
) -> Floats:
    """The multipliers of: minimise ½‖w‖² + C ξ such that rows · w + is_cut · ξ ≥ offsets.

    The constraints with a positive multiplier in ``start`` are tried first. ``gram`` is
    rows · rowsᵀ.
    """
    is_large = _MANY_ROWS < len(rows) < rows.shape[1]
    if is_large and (pivoted := _by_blocks(gram, offsets, is_cut, C, start)) is not None:
        return pivoted
    if len(rows) < rows.shape[1]:
        rows = _in_row_space(gram)
    # DAQP needs a strictly convex objective, so ξ gets a proximal term around its last value and
    # is rescaled to make the Hessian the identity. As ξ settles, Σα returns to C.
    weights = start * is_cut
    last_slack = weights @ (offsets - rows @ (start @ rows)) / max(weights.sum(), 1e-300)
    unit = 1 / np.sqrt(_CURVATURE * C)
    constraints = np.concatenate([rows, unit * is_cut[:, None]], axis=1)
    linear = np.zeros(constraints.shape[1])
    linear[-1] = C * unit
    # Nearly dependent rows can make it cycle; a cold start with a looser tolerance gets past that.
    for warm, tolerance in ((True, 1e-11), (False, 1e-9), (False, 1e-6)):
        _, _, status, info = daqp.solve(
            np.eye(len(linear)),
            linear,
            -constraints,
            min(max(float(last_slack), 0.0), 1.0) * is_cut - offsets,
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


def _by_blocks(
    gram: Floats, offsets: Floats, is_cut: Bools, C: float, start: Floats
) -> Floats | None:
    """Guess which constraints bind, solve for those, and correct all wrong guesses at once.

    That takes a few factorisations where DAQP takes a step a constraint. It may circle: None.
    """
    binding, ridge = start > 0, _RIDGE * (gram.diagonal() + gram.diagonal()[is_cut].mean())
    wanted = offsets + ridge * start  # The ridge holds dependent rows near their last multipliers.
    for _ in range(_MOST_ROUNDS):
        if not (cuts := is_cut[binding]).any():
            return None
        block = gram[binding][:, binding] + np.diag(ridge[binding])
        _, solved, failed = dposv(
            block.T, np.column_stack([wanted[binding], cuts]), overwrite_a=True
        )
        if failed:
            return None
        slack = (solved[cuts, 0].sum() - C) / solved[cuts, 1].sum()
        multipliers = np.zeros(len(gram))
        multipliers[binding] = solved[:, 0] - slack * solved[:, 1]
        violated = ~binding & (gram @ multipliers + slack * is_cut < offsets - 1e-7)
        if not (violated.any() or (multipliers < 0).any()):
            return multipliers * float(C / multipliers[is_cut].sum())
        binding = (multipliers > 0) | violated
    return None


def _in_row_space(gram: Floats) -> Floats:
    """Rows with these inner products, in no more dimensions than they span."""
    lengths = np.maximum(np.sqrt(gram.diagonal()), 1e-150)[:, None]
    factor, pivots, rank, _ = dpstrf(gram / lengths / lengths.T, lower=True)
    reduced = np.empty((len(gram), rank))
    reduced[pivots - 1] = np.tril(factor)[:, :rank]
    return np.asarray(reduced * lengths)
