"""The flags that bring in what people know: statements, knowledge, or a whole capacity."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

import click

from capacitas._util.errors import InputError, blame
from capacitas._util.files import read_file
from capacitas._util.wording import listed
from capacitas.cli.shared import flag_group

if TYPE_CHECKING:
    from capacitas.choquet.settings.params import Params
    from capacitas.cli.column_flags import ColumnFlags
    from capacitas.study.options.study import OptionStudy
    from capacitas.tables.reader import Table


@dataclass(frozen=True)
class Expertise:
    """The flags' values."""

    preferences: str | None
    know: Sequence[str]
    capacity: str | None

    def study(self, table: Table, flags: ColumnFlags, settings: Params) -> OptionStudy:
        """The table and settings under these flags."""
        from capacitas.formats.capacity_csv import read_capacity
        from capacitas.study.options.study import OptionStudy
        from capacitas.tables import limits

        if flags.target is None and not (self.preferences or self.capacity):
            raise InputError(
                f"{table.source}: Which column holds the grades? Add --target with one of "
                f"{listed(table.frame.columns, most=12)}; or, without grades, --preferences or "
                "--capacity; or --task labels if rows hold rankings."
            )
        settings = settings.for_data(graded=flags.target is not None)
        given = None if self.capacity is None else read_capacity(self.capacity)
        study = OptionStudy(settings=settings.changed(knowledge=self.know), given=given)
        as_it_is = None if settings.bears_on_fit("reference") else given
        if as_it_is and (flags.target or self.preferences or self.know):
            raise InputError(
                "--capacity is used as it is, so there is nothing to learn. Drop --target, "
                "--preferences and --know; or add --solver min_distance, to stay close to it."
            )
        with blame(table.source):
            description = flags.describe(
                table,
                graded=flags.target is not None,
                automatic=settings.chosen_method.learns_shapes,
            )
            study.describe(description.for_capacity(as_it_is) if as_it_is else description)
            study.described.check()
        if self.preferences is not None:
            with blame(self.preferences):
                study.state(read_file(self.preferences, limits.MOST_BYTES))
        return study


takes_expertise = flag_group(
    "expertise",
    Expertise,
    click.option(
        "--preferences", metavar="FILE", help="Statements such as 'A > B = C', a line each."
    ),
    click.option(
        "--know",
        multiple=True,
        metavar="SENTENCE",
        help='Such as "price matters more than service". Repeat it for more.',
    ),
    click.option(
        "--capacity",
        metavar="CSV",
        help="Use this capacity as it is; with --solver min_distance, stay close to it.",
    ),
)
