"""A check as sections."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from typing import ClassVar

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from capacitas._util.errors import Finding
from capacitas._util.wording import capitalised, counted
from capacitas.study.checks import groups
from capacitas.study.checks.checked import Checked
from capacitas.study.checks.shifts import MATTERS, MATTERS_IN_ALL
from capacitas.study.figures.marks import named_bars
from capacitas.study.figures.style import (
    BLUE,
    GREY,
    ORANGE,
    literal,
    name_axis,
    new_figure,
    text_width,
)
from capacitas.study.section import BRIEF, Results, Section
from capacitas.study.significance import share_interval

_MOST_BARS = 8


def verdict(results: "CheckResults") -> Section:
    """Whether the model holds."""
    judged = results.checked.judged
    return Section(
        "verdict",
        "Verdict",
        judged.findings[0],
        note="The model was measured as it is, and not fitted again.",
        more=[judged.finding("fitted_rows")],
        cautions=results.warnings,
    )


def chances(results: "CheckResults") -> Section | None:
    """Predicted against counted."""
    if (judged := results.checked.judged).outcomes is None:
        return None
    table = judged.chances[["predicted", "counted"]].rename(capitalised)
    lower, upper = share_interval(table["counted"].clip(0, 1), judged.cases)
    drawn = table.assign(counted_lower=lower, counted_upper=upper)
    return Section(
        "chances",
        "Expected and counted",
        " ".join(filter(None, map(judged.finding, ("chances", "accuracy", "cost")))),
        f"Of {counted(judged.cases, judged.outcomes.noun)}.",
        "Whiskers are 95% intervals.",
        table,
        partial(_intervals, drawn.clip(0, 1), "counted", f"Share of {judged.outcomes.noun}s"),
        ".1%",
    )


def shifts(results: "CheckResults") -> Section | None:
    """Each column then and now."""
    if not len((judged := results.checked.judged).shifts):
        return None
    table = judged.shifts.drop(columns="shifted")
    empty = [name for name in table.columns[2:-1] if not (table[name] > 0).any()]
    table = table.drop(columns=empty)
    effects = table["effect"].fillna(0).sort_values(key=np.abs, ascending=False)
    return Section(
        "shifts",
        "What has shifted",
        " ".join(filter(None, map(judged.finding, ("shift", "gaps", "new_levels")))),
        f"Of {counted(judged.rows, 'row')}.",
        "A number is given by its median, and levels by the one that has changed most. An effect "
        f"is in standard deviations of the model's results; it matters from {MATTERS}, and for the "
        f"score from {MATTERS_IN_ALL}.",
        table,
        partial(named_bars, effects[:_MOST_BARS].round(2) + 0, "Effect on the results", "+.2f"),
        ".0%",
        {"effect": "+z.2f"},
        is_shown=True,
    )


def by_period(results: "CheckResults") -> Section | None:
    """Where there is a time."""
    return _split("by_period", results.checked, results.checked.periods, results.checked.times)


def by_group(results: "CheckResults") -> Section | None:
    """Where a column is given."""
    return _split("by_group", results.checked, results.checked.groups, results.checked.by)


def _split(
    name: str, checked: Checked, table: pd.DataFrame | None, cells: pd.Series | None
) -> Section | None:
    if table is None or cells is None:
        return None
    about, accepts, event = [], "accepts", ""
    if "accepted" in table and not getattr(checked.model, "decision", None):
        accepts = "puts in the better half"
        about.append("With no rule set, accepted are the better half of these rows.")
    if outcomes := checked.outcomes_by(cells):
        event = outcomes.events[outcomes.main]
        about.append(f"Predicted and counted are the share {event}.")
    shown = table.filter(["rows", "accepted", "predicted", "counted", "c_index"])
    for column, style in (("accepted", ".0%"), ("counted", ".1%"), ("c_index", ".2f")):
        if column in table:
            ends = table[[column, f"{column}_lower", f"{column}_upper"]].to_numpy()
            shown[column] = [
                "" if np.isnan(row).any() else "{:{s}} ({:{s}}–{:{s}})".format(*row, s=style)
                for row in ends
            ]
    draw = partial(named_bars, table["rows"], "Rows", ",.0f")
    if drawn := next((column for column in ("counted", "accepted") if column in table), None):
        draw = partial(_intervals, table, drawn, "Share")
    return Section(
        name,
        f"By {table.index.name}",
        groups.group_finding(table, accepts, event),
        " ".join(about),
        "In brackets are 95% intervals.",
        shown.rename(columns={"c_index": "C-index"}),
        draw,
        ",.0f",
        {"predicted": ".1%"},
        is_shown=True,
    )


def _intervals(table: pd.DataFrame, column: str, title: str) -> go.Figure:
    """A dot with whiskers a row, and a mark for what was predicted."""
    axis, places = name_axis(table.index, 33, lines=2), np.arange(len(table))
    figure = new_figure(130 + 34 * len(table), least_width=text_width(axis["ticktext"]) + 220)
    common = {"y": places, "mode": "markers", "customdata": list(map(literal, table.index))}
    common["hovertemplate"] = "%{customdata}: %{x:.1%}"
    lower, upper = (abs(table[f"{column}_{end}"] - table[column]) for end in ("lower", "upper"))
    whiskers = {"array": upper, "arrayminus": lower, "color": GREY, "width": 0}
    dots = {"color": BLUE, "size": 10}
    figure.add_scatter(
        x=table[column], name=capitalised(column), error_x=whiskers, marker=dots, **common
    )
    if column == "counted":
        marks = {"symbol": "diamond", "color": ORANGE, "size": 10}
        figure.add_scatter(x=table["predicted"], name="Predicted", marker=marks, **common)
    figure.update_yaxes(axis, range=[len(table) - 0.5, -0.5], zeroline=False)
    figure.update_xaxes(title=title, tickformat=".0%", rangemode="tozero")
    return figure.update_layout(showlegend=True)


@dataclass(frozen=True, eq=False)
class CheckResults(Results):
    """``warnings`` are those of reading and scoring the rows."""

    TITLE = "Check of a model"
    PLACES: ClassVar = {BRIEF: (verdict,), "check": (chances, shifts, by_period, by_group)}

    checked: Checked
    warnings: Sequence[str] = ()

    @property
    def source(self) -> str:
        return self.checked.source

    @property
    def findings(self) -> list[Finding]:
        """Those of the verdict, and of any periods and groups."""
        splits = self.chosen(["by_period", "by_group"])
        told = (Finding(section.finding, section.name) for section in splits if section.finding)
        return [*self.checked.judged.findings, *told]
