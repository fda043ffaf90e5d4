"""From a column of text to numbers, ordered levels or text."""

import difflib
import re
from functools import cached_property

import numpy as np
import pandas as pd

from capacitas._util.arrays import Bools, Floats, Ints
from capacitas._util.errors import Finding, InputError, warn
from capacitas._util.wording import counted, listed, quoted
from capacitas.roles.columns import MOST_LEVELS
from capacitas.roles.grade import is_called_grade
from capacitas.roles.names import is_called
from capacitas.tables.decimals import decimal_mark
from capacitas.tables.grid import Grid
from capacitas.tables.plain_numbers import PLAIN, REPRINTED, plain_numbers, reprinted
from capacitas.values.fields import warn_of_strays
from capacitas.values.known_scales import are_verdicts, known_steps
from capacitas.values.missing import UNANSWERED, always_missing, maybe_missing
from capacitas.values.names import folded
from capacitas.values.numbers import (
    DURATION,
    ORDINAL,
    Readings,
    is_currency,
    lists_codes,
    read_numbers,
)

_MOST_STEPS = 60
_SAMPLE_ROWS = 5_000


def type_columns(
    cells: pd.DataFrame, grid: Grid, decimal: str | None, notes: list[str], *, keep_texts: bool
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Each column with its type, and the texts of cells that no longer print as typed.

    ``cells`` are the body of the ``grid``. Of plain numbers, those texts are only kept on request.
    """
    if decimal not in (None, ".", ","):
        raise InputError(f"The decimal mark must be '.' or ',', not {decimal!r}.")
    typed: dict[str, pd.Series] = {}
    columns: list[_Column] = []
    texts: dict[str, pd.Series] = {}
    marks: set[str] = set()
    declared = grid.levels
    for name in cells.columns:
        written = cells[name]
        if name not in declared and (plain := plain_numbers(written, marks)) is not None:
            typed[name] = pd.Series(whole_if_possible(plain), cells.index, copy=False)
            may_differ = keep_texts and typed[name].dtype.kind == "f"
            if may_differ and (differing := reprinted(written, plain)) is not None:
                texts[name] = differing
            continue
        if name not in declared and _is_free_text(written):
            typed[name] = _as_free_text(written, texts, notes)
            continue
        columns.append(column := _Column(name, cells, notes))
        if name in declared:
            typed[name] = column.as_declared(declared[name])
        elif decimal != "," and column.lists_codes():
            typed[name] = column.as_text()
        elif (levels := column.as_known_scale()) is not None:
            typed[name] = levels
        elif not column.is_numeric():
            typed[name] = column.as_text()
        else:
            marks |= column.readings.evidence
    if "," in marks:
        notes.append("Numbers have a decimal comma.")
    for column in columns:
        if column.name not in typed:
            mark = decimal or column.decimal_mark(marks, grid.point_is_decimal)
            typed[column.name] = column.as_numbers(mark)
        if (changed := column.differs_from(typed[column.name])).any():
            texts[column.name] = cells[column.name].where(changed)
    frame = pd.DataFrame({name: typed[name] for name in cells.columns}, copy=False)
    return frame, pd.DataFrame(texts, cells.index, copy=False)


def _is_free_text(cells: pd.Series) -> bool:
    """Whether rows from all over a long column show that it holds neither numbers nor levels."""
    if len(cells) < 10 * _SAMPLE_ROWS:
        return False
    sample = cells.iloc[np.linspace(0, len(cells) - 1, _SAMPLE_ROWS).astype(int)].drop_duplicates()
    return len(sample) > _SAMPLE_ROWS / 2 and read_numbers(sample).valid.mean() < 0.1


def _as_free_text(cells: pd.Series, texts: dict[str, pd.Series], notes: list[str]) -> pd.Series:
    """As `_Column.as_text`. It adds the marks for missing cells to the ``texts``."""
    gaps, name = always_missing(cells), str(cells.name)
    if gaps.any() and (marked := gaps & (cells != "").to_numpy()).any():
        notes.append(_gaps_note(name, cells[marked].drop_duplicates(), int(marked.sum())))
        texts[name] = cells.where(marked)
    return cells.mask(gaps) if gaps.any() else cells


def _gaps_note(name: str, marks: pd.Series, count: int) -> str:
    return f"In {quoted(name)}, {listed(marks)} means missing ({counted(count, 'cell')})."


def whole_if_possible(values: Floats) -> np.ndarray:
    """As integers, if all are whole and present."""
    tests = ((np.abs(part) < 2**53) & (part == np.floor(part)) for part in (values[:100], values))
    return np.require(values, np.int64 if all(map(np.all, tests)) else float, "W")


class _Column:
    """A column by its distinct texts, so that each is looked at once."""

    def __init__(self, name: str, table: pd.DataFrame, notes: list[str]) -> None:
        self.name, self._table, self._rows, self._notes = name, table, table.index, notes
        self._codes, distinct = pd.factorize(table[name])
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
        lettered = valid & ~units.isin(["", ORDINAL]).to_numpy() & ~is_currency(units)
        if lettered.any():
            stems = units.str.lower().str.removesuffix("s")
            usual = (stems == stems[lettered].mode()[0]).to_numpy()
            is_usual = self._counts[lettered & usual].sum() * 2 > self._counts[valid].sum()
            if is_usual or self._durations[usual & lettered].any():
                lettered &= ~usual
        return valid & ~lettered

    def is_numeric(self) -> bool:
        """Whether the column holds numbers, but for missing marks and a few strays."""
        numbers, strays = self._numbers, ~self._numbers & ~self._blank
        good, bad = self._counts[numbers].sum(), self._counts[strays].sum()
        if good == 0:
            return bool(always_missing(self._texts).all())
        if self._is_code() or self._are_fractions() or self._are_times_of_day():
            return False
        # A word that recurs among a few numbers is a level of its own, not a slip.
        slips = bad <= 1 + good / 20 or (strays.sum() * 2 > bad and bad * 3 <= good)
        return bool(bad < good and (slips or numbers.sum() > 12))

    def _are_fractions(self) -> bool:
        """Whether the likes of ``1/2`` and ``3/4`` have no one denominator, but for a slip."""
        units = self.readings.units
        if not (is_mark := units.str.startswith("/").to_numpy()).any():
            return False
        sizes = pd.Series(self._counts[is_mark]).groupby(units[is_mark].to_numpy()).sum()
        is_alike = is_mark | (self._texts.str.contains("/").to_numpy() & ~self._blank)
        return bool(sizes.max() < 0.9 * self._counts[is_alike].sum())

    @cached_property
    def _durations(self) -> Bools:
        return np.asarray(self._texts.str.fullmatch(DURATION.pattern))

    def _are_times_of_day(self) -> bool:
        """Whether the likes of ``9:30`` are by day, under a name such as start or arrival."""
        if not (is_called(self.name, "clock") and self._durations.any()):
            return False
        hours = self.readings.point[self._durations]
        return bool(hours.max() <= 24 and np.median(hours) >= 6)

    def _is_code(self) -> bool:
        """Whether these are identifiers that would lose digits as numbers: 007, or very long."""
        texts = self._texts[~self._blank]
        if not texts.str.isdigit().all():
            return False
        widths, is_distinct = texts.str.len(), self._counts[~self._blank].max() == 1
        padded = widths.nunique() == 1 and texts.str.startswith("00").any()
        return bool((padded and is_distinct) or widths.max() > 15)

    def lists_codes(self) -> bool:
        """Whether cells such as ``1,3`` are the codes of several answers."""
        given = ~self._blank & (self._texts != UNANSWERED).to_numpy()
        texts = self._texts[given]
        are_codes = lists_codes(texts, self._counts[given])
        if are_codes and self.readings.valid[given].all():
            self._notes.append(
                f"In {quoted(self.name)}, the likes of {quoted(max(texts, key=len))} were read as "
                "lists of codes. If they are numbers, name the decimal mark (--decimal)."
            )
        return are_codes

    def decimal_mark(self, marks_in_file: set[str], point_is_decimal: bool) -> str:
        """How to read this column's ``1,234`` or ``1.234``."""
        if not self.readings.ambiguous.any():
            return "."
        texts = self._texts.set_axis(self._rows[self._first_rows]).rename(self.name)
        return decimal_mark(texts, self.readings, marks_in_file, point_is_decimal, self._notes)

    @cached_property
    def _first_rows(self) -> Ints:
        # Codes are numbered as they first occur.
        return np.searchsorted(np.maximum.accumulate(self._codes), np.arange(len(self._texts)))

    def differs_from(self, typed: pd.Series) -> Bools:
        """Which cells' values do not print as their texts."""
        if typed.dtype.kind in "if":
            same = self._texts.str.fullmatch(PLAIN) & ~self._texts.str.contains(REPRINTED)
            same &= self.readings.point == typed.to_numpy()[self._first_rows]
        else:
            same = self._texts == typed.iloc[self._first_rows].astype("str").to_numpy()
        return np.asarray(~same & (self._texts != ""))[self._codes]

    def as_numbers(self, decimal: str) -> pd.Series:
        """Integers if all are whole and present, else floats."""
        values: Floats = np.where(self._numbers, self.readings.values(decimal), np.nan)
        strays = ~self._numbers & ~self._blank
        for code in np.flatnonzero(strays)[:_MOST_STEPS]:
            if (place := self._shared_place(code)) is not None:
                values[code], strays[code] = place, False
        self._report_gaps(self._blank)
        self._report_strays(strays, "a number")
        if len(self.readings.evidence) > 1:
            warn(
                f"{quoted(self.name)} mixes decimal points and commas; both were read.",
                "decimal_mark",
                [self.name],
            )
        self._report_units(values)
        return pd.Series(whole_if_possible(values)[self._codes], self._rows)

    def _shared_place(self, code: int) -> int | None:
        """The 2 of a ``2-4`` that stands three times in its row, as three labels' tie does."""
        if not (match := re.fullmatch(r"(\d\d?) ?[-–] ?(\d\d?)", text := self._texts[code])):
            return None
        sharing = (self._table.iloc[self._first_rows[code]] == text).sum()
        return int(match[1]) if sharing == int(match[2]) - int(match[1]) + 1 > 1 else None

    def as_known_scale(self) -> pd.Series | None:
        """Ordered levels, if a known scale holds them all, or all but one misspelling."""
        if len(self._texts) > _MOST_STEPS or (self._numbers | self._blank).all():
            return None
        nothing = np.zeros(len(self._texts), dtype=bool)
        for gaps, strays in (
            ((self._texts == "").to_numpy(), nothing),
            (always_missing(self._texts), nothing),
            (self._blank, nothing),
            (self._blank, self._misspelt()),
        ):
            kept = self._texts[~gaps & ~strays]
            steps = known_steps(kept.tolist())
            if steps is not None and (len(set(steps.values())) > 1 or len(self._rows) < 3):
                self._report_gaps(gaps)
                self._report_strays(strays, "one of the column's levels")
                return self._as_levels(kept.map(steps))
        return None

    def _misspelt(self) -> Bools:
        """Texts that occur once and are nearly one that occurs more often."""
        lower = np.array([text.lower() for text in self._texts.tolist()], dtype=object)
        totals = (lower[:, None] == lower) @ self._counts
        usual = [text for text in lower[totals > 1] if len(text) > 2]
        return np.array(
            [
                total == 1
                and bool(difflib.get_close_matches(text, usual, cutoff=0.65))
                and known_steps([text, *usual]) is None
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
        declared = pd.Categorical.from_codes(codes[self._codes], dtype=levels)
        return pd.Series(self._in_true_order(declared) if levels.ordered else declared, self._rows)

    def _in_true_order(self, declared: pd.Categorical) -> pd.Categorical:
        """A criterion may be listed from its worst, such as high to low. A class is in no order."""
        levels, name = list(declared.categories), quoted(self.name)
        is_class = self.name == self._table.columns[-1] or is_called_grade(self.name)
        numbers = read_numbers(pd.Series(levels, dtype="str")).point
        by_number = dict(zip(levels, numbers, strict=True))
        steps = known_steps(levels) if np.isnan(numbers).any() else by_number
        usual = levels if steps is None else sorted(levels, key=steps.__getitem__)
        if usual != levels and (is_class or are_verdicts(levels)):
            self._notes.append(f"{name} is ordered by its meaning: {' < '.join(usual)}.")
            return declared.reorder_categories(usual)
        if levels not in (usual, usual[::-1]) or (steps is None and is_class):
            warn(
                f"The file lists {name} as {' < '.join(levels)}, which may not be their true "
                "order. It was kept; change it if it is wrong.",
                "declared_order",
                [self.name],
            )
        return declared

    def as_text(self) -> pd.Series:
        """Text, in which categories that differ only in case, spacing or a full stop are one."""
        gaps = always_missing(self._texts)
        self._report_gaps(gaps)
        texts = self._texts.mask(gaps)
        if len(texts) <= 2 * MOST_LEVELS:
            keys = texts.map(folded, na_action="ignore")
            are_categories = keys.nunique() * 2 <= len(self._rows)
            is_variant = keys.duplicated(keep=False).to_numpy() & ~gaps & are_categories
            for _, group in texts[is_variant].groupby(keys) if is_variant.any() else ():
                texts[group.index] = self._spelling(group.index)
                self._notes.append(f"In {quoted(self.name)}, {listed(group)} are one value.")
        return pd.Series(texts.array.take(self._codes), self._rows)

    def _spelling(self, variants: pd.Index) -> str:
        """Of several spellings, the commonest; one in lower case wins unless it is far rarer."""
        weights = {i: self._counts[i] * (10 if self._texts[i].islower() else 1) for i in variants}
        return str(self._texts[max(weights, key=weights.__getitem__)])

    def _report_gaps(self, gaps: Bools) -> None:
        if (marked := gaps & (self._texts != "").to_numpy()).any():
            count = int(self._counts[marked].sum())
            self._notes.append(_gaps_note(self.name, self._texts[marked], count))

    def _report_strays(self, strays: Bools, expected: str) -> None:
        if strays.any():
            rows = self._table[strays[self._codes]]
            firsts = rows.iloc[:, 0]
            is_named = firsts.name != self.name and firsts.str.contains(r"^\D").all()
            warn_of_strays(
                rows[self.name],
                expected,
                firsts if is_named else None,
                "counts, unless the column is made a category,",
            )

    def _report_units(self, values: Floats) -> None:
        if times := self.readings.times:
            self._notes.append(f"In {quoted(self.name)}, {listed(times)} were multiplied out.")
        if (self.readings.units == "").all():
            return
        units = self.readings.units[self._numbers]
        named = units[~units.isin(["", ORDINAL])].drop_duplicates()
        fractions = (units == "").to_numpy() & (np.abs(values[self._numbers] - 0.5) < 0.5)
        if is_currency(named).sum() > 1 or ((named == "%").any() and fractions.any()):
            warn(
                f"{quoted(self.name)} mixes units ({listed(units.replace('', 'none').unique())}), "
                "and nothing was converted. Use one unit for the whole column.",
                "mixed_units",
                [self.name],
            )
        elif len(named):
            text = f"In {quoted(self.name)}, the unit {listed(named)} was dropped."
            if named.iloc[0].startswith("/"):
                text = f"{quoted(self.name)} was read as marks out of {named.iloc[0][1:]}."
            elif len(timed := np.flatnonzero(self._durations & self._numbers)):
                example = f"{quoted(self._texts[timed[0]])} is {values[timed[0]]:.4g}"
                text = f"{quoted(self.name)} was read as hours: {example}."
            self._notes.append(Finding(text, "reading", [self.name]))
