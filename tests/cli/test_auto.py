import runpy
import sys

import numpy as np
import pandas as pd
import pytest

from capacitas import ChoquetRanker, load_model
from tests.helpers import ROOT, coffees

pytestmark = [
    pytest.mark.filterwarnings("ignore::capacitas.DataWarning"),
]
COFFEE = ROOT / "sample_data" / "simulated_coffee.csv"
FIT = "fit", "--target", "grade", "-o", "m.json"
X, y = coffees()


def test_auto_gives_the_librarys_model_and_scores_a_new_level(capacitas):
    status, out, err = capacitas(*FIT, COFFEE, "--auto")
    assert status == 0 and "A sweet spot: 'roast (°C)'" in out and "the classic one loses" in out
    assert "Any effect on the grade is small for 'sack (kg)'" in err
    expected = ChoquetRanker.auto().fit(X, y).decision_function(X)
    np.testing.assert_allclose(
        capacitas("score", "m.json", COFFEE).table["score"], expected, atol=2e-3
    )
    X.head(2).assign(origin="Peru").to_csv("new.csv", index=False)
    scored = capacitas("score", "m.json", "new.csv")
    assert scored.table["score"].count() == 2 and "has not seen 'Peru'" in scored.err


@pytest.mark.parametrize("flags", [["--auto"], ["--C", "100"]])
def test_a_weight_equals_copies(capacitas, flags):
    table, scores = X.assign(grade=y, n=X.index % 3 + 1), []
    table.to_csv("weighted.csv", index=False)
    table.loc[table.index.repeat(table["n"])].to_csv("copies.csv", index=False)
    for file, flag in (("weighted.csv", "--weight"), ("copies.csv", "--ignore")):
        assert capacitas(*FIT, file, flag, "n", "--no-evaluate", *flags).status == 0
        scores.append(load_model("m.json").decision_function(X))
    np.testing.assert_allclose(*scores, atol=1e-9)


def test_flags_are_obeyed_and_the_exports_repeat_the_fit(capacitas, monkeypatch):
    X.assign(grade=y, n=X.index % 2 + 0.5).to_csv("t.csv", index=False)
    said = "--cost", "defects", "--direction", "Altitude (m)=Free", "--category", "sack (kg)"
    assert capacitas(*FIT, "t.csv", "--auto", "--weight", "n", *said, "--analysis", "a").status == 0
    model = load_model("m.json")
    assert list(model.directions_.values()) == ["free", "free", "peak", "free", "cost", "free"]
    assert capacitas("export", "a", "--format", "report", "-o", "r.html").status == 0
    assert "A sweet spot: best near" in (ROOT.cwd() / "r.html").read_text("utf-8")
    assert capacitas("export", "a", "--format", "script", "-o", "fit.py").status == 0
    monkeypatch.setattr(sys, "argv", ["fit.py"])
    runpy.run_path("fit.py")
    assert load_model("reproduced_model.json").capacity_ == model.capacity_


def test_compare_takes_auto(capacitas):
    pd.read_csv(COFFEE).head(150).to_csv("t.csv", index=False)
    status, out, err = capacitas("compare", "t.csv", "--auto", "--splits", 2, "--max-k", 2)
    assert status == 0 and "Boosting" in out and "counts as chance" not in err


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (["--classic", "--direction", "defects=peak"], "Drop --classic"),
        (["--auto", "--direction", "defects"], "takes COLUMN=WAY"),
        (["--auto", "--solver", "lp"], "Drop --auto, or --solver"),
        (["--auto", "--scaling", "minmax"], "drop --scaling"),
        (["--weight", "defects"], "'defects' is empty or negative in rows"),
        (["--weight", "origin"], "'origin' must hold numbers"),
    ],
)
def test_a_clash_is_one_line(capacitas, flags, message):
    status, _, err = capacitas(*FIT, COFFEE, *flags)
    assert status == 2 and message in err and err.count("\n") == 1
