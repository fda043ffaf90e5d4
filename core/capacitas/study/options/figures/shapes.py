"""A criterion's utility against its own units, over a strip that shows where the rows lie."""

from typing import Any

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from capacitas.study.figures.style import BLUE, GREY, ORANGE, literal, name_axis, new_figure
from capacitas.study.options.shapes import ShapeView

# The strip of rows takes this share of the height, and the bar for gaps this share of the width.
_STRIP, _GAP = 0.13, 0.15
_BINS, _MOST_NAMES = 30, 14


def shape_plot(view: ShapeView, *, for_print: bool = False) -> go.Figure:
    """A curve with its band for a number; bars for levels, and for "missing"."""
    figure = new_figure(250, for_print=for_print)
    colour, gap_colour = ("#333", "#999") if for_print else (BLUE, ORANGE)
    is_rich = len(view.values) > 0
    figure.update_layout(
        showlegend=False,
        margin={"t": 8, "l": 4, "r": 4, "b": 4},
        font_size=12,
        bargap=0.25,
        xaxis={"anchor": "y2", "domain": [0, 1 - (_GAP + 0.04) * len(view.gap)]},
        xaxis2={"anchor": "y2", "domain": [1 - _GAP, 1], "visible": len(view.gap) > 0},
        yaxis={"domain": [(_STRIP + 0.02) * is_rich, 1], "range": [-0.08, 1.12]},
        yaxis2={"domain": [0, _STRIP], "visible": False, "rangemode": "tozero"},
    )
    figure.update_layout(yaxis={"tickvals": [0, 0.5, 1], "title": "Utility", "zeroline": False})
    if view.scale.levels:
        _bars(figure, view.points, colour, "x")
        figure.update_layout(xaxis=_level_axis(view.points["value"]))
    else:
        _curve(figure, view, colour)
    if len(view.gap):
        _bars(figure, view.gap, gap_colour, "x2")
        figure.update_layout(xaxis2=name_axis(["missing"]) | {"range": [-0.6, 0.6]})
    return figure


def _level_axis(levels: pd.Series) -> dict[str, Any]:
    """Of many levels, only some are named; pointing at a bar names any."""
    axis = name_axis(levels, 14)
    shown = np.unique(np.linspace(0, len(levels) - 1, _MOST_NAMES).round().astype(int)).tolist()
    return axis | {"tickvals": shown, "ticktext": [axis["ticktext"][i] for i in shown]}


def _bars(figure: go.Figure, points: pd.DataFrame, colour: str, axis: str) -> None:
    places, names = list(range(len(points))), points["value"].map(literal).tolist()
    whiskers = {"array": points["high"] - points["utility"], "thickness": 1, "width": 0}
    figure.add_bar(
        x=places,
        y=points["utility"] + 0.02,  # So that the worst has a bar too.
        base=-0.02,
        xaxis=axis,
        marker_color=colour,
        error_y=whiskers | {"color": GREY} if points["high"].notna().all() else None,
        hovertext=[f"{name}: {u:.2f}" for name, u in zip(names, points["utility"], strict=True)],
        hoverinfo="text",
    )
    rows = [f"{name}: {count:,.0f} rows" for name, count in zip(names, points["rows"], strict=True)]
    _strip(figure, x=places, y=points["rows"], xaxis=axis, hovertext=rows)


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
        _strip(figure, x=values, y=counts, hovertext=[f"{count:,} rows" for count in counts])
        return
    counts, edges = np.histogram(view.values, spaced(knots[0], knots[-1], _BINS + 1))
    figure.add_scatter(
        x=edges,
        y=np.append(counts, counts[-1]),
        yaxis="y2",
        mode="lines",
        line={"shape": "hv", "width": 0},
        fill="tozeroy",
        fillcolor="rgba(138, 143, 152, 0.5)",
        hovertemplate="%{y:,} rows<extra></extra>",
    )


def _strip(figure: go.Figure, **bars: Any) -> None:
    figure.add_bar(**bars, yaxis="y2", marker_color=GREY, opacity=0.5, hoverinfo="text")
