"""Every figure of a survey beside a plain count of its file."""

import html
import io
import re
from dataclasses import replace

import numpy as np
import openpyxl
import pandas as pd
import pytest
from python_calamine import CalamineWorkbook

from capacitas.formats.exports import report_format, tables_format
from capacitas.formats.saved import open_saved, study_bytes
from capacitas.label_ranking import PlackettLuce
from capacitas.label_ranking.preferences import Preferences
from capacitas.study.figures.style import distinctly_shortened
from capacitas.study.labels.answers import Answers
from capacitas.study.labels.description import LabelDescription
from capacitas.study.labels.drivers import accuracy_caveat
from capacitas.study.labels.sections import answers as sections
from capacitas.study.labels.segments import Segments
from capacitas.study.labels.study import LabelStudy
from capacitas.study.section import ACCURACY, BRIEF
from capacitas.tables.reader import table_from_bytes
from tests.helpers import INPUTS, best_worst_survey


def study_of(source, *learners, **choices):
    is_table = isinstance(source, pd.DataFrame)
    content = source.to_csv(index=False).encode() if is_table else (INPUTS / source).read_bytes()
    study = LabelStudy(description=LabelDescription(table_from_bytes(content, "a.csv")))
    study.choose(**choices)
    if learners:
        study.change_settings(learners=learners)
        study.fitting(n_jobs=1).run()
    return study


def split(study, column):
    return Segments.of(study.described.answers, study.described.problem.features[column])


def results_for(Y):
    return study_of(Y.add_prefix("rank_")).results()


def answers_to(Y, weights=None):
    return Answers(Preferences.from_positions(Y, weights=weights), Y.notna().to_numpy(), "ranking")


def test_ties_weights_and_gaps_are_counted():
    answers = answers_to(pd.DataFrame([[1, 1, 3], [2, np.nan, 1]], columns=list("abc")), [1, 3])
    assert answers.table["mean rank"].to_dict() == {"b": 1.5, "c": 1.5, "a": 1.875}
    assert answers.table["first choice"].to_dict() == {"b": 0.125, "c": 0.75, "a": 0.125}
    assert answers.wins.loc["c", "a"] == 0.75
    assert Segments.of(answers, pd.Series(["x", "y"])).means["c"].to_dict() == {"x": 3, "y": 1}


def test_every_row_is_in_a_segment_and_the_states_that_differ_are_marked():
    study, file = study_of("states.csv", unranked="lower"), pd.read_csv(INPUTS / "states.csv")
    states = split(study, "state")
    assert states.sizes.to_dict() == file["state"].value_counts().to_dict()
    marked = states.marks.index[states.marks["Customer service"] == 1]
    assert set(marked) == {"Hamburg", "Saarland", "Niedersachsen"}
    assert split(study, "gender").sizes["(no answer)"] == 41


def test_rows_that_rank_one_label_are_counted_and_each_base_is_stated():
    results = study_of("top3.csv", unranked="unseen").results()
    answers = results.answers()
    places = pd.read_csv(INPUTS / "top3.csv").filter(like="[")
    places.columns = [re.search(r"\[(.*)\]", name)[1] for name in places]
    assert answers.table["alone first"].to_dict() == (places == 1).sum().to_dict()
    assert answers.table["mean rank"].to_dict() == pytest.approx(places.mean().to_dict())
    counts, worths, _ = results.at("answers")
    assert counts.base == "Base: 300 rows. Not weighted."
    assert worths.base.startswith("Base: 250 of 300 rows. Left out: 50 with one label only")


def test_counts_give_all_that_repeated_rows_give():
    file = pd.read_csv(INPUTS / "weighted.csv").drop(columns="Weight")
    repeated = file.loc[file.index.repeat(file["count"])].drop(columns="count")
    counted, plain = (study_of(table).results() for table in (file, repeated))
    assert "182 people" in counted.at("answers")[0].base
    for a, b in zip(counted.at("answers"), plain.at("answers"), strict=True):
        pd.testing.assert_frame_equal(a.table, b.table, check_dtype=False)
        assert a.finding == b.finding
    for a, b in zip(counted.splits, plain.splits, strict=True):
        np.testing.assert_allclose(a.p_values, b.p_values.loc[a.p_values.index])
    np.testing.assert_allclose(counted.classes.shares, plain.classes.shares, atol=1e-3)


def test_survey_weights_are_named_and_weigh_the_means():
    file = pd.read_csv(INPUTS / "weighted.csv").drop(columns="count")
    answers, weights = study_of(file).described.answers, file["Weight"]
    effective = round(weights.sum() ** 2 / (weights**2).sum())
    assert f"Weighted by 'Weight'; the effective base is {effective}." in answers.base()
    price = np.average(file.filter(like="Price").iloc[:, 0], weights=weights)
    assert answers.table["mean rank"]["Price"] == pytest.approx(price)


def test_a_narrow_lead_does_not_beat():
    Y = pd.DataFrame([[1, 2, 3]] * 49 + [[2, 1, 3]] * 42, columns=list("abc"))
    finding = sections.head_to_head(results_for(Y)).finding
    assert "beats 1 of the 2 others" in finding
    assert "ahead in 54% of 91 answers, which could be chance" in finding


def test_segments_seldom_differ_by_chance_and_a_planted_difference_is_found():
    rng, findings = np.random.default_rng(0), []
    for lift in [0] * 40 + [1.5]:
        groups = pd.Series(rng.choice(list("xyz"), 200, p=[0.5, 0.45, 0.05]), dtype="category")
        utilities = rng.gumbel(size=(200, 4))
        utilities[:, 2] += lift * (groups == "y")
        Y = pd.DataFrame((-utilities).argsort().argsort() + 1, columns=list("abcd"))
        findings.append(Segments.of(answers_to(Y), groups).finding)
    assert sum("differ most" in finding for finding in findings[:-1]) <= 4
    assert "differ most on 'c'" in findings[-1]


def test_fitted_rows_get_held_out_predictions_under_their_ids():
    fit = study_of("survey.csv", "forest").fitted
    predictions = fit.predictions("forest")
    table, known = predictions.table(0.8), fit.description.preferences
    assert table.columns[0] == "Response ID"
    assert set(table["prediction"]) == {"held out"}
    assert table["confidence"].median() < 0.9
    taus = known.usable().taus(predictions.forecast.positions[known.informative])
    by_fold = [taus[fold.test].mean() for fold in known.usable().folds(5, 0)]
    np.testing.assert_allclose(by_fold, fit.comparison["forest"].taus)
    refitted = replace(fit, comparison=None).predictions("forest")
    pd.testing.assert_frame_equal(refitted.table(0.8), table)


def test_a_hump_is_named_with_its_ages():
    results = study_of("hump.csv", "choquet").results()
    childcare = results.drivers["Childcare"]
    low, high = map(
        int, re.search(r"mainly 'age' being about (\d+) to (\d+)\.", childcare.finding).groups()
    )
    assert abs(low - 36) <= 2 and abs(high - 57) <= 2
    assert [view.name for view, _ in childcare.shapes] == ["age"]
    assert accuracy_caveat(results.comparison) is None


def layouts(long):
    keys, tasks = ["respondent", "age"], long.groupby(["respondent", "age", "task"])
    picks = {
        end: long[long[end] == 1].set_index([*keys, "task"])["item"] for end in ("best", "worst")
    }
    shown = pd.DataFrame(tasks["item"].agg(list).tolist(), picks["best"].index).add_prefix("item ")
    wide = pd.DataFrame(picks).unstack().swaplevel(axis=1).sort_index(axis=1)
    words = (
        long["best"].map({1: "Most important"}).fillna(long["worst"].map({1: "Least important"}))
    )
    grid = long.assign(word=words).pivot(index=keys, columns=["task", "item"], values="word")
    return {
        "a row a label": long,
        "one column of picks": long.assign(pick=long.best - long.worst).drop(
            columns=["best", "worst"]
        ),
        "a row a task": shown.assign(**picks).reset_index(),
        "two columns a task": wide.set_axis([f"MD{t}_{e}" for t, e in wide], axis=1).reset_index(),
        "a grid a task": grid.sort_index(axis=1)
        .pipe(lambda g: g.set_axis([f"Q{t} Which matter? - {x}" for t, x in g], axis=1))
        .reset_index(),
    }


BEST_WORST = best_worst_survey(0)


@pytest.mark.parametrize("layout", layouts(BEST_WORST))
def test_best_worst_tasks_are_counted_and_kept_with_their_person(layout):
    study = study_of(layouts(BEST_WORST)[layout])
    study = open_saved(study_bytes(study), "saved")
    answers, by_item = study.described.answers, BEST_WORST.groupby("item")
    counts = by_item[["best", "worst"]].sum().assign(shown=by_item.size())
    assert answers.table[list(counts)].to_dict() == counts.to_dict()
    assert answers.base() == "Base: 120 people, with 720 tasks. Not weighted."
    assert list(study.described.problem.features) == ["age"]
    people = answers.preferences.people
    for fold in answers.preferences.folds(5, 0):
        assert not set(people[fold.train]) & set(people[fold.test])


def test_best_worst_goes_through_worths_classes_and_predictions():
    study = study_of(BEST_WORST, "linear")
    results = study.results()
    Y = (2 - BEST_WORST.best + BEST_WORST.worst).to_frame("place").join(BEST_WORST)
    Y = Y.pivot(index=["respondent", "task"], columns="item", values="place")
    expected = PlackettLuce.fit(Y, groups=Y.index.get_level_values(0)).summary()
    np.testing.assert_allclose(
        results.at("answers")[1].table.loc[expected.index, list(expected)], expected
    )
    assert len(results.classes.shares) == 2
    assert results.classes.memberships["respondent"].astype(int).tolist() == list(range(1, 121))
    assert all("in 'age'" in portrait for portrait in results.classes.portraits)
    assert len(study.fitted.predictions("linear").table(0.8)) == 120


def test_the_report_and_workbook_hold_the_same_figures_and_keep_text_as_text():
    file = pd.read_csv(INPUTS / "hump.csv").rename(columns={"rank_Parks": "rank_=1+1<i>"})
    study = study_of(file, "choquet")
    page = report_format().make(study).decode()
    page = page[page.index("<body>") :]
    assert "<i>" not in page and "=1+1&lt;i&gt;" in page
    for words in ("Worths", "Mean rank by age", "2 classes", "does best with", "Base: 400 rows"):
        assert words in page
    book = CalamineWorkbook.from_filelike(io.BytesIO(tables_format().make(study)))
    assert {"Worths", "Segments", "Memberships", "Drivers", "Accuracy"} < set(book.sheet_names)
    rows = {row[0]: row[1] for row in book.get_sheet_by_name("Counts").to_python()[:9]}
    assert rows["=1+1<i>"] == pytest.approx(file["rank_=1+1<i>"].mean())


def test_a_year_of_birth_among_ages_is_pointed_out_and_the_report_opens_with_who_prefers_what():
    file = pd.read_csv(INPUTS / "hump.csv")
    assert not study_of(file).described.warnings
    file.loc[48, "age"] = 1987
    study = study_of(file)
    outlier = study.described.warnings[0]
    assert (outlier.code, outlier.columns) == ("outlier", ("age",))
    assert "1987 in row 50" in outlier
    opening = html.unescape(report_format().make(study).decode().split("</header>")[0])
    assert re.search(r"By 'age', '\w+' does (better|worse) for '\d+ to \d+' than", opening)


def test_a_model_of_other_choices_stays_out_of_the_report():
    study = study_of("hump.csv", "linear")
    assert study.results().at(ACCURACY)
    study.edit("a role", study.described.with_column("age", role="ignored"))
    assert study.results().fit is None
    assert b"can be predicted" not in report_format().make(study)


def test_without_what_was_shown_a_score_is_over_all_tasks_and_says_so():
    tasks = layouts(BEST_WORST)["a row a task"][["respondent", "best", "worst"]]
    counts = sections.counts(study_of(tasks).results())
    net = tasks["best"].value_counts() - tasks["worst"].value_counts()
    assert counts.table["score"].to_dict() == pytest.approx((net / len(tasks)).to_dict())
    assert "shown" not in counts.table
    assert "does not tell what each task showed" in counts.finding


@pytest.mark.parametrize(("name", "scale"), [("wt_final", 1), ("weight", 2000), ("weight", 45)])
def test_a_column_called_weight_is_used_or_asked_about(name, scale):
    file = pd.read_csv(INPUTS / "weighted.csv").drop(columns="count")
    described = study_of(
        file.assign(Weight=file["Weight"] * scale).rename(columns={"Weight": name})
    ).described
    assert ("Weighted by" in described.answers.base()) == (scale != 45)
    assert ("may_be_weight" in [warning.code for warning in described.warnings]) == (scale == 45)


def test_who_broke_off_has_not_ticked_nothing():
    ticks = ["Email,Post", "Email", "Post,Phone", None, None] * 8
    file = pd.DataFrame(
        {"Finished": [True, True, False, True, False] * 8, "Select all that apply": ticks}
    )
    assert study_of(file).described.answers.base().startswith("Base: 32 of 40 rows")


def test_long_names_that_are_nearly_alike_stay_apart():
    start = "The provider offers a really dependable and friendly service for"
    ends = ("new customers", "loyal customers"), ("online", "by phone", "in store")
    names = [f"{start} {who} {where}" for who in ends[0] for where in ends[1]]
    assert len(set(distinctly_shortened(names, 28))) == 6


def test_the_brief_sections_and_sheets_are_those_asked_for():
    study = study_of("hump.csv")
    brief = [section.name for section in study.results().at(BRIEF)]
    assert brief == ["leaders", "who_differs", "sureness", "cautions"]
    assert "memberships" not in [section.name for section in study.results().chosen()]
    book = openpyxl.load_workbook(io.BytesIO(tables_format("Ours", ["head to head"]).make(study)))
    assert (book.sheetnames, book["About"]["A1"].value) == (["About", "Head to head"], "Ours")
    cells = [cell for row in book["Head to head"] for cell in row if isinstance(cell.value, float)]
    assert {cell.number_format for cell in cells} <= {"0%", '0%" ▲"', '0%" ▼"'}
    assert any("▲" in cell.number_format for cell in cells)


def test_what_a_fit_says_needs_no_classes():
    study = study_of("survey.csv", "forest")
    assert [finding.code for finding in study.findings(study.fit)] == ["accuracy"]
    assert [caution.code for caution in study.cautions(study.fit)] == ["holds_data"]
    assert "classes" not in vars(study.described)
