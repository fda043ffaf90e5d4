"""`report` and `check`."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from html import escape
from typing import Any

import pandas as pd
import plotly.graph_objects as go

from capacitas._util.arrays import Data
from capacitas._util.display import Shown
from capacitas._util.files import PathLike, write_file
from capacitas._util.progress import Progress, with_bar
from capacitas.choquet.analysis.bootstrap import Bootstrap
from capacitas.choquet.estimators.ranker import ranker_holding
from capacitas.choquet.fitted.model import ChoquetModel
from capacitas.formats.report import report_bytes
from capacitas.label_ranking.calibrated import as_estimator
from capacitas.notebook.measuring import findings_table
from capacitas.study.checks.checked import Checked
from capacitas.study.checks.results import CheckResults
from capacitas.study.given.results import check_of, is_later, results_of
from capacitas.study.given.tables import Given
from capacitas.study.options.asked import Asked
from capacitas.study.section import BRIEF, Results, Section


@dataclass(frozen=True, eq=False, repr=False)
class Report:
    """As `report` returns it. Jupyter shows its page."""

    _results: Results
    _title: str | None = None
    _names: Sequence[str] | None = None

    def __post_init__(self) -> None:
        self._results.chosen(self._names)  # A wrong name shows at once.

    @cached_property
    def html(self) -> str:
        """A page that stands alone."""
        return report_bytes(self._results, self._title, self._names).decode()

    @property
    def sections(self) -> dict[str, Section]:
        """By name. Each has its ``title``, ``sentences``, ``table`` and ``figure``."""
        sections = [*self._results.at(BRIEF), *self._results.chosen(self._names)]
        return {section.name: section for section in sections}

    def save(self, path: PathLike) -> None:
        """Write the page.

        Parameters
        ----------
        path : str or Path
        """
        write_file(path, self.html.encode())

    def __repr__(self) -> str:
        return f"<Report of {len(self.html) / 1e6:.1f} MB: write it with .save('report.html')>"

    def _repr_html_(self) -> str | None:
        look = 'sandbox="allow-scripts" width="760" height="700" style="border: 0"'
        return f'<iframe {look} srcdoc="{escape(self.html)}"></iframe>'


def report(
    model: Any,
    X: Data,
    y: Data,
    *,
    sample_weight: Data = None,
    groups: Data = None,
    sets: Data = None,
    time: Data = None,
    people: Data = None,
    refits: Bootstrap | None = None,
    title: str | None = None,
    sections: Sequence[str] | None = None,
    themes: Mapping[str, Sequence[str]] | None = None,
    top: int | None = None,
    letters: bool = False,
    money: str | None = None,
    scenarios: Mapping[str, Data] | None = None,
    progress: Progress | bool = False,
) -> Report:
    """The app's report, with held-out accuracy. If the model is not fitted, a copy is.

    Parameters
    ----------
    model, X, y, sample_weight, groups, sets, time, people : as in `audit`
        For a fitted model and rows other than its own, the report is that of `check`.
    refits : Bootstrap or None
        For options: adds intervals and rank ranges.
    title : str or None
    sections : list of str, or None
        Those that follow the first page; by default the usual ones.
    themes : mapping from a name to criteria, or None
        For options: in place of the ranker's own.
    top, letters : int or None, and bool
        How many of the first places matter, and for a panel whether letters stand for the judges.
    money, scenarios : str or None, and a mapping from a name to a DataFrame or None
        For choices: the criterion in which worth is told, and products to simulate, by their index.
    progress : as in `evaluate`

    Returns
    -------
    Report
    """
    given = Given(model, X, y, sample_weight, groups, sets, time, people)
    if is_later(given):
        return Report(check_of(given), title, sections)
    asked = Asked.of(top=top, letters=letters, money=money)
    results = results_of(given, refits, themes or {}, asked, scenarios or {}, with_bar(progress))
    return Report(results, title, sections)


@dataclass(frozen=True, eq=False, repr=False)
class Check(Shown, Report):
    """A fitted model on later rows, as `check` returns it. It is true if the model holds."""

    _results: CheckResults

    @property
    def _checked(self) -> Checked:
        return self._results.checked

    @property
    def verdict(self) -> str:
        """One of "holds"; "renew", if only the chances are off; and "refit"."""
        return self._checked.judged.verdict

    @property
    def holds(self) -> bool:
        """Whether nothing needs doing."""
        return self.verdict == "holds"

    @property
    def finding(self) -> str:
        """The verdict in words, with its reason."""
        return str(self._checked.judged.findings[0])

    @property
    def findings(self) -> pd.DataFrame:
        """That and all else that was found, as `audit` gives it."""
        return findings_table(self._results.findings)

    @property
    def accuracy(self) -> pd.Series:
        """The ``c_index``, its standard ``error``, and the one ``expected``; NaN without y."""
        return pd.Series(self._checked.judged.accuracy._asdict())

    @property
    def chances(self) -> pd.DataFrame | None:
        """Shares as ``predicted`` and ``counted``, and whether they are ``off``; None without y."""
        judged = self._checked.judged
        return None if judged.outcomes is None else judged.chances.drop(columns="z")

    @property
    def shifts(self) -> pd.DataFrame:
        """A row a column: then and now, the ``effect`` on results, and if it has ``shifted``."""
        return self._checked.judged.shifts.copy()

    @property
    def periods(self) -> pd.DataFrame | None:
        """As `groups`, by time; None without one."""
        return self._checked.periods

    @property
    def groups(self) -> pd.DataFrame | None:
        """A row a value of ``by``: accepted, predicted, counted and C-index, with intervals."""
        return self._checked.groups

    @property
    def figures(self) -> dict[str, go.Figure]:
        """By title."""
        return {section.title: section.figure for section in self._results.chosen()}

    def renewed(self) -> Any:
        """A copy of the ranker with the same ranking, whose chances hold on these rows.

        Returns
        -------
        ChoquetRanker, LabelRanker or CalibratedLabelRanker
        """
        if isinstance(model := self._checked.renewed(), ChoquetModel):
            return ranker_holding(model)
        return as_estimator(model)

    def _display(self) -> tuple[str, list[pd.DataFrame]]:
        return self.finding, [section.printed() for section in self._results.chosen()]

    def __bool__(self) -> bool:
        return self.holds

    __repr__ = Shown.__str__


def check(
    ranker: Any,
    X: Data,
    y: Data = None,
    by: Data = None,
    *,
    sample_weight: Data = None,
    sets: Data = None,
    time: Data = None,
) -> Check:
    """Whether a fitted model still holds on later rows. It is measured as it is, never refitted.

    Parameters
    ----------
    ranker : a fitted model of either job
    X : DataFrame or array, (rows, columns)
        It may have more columns than the model uses.
    y : as in its ``fit``, or None
        Without it, only the shift of the rows is judged.
    by : the name of a column of X; array, (rows,); or None
        Results are also given for each of its values.
    sample_weight, sets, time : as in `ChoquetRanker.fit`
        By default, sets and time are the columns of X that had those roles in the fit.

    Returns
    -------
    Check

    Examples
    --------
    >>> import numpy as np
    >>> from capacitas import ChoquetRanker, check
    >>> X = np.random.default_rng(0).normal(size=(900, 3))
    >>> ranker = ChoquetRanker().fit(X[:600, :2], X[:600].sum(axis=1) > 0)
    >>> [check(ranker, X[600:, :2], X[600:].sum(axis=1) > cut).verdict for cut in (0, 1)]
    ['holds', 'renew']
    """
    return Check(check_of(Given(ranker, X, y, sample_weight, None, sets, time), by))
