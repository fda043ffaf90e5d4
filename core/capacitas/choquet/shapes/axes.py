"""A criterion as the fit sees it: a height at each node, and a prior on those heights.

The nodes are the knots of a curve, or the levels; then any special codes; and last "missing".
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate, pairwise
from typing import Literal, NamedTuple, TypeAlias

import numpy as np
from scipy.sparse import csr_array

from capacitas._util.arrays import Floats, Ints

_TAILS = (0.01, 0.99)
_SMOOTHNESS = 0.4
# A level with this many rows has half the prior variance of a common one.
_RARE = 4.0

#: Heights follow a line, or the ranks; a smooth curve, or any; or each level has its own. A line
#: from 0 to 1 is for utilities that are given.
Flexibility: TypeAlias = Literal["line", "ranks", "smooth", "curve", "levels", "given"]


class Part(NamedTuple):
    """One independent piece of a shape: its (nodes, nodes) covariance, of variance about 1.

    A ``plain`` one is expected to be about as large as the other criteria's; any other must earn
    its size.
    """

    covariance: Floats
    plain: bool


@dataclass(frozen=True, eq=False)
class Axis:
    """A row's height lies ``share`` of the way from node ``left`` to the next."""

    knots: Floats
    left: Ints
    share: Floats
    weights: Floats
    flexibility: Flexibility
    learns_missing: bool
    codes: int = 0

    @property
    def size(self) -> int:
        """The number of nodes."""
        return len(self.knots) + self.codes + 1

    @cached_property
    def right(self) -> Ints:
        """The node after each row's ``left``."""
        return np.minimum(self.left + 1, self.size - 1)

    @cached_property
    def mass(self) -> Floats:
        """The weight of the rows at each node."""
        return self.at_nodes(self.weights)

    @property
    def knot_mass(self) -> Floats:
        """`mass` at the knots."""
        return self.mass[: len(self.knots)]

    @cached_property
    def ranks(self) -> Floats:
        """Each knot's mid-rank among the rows, from 0 to 1."""
        mass = self.knot_mass + 1e-3 * self.mass.mean()
        return np.asarray((np.cumsum(mass) - mass / 2) / mass.sum())

    def at_rows(self, heights: Floats) -> Floats:
        """(nodes,) → (rows,)."""
        rises = np.zeros(len(heights))
        rises[:-1] = heights[1:] - heights[:-1]
        return heights.take(self.left) + self.share * rises.take(self.left)

    def at_nodes(self, amounts: Floats) -> Floats:
        """(rows,) → (nodes,): each row's amount, shared between its two nodes."""
        far = amounts * self.share
        near = np.bincount(self.left, amounts - far, self.size)
        return np.asarray(near + np.bincount(self.right, far, self.size))

    @cached_property
    def parts(self) -> list[Part]:
        """The prior. Each part averages 0 over the rows that have a value."""
        count, parts = len(self.knots), list[Part]()
        if count > 2 and self.flexibility in ("smooth", "curve"):
            along = (self.ranks + np.linspace(0, 1, count)) / 2
            apart = np.abs(along[:, None] - along) * 3**0.5 / _SMOOTHNESS
            bend, rough = (1 + apart) * np.exp(-apart), np.eye(count)  # Matérn 3/2, and noise.
            kernels = [bend] if self.flexibility == "smooth" else [bend, rough]
            straight = self._line(self._trimmed_knots()) + self._line(self.ranks)
            parts = [Part(straight, True), *(Part(self._centred(k), False) for k in kernels)]
        elif count > 1 and self.flexibility == "levels":
            # A level of one or two rows must not set the ends of the scale by luck.
            trust = self.knot_mass / (self.knot_mass + _RARE)
            parts = [Part(self._centred(np.diag(trust)), True)]
        elif count > 1:
            parts = [
                Part(self._line(self.ranks if self.flexibility == "ranks" else self.knots), True)
            ]
        for node in range(count, self.size if self.learns_missing else self.size - 1):
            if self.mass[node] > 0:
                parts.append(Part(np.diag(4.0 * (np.arange(self.size) == node)), True))
        return parts

    def _trimmed_knots(self) -> Floats:
        """So that a few outliers do not set a line's slope."""
        share = np.cumsum(self.knot_mass) / self.knot_mass.sum()
        low, high = self.knots[np.searchsorted(share, _TAILS)]
        room = (high - low) / 4
        return np.clip(self.knots, low - room, high + room) if low < high else self.knots

    def _line(self, values: Floats) -> Floats:
        values = (values - values[0]) / np.ptp(values)
        return self._centred(np.outer(values, values))

    def _centred(self, kernel: Floats) -> Floats:
        shares = self.knot_mass / self.knot_mass.sum()
        means = kernel @ shares
        kernel = kernel - means - (means - shares @ means)[:, None]
        # A rare value must not get a vast prior for being rare.
        spread = max(shares @ kernel.diagonal(), 0.05 * kernel.diagonal().max())
        whole = np.zeros((self.size, self.size))
        whole[: len(kernel), : len(kernel)] = kernel / spread
        return whole


class Design:
    """All the ``axes``. Their ``blocks`` are where each one's heights are among all the nodes.

    ``matrix`` is (rows, nodes), and gives each row's sum of heights.
    """

    def __init__(self, axes: Sequence[Axis]) -> None:
        ends = list(accumulate((axis.size for axis in axes), initial=0))
        self.axes, self.starts, self.nodes = axes, np.array(ends[:-1]), ends[-1]
        self.blocks = [slice(*bounds) for bounds in pairwise(ends)]
        rows = len(axes[0].left)
        nodes, shares = np.empty((2 * len(axes), rows), np.int32), np.empty((2 * len(axes), rows))
        for i, axis in enumerate(axes):
            nodes[2 * i], nodes[2 * i + 1] = axis.left + ends[i], axis.right + ends[i]
            shares[2 * i], shares[2 * i + 1] = 1 - axis.share, axis.share
        starts = np.arange(rows + 1, dtype=np.int32) * len(nodes)
        self.matrix = csr_array((shares.T.ravel(), nodes.T.ravel(), starts), (rows, self.nodes))
        self.matrix.eliminate_zeros()
        self.transposed = self.matrix.T


def knots_of(positions: Floats, weights: Floats, pieces: int) -> Floats:
    """Where a number's curve may bend: at each value if there are few, else at quantiles."""
    known = ~np.isnan(positions)
    distinct = np.unique(positions[known])
    if len(distinct) <= pieces + 1:
        return distinct
    shares = np.append(np.linspace(0, 1, pieces + 1), _TAILS)
    return np.unique(
        np.quantile(positions[known], shares, weights=weights[known], method="inverted_cdf")
    )


def axis_of(
    positions: Floats,
    weights: Floats,
    knots: Floats,
    flexibility: Flexibility,
    codes: Sequence[float] = (),
    *,
    learns_missing: bool,
) -> Axis:
    """From each row's number or level's position, NaN if missing."""
    place = np.interp(positions, knots, np.arange(len(knots)))
    for node, code in enumerate(codes, len(knots)):
        place[positions == code] = node
    place[np.isnan(positions)] = len(knots) + len(codes)
    left = place.astype(int)
    return Axis(knots, left, place - left, weights, flexibility, learns_missing, len(codes))
