"""The score over two criteria."""

from collections.abc import Mapping

import pandas as pd
import plotly.graph_objects as go

from capacitas.study.figures.style import BLUES, literal, new_figure, shortened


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
    for update, (name, ticks) in zip(
        (figure.update_xaxes, figure.update_yaxes), axes.items(), strict=True
    ):
        update(
            title=f"{literal(shortened(name, 34))} (worse → better)",
            tickvals=list(ticks),
            ticktext=[literal(shortened(text, 14)) for text in ticks.values()],
            constrain="domain",
            range=[0, 1],
        )
    return figure.update_yaxes(scaleanchor="x").update_layout(margin_t=10)
