"""``capacitas score``."""

import sys

import click

from capacitas._util.errors import InputError, blame
from capacitas.cli.asked_flags import TOP
from capacitas.cli.shared import Reader, notes_after, saved_fit
from capacitas.values.names import find_column


@click.command()
@click.argument("model")
@click.argument("file")
@click.option("--name", metavar="COL", help="The column that names the rows.")
@click.option(
    "--probabilities",
    is_flag=True,
    help="Add each grade's probability. Choices always have theirs.",
)
@click.option(
    "--reasons",
    metavar="N",
    type=click.IntRange(0),
    default=0,
    help="Add each option's N largest reasons.",
)
@click.option("--top", metavar="N", type=click.IntRange(1), help=TOP)
@Reader.passed_as("reader")
def score(
    model: str,
    file: str,
    name: str | None,
    probabilities: bool,
    reasons: int,
    top: int | None,
    reader: Reader,
) -> None:
    """Print what a saved MODEL, or analysis, says of each row of FILE, as CSV.

    For a panel's sheets, it prints a row an entry.
    """
    from capacitas.formats.csv_file import csv_text
    from capacitas.formats.saved import open_file
    from capacitas.study.options.study import OptionStudy

    table = reader.later_table(file, study := open_file(model), model)
    if name is not None:
        with blame(file):
            find_column(name, list(table.frame.columns))
    with notes_after(table):
        with blame(model):
            saved_fit(study)
        if isinstance(study, OptionStudy):
            study.ask(top=top or study.asked.top)
            results = study.score(table, name, probabilities=probabilities, reasons=reasons)
        elif probabilities or reasons:
            raise InputError(
                f"{model} ranks labels, and --probabilities and --reasons are for options. "
                "Drop them."
            )
        else:
            results = study.score(table, name)
    sys.stdout.buffer.write(csv_text(results).encode())
    sys.stdout.flush()
