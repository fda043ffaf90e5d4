import cvxpy as cp
import numpy as np
import pytest
from sklearn.exceptions import ConvergenceWarning

from capacitas import Capacity, ChoquetRanker, InputError
from capacitas.choquet.data.oracles import PairOracle
from tests.choquet.findings import warns
from tests.helpers import all_monotonicity_rows, all_pairs, graded_options, minimum_features


def all_pairs_qp(X, y, k, C):
    features, (better, worse) = minimum_features(X, k), all_pairs(y)
    w = cp.Variable(features.shape[1])
    rows = np.unique(all_monotonicity_rows(X.shape[1], k), axis=0)
    loss = cp.mean(cp.pos(1 - (features[better] - features[worse]) @ w))
    problem = cp.Problem(cp.Minimize(cp.sum_squares(w) / 2 + C * loss), [rows @ w >= 0])
    return problem.solve(solver=cp.CLARABEL), w.value / w.value.sum()


@pytest.mark.parametrize(
    ("n", "k", "C", "grades"),
    [
        (3, 1, 1e3, 3),
        (4, 2, 1e-2, 2),
        (4, 2, 1e4, 3),
        (4, 2, 1e3, 40),
        (5, 3, 1e5, 4),
        (4, 4, 1e6, 3),
        (11, 2, 1e3, 3),
    ],
)
def test_cutting_planes_reach_the_optimum_of_the_all_pairs_qp(n, k, C, grades):
    X, y = graded_options(n + k, rows=40, n=n, grades=grades, noise=0.1)
    X = X.round(1)
    optimum, mobius = all_pairs_qp(X, y, k, C)
    rough = ChoquetRanker.classic(k=k, C=C, scaling="none").fit(X, y)
    assert rough.gap_ <= 1e-3
    assert rough.objective_ * (1 - rough.gap_) <= optimum * (1 + 1e-7)
    assert optimum <= rough.objective_ * (1 + 1e-7)
    fine = ChoquetRanker.classic(k=k, C=C, scaling="none", tol=1e-8).fit(X, y)
    assert fine.objective_ == pytest.approx(optimum, rel=1e-6)
    np.testing.assert_allclose(list(fine.capacity_.mobius().values()), mobius, atol=2e-3)
    for ranker in (rough, fine):
        assert ranker.capacity_.is_monotone(1e-12)
        assert sum(ranker.capacity_.mobius().values()) == pytest.approx(1, abs=1e-12)


@pytest.mark.parametrize(("k", "gamma"), [(1, 1.0), (2, 2.0), (3, 1.5), (4, 30.0)])
def test_the_compact_lp_has_the_optimum_of_the_all_pairs_lp(k, gamma):
    X, y = graded_options(k, rows=40, n=4, grades=4, noise=0.1)
    features, (better, worse) = minimum_features(X, k), all_pairs(y)
    m, margin, slack = cp.Variable(features.shape[1]), cp.Variable(), cp.Variable(40, nonneg=True)
    both = slack[better] + slack[worse]
    constraints = [
        (features[better] - features[worse]) @ m >= margin - both,
        cp.sum(m) == 1,
        all_monotonicity_rows(4, k) @ m >= 0,
    ]
    optimum = cp.Problem(cp.Maximize(margin - gamma * cp.mean(both)), constraints).solve(cp.SCIPY)
    ranker = ChoquetRanker.classic(k=k, solver="lp", gamma=gamma, scaling="none").fit(X, y)
    assert ranker.objective_ == pytest.approx(optimum, abs=1e-6)
    assert ranker.capacity_.is_monotone(1e-12)


def test_gamma_is_cross_validated_and_never_below_one():
    X, y = graded_options(0)
    ranker = ChoquetRanker.classic(solver="lp").fit(X, y)
    assert ranker.gamma_ > 1
    assert ranker.score(X, y) > 0.85
    with pytest.raises(InputError, match="unbounded"):
        ChoquetRanker.classic(solver="lp", gamma=0.5).fit(X, y)


@pytest.mark.parametrize("grades", [2, 6, 50])
def test_the_oracle_gives_the_cut_of_the_listed_pairs(grades):
    rng = np.random.default_rng(grades)
    features, y = rng.integers(4, size=(3, 80)) / 4, rng.integers(grades, size=80)
    better, worse = all_pairs(y)
    differences = (features[:, better] - features[:, worse]).T
    for w in (np.zeros(3), np.array([4.0, 0, 2]), rng.random(3) * 5):
        cut, violated = PairOracle(features, y)(w), differences @ w < 1
        assert cut.offset == pytest.approx(violated.mean())
        np.testing.assert_allclose(cut.slope, violated @ differences / len(violated), atol=1e-12)


@pytest.mark.parametrize("solver", ["cutting_plane", "lp"])
def test_a_planted_capacity_is_recovered(solver):
    planted = {"x1": 0.35, "x2": 0.3, "x3": 0.1, "x4": 0.15, ("x1", "x2"): -0.2, ("x3", "x4"): 0.3}
    capacity, X = Capacity.from_mobius(planted), np.random.default_rng(0).random((600, 4))
    y = np.floor(capacity.integral(X) * 10)
    learned = ChoquetRanker.classic(scaling="none", solver=solver, gamma=100).fit(X, y).capacity_
    np.testing.assert_allclose(learned.shapley(), capacity.shapley(), atol=0.02)
    np.testing.assert_allclose(learned.interactions(), capacity.interactions(), atol=0.04)


def test_cross_validation_regularises_noise_more_than_clean_data():
    clean = graded_options(1, rows=300, n=4, grades=8, noise=0)
    noisy = graded_options(1, rows=60, n=4, noise=0.3)
    ranker = ChoquetRanker.classic(directions="benefit")
    assert ranker.fit(*clean).C_ >= 1e4 > ranker.fit(*noisy).C_


def test_stopping_short_is_a_warning_with_the_gap():
    with warns("not_converged", category=ConvergenceWarning):
        ranker = ChoquetRanker.classic(C=1e5, max_iter=3).fit(*graded_options(0))
    assert ranker.gap_ > 1e-3
    assert ranker.capacity_.is_monotone()


def test_the_sufficient_condition_is_announced():
    with warns("monotone_shortcut"):
        ranker = ChoquetRanker.classic(k=3, C=100).fit(*graded_options(0, rows=80, n=17))
    assert ranker.capacity_.is_monotone(1e-12)
