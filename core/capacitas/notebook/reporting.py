"""`report`."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from html import escape
from typing import Any

from sklearn.base import clone

from capacitas._util.arrays import Data
from capacitas._util.errors import InputError, collect_warnings, faults_as_warnings, warn_again
from capacitas._util.files import PathLike, write_file
from capacitas._util.progress import Progress, part, with_bar
from capacitas._util.validation import seed_of
from capacitas.choquet.analysis.bootstrap import Bootstrap
from capacitas.formats.report import report_bytes
from capacitas.label_ranking.learners.base import fit_checked
from capacitas.label_ranking.learners.catalogue import name_of
from capacitas.notebook.checking import on_other_rows
from capacitas.notebook.measuring import label_accuracy, option_accuracy
from capacitas.notebook.tables import SOURCE, Given
from capacitas.study.labels.results import LabelResults
from capacitas.study.labels.study import LabelFit, LabelSettings
from capacitas.study.options.fits import OptionFit
from capacitas.study.options.results import OptionResults
from capacitas.study.section import BRIEF, Results, Section
from capacitas.values.names import find_column


@dataclass(frozen=True, eq=False, repr=False)
class Report:
    """As `report` returns it. ``html`` is a page that stands alone, and Jupyter shows it.

    ``sections`` has each by name, with its ``title``, ``sentences``, ``table`` and ``figure``.
    """

    html: str
    sections: dict[str, Section]

    def save(self, path: PathLike) -> None:
        """Write the page.

        Parameters
        ----------
        path : str or Path
        """
        write_file(path, self.html.encode())

    def __repr__(self) -> str:
        return f"<Report of {len(self.html) / 1e6:.1f} MB: write it with .save('report.html')>"

    def _repr_html_(self) -> str:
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
    refits: Bootstrap | None = None,
    title: str | None = None,
    sections: Sequence[str] | None = None,
    themes: Mapping[str, Sequence[str]] | None = None,
    progress: Progress | bool = False,
) -> Report:
    """The app's report, with held-out accuracy. If the model is not fitted, a copy is.

    Parameters
    ----------
    model, X, y, sample_weight, groups, sets, time : as in `audit`
        For a fitted model and rows other than its own, the report is that of `check`.
    refits : Bootstrap or None
        For options: adds intervals and rank ranges.
    title : str or None
    sections : list of str, or None
        Those that follow the first page; by default the usual ones.
    themes : mapping from a name to criteria, or None
        For options: groups of criteria, each of which gets an importance and a sub-score.
    progress : as in `evaluate`

    Returns
    -------
    Report
    """
    given = Given(model, X, y, sample_weight, groups, sets, time)
    if (later := on_other_rows(given)) is not None:
        return _of(later, title, sections)
    if not given.is_of_labels:
        fit = _of_options(given, refits, with_bar(progress))
        names = fit.model.inputs
        groups = {names[find_column(n, names)]: t for t, own in (themes or {}).items() for n in own}
        return _of(OptionResults(fit, groups), title, sections)
    if refits is not None:
        raise InputError("A survey's report has its intervals already. Drop refits.")
    return _of(_of_labels(given, with_bar(progress)), title, sections)


def _of(results: Results, title: str | None, names: Sequence[str] | None) -> Report:
    sections = [*results.at(BRIEF), *results.chosen(names)]
    return Report(report_bytes(results, title, names).decode(), {own.name: own for own in sections})


def _of_options(given: Given, refits: Bootstrap | None, progress: Progress) -> OptionFit:
    described, evaluation = given.options(), None
    with collect_warnings() as warnings:
        warn_again(given.guesses())
        is_fitted = hasattr(given.ranker, "capacity_")
        model = given.ranker.fitted if is_fitted else given.guessed.fit(part(progress, 0, 0.2))
        if not model.is_given:
            with faults_as_warnings():
                evaluation = option_accuracy(given, model.params, part(progress, 0.2, 1))
    warn_again(warnings)
    model = model.model_copy(update={"named": True, "name_column": described.name_column})
    if model.choice and (sets := described.problem.sets) is not None:
        model = model.changed(choice=model.choice.changed(columns=tuple(sets.columns)))
    return OptionFit(
        source=SOURCE,
        description=described,
        settings=model.params,
        warnings=tuple(warnings),
        model=model,
        evaluation=evaluation,
        refits=refits,
    )


def _of_labels(given: Given, progress: Progress) -> LabelResults:
    described, ranker, accuracy = given.labels(), given.ranker, None
    with collect_warnings() as warnings:
        warn_again(given.guesses())
        if not hasattr(ranker, "labels_"):
            features = described.problem.features
            ranker = fit_checked(
                clone(ranker), features, described.preferences, part(progress, 0, 0.2)
            )
        with faults_as_warnings():
            accuracy = label_accuracy(given, (), part(progress, 0.2, 1))
    warn_again(warnings)
    fit = LabelFit(
        source=SOURCE,
        description=described,
        settings=LabelSettings(seed=seed_of(getattr(ranker, "random_state", 0))),
        warnings=tuple(warnings),
        models={name_of(ranker): ranker},
        comparison=accuracy,
    )
    return LabelResults(described, fit, name_of(ranker))
