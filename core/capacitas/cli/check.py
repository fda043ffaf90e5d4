"""``capacitas check``."""

import click

from capacitas._util.errors import blame
from capacitas._util.files import write_file
from capacitas.cli.shared import (
    Reader,
    check_outputs,
    notes_after,
    print_json,
    reading_findings,
    saved_fit,
    say,
    takes_json,
)


@click.command()
@click.argument("model")
@click.argument("file")
@click.option("--by", metavar="COL", help="Also give results for each value of this column.")
@click.option("--target", metavar="COL", help="The column of grades, if it has another name now.")
@click.option("--report", metavar="HTML", help="Also write a report, with figures.")
@click.option("--renew", metavar="MODEL", help="Also write the model with its chances renewed.")
@takes_json
@Reader.passed_as("reader")
def check(
    model: str,
    file: str,
    by: str | None,
    target: str | None,
    report: str | None,
    renew: str | None,
    as_json: bool,
    reader: Reader,
) -> None:
    """Measure a saved MODEL, as it is, on the later rows of FILE.

    The exit status is 0 if it holds, and 1 if it does not.
    """
    from capacitas.formats.report import report_bytes
    from capacitas.formats.saved import model_bytes, open_file
    from capacitas.study.checks.checked import Checked
    from capacitas.study.checks.results import CheckResults

    check_outputs([model, file], [report, renew])
    study = open_file(model)
    with blame(model):
        columns = study.columns
    table = reader.later_table(file, columns)
    with notes_after(table) as warnings:
        saved_fit(study)
        checked = Checked.of_table(study.model, table, target)
        with blame(file):
            checked = checked.split_by(checked.typed(table, by))
            judged, _ = checked.judged, (checked.periods, checked.groups)
            renewed = checked.renewed() if renew else None
    results = CheckResults(checked, [*table.warnings, *warnings])
    if report:
        write_file(report, report_bytes(results))
    if renew and renewed:
        write_file(renew, model_bytes(renewed))
        say(f"Saved {renew}, with the same ranking and renewed chances.")
    if as_json:
        findings = [*results.findings, *reading_findings(table), *warnings]
        print_json(checked.roles, findings, checked.as_data())
    else:
        advice = " --renew NEW_MODEL does that." if judged.verdict == "renew" and not renew else ""
        click.echo(f"{judged.findings[0]}{advice} {judged.finding('fitted_rows')}".strip())
        for section in results.chosen():
            click.echo(f"\n{section}")
    click.get_current_context().exit(0 if judged.verdict == "holds" else 1)
