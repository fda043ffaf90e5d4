"""The flags that say where a table's rankings are, and how to read them."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress
from typing import TYPE_CHECKING, Literal

import click

from capacitas._util.errors import Finding, InputError
from capacitas._util.wording import counted, listed, quoted
from capacitas.cli.column_flags import ColumnFlags, with_undoing
from capacitas.cli.shared import Flags, flag, named_columns, one_of, shell_word
from capacitas.values.names import find

if TYPE_CHECKING:
    from capacitas.study.labels.description import LabelDescription
    from capacitas.tables.rankings.answers import CaseRole
    from capacitas.tables.rankings.question import Layout
    from capacitas.tables.reader import Table


class RankingFlags(Flags):
    """What the user says of the rankings."""

    ranking: str | None = flag("Labels: the ranking's columns, or its question.", "A,B,C")
    layout: Layout | None = flag(
        "Labels: a column a label (points: most is best) or a place; one cell; long; "
        "sets, for 0/1 columns and tick-all-that-apply cells; or best-worst, for the best's, the "
        "worst's and any shown.",
        type=click.Choice(
            ["positions", "points", "orderings", "cell", "long", "sets", "best-worst"]
        ),
    )
    unranked: str | None = flag(
        "Labels: whether an unranked label was not seen, or is below the ranked ones.",
        type=click.Choice(["unseen", "lower"]),
    )
    zero: str | None = flag("Labels: what 0 means.", type=click.Choice(["first", "unranked"]))
    relabel: Sequence[str] = flag(
        "Labels: rename one; to another's name, to merge them; or to nothing, to drop it.",
        "OLD=NEW",
        multiple=True,
    )
    write_ins: Literal["pool", "keep"] = flag(
        "Labels: whether rare answers after a form's own become one label, Other.",
        **one_of("pool", "keep"),
    )
    weighting: Literal["counts", "survey"] | None = flag(
        "Labels: whether weights count people, or are survey weights.",
        type=click.Choice(["counts", "survey"]),
    )

    def describe(self, table: Table, columns: ColumnFlags) -> LabelDescription:
        """The table's rankings as the flags have them, and as guessed where they are silent."""
        from capacitas.study.labels.description import LabelDescription
        from capacitas.tables.rankings.answers import RankingChoices

        names = list(table.frame.columns)
        stated: dict[CaseRole, list[str]] = {
            "feature": named_columns(columns.use, names),
            "category": named_columns(columns.category, names),
            "ignored": named_columns(columns.ignore, names),
            "name": named_columns([columns.name or ""], names),
            "person": named_columns([columns.group or ""], names),
            "weight": named_columns([columns.weight or ""], names),
        }
        choices = RankingChoices(
            layout=self.layout,
            zero=self.zero,
            unranked=self.unranked,
            roles={name: role for role, chosen in stated.items() for name in chosen},
            levels=columns.orders(table),
            write_ins=self.write_ins,
            weighting=self.weighting,
        )
        description = LabelDescription(table, choices)
        if self.ranking is not None:
            titles = [question.title for question in description.questions]
            place = find(self.ranking, titles)
            asked = tuple(named_columns([self.ranking], names)) if place is None else titles[place]
            description = description.edited(ranking=asked)
        for text in self.relabel:
            old, equals, new = text.rpartition("=")
            if not equals:
                raise InputError(f"--relabel takes OLD=NEW, or OLD= to drop; not {quoted(text)}.")
            description = description.relabelled(old.strip(), new)
        return description


def ranking_guesses(description: LabelDescription) -> list[Finding]:
    """How the rankings were read, and what the other columns are taken for."""
    rankings = description.rankings
    what = "label sets are" if rankings.are_sets else "ranking is"
    lines = [
        f"The {what} in {listed(rankings.question.columns)}.",
        *rankings.notes,
        *rankings.first_rows(),
        *(
            f"Another question ({other.kind}) is used with --ranking {shell_word(other.title)}."
            for other in description.other_questions
        ),
    ]
    lines += (guessed := list(map(with_undoing, description.guesses)))
    for name, (role, _) in description.roles.items():
        if role in ("name", "person", "weight") and not any(name in g.columns for g in guessed):
            lines.append(f"{quoted(name)} is each row's {role}; --use makes it a feature.")
    with suppress(InputError):  # A question may still be open.
        lines.append(description.answers.base())
    features = [n for n, (role, _) in description.roles.items() if role in ("feature", "category")]
    which = listed(features, most=20) or "only a consensus can be learned"
    lines.append(f"{counted(len(features), 'feature')}: {which}.")
    return [Finding.of(line, "reading") for line in lines]
