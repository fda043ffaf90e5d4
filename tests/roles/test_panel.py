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


def test_marks_alone_have_no_grade_unless_the_last_is_unlike_them():
    table = sheets()[["entry", "judge", *MARKS, "overall"]]
    assert not lacks_overall(table_of(table))
    assert lacks_overall(table_of(table.drop(columns="overall")))
    assert not lacks_overall(table_of(table.assign(mine=table.pop("overall") * 20)))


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
    panels = [file.stem for file in files if "person" in roles(read_table(file)).values()]
    assert panels == ["simulated_jury"]
