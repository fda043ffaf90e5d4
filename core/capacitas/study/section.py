"""One piece of a result, for pages, reports, workbooks and the command line alike."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field

import pandas as pd
import plotly.graph_objects as go

from capacitas.study.figures.style import MARKS


@dataclass(frozen=True, eq=False)
class Section:
    """A table with its finding, its base, a note on how to read it, and its figure.

    ``styles`` are formats by column, and ``style`` that of any other. ``marks`` are 1, −1 or 0
    for the table's cells. The figure shows all of the table, unless that ``is_shown`` too.
    """

    name: str
    title: str
    finding: str
    base: str
    note: str
    table: pd.DataFrame
    draw: Callable[[], go.Figure]
    style: str = ",.0f"
    styles: Mapping[str, str] = field(default_factory=dict)
    marks: pd.DataFrame | None = None
    is_shown: bool = False

    def printed(self) -> pd.DataFrame:
        """The table as text, rounded as the sentences and figures are."""
        table = self.table.astype(object)
        for name, cells in self.table.items():
            style = self.styles.get(str(name), self.style)
            table[name] = [
                x if isinstance(x, str) else "" if pd.isna(x) else format(x, style) for x in cells
            ]
            if self.marks is not None and name in self.marks:
                table[name] += self.marks[name].map(MARKS)
        return table
