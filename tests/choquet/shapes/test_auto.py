"""Learning from a table as it comes. All data is simulated."""

import numpy as np
import pandas as pd
import pytest

from capacitas import (
    ChoquetRanker,
    InputError,
    bootstrap,
    load_model,
    robust_analysis,
    what_it_takes,
)
from capacitas._util.errors import collect_warnings
from capacitas.choquet.analysis.bootstrap import saved_form
from capacitas.choquet.estimators.ranker import fitted_model
from tests.choquet.findings import warns
from tests.helpers import coffees, confounded, graded_options

pytestmark = pytest.mark.filterwarnings("ignore::capacitas.DataWarning")
X, y = coffees()
ROAST, ALTITUDE = "roast (°C)", "altitude (m)"


@pytest.fixture(scope="module")
def ranker():
    with collect_warnings():
        return ChoquetRanker.auto().fit(X, y)


def by_level(ranker, table, name):
    return ranker.utilities(table)[name].groupby(table[name]).first()


def test_what_was_planted_is_found_and_certified(ranker):
    ways = {"origin": "free", ROAST: "peak", ALTITUDE: "benefit", "defects": "cost"}
    assert ways.items() <= ranker.directions_.items()
    order = by_level(ranker, X, "origin").sort_values().index.tolist()
    assert order == ["Vietnam", "Brazil", "Colombia", "Kenya", "Ethiopia"]
    assert by_level(ranker, X, ROAST).idxmax() == pytest.approx(210, abs=4)
    assert [s for s, m in ranker.capacity_.mobius().items() if len(s) > 1 and m > 0] == [
        (ROAST, ALTITUDE)
    ]
    utilities = ranker.utilities(X)
    assert utilities["defects"][X["defects"].isna()].max() < utilities["defects"].quantile(0.15)
    assert (utilities.min(axis=None), utilities.max(axis=None)) == (0, 1)
    assert ranker.gap_ <= ranker.tol and len(fitted_model(ranker).training.bounds) == ranker.n_iter_


def test_a_criterion_without_effect_is_named_and_has_no_weight():
    with warns("small_effect", ["sack (kg)"]):
        assert ChoquetRanker.auto().fit(X, y).capacity_.shapley()["sack (kg)"] == 0


def test_a_monotone_truth_comes_back_monotone():
    right = []
    for seed in range(20):
        rng = np.random.default_rng(seed)
        a, b, c = (table := rng.random((400, 3))).T
        grades = pd.qcut(a.clip(0, 0.5) * 2 - b**3 + (c > 0.7) + rng.normal(0, 0.3, 400), 4, False)
        found = ChoquetRanker.auto().fit(table, grades).directions_
        right.append(list(found.values()) == ["benefit", "cost", "benefit"])
    assert sum(right) >= 18


@pytest.mark.parametrize(
    "ranker", [ChoquetRanker.auto(), ChoquetRanker.classic(directions="auto", C=100)]
)
def test_directions_and_orders_are_judged_with_the_other_criteria_held_equal(ranker):
    table, grades = confounded()
    assert table["purity"].corr(grades) < -0.2
    assert grades.groupby(table["tint"]).mean().idxmax() == "dull"
    assert ranker.fit(table, grades).directions_["purity"] == "benefit"
    assert by_level(ranker, table, "tint").sort_values().index.tolist() == ["dull", "plain", "rich"]


def test_a_direction_or_an_order_is_obeyed_against_the_data():
    wrong = ["Ethiopia", "Vietnam", "Kenya", "Brazil", "Colombia"]
    table = X.assign(
        origin=pd.Categorical(X["origin"], wrong, ordered=True),
        heat=pd.cut(X[ROAST], [0, 204, 216, 999], labels=["low", "medium", "high"]).astype(str),
    ).drop(columns=ROAST)
    with warns("against_direction", ["origin", ALTITUDE, "heat"]):
        found = ChoquetRanker.auto(directions={ALTITUDE: "cost"}).fit(table, y)
    assert (found.directions_[ALTITUDE], found.directions_["defects"]) == ("cost", "cost")
    assert by_level(found, table, ALTITUDE).is_monotonic_decreasing
    for name, order in (("origin", wrong), ("heat", ["low", "medium", "high"])):
        utilities = by_level(found, table, name)[order]
        assert utilities.is_monotonic_increasing or utilities.is_monotonic_decreasing


def test_letters_and_coded_categories_need_no_order():
    letters = X["origin"].map({"Brazil": "A", "Ethiopia": "B", "Vietnam": "C"}).fillna("D")
    for cells in (letters, letters.map({"A": 1, "B": 2, "C": 3, "D": 4}).astype("category")):
        found = ChoquetRanker.auto().fit(table := X.assign(origin=cells), y)
        assert by_level(found, table, "origin").argsort().tolist() == [2, 0, 3, 1]


def test_only_named_shapes_bend_under_the_usual_scaling():
    ways = {"origin": "free", "process": "free", ROAST: "peak", "defects": "cost"}
    found = ChoquetRanker.classic(directions=ways, missing="learned").fit(X, y)
    assert found.directions_ == dict.fromkeys(X, "benefit") | ways
    assert found.utilities(X)[ALTITUDE].corr(X[ALTITUDE]) == pytest.approx(1)


def test_a_rare_level_is_shrunk_and_a_new_one_is_average(ranker):
    with warns("new_level", ["origin"], ["row 0", "'Peru'"]):
        new = ranker.utilities(X.head(2).assign(origin=["Peru", " kenya"]))["origin"]
    assert new[0] == pytest.approx(ranker.utilities(X)["origin"].mean())
    assert new[1] == pytest.approx(by_level(ranker, X, "origin")["Kenya"])
    # One row that did far better than its other criteria explain.
    luckiest = np.argmin(np.where(y == "excellent", ranker.decision_function(X), 1))
    table = X.assign(origin=X["origin"].mask(X.index == luckiest, "Peru"))
    found = by_level(ChoquetRanker.auto().fit(table, y), table, "origin")
    assert found["Brazil"] < found["Peru"] < found["Ethiopia"]


def test_a_gap_that_was_never_seen_counts_as_average_aloud(ranker):
    with warns("gaps_filled", [ALTITUDE]):
        gap = ranker.utilities(X.head(1).assign(**{ALTITUDE: np.nan}))[ALTITUDE][0]
    assert gap == pytest.approx(ranker.utilities(X)[ALTITUDE].mean())
    with collect_warnings() as said:
        ranker.predict(X)
    assert said == []


def test_a_column_of_names_gets_no_weight_and_no_place_in_the_model():
    named = X.assign(lot=[f"lot {i}" for i in X.index])
    with warns("identifier", ["lot"]):
        assert "lot" not in ChoquetRanker().fit(named, y).capacity_.criteria
    with warns("too_many_levels", ["lot"], ["500"]):
        found = ChoquetRanker(directions={"lot": "free"}).fit(named, y)
    assert found.capacity_.shapley()["lot"] == 0
    assert "lot 7" not in fitted_model(found).model_dump_json()


def test_a_number_that_acts_as_a_label_is_the_unit_unless_it_is_made_a_category():
    rng = np.random.default_rng(0)
    who, effects = rng.integers(60, size=1_200), rng.normal(size=60)
    table = pd.DataFrame({"who": who, "other": rng.normal(size=1_200)})
    grades = pd.qcut(effects[who] + table["other"] + rng.normal(0, 0.7, 1_200), 4, labels=False)
    assert ChoquetRanker().fit(table, grades).capacity_.criteria == ("other",)
    table = table.astype({"who": "category"})
    found = by_level(ChoquetRanker(directions={"who": "free"}).fit(table, grades), table, "who")
    assert np.corrcoef(found, effects)[0, 1] > 0.9


def test_the_order_of_rows_and_the_units_do_not_matter(ranker):
    other = X.assign(**{ALTITUDE: X[ALTITUDE] * 1e-6 + 5}).sample(frac=1, random_state=0)
    scores = ChoquetRanker.auto().fit(other, y[other.index]).decision_function(other.sort_index())
    np.testing.assert_allclose(scores, ranker.decision_function(X), atol=2e-3)


def test_k_knowledge_and_statements_count():
    assert ChoquetRanker.auto(k=1).fit(X, y).capacity_.k == 1
    assert ChoquetRanker.auto(max_interactions=0).fit(X, y).capacity_.k == 1
    assert ChoquetRanker.auto(k="auto").fit(X, y).k_ == 2
    known = ["sack (kg) matters more than process", "origin and defects are redundant by 0.1"]
    known.append(f"{ROAST} does not interact with {ALTITUDE}")
    capacity = ChoquetRanker.auto(knowledge=known).fit(X, y, groups=X.index // 5).capacity_
    assert capacity.shapley()["sack (kg)"] >= capacity.shapley()["process"] + 0.01 - 1e-9
    assert capacity.interaction(["origin", "defects"]) <= -0.1 + 1e-9
    assert capacity.interaction([ROAST, ALTITUDE]) == 0
    heavy, light = (X.index[X["sack (kg)"] == size][:100] for size in (70, 30))
    stated = ChoquetRanker.auto().fit_preferences(X, list(zip(heavy, light, strict=True)), y=y)
    assert (
        stated.directions_["sack (kg)"] == "benefit"
        and stated.capacity_.shapley()["sack (kg)"] > 0.02
    )


def test_statements_alone_give_shapes():
    rng, merit = np.random.default_rng(0), y.map({"poor": 0, "fair": 1, "good": 2, "excellent": 3})
    pairs = [(a, b) for a, b in rng.integers(500, size=(1_500, 2)) if merit[a] > merit[b]]
    found = ChoquetRanker.auto(C=1e3).fit_preferences(X, pairs)
    assert found.directions_[ROAST] == "peak" and found.score(X, merit) > 0.93


def test_a_triple_is_found_where_k_allows_it():
    table = np.random.default_rng(0).random((1_500, 4))
    grades = pd.qcut(3 * table[:, :3].min(axis=1) + table[:, 3], 5, labels=False)
    assert (
        ChoquetRanker.auto(k=3).fit(table, grades).capacity_.interaction(["x1", "x2", "x3"]) > 0.4
    )


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"solver": "lp"}, "cannot go with the solver 'lp'"),
        ({"scaling": "none"}, "cannot go with no scaling"),
        ({"directions": {"origin": "peak"}}, "no known order.*direction 'free'"),
    ],
)
def test_what_cannot_go_with_shapes_is_named(settings, message):
    with pytest.raises(InputError, match=message):
        ChoquetRanker.auto(**settings).fit(X, y)


def test_a_saved_model_scores_and_refits_alike(tmp_path):
    first = ChoquetRanker.auto(directions={ALTITUDE: "benefit", ROAST: "free"}).fit(X, y)
    first.save(tmp_path / "m.json")
    later = load_model(tmp_path / "m.json")
    assert fitted_model(later) == fitted_model(first) == fitted_model(later.fit(X, y))


def test_what_it_takes_is_the_nearest_value_that_is_enough_and_never_a_gap():
    table = X.assign(defects=X["defects"].fillna(9).mask((y == "excellent") & (X.index % 4 > 0)))
    found, reached = ChoquetRanker.auto().fit(table, y), 0
    assert fitted_model(found).scales[4].fill == 1
    for row in range(0, 120, 3):
        option, rival = table.iloc[[row]], table.iloc[[row + 1]]
        target = found.decision_function(rival)[0]
        if found.decision_function(option)[0] > target:
            continue
        for name, (now, needed, score) in (
            what_it_takes(found, option, rival).dropna(subset="score").iterrows()
        ):
            assert pd.notna(needed)
            assert found.decision_function(option.assign(**{name: needed}))[0] == pytest.approx(
                score
            )
            if name == ROAST:
                nearer = np.arange(now - abs(needed - now) + 1, now + abs(needed - now))
                tried = option.loc[option.index.repeat(len(nearer))].assign(**{ROAST: nearer})
                assert found.decision_function(tried).max() <= target + 1e-12 < score
                reached += 1
    assert reached >= 2


def test_the_bootstrap_learns_the_shapes_anew(ranker):
    refits = bootstrap(ranker, X, y, refits=8, n_jobs=1)
    scores = refits.scores(X)
    assert min(np.corrcoef(own, ranker.decision_function(X))[0, 1] for own in scores) > 0.97
    assert refits.interactions()["sure"][ROAST, ALTITUDE]
    assert len({own[2].utilities for own in saved_form(refits).own_scales}) == 8


def test_the_robust_analysis_holds_the_fitted_shapes_fixed(ranker):
    options = X.iloc[[0] * 3].assign(**{ROAST: [190, 210, 235]}).reset_index(drop=True)
    necessary = robust_analysis(ranker, options, samples=50).necessary
    assert necessary[1].tolist() == [False, True, False] and necessary.loc[1].all()
    with pytest.raises(InputError, match="Fit it first"):
        robust_analysis(ChoquetRanker.auto(), options)


def test_an_outlier_neither_makes_a_peak_nor_coarsens_what_it_takes():
    table, weights = X.astype({ALTITUDE: float}), np.ones(500)
    worst = np.argmax(np.where(y == "poor", X[ALTITUDE] - 90 * abs(X[ROAST] - 210), -np.inf))
    table.loc[worst, ALTITUDE], weights[worst] = 5e8, 3
    found = ChoquetRanker.auto().fit(table, y, sample_weight=weights)
    assert found.directions_[ALTITUDE] == "benefit"
    option = table.head(1).assign(**{ROAST: 210, ALTITUDE: 1_000.0})
    needed = what_it_takes(found, option, option.assign(**{ALTITUDE: 1_300.0}))["needed"]
    assert 1_300 < needed[ALTITUDE] <= 1_310


def test_in_pure_noise_next_to_no_effect_is_called_clear():
    clear = 0
    for seed in range(20):
        rng = np.random.default_rng(seed)
        with collect_warnings() as said:
            ChoquetRanker.auto().fit(rng.random((200, 6)), rng.integers(3, size=200))
        clear += any(f"'x{i}'" not in " ".join(said) for i in range(1, 7))
    assert clear <= 2


@pytest.mark.parametrize("seed", range(12))
def test_with_every_direction_backwards_the_fit_is_refused(seed):
    X, y = graded_options(seed, rows=120)
    with pytest.raises(InputError, match="backwards"):
        ChoquetRanker.auto(directions="cost").fit(X, y)
