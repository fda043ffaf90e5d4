"""Any results as one page that stands alone, prints, and opens with a brief."""

import platform
from collections.abc import Sequence
from datetime import date
from importlib.metadata import version
from itertools import count

import pandas as pd
from jinja2 import Environment, PackageLoader
from markupsafe import Markup
from plotly.offline import get_plotlyjs

from capacitas import __version__
from capacitas.study.section import BRIEF, Results, Section

# In pixels: the text of an A4 or Letter page. A fixed width prints as it looks on the screen.
_WIDTH = 680
_HALF = _WIDTH // 2 - 10
_TALLEST, _MOST_ROWS = 760, 500


def report_bytes(
    results: Results, title: str | None = None, names: Sequence[str] | None = None
) -> bytes:
    """The brief, and the sections with these ``names`` or else the usual ones. Text is escaped."""
    packages = {name: version(name) for name in ("numpy", "scipy", "pandas", "scikit-learn")}
    versions = {"Capacitas": __version__, "Python": platform.python_version(), **packages}
    loader, numbers = PackageLoader("capacitas.formats", ""), count()
    page = Environment(loader=loader, autoescape=True, trim_blocks=True).get_template("report.html")
    return page.render(
        title=title or results.TITLE,
        source=results.source,
        brief=results.at(BRIEF),
        sections=results.chosen(names, most=_MOST_ROWS),
        shown=lambda section: _shown(section, f"{section.name}{next(numbers)}"),
        versions=", ".join(map(" ".join, versions.items())),
        today=date.today(),
        plotly=Markup(get_plotlyjs()),
        width=_WIDTH,
    ).encode()


def _shown(section: Section, key: str) -> tuple[Markup | None, pd.DataFrame | None]:
    """Its figure and its table. A figure that is too wide for the page gives way to the table."""
    figure = section.figure
    if figure is None or (figure.layout.meta or {}).get("least_width", 0) > _WIDTH * 1.1:
        return None, None if section.table is None else _printed(section, turned=figure is not None)
    width = _HALF if section.is_small else _WIDTH
    figure.update_layout(template="plotly_white", font_family="system-ui, sans-serif")
    figure.update_layout(width=width, height=min(figure.layout.height or _TALLEST, _TALLEST))
    config = {"displayModeBar": False, "showSendToCloud": False}
    drawn = Markup(figure.to_html(config, include_plotlyjs=False, full_html=False, div_id=key))
    return drawn, _printed(section, turned=False) if section.shows_table else None


def _printed(section: Section, *, turned: bool) -> pd.DataFrame:
    """A table in place of a figure may be ``turned``; a square one gets numbers for its columns."""
    table = section.printed()
    if turned and table.columns.tolist() == table.index.tolist():
        numbers = [str(i + 1) for i in range(len(table))]
        names = [f"{i}. {name}" for i, name in zip(numbers, table.index, strict=True)]
        table = table.replace("%", "", regex=True).set_axis(numbers, axis=1)
        table.index = pd.Index(names, name=table.index.name)
    elif turned and table.shape[1] > len(table):
        table = table.T.rename_axis("")
    return table if table.index.name is None else table.reset_index(allow_duplicates=True)
