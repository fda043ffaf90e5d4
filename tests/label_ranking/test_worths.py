from itertools import permutations

import numpy as np
import pandas as pd
import pytest
from scipy.optimize import minimize
from scipy.special import expit, logit, softmax
from scipy.stats import binomtest, fisher_exact

from capacitas import InputError
from capacitas.label_ranking import PlackettLuce, PlackettLuceMixture
from capacitas.label_ranking.luce_choices import Choices
from capacitas.label_ranking.preferences import Preferences
from capacitas.label_ranking.significance import clear_wins, segment_p_values

WORTHS = np.array([0.4, 0.25, 0.2, 0.1, 0.05])


def enumerated(row, worths):
    """The chance of all complete orders of the ranked labels that agree with a row."""
    ranked = np.flatnonzero(~np.isnan(row))
    orders = (list(o) for o in permutations(ranked) if (np.diff(row[list(o)]) >= 0).all())
    return sum(np.prod(worths[o] / np.cumsum(worths[o][::-1])[::-1]) for o in orders)


def tied_and_incomplete(rows):
    rng = np.random.default_rng(0)
    Y = np.ceil(PlackettLuce(WORTHS).sample(rows, 0) / rng.choice([1, 1.6, 2.5], (rows, 1)))
    Y[np.arange(rows), rng.integers(5, size=rows)] = np.nan
    return Y


def test_the_likelihood_of_ties_and_its_derivatives_agree_with_enumeration():
    Y = tied_and_incomplete(25)
    known = Preferences.from_positions(Y)
    choices, point = Choices(known, known.respondents.membership), np.log(WORTHS)
    values, _ = choices.log_likelihoods(point[:, None])
    np.testing.assert_allclose(np.exp(values[:, 0]), [enumerated(y, WORTHS) for y in Y], rtol=1e-6)
    scores, information = choices.derivatives(point)
    for i, h in enumerate(np.eye(5) * 1e-5):
        up, down = (choices.log_likelihoods((point + s)[:, None])[0][:, 0] for s in (h, -h))
        np.testing.assert_allclose(scores[:, i], (up - down) / 2e-5, atol=1e-6)
        up, down = (choices.derivatives(point + s)[0].sum(axis=0) for s in (h, -h))
        np.testing.assert_allclose(information[i], (down - up) / 2e-5, atol=1e-5)


def test_the_worths_maximise_the_enumerated_likelihood():
    Y = tied_and_incomplete(30)
    best = minimize(lambda u: -sum(np.log(enumerated(y, np.exp(u))) for y in Y), np.zeros(5))
    np.testing.assert_allclose(PlackettLuce.fit(Y).summary()["worth"], softmax(best.x), atol=1e-4)


def test_two_labels_have_the_interval_of_a_proportion():
    summary = PlackettLuce.fit([[1, 2]] * 30 + [[2, 1]] * 10).summary(0.9)
    bounds = expit(logit(0.75) + np.array([-1, 1]) * 1.6448536 * np.sqrt(1 / 30 + 1 / 10))
    np.testing.assert_allclose(summary.iloc[0], [0.75, *bounds], rtol=1e-6)


def test_counts_are_repeated_rows_and_survey_weights_have_no_scale():
    Y, rng = PlackettLuce(WORTHS).sample(40, 0), np.random.default_rng(0)
    counts, weights = rng.integers(0, 9, 40), rng.lognormal(size=40)
    pd.testing.assert_frame_equal(
        PlackettLuce.fit(Y, sample_weight=counts).summary(),
        PlackettLuce.fit(np.repeat(Y, counts, axis=0)).summary(),
    )
    pd.testing.assert_frame_equal(
        *(PlackettLuce.fit(Y, sample_weight=weights * scale).summary() for scale in (1, 1e4))
    )


def test_a_person_who_repeats_an_answer_adds_no_certainty():
    Y = PlackettLuce(WORTHS).sample(200, 0)
    once = PlackettLuce.fit(Y).summary()
    again = PlackettLuce.fit(np.repeat(Y, 9, axis=0), groups=np.arange(1800) // 9).summary()
    np.testing.assert_allclose(
        again["upper"] - again["lower"], once["upper"] - once["lower"], rtol=0.15
    )


def test_intervals_cover_the_true_worths():
    fits = (PlackettLuce.fit(PlackettLuce(WORTHS).sample(60, i)).summary() for i in range(150))
    assert 0.93 <= np.mean([(s["lower"] < WORTHS) & (s["upper"] > WORTHS) for s in fits]) <= 0.97


def test_a_summary_needs_a_fit_and_a_level():
    with pytest.raises(InputError):
        PlackettLuce(WORTHS).summary()
    with pytest.raises(InputError, match="between 0 and 1"):
        PlackettLuce.fit([[1, 2], [2, 1]]).summary(95)


@pytest.mark.parametrize("ahead", [49, 54, 58, 70])
def test_a_win_is_clear_where_the_binomial_test_says_so(ahead):
    known = Preferences.from_positions([[1, 2]] * ahead + [[2, 1]] * (91 - ahead))
    assert clear_wins(known)[0, 1] == (binomtest(ahead, 91).pvalue < 0.05)


def test_a_segment_has_about_the_p_value_of_a_permutation_test():
    rng, segment = np.random.default_rng(0), (np.arange(300) < 120) * 1
    ticks = 1.0 * (rng.random(300) < 0.3 + 0.1 * segment)
    people = Preferences.from_positions([[1, 2]] * 300).respondents
    table = pd.crosstab(segment, ticks)
    exact = 2 * min(fisher_exact(table, side).pvalue for side in ("less", "greater"))
    assert segment_p_values(ticks[:, None], segment, 2, people)[0, 0] == pytest.approx(
        exact, rel=0.2
    )


def test_one_class_is_found_where_there_is_one_and_two_where_there_are_two():
    first, second = PlackettLuce(WORTHS).sample(350, 0), PlackettLuce(WORTHS[::-1]).sample(150, 1)
    assert PlackettLuceMixture().fit(first).n_classes_ == 1
    mixture = PlackettLuceMixture().fit(Y := np.vstack([first, second]))
    np.testing.assert_allclose(mixture.shares_, [0.7, 0.3], atol=0.07)
    np.testing.assert_allclose(mixture.worths_, [WORTHS, WORTHS[::-1]], atol=0.08)
    chances = np.array(
        [[enumerated(y * 1.0, worths) for worths in mixture.worths_] for y in Y[::50]]
    )
    chances *= mixture.shares_
    np.testing.assert_allclose(mixture.predict_proba(Y[::50]), chances / chances.sum(1)[:, None])
