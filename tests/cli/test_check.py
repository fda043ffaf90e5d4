"""``capacitas check``, as a schedule would run it."""

import json
from pathlib import Path

import pandas as pd
import pytest

from benchmarks.simulated import loans
from tests.helpers import FIXTURES, ranked_cases

FILES = FIXTURES / "later"
QUICK = "-o", "m.json", "--no-evaluate"


def test_the_gap_is_the_headline_and_one_flag_renews_the_chances(capacitas):
    capacitas("fit", FILES / "business_loans.csv.gz", "--target", "outcome", *QUICK)
    later = FILES / "business_loans_next.csv.gz"
    flags = "--by", "sector", "--report", "r.html", "--renew", "new.json"
    status, out, _ = capacitas("check", "m.json", later, *flags)
    assert status == 1 and "8.2%" in out.splitlines()[0]
    assert "By application date" in out and "By sector" in Path("r.html").read_text("utf-8")
    before, after = (capacitas("score", model, later).table for model in ("m.json", "new.json"))
    assert before["score"].equals(after["score"])
    assert capacitas("check", "new.json", later).status == 0


def test_the_status_and_the_object_tell_the_verdict(capacitas):
    for seed, name in enumerate(("t.csv", "same.csv")):
        loans(seed, 1_500).to_csv(name, index=False)
    loans(2, 500, shift=-0.5).drop(columns="grade").to_csv("moved.csv", index=False)
    capacitas("fit", "t.csv", "--target", "grade", "--ignore", "branch", *QUICK)
    status, out, _ = capacitas("check", "m.json", "same.csv", "--json", "--by", "branch")
    said = json.loads(out)
    assert (status, said["verdict"], said["rows"], said["roles"]["grade"]) == (
        0,
        "holds",
        1_500,
        "grade",
    )
    assert said["held_out"]["c_index"] > 0.75 and list(said["groups"]) == ["North", "South"]
    status, out, _ = capacitas("check", "m.json", "moved.csv", "--json")
    (shift,) = (one for one in json.loads(out)["findings"] if one["code"] == "shift")
    assert (status, shift["columns"]) == (1, ["cover"])
    for flags in (
        ["--by", "nothing"],
        ["--renew", "new.json"],
        ["--report", "m.json"],
        ["--target", "y"],
    ):
        status, out, err = capacitas("check", "m.json", "moved.csv", *flags)
        assert (status, out, err.count("\n")) == (2, "", 1)


@pytest.mark.parametrize("job", ["choices", "labels"])
def test_choices_and_rankings_are_read_from_the_file(capacitas, job):
    if job == "choices":
        table, flags = pd.read_csv(FILES / "trips.csv"), ("--target", "chosen")
        other = table.assign(
            price=table["price"].max() - table["price"], minutes=90 - table["minutes"]
        )
    else:
        X, Y = ranked_cases(0, 720, noise=1)
        table, flags = (
            X.join(pd.DataFrame(Y, columns=[*"wxyz"]).add_prefix("rank_")),
            ("--task", "labels", "--learner", "linear"),
        )
        other = table.assign(a=-table["a"])
    table[:360].to_csv("t.csv", index=False)
    assert capacitas("fit", "t.csv", *flags, *QUICK).status == 0
    for later, verdict in ((table, "holds"), (other, "refit")):
        later[360:].iloc[:, ::-1].to_csv("later.csv", index=False)
        said = json.loads(capacitas("check", "m.json", "later.csv", "--json").out)
        assert said["verdict"] == verdict and "c_index" in said["held_out"]


def test_later_outcomes_in_words_are_read_and_codes_are_refused(capacitas):
    loans(0, 600).to_csv("t.csv", index=False)
    capacitas("fit", "t.csv", "--target", "grade", *QUICK)
    later = loans(1, 300)

    def checked(grades):
        later.assign(grade=grades).to_csv("later.csv", index=False)
        return capacitas("check", "m.json", "later.csv")

    plain = checked(later["grade"]).out
    assert checked(later["grade"] == 1).out == plain
    assert checked(later["grade"].map({0: "No", 1: "Yes"})).out == plain
    assert checked(later["grade"].map({0: "sour", 1: "sweet"})).status == 2
    assert checked(later["grade"].mask(later.index < 30, -9)).status == 2


def test_answers_are_read_as_they_were_for_the_fit(capacitas):
    for seed, name in enumerate(("t.csv", "later.csv")):
        X, Y = ranked_cases(seed, 300)
        X.join(pd.DataFrame(5 - Y, columns=list("wxyz"))).to_csv(name, index=False)
    flags = "--layout", "points", "--ranking", "w,x,y,z", "--relabel", "w=Tea"
    capacitas("fit", "t.csv", "--task", "labels", "--learner", "linear", *flags, *QUICK)
    report = json.loads(capacitas("check", "m.json", "later.csv", "--json").out)
    assert report["verdict"] == "holds" and report["held_out"]["c_index"] > 0.9
    assert report["chances"]["with 'Tea' ahead in a pair"]["counted"] > 0.4
    X.assign(label_Tea=1 * (Y[:, 0] < 3), label_x=1 * (Y[:, 1] < 3)).to_csv("s.csv", index=False)
    assert capacitas("check", "m.json", "s.csv").status == 2
