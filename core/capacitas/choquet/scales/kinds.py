"""The kinds of scale: a criterion's map from its own values to a utility in [0, 1].

Scoring, explanations, forms, figures and the Excel scorer ask a scale, and never its kind.
"""

from collections.abc import Sequence
from itertools import pairwise
from typing import Annotated, Any, ClassVar, Literal, Self, TypeAlias

import numpy as np
import pandas as pd
from pydantic import Field, model_validator

from capacitas._util.arrays import Bools, Floats
from capacitas._util.errors import InputError, collect_warnings, warn
from capacitas._util.validation import Record
from capacitas._util.wording import in_rows, listed, plain, quoted
from capacitas.choquet.scales.curves import STRAIGHT, Curve
from capacitas.values.frames import as_numbers, distinct_levels, holds_numbers, level_codes
from capacitas.values.suggestions import Direction


class Code(Record):
    """A number that stands for no amount, such as −9 for "no record", and so is a level."""

    value: float
    utility: float = Field(ge=0, le=1)
    error: float | None = None


class Scale(Record):
    """Straight lines through ``(knots, utilities)``, flat beyond, for a column of numbers.

    A missing cell has the utility ``fill``, if there is one. A kind of scale that reads words lists
    them in ``levels``, and gives any other word the utility ``unseen``, if there is one. A learned
    shape has ``errors``: the standard error at each knot, and then of a ``fill`` learned from gaps.
    """

    kind: str
    name: str
    direction: Direction
    levels: tuple[str, ...] | None = None
    knots: tuple[float, ...]
    utilities: tuple[float, ...]
    fill: float | None = None
    unseen: float | None = None
    errors: tuple[float, ...] | None = None
    codes: tuple[Code, ...] = ()
    #: Whether every training value was a whole number.
    is_whole: bool = False
    #: Whether the criterion told any training rows apart.
    varies: ClassVar[bool] = True

    @model_validator(mode="after")
    def _keeps_its_form(self) -> Self:
        if len(self.knots) != len(self.utilities) or not self.knots:
            raise ValueError("each knot needs one utility")
        if self.errors is not None and len(self.errors) - len(self.knots) not in (0, 1):
            raise ValueError("each knot needs one error")
        if len(self.knots) == 1 and self.varies and not (self.knows_gaps or self.codes):
            raise ValueError("there must be two knots")
        rises = np.diff(self.utilities)
        top = {"benefit": len(rises), "cost": 0}.get(self.direction, np.argmax(self.utilities))
        strays = self.direction != "free" and ((rises[:top] < 0).any() or (rises[top:] > 0).any())
        if (np.diff(self.knots) <= 0).any() or strays:
            raise ValueError("the knots must rise, and the utilities follow the direction")
        if not all(0 <= u <= 1 for u in [*self.utilities, self.fill or 0, self.unseen or 0]):
            raise ValueError("utilities must lie between 0 and 1")
        if self.levels is not None and len(set(self.levels)) < len(self.levels):
            raise ValueError("a level is listed twice")
        return self

    @property
    def is_curved(self) -> bool:
        """Whether it is more than one straight line, and so worth drawing."""
        return len(self.knots) > 2

    @property
    def knows_gaps(self) -> bool:
        """Whether ``fill`` was learned from rows with gaps."""
        return len(self.errors or ()) > len(self.knots)

    @property
    def is_monotone(self) -> bool:
        """Whether more is always better, or always worse."""
        return self.direction in ("benefit", "cost")

    def apply(self, column: pd.Series) -> Floats:
        """Each cell's utility; NaN where it is missing and there is no ``fill``."""
        values, low, high = self.positions(column), self.knots[0], self.knots[-1]
        if (beyond := ((values < low) | (values > high)) & ~self.are_codes(values)).any():
            warn(
                f"{quoted(self.name)} lies beyond the range the model was fitted on "
                f"({plain(low)} to {plain(high)}) in {in_rows(column.index[beyond])}, and counts "
                "as the nearer end of that range.",
                "beyond_range",
                [self.name],
            )
        return self.at(values)

    def positions(self, column: pd.Series) -> Floats:
        """The cells on the knots' axis, NaN where missing."""
        return as_numbers(column)

    def are_codes(self, positions: Floats) -> Bools:
        """Which of these are no points of the curve."""
        return np.isin(positions, [code.value for code in self.codes])

    def points(self) -> list[tuple[Any, float]]:
        """Each level, or each corner of the curve, with its utility."""
        return list(zip(self.knots, self.at(np.array(self.knots)).tolist(), strict=True))

    def off_the_curve(self) -> list[tuple[str, float, float | None]]:
        """Each code, and a gap if that was learned: in words, with its utility and any error."""
        points = [(f"code {plain(code.value)}", code.utility, code.error) for code in self.codes]
        if self.errors and self.knows_gaps:
            points.append(("missing", self.fill or 0.0, self.errors[-1]))
        return points

    @property
    def span(self) -> tuple[Any, Any]:
        """The least and the greatest value that it tells apart."""
        points = self.points()
        return points[0][0], points[-1][0]

    def invert(self) -> dict[float, str]:
        """The criterion's own values at a few utilities; of a curve that turns, only the ends."""
        if not self.is_monotone or {*self.utilities[:: len(self.knots) - 1 or 1]} != {0, 1}:
            ends = {u: plain(value, 6, grouped=True) for value, u in self._worst_and_best()}
            return {utility: text for text, utility, _ in self.off_the_curve()} | ends
        at, digits = np.linspace(0, 1, 5), 2 - int(np.log10(np.ptp(self.knots)))
        values = np.interp(at, self.utilities[:: self._step], self.knots[:: self._step])
        return {float(u): f"{round(v, digits):,.10g}" for u, v in zip(at, values, strict=True)}

    def describe(self) -> str:
        """What is worst and what is best, a line each."""
        worst, best = (v if isinstance(v, str) else plain(v, 6) for v, _ in self._worst_and_best())
        return f"worst: {worst}\nbest: {best}"

    def example(self) -> str | float:
        """A middling value."""
        low, high = self.knots[0], self.knots[-1]
        middle = float(np.clip(float(f"{(low + high) / 2:.3g}"), low, high))
        return float(round(middle)) if self.is_whole else middle

    def improvements(self, cell: pd.Series) -> tuple[list[Any], Floats]:
        """The value of a column of one cell, then ever better round ones; and their utilities."""
        now, is_whole = self.positions(cell)[0], self.is_whole or cell.dtype.kind in "iub"
        # An outlier may stretch the range, so each piece of a curve has steps of its own.
        pieces = pairwise(self.knots if self.is_curved else ())
        grids = [_round_values(low, high, 10, is_whole) for low, high in pieces]
        grids.append(_round_values(self.knots[0], self.knots[-1], 1_000, is_whole))
        values = np.unique(np.concatenate(grids))[:: self._step]
        values = values[~self.are_codes(values)]
        values = np.append(now, values[np.argsort(self._efforts(values, now), kind="stable")])
        utilities = self.at(values)
        is_better = np.append(True, utilities[1:] > np.maximum.accumulate(utilities)[:-1])
        return values[is_better].tolist(), utilities[is_better]

    def noting_steps(self, column: pd.Series) -> Self:
        """With ``is_whole`` as the training column has it."""
        may_be = self.kind == "number" and not np.any(np.mod(self.span, 1))
        is_whole = may_be and not np.any(self.positions(column) % 1 > 0)
        return self.model_copy(update={"is_whole": is_whole})

    def through(self, curve: Curve) -> Self:
        """A straight scale with a curve applied to its utilities."""
        if curve is STRAIGHT:
            return self
        along = curve.knots if self._step == 1 else 1 - curve.knots[::-1]
        knots, first = np.unique(np.interp(along, [0, 1], self.knots), return_index=True)
        update = {
            "knots": tuple(knots.tolist()),
            "utilities": tuple(curve.heights[:: self._step][first].tolist()),
            "fill": None if self.fill is None else float(np.interp(self.fill, *curve)),
            "codes": tuple(c.changed(utility=np.interp(c.utility, *curve)) for c in self.codes),
        }
        return self.model_copy(update=update)

    @property
    def _step(self) -> int:
        return -1 if self.direction == "cost" else 1

    def _efforts(self, values: Floats, now: float) -> Floats:
        """How large a change each value is."""
        has_amount = not (np.isnan(now) or self.are_codes(np.array(now)))
        return np.abs(values - now) if has_amount else self.at(values)

    def _worst_and_best(self) -> list[tuple[Any, float]]:
        points = sorted(self.points()[:: self._step], key=lambda point: point[1])
        return [points[0], points[-1]]

    def at(self, values: Floats) -> Floats:
        """The utilities at these `positions`."""
        if len(self.knots) == 2:  # Several times quicker than interpolating.
            (low, high), (first, last) = self.knots, self.utilities
            utilities = first + (last - first) * np.clip((values - low) / (high - low), 0, 1)
        else:
            utilities = np.interp(values, self.knots, self.utilities)
        for code in self.codes:
            utilities = np.where(values == code.value, code.utility, utilities)
        return np.where(np.isnan(values), np.nan if self.fill is None else self.fill, utilities)


class NumberScale(Scale):
    """Numbers in their own units. One beyond the fitted range counts as its nearer end."""

    kind: Literal["number"] = "number"


class UtilityScale(Scale):
    """Numbers that lie between 0 and 1 already. Any other is refused."""

    kind: Literal["utility"] = "utility"

    def positions(self, column: pd.Series) -> Floats:
        values = as_numbers(column)
        if (outside := (values < -1e-9) | (values > 1 + 1e-9)).any():
            raise InputError(
                f"Without scaling, values must lie between 0 and 1, but {quoted(column.name)} has "
                f"{values[outside][0]:g} in {in_rows(column.index[outside][:1])}. "
                "Use min–max scaling, or rescale the column."
            )
        return np.clip(values, 0, 1)


class LevelScale(Scale):
    """Words in order, from least to most. The knots are their positions, from 0."""

    kind: Literal["levels"] = "levels"
    levels: tuple[str, ...]

    def positions(self, column: pd.Series) -> Floats:
        is_ordered = self.kind == "levels"
        return level_codes(column, self.levels, strict=self.unseen is None, between=is_ordered)

    def apply(self, column: pd.Series) -> Floats:
        places = self.positions(column)
        utilities = self.at(places)
        if (new := np.isnan(places) & column.notna().to_numpy()).any():
            utilities[new] = self.unseen
            levels = listed(distinct_levels(column[new].astype(object)))
            warn(
                f"{quoted(self.name)} counts as average in {in_rows(column.index[new])}, since the "
                f"model has not seen {levels}. Correct any typo; to learn a new level, fit again "
                "with rows that have it.",
                "new_level",
                [self.name],
            )
        return utilities

    def points(self) -> list[tuple[Any, float]]:
        utilities = self.at(np.arange(len(self.levels), dtype=float))
        return list(zip(self.levels, utilities.tolist(), strict=True))

    def invert(self) -> dict[float, str]:
        return {utility: level for level, utility in self.points()}

    def example(self) -> str:
        return self.levels[len(self.levels) // 2]

    def improvements(self, cell: pd.Series) -> tuple[list[Any], Floats]:
        (now,), places = self.positions(cell), np.arange(float(len(self.levels)))
        with collect_warnings():
            values, utilities = [cell.iloc[0]], self.apply(cell).tolist()
        for at in places[np.argsort(self._efforts(places, now), kind="stable")]:
            if (utility := self.at(np.array([at]))[0]) > utilities[-1]:
                values.append(self.levels[int(at)])
                utilities.append(utility)
        return values, np.array(utilities)


class CategoryScale(LevelScale):
    """Words in no order, each with a utility of its own."""

    kind: Literal["categories"] = "categories"  # type: ignore[assignment]

    def _efforts(self, values: Floats, now: float) -> Floats:
        return self.at(values)


class ConstantScale(Scale):
    """A column that was the same in every training row. Whatever it holds has the utility 0."""

    kind: Literal["constant"] = "constant"
    varies = False

    def apply(self, column: pd.Series) -> Floats:
        return np.zeros(len(column))

    def positions(self, column: pd.Series) -> Floats:
        return np.full(len(column), np.nan)

    def invert(self) -> dict[float, str]:
        return {}

    def describe(self) -> str:
        return "has no weight"

    def example(self) -> str | float:
        return self.levels[int(self.knots[0])] if self.levels else self.knots[0]

    def improvements(self, cell: pd.Series) -> tuple[list[Any], Floats]:
        return cell.astype(float if holds_numbers(cell) else object).tolist(), np.zeros(1)

    def through(self, curve: Curve) -> Self:
        return self


#: Every kind, as a saved model tells them apart.
AnyScale: TypeAlias = Annotated[
    NumberScale | UtilityScale | LevelScale | CategoryScale | ConstantScale,
    Field(discriminator="kind"),
]


def _round_values(low: float, high: float, least: int, is_whole: bool) -> Floats:
    """At least so many steps of a power of ten, which cover the range."""
    digits = int(np.ceil(-np.log10((high - low or 1) / least)))
    digits = min(digits, 0) if is_whole else digits
    multiples = np.arange(np.floor(low * 10.0**digits), np.ceil(high * 10.0**digits) + 1)
    return np.asarray(np.round(multiples / 10.0**digits, digits))


def utilities_of(scales: Sequence[Scale], frame: pd.DataFrame) -> Floats:
    """(rows, criteria) utilities of columns in the scales' order."""
    utilities = np.empty((len(scales), len(frame)))
    for out, scale, (_, column) in zip(utilities, scales, frame.items(), strict=True):
        out[:] = scale.apply(column)
    return utilities.T
