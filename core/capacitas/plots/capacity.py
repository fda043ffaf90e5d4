"""Figures of a capacity: Shapley bars and the interaction heatmap."""

from collections.abc import Mapping
from itertools import groupby

import numpy as np
import plotly.graph_objects as go

from capacitas.capacity.capacity import Capacity
from capacitas.plots.marks import named_bars, named_heatmap
from capacitas.plots.style import GREY, literal


def shapley_bars(capacity: Capacity, *, most: float = 0, for_print: bool = False) -> go.Figure:
    """Importances, largest first. The axis reaches at least ``most``, so figures can share it."""
    values = capacity.shapley().clip(lower=0)
    figure = named_bars(values, "Share of the score (Shapley value)", for_print=for_print)
    return figure.update_xaxes(range=[0, max(values.max(), most) * 1.15])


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
    figure = named_heatmap(
        capacity.interactions().loc[names, names],
        span=(-reach, reach),
        ticks=[
            f"−{reach:.2f}<br>either will do<br>(redundant)",
            "0",
            f"+{reach:.2f}<br>need both<br>(complementary)",
        ],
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
