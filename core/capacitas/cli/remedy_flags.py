"""The flags that cure a table's faults before a fit, and set a rule for decisions after it."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import click

from capacitas._util.errors import Finding, InputError
from capacitas._util.wording import listed, quoted
from capacitas.cli.shared import flag_group, shell_word

if TYPE_CHECKING:
    from capacitas.study.options.study import OptionStudy

takes_cures = click.option(
    "--cure",
    multiple=True,
    metavar="CODE[=COL]",
    help="Do what the app offers for a finding that inspect lists. Repeat it.",
)


def with_cure_flag(finding: Finding) -> Finding:
    """Followed by the flag that applies any cure."""
    if finding.cure is None:
        return finding
    flag = shell_word(f"{finding.code}={finding.column}" if finding.column else finding.code)
    return finding.reworded(f"{finding} ({finding.cure.label}: --cure {flag})")


def cure(study: OptionStudy, wanted: Sequence[str]) -> list[Finding]:
    """Apply each in turn, as its button would. Gives what was done."""
    from capacitas.values.names import find

    done = []
    for code, _, column in (text.partition("=") for text in wanted):
        curable = [one for one in study.described.findings(study.effective) if one.cure]
        meant = [
            one
            for one in curable
            if one.code == code and (not column or find(column, one.columns[:1]) is not None)
        ]
        if not meant:
            offered = dict.fromkeys(f"{one.code}={one.column or ''}".rstrip("=") for one in curable)
            others = f"Choose from {listed(offered, most=12)}" if offered else "Drop it"
            raise InputError(f"No finding has the cure {quoted(code)} there. {others}.")
        for one in meant:
            study.cure(one.column or "", one.cure)
            done.append(Finding(f"{one} Cured: {one.cure.label}.", "cured", one.columns))
    return done


@dataclass(frozen=True)
class Rule:
    """The flags' values."""

    good: str | None
    wrong_accept: float | None
    wrong_reject: float | None
    review: float | None
    share: float | None

    def apply(self, study: OptionStudy) -> None:
        """Give the fitted model its cut-offs, if any flag asks for them."""
        if terms := {name: given for name, given in vars(self).items() if given is not None}:
            study.set_policy(study.model.policy(**terms))


_AMOUNT: dict[str, Any] = {"type": click.FloatRange(0), "metavar": "COST"}
takes_rule = flag_group(
    "rule",
    Rule,
    click.option("--good", metavar="GRADE", help="For a rule: the least grade that is good."),
    click.option("--wrong-accept", **_AMOUNT, help="Of accepting a bad option; by default 1."),
    click.option("--wrong-reject", **_AMOUNT, help="Of rejecting a good one; by default 1."),
    click.option("--review", **_AMOUNT, help="Of a review, which decides rightly."),
    click.option(
        "--share",
        type=click.FloatRange(0, 1, min_open=True),
        help="Accept this share of FILE's options, in place of the cheapest cut-offs.",
    ),
)
