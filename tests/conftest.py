import gc
import os

import pytest

# The tests fill the cores already, and threads that wait on each other would only slow them.
for pool in ("OMP", "OPENBLAS"):
    os.environ.setdefault(f"{pool}_NUM_THREADS", "1")


def pytest_collection_finish():
    gc.freeze()  # Collections need not walk through the imported libraries again and again.


@pytest.fixture
def two_calibration_folds(monkeypatch):
    """For tests of pages and studies, which would spend most of their time on these refits."""
    monkeypatch.setattr("capacitas.choquet.calibration._FOLDS", 2)
    monkeypatch.setattr("capacitas.choquet.calibration._FEWER_FOLDS", 2)
