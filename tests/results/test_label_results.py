import numpy as np
import pandas as pd
import pytest

from capacitas.label_ranking import CalibratedLabelRanker, ChoquetPlackettLuce
from capacitas.label_ranking.preferences import Preferences
from capacitas.results.label_drivers import drivers_finding, reversal_caveat
from capacitas.results.label_tables import detailed_predictions
from capacitas.results.segments import Segments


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
