import numpy as np
import pandas as pd
import pytest

from benchmarks.panels import MARKS, simulated
from capacitas import ChoquetRanker, read_table
from capacitas.study.options.description import OptionDescription
from capacitas.study.options.roles import lacks_overall
from tests.helpers import ROOT, table_of


def sheets(**design):
    table = simulated(0, **{"entries": 30, "judges": 6} | design).sheets
    return table.assign(
        entry="Bid " + table["entry"].astype(str),
        judge=list(map("UVWXYZ".__getitem__, table["judge"])),
    )


def roles(frame):
    described = OptionDescription(table_of(frame), automatic=True)
    return {column.name: column.role for column in described.columns}


@pytest.mark.parametrize(
    "headers",
    [("Team", "Judge"), ("Antrag", "Gutachterin"), ("Zgłoszenie", "Kto"), ("x", "Reviewer ID")],
)
def test_a_panel_is_found_by_its_design_whatever_the_headers(headers):
    table = sheets().assign(judge=lambda t: "Dr " + t["judge"] * 3)
    table = table.rename(columns=dict(zip(["entry", "judge"], headers, strict=True)))
    guessed = roles(table)
    assert [guessed[name] for name in (*headers, "overall")] == ["group", "person", "grade"]
    ranker = ChoquetRanker().fit(table.drop(columns="overall"), table["overall"])
    assert list(ranker.capacity_.criteria) == MARKS


def test_what_describes_an_entry_or_a_judge_and_a_total_are_no_marks():
    table = simulated(0, entries=30, judges=6).sheets
    table = table.assign(
        title="About " + table["entry"].map(lambda i: chr(97 + i % 26) * (3 + i // 26)),
        track=np.where(table["entry"] % 2, "north", "south"),
        faculty=np.where(table["judge"] % 2, "law", "arts"),
        total=table[MARKS].sum(axis=1),
    )
    guessed = roles(table)
    assert [name for name in guessed if guessed[name] == "criterion"] == MARKS
    assert (guessed["overall"], guessed["judge"]) == ("grade", "person")
    assert "title" in (name for name in guessed if guessed[name] in ("name", "group"))


def test_merged_cells_are_filled_down():
    table = sheets()
    assert (
        roles(table.assign(entry=table["entry"].mask(table["entry"].duplicated())))["entry"]
        == "group"
    )


@pytest.mark.parametrize(
    ("headers", "grade"),
    [
        (["Novelty", "Method", "Overall (1-10)"], "Overall (1-10)"),
        (["Novelty", "Method", "Impact score"], "Impact score"),
        (["Overall liking", "Aroma liking", "Taste liking"], "Overall liking"),
        (["Novelty", "Recommendation", "Confidence"], "Recommendation"),
        (["Novelty", "Method", "Impact"], None),
        (["Novelty score", "Method score", "Impact score"], None),
        (["Novelty", "Method", "Confidence"], None),
        (["Overall design", "Total cost of ownership", "Impact"], None),
    ],
)
def test_only_what_is_called_the_whole_verdict_is_the_grade(headers, grade):
    table = sheets()[["entry", "judge", *MARKS[:3]]].set_axis(["entry", "judge", *headers], axis=1)
    table[headers[-1]] *= 3
    assert lacks_overall(table_of(table)) == (grade is None)
    assert grade is None or roles(table)[grade] == "grade"


@pytest.mark.parametrize("headers", [("supplier", "product"), ("candidate", "position")])
def test_a_table_with_two_keys_and_no_sign_of_a_judge_is_no_panel(headers):
    table = sheets().rename(columns=dict(zip(["entry", "judge"], headers, strict=True)))
    assert "person" not in roles(table).values()


def test_remarks_and_other_judges_are_neither_marks_nor_names():
    table = sheets()
    table["Comment"] = ("U finds " + table["entry"] + " sound").mask(table["entry"].duplicated())
    table["Second reader"] = table["judge"].sample(frac=1, random_state=0).to_numpy()
    table["Recommendation"] = np.where(
        table["overall"] > table["overall"].median(), "fund", "maybe"
    )
    guessed = roles(table)
    assert [guessed[name] for name in table.columns[-3:]] == ["ignored"] * 3


def test_a_form_s_addresses_and_a_second_round_make_a_panel():
    table = sheets()
    assert roles(pd.concat([table, table.head(20).assign(overall=3)]))["judge"] == "person"
    form = table.assign(judge=table["judge"] + "@example.org", Timestamp="2026-03-06 06:00:00")
    assert roles(form.rename(columns={"judge": "Email Address"}))["Email Address"] == "person"


def test_a_history_and_cases_that_one_person_handles_are_no_panels():
    random, (supplier, year) = np.random.default_rng(0), np.divmod(np.arange(120), 4)
    history = pd.DataFrame(
        random.integers(1, 6, (120, 3)), columns=["quality", "delivery", "grade"]
    )
    history = history.assign(supplier=supplier, year=2020 + year, assessor=(supplier + year) % 9)
    assert "person" not in roles(history).values()
    loans = pd.DataFrame(random.lognormal(9, size=(300, 2)), columns=["income", "amount"])
    loans["branch"] = [f"Town {i}" for i in random.integers(150, size=300)]
    loans = loans.assign(reviewer=random.integers(40, size=300), grade=random.integers(3, size=300))
    assert "person" not in roles(loans).values()


def test_only_the_jury_among_the_samples_is_a_panel():
    files = (ROOT / "sample_data").glob("*.csv")
    panels = [
        file.stem
        for file in files
        if OptionDescription(table_of(read_table(file)), automatic=True).is_panel
    ]
    assert panels == ["simulated_jury"]
