"""The flags of a fit to options: what people know, cures for faults, and a rule for decisions."""

from __future__ import annotations

import re
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import click

from capacitas._util.errors import Finding, InputError, blame
from capacitas._util.files import read_file
from capacitas._util.wording import listed, quoted
from capacitas.cli.shared import Flags, flag
from capacitas.values.names import find, find_column

if TYPE_CHECKING:
    from capacitas.choquet.settings.params import Params
    from capacitas.cli.column_flags import ColumnFlags
    from capacitas.study.options.study import OptionStudy
    from capacitas.tables.reader import Table

_COST: dict[str, Any] = {"type": click.FloatRange(0), "metavar": "COST"}


class OptionFlags(Flags):
    """Each method is a step of ``capacitas fit``."""

    preferences: str | None = flag("Statements such as 'A > B = C', a line each.", "FILE")
    know: Sequence[str] = flag(
        'Such as "price matters more than service". Repeat it for more.', "SENTENCE", multiple=True
    )
    capacity: str | None = flag(
        "Use this capacity as it is; with --solver min_distance, stay close to it.", "CSV"
    )
    cure: Sequence[str] = flag(
        "Do what the app offers for a finding that inspect lists. Repeat it.",
        "CODE[=COL]",
        multiple=True,
    )
    weights: str | None = flag("For a panel with no overall grade; else all are 1.", "A=2,B=1")
    good: str | None = flag("For a rule: the least grade that is good.", "GRADE")
    wrong_accept: float | None = flag("Of accepting a bad option; by default 1.", **_COST)
    wrong_reject: float | None = flag("Of rejecting a good one; by default 1.", **_COST)
    review: float | None = flag("Of a review, which decides rightly.", **_COST)
    share: float | None = flag(
        "Accept this share of FILE's options, in place of the cheapest cut-offs.",
        type=click.FloatRange(0, 1, min_open=True),
    )

    def study(self, table: Table, flags: ColumnFlags, settings: Params) -> OptionStudy:
        """The table and settings under these flags."""
        from capacitas.formats.capacity_csv import read_capacity
        from capacitas.roles.grade import guess_grade
        from capacitas.study.options.roles import lacks_overall
        from capacitas.study.options.study import OptionStudy
        from capacitas.tables import limits

        graded = flags.target is not None
        is_panel = bool(self.weights or flags.person) or lacks_overall(table)
        if graded and self.weights:
            raise InputError("With --target the weights are learned. Drop it, or --weights.")
        if not graded and flags.best_grade:
            raise InputError("--best-grade goes with --target. For marks, name them in --cost.")
        if not graded and not (self.preferences or self.capacity or is_panel):
            likeliest = guess_grade(table.frame, list(table.frame.columns))
            names = sorted(table.frame.columns, key=lambda name: name != likeliest)
            raise InputError(
                f"{table.source}: Which column holds the grades? Add --target with one of "
                f"{listed(names, most=12)}; or, without grades, --preferences or "
                "--capacity; or --person for judges' marks; or --task labels for rankings."
            )
        settings = settings.for_data(graded=graded)
        given = None if self.capacity is None else read_capacity(self.capacity)
        study = OptionStudy(settings=settings.changed(knowledge=self.know), given=given)
        as_it_is = None if settings.bears_on_fit("reference") else given
        if as_it_is and (flags.target or self.preferences or self.know):
            raise InputError(
                "--capacity is used as it is, so there is nothing to learn. Drop --target, "
                "--preferences and --know; or add --solver min_distance, to stay close to it."
            )
        with blame(table.source):
            automatic = settings.chosen_method.learns_shapes
            description = flags.describe(table, graded=graded, automatic=automatic)
            study.describe(description.for_capacity(as_it_is) if as_it_is else description)
            study.described.check()
            self._set_panel(study)
        if self.preferences is not None:
            with blame(self.preferences):
                study.state(read_file(self.preferences, limits.MOST_BYTES))
        return study

    def _set_panel(self, study: OptionStudy) -> None:
        described = study.described
        needs_one = self.weights or not (described.has_evidence or self.preferences or study.given)
        if needs_one and not described.is_panel:
            raise InputError(
                "No entry has sheets of several judges, as standings need. Name their columns with "
                "--group and --person; or add --target, and drop any --weights."
            )
        marks = list(described.weights)
        for pair in re.findall(r"(.+?)=([^,]*),?", self.weights or "") or (
            [(self.weights, "")] if self.weights else []
        ):
            if not re.fullmatch(r"\s*\d+\.?\d*\s*%?|\s*\.\d+", pair[1]):
                raise InputError(
                    f"--weights takes A=2,B=1, with no weight below 0; not {quoted(self.weights)}."
                )
            study.edit_column(
                marks[find_column(pair[0].strip(), marks)], weight=float(pair[1].rstrip("% "))
            )
        unnamed = [
            name for name in marks if self.weights and study.described.choices[name].weight is None
        ]
        if unnamed:
            raise InputError(
                f"--weights has none for {listed(unnamed)}. Add them; 0 leaves a mark out."
            )

    def apply_cures(self, study: OptionStudy) -> list[Finding]:
        """Apply each in turn, as its button would. Gives what was done."""
        done = []
        for code, _, column in (text.partition("=") for text in self.cure):
            curable = [one for one in study.described.findings(study.effective) if one.cure]
            meant = [one for one in curable if one.code == code]
            if column:
                meant = [one for one in meant if find(column, one.columns[:1]) is not None]
            if not meant:
                offered = dict.fromkeys(map(cure_name, curable))
                others = f"Choose from {listed(offered, most=12)}" if offered else "Drop it"
                raise InputError(f"No finding has the cure {quoted(code)} there. {others}.")
            for one in meant:
                study.cure(one.column or "", one.cure)
                done.append(Finding(f"{one} Cured: {one.cure.label}.", "cured", one.columns))
        return done

    def apply_rule(self, study: OptionStudy) -> None:
        """Give the fitted model its cut-offs, if any flag asks for them."""
        names = "good", "wrong_accept", "wrong_reject", "review", "share"
        if terms := {name: given for name in names if (given := getattr(self, name)) is not None}:
            study.set_policy(study.model.policy(**terms))


def cure_name(finding: Finding) -> str:
    """What --cure calls a finding's cure."""
    return f"{finding.code}={finding.column}" if finding.column else finding.code
