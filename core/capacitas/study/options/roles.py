"""Each column's role in a table of options: what the user has said, and guesses for the rest."""

from collections.abc import Collection, Mapping, Sequence

import numpy as np
import pandas as pd

from capacitas.choquet.fitting.reading import with_blanks_unchosen
from capacitas.roles.choosers import roles_beside
from capacitas.roles.codes import are_typed_as_codes
from capacitas.roles.columns import IDENTIFIER, guess_name, is_ordered, reason_to_ignore
from capacitas.roles.grade import guess_grade, holds_places, is_called_grade
from capacitas.roles.guess import CHOSE, Guess, Roles, guess_roles
from capacitas.roles.names import is_called
from capacitas.roles.panel import OF_ENTRY, TOTAL, guess_overall, guess_panel, roles_in_panel
from capacitas.roles.sets import guess_sets, is_called_chosen, numbers_of, set_keys
from capacitas.roles.tally import Tally
from capacitas.study.contract import ColumnView
from capacitas.study.options.columns import CRITERIA, Choice, Role
from capacitas.tables.reader import Table
from capacitas.values.frames import holds_numbers, level_codes
from capacitas.values.ticks import LIST, kind_of


def column_roles(
    table: Table,
    choices: Mapping[str, Choice],
    *,
    graded: bool = True,
    automatic: bool = False,
    independent: bool = False,
) -> Roles:
    """For every column. No unit is looked for among rows that are said to be ``independent``."""
    frame, records = table.frame, table.records
    said: dict[str, Role] = {name: c.role for name, c in choices.items() if c.role is not None}
    if not graded:
        named = [name for name in frame.columns if name not in said and is_called_grade(name)]
        named = named if len(named) < sum(is_ordered(cells) for _, cells in frame.items()) else []
        needless = [
            name for name in said if said[name] in ("grade", "set", "trait", "time", "weight")
        ]
        said |= dict.fromkeys([*named, *needless], "ignored")
    roles = {name: Guess(role) for name, role in said.items()}
    if graded:
        roles |= _of_sets(frame, said, records)

    def having(role: str) -> str | None:
        return next((name for name, guess in roles.items() if guess.role == role), None)

    def unsettled() -> list[str]:
        return [name for name in frame.columns if name not in roles and name not in records]

    def name_the_rows() -> None:
        free = [n for n in frame.columns if n not in roles and records.get(n) in (None, IDENTIFIER)]
        if having("name") is None and (name := guess_name(frame[free])) is not None:
            roles[name] = Guess("name")

    panel = None if independent or having("set") else _panel(table, unsettled(), said)
    if panel:
        roles |= {str(panel[0].name): Guess("group"), str(panel[1].name): Guess("person")}
    else:
        name_the_rows()
    if graded and having("grade") is None:
        grade = (panel and guess_overall(frame[unsettled()])) or guess_grade(frame, unsettled())
        roles |= {} if grade is None else {grade: Guess("grade")}
    if panel:
        for name, guess in roles_in_panel(frame[unsettled()], *panel).items():
            is_spare = guess.role == "name" and (having("name") or not _are_codes(panel[0]))
            roles[name] = Guess("ignored", OF_ENTRY) if is_spare else guess
    plain = {
        name: Guess("ignored", reason) if reason else Guess("criterion")
        for name in frame.columns
        if name not in roles
        for reason in [records.get(name) or reason_to_ignore(frame[name], as_it_comes=automatic)]
    }
    structure = Roles()
    if graded and (grade := having("grade")) is not None:
        kept = {name for name in said if said[name] in CRITERIA} | table.directions.keys()
        kept |= {name for name, choice in choices.items() if choice.direction or choice.levels}
        others = [
            name
            for name, guess in (roles | plain).items()
            if guess.role in (*CRITERIA, "name")
            or (
                guess.role == "ignored"
                and guess.reason
                and not (panel and name in roles)
                and records.get(name) in (None, IDENTIFIER)
            )
        ]
        sets = having("set") and set_keys(
            frame, str(having("set")), having("person") or having("group")
        )
        structure = guess_roles(
            frame[[name for name in frame.columns if name in others]],
            _merit(frame[grade], choices.get(grade, Choice()), has_sets=sets is not None),
            kept,
            sets=numbers_of(sets) if isinstance(sets, pd.DataFrame) else None,
            finds_unit=not (independent or having("group") or sets is not None),
            finds_time=having("time") is None and not panel,
        )
    marks, guesses = structure.marks, dict[str, Guess]()
    for name in plain.keys() & set(table.texts.columns) if graded else ():
        is_open = plain[name].role == "criterion" and name not in table.directions
        if is_open and are_typed_as_codes(table.texts[name], frame[name]):
            guesses[name] = Guess("category")
    for name, guess in structure.guesses.items():
        if name in said:  # It names the rows, and can tell their units all the same.
            marks += (name,) if guess.role == "group" else ()
        elif guess.role in ("group", "time") or name in plain:
            guesses[name] = guess
    for name in plain.keys() | {name for name in said if said[name] == "criterion"}:
        is_whole = name in said or choices.get(name, Choice()).levels
        if (
            name not in guesses
            and name not in records
            and (kind := kind_of(frame[name]))
            and not (kind == LIST and is_whole)
        ):
            (roles if name in said else guesses)[name] = Guess("criterion", kind)
    if not any(guess.role in CRITERIA for guess in (roles | plain | guesses).values()):
        marks, guesses = (), {}
    roles |= {name: guess for name, guess in guesses.items() if guess.reason != IDENTIFIER}
    if having("group") is None:  # Else that names the rows.
        name_the_rows()
    whole = plain | guesses | roles
    return Roles({name: whole[name] for name in frame.columns}, marks)


def name_column(views: Sequence[ColumnView], *, graded: bool) -> str | None:
    """The column that names the rows, or else their units."""
    named = {view.role: view.name for view in reversed(views)}
    has_units = (graded or "person" in named) and "set" not in named
    return named.get("name", named.get("group") if has_units else None)


def lacks_overall(table: Table) -> bool:
    """Whether a table is a panel's sheets, with marks and no overall grade."""
    free = [name for name in table.frame.columns if name not in table.records]
    if (panel := _panel(table, free, {})) is None:
        return False
    rest = table.frame[[name for name in free if name not in (panel[0].name, panel[1].name)]]
    others = roles_in_panel(rest, *panel)
    # Where judges give only a grade, it may be learned from what describes the entries.
    kept = [name for name in rest if name not in others or others[name].reason == TOTAL]
    return guess_overall(rest[kept]) is None


def _panel(
    table: Table, free: list[str], said: Mapping[str, Role]
) -> tuple[pd.Series, pd.Series] | None:
    """The column that is said to name the rows may be that of the entries."""
    named, frame = {role: name for name, role in said.items()}, table.frame
    entry, person = (frame[named[role]] if role in named else None for role in ("group", "person"))
    free = [*(name for name in said if said[name] == "name"), *free]
    # A form's own column may tell who judged, but not in place of one that was turned down.
    addresses = [name for name in frame.columns if name not in said and "mail" in name.lower()]
    free = [name for name in free if name not in addresses]
    free += [] if any(is_called(name, "judge") for name in said) else addresses
    return guess_panel(frame[free], entry, person)


def _are_codes(cells: pd.Series) -> bool:
    """Such as 17 and P-017, which a reader would rather have a title for."""
    return holds_numbers(cells) or bool(cells.dropna().astype("str").str.fullmatch(r"\S*\d").all())


def _merit(grades: pd.Series, choice: Choice, *, has_sets: bool) -> np.ndarray:
    """In their order as far as that is known. Which end is best does not matter here."""
    if choice.levels:
        return level_codes(grades, choice.levels, strict=False)
    tally = Tally.of(with_blanks_unchosen(grades) if has_sets else grades)
    return np.where(tally.known, tally.places, np.nan)


def _of_sets(
    frame: pd.DataFrame, said: Mapping[str, Role], records: Collection[str]
) -> dict[str, Guess]:
    """The roles that follow from choice sets. Giving their column another role turns them off."""
    named, guessed = {role: name for name, role in said.items()}, dict[str, Guess]()
    free = [name for name in frame.columns if name not in said]
    called = [*filter(is_called_chosen, free), *(n for n in free if holds_places(frame[n]))]
    if "set" not in named:
        is_told = any(map(is_called_chosen, called)) or "grade" in named
        last = () if is_told else filter(None, [guess_grade(frame, free), *free[-1:]])
        flags = [named["grade"]] if "grade" in named else list(dict.fromkeys([*called, *last]))
        if (flag_and_set := guess_sets(frame, flags)) is None:
            return {}
        flag, (*people, column) = flag_and_set
        if column in said:
            return {} if "grade" in named else {flag: Guess("grade")}
        called, named["set"], guessed[column] = [flag], column, Guess("set")
        if people and people[0] in free and not named.keys() & {"group", "person"}:
            named["person"], guessed[people[0]] = people[0], Guess("person", CHOSE)
    if called and "grade" not in named:
        guessed[called[0]] = Guess("grade")
    free = [name for name in free if name not in guessed]
    beside = roles_beside(frame, named["set"], free, named.get("person") or named.get("group"))
    return guessed | {
        name: guess
        for name, guess in beside.items()
        if name not in records or guess.role == "person"
    }
