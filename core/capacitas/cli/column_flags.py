"""The flags that say what a table's columns are for."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from shlex import quote
from typing import TYPE_CHECKING, Any

import click

from capacitas._util.errors import InputError, warn
from capacitas._util.wording import listed, quoted
from capacitas.cli.shared import flag_group, named_columns
from capacitas.values.names import find_column

if TYPE_CHECKING:
    from capacitas.study.options.columns import Column, Role
    from capacitas.study.options.description import OptionDescription
    from capacitas.tables.reader import Table

_WAYS = ("benefit", "cost", "peak", "free", "learned")
_FLAGS = (
    click.option("--target", metavar="COL", help="The column with the grades."),
    click.option(
        "--cost",
        multiple=True,
        metavar="A,B",
        help="Criteria in which less is better; all others are then benefits (--cost= for none), "
        "or with --auto learned. Without it, the file's direction row counts, or else "
        "directions are suggested.",
    ),
    click.option(
        "--direction",
        multiple=True,
        metavar="COL=WAY",
        help="One criterion's: benefit or cost; with --auto also peak, free or learned. Repeat it.",
    ),
    click.option("--category", multiple=True, metavar="A,B", help="Columns of codes in no order."),
    click.option("--weight", metavar="COL", help="The column with each row's weight."),
    click.option("--ignore", multiple=True, metavar="A,B", help="Columns to leave out."),
    click.option("--use", multiple=True, metavar="A,B", help="Columns to keep despite a guess."),
    click.option("--name", metavar="COL", help="The column that names the rows."),
    click.option("--set", metavar="COL", help="Only rows that share its value are compared."),
    click.option("--group", metavar="COL", help="Rows that share its value are never split."),
    click.option(
        "--levels",
        multiple=True,
        metavar='"COL=A<B<C"',
        help="The order of a text column, from least to most. Repeat it for more columns.",
    ),
    click.option(
        "--best-grade",
        type=click.Choice(["highest", "lowest"]),
        help="'lowest' if grade 1 is the best.  [default: highest]",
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
    levels: Sequence[str]
    best_grade: str | None

    def describe(
        self, table: Table, *, graded: bool = True, automatic: bool = False
    ) -> OptionDescription:
        """The table's columns as the flags have them, and as guessed where they are silent."""
        from capacitas.study.options.columns import Choice, column_roles
        from capacitas.study.options.description import OptionDescription

        names = list(table.frame.columns)
        costs = named_columns(self.cost, names)
        ways: dict[str, Any] = dict.fromkeys(costs, "cost") | self._directions(names, automatic)
        roles = self._roles(names, costs + list(ways))
        if not graded and (self.weight or self.category or self.set):
            raise InputError(
                "--set, --weight and --category need grades. Add --target, or drop them."
            )
        choices = {name: Choice(roles.get(name)) for name in names}
        for name, levels in self.orders(table).items():
            choices[name] = replace(choices[name], levels=levels)
        found = column_roles(table, choices, graded, automatic)
        for name in [n for n in found if found[n][0] == "set" and not self.set]:
            warn(
                f"Each value of {quoted(name)} has one chosen row. If those rows were on offer "
                f"together, add --set {quote(name)}; without it, all rows are compared."
            )
            found = column_roles(table, choices, graded, automatic, finds_sets=False)
            choices[name] = replace(choices[name], role=found[name][0])
        for name, (role, _) in found.items():
            choice = choices[name]
            if role == "criterion":
                usual = "benefit" if self.cost and not automatic else None
                choice = replace(choice, direction=ways.get(name, usual))
            elif role == "grade" and self.best_grade:
                choice = replace(
                    choice, direction="cost" if self.best_grade == "lowest" else "benefit"
                )
            choices[name] = choice
        return OptionDescription(table, choices, graded, automatic=automatic)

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
                raise InputError(f"The direction {way!r} is for learned shapes. Add --auto.")
            ways[names[find_column(typed, names)]] = way
        return ways

    def _roles(self, names: list[str], costs: list[str]) -> dict[str, Role]:
        roles: dict[str, Role] = {}
        stated: tuple[tuple[Role, list[str]], ...] = (
            ("grade", [names[find_column(self.target, names)]] if self.target else []),
            ("name", [names[find_column(self.name, names)]] if self.name else []),
            ("set", [names[find_column(self.set, names)]] if self.set else []),
            ("group", [names[find_column(self.group, names)]] if self.group else []),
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


def left_out(reasons: Mapping[str, str]) -> list[str]:
    """A line for each reason that columns were ignored for."""
    lines = []
    for reason in dict.fromkeys(filter(None, reasons.values())):
        names = [name for name, own in reasons.items() if own == reason]
        which = "which" if len(names) == 1 else "each of which"
        lines.append(f"Left out {listed(names, most=20)}, {which} is {reason}; --use keeps it.")
    return lines


def guesses(columns: Sequence[Column]) -> list[str]:
    """Each guess about the columns, with the flag that overrides it."""
    lines = left_out({column.name: column.reason for column in columns})
    for column in columns:
        name = quoted(column.name)
        if column.role == "name":
            lines.append(f"{name} names the rows.")
        elif column.role == "grade" and column.direction == "cost" and not column.levels:
            lines.append(f"In {name}, the lowest number is the best; --best-grade sets that.")
        elif column.role == "group" and any(other.role == "set" for other in columns):
            lines.append(f"The sets of one {name} stay together in every fold.")
        elif column.is_unordered:
            lines.append(f"{name} holds categories in no order; --levels gives one.")
        elif column.levels:
            how = "Suggested order of" if column.order_suggested else "Order of"
            check = "; check it, and change it with --levels" if column.order_suggested else ""
            check += "; which end is better is learned, or set by --direction" * bool(column.shape)
            lines.append(f"{how} {name}: {' < '.join(column.levels)}{check}.")
    suggested = [
        f"{c.name} {c.direction}" for c in columns if c.direction_suggested and not c.shape
    ]
    if suggested and any(column.role == "grade" for column in columns):
        lines.append(f"Suggested directions: {', '.join(suggested)}; --cost sets them.")
    return lines
