"""Figures that explain scores: stacked contributions, and waterfalls."""

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from capacitas._util.wording import counted
from capacitas.choquet.data.metrics import TIE
from capacitas.study.figures.style import (
    BLUE,
    END_LABELS,
    GREY,
    LABELLED_BARS,
    ORANGE,
    SERIES,
    distinctly_shortened,
    literal,
    name_axis,
    new_figure,
    shortened,
    text_width,
    wrapped,
)

_MOST_STEPS = 12


def stacked_contributions(parts: pd.DataFrame) -> go.Figure:
    """A bar an option, from (options, criteria). Criteria beyond the colours at hand are merged."""
    if parts.shape[1] > len(SERIES) + 1:
        rest = parts.iloc[:, len(SERIES) :]
        merged = rest.sum(axis=1).rename(f"{rest.shape[1]} others")
        parts = pd.concat([parts.iloc[:, : len(SERIES)], merged], axis=1)
    figure = new_figure(max(280, 90 + 32 * len(parts)), least_width=640)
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
        showlegend=False,
        hoverinfo="skip",
        **END_LABELS,
    )
    legend = {"orientation": "v", "x": 1.02, "y": 1, "yanchor": "top", "traceorder": "normal"}
    figure.update_layout(barmode="relative", legend=legend, margin_t=10)
    figure.update_yaxes(name_axis(parts.index, 24, lines=2), range=[len(parts) - 0.5, -0.5])
    least = parts.clip(upper=0).sum(axis=1).min()
    return figure.update_xaxes(title="Score", range=[least, reach.max() * 1.2 + 0.01])


def gap_waterfall(table: pd.DataFrame, a: str, b: str) -> go.Figure:
    """From a `gap_table`: each criterion's step, and their sum, which is A's lead."""
    table = table[table["share"].abs() > TIE]
    names = [
        f"{shortened(str(name), 50)}\n{shortened(row['A'], 20)} against {shortened(row['B'], 20)}"
        for name, row in table.iterrows()
    ]
    figure = _waterfall([*names, "Difference in score"], list(table["share"]))
    right, left = map(literal, distinctly_shortened([a, b], 22))
    return figure.update_xaxes(title=f"← for {left}    ·    for {right} →")


def reason_waterfall(table: pd.DataFrame, name: str, typical: float, whom: str) -> go.Figure:
    """From a `reason_table`: the steps from a typical option's score to this one's."""
    shown = table[table["reason"].abs() >= 0.0005].head(_MOST_STEPS)
    names = [f"{shortened(str(c), 40)}: {shortened(v, 24)}" for c, v in shown["value"].items()]
    steps, rest = list(shown["reason"]), table["reason"].iloc[len(shown) :]
    if abs(rest.sum()) >= 0.0005:
        names.append(counted(len(rest), "other criterion", "other criteria"))
        steps.append(rest.sum())
    figure = _waterfall([whom.capitalize(), *names, shortened(name, 40)], steps, typical)
    return figure.update_xaxes(title="Score")


def _waterfall(names: list[str], steps: list[float], start: float | None = None) -> go.Figure:
    """Steps that end in their total. From a ``start``, the two ends are marks and not bars."""
    ends, first = np.cumsum([start or 0, *steps]), int(start is not None)
    axis = name_axis(names, 26, lines=4) if start is not None else name_axis(names, 101)
    figure = new_figure(100 + 38 * len(names), least_width=text_width(axis["ticktext"]) + 180)
    figure.add_bar(
        x=steps,
        base=ends[:-1],
        y=first + np.arange(len(steps)),
        text=[f"{step:+z.3f}" for step in steps],
        **LABELLED_BARS,
        marker_color=[BLUE if step > 0 else ORANGE for step in steps],
        width=0.7,
    )
    joint = {"type": "line", "line": {"color": GREY, "width": 1}, "layer": "below"}
    for row, end in enumerate(ends, first):
        figure.add_shape(x0=end, x1=end, y0=max(row - 1, 0), y1=row, **joint)
    totals = ends[[0, -1]][1 - first :]
    figure.add_scatter(
        x=totals,
        y=[0, len(names) - 1][1 - first :],
        text=[f" {total:{'' if first else '+'}z.3f}" for total in totals],
        mode="markers+text",
        textposition="middle right",
        marker={"color": GREY, "size": 13, "symbol": "diamond"},
        cliponaxis=False,
    )
    room = max(np.ptp(ends), 0.01) * 0.18
    figure.update_layout(showlegend=False, hovermode=False, margin_t=10)
    figure.update_yaxes(axis, range=[len(names) - 0.5, -0.5])
    return figure.update_xaxes(range=[ends.min() - room, ends.max() + room])
