"""What the commands do to files, and what they print of them."""

import csv
import io
import subprocess
import sys
from pathlib import Path

import openpyxl
import pytest

from capacitas.cli.shared import shell_word
from tests.helpers import FIXTURES, ROOT

TABLES, SURVEYS = FIXTURES / "tables", FIXTURES / "surveys"
CLEAN = TABLES / "clean.csv"
QUICK = ("--target", "Grade", "--k", "1", "--C", "1", "--no-evaluate")


def refused(outcome, cause):
    return outcome.status == 2 and outcome.err.count("\n") == 1 and cause in outcome.err


@pytest.fixture
def model(capacitas):
    assert capacitas("fit", CLEAN, *QUICK, "-o", "m.json").status == 0
    return "m.json"


@pytest.mark.parametrize(
    ("name", "text", "command"),
    [
        (
            "says.txt",
            "Offer A > Offer B",
            ("fit", CLEAN, *QUICK, "--preferences", "says.txt", "-o", "./says.txt"),
        ),
        (
            "says.txt",
            "Offer A > Offer B",
            ("fit", CLEAN, "--preferences", "says.txt", "-o", "m", "--analysis", "says.txt"),
        ),
        (
            "given.csv",
            "set,mobius\nPrice,1",
            ("fit", CLEAN, "--capacity", "given.csv", "-o", "given.csv"),
        ),
        ("splits.csv", CLEAN.read_text(), ("compare", "splits.csv", "-o", ".")),
    ],
    ids=["statements", "analysis", "capacity", "compare"],
)
def test_no_output_replaces_an_input(capacitas, name, text, command):
    Path(name).write_text(text)
    assert refused(capacitas(*command), "would overwrite")
    assert Path(name).read_text() == text


def test_an_output_that_cannot_be_written_is_one_line(capacitas, model):
    assert refused(capacitas("fit", CLEAN, *QUICK, "-o", "n" * 300), "too long")
    if Path("/dev/full").exists():
        with Path("/dev/full").open("w") as full:
            command = [sys.executable, "-m", "capacitas", "score", model, CLEAN]
            done = subprocess.run(command, stdout=full, stderr=subprocess.PIPE, text=True)
        assert (done.returncode, done.stderr.count("\n")) == (2, 1)


@pytest.mark.parametrize("name", ["Code", "Version", "Order id"])
def test_names_are_printed_as_typed(capacitas, model, name):
    file = TABLES / "numeric_names.csv"
    printed = csv.DictReader(io.StringIO(capacitas("score", model, file, "--name", name).out))
    assert [row[name] for row in printed] == [
        row[name] for row in csv.DictReader(file.read_text().splitlines())
    ]


def test_a_blank_leaves_whole_numbers_whole(capacitas):
    file = TABLES / "whole_numbers_blank.csv"
    capacitas("fit", file, *QUICK, "-o", "m.json")
    first = next(csv.DictReader(io.StringIO(capacitas("score", "m.json", file).out)))
    assert (first["Offer id"], first["grade"] in "123") == ("4100", True)


def test_a_return_in_a_name_starts_no_row(capacitas, model):
    Path("t.csv").write_bytes(CLEAN.read_bytes().replace(b"Offer B", b'"Offer B\r=1+1"'))
    rows = list(csv.reader(io.StringIO(capacitas("score", model, "t.csv").out, newline="")))
    assert (len(rows), rows[2][0]) == (25, "Offer B\n=1+1")


@pytest.mark.parametrize("power", [200, 310])
def test_numbers_too_small_to_fit_are_refused_by_name(capacitas, power):
    rows = "".join(f"{i + 30}e-{power},{1 + i % 2},{2 - i % 2}\n" for i in range(12))
    Path("t.csv").write_text(f"dose,rank_a,rank_b\n{rows}")
    assert refused(
        capacitas("fit", "t.csv", "--task", "labels", "--learner", "linear", "-o", "m"), "'dose'"
    )
    assert not Path("m").exists()


def test_rankings_are_not_compared_as_options(capacitas):
    assert refused(capacitas("compare", ROOT / "sample_data" / "wine.csv"), "holds rankings")


def test_a_fault_names_the_warning_that_may_explain_it(capacitas):
    book = openpyxl.Workbook()
    for row in (["Price", "Grade"], [5, "=A2*2"], [7, "=A3*2"]):
        book.active.append(row)
    book.save("t.xlsx")
    assert refused(capacitas("fit", "t.xlsx", *QUICK, "-o", "m"), "no result for 2 formulas")


def test_labels_can_be_changed_by_flags(capacitas):
    flags = ("--relabel", "Other=", "--relabel", "cola=Juice", "--relabel", "Tea=Chai")
    assert (
        "Row 3: Chai, Juice and Water"
        in capacitas("inspect", SURVEYS / "other_write_ins.csv", *flags).out
    )
    assert '--ranking "How may we' in capacitas("inspect", SURVEYS / "two_questions.csv").out


def test_printed_flags_suit_every_shell():
    words = ["rank_drink", "Rank these", ",", "Tier=a < b", "What's best?"]
    assert list(map(shell_word, words)) == ["rank_drink", *(f'"{word}"' for word in words[1:])]
