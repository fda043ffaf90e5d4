import json
from pathlib import Path

import numpy as np
import pandas as pd

from tests.tables.choices import choices, text, travel, wide
from tests.tables.test_judges_layouts import sheets
from tests.tables.test_judges_layouts import wide as wide_sheets

FIT = "--no-evaluate", "--json", "-o", "m.json", "--analysis", "a"


def saved(name, frame):
    Path(name).write_text(text(frame))
    return name


def test_a_wide_file_is_fitted_scored_and_checked(capacitas):
    frame = travel()
    told = json.loads(capacitas("fit", saved("t.csv", frame), "--target", "CHOICE", *FIT).out)
    assert (told["sets"], told["rows"]) == (120, 240 + frame["CAR_AV"].sum())
    assert {"layout", "first_sets"} <= {one["code"] for one in told["findings"]}
    scored = capacitas("score", "a", "t.csv").table
    assert list(scored) == ["set", "option", "score", "rank", "chance"] and len(scored) == 360
    assert ((scored["chance"][2::3] > 0).to_numpy() == frame["CAR_AV"]).all()
    np.testing.assert_allclose(scored.groupby("set")["chance"].sum(), 1)
    for rows in (frame.drop(columns="CHOICE"), frame.assign(CHOICE=""), frame[:1]):
        later = capacitas("score", "m.json", saved("later.csv", rows)).table
        np.testing.assert_allclose(later["chance"], scored["chance"][: 3 * len(rows)])
    checked = json.loads(capacitas("check", "m.json", "t.csv", "--json").out)
    assert "fitted_rows" in {one["code"] for one in checked["findings"]}


def test_tasks_to_score_offer_none_if_the_fitted_ones_did(capacitas):
    frame = wide(choices(people=30))
    frame.loc[::4, "choice"] = "none"
    assert capacitas("fit", saved("t.csv", frame), "--target", "choice", *FIT).status == 0
    later = capacitas("score", "m.json", saved("later.csv", frame.drop(columns="choice"))).table
    assert later.equals(capacitas("score", "m.json", "t.csv").table)
    assert (later["name"][3::4].fillna("None") == "None").all()


def test_options_are_never_named_after_who_chose(capacitas):
    long = choices().rename(columns={"person": "person_id"})
    capacitas("fit", saved("t.csv", long), "--target", "choice", *FIT)
    scored = capacitas("score", "m.json", "t.csv").table
    assert f"price {long['price'][0]}" in scored["name"][0]


def test_a_later_file_is_stacked_just_if_the_fitted_one_was(capacitas):
    frame = wide_sheets(sheets(entries=20), "Judge {n} {m}")
    name = saved("t.csv", frame)
    assert json.loads(capacitas("fit", name, "--target", "Overall", *FIT).out)["rows"] == 60
    assert capacitas("score", "m.json", name).status == 0
    capacitas("fit", name, "--target", "Judge 1 Overall", "--stack", "no", "--classic", *FIT)
    assert len(capacitas("score", "m.json", name).table) == 20


def test_inspect_takes_dummies_in_sets_for_options(capacitas):
    long = pd.get_dummies(choices(), columns=["brand", "battery"], dtype=int)
    told = json.loads(capacitas("inspect", saved("t.csv", long), "--json").out)
    assert told["sets"] == 48 and "first_sets" in {one["code"] for one in told["findings"]}
