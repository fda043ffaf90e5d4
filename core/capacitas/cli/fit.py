"""``capacitas fit``."""

from __future__ import annotations

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click
from click.core import ParameterSource

from capacitas.base.errors import InputError, blame, faults_as_warnings, warn
from capacitas.base.progress import Progress, part
from capacitas.base.wording import listed
from capacitas.cli.column_flags import ColumnFlags, guesses, takes_columns
from capacitas.cli.ranker_flags import SETTINGS, Workers, takes_settings, takes_workers
from capacitas.cli.ranking_flags import RankingFlags, ranking_guesses, takes_rankings
from capacitas.cli.shared import NumberOrAuto, one_of, progress_bar, reads_tables, say, telling

if TYPE_CHECKING:
    from capacitas.data.reader import Table
    from capacitas.export.analysis import Description, Settings
    from capacitas.export.label_analysis import LabelDescription

# The keys of the learners' catalogue, which takes too long to import for the sake of --help.
LEARNERS = (
    *("auto", "consensus", "choquet", "linear", "log-linear", "constraint", "pairwise"),
    *("neighbors", "neighbors-mallows", "tree", "forest"),
)
_ONLY_FOR = {
    "labels": ("ranking", "layout", "unranked", "zero", "weight", "learner"),
    "options": ("target", "cost", "group", "best_grade", "k", *SETTINGS),
}


@click.command(context_settings={"show_default": True})
@click.argument("file")
@click.option("-o", "--output", required=True, metavar="MODEL", help="The model file to write.")
@click.option(
    "--task", **one_of("options", "labels"), help="Rows are graded options, or rank labels."
)
@takes_columns
@click.option(
    "--k", type=NumberOrAuto(int), default="2", help="The most criteria that may interact."
)
@takes_settings
@takes_rankings
@click.option("--learner", **one_of(*LEARNERS), help="Labels: the method.")
@takes_workers
@click.option("--evaluate/--no-evaluate", default=True, help="Measure held-out accuracy.")
@reads_tables
def fit(
    file: str,
    output: str,
    task: str,
    read: Callable[[str], Table],
    flags: ColumnFlags,
    rankings: RankingFlags,
    learner: str,
    evaluate: bool,
    k: Any,
    settings: dict[str, Any],
    workers: Workers,
) -> None:
    """Learn from the graded options or the rankings in FILE, and save the model."""
    from capacitas.export.analysis import Settings

    _refuse_flags_of_other_task(task)
    if Path(output).exists() and Path(file).exists() and Path(output).samefile(file):
        raise InputError(f"{file}: The model would overwrite the data. Give -o another file.")
    table = read(file)
    with telling(table), workers.running() as n_jobs, progress_bar() as progress, blame(file):
        if task == "labels":
            labels = rankings.describe(table, flags)
            results = _fit_labels(labels, learner, workers.seed, n_jobs, output, evaluate, progress)
            notes = ranking_guesses(labels)
        elif flags.target is None:
            raise InputError(
                f"Which column holds the grades? Add --target with one of "
                f"{listed(table.frame.columns, most=12)}, or --task labels if rows hold rankings."
            )
        else:
            options = flags.describe(table)
            chosen = Settings(k=k, random_state=workers.seed, **settings)
            results = _fit_options(options, chosen, n_jobs, output, evaluate, progress)
            notes = guesses(options.columns)
    for note in notes:
        say(f"Note: {note}")
    click.echo("\n".join(results))


def _refuse_flags_of_other_task(task: str) -> None:
    context, other = click.get_current_context(), "labels" if task == "options" else "options"
    for name in _ONLY_FOR[other]:
        if context.get_parameter_source(name) is ParameterSource.COMMANDLINE:
            raise InputError(
                f"--{name.replace('_', '-')} is for --task {other}. Drop it, or use that task."
            )


def _fit_options(
    description: Description,
    chosen: Settings,
    n_jobs: int | None,
    output: str,
    evaluate: bool,
    progress: Progress,
) -> list[str]:
    from capacitas.evaluation import held_out
    from capacitas.export import findings

    problem, ranker = description.problem, description.ranker(chosen).set_params(n_jobs=n_jobs)
    description.fit(ranker, part(progress, 0, 0.2 if evaluate else 1))
    ranker.save(output)
    for finding in description.audit(chosen):
        warn(finding)
    results = [
        f"Saved {output}: {findings.settings_summary(ranker)}.",
        findings.importance_finding(ranker.capacity_),
    ]
    caveat = None
    if evaluate:
        with faults_as_warnings():
            evaluation = held_out.evaluate(ranker, problem, part(progress, 0.2, 1))
            results.append(findings.accuracy_finding(evaluation))
            caveat = findings.interaction_caveat(evaluation)
    if ranker.k_ > 1 and caveat is None:
        results.append(findings.interaction_finding(ranker.capacity_))
    return results


def _fit_labels(
    description: LabelDescription,
    name: str,
    seed: int,
    n_jobs: int | None,
    output: str,
    evaluate: bool,
    progress: Progress,
) -> list[str]:
    from capacitas.evaluation.label_comparison import compare_learners
    from capacitas.export import label_results

    learners = {
        key: description.learner(key, random_state=seed, n_jobs=n_jobs)
        for key in (label_results.BASELINE, name)
    }
    model = description.fit(learners[name], part(progress, 0, 0.2 if evaluate else 1))
    model.save(output)
    results = [f"Saved {output}: {label_results.model_summary(model)}."]
    if evaluate:
        with faults_as_warnings():
            data = description.problem.features, description.preferences
            comparison = compare_learners(
                learners, *data, seed=seed, n_jobs=n_jobs, progress=part(progress, 0.2, 1)
            )
            results.append(label_results.comparison_finding(comparison))
    return results
