"""How one column of a fitted table was read, so that a later one can be read the same way.

What a cell means never depends on the other rows. Only whether a column is refused does.
"""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any, Literal, Self

import numpy as np
import pandas as pd

from capacitas._util.arrays import Bools, Floats
from capacitas._util.errors import InputError, warn
from capacitas._util.validation import Record
from capacitas._util.wording import in_rows, listed, plain, quoted
from capacitas.values.frames import as_numbers, find_level, holds_numbers, level_codes
from capacitas.values.missing import maybe_missing
from capacitas.values.names import as_text, folded
from capacitas.values.numbers import ORDINAL, read_numbers
from capacitas.values.units import sizes_beside, unit_in_name, unit_key, unit_like
from capacitas.values.vocabulary import NO_AND_YES

# A column is in another unit if most of it lies outside the fitted values and it is this many times
# their size, or if it has many rows and is far more than that.
_MOST_OUTSIDE, _OTHER_UNIT, _MANY_ROWS, _SURELY_OTHER_UNIT = 0.8, 5, 10, 30
_LEAST_ROWS = 3
_FRACTIONS = "shares of 1"
_TRUTHS = {folded(word): float(step) for steps in NO_AND_YES for word, step in steps.items()}
_TRUTHS |= {"no": 0.0, "yes": 1.0, "false": 0.0, "true": 1.0}


class Mismatch(InputError):
    """A later column that cannot mean what the fitted one did. The app asks about it."""

    def __init__(
        self, message: str, column: str = "", kind: Literal["unit", "blank", "set"] = "unit"
    ) -> None:
        super().__init__(message)
        self.column, self.kind = column, kind


class Field(Record):
    """A column of ``levels``, with each one's share of the rows; or of numbers.

    ``units`` are those that its numbers were written with, the commonest first, and ``blanks`` the
    odd texts that were read as missing. Apart from any ``codes``, its numbers run from ``low`` to
    ``high``; those other than 0 are of the ``least`` size or more, and typically of this ``size``.
    What a model of an older format did not keep is None.
    """

    name: str
    levels: tuple[str, ...] | None = None
    shares: tuple[float, ...] | None = None
    units: tuple[str, ...] | None = None
    decimal: str | None = None
    blanks: tuple[str, ...] | None = None
    codes: tuple[float, ...] = ()
    low: float = 0.0
    high: float = 0.0
    median: float | None = None
    least: float = 0.0
    size: float | None = None
    gaps: float | None = None

    @classmethod
    def learned(
        cls,
        cells: pd.Series,
        levels: Sequence[str] | None,
        codes: Sequence[float],
        written: Mapping[str, Any],
    ) -> Self:
        """``written`` is the column's entry in `Table.written`, if it came from a file."""
        known: dict[str, Any] = {name: written.get(name, ()) for name in ("units", "blanks")}
        known |= {"name": str(cells.name), "codes": codes, "gaps": float(cells.isna().mean())}
        if levels is not None:
            places = level_codes(cells, levels, strict=False)
            counts = np.bincount(places[~np.isnan(places)].astype(int), minlength=len(levels))
            return cls(**known, levels=tuple(levels), shares=(counts / len(cells)).tolist())
        values = as_numbers(cells)
        if len(values := values[~np.isnan(values) & ~np.isin(values, codes)]):
            known |= {"low": values.min(), "high": values.max(), "median": np.median(values)}
        if len(sizes := np.abs(values[values != 0])):
            known |= {"least": sizes.min(), "size": np.median(sizes)}
        return cls(**known, decimal=written.get("decimal", "."))

    @property
    def unit(self) -> str | None:
        """That of its numbers, from the cells or the header."""
        return next(iter(self.units or ()), unit_in_name(self.name))

    @property
    def takes_fractions(self) -> bool:
        """Whether a bare 0.95 can only mean 95 %."""
        return self.unit == "%" and self.low > 2

    @property
    def is_yes_or_no(self) -> bool:
        """Whether its numbers are 0 and 1, which a later file may give in words."""
        return (self.low, self.least, self.high) == (0, 1, 1)

    def size_of(self, unit: str) -> float | None:
        """What 1 of a unit comes to in this column; None if that cannot be told."""
        key = unit_key(unit)
        if unit in ("", ORDINAL) or key in map(unit_key, self.units or ()):
            return 1.0
        if unit.startswith("/"):  # Marks out of another number are on another scale.
            return 1.0 if self.unit is None and self.high <= int(unit[1:]) < 2 * self.high else None
        if (fitted_unit := self._unit_beside(unit)) is None:
            return 0.01 if unit == "%" and 0 < self.high <= 1 else 1.0
        return 1.0 if key == unit_key(fitted_unit) else sizes_beside(fitted_unit).get(key)

    def from_texts(
        self, texts: pd.Series, decimal: str | None = None, usual: str = ".", *, as_is: bool = False
    ) -> tuple[Floats, Bools]:
        """The numbers, and which cells hold a text that is no number and no gap.

        ``decimal`` is the user's word on the mark, and ``usual`` the file's own. Taken ``as_is``,
        a number keeps its value whatever its unit.
        """
        which, uniques = pd.factorize(texts)
        distinct = pd.Series(uniques, dtype="str").str.strip()
        has_measures = bool(sizes_beside(self.unit or "")) or self.unit in ("b", "B")
        readings = read_numbers(distinct, has_measures=has_measures)
        evident = next(iter(readings.evidence)) if len(readings.evidence) == 1 else None
        mark = decimal or evident or self.decimal or usual
        values, other = readings.values(mark), readings.values("," if mark == "." else ".")
        if self.is_yes_or_no:
            truths = np.array([_TRUTHS.get(folded(text), np.nan) for text in distinct])
            values = other = np.where(np.isnan(values), truths, values)
        is_blank = maybe_missing(distinct) | distinct.isin(self.blanks or ()).to_numpy()
        values[is_blank] = other[is_blank] = np.nan
        sizes = {} if as_is else self._conversions(readings.units[~np.isnan(values)].unique())
        factors = readings.units.map(sizes).fillna(1).to_numpy(dtype=float)
        values, other = values * factors, other * factors
        if decimal is None and evident is None:
            values = np.where(~self._may_hold(values) & self._may_hold(other), other, values)
        if not as_is and (is_bare := (readings.units == "").to_numpy()).any():
            values[is_bare] = self.as_per_cents(values[is_bare])
        strays = np.isnan(values) & ~is_blank
        return np.append(values, np.nan)[which], np.append(strays, False)[which]

    def read(self, cells: pd.Series, written: Mapping[str, Any]) -> pd.Series:
        """A column of the library's X. ``written`` says how `read_table` read it, if it did."""
        self._refuse_lost(cells, written)
        if self.levels is not None:
            return self.as_levels(cells)
        if not holds_numbers(cells):
            values, strays = self.from_texts(cells.map(as_text, na_action="ignore"))
            # A stray text is refused by its row, further on.
            read = pd.Series(values, cells.index, name=cells.name)
            return read.astype(object).mask(strays, cells) if strays.any() else read
        if units := written.get("units"):
            low, high = written["range"]  # Numbers outside it have been converted by hand.
            if low <= cells.min() and cells.max() <= high:
                return cells * self._conversions(units)[units[0]]
        if self.unit != "%" or "%" in (units or ()):
            return cells
        return pd.Series(self.as_per_cents(as_numbers(cells)), cells.index, name=cells.name)

    def as_per_cents(self, bare: Floats) -> Floats:
        """Numbers that came without a sign: 0.95 is 95 % if that is certain, else refused."""
        is_fraction = (bare > 0) & (bare <= 1)
        if self.unit != "%" or not is_fraction.any():
            return bare
        if self.takes_fractions:
            self._tell(_FRACTIONS)
            return np.where(is_fraction, (100 * bare).round(10), bare)
        if (self.size or 0) >= _OTHER_UNIT and np.nanmax(bare) <= 1 and (bare % 1 > 0).any():
            raise Mismatch(
                f"{quoted(self.name)} was fitted in %, and now has no number above 1. Multiply it "
                "by 100 if these are shares of 1, or else write them with a % sign.",
                self.name,
            )
        return bare

    def as_levels(self, cells: pd.Series) -> pd.Series:
        """With a number in place of a level, such as 250 for ``250 g``, as that level."""
        assert self.levels is not None
        which, values = pd.factorize(cells)
        texts = pd.Series([as_text(value) for value in values], dtype="str")
        keys, are_numbers = set(map(folded, self.levels)), holds_numbers(cells)
        doubted = texts if are_numbers else texts[~texts.map(folded).isin(keys)]
        meant = {text: self._level_of(text, is_number=are_numbers) for text in doubted[:1_000]}
        if all(text == level for text, level in meant.items()):
            return cells
        texts = pd.Series([meant.get(text, text) for text in texts], dtype="str")
        return pd.Series(texts.array.take(which, allow_fill=True), cells.index, name=cells.name)

    def checked(self, cells: pd.Series) -> pd.Series:
        """The cells as they are. Raises `Mismatch` if their size shows another unit."""
        if self.levels is not None or not holds_numbers(cells):
            return cells
        values = as_numbers(cells)
        values = values[:: 1 + len(values) // 2_000]
        values = values[(np.abs(values) > 0) & ~np.isin(values, self.codes)]
        if len(values) < _LEAST_ROWS or not (size := self.size or (self.low + self.high) / 2):
            return cells
        times = max(ratio := abs(float(np.median(np.abs(values))) / size), 1 / ratio)
        outside = (values < self.low) | (values > self.high) | (np.abs(values) < self.least)
        is_far = self.size and len(values) >= _MANY_ROWS and times >= _SURELY_OTHER_UNIT
        if is_far and not outside.any():  # They may be the fitted table's largest, or smallest.
            way = "larger" if ratio > 1 else "smaller"
            text = f"{quoted(self.name)} is typically {times:,.0f} times {way} than it was fitted."
            warn(f"{text} Check its unit.", "other_size", [self.name])
        elif is_far or (outside.mean() > _MOST_OUTSIDE and times >= _OTHER_UNIT):
            raise Mismatch(
                f"{quoted(self.name)} seems to be in another unit: it runs from "
                f"{plain(values.min())} to {plain(values.max())}, and in the fitted table from "
                f"{plain(self.low)} to {plain(self.high)}{f' {self.unit}' if self.unit else ''}. "
                "Convert it, or check its decimal mark. If the values are right, fit again.",
                self.name,
            )
        return cells

    def _may_hold(self, values: Floats) -> Bools:
        sizes, most = np.abs(values), max(abs(self.low), abs(self.high))
        least = self.least or max(self.low, 0)
        return np.asarray(
            (least / 10 <= sizes) & (sizes <= 10 * most) | np.isin(values, self.codes)
        )

    def _unit_beside(self, unit: str) -> str | None:
        return self.unit or unit_like(unit, self.name)

    def _conversions(self, units: Iterable[str]) -> dict[str, float]:
        """The `size_of` each. Raises `Mismatch` for one that has none."""
        sizes, unknown = {}, {}
        for unit in units:
            fitted_unit = self._unit_beside(unit)
            if (size := self.size_of(unit)) is None:
                raise Mismatch(
                    f"{quoted(self.name)} is in {unit}, but the model was fitted on "
                    f"{fitted_unit or 'plain numbers'}. Convert the column to that.",
                    self.name,
                )
            if size != 1:
                self._tell(unit)
            elif fitted_unit is None and unit not in ("", ORDINAL) and self.units is not None:
                unknown[unit_key(unit)] = unit
            sizes[unit] = size
        text = f"{quoted(self.name)} is in {listed(unknown.values(), quote=False)}"
        if len(unknown) > 1:
            raise Mismatch(f"{text}. Convert it all to the unit that was fitted.", self.name)
        if unknown:
            text += ", but was fitted without a unit. Its numbers are taken as they stand."
            warn(text, "other_unit", [self.name])
        return sizes

    def _refuse_lost(self, cells: pd.Series, written: Mapping[str, Any]) -> None:
        """`read_table` goes by the file alone, and may take for a gap what the model can read."""
        if self.blanks is None or not (texts := written.get("lost")) or not cells.hasnans:
            return
        if self.levels is None:
            lost = [text for text in written.get("blanks", ()) if text not in self.blanks]
        else:
            lost = [text for text in texts if find_level(text, self.levels) is not None]
        if lost and not cells.isin(lost).any():
            raise InputError(
                f"In {quoted(self.name)}, {listed(lost)} was read as missing, but means something "
                f"to the model. Read the column as text: read_table(..., text=[{self.name!r}])."
            )

    def _tell(self, unit: str) -> None:
        how = f"from {unit} to {self._unit_beside(unit) or _FRACTIONS}"
        warn(f"Converted {quoted(self.name)} {how}, as it was fitted.", "converted", [self.name])

    def _level_of(self, text: str, *, is_number: bool) -> str | None:
        """None for a gap; the text itself if it is no other spelling of a level."""
        levels, alone = self.levels or (), pd.Series([text], dtype="str")
        if not is_number and find_level(text, levels) is not None:
            return text
        if text in (self.blanks or ()) or (maybe_missing(alone)[0] and folded(text) != "none"):
            return None
        cell, known = read_numbers(alone), read_numbers(pd.Series(levels, dtype="str"))
        if cell.units[0] or not cell.valid[0]:
            return text
        same = [
            level for level, n in zip(levels, known.values("."), strict=True) if n == cell.point[0]
        ]
        if len(same) > 1 and is_number:
            raise InputError(
                f"In {quoted(self.name)}, the number {text} may be {listed(same)}. Read the column "
                f"as text: read_table(..., text=[{self.name!r}])."
            )
        # 1.10 is not 1.1 among levels that keep their zeros.
        printed = [as_text(number) for number in known.point[known.valid]]
        is_bare = text == as_text(cell.point[0]) or set(printed) <= set(levels)
        return same[0] if len(same) == 1 and is_bare else text


def warn_of_strays(
    texts: pd.Series,
    expected: str = "a number",
    row_names: pd.Series | None = None,
    counts: str = "was read",
) -> None:
    """That these cells of a file are not what is ``expected``, and count as missing."""
    named = "" if row_names is None else f" ({listed(row_names, quote=False, most=5)})"
    warn(
        f"Column {quoted(texts.name)}, {in_rows(texts.index)}{named}: {listed(texts.unique())} is "
        f"not {expected}, and {counts} as missing. Correct it in the file.",
        "stray_text",
        [texts.name],
    )
