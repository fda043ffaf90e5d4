"""Making a model the current one: by fitting it in the background, or from a file."""

import time

from capacitas.base.errors import blame, collect_warnings, faults_as_warnings
from capacitas.base.progress import Progress, part
from capacitas.evaluation.comparison import compare
from capacitas.evaluation.label_comparison import compare_learners, missing_label_experiment
from capacitas.export.analysis import Analysis
from capacitas.export.findings import settings_summary
from capacitas.export.formats import open_saved
from capacitas.export.label_analysis import LabelAnalysis
from capacitas.export.label_results import BASELINE
from capacitas.label_ranking.learners.catalogue import LEARNERS
from pages.components.jobs import all_cores
from pages.components.state import ComparisonRun, Workspace

_REMEMBERED_FITS = 8
# Seconds in which the page can draw a new model before work takes the interpreter again.
_TIME_TO_DRAW = 0.6


def start_fit(space: Workspace) -> None:
    """Fit a Choquet ranker. It is shown as soon as it exists; its accuracy follows.

    With nothing to learn from, a capacity that was opened is used as it is.
    """
    description, settings = space.description, space.settings
    assert description is not None
    given = None if description.graded or description.judgements else space.given

    def work(progress: Progress) -> None:
        with collect_warnings() as warnings:
            if given is not None:
                model = description.ranker(settings).use_capacity(
                    given, description.options.options
                )
                progress(1, "Done")
                _adopt(
                    space,
                    Analysis(model, description.table.source, description, settings, warnings),
                )
                return
            model = description.fit(description.ranker(settings), part(progress, 0, 0.2))
            progress(0.2, "Measuring accuracy on held-out rows")
            fit = Analysis(model, description.table.source, description, settings, warnings)
            _adopt(space, fit)
            time.sleep(_TIME_TO_DRAW)
            with faults_as_warnings():
                fit.evaluation = description.evaluate(model, part(progress, 0.2, 1))

    space.start(work)


def start_bootstrap(space: Workspace, fit: Analysis) -> None:
    """Measure a fit's uncertainty on all cores."""

    def work(progress: Progress) -> None:
        with all_cores(progress), collect_warnings() as warnings:
            progress(0, "Refitting on resampled rows")
            fit.resample(progress)
        fit.warnings += warnings

    space.start(work)


def start_comparison(space: Workspace, splits: int, max_k: int) -> None:
    """Compare the methods on the current data, and add the result to those of other tables."""
    description, settings, edition = space.description, space.settings, space.edition
    assert description is not None

    def work(progress: Progress) -> None:
        with collect_warnings() as warnings:
            found = compare(
                description.ranker(settings),
                description.problem,
                splits=splits,
                max_k=max_k,
                progress=progress,
            )
        progress(1, "Done")
        run = ComparisonRun(found, edition, description.columns, settings, warnings)
        space.comparisons = {**space.comparisons, description.table.source: run}

    space.start(work)


def start_label_fit(space: Workspace) -> None:
    """Fit each chosen learner and the baseline to all rows, then compare them on folds."""
    description, wanted = space.rankings, space.learners
    assert description is not None

    def work(progress: Progress) -> None:
        features = description.problem.features
        names = (*description.baselines[1:], *wanted) if features.shape[1] else ()
        with collect_warnings() as warnings:
            models = {
                BASELINE: description.fit(description.learner(BASELINE), part(progress, 0, 0))
            }
            for i, name in enumerate(names):
                activity = f"Fitting: {LEARNERS[name].title}"
                report = part(progress, 0.2 * i / len(names), 0.2 * (i + 1) / len(names), activity)
                with faults_as_warnings():  # One learner's limit need not stop the others.
                    models[name] = description.fit(description.learner(name), report)
            progress(0.2, "Measuring on held-out rows")
            fit = LabelAnalysis(models, description.table.source, description, wanted, warnings)
            space.label_fit = fit
            time.sleep(_TIME_TO_DRAW)
            with faults_as_warnings():
                report = part(progress, 0.2, 1)
                fit.comparison = compare_learners(
                    fit.models, features, description.preferences, progress=report
                )

    space.start(work)


def start_experiment(space: Workspace, fit: LabelAnalysis) -> None:
    """Measure a fit's learners again with ever more training labels deleted."""
    description = fit.description
    assert description is not None

    def work(progress: Progress) -> None:
        learners = {LEARNERS[name].title: model for name, model in fit.models.items()}
        data = description.problem.features, description.preferences
        fit.experiment = missing_label_experiment(learners, *data, progress=progress)

    space.start(work)


def open_file(space: Workspace, name: str, content: bytes) -> Analysis | LabelAnalysis:
    """Use a saved analysis, model or capacity. A bad file raises `InputError`, changing nothing."""
    with blame(name), collect_warnings() as warnings:
        saved = open_saved(content, name)
    saved.warnings += warnings
    space.stop()
    if saved.description is not None:
        space.uploads.pop("data", None)
        space.use_table(saved.description.table)
        space.carried = None
    if isinstance(saved, LabelAnalysis):
        space.task, space.label_fit = "labels", saved
        if saved.description is not None:
            space.rankings, space.learners = saved.description, saved.learners
        return saved
    space.task = "options"
    if saved.description is not None and saved.settings is not None:
        space.description, space.settings = saved.description, saved.settings
        space.groups = dict(saved.groups)
    space.given = saved.model.capacity_ if saved.is_given else saved.model.reference or space.given
    _adopt(space, saved)
    return saved


def _adopt(space: Workspace, fit: Analysis) -> None:
    number = 1 + int(next(iter(space.capacities), "0.").split(".")[0])
    title = f"{number}. {fit.source}: {settings_summary(fit.model)}"
    earlier = list(space.capacities.items())[: _REMEMBERED_FITS - 1]
    space.capacities = {title: fit.model.capacity_, **dict(earlier)}
    space.fit = fit
