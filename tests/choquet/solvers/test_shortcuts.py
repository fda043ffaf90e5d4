"""Each way of saving time or memory must find what the plain way finds."""

import numpy as np
import pytest

from capacitas import ChoquetRanker
from capacitas.capacity.subsets import StreamedFeatures, Subsets
from capacitas.choquet import design
from capacitas.choquet.solvers import dense_qp
from capacitas.choquet.solvers.newton import Newton
from capacitas.choquet.solvers.pair_oracle import PairOracle
from tests.helpers import graded_options, minimum_features

pytestmark = pytest.mark.filterwarnings("ignore::capacitas.DataWarning")


@pytest.mark.parametrize(
    ("data", "settings"),
    [
        ({}, {}),
        ({"grades": 1_000}, {"k": 3}),
        ({"n": 12}, {"knowledge": ["c0 matters as much as c1", "c2 and c3 are redundant"]}),
        ({"noise": 0}, {"C": 1e6}),
    ],
)
def test_newton_steps_reach_the_same_optimum(data, settings, monkeypatch):
    X, y = graded_options(0, **{"rows": 2_000, "n": 5} | data)
    ranker = ChoquetRanker(**{"C": 1e4, "tol": 1e-5} | settings).fit(X, y)
    quick, cuts = ranker.objective_, ranker.n_iter_
    assert ranker.gap_ <= 1e-5
    assert ranker.capacity_.is_monotone(1e-12)
    monkeypatch.setattr(design, "pays", lambda rows, dimension: False)
    assert ranker.fit(X, y).objective_ == pytest.approx(quick, rel=2e-5)
    assert "noise" in data or cuts < ranker.n_iter_ / 2


def test_the_curvature_is_the_change_of_the_cuts_slope():
    X, y = graded_options(0, rows=5_000, noise=0.1)
    features, w = minimum_features(X, 2).T, np.full(6, 1.5)
    oracle = PairOracle(features, y)
    slopes = [(oracle(w - step).slope - oracle(w + step).slope) / 0.2 for step in 0.1 * np.eye(6)]
    curvature = Newton(features, y, None)._curvature(w)
    assert np.linalg.norm(curvature - slopes) < 0.1 * np.linalg.norm(slopes)


def test_streamed_features_multiply_like_the_whole_table():
    rng = np.random.default_rng(0)
    subsets = Subsets(
        6, [(0, 1), (0, 2), (0, 4), (3, 4), (0, 1, 2), (1, 2, 3), (1, 2, 4), (1, 3, 4, 5)]
    )
    X, w, by_row = rng.random((20_000, 6)), rng.normal(size=14), rng.normal(size=20_000)
    whole, streamed = (
        np.array([X[:, s].min(axis=1) for s in subsets.sets]),
        StreamedFeatures(subsets, X),
    )
    np.testing.assert_allclose(w @ streamed, w @ whole, atol=1e-12)
    np.testing.assert_allclose(streamed @ by_row, whole @ by_row)
    assert (streamed[:, ::7] == whole[:, ::7]).all()


@pytest.mark.parametrize("C", [1e3, 1e6])
def test_block_pivoting_and_streaming_reach_the_same_optimum(C, monkeypatch):
    X, y = graded_options(0, rows=80, n=7)
    ranker = ChoquetRanker(k=7, C=C, tol=1e-4)
    plain = ranker.fit(X, y).objective_
    monkeypatch.setattr(dense_qp, "_MANY_ROWS", 5)
    monkeypatch.setattr(design, "_MOST_KEPT_CELLS", 0)
    assert ranker.fit(X, y).objective_ == pytest.approx(plain, rel=2e-4)
    assert ranker.gap_ <= 1e-4
