"""Learners are as sure as they are right. The surveys are simulated."""

import json

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit, softmax
from sklearn.neighbors import KNeighborsClassifier

from benchmarks.label_chances import SURVEYS, excess
from capacitas import InputError, load_model
from capacitas import label_ranking as lr
from capacitas.label_ranking import luce_likelihood
from capacitas.label_ranking.calibration import SLOPES, Calibration, Calls
from capacitas.label_ranking.learners.base import fit_checked
from capacitas.label_ranking.learners.catalogue import make_learner
from capacitas.label_ranking.preferences import Preferences
from capacitas.study.labels.description import LabelDescription
from capacitas.study.labels.held_out import held_out_forecast
from capacitas.tables.reader import table_from_file
from tests.helpers import FIXTURES, is_partial_order, ranked_cases

pytestmark = pytest.mark.filterwarnings("ignore::capacitas.DataWarning")


@pytest.mark.parametrize(
    ("learner", "survey"),
    [
        *((name, "weak signal") for name in ("forest", "tree", "network")),
        *((name, "many features") for name in ("linear", "log-linear", "constraint", "pairwise")),
        *((name, "pure noise") for name in ("consensus", "choquet", "neighbors-mallows", "auto")),
        *((name, "four rows a person") for name in ("forest", "neighbors")),
        ("tree", "top 3"),
        ("forest", "sets"),
    ],
)
def test_confidence_is_the_share_of_pairs_that_are_right(learner, survey):
    assert abs(excess(learner, SURVEYS[survey], seed=0)) < 0.03


def test_a_forest_is_not_sure_of_a_respondents_own_answer():
    survey = LabelDescription(table_from_file(FIXTURES / "surveys" / "phones.csv"))
    X, known = survey.problem.features, survey.preferences
    model = fit_checked(lr.LabelRankingForest(n_estimators=30), X, known)
    assert model.predict_pairwise(X).max() < 0.9
    assert model.predict_first(X).max() < 0.8
    assert not model.predict_partial(X, 0.9).any()
    new, _ = held_out_forecast(model, X, known, seed=1)
    calls = Calls.of(new.pairwise, new.positions, known)
    assert abs(np.average(calls.chances - calls.right, weights=calls.weights)) < 0.03


@pytest.mark.parametrize("name", ["forest", "tree", "neighbors", "linear"])
def test_on_clean_data_a_learner_stays_sure(name):
    model = make_learner(name, n_estimators=20).fit(*ranked_cases(0, rows=300, noise=0))
    new, truth = ranked_cases(1, rows=500, noise=0)
    assert model.predict_confidence(new).mean() > (1 + model.score(new, truth)) / 2 - 0.03 > 0.9


@pytest.mark.parametrize("name", ["forest", "neighbors-mallows", "linear", "auto"])
def test_no_order_changes_and_a_file_keeps_the_calibration(name, tmp_path):
    X, Y = ranked_cases(0, rows=40, noise=30)
    settings = {"n_estimators": 10, "candidates": [lr.LinearPlackettLuce(), lr.LabelRankingTree()]}
    known = Preferences.from_positions(Y)
    raw = fit_checked(make_learner(name, **settings), X, known, calibrated=False)
    model = make_learner(name, **settings).fit(X, Y)
    pairwise = model.predict_pairwise(X)
    assert model.predict_confidence(X).mean() < raw.predict_confidence(X).mean() - 0.01
    np.testing.assert_array_equal(model.predict(X), raw.predict(X))
    np.testing.assert_array_equal(model.predict_partial(X, 0.5), raw.predict_partial(X, 0.5))
    model.save(tmp_path / "m.json")
    np.testing.assert_allclose(load_model(tmp_path / "m.json").predict_pairwise(X), pairwise)


def test_plackett_luce_stays_coherent():
    log_skills, by = np.random.default_rng(0).normal(0, 2, (20, 5)), Calibration(0.5, 0.8)
    pairwise = by.pairwise(luce_likelihood.pairwise(log_skills))
    np.testing.assert_allclose(pairwise, 0.8 * luce_likelihood.pairwise(log_skills / 2) + 0.1)
    first = by.first(softmax(log_skills, axis=1))
    np.testing.assert_allclose(first, 0.8 * softmax(log_skills / 2, axis=1) + 0.2 / 5)
    assert all(is_partial_order(row > q) for row in pairwise for q in (0.51, 0.6, 0.8))


def test_a_planted_calibration_is_found():
    rng = np.random.default_rng(0)
    chances = expit(rng.exponential(4, 50_000))
    right = rng.random(len(chances)) < Calibration(0.5, 0.8).pairwise(chances)
    fitted = Calibration.fit([Calls(chances, right * 1.0, np.ones(len(chances)))], SLOPES)
    assert (fitted.slope, fitted.share) == pytest.approx((0.5, 0.8), abs=0.05)


@pytest.mark.parametrize("name", ["consensus", "tree", "auto"])
def test_a_table_of_counts_is_as_sure_as_its_people(name):
    X, Y = ranked_cases(0, rows=2000, labels=3, noise=2)
    rows = pd.DataFrame(Y).assign(group=X.a > 0)
    table = rows.value_counts().reset_index()
    model = make_learner(name).fit(table[["group"]], table[[0, 1, 2]], table["count"])
    right = (1 + model.score(rows[["group"]], Y)) / 2
    assert model.predict_confidence(rows[["group"]]).mean() == pytest.approx(right, abs=0.03)


def test_a_classifier_that_needs_all_rows_is_still_fitted():
    X, Y = ranked_cases(0, rows=40)
    assert lr.PairwiseRanker(KNeighborsClassifier(38)).fit(X, Y).predict(X).shape == Y.shape


def test_a_damaged_calibration_is_refused(tmp_path):
    lr.LinearPlackettLuce().fit(*ranked_cases(0)).save(path := tmp_path / "m.json")
    file = json.loads(path.read_text())
    file["model"]["arrays"]["calibration"] = file["model"]["arrays"]["intercepts"]
    path.write_text(json.dumps(file))
    with pytest.raises(InputError, match="damaged"):
        load_model(path)
