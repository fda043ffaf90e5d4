"""The score that the joint fit adjusts: the criteria's shapes, and terms in which they interact.

With heights h_i, and utilities u_i that are those heights scaled to [0, 1], a row scores

    Σ_i h_i + Σ_T w_T · (min or max of u over T − mean of u over T),   w_T ≥ 0.

That is a Choquet integral of the utilities, times a constant, as long as each criterion's range of
heights covers its part Σ_{T∋i} w_T / |T| in the terms.
"""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, reduce
from itertools import combinations
from typing import NamedTuple

import numpy as np

from capacitas._util.arrays import Floats
from capacitas.choquet.shapes.axes import Axis, Design

#: A range of heights below this, on the logit scale, is no effect.
FLAT = 1e-4


class Term(NamedTuple):
    """The minimum of some criteria's utilities if you ``need_all``, else their maximum."""

    members: tuple[int, ...]
    need_all: bool

    def at_rows(self, utilities: Floats | Mapping[int, Floats]) -> Floats:
        """From each criterion's utilities."""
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

    design: Design
    terms: Sequence[Term]
    point: Floats

    @property
    def axes(self) -> Sequence[Axis]:
        """One a criterion."""
        return self.design.axes

    @property
    def blocks(self) -> list[slice]:
        """Where each axis's heights are in the point."""
        return self.design.blocks

    @property
    def nodes(self) -> int:
        """The number of heights."""
        return self.design.nodes

    @cached_property
    def ranges(self) -> Floats:
        """From each criterion's lowest height to its highest."""
        return np.asarray(self._by_axis(np.maximum) - self._lowest)

    @cached_property
    def _lowest(self) -> Floats:
        return self._by_axis(np.minimum)

    def _by_axis(self, extreme: np.ufunc) -> Floats:
        return extreme.reduceat(self.point[: self.nodes], self.design.starts)

    def _utility(self, i: int) -> Floats:
        heights = self.point[self.blocks[i]]
        return self.axes[i].at_rows((heights - self._lowest[i]) / max(self.ranges[i], FLAT))

    @cached_property
    def utilities(self) -> Floats:
        """(criteria, rows)."""
        return np.array(list(map(self._utility, range(len(self.axes)))))

    @property
    def sizes(self) -> Floats:
        """The standard deviation of each criterion's heights over the rows."""
        return np.asarray(self.ranges * self.utilities.std(axis=1))

    @cached_property
    def _members(self) -> dict[int, Floats]:
        """The `utilities` of the criteria in terms."""
        members = {i for term in self.terms for i in term.members}
        return {i: self._utility(i) for i in sorted(members)}

    @cached_property
    def _term_values(self) -> Floats:
        values = [term.at_rows(self._members) for term in self.terms]
        return np.array(values).reshape(-1, self.design.matrix.shape[0])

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
        heights, weights = self.point[: self.nodes], self.point[self.nodes :]
        return np.asarray(self.design.matrix @ heights + weights @ self._term_values)

    @cached_property
    def _slopes(self) -> dict[int, Floats]:
        """For the criteria in terms, by row: what the terms add to the effect of a height."""
        slopes = {i: np.zeros_like(utilities) for i, utilities in self._members.items()}
        for (members, need_all), weight in zip(self.terms, self.point[self.nodes :], strict=True):
            of_members = np.array([self._members[i] for i in members])
            decides = of_members == (of_members.min(axis=0) if need_all else of_members.max(axis=0))
            shares = decides / decides.sum(axis=0) - 1 / len(members)
            for i, share in zip(members, shares, strict=True):
                slopes[i] += weight / max(self.ranges[i], FLAT) * share
        return slopes

    def gradient(self, residuals: Floats) -> Floats:
        """``residuals @ jacobian()``, without that matrix."""
        by_node = self.design.transposed @ residuals
        for i, slope in self._slopes.items():
            extra, block = residuals * slope, self.blocks[i]
            upper = extra @ self._members[i]
            by_node[block] += self.axes[i].at_nodes(extra)
            by_node[block][self.point[block].argmax()] -= upper
            by_node[block][self.point[block].argmin()] -= extra.sum() - upper
        return np.concatenate([by_node, self._term_values @ residuals])

    def jacobian(self, precision: type = np.float64) -> Floats:
        """(rows, point): how the scores move with the point."""
        rows = np.arange(self.design.matrix.shape[0])
        moves: Floats = np.zeros((len(self.point), len(rows)), precision)
        for i, (axis, block) in enumerate(zip(self.axes, self.blocks, strict=True)):
            by_node, slope = moves[block], self._slopes.get(i, 0.0)
            far, cells = (1 + slope) * axis.share, by_node.reshape(-1)
            cells[axis.right * len(rows) + rows] = far.astype(precision)
            cells[axis.left * len(rows) + rows] = (1 + slope - far).astype(precision)
            if i in self._slopes:  # The lowest and the highest node set the scale of the others.
                by_node[self.point[block].argmax()] -= slope * self._members[i]
                by_node[self.point[block].argmin()] -= slope * (1 - self._members[i])
        moves[self.nodes :] = self._term_values
        return moves.T

    def capacity_rows(self) -> Floats:
        """Constraints ``row · point ≥ 0`` under which the score stays a Choquet integral."""
        members = np.flatnonzero(self.claims.any(axis=1))
        rows = np.zeros((len(members), len(self.point)))
        rows[:, self.nodes :] = -self.claims[members]
        for row, block in zip(rows, (self.blocks[i] for i in members), strict=True):
            row[block][self.point[block].argmax()] += 1
            row[block][self.point[block].argmin()] -= 1
        return np.concatenate([rows, np.eye(len(self.terms), len(self.point), self.nodes)])

    def mobius(self) -> dict[tuple[int, ...], float]:
        """The integral's Möbius values, on the logit scale."""
        weights = np.where(self.point[self.nodes :] > FLAT, self.point[self.nodes :], 0)
        alone = np.maximum(self.ranges - self.claims @ weights, 0)
        values = defaultdict[tuple[int, ...], float](float, {(i,): a for i, a in enumerate(alone)})
        for term, weight in zip(self.terms, weights, strict=True):
            for members, sign in term.mobius().items() if weight else ():
                values[members] += sign * weight
        return dict(values)
