"""Figures of held-out grades: calibration, the confusion matrix and the ROC curve."""

import pandas as pd
import plotly.graph_objects as go

from capacitas.study.figures.style import (
    BLUE,
    BLUE_CELLS,
    GREY,
    LABELLED_BARS,
    line_style,
    literal,
    name_axis,
    new_figure,
    whiskers,
)


def _against_diagonal(diagonal: str, x_title: str, y_title: str) -> go.Figure:
    figure = new_figure(340)
    line = line_style(is_baseline=True)
    figure.add_scatter(x=[0, 1], y=[0, 1], name=diagonal, mode="lines", line=line, hoverinfo="skip")
    axis = {"tickformat": ".0%", "range": [-0.02, 1.02], "dtick": 0.2}
    return figure.update_xaxes(axis, title=x_title).update_yaxes(axis, title=y_title)


def calibration_plot(table: pd.DataFrame, cases: str) -> go.Figure:
    """From a `calibration_table`."""
    errors = whiskers(table["right"], table["low"], table["high"], color=BLUE)
    return _against_diagonal("As sure as right", "Confidence", "Right").add_scatter(
        x=table.index,
        y=table["right"],
        name="This model, with 95% intervals",
        mode="markers",
        marker={"color": BLUE, "size": 9},
        error_y=errors | {"thickness": 1.5, "width": 0},
        customdata=table["rows"],
        hovertemplate="%{customdata:,} " + cases + ": %{x:.0%} sure, %{y:.0%} right<extra></extra>",
    )


def roc_plot(roc: pd.DataFrame) -> go.Figure:
    """From a `roc_table`."""
    titles = "Worse rows let in (false positives)", "Better rows found (true positives)"
    return _against_diagonal("Chance", *titles).add_scatter(
        x=roc.index,
        y=roc["found"],
        name="This model",
        mode="lines",
        line=line_style(is_baseline=False),
        hovertemplate="%{x:.0%} let in, %{y:.0%} found<extra></extra>",
    )


def confusion_plot(table: pd.DataFrame) -> go.Figure:
    """From a `confusion_table`."""
    figure = new_figure(max(340, 110 + 28 * len(table)), least_width=130 + 36 * len(table))
    figure.add_heatmap(
        z=table.to_numpy(),
        **BLUE_CELLS,
        texttemplate="%{z:,.0f}",
        textfont={"size": 13},
        customdata=[[f"{literal(a)}, taken for {literal(b)}" for b in table] for a in table.index],
        hovertemplate="%{customdata}: %{z:,.0f}<extra></extra>",
    )
    names = name_axis(table.index, 14, lines=2)
    figure.update_xaxes(names, title="Predicted grade")
    return figure.update_yaxes(names, title="True grade", autorange="reversed")


def share_bars(table: pd.DataFrame) -> go.Figure:
    """Each option's share of choice ``now`` and ``then``."""
    table = table.head(20)
    figure = new_figure(120 + 48 * len(table), least_width=320)
    for name, title, colour in (("now", "Now", GREY), ("then", "With these values", BLUE)):
        figure.add_bar(
            x=table[name],
            y=list(range(len(table))),
            name=title,
            marker_color=colour,
            text=[f"{share:.1%}" for share in table[name]],
            **LABELLED_BARS,
            hoverinfo="skip",
        )
    figure.update_yaxes(name_axis(table.index, 28, 2), autorange="reversed")
    reach = [0, table.to_numpy().max() * 1.2]
    figure.update_xaxes(title="Share of choice", tickformat=".0%", range=reach)
    return figure.update_layout(showlegend=True)
