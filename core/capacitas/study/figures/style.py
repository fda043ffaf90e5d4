"""What all figures share. Blue against orange stays distinct for colour-blind readers."""

import html
import re
from collections import Counter, defaultdict
from collections.abc import Iterable
from typing import Any

import plotly.graph_objects as go

from capacitas.values.names import shared_start

BLUE, ORANGE, GREY = "#2b83c4", "#e07b1a", "#8a8f98"
DIVERGING = [[0, "#b35806"], [0.25, "#f1b064"], [0.5, "#f4f4f2"], [0.75, "#7db4dc"], [1, "#155a96"]]
# Darker is stronger, either way. Black figures can be read on the darkest.
GREYS = [[0, "#858585"], [0.5, "#f0f0f0"], [1, "#858585"]]
BLUES = [[0, "#f2f7fb"], [1, "#5fa3d4"]]
# On a dark page, it is the values near zero that must be dark.
_ON_DARK = {
    DIVERGING[0][1]: [
        [0, "#b9620b"],
        [0.25, "#6e461c"],
        [0.5, "#23262e"],
        [0.75, "#23507a"],
        [1, "#1f7ccb"],
    ],
    BLUES[0][1]: [[0, "#1c212b"], [1, "#1f7ccb"]],
}
#: The pixels that a page has for a figure on a phone, which is 390 wide.
PHONE_WIDTH = 358
#: For horizontal bars whose values are printed beyond their ends.
LABELLED_BARS = {"orientation": "h", "textposition": "outside", "cliponaxis": False}
#: For a scatter trace that is only text, to the right of its points.
END_LABELS = {"mode": "text", "textposition": "middle right", "cliponaxis": False}
#: For a heatmap of amounts from 0, with no colour key.
BLUE_CELLS = {"zmin": 0, "colorscale": BLUES, "showscale": False, "xgap": 2, "ygap": 2}
#: For a cell that is clearly above or below the rest.
MARKS = {1: "▲", -1: "▼", 0: ""}
SERIES = [BLUE, ORANGE, "#009e73", "#cc79a7", "#56b4e9", "#b8a400", "#9467bd"]


def literal(text: object) -> str:
    """A user's text, kept from acting as Plotly's HTML or as TeX."""
    return html.escape(str(text), quote=False).replace("$", "&#36;")


def shortened(text: str, most: int) -> str:
    """A long name without its middle, since names often differ only at the end."""
    return text if len(text) <= most else f"{text[: most * 3 // 5]}…{text[1 - most * 2 // 5 :]}"


def distinctly_shortened(texts: Iterable[str], most: int) -> list[str]:
    """`shortened`; but names that would then be alike keep the stretch where they differ."""
    texts = list(texts)
    alike = defaultdict[str, list[str]](list)
    for text in dict.fromkeys(texts):
        alike[shortened(text, most)].append(text)
    short = {}
    for same, names in alike.items():
        cut = max(len(shared_start(names)) - most // 6, head := most // 3)
        for name in names:
            kept = f"{name[:head]}…{name[cut:]}" if cut > head else name
            kept = kept if len(kept) <= most else f"{kept[: most - 1]}…"
            short[name] = same if len(names) == 1 else kept
    counts = Counter(short.values())
    if len(counts) < len(short) and (start := shared_start(texts).rfind(" ") + 1):
        return distinctly_shortened((f"…{text[start:]}" for text in texts), most)
    return [short[text] if counts[short[text]] == 1 else text for text in texts]


def wrapped(text: str, width: int, lines: int = 2) -> str:
    """A `literal` name on one line or two. One that is longer still loses its middle."""
    text = shortened(text, width * lines)
    if len(text) > width and (spaces := [i for i, mark in enumerate(text) if mark == " "]):
        at = min(spaces, key=lambda i: abs(2 * i - len(text)))
        text = f"{text[:at]}\n{text[at + 1 :]}"
    return literal(text).replace("\n", "<br>")


def in_lines(text: str, width: int) -> str:
    """A `literal` name in full, on as many lines as it takes. No word is broken."""
    lines = [""]
    for word in re.split(r"(?<=[ _/-])", text):
        if lines[-1] and len(lines[-1] + word.rstrip()) > width:
            lines.append("")
        lines[-1] += word
    return "<br>".join(literal(line.rstrip()) for line in lines)


def text_width(texts: Iterable[str]) -> int:
    """Roughly the pixels that the longest line of some `wrapped` names takes."""
    return 6 * max((len(line) for text in texts for line in text.split("<br>")), default=0)


def name_axis(names: Iterable[object], width: int = 26, lines: int = 1) -> dict[str, Any]:
    """Settings for an axis with one name at each of 0, 1, 2, …"""
    short = distinctly_shortened(map(str, names), width * lines)
    texts = [wrapped(name, width, len(name)) for name in short]
    return {
        "tickmode": "array",
        "tickvals": list(range(len(texts))),
        "ticktext": texts,
        "automargin": True,
        "showgrid": False,
        "zeroline": False,
        "ticks": "",
        "ticklabeloverflow": "allow",
    }


def new_figure(height: int, *, least_width: int = 0, for_print: bool = False) -> go.Figure:
    """An empty figure that takes the page's theme, or black on white for print.

    In a space narrower than ``least_width`` pixels, a page should let it scroll.
    """
    layout = {
        "height": height,
        "meta": {"least_width": least_width},
        "margin": {"l": 10, "r": 10, "t": 32, "b": 10},
        "legend": {"orientation": "h", "yanchor": "bottom", "y": 1.02, "x": 0},
        "font": {"size": 13},
        "dragmode": False,
        "xaxis": {"automargin": True},
        "yaxis": {"automargin": True},
    }
    figure = go.Figure(layout=layout)  # Several times quicker than an update.
    if for_print:
        figure.update_layout(
            template="plotly_white", paper_bgcolor="white", plot_bgcolor="white", font_color="black"
        )
    return figure


def line_style(*, is_baseline: bool) -> dict[str, Any]:
    """A model's curve is bold, and a baseline's is grey and dashed."""
    return {"color": GREY, "dash": "dash"} if is_baseline else {"color": BLUE, "width": 3}


def whiskers(middle: Any, low: Any, high: Any, **look: Any) -> dict[str, Any]:
    """Error bars that reach from ``low`` to ``high``."""
    return {"array": high - middle, "arrayminus": middle - low, **look}


def mark(figure: go.Figure, x: float, y: float) -> None:
    """Show where on a curve a slider stands."""
    marker = {"color": BLUE, "size": 12}
    figure.add_scatter(
        x=[x], y=[y], marker=marker, showlegend=False, hoverinfo="skip", cliponaxis=False
    )


def for_dark_page(figure: go.Figure) -> go.Figure:
    """The same figure, with the colours of its heatmaps changed to suit."""
    for heatmap in figure.select_traces({"type": "heatmap"}):
        heatmap.colorscale = _ON_DARK.get(heatmap.colorscale[0][1], heatmap.colorscale)
    return figure
