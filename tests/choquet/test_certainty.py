"""What is said of pairs and effects is what the data shows."""

import numpy as np
import pandas as pd
import pytest
from scipy.optimize import minimize
from scipy.special import expit
from scipy.stats import truncnorm

from benchmarks.simulated import graded, interacting, tariffs
from capacitas import Capacity, ChoquetRanker, InputError, bootstrap, load_model
from capacitas._util.progress import silent
from capacitas.choquet.estimators.ranker import fitted_model
from capacitas.choquet.fitting.reading import read_dataset
from capacitas.choquet.links.choice import chances_within
from capacitas.choquet.settings.params import Params
from capacitas.choquet.shapes.certainty import Certainty, Effect
from capacitas.choquet.shapes.fit import learn_shapes
from capacitas.choquet.shapes.likelihood import OrdinalLikelihood
from capacitas.study.figures.capacity import interaction_heatmap
from capacitas.study.options.logit import logit_scores
from capacitas.study.pairs import pairs_of, verdicts_of
from tests.helpers import coffees, results_of

pytestmark = pytest.mark.filterwarnings("ignore::capacitas.DataWarning")
each_method = pytest.mark.parametrize(
    "ranker", [ChoquetRanker(), ChoquetRanker.classic(C=1000)], ids=["automatic", "classic"]
)


def fitted(ranker, table):
    return ranker.fit(table.drop(columns="grade"), table["grade"])


@each_method
def test_no_direction_is_assumed_and_no_row_goes_unscored(ranker):
    X, y = coffees()
    assert X.isna().any(axis=None)
    assert ranker.fit(X, y).directions_["defects"] == "cost"
    assert np.isfinite(ranker.decision_function(X)).all()


def test_the_default_is_the_automatic_model_and_another_scaling_or_solver_is_classic():
    table = interacting(0, 80, 0.3)
    assert fitted(ChoquetRanker(), table).capacity_ == fitted(ChoquetRanker.auto(), table).capacity_
    for settings in ({"scaling": "quantile", "C": 100}, {"solver": "lp", "gamma": 2}):
        own, classic = ChoquetRanker(**settings), ChoquetRanker.classic(**settings)
        assert fitted(own, table).capacity_ == fitted(classic, table).capacity_


@each_method
def test_intervals_hold_the_truth_and_few_pairs_are_falsely_clear(ranker):
    tables = [fitted(ranker, interacting(seed, 150, 0.3)).pairs() for seed in range(12)]
    pairs = pd.concat(tables, keys=range(12))
    is_planted = pairs.index.get_level_values(1) == 0
    holds = (pairs["lower"] <= 0.3 * is_planted) & (0.3 * is_planted <= pairs["upper"])
    assert holds[~is_planted].mean() >= 0.92 and holds[is_planted].sum() >= 10
    assert (pairs["verdict"][is_planted] == "clear").sum() >= 8
    assert (pairs["verdict"][~is_planted] == "clear").sum() <= 1
    assert pairs["estimate"].between(pairs["lower"], pairs["upper"]).all()


@each_method
def test_few_rows_cannot_tell_and_many_show_that_a_pair_is_small(ranker):
    few = fitted(ranker, interacting(0, 60, 0)).pairs()
    assert set(few["verdict"]) == {"cannot tell"} and (few["estimate"].abs() > 0.005).mean() > 0.5
    assert "rows would settle" in results_of(fitted_model(ranker)).on_pairs
    assert set(fitted(ranker, interacting(0, 4_000, 0)).pairs()["verdict"]) == {"small"}


def test_pairs_outlast_saving_and_widen_with_the_level(tmp_path):
    ranker = fitted(ChoquetRanker(), interacting(0, 200, 0.3))
    ranker.save(tmp_path / "m.json")
    pairs, wide = load_model(tmp_path / "m.json").pairs(), ranker.pairs(0.999)
    pd.testing.assert_frame_equal(pairs, ranker.pairs())
    assert list(pairs) == ["first", "second", "estimate", "lower", "upper", "verdict"]
    assert (wide["upper"] - wide["lower"] > pairs["upper"] - pairs["lower"]).all()
    with pytest.raises(InputError, match="level"):
        ranker.pairs(95)


def test_a_pair_of_weak_criteria_gets_its_mean_within_what_they_can_hold():
    effect = Effect(verdict="small", size=0, size_error=0, reach=0.05, reach_error=0)
    certainty = Certainty(rows=50, effects=(effect, effect), pairs=((0, 1, 0.3, 0.2),))
    (pair,) = certainty.pair_table(Capacity.from_mobius({("a",): 0.5, ("b",): 0.5})).itertuples()
    assert pair.estimate == pytest.approx(truncnorm.mean(-2, -1, 0.3, 0.2))
    assert (pair.upper, pair.verdict) == (pytest.approx(0.1), "cannot tell")


def test_the_three_verdicts_differ_in_more_than_colour():
    model = fitted_model(fitted(ChoquetRanker(), interacting(1, 900, 0.3)))
    counts = (pairs := pairs_of(model))["verdict"].value_counts()
    figure = interaction_heatmap(model.capacity, pairs=pairs, for_print=True)
    bars = {bar.name: bar for bar in figure.select_traces({"type": "bar"})}
    assert {name: round(sum(np.add(bar.x, 0.05)) / 2) for name, bar in bars.items()} == dict(counts)
    assert bars["clear"].marker.line.width and bars["cannot tell"].marker.pattern.shape
    assert len(next(figure.select_traces({"name": "in the model"})).x) == 2 * sum(pairs["own"] != 0)


def test_noise_is_seldom_called_clear_and_a_real_effect_is():
    verdicts = []
    for seed in range(12):
        noise = interacting(seed + 100, 200, 0).drop(columns="grade").add_prefix("noise ")
        model = fitted_model(fitted(ChoquetRanker(), interacting(seed, 200, 0).join(noise)))
        verdicts.append(verdicts_of(model))
    is_clear = pd.DataFrame(verdicts) == "clear"
    assert is_clear[["a", "b", "c"]].all(axis=None)
    assert is_clear.filter(like="noise").mean(axis=None) <= 0.07


@pytest.mark.parametrize("seed", range(3))
def test_flags_that_overlap_with_the_price_keep_their_effects_on_choices(seed):
    table = tariffs(seed)
    X, chosen, known = table.iloc[:, 2:-1], table["chosen"], {"sets": table["set"]}
    ranker = ChoquetRanker().fit(X, chosen, groups=table["person"], **known)
    logit = logit_scores(read_dataset(Params(), X, chosen, **known), X)
    own, plain = ranker.predict_choice(X, **known), chances_within(logit, table["set"].to_numpy())
    assert np.log(own[chosen == 1]).mean() > np.log(plain[chosen == 1]).mean() - 0.005
    assert (ranker.capacity_.shapley() > 0.05).all()


def test_flags_that_overlap_with_the_price_keep_their_effects_on_grades():
    X = tariffs(0, people=30).iloc[:, 2:-1]
    merit = (X @ [-0.6, -5.4, -5.8, 1.4]).to_numpy()
    ranker = ChoquetRanker().fit(X, graded(np.random.default_rng(0), merit, 0.7))
    assert np.corrcoef(ranker.decision_function(X), merit)[0, 1] > 0.98


def test_the_cutting_planes_keep_what_the_curves_found_and_say_what_they_certify():
    table = interacting(0, 300, 0.3)
    ranker = fitted(ChoquetRanker(), table)
    data = read_dataset(Params(), table.drop(columns="grade"), table["grade"])
    centre, names = learn_shapes(Params(), data, 2, silent).mobius, ranker.capacity_.criteria
    for members, value in centre.items():
        own = ranker.capacity_.mobius()[tuple(names[i] for i in members)]
        assert own == pytest.approx(value / sum(centre.values()), abs=0.005)
    assert ranker.gap_ <= ranker.tol
    assert (
        "the capacity, given the curves"
        in results_of(fitted_model(ranker)).chosen(["convergence"])[0].finding
    )


def test_rank_ranges_and_chances_of_the_top_agree():
    X = interacting(0, 60, 0)
    y = X.pop("grade")
    refits = bootstrap(ChoquetRanker.classic(C=100).fit(X, y), X, y, refits=60, n_jobs=1)
    ranks = refits.ranks(X, top=5)
    assert (ranks["top"][ranks["best"] <= 5] > 0).all()
    assert (ranks["top"][ranks["best"] > 5] <= 0.025).all()
    assert (ranks["top"][ranks["worst"] <= 5] >= 0.975).all()


def test_the_likelihood_with_units_is_that_of_a_direct_optimisation():
    rng = np.random.default_rng(0)
    scores, units, grades = rng.normal(size=30), np.arange(30) // 5, rng.permutation(30) % 3
    data = read_dataset(Params(), pd.DataFrame({"a": scores}), grades, units)

    def direct(scores):
        def loss(free):
            bounds = np.array([-np.inf, free[0], free[0] + np.exp(free[1]), np.inf])
            lifted = scores + free[2:][units]
            chances = expit(bounds[grades + 1] - lifted) - expit(bounds[grades] - lifted)
            return free[2:] @ free[2:] / 4 - np.log(chances).sum()  # Their variance starts at 2.

        return -minimize(loss, np.zeros(8), tol=1e-10).fun

    likelihood, step = OrdinalLikelihood(data), 0.05 * rng.normal(size=30)
    assert likelihood.value(scores) == pytest.approx(direct(scores), abs=1e-3)
    expansion, ahead, behind = (
        likelihood.expand(scores),
        direct(scores + step),
        direct(scores - step),
    )
    own, slack = expansion.factors(step[:, None].copy())
    assert expansion.gradient @ step == pytest.approx((ahead - behind) / 2, abs=2e-3)
    bend = 2 * direct(scores) - ahead - behind
    assert (own**2).sum() - (slack**2).sum() == pytest.approx(bend, rel=0.03)
