"""`check`."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Any

import pandas as pd
import plotly.graph_objects as go
from sklearn.utils.validation import check_is_fitted

from capacitas._util.arrays import Data
from capacitas._util.display import Shown
from capacitas._util.errors import Finding, InputError, collect_warnings, warn_again
from capacitas._util.files import PathLike, write_file
from capacitas.choquet.estimators.ranker import ChoquetRanker
from capacitas.choquet.fitted.model import ChoquetModel
from capacitas.formats.report import report_bytes
from capacitas.label_ranking.calibrated import as_estimator, as_preferences
from capacitas.label_ranking.label_sets import SET_PREFIX, has_split
from capacitas.label_ranking.learned import model_of
from capacitas.label_ranking.learners.base import LabelRanker
from capacitas.label_ranking.preferences import Preferences, in_label_order
from capacitas.notebook.tables import Given, ranker_in
from capacitas.study.checks.checked import Checked, is_fitted_table
from capacitas.study.checks.results import CheckResults
from capacitas.values.frames import as_frame, as_series


@dataclass(frozen=True, eq=False, repr=False)
class Check(Shown):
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

    @property
    def html(self) -> str:
        """The report: a page that stands alone."""
        return report_bytes(self._results).decode()

    def save(self, path: PathLike) -> None:
        """Write the report.

        Parameters
        ----------
        path : str or Path
        """
        write_file(path, self.html.encode())

    def renewed(self) -> Any:
        """A copy of the ranker with the same ranking, whose chances hold on these rows.

        Returns
        -------
        ChoquetRanker, LabelRanker or CalibratedLabelRanker
        """
        if isinstance(model := self._checked.renewed(), ChoquetModel):
            return ChoquetRanker.holding(model)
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
    return Check(_results(ranker, X, y, by, sample_weight, sets, time))


def _results(
    ranker: Any, X: Data, y: Data, by: Data, sample_weight: Data, sets: Data, time: Data
) -> CheckResults:
    check_is_fitted(own := ranker_in(ranker))
    model = own if isinstance(own, LabelRanker) else own.fitted
    with collect_warnings() as warnings:
        found = Checked(model, as_frame(X))
        if isinstance(model, LabelRanker):
            found = replace(found, truth=_rankings(model, y, sample_weight, len(found.rows)))
        else:
            found = _of_options(found, model, y, sample_weight, sets, time)
        found = replace(found, rows=_in_its_terms(found, X))
        split = found.column(by, must=True) if isinstance(by, str) else _series(by, "group")
        _ = (found := found.split_by(split)).judged
    warn_again(warnings)
    return CheckResults(found, warnings)


def findings_table(findings: Iterable[Finding]) -> pd.DataFrame:
    """As `audit` gives them."""
    rows = [(one.column, str(one), one.code, one.cure and one.cure.label) for one in findings]
    return pd.DataFrame(rows, columns=["column", "finding", "code", "cure"], dtype="str")


def on_other_rows(given: Given) -> CheckResults | None:
    """The check of a fitted model, if these are not the rows that it was fitted on."""
    ranker = given.ranker
    known = model_of(ranker) if hasattr(ranker, "labels_") else getattr(ranker, "fitted", None)
    if known is None or getattr(known, "is_given", False):
        return None
    with collect_warnings():
        if is_fitted_table(known, known.columns_of(given.X, "the model")):
            return None
    time = None if given.time is False else given.time
    arguments = {"sample_weight": given.sample_weight, "sets": given.sets, "time": time}
    return _results(given.model, given.X, given.y, None, **arguments)


def _in_its_terms(found: Checked, X: Data) -> pd.DataFrame:
    """The model's columns as it reads them, beside the others."""
    own = found.known.columns_of(X)
    rows = found.rows.assign(**{name: own[name] for name in own.columns})
    rows.attrs = own.attrs
    return rows


def _of_options(
    found: Checked, model: ChoquetModel, y: Data, weights: Data, sets: Data, time: Data
) -> Checked:
    schema, truth = model.table_schema, _series(y, "grade")
    if truth is not None and schema and schema.target:
        truth = schema.target.read(truth, {})
    return replace(
        found,
        truth=truth,
        sets=model.outcome.given_sets(sets, found.rows),
        weights=_series(weights, "weight"),
        times=found.column(schema.time if schema else None)
        if time is None
        else _series(time, "time"),
    )


def _rankings(model: LabelRanker, y: Data, weights: Data, rows: int) -> Preferences | None:
    if y is None:
        return None
    if has_split(model.labels_):
        known = as_preferences(in_label_order(y, model.labels_[:-1], SET_PREFIX), weights)
    else:
        known = Preferences.from_positions(
            in_label_order(y, model.labels_), model.unranked, weights
        )
    if known.wins.shape[:2] != (rows, len(model.labels_)):
        raise InputError("y must have a row for each row of X, and a column for each label.")
    return replace(known, labels=tuple(model.labels_))


def _series(values: Data, name: str) -> pd.Series | None:
    return None if values is None else as_series(values, name=name)
