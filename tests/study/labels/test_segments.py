"""Codes, tiny segments and people with several tasks. The surveys are simulated."""

import io

import numpy as np
import pandas as pd
import pytest
from python_calamine import CalamineWorkbook

from capacitas import DataWarning
from capacitas.formats.tables import sheets_bytes
from capacitas.study.labels.sections.answers import worths
from tests.helpers import FIXTURES, best_worst_survey
from tests.study.labels.test_answers import results_for, split, study_of

TOP_3 = pd.read_csv(FIXTURES / "surveys" / "top3.csv", dtype=str).dropna(subset="wt")


@pytest.mark.parametrize(("name", "first"), [("Region", 1), ("Q7", 1), ("District", 101)])
def test_codes_are_split_by_value_whatever_their_name(name, first):
    file = TOP_3.drop(columns="Region").assign(**{name: TOP_3["Region"].astype(int) + first - 1})
    study = study_of(file, unranked="lower")
    segments = split(study, name)
    assert list(segments.sizes.index) == [str(first + i) for i in range(12)]
    assert f"'Fig' does better for '{first + 2}'" in segments.headline
    assert len(split(study, "Income").sizes) == 4


@pytest.mark.parametrize(
    ("rankings", "divides"),
    [
        ([[1, 2, 3, 4, 5]], False),
        ([[1, 2, 3, 4, 5]] * 30, False),
        ([[1, 2, 3, 4, 5], [1, 5, 4, 3, 2]] * 15, False),
        ([[1, 2, 3, 4, 5], [1, 5, 4, 3, 2], [5, 1, 2, 3, 4], [5, 4, 3, 2, 1]] * 30, True),
    ],
)
def test_a_label_divides_people_only_if_many_put_it_first_and_some_low(rankings, divides):
    results = results_for(pd.DataFrame(rankings, columns=list("abcde")))
    assert ("divides people" in worths(results).finding) == divides


def test_a_segment_of_one_person_is_not_divided():
    file = pd.DataFrame([[1, 2, 3], [2, 1, 3]] * 10, columns=["rank_a", "rank_b", "rank_c"])
    study = study_of(file.assign(town=["Ely", *["York"] * 19], weight=np.linspace(0.5, 1.5, 20)))
    finding = worths(study.results(), segment=("town", "Ely")).finding
    assert finding.endswith("no two worths differ by more than chance.")


def test_tasks_side_by_side_are_one_case_a_person():
    long = best_worst_survey(0, people=40)
    wide = long.groupby("respondent")[["age"]].first()
    for task, rows in long.groupby("task"):
        for end in ("best", "worst"):
            wide[f"Task {task} {end}"] = rows[rows[end] == 1].set_index("respondent")["item"]
    predictions = study_of(wide.reset_index(), "linear").fit.predictions("linear")
    assert list(predictions.rows[predictions.cases]) == list(range(2, 42))


def test_a_new_code_is_named_as_it_was_typed():
    model = study_of(
        TOP_3[["1st choice", "2nd choice", "3rd choice", "Region"]], "linear", unranked="lower"
    ).model
    with pytest.warns(DataWarning, match="'13'") as caught:
        model.predict(pd.DataFrame({"Region": [13.0, 2.0]}))
    assert "unknown_level" in [warning.message.code for warning in caught]


def test_memberships_beyond_a_sheets_last_row_go_on_to_the_next():
    study = study_of(best_worst_survey(0))
    content = sheets_bytes(study.results().at("memberships"), sheet_rows=51)
    book = CalamineWorkbook.from_filelike(io.BytesIO(content))
    sheets = [book.get_sheet_by_name(f"Memberships {i} of 3").to_python() for i in (1, 2, 3)]
    assert [int(row[0]) for sheet in sheets for row in sheet[1:]] == list(range(1, 121))
