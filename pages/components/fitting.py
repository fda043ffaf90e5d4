"""Making a model the current one: by fitting it in the background, or from a file."""

import time

from capacitas._util.errors import blame, collect_warnings
from capacitas._util.progress import Progress, part
from capacitas.formats.exports import open_saved
from capacitas.study.labels.analysis import LabelAnalysis
from capacitas.study.options.analysis import Analysis, Compared
from capacitas.study.options.findings import settings_summary
from pages.components.state import Workspace

_REMEMBERED_FITS = 8
# Seconds in which the page can draw a new model before work takes the interpreter again.
_TIME_TO_DRAW = 0.6
_MEASURING = "Measuring accuracy on held-out rows"


def start_fit(space: Workspace) -> None:
    """Fit a Choquet ranker. It is shown as soon as it exists; its accuracy follows.

    With nothing to learn from, a capacity that was opened is used as it is.
    """
    description, settings = space.description, space.settings
    assert description is not None
    given = None if description.graded or description.judgements else space.given

    def work(progress: Progress) -> None:
        fit = Analysis.fit(description, settings, part(progress, 0, 0.2), given=given)
        progress(0.2, _MEASURING)
        _adopt(space, fit)
        time.sleep(_TIME_TO_DRAW)
        fit.measure(part(progress, 0.2, 1))

    space.start(work)


def start_label_fit(space: Workspace) -> None:
    """As `start_fit`, for the chosen label rankers and their baselines."""
    description = space.rankings
    assert description is not None
    learners = space.learners if description.problem.features.shape[1] else ()

    def work(progress: Progress) -> None:
        fit = LabelAnalysis.fit(description, learners, part(progress, 0, 0.2))
        progress(0.2, _MEASURING)
        space.label_fit = fit
        time.sleep(_TIME_TO_DRAW)
        fit.measure(part(progress, 0.2, 1))

    space.start(work)


def start_comparison(space: Workspace, splits: int, max_k: int) -> None:
    """Compare the methods on the current data, and add the result to those of other tables."""
    description, settings, edition = space.description, space.settings, space.edition
    assert description is not None

    def work(progress: Progress) -> None:
        run = Compared.run(description, settings, progress, splits=splits, max_k=max_k)
        progress(1, "Done")
        space.comparisons = {**space.comparisons, description.table.source: (edition, run)}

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
            space.rankings = saved.description
            space.learners = saved.learners if saved.model.n_features_in_ else space.learners
        return saved
    space.task = "options"
    if saved.description is not None and saved.settings is not None:
        space.description, space.settings = saved.description, saved.settings
        space.groups = dict(saved.groups)
        if saved.compared is not None:
            space.comparisons[saved.source] = space.edition, saved.compared
    space.given = saved.model.capacity_ if saved.is_given else saved.model.reference or space.given
    _adopt(space, saved)
    return saved


def _adopt(space: Workspace, fit: Analysis) -> None:
    number = 1 + int(next(iter(space.capacities), "0.").split(".")[0])
    title = f"{number}. {fit.source}: {settings_summary(fit.model)}"
    earlier = list(space.capacities.items())[: _REMEMBERED_FITS - 1]
    space.capacities = {title: fit.model.capacity_, **dict(earlier)}
    space.fit = fit
