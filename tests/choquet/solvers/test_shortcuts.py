"""Each way of saving time or memory must find what the plain way finds."""

import numpy as np
import pytest

from capacitas import ChoquetRanker
from capacitas.capacity.subsets import StreamedFeatures, Subsets
from capacitas.choquet.data.oracles import PairOracle
from capacitas.choquet.solvers import cutting_plane, dense_qp, protocol
from capacitas.choquet.solvers.newton import Newton
from tests.helpers import graded_options, minimum_features

pytestmark = [
    pytest.mark.filterwarnings("ignore::capacitas.DataWarning"),
    pytest.mark.usefixtures("uncalibrated"),
]


def spy(monkeypatch, owner, name):
    """The results of each call from now on."""
    real, results = getattr(owner, name), []
    monkeypatch.setattr(owner, name, lambda *a: results.append(real(*a)) or results[-1])
    return results


def with_and_without_newton(monkeypatch, data, settings):
    X, y = graded_options(0, **{"rows": 2_000, "n": 5} | data)
    steps, ranker = (
        spy(monkeypatch, Newton, "__call__"),
        ChoquetRanker.classic(**{"C": 1e4, "tol": 1e-5} | settings),
    )
    quick = ranker.fit(X, y).fitted
    assert any(step is not None for step in steps)
    assert quick.training.gap <= 1e-5
    assert quick.capacity.is_monotone(1e-12)
    steps.clear()
    monkeypatch.setattr(cutting_plane, "is_worthwhile", lambda rows, dimension: False)
    assert ranker.fit(X, y).objective_ == pytest.approx(quick.training.objective, rel=2e-5)
    assert not steps
    return len(quick.training.objectives), ranker.n_iter_


@pytest.mark.parametrize(
    ("data", "settings"),
    [
        ({}, {}),
        ({"grades": 1_000}, {"k": 3}),
        ({"n": 12}, {"knowledge": ["c0 matters as much as c1", "c2 and c3 are redundant"]}),
    ],
)
def test_newton_steps_reach_the_same_optimum_in_half_the_cuts(data, settings, monkeypatch):
    quick, slow = with_and_without_newton(monkeypatch, data, settings)
    assert quick < slow / 2


def test_on_separable_data_failing_newton_steps_cost_at_most_their_tries(monkeypatch):
    quick, slow = with_and_without_newton(monkeypatch, {"noise": 0}, {"C": 1e6})
    assert quick <= slow + 25


def test_the_curvature_is_the_change_of_the_cuts_slope():
    X, y = graded_options(0, rows=5_000, noise=0.1)
    features, w = minimum_features(X, 2).T, np.full(6, 1.5)
    oracle = PairOracle(features, y)
    slopes = [(oracle(w - step).slope - oracle(w + step).slope) / 0.2 for step in 0.1 * np.eye(6)]
    curvature = Newton(features, y, None).curvature(w)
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
    ranker = ChoquetRanker.classic(k=7, C=C, tol=1e-4)
    plain = ranker.fit(X, y).objective_
    monkeypatch.setattr(dense_qp, "_MANY_ROWS", 5)
    monkeypatch.setattr(protocol, "_MOST_KEPT_CELLS", 0)
    pivoted, streamed = (
        spy(monkeypatch, dense_qp, "_by_blocks"),
        spy(monkeypatch, StreamedFeatures, "__matmul__"),
    )
    assert ranker.fit(X, y).objective_ == pytest.approx(plain, rel=2e-4)
    assert ranker.gap_ <= 1e-4
    assert any(found is not None for found in pivoted)
    assert len(streamed) >= ranker.n_iter_
