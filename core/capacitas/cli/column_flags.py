"""The flags that say what a table's columns are for."""

from __future__ import annotations

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

import click

from capacitas._util.errors import Finding, InputError
from capacitas._util.wording import listed, quoted
from capacitas.cli.shared import flag_group, named_columns, shell_word
from capacitas.values.names import find_column

if TYPE_CHECKING:
    from capacitas.study.options.columns import Role
    from capacitas.study.options.description import OptionDescription
    from capacitas.tables.reader import Table

_WAYS = ("benefit", "cost", "peak", "free", "learned")
_FLAGS = (
    click.option("--target", metavar="COL", help="The column with the grades."),
    click.option(
        "--cost",
        multiple=True,
        metavar="A,B",
        help="Criteria in which less is better. The others are learned; with --classic they are "
        "benefits (--cost= for none). Without it, the file's direction row counts, or else "
        "directions come from the grades.",
    ),
    click.option(
        "--direction",
        multiple=True,
        metavar="COL=WAY",
        help="One criterion's: benefit or cost; unless --classic, also peak, free or learned. "
        "Repeat it.",
    ),
    click.option("--category", multiple=True, metavar="A,B", help="Columns of codes in no order."),
    click.option("--weight", metavar="COL", help="The column with each row's weight."),
    click.option("--ignore", multiple=True, metavar="A,B", help="Columns to leave out."),
    click.option("--use", multiple=True, metavar="A,B", help="Columns to keep despite a guess."),
    click.option("--name", metavar="COL", help="The column that names the rows."),
    click.option("--set", metavar="COL", help="Only rows that share its value are compared."),
    click.option("--group", metavar="COL", help="Rows that share its value are never split."),
    click.option(
        "--independent", is_flag=True, help="No unit recurs, whatever the rows look like."
    ),
    click.option("--time", metavar="COL", help="The column that tells when each row was graded."),
    click.option(
        "--codes",
        multiple=True,
        metavar="COL=-9,999",
        help="A column's numbers that are codes and no amounts (COL= for none). Repeat it.",
    ),
    click.option(
        "--levels",
        multiple=True,
        metavar='"COL=A<B<C"',
        help="The order of a text column, from least to most. Repeat it for more columns.",
    ),
    click.option(
        "--best-grade",
        type=click.Choice(["highest", "lowest"]),
        help="'lowest' if grade 1 is the best. By default the highest, unless the grade is a rank "
        "or an event to avoid.",
    ),
)


@dataclass(frozen=True)
class ColumnFlags:
    """The flags' values."""

    target: str | None
    cost: Sequence[str]
    direction: Sequence[str]
    category: Sequence[str]
    weight: str | None
    ignore: Sequence[str]
    use: Sequence[str]
    name: str | None
    set: str | None
    group: str | None
    independent: bool
    time: str | None
    codes: Sequence[str]
    levels: Sequence[str]
    best_grade: str | None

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
        guessed = column_roles(table, choices, **kinds).guesses
        for name, (role, _) in guessed.items():
            choice = choices[name]
            if role == "criterion":
                usual = "benefit" if self.cost and not automatic else None
                choice = replace(choice, direction=ways.get(name, usual))
            elif role == "grade" and self.best_grade:
                choice = replace(
                    choice, direction="cost" if self.best_grade == "lowest" else "benefit"
                )
            choices[name] = choice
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
            try:
                numbers = {
                    float(one.replace("−", "-")) for one in listing.split(",") if one.strip()
                }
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
        roles: dict[str, Role] = {}
        stated: tuple[tuple[Role, list[str]], ...] = (
            ("grade", [names[find_column(self.target, names)]] if self.target else []),
            ("name", [names[find_column(self.name, names)]] if self.name else []),
            ("set", [names[find_column(self.set, names)]] if self.set else []),
            ("group", [names[find_column(self.group, names)]] if self.group else []),
            ("time", [names[find_column(self.time, names)]] if self.time else []),
            ("weight", [names[find_column(self.weight, names)]] if self.weight else []),
            ("category", named_columns(self.category, names)),
            ("ignored", named_columns(self.ignore, names)),
            ("criterion", named_columns(self.use, names) + costs),
        )
        for role, columns in stated:
            for column in columns:
                if roles.setdefault(column, role) != role:
                    cure = "Name it in one flag only."
                    if roles[column] == "grade" and column in costs:
                        cure = "If the lowest grade is the best, use --best-grade lowest."
                    raise InputError(
                        f"{quoted(column)} is given both as {roles[column]} and as {role}. {cure}"
                    )
        return roles


takes_columns = flag_group("flags", ColumnFlags, *_FLAGS)


def with_undoing(guesses: Iterable[Finding], **flags: str) -> list[Finding]:
    """Each with the flag that undoes it: by default --use, or else as these say by code."""
    told = []
    for guess in guesses:
        if guess.code == "tick_box":
            told.append(guess)
            continue
        name = shell_word(guess.columns[0])
        flag = flags.get(guess.code, "--use {}").format(name)
        undoing = f"{flag} undoes that." if guess.cure else "--use keeps it."
        if guess.code == "dates":
            undoing = "--time names the time."
        told.append(
            guess.reworded(f"{guess} {undoing}" if guess.cure else f"{guess[:-1]}; {undoing}")
        )
    return told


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
    told = with_undoing(
        description.guesses,
        unit="--independent",
        special_codes="--codes {}=",
        time="--use {}" if has_numbers else "--ignore {}",
    )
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
    if suggested := {
        c.name: c.direction for c in criteria if c.direction_suggested and not c.shape
    }:
        ways = ", ".join(f"{name} {way}" for name, way in suggested.items())
        text = f"Suggested directions: {ways}; --cost sets them."
        told.append(Finding(text, "directions_suggested", suggested))
    return told
