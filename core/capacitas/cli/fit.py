"""``capacitas fit``."""

from pathlib import Path
from typing import Any

import click
from click.core import ParameterSource

from capacitas._util.errors import Finding, InputError, blame, warn, warn_again
from capacitas._util.files import write_file
from capacitas.cli.asked_flags import AskedFlags
from capacitas.cli.column_flags import ColumnFlags, best_end, guesses
from capacitas.cli.option_flags import OptionFlags
from capacitas.cli.policy_flags import PolicyFlags, ThemeFlags
from capacitas.cli.ranker_flags import FLAGGED, Workers, params_of, takes_settings
from capacitas.cli.ranking_flags import RankingFlags, ranking_guesses
from capacitas.cli.shared import (
    Reader,
    check_outputs,
    notes_after,
    one_of,
    print_json,
    progress_bar,
    reading_findings,
    roles_of,
    say,
    takes_json,
)

# The keys of the learners' catalogue, which takes too long to import for the sake of --help.
LEARNERS = (
    *("auto", "consensus", "choquet", "linear", "log-linear", "constraint", "pairwise"),
    *("neighbors", "neighbors-mallows", "tree", "forest", "boosted", "network"),
    "binary-relevance",
)
_ONLY_FOR = {
    "labels": (*RankingFlags.__annotations__, "learner"),
    "options": (
        *(
            "target",
            "set",
            "cost",
            "direction",
            "auto",
            "classic",
            "time",
            "codes",
            "independent",
            "trait",
        ),
        *("best_grade", *FLAGGED, *OptionFlags.__annotations__),
        *(*ThemeFlags.__annotations__, *PolicyFlags.__annotations__),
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
@ColumnFlags.passed_as("flags")
@takes_settings()
@OptionFlags.passed_as("options")
@AskedFlags.passed_as("asked")
@ThemeFlags.passed_as("themes")
@PolicyFlags.passed_as("policy")
@RankingFlags.passed_as("rankings")
@click.option("--learner", **one_of(*LEARNERS), help="Labels: the method.")
@Workers.passed_as("workers")
@click.option("--evaluate/--no-evaluate", default=True, help="Measure held-out accuracy.")
@takes_json
@Reader.passed_as("reader")
def fit(
    file: str,
    output: str,
    analysis: str | None,
    task: str,
    options: OptionFlags,
    asked: AskedFlags,
    themes: ThemeFlags,
    policy: PolicyFlags,
    reader: Reader,
    flags: ColumnFlags,
    rankings: RankingFlags,
    learner: str,
    evaluate: bool,
    as_json: bool,
    settings: dict[str, Any],
    workers: Workers,
) -> None:
    """Learn from the grades, statements or rankings in FILE, and save the model."""
    from capacitas.formats.saved import model_bytes, study_bytes
    from capacitas.study.labels.study import LabelSettings, LabelStudy

    _refuse_flags_of_other_task(task)
    inputs = file, options.preferences, options.capacity, *asked.products, *themes.agreed
    check_outputs(inputs, [output, analysis])
    if analysis is not None and Path(analysis).resolve() == Path(output).resolve():
        raise InputError("--analysis and -o name the same file. Give each its own.")
    table = reader.table(file)
    with notes_after(table) as warnings, workers.running() as n_jobs, progress_bar() as progress:
        if task == "options":
            is_ungraded = flags.target is None and (options.preferences or options.capacity)
            if settings["auto"] and is_ungraded:
                raise InputError("--auto learns the shapes from grades. Add --target, or drop it.")
            study: Any = options.study(table, flags, params_of(settings, workers.seed))
        else:
            label_settings = LabelSettings(learners=(learner,), seed=workers.seed)
            study = LabelStudy(settings=label_settings, picked=learner)
            with blame(file):
                study.describe(rankings.describe(table, flags))
                if not study.effective.learners:
                    raise InputError(
                        "There are no features to learn from. Add some, or use the consensus."
                    )

        def save(fit: Any) -> None:
            write_file(output, model_bytes(study.model_of(fit)))

        with blame(file):  # The model is saved as soon as it exists, before it is measured.
            cured = options.apply_cures(study)
            if task == "options":
                themes.apply(study)
                policy.apply(study)
            study.fitting(measure=evaluate, n_jobs=n_jobs).run(progress, save)
            options.apply_rule(study)
        asked.apply(study)
        save(done := study.fitted)
        if analysis is not None:
            write_file(analysis, study_bytes(study.for_sharing()))
        warn_again([*done.warnings, *study.cautions(done)])
        if task == "options" and (assumed := study.described.assumed_directions):
            warn(f"{assumed} --cost sets the directions.", "directions_suggested")
    described, is_of_options = study.described, task == "options"
    notes = [*cured, *guesses(described)] if is_of_options else ranking_guesses(described)
    first = best_end(described) if is_of_options else []
    results = [one for one in study.findings(done) if Finding.of(one).code != "best_end"]
    for note in notes:
        say(f"Note: {note}")
    if as_json:
        said = [*first, *reading_findings(table), *notes, *warnings, *results]
        print_json(roles_of(described), said, study.figures(done))
    else:
        click.echo("\n".join([*first, f"Saved {output}: {study.summary_of(done)}.", *results]))


def _refuse_flags_of_other_task(task: str) -> None:
    context, other = click.get_current_context(), "labels" if task == "options" else "options"
    for name in _ONLY_FOR[other]:
        if context.get_parameter_source(name) is ParameterSource.COMMANDLINE:
            raise InputError(
                f"--{name.replace('_', '-')} is for --task {other}. Drop it, or use that task."
            )
