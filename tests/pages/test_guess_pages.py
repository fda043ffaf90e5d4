"""Each guess is stated on the Data page, and one click undoes it."""

import pytest

from pages.components import routes
from tests.helpers import FIXTURES

FILES = FIXTURES / "structure"


def codes(visitor):
    return {guess.code for guess in visitor.space.options.described.guesses}


@pytest.mark.parametrize(
    ("file", "code", "button"),
    [
        ("supplier_years.csv", "unit", "The rows are independent"),
        ("five_years.csv", "time", "Ignore it"),
        ("rejection_reason.csv", "known_afterwards", "It is known beforehand"),
        ("special_codes.csv", "special_codes", "Use as amounts"),
    ],
)
def test_a_click_undoes_a_guess_and_undo_brings_it_back(visitor, file, code, button):
    said = visitor.upload(FILES / file).says()
    (guess,) = (one for one in visitor.space.options.described.guesses if one.code == code)
    assert guess in said
    assert code not in codes(visitor.click(button))
    visitor.find("button", "Undo").click()
    assert code in codes(visitor.settle())


def test_the_best_end_is_stated_before_and_after_the_fit_and_a_click_turns_it(visitor):
    assert "the best is 0 and the worst is 1" in visitor.upload(FILES / "default_flag.csv").says()
    visitor.find("button", "is the best").click()
    said = visitor.settle().click("Fit a model").go(routes.FIT).says()
    assert "the best is 1 and the worst is 0" in said
    assert visitor.space.options.model.directions["limit_used"] == "benefit"


def test_the_method_and_k_are_chosen_before_the_first_fit(visitor):
    visitor.upload(FILES / "five_years.csv").set("radio", "Method", "Classic")
    visitor.set("selectbox", "k-additivity", 1).click("Fit a model")
    training = visitor.space.options.model.training
    assert (training.scaling, training.k) == ("minmax", 1)
    assert "On later rows" in visitor.go(routes.FIT).says()


def test_with_a_rare_grade_reliability_leads_with_the_c_index(visitor):
    said = visitor.upload(FIXTURES / "later" / "business_loans.csv.gz").click("Fit a model")
    assert "go by the C-index" in said.go(routes.RELIABILITY).says()
