"""``capacitas export``."""

from __future__ import annotations

from typing import TYPE_CHECKING

import click

from capacitas._util.errors import InputError, blame, warn_again
from capacitas._util.files import read_file, write_file
from capacitas._util.wording import listed, quoted
from capacitas.cli.ranker_flags import Workers, takes_workers
from capacitas.cli.shared import progress_bar, refuse_overwriting, telling
from capacitas.values.names import find

if TYPE_CHECKING:
    from capacitas.capacity.capacity import Capacity
    from capacitas.study.labels.analysis import LabelAnalysis
    from capacitas.study.options.analysis import Analysis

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
    from capacitas._util.model_file import MOST_BYTES
    from capacitas.formats import exports as formats
    from capacitas.formats.models import model_to_bytes
    from capacitas.study.options.analysis import Analysis

    refuse_overwriting(saved, output)
    if bootstrap and form != "report":
        raise InputError("--bootstrap is for --format report. Drop it, or use that format.")
    with telling(), blame(saved):
        analysis = formats.open_saved(read_file(saved, MOST_BYTES), saved)
        if form in formats.OF_CAPACITY:
            content = formats.OF_CAPACITY[form].make(_capacity(analysis, label))
        elif form == "model":
            content = model_to_bytes(analysis.model)
        elif not isinstance(analysis, Analysis):
            raise InputError(
                f"--format {form} is for rankers of options, and this one ranks labels. Use "
                "capacitas score, or export a label's capacity."
            )
        elif form == "xlsx":
            content = formats.WORKBOOK.make(analysis.model)
        elif analysis.description is None:
            raise InputError(
                f"A {form} needs the data, which a model file does not hold. Save an analysis with "
                "capacitas fit --analysis FILE, or in the app, and export that."
            )
        else:
            if bootstrap:
                told = len(analysis.warnings)
                with workers.running() as n_jobs, progress_bar() as progress:
                    analysis.resample(progress, bootstrap, workers.seed, n_jobs or -1)
                warn_again(analysis.warnings[told:])
            content = formats.OF_ANALYSIS[form].make(analysis)
    write_file(output, content)
    click.echo(f"Saved {output}.", err=True)


def _capacity(analysis: Analysis | LabelAnalysis, label: str | None) -> Capacity:
    from capacitas.label_ranking import ChoquetPlackettLuce
    from capacitas.study.options.analysis import Analysis

    if isinstance(analysis, Analysis):
        if label is not None:
            raise InputError("This model ranks options, so it has no labels. Drop --label.")
        return analysis.model.capacity_
    if (model := analysis.find(ChoquetPlackettLuce)) is None:
        raise InputError("This label ranker has no capacities. Fit one with --learner choquet.")
    if label is None or (position := find(label, model.labels_)) is None:
        labels = listed(model.labels_, most=12)
        raise InputError(f"Each label has its own capacity. Add --label with one of {labels}.")
    if (capacity := model.capacities_[model.labels_[position]]) is None:
        raise InputError(f"{quoted(label)} does not depend on the features. Choose another label.")
    return capacity
