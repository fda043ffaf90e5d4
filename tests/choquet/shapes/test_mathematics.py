"""The pieces of the joint fit, each against an independent answer."""

import cvxpy as cp
import numpy as np
import pytest
from scipy.optimize import approx_fprime, minimize
from scipy.special import expit

from capacitas import Capacity, ChoquetRanker
from capacitas.capacity.monotonicity import MonotoneCone
from capacitas.capacity.subsets import Subsets
from capacitas.choquet.data.dataset import Dataset
from capacitas.choquet.data.oracles import PairOracle
from capacitas.choquet.data.statements import Statements
from capacitas.choquet.estimators.ranker import fitted_model
from capacitas.choquet.outcomes.grades import Grades
from capacitas.choquet.shapes.axes import Design, axis_of, knots_of
from capacitas.choquet.shapes.forms import Estimate, choose_form
from capacitas.choquet.shapes.likelihood import OrdinalLikelihood
from capacitas.choquet.shapes.surface import Surface, Term
from capacitas.choquet.solvers.cutting_plane import CuttingPlane
from tests.helpers import all_monotonicity_rows, all_pairs, graded_options, minimum_features


def surface_of(seed):
    rng, axes = np.random.default_rng(seed), []
    for _ in range(3):
        values = np.where(rng.random(40) < 0.1, np.nan, rng.random(40))
        knots = knots_of(values, np.ones(40), 4)
        axes.append(axis_of(values, np.ones(40), knots, "curve", learns_missing=True))
    terms = [Term((0, 1), True), Term((1, 2), False), Term((0, 1, 2), False)]
    heights = rng.normal(size=sum(axis.size for axis in axes))
    return Surface(Design(axes), terms, np.append(heights, rng.random(3) / 3))


@pytest.mark.parametrize("seed", range(3))
def test_the_surface_is_a_choquet_integral_and_its_jacobian_is_right(seed):
    surface = surface_of(seed)
    total = sum(surface.mobius().values())
    terms = {tuple(f"c{i}" for i in s): m / total for s, m in surface.mobius().items()}
    integral = Capacity.from_mobius(terms).integral(surface.utilities.T)
    assert np.ptp(surface.scores - total * integral) < 1e-12
    numeric = approx_fprime(
        surface.point, lambda p: Surface(surface.design, surface.terms, p).scores
    )
    np.testing.assert_allclose(surface.jacobian(), numeric, atol=1e-5)
    pulls = np.random.default_rng(seed).normal(size=len(numeric))
    np.testing.assert_allclose(surface.gradient(pulls), pulls @ surface.jacobian(), atol=1e-10)


def test_the_likelihood_and_its_expansion_match_a_plain_optimisation():
    rng = np.random.default_rng(0)
    grades, weights, scores = np.arange(12) % 3, rng.random(14) + 0.5, rng.normal(size=14)
    stated = Statements.of([(12, 13, False), (13, 0, True)])
    data = Dataset(scores, np.append(grades, [np.nan] * 2), Grades(), None, stated, weights)

    def plain(scores):
        def loss(cuts):
            bounds = np.array([-np.inf, cuts[0], cuts[0] + np.exp(cuts[1]), np.inf])
            chances = expit(bounds[grades + 1] - scores[:12]) - expit(bounds[grades] - scores[:12])
            return -weights[:12] @ np.log(chances)

        tie = expit(scores[13] - scores[0])
        said = np.log(expit(scores[12] - scores[13])) + np.log(tie * (1 - tie)) / 2
        return said - minimize(loss, [0, 0], tol=1e-9).fun

    likelihood = OrdinalLikelihood(data)
    assert likelihood.value(scores) == pytest.approx(plain(scores), abs=1e-3)
    expansion, step = likelihood.expand(scores), rng.normal(size=14) * 0.02
    ahead, behind = plain(scores + step), plain(scores - step)
    assert expansion.gradient @ step == pytest.approx((ahead - behind) / 2, abs=1e-3)
    own, slack = expansion.factors(step[:, None])
    bend = 2 * plain(scores) - ahead - behind
    assert (own**2).sum() - (slack**2).sum() == pytest.approx(bend, rel=0.02)


@pytest.mark.parametrize("seed", range(3))
def test_a_form_is_the_nearest_in_the_posteriors_metric(seed):
    rng = np.random.default_rng(seed)
    heights, root = rng.normal(size=7), rng.normal(size=(7, 7))
    estimate = Estimate(heights, root, np.eye(7), np.ones(7), knots=6)
    form = choose_form("cost", estimate, ordered=False)
    shift = cp.Variable(7)
    falling = [cp.diff((heights + root @ shift)[:-1]) <= 0]
    least = cp.Problem(cp.Minimize(cp.sum_squares(shift)), falling).solve()
    assert form.distance == pytest.approx(least, rel=1e-4)


@pytest.mark.parametrize(("rows", "weighted"), [(40, False), (40, True), (320, False)])
def test_centred_cutting_planes_solve_the_all_pairs_programme(rows, weighted):
    X, y = graded_options(1, rows)
    y = np.where(np.arange(rows) < 25, y, 0)  # Few enough pairs to list.
    weights = np.random.default_rng(0).random(rows) + 0.2 if weighted else np.ones(rows)
    features, centre, (better, worse) = (
        minimum_features(X, 2),
        np.array([3, 1, 2, 1, -1, 0.0]),
        all_pairs(y),
    )
    oracle = PairOracle(features.T, y, weights if weighted else None)
    found = CuttingPlane(oracle, MonotoneCone(Subsets.up_to(3, 2)), 500, centre, centre).solve(
        50, 1e-7
    )
    w, share = cp.Variable(6), weights[better] * weights[worse]
    hinge = share / share.sum() @ cp.pos(1 - (features[better] - features[worse]) @ w)
    objective = cp.Minimize(cp.sum_squares(w - centre) / 2 + 50 * hinge)
    least = cp.Problem(objective, [all_monotonicity_rows(3, 2) @ w >= 0]).solve(cp.CLARABEL)
    assert found.bounds[-1] - 1e-6 <= least == pytest.approx(found.objective, rel=1e-6)


@pytest.mark.filterwarnings("ignore::capacitas.DataWarning")
def test_the_band_of_a_curve_covers_the_truth():
    covered = []
    for seed in range(12):
        rng = np.random.default_rng(seed)
        x = rng.random(600)
        y = np.digitize(2 * np.sin(5 * x) + rng.logistic(size=600), [-1, 0, 1])
        (scale,) = fitted_model(ChoquetRanker.auto(directions="free").fit(x[:, None], y)).scales
        truth, found = np.sin(5 * np.array(scale.knots)), np.array(scale.utilities)
        residual = found - np.polyval(np.polyfit(truth, found, 1), truth)
        covered += list(np.abs(residual) <= 2 * np.array(scale.errors))
    assert 0.9 < np.mean(covered) < 1
