import pytest

from capacitas.formats.saved import open_saved, study_bytes
from pages.components import routes
from tests.helpers import FIXTURES, INPUTS, ticked_cases

PAGES = [page for name, page in vars(routes).items() if name.startswith("LABEL_")]


def test_without_data_each_page_says_what_comes_first(visitor):
    for page in PAGES:
        assert "First upload" in visitor.go(page).says("info")


def test_the_whole_job_on_the_survey(visitor, tmp_path):
    visitor.space.labels.change_settings(learners=("choquet", "tree"))
    visitor.click("Simulated survey").go(routes.LABEL_DRIVERS)
    assert "need both 'lower age' and 'lower distance (km)'" in visitor.says()
    assert visitor.says("warning").startswith("The effect of 'income' on 'Bicycle' may be noise")
    assert len(visitor.app.get("graphviz_chart")) == 1
    visitor.go(routes.LABEL_OVERVIEW).set("selectbox", "Split by", "age").set(
        "selectbox", "Show", "18 to 32"
    )
    assert "differ most on 'Bicycle'" in visitor.says()
    assert visitor.app.dataframe[0].value.index[0] == "Bicycle"
    assert "the features help" in visitor.go(routes.LABEL_FIT).says()
    assert "Tree" in visitor.set("selectbox", "predict with", "tree").says("caption")
    visitor.set("selectbox", "predict with", "choquet")

    visitor.go(routes.LABEL_PREDICTIONS).set("slider", "surer than", 50)
    assert "sure of 10 of the 10 pairs" in visitor.says()
    visitor.set("segmented_control", "Predict for", "A typed-in case")
    visitor.set("number_input", "age", 19).set("number_input", "distance", 7)
    assert visitor.app.subheader[0].value.startswith("Bicycle")
    visitor.set("segmented_control", "Predict for", "A new file")
    visitor.upload("new.csv", "age,distance (km),income,children,area\n60,25,high,yes,country\n")
    assert visitor.app.dataframe[0].value["rank_Walking"].iloc[0] > 3
    assert visitor.go(routes.LABEL_RELIABILITY).figures == 2
    assert len(visitor.go(routes.LABEL_EXPORT).app.get("link_button")) == 11

    visitor.go(routes.DATA).edit("age", role="ignored")
    assert "Stale" in visitor.go(routes.LABEL_EXPORT).says("warning")
    visitor.space.labels.model.save(tmp_path / "model.json")
    visitor.go(routes.DATA).upload(tmp_path / "model.json", label="A model")
    for page in PAGES[3:]:
        assert "opened from model.json" in visitor.go(page).says("caption")


def test_one_click_on_the_wine_sample(visitor):
    visitor.space.labels.change_settings(learners=("choquet",))
    assert visitor.click("Wine").go(routes.LABEL_DRIVERS).figures == 2
    assert visitor.space.labels.fit.comparison["choquet"].taus.mean() > 0.85


@pytest.mark.parametrize("name", ["ranks_qualtrics", "pairs_per_row"])
def test_tiny_uploads_go_through_every_page(visitor, name):
    visitor.space.labels.change_settings(learners=("choquet", "neighbors", "tree"))
    visitor.upload(INPUTS / f"{name}.csv").click("Fit a model")
    assert visitor.go(routes.LABEL_FIT).click("Run the experiment").figures == 2
    for page in PAGES:
        assert not visitor.go(page).says("error")


def test_rows_are_read_back_and_open_questions_asked(visitor):
    visitor.upload("a.csv", "age,Q1_1,Q1_2,Q1_3\n23,2,3,1\n41,1,2,\n35,3,1,2\n")
    assert "two ways" in visitor.says("warning")
    visitor.find("button", "label's position").click()
    assert "Row 2: 3 > 1 > 2" in visitor.settle().says("text")
    assert "cannot tell why" in visitor.go(routes.LABEL_OVERVIEW).says("error")
    visitor.go(routes.DATA).set("radio", "left unranked", "lower")
    assert visitor.go(routes.LABEL_OVERVIEW).figures == 3


def test_without_features_there_is_an_overview_and_a_consensus(visitor):
    visitor.upload(
        "a.toc", "# ALTERNATIVE NAME 1: Tea\n# ALTERNATIVE NAME 2: Cola\n7: 2,1\n1: 1,2\n1: {1,2}\n"
    )
    visitor.click("Fit a model")
    for page in PAGES:
        assert not visitor.go(page).says("error")
    assert visitor.go(routes.LABEL_PREDICTIONS).app.subheader[0].value.startswith("Cola")


def test_label_sets_go_through_every_page(visitor):
    X, Y = ticked_cases(0, rows=60)
    visitor.upload("ticks.csv", X.join(Y).to_csv(index=False))
    assert "labels that apply" in visitor.says()
    visitor.click("Fit a model")
    for page, words in (
        (routes.LABEL_OVERVIEW, "applies most often"),
        (routes.LABEL_FIT, "(binary relevance)"),
        (routes.LABEL_PREDICTIONS, "Predicted to apply"),
        (routes.LABEL_DRIVERS, "What makes 'w' apply"),
        (routes.LABEL_RELIABILITY, "the 20% of rows"),
        (routes.LABEL_EXPORT, "holds none of your rows"),
    ):
        assert words in visitor.go(page).says()
    assert "its share is" in visitor.go(routes.LABEL_OVERVIEW).set("selectbox", "Split", "a").says()
    content = study_bytes(visitor.space.labels)
    assert study_bytes(open_saved(content, "a")) == content


def test_the_picked_learner_is_kept_when_another_is_added(visitor):
    visitor.space.labels.change_settings(learners=("linear", "tree"))
    visitor.upload(INPUTS / "ranks_qualtrics.csv").click("Fit a model").go(routes.LABEL_FIT)
    pick = "tree" if visitor.find("selectbox", "predict with").value != "tree" else "linear"
    visitor.set("selectbox", "predict with", pick)
    visitor.set("pills", "Learners", ["linear", "tree", "pairwise"]).click("Fit")
    assert "pairwise" in visitor.space.labels.fit.models
    assert visitor.find("selectbox", "predict with").value == pick


def test_a_question_is_picked_and_its_labels_are_edited(visitor):
    visitor.upload(FIXTURES / "surveys" / "two_questions.csv")
    ticks = "How may we contact you? (tick all that apply)"
    assert visitor.find("radio", "Which question").value == "Rank these"
    visitor.set("radio", "Which question", ticks)
    visitor.set("text_input", "New name of WhatsApp", "sms").set("checkbox", "Letter", False)
    assert visitor.space.labels.described.rankings.labels == ["Email", "Phone call", "SMS"]
    saved = open_saved(study_bytes(visitor.space.labels), "saved").described
    assert saved.rankings.labels == ["Email", "Phone call", "SMS"]
    assert len(saved.relabelled("Letter", "Post").rankings.labels) == 4
    visitor.set("radio", "Which question", "Rank these")
    assert len(visitor.space.labels.described.rankings.labels) == 5


def test_a_raw_export_has_a_report_before_any_fit(visitor):
    visitor.upload(INPUTS / "survey.csv").click("See the answers").go(routes.LABEL_OVERVIEW)
    assert "Base: 77 of 80 rows. Left out: 3 with no answer." in visitor.says("caption")
    visitor.app.session_state["survey_brief"] = True
    assert "random sample" in visitor.settle().says()
    assert "No separate classes" in visitor.go(routes.LABEL_CLASSES).says()
    buttons = visitor.go(routes.LABEL_EXPORT).app.get("link_button")
    assert [b.label for b in buttons if not b.disabled][:2] == ["Report (HTML)", "Tables (Excel)"]


def test_a_hump_is_drawn_and_its_people_are_a_class(visitor):
    visitor.space.labels.change_settings(learners=("choquet",))
    visitor.upload(INPUTS / "hump.csv").click("Fit a model").go(routes.LABEL_DRIVERS)
    assert "'Childcare' does best with 'age' being about 3" in visitor.says("caption")
    assert "2 classes" in visitor.go(routes.LABEL_CLASSES).says()
    assert len(visitor.app.dataframe[0].value) == 400


def test_the_slider_changes_the_sure_pairs_of_a_new_file(visitor):
    visitor.space.labels.change_settings(learners=("linear",))
    visitor.upload(INPUTS / "survey.csv").click("Fit a model").go(routes.LABEL_PREDICTIONS)
    visitor.set("segmented_control", "Predict for", "A new file").upload(INPUTS / "survey_new.csv")
    loose = visitor.set("slider", "surer than", 50).app.dataframe[0].value
    strict = visitor.set("slider", "surer than", 90).app.dataframe[0].value
    assert loose.columns[0] == "Response ID"
    assert (loose["pairs surer than 50%"].str.count(">") == 10).all()
    assert (strict["pairs surer than 90%"].str.count(">") < 10).all()
