"""Bars and heatmaps whose axes carry the user's names."""

import re

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from capacitas.study.figures.style import (
    BLUE,
    DIVERGING,
    GREY,
    GREYS,
    LABELLED_BARS,
    PHONE_WIDTH,
    distinctly_shortened,
    in_lines,
    literal,
    name_axis,
    new_figure,
    text_width,
    whiskers,
)

#: A heatmap of up to so many columns is made to fit a phone.
FEW_COLUMNS = 6
_MARGINS = 28


def cell_width(columns: int) -> int:
    """The least pixels across a heatmap's cell."""
    return 36 if columns <= FEW_COLUMNS else 38 if columns <= 12 else 27


def largest_first(values: pd.Series) -> pd.Series:
    """In the order in which `named_bars` draws them."""
    return values.sort_values(ascending=False, kind="stable")


def named_bars(
    values: pd.Series, title: str, style: str = ".0%", *, for_print: bool = False
) -> go.Figure:
    """A bar a name, largest first, with its value printed."""
    values = largest_first(values)
    axis = name_axis(values.index, 33, lines=2)
    step = 34 if len(values) < 12 or "<br>" in "".join(axis["ticktext"]) else 24
    least = text_width(axis["ticktext"]) + (220 if values.min() < 0 else 170)
    figure = new_figure(90 + len(values) * step, least_width=least, for_print=for_print)
    figure.add_bar(
        x=values.to_numpy(),
        y=np.arange(len(values)),
        marker_color="#555" if for_print else BLUE,
        # Rounded here, as sentences are: a browser would round a half the other way.
        text=[format(value, style) for value in values],
        **LABELLED_BARS,
        customdata=[literal(name) for name in values.index],
        hovertemplate="%{customdata}: %{text}<extra></extra>",
    )
    figure.update_yaxes(axis, autorange="reversed")
    low, high = min(0, values.min()), max(0, values.max())
    room = 0.2 * (high - low)
    reach = [low - room if low < 0 else 0, high + room]
    return figure.update_xaxes(title=title, tickformat=style, range=reach)


def named_heatmap(
    matrix: pd.DataFrame,
    *,
    span: tuple[float, float],
    ticks: list[str],
    joiner: str,
    style: str = ".2f",
    beside: int = 0,
    for_print: bool = False,
) -> go.Figure:
    """A table with its values printed; ``ticks`` name the ends and the middle.

    ``beside`` is the pixels that the caller needs for more marks.
    """
    rows, n = matrix.shape
    style = re.sub(r"^\+?", r"\g<0>z", style)
    printed = matrix.map(lambda value: "" if np.isnan(value) else format(value, style))
    if n > 12:  # A leading zero or a per-cent sign goes, to leave room.
        printed = printed.map(lambda text: re.sub(r"\b0\.|%", lambda m: m[0][1:], text))
    across = name_axis(matrix.columns, *((30, 2) if n <= 14 else (44, 1)))
    down = name_axis(matrix.index, *((30, 2) if rows <= 20 else (44, 1)))
    longest, row_height = text_width(across["ticktext"]), 46
    unnamed = _MARGINS + beside + min(n, 24) * cell_width(n)
    if n <= FEW_COLUMNS and rows <= 12 and unnamed + text_width(down["ticktext"]) > PHONE_WIDTH:
        names = distinctly_shortened(map(str, matrix.index), 60)
        down["ticktext"] = [in_lines(name, (PHONE_WIDTH - unnamed) // 6) for name in names]
        row_height = max(row_height, *(22 + 16 * name.count("<br>") for name in down["ticktext"]))
    figure = new_figure(
        min(900, max(300, 130 + row_height * rows)) + longest * 2 // 3 + 70,
        least_width=text_width(down["ticktext"]) + unnamed,
        for_print=for_print,
    )
    figure.add_heatmap(
        z=matrix.to_numpy(),
        zmin=span[0],
        zmax=span[1],
        colorscale=GREYS if for_print else DIVERGING,
        xgap=2,
        ygap=2,
        text=printed.to_numpy().tolist(),
        texttemplate="%{text}",
        textfont={
            "size": 12 if n <= 8 else 11 if n <= 14 else 9 if n <= 24 else None,
            "color": "black" if for_print else None,
        },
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
            "orientation": "h",
            "len": 0.7,
            "lenmode": "fraction",
            "x": 0.5,
            "xref": "container",
            "y": 0,
            "yref": "container",
            "yanchor": "bottom",
            "outlinewidth": 0,
        },
    )
    angles = [0, -45, -90] if longest <= 110 else [0, -90]
    figure.update_xaxes(across, range=[-0.55, n - 0.45], autotickangles=angles)
    return figure.update_yaxes(down, range=[rows - 0.45, -0.55])


def interval_plot(
    table: pd.DataFrame, title: str, style: str, line: float | None = None, about_line: str = ""
) -> go.Figure:
    """A dot on an interval for each row. The columns are the value, and its two ends."""
    middle, low, high = (column for _, column in table.items())
    axis, is_short = name_axis(table.index, 28, 1 + (len(table) < 16)), len(table) < 16
    least = text_width(axis["ticktext"]) + 180
    figure = new_figure(100 + len(table) * (34 if is_short else 22), least_width=least)
    figure.add_scatter(
        x=middle,
        y=np.arange(len(table)),
        mode="markers",
        marker={"color": BLUE, "size": 10},
        error_x=whiskers(middle, low, high, color=BLUE, thickness=2, width=0),
        hovertext=[
            f"{literal(name)}: {value:{style}} ({start:{style}} to {end:{style}})"
            for name, value, start, end in table.itertuples()
        ],
        hoverinfo="text",
    )
    if line is not None:
        look = {"color": GREY, "dash": "dot", "width": 1}
        figure.add_vline(line, line=look, annotation_text=about_line, annotation_position="top")
    figure.update_yaxes(axis | {"showgrid": True}, range=[len(table) - 0.5, -0.5])
    return figure.update_xaxes(title=literal(title), zeroline=False)
