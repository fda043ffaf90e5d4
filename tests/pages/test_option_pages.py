import threading

import numpy as np
import pandas as pd
import pytest

from capacitas import SolverError
from capacitas.choquet.settings.methods import CLASSIC
from capacitas.formats.exports import OF_CAPACITY
from capacitas.formats.saved import model_bytes, study_bytes
from capacitas.study.options import fits
from capacitas.study.options import study as option_study
from capacitas.study.samples import samples
from capacitas.study.section import BRIEF
from pages.components import routes
from pages.components.text import literal
from tests.helpers import INPUTS, ROOT

PAGES = (routes.FIT, routes.IMPORTANCE, routes.RANKING, routes.RELIABILITY, routes.EXPORT)
ALL_PAGES = (*PAGES, routes.COMPARE, routes.EXPLAIN, routes.JUDGEMENTS)


@pytest.fixture
def fitted(visitor):
    """The classic model."""
    return visitor.with_a_fit(INPUTS / "suppliers.csv", scaling="minmax", C=1e3).go(routes.FIT)


def downloads(visitor):
    return [button.label for button in visitor.app.get("link_button")]


def test_without_data_each_page_says_what_comes_first(visitor):
    for page in ALL_PAGES:
        assert "First upload" in visitor.go(page).says("info")


@pytest.mark.parametrize(
    "sample",
    [s for s in samples(ROOT / "sample_data") if s.costs and not s.judgements],
    ids=lambda s: s.title,
)
def test_one_click_on_a_sample_gives_a_good_model(visitor, sample):
    visitor.click(sample.title)
    assert visitor.go(routes.IMPORTANCE).figures == 2
    fit = visitor.space.options.fit
    assert [name for name, way in fit.model.directions.items() if way == "cost"] == sample.costs
    assert fit.evaluation.model.c_indices.mean() > 0.9
    for page in (routes.DATA, *PAGES):
        assert "Stale" not in visitor.go(page).says()


def test_the_whole_job_on_an_upload(fitted):
    assert fitted.app.dataframe[0].value.index.tolist() == [
        "This model",
        "Automatic",
        "Weighted mean",
    ]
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
    assert (
        "The only scored option in c.csv, 'New', scores"
        in fitted.set("selectbox", "Which column is", "cost").says()
    )
    assert (
        "'New' scores"
        in fitted.go(routes.EXPLAIN).set("selectbox", "Table", "Scored: c.csv").says()
    )
    assert "The base rate is" in fitted.go(routes.RELIABILITY).says()
    assert downloads(fitted.go(routes.EXPORT)) == [
        *("Whole analysis", "Report (HTML)", "Tables (Excel)", "Excel scorer"),
        *("Model (JSON)", "Python script", "SQL"),
        *("Ranking (CSV)", "Scales (CSV)", "Indices (CSV)"),
        *(form.title for form in OF_CAPACITY.values()),
    ]


def test_changes_mark_the_model_stale_and_two_fits_stand_side_by_side(fitted):
    assert "settings have changed" in fitted.set("selectbox", "k-additivity", 3).says("warning")
    assert "Stale" not in fitted.go(routes.IMPORTANCE).click("Fit again").says()
    assert fitted.space.options.fit.model.training.k == 3
    fitted.set("selectbox", "Compare", fitted.find("selectbox", "Compare").options[0])
    assert fitted.figures == 4
    fitted.go(routes.DATA).edit("price", role="ignored")
    assert "column table has changed" in fitted.go(routes.RANKING).says("warning")
    fitted.go(routes.DATA).upload(INPUTS / "suppliers_audit.csv")
    assert "First fit a model" in fitted.go(routes.EXPORT).says("info")
    assert fitted.space.options.fit is None and fitted.space.previous.options.fit is not None


def test_edits_to_the_column_table_add_up(fitted):
    fitted.go(routes.DATA).edit("price", direction="benefit").order(["medium"], "service")
    assert fitted.levels("service") == ["low", "high", "medium"]
    criteria = fitted.edit("on_time", role="ignored").space.options.described.problem.criteria
    assert [(c.name, c.direction, c.levels) for c in criteria[:1]] == [("price", "benefit", None)]
    assert [(c.name, c.levels) for c in criteria[1:]] == [("service", ("low", "high", "medium"))]


def test_a_refused_entry_stays_with_its_fault_and_holds_the_fit_back(fitted):
    good = fitted.space.options.fit
    fitted.go(routes.FIT).set("text_input", "Tolerance", "2").click("Fit")
    assert "tol must be less than 1" in fitted.says("error")
    assert fitted.space.options.fit is good
    assert fitted.find("text_input", "Tolerance").value == "2"
    assert (
        fitted.set("text_input", "Tolerance", "0.01").click("Fit").space.options.model.params.tol
        == 0.01
    )


def test_the_form_offers_the_settings_that_the_solver_reads(fitted):
    def offered():
        return {box.label.split()[-1] for box in fitted.app.text_input} & {"(C)", "(γ)", "Margin"}

    assert offered() == {"(C)"}
    assert fitted.set("text_input", "(C)", "").space.options.settings.C == "auto"
    fitted.set("selectbox", "Solver", "lp")
    assert offered() == {"(γ)"}


def test_the_analysis_can_be_saved_before_a_fit_and_reopens_on_its_table(visitor, tmp_path):
    visitor.upload(INPUTS / "suppliers.csv").edit("price", direction="benefit")
    assert downloads(visitor.go(routes.EXPORT)) == ["Whole analysis"]
    (tmp_path / "a").write_bytes(study_bytes(visitor.space.options))
    later = type(visitor)().upload(tmp_path / "a", label="A model")
    assert later.find("selectbox", "Direction of price").value == "benefit"


def test_a_failed_fit_keeps_the_last_good_model(fitted, monkeypatch):
    good = fitted.space.options.fit
    fitted.set("selectbox", "Scaling", "none").click("Fit")
    assert "between 0 and 1" in fitted.says("error")

    def fail(*args, **kwargs):
        raise SolverError("It broke.")

    monkeypatch.setattr("capacitas.study.options.fits.fit_model", fail)
    assert "It broke. The last good model" in fitted.click("Fit").says("error")
    assert fitted.space.options.fit is good
    assert not fitted.set("selectbox", "Scaling", "minmax").says("error")


def hold(monkeypatch, step):
    """Makes a step of the fit wait for the second event. The first tells that it has begun."""
    module = fits if step == "fit_model" else option_study
    real, begun, go_on = getattr(module, step), threading.Event(), threading.Event()

    def held(*arguments, **keywords):
        begun.set()
        return go_on.wait(60) and real(*arguments, **keywords)

    monkeypatch.setattr(module, step, held)
    return begun, go_on


@pytest.mark.parametrize("step", ["fit_model", "evaluate"])
def test_cancel_keeps_the_last_model_with_its_curves_and_says_so_once(fitted, monkeypatch, step):
    good, (begun, go_on) = fitted.space.options.fit, hold(monkeypatch, step)
    fitted.set("selectbox", "k-additivity", 3).find("button", "Fit").click().run()
    assert begun.wait(60)
    fitted.app.run()
    assert ("suppliers.csv: k = 3" in fitted.says("caption")) == (step == "evaluate")
    job = fitted.space.job
    fitted.find("button", "Cancel").click().run()
    assert fitted.says("toast") == "Cancelled. The last good model is still in use."
    go_on.set()
    job.wait(60)
    assert fitted.space.options.fit is good
    assert (fitted.go(routes.RELIABILITY).figures, fitted.says("toast")) == (2, "")
    assert fitted.click("Fit again").space.options.model.training.k == 3


def test_the_data_page_shows_a_running_comparison_and_does_not_end_it(fitted, monkeypatch):
    begun, go_on = hold(monkeypatch, "compare")
    fitted.space.start(fitted.space.options.comparing())
    assert begun.wait(60)
    fitted.app.switch_page(routes.DATA).run()
    assert fitted.find("button", "Fit a model").disabled
    fitted.find("button", "Cancel").click().run()
    go_on.set()
    assert not fitted.settle().find("button", "Fit a model").disabled


def test_a_click_that_arrives_while_a_fit_runs_starts_no_other(fitted, monkeypatch):
    begun, go_on = hold(monkeypatch, "fit_model")
    fitted.space.start(fitted.space.options.fitting())
    job = fitted.space.job
    assert begun.wait(60)
    fitted.find("button", "Fit").click().run()  # The browser still shows the button as enabled.
    assert fitted.space.job is job
    assert fitted.find("button", "Fit").disabled
    go_on.set()
    assert "On rows it has not seen" in fitted.settle().says()


def test_a_saved_model_opens_and_a_damaged_one_changes_nothing(fitted, tmp_path):
    good = fitted.space.options.fit
    (tmp_path / "model.json").write_bytes(model_bytes(good.model))
    scores = fitted.go(routes.RANKING).app.dataframe[0].value["score"].tolist()
    assert "damaged" in fitted.go(routes.DATA).upload("m.json", '{"form', "A model").says("error")
    assert fitted.space.options.fit is good
    fitted.upload(tmp_path / "model.json", label="A model")
    assert fitted.space.table is None and fitted.space.previous.options.fit is good
    for page in (routes.IMPORTANCE, routes.RANKING, routes.RELIABILITY, routes.EXPORT):
        assert "opened from model.json" in fitted.go(page).says("caption")
    fitted.go(routes.RANKING).upload(INPUTS / "suppliers_european.csv")
    assert fitted.app.dataframe[0].value["score"].tolist() == scores


def test_an_unreadable_upload_keeps_the_last_table(fitted):
    assert "empty" in fitted.go(routes.DATA).upload("blank.csv", "\n").says("error")
    assert fitted.space.options.description.table.source == "suppliers.csv"


def test_an_unknown_grade_order_is_asked_for(visitor):
    visitor.upload("a.csv", "x,grade\n1,tin\n2,tin\n3,zinc\n4,zinc\n5,iron\n6,iron\n")
    assert visitor.levels() == ["tin", "zinc", "iron"]
    visitor.click("Use this order").click("Fit a model")
    assert visitor.space.options.fit.model.classes.tolist() == ["tin", "zinc", "iron"]


def test_markdown_in_names_is_escaped():
    assert literal("![x](x.png) *a* $b$") == r"!\[x\](x.png) \*a\* \$b\$"


def test_a_constant_grade_is_not_passed_over(visitor):
    visitor.upload("a.csv", "price,quality,verdict\n1,2,accept\n2,5,accept\n4,3,accept\n")
    assert "same grade in 'verdict'" in visitor.says("error")


def test_the_audit_and_the_count_of_gaps_are_shown(visitor):
    visitor.upload(INPUTS / "suppliers_audit.csv").space.options.set_method(CLASSIC)
    warnings = visitor.settle().says("warning")
    assert all(word in warnings for word in ("price_copy", "total", "Lima"))
    assert "11OO" in visitor.upload(INPUTS / "suppliers_typo.csv").says("warning")
    visitor.set("radio", "1 missing value, in 1 row of 12", "worst").click("Fit a model")
    assert visitor.space.options.fit.model.params.missing == "worst"


def test_an_ambiguous_file_gets_a_question(visitor):
    visitor.upload("a.csv", "size;grade\n1,234;1\n2,345;2\n")
    assert "may be 1234 or 1.234" in visitor.says("warning")
    visitor.click("Decimal comma: it is 1.234")
    assert visitor.space.options.description.table.frame["size"].tolist() == [1.234, 2.345]


def test_automatic_choices_are_shown_and_learned_scales_drawn(fitted):
    fitted.set("selectbox", "k-additivity", "auto").set("selectbox", "Scaling", "learned").click(
        "Fit"
    )
    fitted.app.session_state["about_solver"] = True
    assert "with learned scaling" in fitted.settle().says()
    assert "half the effect lies on each side of" in fitted.shapes().says()


def test_many_shapes_come_six_at_a_time(visitor):
    X = pd.DataFrame(np.random.default_rng(0).random((300, 8))).add_prefix("c")
    table = X.assign(grade=pd.qcut(X.sum(axis=1), 3, labels=False)).to_csv(index=False)
    visitor.upload("wide.csv", table).space.options.fitting(measure=False).run()
    assert visitor.shapes().figures == 6 and "1 to 6 of 8 figures" in visitor.says()
    visitor.app.session_state["page_shapes_2"] = 2
    assert visitor.shapes().figures == 2


def test_comparisons_of_several_tables_add_up(fitted):
    fitted.go(routes.COMPARE).set("number_input", "Splits", 2)
    fitted.set("number_input", "Largest k", 2).click("Compare")
    assert "for a weighted mean" in fitted.says()
    assert (fitted.figures, len(fitted.app.dataframe)) == (1, 2)
    assert "Stale" in fitted.set("selectbox", "Scaling", "quantile").says("warning")
    fitted.go(routes.DATA).upload(INPUTS / "suppliers_words.csv").go(routes.COMPARE)
    assert [box.value for box in fitted.app.number_input] == [2, 2]
    fitted.set("number_input", "Largest k", 1).click("Compare")
    assert len(fitted.app.dataframe) == 3
    (first,) = fitted.space.previous.options.comparisons
    assert len(fitted.set("multiselect", "leave out", [first.fingerprint]).app.dataframe) == 2
    assert len(fitted.set("multiselect", "leave out", []).app.dataframe) == 3
    fitted.space.forget(fitted.space.previous.identity)
    assert len(fitted.settle().app.dataframe) == 2
    assert not fitted.click(literal("Remove suppliers_words.csv")).app.dataframe


def test_the_other_indices_show_once_opened(fitted):
    fitted.go(routes.IMPORTANCE)
    fitted.app.session_state["importance"] = "Banzhaf, veto, favour, orness"
    assert "veto" in fitted.settle().app.dataframe[0].value


def test_a_corrected_table_drops_a_typo_and_tells_of_a_changed_guess(visitor):
    rows = [f"{i},{'jq'[i > 3]},{'Approved' if i > 4 else 'Refused'}" for i in range(12)]
    table = "\n".join(["x,iso,grade", *rows, "3,q,Aproved"])
    visitor.upload("a.csv", table).space.options.set_method(CLASSIC)
    visitor.settle().order(["Aproved", "Approved"])
    said = visitor.click("Use this order").says("warning")
    assert "If it means 'Approved'" in said
    assert "a guess, from the grades: j < q" in visitor.says("caption")
    swapped = table.translate(str.maketrans("jq", "qj"))
    assert "But check 'iso'" in visitor.upload("b.csv", swapped.replace("Apro", "Appro")).says()
    assert visitor.space.options.description.problem.grade.levels == ("Refused", "Approved")


def test_a_scored_file_and_its_answers_stay_with_their_study(fitted):
    later = "supplier,cost,on_time,service\nNew,900,90,high\n"
    fitted.go(routes.RANKING).upload("c.csv", later).set("selectbox", "Which column is", "cost")
    fitted.go(routes.DATA).upload(INPUTS / "quarter.csv").space.options.set_method(CLASSIC)
    assert "c.csv" not in fitted.click("Fit a model").go(routes.RANKING).says()
    assert not fitted.says("error")
    fitted.go(routes.DATA).click("suppliers.csv").go(routes.EXPLAIN)
    assert "'New' scores" in fitted.set("selectbox", "Table", "Scored: c.csv").says()
    assert fitted.go(routes.RANKING).find("selectbox", "Which column is").value == "cost"


def test_explain_keeps_its_two_options_when_the_model_changes(fitted):
    def chosen():
        boxes = (fitted.find("selectbox", f"Option {letter}") for letter in "AB")
        return [box.options[box.value].partition(" (rank")[0] for box in boxes]

    fitted.go(routes.EXPLAIN).set("selectbox", "Option A", 4).set("selectbox", "Option B", 7)
    before, study = chosen(), fitted.space.options
    for cost in (2, 5, 9):
        study.set_policy(study.last_policy(wrong_accept=cost))
        assert fitted.go(routes.RANKING).go(routes.EXPLAIN) and chosen() == before
    study.edit_column("price", role="ignored")
    study.fitting(measure=False).run()
    assert fitted.settle() and chosen() == before


def test_a_click_on_fit_outlasts_a_page_that_is_cut_short(visitor, monkeypatch):
    visitor.upload(INPUTS / "suppliers.csv").find("button", "Fit a model").click()
    with monkeypatch.context() as patch:
        patch.setattr("pages.components.navigation.run", lambda: None)
        visitor.app.run()
    assert visitor.settle().space.options.fit is not None


def test_a_wrong_upload_is_taken_back_with_one_click(fitted):
    good = fitted.go(routes.DATA).edit("on_time", role="ignored").space.options.fit
    fitted.upload(INPUTS / "top3.csv").click("Back to suppliers.csv as it was")
    assert fitted.find("selectbox", literal("Role of on_time")).value == "ignored"
    assert fitted.space.study.fit is good


def test_each_sentence_of_the_report_is_on_a_page(fitted):
    study = fitted.space.options
    study.set_policy(study.last_policy(wrong_accept=3))
    study.set_themes({"Terms": ["price"]})
    views = {
        routes.FIT: [{"about_data": True, "about_solver": True}],
        routes.RANKING: [{}],
        routes.IMPORTANCE: [{}, {"importance": "How each criterion counts"}],
        routes.ADOPT: [{}, {"adopting": "How firm is the winner"}],
        routes.RELIABILITY: [{}, {"reliability": "What to accept"}],
        routes.EXPLAIN: [{}, *({"explanation": t} for t in ("A against B", "The top of the list"))],
    }
    said = []
    for page, states in views.items():
        for state in states:
            for key, value in state.items():
                fitted.app.session_state[key] = value
            fitted.app.switch_page(page).run()
            said.append(fitted.says())
    results = study.results(study.fit)
    sections = [*results.at(BRIEF), *results.chosen()]
    told = [text for one in sections for text in (*one.sentences, *one.cautions, one.footnote)]
    assert len(sections) > 14 and [text for text in told if text not in "\n".join(said)] == []
