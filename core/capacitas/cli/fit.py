"""``capacitas fit``."""

from __future__ import annotations

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click
from click.core import ParameterSource

from capacitas._util.errors import InputError, blame
from capacitas._util.files import write_file
from capacitas._util.wording import listed
from capacitas.cli.column_flags import ColumnFlags, takes_columns
from capacitas.cli.expertise_flags import Expertise, takes_expertise
from capacitas.cli.ranker_flags import SETTINGS, Workers, takes_settings, takes_workers
from capacitas.cli.ranking_flags import RankingFlags, takes_rankings
from capacitas.cli.shared import (
    NumberOrAuto,
    one_of,
    progress_bar,
    reads_tables,
    refuse_overwriting,
    say,
    telling,
)

if TYPE_CHECKING:
    from capacitas.study.labels.analysis import LabelAnalysis
    from capacitas.study.options.analysis import Analysis
    from capacitas.tables.reader import Table

# The keys of the learners' catalogue, which takes too long to import for the sake of --help.
LEARNERS = (
    *("auto", "consensus", "choquet", "linear", "log-linear", "constraint", "pairwise"),
    *("neighbors", "neighbors-mallows", "tree", "forest", "binary-relevance"),
)
_ONLY_FOR = {
    "labels": ("ranking", "layout", "unranked", "zero", "weight", "learner"),
    "options": (
        "target",
        "cost",
        "group",
        "best_grade",
        "k",
        *SETTINGS,
        "preferences",
        "know",
        "capacity",
    ),
}


@click.command(context_settings={"show_default": True})
@click.argument("file")
@click.option("-o", "--output", required=True, metavar="MODEL", help="The model file to write.")
@click.option(
    "--task", **one_of("options", "labels"), help="Rows are graded options, or rank or tick labels."
)
@click.option(
    "--analysis", metavar="FILE", help="Also save data, choices and results, as one file."
)
@takes_columns
@click.option(
    "--k", type=NumberOrAuto(int), default="2", help="The most criteria that may interact."
)
@takes_settings
@takes_expertise
@takes_rankings
@click.option("--learner", **one_of(*LEARNERS), help="Labels: the method.")
@takes_workers
@click.option("--evaluate/--no-evaluate", default=True, help="Measure held-out accuracy.")
@reads_tables
def fit(
    file: str,
    output: str,
    analysis: str | None,
    task: str,
    expertise: Expertise,
    read: Callable[[str], Table],
    flags: ColumnFlags,
    rankings: RankingFlags,
    learner: str,
    evaluate: bool,
    k: Any,
    settings: dict[str, Any],
    workers: Workers,
) -> None:
    """Learn from the grades, statements or rankings in FILE, and save the model."""
    from capacitas.cli.fit_run import Run
    from capacitas.formats.analysis_file import analysis_bytes
    from capacitas.study.options.settings import Settings

    _refuse_flags_of_other_task(task)
    refuse_overwriting(file, output, analysis)
    if analysis is not None and Path(analysis).resolve() == Path(output).resolve():
        raise InputError("--analysis and -o name the same file. Give each its own.")
    table = read(file)
    done: Analysis | LabelAnalysis
    with telling(table), workers.running() as n_jobs, progress_bar() as progress:
        run = Run(output, evaluate, workers.seed, n_jobs, progress)
        if task == "labels":
            with blame(file):
                done, notes, results = run.on_labels(rankings.describe(table, flags), learner)
        elif flags.target is None and not (expertise.preferences or expertise.capacity):
            raise InputError(
                f"{file}: Which column holds the grades? Add --target with one of "
                f"{listed(table.frame.columns, most=12)}; or, without grades, --preferences or "
                "--capacity; or --task labels if rows hold rankings."
            )
        else:
            chosen = Settings(k=k, random_state=workers.seed, **settings)
            described = expertise.applied(table, flags, chosen)
            with blame(file):
                done, notes, results = run.on_options(*described)
        if analysis is not None:
            write_file(analysis, analysis_bytes(done))
    for note in notes:
        say(f"Note: {note}")
    click.echo("\n".join([f"Saved {output}: {done.summary}.", *results]))


def _refuse_flags_of_other_task(task: str) -> None:
    context, other = click.get_current_context(), "labels" if task == "options" else "options"
    for name in _ONLY_FOR[other]:
        if context.get_parameter_source(name) is ParameterSource.COMMANDLINE:
            raise InputError(
                f"--{name.replace('_', '-')} is for --task {other}. Drop it, or use that task."
            )
