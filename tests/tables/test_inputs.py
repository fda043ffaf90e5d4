"""Each file in fixtures/inputs, as a user would bring it."""

import re

import numpy as np
import pandas as pd
import pytest

from capacitas import DataWarning, read_table
from capacitas._util.errors import Ambiguity
from capacitas.choquet.estimators.ranker import ranker_holding
from capacitas.choquet.settings.params import Params
from capacitas.formats.csv_file import csv_text
from capacitas.study.capacities import capacity_table, indices_table
from capacitas.study.labels.description import LabelDescription
from capacitas.study.labels.study import LabelSettings, LabelStudy
from capacitas.study.options.description import OptionDescription
from capacitas.study.options.study import OptionStudy
from capacitas.tables.rankings.answers import RankingChoices
from capacitas.tables.reader import table_from_file
from tests.choquet.findings import warns
from tests.helpers import INPUTS


def described(name):
    return OptionDescription(table_from_file(INPUTS / f"{name}.csv"))


def ranked(name, **choices):
    return LabelDescription(table_from_file(INPUTS / f"{name}.csv"), RankingChoices(**choices))


def fitted(name, scaling="minmax"):
    study = OptionStudy(description=described(name), settings=Params(scaling=scaling))
    study.fitting(measure=False).run()
    return ranker_holding(study.model), study.score(study.described.table)


def test_the_clean_case():
    description = described("suppliers")
    assert description.problem.names.name == "supplier"
    price, _, service = description.problem.criteria
    assert (price.direction, service.levels) == ("cost", ("low", "medium", "high"))
    assert description.findings(Params.of()) == []


@pytest.mark.parametrize("name", ["european", "title", "direction_rows"])
def test_the_same_table(name):
    pd.testing.assert_frame_equal(
        read_table(INPUTS / f"suppliers_{name}.csv"), read_table(INPUTS / "suppliers.csv")
    )


@pytest.mark.parametrize("name", ["european", "title", "words", "direction_rows", "hostile_names"])
def test_the_same_scores(name):
    assert (
        fitted(f"suppliers_{name}")[1]["score"].tolist() == fitted("suppliers")[1]["score"].tolist()
    )
    scores, clean = (
        fitted(file, "shapes")[1]["score"] for file in (f"suppliers_{name}", "suppliers")
    )
    np.testing.assert_allclose(scores, clean, atol=1e-12)


def test_grades_in_words_whatever_their_case():
    assert fitted("suppliers_words")[0].classes_.tolist() == ["poor", "fair", "good"]


def test_a_direction_row_sets_the_directions():
    criteria = described("suppliers_direction_rows").problem.criteria
    assert [(c.direction, c.direction_suggested) for c in criteria] == [
        ("cost", False),
        ("benefit", False),
        ("benefit", False),
    ]


def test_the_audit():
    description = described("suppliers_audit")
    assert {c.name: c.reason for c in description.with_role("ignored")} == {
        "id": "an identifier",
        "site": "constant",
    }
    copy, leak, dominance = description.findings(Params.of())
    assert "'price_copy' duplicates 'price'" in copy
    assert "'total' gives the grade away" in leak
    assert "row 14 (Lima)" in dominance


def test_a_typo_is_named_by_row():
    with warns("stray_text", ["price"], ["row 6", "Delta", "11OO"], DataWarning):
        price = read_table(INPUTS / "suppliers_typo.csv")["price"]
    assert (price.dtype, price.isna().sum()) == (float, 1)


def test_hostile_names_are_kept_and_never_become_formulas():
    model, scores = fitted("suppliers_hostile_names")
    assert scores["supplier"].head(2).tolist() == ["=SUM(A1:A9)", '@a "b" `c`']
    for table in (scores, capacity_table(model.capacity_), indices_table(model.capacity_)):
        cells = [
            cell.strip('"') for line in csv_text(table).splitlines() for cell in line.split(",")
        ]
        assert not [cell for cell in cells if cell.startswith(("=", "@"))]


def test_words_that_look_missing():
    table = read_table(INPUTS / "na_words.csv")
    assert table["region"].tolist() == ["NA", "EU", "NA", "EU", "EU"]
    assert table["risk"].cat.codes.tolist() == [0, 1, 3, 2, 0]
    np.testing.assert_array_equal(table["cost"], [0, -5, 10, np.nan, np.nan])


@pytest.mark.parametrize(
    "name", ["positions", "qualtrics", "google_grid", "by_place", "one_cell", "surveymonkey"]
)
def test_every_layout_gives_the_same_rankings(name):
    problem = ranked(f"ranks_{name}").problem
    first = {"qualtrics": 4, "surveymonkey": 3}.get(name, 2)  # Under headers of 3, 2 and 1 rows.
    assert problem.rankings.first_rows() == [
        f"Row {first}: Juice > Tea > Cola",
        f"Row {first + 1}: Tea > Cola > Juice",
        f"Row {first + 2}: Cola > Juice > Tea",
    ]
    assert problem.features.rename(columns=str.lower).to_dict("list") == {"age": [23, 41, 35]}


def test_partial_rankings():
    with pytest.raises(Ambiguity, match="unranked="):
        ranked("ranks_partial").check()
    unseen, lower = (ranked("ranks_partial", unranked=u).preferences for u in ("unseen", "lower"))
    assert unseen.beaten.tolist() == [[1, 1, 0], [1, 0, 0], [0, 1, 0], [0, 0, 0]]
    assert lower.beaten.tolist() == [[1, 1, 0], [2, 1, 0], [0, 2, 1], [2, 0, 0]]


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("pairs_per_row", "cycle in row 4"),
        ("pairs_disconnected", r"\{A, B\} and \{C, D\} are never compared"),
    ],
)
@pytest.mark.filterwarnings("ignore::capacitas.DataWarning")
def test_statements_with_faults_still_fit(name, message):
    description = ranked(name)
    assert re.search(message, " ".join(description.warnings))
    study = LabelStudy(description=description, settings=LabelSettings(learners=("linear",)))
    model = study.fitting(measure=False).run().models["linear"]
    chances = model.predict_pairwise(description.problem.features)
    assert ((chances > 0) & (chances < 1)).all()
