import numpy as np
import pandas as pd
import pytest

from capacitas import ChoquetRanker, InputError, bootstrap
from capacitas.choquet.data.dataset import Dataset
from capacitas.choquet.estimators.ranker import fitted_model
from capacitas.choquet.outcomes.grades import Grades
from capacitas.study.options.scored import Scored, call_finding
from tests.helpers import graded_options, mixed_options

pytestmark = pytest.mark.filterwarnings("ignore::capacitas.DataWarning")


def test_a_warm_refit_equals_a_cold_fit_of_the_same_rows():
    X, y = graded_options(0)
    ranker = ChoquetRanker.classic(C=10_000, scaling="none", tol=1e-8).fit(X, y)
    refitted = bootstrap(ranker, X, y, refits=2, random_state=5, n_jobs=1)
    random = np.random.default_rng(np.random.SeedSequence(5).spawn(2)[1])
    sample = Dataset(X.to_numpy(), y * 1.0, Grades()).resampled(random)
    cold = ChoquetRanker.classic(**ranker.get_params()).fit(sample.options, sample.merit)
    np.testing.assert_allclose(
        refitted.scores(X)[1], cold.decision_function(X.to_numpy()), atol=1e-3
    )


@pytest.mark.parametrize(
    "settings", [{}, {"scaling": "learned", "max_interactions": 2}, {"solver": "lp", "gamma": 2}]
)
@pytest.mark.xdist_group("workers")
def test_the_seed_decides_and_the_workers_do_not(settings):
    X, y = mixed_options(0, rows=50)
    ranker = ChoquetRanker.classic(C=100, directions="auto", **settings).fit(X, y)
    one, two, other = (
        bootstrap(ranker, X, y, refits=12, random_state=seed, n_jobs=jobs).scores(X)
        for seed, jobs in ((0, 1), (0, 2), (1, 1))
    )
    assert one.tolist() == two.tolist() != other.tolist()


def test_only_a_planted_interaction_has_a_sure_sign():
    X, _ = graded_options(0, rows=300)
    y = (
        X.sum(axis=1)
        + 3 * X[["c0", "c1"]].min(axis=1)
        + np.random.default_rng(1).normal(0, 0.3, 300)
    )
    refitted = bootstrap(ChoquetRanker.classic(C=1e4).fit(X, y), X, y, refits=60, n_jobs=1)
    assert refitted.interactions()["sure"].tolist() == [True, False, False]
    shapley, truth = refitted.shapley(0.99), np.array([2.5, 2.5, 1]) / 6
    assert ((shapley["low"] < truth) & (truth < shapley["high"])).all()
    assert all(capacity.is_monotone() for capacity in refitted.capacities)


def test_rank_ranges_and_close_calls():
    X, y = graded_options(0, rows=80)
    ranker = ChoquetRanker.classic(C=100, missing="drop").fit(X, y)
    refitted = bootstrap(ranker, X, y, refits=40, n_jobs=1)
    X.loc[0], X.loc[1, "c0"] = 1.0, np.nan
    ranks = refitted.ranks(X, top=3)
    assert ranks.loc[0].tolist() == [1, 1, 1.0]
    assert ranks.loc[1].isna().all()
    assert ranks["top"].sum() == pytest.approx(3)
    scored = Scored.of(fitted_model(ranker), X, None)
    calls = [
        call_finding(refitted, scored.option(i), scored.option(j))
        for i, j in [(0, 40), *((i, i + 1) for i in range(30, 36))]
    ]
    first, other = scored.option(0).name, scored.option(40).name
    assert calls[0] == f"A clear call: '{first}' is ahead of '{other}' in 40 of 40 refits."
    assert any(sentence.startswith("Too close to call") for sentence in calls)


def test_groups_are_drawn_whole():
    groups = np.arange(40) // 4
    evidence = Dataset(groups[:, None] * 1.0, np.arange(40.0), Grades(), groups)
    drawn = evidence.resampled(np.random.default_rng(0))
    counts = np.bincount(drawn.merit.astype(int), minlength=40).reshape(10, 4)
    assert (counts == counts[:, :1]).all()
    assert counts.max() > 1


def test_a_model_without_grades_is_refused():
    X, _ = graded_options(0)
    with pytest.raises(InputError, match="needs a model of grades"):
        bootstrap(ChoquetRanker.classic().fit_preferences(X, [(0, 1)]), X, None)


def test_a_strong_penalty_does_not_make_absent_interactions_sure():
    sure = []
    for seed in range(4):
        rng = np.random.default_rng(seed)
        X = rng.random((200, 4))
        y = X.mean(axis=1) + rng.normal(0, 0.15, 200)
        ranker = ChoquetRanker.classic(C=10, bins=3, binning="count").fit(X, y)
        assert (ranker.capacity_.interactions().fillna(1) > 0).all(axis=None)
        sure += bootstrap(ranker, X, y, refits=40, n_jobs=1).interactions()["sure"].tolist()
    assert np.mean(sure) < 0.3


def test_a_bootstrap_stays_as_it_is_when_its_ranker_is_refitted():
    X, y = graded_options(0)
    ranker = ChoquetRanker.classic(C=100).fit(X, y)
    refitted = bootstrap(ranker, X, y, refits=5, n_jobs=1)
    before = refitted.shapley(), refitted.interactions(), refitted.ranks(X)
    ranker.set_params(k=1, scaling="quantile").fit(X[["c2", "c0"]], X["c2"] > 0.5)
    for old, new in zip(
        before, (refitted.shapley(), refitted.interactions(), refitted.ranks(X)), strict=True
    ):
        pd.testing.assert_frame_equal(old, new)


def test_it_repeats_the_fit_that_was_made_whatever_was_set_since():
    X, y = graded_options(0)
    ranker = ChoquetRanker.classic(C=100).fit(X, y)
    before = bootstrap(ranker, X, y, refits=3, n_jobs=1).capacities
    ranker.set_params(directions="cost", solver="lp")
    assert bootstrap(ranker, X, y, refits=3, n_jobs=1).capacities == before
