"""``capacitas fit``."""

from __future__ import annotations

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from capacitas.base.errors import InputError, blame, warn
from capacitas.base.progress import part
from capacitas.base.wording import listed
from capacitas.cli.column_flags import ColumnFlags, guesses, takes_columns
from capacitas.cli.shared import NumberOrAuto, progress_bar, reads_tables, say, telling

if TYPE_CHECKING:
    from capacitas.data.reader import Table


def _choice(*values: str) -> dict[str, Any]:
    return {"type": click.Choice(values), "default": values[0]}


@click.command(context_settings={"show_default": True})
@click.argument("file")
@click.option("-o", "--output", required=True, metavar="MODEL", help="The model file to write.")
@takes_columns
@click.option("--k", type=int, default=2, help="The most criteria that may interact at once.")
@click.option("--bins", type=int, help="Cut a numeric grade into this many classes.")
@click.option(
    "--binning", **_choice("width", "count"), help="Equally wide or equally full classes."
)
@click.option("--missing", **_choice("drop", "median", "worst"), help="For missing criteria.")
@click.option("--scaling", **_choice("minmax", "none"), help="How criteria are put into [0, 1].")
@click.option("--solver", **_choice("cutting_plane", "lp"))
@click.option("--C", "C", type=NumberOrAuto(float), default="auto", help="The loss's weight.")
@click.option("--gamma", type=NumberOrAuto(float), default="auto", help="The same, for lp.")
@click.option("--tol", type=float, default=1e-3, help="The certified relative gap to stop at.")
@click.option("--max-iter", type=int, default=2000, help="The most cutting planes for one C.")
@click.option("--seed", "random_state", type=int, default=0, help="Seeds the folds.")
@click.option("--jobs", "n_jobs", type=int, help="Folds to fit at once; -1 for every core.")
@click.option("--evaluate/--no-evaluate", default=True, help="Measure held-out accuracy.")
@reads_tables
def fit(
    file: str,
    output: str,
    read: Callable[[str], Table],
    flags: ColumnFlags,
    evaluate: bool,
    **settings: Any,
) -> None:
    """Learn a ranker from the graded options in FILE, and save it."""
    from capacitas.choquet.ranker import ChoquetRanker
    from capacitas.data.problem import build_problem
    from capacitas.evaluation import held_out
    from capacitas.export import findings

    if Path(output).exists() and Path(file).exists() and Path(output).samefile(file):
        raise InputError(f"{file}: The model would overwrite the data. Give -o another file.")
    table = read(file)
    evaluation = None
    with telling(table), progress_bar() as progress:
        with blame(file):
            if flags.target is None:
                names = listed(table.frame.columns, most=12)
                raise InputError(
                    f"Which column holds the grades? Add --target with one of {names}."
                )
            columns = flags.describe(table)
            problem = build_problem(table.frame, columns)
            ranker = ChoquetRanker(**settings, **problem.settings)
            ranker.fit(
                problem.options, problem.grades, progress=part(progress, 0, 0.2 if evaluate else 1)
            )
        ranker.save(output)
        if evaluate:
            try:
                evaluation = held_out.evaluate(ranker, problem, part(progress, 0.2, 1))
            except InputError as error:
                warn(str(error))
    for guess in guesses(columns):
        say(f"Note: {guess}")
    say(f"Saved {output}: {findings.settings_summary(ranker)}.")
    click.echo(findings.importance_finding(ranker.capacity_))
    if ranker.k_ > 1:
        click.echo(findings.interaction_finding(ranker.capacity_))
    if evaluation is not None:
        click.echo(findings.accuracy_finding(evaluation))
