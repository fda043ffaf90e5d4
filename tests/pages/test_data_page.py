"""What a newcomer sees of a table and its model, and what becomes of other uploads."""

import pandas as pd

from capacitas.choquet.settings.methods import CLASSIC
from capacitas.formats.saved import study_bytes
from pages.components import routes
from tests.helpers import INPUTS, graded_options
from tests.tables.choices import text, travel

X, Y = graded_options(0, rows=200, noise=0.1)


def glances(visitor):
    drawn = [element.proto.body for element in visitor.app.get("html")]
    return [html for html in drawn if html.startswith('<div class="glance') and "<b>" in html]


def test_the_rows_come_first_and_each_column_has_its_pictures_and_gaps(visitor):
    table = X.assign(c1=X["c1"].mask(X.index < 50), grade=Y).rename(columns={"c0": "<i>c0"})
    visitor.upload("t.csv", table.to_csv(index=False))
    assert list(visitor.app.dataframe[0].value) == list(table)
    first, second, *_, grade = glances(visitor)
    assert "<i>" not in first and (first.count("<img"), grade.count("<img")) == (2, 1)
    assert "50 missing (25%)" in second


def test_a_wide_table_is_shown_twenty_columns_at_a_time(visitor):
    wide, grades = graded_options(0, rows=300, n=45)
    visitor.upload("t.csv", wide.assign(grade=grades).to_csv(index=False))
    assert len(glances(visitor)) == 20
    assert len(glances(visitor.set("selectbox", "Columns to show", "41 to 46 of 46"))) == 6


def test_a_click_cures_a_finding_and_another_takes_it_back(visitor):
    table = X.assign(c1=X["c1"].mask(X.index < 2, -512), grade=Y)
    assert "the outlier -512" in visitor.upload("t.csv", table.to_csv(index=False)).says()
    visitor.find("button", "as missing").click()
    assert "the outlier -512" not in visitor.settle().says()
    assert visitor.space.table.frame["c1"].isna().sum() == 2
    visitor.find("button", "Undo").click()
    assert "the outlier -512" in visitor.settle().says()
    assert visitor.space.table.frame["c1"].min() == -512


def test_fit_opens_with_its_brief_and_one_figure(visitor):
    visitor.upload(INPUTS / "suppliers.csv").click("Fit a model").go(routes.FIT)
    lines = next(m.value for m in visitor.app.markdown if "What matters" in m.value).split("\n")
    assert len(lines) == 5 and "On rows it has not seen" in lines[3] and visitor.figures == 1


def test_another_files_scores_keep_its_own_levels_and_go_with_it(visitor):
    visitor.upload(INPUTS / "quarter.csv").space.options.set_method(CLASSIC)
    visitor.click("Fit a model").go(routes.RANKING).upload(INPUTS / "quarter_new_level.csv")
    visitor.app.selectbox[-1].set_value("email only")
    levels = pd.read_csv(INPUTS / "quarter_new_level.csv")["Support"]
    assert sorted(visitor.settle().app.dataframe[1].value["Support"]) == sorted(levels)
    assert len(visitor.set("file_uploader", "Upload", None).app.dataframe) == 1


def test_an_analysis_on_the_table_uploader_opens(visitor):
    study = visitor.upload(INPUTS / "suppliers.csv").edit("price", role="ignored").space.options
    saved = study_bytes(study)
    visitor.upload(INPUTS / "quarter.csv")
    visitor.set("file_uploader", "Upload", ("mine.capacitas", saved, "application/zip"))
    assert study_bytes(visitor.space.options) == saved


def test_a_slip_in_a_text_grade_is_cured_before_the_order_is_asked(visitor):
    grades = pd.Series(Y).map({0: "Drop", 1: "Watch", 2: "Develop"}).mask(X.index == 3, "Develp")
    visitor.upload("t.csv", X.assign(grade=grades).to_csv(index=False))
    assert sorted(visitor.click("Count 'Develp' as 'Develop'").levels()) == [
        "Develop",
        "Drop",
        "Watch",
    ]
    assert "Develp" in visitor.click("Take back").levels()


def test_a_wide_choice_file_is_stacked_until_a_click_keeps_its_layout(visitor):
    visitor.upload("t.csv", text(frame := travel()))
    assert visitor.space.options.described.first_sets
    visitor.click("Keep the file's layout")
    assert list(visitor.space.table.frame) == list(frame)
    visitor.click("Look for a layout")
    assert "option" in visitor.space.table.frame


def test_wide_tasks_without_answers_are_offered_for_scoring(visitor):
    visitor.with_a_fit("t.csv", text(frame := travel()))
    visitor.go(routes.DATA)
    visitor.upload("later.csv", text(frame.drop(columns="CHOICE")[:10]))
    visitor.click("Score it with this model")
    assert len(visitor.space.uploads["other"].matched.frame) == 30
