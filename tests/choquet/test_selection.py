from functools import partial

import numpy as np
import pandas as pd
import pytest
from scipy.stats import rankdata

from capacitas import ChoquetRanker, load_model
from capacitas._util.progress import silent
from capacitas.capacity.monotonicity import MonotoneCone
from capacitas.capacity.subsets import Subsets
from capacitas.choquet.data.dataset import Dataset
from capacitas.choquet.estimators.ranker import fitted_model
from capacitas.choquet.fitting.curves import fit_curves
from capacitas.choquet.fitting.selection import needs_larger_sets
from capacitas.choquet.outcomes.grades import Grades
from capacitas.choquet.solvers.cutting_plane import CuttingPlane
from tests.choquet.findings import warns
from tests.helpers import graded_options

pytestmark = pytest.mark.filterwarnings("ignore::capacitas.DataWarning")


def simulated(score, rows=400, n=3, noise=0.02, seed=0):
    rng = np.random.default_rng(seed)
    X = rng.random((rows, n))
    return X, pd.qcut(score(X) + rng.normal(0, noise, rows), 6, labels=False)


def test_quantile_scaling_gives_ranks_whatever_the_units():
    X, y = graded_options(0, rows=30)
    ways = ["benefit", "cost", "benefit"]
    ranker = ChoquetRanker.classic(scaling="quantile", C=100, directions=ways).fit(np.exp(5 * X), y)
    expected = (rankdata(X * [1, -1, 1], axis=0) - 1) / 29
    np.testing.assert_allclose(ranker.utilities(np.exp(5 * X)), expected, atol=1e-9)


def test_planted_curves_are_recovered_in_the_criterias_own_units():
    def curves(X):
        return np.column_stack([X[:, 0] ** 4, np.minimum(3 * X[:, 1], 1), 1 - X[:, 2] ** 0.5])

    X, y = simulated(lambda X: curves(X)[:, :2].min(axis=1) + curves(X).sum(axis=1), rows=1500)
    ranker = ChoquetRanker.classic(scaling="learned", C=1e5, directions={2: "cost"}).fit(
        X * 50 + 7, y
    )
    straight = np.abs(np.abs(X - [0, 0, 1]) - curves(X)).mean(axis=0)
    assert (np.abs(ranker.utilities(X * 50 + 7) - curves(X)).mean() < straight / 2).all()
    assert ranker.score(X * 50 + 7, y) > 0.99


def test_a_learned_curve_keeps_its_direction_and_covers_levels_that_no_row_has():
    X, y = simulated(lambda X: X[:, 0] + X[:, 2] - 4 * (X[:, 1] - 0.7) ** 2)
    levels = pd.cut(X[:, 2], [-1, -0.5, 0.3, 0.6, 1, 2], labels=list("qzamb"))
    X = pd.DataFrame({"a": X[:, 0], "peaked": X[:, 1], "level": levels})
    ranker = ChoquetRanker(scaling="learned", directions="benefit", C=1e3).fit(X, y)
    assert fitted_model(ranker).method.name == "classic"
    assert (np.diff(ranker.utilities(X.sort_values("peaked"))["peaked"]) >= 0).all()
    utilities = ranker.utilities(X.head(5).assign(level=list("qzamb")))["level"]
    assert utilities.round(9).tolist()[:2] + utilities.round(9).tolist()[3:] == [0, 0, 1, 1]


def test_curves_are_learned_from_statements_alone():
    X, _ = simulated(lambda X: X[:, 0], rows=600, n=2)
    merit = X[:, 0] ** 6 + X[:, 1] ** 0.3
    said = [(i, i + 1) if merit[i] > merit[i + 1] else (i + 1, i) for i in range(0, 400, 2)]
    straight, learned = (
        ChoquetRanker(scaling=scaling, k=1, C=1e4).fit_preferences(X[:400], said)
        for scaling in ("minmax", "learned")
    )
    assert learned.score(X[400:], merit[400:]) > straight.score(X[400:], merit[400:]) + 0.03


def test_criteria_too_many_for_learned_curves_get_quantiles():
    X, y = simulated(lambda X: X[:, 0], rows=120, n=400)
    evidence = Dataset(X, y * 1.0, Grades())
    with warns("scaling_changed"):
        curves = fit_curves("learned", evidence, 1, silent)
    np.testing.assert_equal(curves, fit_curves("quantile", evidence, 1, silent))


@pytest.mark.parametrize("scaling", ["quantile", "learned", "auto"])
@pytest.mark.parametrize("solver", ["cutting_plane", "lp"])
def test_bent_scales_stay_monotone_and_travel_with_the_model(scaling, solver, tmp_path):
    X, y = graded_options(1, rows=50)
    X = X.assign(c1=-np.exp(4 * X["c1"]), c2=pd.qcut(X["c2"], 4, labels=list("qzam")), same=1)
    X.loc[3, "c1"] = np.nan
    ranker = ChoquetRanker.classic(
        scaling=scaling, solver=solver, gamma=2, directions="auto", missing="median"
    ).fit(X, y)
    scores = ranker.decision_function(X)
    for better in (X.assign(c0=X["c0"] + 0.1), X.assign(c1=X["c1"] * 1.3), X.assign(c2="m")):
        assert (ranker.decision_function(better) >= scores - 1e-12).all()
    np.testing.assert_allclose(ranker.explain(X).sum(axis=1), scores)
    ranker.save(tmp_path / "model.json")
    loaded = load_model(tmp_path / "model.json")
    assert (loaded.scaling_, loaded.decision_function(X).tolist()) == (
        ranker.scaling_,
        scores.tolist(),
    )


@pytest.mark.parametrize(
    ("score", "k"),
    [
        (lambda X: X[:, :4] @ [0.4, 0.3, 0.2, 0.1], 1),
        (lambda X: X[:, :2].min(axis=1) + X[:, 2:4].max(axis=1), 2),
        (lambda X: np.median(X[:, :3], axis=1), 3),
    ],
)
def test_the_smallest_k_that_serves_is_chosen_and_the_search_stops(score, k):
    for seed in range(4):
        ranker = ChoquetRanker.classic(k="auto").fit(*simulated(score, n=6, noise=0.05, seed=seed))
        assert ranker.k_ == k
        assert len(fitted_model(ranker).training.candidates) < 6


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("has_triple", [False, True])
def test_triples_pass_the_score_test_only_if_one_matters(has_triple, seed):
    score = partial(np.median if has_triple else np.mean, axis=1)
    X, y = simulated(lambda X: score(X[:, :3]), rows=500, n=9, noise=0.1, seed=seed)
    evidence, pairs = Dataset(X, y * 1.0, Grades()), Subsets.up_to(9, 2)
    solver = CuttingPlane(evidence.oracle(pairs.features(X)), MonotoneCone(pairs), 500)
    w = solver.solve(1e3, 1e-2).w
    assert needs_larger_sets(evidence, pairs, w, Subsets.up_to(9, 3)) == has_triple


def test_among_many_criteria_the_search_stops_at_pairs_that_gain_nothing():
    ranker = ChoquetRanker.classic(k="auto").fit(
        *simulated(lambda X: X.sum(axis=1), n=12, noise=0.3)
    )
    assert [candidate.k for candidate in fitted_model(ranker).training.candidates] == [1, 2]


@pytest.mark.parametrize(
    ("seen", "worth", "scaling"), [(5, 5, "minmax"), (5, 1, "quantile"), (1, 6, "learned")]
)
def test_the_scaling_follows_the_data(seen, worth, scaling):
    X, y = simulated(lambda X: (X**worth).sum(axis=1), noise=0.1)
    assert ChoquetRanker.classic(k=1, scaling="auto").fit(X**seen, y).scaling_ == scaling


@pytest.mark.xdist_group("workers")
def test_the_number_of_workers_changes_nothing():
    X, y = simulated(lambda X: X.min(axis=1) ** 2, rows=90)
    one, two = (ChoquetRanker.classic(k="auto", scaling="auto", n_jobs=n).fit(X, y) for n in (1, 2))
    assert one.decision_function(X).tolist() == two.decision_function(X).tolist()


def test_few_interactions_are_the_planted_ones_among_twenty_criteria():
    def score(X):
        return (
            X.sum(axis=1) / 5
            + X[:, [0, 7]].min(axis=1)
            + X[:, [3, 12]].max(axis=1)
            + X[:, [5, 19]].min(axis=1)
        )

    capacity = (
        ChoquetRanker.classic(max_interactions=3, C=1e4)
        .fit(*simulated(score, rows=1000, n=20, noise=0.1))
        .capacity_
    )
    signs = {names: np.sign(m) for names, m in capacity.mobius().items() if len(names) > 1}
    assert signs == {("x1", "x8"): 1, ("x4", "x13"): -1, ("x6", "x20"): 1}
    assert capacity.is_monotone(1e-12)


def test_few_interactions_with_everything_else_chosen():
    ranker = ChoquetRanker.classic(k="auto", max_interactions=1).fit(
        *simulated(lambda X: X[:, 1:].min(axis=1))
    )
    assert [names for names in ranker.capacity_.mobius() if len(names) > 1] == [("x2", "x3")]
