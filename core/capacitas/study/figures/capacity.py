"""Figures of a capacity: Shapley bars, the interaction heatmap, and the score over a pair."""

from collections.abc import Mapping
from itertools import groupby
from typing import Any

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from capacitas.capacity.capacity import Capacity
from capacitas.choquet.shapes.certainty import CANNOT_TELL, CLEAR, SMALL_INTERACTION
from capacitas.study.figures.marks import (
    FEW_COLUMNS,
    cell_width,
    largest_first,
    named_bars,
    named_heatmap,
)
from capacitas.study.figures.style import (
    BLUES,
    END_LABELS,
    GREY,
    ORANGE,
    in_lines,
    literal,
    new_figure,
    shortened,
    text_width,
    whiskers,
)
from capacitas.study.figures.verdicts import as_matrix, mark_verdicts

# The share of the bars' width that a letter of a label takes, in half a page.
_A_LETTER = 0.03
_PALE = "#b4bac4"
_VERDICTS = {"against": "runs the other way", "overlaps": "overlaps with others"}


def shapley_bars(
    capacity: Capacity,
    *,
    intervals: pd.DataFrame | None = None,
    on_rows: pd.Series | None = None,
    verdicts: Mapping[str, str] | None = None,
    most: float = 0,
    count: int | None = None,
    for_print: bool = False,
) -> go.Figure:
    """The ``count`` largest importances, or all. The axis reaches at least ``most``.

    Each criterion's importance ``on_rows`` is a second bar. ``verdicts`` that are not clear show.
    """
    values = largest_first(capacity.shapley().clip(lower=0))[:count]
    figure, order = named_bars(values, "Shapley value", for_print=for_print), values.index
    places = np.arange(len(order)) - (0 if on_rows is None else 0.2)
    labels = _with_verdicts(figure.data[0], order, verdicts)
    figure.update_traces(text=labels)
    if intervals is not None:
        ends = intervals.loc[order]
        errors = whiskers(ends["shapley"], ends["low"], ends["high"], color=ORANGE, thickness=2)
        figure.update_traces(error_x=errors, textposition="none")
        figure.add_scatter(
            x=ends["high"],
            y=places,
            showlegend=False,
            text=[f"  {label}" for label in labels],
            hovertext=[f"{low:z.1%} to {high:z.1%}" for _, low, high in ends.to_numpy()],
            hoverinfo="text",
            **END_LABELS,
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
    most = max(values.max(), most) * 1.15
    starts = values if intervals is None else intervals.loc[order, "high"]
    with_labels = starts / np.maximum(1 - _A_LETTER * np.array([*map(len, labels)]), 0.5)
    return figure.update_xaxes(range=[0, max(most, with_labels.max())])


def _with_verdicts(bars: go.Bar, names: pd.Index, verdicts: Mapping[str, str] | None) -> list[str]:
    """Hatch the bars whose share the data cannot tell. Gives each bar's label."""
    by_bar = [(verdicts or {}).get(name, CLEAR) for name in names]
    shapes = ["/" if verdict in (CANNOT_TELL, "overlaps") else "" for verdict in by_bar]
    if any(shapes):
        bars.marker.pattern = {"shape": shapes, "size": 6, "solidity": 0.35}
    return [
        text if verdict == CLEAR else f"{text} ({_VERDICTS.get(verdict, verdict)})"
        for text, verdict in zip(bars.text, by_bar, strict=True)
    ]


def strongest_interaction(*capacities: Capacity) -> float:
    """A colour range that fits all these capacities, and does not blow up noise."""
    return max(0.05, *(np.abs(np.nan_to_num(c.interactions())).max() for c in capacities))


def interaction_heatmap(
    capacity: Capacity,
    groups: Mapping[str, str] | None = None,
    *,
    pairs: pd.DataFrame | None = None,
    reach: float | None = None,
    for_print: bool = False,
) -> go.Figure:
    """The paper's Figures 1 and 2: each pair's interaction, with a frame around each group.

    ``groups`` maps criteria to their group's name. Colours run from −``reach`` to ``reach``. With
    `pairs_of`, cells hold its estimates and verdicts. Each cell has a point that can be clicked,
    whose custom data are its two criteria's positions.
    """
    groups = {name: (groups or {}).get(name, "") for name in capacity.criteria}
    first = {group: i for i, group in reversed(list(enumerate(groups.values())))}
    names = sorted(groups, key=lambda name: (not groups[name], first[groups[name]]))
    figure = _heatmap(capacity, names, pairs, reach, for_print=for_print)
    _frame_groups(figure, [groups[name] for name in names], for_print=for_print)
    return figure


def _frame_groups(figure: go.Figure, groups: list[str], *, for_print: bool) -> None:
    """Frame each run of a group. If a name may not fit over its frame, all go in a numbered key."""
    sizes = {group: len(list(run)) for group, run in groupby(groups) if group}
    if not sizes:
        return
    room = {group: size * cell_width(len(groups)) for group, size in sizes.items()}
    titles = {group: in_lines(group, room[group] // 6) for group in sizes}
    fits = all(t.count("<br>") < 2 and text_width([t]) <= room[g] for g, t in titles.items())
    look = {"y": -0.5, "yanchor": "bottom", "showarrow": False}
    dashed = {"color": "black", "width": 2, "dash": "dash"}
    line = dashed if for_print else {"color": GREY, "width": 3}
    for number, (group, size) in enumerate(sizes.items(), 1):
        low = groups.index(group) - 0.5
        figure.add_shape(type="rect", x0=low, x1=low + size, y0=low, y1=low + size, line=line)
        title = f"<b>{titles[group] if fits else number}</b>"
        figure.add_annotation(
            text=title, hovertext=literal(group), x=low + size / 2, yshift=2, font_size=11, **look
        )
    above = 30
    if not fits:
        key = "<br>".join(f"<b>{i}</b>  {in_lines(g, 44)}" for i, g in enumerate(sizes, 1))
        left = {"xref": "paper", "x": 0, "xanchor": "left", "align": "left"}
        shift = -text_width(figure.layout.yaxis.ticktext) * 0.8
        figure.add_annotation(text=key, xshift=shift, yshift=20, font_size=12, **left, **look)
        above += 16 * key.count("<br>") + 12
    figure.update_layout(margin_t=36 + above, height=figure.layout.height + above)


def _points(
    figure: go.Figure, capacity: Capacity, names: list[str], pairs: pd.DataFrame | None
) -> go.Scatter:
    """A heatmap takes no clicks, so an unseen point in each cell does."""
    heatmap, places = figure.data[0], [capacity.criteria.index(name) for name in names]
    rows, columns = np.nonzero(~np.eye(len(names), dtype=bool))
    cells = zip(rows, columns, strict=True)
    hover = [f"{heatmap.customdata[i][j]}: {heatmap.z[i][j]:z.3f}" for i, j in cells]
    if pairs is not None:
        more = list(map(_verdict_in_words, pairs.to_dict("records")))
        hover = list(hover + as_matrix(pairs.assign(more=more), "more", names, "")[rows, columns])
    unseen = {"marker": {"opacity": 0}}
    return go.Scatter(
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


def _verdict_in_words(pair: Mapping[Any, Any]) -> str:
    text = f" ({pair['lower']:z.3f} to {pair['upper']:z.3f})<br>{pair['verdict'].capitalize()}"
    if pair["verdict"] == CANNOT_TELL and pair["needed"]:
        text += f": about {pair['needed']:,} rows would help"
    return f"{text}. The model {'uses it' if pair['own'] else 'leaves it out'}."


def capacity_overview(
    capacity: Capacity, pairs: pd.DataFrame | None = None, verdicts: Mapping[str, str] | None = None
) -> go.Figure:
    """The heatmap, with each criterion's importance as a bar before its row."""
    values = largest_first(capacity.shapley().clip(lower=0))
    bars = named_bars(values, "Importance (Shapley value)")
    bars.update_traces(
        hovertext=_with_verdicts(bars.data[0], values.index, verdicts),
        hovertemplate="%{customdata}: %{hovertext}<extra></extra>",
    )
    if len(values) == 1:
        return bars
    few = len(values) <= FEW_COLUMNS
    beside = 28 if few else 110  # A few cells can also give up some of their width.
    figure = _heatmap(capacity, list(values.index), pairs, None, beside, for_print=False)
    figure.add_trace(bars.data[0].update(xaxis="x2", showlegend=False, width=0.6))
    reach = (2 if few else 1.5) * values.max()
    share = max(0.16, 0.4 - 0.03 * len(values))
    return figure.update_layout(
        xaxis={"domain": [share + 0.02, 1]},
        xaxis2={"domain": [0, share], "range": [0, reach], "visible": False},
        yaxis={"anchor": "x2"},
        margin_t=32 if pairs is None else 56,
        annotations=[
            {"text": title, "x": x, "y": 1, "xref": "paper", "yref": "paper", "showarrow": False}
            | {"xanchor": "center", "yanchor": "bottom"}
            for title, x in (("Importance", share / 2), ("Interaction", (1 + share) / 2))
        ],
    )


def _heatmap(
    capacity: Capacity,
    names: list[str],
    pairs: pd.DataFrame | None,
    reach: float | None,
    beside: int = 0,
    *,
    for_print: bool,
) -> go.Figure:
    values = capacity.interactions().loc[names, names]
    reach = reach or strongest_interaction(capacity)
    if pairs is not None:
        values = pd.DataFrame(as_matrix(pairs, "estimate", names, np.nan), names, names)
        reach = max([2 * SMALL_INTERACTION, *pairs["estimate"].abs()])
    below, above = "either will do<br>(redundant)", "need both<br>(complementary)"
    figure = named_heatmap(
        values,
        span=(-reach, reach),
        ticks=[f"−{reach:.2f}<br>{below}", "0", f"+{reach:.2f}<br>{above}"],
        joiner="and",
        style="+.2f" if for_print else ".2f",  # Grey does not tell the sign.
        beside=beside,
        for_print=for_print,
    )
    if pairs is None:  # A pair that the model lacks has not been measured as 0.00.
        figure.data[0].text = np.where(values == 0, "–", figure.data[0].text)
    points = _points(figure, capacity, names, pairs)
    if pairs is not None:
        mark_verdicts(figure, pairs, names, for_print=for_print)
    figure.update_traces(hoverinfo="skip", hovertemplate=None, selector={"type": "heatmap"})
    figure.add_trace(points).update_layout(hoverdistance=-1)
    return figure


def surface_contours(
    surface: pd.DataFrame, axes: Mapping[str, Mapping[float, str]], *, for_print: bool = False
) -> go.Figure:
    """Mean scores by utility. ``axes`` gives each criterion's own values at some utilities."""
    figure = new_figure(420, for_print=for_print)
    figure.add_contour(
        z=surface.to_numpy(),
        x=surface.columns,
        y=surface.index,
        colorscale=[[0, "#fff"], [1, "#aaa"]] if for_print else BLUES,
        ncontours=12,
        contours={"showlabels": True, "labelfont": {"color": "#1a1a1a"}},
        line={"color": "#333", "smoothing": 0},
        showscale=False,
        hovertemplate="Mean score %{z:.3f}<extra></extra>",
    )
    updates = figure.update_xaxes, figure.update_yaxes
    for update, (name, ticks) in zip(updates, axes.items(), strict=True):
        update(
            title=f"{literal(shortened(name, 34))} (worse → better)",
            tickvals=list(ticks),
            ticktext=[literal(shortened(text, 14)) for text in ticks.values()],
            constrain="domain",
            range=[0, 1],
        )
    return figure.update_yaxes(scaleanchor="x").update_layout(margin_t=10)
