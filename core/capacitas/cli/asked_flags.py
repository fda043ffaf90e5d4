"""The flags that say what is asked of the results."""

from collections.abc import Sequence
from pathlib import PurePath
from typing import Any

import click

from capacitas._util.errors import InputError
from capacitas.cli.shared import Flags, flag

TOP = "How many of the first places matter. By default one; for a panel a quarter, at most ten."


class AskedFlags(Flags):
    """They are kept with an analysis."""

    top: int | None = flag(TOP, "N", type=click.IntRange(1))
    letters: bool = flag("For a panel: letters in place of the judges' names.", is_flag=True)
    money: str | None = flag("For choices: the criterion in which worth is told.", "COL")
    products: Sequence[str] = flag(
        "For choices: a scenario to simulate, with a row a product. Repeat it.",
        "FILE",
        multiple=True,
    )

    def apply(self, study: Any) -> None:
        """To a study that has its fit."""
        from capacitas.study.options.scenarios import scenario_in
        from capacitas.tables.grid import ReadOptions
        from capacitas.tables.reader import table_from_file

        if self.letters and getattr(study.fit, "standings", None) is None:
            raise InputError("--letters is for a panel, with its sheets. Drop it.")
        if self.top or self.letters:
            study.ask(top=self.top or study.asked.top, letters=self.letters or study.asked.letters)
        if (self.money or self.products) and getattr(study.fit, "choosers", None) is None:
            raise InputError("--money and --products are for a model of choices. Drop them.")
        if self.money:
            study.set_money(self.money)
        for file in self.products:
            table = table_from_file(file, ReadOptions(), is_later=True)
            study.set_scenario(PurePath(file).stem, scenario_in(study.model, table))
