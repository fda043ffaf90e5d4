import io
import runpy
import sys

import numpy as np
import pandas as pd
import pytest

from capacitas import load_model
from capacitas.choquet.estimators.ranker import fitted_model
from tests.helpers import ROOT

TENDERS = ROOT / "sample_data" / "simulated_tenders.csv"
FIT = "fit", TENDERS, "--target", "won", "--C", "1000", "--no-evaluate", "-o", "m.json"


@pytest.mark.filterwarnings("ignore::capacitas.DataWarning")
def test_sets_are_fitted_scored_and_repeated_by_the_script(capacitas, monkeypatch, tmp_path):
    assert capacitas(*FIT, "--set", "Simulated Tender", "--analysis", "a").status == 0
    table, ranker = pd.read_csv(TENDERS), load_model("m.json")
    scored = pd.read_csv(io.StringIO(capacitas("score", "m.json", TENDERS, "--reasons", 1).out))
    assert list(scored) == ["simulated tender", "bid", "score", "rank", "chance", "reason 1"]
    np.testing.assert_allclose(scored["chance"], ranker.predict_choice(table, table.iloc[:, 0]))
    table.iloc[:3, 1:].to_csv("one.csv", index=False)
    assert "all rows count as one set" in capacitas("score", "m.json", "one.csv").err
    assert capacitas("export", "a", "--format", "script", "-o", "fit.py").status == 0
    monkeypatch.setattr(sys, "argv", ["fit.py", str(TENDERS)])
    assert fitted_model(runpy.run_path("fit.py")["ranker"]).choice == fitted_model(ranker).choice


def test_sets_are_guessed_as_in_the_app_and_one_flag_undoes_that(capacitas):
    assert '--ignore "simulated tender" undoes that' in capacitas(*FIT).err
    assert fitted_model(load_model("m.json")).choice is not None
    assert capacitas(*FIT, "--ignore", "simulated tender").status == 0
    assert fitted_model(load_model("m.json")).choice is None
