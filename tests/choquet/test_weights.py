"""A weight of 3 equals three copies."""

import numpy as np
import pandas as pd
import pytest

from capacitas import ChoquetRanker, InputError, bootstrap
from capacitas.choquet.data.copies import merged_copies, with_copies_together
from capacitas.choquet.data.dataset import MOST_COPIES
from capacitas.choquet.data.metrics import concordance, row_concordance
from capacitas.choquet.data.oracles import PairOracle
from capacitas.choquet.estimators.ranker import fitted_model
from capacitas.choquet.fitting.reading import read_dataset
from capacitas.choquet.settings.params import Params
from tests.helpers import mixed_options

pytestmark = pytest.mark.filterwarnings("ignore::capacitas.DataWarning")
X, y = mixed_options(0, rows=80)
X.loc[::9, "price"] = np.nan
WEIGHTS = np.random.default_rng(0).integers(0, 4, 80)
COPIES = X.index.repeat(WEIGHTS)
MERIT = y.cat.codes + X["quality"] / 10


def classic(**settings):
    return ChoquetRanker.classic(directions="auto", missing="median", **settings)


@pytest.mark.parametrize("ranker", [classic(k="auto"), ChoquetRanker.auto()])
def test_whole_weights_give_the_very_model_of_the_copies(ranker):
    weighted = ranker.fit(X, y, sample_weight=WEIGHTS).predict_proba(X)
    np.testing.assert_array_equal(ranker.fit(X.loc[COPIES], y[COPIES]).predict_proba(X), weighted)
    assert ranker.score(X, y, WEIGHTS) == pytest.approx(ranker.score(X.loc[COPIES], y[COPIES]))
    assert np.abs(ranker.fit(X, y).predict_proba(X) - weighted).max() > 0.05


@pytest.mark.parametrize(
    "ranker",
    [
        classic(C=100, tol=1e-8),
        classic(C=100, tol=1e-8, scaling="quantile", bins=3, binning="count"),
        classic(solver="lp", gamma=2.0, bins=3),
        classic(solver="least_squares"),
        ChoquetRanker.auto(tol=1e-8),
    ],
)
def test_weights_and_copies_agree_under_each_scaling_and_solver(ranker):
    weighted = fitted_model(ranker.fit(X, MERIT, sample_weight=WEIGHTS))
    copied = fitted_model(ranker.fit(X.loc[COPIES], MERIT[COPIES]))
    np.testing.assert_allclose(weighted.scores(X), copied.scores(X), atol=1e-3)
    assert weighted.grades == copied.grades
    assert weighted.link.slope == pytest.approx(copied.link.slope, rel=1e-2)


@pytest.mark.parametrize("ranker", [classic(C=100, tol=1e-8), ChoquetRanker.auto(tol=1e-8)])
def test_weights_too_many_to_copy_give_that_model_too(ranker):
    rng = np.random.default_rng(0)
    rows = pd.DataFrame(rng.integers(4, size=(80, 2)), columns=["a", "b"])
    grades = (rows.min(axis=1) + rows["a"] + rng.integers(3, size=80)) // 3
    copies = rows.index.repeat(weights := 500 * WEIGHTS)
    assert len(copies) > MOST_COPIES
    weighted = fitted_model(ranker.fit(rows, grades, sample_weight=weights))
    copied = fitted_model(ranker.fit(rows.loc[copies], grades[copies]))
    np.testing.assert_allclose(weighted.scores(rows), copied.scores(rows), atol=1e-3)
    assert weighted.grades == copied.grades
    assert weighted.link.slope == pytest.approx(copied.link.slope, rel=1e-2)


def test_other_weights_count_by_their_ratios():
    first, second = (
        ChoquetRanker.auto().fit(X, y, sample_weight=WEIGHTS * unit) for unit in (0.1, 70.7)
    )
    np.testing.assert_allclose(first.predict_proba(X), second.predict_proba(X), atol=1e-3)


@pytest.mark.parametrize("grades", [3, 40])
def test_pairs_count_as_those_of_the_copies(grades):
    rng = np.random.default_rng(grades)
    own, scores, counts = np.arange(80) % grades, rng.integers(9, size=80) / 3, WEIGHTS + 1
    rows, weights = np.repeat(np.arange(80), counts), counts.astype(float)
    assert concordance(own, scores, weights=weights) == pytest.approx(
        concordance(own[rows], scores[rows])
    )
    shares = np.bincount(rows, row_concordance(own[rows], scores[rows]))
    np.testing.assert_allclose(row_concordance(own, scores, weights), shares, atol=1e-12)
    slope, offset = PairOracle(scores[None], own[rows]).cut_in_scores(scores[rows])
    found = PairOracle(scores[None], own, weights).cut_in_scores(scores)
    np.testing.assert_allclose(np.append(*found), [*np.bincount(rows, slope), offset], atol=1e-12)


def test_the_bootstrap_draws_the_copies():
    ranker = classic(C=100).fit(X, y, sample_weight=WEIGHTS)
    weighted = bootstrap(ranker, X, y, sample_weight=WEIGHTS, refits=4, n_jobs=1)
    copied = bootstrap(ranker, X.loc[COPIES], y[COPIES], refits=4, n_jobs=1)
    pd.testing.assert_frame_equal(weighted.shapley(), copied.shapley())


@pytest.mark.parametrize(
    ("weights", "message"),
    [
        (WEIGHTS[:5], "80 rows but 5 weights"),
        (np.where(X.index == 3, -1, 1), "empty or negative in row 3"),
        (np.where(X.index == 3, np.nan, 1), "empty or negative in row 3"),
        (np.zeros(80), "Every weight is zero"),
        (["many"] * 80, "must hold numbers"),
    ],
)
def test_a_bad_weight_is_named(weights, message):
    with pytest.raises(InputError, match=message):
        classic().fit(X, y, sample_weight=weights)


def noisy(rows):
    rng = np.random.default_rng(3)
    X = rng.random((rows, 4)).round(2)
    return X, (X @ [3, 2, 1, 0] + rng.normal(0, 0.8, rows) > 3) * 1


@pytest.mark.parametrize("ranker", [ChoquetRanker.classic(), ChoquetRanker.auto()])
def test_mere_copies_add_no_confidence(ranker):
    X, y = noisy(1_150)
    plain, copied = (
        ranker.fit(X[:150], y[:150], sample_weight=weight).predict_proba(X[150:])
        for weight in (None, 20)
    )
    np.testing.assert_array_equal(plain, copied)
    assert copied.max(axis=1).mean() == pytest.approx(
        (copied.argmax(1) == y[150:]).mean(), abs=0.05
    )


def test_repeats_count_in_full_where_they_are_observations_of_their_own():
    def count(X, y, weight):
        data = read_dataset(Params(), X, y, sample_weight=weight)
        return merged_copies(data).graded_weights.sum()

    X, y = noisy(60)
    assert count(X, y, 20) == pytest.approx(60)
    assert count(X, y, [1, 3] * 30) == pytest.approx(120**2 / 300)
    assert count(np.vstack([X, X]), np.append(y, y[::-1]), 20) == 2_400  # Graders disagree.
    assert count(X.round(), X.round()[:, 0], 20) == 1_200  # So coarse that rows are bound to meet.


def test_a_row_is_not_held_out_from_its_own_copy():
    X, y = noisy(40)
    data = read_dataset(Params(), np.vstack([X] * 3), np.tile(y, 3))
    for fold in with_copies_together(data).folds(0):
        assert not set(fold.train % 40) & set(fold.test % 40)


@pytest.mark.parametrize("ranker", [ChoquetRanker.classic(), ChoquetRanker.auto()])
def test_one_overwhelming_weight_still_gives_a_model(ranker):
    X, y = noisy(60)
    ranker.fit(X, y, sample_weight=[1e6] + [1] * 59)
    assert np.isfinite(ranker.predict_proba(X)).all()
