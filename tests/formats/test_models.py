import json

import numpy as np
import pytest

from capacitas import ChoquetRanker, InputError, load_model, read_table
from capacitas.choquet.estimators.ranker import fitted_model
from capacitas.label_ranking import AutoLabelRanker, LabelRankingTree, LinearPlackettLuce
from tests.helpers import INPUTS, graded_options, ranked_cases


@pytest.fixture(scope="module")
def fitted():
    table = read_table(INPUTS / "suppliers_words.csv")
    X = table[["price", "on_time", "service"]]
    return ChoquetRanker.classic(k=3, directions={"price": "cost"}).fit(X, table["grade"]), X


def test_a_saved_model_gives_identical_results(fitted, tmp_path):
    ranker, X = fitted
    ranker.save(tmp_path / "model.json")
    loaded = load_model(tmp_path / "model.json")
    for method in ("decision_function", "predict", "predict_proba", "explain"):
        np.testing.assert_array_equal(getattr(loaded, method)(X), getattr(ranker, method)(X))
    assert (loaded.k_, loaded.C_, loaded.objective_) == (ranker.k_, ranker.C_, ranker.objective_)
    loaded.save(tmp_path / "again.json")
    assert (tmp_path / "again.json").read_bytes() == (tmp_path / "model.json").read_bytes()


@pytest.mark.parametrize("grades", [int, float, bool])
def test_arrays_numpy_settings_and_grade_types_survive(grades, tmp_path):
    X, y = graded_options(0)
    ranker = ChoquetRanker.classic(
        k=np.int64(2), C=np.float64(10), random_state=np.random.RandomState(0)
    )
    ranker.fit(X.to_numpy(), y.astype(grades)).save(tmp_path / "model.json")
    predicted = load_model(tmp_path / "model.json").predict(X.to_numpy())
    assert predicted.dtype == np.dtype(grades)
    assert (predicted == ranker.predict(X.to_numpy())).all()


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda file: file.update(version=99), "newer Capacitas.*Upgrade"),
        (lambda file: file.update(format="other"), "not a Capacitas model"),
        (lambda file: file.update(kind="oracle"), "kind 'oracle'"),
        (lambda file: file["model"].pop("link"), "damaged at link"),
        (lambda file: file["model"]["mobius"][0].update(value=5), "damaged.*weigh"),
        (lambda file: file["model"]["mobius"][0].update(value=float("nan")), "damaged at mobius"),
        (lambda file: file["model"]["criteria"][0].update(knots=[2, 1]), "damaged at criteria"),
        (
            lambda file: file["model"]["criteria"].pop(),
            "damaged.*'service', not on 'price' and 'on_time'",
        ),
        (lambda file: file["model"]["settings"].update(colour=1), "damaged"),
        (lambda file: file["model"]["link"]["thresholds"].pop(), "damaged.*threshold"),
    ],
)
def test_a_damaged_or_newer_file_is_explained(fitted, tmp_path, damage, message):
    path = tmp_path / "model.json"
    fitted[0].save(path)
    file = json.loads(path.read_text())
    damage(file)
    path.write_text(json.dumps(file))
    with pytest.raises(InputError, match=rf"model\.json: .*{message}"):
        load_model(path)


def test_a_file_cut_short_is_explained(fitted, tmp_path):
    path = tmp_path / "model.json"
    fitted[0].save(path)
    whole = path.read_bytes()
    for length in range(0, len(whole) - 2, 97):
        path.write_bytes(whole[:length])
        with pytest.raises(InputError, match="damaged"):
            load_model(path)


def test_the_settings_come_back_as_they_were_given(fitted, tmp_path):
    X, Y = ranked_cases(0, rows=30)
    auto = AutoLabelRanker([LinearPlackettLuce(alpha=3.0), LabelRankingTree(max_leaves=4)])
    for model in (fitted[0], auto.fit(X, Y)):
        model.save(tmp_path / "model.json")
        assert repr(load_model(tmp_path / "model.json")) == repr(model)


def test_a_reopened_model_equals_the_one_that_was_saved(tmp_path):
    X, y = graded_options(0)
    near = ChoquetRanker.classic(C=100).fit(X, y).capacity_
    ranker = ChoquetRanker.classic(
        solver="min_distance", reference=near, directions=["benefit"] * 3
    )
    ranker.fit_preferences(X, [(int(X["c0"].argmax()), int(X["c0"].argmin()))]).save(tmp_path / "m")
    assert fitted_model(load_model(tmp_path / "m")) == fitted_model(ranker)
