"""The score that the joint fit adjusts: the criteria's shapes, and terms in which they interact.

With heights h_i, and utilities u_i that are those heights scaled to [0, 1], a row scores

    Σ_i h_i + Σ_T w_T · (min or max of u over T − mean of u over T),   w_T ≥ 0.

That is a Choquet integral of the utilities, times a constant, as long as each criterion's range of
heights covers its part Σ_{T∋i} w_T / |T| in the terms.
"""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, reduce
from itertools import accumulate, combinations, pairwise
from typing import NamedTuple

import numpy as np

from capacitas._util.arrays import Floats
from capacitas.choquet.shapes.axes import Axis

#: A range of heights below this, on the logit scale, is no effect.
FLAT = 1e-4


class Term(NamedTuple):
    """The minimum of some criteria's utilities if you ``need_all``, else their maximum."""

    members: tuple[int, ...]
    need_all: bool

    def at_rows(self, utilities: Floats) -> Floats:
        """From (criteria, rows) utilities."""
        rows = [utilities[i] for i in self.members]
        extreme = reduce(np.minimum if self.need_all else np.maximum, rows)
        return np.asarray(extreme - reduce(np.add, rows) / len(rows))

    def mobius(self) -> dict[tuple[int, ...], int]:
        """The Möbius values of that minimum or maximum."""
        if self.need_all:
            return {self.members: 1}
        sizes = range(1, len(self.members) + 1)
        return {s: (-1) ** (size + 1) for size in sizes for s in combinations(self.members, size)}


@dataclass(frozen=True, eq=False)
class Surface:
    """``point`` holds every axis's heights, and then each term's weight."""

    axes: Sequence[Axis]
    terms: Sequence[Term]
    point: Floats

    @cached_property
    def blocks(self) -> list[slice]:
        """Where each axis's heights are in the point."""
        ends = accumulate((axis.size for axis in self.axes), initial=0)
        return [slice(*bounds) for bounds in pairwise(ends)]

    @property
    def nodes(self) -> int:
        """The number of heights."""
        return self.blocks[-1].stop or 0

    @cached_property
    def ranges(self) -> Floats:
        """From each criterion's lowest height to its highest."""
        return np.asarray(self._by_axis(np.maximum) - self._lowest)

    @cached_property
    def _lowest(self) -> Floats:
        return self._by_axis(np.minimum)

    def _by_axis(self, extreme: np.ufunc) -> Floats:
        return extreme.reduceat(self.point[: self.nodes], [block.start for block in self.blocks])

    @cached_property
    def shapes(self) -> list[Floats]:
        """Each criterion's utility at its nodes."""
        ends = zip(self.blocks, self._lowest, np.maximum(self.ranges, FLAT), strict=True)
        return [(self.point[block] - lowest) / span for block, lowest, span in ends]

    @cached_property
    def utilities(self) -> Floats:
        """(criteria, rows)."""
        return np.array([a.at_rows(shape) for a, shape in zip(self.axes, self.shapes, strict=True)])

    @property
    def sizes(self) -> Floats:
        """The standard deviation of each criterion's heights over the rows."""
        return np.asarray(self.ranges * self.utilities.std(axis=1))

    @cached_property
    def _term_values(self) -> Floats:
        rows = self.utilities.shape[1]
        return np.array([term.at_rows(self.utilities) for term in self.terms]).reshape(-1, rows)

    @cached_property
    def claims(self) -> Floats:
        """(criteria, terms): the part of each term's weight that a criterion's range must cover."""
        claims = np.zeros((len(self.axes), len(self.terms)))
        for t, term in enumerate(self.terms):
            claims[list(term.members), t] = 1 / len(term.members)
        return claims

    @cached_property
    def scores(self) -> Floats:
        """Each row's."""
        lowest = self._lowest.sum()
        terms = self.point[self.nodes :] @ self._term_values
        return np.asarray(lowest + np.maximum(self.ranges, FLAT) @ self.utilities + terms)

    @cached_property
    def _slopes(self) -> Floats:
        """(criteria, rows): what the terms add to the effect of a height."""
        slopes = np.zeros_like(self.utilities)
        for (members, need_all), weight in zip(self.terms, self.point[self.nodes :], strict=True):
            of_members = self.utilities[list(members)]
            decides = of_members == (of_members.min(axis=0) if need_all else of_members.max(axis=0))
            slopes[list(members)] += weight * (decides / decides.sum(axis=0) - 1 / len(members))
        return slopes / np.maximum(self.ranges, FLAT)[:, None]

    def gradient(self, residuals: Floats) -> Floats:
        """``residuals @ jacobian()``, without that matrix."""
        parts = []
        for i, axis in enumerate(self.axes):
            if not self.claims[i].any():
                parts.append(axis.at_nodes(residuals))
                continue
            extra = residuals * self._slopes[i]
            by_node, upper = axis.at_nodes(residuals + extra), extra @ self.utilities[i]
            by_node[self.shapes[i].argmax()] -= upper
            by_node[self.shapes[i].argmin()] -= extra.sum() - upper
            parts.append(by_node)
        return np.concatenate([*parts, self._term_values @ residuals])

    def jacobian(self, precision: type = np.float64) -> Floats:
        """(rows, point): how the scores move with the point."""
        utilities, rows = self.utilities, np.arange(self.utilities.shape[1])
        moves: Floats = np.zeros((len(self.point), len(rows)), precision)
        for i, (axis, block) in enumerate(zip(self.axes, self.blocks, strict=True)):
            by_node, slope = moves[block], self._slopes[i]
            far, cells = (1 + slope) * axis.share, by_node.reshape(-1)
            cells[axis.right * len(rows) + rows] = far.astype(precision)
            cells[axis.left * len(rows) + rows] = (1 + slope - far).astype(precision)
            if slope.any():  # The lowest and the highest node set the scale of all the others.
                by_node[self.shapes[i].argmax()] -= slope * utilities[i]
                by_node[self.shapes[i].argmin()] -= slope * (1 - utilities[i])
        moves[self.nodes :] = self._term_values
        return moves.T

    def capacity_rows(self) -> Floats:
        """Constraints ``row · point ≥ 0`` under which the score stays a Choquet integral."""
        rows = np.zeros((len(self.axes), len(self.point)))
        rows[:, self.nodes :] = -self.claims
        for row, block, shape in zip(rows, self.blocks, self.shapes, strict=True):
            row[block][shape.argmax()] += 1
            row[block][shape.argmin()] -= 1
        signs = np.eye(len(self.terms), len(self.point), self.nodes)
        return np.concatenate([rows[self.claims.any(axis=1)], signs])

    def mobius(self) -> dict[tuple[int, ...], float]:
        """The integral's Möbius values, on the logit scale."""
        weights = np.where(self.point[self.nodes :] > FLAT, self.point[self.nodes :], 0)
        alone = np.maximum(self.ranges - self.claims @ weights, 0)
        values = defaultdict[tuple[int, ...], float](float, {(i,): a for i, a in enumerate(alone)})
        for term, weight in zip(self.terms, weights, strict=True):
            for members, sign in term.mobius().items() if weight else ():
                values[members] += sign * weight
        return dict(values)
