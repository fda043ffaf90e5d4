import gc
import math
import os

import pytest

# The tests fill the cores already, and threads that wait on each other would only slow them.
for pool in ("OMP", "OPENBLAS"):
    os.environ.setdefault(f"{pool}_NUM_THREADS", "1")


def pytest_collection_finish():
    gc.freeze()  # Collections need not walk through the imported libraries again and again.
    gc.set_threshold(20_000)


@pytest.fixture
def uncalibrated(request, monkeypatch):
    """For tests that ask nothing of the chances, and would spend most of their time on the refits
    that calibrate them. As with too few rows, a model keeps the link of its own scores.
    """
    if not request.node.get_closest_marker("calibrated"):
        monkeypatch.setattr("capacitas.choquet.links.calibration._LEAST_ROWS", math.inf)
        monkeypatch.setattr("capacitas.label_ranking.learners.base.LEAST_ANSWERS", math.inf)


@pytest.fixture(scope="session")
def fold_results():
    return {}


@pytest.fixture
def shared_folds(uncalibrated, fold_results, monkeypatch):
    """For tests of pages and studies, which fit a few tables again and again: a held-out fold of
    the very same rows and settings is fitted once.
    """
    import joblib

    from capacitas.choquet.links import calibration
    from capacitas.study.labels import held_out as of_labels
    from capacitas.study.options import held_out as of_options

    def remembered(fit):
        def once(*arguments):
            key = joblib.hash((vars(calibration)["_LEAST_ROWS"], arguments[:-1]))
            if key not in fold_results:
                fold_results[key] = fit(*arguments)
            return fold_results[key]

        return once

    for module, name in ((of_options, "fit_model"), (of_labels, "_forecast")):
        monkeypatch.setattr(module, name, remembered(getattr(module, name)))
