import html

import numpy as np
import pandas as pd
import pytest

from capacitas.formats.report import report_bytes
from capacitas.study.options.results import OptionResults
from pages.components import routes
from tests.helpers import INPUTS


def ungraded(visitor, *file):
    return visitor.set("radio", "What is a row", "ungraded").upload(*file).go(routes.JUDGEMENTS)


def state(visitor, statements):
    return visitor.set("text_area", "One statement", statements)


def test_broken_statements_are_named_on_the_page_and_in_the_report(visitor):
    order = (INPUTS / "candidates_order.txt").read_text()
    state(ungraded(visitor, INPUTS / "candidates.csv"), f"{order}\nC3 > C27")
    before = visitor.says("warning").split("what the fit breaks, which is ")[1]
    assert "'C3' > 'C27'" in before
    assert f"The model breaks {before}" in visitor.click("Fit a model").go(routes.FIT).says()
    table = visitor.go(routes.JUDGEMENTS).app.dataframe[1].value
    assert f"The last fit does not keep {len(table)} of its 35 statements." in visitor.says()
    assert before.startswith(f"{len(table)} of 35")
    assert table.iloc[0, :2].tolist() == ["C3 is better than C27", "C27 is ahead"]
    assert before in html.unescape(report_bytes(OptionResults(visitor.space.options.fit)).decode())
    assert (
        "Since then, the judgements have changed" in visitor.click("Take back the last one").says()
    )


@pytest.mark.parametrize("graded", [False, True])
def test_a_contradiction_is_named_beyond_the_limits_of_the_robust_analysis(visitor, graded):
    frame = pd.read_csv(INPUTS / "bids.csv")
    if graded:
        visitor.upload("a.csv", frame.assign(grade=[1, 2, 3] * 4).to_csv(index=False))
    else:
        ungraded(visitor, INPUTS / "bids.csv")
    state(visitor.go(routes.JUDGEMENTS), "Bid 1 > Bid 2\nBid 2 > Bid 1")
    assert "'Bid 2' > 'Bid 1' and 'Bid 1' > 'Bid 2' contradict" in visitor.says("warning")


def test_skipped_questions_are_called_so_and_offered_again(visitor):
    ungraded(visitor, "a.csv", "name,speed,size\nA,1,9\nB,9,1\nC,5,4\n")
    assert "To fit, first say that one option is better" in visitor.says("caption")
    assert not visitor.app.get("graphviz_chart")
    for _ in range(3):
        visitor.click("Skip")
    assert "You have skipped all the questions" in visitor.says()
    assert "No question" not in visitor.says()
    assert "Which is better?" in visitor.click("Ask the skipped questions again").says()


def test_like_names_get_different_answers(visitor):
    names = [f"Lenovo ThinkPad X1 {kind} (14 inch and 16 GB)" for kind in ("Carbon", "Yoga")]
    ungraded(visitor, "a.csv", f"name,speed,size\n{names[0]},1,9\n{names[1]},9,1\n")
    assert set(names) <= {button.label.strip() for button in visitor.app.button}


def test_a_large_table_keeps_its_row_numbers_and_has_only_its_best_drawn(visitor):
    visitor.upload(INPUTS / "sites.csv").set("radio", "What is a row", "ungraded")
    visitor.go(routes.JUDGEMENTS)
    assert "'sites' (row 9)" in visitor.says("warning")
    assert "the 15 of 90 options" in visitor.says("caption")


def test_a_case_of_a_long_survey_is_picked_by_its_row_in_the_file(visitor):
    rng = np.random.default_rng(0)
    ranks = rng.random((2_100, 3)).argsort(axis=1) + 1
    frame = pd.DataFrame(ranks, columns=["rank_a", "rank_b", "rank_c"])
    visitor.upload("a.csv", frame.assign(age=rng.integers(18, 80, 2_100)).to_csv(index=False))
    assert visitor.says("text").startswith("Row 2: ")
    study = visitor.space.labels
    study.change_settings(learners=("linear",))
    visitor.click("Fit a model").go(routes.LABEL_PREDICTIONS)
    visitor.set("number_input", "by its row in the file, from 2 to 2,101", 2_101)
    assert "Row 2101 of the file" in visitor.says("caption")
    assert f"says {' > '.join(np.array(list('abc'))[ranks[-1].argsort()])}." in visitor.says()
