"""A criterion's utility against its own units, over a strip that shows where the rows lie."""

from typing import Any

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from capacitas.study.figures.style import BLUE, GREY, ORANGE, literal, name_axis, new_figure
from capacitas.study.options.shapes import ShapeView

# The strip of rows takes this share of the plot, and a number's bar for gaps this share.
_STRIP, _GAP = 0.13, 0.15
_BINS, _MOST_LEVELS = 30, 20
_FAINT, _ROWS = "rgba(138, 143, 152, 0.5)", "%{y:,} rows<extra></extra>"
_UTILITY = {"range": [-0.08, 1.12], "tickvals": [0, 0.5, 1], "title": "Utility", "zeroline": False}


def shape_plot(view: ShapeView, *, for_print: bool = False) -> go.Figure:
    """A curve with its band for a number; bars for levels, for codes and for "missing"."""
    figure = new_figure(250, for_print=for_print)
    colour, gap_colour = ("#333", "#999") if for_print else (BLUE, ORANGE)
    figure.update_layout(
        showlegend=False, margin={"t": 8, "l": 4, "r": 4, "b": 4}, font_size=12, bargap=0.25
    )
    strip = _STRIP + 0.02 if len(view.values) else 0
    hidden = {"visible": False, "rangemode": "tozero"}
    if view.scale.levels:
        figure.update_layout(
            xaxis=_UTILITY | {"domain": [0, 1 - strip]}, xaxis2=hidden | {"domain": [1 - _STRIP, 1]}
        )
        _levels(figure, view, colour, gap_colour)
        return figure
    share = min(_GAP * len(view.gap), 0.4)
    figure.update_layout(
        xaxis={"anchor": "y2", "domain": [0, 1 - share - (0.08 if share else 0)]},
        yaxis=_UTILITY | {"domain": [strip, 1]},
        yaxis2=hidden | {"domain": [0, _STRIP]},
    )
    _curve(figure, view, colour)
    if len(view.gap):
        beside = {"anchor": "y2", "domain": [1 - share, 1], "range": [-0.6, len(view.gap) - 0.4]}
        names = view.gap["value"].str.removeprefix("code ")
        figure.update_layout(xaxis2=name_axis(names) | beside)
        _bars(figure, view.gap, [gap_colour] * len(view.gap), "y", xaxis="x2")
    return figure


def _levels(figure: go.Figure, view: ShapeView, colour: str, gap_colour: str) -> None:
    """A row for each, the best on top; of many, only the best and the worst."""
    points = view.points[:: -1 if view.scale.direction == "cost" else 1]
    if (left_out := len(points) - _MOST_LEVELS) > 1:
        between = pd.DataFrame({"value": [f"({left_out} more)"]})
        points = pd.concat([points[: _MOST_LEVELS // 2], between, points[-_MOST_LEVELS // 2 :]])
    points = pd.concat([view.gap, points])
    colours = [gap_colour] * len(view.gap) + [colour] * (len(points) - len(view.gap))
    _bars(figure, points, colours, "x", orientation="h")
    names = name_axis(points["value"], 18, 2) if len(points) < 7 else name_axis(points["value"], 22)
    figure.update_layout(
        yaxis=names | {"range": [-0.6, len(points) - 0.4]}, height=max(250, 60 + 17 * len(points))
    )


def _bars(
    figure: go.Figure, points: pd.DataFrame, colours: list[str], along: str, **look: Any
) -> None:
    """Utilities ``along`` the axis "x" or "y", and the rows on the second such axis."""
    names, across = points["value"].map(literal), "y" if along == "x" else "x"
    look |= {across: list(range(len(points))), "hoverinfo": "text"}
    whiskers = {"array": points["high"] - points["utility"], "thickness": 1, "width": 0}
    figure.add_bar(
        **{along: points["utility"] + 0.02},  # So that the worst has a bar too.
        **{f"error_{along}": whiskers | {"color": GREY, "visible": bool(points["high"].any())}},
        base=-0.02,
        marker_color=colours,
        hovertext=names + points["utility"].map(": {:.2f}".format),
        **look,
    )
    figure.add_bar(
        **{along: points["rows"], f"{along}axis": f"{along}2"},
        marker_color=_FAINT,
        hovertext=names + points["rows"].map(": {:,.0f} rows".format),
        **look,
    )


def _curve(figure: go.Figure, view: ShapeView, colour: str) -> None:
    points, knots = view.points, view.points["value"].to_numpy(dtype=float)
    middle = np.median(view.values if len(view.values) else knots)
    # On a straight axis, nearly all rows of such a column would lie in one corner.
    is_skewed = knots[0] > 0 and knots[-1] - middle > 15 * (middle - knots[0])
    spaced = np.geomspace if is_skewed else np.linspace
    x = np.union1d(knots, spaced(knots[0], knots[-1], 60))
    low, utility, high = (np.interp(x, knots, points[name]) for name in ("low", "utility", "high"))
    if not np.isnan(low).any():
        figure.add_scatter(
            x=np.append(x, x[::-1]),
            y=np.append(low, high[::-1]),
            fill="toself",
            fillcolor=colour,
            opacity=0.2,
            mode="none",
            hoverinfo="skip",
        )
    figure.add_scatter(
        x=x,
        y=utility,
        mode="lines" if len(x) > 1 else "markers",
        line={"color": colour, "width": 2.5},
        hovertemplate="%{x:.6g}: %{y:.2f}<extra></extra>",
    )
    figure.update_layout(xaxis={"type": "log", "dtick": 1} if is_skewed else {"zeroline": False})
    values, counts = np.unique(view.values, return_counts=True)
    if len(values) <= _BINS:
        figure.add_bar(x=values, y=counts, yaxis="y2", marker_color=_FAINT, hovertemplate=_ROWS)
        return
    counts, edges = np.histogram(view.values, spaced(knots[0], knots[-1], _BINS + 1))
    figure.add_scatter(
        x=edges,
        y=np.append(counts, counts[-1]),
        yaxis="y2",
        mode="lines",
        line={"shape": "hv", "width": 0},
        fill="tozeroy",
        fillcolor=_FAINT,
        hovertemplate=_ROWS,
    )
