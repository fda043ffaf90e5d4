"""Figures of a capacity: Shapley bars and the interaction heatmap."""

from collections.abc import Mapping
from itertools import groupby

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from capacitas.capacity.capacity import Capacity
from capacitas.plots.style import BLUE, DIVERGING, GREY, GREYS, literal, name_axis, new_figure


def shapley_bars(capacity: Capacity, *, most: float = 0, for_print: bool = False) -> go.Figure:
    """Importances, largest first. The axis reaches at least ``most``, so figures can share it."""
    values = capacity.shapley().sort_values(ascending=False, kind="stable").clip(lower=0)
    figure = new_figure(90 + len(values) * (34 if len(values) < 12 else 24), for_print=for_print)
    figure.add_bar(
        x=values.to_numpy(),
        y=np.arange(len(values)),
        orientation="h",
        marker_color="#555" if for_print else BLUE,
        texttemplate="%{x:.0%}",
        textposition="outside",
        cliponaxis=False,
        customdata=[literal(name) for name in values.index],
        hovertemplate="%{customdata}: %{x:.1%}<extra></extra>",
    )
    figure.update_yaxes(name_axis(values.index, 34), autorange="reversed")
    figure.update_xaxes(
        title="Share of the score (Shapley value)",
        tickformat=".0%",
        range=[0, max(values.max(), most) * 1.12],
    )
    return figure


def strongest_interaction(*capacities: Capacity) -> float:
    """A colour range that fits all these capacities, and does not blow up noise."""
    return max(0.05, *(np.abs(np.nan_to_num(c.interactions())).max() for c in capacities))


def interaction_heatmap(
    capacity: Capacity,
    groups: Mapping[str, str] | None = None,
    *,
    reach: float | None = None,
    for_print: bool = False,
) -> go.Figure:
    """The paper's Figures 1 and 2: each pair's interaction, with a frame around each group.

    ``groups`` maps criteria to their group's name. Colours run from −``reach`` to ``reach``.
    """
    groups = {name: (groups or {}).get(name, "") for name in capacity.criteria}
    first = {group: i for i, group in reversed(list(enumerate(groups.values())))}
    names = sorted(groups, key=lambda name: (not groups[name], first[groups[name]]))
    reach = reach or strongest_interaction(capacity)
    figure = pair_heatmap(
        capacity.interactions().loc[names, names],
        span=(-reach, reach),
        ticks=["either will do<br>(redundant)", "0", "need both<br>(complementary)"],
        joiner="and",
        for_print=for_print,
    )
    start = 0
    for group, members in groupby(names, groups.get):
        end = start + len(list(members))
        if group:
            line = {"color": "black" if for_print else GREY, "width": 3}
            low, high = start - 0.5, end - 0.5
            figure.add_shape(type="rect", x0=low, x1=high, y0=low, y1=high, line=line)
            figure.add_annotation(
                text=f"<b>{literal(group)}</b>",
                x=(low + high) / 2,
                y=-0.5,
                yshift=12,
                showarrow=False,
            )
            figure.update_layout(margin_t=50)
        start = end
    return figure


def pair_heatmap(
    matrix: pd.DataFrame,
    *,
    span: tuple[float, float],
    ticks: list[str],
    joiner: str,
    style: str = ".2f",
    for_print: bool = False,
) -> go.Figure:
    """A square table of pairs with its values printed; ``ticks`` name the ends and the middle."""
    n = len(matrix)
    values = matrix.to_numpy()
    printed = [["" if np.isnan(v) else format(v, f"z{style}") for v in row] for row in values]
    if n > 12:  # The leading zero goes, to leave room.
        printed = [[text.replace("0.", ".") for text in row] for row in printed]
    longest = min(max(len(str(name)) for name in matrix.index), 26)
    figure = new_figure(min(900, max(300, 130 + 46 * n)) + 3 * longest, for_print=for_print)
    figure.add_heatmap(
        z=values,
        zmin=span[0],
        zmax=span[1],
        colorscale=GREYS if for_print else DIVERGING,
        xgap=2,
        ygap=2,
        text=printed,
        texttemplate="%{text}",
        textfont={"size": 13 if n <= 8 else 11 if n <= 14 else 9} if n <= 24 else None,
        customdata=[
            [f"{literal(a)} {joiner} {literal(b)}" for b in matrix.columns] for a in matrix.index
        ],
        hovertemplate="%{customdata}: %{z:.3f}<extra></extra>",
        hoverongaps=False,
        colorbar={
            "tickvals": np.linspace(*span, 3),
            "ticktext": ticks,
            "thickness": 12,
            "tickfont": {"size": 11},
            "len": 0.8,
            "outlinewidth": 0,
        },
    )
    figure.update_xaxes(
        name_axis(matrix.columns), range=[-0.55, n - 0.45], autotickangles=[0, -45, -90]
    )
    figure.update_yaxes(name_axis(matrix.index), range=[n - 0.45, -0.55])
    return figure
