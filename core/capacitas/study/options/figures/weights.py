"""Figures of weights: the tree of themes, agreed beside learned, and how far each can move."""

from collections.abc import Collection
from typing import Any

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from capacitas.study.figures.style import (
    BLUE,
    END_LABELS,
    GREY,
    ORANGE,
    SERIES,
    distinctly_shortened,
    literal,
    name_axis,
    new_figure,
    text_width,
    whiskers,
)

_INDENT = 22
_PALE_BLUE = "rgba(43, 131, 196, 0.35)"


def theme_tree(
    table: pd.DataFrame, opened: Collection[str] | None, title: str, style: str
) -> go.Figure:
    """A bar a theme, from which branch the criteria of those that are ``opened``, or of all."""
    if opened is not None:
        table = table[(table["criterion"] == "") | table.index.isin(opened)]
    is_theme, values = (table["criterion"] == "").to_numpy(), table.iloc[:, 1]
    names = distinctly_shortened(np.where(is_theme, table.index, table["criterion"]), 28)
    left, places = int(1.15 * text_width(names)) + _INDENT + 12, np.arange(len(table))
    figure = new_figure(90 + (26 if len(table) > 8 else 38) * len(table), least_width=left + 150)
    low, high = table.get("low", values).clip(upper=0), table.get("high", values).clip(lower=0)
    figure.add_bar(
        x=values,
        y=places,
        orientation="h",
        width=np.where(is_theme, 0.75, 0.45),
        marker={"color": np.where(values < 0, ORANGE, BLUE), "opacity": np.where(is_theme, 1, 0.5)},
        error_x=_interval(table, values),
        hoverinfo="skip",
    )
    texts = [
        f"  <b>{v:{style}}</b>" if top else f"  {v:{style}}"
        for v, top in zip(values, is_theme, strict=True)
    ]
    spans = (
        table.filter(["low", "high"]).map(lambda end: format(end, style)).agg(" to ".join, axis=1)
    )
    figure.add_scatter(
        x=high, y=places, text=texts, hovertext=spans, hoverinfo="text", **END_LABELS
    )
    branch = {
        "type": "path",
        "xref": "paper",
        "xsizemode": "pixel",
        "xanchor": 0,
        "line": {"color": GREY, "width": 1},
    }
    beside = {"xref": "paper", "x": 0, "xanchor": "left", "showarrow": False}
    parents = np.maximum.accumulate(places * is_theme)
    figure.update_layout(
        annotations=[
            beside
            | {
                "y": y,
                "text": f"<b>{literal(name)}</b>" if top else literal(name),
                "xshift": -left + (0 if top else _INDENT),
            }
            for y, name, top in zip(places, names, is_theme, strict=True)
        ],
        shapes=[
            branch
            | {"path": f"M{8 - left},{max(y - 1, parents[y] + 0.4)} V{y} H{_INDENT - 2 - left}"}
            for y in places[~is_theme]
        ],
        margin={"l": left, "t": 10},
        showlegend=False,
    )
    figure.update_yaxes(visible=False, range=[len(table) - 0.4, -0.6])
    room = 0.35 * max(high.max() - low.min(), 0.01)
    ticks = ".0%" if "%" in style else None
    return figure.update_xaxes(
        title=title, tickformat=ticks, range=[low.min() * 1.05, high.max() + room]
    )


def _interval(table: pd.DataFrame, middle: pd.Series) -> dict[str, Any] | None:
    look = {"color": GREY, "thickness": 1.5}
    return whiskers(middle, table["low"], table["high"], **look) if "low" in table else None


def _weights_figure(names: pd.Index, most: float) -> go.Figure:
    axis = name_axis(names, 24, lines=2)
    figure = new_figure(130 + 32 * len(names), least_width=text_width(axis["ticktext"]) + 190)
    figure.update_yaxes(axis | {"showgrid": True}, range=[len(names) - 0.5, -0.5])
    return figure.update_xaxes(
        title="Weight", tickformat=".0%", hoverformat=".1%", range=[-0.02 * most, 1.01 * most]
    )


def _marks(
    figure: go.Figure, values: pd.Series, name: str, colour: str, symbol: str, **more: Any
) -> None:
    figure.add_scatter(
        x=values,
        y=np.arange(len(values)),
        name=name,
        mode="markers",
        marker={
            "color": colour,
            "symbol": symbol,
            "size": 12,
            "line_width": 2 * ("open" in symbol),
        },
        cliponaxis=False,
        **{"hoverinfo": "x+name"} | more,
    )


def agreed_plot(table: pd.DataFrame) -> go.Figure:
    """Each agreed weight beside the learned one and any interval, and the one in use."""
    figure = _weights_figure(table.index, 1.1 * table.select_dtypes("number").max().max())
    if "learned" in table:
        interval = _interval(table, table["learned"])
        name = "Learned" if interval is None else "Learned, with 95% interval"
        _marks(figure, table["learned"], name, BLUE, "circle", error_x=interval)
    _marks(figure, table["agreed"], "Agreed", ORANGE, "diamond")
    if "in use" in table:
        _marks(figure, table["in use"], "In use", SERIES[2], "square-open")
    return figure


def firmness_plot(table: pd.DataFrame, what: str) -> go.Figure:
    """From `least_changes`: the range of each weight in which ``what`` stays, and who ends it."""
    figure, low, high = (
        _weights_figure(table.index, 1),
        table["lower"].fillna(0),
        table["upper"].fillna(1),
    )
    stays = f"{what.capitalize()} stays"
    figure.add_bar(
        base=low,
        x=high - low,
        y=np.arange(len(table)),
        orientation="h",
        width=0.5,
        name=stays,
        marker_color=_PALE_BLUE,
        hoverinfo="skip",
    )
    _marks(figure, table["weight"], "Now", BLUE, "circle")
    for end in ("lower", "upper"):
        ends = zip(table[end], table[f"enters at {end}"], table[f"leaves at {end}"], strict=True)
        told = [f"At {at:.1%}, {literal(new)} passes {literal(old)}" for at, new, old in ends]
        look = {
            "hovertext": told,
            "hoverinfo": "text",
            "showlegend": end == "lower",
            "legendgroup": "ends",
        }
        _marks(figure, table[end], "It changes", ORANGE, "line-ns-open", **look)
    return figure
