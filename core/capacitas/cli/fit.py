"""``capacitas fit``."""

from __future__ import annotations

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click
from click.core import ParameterSource

from capacitas.base.errors import InputError, blame, collect_warnings, faults_as_warnings, warn
from capacitas.base.files import write_file
from capacitas.base.progress import Progress, part
from capacitas.base.wording import listed
from capacitas.cli.column_flags import ColumnFlags, guesses, takes_columns
from capacitas.cli.expertise_flags import Expertise, takes_expertise
from capacitas.cli.ranker_flags import SETTINGS, Workers, takes_settings, takes_workers
from capacitas.cli.ranking_flags import RankingFlags, ranking_guesses, takes_rankings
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
    from capacitas.capacity.capacity import Capacity
    from capacitas.data.reader import Table
    from capacitas.export.analysis import Analysis, Description, Settings
    from capacitas.export.label_analysis import LabelAnalysis, LabelDescription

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
    from capacitas.export.analysis import Settings
    from capacitas.export.analysis_file import analysis_bytes

    _refuse_flags_of_other_task(task)
    refuse_overwriting(file, output, analysis)
    if analysis is not None and Path(analysis).resolve() == Path(output).resolve():
        raise InputError("--analysis and -o name the same file. Give each its own.")
    table = read(file)
    done: Analysis | LabelAnalysis
    with telling(table), workers.running() as n_jobs, progress_bar() as progress:
        if task == "labels":
            with blame(file):
                labels = rankings.describe(table, flags)
                done, results = _fit_labels(
                    labels, learner, workers.seed, n_jobs, output, evaluate, progress
                )
            notes = ranking_guesses(labels)
        elif flags.target is None and not (expertise.preferences or expertise.capacity):
            raise InputError(
                f"{file}: Which column holds the grades? Add --target with one of "
                f"{listed(table.frame.columns, most=12)}; or, without grades, --preferences or "
                "--capacity; or --task labels if rows hold rankings."
            )
        else:
            chosen = Settings(k=k, random_state=workers.seed, **settings)
            options, chosen, given = expertise.applied(table, flags, chosen)
            with blame(file):
                done, results = _fit_options(
                    options, chosen, given, n_jobs, output, evaluate, progress
                )
            notes = guesses(options.columns)
            if assumed := options.assumed_directions:
                warn(f"{assumed} --cost sets the directions.")
        if analysis is not None:
            write_file(analysis, analysis_bytes(done))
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
    given: Capacity | None,
    n_jobs: int | None,
    output: str,
    evaluate: bool,
    progress: Progress,
) -> tuple[Analysis, list[str]]:
    from capacitas.export import explanations, findings
    from capacitas.export.analysis import Analysis

    ranker, options = (
        description.ranker(chosen).set_params(n_jobs=n_jobs),
        description.options.options,
    )
    with collect_warnings() as warnings:
        done = Analysis(ranker, description.table.source, description, chosen, warnings)
        if given is None:
            description.fit(ranker, part(progress, 0, 0.2 if evaluate else 1))
        else:
            ranker.use_capacity(given, options)
        ranker.save(output)
        if evaluate and given is None:
            with faults_as_warnings():
                done.evaluation = description.evaluate(ranker, part(progress, 0.2, 1))
    audit = description.audit(chosen) if description.graded else []
    for message in (*warnings, *audit, *explanations.entanglement_warnings(ranker, options)):
        warn(message)
    results = [f"Saved {output}: {done.summary}.", findings.importance_finding(ranker.capacity_)]
    if done.evaluation:
        results.append(findings.accuracy_finding(done.evaluation))
        results += filter(None, [findings.knowledge_finding(done.evaluation)])
    if ranker.k_ > 1 and not (done.evaluation and findings.interaction_caveat(done.evaluation)):
        results.append(findings.interaction_finding(ranker.capacity_))
    return done, results


def _fit_labels(
    description: LabelDescription,
    name: str,
    seed: int,
    n_jobs: int | None,
    output: str,
    evaluate: bool,
    progress: Progress,
) -> tuple[LabelAnalysis, list[str]]:
    from capacitas.evaluation.label_comparison import compare_learners
    from capacitas.export import label_results
    from capacitas.export.label_analysis import LabelAnalysis

    learners = {
        key: description.learner(key, random_state=seed, n_jobs=n_jobs)
        for key in (*description.baselines, name)
    }
    for learner in learners.values():
        description.fit(learner, part(progress, 0, 0.2 if evaluate else 1))
    done = LabelAnalysis(learners, description.table.source, description, (name,), picked=name)
    done.model.save(output)
    results = [f"Saved {output}: {done.summary}."]
    if evaluate:
        with faults_as_warnings():
            data = description.problem.features, description.preferences
            done.comparison = compare_learners(
                learners, *data, seed=seed, n_jobs=n_jobs, progress=part(progress, 0.2, 1)
            )
            results.append(label_results.comparison_finding(done.comparison))
            if description.rankings.are_sets:
                results.append(label_results.sets_table(done.comparison).round(3).to_string())
    return done, results
