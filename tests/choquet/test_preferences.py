from itertools import combinations

import cvxpy as cp
import numpy as np
import pandas as pd
import pytest

from capacitas import Capacity, ChoquetRanker, InputError, load_model
from capacitas._util.errors import collect_warnings
from capacitas.choquet.estimators.ranker import fitted_model
from tests.choquet.findings import warns
from tests.helpers import (
    all_monotonicity_rows,
    all_pairs,
    graded_options,
    minimum_features,
    random_capacity,
)

# Those good at maths should be good at languages, and those weak at it at physics (after Grabisch).
STUDENTS = np.array([[18, 16, 10], [18, 10, 16], [10, 16, 10], [10, 10, 16]]) / 20
ORDER = [(1, 0, 2, 3)]


def decider(seed, rows=25, n=4, count=20):
    rng = np.random.default_rng(seed)
    capacity = random_capacity(rng, n, 2)
    X = pd.DataFrame(rng.random((rows, n)), columns=list(capacity.criteria))
    scores = capacity.integral(X)
    pairs = [
        sorted(rng.choice(rows, 2, replace=False), key=lambda i: -scores[i]) for _ in range(count)
    ]
    return capacity, X, np.array(pairs)


@pytest.mark.parametrize("solver", ["cutting_plane", "max_split", "min_variance", "min_distance"])
def test_an_order_beyond_weighted_means_is_exact_at_k_2_and_impossible_at_k_1(solver):
    ranker = ChoquetRanker.classic(scaling="none", solver=solver)
    with collect_warnings() as warnings:
        scores = ranker.fit_preferences(STUDENTS, ORDER).decision_function(STUDENTS)
    assert (np.argsort(-scores).tolist(), warnings) == ([1, 0, 2, 3], [])
    assert np.diff(np.sort(scores)).min() > 1e-3
    with warns("statements_set_aside", naming=["(k = 1)", "1 is set aside", "k = 2 would"]):
        ranker.set_params(k=1).fit_preferences(STUDENTS, ORDER)
    assert ranker.set_params(k="auto").fit_preferences(STUDENTS, ORDER).k_ == 2


@pytest.mark.parametrize("seed", range(5))
def test_agreeing_statements_all_hold(seed):
    _, X, pairs = decider(seed, count=15 * (seed + 1))
    scores = ChoquetRanker.classic(scaling="none").fit_preferences(X, pairs).decision_function(X)
    assert (scores[pairs[:, 0]] > scores[pairs[:, 1]]).all()


@pytest.mark.parametrize("graded", [0, 15])
def test_the_optimum_is_that_of_the_listed_problem(graded):
    capacity, X, pairs = decider(0)
    pairs[:3], ties, y = pairs[:3, ::-1], np.array([[0, 1], [2, 20]]), np.full(25, np.nan)
    y[:graded] = (capacity.integral(X)[:graded] * 5).round()
    features, w = minimum_features(X, 2), cp.Variable(10)

    def gaps(first, second):
        return (features[first] - features[second]) @ w

    loss = cp.sum(cp.pos(1 - gaps(*pairs.T))) + cp.norm1(gaps(*ties.T))
    if graded:
        loss += graded * cp.mean(cp.pos(1 - gaps(*all_pairs(y))))
    objective = cp.Minimize(cp.sum_squares(w) / 2 + 500 * loss / (22 + graded))
    optimum = cp.Problem(objective, [all_monotonicity_rows(4, 2) @ w >= 0]).solve(cp.CLARABEL)
    ranker = ChoquetRanker.classic(scaling="none", C=500, tol=1e-7)
    with collect_warnings():
        ranker.fit_preferences(X, pairs, indifferences=ties, y=y if graded else None)
    assert ranker.objective_ == pytest.approx(optimum, rel=1e-5)
    assert hasattr(ranker, "predict") == bool(graded)


@pytest.mark.parametrize("settings", [{}, {"k": "auto", "scaling": "auto"}])
def test_many_noisy_statements_are_learned_from(settings):
    capacity, X, pairs = decider(1, rows=60, count=400)
    pairs[::10] = pairs[::10, ::-1]
    with collect_warnings():
        ranker = ChoquetRanker.classic(**settings).fit_preferences(X, pairs)
    assert ranker.score(X, capacity.integral(X)) > 0.92


def test_a_model_without_grades_saves_and_only_scores(tmp_path):
    reference = Capacity.from_mobius({"x1": 0.6, "x2": 0.2, "x3": 0.2})
    ranker = ChoquetRanker.classic(solver="min_distance", reference=reference).fit_preferences(
        STUDENTS, ORDER
    )
    ranker.save(tmp_path / "m.json")
    loaded = load_model(tmp_path / "m.json")
    assert (
        loaded.decision_function(STUDENTS).tolist() == ranker.decision_function(STUDENTS).tolist()
    )
    assert loaded.reference.mobius() == reference.mobius()
    assert not hasattr(loaded, "predict")


@pytest.mark.parametrize(
    ("settings", "stated", "words"),
    [
        ({}, [], "nothing to learn from"),
        ({"solver": "min_variance"}, [], "nothing to learn from"),
        ({}, [(0, 9)], "run from 0 to 3"),
        ({}, [(1, 1)], "two or more different"),
        ({}, (0, 1), "two or more different"),
        ({}, [("a", "b")], "row positions"),
        ({}, [(2, 0)], "Nothing is left"),
        ({"directions": "auto"}, ORDER, "only be suggested from grades"),
        ({"solver": "lp"}, ORDER, "takes only grades"),
        ({"solver": "least_squares"}, ORDER, "needs numeric scores"),
    ],
)
def test_faults_are_named(settings, stated, words):
    with pytest.raises(InputError, match=words), collect_warnings():
        ChoquetRanker.classic(**settings).fit_preferences(STUDENTS, stated)


@pytest.mark.parametrize(("k", "shift", "stretch"), [(2, 0, 1), (4, 0, 1), (2, 30, 50)])
def test_least_squares_recovers_a_capacity_from_its_scores(k, shift, stretch):
    rng = np.random.default_rng(k)
    capacity, X = random_capacity(rng, 4, k), rng.random((200, 4))
    ranker = ChoquetRanker.classic(k=k, scaling="none", solver="least_squares")
    ranker.fit(X, shift + stretch * capacity.integral(X))
    np.testing.assert_allclose(ranker.decision_function(X), capacity.integral(X), atol=1e-4)


def listed_optimum(X, pairs, k, objective, margin=0.01):
    features = minimum_features(X, k)
    m = cp.Variable(features.shape[1])
    gaps = (features[pairs[:, 0]] - features[pairs[:, 1]]) @ m
    constraints = [all_monotonicity_rows(4, k) @ m >= 0, cp.sum(m) == 1, gaps >= margin]
    value = cp.Problem(objective(m, gaps), constraints).solve(cp.CLARABEL)
    return m.value, value


@pytest.mark.parametrize("k", [2, 3])
def test_the_other_methods_reach_their_listed_optima(k):
    reference, X, pairs = decider(5, count=8)
    reference = random_capacity(np.random.default_rng(9), 4, 4)

    def fitted(solver):
        settings = {
            "k": k,
            "scaling": "none",
            "solver": solver,
            "reference": reference,
            "margin": 0.002,
        }
        return ChoquetRanker.classic(**settings).fit_preferences(X, pairs)

    _, widest = listed_optimum(X, pairs, k, lambda m, gaps: cp.Maximize(cp.min(gaps)), 0)
    assert fitted("max_split").objective_ == pytest.approx(widest, abs=1e-6)

    # The variance is that of a criterion's gains over all orders of joining.
    rows = all_monotonicity_rows(4, k)
    sizes = np.array([len(s) for r in range(1, 5) for s in combinations(range(4), r) for _ in s])
    chances = np.array([0, 1 / 4, 1 / 12, 1 / 12, 1 / 4])[sizes]
    _, least = listed_optimum(
        X, pairs, k, lambda m, _: cp.Minimize(chances @ (rows @ m) ** 2), 0.002
    )
    assert fitted("min_variance").capacity_.variance() == pytest.approx(
        (least - 0.25) / 0.75, abs=1e-6
    )

    cube = np.random.default_rng(0).random((20_000, 4))
    features, scores = minimum_features(cube, k), reference.integral(cube)
    _, least = listed_optimum(
        X, pairs, k, lambda m, _: cp.Minimize(cp.sum_squares(features @ m - scores)), 0.002
    )
    assert fitted("min_distance").objective_ == pytest.approx(least / 20_000, rel=0.05)


def test_an_exact_method_refuses_noisy_grades_and_takes_clean_ones():
    with pytest.raises(InputError, match="which allow noise"):
        ChoquetRanker.classic(solver="max_split").fit(*graded_options(0, noise=0.3))
    X, y = graded_options(0, noise=0)
    assert ChoquetRanker.classic(solver="min_variance", scaling="none").fit(X, y).score(X, y) == 1


def test_noisy_statements_that_the_model_breaks_are_named():
    _, X, pairs = decider(1, count=40)
    with collect_warnings() as warnings:
        ChoquetRanker.classic().fit_preferences(X, [*pairs, pairs[0, ::-1]])
    assert "The model breaks" in warnings[-1]
    assert any(f"row {a} > row {b}" in warnings[-1] for a, b in (pairs[0], pairs[0, ::-1]))


def test_cutting_planes_take_more_conflicting_ties_than_can_be_set_aside():
    rng = np.random.default_rng(0)
    X = np.vstack([np.ones(3), np.zeros(3), rng.dirichlet(np.ones(3), 26)])
    X[2:] += rng.normal(0, 0.001, (26, 3))  # Under equal weights, these nearly tie.
    with collect_warnings() as said:
        ranker = ChoquetRanker.classic().fit_preferences(
            X, [(0, 1)], indifferences=list(combinations(range(2, 28), 2))
        )
    assert "takes them as noisy data" in " ".join(said)
    assert fitted_model(ranker).training.statements == 326
    assert ranker.capacity_.shapley().tolist() == pytest.approx([1 / 3] * 3, abs=0.01)
