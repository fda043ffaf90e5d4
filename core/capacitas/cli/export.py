"""``capacitas export``."""

from typing import Any

import click

from capacitas._util.errors import InputError, blame, warn_again
from capacitas._util.files import write_file
from capacitas.cli.asked_flags import AskedFlags
from capacitas.cli.policy_flags import ThemeFlags
from capacitas.cli.ranker_flags import Workers
from capacitas.cli.shared import check_outputs, notes_after, progress_bar, saved_fit

FORMATS = (
    *("xlsx", "csv", "kappalab", "fmtools", "xmcda", "xmcda2"),
    *("report", "text", "tables", "script", "tastes", "model", "sql"),
)


@click.command()
@click.argument("saved")
@click.option("--format", "form", required=True, type=click.Choice(FORMATS))
@click.option("-o", "--output", required=True, metavar="OUT", help="The file to write.")
@click.option("--label", help="For a Choquet label ranker: whose capacity.")
@click.option(
    "--bootstrap",
    type=click.IntRange(2),
    metavar="N",
    help="For the report: intervals and rank ranges from this many refits, such as 200.",
)
@click.option("--title", help="For the report or its tables.")
@click.option(
    "--section",
    multiple=True,
    metavar="A,B",
    help="For the report or its tables: those after its first page (--section= for none).",
)
@ThemeFlags.passed_as("themes")
@AskedFlags.passed_as("asked")
@click.option("--dialect", help="For SQL: sqlite (the default), duckdb, postgres, or another.")
@click.option("--table", metavar="NAME", help="For SQL: the table to score.")
@click.option("--keep", multiple=True, metavar="COL", help="For SQL: a column to keep. Repeat it.")
@Workers.passed_as("workers")
def export(
    saved: str,
    form: str,
    output: str,
    label: str | None,
    bootstrap: int | None,
    title: str | None,
    section: tuple[str, ...],
    themes: ThemeFlags,
    asked: AskedFlags,
    dialect: str | None,
    table: str | None,
    keep: tuple[str, ...],
    workers: Workers,
) -> None:
    """Write a SAVED model, analysis or capacity CSV in a form for other programs.

    xlsx is an Excel scorer, or for rankings of labels the report's tables. csv, kappalab, fmtools
    and xmcda hold the capacity. report, text, tables and script need an analysis, from fit
    --analysis. sql is one SELECT that scores a --table.
    """
    from capacitas.formats.exports import OF_CAPACITY, OF_RESULTS, OF_STUDY, sql_format
    from capacitas.formats.saved import open_file
    from capacitas.study.labels.study import LabelStudy

    check_outputs([saved, *themes.agreed, *asked.products], [output])
    study: Any = open_file(saved)
    is_survey = isinstance(study, LabelStudy)
    form = "tables" if is_survey and form == "xlsx" else form
    of_report = {"bootstrap": bootstrap, "title": title, "section": section, "top": asked.top}
    of_report |= {} if form in ("model", "script") else vars(themes)
    for flag in (name for name, given in of_report.items() if given and form not in OF_RESULTS):
        raise InputError(f"--{flag} is for --format report. Drop it, or use that format.")
    if (form == "sql") != (table is not None) or ((dialect or keep) and form != "sql"):
        raise InputError(
            "--format sql needs --table, and only it takes --table, --dialect, --keep."
        )
    names = [name for given in section for name in given.split(",") if name] if section else None
    if label is not None and form not in OF_CAPACITY:
        raise InputError(f"--label is for a capacity's formats, and not for {form}. Drop it.")
    with notes_after(), blame(saved):
        if is_survey and bootstrap:
            raise InputError("This report has its intervals already. Drop --bootstrap.")
        if is_survey and (themes.theme or themes.agreed or asked.top):
            raise InputError("A survey has no criteria. Drop --theme, --agreed and --top.")
        fit: Any = None if is_survey and form in OF_RESULTS else saved_fit(study)
        asked.apply(study)
        if form in OF_CAPACITY:
            content = OF_CAPACITY[form].make(study.capacity(label))
        else:
            if form in OF_RESULTS:
                chosen = OF_RESULTS[form](title, names)
            elif table is not None:
                chosen = sql_format(table, dialect or "sqlite", keep or None)
            else:
                chosen = OF_STUDY[form]
            chosen.check(study)
            if themes.theme or themes.agreed:
                _read_anew(study, themes, measures=form in OF_RESULTS)
            if bootstrap:
                with workers.running() as n_jobs, progress_bar() as progress:
                    done = study.resampling(bootstrap, workers.seed, n_jobs or -1).run(progress)
                warn_again(done.warnings[len(fit.warnings) :])
            content = chosen.make(study)
    write_file(output, content)
    click.echo(f"Saved {output}.", err=True)


def _read_anew(study: Any, themes: ThemeFlags, *, measures: bool) -> None:
    """With other themes or agreed weights, of which the fit must obey none."""
    themes.apply(study)
    params = study.model.params
    if (params.themes, params.agreed) != (study.settings.themes, study.settings.agreed):
        raise InputError("The model obeys themes or weights that this would change. Fit it again.")
    if measures and params.agreed:
        with progress_bar() as progress:
            study.weighing().run(progress)
