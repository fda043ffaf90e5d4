"""The score over two criteria."""

from collections.abc import Mapping

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from capacitas.capacity.capacity import Capacity
from capacitas.capacity.contrast import pair_surface
from capacitas.study.figures.style import BLUES, literal, new_figure, shortened


def surface_table(capacity: Capacity, first: str, second: str) -> pd.DataFrame:
    """The mean score by utility: of the second criterion down, and of the first across."""
    grid = np.arange(41) / 40
    return pd.DataFrame(pair_surface(capacity, first, second, grid), grid, grid)


def surface_contours(
    surface: pd.DataFrame, axes: Mapping[str, Mapping[float, str]], *, for_print: bool = False
) -> go.Figure:
    """A `surface_table`. ``axes`` gives each of the two criteria's own values at some utilities."""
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
