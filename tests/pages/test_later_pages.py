"""A later file in the app: what is asked about it, its scores, and the check."""

import pandas as pd
import pytest

from benchmarks.simulated import loans
from pages.components import routes
from tests.helpers import FIXTURES, ROOT, ranked_cases

FILES = FIXTURES / "later"


def csv(table):
    return table.to_csv(index=False)


def scores(visitor):
    return visitor.space.options.score(visitor.space.uploads["other"].matched)


@pytest.fixture
def fitted(visitor):
    return visitor.with_a_fit("t.csv", csv(loans(0, 1_500).drop(columns="branch")))


def test_it_asks_which_column_is_the_missing_key_of_the_sets(visitor):
    visitor.upload(FILES / "trips.csv").click("Fit a model").go(routes.RANKING)
    assert "no column 'person'" in visitor.upload(FILES / "trips_later.csv").says("warning")
    visitor.set("selectbox", "Which column is", "respondent")
    assert scores(visitor)["chance"].sum() == pytest.approx(12)


def test_one_tender_without_its_column_is_one_set(visitor):
    visitor.upload(ROOT / "sample_data" / "simulated_tenders.csv").click("Fit a model")
    visitor.go(routes.RANKING).upload(FILES / "one_tender.csv")
    assert scores(visitor)["chance"].sum() == pytest.approx(1) and len(scores(visitor)) == 5
    assert not visitor.go(routes.EXPLAIN).says("error")


def test_it_asks_about_another_unit_and_a_blank_column(fitted):
    later = loans(1, 40)
    fitted.go(routes.RANKING).upload(
        "l.csv", csv(later.assign(income=later["income"] / 1000, cover=None))
    )
    assert "'income' seems to be in another unit" in fitted.says("warning")
    assert fitted.space.uploads["other"].matched is None
    assert "'cover' is blank" in fitted.set("number_input", "multiply", 1000).says("warning")
    fitted.set("checkbox", "Score without", True)
    right = [
        fitted.space.options.model.scores(later[i : i + 1].assign(cover=None))[0] for i in range(3)
    ]
    assert scores(fitted)["score"][:3].tolist() == pytest.approx(right)


def test_the_check_gives_its_verdict_and_one_click_renews_the_chances(fitted):
    fitted.app.session_state["later_view"] = "Check the model"
    fitted.go(routes.RANKING).upload("l.csv", csv(loans(1, 1_500, bad=1.2)))
    assert "chances need renewing" in fitted.says("warning")
    assert "By branch" in fitted.set("selectbox", "Also by", "branch").says("subheader")
    before = fitted.space.options.model
    assert "The model holds" in fitted.click("Renew the chances").says("success")
    assert fitted.space.options.model.capacity == before.capacity


def test_a_file_without_grades_on_the_data_page_is_offered_for_scoring(fitted):
    study, later = fitted.space.options.described, csv(loans(1, 40).drop(columns="grade"))
    fitted.go(routes.DATA).upload("l.csv", later)
    assert fitted.space.options.described is study
    fitted.click("Score it with this model").go(routes.RANKING)
    assert len(scores(fitted)) == 40 and fitted.space.options.described is study
    fitted.go(routes.DATA).upload("other.csv", later).click("Use it as the study's table")
    assert fitted.space.table.title == "other.csv"


def test_a_label_ranker_is_offered_new_cases_and_checked(visitor):
    X, Y = ranked_cases(0, 300)
    table = X.join(pd.DataFrame(Y, columns=[*"wxyz"]).add_prefix("rank_"))
    visitor.upload("t.csv", csv(table[:150]))
    visitor.space.labels.change_settings(learners=("linear",))
    visitor.click("Fit a model").go(routes.DATA).upload("new.csv", csv(X[150:]))
    visitor.click("Score it with this model").go(routes.LABEL_PREDICTIONS)
    assert len(visitor.space.uploads["cases"].matched.frame) == 150
    visitor.app.session_state["cases_view"] = "Check the model"
    assert "of pairs rightly" in visitor.upload("later.csv", csv(table[150:])).says()
