import numpy as np
import pandas as pd
import pytest
from sklearn.calibration import CalibratedClassifierCV
from sklearn.ensemble import VotingClassifier
from sklearn.feature_selection import RFE
from sklearn.inspection import partial_dependence, permutation_importance
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import TunedThresholdClassifierCV, cross_val_predict, cross_val_score
from sklearn.utils.estimator_checks import parametrize_with_checks

from capacitas import ChoquetClassifier, ChoquetRanker, InputError
from tests.choquet.findings import warns

pytestmark = pytest.mark.filterwarnings("ignore::capacitas.DataWarning")
RNG = np.random.default_rng(0)
X = pd.DataFrame(RNG.random((240, 3)), columns=["a", "b", "noise"])
MERIT = 2 * X["a"] + X["b"] + RNG.normal(0, 0.1, 240)
GRADES = pd.qcut(MERIT, 3, ["poor", "fair", "good"]).astype("str")
# The better of the two comes first in the alphabet.
VERDICTS = pd.Series(np.where(MERIT > 1.5, "accept", "reject"))
MODELS = [
    ChoquetClassifier(),
    ChoquetClassifier(ChoquetRanker.classic(C=1000, directions="benefit")),
]
each_model = pytest.mark.parametrize("model", MODELS, ids=["auto", "classic"])


@parametrize_with_checks(MODELS)
def test_scikit_learn_checks(estimator, check):
    check(estimator)


@each_model
def test_cross_val_predict_with_text_grades(model):
    labels = cross_val_predict(model, X, GRADES, cv=3)
    chances = cross_val_predict(model, X, GRADES, cv=3, method="predict_proba")
    assert (labels == GRADES).mean() > 0.85
    assert (np.unique(GRADES)[chances.argmax(axis=1)] == labels).all()


def test_an_order_settles_codes_and_unknown_words():
    words, order = (
        GRADES.map({"poor": "tin", "fair": "iron", "good": "zinc"}),
        ["tin", "iron", "zinc"],
    )
    with warns("grade_order", naming=["'tin', 'iron' and 'zinc'"]):
        assert ChoquetClassifier().fit(X, words).order_.tolist() == order
    told = ChoquetClassifier(order=order[::-1])
    assert told.fit(X, np.unique(words, return_inverse=True)[1]).order_.tolist() == [2, 0, 1]
    assert told.ranker_.directions_["a"] == "cost"
    with pytest.raises(InputError, match="'poor'"):
        told.fit(X, GRADES)


def test_codes_keep_their_order_unless_the_data_is_clear():
    for seed in range(10):
        codes = np.random.default_rng(seed).integers(4, size=len(X))
        assert ChoquetClassifier().fit(X, codes).order_.tolist() == [0, 1, 2, 3]


def test_it_gives_the_chances_of_its_ranker():
    ranker = ChoquetRanker.classic(C=1000)
    found = ChoquetClassifier(ranker).fit(X, GRADES).predict_proba(X)
    np.testing.assert_allclose(found[:, [2, 0, 1]], ranker.fit(X, GRADES).predict_proba(X))


@each_model
def test_roc_auc_scoring(model):
    assert cross_val_score(model, X, VERDICTS, cv=3, scoring="roc_auc").min() > 0.97
    assert cross_val_score(model, X, GRADES, cv=3, scoring="roc_auc_ovr").min() > 0.95


def test_partial_dependence():
    model = ChoquetClassifier().fit(X, VERDICTS)
    (rejected,) = partial_dependence(model, X, ["a"], grid_resolution=5)["average"]
    assert (np.diff(rejected) < 0).all()


def test_permutation_importance():
    found = permutation_importance(ChoquetClassifier().fit(X, GRADES), X, GRADES, random_state=0)
    assert found.importances_mean.argsort().tolist() == [2, 1, 0]


@each_model
def test_a_tuned_threshold(model):
    tuned = TunedThresholdClassifierCV(model, cv=2, thresholds=10).fit(X, VERDICTS)
    assert (tuned.predict(X) == VERDICTS).mean() > 0.9


@pytest.mark.parametrize("ensemble", [True, False])
def test_calibration(ensemble):
    model = CalibratedClassifierCV(ChoquetClassifier(), cv=2, ensemble=ensemble).fit(X, GRADES)
    assert roc_auc_score(GRADES, model.predict_proba(X), multi_class="ovr") > 0.95


@each_model
@pytest.mark.parametrize("y", [GRADES, VERDICTS], ids=["three", "two"])
def test_voting(model, y):
    members = [("choquet", model), ("logistic", LogisticRegression())]
    vote = VotingClassifier(members, voting="soft", weights=[9, 1]).fit(X, y)
    assert (vote.predict(X) == y).mean() > 0.85


@each_model
def test_recursive_feature_elimination(model):
    assert RFE(model, n_features_to_select=2).fit(X, GRADES).support_.tolist() == [
        True,
        True,
        False,
    ]
