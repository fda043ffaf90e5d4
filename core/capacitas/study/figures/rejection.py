"""The accuracy–rejection curve."""

import pandas as pd
import plotly.graph_objects as go

from capacitas.study.figures.style import line_style, literal, mark, new_figure


def rejection_plot(
    curves: pd.DataFrame, rejected: int, *, x_title: str, y_title: str, style: str
) -> go.Figure:
    """The first column is the model, marked at ``rejected`` per cent; the others are baselines."""
    figure = new_figure(340)
    for i, (name, curve) in enumerate(curves.items()):
        line = line_style(is_baseline=i > 0)
        figure.add_scatter(x=curve.index, y=curve, name=literal(name), mode="lines", line=line)
    mark(figure, rejected, curves.iloc[:, 0][rejected])
    figure.update_layout(hovermode="x unified", showlegend=True)
    figure.update_xaxes(title=x_title, ticksuffix="%", range=[-1, curves.index[-1] + 1])
    low, high = curves.to_numpy().min(), curves.to_numpy().max()
    reach = [low - 0.01, min(high + 0.01, 1.003)]
    return figure.update_yaxes(title=y_title, tickformat=style, range=reach)
