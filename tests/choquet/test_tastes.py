import numpy as np
import pandas as pd
import pytest
from scipy.special import log_softmax, softmax
from statsmodels.discrete.conditional_models import ConditionalLogit

from benchmarks.panels import MARKS
from benchmarks.panels import simulated as panel
from benchmarks.sql import in_sqlite
from benchmarks.tastes import KEYS, covered, fitted, segments, simulated
from capacitas import ChoquetRanker, InputError, evaluate, load_model, report, simulate
from capacitas.choquet.analysis.segments import looks_random
from capacitas.choquet.estimators.ranker import fitted_model, personal_of
from capacitas.choquet.people.hierarchy import Hierarchy
from capacitas.choquet.people.tasks import Tasks

PRODUCTS = pd.DataFrame({"brand": ["Alder", "Cedar"], "price": [20, 15], "battery": [12, 12]})


@pytest.fixture(scope="module")
def study():
    table = simulated(0, tasks=16, spread=0.5, gap=1)
    is_known = table["set"] % 4 != 3
    return fitted(table[is_known]), table[~is_known]


def chances(ranker, table, **more):
    return ranker.predict_choice(table.drop(columns=KEYS), table["set"], **more)


def loss(ranker, table, **more):
    return -np.log(chances(ranker, table, **more)[table["chosen"] == 1]).mean()


def chosen_by(table, merit):
    merit = merit + np.random.default_rng(0).gumbel(size=len(table))
    return table.assign(chosen=(merit == merit.groupby(table["set"]).transform("max")).astype(int))


def test_the_likelihood_and_its_derivatives_equal_a_plain_count():
    random = np.random.default_rng(0)
    sets = np.repeat(np.arange(30), random.integers(2, 6, 30))
    grades, X = (np.diff(sets, prepend=-1) != 0) * 1, random.normal(size=(len(sets), 3))
    order, tastes = random.permutation(len(sets)), random.normal(size=(5, 3))
    tasks = Tasks(X[order], grades[order], sets[order], sets[order] % 5, 1.0 + sets[order] % 2)
    plain = np.zeros(5)
    for s in range(30):
        plain[s % 5] += (1 + s % 2) * log_softmax(X[sets == s] @ tastes[s % 5])[0]
    values, gradients = tasks.evaluate(tastes)
    np.testing.assert_allclose(values, plain, rtol=1e-5)
    for i, step in enumerate(0.01 * np.eye(3)):
        up, down = tasks.evaluate(tastes + step), tasks.evaluate(tastes - step)
        np.testing.assert_allclose((up[0] - down[0]) / 0.02, gradients[:, i], atol=0.01)
        np.testing.assert_allclose(
            (down[1] - up[1]) / 0.02, tasks.information(tastes)[:, i], atol=0.01
        )


def test_pooled_weights_and_their_errors_are_those_of_statsmodels():
    table = simulated(1, people=30, spread=0)
    X = (X := table[["price", "battery"]].to_numpy()) / X.std(axis=0)
    keys = table[["chosen", "set", "person"]].to_numpy().T
    tasks = Tasks(X, *keys, np.ones(len(X)))
    hierarchy = Hierarchy(tasks, np.ones((30, 1)), np.zeros(2, dtype=bool))
    exact, means = ConditionalLogit(keys[0], X, groups=keys[1]).fit(disp=False), hierarchy.pooled()
    np.testing.assert_allclose(means[0], exact.params, atol=0.005)
    root = hierarchy.error_root(tasks.information(hierarchy.design @ means))
    np.testing.assert_allclose(np.linalg.norm(root, axis=1), exact.bse, rtol=0.02)


def test_the_sampler_finds_a_planted_population():
    random, (sets, people) = np.random.default_rng(0), np.arange(14_400) // np.array([[3], [36]])
    X, tastes = (
        random.normal(size=(14_400, 2)),
        [1, -0.5] + random.normal(size=(400, 2)) * [1, 0.01],
    )
    merit = ((X * tastes[people]).sum(axis=1) + random.gumbel(size=14_400)).reshape(-1, 3)
    tasks = Tasks(
        X, (merit == merit.max(axis=1)[:, None]).ravel() * 1, sets, people, np.ones(14_400)
    )
    hierarchy = Hierarchy(tasks, np.ones((400, 1)), np.zeros(2, dtype=bool))
    means, covariances, draws = hierarchy.sampled(hierarchy.pooled(), 0, lambda *_: None)
    np.testing.assert_allclose(means.mean(axis=0)[0], tastes.mean(axis=0), atol=0.08)
    np.testing.assert_allclose(np.sqrt(covariances.mean(axis=0).diagonal()), [1, 0], atol=0.15)
    low, high = np.quantile(draws[..., 0], [0.05, 0.95], axis=0)
    assert ((low < tastes[:, 0]) & (tastes[:, 0] < high)).mean() == pytest.approx(0.9, abs=0.05)


def test_known_people_are_predicted_better_and_others_get_the_population(study, tmp_path):
    ranker, unseen = study
    assert loss(ranker, unseen, people=unseen["person"]) < loss(ranker, unseen) - 0.05
    assert (
        chances(ranker, unseen, people=unseen["person"] + 1_000).tolist()
        == chances(ranker, unseen).tolist()
    )
    known = {"sets": unseen["set"], "people": unseen["person"]}
    as_text = chances(ranker, unseen, people=unseen["person"].astype(str))
    np.testing.assert_array_equal(ranker.predict_proba(unseen.drop(columns=KEYS), **known), as_text)
    ranker.save(tmp_path / "m.json")
    assert (tmp_path / "m.json").stat().st_size < 12_000
    loaded = load_model(tmp_path / "m.json")
    np.testing.assert_allclose(
        chances(loaded, unseen, people=unseen["person"]), chances(ranker, unseen)
    )
    pd.testing.assert_frame_equal(loaded.trade_offs("price"), ranker.trade_offs("price"))
    np.testing.assert_allclose(simulate(loaded, PRODUCTS), simulate(ranker, PRODUCTS), atol=0.05)


def test_nobody_likes_a_higher_price(study):
    rows = pd.concat([PRODUCTS, PRODUCTS.assign(price=[25, 15])] * 200)
    shares = study[0].predict_choice(rows, np.arange(800) // 2, people=np.arange(800) // 4)
    assert (shares[2::4] <= shares[::4] + 1e-6).all()


def test_two_planted_segments_are_found_and_one_where_tastes_vary_by_degrees(study):
    assert segments(study[0]) == 2 and segments(fitted(simulated(0, spread=2))) == 1


def test_people_who_are_alike_get_one_model_whose_worths_are_covered():
    rankers = [fitted(simulated(seed, people=80, spread=0)) for seed in range(20)]
    assert sum(fitted_model(one).tastes.differ == "no" for one in rankers) >= 19
    assert np.mean([covered(one) for one in rankers]) >= 0.9
    worths = rankers[0].part_worths().set_index("criterion")
    assert (
        worths["worth"].groupby(level=0).sum().abs().max() < 0.02
        and not worths["spread"].round(9).any()
    )
    with pytest.raises(InputError, match="'brand'"):
        rankers[0].trade_offs("brand")


def test_a_price_that_does_not_matter_gives_no_bounded_worth():
    table = simulated(0, people=60)
    steps = fitted(chosen_by(table, table["battery"] / 8)).trade_offs("price")
    assert np.isinf(steps[["lower", "upper"]]).all(axis=None)


def test_a_copy_of_a_product_takes_most_from_its_like(study):
    before = simulate(study[0], PRODUCTS)["share"].to_numpy()
    after = simulate(study[0], PRODUCTS.iloc[[0, 1, 0]])
    assert (
        after["share"].sum() == pytest.approx(1)
        and after["share"].between(after["lower"], after["upper"]).all()
    )
    assert (
        after["share"].iloc[1] > before[1] / (1 + before[0]) + 0.03
    )  # What a logit would leave it.


@pytest.mark.parametrize("tasks", [1, 6])
def test_a_trait_shifts_tastes_and_only_one_that_does_is_named(tasks):
    table, random = simulated(2, people=1_500 // tasks, tasks=tasks), np.random.default_rng(1)
    table["pass"] = np.where(table["person"] % 4, "no", "yes")
    table["income"] = random.lognormal(10, size=1_500)[table["person"]].round()
    table["region"] = random.choice([*"NESW"], 1_500)[table["person"]]
    is_theirs = (table["pass"] == "yes") & (table["brand"] == "Cedar")
    table = chosen_by(table, 2.0 * is_theirs - 0.1 * table["price"])
    tastes = fitted_model(ranker := fitted(table)).tastes
    assert [trait.name for trait in tastes.traits] == ["pass"] and len(tastes.tried) == 3
    assert list(ranker.capacity_.criteria) == ["brand", "price", "battery"]
    assert chances(ranker, table)[is_theirs].mean() == pytest.approx(
        table["chosen"][is_theirs].mean(), abs=0.02
    )
    without = chances(ranker, table.drop(columns="pass"))
    assert without[is_theirs].mean() < table["chosen"][is_theirs].mean() - 0.15


@pytest.mark.parametrize("label", [None, "None"])
@pytest.mark.parametrize("ranker", [ChoquetRanker(), ChoquetRanker.classic(missing="drop", C=100)])
def test_none_is_an_option_of_its_own(label, ranker):
    table = simulated(3, people=600, tasks=1)
    is_none = pd.Series(np.arange(len(table)) % 3 == 2)
    table = chosen_by(table, (table["battery"] / 8 - table["price"] / 8).mask(is_none, -0.5))
    X = table.drop(columns=KEYS).mask(is_none, axis=0)
    X["brand"] = X["brand"].mask(is_none, label)
    shares = ranker.fit(X, table["chosen"], sets=table["set"]).predict_choice(X, table["set"])
    assert shares[is_none].mean() == pytest.approx(table["chosen"][is_none].mean(), abs=0.005)
    model = fitted_model(ranker)
    assert not any(scale.knows_gaps or "None" in (scale.levels or ()) for scale in model.scales)
    assert ranker.reasons(X)[is_none].isna().all(axis=None)
    rows = X.assign(set=table["set"], row=table.index)
    queried = in_sqlite(rows, ranker.to_sql("t", keep=["row"]), "t").sort_values("row")
    assert queried["chance"].to_numpy() == pytest.approx(shares, abs=1e-9)
    np.testing.assert_allclose(
        ranker.predict_choice(X[:3]), softmax(model.choice.slope * ranker.decision_function(X[:3]))
    )


def test_those_who_guess_are_flagged_and_few_others():
    table = simulated(0, people=200, tasks=20)
    random = chosen_by(table, 0.0 * table["price"])
    flagged = looks_random(personal_of(fitted(table.mask(table["person"] < 20, random, axis=0))))
    assert flagged[:20].mean() > 0.3 and flagged[20:].mean() < 0.03


def test_held_out_figures_are_given_for_new_and_for_known_people():
    table = simulated(0, people=120, spread=3)
    result = evaluate(
        ChoquetRanker(),
        table.drop(columns=KEYS),
        table["chosen"],
        sets=table["set"],
        people=table["person"],
    )
    losses = result.table["log loss"]
    assert (
        losses["This model, for known people"]
        < losses["Conditional logit, for known people"] - 0.03
    )
    assert losses["This model"] < losses["Conditional logit"] + 0.01


def test_a_known_judge_gets_chances_of_their_own():
    sheets = panel(0, entries=150, judges=6, hidden=0.5).sheets.assign(idea=5, plan=5)
    known, unseen = sheets[:300], sheets[300:]
    ranker = ChoquetRanker().fit(known[MARKS], known["overall"], people=known["judge"])
    losses = [
        -np.log(
            ranker.predict_proba(unseen[MARKS], people=people)[range(150), unseen["overall"] - 1]
        ).mean()
        for people in (unseen["judge"], ["nobody"] * 150, None)
    ]
    assert losses[0] < losses[1] - 0.02 and losses[1] == losses[2]


def test_a_price_and_words_have_worths_and_tasters_are_people_who_number_their_sets_anew():
    table = simulated(0, people=20, tasks=12)
    X = table[["brand", "price"]].assign(taster=[f"Taster {chr(65 + i)}" for i in table["person"]])
    X["survey weight"] = 0.5 + table["person"] / 20
    ranker = ChoquetRanker().fit(X, table["chosen"], sets=table["set"])
    assert "Taster" not in fitted_model(ranker).model_dump_json()
    assert not fitted_model(ranker).tastes.tried
    worths = report(ranker, X, table["chosen"], sets=table["set"]).sections["trade_offs"].table
    assert len(worths) == X["brand"].nunique() - 1
    anew = ranker.predict_choice(X, table["set"] % 12, people=X["taster"])
    assert anew.sum() == pytest.approx(240)
