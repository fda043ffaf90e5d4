"""Figures of a capacity: Shapley bars and the interaction heatmap."""

from collections.abc import Mapping
from itertools import groupby

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from capacitas.capacity.capacity import Capacity
from capacitas.study.figures.marks import largest_first, named_bars, named_heatmap
from capacitas.study.figures.style import GREY, ORANGE, literal, wrapped

_PALE = "#b4bac4"


def shapley_bars(
    capacity: Capacity,
    *,
    intervals: pd.DataFrame | None = None,
    on_rows: pd.Series | None = None,
    most: float = 0,
    for_print: bool = False,
) -> go.Figure:
    """Importances, largest first. The axis reaches at least ``most``, so figures can share it.

    Each criterion's importance ``on_rows`` is a second bar.
    """
    values = capacity.shapley().clip(lower=0)
    figure = named_bars(values, "Shapley value", for_print=for_print)
    order = largest_first(values).index
    places = np.arange(len(order)) - 0.2 * (on_rows is not None)
    if intervals is not None:
        ends = intervals.loc[order]
        reach = {
            "array": ends["high"] - ends["shapley"],
            "arrayminus": ends["shapley"] - ends["low"],
        }
        figure.update_traces(error_x=reach | {"color": ORANGE, "thickness": 2}, textposition="none")
        figure.add_scatter(
            x=ends["high"],
            y=places,
            showlegend=False,
            text=[f"  {value:z.0%}" for value in ends["shapley"]],
            mode="text",
            textposition="middle right",
            hovertext=[f"{low:z.1%} to {high:z.1%}" for _, low, high in ends.to_numpy()],
            hoverinfo="text",
            cliponaxis=False,
        )
        most = max(most, ends["high"].max())
    if on_rows is not None:
        figure.data[0].update(y=places, width=0.4, name="Shapley value")
        second = named_bars(on_rows, "").data[0]
        second.update(y=places[order.get_indexer(largest_first(on_rows).index)] + 0.4)
        figure.add_trace(second.update(width=0.4, name="On these rows", marker_color=_PALE))
        figure.update_traces(textfont_size=12, constraintext="none", selector={"type": "bar"})
        figure.update_layout(
            barmode="overlay", height=120 + 42 * len(order), xaxis_title="Importance"
        )
        most = max(most, on_rows.max())
    figure.update_layout(showlegend=on_rows is not None)
    return figure.update_xaxes(range=[0, max(values.max(), most) * 1.15])


def strongest_interaction(*capacities: Capacity) -> float:
    """A colour range that fits all these capacities, and does not blow up noise."""
    return max(0.05, *(np.abs(np.nan_to_num(c.interactions())).max() for c in capacities))


def interaction_heatmap(
    capacity: Capacity,
    groups: Mapping[str, str] | None = None,
    *,
    intervals: pd.DataFrame | None = None,
    reach: float | None = None,
    for_print: bool = False,
) -> go.Figure:
    """The paper's Figures 1 and 2: each pair's interaction, with a frame around each group.

    ``groups`` maps criteria to their group's name. Colours run from −``reach`` to ``reach``. A
    pair is faded unless its ``intervals`` say that its sign is sure. Each cell has a point that
    can be clicked, whose custom data are its two criteria's positions.
    """
    groups = {name: (groups or {}).get(name, "") for name in capacity.criteria}
    first = {group: i for i, group in reversed(list(enumerate(groups.values())))}
    names = sorted(groups, key=lambda name: (not groups[name], first[groups[name]]))
    reach = reach or strongest_interaction(capacity)
    figure = _heatmap(capacity, names, reach, for_print=for_print)
    _cover_cells(figure, capacity, names, intervals)
    start = 0
    for group, members in groupby(names, groups.get):
        end = start + len(list(members))
        if group:
            line = {"color": "black" if for_print else GREY, "width": 3}
            low, high = start - 0.5, end - 0.5
            figure.add_shape(type="rect", x0=low, x1=high, y0=low, y1=high, line=line)
            figure.add_annotation(
                text=f"<b>{wrapped(group, letters := 5 * (end - start))}</b>",
                hovertext=literal(group) if len(group) > letters else None,
                font_size=11,
                yanchor="bottom",
                x=(low + high) / 2,
                y=-0.5,
                yshift=2,
                showarrow=False,
            )
            figure.update_layout(margin_t=60)
        start = end
    return figure


def _cover_cells(
    figure: go.Figure, capacity: Capacity, names: list[str], intervals: pd.DataFrame | None
) -> None:
    heatmap, n = figure.data[0], len(names)
    values, places = np.array(heatmap.z), [capacity.criteria.index(name) for name in names]
    rows, columns = np.nonzero(~np.eye(n, dtype=bool))
    hover = [
        f"{heatmap.customdata[i][j]}: {values[i, j]:z.3f}"
        for i, j in zip(rows, columns, strict=True)
    ]
    if intervals is not None:
        both = pd.concat([intervals, intervals.swaplevel()])
        cells = both.loc[list(zip(np.take(names, rows), np.take(names, columns), strict=True))]
        hover = [
            f"{text} ({low:z.3f} to {high:z.3f})"
            for text, low, high in zip(hover, cells["low"], cells["high"], strict=True)
        ]
        unsure = np.zeros((n, n), dtype=bool)
        unsure[rows, columns] = ~cells["sure"].to_numpy()
        faded = go.Heatmap(
            heatmap, opacity=0.3, showscale=False, hoverinfo="skip", hovertemplate=None
        )
        faded.update(z=np.where(unsure, values, np.nan), text=np.where(unsure, heatmap.text, ""))
        # Plotly drops a heatmap that has no values, and its colour key with it.
        faded.update(textfont_color=GREY, showscale=not cells["sure"].any())
        heatmap.update(z=np.where(unsure, np.nan, values), text=np.where(unsure, "", heatmap.text))
        figure.add_trace(faded)
    heatmap.update(hoverinfo="skip", hovertemplate=None)
    # A heatmap takes no clicks, so an unseen point in each cell does.
    unseen = {"marker": {"opacity": 0}}
    figure.add_scatter(
        x=columns,
        y=rows,
        customdata=np.take(places, [columns, rows]).T.tolist(),
        hovertext=hover,
        hoverinfo="text",
        mode="markers",
        marker={"opacity": 0, "color": GREY},
        selected=unseen,
        unselected=unseen,
        showlegend=False,
    )
    figure.update_layout(hoverdistance=-1)


def capacity_overview(capacity: Capacity) -> go.Figure:
    """The heatmap, with each criterion's importance as a bar before its row."""
    values = largest_first(capacity.shapley().clip(lower=0))
    bars = named_bars(values, "Importance (Shapley value)")
    if len(values) == 1:
        return bars
    order, reach = list(values.index), strongest_interaction(capacity)
    figure = _heatmap(capacity, order, reach, for_print=False)
    figure.add_trace(bars.data[0].update(xaxis="x2", showlegend=False, width=0.6))
    share = max(0.16, 0.4 - 0.02 * len(values))
    return figure.update_layout(
        xaxis={"domain": [share + 0.02, 1]},
        xaxis2={"domain": [0, share], "range": [0, 1.4 * values.max()], "visible": False},
        yaxis={"anchor": "x2"},
        meta={"least_width": figure.layout.meta["least_width"] + 110},
        annotations=[
            {"text": title, "x": x, "y": 1, "xref": "paper", "yref": "paper", "showarrow": False}
            | {"xanchor": "left", "yanchor": "bottom"}
            for title, x in (("Importance", 0), ("Interaction", share + 0.02))
        ],
    )


def _heatmap(capacity: Capacity, names: list[str], reach: float, *, for_print: bool) -> go.Figure:
    return named_heatmap(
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
