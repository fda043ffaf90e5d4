"""From a column of text to numbers, ordered levels or text."""

import difflib
from collections.abc import Mapping
from functools import cached_property

import numpy as np
import pandas as pd

from capacitas._util.arrays import Bools, Floats
from capacitas._util.errors import Ambiguity, InputError, warn
from capacitas._util.wording import counted, in_rows, listed, quoted
from capacitas.tables.missing import always_missing, maybe_missing
from capacitas.tables.numbers import ORDINAL, Readings, is_currency, read_numbers
from capacitas.values.known_scales import known_steps

_MOST_LEVELS = 60


def type_columns(
    cells: pd.DataFrame,
    declared: Mapping[str, pd.CategoricalDtype],
    *,
    decimal: str | None,
    point_is_decimal: bool,
    notes: list[str],
) -> pd.DataFrame:
    """Give each column its type. One column's decimal mark settles another's ``1,234``."""
    if decimal not in (None, ".", ","):
        raise InputError(f"The decimal mark must be '.' or ',', not {decimal!r}.")
    typed: dict[str, pd.Series] = {}
    waiting: list[_Column] = []
    marks: set[str] = set()
    for name, texts in cells.items():
        column = _Column(texts, cells.iloc[:, 0], notes)
        if name in declared:
            typed[column.name] = column.as_declared(declared[column.name])
        elif (levels := column.as_known_scale()) is not None:
            typed[column.name] = levels
        elif not column.is_numeric():
            typed[column.name] = column.as_text()
        else:
            marks |= column.readings.evidence
            if column.readings.ambiguous.any():
                waiting.append(column)
            else:
                typed[column.name] = column.as_numbers(".")
    if "," in marks:
        notes.append("Numbers have a decimal comma.")
    for column in waiting:
        mark = decimal or column.decimal_mark(marks, point_is_decimal)
        typed[column.name] = column.as_numbers(mark)
    return pd.DataFrame({name: typed[name] for name in cells.columns}, copy=False)


class _Column:
    """A column by its distinct texts, so that each is looked at once."""

    def __init__(self, cells: pd.Series, first_cells: pd.Series, notes: list[str]) -> None:
        self._first_cells = first_cells
        self.name, self._rows, self._notes = str(cells.name), cells.index, notes
        self._codes, distinct = pd.factorize(cells)
        self._texts = pd.Series(distinct)
        self._counts = np.bincount(self._codes)
        self._blank = maybe_missing(self._texts)

    @cached_property
    def readings(self) -> Readings:
        return read_numbers(self._texts)

    @cached_property
    def _numbers(self) -> Bools:
        """The texts that count as numbers: ``12 kg`` only if that unit is the column's own."""
        valid, units = self.readings.valid, self.readings.units
        lettered = valid & (units != "").to_numpy() & ~is_currency(units)
        if lettered.any():
            stems = units.str.lower().str.removesuffix("s")
            usual = (stems == stems[lettered].mode()[0]).to_numpy()
            if self._counts[lettered & usual].sum() * 2 > self._counts[valid].sum():
                lettered &= ~usual
        return valid & ~lettered

    def is_numeric(self) -> bool:
        """Whether the column holds numbers, but for missing marks and a few strays."""
        numbers, strays = self._numbers, ~self._numbers & ~self._blank
        good, bad = self._counts[numbers].sum(), self._counts[strays].sum()
        if good == 0:
            return bool(always_missing(self._texts).all())
        if self._is_code():
            return False
        # A word that recurs among a few numbers is a level of its own, not a slip.
        slips = bad <= 1 + good / 20 or (strays.sum() * 2 > bad and bad * 3 <= good)
        return bool(bad < good and (slips or numbers.sum() > 12))

    def _is_code(self) -> bool:
        """Whether these are identifiers that would lose digits as numbers: 007, or very long."""
        if len(self._texts) < len(self._rows) or not self._texts.str.isdigit().all():
            return False
        widths = self._texts.str.len()
        padded = widths.nunique() == 1 and self._texts.str.startswith("00").any()
        return bool(padded or widths.max() > 15)

    def decimal_mark(self, marks_in_file: set[str], point_is_decimal: bool) -> str:
        """How to read this column's ``1,234`` or ``1.234``."""
        readings = self.readings
        example = self._texts[readings.ambiguous].iloc[0]
        has_comma = self._texts[readings.ambiguous].str.contains(",", regex=False)
        if len(readings.evidence) == 1:
            return next(iter(readings.evidence))
        if not readings.evidence and has_comma.nunique() == 1:
            if len(marks_in_file) == 1:
                mark = next(iter(marks_in_file))
            elif (point_is_decimal and not has_comma.any()) or readings.units.str.contains(
                "[$£]"
            ).any():
                mark = "."
            elif (np.abs(readings.point[~readings.ambiguous]) >= 100).any():
                mark = "." if has_comma.any() else ","  # Beside 980, 1,200 is more than 1.2.
            else:
                mark = ""
            if mark and (mark == ",") != has_comma.any():
                self._notes.append(f"In {quoted(self.name)}, {quoted(example)} is in thousands.")
            if mark:
                return mark
        first = int(np.argmax(readings.ambiguous))
        point, comma = (f"{side[first]:.15g}" for side in (readings.point, readings.comma))
        raise Ambiguity(
            f"In column {quoted(self.name)}, {in_rows(self._rows[self._codes == first][:1])}, "
            f"{quoted(example)} may be {point} or {comma}.",
            "decimal",
            {".": f"decimal point: it is {point}", ",": f"decimal comma: it is {comma}"},
        )

    def as_numbers(self, decimal: str) -> pd.Series:
        """Integers if all are whole and present, else floats."""
        self._report_gaps(self._blank)
        self._report_strays(~self._numbers & ~self._blank, "a number")
        if len(self.readings.evidence) > 1:
            warn(f"{quoted(self.name)} mixes decimal points and commas; both were read.")
        values: Floats = np.where(self._numbers, self.readings.values(decimal), np.nan)
        self._report_units(values)
        if (np.abs(values) < 2**53).all() and (values == np.floor(values)).all():
            return pd.Series(values.astype(np.int64)[self._codes], self._rows)
        return pd.Series(values[self._codes], self._rows)

    def as_known_scale(self) -> pd.Series | None:
        """Ordered levels, if a known scale holds them all, or all but one misspelling."""
        if len(self._texts) > _MOST_LEVELS or (self._numbers | self._blank).all():
            return None
        nothing = np.zeros(len(self._texts), dtype=bool)
        empty = (self._texts == "").to_numpy()
        attempts = [
            (empty, nothing),
            (always_missing(self._texts), nothing),
            (self._blank, nothing),
        ]
        attempts.append((self._blank, self._misspelt()))
        for gaps, strays in attempts:
            kept = self._texts[~gaps & ~strays]
            steps = known_steps(kept)
            if steps is not None and (len(set(steps.values())) > 1 or len(self._rows) < 3):
                self._report_gaps(gaps)
                self._report_strays(strays, "one of the column's levels")
                return self._as_levels(kept.map(steps))
        return None

    def _misspelt(self) -> Bools:
        """Texts that occur once and are nearly one that occurs more often."""
        lower = self._texts.str.lower()
        totals = pd.Series(self._counts).groupby(lower).transform("sum")
        usual = [text for text in lower[totals > 1] if len(text) > 2]
        return np.array(
            [
                total == 1
                and known_steps([text, *usual]) is None
                and bool(difflib.get_close_matches(text, usual, cutoff=0.65))
                for text, total in zip(lower, totals, strict=True)
            ]
        )

    def _as_levels(self, steps: pd.Series) -> pd.Series:
        levels = [self._spelling(group.index) for _, group in steps.groupby(steps)]
        codes = steps.reindex(self._texts.index, fill_value=-1).to_numpy()[self._codes]
        return pd.Series(pd.Categorical.from_codes(codes, pd.Index(levels), True), self._rows)

    def as_declared(self, levels: pd.CategoricalDtype) -> pd.Series:
        """The levels that the file itself lists."""
        codes = levels.categories.get_indexer(pd.Index(self._texts))
        self._report_gaps((codes < 0) & self._blank)
        self._report_strays((codes < 0) & ~self._blank, "one of the declared levels")
        steps = known_steps(levels.categories) if levels.ordered else None
        if steps and list(steps.values()) not in (
            sorted(steps.values()),
            sorted(steps.values())[::-1],
        ):
            warn(
                f"The file orders {quoted(self.name)} as {' < '.join(levels.categories)}, which is "
                "not the usual order of those words. It was kept; change it if it is wrong."
            )
        return pd.Series(pd.Categorical.from_codes(codes[self._codes], dtype=levels), self._rows)

    def as_text(self) -> pd.Series:
        """Text, in which categories that differ only in case or spacing are made one."""
        gaps = always_missing(self._texts)
        self._report_gaps(gaps)
        texts = self._texts.mask(gaps)
        if len(texts) <= _MOST_LEVELS:
            keys = texts.str.casefold().str.split().str.join(" ")
            for _, group in texts.groupby(keys):
                if len(group) > 1 and keys.nunique() * 2 <= len(self._rows):
                    texts[group.index] = self._spelling(group.index)
                    self._notes.append(f"In {quoted(self.name)}, {listed(group)} are one value.")
        return pd.Series(texts.array.take(self._codes), self._rows)

    def _spelling(self, variants: pd.Index) -> str:
        """Of several spellings, the commonest; one in lower case wins unless it is far rarer."""
        weights = {i: self._counts[i] * (10 if self._texts[i].islower() else 1) for i in variants}
        return str(self._texts[max(weights, key=weights.__getitem__)])

    def _report_gaps(self, gaps: Bools) -> None:
        if gaps.any() and (marked := gaps & (self._texts != "").to_numpy()).any():
            self._notes.append(
                f"In {quoted(self.name)}, {listed(self._texts[marked])} means missing "
                f"({counted(int(self._counts[marked].sum()), 'cell')})."
            )

    def _report_strays(self, strays: Bools, expected: str) -> None:
        if strays.any():
            firsts = self._first_cells[strays[self._codes]]
            is_named = firsts.name != self.name and firsts.str.contains(r"^\D").all()
            warn(
                f"Column {quoted(self.name)}, {in_rows(firsts.index)}"
                f"{f' ({listed(firsts, quote=False, most=5)})' if is_named else ''}: "
                f"{listed(self._texts[strays])} is not {expected}, and was read as missing. "
                "Correct it in the file."
            )

    def _report_units(self, values: Floats) -> None:
        if (self.readings.units == "").all():
            return
        units = self.readings.units[self._numbers]
        named = units[~units.isin(["", ORDINAL])].drop_duplicates()
        fractions = (units == "").to_numpy() & (np.abs(values[self._numbers] - 0.5) < 0.5)
        if is_currency(named).sum() > 1 or ((named == "%").any() and fractions.any()):
            warn(
                f"{quoted(self.name)} mixes units ({listed(units.replace('', 'none').unique())}), "
                "and nothing was converted. Use one unit for the whole column."
            )
        elif len(named):
            self._notes.append(f"In {quoted(self.name)}, the unit {listed(named)} was dropped.")
