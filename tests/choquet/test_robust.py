from itertools import combinations, permutations

import numpy as np
import pandas as pd
import pytest
from scipy.optimize import linprog

from capacitas import ChoquetRanker, InputError, robust_analysis
from capacitas._util.errors import collect_warnings
from capacitas.capacity.polytope import Polytope
from tests.choquet.findings import warns
from tests.helpers import all_monotonicity_rows, minimum_features, mixed_options, random_capacity


def case(seed, k):
    rng = np.random.default_rng(seed)
    X = rng.integers(0, 5, (7, 3)) / 4
    X[6] = X[5]
    scores = random_capacity(rng, 3, k).integral(X)
    pairs = [(a, b) for a, b in permutations(range(7), 2) if scores[a] > scores[b] + 0.01]
    return X, [pairs[i] for i in rng.choice(len(pairs), 4, replace=False)]


def margin_with(X, k, strict, weak=()):
    """The usual LP of robust ordinal regression: the largest margin for the strict pairs."""
    features = minimum_features(X, k)
    rows = [np.append(row, 0) for row in all_monotonicity_rows(3, k)]
    rows += [np.append(features[a] - features[b], -1) for a, b in strict]
    rows += [np.append(features[a] - features[b], 0) for a, b in weak]
    last = np.eye(len(rows[0]))[-1]
    optimum = linprog(-last, -np.array(rows), np.zeros(len(rows)), [1 - last], [1], (None, 1e3))
    return -optimum.fun if optimum.success else -1


@pytest.mark.parametrize("seed", range(9))
def test_the_relations_are_those_of_each_pairs_own_lp(seed):
    k = 1 + seed % 3
    X, stated = case(seed, k)
    analysis = robust_analysis(ChoquetRanker.classic(k=k, scaling="none"), X, stated)
    for a, b in permutations(range(7), 2):
        assert analysis.necessary.iloc[a, b] == (margin_with(X, k, [*stated, (b, a)]) < 1e-9)
        assert analysis.possible.iloc[a, b] == (margin_with(X, k, stated, [(a, b)]) > 1e-9)
    assert (analysis.winning.to_numpy()[analysis.necessary.to_numpy().T] == 0).all()
    np.testing.assert_allclose(analysis.acceptability.sum(axis=1), 1)


@pytest.mark.parametrize("n", [2, 5, 20])
def test_samples_have_the_centroid_and_spread_of_a_long_thin_simplex(n):
    scales = np.logspace(-2, 2, n)
    simplex = Polytope(np.eye(n), np.zeros(n), 1 / scales[None], np.ones(1))
    points = simplex.sample(10_000, np.random.default_rng(0)) / scales
    spread = np.sqrt((n - 1) / (n + 1)) / n
    np.testing.assert_allclose(points.mean(axis=0), 1 / n, atol=0.12 * spread)
    np.testing.assert_allclose(points.std(axis=0), spread, rtol=0.12)


def test_ordered_weights_have_their_known_centroid_and_ranges():
    known = ["x1 matters more than x2 by 0", "x2 matters more than x3 by 0"]
    ranges = robust_analysis(
        ChoquetRanker.classic(k=1, knowledge=known), np.eye(3), samples=8_000
    ).shapley
    np.testing.assert_allclose(ranges["mean"], [11 / 18, 5 / 18, 2 / 18], atol=0.01)
    np.testing.assert_allclose(
        ranges[["low", "high"]], [[1 / 3, 1], [0, 1 / 2], [0, 1 / 3]], atol=1e-8
    )


def test_equalities_leave_a_flat_set_or_a_single_capacity():
    ranker = ChoquetRanker.classic(k=1, knowledge=["x1 matters as much as x2"])
    flat = robust_analysis(ranker, np.eye(3))
    np.testing.assert_allclose(flat.shapley["mean"], [0.25, 0.25, 0.5], atol=0.02)
    point = robust_analysis(ranker, np.eye(3), indifferences=[(1, 2)])
    np.testing.assert_allclose(point.shapley, 1 / 3, atol=1e-8)
    assert point.necessary.all(axis=None)
    assert point.next_question() is None


@pytest.mark.parametrize("seed", range(4))
def test_the_fewest_statements_are_set_aside(seed):
    rng = np.random.default_rng(seed)
    X = rng.random((6, 3))
    stated = [tuple(rng.choice(6, 2, replace=False).tolist()) for _ in range(7)] + [(0, 1), (1, 0)]
    with warns("statements_set_aside", naming=["the fewest possible"]):
        analysis = robust_analysis(ChoquetRanker.classic(scaling="none"), X, stated)
    most = max(
        r
        for r in range(1, 9)
        if any(margin_with(X, 2, kept) > 1e-4 for kept in combinations(stated, r))
    )
    assert len(analysis.set_aside) == 9 - most
    assert all(analysis.necessary.iloc[pair] for pair in stated if pair not in analysis.set_aside)


def test_answering_the_suggested_questions_settles_the_ranking():
    rng = np.random.default_rng(0)
    X, stated = rng.random((8, 3)), []
    X[2, 0] = np.nan
    scores = random_capacity(rng, 3, 2).integral(X)
    ranker = ChoquetRanker.classic(scaling="none", missing="drop")
    with collect_warnings():
        while pair := (analysis := robust_analysis(ranker, X, stated)).next_question():
            assert analysis.next_question([pair]) != pair
            stated.append(sorted(pair, key=lambda i: -scores[i]))
    assert len(stated) < 14
    assert analysis.scores.sort_values().index.tolist() == np.argsort(scores)[:7].tolist()


@pytest.mark.parametrize(("n", "k"), [(64, 1), (9, 2), (7, 3), (6, 6)])
def test_the_limits_are_as_stated(n, k):
    X = np.random.default_rng(0).random((101, n + 1))
    assert robust_analysis(ChoquetRanker.classic(k=k), X[:100, :n]).k == k
    with pytest.raises(InputError, match="Its limits are"):
        robust_analysis(ChoquetRanker.classic(k=k), X[:100])
    with pytest.raises(InputError, match="at most 100 options"):
        robust_analysis(ChoquetRanker.classic(k=k), X[:, :n])


def test_a_fitted_ranker_lends_the_directions_and_orders_that_it_found():
    X, y = mixed_options(0)
    worded = X.assign(
        service=X["service"].astype(object).map({"low": "q", "medium": "z", "high": "m"})
    )
    ranker = ChoquetRanker.classic(C=100, directions="auto").fit(worded, y)
    given = ChoquetRanker.classic(directions={"price": "cost", "days": "cost"})
    analysis, expected = robust_analysis(ranker, worded[:8]), robust_analysis(given, X[:8])
    pd.testing.assert_frame_equal(analysis.necessary, expected.necessary)
    pd.testing.assert_series_equal(analysis.scores, expected.scores)


def test_without_a_fit_the_statements_suggest_directions_aloud():
    X = pd.DataFrame({"price": [1, 2, 3, 4, 2.5], "size": [9, 7, 8, 2, 1]})
    with warns("directions_suggested", naming=["for 'price'."]):
        analysis = robust_analysis(ChoquetRanker.classic(directions="auto"), X, [(0, 1, 2, 3)])
    expected = robust_analysis(
        ChoquetRanker.classic(directions={"price": "cost"}), X, [(0, 1, 2, 3)]
    )
    pd.testing.assert_frame_equal(analysis.necessary, expected.necessary)
    with pytest.raises(InputError, match="there are neither"):
        robust_analysis(ChoquetRanker.classic(directions="auto"), X)
