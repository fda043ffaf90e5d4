"""Themes, agreed weights, and how far a weight can move."""

from itertools import permutations

import cvxpy as cp
import numpy as np
import pytest

from capacitas import (
    Capacity,
    ChoquetRanker,
    InputError,
    bootstrap,
    explain_gap,
    firmness,
    load_model,
    reweighted,
    suggest_themes,
)
from capacitas.choquet.data.metrics import ranks
from tests.helpers import (
    all_monotonicity_rows,
    all_pairs,
    graded_options,
    minimum_features,
    random_capacity,
    sets_up_to,
    ticked_options,
)

pytestmark = pytest.mark.filterwarnings("ignore::capacitas.DataWarning")
THEMES = {"First": ["c0", "C 1"], "Second": ["c2", "c3"]}
X, y = graded_options(0, rows=80, n=5)


def given(seed, k, rows=12):
    rng = np.random.default_rng(seed)
    options = rng.random((rows, 5))
    ranker = ChoquetRanker(scaling="none", themes=THEMES)
    return ranker.use_capacity(random_capacity(rng, 5, k), options), options


def shapley_by_enumeration(capacity):
    weights, values = {frozenset(s): w for s, w in capacity.set_function().items()}, {}
    for order in (orders := list(permutations(capacity.criteria))):
        for i, name in enumerate(order):
            gain = weights[frozenset(order[: i + 1])] - weights[frozenset(order[:i])]
            values[name] = values.get(name, 0) + gain / len(orders)
    return np.array([values[name] for name in capacity.criteria])


def test_results_by_theme_sum_as_those_by_criterion_do(tmp_path):
    ChoquetRanker(themes=THEMES).fit(X, y).save(tmp_path / "model.json")
    ranker = load_model(tmp_path / "model.json")
    reasons, scores = ranker.reasons(X, by="theme"), ranker.decision_function(X)
    assert ranker.themes == THEMES and list(reasons) == ["First", "Second", "c4"]
    assert reasons.sum(axis=1).to_numpy() == pytest.approx(scores - ranker.typical_score_)
    assert reasons["Second"].tolist() == pytest.approx(ranker.reasons(X).eval("c2 + c3").tolist())
    assert ranker.importance(X, by="theme")["First"] == pytest.approx(
        ranker.importance(X)[:2].sum()
    )
    gap = explain_gap(ranker, X.iloc[0], X.iloc[1], by="theme")
    assert len(gap) == 3 and gap.sum() == pytest.approx(scores[0] - scores[1])
    assert ranker.capacity_ == ChoquetRanker().fit(X, y).capacity_


def test_a_theme_has_an_interval_and_may_name_a_list():
    ranker = ChoquetRanker.classic(C=100, themes=THEMES).fit(X, y)
    refits = bootstrap(ranker, X, y, refits=10, n_jobs=1)
    value, low, high = refits.shapley(by="theme").loc["First"]
    assert low < value < high and value == pytest.approx(refits.shapley()["shapley"][:2].sum())
    options, grades = ticked_options(0, rows=100)
    ranker = ChoquetRanker(k=1, themes={"More": ["extras", "certified"]}).fit(options, grades)
    assert list(ranker.importance(options, by="theme").index) == ["More", "size"]


@pytest.mark.parametrize(
    ("columns", "themes"),
    [
        (["Cost - price", "Cost - tax", "Risk - age", "x"], {"Cost": 2, "Risk": 1}),
        (["fuel_city", "fuel_road", "top speed", "top gear", "a.b"], {"fuel": 2, "top": 2}),
        (["q_one", "q_two"], {}),
        (["price", "price index", "price cap"], {}),
    ],
)
def test_themes_are_suggested_by_prefixes(columns, themes):
    assert {name: len(members) for name, members in suggest_themes(columns).items()} == themes


@pytest.mark.parametrize(
    "settings",
    [
        {"themes": ["c0"]},
        {"themes": {"a": ["c0"], "b": ["c0"]}},
        {"themes": {"a": ["c9"]}},
        {"themes": THEMES, "knowledge": ["First and c0 are complementary"]},
        {"themes": THEMES, "agreed": {"First": 1, "c0": 1}},
        {"themes": {"c0": ["c0", "c1"]}, "agreed": {"c0": 1}},
        {"agreed": {"c0": -1}},
        {"agreed": {"c0": np.nan}},
        {"agreed": {"nothing": 1}},
        {"agreed": dict.fromkeys(X, 0)},
        {"agreed_margin": 0.1},
        {"agreed": {"c0": 1}, "agreed_margin": 0, "knowledge": ["c1 matters more than c0"]},
    ],
)
def test_what_cannot_be_meant_is_refused(settings):
    with pytest.raises(InputError):
        ChoquetRanker.classic(k=1, C=10, **settings).fit(X, y)


def test_knowledge_of_themes_and_a_margin_give_the_optimum_of_the_plain_programme():
    known = ["Second matters more than First by 0.2", "First and Second are redundant by 0.1"]
    settings = {"themes": THEMES, "knowledge": known, "agreed": {"c4": 0.3}, "agreed_margin": 0.02}
    rows, grades, sets = X[:25], y[:25], sets_up_to(5, 2)
    ranker = ChoquetRanker(scaling="none", C=50, tol=1e-7, **settings).fit(rows, grades)
    w, features, (better, worse) = cp.Variable(15), minimum_features(rows, 2), all_pairs(grades)

    def weight(*members):
        return np.array([len({*s} & {*members}) / len(s) for s in sets]) @ w

    across = np.array([s[0] < 2 <= s[-1] < 4 for s in sets]) @ w
    loss = cp.mean(cp.pos(1 - (features[better] - features[worse]) @ w))
    bounds = [weight(2, 3) - weight(0, 1) >= 0.2 * cp.sum(w), across <= -0.1 * cp.sum(w)]
    bounds += [cp.abs(weight(4) - 0.3 * cp.sum(w)) <= 0.02 * cp.sum(w)]
    objective = cp.Minimize(cp.sum_squares(w) / 2 + 50 * loss)
    optimum = cp.Problem(objective, [all_monotonicity_rows(5, 2) @ w >= 0, *bounds]).solve()
    assert ranker.objective_ == pytest.approx(optimum, rel=1e-5)
    assert [*ranker.capacity_.mobius().values()] == pytest.approx(w.value / w.value.sum(), abs=2e-3)


@pytest.mark.parametrize("scaling", ["shapes", "minmax"])
@pytest.mark.parametrize("margin", [0, 0.03])
def test_agreed_weights_are_adopted_or_held_on_the_same_curves(scaling, margin):
    settings = {"scaling": scaling, "C": 100, "themes": THEMES}
    free = ChoquetRanker(**settings).fit(X, y)
    held = ChoquetRanker(**settings, agreed={"First": 70, "second": 10, "c4": 20})
    assert held.fit(X, y).capacity_ == free.capacity_
    values = shapley_by_enumeration(held.set_params(agreed_margin=margin).fit(X, y).capacity_)
    assert np.add.reduceat(values, [0, 2, 4]) == pytest.approx([0.7, 0.1, 0.2], abs=margin + 1e-8)
    assert held.utilities(X).equals(free.utilities(X))
    assert (held.predict_proba(X) @ [0, 1, 2]).mean() == pytest.approx(y.mean(), abs=0.05)
    if margin == 0:
        split = free.capacity_.shapley()[:2]
        assert held.capacity_.k == 1 and values[:2] == pytest.approx(0.7 * split / split.sum())


@pytest.mark.parametrize("k", [1, 2, 4])
@pytest.mark.parametrize("weight", [0, 0.1, 0.8, 1])
def test_another_weight_gives_a_capacity_that_has_it(k, weight):
    ranker, _ = given(k, k)
    capacity, before = reweighted(ranker, "First", weight), ranker.capacity_.shapley().to_numpy()
    after = shapley_by_enumeration(Capacity.from_mobius(capacity.mobius()))  # Which checks it.
    assert after[:2].sum() == pytest.approx(weight)
    if k <= 2:
        assert after[2:] == pytest.approx(before[2:] / before[2:].sum() * (1 - weight))


@pytest.mark.parametrize(
    ("k", "top", "by"), [(1, 1, "criterion"), (2, 3, "theme"), (3, 1, "theme")]
)
@pytest.mark.parametrize("seed", range(4))
def test_the_least_change_changes_the_top_and_no_smaller_one_does(seed, k, top, by):
    ranker, options = given(seed, k)

    def top_at(name, weight):
        return {*np.flatnonzero(ranks(reweighted(ranker, name, weight).integral(options)) <= top)}

    table = firmness(ranker, options, top=top, by=by)
    assert table[["lower", "upper"]].notna().any(axis=None)
    for name, row in table.iterrows():
        now = top_at(name, row["weight"])
        for end, limit in (("lower", 0), ("upper", 1)):
            reach = limit if np.isnan(row[end]) else row[end] + (1e-3 if end == "lower" else -1e-3)
            assert all(top_at(name, w) == now for w in np.linspace(row["weight"], reach, 6))
            if not np.isnan(row[end]):
                changed = now - {row[f"leaves at {end}"]} | {row[f"enters at {end}"]}
                assert top_at(name, row[end]) == changed != now


def test_firmness_of_judgements_ties_and_too_few_options():
    options = [[1, 0], [0, 1], [0.2, 0.2]]
    stated = ChoquetRanker(k=1).fit_preferences(options, [(0, 1)])
    assert firmness(stated, options)["lower"].tolist()[0] == pytest.approx(0.5, abs=1e-5)
    tied = ChoquetRanker.classic().use_capacity(Capacity.from_mobius({"a": 0.5, "b": 0.5}), options)
    ends = firmness(tied, options)[["lower", "upper"]]
    assert ends.to_numpy() == pytest.approx(0.5, abs=1e-5)
    with pytest.raises(InputError):
        firmness(tied, options, top=3)
