import re

from capacitas.choquet.settings.methods import CLASSIC
from capacitas.formats.saved import open_saved, study_bytes
from pages.components import routes
from tests.helpers import INPUTS, ROOT

FLATS = ROOT / "sample_data" / "simulated_flats.csv"


def open_tab(visitor, title):
    visitor.app.session_state["explanation"] = title
    return visitor.settle()


def test_explanations_follow_the_chosen_options_and_the_form(visitor):
    visitor.with_a_fit(INPUTS / "suppliers.csv").go(routes.EXPLAIN)
    assert "'Süd' scores" in visitor.says()
    visitor.set("selectbox", "Option A", 11).set("selectbox", "Option B", 0)
    assert "'Süd' is ahead of" in open_tab(visitor, "A against B").says()
    assert "pass 'Süd'" in open_tab(visitor, "What would it take").says()
    assert open_tab(visitor, "The top of the list").figures == 1
    before = float(open_tab(visitor, "What if").find("metric", "Score").value)
    visitor.find("number_input", "price").set_value(1.0)
    assert float(open_tab(visitor, "What if").find("metric", "Score").value) > before
    assert "beyond the range" in visitor.says("warning")
    assert "Choose another" in open_tab(
        visitor.set("selectbox", "Option B", 11), "A against B"
    ).says("info")


def test_the_bootstrap_reaches_every_page(visitor):
    visitor.upload(INPUTS / "suppliers.csv").space.options.set_method(CLASSIC)
    visitor.click("Fit a model").go(routes.IMPORTANCE)
    assert "95% intervals" in visitor.click("How sure is this?").says()
    assert "rank range" in visitor.go(routes.RANKING).app.dataframe[0].value
    assert "of 200 refits" in open_tab(visitor.go(routes.EXPLAIN), "A against B").says()
    fit = visitor.space.options.fit
    reopened, rows = (
        open_saved(study_bytes(visitor.space.options), "a").fit,
        fit.description.table.frame,
    )
    assert reopened.refits.ranks(rows).equals(fit.refits.ranks(rows))


def test_an_analysis_reopens_whole_and_not_stale(visitor, tmp_path):
    visitor.click("Simulated flats").go(routes.JUDGEMENTS).click("Fit a model").go(routes.FIT)
    first = visitor.space.options
    (tmp_path / "a").write_bytes(study_bytes(first))
    later = type(visitor)().upload(tmp_path / "a", label="A model")
    for page in (routes.DATA, routes.JUDGEMENTS, routes.FIT, routes.EXPLAIN, routes.EXPORT):
        assert "Stale" not in later.go(page).says()
    assert later.space.options.settings == first.settings
    assert later.space.options.description.judgements == first.description.judgements


def test_a_capacity_is_explored_and_applied_to_a_table_without_grades(visitor):
    visitor.upload("c.csv", "set,mobius\nRent,0.3\nSize,0.3\nRent+Size,0.4\n", "A model")
    assert "need both 'Rent' and 'Size'" in visitor.go(routes.IMPORTANCE).says()
    visitor.go(routes.DATA).upload(FLATS).click("Apply the opened capacity")
    assert visitor.space.options.fit.model.capacity.criteria == ("Rent", "Size")
    for page in (routes.FIT, routes.EXPLAIN, routes.EXPORT, routes.RANKING):
        assert "Stale" not in visitor.go(page).says()
    assert visitor.app.dataframe[0].value.columns[:3].tolist() == ["rank", "flat", "score"]


def test_without_grades_or_statements_the_app_says_what_it_needs(visitor):
    visitor.set("radio", "What is a row", "ungraded").upload(FLATS)
    assert "nothing to learn from yet" in visitor.go(routes.FIT).says("info")
    assert visitor.go(routes.JUDGEMENTS).find("button", "Fit a model").disabled
    assert visitor.space.options.fit is None


def test_answers_settle_pairs_and_can_be_taken_back(visitor):
    before = visitor.click("Simulated flats").go(routes.JUDGEMENTS).says("markdown")
    assert visitor.click("Equally good").says("markdown") != before
    assert visitor.click("Take back the last one").says("markdown") == before


def test_contradictions_and_typos_are_told_and_nothing_is_lost(visitor):
    visitor.click("Simulated flats").go(routes.JUDGEMENTS)
    visitor.find("text_area", "One statement").set_value("Dock Lane > Elm Terace")
    assert "Did you mean 'Elm Terrace'" in visitor.click("Add").says("error")
    visitor.find("text_area", "One statement").set_value("Dock Lane > Elm Terrace")
    assert "1 is set aside" in visitor.click("Add").says("warning")
    visitor.set("selectbox", "What do you know", "complementary")
    visitor.app.button(key="add_knowledge").click()
    assert "k = 2 would resolve" in visitor.settle().set("selectbox", "How many", 1).says("error")
    visitor.set("selectbox", "How many", 2).click("Fit a model")
    assert visitor.space.options.fit.model.capacity.interaction(["rent", "size"]) > 0.01 - 1e-9
    assert (
        "judgements have changed"
        in visitor.go(routes.JUDGEMENTS).click("Take back the last one").go(routes.RANKING).says()
    )


def test_knowledge_joins_grades_and_a_large_table_is_refused_only_the_robust_part(visitor):
    visitor.click("CPU").go(routes.JUDGEMENTS).app.button(key="add_knowledge").click()
    assert "at most 100 options" in visitor.settle().says()
    assert "The knowledge" in visitor.click("Fit a model").go(routes.FIT).says()


def test_a_corrected_table_keeps_the_judgements_by_name(visitor):
    lines = FLATS.read_text().splitlines()
    corrected = "\n".join([lines[0], *(line for line in lines[:0:-1] if "Dock" not in line)])
    visitor.click("Simulated flats").go(routes.DATA).upload("new.csv", corrected)
    assert "2 of 3 statements" in visitor.says("caption")
    stated = visitor.go(routes.JUDGEMENTS).app.dataframe[0].value["Statement"].tolist()
    assert stated == [
        "Lime Square is better than Canal Side",
        "Elm Terrace is better than Birch Road",
    ]
    assert visitor.space.options.settings.knowledge


def test_a_cleared_field_is_a_gap_until_its_own_value_is_back(visitor):
    visitor.with_a_fit(INPUTS / "suppliers.csv").go(routes.EXPLAIN)
    field = open_tab(visitor, "What if").find("number_input", "price")
    own, score = field.value, visitor.find("metric", "Score").value
    assert own is not None and not field.proto.HasField("default")  # Or a browser puts it back.
    field.set_value(None)
    assert open_tab(visitor, "What if").find("number_input", "price").value is None
    assert "'price'" in visitor.says("warning")
    assert visitor.find("metric", "Score").value != score
    visitor.app.session_state["what_if_resets"] = 1
    assert open_tab(visitor, "What if").find("number_input", "price").value == own


def test_options_whose_names_differ_in_the_middle_are_told_apart(visitor):
    name = "Northern Regional Procurement Office lot {:02} framework agreement for supplies"
    rows = "".join(f"{name.format(i)},{i},{i * 7 % 11},{1 + i // 8}\n" for i in range(24))
    visitor.upload("lots.csv", f"name,quality,service,grade\n{rows}").click("Fit a model")
    shown = visitor.go(routes.EXPLAIN).find("selectbox", "Option A").options
    assert len({text.split(" (rank")[0] for text in shown}) == 24
    visitor.set("selectbox", "Option B", 23)
    assert len(set(re.findall(r"lot \d\d", open_tab(visitor, "A against B").says()))) == 2
