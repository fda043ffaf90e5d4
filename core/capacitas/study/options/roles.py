"""Each column's role in a table of options: what the user has said, and guesses for the rest."""

from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd

from capacitas.choquet.fitting.reading import with_blanks_unchosen
from capacitas.roles.codes import are_typed_as_codes
from capacitas.roles.columns import IDENTIFIER, guess_name, reason_to_ignore
from capacitas.roles.grade import guess_grade, holds_places, is_called_grade
from capacitas.roles.guess import Guess, Roles, guess_roles
from capacitas.roles.sets import guess_sets, is_called_chosen, numbers_of, roles_beside, set_keys
from capacitas.roles.tally import Tally
from capacitas.study.contract import ColumnView
from capacitas.study.options.columns import CRITERIA, Choice, Role
from capacitas.tables.reader import Table
from capacitas.values.frames import level_codes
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
        needless = [name for name in said if said[name] in ("grade", "set", "time", "weight")]
        said |= dict.fromkeys([*named, *needless], "ignored")
    roles = {name: Guess(role) for name, role in said.items()}
    if graded:
        roles |= _of_sets(frame, said)

    def having(role: str) -> str | None:
        return next((name for name, guess in roles.items() if guess.role == role), None)

    def name_the_rows() -> None:
        free = [n for n in frame.columns if n not in roles and records.get(n) in (None, IDENTIFIER)]
        if having("name") is None and (name := guess_name(frame[free])) is not None:
            roles[name] = Guess("name")

    name_the_rows()
    free = [name for name in frame.columns if name not in roles and name not in records]
    if graded and having("grade") is None and (grade := guess_grade(frame, free)) is not None:
        roles[grade] = Guess("grade")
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
            or (guess.reason and records.get(name) in (None, IDENTIFIER))
        ]
        sets = having("set") and set_keys(frame, str(having("set")), having("group"))
        structure = guess_roles(
            frame[[name for name in frame.columns if name in others]],
            _merit(frame[grade], choices.get(grade, Choice()), has_sets=sets is not None),
            kept,
            sets=numbers_of(sets) if isinstance(sets, pd.DataFrame) else None,
            finds_unit=not independent and having("group") is None,
            finds_time=having("time") is None,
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
    has_units = graded and "set" not in named
    return named.get("name", named.get("group") if has_units else None)


def _merit(grades: pd.Series, choice: Choice, *, has_sets: bool) -> np.ndarray:
    """In their order as far as that is known. Which end is best does not matter here."""
    if choice.levels:
        return level_codes(grades, choice.levels, strict=False)
    tally = Tally.of(with_blanks_unchosen(grades) if has_sets else grades)
    return np.where(tally.known, tally.places, np.nan)


def _of_sets(frame: pd.DataFrame, said: Mapping[str, Role]) -> dict[str, Guess]:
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
        if people and people[0] in free and "group" not in named:
            named["group"], guessed[people[0]] = people[0], Guess("group")
    if called and "grade" not in named:
        guessed[called[0]] = Guess("grade")
    free = [name for name in free if name not in guessed]
    return guessed | roles_beside(frame, named["set"], free, named.get("group"))
