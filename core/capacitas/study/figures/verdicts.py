"""How a heatmap's cells show that they are clear, small or cannot be told; in greyscale too."""

from itertools import groupby
from typing import Any

import numpy as np
import pandas as pd
import plotly.graph_objects as go
from numpy.typing import NDArray

from capacitas._util.arrays import Bools
from capacitas.choquet.shapes.certainty import CANNOT_TELL, CLEAR, SMALL

_NO_FILL, _FAINT = "rgba(0,0,0,0)", "rgba(138,143,152,0.5)"
_INK = "#667080"
#: The look of a mark whose value the data cannot tell.
HATCHING = {"shape": "/", "size": 7, "solidity": 0.16, "fgcolor": _FAINT, "bgcolor": _NO_FILL}


def as_matrix(pairs: pd.DataFrame, column: str, names: list[str], diagonal: Any) -> NDArray[Any]:
    """A column of the table of pairs, in both halves of a square."""
    place_of = pd.Index(names).get_indexer
    first, second = place_of(pd.Index(pairs["first"])), place_of(pd.Index(pairs["second"]))
    matrix = np.full((len(names), len(names)), diagonal, dtype=pairs[column].to_numpy().dtype)
    matrix[first, second] = matrix[second, first] = pairs[column].to_numpy()
    return matrix


def mark_verdicts(
    figure: go.Figure, pairs: pd.DataFrame, names: list[str], *, for_print: bool
) -> None:
    """A clear cell keeps its colour, in a frame. A small one is plain, and the rest are hatched."""
    verdicts, faded = as_matrix(pairs, "verdict", names, ""), figure.data[0]
    is_clear, is_small = verdicts == CLEAR, verdicts == SMALL
    texts = np.array(faded.text, dtype=object)
    if is_clear.any():  # Plotly drops a heatmap that has no values, and its colour key with it.
        bold = np.where(is_clear, "<b>" + texts + "</b>", "")
        figure.add_trace(go.Heatmap(faded, z=np.where(is_clear, faded.z, np.nan), text=bold))
    faded.update(z=np.where(is_small, 0, faded.z), texttemplate=None)
    # In grey, only a clear cell has a tint.
    faded.update(opacity=0 if for_print else 0.3, showscale=not is_clear.any())
    hatching = HATCHING | {"fgcolor": "#aaa"} if for_print else HATCHING
    framed = {"line": {"color": "black" if for_print else _INK, "width": 2.5}}
    _cover(figure, is_clear, CLEAR, framed, joins=False)
    tinted = {"color": _FAINT, "opacity": 0.4, "line_width": 0}
    outlined = {"line": {"color": "#bbb", "width": 1}}
    _cover(figure, is_small, SMALL, outlined if for_print else tinted, joins=False)
    _cover(figure, verdicts == CANNOT_TELL, CANNOT_TELL, {"pattern": hatching, "line_width": 0})
    rows, columns = np.nonzero(is_small | (verdicts == CANNOT_TELL))
    if size := faded.textfont.size:
        look = {"mode": "text", "showlegend": False, "hoverinfo": "skip", "textfont_size": size}
        figure.add_scatter(x=columns, y=rows, text=texts[rows, columns], **look)
    rows, columns = np.nonzero(as_matrix(pairs, "own", names, 0))
    size, rim = 7 if len(names) <= 12 else 5, {"color": "white", "width": 1}
    figure.add_scatter(
        x=columns + 0.36,
        y=rows - 0.3,
        mode="markers",
        marker={"color": "black", "size": size, "line": rim},
        name="in the model",
        showlegend=len(rows) > 0,
        hoverinfo="skip",
    )
    figure.update_legends(xref="container", yref="container", y=1, yanchor="top", font_size=12)
    figure.update_legends(itemclick=False, itemdoubleclick=False)
    figure.update_layout(showlegend=True, barmode="overlay", height=figure.layout.height + 30)


def _cover(
    figure: go.Figure, cells: Bools, name: str, look: dict[str, Any], *, joins: bool = True
) -> None:
    """A bar over each cell, or over each run of them. Without any, only the legend has it."""
    bars = []
    for i, row in enumerate(cells):
        columns = np.flatnonzero(row)
        runs = groupby(columns - np.arange(len(columns)) if joins else columns)
        bars += [(i, len(list(run))) for _, run in runs]
    rows, widths = np.array(bars, dtype=int).reshape(-1, 2).T
    starts = np.nonzero(cells)[1][np.cumsum(widths) - widths]
    figure.add_bar(
        y=rows if bars else [None],
        x=widths - 0.05 if bars else [None],
        base=starts - 0.475,
        width=0.94,
        orientation="h",
        marker={"color": _NO_FILL} | look,
        name=name,
        hoverinfo="skip",
        showlegend=True,
    )
