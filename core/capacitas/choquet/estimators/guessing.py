"""The library's X, y and further arguments, with the roles that the app would guess for a table."""

from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property

import pandas as pd

from capacitas._util.arrays import Data, Floats, Ints
from capacitas._util.errors import Finding, InputError, collect_warnings, warn
from capacitas._util.progress import Progress, part
from capacitas._util.wording import listed, quoted
from capacitas.choquet.data.dataset import Rows
from capacitas.choquet.data.sets import Sets
from capacitas.choquet.data.statements import NO_STATEMENTS, Statements
from capacitas.choquet.fitted.model import ChoquetModel
from capacitas.choquet.fitting.fit import fit_model
from capacitas.choquet.fitting.reading import read_dataset, with_blanks_unchosen
from capacitas.choquet.fitting.schema import with_schema
from capacitas.choquet.fitting.tastes import Personal, with_tastes
from capacitas.choquet.scales.straight import wanted_directions
from capacitas.choquet.settings.params import Params
from capacitas.roles.afterwards import FROM_GRADE
from capacitas.roles.choosers import is_same_within, roles_of_choosers
from capacitas.roles.grade import is_best_when_lowest
from capacitas.roles.guess import (
    OF_SET,
    Guess,
    Roles,
    codes_finding,
    giveaway_finding,
    giveaways,
    guess_roles,
)
from capacitas.roles.panel import OF_ENTRY, OF_JUDGE, guess_panel, roles_in_panel
from capacitas.values.frames import as_frame, as_ordinal, as_series, has_names, one_a_row
from capacitas.values.names import as_text
from capacitas.values.schema import WRITTEN
from capacitas.values.ticks import LIST, Ticks, item_name, kind_of

_UNDOING = {
    "unit": "Pass groups=False if the rows are independent.",
    "panel": "people=False undoes that.",
    "person": "people=False undoes that.",
    "trait": "Drop any that should not count.",
    "time": "time=False undoes that.",
    "dates": "If one is the time, pass it as time.",
}
_LEFT_OUT = "ignored", "group", "time", "person", "trait"
_KEEPING = "Name it in directions to use it as it is."


@dataclass(frozen=True, eq=False)
class Guessed:
    """A column that ``params`` gives a direction is a criterion, whatever it looks like.

    ``groups``, ``time`` and ``people`` are guessed if they are None, and are done without if False.
    """

    params: Params
    X: Data
    y: Data
    groups: Data = None
    time: Data = None
    sets: Data = None
    sample_weight: Data = None
    statements: Statements = NO_STATEMENTS
    #: False if X has only been given names such as x1 on the way.
    named: bool = True
    people: Data = None

    @cached_property
    def frame(self) -> pd.DataFrame:
        """All of X."""
        return as_frame(self.X)

    @cached_property
    def roles(self) -> Roles:
        """Nothing is guessed without grades, nor where no criterion would be left."""
        frame, merit = self.frame, self._merit
        if merit is None:
            return Roles()
        sets = None if self.sets is None else Sets(self.sets, frame.index).numbers
        of_people = self._panel_roles if sets is None else self._trait_roles(sets)
        roles = guess_roles(
            frame.drop(columns=list(of_people)),
            merit,
            self._kept,
            sets=sets,
            finds_unit=self.groups is None and not self.panel and sets is None,
            finds_time=self.time is None and not self.panel,
            are_named=self.named and has_names(self.X),
        )
        of_sets = {
            name: Guess("ignored", OF_SET)
            for name in frame.columns.difference(self._kept, sort=False)
            if sets is not None and is_same_within(frame[name], sets)
        }
        roles = replace(roles, guesses=of_sets | of_people | dict(roles.guesses))
        if not self.params.method.learns_shapes:  # The classic model has no categories.
            others = {n: guess for n, guess in roles.guesses.items() if guess.role != "category"}
            roles = replace(roles, guesses=others)
        left_out = len(roles.guesses) - len(roles.having("category"))
        return roles if left_out < frame.shape[1] else Roles()

    @cached_property
    def panel(self) -> tuple[pd.Series, pd.Series] | None:
        """The entries and the judges, if rows are their sheets."""
        if self.sets is not None or self.groups is False or self.people is False:
            return None
        given = [
            None if one is None else as_series(one, name="") for one in (self.groups, self.people)
        ]
        are_whole = all(one is None or len(one) == len(self.frame) for one in given)
        return guess_panel(self._free, *given) if are_whole else None  # Reading names the fault.

    @property
    def _free(self) -> pd.DataFrame:
        is_named = self.named and has_names(self.X)
        return self.frame.drop(columns=self._kept) if is_named else self.frame.iloc[:, :0]

    @property
    def _panel_roles(self) -> dict[str, Guess]:
        if self.panel is None:
            name = getattr(self.people, "name", None)
            return {str(name): Guess("ignored", OF_JUDGE)} if name in self._free else {}
        given = zip(("group", "person"), self.panel, (self.groups, self.people), strict=True)
        keys = {str(cells.name): Guess(role) for role, cells, said in given if said is None}
        others = roles_in_panel(self._free.drop(columns=list(keys)), *self.panel)
        return keys | {name: Guess("ignored", g.reason or OF_ENTRY) for name, g in others.items()}

    def _trait_roles(self, sets: Ints) -> dict[str, Guess]:
        """Who chose, unless that is given; and what is known of them."""
        given = _or_none(self.groups if self.people is None else self.people)
        frame = self.frame.drop(columns=self._kept)
        people = None if given is None else one_a_row(given, len(frame), "person")
        return roles_of_choosers(
            frame,
            sets,
            people,
            finds_person=self.groups is None
            and self.people is None
            and self.named
            and has_names(self.X),
        )

    @cached_property
    def ticks(self) -> Ticks:
        """A list that has a direction is taken whole, and so are the lists of an array."""
        names = self.frame.columns.difference(list(self.roles.guesses), sort=False)
        kinds = {name: kind_of(self.frame[name]) for name in names}
        whole = self._kept if self.named and has_names(self.X) else names
        return Ticks.among(
            self.frame, {n: k for n, k in kinds.items() if k != LIST or n not in whole}
        )

    @cached_property
    def criteria(self) -> pd.DataFrame:
        """The columns that are learned from."""
        return self._columns(self.roles.having(*_LEFT_OUT))

    @cached_property
    def data(self) -> Rows:
        """What a model is fitted on."""
        return self.read(self.criteria)

    @property
    def group_column(self) -> Data:
        """As given or guessed."""
        return self.roles.groups_in(self.frame) if self.groups is None else _or_none(self.groups)

    @property
    def time_column(self) -> Data:
        """As given or guessed."""
        return next((self.frame[name] for name in self.roles.having("time")), _or_none(self.time))

    @property
    def person_column(self) -> Data:
        """As given or guessed."""
        return next((self.frame[n] for n in self.roles.having("person")), _or_none(self.people))

    def fit(self, progress: Progress) -> tuple[ChoquetModel, Personal | None]:
        """The final model, which takes X with all its columns or the criteria alone; and any
        personal tastes.
        """
        is_named = self.named and has_names(self.X)
        model = fit_model(
            self.params, self.data, part(progress, 0, 0.8), named=is_named, is_final=True
        )
        model, personal = with_tastes(model, self.data, part(progress, 0.8, 1))
        grades = None if self.y is None else as_series(self.y)
        columns = {"time": self.time_column, "weight": self.sample_weight}
        columns |= {"person": self.person_column, "entry": self.panel and self.panel[0]}
        named = {
            role: as_text(column.name)
            for role, column in columns.items()
            if getattr(column, "name", None)
        }
        written = self.frame.attrs.get(WRITTEN, {})
        model = with_schema(
            model, self.criteria, written, self.data, grades, ticks=self.ticks, **named
        )
        if model.inputs == list(self.frame.columns):
            return model, personal
        return model.model_copy(update={"given_columns": tuple(self.frame.columns)}), personal

    def disputed(self) -> Rows | None:
        """The data with the columns that were left out as made from the grade, or without any."""
        guesses, left_out = self.roles.guesses, self.roles.having(*_LEFT_OUT)
        if names := [name for name in left_out if guesses[name].reason == FROM_GRADE]:
            return self.read(self._columns([n for n in left_out if n not in names]))
        if (names := self._giveaways) and len(names) < self.criteria.shape[1]:
            return self.read(self.criteria.drop(columns=names))
        return None

    def findings(self) -> list[Finding]:
        """Each guess, and how to undo it."""
        findings = [
            one.reworded(f"{one} {_UNDOING.get(one.code, _KEEPING)}")
            for one in self.roles.findings(self.frame)
        ]
        findings += self.ticks.findings()
        findings += map(giveaway_finding, (n for n in self._giveaways if n not in self._kept))
        for name, codes in self.data.codes.items() if self.params.codes is None else ():
            one = codes_finding(name, codes)
            findings.append(one.reworded(f"{one} codes={{}} undoes that."))
        return findings

    @cached_property
    def _merit(self) -> Floats | None:
        with suppress(InputError):  # Reading the data names the fault.
            if self.y is not None and len(target := as_series(self.y)) == len(self.frame):
                return as_ordinal(target if self.sets is None else with_blanks_unchosen(target))[0]
        return None

    @cached_property
    def _kept(self) -> list[str]:
        said, names = self.params.directions, list(self.frame.columns)
        if isinstance(said, dict):
            items = tuple(item_name(name, "") for name in names)
            keys = [key for key in said if key in names or not str(key).startswith(items)]
            marked = self.params.changed(directions=dict.fromkeys(keys, "peak"))
            ways = zip(names, wanted_directions(marked, names), strict=True)
            return [name for name, way in ways if way == "peak"]
        return [] if said in (None, "auto", "learned") else names

    @cached_property
    def _giveaways(self) -> list[str]:
        if self._merit is None or self.criteria.shape[1] < 2:
            return []
        return giveaways(self.criteria, self._merit)

    def _columns(self, without: list[str]) -> pd.DataFrame:
        frame = self.frame.drop(columns=without)
        for name in self.roles.having("category"):
            frame[name] = frame[name].astype("category")
        with collect_warnings():
            return self.ticks.applied(frame)

    def read(self, options: pd.DataFrame) -> Rows:
        """The data with these columns as its criteria."""
        given = self.group_column, self.statements, self.sample_weight, self.sets, self.time_column
        traits = self.frame[names] if (names := self.roles.having("trait")) else None
        return read_dataset(self.params, options, self.y, *given, self.person_column, traits)


def best_end_doubts(y: Data) -> list[Finding]:
    """In the library a higher y is better whatever its name, as every program takes for granted."""
    if not is_best_when_lowest(target := as_series(y)):
        return []
    text = (
        f"The highest value of {quoted(target.name)} counts as the best, though its name suggests "
        'the lowest. Pass best_grade="lowest", or "highest" to confirm it.'
    )
    return [Finding(text, "best_end", [target.name])]


def warn_of_suggestions(params: Params, model: ChoquetModel) -> None:
    """Show the directions that the grades suggested since none was given."""
    are_all_given = isinstance(params.directions, str | list)
    if are_all_given or params.usual_direction() != "auto" or not model.outcome.has_merit:
        return
    names = [name for name in model.inputs if name not in (model.params.directions or ())]
    ways = [
        f"{word} is better for {listed(criteria, most=12)}"
        for word, way in (("more", "benefit"), ("less", "cost"))
        if (criteria := [name for name in names if model.directions[name] == way])
    ]
    if ways:
        text = f"The grades suggest that {'; and '.join(ways)}. Give directions to settle it."
        warn(text, "directions_suggested", names)


def _or_none(argument: Data) -> Data:
    return None if argument is False else argument
