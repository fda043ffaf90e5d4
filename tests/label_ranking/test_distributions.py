import json
from functools import partial
from itertools import combinations, product
from math import comb

import numpy as np
import pytest
from scipy.optimize import approx_fprime, minimize, minimize_scalar

from capacitas import DataWarning, InputError
from capacitas.label_ranking import Mallows, PlackettLuce, distance, positions_from_orderings
from capacitas.label_ranking.abstention import above, order_strengths
from capacitas.label_ranking.luce_likelihood import LuceLoss, fit_samples
from capacitas.label_ranking.preferences import Preferences
from tests.helpers import FIXTURES, all_rankings, is_partial_order

NAN = np.nan
CHOIX = json.loads((FIXTURES / "plackett_luce.json").read_text())["cases"]
METRICS = ("kendall", "footrule", "spearman")


def models(n, seed=0):
    rng = np.random.default_rng(seed)
    centre, theta = rng.permutation(n) + 1, rng.uniform(0.1, 1.5)
    return [PlackettLuce(np.exp(rng.normal(size=n))), *(Mallows(centre, theta, m) for m in METRICS)]


def by_definition(model, rankings):
    if isinstance(model, Mallows):
        odds = np.exp(-model.theta * distance(rankings, model.centre, model.metric))
        return odds / odds.sum()
    skills = model.skills[rankings.argsort()]
    return (skills / skills[:, ::-1].cumsum(axis=1)[:, ::-1]).prod(axis=1)


@pytest.mark.parametrize(
    "model",
    [*models(2), *models(3), *models(5), Mallows([2, 3, 1], 0), Mallows([2, 3, 1], 1e-5)],
    ids=repr,
)
def test_every_closed_form_equals_enumeration(model):
    n, rng = len(model.pairwise()), np.random.default_rng(0)
    rankings = all_rankings(n)
    chances, ahead = by_definition(model, rankings), rankings[:, :, None] < rankings[:, None, :]
    np.testing.assert_allclose(model.probability(rankings), chances, atol=1e-12)
    np.testing.assert_allclose(
        model.pairwise(), np.tensordot(chances, ahead, 1) + np.eye(n) / 2, atol=1e-10
    )
    for _ in range(15):
        partial_ranking = np.where(rng.random(n) < 0.4, NAN, rng.integers(1, n + 1, n))
        for unranked, fill in (("unseen", NAN), ("lower", 99)):
            stated = np.nan_to_num(partial_ranking, nan=fill)
            fits = ~((stated[:, None] < stated) & ~ahead).any(axis=(1, 2))
            assert model.probability(partial_ranking, unranked=unranked) == pytest.approx(
                chances[fits].sum()
            )


def test_mallows_pair_probabilities_at_theta_one():
    np.testing.assert_allclose(
        Mallows([1, 2, 3, 4], 1).pairwise()[0, 1:], [0.731059, 0.844152, 0.917442], atol=1e-6
    )


@pytest.mark.parametrize("model", models(4, seed=3), ids=repr)
def test_samples_follow_the_distribution(model):
    rankings, drawn = all_rankings(4), model.sample(20_000, random_state=0)
    shares = (drawn[:, None] == rankings).all(axis=2).mean(axis=0)
    np.testing.assert_allclose(shares, by_definition(model, rankings), atol=0.01)


@pytest.mark.parametrize("case", CHOIX, ids=lambda case: case["name"])
def test_plackett_luce_agrees_with_choix(case):
    positions = positions_from_orderings(case["orderings"], case["n_labels"])
    fitted = PlackettLuce.fit(positions)
    np.testing.assert_allclose(fitted.skills, case["skills"], atol=1e-9)
    assert np.log(fitted.probability(positions)).sum() == pytest.approx(case["log_likelihood"])


def test_top_k_and_unseen_have_different_likelihoods():
    drawn = PlackettLuce([5, 3, 1, 1]).sample(4000, 0)
    top_two = np.where(drawn <= 2, drawn, NAN)
    np.testing.assert_allclose(
        PlackettLuce.fit(top_two, unranked="lower").skills, [0.5, 0.3, 0.1, 0.1], atol=0.015
    )
    assert PlackettLuce.fit(top_two).skills[0] < 0.4


@pytest.mark.parametrize("unranked", ["unseen", "lower"])
def test_the_batch_fit_minimises_the_likelihood_of_each_sample(unranked):
    rng = np.random.default_rng(0)
    positions = np.where(rng.random((40, 5)) < 0.3, NAN, rng.integers(1, 12, (40, 5)))
    known = Preferences.from_positions(positions, unranked)
    members, weights, towards = (
        rng.integers(40, size=(6, 8)),
        rng.random((6, 8)),
        rng.normal(size=5),
    )
    fitted = fit_samples(known, members, weights, prior=0.05, towards=towards)

    def penalised(loss, point):
        return loss(np.tile(point, (8, 1)))[0] + 0.05 * ((point - towards) ** 2).sum() / 2

    for rows, weight, log_skills in zip(members, weights, fitted, strict=True):
        loss = LuceLoss(Preferences(known.labels, known.wins[rows], weight))
        np.testing.assert_allclose(
            log_skills, minimize(partial(penalised, loss), towards).x, atol=2e-3
        )


def test_the_likelihood_is_that_of_the_distribution_and_has_the_right_gradient():
    positions = np.array([[2, 3, 1], [NAN, 2, 1], [1, 2, 2], [1, 1, 3]])
    loss, point = LuceLoss(Preferences.from_positions(positions)), np.tile([0.3, -1, 0.5], (4, 1))
    model = PlackettLuce(np.exp(point[0]))
    chances = [*model.probability(positions[:3]), *model.pairwise()[:2, 2]]
    assert loss(point)[0] == pytest.approx(-np.log(chances).sum())
    numeric = approx_fprime(point.ravel(), lambda flat: loss(flat.reshape(4, 3))[0])
    np.testing.assert_allclose(loss(point)[1].ravel(), numeric, atol=1e-5)


@pytest.mark.parametrize("metric", METRICS)
def test_mallows_fit_is_the_maximum_of_the_likelihood(metric):
    drawn, rankings = Mallows([2, 4, 1, 3], 0.5, metric).sample(25, 1), all_rankings(4)

    def loss(centre, theta):
        return -np.log(Mallows(centre, theta, metric).probability(drawn)).sum()

    centre = min(rankings, key=lambda centre: distance(drawn, centre, metric).sum())
    best, fitted = (
        minimize_scalar(partial(loss, centre), bounds=(0, 5)),
        Mallows.fit(drawn, metric=metric),
    )
    assert loss(fitted.centre, fitted.theta) == pytest.approx(best.fun)


@pytest.mark.parametrize(("n", "metric"), [*((5, metric) for metric in METRICS), (18, "kendall")])
def test_mallows_is_recovered_from_incomplete_rankings(n, metric):
    rng = np.random.default_rng(0)
    true = Mallows(rng.permutation(n) + 1, 1.0, metric)
    drawn = true.sample(800, 0)
    fitted = Mallows.fit(np.where(rng.random(drawn.shape) < 0.3, NAN, drawn), metric=metric)
    assert fitted.centre.tolist() == true.centre.tolist()
    assert fitted.theta == pytest.approx(1, abs=0.12)


@pytest.mark.parametrize(
    "fit", [PlackettLuce.fit, *(partial(Mallows.fit, metric=m) for m in METRICS)]
)
def test_unanimous_rankings_give_finite_results_and_a_warning(fit):
    with pytest.warns(DataWarning) as caught:
        chances = fit([[2, 3, 1]] * 10).pairwise()
    assert "kept_finite" in [warning.message.code for warning in caught]
    assert 0.8 < chances[2, 0] < 1
    assert 0.8 < chances[0, 1] < 1


def test_enumeration_has_its_limit():
    with pytest.raises(InputError, match="8 labels"):
        Mallows(range(1, 10), 1, "footrule")


@pytest.mark.parametrize("n", [3, 4, 5])
def test_theorem_thresholding_these_models_gives_partial_orders(n):
    for model in (model for seed in range(8) for model in models(n, seed)):
        for threshold in (0.5, 0.55, 0.6, 0.7, 0.8, 0.9, 0.99):
            assert is_partial_order(model.pairwise() > threshold + 1e-12)


@pytest.mark.parametrize("n", [2, 3, 4, 5])
@pytest.mark.parametrize("threshold", [0.6, 0.8])
def test_theorems_mallows_gives_n_partial_orders_and_plackett_luce_catalan_many(n, threshold):
    # With the labels in order of merit, equal relations are the same up to isomorphism.
    spreads = np.geomspace(0.01, 5, 200)
    mallows = {(Mallows(range(1, n + 1), t).pairwise() > threshold).tobytes() for t in spreads}
    gaps = product(
        np.array([0.02, 0.23, 0.37, 0.56, 0.83, 1.1]) * np.log(threshold / (1 - threshold)),
        repeat=n - 1,
    )
    skills = (np.exp(-np.cumsum([0, *gap])) for gap in gaps)
    luce = {(PlackettLuce(v).pairwise() > threshold).tobytes() for v in skills}
    assert (len(mallows), len(luce)) == (n, comb(2 * n, n) // (n + 1))


def test_any_probabilities_give_the_closure_above_the_lowest_acyclic_threshold():
    rng = np.random.default_rng(0)
    chances = np.full((100, 5, 5), 0.5)
    for a, b in combinations(range(5), 2):
        chances[:, a, b] = rng.random(100)
        chances[:, b, a] = 1 - chances[:, a, b]
    for row, order in zip(chances, above(order_strengths(chances), 0.6), strict=True):
        for threshold in [0.6, *np.sort(row[row > 0.6])]:
            closed = sum(np.linalg.matrix_power((row > threshold) * 1, p) for p in range(1, 6)) > 0
            if not closed.diagonal().any():
                break
        assert is_partial_order(order)
        assert (order == closed).all()
