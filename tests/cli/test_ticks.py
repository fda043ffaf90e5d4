"""Tick boxes that are empty when not ticked, and lists in one cell."""

import runpy
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from capacitas import ChoquetRanker, DataWarning, check, load_model
from capacitas.choquet.estimators.ranker import ranker_holding
from capacitas.formats.saved import open_saved, study_bytes
from capacitas.formats.script import script_bytes
from capacitas.label_ranking import ChoquetPlackettLuce
from capacitas.study.labels.drivers import Drivers
from capacitas.study.options.description import OptionDescription
from capacitas.study.options.study import OptionStudy
from capacitas.values.ticks import LIST, TICK_BOX, kind_of
from tests.helpers import FIXTURES, table_of, ticked_options
from tests.study.labels.test_answers import study_of

pytestmark = pytest.mark.filterwarnings("ignore::capacitas.DataWarning")
SURVEYS = FIXTURES / "surveys"


def ranker_of(study):
    return ranker_holding(study.fit.model)


@pytest.fixture(scope="module")
def study():
    X, y = ticked_options(0)
    fitted = OptionStudy(description=OptionDescription(table_of(X.join(y))))
    fitted.fitting(n_jobs=1).run()
    return fitted


@pytest.mark.parametrize(
    ("cells", "kind"),
    [
        (["Dog", None], TICK_BOX),
        ([1, np.nan], TICK_BOX),
        (["No", None], None),
        ([0, np.nan], None),
        (["Yes", "No", None], None),
        (["Dog"], None),
        (["a;b", "a", "b", "b;c", "c", "a;c", "none"], LIST),
        (["Paris, France", "Lyon, France", "Rome, Italy", "Milan, Italy"], None),
        (["Yes, often", "Yes, once", "No"], None),
        (["under 1,000", "1,000 to 2,000", "over 2,000", "Not said"], None),
    ],
)
def test_the_kind_of_a_column(cells, kind):
    assert kind_of(pd.Series(cells * 20)) == kind


@pytest.mark.parametrize("file", ["pets.csv", "pets_numeric.csv"])
def test_a_ticked_box_drives_its_label(file):
    study = study_of(SURVEYS / file, "choquet")
    model = study.model_of(study.fit)
    for label, feature in {"Park": "Pets - Dog", "Library": "Student"}.items():
        first = Drivers(model, label, study.fit.data).clear[0]
        assert (first.feature.name, first.helps) == (feature, "yes")
    table = pd.read_csv(SURVEYS / file)
    X, Y = table.iloc[:, 5:], table.iloc[:, 1:5]
    learner = ChoquetPlackettLuce().fit(X, Y)
    assert Drivers(learner, "Rank these [Park]").each[0].feature.name == "Pets - Dog"
    unticked = X[X["Pets - Dog"].isna()]
    np.testing.assert_array_equal(learner.predict(unticked), learner.predict(X)[unticked.index])


def test_a_list_is_a_yes_or_no_an_item():
    study = study_of(SURVEYS / "conditions.csv", "linear", ranking="Please rank these improvements")
    name, file = "Which conditions do you have?", pd.read_csv(SURVEYS / "conditions.csv")
    features = study.described.problem.features
    assert name not in features
    for item in ("Diabetes", "Arthritis"):
        counted = file[name].str.contains(item, na=False).sum()
        assert (features[f"{name}: {item}"] == "yes").sum() == counted
    assert len(study.score(table_of(file.head(3)))) == 3


def test_rows_without_an_answer_need_no_weight():
    file, study = (
        pd.read_csv(path := SURVEYS / "top3_weighted.csv"),
        study_of(path, unranked="lower"),
    )
    assert file["wt"].isna().sum() == 2
    assert study.described.problem.weights.sum() == pytest.approx(file["wt"].sum())
    X, y = ticked_options(0)
    weights = pd.Series(1.0, X.index).mask(X.index < 2)
    ranker = ChoquetRanker().fit(X, y.mask(X.index < 2), sample_weight=weights)
    assert ranker.score(X, y) > 0.85


def test_options_learn_each_box_and_item_in_app_library_and_command(study, capacitas):
    X, y = ticked_options(0)
    X.join(y).to_csv("t.csv", index=False)
    assert capacitas("fit", "t.csv", "--target", "grade", "-o", "m.json").status == 0
    for ranker in (ChoquetRanker().fit(X, y), load_model("m.json"), ranker_of(study)):
        weights = ranker.capacity_.shapley()
        assert weights[["certified", "extras: Pool", "extras: Main road"]].min() > 0.1
        assert weights[["extras: Lift", "extras: Garden (front, back)"]].max() < 0.04
        np.testing.assert_allclose(
            ranker.decision_function(X), ranker_of(study).decision_function(X), atol=1e-6
        )


def test_a_later_file_may_have_no_ticks_and_other_items(study, capacitas):
    X, y = ticked_options(1)
    ranker, plain = ranker_of(study), X[X["certified"].isna() & X["extras"].isna()]
    ranker.save("m.json")
    plain.to_csv("later.csv", index=False)
    scored = capacitas("score", "m.json", "later.csv").table
    np.testing.assert_allclose(
        np.sort(scored["score"]), np.sort(ranker.decision_function(X)[plain.index])
    )
    with pytest.warns(DataWarning, match="Sauna"):
        other = ranker.decision_function(plain.assign(extras="POOL; Sauna"))
    np.testing.assert_allclose(other, ranker.decision_function(plain.assign(extras="Pool")))
    assert check(ranker, X, y).holds


def test_the_study_is_kept_and_its_script_repeats_it(study, tmp_path, monkeypatch):
    X, y = ticked_options(0)
    expected = ranker_of(study).decision_function(X)
    opened = open_saved(study_bytes(study), "a.capacitas")
    assert opened.fit.description.columns == study.fit.description.columns
    np.testing.assert_allclose(ranker_of(opened).decision_function(X), expected)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "argv", ["fit.py"])
    X.join(y).to_csv("simulated.csv", index=False)
    Path("fit.py").write_bytes(script_bytes(study.fit))
    again = runpy.run_path("fit.py")["ranker"]
    np.testing.assert_allclose(again.decision_function(X), expected, atol=1e-6)


def test_a_list_can_be_taken_whole():
    X, y = ticked_options(0)
    ranker = ChoquetRanker(directions={"extras": "learned"}).fit(X, y)
    assert list(ranker.capacity_.criteria) == list(X)
