import numpy as np
import pandas as pd
import pytest

from capacitas.label_ranking import CalibratedLabelRanker, ChoquetPlackettLuce
from capacitas.label_ranking.preferences import Preferences
from capacitas.study.labels.drivers import Drivers
from capacitas.study.labels.predictions import Predictions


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
    assert "is mainly 'area' being rural." in Drivers(media[1].ranker_, "radio").finding
    assert "is mainly higher 'children'." in Drivers(media[1].ranker_, "toons").finding


def test_what_makes_one_label_apply_is_not_credited_to_another(media):
    strengths = media[1].ranker_.strengths_
    assert strengths["news"] < strengths["toons"] / 6
    assert strengths.iloc[-1] == 0


def test_predictions_of_sets_come_with_their_rows_and_chances(media):
    X, model = media
    table = Predictions.of(model.ranker_, X).table(0.8)
    assert list(table)[:2] == ["row", "confidence"]
    np.testing.assert_allclose(table.filter(like="chance_"), model.predict_proba(X))


def test_a_driver_that_the_rows_contradict_is_flagged():
    rng = np.random.default_rng(0)
    size = rng.normal(size=300)
    X = pd.DataFrame({"length": size + rng.normal(0, 0.3, 300), "width": size})
    first = 2 * X["length"] - 3 * X["width"] + rng.logistic(0, 0.2, 300) > 0
    Y = pd.DataFrame({"a": 2 - first, "b": 1 + first})
    model, stated = ChoquetPlackettLuce(alpha=0.1).fit(X, Y), Preferences.from_positions(Y)
    assert "Rows with higher 'length' mostly" in Drivers(model, "a", (X, stated)).caveats[-1]
    assert not Drivers(model.fit(X[["width"]], Y), "a", (X, stated)).caveats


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
        fruit = Drivers(model, "fruit", rows)
        assert "mainly 'area' being w" in fruit.finding
        assert "area" not in " ".join(fruit.caveats)
        assert fruit.ordered_share < 0.5
        doubted += Drivers(model, "cheese", rows).finding.startswith("No feature has a clear link")
    assert doubted >= 9
