"""The point of a polyhedron that is nearest to the origin, also in another metric."""

import daqp
import numpy as np
from scipy.linalg.lapack import dtrtrs

from capacitas._util.arrays import Floats

_TOLERANCES = (1e-12, 5e-11)


def shortest_solution(rows: Floats, floors: Floats) -> Floats | None:
    """The shortest x with ``rows · x ≥ floors``, to 1e-10 of the floors' size; None if not found.

    SciPy's nnls could solve the dual, but silently misses it when rows come in opposite pairs.
    """
    size, upper, scale = rows.shape[1], np.full(len(rows), 1e30), max(np.abs(floors).max(), 1.0)
    rows, floors = np.ascontiguousarray(rows), floors / scale
    for tolerance in _TOLERANCES:
        x, _, status, _ = daqp.solve(
            np.eye(size), np.zeros(size), rows, upper, floors, primal_tol=tolerance
        )
        if status > 0 and (rows @ x - floors).min() > -1e-10:
            return np.asarray(x * scale)
    return None


def whitened(factor: Floats, vectors: Floats) -> Floats:
    """L⁻¹ · vectors, for the lower Cholesky factor L of a precision matrix."""
    return dtrtrs(factor, vectors, lower=True)[0] if vectors.size else vectors


def unwhitened(factor: Floats, vectors: Floats) -> Floats:
    """L⁻ᵀ · vectors: `whitened` steps in the original coordinates."""
    return dtrtrs(factor, vectors, lower=True, trans=1)[0] if vectors.size else vectors
