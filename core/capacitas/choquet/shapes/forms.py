"""The forms that a shape may be held to, and the simplest one that the data allows."""

from typing import NamedTuple

import numpy as np
from scipy.linalg import orth

from capacitas._util.arrays import Floats
from capacitas.capacity.least_distance import shortest_solution
from capacitas.values.suggestions import Direction

# A form is rejected from this χ² on, if it loses a large share of the shape's variance.
# A small share does only if the χ² is also several standard deviations above what noise gives.
_CLEAR, _LARGE, _SMALL, _DEVIATIONS = 6.0, 1 / 3, 0.01, 2.5


class Estimate(NamedTuple):
    """A shape's ``heights``, with the posterior covariance ``root`` ``root``ᵀ.

    ``noise`` is the covariance of z = root⁺ · heights over repeated samples. The first
    ``knots`` heights are those of the curve, and only they have a form.
    """

    heights: Floats
    root: Floats
    noise: Floats
    mass: Floats
    knots: int


class Form(NamedTuple):
    """Heights must keep ``rows · heights ≥ 0``. The ``nearest`` such are ``distance`` off in χ²."""

    direction: Direction
    rows: Floats
    nearest: Floats
    distance: float = 0.0
    is_rejected: bool = False


def choose_form(wanted: str, shape: Estimate, *, ordered: bool) -> Form:
    """The wanted form, or for "learned" the simplest. What is ``ordered`` stays monotone."""
    free = free_form(shape)
    if wanted in ("free", "peak"):
        return free if wanted == "free" else _peak(shape)
    monotone = min(monotone_forms(wanted, shape), key=lambda form: form.distance)
    if wanted != "learned" or ordered or not monotone.is_rejected:
        return monotone
    peak = _peak(shape)
    return free if peak.is_rejected or peak.distance > monotone.distance / 2 else peak


def free_form(shape: Estimate) -> Form:
    """The one that allows anything."""
    return Form("free", np.zeros((0, len(shape.heights))), shape.heights)


def monotone_forms(wanted: str, shape: Estimate) -> list[Form]:
    """Rising and falling, or the one of them that is wanted."""
    tops: dict[Direction, int] = {"benefit": shape.knots - 1, "cost": 0}
    return [_form(shape, way, top) for way, top in tops.items() if wanted in (way, "learned")]


def _peak(shape: Estimate) -> Form:
    highest = np.argsort(-shape.heights[: shape.knots], kind="stable")[:3]
    return min((_form(shape, "peak", int(top)) for top in highest), key=lambda form: form.distance)


def _form(shape: Estimate, direction: Direction, top: int) -> Form:
    """Rising up to the knot ``top``, and falling from there."""
    rises = np.diff(np.eye(len(shape.heights))[: shape.knots], axis=0)
    rows = rises * np.where(np.arange(len(rises)) < top, 1, -1)[:, None]
    nearest, distance = _nearest(shape, rows)
    # A few outliers at either end decide nothing.
    is_few = shape.mass[[0, shape.knots - 1]] < _SMALL * shape.mass.sum()
    inner = rows[int(is_few[0]) : len(rows) - int(is_few[1])]
    return Form(direction, rows, nearest, distance, distance > _CLEAR and _rejects(shape, inner))


def _nearest(shape: Estimate, rows: Floats) -> tuple[Floats, float]:
    heights, root = shape.heights, shape.root
    if (shift := least_shift(rows @ root, -rows @ heights)) is None:
        shift = np.linalg.lstsq(rows @ root, -rows @ heights)[0]  # A flat shape has every form.
    return heights + root @ shift, float(shift @ shift)


def _rejects(shape: Estimate, rows: Floats) -> bool:
    heights, root, noise, mass, knots = shape
    nearest, distance = _nearest(shape, rows)
    lost = mass @ (nearest - heights) ** 2 / (mass[:knots] @ heights[:knots] ** 2 + 1e-12)
    if distance <= _CLEAR or lost <= _SMALL:
        return False
    if lost >= _LARGE:
        return True
    binding = orth((rows @ root)[rows @ nearest < 1e-4 * np.ptp(heights)].T)
    within = binding.T @ noise @ binding
    deviation = np.sqrt(2 * (within**2).sum())
    return bool(distance > within.trace() + _DEVIATIONS * deviation + _CLEAR / 2)


def least_shift(rows: Floats, floors: Floats) -> Floats | None:
    """The shortest x with ``rows · x ≥ floors``, to a millionth of each row's length."""
    lengths = np.linalg.norm(rows, axis=1)
    binding = lengths > 1e-9 * lengths.max(initial=0)
    floors = floors[binding] / lengths[binding] - 1e-6
    if not (floors > 0).any():
        return np.zeros(rows.shape[1])
    return shortest_solution(rows[binding] / lengths[binding, None], floors)
