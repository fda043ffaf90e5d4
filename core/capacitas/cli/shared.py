"""What the commands share: reading flags, messages and progress."""

from __future__ import annotations

import functools
import os
import re
import shlex
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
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
    from capacitas.tables.reader import Table

Command = Callable[..., None]


def flag_group(
    argument: str, kind: Callable[..., object], *flags: Any
) -> Callable[[Command], Command]:
    """A decorator that gives a command these flags, as one argument: ``kind(**their values)``."""

    def probe() -> None:
        """Takes the flags only to learn their names."""

    names = [
        flag.name
        for flag in click.command()(functools.reduce(lambda f, flag: flag(f), flags, probe)).params
    ]

    def decorate(command: Command) -> Command:
        @functools.wraps(command)
        def with_flags(**arguments: Any) -> None:
            given = {str(name): arguments.pop(str(name)) for name in names}
            command(**{argument: kind(**given)}, **arguments)

        for flag in reversed(flags):
            with_flags = flag(with_flags)
        return with_flags

    return decorate


def _reader(
    sheet: Any, header_row: Any, separator: Any, decimal: Any, encoding: Any
) -> Callable[..., Table]:
    from capacitas.tables.grid import ReadOptions
    from capacitas.tables.reader import table_from_file

    options = ReadOptions(sheet, header_row, separator, decimal, encoding)
    return functools.partial(table_from_file, options=options)


reads_tables = flag_group(
    "read",
    _reader,
    click.option("--sheet", help="The sheet of a workbook."),
    click.option(
        "--header-row", type=click.IntRange(0), metavar="N", help="The header's row; 0 for none."
    ),
    click.option("--separator", help="The character between cells, or 'tab'."),
    click.option(
        "--decimal", type=click.Choice([".", ","]), help="The decimal mark, for the likes of 1,234."
    ),
    click.option("--encoding", help="The text encoding, if it is an unusual one."),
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
        + ("" if meaning in value else f" ({meaning})")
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


def later_table(study: Any, model: str, file: str, read: Callable[..., Table]) -> Table:
    """A file, read through the schema of a study's model."""
    from capacitas.study.matching import matched

    with blame(model):
        columns = study.columns
    table = read(file, is_later=True)
    with blame(file):
        return matched(columns, table)


def say(message: str) -> None:
    """Tell the user something, off the standard output."""
    click.echo(message, err=True)


def reading_findings(table: Table) -> list[Finding]:
    """What the reader decided and what it warns of."""
    notes = [Finding.of(note, "reading") for note in table.notes]
    return [*notes, *(Finding.of(warning, "reading_doubt") for warning in table.warnings)]


def tell_reading(table: Table) -> None:
    """Print what the reader decided and what it warns of."""
    for note in table.notes:
        say(f"Note: {table.source}: {note}")
    for warning in table.warnings:
        say(f"Warning: {table.source}: {warning}")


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
        tell_reading(table)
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
