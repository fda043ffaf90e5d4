"""What the reports share: the templates, figures that fit the page, and the versions."""

import platform
from datetime import date
from importlib.metadata import version
from typing import Any

import pandas as pd
import plotly.graph_objects as go
from jinja2 import Environment, PackageLoader
from markupsafe import Markup
from plotly.offline import get_plotlyjs

from capacitas import __version__
from capacitas.study.section import Section

#: In pixels: the text of an A4 or Letter page. A fixed width prints as it looks on the screen.
WIDTH = 680
HALF = WIDTH // 2 - 10


def rendered(template: str, **parts: Any) -> bytes:
    """A template of this folder, with all text escaped."""
    packages = {name: version(name) for name in ("numpy", "scipy", "pandas", "scikit-learn")}
    versions = {"Capacitas": __version__, "Python": platform.python_version(), **packages}
    loader = PackageLoader("capacitas.formats.reports", "")
    page = Environment(loader=loader, autoescape=True, trim_blocks=True).get_template(template)
    return page.render(
        **parts,
        versions=", ".join(map(" ".join, versions.items())),
        today=date.today(),
        plotly=Markup(get_plotlyjs()),
        width=WIDTH,
    ).encode()


def embedded(figure: go.Figure, name: str, width: int = WIDTH) -> Markup:
    """A figure for a template."""
    figure.update_layout(template="plotly_white", width=width, font_family="system-ui, sans-serif")
    config = {"displayModeBar": False, "showSendToCloud": False}
    return Markup(figure.to_html(config, include_plotlyjs=False, full_html=False, div_id=name))


def shown(section: Section, number: int = 0) -> dict[str, Any]:
    """A figure that is too wide for the page gives way to its table."""
    figure = section.draw()
    fits = (figure.layout.meta or {}).get("least_width", 0) <= WIDTH * 1.1
    table = section.printed()
    if section.name == "by_segment" and not fits and table.shape[1] > len(table):
        table = table.T.rename_axis("label")
    if section.name == "pairwise_wins" and not fits:  # Whole per cents, under the rows' numbers.
        numbers = [str(i + 1) for i in range(len(table))]
        table = table.replace("%", "", regex=True).set_axis(numbers, axis=1)
        table.index = pd.Index(
            [f"{i}. {name}" for i, name in zip(numbers, table.index, strict=True)], name="label"
        )
    return vars(section) | {
        "figure": embedded(figure, f"{section.name}{number}") if fits else "",
        "table": table.reset_index(allow_duplicates=True) if section.is_shown or not fits else None,
    }
