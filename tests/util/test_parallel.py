import joblib
import numpy as np
import pytest

from capacitas import ChoquetRanker, InputError, bootstrap, label_ranking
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


@pytest.mark.parametrize("n_jobs", [0, np.int64(0), 0.5, "all"])
def test_no_workers_is_named_wherever_workers_are_taken(n_jobs):
    X, y = graded_options(0, rows=40)
    ranks = np.asarray(X).argsort(axis=1).argsort(axis=1) + 1
    fitted = ChoquetRanker.classic(k=1, C=1).fit(X, y)
    learners = label_ranking.AutoLabelRanker, label_ranking.PairwiseRanker
    for call in (
        lambda: ChoquetRanker(n_jobs=n_jobs).fit(X, y),
        lambda: ChoquetRanker.classic(k=1, C=1, n_jobs=n_jobs).fit(X, y),
        lambda: ChoquetRanker(n_jobs=n_jobs).fit_preferences(X, [(0, 1)]),
        lambda: bootstrap(fitted, X, y, refits=10, n_jobs=n_jobs),
        *(lambda kind=kind: kind(n_jobs=n_jobs).fit(X, ranks) for kind in learners),
    ):
        with pytest.raises(InputError, match=r"n_jobs is .*Use 1 or more, or -1"):
            call()
