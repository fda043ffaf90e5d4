"""``capacitas score``."""

from __future__ import annotations

import sys
from collections.abc import Callable
from typing import TYPE_CHECKING

import click

from capacitas._util.errors import blame
from capacitas.cli.shared import notes_after, reads_tables, saved_fit
from capacitas.values.names import find_column

if TYPE_CHECKING:
    from capacitas.tables.reader import Table


@click.command()
@click.argument("model")
@click.argument("file")
@click.option("--name", metavar="COL", help="The column that names the rows.")
@reads_tables
def score(model: str, file: str, name: str | None, read: Callable[[str], Table]) -> None:
    """Print what a saved MODEL, or analysis, says of each row of FILE, as CSV."""
    from capacitas.formats.csv_file import csv_text
    from capacitas.formats.saved import open_file

    study, table = open_file(model), read(file)
    if name is not None:
        with blame(file):
            find_column(name, list(table.frame.columns))
    with notes_after(table):
        with blame(model):
            saved_fit(study)
        results = study.score(table, name)
    sys.stdout.buffer.write(csv_text(results).encode())
    sys.stdout.flush()
