"""The sections of a check."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import ClassVar

import pandas as pd

from capacitas._util.errors import Finding
from capacitas.study.checks import groups, sections
from capacitas.study.checks.checked import Checked
from capacitas.study.section import BRIEF, Results, Section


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
    """Where there are outcomes."""
    judged = results.checked.judged
    return sections.of_chances(judged) if judged.outcomes else None


def shifts(results: "CheckResults") -> Section | None:
    """Where the model has kept something to compare with."""
    judged = results.checked.judged
    return sections.of_shifts(judged) if len(judged.shifts) else None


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
    finding = groups.group_finding(table, accepts, event)
    return sections.of_groups(table, name, f"By {table.index.name}", finding, " ".join(about))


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
