import inspect
import json

import cvxpy as cp
import numpy as np
import pandas as pd
import pytest
from scipy.special import expit
from sklearn.base import clone
from sklearn.model_selection import GridSearchCV
from sklearn.neighbors import KNeighborsClassifier
from sklearn.svm import LinearSVC
from sklearn.utils import estimator_checks

from capacitas import DataWarning, InputError, load_model
from capacitas import label_ranking as lr
from capacitas._util.errors import collect_warnings
from capacitas._util.progress import silent
from capacitas.label_ranking.features import learn_feature
from capacitas.label_ranking.learned import model_of
from capacitas.label_ranking.learners.auto import _try, blend_weights
from capacitas.label_ranking.learners.base import Examples, fit_checked, fit_encoded
from capacitas.label_ranking.learners.catalogue import LEARNERS, make_learner
from capacitas.label_ranking.learners.network import NetworkLoss
from capacitas.label_ranking.learners.splits import leaves_of
from capacitas.label_ranking.preferences import Preferences
from capacitas.label_ranking.rankings import positions_by
from tests.helpers import is_partial_order, ranked_cases

pytestmark = pytest.mark.filterwarnings("ignore::capacitas.DataWarning")
NAN = np.nan
UNSUITED = {
    # These bring their own y, a single column.
    "check_complex_data",
    "check_sample_weights_not_an_array",
    "check_sample_weights_pandas_series",
    # Scaling, neighbours and folds count rows, so a weight of 2 is not quite a repeated row.
    "check_sample_weight_equivalence_on_dense_data",
}


@pytest.fixture(params=[name for name in LEARNERS if name != "binary-relevance"])
def learner(request):
    quick = [lr.ConsensusRanker(), lr.LinearPlackettLuce(), lr.NeighborsMallows()]
    return make_learner(request.param, n_estimators=20, candidates=quick)


def learns(learner):
    return not isinstance(learner, lr.ConsensusRanker)


def test_one_interface(learner):
    (X, Y), (new, truth) = ranked_cases(0), ranked_cases(1)
    learner.fit(X, Y)
    positions, pairwise = learner.predict(new[["b", "a"]]), learner.predict_pairwise(new)
    assert (np.sort(positions) == [1, 2, 3, 4]).all()
    assert learner.score(new, truth) == pytest.approx(lr.kendall_tau(truth, positions))
    assert (learner.score(new, truth) > 0.7) == learns(learner)
    np.testing.assert_allclose(pairwise + pairwise.swapaxes(1, 2), 1)
    np.testing.assert_allclose(learner.predict_first(new).sum(axis=1), 1)
    assert (learner.predict_confidence(new) >= 0.5).all()
    assert all(map(is_partial_order, learner.predict_partial(new, threshold=0.6)))
    np.testing.assert_allclose(learner.predict_pairwise(new[5:7]), pairwise[5:7], atol=1e-9)


@pytest.mark.parametrize("form", ["incomplete", "top-k", "tied", "statements"])
def test_every_kind_of_training_data(learner, form):
    (X, Y), (new, truth) = ranked_cases(0, rows=200), ranked_cases(1)
    rng = np.random.default_rng(0)
    if form == "statements":
        pairs = [
            [sorted(p, key=row.__getitem__) for p in rng.permutation(4).reshape(2, 2)] for row in Y
        ]
        learner.fit_preferences(X, pairs)
    else:
        data = {
            "incomplete": np.where(rng.random(Y.shape) < 0.3, NAN, Y),
            "top-k": np.where(Y > 2, NAN, Y),
            "tied": np.ceil(Y / 2),
        }
        learner.set_params(unranked="lower" if form == "top-k" else "unseen").fit(X, data[form])
    assert (learner.score(new, truth) > 0.55) == learns(learner)


def test_weights_decide_between_opposite_rankings(learner):
    X, Y = np.tile([[0.0], [0], [1], [1]], (10, 1)), np.tile([[2, 3, 1], [2, 1, 3]], (20, 1))
    for weights, winner in (([9, 1], [2, 3, 1]), ([1, 9], [2, 1, 3])):
        settings = {"n_neighbors": 20} if "n_neighbors" in learner.get_params() else {}
        fitted = learner.set_params(**settings).fit(X, Y, sample_weight=np.tile(weights, 20))
        assert fitted.predict([[0]]).tolist() == [winner]


def test_text_and_missing_features_and_a_round_trip_through_a_file(learner, tmp_path):
    rng = np.random.default_rng(0)
    colour = rng.choice(["red", "green", "blue"], 90)
    X = pd.DataFrame(
        {
            "colour": colour,
            "size": rng.choice(["low", "high", None], 90),
            "age": rng.choice([20, 30, NAN], 90),
            "same": 1,
        }
    )
    by_colour = {"red": [2, 3, 1], "green": [1, 2, 3], "blue": [3, 1, 2]}
    Y = pd.DataFrame(
        [by_colour[c] for c in colour], columns=["rank_Tea", "rank_Cola", "rank_Juice"]
    )
    assert (learner.fit(X, Y).score(X, Y.iloc[:, ::-1]) > 0.95) == learns(learner)
    with collect_warnings() as warnings:
        learner.save(tmp_path / "model.json")
    note = json.loads((tmp_path / "model.json").read_text())["model"]["training_data"]
    assert ("no training rows" in note) == (not warnings)
    loaded, new = load_model(tmp_path / "model.json"), X.assign(colour=["pink", *colour[1:]])
    assert (type(loaded), loaded.labels_) == (type(learner), ["Tea", "Cola", "Juice"])
    with pytest.warns(DataWarning, match="'pink'") as caught:
        np.testing.assert_array_equal(loaded.predict_pairwise(new), learner.predict_pairwise(new))
    assert "unknown_level" in [warning.message.code for warning in caught]


@pytest.mark.parametrize(
    ("statements", "code", "named"),
    [
        (["A>B", "A>B", "C>D", "D>C"], "never_compared", "{A, B} and {C, D}"),
        (["A>B>C"] * 4, "kept_finite", "'C'"),
        (["A>B, C>D", "B ≻ A", "A>B, B>C, C>A", ""], "cycle", "row 2"),
        (["A>B", "", "", ""], "rows_left_out", "3 rows"),
    ],
)
def test_degenerate_data_gives_finite_results_and_a_warning(learner, statements, code, named):
    X = np.arange(4.0)[:, None]
    with pytest.warns(DataWarning) as caught:
        learner.fit_preferences(X, statements)
    assert any(w.message.code == code and named in str(w.message) for w in caught)
    pairwise = learner.predict_pairwise(X)
    assert ((pairwise > 0) & (pairwise < 1)).all()
    assert np.isfinite(learner.predict_first(X)).all()


@pytest.mark.parametrize("kind", [lr.NeighborsMallows, lr.NeighborsPlackettLuce])
def test_unanimous_neighbours_are_told_of_and_the_file_says_what_it_holds(kind, tmp_path):
    X, Y = np.arange(20.0)[:, None], np.repeat([[2, 3, 1], [2, 1, 3]], 10, axis=0)
    model = kind(n_neighbors=3).fit(X, Y)
    with pytest.warns(DataWarning, match="1 of 1") as caught:
        assert 0.75 < model.predict_confidence([[0]])[0] < 1
    assert "unanimous" in [warning.message.code for warning in caught]
    with pytest.warns(DataWarning) as caught:
        model.save(tmp_path / "model.json")
    assert "holds_data" in [warning.message.code for warning in caught]


def test_scikit_learn_checks(learner, monkeypatch):
    # The checks give one column of classes as y; here its parity ranks two labels.
    def as_positions(estimator, y):
        return 1 + (np.asarray(y).reshape(len(y), -1)[:, :1].astype(int) + np.arange(2)) % 2

    monkeypatch.setattr(estimator_checks, "_enforce_estimator_tags_y", as_positions)
    results = estimator_checks.check_estimator(learner, on_fail=None, on_skip=None)
    failed = {result["check_name"] for result in results if result["status"] == "failed"}
    assert failed <= UNSUITED, [
        (r["check_name"], r["exception"]) for r in results if r["check_name"] in failed - UNSUITED
    ]


def test_grid_search():
    search = GridSearchCV(
        lr.NeighborsPlackettLuce(), {"n_neighbors": [5, 500]}, cv=3, error_score="raise"
    )
    assert search.fit(*ranked_cases(0)).best_params_ == {"n_neighbors": 5}


@pytest.mark.parametrize("kind", [lr.LinearPlackettLuce, lr.LogLinearRanker])
def test_linear_models_reach_the_optimum_that_cvxpy_finds(kind):
    X, Y = ranked_cases(0, rows=25, labels=3, noise=2)
    Z, slopes, intercepts = (
        ((X - X.mean()) / X.std(ddof=0)).to_numpy(),
        cp.Variable((2, 3)),
        cp.Variable((1, 3)),
    )
    utilities = Z @ slopes + np.ones((25, 1)) @ intercepts
    first, second, third = (utilities[np.arange(25), column] for column in Y.argsort().T)
    if kind is lr.LinearPlackettLuce:
        loss = cp.log_sum_exp(utilities, axis=1) - first + cp.logistic(third - second)
    else:
        loss = (
            (cp.logistic(second - first) + cp.logistic(third - first) + cp.logistic(third - second))
            * 2
            / 3
        )
    penalty = cp.sum_squares(slopes) / 2 + cp.sum_squares(intercepts) / 200
    cp.Problem(cp.Minimize(cp.sum(loss) + penalty)).solve(cp.CLARABEL, canon_backend="SCIPY")
    skills = np.exp(utilities.value)
    np.testing.assert_allclose(
        kind().fit(X, Y).predict_first(X), skills / skills.sum(1, keepdims=True), atol=1e-3
    )


def test_choquet_plackett_luce_finds_planted_interactions_and_is_its_capacities():
    rng = np.random.default_rng(0)
    X = pd.DataFrame(rng.random((1500, 4)), columns=list("abcd"))
    log_skills = 6 * np.column_stack(
        [np.minimum(X.a, 1 - X.b), np.maximum(X.c, X.d) - 0.3, np.full((1500, 3), 0.3)]
    )
    Y = positions_by(log_skills + rng.gumbel(size=log_skills.shape))
    model = lr.ChoquetPlackettLuce().fit(X, Y)
    assert model.directions_.loc["L1", ["a", "b"]].tolist() == ["benefit", "cost"]
    assert model.capacities_["L1"].interaction(["a", "b"]) > 0.6
    assert model.capacities_["L2"].interaction(["c", "d"]) < -0.6
    assert model.score(X, Y) > lr.LinearPlackettLuce().fit(X, Y).score(X, Y)

    scaled = (X - X.min()) / (X.max() - X.min())
    lifts = [
        model.strengths_[label]
        * model.capacities_[label].integral(
            abs(scaled - (model.directions_.loc[label] == "cost") * 1)
        )
        for label in ("L1", "L2")
    ]
    first = np.log(model.predict_first(X))
    assert np.ptp(first[:, 0] - first[:, 1] - (lifts[0] - lifts[1])) < 1e-9


def test_a_label_without_strength_has_no_capacity():
    X = pd.DataFrame({"colour": ["red", "blue"] * 10, "same": 1.0})
    model = lr.ChoquetPlackettLuce().fit(X, [[1, 2], [2, 1]] * 10)
    assert model.capacities_ == {"L1": None, "L2": None}
    assert model.category_effects_.loc["L1", "colour: red"] > 0


@pytest.mark.parametrize("classifier", [LinearSVC(), KNeighborsClassifier(3)])
def test_pairwise_comparison_takes_any_classifier_but_cannot_save_it(classifier, tmp_path):
    model = lr.PairwiseRanker(classifier).fit(*ranked_cases(0))
    assert model.score(*ranked_cases(1)) > 0.75
    with pytest.raises(InputError, match=r"own classifier.*pickle"):
        model.save(tmp_path / "model.json")
    assert not list(tmp_path.iterdir())


def test_the_tree_is_drawn_in_the_features_own_units_and_names_stay_text():
    X = pd.DataFrame({'a "b" \\N': np.arange(20) * 10.0})
    Y = pd.DataFrame(np.repeat([[1, 2], [2, 1]], 10, axis=0), columns=["Tea", "Cola"])
    drawing = lr.LabelRankingTree().fit(X, Y).to_dot()
    assert r'"a \"b\" \\N"' in drawing
    assert '0 -> 1 [label=" ≤ 95"]' in drawing
    assert r"1. Cola\n2. Tea\n(10 rows)" in drawing


def test_the_automatic_choice_follows_the_data():
    X, Y = ranked_cases(0, rows=150, noise=0.1)
    bent = positions_by(np.column_stack([X.a * X.b, -X.a * X.b]))
    assert isinstance(
        lr.AutoLabelRanker().fit(X, Y).best_,
        lr.LinearPlackettLuce | lr.LogLinearRanker | lr.PairwiseRanker,
    )
    assert lr.AutoLabelRanker().fit(X, bent).scores_.max() > 0.8


def test_the_weights_of_a_blend_agree_with_cvxpy():
    rng = np.random.default_rng(0)
    for _ in range(5):
        errors = rng.normal(size=(200, 4)) * [1, 1.2, 1.5, 1] + rng.normal(size=(200, 1)) * [
            1,
            1,
            1,
            3,
        ]
        w = cp.Variable(4, nonneg=True)
        cp.Problem(cp.Minimize(cp.sum_squares(errors @ w)), [cp.sum(w) == 1]).solve()
        weights = blend_weights([errors.T @ errors], np.ones(4, bool), 0)
        np.testing.assert_allclose(weights, w.value, atol=1e-4)


def test_a_blend_is_the_mean_of_its_members_and_is_saved_whole(tmp_path):
    X, Y = ranked_cases(0, rows=150, noise=1)
    inner = lr.AutoLabelRanker([lr.LabelRankingForest(n_estimators=10), lr.NeighborsMallows()])
    Y = positions_by(np.column_stack([X.a * X.b, X.a, X.b, -X.a]) - 0.2 * np.asarray(Y))
    model = lr.AutoLabelRanker([lr.LinearPlackettLuce(), inner]).fit(X, Y)
    assert (model.weights_ > 0).all()
    mean = sum(weight * member.predict_pairwise(X) for weight, member in model_of(model).members)
    model.save(tmp_path / "blend.json")
    opened = load_model(tmp_path / "blend.json")
    for blend in (model, opened):
        np.testing.assert_allclose(blend.predict_pairwise(X), mean, atol=1e-12)
        assert all(map(is_partial_order, blend.predict_partial(X, threshold=0.5)))
    pd.testing.assert_series_equal(opened.weights_, model.weights_)


def test_a_blend_of_many_labels_is_weighed_on_all_held_out_rows():
    # So many rows and labels are forecast in batches, and only the first of those are ranked.
    X, Y = ranked_cases(0, rows=1000, labels=75, noise=3)
    candidates = [lr.ConsensusRanker(), lr.LinearPlackettLuce()]
    known = Preferences.from_positions(Y)
    examples = Examples(list(map(learn_feature, (X.a, X.b))), X.to_numpy(), known)
    fold = known.folds(2, 0)[0]
    trial, test = _try(candidates, examples, fold, silent), examples.take(fold.test)
    errors = []
    for candidate, tau in zip(candidates, trial.taus[0], strict=True):
        fitted = fit_encoded(candidate, examples.take(fold.train), silent, calibrated=False)
        forecast = model_of(fitted).forecast(test.rows)
        assert tau == pytest.approx(test.preferences.mean_tau(forecast.positions), abs=0.02)
        errors.append(1 - forecast.pairwise[test.preferences.wins])
    np.testing.assert_allclose(trial.products, np.inner(errors, errors) / (75 * 74 / 2))


def test_a_boosted_step_is_newtons_however_many_rows_there_are():
    X, Y = ranked_cases(0, rows=600, labels=40)
    weights = np.random.default_rng(0).integers(1, 4, len(Y))
    known = Preferences.from_positions(np.ceil(Y / 2), weights=weights)
    model = lr.BoostedRanker(n_estimators=1, max_leaves=3)
    arrays = model_of(fit_checked(model, X, known, calibrated=False)).arrays
    leaves = leaves_of(arrays, ((X - X.mean()) / X.std(ddof=0)).to_numpy())
    (first, second), chances = np.triu_indices(40, 1), expit(arrays["start"])
    for leaf in np.unique(leaves):
        totals = known.take(leaves == leaf).totals
        won, met = totals[first, second], (totals + totals.T)[first, second]
        newton = np.clip((won - met * chances) / (met * chances * (1 - chances) + 1), -4, 4)
        np.testing.assert_allclose(arrays["steps"][leaf], 0.2 * 32 * newton, atol=0.501)


def test_the_gradient_of_the_network_is_that_of_its_loss():
    X, Y = ranked_cases(0, rows=30)
    rng = np.random.default_rng(0)
    known = Preferences.from_positions(np.ceil(Y / 2), weights=rng.random(30))
    loss = NetworkLoss(Examples([], X.to_numpy(), known), 3, 0.5)
    point = rng.normal(size=3 * 3 + 4 * 6)
    slopes = [(loss(point + h)[0] - loss(point - h)[0]) / 2e-3 for h in np.eye(len(point)) * 1e-3]
    np.testing.assert_allclose(loss(point)[1], slopes, atol=5e-3)


@pytest.mark.xdist_group("workers")
def test_the_number_of_workers_changes_nothing():
    X, Y = ranked_cases(0)
    one, two = (lr.LabelRankingForest(n_estimators=6, n_jobs=n).fit(X, Y) for n in (1, 2))
    np.testing.assert_array_equal(one.predict_pairwise(X), two.predict_pairwise(X))


def test_damaged_arrays_are_refused(learner, tmp_path):
    path = tmp_path / "model.json"
    clone(learner).fit(*ranked_cases(0, rows=30)).save(path)
    whole = path.read_text()
    for damage in (
        lambda model: model["labels"].append("extra"),
        lambda model: model["arrays"].pop(next(iter(model["arrays"]))),
        lambda model: next(iter(model["arrays"].values())).update(data="AAAA"),
        lambda model: model.update(learner="os.system"),
    ):
        file = json.loads(whole)
        damage(file["model"])
        path.write_text(json.dumps(file))
        with pytest.raises(InputError, match="damaged"):
            load_model(path)


@pytest.mark.parametrize("name", lr.__all__)
def test_no_public_member_is_only_for_the_package(name):
    members = inspect.getmembers(getattr(lr, name))
    docs = [inspect.getdoc(member) or "" for key, member in members if not key.startswith("_")]
    assert not [doc for doc in docs if doc.startswith("Internal")]
