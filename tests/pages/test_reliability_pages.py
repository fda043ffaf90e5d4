import re

import pytest

from pages.components import routes
from tests.helpers import INPUTS, mixed_options


def in_tab(visitor, title, key="reliability"):
    visitor.app.session_state[key] = title
    return visitor.settle()


def change(visitor, title, kind, label, value):
    visitor.find(kind, label).set_value(value)
    return in_tab(visitor, title)


@pytest.fixture
def loans(visitor):
    X, y = mixed_options(0, rows=200)
    table = X.assign(grade=(y > "fair").map({True: "good", False: "bad"}))
    return visitor.with_a_fit("loans.csv", table.to_csv(index=False))


def test_a_cut_off_picks_on_ranking_the_rows_that_it_names(visitor):
    visitor.upload(INPUTS / "small.csv").click("Fit a model").go(routes.RELIABILITY)
    assert "about 100 rows would tell" in visitor.says()
    said = change(
        in_tab(visitor, "What to review"), "What to review", "slider", "to review", 35
    ).says()
    count, cutoff = re.search(
        r"(\d+) of 24 rows \(\d+%\) with a confidence up to (0\.\d+)", said
    ).groups()
    ranked = visitor.go(routes.RANKING).app.dataframe[0].value
    assert (
        (ranked["confidence"] <= float(cutoff)).sum()
        == int(count)
        == pytest.approx(0.35 * 24, abs=1)
    )


def test_a_rule_is_set_changed_put_aside_and_brought_back(loans):
    tab = "What to accept"
    assert loans.go(routes.RELIABILITY).figures == 3
    change(in_tab(loans, tab), tab, "radio", "Accept options", "At the least cost")
    assert "they decide alike" in loans.says()
    change(loans, tab, "number_input", "accepting a bad one", 9.0)
    assert "review from" in change(loans, tab, "number_input", "a review", 0.2).says()
    change(loans, tab, "radio", "Accept options", "No rule")
    assert loans.space.options.model.decision is None
    change(loans, tab, "radio", "Accept options", "A share of the options")
    assert loans.find("number_input", "accepting a bad one").value == 9
    assert "accepts 50 and rejects 150" in change(loans, tab, "number_input", "Share", 25.0).says()
    assert (loans.go(routes.RANKING).app.dataframe[0].value["decision"] == "accept").sum() == 50


def test_themes_get_an_importance_and_sub_scores(loans):
    (study := loans.space.options).set_themes({"terms": ["price", "days"]})
    themes = study.results(study.fit).chosen(["themes"])[0].table.query("criterion == ''")
    assert themes["on these rows"].sum() == pytest.approx(1)
    assert loans.go(routes.RANKING).app.dataframe[0].value["sub-score: terms"].between(0, 1).all()


def test_what_if_goes_back_to_the_options_own_values(loans):
    assert "for a typical option" in loans.go(routes.EXPLAIN).says()
    own = in_tab(loans, "What if", "explanation").find("number_input", "price").value
    loans.find("number_input", "price").set_value(own + 500)
    in_tab(loans, "What if", "explanation").find("button", "Back to its own").click()
    assert in_tab(loans, "What if", "explanation").find("number_input", "price").value == own
