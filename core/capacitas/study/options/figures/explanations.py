"""Figures that explain scores: stacked contributions, a waterfall, and a pair's score surface."""

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from capacitas.choquet.explanations import TIE
from capacitas.study.figures.style import (
    BLUE,
    GREY,
    ORANGE,
    SERIES,
    literal,
    name_axis,
    new_figure,
    shortened,
    wrapped,
)


def stacked_contributions(parts: pd.DataFrame, *, for_print: bool = False) -> go.Figure:
    """A bar an option, from (options, criteria). Criteria beyond the colours at hand are merged."""
    if parts.shape[1] > len(SERIES) + 1:
        rest = parts.iloc[:, len(SERIES) :]
        merged = rest.sum(axis=1).rename(f"{rest.shape[1]} others")
        parts = pd.concat([parts.iloc[:, : len(SERIES)], merged], axis=1)
    figure = new_figure(max(280, 90 + 32 * len(parts)), least_width=640, for_print=for_print)
    places = np.arange(len(parts))
    for (name, values), colour in zip(parts.items(), [*SERIES, GREY], strict=False):
        figure.add_bar(
            x=values,
            y=places,
            orientation="h",
            name=wrapped(str(name), 24),
            marker_color=colour,
            hovertemplate="%{fullData.name}: %{x:.3f}<extra></extra>",
        )
    reach = parts.clip(lower=0).sum(axis=1)
    figure.add_scatter(
        x=reach,
        y=places,
        text=[f" {score:.3f}" for score in parts.sum(axis=1)],
        mode="text",
        textposition="middle right",
        showlegend=False,
        hoverinfo="skip",
        cliponaxis=False,
    )
    legend = {"orientation": "v", "x": 1.02, "y": 1, "yanchor": "top", "traceorder": "normal"}
    figure.update_layout(barmode="relative", legend=legend, margin_t=10)
    figure.update_yaxes(name_axis(parts.index, 24, lines=2), range=[len(parts) - 0.5, -0.5])
    least = parts.clip(upper=0).sum(axis=1).min()
    return figure.update_xaxes(title="Score", range=[least, reach.max() * 1.2 + 0.01])


def gap_waterfall(table: pd.DataFrame, a: str, b: str) -> go.Figure:
    """From a `gap_table`: each criterion's step, and their sum, which is A's lead."""
    table = table[table["share"].abs() > TIE]
    steps = [*table["share"], table["share"].sum()]
    names = [
        f"{shortened(str(name), 50)}\n{shortened(row['A'], 20)} against {shortened(row['B'], 20)}"
        for name, row in table.iterrows()
    ]
    figure = new_figure(100 + 40 * len(steps), least_width=640)
    figure.add_waterfall(
        x=steps,
        y=np.arange(len(steps)),
        orientation="h",
        measure=["relative"] * len(table) + ["total"],
        text=[f"{step:+.3f}" for step in steps],
        textposition="outside",
        cliponaxis=False,
        increasing_marker_color=BLUE,
        decreasing_marker_color=ORANGE,
        totals_marker_color=GREY,
        connector_line={"color": GREY, "width": 1},
        hoverinfo="skip",
    )
    ends = np.cumsum([0, *table["share"]])
    room = max(np.ptp(ends), 0.01) * 0.15
    figure.update_yaxes(name_axis([*names, "Difference in score"], 101), autorange="reversed")
    title = f"← for {literal(shortened(b, 22))}    ·    for {literal(shortened(a, 22))} →"
    return figure.update_xaxes(title=title, range=[ends.min() - room, ends.max() + room])
