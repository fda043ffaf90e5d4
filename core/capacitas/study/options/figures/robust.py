"""Figures of a robust analysis: ranges of importance, and rank acceptabilities."""

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from capacitas.study.figures.style import BLUE, BLUES, ORANGE, literal, name_axis, new_figure


def shapley_ranges(ranges: pd.DataFrame) -> go.Figure:
    """A bar from each criterion's ``low`` to its ``high``, with a dot at its ``mean``."""
    ranges = ranges.sort_values("mean", ascending=False, kind="stable")
    figure, places = new_figure(110 + 40 * len(ranges)), np.arange(len(ranges))
    figure.add_bar(
        base=ranges["low"],
        x=ranges["high"] - ranges["low"],
        y=places,
        orientation="h",
        width=0.5,
        name="Possible",
        marker_color=BLUE,
        hovertext=[f"{low:.0%} to {high:.0%}" for low, _, high in ranges.to_numpy()],
        hoverinfo="text",
    )
    figure.add_scatter(
        x=ranges["mean"],
        y=places,
        mode="markers",
        name="Mean of the samples",
        marker={"color": ORANGE, "size": 11, "line": {"color": "white", "width": 1}},
        hovertemplate="%{x:.0%}<extra></extra>",
    )
    figure.update_yaxes(name_axis(ranges.index, 24, lines=2), range=[len(ranges) - 0.5, -0.5])
    return figure.update_xaxes(title="Importance (Shapley value)", tickformat=".0%", range=[0, 1])


def acceptability_heatmap(table: pd.DataFrame, most: int) -> go.Figure:
    """The share of samples that give each of the first options each of the first ranks."""
    shown = table.iloc[:most, :most]
    figure = new_figure(100 + 28 * len(shown), least_width=170 + 22 * shown.shape[1])
    figure.add_heatmap(
        z=shown.to_numpy(),
        x=shown.columns,
        zmin=0,
        zmax=1,
        colorscale=BLUES,
        showscale=False,
        xgap=2,
        ygap=2,
        text=[
            [f"{100 * share:.0f}" if share > 0.005 else "" for share in row]
            for row in shown.to_numpy().tolist()
        ],
        texttemplate="%{text}",
        textfont={"size": 11},
        customdata=[[literal(name)] * shown.shape[1] for name in shown.index],
        hovertemplate="%{customdata} at rank %{x}: %{z:.1%}<extra></extra>",
    )
    figure.update_xaxes(
        title="Rank (per cent of the samples)", dtick=1, tickangle=0, showgrid=False
    )
    figure.update_yaxes(name_axis(shown.index), range=[len(shown) - 0.45, -0.55])
    return figure.update_layout(margin_t=10)
