"""How a fit converges, and how accuracy depends on k."""

import pandas as pd
import plotly.graph_objects as go

from capacitas.study.figures.style import BLUE, GREY, ORANGE, SERIES, line_style, new_figure
from capacitas.study.options.comparison import BOOSTING, WEIGHTED_MEAN, Comparison


def convergence_plot(history: pd.DataFrame) -> go.Figure:
    """The best objective and the lower bound closing in on the optimum."""
    figure = new_figure(300)
    for column, name, colour in (
        ("objective", "Best model so far", BLUE),
        ("lower bound", "No model can do better", ORANGE),
    ):
        figure.add_scatter(
            x=history.index, y=history[column], name=name, mode="lines+markers", line_color=colour
        )
    # The first iterates can be far off, and would flatten the rest.
    top = min(history["objective"].max(), 3 * history["objective"].iloc[-1])
    figure.update_traces(marker_size=4).update_layout(hovermode="x unified")
    figure.update_xaxes(title="Cutting planes")
    return figure.update_yaxes(title="Objective (lower is better)", range=[0, top * 1.05])


def k_plot(comparison: Comparison) -> go.Figure:
    """The Choquet ranker's C-index against k, beside the levels that its rivals reach."""
    figure, by_k = new_figure(360), comparison.by_k
    figure.add_scatter(
        x=by_k.columns,
        y=by_k.mean(),
        error_y={"array": by_k.std(), "thickness": 1.2},
        name="Choquet (± sd)",
        line=line_style(is_baseline=False),
        marker_size=9,
    )
    means = comparison.by_method.mean()
    kernel = str(means.filter(like="RankSVM").idxmax())
    across = [0.7, by_k.shape[1] + 0.3]
    for method, colour, dash in (
        (WEIGHTED_MEAN, GREY, "dash"),
        (kernel, SERIES[2], "dot"),
        (BOOSTING, ORANGE, "dashdot"),
    ):
        level, line = [means[method]] * 2, {"color": colour, "dash": dash}
        figure.add_scatter(x=across, y=level, name=method, mode="lines", line=line)
    figure.update_xaxes(title="k: the most criteria that may interact", tickvals=by_k.columns)
    return figure.update_yaxes(title="Held-out C-index", hoverformat=".4f")
