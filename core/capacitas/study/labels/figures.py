"""Figures of rankings of labels, and of the learners that predict them."""

import numpy as np
import pandas as pd
import plotly.graph_objects as go
from plotly.colors import sample_colorscale

from capacitas.study.figures.marks import interval_plot, named_bars, named_heatmap
from capacitas.study.figures.style import (
    BLUE,
    DIVERGING,
    GREY,
    MARKS,
    SERIES,
    line_style,
    literal,
    mark,
    name_axis,
    new_figure,
)


def place_bars(shares: pd.DataFrame) -> go.Figure:
    """(labels, places) shares as stacked bars, from blue for the first place to orange."""
    places = shares.shape[1]
    figure = new_figure(130 + len(shares) * (34 if len(shares) < 16 else 22), least_width=380)
    colours = sample_colorscale(DIVERGING, np.linspace(1, 0, max(places, 2)))
    for (place, column), colour in zip(shares.items(), colours, strict=False):
        figure.add_bar(
            x=column,
            y=np.arange(len(shares)),
            name=str(place),
            orientation="h",
            marker={"color": colour, "line": {"color": GREY, "width": 0.5}},
            text=[f"{share:.0%}" if share >= 0.07 else "" for share in column],
            textposition="inside",
            insidetextanchor="middle",
            textangle=0,
            hovertemplate=f"Place {place}: %{{x:.1%}}<extra></extra>",
        )
    figure.update_layout(
        barmode="stack", legend={"title": "Place", "traceorder": "normal"}, showlegend=places <= 12
    )
    figure.update_yaxes(name_axis(shares.index, 28, 1 + (len(shares) < 16)), autorange="reversed")
    figure.update_xaxes(title="Share of answers", tickformat=".0%")
    return figure


def worth_plot(summary: pd.DataFrame) -> go.Figure:
    """Each label's worth as a dot on its interval, the highest on top."""
    summary = summary.sort_values("worth", ascending=False, kind="stable")
    ends = summary[["worth", "lower", "upper"]]
    figure = interval_plot(ends, "Worth", ".1%", 1 / len(summary), "all equal")
    return figure.update_xaxes(tickformat="~%", range=[0, summary["upper"].max() * 1.05])


def wins_heatmap(shares: pd.DataFrame, marks: pd.DataFrame | None = None) -> go.Figure:
    """How often, or how likely, the row's label is ahead of the column's."""
    blank = shares.mask(np.eye(len(shares), dtype=bool))
    ticks = ["0%: column<br>is ahead", "50%", "100%: row<br>is ahead"]
    figure = named_heatmap(blank, span=(0, 1), ticks=ticks, joiner="before", style=".0%")
    return figure if marks is None else _marked(figure, marks)


def segment_heatmap(means: pd.DataFrame, marks: pd.DataFrame, style: str, sign: int) -> go.Figure:
    """(segments, labels), coloured by the gap to the first row, which is that of all."""
    gaps = sign * (means - means.iloc[0])
    reach = max(float(np.nanmax(gaps.abs())), float(np.nanmax(means) - np.nanmin(means)) / 2, 1e-9)
    ticks = ["worse than<br>with all", "as with all", "better than<br>with all"]
    figure = named_heatmap(means, span=(-reach, reach), ticks=ticks, joiner="on", style=style)
    return _marked(figure.update_traces(z=gaps.to_numpy()), marks)


def class_heatmap(worths: pd.DataFrame) -> go.Figure:
    """(classes, labels), coloured by how many times an equal share each worth is."""
    ticks = ["a quarter of<br>an equal share", "equal", "four times<br>an equal share"]
    figure = named_heatmap(worths, span=(-2, 2), ticks=ticks, joiner="on", style=".0%")
    times = np.log2(worths.to_numpy() * worths.shape[1])
    return figure.update_traces(z=times, hovertemplate="%{customdata}: %{text}<extra></extra>")


def _marked(figure: go.Figure, marks: pd.DataFrame) -> go.Figure:
    printed = [
        [text + MARKS[mark] for text, mark in zip(*row, strict=True)]
        for row in zip(figure.data[0].text, marks.to_numpy().tolist(), strict=True)
    ]
    width = figure.layout.meta["least_width"] + 12 * min(marks.shape[1], 24)
    figure.update_layout(meta={"least_width": width})
    return figure.update_traces(text=printed, hovertemplate="%{customdata}: %{text}<extra></extra>")


def comparison_bars(table: pd.DataFrame, baseline: str) -> go.Figure:
    """Each learner's τ with its spread over the folds; the baseline is grey."""
    figure = named_bars(table["tau"], "Held-out Kendall's τ", ".3f")
    figure.update_traces(
        marker_color=[GREY if name == baseline else BLUE for name in table.index],
        error_x={"array": table["sd"], "color": GREY, "thickness": 1.2},
        textposition="auto",
        insidetextanchor="start",
        insidetextfont_color="white",
    )
    low, high = (table["tau"] - table["sd"]).min(), (table["tau"] + table["sd"]).max()
    return figure.update_xaxes(range=[min(0, low * 1.3), max(high * 1.08, 0.1)], tickformat="~g")


def missing_labels_plot(taus: pd.DataFrame, baseline: str) -> go.Figure:
    """τ against the share of training labels deleted; a line a learner."""
    figure = new_figure(400)
    for i, (name, column) in enumerate(taus.items()):
        line = {"color": SERIES[i % len(SERIES)]}
        if name == baseline:
            line = {"color": GREY, "dash": "dash"}
        figure.add_scatter(
            x=column.index, y=column, name=literal(name), line=line, marker={"symbol": i, "size": 8}
        )
    figure.update_layout(hovermode="x unified", showlegend=True)
    figure.update_xaxes(title="Training labels deleted", ticksuffix="%", tickvals=taus.index)
    return figure.update_yaxes(title="Held-out Kendall's τ", hoverformat=".3f")


def completeness_plot(curves: dict[str, pd.DataFrame], threshold: float) -> go.Figure:
    """Correctness against completeness. The first curve is the model's, marked at ``threshold``."""
    figure = new_figure(340)
    for i, (name, curve) in enumerate(curves.items()):
        figure.add_scatter(
            x=curve["completeness"],
            y=curve["correctness"],
            customdata=curve.index,
            name=literal(name),
            mode="lines",
            line=line_style(is_baseline=i > 0),
            hovertemplate="Above %{customdata:.0%}: %{y:.3f} on %{x:.0%} of pairs<extra></extra>",
        )
    mark(figure, *next(iter(curves.values())).loc[threshold])
    figure.update_xaxes(
        title="Pairs ordered (completeness)", tickformat=".0%", autorange="reversed"
    )
    return figure.update_yaxes(title="Correctness").update_layout(showlegend=True)
