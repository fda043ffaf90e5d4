"""The results of a survey, worked out once."""

from capacitas.study.labels.fits import LabelFit
from capacitas.study.labels.results import LabelResults
from pages.components.state import workspace


def results_of(fit: LabelFit | None = None) -> LabelResults:
    """Of this fit; or without one, of the answers as they are read now."""
    fresh = workspace().labels.results(fit)
    inputs = fresh.description, fresh.fit, fresh.learner
    return workspace().cached("label_results", inputs, lambda: fresh)
