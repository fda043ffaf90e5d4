import gc
import math
import os

import pytest

# The tests fill the cores already, and threads that wait on each other would only slow them.
for pool in ("OMP", "OPENBLAS"):
    os.environ.setdefault(f"{pool}_NUM_THREADS", "1")


def pytest_collection_finish():
    gc.freeze()  # Collections need not walk through the imported libraries again and again.


@pytest.fixture
def uncalibrated(request, monkeypatch):
    """For tests that ask nothing of the chances, and would spend most of their time on the refits
    that calibrate them. As with too few rows, a model keeps the link of its own scores.
    """
    if not request.node.get_closest_marker("calibrated"):
        monkeypatch.setattr("capacitas.choquet.calibration._LEAST_ROWS", math.inf)
