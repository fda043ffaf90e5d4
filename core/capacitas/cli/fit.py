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
from capacitas.cli.ranking_flags import RankingFlags, ranking_guesses, takes_rankings
from capacitas.cli.shared import NumberOrAuto, progress_bar, reads_tables, say, telling

if TYPE_CHECKING:
    from capacitas.data.reader import Table
    from capacitas.export.analysis import Description
    from capacitas.export.label_analysis import LabelDescription

# The keys of the learners' catalogue, which takes too long to import for the sake of --help.
LEARNERS = (
    *("auto", "consensus", "choquet", "linear", "log-linear", "constraint", "pairwise"),
    *("neighbors", "neighbors-mallows", "tree", "forest"),
)
_ONLY_FOR = {
    "labels": ("ranking", "layout", "unranked", "zero", "weight", "learner"),
    "options": (
        *("target", "cost", "best_grade", "k", "bins", "binning", "missing", "scaling", "solver"),
        *("C", "gamma", "tol", "max_iter"),
    ),
}


def _choice(*values: str) -> dict[str, Any]:
    return {"type": click.Choice(values), "default": values[0]}


@click.command(context_settings={"show_default": True})
@click.argument("file")
@click.option("-o", "--output", required=True, metavar="MODEL", help="The model file to write.")
@click.option(
    "--task", **_choice("options", "labels"), help="Rows are graded options, or rank labels."
)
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
@takes_rankings
@click.option("--learner", **_choice(*LEARNERS), help="Labels: the method.")
@click.option("--seed", "random_state", type=click.IntRange(0), default=0, help="Seeds the folds.")
@click.option("--jobs", "n_jobs", type=int, help="Folds to fit at once; -1 for every core.")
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
    **settings: Any,
) -> None:
    """Learn from the graded options or the rankings in FILE, and save the model."""
    _refuse_flags_of_other_task(task)
    if Path(output).exists() and Path(file).exists() and Path(output).samefile(file):
        raise InputError(f"{file}: The model would overwrite the data. Give -o another file.")
    table = read(file)
    with telling(table), progress_bar() as progress, blame(file):
        if task == "labels":
            labels = rankings.describe(table, flags)
            results = _fit_labels(labels, learner, settings, output, evaluate, progress)
            notes = ranking_guesses(labels)
        elif flags.target is None:
            raise InputError(
                f"Which column holds the grades? Add --target with one of "
                f"{listed(table.frame.columns, most=12)}, or --task labels if rows hold rankings."
            )
        else:
            options = flags.describe(table)
            results = _fit_options(options, settings, output, evaluate, progress)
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
    settings: dict[str, Any],
    output: str,
    evaluate: bool,
    progress: Progress,
) -> list[str]:
    from capacitas.evaluation import held_out
    from capacitas.export import findings
    from capacitas.export.analysis import Settings

    problem, chosen = (
        description.problem,
        Settings(**{k: v for k, v in settings.items() if k != "n_jobs"}),
    )
    ranker = description.ranker(chosen).set_params(n_jobs=settings["n_jobs"])
    ranker.fit(problem.options, problem.grades, progress=part(progress, 0, 0.2 if evaluate else 1))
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
    settings: dict[str, Any],
    output: str,
    evaluate: bool,
    progress: Progress,
) -> list[str]:
    from capacitas.evaluation.label_comparison import compare_learners
    from capacitas.export import label_results

    seed, n_jobs = settings["random_state"], settings["n_jobs"]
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
                learners, *data, seed=seed, progress=part(progress, 0.2, 1)
            )
            results.append(label_results.comparison_finding(comparison))
    return results
