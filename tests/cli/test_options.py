import subprocess
import sys
from pathlib import Path

import pytest

from capacitas import load_model, read_table
from tests.helpers import INPUTS, ROOT

SUPPLIERS = INPUTS / "suppliers.csv"
FIT = ("--target", "grade", "-o", "model.json")


def test_fit_then_score_agrees_with_the_library(capacitas):
    fitted = capacitas("fit", SUPPLIERS, *FIT, "--classic")
    assert fitted.status == 0
    assert "price cost" in fitted.err
    assert "weighted mean" in fitted.out
    table, scored = read_table(SUPPLIERS), capacitas("score", "model.json", SUPPLIERS).table
    assert list(scored) == ["supplier", "score", "rank", "grade"]
    assert scored["supplier"].tolist() == table["supplier"].tolist()
    assert scored["score"].tolist() == load_model("model.json").decision_function(table).tolist()
    ahead = scored["score"].to_numpy() - scored["score"].to_numpy()[:, None] > 1e-6
    assert scored["rank"].tolist() == list(1 + ahead.sum(axis=1))


def test_flags_reach_the_model(capacitas):
    flags = ("--target", "On Time", "--cost", "PRICE", "--ignore", "grade", "--k", 1, "--bins", 3)
    assert capacitas("fit", SUPPLIERS, *flags, "--C", 50, "-o", "m.json").status == 0
    model = load_model("m.json")
    assert model.directions_ == {"price": "cost", "service": "benefit"}
    assert (model.k_, model.C_, model.classes_.tolist()) == (1, 50, [1, 2, 3])


def test_ties_share_the_better_rank_and_gaps_are_empty(capacitas):
    capacitas("fit", SUPPLIERS, *FIT, "--classic", "--missing", "drop", "--no-evaluate")
    Path("new.csv").write_text(
        "Service,price,on time\nlow,900,80\nhigh,,90\nlow,900,80\nlow,1700,70\n"
    )
    scored = capacitas("score", "model.json", "new.csv")
    assert [line.split(",")[1] for line in scored.out.splitlines()] == ["rank", "1", "", "1", "3"]
    assert "row 3" in scored.err


def test_an_unknown_grade_order_names_the_flag_that_settles_it(capacitas):
    Path("a.csv").write_text("x,grade\n1,tin\n2,tin\n3,zinc\n4,zinc\n5,iron\n6,iron\n")
    asked = capacitas("fit", "a.csv", *FIT)
    assert (asked.status, '--levels "grade=tin < zinc < iron"' in asked.err) == (2, True)
    assert capacitas("fit", "a.csv", *FIT, "--levels", "grade=tin<Zinc<iron").status == 0
    assert load_model("model.json").classes_.tolist() == ["tin", "zinc", "iron"]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (("fit", "absent.csv", *FIT), "absent.csv: The file cannot be read"),
        (("fit", SUPPLIERS, "-o", "model.json"), "Add --target with one of 'grade'"),
        (("fit", SUPPLIERS, "--target", "grad", "-o", "model.json"), "Did you mean 'grade'?"),
        (("fit", SUPPLIERS, *FIT, "--classic", "--cost", "on_time,service"), "backwards"),
        (("fit", SUPPLIERS, *FIT, "--solver", "lp", "--gamma", 0.1), "unbounded"),
        (("fit", SUPPLIERS, *FIT, "--k", "many"), "--k"),
        (("fit", SUPPLIERS, "--target", "grade", "-o", SUPPLIERS), "would overwrite"),
        (("score", SUPPLIERS, SUPPLIERS), "no saved model"),
        (("score", "model.json", INPUTS / "na_words.csv"), "na_words.csv: There is no column"),
    ],
)
def test_a_fault_is_one_line_with_status_2_and_spares_the_model(capacitas, arguments, message):
    capacitas("fit", SUPPLIERS, *FIT, "--no-evaluate")
    before = Path("model.json").read_bytes()
    status, out, err = capacitas(*arguments)
    assert (status, out, len(err.splitlines())) == (2, "", 1)
    assert message in err
    assert Path("model.json").read_bytes() == before


def test_help_loads_no_heavy_library():
    script = (
        "import sys; from capacitas.cli.main import run; run(['fit', '--help']);"
        "assert not {'numpy', 'pandas', 'sklearn', 'streamlit'} & set(sys.modules)"
    )
    done = subprocess.run([sys.executable, "-c", script], cwd=ROOT / "core", capture_output=True)
    assert done.returncode == 0, done.stderr
    assert b"--target" in done.stdout
