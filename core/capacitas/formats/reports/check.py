"""The report of a check, as one page that stands alone."""

from collections.abc import Iterable

from capacitas.formats.reports.page import rendered, shown
from capacitas.study.checks.checked import Checked


def report_bytes(checked: Checked, warnings: Iterable[str] = ()) -> bytes:
    """The verdict first. ``warnings`` are those of reading and scoring the rows."""
    judged = checked.judged
    return rendered(
        "check.html",
        source=checked.source,
        verdict=judged.findings[0],
        warnings=[*filter(None, [judged.finding("fitted_rows")]), *warnings],
        sections=list(map(shown, checked.sections)),
    )
