"""Choice sets, beside pairs listed one by one."""

from itertools import permutations

import cvxpy as cp
import numpy as np
import pandas as pd
import pytest
from scipy.special import softmax
from sklearn.linear_model import LogisticRegression

from capacitas import ChoquetRanker, DataWarning, InputError, bootstrap, load_model
from capacitas.choquet.fitting.reading import read_dataset
from capacitas.choquet.links.choice import Stages
from capacitas.choquet.settings.params import Params
from capacitas.study.options.logit import logit_scores
from tests.choquet.findings import warns

pytestmark = pytest.mark.filterwarnings("ignore::capacitas.DataWarning")


def choices(seed, count=300, sizes=(2, 6), strength=4):
    """Sets differ in their level of a, which only compares within them. Gives the true chances."""
    rng = np.random.default_rng(seed)
    sets = rng.permutation(np.repeat(np.arange(count), rng.integers(*sizes, count)))
    X = pd.DataFrame(rng.random((len(sets), 3)), columns=list("abc"))
    X["a"] = (X["a"] + 2 * rng.random(count)[sets]) / 3
    merit = strength * (2 * X["a"] + X[["b", "c"]].min(axis=1))
    noisy = merit + rng.gumbel(size=len(sets))
    return (
        X,
        noisy.groupby(sets).rank(ascending=False),
        sets,
        merit.groupby(sets).transform(softmax),
    )


def pairs_of(y, sets):
    y = np.asarray(y)
    return np.nonzero((y[:, None] > y) & (sets[:, None] == sets))


@pytest.mark.parametrize("form", ["chosen", "places", "tied", "weighted"])
def test_the_objective_agrees_with_an_all_pairs_programme(form):
    X, places, sets, _ = choices(0, 40, (2, 17))
    y = {"places": -places, "tied": -(places // 3)}.get(form, places == 1)
    weights = 1 + sets % 3 * (form == "weighted")
    ranker = ChoquetRanker.classic(C=300, tol=1e-7).fit(X, y, sets=sets, sample_weight=weights)
    u, (better, worse) = ranker.utilities(X).to_numpy(), pairs_of(y, sets)
    both = [(0, 1), (0, 2), (1, 2)]
    features, w = np.column_stack([u, *(u[:, p].min(axis=1) for p in both)]), cp.Variable(6)
    monotone = [w[i] >= sum(cp.neg(w[3 + j]) for j in range(3) if i in both[j]) for i in range(3)]
    shares = weights[better] / weights[better].sum()
    hinge = shares @ cp.pos(1 - (features[better] - features[worse]) @ w)
    optimum = cp.Problem(cp.Minimize(cp.sum_squares(w) / 2 + 300 * hinge), monotone).solve()
    assert ranker.objective_ == pytest.approx(optimum, rel=1e-5)
    gaps = np.subtract(*ranker.decision_function(X)[[better, worse]])
    assert ranker.score(X, y, weights, sets=sets) == pytest.approx(shares @ (np.sign(gaps) + 1) / 2)


def test_the_likelihood_of_places_is_that_of_plackett_and_luce():
    scores, sets = np.array([0.3, -1, 2, 0.5]), np.zeros(4, dtype=int)
    chances = [
        np.exp(Stages(np.array(p), sets, np.ones(4)).value(scores)) for p in permutations(range(4))
    ]
    assert sum(chances) == pytest.approx(1)
    assert chances[-1] == pytest.approx(np.prod([softmax(scores[i:])[0] for i in range(3)]))


def test_its_gradient_and_curvature_are_those_of_its_value():
    X, places, sets, _ = choices(1, 6, (2, 20))
    data = read_dataset(Params(), X, -places, sample_weight=1 + sets, sets=sets)
    likelihood = data.outcome.likelihood(data)
    scores, steps = X["b"].to_numpy(), np.eye(len(X)) * 1e-5
    own, slack = (at := likelihood.expand(scores)).factors(np.eye(len(X)))
    slopes = [likelihood.value(scores + h) - likelihood.value(scores - h) for h in steps]
    bends = [likelihood.expand(scores - h).gradient - at.gradient for h in steps]
    np.testing.assert_allclose(at.gradient, np.divide(slopes, 2e-5), atol=1e-6)
    np.testing.assert_allclose(own.T @ own - slack.T @ slack, np.divide(bends, 1e-5), atol=1e-4)


def test_the_baseline_is_a_logistic_regression_on_differences():
    X, places, sets, _ = choices(2, 2000, (2, 3))
    gaps = np.subtract(*X.to_numpy()[list(pairs_of(-places, sets))])
    signs = np.resize([1, -1], len(gaps))
    peer = LogisticRegression(C=1e9, fit_intercept=False, tol=1e-9).fit(
        gaps * signs[:, None], signs
    )
    found = logit_scores(read_dataset(Params(), X, -places, sets=sets), X)
    np.testing.assert_allclose(np.diff(found), np.diff(X @ peer.coef_[0]), atol=0.02)


@pytest.mark.parametrize("ranker", [ChoquetRanker.classic(directions="auto"), ChoquetRanker.auto()])
def test_the_chances_are_near_the_true_ones(ranker, tmp_path):
    (X, places, sets, _), (new, _, new_sets, truth) = choices(3, 700), choices(4)
    ranker.fit(X, places == 1, sets=sets).save(tmp_path / "m.json")
    chances = load_model(tmp_path / "m.json").predict_choice(new, sets=new_sets)
    np.testing.assert_allclose(np.bincount(new_sets, chances), 1)
    assert np.abs(chances - truth).mean() < 0.04
    assert ranker.capacity_.interaction(["b", "c"]) > 0.1
    assert not hasattr(ranker, "predict")
    reasons, scores = ranker.reasons(new, sets=new_sets), pd.Series(ranker.decision_function(new))
    np.testing.assert_allclose(
        reasons.sum(axis=1), scores - scores.groupby(new_sets).transform("mean"), atol=1e-9
    )


def test_noise_gives_nearly_even_chances():
    sureness = []
    for seed in range(8):
        X, places, sets, _ = choices(seed, 40, (4, 5), strength=0)
        chances = ChoquetRanker.auto().fit(X, places == 1, sets=sets).predict_choice(X, sets)
        sureness.append(pd.Series(chances).groupby(sets).max().mean())
    assert np.mean(sureness) < 0.3


def test_directions_are_judged_within_sets():
    """Dear sets are small, so over the whole table dear options are chosen more often."""
    rng, sets = np.random.default_rng(0), np.repeat(np.arange(200), [2, 8] * 100)
    price = pd.Series(100 * (sets % 2 == 0) + rng.normal(0, 5, len(sets)), name="price")
    chosen = price == price.groupby(sets).transform("min")
    assert price[chosen].mean() > price.mean()
    for ranker in (ChoquetRanker.classic(directions="auto"), ChoquetRanker.auto()):
        assert ranker.fit(price.to_frame(), chosen, sets=sets).directions_ == {"price": "cost"}


def test_folds_and_resamples_keep_sets_and_people_whole():
    X, places, sets, _ = choices(0, 60, (3, 4))
    data = read_dataset(Params(), X, places == 1, groups=sets // 5, sets=sets)
    for known, unseen in map(data.split, data.folds(0)):
        assert not set(known.groups) & set(unseen.groups)
    for part in (data.resampled(np.random.default_rng(0)), data.thinned(100)):
        assert (np.bincount(part.sets) == 3).all()
        assert (np.bincount(part.sets, part.merit) == 1).all()
    ranker = ChoquetRanker.classic(C=100).fit(X, places == 1, sets=sets)
    refits = bootstrap(ranker, X, places == 1, sets=sets, refits=10, n_jobs=1)
    assert refits.ranks(X, sets=sets)["worst"].max() == 3
    with pytest.raises(InputError, match="fitted with sets"):
        bootstrap(ranker, X, places == 1)


def test_what_cannot_be_learned_from_is_named():
    X, places, sets, _ = choices(0, 30, (3, 4))
    names, chosen = np.char.add("T", sets.astype(str)), (places == 1) & (sets != 7)
    names[np.flatnonzero((sets == 9) & ~chosen)[0]] = "lone"
    with pytest.warns(DataWarning) as caught:
        ranker = ChoquetRanker.classic(C=100, missing="drop")
        ranker.fit(X.assign(budget=np.sqrt(sets)), chosen, sets=names)
    said = " ".join(str(warning.message) for warning in caught)
    assert "1 set ('lone') with only one option" in said
    assert "1 set ('T7') in which no option is chosen" in said
    codes = [(w.message.code, w.message.args[0].columns) for w in caught]
    assert ("trait", ("budget",)) in codes and ("constant", ("budget",)) not in codes
    assert "budget" not in ranker.capacity_.criteria
    with pytest.warns(DataWarning) as caught:
        kept = ChoquetRanker.classic(C=100, directions="benefit")
        kept.fit(X.assign(budget=np.sqrt(sets)), chosen, sets=names)
    assert "constant_in_sets" in [w.message.code for w in caught]
    assert kept.capacity_.shapley()["budget"] == 0
    gapped = X.assign(a=X["a"].mask((sets == 3) & chosen))
    with warns("sets_left_out", naming=["1 set ('3')"]):
        ranker.fit(gapped, places == 1, sets=sets)
    with warns("no_score", []):
        ranker.predict_choice(gapped, sets)
    for arguments, words in (
        ({"sets": np.arange(len(X))}, "has only one row"),
        ({"sets": chosen}, "all its options level"),
        ({"sets": np.where(sets == 3, np.nan, sets)}, "is empty in rows"),
        ({"sets": sets, "groups": np.arange(len(X)) % 7}, "group changes within"),
        ({"sets": sets, "sample_weight": X["b"]}, "weight changes within"),
    ):
        with pytest.raises(InputError, match=words):
            ChoquetRanker.classic().fit(X, chosen, **arguments)
    with pytest.raises(InputError, match="Use cutting planes"):
        ChoquetRanker.classic(solver="lp").fit(X, chosen, sets=sets)
    with pytest.raises(InputError, match="no choices"):
        ChoquetRanker.classic(C=10).fit(X, chosen).predict_choice(X)
