import threading

import pytest

from capacitas import ChoquetRanker, InputError, SolverError
from capacitas.study.options.analysis import Analysis
from capacitas.study.options.settings import Settings
from pages.components import routes
from pages.components.text import literal
from pages.data.option_form import edit_column
from pages.data.samples import samples
from tests.helpers import INPUTS

PAGES = (routes.FIT, routes.IMPORTANCE, routes.RANKING, routes.RELIABILITY, routes.EXPORT)
ALL_PAGES = (*PAGES, routes.COMPARE, routes.EXPLAIN, routes.JUDGEMENTS)


@pytest.fixture
def fitted(visitor):
    visitor.upload(INPUTS / "suppliers.csv").space.settings = Settings(C=1000.0)
    return visitor.click("Fit a model").go(routes.FIT)


def test_without_data_each_page_says_what_comes_first(visitor):
    for page in ALL_PAGES:
        assert "First upload" in visitor.go(page).says("info")


@pytest.mark.parametrize(
    "sample", [s for s in samples() if s.costs and not s.judgements], ids=lambda s: s.title
)
def test_one_click_on_a_sample_gives_a_good_model(visitor, sample):
    visitor.click(sample.title)
    assert visitor.go(routes.IMPORTANCE).figures == 2
    fit = visitor.space.fit
    assert [name for name, way in fit.model.directions_.items() if way == "cost"] == sample.costs
    assert fit.evaluation.model.c_indices.mean() > 0.9
    for page in (routes.DATA, *PAGES):
        assert "Stale" not in visitor.go(page).says()


def test_the_whole_job_on_an_upload(fitted):
    assert len(fitted.app.metric) == 2
    assert "6 coefficients" in fitted.find("selectbox", "k-additivity").options[1]
    assert fitted.go(routes.RANKING).app.dataframe[0].value["supplier"].iloc[0] == "Süd"
    fitted.upload("next.csv", "supplier,price,on_time,service\nNew,900,90,high\nOld,1600,70,low\n")
    assert fitted.app.dataframe[1].value["predicted grade"].tolist() == [3, 1]
    assert (
        "unknown level 'top'" in fitted.upload("b.csv", "price,on_time,service\n1,2,top\n").says()
    )
    assert not fitted.set("selectbox", "'top' in 'service'", "high").says("error")
    fitted.upload("c.csv", "supplier,cost,on_time,service\nNew,900,90,high\n")
    assert "no column 'price'" in fitted.says("error")
    assert "'New' comes first" in fitted.set("selectbox", "Which column is", "cost").says()
    assert (
        "'New' scores"
        in fitted.go(routes.EXPLAIN).set("selectbox", "Table", "Scored: c.csv").says()
    )
    fitted.go(routes.RELIABILITY).set("slider", "rows", 35)
    assert "35% of" in fitted.says()
    assert len(fitted.go(routes.EXPORT).app.get("download_button")) >= 4


def test_changes_mark_the_model_stale_and_two_fits_stand_side_by_side(fitted):
    assert "settings have changed" in fitted.set("selectbox", "k-additivity", 3).says("warning")
    assert "Stale" not in fitted.go(routes.IMPORTANCE).click("Fit again").says()
    assert fitted.space.fit.model.k_ == 3
    fitted.set("selectbox", "Compare", list(fitted.space.capacities)[1])
    assert fitted.figures == 4
    edit_column(fitted.space, "price", "Role", "ignored")
    assert "column table has changed" in fitted.go(routes.RANKING).says("warning")
    fitted.go(routes.DATA).upload(INPUTS / "na_words.csv")
    assert "other data" in fitted.go(routes.EXPORT).says("warning")


def test_edits_to_the_column_table_add_up(fitted):
    edit_column(fitted.space, "price", "Direction", "benefit: more is better")
    edit_column(fitted.space, "service", "Order", "low<high<medium")
    with pytest.raises(InputError, match="lacks 'medium'"):
        edit_column(fitted.space, "service", "Order", "low<high")
    edit_column(fitted.space, "on_time", "Role", "ignored")
    criteria = fitted.go(routes.DATA).space.description.problem.criteria
    assert [(c.name, c.levels) for c in criteria] == [
        ("price", None),
        ("service", ("low", "high", "medium")),
    ]
    assert criteria[0].direction == "benefit"


def test_a_failed_fit_keeps_the_last_good_model(fitted, monkeypatch):
    good = fitted.space.fit
    fitted.set("selectbox", "Scaling", "none").click("Fit")
    assert "between 0 and 1" in fitted.says("error")

    def fail(*args, **kwargs):
        raise SolverError("It broke.")

    monkeypatch.setattr(ChoquetRanker, "_fit", fail)
    assert "It broke. The last good model" in fitted.click("Fit").says("error")
    assert fitted.space.fit is good


def test_cancel_keeps_the_last_model_and_fitting_works_again(fitted, monkeypatch):
    good, gate, fit = fitted.space.fit, threading.Event(), ChoquetRanker._fit
    monkeypatch.setattr(ChoquetRanker, "_fit", lambda *a, **k: gate.wait(60) and fit(*a, **k))
    fitted.find("button", "Fit").click().run()
    assert fitted.find("button", "Fit").disabled
    fitted.find("button", "Cancel").click().run()
    gate.set()
    assert "Cancelled" in fitted.settle().says("info")
    assert fitted.space.fit is good
    assert fitted.click("Fit").space.fit is not good


def test_fit_clicked_twice_fits_once(fitted, monkeypatch):
    gate, fit, calls = threading.Event(), Analysis.fit, []

    def held(*arguments, **named):
        calls.append(1)
        gate.wait(60)
        return fit(*arguments, **named)

    monkeypatch.setattr(Analysis, "fit", held)
    button = fitted.find("button", "Fit")
    button.click().run()
    button.click().run()  # The browser has not yet heard that the button is disabled.
    gate.set()
    assert "On rows it has not seen" in fitted.settle().says()
    assert (len(calls), len(fitted.space.capacities)) == (1, 2)


def test_a_saved_model_opens_and_a_damaged_one_changes_nothing(fitted, tmp_path):
    good = fitted.space.fit
    good.model.save(tmp_path / "model.json")
    scores = fitted.go(routes.RANKING).app.dataframe[0].value["score"].tolist()
    assert "damaged" in fitted.go(routes.DATA).upload("m.json", '{"form', "A model").says("error")
    assert fitted.space.fit is good
    fitted.upload(tmp_path / "model.json", label="A model")
    for page in PAGES:
        assert "opened from model.json" in fitted.go(page).says("caption")
    fitted.go(routes.RANKING).upload(INPUTS / "suppliers_european.csv")
    assert fitted.app.dataframe[0].value["score"].tolist() == scores


def test_an_unreadable_upload_keeps_the_last_table(fitted):
    assert "empty" in fitted.go(routes.DATA).upload("blank.csv", "\n").says("error")
    assert fitted.space.description.table.source == "suppliers.csv"


def test_an_unknown_grade_order_is_asked_for(visitor):
    visitor.upload("a.csv", "x,grade\n1,tin\n2,tin\n3,zinc\n4,zinc\n5,iron\n6,iron\n")
    assert visitor.find("text_input", "Order, from").value == "tin < zinc < iron"
    visitor.click("Use this order").click("Fit a model")
    assert visitor.space.fit.model.classes_.tolist() == ["tin", "zinc", "iron"]


def test_markdown_in_names_is_escaped():
    assert literal("![x](x.png) *a* $b$") == r"!\[x\](x.png) \*a\* \$b\$"


def test_a_constant_grade_is_not_passed_over(visitor):
    visitor.upload("a.csv", "price,quality,verdict\n1,2,accept\n2,5,accept\n4,3,accept\n")
    assert "same grade in 'verdict'" in visitor.says("error")


def test_the_audit_and_the_count_of_gaps_are_shown(visitor):
    warnings = visitor.upload(INPUTS / "suppliers_audit.csv").says("warning")
    assert all(word in warnings for word in ("price_copy", "total", "Lima"))
    assert "11OO" in visitor.upload(INPUTS / "suppliers_typo.csv").says("warning")
    visitor.set("radio", "1 missing value, in 1 row of 12", "worst").click("Fit a model")
    assert visitor.space.fit.model.missing == "worst"


def test_an_ambiguous_file_gets_a_question(visitor):
    visitor.upload("a.csv", "size;grade\n1,234;1\n2,345;2\n")
    assert "may be 1234 or 1.234" in visitor.says("warning")
    visitor.click("Decimal comma: it is 1.234")
    assert visitor.space.description.table.frame["size"].tolist() == [1.234, 2.345]


def test_automatic_choices_are_shown_and_learned_scales_drawn(fitted):
    fitted.set("selectbox", "k-additivity", "auto").set("selectbox", "Scaling", "learned").click(
        "Fit"
    )
    assert "with learned scaling" in fitted.says()
    assert "is the most uneven" in fitted.go(routes.IMPORTANCE).says()


def test_comparisons_of_several_tables_add_up(fitted):
    fitted.go(routes.COMPARE).set("number_input", "Splits", 2)
    fitted.set("number_input", "Largest k", 2).click("Compare")
    assert "for a weighted mean" in fitted.says()
    assert (fitted.figures, len(fitted.app.dataframe)) == (1, 2)
    assert "Stale" in fitted.set("selectbox", "Scaling", "quantile").says("warning")
    fitted.go(routes.DATA).upload(INPUTS / "suppliers_words.csv").go(routes.COMPARE)
    fitted.set("number_input", "Splits", 2).set("number_input", "Largest k", 1).click("Compare")
    assert len(fitted.app.dataframe) == 3
    assert not fitted.click("Clear the tables").app.dataframe


def test_the_other_indices_and_the_groups_show_once_opened(fitted):
    fitted.go(routes.IMPORTANCE)
    fitted.app.session_state["others"] = fitted.app.session_state["grouping"] = True
    said = fitted.settle().says()
    assert "**Veto**" in said
    assert "same group name" in said


def test_a_corrected_table_drops_a_typo_and_tells_of_a_changed_guess(visitor):
    rows = [f"{i},{'jq'[i > 3]},{'Approved' if i > 4 else 'Refused'}" for i in range(12)]
    table = "\n".join(["x,iso,grade", *rows, "3,q,Aproved"])
    visitor.upload("a.csv", table)
    visitor.find("text_input", "Order, from").set_value("Refused < Aproved < Approved")
    said = visitor.click("Use this order").says("warning")
    assert "If it means 'Approved'" in said
    assert "'iso': j < q" in said
    swapped = table.translate(str.maketrans("jq", "qj"))
    assert "But check 'iso'" in visitor.upload("b.csv", swapped.replace("Apro", "Appro")).says()
    assert visitor.space.description.problem.grade.levels == ("Refused", "Approved")
