"""Making a model the current one: by fitting it in the background, or from a file."""

import time

from capacitas import ChoquetRanker
from capacitas.base.errors import blame, collect_warnings, faults_as_warnings
from capacitas.base.progress import Progress, part
from capacitas.evaluation.comparison import compare
from capacitas.evaluation.held_out import evaluate
from capacitas.evaluation.label_comparison import compare_learners, missing_label_experiment
from capacitas.export.findings import settings_summary
from capacitas.export.label_results import BASELINE
from capacitas.export.models import model_from_bytes
from capacitas.label_ranking.learners.catalogue import LEARNERS, name_of
from pages.components.state import ComparisonRun, Fit, LabelFit, Workspace

_REMEMBERED_FITS = 8
# Seconds in which the page can draw a new model before work takes the interpreter again.
_TIME_TO_DRAW = 0.6


def start_fit(space: Workspace) -> None:
    """Fit a Choquet ranker. It is shown as soon as it exists; its accuracy follows."""
    description, settings = space.description, space.settings
    assert description is not None

    def work(progress: Progress) -> None:
        problem = description.problem
        with collect_warnings() as warnings:
            model = description.fit(description.ranker(settings), part(progress, 0, 0.2))
            progress(0.2, "Measuring accuracy on held-out rows")
            fit = Fit(model, description.table.source, description, settings, warnings)
            _adopt(space, fit)
            time.sleep(_TIME_TO_DRAW)
            with faults_as_warnings():
                fit.evaluation = evaluate(model, problem, part(progress, 0.2, 1))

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
        names = wanted if features.shape[1] else ()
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
            fit = LabelFit(models, description.table.source, description, wanted, warnings)
            space.label_fit = fit
            time.sleep(_TIME_TO_DRAW)
            with faults_as_warnings():
                report = part(progress, 0.2, 1)
                fit.comparison = compare_learners(
                    fit.models, features, description.preferences, progress=report
                )

    space.start(work)


def start_experiment(space: Workspace, fit: LabelFit) -> None:
    """Measure a fit's learners again with ever more training labels deleted."""
    description = fit.description
    assert description is not None

    def work(progress: Progress) -> None:
        learners = {LEARNERS[name].title: model for name, model in fit.models.items()}
        data = description.problem.features, description.preferences
        fit.experiment = missing_label_experiment(learners, *data, progress=progress)

    space.start(work)


def open_model(space: Workspace, name: str, content: bytes) -> None:
    """Use a saved model, and turn to its task. A bad file raises `InputError`, changing nothing."""
    with blame(name):
        model = model_from_bytes(content)
    space.stop()
    if isinstance(model, ChoquetRanker):
        space.task = "options"
        _adopt(space, Fit(model, name))
    else:
        space.task, space.label_fit = "labels", LabelFit({name_of(model): model}, name)


def _adopt(space: Workspace, fit: Fit) -> None:
    number = 1 + int(next(iter(space.capacities), "0.").split(".")[0])
    title = f"{number}. {fit.source}: {settings_summary(fit.model)}"
    earlier = list(space.capacities.items())[: _REMEMBERED_FITS - 1]
    space.capacities = {title: fit.model.capacity_, **dict(earlier)}
    space.fit = fit
