"""``capacitas score``."""

import sys
from typing import Any

import click

from capacitas._util.errors import InputError, blame
from capacitas._util.files import read_file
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
    from capacitas.choquet.fitted.model import ChoquetModel
    from capacitas.formats.csv_file import csv_text
    from capacitas.study.options.scores import scores_of

    study, columns = _opened(model)
    table = reader.later_table(file, columns)
    if name is not None:
        with blame(file):
            find_column(name, list(table.frame.columns))
    with notes_after(table):
        if study is not None:
            with blame(model):
                saved_fit(study)
        if isinstance(columns, ChoquetModel):
            top = top or (study and study.asked.top)
            results = scores_of(columns, table, name, top, probabilities, reasons)
        elif probabilities or reasons:
            raise InputError(
                f"{model} ranks labels, and --probabilities and --reasons are for options. "
                "Drop them."
            )
        else:
            results = study.score(table, name)
    sys.stdout.buffer.write(csv_text(results).encode())
    sys.stdout.flush()


def _opened(path: str) -> tuple[Any, Any]:
    """Any study, and its model's `ReadsColumns`. A model of options opens sooner without one."""
    from capacitas._util.envelope import MOST_BYTES, current_record
    from capacitas.choquet.fitted.model import ChoquetModel

    with blame(path):
        content = read_file(path, MOST_BYTES)
    if (model := current_record(content, "choquet_ranker", ChoquetModel)) is not None:
        return None, model
    from capacitas.formats.saved import open_saved

    study = open_saved(content, path)
    with blame(path):
        return study, study.columns
