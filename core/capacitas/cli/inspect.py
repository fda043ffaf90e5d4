"""``capacitas inspect``."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import partial
from typing import TYPE_CHECKING, Any, cast

import click

from capacitas._util.errors import Finding, InputError, blame, collect_warnings
from capacitas._util.wording import counted, quoted
from capacitas.cli.column_flags import ColumnFlags, best_end, guesses
from capacitas.cli.option_flags import cure_name
from capacitas.cli.ranker_flags import params_of
from capacitas.cli.ranking_flags import RankingFlags, ranking_guesses
from capacitas.cli.shared import (
    Reader,
    fault_message,
    print_json,
    reading_findings,
    roles_of,
    shell_word,
    takes_json,
)

if TYPE_CHECKING:
    from capacitas.choquet.settings.params import Params
    from capacitas.study.labels.description import LabelDescription
    from capacitas.study.options.description import OptionDescription

Sections = Iterator[tuple[str, Iterable[str]]]


@click.command()
@click.argument("file")
@click.option(
    "--task", type=click.Choice(["options", "labels"]), help="What a row is; else guessed."
)
@click.option("--classic", is_flag=True, help="As a classic fit would take the columns.")
@click.option("--auto", is_flag=True, help="As an automatic fit would, which is the default.")
@takes_json
@ColumnFlags.passed_as("flags")
@RankingFlags.passed_as("rankings")
@Reader.passed_as("reader")
def inspect(
    file: str,
    task: str | None,
    classic: bool,
    auto: bool,
    as_json: bool,
    flags: ColumnFlags,
    rankings: RankingFlags,
    reader: Reader,
) -> None:
    """Show what was read from FILE, every guess made, and what to check before fitting."""
    from capacitas.roles.columns import contents_of
    from capacitas.roles.grade import is_called_grade
    from capacitas.roles.sets import holds_choices

    settings = params_of({"auto": auto, "classic": classic}, 0)
    table = reader.table(file)
    frame = table.frame
    with blame(file), collect_warnings() as warnings:
        labels = rankings.describe(table, flags)
        if task is None and flags.target is None:
            is_graded = any(map(is_called_grade, frame.columns))
            has_ticks = any(question.layout == "sets" for question in labels.questions)
            has_rankings = labels.is_evident or (
                has_ticks and not (is_graded or holds_choices(frame))
            )
            task = "labels" if has_rankings else None
        if task == "labels" or (task is None and rankings.ranking is not None):
            kind, described = "a case with a ranking of labels", cast("Any", labels)
            sections, figures = list(_of_labels(labels)), partial(_counts_of_labels, labels)
        else:
            kind = "an option with a grade"
            described = flags.describe(table, automatic=settings.chosen_method.learns_shapes)
            sections = list(_of_options(described, settings))
            figures = partial(_counts_of_options, described, settings)
    if as_json:
        counts = {}
        with suppress(InputError), collect_warnings(warnings):  # A section tells of any fault.
            counts = figures()
        said = [line for _, lines in sections for line in lines]
        print_json(roles_of(described), [*said, *reading_findings(table), *warnings], counts)
        return
    click.echo(f"{file}: {counted(len(frame), 'row')}, {counted(frame.shape[1], 'column')}.")
    click.echo(f"A row is taken as {kind}; --task changes that.")
    contents = [f"{quoted(name)}: {contents_of(cells)}" for name, cells in frame.items()]
    for title, lines in [
        ("Reading", table.notes),
        ("Warnings", [*table.warnings, *warnings]),
        ("Columns", contents),
        *sections,
    ]:
        if lines := list(lines):
            click.echo("\n".join([f"\n{title}", *(f"  {line}" for line in lines)]))


def _of_options(description: OptionDescription, settings: Params) -> Sections:
    from capacitas.study.options.audit import all_clear

    roles = [
        Finding(f"{quoted(c.name)} is the grade; --target sets it.", "grade", [c.name])
        for c in description.with_role("grade")
    ]
    with suppress(InputError):
        roles += best_end(description)
    roles += guesses(description)
    criteria = description.with_role("criterion")
    if given := {c.name: c.shape or c.direction for c in criteria if not c.direction_suggested}:
        ways = ", ".join(f"{name} {way}" for name, way in given.items())
        roles.append(Finding(f"Directions: {ways}.", "directions", given))
    yield "Roles", roles
    try:
        audited = list(map(_with_cure_flag, description.findings(settings)))
        yield "Audit", audited or [Finding(all_clear(description.problem), "all_clear")]
    except InputError as fault:
        yield _unsettled(fault)


def _with_cure_flag(finding: Finding) -> Finding:
    if finding.cure is None:
        return finding
    name = shell_word(cure_name(finding))
    return finding.reworded(f"{finding} ({finding.cure.label}: --cure {name})")


def _of_labels(description: LabelDescription) -> Sections:
    try:
        yield "Rankings", ranking_guesses(description)
        yield "Audit", description.warnings or [Finding("Nothing stands out.", "all_clear")]
    except InputError as fault:
        yield _unsettled(fault)


def _unsettled(fault: InputError) -> tuple[str, list[Finding]]:
    return "To settle before fitting", [Finding(fault_message(fault), "to_settle")]


def _counts_of_options(description: OptionDescription, settings: Params) -> dict[str, Any]:
    data = description.dataset(description.params(settings))
    return {"rows": len(data.graded), **data.outcome.counts}


def _counts_of_labels(description: LabelDescription) -> dict[str, Any]:
    return {"rows": int(description.preferences.informative.sum())}
