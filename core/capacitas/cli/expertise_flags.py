"""The flags that bring in what people know: statements, knowledge, or a whole capacity."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

import click

from capacitas._util.errors import InputError, blame
from capacitas._util.files import read_file
from capacitas.cli.shared import gathered

if TYPE_CHECKING:
    from capacitas.capacity.capacity import Capacity
    from capacitas.cli.column_flags import ColumnFlags
    from capacitas.study.options.description import Description
    from capacitas.study.options.settings import Settings
    from capacitas.tables.reader import Table


@dataclass(frozen=True)
class Expertise:
    """The flags' values."""

    preferences: str | None
    know: Sequence[str]
    capacity: str | None

    def applied(
        self, table: Table, flags: ColumnFlags, settings: Settings
    ) -> tuple[Description, Settings, Capacity | None]:
        """The table and settings under these flags, and a capacity if it is to be used as it is."""
        from capacitas.formats.capacity_csv import read_capacity
        from capacitas.study.options.judgements import JudgementReader
        from capacitas.tables import limits

        given = None if self.capacity is None else read_capacity(self.capacity)
        if settings.solver == "min_distance":
            settings, given = replace(settings, reference=given), None
        if given is not None and (flags.target or self.preferences or self.know):
            raise InputError(
                "--capacity is used as it is, so there is nothing to learn. Drop --target, "
                "--preferences and --know; or add --solver min_distance, to stay close to it."
            )
        with blame(table.source):
            description = flags.describe(table, graded=flags.target is not None)
            if given is not None:
                description = description.for_capacity(given)
            description.check()
        if self.preferences is not None:
            with blame(self.preferences):
                content = read_file(self.preferences, limits.MOST_BYTES)
                stated = JudgementReader(description.labels).from_file(content)
            description = description.judged(stated)
        return description, replace(settings, knowledge=tuple(self.know)), given


takes_expertise = gathered(
    "expertise",
    Expertise,
    click.option(
        "--preferences", metavar="FILE", help="Statements such as 'A > B = C', a line each."
    ),
    click.option(
        "--know",
        multiple=True,
        metavar="SENTENCE",
        help="Such as 'price matters more than service'. Repeat it for more.",
    ),
    click.option(
        "--capacity",
        metavar="CSV",
        help="Use this capacity as it is; with --solver min_distance, stay close to it.",
    ),
)
