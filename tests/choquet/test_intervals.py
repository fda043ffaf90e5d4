"""What the bootstrap's intervals claim, on data where the truth is known."""

import numpy as np
import pandas as pd
import pytest

from capacitas import Bootstrap, ChoquetRanker, bootstrap
from capacitas.choquet.analysis.bootstrap import saved_form, shortfall_of
from capacitas.choquet.analysis.intervals import Shortfall
from capacitas.choquet.analysis.refits import Refits
from capacitas.choquet.estimators.ranker import fitted_model
from tests.helpers import INPUTS

pytestmark = pytest.mark.filterwarnings("ignore::capacitas.DataWarning")


def table(seed, rows, both=0.0, noise=0.02):
    """Three grades from the mean of a, b and c, with a share of ``both`` for min(a, b)."""
    random = np.random.default_rng(seed)
    X = pd.DataFrame(random.random((rows, 3)), columns=list("abc"))
    X = (X - X.min()) / (X.max() - X.min())
    scores = (1 - both) * X.mean(axis=1) + both * X[["a", "b"]].min(axis=1)
    return X, pd.qcut(scores + random.normal(0, noise, rows), 3, labels=False)


def refitted(ranker, X, y, refits=20, **data):
    return bootstrap(ranker.fit(X, y, **data), X, y, refits=refits, n_jobs=1, **data)


def holds(intervals, truth):
    return (intervals["low"] <= truth) & (truth <= intervals["high"])


@pytest.mark.parametrize(
    "ranker", [ChoquetRanker.classic(), ChoquetRanker.auto()], ids=["plain", "auto"]
)
def test_twelve_rows_of_a_plain_mean_are_too_few(ranker):
    X = pd.read_csv(INPUTS / "plain_mean.csv")
    y = X.pop("grade")
    resampled = refitted(ranker, X, y, refits=10)
    assert shortfall_of(resampled) == Shortfall(12, "row", 80)
    assert not resampled.interactions(0.5)["sure"].any()
    assert holds(resampled.interactions(0.5), 0).all()


def test_small_tables_are_covered_and_absent_pairs_are_seldom_sure():
    resampled = [refitted(ChoquetRanker.classic(C=1e4), *table(seed, 20)) for seed in range(15)]
    pairs = pd.concat(one.interactions() for one in resampled)
    assert not any(shortfall_of(one) for one in resampled)
    assert pairs["sure"].mean() <= 0.1
    assert pairs["sure"].equals(~holds(pairs.round(8), 0))
    assert np.mean([holds(one.shapley(), 1 / 3) for one in resampled]) >= 0.92


def test_intervals_are_nested_and_stay_in_range():
    X, y = table(0, 24, noise=0.2)
    resampled = refitted(ChoquetRanker.classic(C=100), X.assign(same=1.0), y)
    for intervals, least in ((resampled.shapley, 0), (resampled.interactions, -1)):
        narrow, wide = intervals(0.5), intervals(0.999)
        ends = [wide["low"], narrow["low"], narrow.iloc[:, 0], narrow["high"], wide["high"]]
        assert (
            np.diff([np.full(len(wide), least), *ends, np.ones(len(wide))], axis=0) > -1e-9
        ).all()
    assert resampled.shapley().loc["same"].tolist() == [0, 0, 0]
    ranks = resampled.ranks(X.assign(same=1.0), level=0.999)
    assert (ranks["best"].min(), ranks["worst"].max()) == (1, 24)


@pytest.mark.parametrize("ranker", [ChoquetRanker.auto(), ChoquetRanker.classic(k="auto", C=100)])
def test_a_pair_that_the_fit_drops_is_not_known_to_be_absent(ranker):
    pairs = refitted(ranker, *table(0, 60, both=0.1, noise=0.1), refits=6).interactions()
    assert (pairs["interaction"] == 0).all()
    assert holds(pairs, np.array([0.1, 0, 0])).all()


@pytest.mark.parametrize("ranker", [ChoquetRanker.auto(k=1), ChoquetRanker.classic(k=1, C=100)])
def test_a_pair_that_the_settings_rule_out_is_absent(ranker):
    assert not refitted(ranker, *table(0, 40), refits=3).interactions().to_numpy().any()


@pytest.mark.parametrize("rows", [12, 40])
def test_intervals_keep_to_the_knowledge(rows):
    said = "a and b are redundant", "a do not interact with c"
    ranker = ChoquetRanker.classic(
        C=100, knowledge=[*said, "the importance of c is between 0.3 and 0.35"]
    )
    resampled = refitted(ranker, *table(0, rows, noise=0.1))
    assert resampled.interactions()["sure"].tolist() == [True, False, False]
    assert not resampled.interactions().loc["a", "c"].any()
    assert resampled.shapley().loc["c"].between(0.3 - 1e-8, 0.35 + 1e-8).all()


def test_groups_count_and_not_their_rows_also_once_saved():
    X, y = table(0, 200, both=0.6)
    ranker = ChoquetRanker.classic(C=1e4)
    assert refitted(ranker, X, y, groups=np.arange(200) % 20).interactions()["sure"]["a", "b"]
    resampled = refitted(ranker, X, y, groups=np.arange(200) % 4)
    saved = Bootstrap(
        fitted_model(ranker), Refits.model_validate_json(saved_form(resampled).model_dump_json())
    )
    assert shortfall_of(saved) == shortfall_of(resampled) == Shortfall(4, "group", 20)
    assert not saved.interactions()["sure"].any()


def test_one_group_tells_nothing():
    X, y = table(0, 40)
    resampled = refitted(ChoquetRanker.classic(C=100), X, y, refits=3, groups=np.zeros(40))
    assert resampled.shapley()[["low", "high"]].to_numpy().tolist() == [[0, 1]] * 3


def test_whole_weights_count_as_rows_unless_they_are_mere_copies():
    X, y = table(0, 12)
    copies = refitted(ChoquetRanker.classic(C=100), X, y, refits=3, sample_weight=np.full(12, 5))
    assert shortfall_of(copies).count == 12
    X, y = X.iloc[np.arange(16) % 12], np.append(y, (y[:4] + 1) % 3)  # Some graders disagree.
    counts = refitted(ChoquetRanker.classic(C=100), X, y, refits=3, sample_weight=np.full(16, 5))
    assert shortfall_of(counts) is None


def test_one_criterion_has_all_the_weight_and_no_pairs():
    X, _ = table(0, 30)
    resampled = refitted(ChoquetRanker.classic(C=100), X[["a"]], X["a"] > 0.5, refits=3)
    assert resampled.shapley().loc["a"].tolist() == [1, 1, 1]
    assert resampled.interactions().empty


def test_a_rare_grade_makes_many_rows_too_few():
    X, _ = table(0, 100)
    merit = X.sum(axis=1)
    even, rare = (
        refitted(ChoquetRanker.classic(C=1e4), X, merit.rank() > lower, refits=10)
        for lower in (50, 4)
    )
    assert shortfall_of(even) is None
    assert shortfall_of(rare) == Shortfall(100, "row", 470)  # 18 × 3 / (1 − .04³ − .96³)
    assert not rare.interactions()["sure"].any()


def test_intervals_allow_for_chance_pairs_that_dilute_a_dominant_criterion():
    held = []
    for seed in range(12):
        random = np.random.default_rng(seed)
        X = random.random((200, 5))
        y = pd.qcut(X[:, 0] * 0.8 + X[:, 1] * 0.2 + random.normal(0, 0.24, 200), 5, labels=False)
        resampled = refitted(ChoquetRanker.classic(C=1e4, scaling="none"), X, y).shapley()
        held.append(holds(resampled, 0.8).iloc[0])
    assert sum(held) >= 10
