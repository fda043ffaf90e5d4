"""What the commands share: reading flags, messages and progress."""

from __future__ import annotations

import functools
import json
import os
import re
import shlex
import sys
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from capacitas._util.errors import (
    Ambiguity,
    Finding,
    InputError,
    blame,
    collect_warnings,
    warn,
    warn_again,
)
from capacitas._util.files import PathLike
from capacitas._util.progress import Progress, silent
from capacitas.values.names import find, find_column

if TYPE_CHECKING:
    from capacitas.study.contract import Description
    from capacitas.tables.reader import Table

Command = Callable[..., None]


def flag(help: str, metavar: str | None = None, **how: Any) -> Any:
    """The arguments of `click.option`, but for its name."""
    return {"help": help, "metavar": metavar, **how}


def flag_group(
    argument: str, kind: Callable[..., object], flags: Mapping[str, Any]
) -> Callable[[Command], Command]:
    """A decorator that gives a command these flags, as one argument: ``kind(**their values)``."""

    def decorate(command: Command) -> Command:
        @functools.wraps(command)
        def with_flags(**arguments: Any) -> None:
            given = {name: arguments.pop(name) for name in flags}
            command(**{argument: kind(**given)}, **arguments)

        for name, how in reversed(list(flags.items())):
            with_flags = click.option(f"--{name.replace('_', '-')}", name, **how)(with_flags)
        return with_flags

    return decorate


class Flags:
    """A subclass declares each of its attributes as a `flag`. An instance has their values."""

    def __init__(self, **values: Any) -> None:
        vars(self).update(values)

    @classmethod
    def passed_as(cls, argument: str) -> Callable[[Command], Command]:
        """A decorator that gives a command these flags, as an instance in that argument."""
        return flag_group(argument, cls, {name: vars(cls)[name] for name in cls.__annotations__})


class Reader(Flags):
    """How files of tables are read."""

    sheet: str | None = flag("The sheet of a workbook, or 'all'.")
    header_row: int | None = flag("The header's row; 0 for none.", "N", type=click.IntRange(0))
    separator: str | None = flag("The character between cells, or 'tab'.")
    decimal: str | None = flag(
        "The decimal mark, for the likes of 1,234.", type=click.Choice([".", ","])
    )
    encoding: str | None = flag("The text encoding, if it is an unusual one.")
    stack: str | None = flag(
        "Read a block of columns for each judge or option as rows; by default, if that is plain.",
        type=click.Choice(["judges", "choices", "no"]),
    )
    option_order: str | None = flag("The options that a choice's numbers stand for.", "A,B,C")

    def table(self, file: str, *, is_later: bool = False) -> Table:
        """The table in a file."""
        from capacitas.tables.grid import ReadOptions
        from capacitas.tables.layouts.stacking import LAYOUT
        from capacitas.tables.reader import table_from_file

        table = table_from_file(file, ReadOptions(**vars(self)), is_later=is_later)
        for i, note in enumerate(map(Finding.of, table.notes)):
            if note.code == LAYOUT and self.stack is None and self.sheet is None:
                table.notes[i] = note.reworded(f"{note} --stack no undoes that.")
                break
        return table

    def later_table(self, file: str, columns: Any) -> Table:
        """The same through the schema of a model."""
        from capacitas.study.matching import matched

        table = self.table(file, is_later=True)
        with blame(file):
            return matched(columns, table)


takes_json = click.option(
    "--json", "as_json", is_flag=True, help="Print one JSON object in place of the prose."
)


def one_of(*values: str) -> dict[str, Any]:
    """The arguments of a flag that takes one of these values, by default the first."""
    return {"type": click.Choice(values), "default": values[0]}


def shell_word(value: str) -> str:
    """A value as one argument. Unlike single quotes, double ones work in cmd too."""
    if re.fullmatch(r"\w[\w.=-]*", value):
        return value
    if os.name != "nt" and re.search(r'[$`"\\!]', value):
        return shlex.quote(value)
    return '"' + value.replace('"', '""') + '"'


def fault_message(fault: InputError) -> str:
    """A fault's message. An `Ambiguity` names the flags that settle it, ready for a shell."""
    if not isinstance(fault, Ambiguity):
        return str(fault)
    answers = [
        f"--{fault.option.replace('_', '-')} {shell_word(value)}"
        + ("" if meaning.replace(", then ", ",") in value else f" ({meaning})")
        for value, meaning in fault.choices.items()
    ]
    return f"{fault.cause} Add {' or '.join(answers)}."


def check_outputs(sources: Iterable[str | None], outputs: Iterable[PathLike | None]) -> None:
    """Keep a command from writing over anything that it reads."""
    inputs = [source for source in sources if source and Path(source).is_file()]
    for output in (Path(output) for output in outputs if output):
        if output.exists() and (source := next(filter(output.samefile, inputs), None)):
            raise InputError(f"{source}: The output would overwrite this file. Name another one.")


def saved_fit(study: Any) -> Any:
    """An opened study's fit, with a warning if it is stale, or was mended on opening."""
    fit = study.fitted
    warn_again(fit.warnings if study.description is None else ())
    if change := study.stale(fit):
        warn(f"The model is that of the last fit, and {change} since.", "stale")
    return fit


def say(message: str) -> None:
    """Tell the user something, off the standard output."""
    click.echo(message, err=True)


def reading_findings(table: Table) -> list[Finding]:
    """What the reader decided and what it warns of."""
    notes = [Finding.of(note, "reading") for note in table.notes]
    return [*notes, *(Finding.of(warning, "reading_doubt") for warning in table.warnings)]


def roles_of(description: Description) -> dict[str, str]:
    """What each column is taken for."""
    roles = dict.fromkeys(description.table.frame.columns, "ranking")
    with suppress(InputError):  # A finding says so.
        roles |= {view.name: view.role for view in description.column_views()}
    return roles


def print_json(roles: Mapping[str, str], findings: Iterable[str], figures: dict[str, Any]) -> None:
    """The keys that every command gives, and any ``figures``, such as those of `Study.figures`."""
    said = [Finding.of(one).as_data() for one in dict.fromkeys(findings)]
    whole = {"rows": None, "sets": None, "roles": roles, "findings": said, "held_out": {}}
    click.echo(json.dumps(whole | figures, indent=2))


@contextmanager
def notes_after(*tables: Table) -> Iterator[list[str]]:
    """Print notes and warnings once the work inside has succeeded, so a fault is a single line."""
    try:
        with collect_warnings() as warnings:
            yield warnings
    except InputError as fault:
        doubts = [warning for table in tables for warning in table.warnings]
        if isinstance(fault, Ambiguity) or not doubts:
            raise
        raise InputError(f"{fault} This may be why: {doubts[0]}") from None
    for table in tables:
        for note in table.notes:
            say(f"Note: {table.source}: {note}")
        for warning in table.warnings:
            say(f"Warning: {table.source}: {warning}")
    for warning in warnings:
        say(f"Warning: {warning}")


@contextmanager
def progress_bar() -> Iterator[Progress]:
    """A progress callback that draws on a terminal, and is silent anywhere else."""
    if not sys.stderr.isatty():
        yield silent
        return
    with click.progressbar(
        length=1000, file=sys.stderr, show_eta=False, item_show_func=_as_is
    ) as bar:
        yield lambda share, activity: bar.update(max(0, round(share * 1000) - bar.pos), activity)
        bar.update(1000 - bar.pos, "")


def _as_is(activity: str | None) -> str | None:
    return activity


def named_columns(values: Sequence[str], columns: Sequence[str]) -> list[str]:
    """The columns in flags of the form ``A,B``. A name that holds a comma is given on its own."""
    names = [
        name
        for value in values
        for name in ([value] if find(value, columns) is not None else value.split(","))
    ]
    return [columns[find_column(name, columns)] for name in names if name.strip()]
