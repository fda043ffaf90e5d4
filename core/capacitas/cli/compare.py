"""``capacitas compare``."""

from pathlib import Path
from typing import Any

import click

from capacitas._util.errors import InputError, blame, warn_again
from capacitas._util.files import write_file
from capacitas._util.progress import part
from capacitas._util.wording import quoted
from capacitas.cli.column_flags import ColumnFlags, best_end, guesses
from capacitas.cli.ranker_flags import Workers, params_of, takes_settings
from capacitas.cli.shared import Reader, check_outputs, notes_after, progress_bar, say


@click.command(context_settings={"show_default": True})
@click.argument("files", nargs=-1, required=True)
@click.option("-o", "--output", metavar="FOLDER", help="Write the tables there, as CSV and LaTeX.")
@click.option("--splits", type=int, default=20, help="Half/half splits; the paper has 100.")
@click.option("--max-k", type=int, help="The largest k to try; by default, up to 300 coefficients.")
@ColumnFlags.passed_as("flags")
@takes_settings("k")
@Workers.passed_as("workers")
@Reader.passed_as("reader")
def compare(
    files: tuple[str, ...],
    output: str | None,
    splits: int,
    max_k: int | None,
    flags: ColumnFlags,
    settings: dict[str, Any],
    workers: Workers,
    reader: Reader,
) -> None:
    """Compare the Choquet ranker with its rivals on each of FILES, on identical splits."""
    from capacitas.formats.csv_file import csv_bytes
    from capacitas.study.labels.description import LabelDescription
    from capacitas.study.options import comparison_tables as tables
    from capacitas.study.options.comparison import usual_max_k
    from capacitas.study.options.study import OptionStudy

    described, results, chosen = {}, {}, params_of(settings, workers.seed)
    for file in files:  # A fault in the last file should not wait for the work on the first.
        table = reader.table(file)
        with blame(file):
            if flags.target is None and LabelDescription(table).is_evident:
                raise InputError(
                    "The file holds rankings of labels, and compare is for options. Use "
                    "capacitas fit --task labels; or name the grade's column with --target."
                )
            described[file] = flags.describe(table, automatic=chosen.chosen_method.learns_shapes)
            described[file].check()
    if output is not None:
        results_there = [f"{name}.{kind}" for name in tables.TITLES for kind in ("csv", "tex")]
        check_outputs(files, [Path(output, name) for name in (*results_there, "splits.csv")])
        try:
            Path(output).mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise InputError(f"The folder {output} cannot be made ({error.strerror}).") from None
    distinct = len({Path(file).name for file in files}) == len(described)
    with (
        notes_after(*(d.table for d in described.values())),
        workers.running() as n_jobs,
        progress_bar() as progress,
    ):
        for i, (file, description) in enumerate(described.items()):
            report = part(progress, i / len(described), (i + 1) / len(described), file)
            largest = usual_max_k(len(description.problem.criteria)) if max_k is None else max_k
            study = OptionStudy(
                description=description, settings=chosen, splits=splits, max_k=largest
            )
            with blame(file):
                run = study.comparing(n_jobs).run(report)
            warn_again(run.warnings)
            results[Path(file).name if distinct else file] = run.comparison
    for file, description in described.items():
        grade = f"{quoted(description.with_role('grade')[0].name)} is the grade."
        for guess in [grade, *best_end(description), *guesses(description)]:
            say(f"Note: {file}: {guess}")
    for name, shown in tables.all_tables(results).items():
        click.echo(f"{tables.TITLES[name]}\n{shown.to_string(index=False)}\n")
        if output is not None:
            write_file(Path(output, f"{name}.csv"), csv_bytes(shown))
            write_file(Path(output, f"{name}.tex"), tables.latex_text(shown).encode())
    if output is not None:
        write_file(Path(output, "splits.csv"), csv_bytes(tables.splits_table(results)))
    for name, comparison in results.items():
        click.echo(f"{name}: {tables.verdict(comparison)}")
