"""Each way of saving time or memory must find what the plain way finds."""

import cvxpy as cp
import numpy as np
import pytest

from capacitas._util.progress import silent
from capacitas.capacity.conflicts import cone_of
from capacitas.capacity.knowledge import read_knowledge
from capacitas.capacity.monotonicity import MonotoneCone, find_violation
from capacitas.capacity.subsets import StreamedFeatures, Subsets
from capacitas.choquet.data.oracles import MixedOracle, PairOracle
from capacitas.choquet.data.statements import NO_STATEMENTS
from capacitas.choquet.fitting.fit import fit_model
from capacitas.choquet.fitting.reading import read_dataset
from capacitas.choquet.settings.params import Params
from capacitas.choquet.solvers import dense_qp
from capacitas.choquet.solvers.cutting_plane import CuttingPlane
from capacitas.choquet.solvers.newton import Newton
from tests.helpers import graded_options, minimum_features

pytestmark = pytest.mark.filterwarnings("ignore::capacitas.DataWarning")


def spy(monkeypatch, owner, name):
    """The results of each call from now on."""
    real, results = getattr(owner, name), []
    monkeypatch.setattr(owner, name, lambda *a: results.append(real(*a)) or results[-1])
    return results


def with_and_without_newton(monkeypatch, data, settings):
    """The cuts that each takes. With no statements, a `MixedOracle` has the same loss."""
    X, y = graded_options(0, **{"rows": 2_000, "n": 5} | data)
    knowledge = read_knowledge(settings.get("knowledge"), list(X))
    subsets, steps = (
        knowledge.subsets(X.shape[1], settings.get("k", 2)),
        spy(monkeypatch, Newton, "__call__"),
    )

    def solved(oracle):
        return CuttingPlane(oracle, cone_of(knowledge, subsets), 2_000).solve(
            settings.get("C", 1e4), 1e-5
        )

    quick = solved(pairs := PairOracle(subsets.features(X.to_numpy()), y))
    assert any(step is not None for step in steps)
    assert quick.gap <= 1e-5
    assert find_violation(subsets, quick.w / quick.w.sum(), 1e-12) is None
    steps.clear()
    slow = solved(MixedOracle(NO_STATEMENTS, pairs, np.arange(len(y)), len(y)))
    assert slow.objective == pytest.approx(quick.objective, rel=2e-5)
    assert not steps
    return len(quick.objectives), len(slow.objectives)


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
    curvature = Newton(features, y, None, np.zeros(6)).curvature(w)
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
def test_block_pivoting_reaches_the_optimum_of_a_large_master(C, monkeypatch):
    rng = np.random.default_rng(0)
    rows, is_cut = rng.normal(size=(420, 500)), np.arange(420) < 40
    rows[0], offsets = 0, np.where(is_cut, rng.random(420), 0)
    offsets[0] = 0  # The slack is not negative.
    rows /= np.sqrt(C) * 10
    pivoted = spy(monkeypatch, dense_qp, "_by_blocks")
    multipliers = dense_qp.solve_dual(rows, rows @ rows.T, offsets, is_cut, C, is_cut * C / 40)
    assert pivoted[0] is not None
    w, slack = cp.Variable(500), cp.Variable()
    constraints = [rows * np.sqrt(C) @ w + slack * is_cut >= offsets]
    optimum = C * cp.Problem(cp.Minimize(cp.sum_squares(w) / 2 + slack), constraints).solve(
        "CLARABEL"
    )
    bound = multipliers @ offsets - np.sum((multipliers @ rows) ** 2) / 2
    assert (multipliers >= 0).all() and bound == pytest.approx(optimum, rel=2e-4)


def test_a_fit_too_large_to_keep_its_features_reaches_the_same_optimum(monkeypatch):
    X, y = graded_options(0, rows=15_000, n=20)
    streamed, subsets = spy(monkeypatch, StreamedFeatures, "__matmul__"), Subsets.up_to(20, 2)
    params = Params(scaling="none", C=1e3, tol=1e-4)
    training = fit_model(params, read_dataset(params, X, y).unlinked, silent).training
    assert training.gap <= 1e-4
    assert len(streamed) >= len(training.objectives)
    whole = CuttingPlane(PairOracle(subsets.features(X.to_numpy()), y), MonotoneCone(subsets), 500)
    assert training.objective == pytest.approx(whole.solve(1e3, 1e-4).objective, rel=2e-4)
