from pathlib import Path

import openpyxl
import pytest

from capacitas import load_model
from capacitas.cli import fit
from capacitas.label_ranking.learners.catalogue import LEARNERS
from tests.helpers import INPUTS, ROOT, ticked_cases

FIT = ("--task", "labels", "-o", "model.json")


def test_fit_then_score(capacitas):
    survey = ROOT / "sample_data" / "simulated_commuting_survey.csv"
    asked = capacitas("fit", survey, *FIT)
    assert (asked.status, "--unranked lower" in asked.err) == (2, True)
    fitted = capacitas("fit", survey, *FIT, "--unranked", "lower", "--learner", "linear")
    assert "the features help" in fitted.out
    scored = capacitas("score", "model.json", survey).table
    assert list(scored)[:3] == ["simulated person", "rank_Bicycle", "rank_Bus"]
    assert (scored.iloc[:, 1:].sum(axis=1) == 15).all()
    assert load_model("model.json").unranked == "lower"


@pytest.mark.parametrize("name", ["ranks_one_cell", "pairs_per_row", "pairs_disconnected"])
def test_tiny_files_fit_with_the_default_learner(capacitas, name):
    measuring = "--evaluate" if name == "pairs_per_row" else "--no-evaluate"
    assert capacitas("fit", INPUTS / f"{name}.csv", *FIT, measuring).status == 0
    scored = capacitas("score", "model.json", INPUTS / f"{name}.csv").table
    assert scored.columns.str.startswith("rank_").all()
    assert scored.notna().all(axis=None)


def test_preflib_counts_are_weights_and_give_a_consensus(capacitas):
    names = "".join(
        f"# ALTERNATIVE NAME {i}: {name}\n" for i, name in enumerate(["Tea", "Cola", "Juice"], 1)
    )
    Path("a.soc").write_text(f"{names}9: 3,1,2\n1: 2,1,3\n1: 2,3,1\n")
    assert capacitas("fit", "a.soc", *FIT).status == 0
    assert capacitas("score", "model.json", "a.soc").out.splitlines()[:2] == [
        "rank_Tea,rank_Cola,rank_Juice",
        "2,3,1",
    ]


def test_a_flag_of_the_other_task_is_not_ignored(capacitas):
    refused = capacitas("fit", INPUTS / "ranks_positions.csv", *FIT, "--k", 3)
    assert (refused.status, "--k is for --task options" in refused.err) == (2, True)


def test_every_learner_has_its_flag():
    assert set(fit.LEARNERS) == set(LEARNERS)


def test_inspect_shows_guesses_audit_and_open_questions(capacitas):
    audit = capacitas("inspect", INPUTS / "suppliers_audit.csv", "--classic").out
    assert all(
        words in audit for words in ("Left out 'id'", "Left out 'site'", "price cost", "Lima")
    )
    assert "Windows-1252" in capacitas("inspect", INPUTS / "suppliers_european.csv").out
    partial = capacitas("inspect", INPUTS / "ranks_partial.csv")
    assert (
        partial.status,
        "--unranked" in partial.out,
        "Row 2: Tea = Cola > Juice" in partial.out,
    ) == (0, True, True)


def test_label_sets_are_fitted_and_scored(capacitas):
    X, Y = ticked_cases(0)
    X.join(Y).to_csv("ticks.csv", index=False)
    fitted = capacitas(
        "fit", "ticks.csv", "--task", "labels", "--learner", "pairwise", "-o", "m.json"
    )
    assert all(words in fitted.out for words in ("Binary relevance", "Hamming loss", "4 labels"))
    scored = capacitas("score", "m.json", "ticks.csv").table
    assert list(scored) == [*Y, "rank_w", "rank_x", "rank_y", "rank_z"]
    assert (scored[Y.columns] == Y).mean(axis=None) > 0.9


@pytest.mark.parametrize(
    ("file", "flags", "form", "sheet"),
    [
        (INPUTS / "ranks_positions.csv", ("--task", "labels"), "xlsx", "Counts"),
        (INPUTS / "ranks_positions.csv", ("--task", "labels"), "tables", "Worths"),
        (
            ROOT / "sample_data" / "cpu.csv",
            ("--target", "performance", "--classic"),
            "tables",
            "Ranking",
        ),
    ],
)
def test_tables_take_a_title_and_sections_in_both_jobs(capacitas, file, flags, form, sheet):
    capacitas("fit", file, *flags, "--no-evaluate", "-o", "m.json", "--analysis", "a")
    chosen = "--title", "=Ours", "--section", sheet.lower()
    assert capacitas("export", "a", "--format", form, *chosen, "-o", "t.xlsx").status == 0
    book = openpyxl.load_workbook("t.xlsx")
    assert book.sheetnames == ["About", sheet]
    assert (book["About"]["A1"].value, book["About"]["A1"].data_type) == ("=Ours", "s")
