"""Several figures as one. Plotly's own subplots cannot take a figure that has inner axes."""

from collections.abc import Mapping

import plotly.graph_objects as go

from capacitas.study.figures.style import literal, new_figure, shortened

_COLUMNS, _ROW_HEIGHT = 3, 280
# Shares of a cell that are left for the ticks and the title.
_LEFT, _RIGHT, _BELOW, _ABOVE = 0.27, 0.03, 0.16, 0.12
_TITLE = {"xref": "paper", "yref": "paper", "xanchor": "center", "yanchor": "bottom"}


def in_a_grid(figures: Mapping[str, go.Figure]) -> go.Figure:
    """By title. Each may have the axes x, y, x2 and y2, which become those of its cell."""
    columns = min(len(figures), _COLUMNS)
    rows = -(-len(figures) // columns)
    grid = new_figure(_ROW_HEIGHT * rows).update_layout(showlegend=False, bargap=0.25, font_size=12)
    for i, (title, figure) in enumerate(figures.items()):
        row, column = divmod(i, columns)
        ends = {
            "x": [(column + end) / columns for end in (_LEFT, 1 - _RIGHT)],
            "y": [1 - (row + end) / rows for end in (1 - _BELOW, _ABOVE)],
        }
        renamed = {
            f"{way}{n}": f"{way}{2 * i + j + 2}" for way in "xy" for j, n in enumerate(("", "2"))
        }
        layout = figure.layout.to_plotly_json()
        for old, new in renamed.items():
            axis, (start, end) = layout.get(f"{old[0]}axis{old[1:]}", {}), ends[old[0]]
            domain = [start + share * (end - start) for share in axis.get("domain", (0, 1))]
            anchor = renamed[axis.get("anchor", "y" if old[0] == "x" else "x")]
            placed = axis | {"domain": domain, "anchor": anchor, "automargin": False}
            grid.update_layout({f"{new[0]}axis{new[1:]}": placed})
        for trace in figure.data:
            trace.update(xaxis=renamed[trace.xaxis or "x"], yaxis=renamed[trace.yaxis or "y"])
            grid.add_trace(trace)
        place = {"x": sum(ends["x"]) / 2, "y": ends["y"][1]}
        text = f"<b>{literal(shortened(title, 36))}</b>"
        grid.add_annotation(text=text, **place, **_TITLE, showarrow=False)
    return grid.update_layout(width=360 * columns)
