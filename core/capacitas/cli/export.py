"""``capacitas export``."""

from typing import Any

import click

from capacitas._util.errors import InputError, blame, warn_again
from capacitas._util.files import write_file
from capacitas.cli.ranker_flags import Workers, takes_workers
from capacitas.cli.shared import check_outputs, notes_after, progress_bar, saved_fit

FORMATS = ("xlsx", "csv", "kappalab", "fmtools", "xmcda", "xmcda2", "report", "script", "model")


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
@takes_workers
def export(
    saved: str, form: str, output: str, label: str | None, bootstrap: int | None, workers: Workers
) -> None:
    """Write a SAVED model, analysis or capacity CSV in a form for other programs.

    xlsx is an Excel scorer. csv, kappalab, fmtools and xmcda hold the capacity. report and script
    need an analysis, from fit --analysis or the app.
    """
    from capacitas.formats.exports import OF_CAPACITY, OF_STUDY
    from capacitas.formats.saved import open_file

    check_outputs([saved], [output])
    if bootstrap and form != "report":
        raise InputError("--bootstrap is for --format report. Drop it, or use that format.")
    study: Any = open_file(saved)
    with notes_after(), blame(saved):
        fit = saved_fit(study)
        if form in OF_CAPACITY:
            content = OF_CAPACITY[form].make(study.capacity(label))
        elif refusal := OF_STUDY[form].refusal(study):
            raise InputError(refusal)
        else:
            if bootstrap:
                with workers.running() as n_jobs, progress_bar() as progress:
                    done = study.resampling(bootstrap, workers.seed, n_jobs or -1).run(progress)
                warn_again(done.warnings[len(fit.warnings) :])
            content = OF_STUDY[form].make(study)
    write_file(output, content)
    click.echo(f"Saved {output}.", err=True)
