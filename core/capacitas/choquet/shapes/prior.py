"""The prior on a surface's point, whose sizes the evidence sets.

Each part of a shape has its own variance, updated as by MacKay (1992): the part's squared size
over its effective number of parameters. One that the data does not need shrinks to nothing.
"""

from itertools import accumulate, pairwise
from typing import NamedTuple

import numpy as np
from scipy.linalg.lapack import dsyevd

from capacitas._util.arrays import Bools, Floats
from capacitas.choquet.shapes.surface import FLAT, Surface

# A part's variance on the logit scale: at first, on being revived, and at most.
_FIRST_PLAIN, _FIRST_OTHER, _REVIVED, _LARGEST = 0.3, 0.03, 0.003, 100.0
# In effective parameters: the belief that a plain part is of the usual size, and a part too small
# to keep.
_POOLING, _NEGLIGIBLE = 2.0, 0.02


class Block(NamedTuple):
    """Of B, and its place there. The ``dual`` is the transpose of the ``root``'s pseudo-inverse."""

    root: Floats
    dual: Floats
    rows: slice
    columns: slice


class Prior:
    """The point is B · z, with z standard normal. B has a block for each axis, and one for terms.

    After a change of the variances or the terms, call `set_basis`.
    """

    def __init__(self, surface: Surface) -> None:
        self._axes = surface.axes
        self._owners = np.array([i for i, axis in enumerate(self._axes) for _ in axis.parts], int)
        self._parts = [part for axis in self._axes for part in axis.parts]
        self._plain = np.array([part.plain for part in self._parts])
        self._variances: Floats = np.where(self._plain, _FIRST_PLAIN, _FIRST_OTHER)
        self._part_roots: dict[int, tuple[Floats, Floats]] = {}
        self.term_variance = 0.0

    def revive(self) -> None:
        """Give the parts that have shrunk away another chance."""
        self._variances = np.maximum(self._variances, _REVIVED)

    def flatten(self, axes: Bools) -> None:
        """Allow these no shape."""
        self._variances = np.where(axes[self._owners], 0, self._variances)

    def set_basis(self, surface: Surface) -> None:
        """Work out B."""
        if not surface.terms:  # A term is expected to be somewhat less than the main effects.
            self.term_variance = 0.3 * float(np.mean(np.sort(surface.ranges)[-4:] ** 2)) + FLAT
        self._live: list[list[int]] = [[] for _ in self._axes]
        for j in np.flatnonzero(self._variances).tolist():
            self._live[self._owners[j]].append(j)
        terms = _scaled((np.eye(len(surface.terms)),) * 2, self.term_variance)
        roots, duals = zip(*map(self._root_of, range(len(self._axes))), terms, strict=True)
        rows, columns = (
            [slice(*ends) for ends in pairwise(accumulate(sizes, initial=0))]
            for sizes in zip(*(root.shape for root in roots), strict=True)
        )
        self.blocks = list(map(Block, roots, duals, rows, columns))
        self._shape = rows[-1].stop, columns[-1].stop

    def points(self, z: Floats) -> Floats:
        """B · z."""
        return np.concatenate([root @ z[columns] for root, _, _, columns in self.blocks])

    def standard(self, point: Floats) -> Floats:
        """The z that comes nearest to a point."""
        return np.concatenate([point[rows] @ dual for _, dual, rows, _ in self.blocks])

    def turned(self, gradients: Floats) -> Floats:
        """Bᵀ · gradients."""
        return np.concatenate([root.T @ gradients[rows] for root, _, rows, _ in self.blocks])

    def precision(self, hessian: Floats) -> Floats:
        """The lower triangle of I + Bᵀ · hessian · B."""
        half, precision = np.empty(self._shape[::-1]), np.zeros((self._shape[1],) * 2)
        for root, _, rows, columns in self.blocks:
            np.matmul(root.T, hessian[rows, : rows.stop], out=half[columns, : rows.stop])
        for root, _, rows, columns in self.blocks:
            below = slice(columns.start, None)
            np.matmul(root.T, half[below, rows].T, out=precision[columns, below])
        precision.flat[:: len(precision) + 1] += 1
        return precision.T

    def tune(self, z: Floats, spread: Floats) -> None:
        """At a posterior with the mean z, and the covariance ``spread``ᵀ ``spread``."""
        fitted, expected = np.zeros((2, len(self._parts)))
        for (_, dual, _, columns), live in zip(self.blocks, self._live, strict=False):
            of_axis = spread[columns.start :, columns]
            slope, doubt = dual @ z[columns], dual @ (of_axis.T @ of_axis)
            learned = (dual - doubt) @ dual.T
            for j in live:
                covariance = self._parts[j].covariance
                fitted[j], expected[j] = slope @ covariance @ slope, np.vdot(learned, covariance)
        sizes = self._variances**2 * np.maximum(fitted, 0)
        counts = self._variances * np.maximum(expected, 0)
        usual = (sizes[self._plain].sum() + _FIRST_PLAIN) / (counts[self._plain].sum() + 1)
        prior_counts = _POOLING * self._plain
        variances = (sizes + prior_counts * usual) / (counts + prior_counts + 1e-12)
        self._variances = np.minimum(variances, _LARGEST) * (self._plain | (counts > _NEGLIGIBLE))

    def _root_of(self, axis: int) -> tuple[Floats, Floats]:
        """Where one part is left, that only changes in size."""
        if not (live := self._live[axis]):
            return (np.zeros((self._axes[axis].size, 0)),) * 2
        (first, *others), parts, variances = live, self._parts, self._variances
        if others:
            covariances = (variances[j] * parts[j].covariance for j in others)
            return root_and_dual(sum(covariances, variances[first] * parts[first].covariance))
        if first not in self._part_roots:
            self._part_roots[first] = root_and_dual(parts[first].covariance)
        return _scaled(self._part_roots[first], variances[first])


def root_and_dual(covariance: Floats) -> tuple[Floats, Floats]:
    """R with orthogonal columns, as few as will do, such that R Rᵀ is the covariance; and R⁺ᵀ."""
    values, vectors, _ = dsyevd(covariance)
    first = values.searchsorted(max(1e-7 * values[-1], 1e-12), "right")
    return _scaled((vectors[:, first:],) * 2, values[first:])


def _scaled(pair: tuple[Floats, Floats], variance: Floats | float) -> tuple[Floats, Floats]:
    deviation = variance**0.5
    return pair[0] * deviation, pair[1] / deviation
