"""Reasons and importance, against enumeration. All data is simulated."""

from itertools import permutations, product

import numpy as np
import pandas as pd
import pytest

from capacitas import ChoquetRanker, load_model
from capacitas.choquet.estimators.ranker import fitted_model
from capacitas.choquet.fitted.reasons import sub_scores
from tests.choquet.findings import warns
from tests.helpers import FIXTURES, coffees, graded_options, random_capacity

pytestmark = pytest.mark.filterwarnings("ignore::capacitas.DataWarning")


def given(seed, k, rows=5):
    rng = np.random.default_rng(seed)
    capacity = random_capacity(rng, 4, k)
    X = pd.DataFrame(rng.random((rows, 4)).round(1 + seed), columns=list(capacity.criteria))
    return ChoquetRanker.classic(scaling="none").use_capacity(capacity, X), X


def mean_score(ranker, X, row, known):
    columns = [[row[i]] if i in known else X.iloc[:, i] for i in range(4)]
    return ranker.capacity_.integral(np.array(list(product(*columns)))).mean()


@pytest.mark.parametrize(("seed", "k"), [(0, 1), (1, 2), (0, 3), (2, 4)])
def test_reasons_are_shapley_values_against_independent_criteria(seed, k):
    ranker, X = given(seed, k)
    assert ranker.typical_score_ == pytest.approx(mean_score(ranker, X, None, ()))
    for row in ([0.0, 1.0, 0.33, 0.33], X.iloc[0].tolist()):
        expected = np.zeros(4)
        for order in permutations(range(4)):
            means = [mean_score(ranker, X, row, order[:i]) for i in range(5)]
            expected[list(order)] += np.diff(means) / 24
        np.testing.assert_allclose(ranker.reasons([row]).iloc[0], expected, atol=1e-12)


def test_a_sub_score_runs_from_the_worst_to_the_best_of_its_group():
    ranker, X = given(1, 3)
    found = sub_scores(fitted_model(ranker), X, {"c0": "first", "c2": "first", "gone": "other"})
    rows = [np.zeros(4), np.ones(4), *X.to_numpy()]
    worst, best, *own = (mean_score(ranker, X, row, (0, 2)) for row in rows)
    assert list(found) == ["first"]
    np.testing.assert_allclose(found["first"], (np.array(own) - worst) / (best - worst))


def test_reasons_sum_exactly_on_any_table_and_outlast_saving(tmp_path):
    X, y = coffees()
    ranker = ChoquetRanker.auto().fit(X, y)
    X.loc[0, "origin"] = "Peru"
    found = ranker.reasons(X)
    leads = ranker.decision_function(X) - ranker.typical_score_
    np.testing.assert_allclose(found.sum(axis=1), leads, atol=1e-12)
    assert (found["sack (kg)"] == 0).all()
    assert found.idxmin(axis=1)[y == "poor"].value_counts(normalize=True).max() < 0.6
    ranker.save(tmp_path / "m.json")
    pd.testing.assert_frame_equal(load_model(tmp_path / "m.json").reasons(X), found)


def test_many_rows_are_summed_up_by_few_points():
    ranker, X = given(3, 2, rows=3_000)
    shuffled = X.apply(np.random.default_rng(0).permutation)
    assert max(len(spread.utilities) for spread in fitted_model(ranker).spreads) == 64
    assert ranker.typical_score_ == pytest.approx(
        ranker.decision_function(shuffled).mean(), abs=3e-3
    )


def test_a_row_without_a_score_has_no_reasons():
    X, y = graded_options(0)
    X.loc[2, "c1"] = np.nan
    ranker = ChoquetRanker.classic(C=100, missing="drop").fit(X, y)
    assert ranker.reasons(X).isna().sum(axis=1).tolist() == [0, 0, 3] + [0] * 57
    assert ranker.importance(X).sum() == pytest.approx(1)


def test_a_range_that_outliers_set_gives_no_importance_on_the_rows():
    rng = np.random.default_rng(0)
    X = pd.DataFrame({"size": rng.random(500), "depth": rng.normal(0.5, 0.003, 500)})
    X.loc[[0, 1], "depth"] = 0, 1
    ranker = ChoquetRanker.classic(k=1, C=1e4).fit(
        X, pd.qcut(X["size"] + X["depth"], 5, labels=False)
    )
    assert ranker.capacity_.shapley()["depth"] > 0.2
    assert ranker.importance(X)["depth"] < 0.03


def test_a_model_of_the_first_format_says_that_it_knows_no_typical_option():
    ranker = load_model(FIXTURES / "saved" / "1" / "graded.json")
    rows = pd.read_csv(FIXTURES / "saved" / "1" / "rows.csv")
    with warns("no_typical_option"):
        found = ranker.reasons(rows).sum(axis=1) + ranker.typical_score_
    np.testing.assert_allclose(found, ranker.decision_function(rows))
