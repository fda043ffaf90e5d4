"""The flags that say what a table's columns are for."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any

import click

from capacitas._util.errors import Finding, InputError
from capacitas._util.wording import listed, quoted
from capacitas.cli.shared import Flags, flag, named_columns, shell_word
from capacitas.values.names import find_column

if TYPE_CHECKING:
    from capacitas.study.options.columns import Role
    from capacitas.study.options.description import OptionDescription
    from capacitas.tables.reader import Table

_WAYS = ("benefit", "cost", "peak", "free", "learned")


class ColumnFlags(Flags):
    """What the user says of the columns."""

    target: str | None = flag("The column with the grades.", "COL")
    cost: Sequence[str] = flag(
        "Criteria in which less is better. The others are learned; with --classic they are "
        "benefits (--cost= for none). Without it, the file's direction row counts, or else "
        "directions come from the grades.",
        "A,B",
        multiple=True,
    )
    direction: Sequence[str] = flag(
        "One criterion's: benefit or cost; unless --classic, also peak, free or learned. "
        "Repeat it.",
        "COL=WAY",
        multiple=True,
    )
    category: Sequence[str] = flag("Columns of codes in no order.", "A,B", multiple=True)
    weight: str | None = flag("The column with each row's weight.", "COL")
    ignore: Sequence[str] = flag("Columns to leave out.", "A,B", multiple=True)
    use: Sequence[str] = flag("Columns to keep despite a guess.", "A,B", multiple=True)
    name: str | None = flag("The column that names the rows.", "COL")
    set: str | None = flag("Only rows that share its value are compared.", "COL")
    group: str | None = flag("Rows that share its value are never split.", "COL")
    person: str | None = flag("The column that tells who judged, or who chose.", "COL")
    trait: Sequence[str] = flag("Columns that describe who chose.", "A,B", multiple=True)
    independent: bool = flag("No unit recurs, whatever the rows look like.", is_flag=True)
    time: str | None = flag("The column that tells when each row was graded.", "COL")
    codes: Sequence[str] = flag(
        "A column's numbers that are codes and no amounts (COL= for none). Repeat it.",
        "COL=-9,999",
        multiple=True,
    )
    levels: Sequence[str] = flag(
        "The order of a text column, from least to most. Repeat it for more columns.",
        '"COL=A<B<C"',
        multiple=True,
    )
    best_grade: str | None = flag(
        "'lowest' if grade 1 is the best. By default the highest, unless the grade is a rank "
        "or an event to avoid.",
        type=click.Choice(["highest", "lowest"]),
    )

    def describe(
        self, table: Table, *, graded: bool = True, automatic: bool = False
    ) -> OptionDescription:
        """The table's columns as the flags have them, and as guessed where they are silent."""
        from capacitas.study.options.columns import Choice
        from capacitas.study.options.description import OptionDescription
        from capacitas.study.options.roles import column_roles

        names = list(table.frame.columns)
        costs = named_columns(self.cost, names)
        ways: dict[str, Any] = dict.fromkeys(costs, "cost") | self._directions(names, automatic)
        roles = self._roles(names, costs + list(ways))
        if not graded and (self.weight or self.category or self.set or self.time):
            raise InputError(
                "--set, --time, --weight and --category need grades. Add --target, or drop them."
            )
        if self.independent and self.group:
            raise InputError(
                "--independent says that no rows belong together. Drop it, or --group."
            )
        codes = self._codes(table)
        choices = {name: Choice(roles.get(name), codes=codes.get(name)) for name in names}
        for name, levels in self.orders(table).items():
            choices[name] = replace(choices[name], levels=levels)
        kinds = {"graded": graded, "automatic": automatic, "independent": self.independent}
        usual = "benefit" if self.cost and not automatic else None
        has_directions = ways or usual or self.best_grade
        guessed = column_roles(table, choices, **kinds).guesses if has_directions else {}
        for name, (role, _) in guessed.items():
            if role == "criterion":
                choices[name] = replace(choices[name], direction=ways.get(name, usual))
            elif role == "grade" and self.best_grade:
                way: Any = "cost" if self.best_grade == "lowest" else "benefit"
                choices[name] = replace(choices[name], direction=way)
        return OptionDescription(
            table, choices, graded, automatic=automatic, independent=self.independent
        )

    def orders(self, table: Table) -> dict[str, tuple[str, ...]]:
        """The level orders that were given, by column."""
        from capacitas.values.frames import parse_order

        names, orders = list(table.frame.columns), {}
        for text in self.levels:
            typed, equals, order = text.partition("=")
            if not equals:
                raise InputError(f'--levels takes "COLUMN=least<…<most", not {quoted(text)}.')
            name = names[find_column(typed, names)]
            orders[name] = parse_order(order, table.frame[name])
        return orders

    def _codes(self, table: Table) -> dict[str, tuple[float, ...]]:
        names, codes = list(table.frame.columns), {}
        for text in self.codes:
            typed, equals, listing = text.rpartition("=")
            parts = listing.replace("−", "-").split(",")
            try:
                numbers = {float(part) for part in parts if part.strip()}
            except ValueError:
                equals = ""
            if not equals or not all(map(math.isfinite, numbers)):
                raise InputError(
                    f"--codes takes COLUMN=-9,999, or COLUMN= for none; not {quoted(text)}."
                )
            if table.frame[name := names[find_column(typed, names)]].dtype.kind not in "iuf":
                raise InputError(
                    f"--codes is for columns of numbers, and {quoted(name)} is none. Drop it."
                )
            codes[name] = tuple(sorted(numbers))
        return codes

    def _directions(self, names: list[str], automatic: bool) -> dict[str, str]:
        ways = {}
        for text in self.direction:
            typed, equals, way = text.rpartition("=")
            if not equals or (way := way.strip().lower()) not in _WAYS:
                raise InputError(
                    f"--direction takes COLUMN=WAY, where the way is one of {listed(_WAYS)}; not "
                    f"{quoted(text)}."
                )
            if way not in _WAYS[:2] and not automatic:
                raise InputError(
                    f"The direction {way!r} is for the automatic model, which takes grades. "
                    "Drop --classic, and any --scaling or --solver."
                )
            ways[names[find_column(typed, names)]] = way
        return ways

    def _roles(self, names: list[str], costs: list[str]) -> dict[str, Role]:
        def single(typed: str | None) -> list[str]:
            return [names[find_column(typed, names)]] if typed else []

        stated: dict[Role, list[str]] = {
            "grade": single(self.target),
            "name": [name for name in single(self.name) if name not in single(self.group)],
            "set": single(self.set),
            "group": single(self.group),
            "person": single(self.person),
            "time": single(self.time),
            "weight": single(self.weight),
            "category": named_columns(self.category, names),
            "trait": named_columns(self.trait, names),
            "ignored": named_columns(self.ignore, names),
            "criterion": named_columns(self.use, names) + costs,
        }
        roles: dict[str, Role] = {}
        for role, columns in stated.items():
            for column in columns:
                if roles.setdefault(column, role) != role:
                    cure = "Name it in one flag only."
                    if roles[column] == "grade" and column in costs:
                        cure = "If the lowest grade is the best, use --best-grade lowest."
                    raise InputError(
                        f"{quoted(column)} is given both as {roles[column]} and as {role}. {cure}"
                    )
        return roles


def with_undoing(guess: Finding, **flags: str) -> Finding:
    """Followed by the flag that undoes it: by default --use, or else as these say by code."""
    if guess.code in ("tick_box", "person", "trait"):
        return guess
    undo = flags.get(guess.code, "--use {}").format(shell_word(guess.columns[0]))
    undoing = f"{undo} undoes that." if guess.cure else "--use keeps it."
    if guess.code == "dates":
        undoing = "--time names the time."
    return guess.reworded(f"{guess} {undoing}" if guess.cure else f"{guess[:-1]}; {undoing}")


def best_end(description: OptionDescription) -> list[Finding]:
    """Which end of the grade is taken as the best, and the flag that turns it."""
    if (finding := description.best_end) is None:
        return []
    other = "highest" if description.with_role("grade")[0].direction == "cost" else "lowest"
    return [finding.reworded(f"{finding} --best-grade {other} turns that.")]


def guesses(description: OptionDescription) -> list[Finding]:
    """Each guess about the columns, with the flag that overrides it."""
    columns, frame = description.columns, description.table.frame
    has_numbers = all(frame[c.name].dtype.kind in "iuf" for c in description.with_role("time"))
    undo_time = "--use {}" if has_numbers else "--ignore {}"
    flags = {
        "unit": "--independent",
        "special_codes": "--codes {}=",
        "time": undo_time,
        "panel": "--ignore {}",
    }
    told = [with_undoing(guess, **flags) for guess in description.guesses]
    for column in columns:
        name, text = quoted(column.name), ""
        if column.role == "name":
            code, text = "name", f"{name} names the rows."
        elif column.role == "set" and description.choices[column.name].role is None:
            code, undoing = "sets", f"--ignore {shell_word(column.name)} undoes that."
            text = f"{name} tells which options were on offer together. {undoing}"
        elif column.role == "group" and description.with_role("set"):
            code, text = "unit", f"The sets of one {name} stay together in every fold."
        elif column.is_unordered:
            code, text = "category", f"{name} holds categories in no order; --levels gives one."
        elif column.levels:
            how = "Suggested order of" if column.order_suggested else "Order of"
            check = "; check it, and change it with --levels" if column.order_suggested else ""
            if column.shape:
                check += "; which end is better is learned, or set by --direction"
            code, text = "order", f"{how} {name}: {' < '.join(column.levels)}{check}."
        if text and not any((one.code, one.column) == (code, column.name) for one in told):
            told.append(Finding(text, code, [column.name]))
    criteria = description.with_role("criterion") if description.graded else []
    suggested = {c.name: c.direction for c in criteria if c.direction_suggested and not c.shape}
    if suggested:
        ways = ", ".join(f"{name} {way}" for name, way in suggested.items())
        text = f"Suggested directions: {ways}; --cost sets them."
        told.append(Finding(text, "directions_suggested", suggested))
    return told + description.first_sets
