import numpy as np
import pytest

from capacitas import label_ranking as lr
from capacitas._util.folds import shuffled_folds
from capacitas.label_ranking.preferences import Preferences
from capacitas.study.labels.findings import comparison_finding
from capacitas.study.labels.held_out import compare_learners, missing_label_experiment
from tests.helpers import ranked_cases

LEARNERS = {"consensus": lr.ConsensusRanker(), "linear": lr.LinearPlackettLuce()}


def test_the_figures_equal_those_worked_out_from_the_public_predictions():
    X, Y = ranked_cases(0, noise=1)
    accuracy = compare_learners(LEARNERS, X, Preferences.from_positions(Y))["linear"]
    taus, right, wrong = [], 0, 0
    for train, test in shuffled_folds(len(X), 5, 0):
        model = lr.LinearPlackettLuce().fit(X.iloc[train], Y[train])
        order, ahead = model.predict_partial(X.iloc[test], 0.8), Y[test, :, None] < Y[test, None, :]
        taus.append(model.score(X.iloc[test], Y[test]))
        right, wrong = right + (order & ahead).sum(), wrong + (order & ~ahead).sum()
    np.testing.assert_allclose(accuracy.taus, taus)
    expected = [(right + wrong) / (6 * len(X)), (right - wrong) / (right + wrong)]
    assert accuracy.partial_orders.loc[0.8].tolist() == pytest.approx(expected)
    assert accuracy.rejection["accuracy"][50] > accuracy.rejection["accuracy"][0] + 0.03


def test_the_verdict_tells_whether_features_help():
    X, Y = ranked_cases(0)
    assert "the features help" in comparison_finding(
        compare_learners(LEARNERS, X, Preferences.from_positions(Y))
    )
    unrelated = Preferences.from_positions(lr.Mallows([1, 2, 3, 4], 1).sample(len(X), 0))
    assert "do not help" in comparison_finding(compare_learners(LEARNERS, X, unrelated))


def test_missing_labels_cost_accuracy():
    X, Y = ranked_cases(0, rows=60)
    taus = missing_label_experiment(
        {"n": lr.NeighborsPlackettLuce(n_neighbors=5)}, X, Preferences.from_positions(Y)
    )
    assert taus["n"][0] > taus["n"][75] + 0.2
