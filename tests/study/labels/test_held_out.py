from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy.stats import ttest_1samp
from sklearn.base import clone

from capacitas import label_ranking as lr
from capacitas._util.folds import shuffled_folds
from capacitas.label_ranking.calibrated import as_preferences
from capacitas.label_ranking.preferences import Preferences
from capacitas.study.labels.findings import comparison_finding, sets_finding, tau_margin
from capacitas.study.labels.held_out import compare_learners, missing_label_experiment
from tests.helpers import ranked_cases, ticked_cases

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


def margin_of(X, known):
    return tau_margin(*compare_learners(LEARNERS, X, known, calibrated=False).values())


def test_the_margin_is_that_of_a_paired_t_test_over_people():
    X, Y = ranked_cases(0, noise=2)
    known, gains = Preferences.from_positions(Y), np.zeros(len(X))
    for train, test in shuffled_folds(len(X), 5, 0):
        for sign, learner in zip((-1, 1), LEARNERS.values(), strict=True):
            positions = clone(learner).fit(X.iloc[train], Y[train]).predict(X.iloc[test])
            gains[test] += sign * known.take(test).taus(positions)
    low, high = ttest_1samp(gains, 0).confidence_interval()
    assert margin_of(X, known) == pytest.approx((high - low) / 2)
    thrice = np.repeat(np.arange(len(X)), 3)
    repeated = known.take(thrice).answered_by(thrice)
    assert margin_of(X.iloc[thrice], repeated) == pytest.approx((high - low) / 2, rel=0.05)


def test_counts_give_about_the_margin_of_repeated_rows():
    X, Y = ranked_cases(0, rows=1000, labels=3, noise=2)
    rows = pd.DataFrame(Y).assign(group=X.a > 0)
    table = rows.value_counts().reset_index()
    counted = Preferences.from_positions(table[[0, 1, 2]], weights=table["count"])
    expected = margin_of(rows[["group"]], Preferences.from_positions(Y))
    assert margin_of(table[["group"]], counted) == pytest.approx(expected, rel=0.2)


def test_verdicts_go_by_people_and_without_their_pieces_by_folds():
    X, Y = ticked_cases(0)
    learners = LEARNERS | {"binary-relevance": lr.BinaryRelevance()}
    comparison = compare_learners(learners, X, as_preferences(Y, None), calibrated=False)
    uneven, small = np.array([0, 0, 0, 0, 0.5]), np.array([-0.001, 0.001] * 50)
    base = comparison["consensus"]
    base = replace(base, taus=np.full(5, 0.2), pieces=0 * small, loss_pieces=0 * small)
    sets = base.sets.assign(**{"ranking loss": base.sets["ranking loss"] - uneven})
    better = replace(base, taus=base.taus + uneven, sets=sets, pieces=small, loss_pieces=small)
    comparison = {"consensus": base, "binary-relevance": base, "linear": better}
    assert comparison_finding(comparison).endswith("the features help.")
    assert sets_finding(comparison).endswith("a clear gain.")
    older = {name: replace(a, pieces=None, loss_pieces=None) for name, a in comparison.items()}
    assert comparison_finding(older).endswith("within noise.")
    assert sets_finding(older).endswith("within noise.")
