"""Chances that hold on new rows, and the decisions that follow from them. All data is simulated."""

import numpy as np
import pytest

from capacitas import ChoquetRanker
from capacitas.choquet.fitted.decisions import AcceptancePolicy, decide
from capacitas.choquet.links.ordinal import OrdinalLink
from tests.helpers import graded_options

pytestmark = pytest.mark.filterwarnings("ignore::capacitas.DataWarning")
LINK = OrdinalLink(slope=9, thresholds=(3, 6))


@pytest.mark.parametrize(
    ("ranker", "rows", "n", "tables"),
    [
        (ChoquetRanker.classic(C=1e4), 24, 5, 30),
        (ChoquetRanker.auto(), 30, 5, 20),
        (ChoquetRanker.classic(C=1e4), 500, 10, 3),
    ],
)
def test_confidence_matches_accuracy_on_new_rows(ranker, rows, n, tables):
    excess = []
    for seed in range(tables):
        X, y = graded_options(seed, rows + 1_000, n, noise=0.08)
        ranker.fit(X[:rows], y[:rows])
        right = ranker.predict(X[rows:]) == y[rows:]
        excess.append(ranker.predict_proba(X[rows:]).max(axis=1).mean() - right.mean())
    assert abs(np.mean(excess)) < 0.05


def test_a_sharp_truth_stays_sharp_and_a_rare_grade_rare():
    X = np.random.default_rng(0).random((300, 3))
    y = X.sum(axis=1) > 2.3
    chances = ChoquetRanker.classic(C=1e5).fit(X, y).predict_proba(X)
    assert chances.max(axis=1).mean() > 0.97
    assert chances[:, 1].mean() == pytest.approx(y.mean(), abs=0.005)


def test_the_order_of_the_rows_does_not_change_the_chances():
    X, y = graded_options(0)
    first, second = (
        ChoquetRanker.classic(C=100).fit(X[::s], y[::s]).predict_proba(X) for s in (1, -1)
    )
    np.testing.assert_allclose(first, second, atol=1e-3)


def test_a_link_among_more_grades_gives_the_others_no_chance():
    scores = np.linspace(0, 1, 7)
    wider = LINK.among_more(np.array([1, 2, 4]), 6).probabilities(scores)
    np.testing.assert_allclose(wider[:, [1, 2, 4]], LINK.probabilities(scores))


@pytest.mark.parametrize("seed", range(40))
def test_each_score_gets_the_action_of_least_expected_cost(seed):
    rng, scores = np.random.default_rng(seed), np.linspace(0, 1, 201)
    accept, reject, review = rng.choice([0, 0.2, 1, 3, 500], 3)
    policy = AcceptancePolicy(
        least_good=1 + seed % 2, wrong_accept=accept, wrong_reject=reject, review=review or None
    )
    good = LINK.probabilities(scores)[:, policy.least_good :].sum(axis=1)
    costs = np.array([good * reject, np.full(201, review or np.inf), (1 - good) * accept])
    chosen = costs[decide(policy, LINK, scores, 1e-6).actions(scores), np.arange(201)]
    np.testing.assert_allclose(chosen, costs.min(axis=0), rtol=1e-3)


@pytest.mark.parametrize(("share", "count"), [(0.01, 0), (0.2, 1), (0.45, 1), (0.7, 4), (1, 5)])
def test_a_share_is_accepted_as_nearly_as_ties_allow(share, count):
    scores = np.array([0.5, 1, 0.5 + 1e-8, np.nan, 0.49999, 0.5])
    words = decide(AcceptancePolicy(least_good=1, share=share), LINK, scores, 1e-6).words(scores)
    assert list(words).count("accept") == count and words[3] is None
