import numpy as np
import pandas as pd
import pytest
from sklearn import metrics
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV
from sklearn.multioutput import MultiOutputClassifier
from sklearn.preprocessing import scale

from capacitas import InputError, load_model
from capacitas.label_ranking import (
    BinaryRelevance,
    CalibratedLabelRanker,
    ChoquetPlackettLuce,
    LinearPlackettLuce,
)
from capacitas.label_ranking.learners.catalogue import LEARNERS
from tests.helpers import ticked_cases

pytestmark = pytest.mark.filterwarnings("ignore::capacitas.DataWarning")


@pytest.mark.parametrize("name", [name for name in LEARNERS if name != "consensus"])
def test_any_ranker_learns_sets_and_ranks_them_first(name, tmp_path):
    (X, Y), (new, truth) = ticked_cases(0), ticked_cases(1)
    assert {0, 4} <= set(Y.sum(axis=1))
    model = CalibratedLabelRanker(LEARNERS[name].kind()).fit(X, Y)
    sets, positions = model.predict(new), model.predict_ranking(new)
    assert (sets == (positions <= sets.sum(axis=1, keepdims=True))).all()
    assert (np.sort(positions) == [1, 2, 3, 4]).all()
    assert model.metrics(new, truth.iloc[:, ::-1]).tolist() == pytest.approx(
        [
            metrics.label_ranking_loss(truth, -positions),
            metrics.hamming_loss(truth, sets),
            metrics.f1_score(truth, sets, average="micro"),
        ]
    )
    assert model.score(new, truth) > 0.75
    model.save(tmp_path / "m.json")
    loaded = load_model(tmp_path / "m.json")
    assert (loaded.labels_, loaded.predict(new).tolist()) == (list("wxyz"), sets.tolist())


def test_binary_relevance_is_scikit_learns():
    X, Y = ticked_cases(0)
    ours = CalibratedLabelRanker(BinaryRelevance()).fit(X, Y).predict_proba(X)
    theirs = MultiOutputClassifier(LogisticRegression()).fit(scale(X), Y).predict_proba(scale(X))
    np.testing.assert_allclose(ours, np.array(theirs)[:, :, 1].T, atol=1e-3)


def test_it_takes_a_grid_search_unknown_cells_and_constant_labels():
    X, Y = ticked_cases(0)
    Y = Y.assign(label_never=0, label_always=1).astype(float).mask(np.eye(len(Y), 6) == 1)
    grid = {"ranker__alpha": [1e6, 1.0]}
    search = GridSearchCV(CalibratedLabelRanker(LinearPlackettLuce()), grid, cv=2).fit(X, Y)
    assert search.best_params_ == {"ranker__alpha": 1.0}
    assert (search.predict(X)[:, -2:] == [0, 1]).all()


@pytest.mark.parametrize("y", [None, [0, 1, 0], [[2, 0]] * 3, pd.DataFrame([["a", "b"]] * 3)])
def test_other_targets_are_refused(y):
    with pytest.raises(InputError, match="1 for a relevant label"):
        CalibratedLabelRanker().fit(np.eye(3), y)


@pytest.mark.parametrize("learner", [LinearPlackettLuce, ChoquetPlackettLuce])
def test_a_labels_mean_chance_is_its_share(learner):
    random = np.random.default_rng(0)
    X = random.normal(size=(2_000, 2))
    Y = X @ [[1, -1, 0], [0, 0.5, -1]] + random.logistic(size=(2_000, 3)) > 0.7
    chances = CalibratedLabelRanker(learner()).fit(X, Y * 1).predict_proba(X)
    np.testing.assert_allclose(chances.mean(axis=0), Y.mean(axis=0), atol=0.015)
