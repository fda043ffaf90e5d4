"""A column as a criterion whose shape is to be learned, and the scale that it then gets."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import pandas as pd

from capacitas._util.arrays import Floats, Ints
from capacitas._util.errors import warn
from capacitas._util.wording import counted, quoted
from capacitas.choquet.data.dataset import Rows
from capacitas.choquet.scales.kinds import (
    AnyScale,
    CategoryScale,
    Code,
    ConstantScale,
    LevelScale,
    NumberScale,
)
from capacitas.choquet.scales.straight import are_numbers, ordered_positions
from capacitas.choquet.settings.params import Params
from capacitas.choquet.shapes.axes import Axis, Flexibility, axis_of, knots_of
from capacitas.choquet.shapes.surface import FLAT
from capacitas.roles.codes import without_codes
from capacitas.values.frames import evident_order, holds_numbers
from capacitas.values.known_scales import are_letters
from capacitas.values.names import as_text, folded
from capacitas.values.suggestions import Direction

#: Levels beyond the commonest so many count as average.
MOST_LEVELS = 256
_FEW_LEVELS = 12
_FIXED: dict[str, Flexibility] = {"minmax": "line", "quantile": "ranks"}


@dataclass(frozen=True, eq=False)
class Criterion:
    """``positions`` are each row's number or place among the ``levels``, NaN where missing."""

    name: str
    wanted: str
    positions: Floats
    flexibility: Flexibility
    levels: tuple[str, ...] | None = None
    codes: tuple[float, ...] = ()

    @property
    def is_ordered(self) -> bool:
        """Whether it has levels whose order must be kept."""
        return self.levels is not None and self.flexibility != "levels"

    def varies(self, missing: str) -> bool:
        """Whether it tells any rows apart, with this way with missing values."""
        low, high = np.fmin.reduce(self.positions), np.fmax.reduce(self.positions)
        has_gaps = missing == "learned" and low == high and np.isnan(self.positions).any()
        return bool(low < high or has_gaps)

    def take(self, rows: Ints) -> Self:
        """For these rows. If none has a value, it is as if they all had the same."""
        positions = self.positions[rows]
        if np.isnan(without_codes(positions, self.codes)).all():
            return replace(self, positions=np.zeros(len(rows)), levels=None, codes=())
        return replace(self, positions=positions)

    def axis(self, weights: Floats, pieces: int, *, learns_missing: bool) -> Axis:
        """A number's curve gets at most so many ``pieces``, and two for its tails."""
        if self.flexibility == "given":
            knots = np.array([0.0, 1.0])
        elif self.levels is None:
            knots = knots_of(without_codes(self.positions, self.codes), weights, pieces)
        else:
            knots = np.arange(float(len(self.levels)))
        knots = np.unique(knots[[0, -1]]) if self.flexibility == "line" else knots
        return axis_of(
            self.positions,
            weights,
            knots,
            self.flexibility,
            self.codes,
            learns_missing=learns_missing,
        )

    def scale(
        self, axis: Axis, heights: Floats, errors: Floats, direction: Direction, missing: str
    ) -> AnyScale:
        """The heights as utilities from 0 to 1. Flat ones give a straight line without errors."""
        count, shares = len(axis.knots), axis.knot_mass / axis.knot_mass.sum()
        has_gaps = missing == "learned" and axis.mass[-1] > 0
        if (count == 1 and np.ptp(heights) <= FLAT) or not self.varies(missing):
            return self.constant()
        if is_flat := np.ptp(heights) <= FLAT:
            line = np.append(axis.knots, np.full(axis.size - count, shares @ axis.knots))
            heights, has_gaps = -line if direction == "cost" else line, False
        heights = np.append(_tidied(heights[:count], direction), heights[count:])
        utilities = (heights - heights.min()) / np.ptp(heights)
        curve, errors = utilities[:count], errors / np.ptp(heights)
        average = float(np.clip(shares @ curve, 0, 1))
        fills = {"learned": utilities[-1] if has_gaps else average, "worst": curve.min()}
        if missing == "median":
            fills[missing] = np.quantile(curve, 0.5, weights=shares, method="inverted_cdf")
        codes = [
            Code(value=code, utility=utilities[node], error=None if is_flat else errors[node])
            for node, code in enumerate(self.codes, count)
        ]
        kind: type[AnyScale] = NumberScale
        if self.levels is not None:
            kind = LevelScale if self.is_ordered else CategoryScale
        return kind.model_validate(
            {
                "name": self.name,
                "direction": direction,
                "levels": self.levels,
                "knots": axis.knots.tolist(),
                "utilities": curve.tolist(),
                "fill": fills.get(missing),
                "unseen": None if self.levels is None else average,
                "errors": None if is_flat else [*errors[:count], *errors[axis.size - has_gaps :]],
                "codes": codes,
            }
        )

    def constant(self) -> ConstantScale:
        """The scale of one that tells no rows apart."""
        first = float(np.nan_to_num(np.fmin.reduce(self.positions)))
        way: Direction = "cost" if self.wanted == "cost" else "benefit"
        return ConstantScale(
            name=self.name, direction=way, levels=self.levels, knots=(first,), utilities=(0.0,)
        )


def read_criterion(column: pd.Series, wanted: str, data: Rows, params: Params) -> Criterion:
    """Only a direction of benefit or cost is bound by the scaling."""
    name, is_open = str(column.name), wanted in ("free", "learned")
    if is_open and _is_category(column):
        return _category(column, data.row_weights)
    positions, levels = ordered_positions(column)
    flexibility = _FIXED.get(params.scaling, "curve") if wanted in ("benefit", "cost") else "curve"
    if levels is None:
        return Criterion(name, wanted, positions, flexibility, codes=data.codes.get(name, ()))
    return Criterion(name, wanted, positions, flexibility, tuple(levels))


def _is_category(column: pd.Series) -> bool:
    is_typed = isinstance(column.dtype, pd.CategoricalDtype)
    if is_typed and column.cat.ordered:
        return False
    if holds_numbers(column):
        return is_typed
    if (order := evident_order(column)) is not None:
        return are_letters(order)  # Plans A to D need not be marks.
    is_number = are_numbers(column)
    # Among many numbers, a word is a stray cell.
    is_numeric = is_number.all() or (is_number.mean() > 0.5 and len(is_number) > _FEW_LEVELS)
    return is_typed or not is_numeric


def _category(column: pd.Series, weights: Floats) -> Criterion:
    """Spellings that differ only in case or spaces are one level, called by its commonest."""
    codes, values = pd.factorize(column)
    texts = [as_text(value) for value in values]
    keys, name = [folded(text) for text in texts], str(column.name)
    sizes, spellings = dict[str, float](), dict[str, str]()
    for minus_size, text, key in sorted(
        zip(-np.bincount(codes + 1, weights)[1:], texts, keys, strict=True)
    ):
        sizes[key] = sizes.get(key, 0) - minus_size
        spellings.setdefault(key, text)
    if len(sizes) > max(_FEW_LEVELS, sum(sizes.values()) / 2) or (
        len(sizes) > 2 and max(sizes.values()) <= 1
    ):
        warn(
            f"{quoted(name)} has {len(sizes):,} different texts, too many to learn from in so few "
            "rows, and so has no weight. If it names the rows, leave it out.",
            "too_many_levels",
            [name],
        )
        return Criterion(name, "free", np.zeros(len(column)), "levels", (min(texts),))
    if len(sizes) > MOST_LEVELS:
        warn(
            f"{quoted(name)} has {counted(len(sizes), 'level')}. The {MOST_LEVELS} commonest get a "
            "utility each, and the others count as average.",
            "too_many_levels",
            [name],
        )
    kept = sorted(sorted(sizes, key=lambda key: (-sizes[key], key))[:MOST_LEVELS])
    places = {key: place for place, key in enumerate(kept)}
    positions = np.array([*(places.get(key, np.nan) for key in keys), np.nan])[codes]
    return Criterion(name, "free", positions, "levels", tuple(map(spellings.__getitem__, kept)))


def _tidied(curve: Floats, direction: Direction) -> Floats:
    """Without the rounding errors that would break its form."""
    top = {"benefit": len(curve) - 1, "cost": 0, "peak": int(curve.argmax())}.get(direction)
    if top is None:
        return curve
    rising = np.maximum.accumulate(curve[: top + 1])
    falling = np.maximum.accumulate(curve[top:][::-1])[::-1]
    return np.concatenate([rising[:-1], [max(rising[-1], falling[0])], falling[1:]])
