"""What a table's rows are, and which of its columns must not be learned from."""

from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
import pandas as pd

from capacitas._util.arrays import Floats, Ints
from capacitas._util.errors import Finding
from capacitas._util.wording import counted, listed, plain, quoted
from capacitas.roles import units
from capacitas.roles.afterwards import AFTERWARDS, FROM_GRADE, gives_grade_away, leak_of
from capacitas.roles.codes import holds_codes
from capacitas.roles.columns import DATES, IDENTIFIER, MOST_LEVELS, is_identifier
from capacitas.roles.tally import Grades, Tally
from capacitas.roles.time import guess_time, holds_dates
from capacitas.values.frames import filled_down, holds_numbers, key_numbers

_MOST_ROWS = 20_000
# Codes with fewer rows each than this, on average, cannot be learned as categories.
_ROWS_A_LEVEL = 2
#: What becomes of a special code.
AS_LEVELS, AS_MISSING = "gets a utility of its own", "counts as missing"
#: Beside the role of a person, what tells one from a judge.
CHOSE = "who chose"
OF_SET = "the same throughout each set"
_MANY_CODES = "a column of codes, too many to learn from"
_REASONS = {
    IDENTIFIER: ("identifier", ""),
    DATES: ("dates", ""),
    OF_SET: ("constant_in_sets", ""),
    AFTERWARDS: ("known_afterwards", ": whether it is filled in gives the grade away"),
    FROM_GRADE: ("made_from_grade", ", or the grade from it: it sorts the grades by itself"),
}


class Guess(NamedTuple):
    """A column's role. One that is "ignored" has a reason."""

    role: str
    reason: str = ""


@dataclass(frozen=True)
class Roles:
    """The ``guesses`` for the columns that are no plain criteria or features.

    ``marks`` are those whose values together tell a unit that recurs, where it has no id.
    """

    guesses: Mapping[str, Guess] = field(default_factory=dict)
    marks: tuple[str, ...] = ()

    def having(self, *roles: str) -> list[str]:
        """The columns with one of these roles."""
        return [name for name, guess in self.guesses.items() if guess.role in roles]

    def groups_in(self, frame: pd.DataFrame) -> pd.Series | None:
        """Each row's unit, if one recurs."""
        if self.marks:
            return pd.Series(units.unit_numbers(frame[list(self.marks)]), frame.index)
        return next((frame[name] for name in self.having("group")), None)

    def findings(self, frame: pd.DataFrame) -> Iterator[Finding]:
        """Each guess in words, without how to undo it: that differs from place to place."""
        if (groups := self.groups_in(frame)) is not None:
            yield self._on_units(groups)
        for name in self.having("person"):
            count = f"{key_numbers(frame[name]).max() + 1:,}"
            if self.guesses[name].reason == CHOSE:
                text = f"{quoted(name)} tells who chose. Each of the {count} is held out whole."
                yield Finding(text, "person", [name])
                continue
            text = (
                f"{quoted(name)} tells who judged, and is no criterion. The rows are the sheets of "
                f"{count} judges, whose habits are allowed for."
            )
            yield Finding(text, "panel", [name])
        if names := self.having("trait"):
            text = "What describes who chose is no criterion, but may shift tastes"
            yield Finding(f"{text}: {listed(names, most=20)}.", "trait", names)
        for name in self.having("time"):
            text = (
                f"{quoted(name)} is the time: rows are compared with those of their own period, "
                "accuracy is measured on later rows, and chances are those of the last period."
            )
            if holds_numbers(frame[name]):
                text += " If it describes the option, as a year of make does, it is a criterion."
            yield Finding(text, "time", [name])
        for name in self.having("category"):
            text = f"The numbers in {quoted(name)} are taken for codes, and so for categories."
            yield Finding(text, "category", [name])
        reasons = {name: self.guesses[name].reason for name in self.having("ignored")}
        for reason in dict.fromkeys(filter(None, reasons.values())):
            names = [name for name, given in reasons.items() if given == reason]
            code, why = _REASONS.get(reason, ("left_out", ""))
            for some in [[name] for name in names] if why else [names]:
                which = "which" if len(some) == 1 else "each of which"
                text = f"Left out {listed(some, most=20)}, {which} is {reason}{why}."
                yield Finding(text, code, some)

    def _on_units(self, groups: pd.Series) -> Finding:
        count, names = key_numbers(groups).max() + 1, self.marks or self.having("group")
        if self.marks:
            same = "the same" if len(names) == 1 else "exactly the same"
            how = f"Rows with {same} {listed(names, most=4)} are taken for one unit, of {count:,}"
        else:
            noun = units.unit_noun(names[0]) or "units"
            how = f"{quoted(names[0])} tells {count:,} {noun} apart, and is no criterion"
        rows = f"about {counted(max(round(filled_down(groups).count() / count), 2), 'row')} each"
        text = f"{how}. They have {rows}, which count together and are held out together."
        return Finding(text, "unit", names)


def codes_finding(name: str, codes: Collection[float], fate: str = AS_LEVELS) -> Finding:
    """That a column has these special codes, each of which meets this fate."""
    which = listed([plain(code) for code in codes], quote=False)
    each = "" if len(codes) == 1 else "each of "
    text = f"In {quoted(name)}, {each}{which} is taken for a code, not an amount, and {fate}."
    return Finding(text, "special_codes", [name])


def giveaway_finding(name: str) -> Finding:
    """That a criterion is among the `giveaways`."""
    text = (
        f"{quoted(name)} gives the grade away: it sorts the grades by itself. It was likely made "
        "from the grade, or the grade from it; if so, leave it out."
    )
    return Finding(text, "made_from_grade", [name])


def guess_roles(
    frame: pd.DataFrame,
    merit: Floats | None,
    kept: Collection[str] = (),
    *,
    sets: Ints | None = None,
    finds_unit: bool = True,
    finds_time: bool = True,
    of_people: bool = False,
    are_named: bool = True,
) -> Roles:
    """For the columns that might be learned from. Those that are ``kept`` will be, in any case.

    ``merit`` rises with each row's grade, if rows have one, and ``sets`` number any choice sets.
    The columns of an array, which have no names, are taken for no times or ids.
    """
    columns, grades = [Tally.of(cells) for _, cells in frame.items()], Grades.of(merit)
    free = [column for column in columns if column.name not in kept and are_named]
    guesses = {column.name: Guess("ignored", DATES) for column in free if holds_dates(column)}
    if finds_time and (time := guess_time(_of_sets(free, sets))) is not None:
        guesses[time] = Guess("time")
    free = [column for column in free if column.name not in guesses]
    by_row = grades if sets is None else None
    seeks_traits = finds_unit and sets is None
    ids = [
        column
        for column in _of_sets(free, sets)
        if units.is_id(column, by_row, of_people=of_people)
        or (seeks_traits and units.has_traits(column, columns))
    ]
    recurring = [c for c in ids if sets is None or len(c.values) <= sets.max()]  # Over sets.
    unit, marks = units.choose_unit(recurring, by_row) if finds_unit else None, []
    if seeks_traits and unit is None:
        rest = [column for column in columns if column.name not in guesses and column not in ids]
        marks = units.shared_columns(rest, grades)
        unit = _id_among(marks, free)
    for column in free:
        if column.name == unit:
            guesses[column.name] = Guess("group")
        elif is_identifier(column.cells) or (
            column in ids and (column.is_number or not _are_few(column))
        ):
            guesses[column.name] = Guess("ignored", IDENTIFIER)
        elif holds_codes(column.cells):
            guesses[column.name] = (
                Guess("category") if _are_few(column) else Guess("ignored", _MANY_CODES)
            )
    if unit is not None or (len(marks) == 1 and marks[0].name in guesses):
        marks = []  # Codes that act as keys are categories.
    if grades is not None:
        usable = [c for c in columns if guesses.get(c.name, Guess("category")).role == "category"]
        leaks = {c.name: leak_of(c, usable, grades) for c in usable if c.name not in kept}
        if sum(map(bool, leaks.values())) < len(usable):  # Something must be left to learn from.
            guesses |= {name: Guess("ignored", reason) for name, reason in leaks.items() if reason}
    in_order = {c.name: guesses[c.name] for c in columns if c.name in guesses}
    return Roles(in_order, tuple(mark.name for mark in marks))


def giveaways(frame: pd.DataFrame, merit: Floats) -> list[str]:
    """The columns that are the grade in another form, or what the grade was cut from."""
    rows = slice(None, None, 1 + len(frame) // _MOST_ROWS)
    if (grades := Grades.of(merit[rows])) is None:
        return []
    columns = (Tally.of(cells) for _, cells in frame.iloc[rows].items())
    return [column.name for column in columns if gives_grade_away(column, grades)]


def _of_sets(columns: list[Tally], sets: Ints | None) -> list[Tally]:
    """Among choices, a time or who chose is the same throughout a set."""
    if sets is None:
        return columns
    first = np.unique(sets, return_index=True)[1][sets]
    return [c for c in columns if ((c.places == c.places[first]) | ~c.known).all()]


def _are_few(column: Tally) -> bool:
    return len(column.values) <= MOST_LEVELS and bool(column.sizes.mean() >= _ROWS_A_LEVEL)


def _id_among(marks: list[Tally], free: list[Tally]) -> str | None:
    """A text or a serial number that alone tells the same units as all the marks."""
    if not marks:
        return None
    count = units.unit_numbers(pd.DataFrame({m.name: m.cells for m in marks})).max() + 1
    for mark in (mark for mark in marks if mark in free and len(mark.values) >= 0.95 * count):
        if not mark.is_ordered or (units.are_serial(mark) and not holds_codes(mark.cells)):
            return mark.name
    return None
