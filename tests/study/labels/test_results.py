import numpy as np
import pandas as pd
import pytest
from scipy.stats import kruskal, spearmanr

from capacitas.label_ranking import CalibratedLabelRanker, ChoquetPlackettLuce
from capacitas.label_ranking.features import learn_feature
from capacitas.label_ranking.preferences import Preferences
from capacitas.study.labels.drivers import (
    _p_value,
    chance_caveat,
    drivers_finding,
    ordered_share,
    reversal_caveat,
)
from capacitas.study.labels.segments import Segments
from capacitas.study.labels.tables import detailed_predictions


@pytest.fixture(scope="module")
def media():
    """Radio is ticked in the country, cartoons with children, and news by anyone."""
    rng = np.random.default_rng(0)
    X = pd.DataFrame(
        {"area": rng.choice(["rural", "town", "city"], 900), "children": rng.integers(2, size=900)}
    )
    chances = {"radio": 0.2 + 0.6 * (X["area"] == "rural"), "toons": 0.1 + 0.8 * X["children"]}
    Y = (pd.DataFrame(chances).assign(news=0.6) > rng.random((900, 3))).astype(int)
    return X, CalibratedLabelRanker(ChoquetPlackettLuce()).fit(X, Y)


def test_a_category_can_be_the_main_driver(media):
    assert "is mainly 'area: rural'." in drivers_finding(media[1].ranker_, "radio")
    assert "is mainly 'high children'." in drivers_finding(media[1].ranker_, "toons")


def test_what_makes_one_label_apply_is_not_credited_to_another(media):
    strengths = media[1].ranker_.strengths_
    assert strengths["news"] < strengths["toons"] / 6
    assert strengths.iloc[-1] == 0


def test_predictions_of_sets_come_with_their_rows_and_chances(media):
    X, model = media
    table = detailed_predictions(model.ranker_, X, None)
    assert list(table)[:2] == ["row", "confidence"]
    np.testing.assert_allclose(table.filter(like="chance_"), model.predict_proba(X))


def test_a_driver_that_the_rows_contradict_is_flagged():
    rng = np.random.default_rng(0)
    size = rng.normal(size=300)
    X = pd.DataFrame({"length": size + rng.normal(0, 0.3, 300), "width": size})
    first = 2 * X["length"] - 3 * X["width"] + rng.logistic(0, 0.2, 300) > 0
    Y = pd.DataFrame({"a": 2 - first, "b": 1 + first})
    model, stated = ChoquetPlackettLuce(alpha=0.1).fit(X, Y), Preferences.from_positions(Y)
    assert reversal_caveat(model, "a", X, stated).startswith("Rows with 'high length' mostly")
    assert reversal_caveat(model.fit(X[["width"]], Y), "a", X, stated) is None


def people(rng, n):
    return pd.DataFrame({"age": rng.uniform(18, 80, n), "area": rng.choice(list("nesw"), n)})


def test_a_planted_driver_is_trusted_and_those_of_a_coin_toss_are_doubted():
    rng, doubted = np.random.default_rng(0), 0
    for _ in range(10):
        X = people(rng, 400)
        chances = {"fruit": 0.25 + 0.5 * (X["area"] == "w"), "cheese": 0.4}
        Y = pd.DataFrame({label: rng.random(400) < p for label, p in chances.items()})
        model = CalibratedLabelRanker(ChoquetPlackettLuce(alpha=1.0)).fit(X, Y).ranker_
        places = pd.DataFrame(np.column_stack([3 - 2 * Y, np.full(400, 2)]), columns=model.labels_)
        rows = X, Preferences.from_positions(places)
        assert "area" not in (chance_caveat(model, "fruit", *rows) or "")
        assert ordered_share(model, "fruit") < 0.5
        doubted += "may be noise" in (chance_caveat(model, "cheese", *rows) or "")
    assert doubted >= 9


def test_the_rank_tests_agree_with_scipy_and_skip_gaps():
    rng = np.random.default_rng(0)
    X = people(rng, 300).mask(rng.random((300, 2)) < 0.1)
    lead = rng.integers(-2, 3, 300) + 0.5 * (X["area"] == "w").to_numpy(dtype=float, na_value=0)
    age, area = (_p_value(learn_feature(X[name]), X[name], lead) for name in X)
    assert age == pytest.approx(spearmanr(X["age"], lead, nan_policy="omit").pvalue, abs=0.01)
    assert area == pytest.approx(kruskal(*(lead[X["area"] == a] for a in "nesw")).pvalue)
    assert _p_value(learn_feature(X["age"]), X["age"], np.ones(300)) == 1


def test_segments_seldom_differ_by_chance_and_a_planted_difference_is_found():
    rng, findings = np.random.default_rng(0), []
    for lift in [0] * 40 + [1.5]:
        groups = pd.Series(rng.choice(list("xyz"), 200, p=[0.5, 0.45, 0.05]), dtype="category")
        utilities = rng.gumbel(size=(200, 4))
        utilities[:, 2] += lift * (groups == "y")
        Y = pd.DataFrame((-utilities).argsort().argsort() + 1, columns=list("abcd"))
        findings.append(Segments.of(Preferences.from_positions(Y), groups).finding)
    assert sum("differ most" in finding for finding in findings[:-1]) <= 5
    assert "differ most on 'c'" in findings[-1]
