"""Each criterion's curve, from its own units to utility."""

import pandas as pd
import plotly.graph_objects as go
from plotly.subplots import make_subplots

from capacitas.study.figures.style import BLUE, literal, new_figure, shortened

_COLUMNS = 4


def scale_curves(points: pd.DataFrame, *, for_print: bool = False) -> go.Figure:
    """A small panel a criterion, from rows of ``criterion``, ``value`` and ``utility``."""
    panels = list(points.groupby("criterion", sort=False))
    columns = min(_COLUMNS, -(-len(panels) // -(-len(panels) // _COLUMNS)))
    rows = -(-len(panels) // columns)
    figure = new_figure(40 + 210 * rows, for_print=for_print)
    titles = [literal(shortened(str(name), 28)) for name, _ in panels]
    make_subplots(
        rows,
        columns,
        figure=figure,
        subplot_titles=titles,
        shared_yaxes=True,
        vertical_spacing=0.42 / rows,
        horizontal_spacing=0.05,
    )
    for i, (_, panel) in enumerate(panels):
        place = {"row": i // columns + 1, "col": i % columns + 1}
        has_levels = isinstance(panel["value"].iloc[0], str)
        figure.add_scatter(
            x=panel["value"].map(literal) if has_levels else panel["value"].astype(float),
            y=panel["utility"],
            mode="lines+markers" if len(panel) <= 12 else "lines",
            line_color="#333" if for_print else BLUE,
            hovertemplate="%{x}: %{y:.2f}<extra></extra>",
            **place,
        )
        figure.update_xaxes(type="category" if has_levels else "linear", automargin=True, **place)
    figure.update_annotations(font_size=13)
    figure.update_yaxes(range=[-0.06, 1.06], tickvals=[0, 0.5, 1]).update_yaxes(
        title="Utility", col=1
    )
    return figure.update_layout(showlegend=False, margin_t=50)
