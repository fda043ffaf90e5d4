import numpy as np
import pandas as pd
import pytest
from scipy.optimize import minimize
from scipy.special import expit
from sklearn.base import clone
from sklearn.impute import SimpleImputer
from sklearn.model_selection import GridSearchCV, KFold
from sklearn.pipeline import make_pipeline
from sklearn.utils.estimator_checks import parametrize_with_checks

from capacitas import ChoquetRanker, InputError, read_table
from capacitas.choquet.links.ordinal import fit_link
from tests.choquet.findings import warns
from tests.helpers import INPUTS, graded_options


@pytest.mark.filterwarnings("ignore::capacitas.DataWarning")
@parametrize_with_checks(
    [ChoquetRanker.classic(C=100, directions="auto")],
    expected_failed_checks=lambda _: {"check_dtype_object": "Objects in X are read as levels."},
)
def test_scikit_learn_checks(estimator, check):
    check(estimator)


def test_it_works_in_a_pipeline_and_a_grid_search():
    X, y = graded_options(0, rows=90)
    grades = pd.Series(pd.Categorical.from_codes(y, ["z", "a", "m"], ordered=True))
    pipeline = make_pipeline(SimpleImputer(), ChoquetRanker.classic(C=1e3))
    search = GridSearchCV(pipeline, {"choquetranker__k": [1, 2]}, cv=KFold(3), error_score="raise")
    assert search.fit(X, grades).best_score_ > 0.85
    assert search.best_estimator_[-1].classes_.tolist() == ["z", "a", "m"]


@pytest.mark.parametrize("seed", range(6))
@pytest.mark.filterwarnings("ignore::capacitas.DataWarning")
def test_improving_a_criterion_never_lowers_a_score_or_a_grade(seed):
    rng = np.random.default_rng(seed)
    X, y = graded_options(seed, n=4, grades=4, noise=0.2)
    X["c1"], ways = -X["c1"], dict.fromkeys(X, "benefit") | {"c1": "cost"}
    ranker = ChoquetRanker.classic(k=1 + seed % 4, C=1e5, directions=ways).fit(X, y)
    rows = pd.DataFrame(rng.uniform(-1.2, 1.2, (300, 4)), columns=X.columns)
    for name in X:
        better = rows.assign(**{name: rows[name] + rng.random(300) * (-1 if name == "c1" else 1)})
        assert (ranker.decision_function(better) >= ranker.decision_function(rows) - 1e-12).all()
        assert (ranker.predict(better) >= ranker.predict(rows)).all()


@pytest.mark.parametrize("seed", range(4))
def test_the_order_of_rows_and_columns_changes_nothing(seed):
    X, y = graded_options(seed, n=4)
    rng = np.random.default_rng(seed)
    rows, columns = rng.permutation(len(X)), rng.permutation(4)
    first = ChoquetRanker.classic(k=3, C=1e3, tol=1e-7).fit(X, y)
    second = clone(first).fit(X.iloc[rows, columns], y[rows])
    assert second.objective_ == pytest.approx(first.objective_, rel=1e-7)
    np.testing.assert_allclose(second.decision_function(X), first.decision_function(X), atol=1e-3)


@pytest.fixture
def suppliers():
    table = read_table(INPUTS / "suppliers_words.csv")
    return table[["price", "on_time", "service"]], table["grade"]


def test_levels_directions_grades_and_explanations(suppliers):
    X, y = suppliers
    ranker = ChoquetRanker.classic(directions="auto").fit(X, y)
    assert ranker.directions_ == {"price": "cost", "on_time": "benefit", "service": "benefit"}
    assert ranker.classes_.tolist() == ["poor", "fair", "good"]
    assert ranker.utilities(X)["service"].head(3).tolist() == [1, 0.5, 0]
    probabilities = ranker.predict_proba(X)
    np.testing.assert_allclose(probabilities.sum(axis=1), 1)
    assert (ranker.classes_[probabilities.argmax(axis=1)] == ranker.predict(X)).all()
    np.testing.assert_allclose(ranker.explain(X).sum(axis=1), ranker.decision_function(X))


def test_scaling_is_frozen_and_columns_match_by_name(suppliers):
    X, y = suppliers
    ranker = ChoquetRanker.classic(directions={"Price": "cost"}).fit(X, y)
    extra = pd.DataFrame({"price": [1], "on_time": [100], "service": ["HIGH"]}, index=[99])
    more = (
        pd.concat([X, extra]).iloc[:, ::-1].rename(columns={"on_time": "On Time"}).assign(note="x")
    )
    with warns("beyond_range", naming=["row 99"]):
        scores = ranker.decision_function(more)
    assert scores.tolist() == [*ranker.decision_function(X), pytest.approx(1)]


def test_no_scaling_takes_utilities_as_they_are():
    X, y = graded_options(0)
    ranker = ChoquetRanker.classic(scaling="none", directions=["cost", "benefit", "benefit"]).fit(
        X, y
    )
    np.testing.assert_allclose(ranker.utilities(X), X.assign(c0=1 - X["c0"]))
    with pytest.raises(InputError, match=r"between 0 and 1.*'c0'"):
        ranker.predict(X + 1)


def test_an_unknown_level_order_is_suggested_unless_a_direction_is_given():
    X = pd.DataFrame({"colour": ["red", "blue", "amber"] * 4})
    y = [1, 3, 2] * 4
    with pytest.raises(InputError, match="no known order"):
        ChoquetRanker.classic(directions="benefit").fit(X, y)
    assert ChoquetRanker.classic().fit(X, y).score(X, y) == 1


@pytest.mark.parametrize(("binning", "sizes"), [("width", [58, 23, 19]), ("count", [34, 33, 33])])
def test_a_numeric_target_is_cut_into_classes(binning, sizes):
    X = np.arange(100.0)[:, None]
    ranker = ChoquetRanker.classic(bins=3, binning=binning).fit(X, X[:, 0] ** 2)
    assert ranker.classes_.tolist() == [1, 2, 3]
    assert np.histogram(X**2, ranker.bin_edges_)[0].tolist() == sizes
    assert ranker.score(X, X[:, 0] ** 2) == 1


def test_a_numeric_target_is_used_as_it_is():
    X, _ = graded_options(0, rows=200)
    y = X.sum(axis=1)
    ranker = ChoquetRanker.classic(k=1).fit(X, y)
    assert len(ranker.classes_) == 200
    assert np.abs(ranker.predict(X) - y).mean() < 0.03


def test_one_can_be_the_best_grade():
    X, y = graded_options(0)
    usual, turned = (
        ChoquetRanker.classic().fit(X, y),
        ChoquetRanker.classic(best_grade="lowest").fit(X, 3 - y),
    )
    assert turned.classes_.tolist() == [3, 2, 1]
    assert (turned.predict(X) == 3 - usual.predict(X)).all()
    assert turned.score(X, 3 - y) == usual.score(X, y)


def test_rows_with_gaps_can_be_left_out_and_scored_as_empty():
    X, y = graded_options(0)
    X.loc[7, "c1"] = np.nan
    with warns("rows_left_out", naming=["1 row", "'c1' (row 7)"]):
        ranker = ChoquetRanker.classic(missing="drop").fit(X, y)
    assert ranker.objective_ == ChoquetRanker.classic().fit(X.drop(7), np.delete(y, 7)).objective_
    with warns("no_score", naming=["1 row"]):
        results = ranker.decision_function(X), ranker.predict(X), ranker.predict_proba(X)[:, 0]
    assert all(np.flatnonzero(np.isnan(result)).tolist() == [7] for result in results)


@pytest.mark.parametrize(("missing", "utility"), [("median", 0.75), ("worst", 0)])
def test_gaps_can_be_filled(missing, utility):
    X = pd.DataFrame({"price": [1, 2, np.nan, 5]})
    with warns("gaps_filled", naming=[missing]):
        ranker = ChoquetRanker.classic(C=10, directions="cost", missing=missing).fit(
            X, [3, 2, 2, 1]
        )
        assert ranker.decision_function(X)[2] == utility


def test_a_constant_column_is_named_and_gets_no_weight():
    X, y = graded_options(0)
    with warns("constant", ["site"]):
        ranker = ChoquetRanker.classic().fit(X.assign(site=4), y)
    assert ranker.capacity_.shapley()["site"] == 0
    assert ranker.objective_ == pytest.approx(ChoquetRanker.classic().fit(X, y).objective_)


@pytest.mark.parametrize(
    ("change", "settings", "message"),
    [
        (lambda X, y: (X, y * 0), {}, "same grade"),
        (lambda X, y: (X.assign(c1=np.inf), y), {}, "'c1' is infinite in rows 0, 1"),
        (lambda X, y: (X.assign(c1=np.nan), y), {}, "'c1' has no values"),
        (lambda X, y: (X * 0, y), {}, "Every criterion is constant"),
        (lambda X, y: (X, y[1:]), {}, "60 rows but 59 grades"),
        (lambda X, y: (X, -y), {}, "backwards"),
        (lambda X, y: (X, -y), {"solver": "lp", "gamma": 2}, "backwards"),
        (lambda X, y: (X, np.array(list("xqz"))[y]), {}, "order of the grades"),
        (lambda X, y: (np.tile(X, 7), y), {"k": 5}, "27,895 coefficients.*k = 3 or less"),
        (lambda X, y: (X, y), {"directions": {"c9": "cost"}}, "no column 'c9'"),
        (
            lambda X, y: (X, y),
            {"directions": {"c1": "up"}},
            "'c1' must be 'benefit', 'cost', .* or 'learned', not 'up'",
        ),
        (lambda X, y: (X, y), {"k": 0}, "k must be"),
        (lambda X, y: (X, y), {"C": -1}, "C must be"),
    ],
)
def test_bad_input_is_explained_and_the_last_model_stays(change, settings, message):
    X, y = graded_options(0)
    ranker = ChoquetRanker.classic(C=100, directions="benefit").fit(X, y)
    before = ranker.decision_function(X)
    with pytest.raises(InputError, match=message):
        ranker.set_params(**settings).fit(*change(X, y))
    assert (ranker.decision_function(X) == before).all()


def test_scoring_names_an_unknown_level_and_an_absent_column(suppliers):
    X, y = suppliers
    ranker = ChoquetRanker.classic(directions="auto").fit(X, y)
    with pytest.raises(InputError, match=r"unknown level 'superb'.*'low', 'medium' and 'high'"):
        ranker.predict(X.assign(service="superb"))
    with pytest.raises(InputError, match="no column 'price'"):
        ranker.predict(X.drop(columns="price"))


@pytest.mark.parametrize("grades", [2, 5])
def test_the_link_maximises_the_proportional_odds_likelihood(grades):
    rng = np.random.default_rng(grades)
    scores = rng.random(400)
    y = np.searchsorted(np.linspace(2, 5, grades - 1), 6 * scores + rng.logistic(size=400))

    def loss(point):
        bounds = np.array([-np.inf, *np.sort(point[1:]), np.inf])
        lifted = point[0] * scores
        prior = 0.3 * point[0] * scores.std()
        return prior - np.log(expit(bounds[y + 1] - lifted) - expit(bounds[y] - lifted)).sum()

    link = fit_link(scores, y)
    best = minimize(loss, np.arange(grades)).x
    np.testing.assert_allclose(
        [link.slope, *link.thresholds], [best[0], *np.sort(best[1:])], atol=5e-3
    )
    best = minimize(lambda thresholds: loss([2.0, *thresholds]), np.arange(grades - 1)).x
    np.testing.assert_allclose(fit_link(scores, y, slope=2).thresholds, np.sort(best), atol=5e-3)


def test_a_criterion_silenced_by_a_wrong_direction_is_named():
    X, y = graded_options(0, rows=200)
    with warns("against_direction", ["c0"]):
        ChoquetRanker.classic(C=100, directions="benefit").fit(X.assign(c0=-X["c0"] - y), y)
