"""Making a model the current one: by fitting it in the background, or from a file."""

import time

from capacitas import InputError
from capacitas.base.errors import blame, collect_warnings
from capacitas.base.progress import Progress, part
from capacitas.evaluation.held_out import evaluate
from capacitas.export.findings import settings_summary
from capacitas.export.models import model_from_bytes
from pages.components.state import Fit, Workspace

_REMEMBERED_FITS = 8
# Seconds in which the page can draw a new model before work takes the interpreter again.
_TIME_TO_DRAW = 0.6


def start_fit(space: Workspace) -> None:
    """Fit the current data. The model is shown as soon as it exists; its accuracy follows."""
    description, settings = space.description, space.settings
    assert description is not None

    def work(progress: Progress) -> None:
        problem = description.problem
        with collect_warnings() as warnings:
            model = description.ranker(settings)
            model.fit(problem.options, problem.grades, progress=part(progress, 0, 0.2))
            progress(0.2, "Measuring accuracy on held-out rows")
            fit = Fit(model, description.table.source, description, settings, warnings)
            _adopt(space, fit)
            time.sleep(_TIME_TO_DRAW)
            try:
                fit.evaluation = evaluate(model, problem, part(progress, 0.2, 1))
            except InputError as error:
                warnings.append(str(error))

    space.start(work)


def open_model(space: Workspace, name: str, content: bytes) -> None:
    """Use a saved model. A bad file raises `InputError`, and changes nothing."""
    with blame(name):
        model = model_from_bytes(content)
    space.stop()
    _adopt(space, Fit(model, name))


def _adopt(space: Workspace, fit: Fit) -> None:
    number = 1 + int(next(iter(space.capacities), "0.").split(".")[0])
    title = f"{number}. {fit.source}: {settings_summary(fit.model)}"
    earlier = list(space.capacities.items())[: _REMEMBERED_FITS - 1]
    space.capacities = {title: fit.model.capacity_, **dict(earlier)}
    space.fit = fit
