"""``capacitas score``."""

from __future__ import annotations

import sys
from collections.abc import Callable
from typing import TYPE_CHECKING

import click

from capacitas._util.errors import blame
from capacitas._util.files import read_file
from capacitas.cli.shared import reads_tables, telling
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
    from capacitas._util.model_file import MOST_BYTES
    from capacitas.formats.csv_file import csv_text
    from capacitas.formats.exports import open_saved
    from capacitas.study.scoring import score_table

    with blame(model):
        loaded = open_saved(read_file(model, MOST_BYTES), model).model
    table = read(file)
    if name is not None:
        with blame(file):
            find_column(name, list(table.frame.columns))
    with telling(table):
        results = score_table(loaded, table, name)
    sys.stdout.buffer.write(csv_text(results).encode())
    sys.stdout.flush()
