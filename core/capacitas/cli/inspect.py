"""``capacitas inspect``."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from typing import TYPE_CHECKING

import click

from capacitas._util.errors import InputError, blame, collect_warnings
from capacitas._util.wording import counted, quoted
from capacitas.cli.column_flags import ColumnFlags, guesses, takes_columns
from capacitas.cli.ranking_flags import RankingFlags, ranking_guesses, takes_rankings
from capacitas.cli.shared import fault_message, reads_tables

if TYPE_CHECKING:
    from capacitas.study.labels.description import LabelDescription
    from capacitas.study.options.description import OptionDescription
    from capacitas.tables.reader import Table

Sections = Iterator[tuple[str, Iterable[str]]]


@click.command()
@click.argument("file")
@click.option(
    "--task", type=click.Choice(["options", "labels"]), help="What a row is; else guessed."
)
@click.option("--auto", is_flag=True, help="As an automatic fit would take the columns.")
@takes_columns
@takes_rankings
@reads_tables
def inspect(
    file: str,
    task: str | None,
    auto: bool,
    flags: ColumnFlags,
    rankings: RankingFlags,
    read: Callable[[str], Table],
) -> None:
    """Show what was read from FILE, every guess made, and what to check before fitting."""
    from capacitas.tables.roles import contents_of, is_called_grade

    table = read(file)
    frame = table.frame
    with blame(file), collect_warnings() as warnings:
        labels = rankings.describe(table, flags)
        if task is None and flags.target is None:
            is_graded = any(map(is_called_grade, frame.columns))
            has_ticks = any(question.layout == "sets" for question in labels.questions)
            has_rankings = labels.is_evident or (has_ticks and not is_graded)
            task = "labels" if has_rankings else None
        if task == "labels" or (task is None and rankings.ranking is not None):
            kind, sections = "a case with a ranking of labels", list(_of_labels(labels))
        else:
            kind, sections = (
                "an option with a grade",
                list(_of_options(flags.describe(table, automatic=auto))),
            )
    click.echo(f"{file}: {counted(len(frame), 'row')}, {counted(frame.shape[1], 'column')}.")
    click.echo(f"A row is taken as {kind}; --task changes that.")
    contents = [f"{quoted(name)}: {contents_of(cells)}" for name, cells in frame.items()]
    for title, lines in [
        ("Reading", table.notes),
        ("Warnings", [*table.warnings, *warnings]),
        ("Columns", contents),
        *sections,
    ]:
        if lines := list(lines):
            click.echo("\n".join([f"\n{title}", *(f"  {line}" for line in lines)]))


def _of_options(description: OptionDescription) -> Sections:
    from capacitas.choquet.params import Params
    from capacitas.study.options.audit import all_clear

    grades = [
        f"{quoted(c.name)} is the grade; --target sets it." for c in description.with_role("grade")
    ]
    given = [
        f"{c.name} {c.direction}"
        for c in description.with_role("criterion")
        if not c.direction_suggested
    ]
    directions = [f"Directions: {', '.join(given)}."] if given else []
    yield "Roles", [*grades, *guesses(description.columns), *directions]
    try:
        yield "Audit", description.audit(Params()) or [all_clear(description.problem)]
    except InputError as fault:
        yield "To settle before fitting", [fault_message(fault)]


def _of_labels(description: LabelDescription) -> Sections:
    try:
        yield "Rankings", ranking_guesses(description)
        yield "Audit", description.warnings or ["Nothing stands out."]
    except InputError as fault:
        yield "To settle before fitting", [fault_message(fault)]
