"""The sentences about a fit, against plain counts and on awkward tables. All data is simulated."""

import re
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from capacitas import Capacity, ChoquetRanker, InputError, what_it_takes
from capacitas._util.wording import plain
from capacitas.choquet.analysis.explanations import least_improvements
from capacitas.choquet.data.metrics import concordance
from capacitas.choquet.estimators.ranker import fitted_model, ranker_holding
from capacitas.choquet.fitted.reasons import reasons as signed_reasons
from capacitas.choquet.fitting.reading import read_dataset
from capacitas.choquet.settings.params import Params
from capacitas.formats.exports import report_format
from capacitas.formats.saved import model_bytes, open_file, open_saved, study_bytes
from capacitas.study.options import decisions, explanations, reasons
from capacitas.study.options.held_out import evaluate as on_folds
from capacitas.study.options.results import OptionResults
from capacitas.study.options.scored import Scored, call_finding
from capacitas.study.options.sections import held_out, ranking, rule
from capacitas.study.options.study import OptionStudy
from capacitas.study.pairs import pairs_of
from capacitas.study.significance import chance_deviation
from capacitas.values.judgements import Judgement
from tests.helpers import FIXTURES, INPUTS, graded_options, results_of, table_of

pytestmark = pytest.mark.filterwarnings("ignore::capacitas.DataWarning")


def fitted(frame, *, measure=True, **settings):
    study = OptionStudy()
    study.use_table(table_of(frame))
    study.change_settings(**settings)
    study.fitting(measure=measure).run()
    return study


def scored(study):
    return Scored.of_table(study.model, study.described.table)


def results_in(study):
    return OptionResults(study.fit)


@pytest.fixture
def loans():
    X, y = graded_options(1, rows=300, grades=4, noise=0.12)
    return fitted(X.assign(grade=np.where(y > 0, "good", "bad")), scaling="minmax", C=100)


def test_the_confusion_matrix_and_the_curves_equal_a_plain_count(loans):
    results, folds = results_in(loans), loans.fit.evaluation.model.folds
    truth, said = (np.concatenate([getattr(f, n) for f in folds]) for n in ("grades", "predicted"))
    confusion = held_out.confusion(results)
    table, sentence = confusion.table, confusion.finding
    assert table.sum(axis=1).to_dict() == {"good": 225, "bad": 75}
    assert table.loc["bad", "good"] == (said > truth).sum()
    assert f"right for {(truth == said).sum()} of 300 rows" in sentence
    assert "The base rate is 75%: always saying 'good' gets 225 right" in sentence
    points, roc = held_out.calibration(results).table, held_out.roc(results).table
    assert points["rows"] @ points["right"] == pytest.approx((truth == said).sum())
    area = np.trapezoid(roc["found"], roc.index)
    assert area == pytest.approx(loans.fit.evaluation.model.c_indices.mean(), abs=0.01)


def test_costs_equal_a_plain_count_and_the_rule_is_kept(loans):
    loans.set_policy(loans.last_policy(wrong_accept=10, wrong_reject=2, review=0.8))
    table = rule.rule(results_in(loans)).table
    counted = table[["wrongly accepted", "wrongly rejected", "reviewed"]] @ [10, 2, 0.8] / 300
    np.testing.assert_allclose(table["cost a row"], counted)
    assert table["cost a row"].idxmin() == "Your rule"
    assert table.loc["Accept all", "wrongly accepted"] == 75

    results = loans.score(loans.described.table)
    accept, review = map(float, re.findall(r"0\.\d+", decisions.rule_text(loans.model.decision)))
    assert ((results["score"] >= accept) == (results["decision"] == "accept")).all()
    assert ((results["score"] < review) == (results["decision"] == "reject")).all()
    for content in (model_bytes(loans.model), study_bytes(loans)):
        assert open_saved(content, "file").score(loans.described.table).equals(results)
    reopened = open_saved(study_bytes(loans), "file").fit
    assert rule.rule(OptionResults(reopened)).table.equals(table)
    assert reopened.evaluation.chance_margin == loans.fit.evaluation.chance_margin
    assert b"a review costs 0.8" in report_format().make(loans)


def test_a_refit_keeps_the_rule_unless_the_grades_change(loans):
    loans.set_policy(loans.last_policy(share=0.3))
    loans.change_settings(k=1)
    loans.fitting(measure=False).run()
    assert (loans.score(loans.described.table)["decision"] == "accept").sum() == 90
    loans.edit_column("grade", levels=("good", "bad"))
    loans.fitting(measure=False).run()
    assert loans.policy is None and "rule for accepting options is gone" in loans.fit.warnings[-1]


def test_chance_spreads_the_c_index_as_is_assumed():
    rng, grades = np.random.default_rng(0), np.repeat([0, 1, 2], [2, 3, 6])
    found = np.std([concordance(grades, rng.random(11)) for _ in range(2_000)])
    assert chance_deviation(grades, np.ones(11)) == pytest.approx(found, rel=0.05)


@pytest.mark.parametrize(("rows", "words"), [(20, "cannot tell"), (400, "no better than chance")])
def test_noise_is_not_taken_for_a_finding(rows, words):
    X = pd.DataFrame(np.random.default_rng(3).random((rows, 4)), columns=[*"abcd"])
    study = fitted(X.assign(grade=np.arange(rows) % 3))
    cautions = study.cautions(study.fit)
    said = " ".join([*study.findings(study.fit), *cautions])
    assert words in said and cautions[0].code == "may_be_noise"
    assert bool(re.search(r"About \d+ rows would help", said)) == (rows == 20)
    assert "not shown to do better" in held_out.confusion(results_in(study)).finding
    assert b"may be noise" in report_format().make(study)


@pytest.mark.parametrize(
    ("rest", "size", "words"),
    [(0.7, 900, "gains nothing"), (0.76, 24, "may not help"), (0.76, 900, "Review the 180 of")],
)
def test_a_review_is_advised_only_where_it_gains(rest, size, words):
    curve = pd.DataFrame({"accuracy": np.append(0.7, np.full(90, rest))})
    assert words in held_out.review_by_confidence(curve, np.linspace(0.1, 1, size), 20)[1]
    assert held_out.review_by_confidence(curve, np.full(size, 0.6), 20)[1].startswith("No cut-off")


def test_options_that_are_said_to_be_equal_share_a_rank():
    study = OptionStudy()
    study.set_graded(False)
    study.use_table(table_of(pd.read_csv(INPUTS / "laptops.csv")))
    count = len(study.described.labels)
    study.state(
        [Judgement(2, 3, True), *(Judgement(2, i) for i in range(count) if i not in (2, 3))]
    )
    study.fitting(measure=False).run()
    scores = scored(study)
    a, b = scores.option(0), scores.option(1)
    assert scores.results["rank"].iloc[[2, 3]].tolist() == [1, 1]
    assert "share the first place" in scores.finding("t")
    assert " tie" in explanations.gap_finding(study.model, {a.name: a.row, b.name: b.row})
    assert scores.what_if(b, b.row.iloc[0].to_dict())[0].rank == 1


def test_a_tie_in_the_refits_is_called_a_tie():
    study = fitted(pd.read_csv(INPUTS / "lots.csv"), measure=False, scaling="minmax", C=100)
    study.resampling(10, n_jobs=1).run()
    scores = scored(study)
    sentence = call_finding(study.fit.refits, scores.option(0), scores.option(1))
    assert sentence.code == "tie" and "ahead in 0" not in sentence


def test_twelve_rows_are_too_few_for_a_sure_sign_or_a_clear_call():
    study = fitted(pd.read_csv(INPUTS / "plain_mean.csv"), measure=False)
    study.resampling(10, n_jobs=1).run()
    scores = scored(study)
    sentence = call_finding(study.fit.refits, scores.option(0), scores.option(11))
    assert sentence.code != "clear_call"
    assert sentence.endswith("12 rows are too few to tell for sure, and about 80 would help.")
    report = report_format().make(study).decode()
    assert "12 rows are too few to tell what matters most" in report
    assert "clear" not in set(pairs_of(study.model, study.fit.refits)["verdict"])


def test_reasons_and_advice_follow_the_decision(loans):
    loans.set_policy(loans.last_policy(wrong_accept=200))
    scores, model = scored(loans), loans.model
    first = reasons.reason_columns(model, scores.rows, 1)["reason 1"]
    signed = signed_reasons(model, scores.rows)
    mixed = (scores.results["decision"] == "reject") & (signed.min(axis=1) < -0.001)
    assert (signed.max(axis=1) > -signed.min(axis=1))[mixed].any()
    assert first[mixed].str.contains("lowers").all()
    option = scores.option(int((scores.results["decision"] == "accept").sum()) + 3)
    assert (option.grade, option.decision) == ("good", "reject")
    needs = least_improvements(model, option.row, score=model.decision.accept_from).dropna()
    values = option.row.iloc[0].to_dict()
    changed = [scores.what_if(option, values | {c: v})[0] for c, v in needs["needed"].items()]
    assert {new.decision for new in changed} == {"accept"}


def test_costs_and_a_share_outlast_a_change_of_mind(loans):
    loans.set_policy(loans.last_policy(wrong_accept=4, share=0.2))
    loans.set_policy(loans.last_policy(share=None))
    assert loans.last_share == 0.2
    X, y = graded_options(1, rows=60, grades=4)
    loans.use_table(table_of(X.assign(grade=y)))
    loans.fitting(measure=False).run()
    assert loans.policy is None
    assert (loans.last_policy().wrong_accept, loans.last_policy().least_good) == (4, 2)


def test_a_rule_that_barely_beats_rejecting_all_says_so(loans):
    loans.set_policy(loans.last_policy(share=0.01))
    assert "“Accept all” costs no more" in rule.rule(results_in(loans)).more[-1]
    loans.set_policy(loans.last_policy(share=0.01, wrong_accept=50))
    whole = loans.fit.evaluation
    two_folds = replace(whole.model, folds=whole.model.folds[:2])  # Too little is saved to tell.
    loans.fit = replace(loans.fit, evaluation=replace(whole, model=two_folds))
    assert "“Reject all” needs no model" in rule.rule(results_in(loans)).more[-1]


def test_a_share_that_ties_put_out_of_reach_is_explained():
    study = fitted(pd.DataFrame({"a": [1, 2, 3] * 5, "b": [1, 2, 3] * 5, "grade": [0, 0, 1] * 5}))
    study.set_policy(study.last_policy(share=0.1))
    section = rule.rule(results_in(study))
    assert "nearest to 10%" in section.more[1]
    table = section.table
    assert table.loc["Your rule"].equals(table.loc["Reject all"])


def test_one_row_and_rows_alike():
    X, y = graded_options(0)
    model = fitted_model(ChoquetRanker.classic(C=100).fit(X, y))
    one, alike = (Scored.of(model, X.iloc[rows].reset_index(), None) for rows in ([0], [0, 0, 0]))
    assert one.finding("t").startswith("The only scored option")
    assert alike.finding("t").startswith("All 3 scored options in t tie")
    assert "only one option" in ranking.top_of_the_list(results_of(model), scored=one).finding


@pytest.mark.parametrize("file", ["sites.csv", "lots.csv"])
@pytest.mark.parametrize("scaling", ["minmax", "shapes"])
def test_what_it_takes_is_whole_and_reaches_the_grade_when_typed_in(file, scaling):
    study = fitted(pd.read_csv(INPUTS / file), measure=False, scaling=scaling)
    scores, ranker, tried = scored(study), ranker_holding(study.model), 0
    for option in map(scores.option, range(0, len(scores.order), 5)):
        needs = explanations.needs_section("", "", what_it_takes(ranker, option.row), "")
        for name, typed in needs.table.dropna()["needed"].items():
            assert "e+" not in typed
            if name in ("sites", "best before", "revenue"):
                new, _ = scores.what_if(option, option.row.iloc[0].to_dict() | {name: int(typed)})
                assert list(ranker.classes_).index(new.grade) > list(ranker.classes_).index(
                    option.grade
                )
                tried += 1
    assert tried


def test_reasons_are_told_in_the_users_words():
    X = pd.DataFrame({"rent": [600, 1_400, 1_000, 1_000], "view": ["low", "high", "high", "low"]})
    mean = Capacity.from_mobius({("rent",): 0.6, ("view",): 0.4})
    model = fitted_model(ChoquetRanker.classic(directions={"rent": "cost"}).use_capacity(mean, X))
    told = reasons.reason_columns(model, X, 5)
    assert told.loc[1].tolist() == [
        "rent 1,400 lowers the score by 0.300",
        "view high raises the score by 0.200",
    ]
    assert told.loc[2].isna().tolist() == [False, True]
    study = open_saved(model_bytes(model), "m")
    with pytest.raises(InputError, match="Probabilities need"):
        study.score(table_of(X), probabilities=True)


def test_the_two_importances_are_told_apart_and_add_up_by_group():
    X = pd.DataFrame(np.random.default_rng(0).random((200, 3)), columns=[*"abc"])
    capacity = Capacity.from_mobius({("a",): 0.5, ("b",): 0.3, ("c",): 0.2})
    model = fitted_model(ChoquetRanker.classic().use_capacity(capacity, X))
    assert reasons.difference_finding(model, reasons.importance_table(model, X)) is None
    X.loc[0, "a"] = 500
    model = fitted_model(ChoquetRanker.classic().use_capacity(capacity, X))
    said = reasons.difference_finding(model, reasons.importance_table(model, X))
    assert (
        "not 50%: a Shapley value weighs its whole range" in said
        and "'b' moves their scores most" in said
    )
    themed = model.changed(params=model.params.changed(themes={"g": ["a", "c"]}))
    themes = results_of(themed).chosen(["themes"])[0].table.query("criterion == ''")
    assert themes[reasons.SHAPLEY].to_dict() == pytest.approx({"g": 0.7, "b": 0.3})


def test_a_criterion_that_leads_only_on_the_rows_is_the_one_explained():
    X = pd.DataFrame(np.random.default_rng(0).random((400, 5)), columns=[*"abcde"])
    X["b"] = (2 * X["b"]).round() / 2 * (X.index % 2) + X["b"].round() * (1 - X.index % 2)
    capacity = Capacity.from_mobius({"a": 0.22, "b": 0.18, "c": 0.2, "d": 0.2, "e": 0.2})
    model = fitted_model(ChoquetRanker.classic().use_capacity(capacity, X))
    said = reasons.difference_finding(model, reasons.importance_table(model, X))
    assert "'b' moves the scores most" in said
    assert said.endswith("its Shapley value is 18%: they spread over more of its range.")


def test_an_analysis_of_the_first_format_gets_its_typical_option_from_its_table():
    fit = open_file(FIXTURES / "saved" / "1" / "graded.capacitas").fit
    means = fit.model.utilities(fit.description.problem.options).dropna().mean()
    assert [np.dot(s.utilities, s.shares) for s in fit.model.spreads] == pytest.approx(list(means))
    assert fit.evaluation.size == fit.model.training.rows


@pytest.mark.parametrize(
    ("value", "text"),
    [(20250323.0, "20250323"), (1.25e-7, "0.000000125"), (-0.1 - 0.2, "-0.3"), (100.0, "100")],
)
def test_numbers_have_no_exponent(value, text):
    assert plain(value) == text


def test_too_few_rows_to_hold_any_out_are_too_few_to_tell():
    study = fitted(pd.DataFrame({"a": [1, 2, 4], "b": [5, 1, 2], "grade": [1, 2, 3]}))
    assert "3 rows are too few to tell" in " ".join(
        [*study.findings(study.fit), *study.cautions(study.fit)]
    )


@pytest.mark.parametrize(
    ("rows", "share", "units", "folds"),
    [(500, 0.5, None, 5), (12_000, 0.5, None, 2), (12_000, 0.02, None, 5), (12_000, 0.5, 300, 5)],
)
def test_folds_stop_once_the_figure_is_precise(rows, share, units, folds):
    random = np.random.default_rng(0)
    X = pd.DataFrame({"a": random.random(rows)})
    y = X["a"] + random.normal(0, 0.3, rows)
    groups = units and np.arange(rows) % units
    params = Params.of(k=1, C=1, scaling="minmax", directions="benefit")
    data = read_dataset(params, X, (y > y.quantile(1 - share)).astype(int), groups)
    assert len(on_folds(params, data).model.c_indices) == folds
