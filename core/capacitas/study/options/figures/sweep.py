"""A product's share and revenue along its price."""

import pandas as pd
import plotly.graph_objects as go

from capacitas.study.figures.style import BLUE, ORANGE, literal, new_figure


def sweep_plot(table: pd.DataFrame) -> go.Figure:
    """The share with its band, and beside it the revenue. The index is the price."""
    figure, prices = new_figure(320, least_width=340), table.index
    band = {"mode": "lines", "line_width": 0, "hoverinfo": "skip"}
    figure.add_scatter(x=prices, y=table["from"], **band)
    figure.add_scatter(
        x=prices, y=table["to"], fill="tonexty", fillcolor="rgba(43,131,196,.2)", **band
    )
    figure.add_scatter(
        x=prices,
        y=table["share"],
        mode="lines",
        line_color=BLUE,
        hovertemplate="%{x}: %{y:.1%}<extra></extra>",
    )
    look = {"xaxis": "x2", "yaxis": "y2", "hovertemplate": "%{x}: %{y:,.4g}<extra></extra>"}
    figure.add_scatter(x=prices, y=table["revenue"], mode="lines", line_color=ORANGE, **look)
    title = literal(prices.name)
    return figure.update_layout(
        showlegend=False,
        xaxis={"title": title, "domain": [0, 0.42]},
        xaxis2={"title": title, "domain": [0.58, 1], "anchor": "y2", "automargin": True},
        yaxis={"title": "Share", "tickformat": ".0%", "rangemode": "tozero"},
        yaxis2={"title": "Revenue", "anchor": "x2", "rangemode": "tozero"},
    )
