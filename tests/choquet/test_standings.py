import numpy as np
import pandas as pd
import pytest
from scipy.stats import kendalltau

from benchmarks.panels import MARKS, by_statsmodels, mixed_model, ours, simulated
from capacitas import ChoquetRanker, DataWarning, InputError, standings
from capacitas._util.errors import collect_warnings
from capacitas.choquet.analysis.standings import Panel
from capacitas.choquet.estimators.ranker import fitted_model
from capacitas.choquet.people.crossed import fit_crossed
from capacitas.choquet.people.population import Population


@pytest.fixture(scope="module")
def panels():
    return [(truth := simulated(seed), ours(truth.sheets)) for seed in range(6)]


def unrated(sheets, **more):
    keys = {"options": sheets["entry"], "people": sheets["judge"]}
    return standings(ChoquetRanker(), sheets[MARKS], **keys, **more)


def panel_of(sheets):
    keys = sheets["entry"], sheets["judge"]
    ranker = ChoquetRanker().fit(sheets[MARKS], sheets["overall"], groups=keys[0], people=keys[1])
    return Panel.of(fitted_model(ranker), sheets[MARKS], sheets["overall"], *keys)


def test_the_mixed_model_is_that_of_statsmodels_and_the_sampler_agrees():
    sheets = simulated(0, entries=40, judges=8).sheets
    effects = mixed_model(sheets)
    np.testing.assert_allclose(effects, by_statsmodels(sheets), atol=2e-3)
    values, keys = sheets[["overall"]].to_numpy() / 4, sheets[["entry", "judge"]].to_numpy().T
    merits = 4 * fit_crossed(values, *keys, np.zeros(8, dtype=int), np.ones(120), 0).merits
    np.testing.assert_allclose(merits - merits.mean(), effects, atol=0.12)


def test_a_population_gives_the_normal_posterior_and_learns_its_covariance():
    random = np.random.default_rng(0)
    truth = np.array([[1, -0.6], [-0.6, 2]])
    people, noise = Population(np.ones(2), random), Population(np.array([1.0, 3.0]), random)
    people.learn(random.multivariate_normal([0, 0], truth, 5_000))
    np.testing.assert_allclose(people.covariance, truth, atol=0.15)
    totals, mean = np.tile([3.0, -1.0], (20_000, 1)), np.array([0.5, 1.0])
    expected, drawn = people.given(mean, totals, np.full(20_000, 4.0), noise)
    covariance = np.linalg.inv(people.precision + 4 * noise.precision)
    exact = covariance @ (people.precision @ mean + noise.precision @ totals[0])
    np.testing.assert_allclose(expected[0], exact)
    np.testing.assert_allclose(np.cov(drawn.T), covariance, atol=0.02)


def test_the_order_beats_a_mixed_model_and_the_intervals_hold(panels):
    leads, covered = [], []
    for (sheets, merit, fair, harshness), result in panels:
        options = result.options.sort_index()
        leads.append(
            kendalltau(options["score"], merit)[0] - kendalltau(mixed_model(sheets), merit)[0]
        )
        covered += pd.Series((fair - 1) / 4).between(options["lower"], options["upper"]).tolist()
        assert np.corrcoef(result.people["harshness"].sort_index(), harshness)[0, 1] > 0.9
    assert np.mean(leads) > 0.07 and 0.91 <= np.mean(covered) <= 0.99


def test_ranks_and_chances_agree_with_each_other_and_with_a_plain_count(panels):
    for truth, result in panels:
        options, by_entry = result.options, truth.sheets.groupby("entry")["overall"]
        assert options["chance_top"].sum() == pytest.approx(10)
        assert options["rank"].tolist() == list(range(1, 61))
        assert options["rank"].between(options["best_rank"], options["worst_rank"]).all()
        assert (options["chance_top"][options["best_rank"] > 10] <= 0.03).all()
        plain = by_entry.mean().rank(method="min", ascending=False)
        assert options["plain_rank"].sort_index().tolist() == plain.tolist()
        assert result.people["rows"].to_dict() == truth.sheets["judge"].value_counts().to_dict()
        assert result.trust["agreement"] < result.trust["consistency"] < result.trust["reliability"]
        assert result.trust["reliability"] < result.trust["with one more"] < 1


def test_a_grade_that_sees_more_than_the_marks_counts_for_more():
    sheets, merit, *_ = simulated(1, entries=150, hidden=1.5)
    tau = kendalltau(ours(sheets).options["score"].sort_index(), merit)[0]
    assert tau > kendalltau(mixed_model(sheets), merit)[0] - 0.01


def test_neither_names_nor_the_order_of_rows_bear_on_the_result(panels):
    sheets = panels[0][0].sheets
    ranker = ChoquetRanker().fit(sheets[MARKS], sheets["overall"], people=sheets["judge"])

    def of(table):
        keys = {"options": table["entry"], "people": table["judge"]}
        return standings(ranker, table[MARKS], table["overall"], **keys).options

    other = sheets.sample(frac=1, random_state=0)
    names = [f"J{11 - j}" if i % 2 else f"j{11 - j} " for i, j in enumerate(other["judge"])]
    pd.testing.assert_frame_equal(of(sheets), of(other.assign(judge=names)))


def test_equal_judges_are_not_called_harsh_nor_those_of_strong_entries_lenient():
    for seed in range(3):
        sheets, merit, *_ = simulated(seed, harshness=0)
        is_strong = merit[sheets["entry"]] > np.quantile(merit, 0.7)
        turn = sheets.groupby("entry").cumcount()
        judge = sheets["judge"].mask(is_strong & (turn > 0), 11 + turn)
        people = ours(sheets.assign(judge=judge)).people
        assert (people["lower"] < 0).all() and (people["upper"] > 0).all()


def test_judges_who_share_no_entry_cannot_be_compared():
    sheets = simulated(0, judges=4).sheets
    sheets["judge"] += 4 * (sheets["entry"] >= 30)
    alone = sheets.head(3).assign(entry=[100, 101, 102], judge=99)
    with collect_warnings() as warnings:
        people = ours(pd.concat([sheets, alone], ignore_index=True)).people
    assert "unlinked_judges" in [one.code for one in warnings]
    assert people["harshness"].isna().tolist() == [False] * 8 + [True]
    assert people["harshness"][range(4)].sum() == pytest.approx(0, abs=1e-9)


def test_fewer_sheets_give_a_wider_interval_and_gaps_are_borne():
    sheets = simulated(2).sheets.astype({"overall": float} | dict.fromkeys(MARKS, float))
    sheets = sheets[(sheets["entry"] >= 10) | ~sheets["entry"].duplicated()]
    sheets.loc[40, "overall"] = sheets.loc[50, MARKS] = sheets.loc[60, [*MARKS, "overall"]] = np.nan
    result = ours(sheets)
    widths = (result.options["upper"] - result.options["lower"]).sort_index()
    assert len(widths) == 60 and widths[:10].min() > widths[25:].max()
    assert result.people["rows"].sum() == len(sheets) - 1


def test_without_grades_marks_count_by_the_point_and_harshness_is_allowed_for():
    sheets, merit, *_ = simulated(3)
    sheets["plan"] = sheets["plan"].clip(3, 7)
    options, mean = (
        unrated(sheets).options.sort_index(),
        sheets.groupby("entry")[MARKS].sum().sum(axis=1),
    )
    assert options["plain_rank"].tolist() == mean.rank(method="min", ascending=False).tolist()
    assert kendalltau(options["score"], merit)[0] > kendalltau(mean, merit)[0] + 0.05


def test_a_judge_who_weighs_otherwise_is_named_and_a_wider_scale_is_not_taken_for_that():
    random, (entry, judge) = np.random.default_rng(0), np.divmod(np.arange(300), 6)
    sheets = pd.DataFrame(random.integers(1, 10, (300, 4)), columns=MARKS)
    grade = sheets.mean(axis=1).mask(judge == 0, 0.7 * sheets["team"] + 0.1 * sheets["idea"] + 1)
    grade = grade.mask(judge == 1, 1.6 * grade - 3) + random.normal(size=300) * 0.5
    signs = panel_of(sheets.assign(entry=entry, judge=judge, overall=grade.round())).other_weights
    assert signs["team"][0] == 1 and not signs.drop(0).any(axis=None)
    assert panel_of(simulated(0, entries=20, judges=20).sheets).other_weights.isna().all(axis=None)


def test_one_more_review_goes_to_the_line_and_a_split_is_found():
    sheets = simulated(4, harshness=0).sheets
    sheets.loc[:2, [*MARKS, "overall"]] = [[9, 9, 9, 9, 5], [1, 1, 1, 1, 1], [9, 9, 9, 9, 5]]
    panel = panel_of(sheets)
    assert panel.entry_names[panel.splits().argmin()] == 0
    assert panel.options(10)["rank"].iloc[panel.gains(10).argmax()] in (10, 11)


def test_the_rule_keeps_the_judges_habits_out():
    random, judge = np.random.default_rng(0), np.arange(600) % 6
    X = pd.DataFrame(random.normal(size=(600, 2)), columns=["idea", "style"])
    X["style"] += 2.0 * (judge < 3)  # Mild judges like everyone's style, and give it no weight.
    y = (X["idea"] + 2 * (judge < 3) + random.normal(size=600) * 0.5).round()
    for ranker in (ChoquetRanker(k=1), ChoquetRanker.classic(k=1, C=1_000, directions="benefit")):
        assert ranker.fit(X, y).capacity_.shapley()["style"] > 0.2
        assert ranker.fit(X, y, people=judge).capacity_.shapley()["style"] < 0.1


def test_faults_are_named():
    sheets = simulated(0, entries=12).sheets
    with pytest.raises(InputError, match="options="):
        standings(ChoquetRanker(), sheets[MARKS])
    with pytest.raises(InputError, match="two or more"):
        unrated(sheets.assign(judge=1))
    with pytest.raises(InputError, match="top"):
        unrated(sheets, top=0)
    with pytest.warns(DataWarning) as said:
        unrated(
            pd.concat(
                [sheets, sheets.head(1), sheets.tail(1).assign(entry=None)], ignore_index=True
            )
        )
    assert {"repeated_sheets", "no_entry"} <= {one.message.code for one in said}
