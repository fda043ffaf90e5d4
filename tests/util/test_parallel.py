import joblib
import pytest

from capacitas import ChoquetRanker, bootstrap
from tests.helpers import graded_options


@pytest.mark.parametrize("backend", ["multiprocessing", "threading"])
def test_every_backend_gives_the_result_of_one_worker(backend):
    X, y = graded_options(0, rows=40)
    alone = ChoquetRanker.classic().fit(X, y)
    with joblib.parallel_config(backend=backend):
        shared = ChoquetRanker.classic(n_jobs=2).fit(X, y)
        refits = bootstrap(shared, X, y, refits=12, n_jobs=2).capacities
    assert shared.capacity_ == alone.capacity_
    assert refits == bootstrap(alone, X, y, refits=12, n_jobs=1).capacities
