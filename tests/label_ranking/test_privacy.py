"""What the reader of a model's file can work out about its respondents. All are simulated."""

import base64
import json
import zlib

import numpy as np
import pandas as pd
import pytest

from capacitas import DataWarning, load_model
from capacitas import label_ranking as lr
from capacitas.formats.saved import model_bytes
from capacitas.label_ranking.features import encode
from capacitas.label_ranking.learned import model_of
from capacitas.label_ranking.learners.catalogue import make_learner, usable_unasked
from capacitas.label_ranking.learners.splits import leaves_of
from capacitas.label_ranking.rankings import positions_by
from capacitas.study.labels.description import LabelDescription
from capacitas.study.labels.findings import passed_over_note
from capacitas.study.labels.study import LabelStudy
from tests.helpers import table_of

pytestmark = pytest.mark.filterwarnings("ignore::capacitas.DataWarning")


def survey(seed, people=300, noise=1.0):
    """Tastes turn with age, so that trees do well."""
    rng = np.random.default_rng(seed)
    age, ill, km = rng.integers(18, 80, people), rng.integers(2, size=people), rng.random(people)
    waves = np.sin(age[:, None] / 6 + np.arange(6)) * np.where(ill, 2, -2)[:, None]
    Y = positions_by(waves + noise * rng.gumbel(size=waves.shape))
    return pd.DataFrame({"age": age, "ill": ill, "km": km}), Y


def unpacked(array):
    raw = zlib.decompress(base64.b64decode(array["data"]))
    return np.frombuffer(raw, array["dtype"]).reshape(array["shape"])


def boxes(arrays, features):
    """(nodes, 2, features): the least and the greatest values that reach each node."""
    mean, spread = (np.array([f[key] for f in features]) for key in ("mean", "spread"))
    whole = [[f[end] for f in features] for end in ("low", "high")]
    bounds = np.tile(whole, (len(arrays["left"]), 1, 1))
    for node in np.flatnonzero(arrays["left"] >= 0):
        left, right, column = (arrays[key][node] for key in ("left", "right", "column"))
        bounds[[left, right]] = bounds[node]
        cut = arrays["threshold"][node] * spread[column] + mean[column]
        bounds[left, 1, column] = bounds[right, 0, column] = cut
    return bounds


def share_recovered(path, X, Y):
    """Of the respondents, those whose age, illness and ranking the file alone leads to.

    Where the file tells a row's leaves, the row lies in all of them. Else each leaf is a guess.
    """
    file, guesses = json.loads(path.read_text())["model"], set()
    others = [other for _, other in (file["selection"] or {}).get("others", ())]
    for learner in (file, *others):
        arrays = {name: unpacked(array) for name, array in learner["arrays"].items()}
        if "left" not in arrays:
            continue
        bounds = boxes(arrays, file["features"])
        if "leaves" in arrays:
            by_tree = bounds[arrays["leaves"].reshape(-1, file["rows"])]
            rows = (by_tree[:, :, 0].max(axis=0) + by_tree[:, :, 1].min(axis=0)) / 2
            rankings = 1 + arrays["wins"].sum(axis=1)
        else:
            rows = bounds[arrays["left"] < 0].mean(axis=1)
            rankings = load_model(path).predict(pd.DataFrame(rows, columns=X.columns))
        guesses |= set(map(tuple, np.column_stack([rows[:, :2].round(), rankings])))
    return np.mean([tuple(row) in guesses for row in np.column_stack([X[["age", "ill"]], Y])])


def test_respondents_can_be_read_from_the_named_forest_which_says_so(tmp_path):
    X, Y = survey(0)
    with pytest.warns(DataWarning) as caught:
        lr.LabelRankingForest().fit(X, Y).save(tmp_path / "model.json")
    assert "holds_data" in [warning.message.code for warning in caught]
    assert share_recovered(tmp_path / "model.json", X, Y) > 0.8


def test_they_cannot_be_read_from_the_default(tmp_path):
    (X, Y), (new, truth) = survey(0), survey(1, 3000)
    lr.AutoLabelRanker().fit(X, Y).save(path := tmp_path / "model.json")
    # The guesses fit people who never took part about as well.
    assert share_recovered(path, X, Y) < share_recovered(path, new, truth) + 0.05 < 0.15
    model = load_model(path)
    assert not model_of(model).training_data
    assert model.score(new, truth) > 0.4


@pytest.mark.parametrize("noise", [1, 3])
def test_knowing_a_respondents_features_does_not_give_their_ranking(noise):
    (X, Y), (new, truth) = survey(0, noise=noise), survey(1, 3000, noise)
    model = lr.AutoLabelRanker().fit(X, Y)
    for learner in (model.best_, *(member for _, member in model_of(model).members)):
        assert learner.score(X, Y) - learner.score(new, truth) < 0.2
        assert (learner.predict(X) == Y).all(axis=1).mean() < 0.15
    assert (lr.LabelRankingForest().fit(X, Y).predict(X) == Y).all(axis=1).mean() > 0.9


def test_a_leaf_rests_on_five_people_however_many_rows_each_has():
    X, Y = survey(0, 60)
    person = np.repeat(np.arange(60), np.arange(60) % 8 + 1)
    X, Y = X.iloc[person], Y[person]
    fitted = model_of(lr.BoostedRanker(n_estimators=10).fit(X, Y, 0.1 + person, groups=person))
    rows = encode(fitted.features, X)
    for root in fitted.arrays["roots"]:
        assert pd.Series(person).groupby(leaves_of(fitted.arrays, rows, root)).nunique().min() >= 5
    assert (
        "under 5 people" in model_of(lr.LabelRankingTree().fit(X, Y, groups=person)).training_data
    )
    assert not model_of(lr.LabelRankingTree().fit(*survey(0, 60))).training_data


@pytest.mark.parametrize("name", ["linear", "log-linear", "constraint", "pairwise", "choquet"])
def test_a_value_that_one_person_has_does_not_single_out_their_ranking(name):
    """Two people who are otherwise alike swap answers, and the file stays the same."""
    X, Y = survey(0, 60)
    X.iloc[1] = X.iloc[0]
    X = X.assign(town=["Ely", "York", *["York", "Bath"] * 29], rare=[1, *[0] * 59])
    swapped = Y[[1, 0, *range(2, 60)]]
    one, other = (make_learner(name, alpha=1.0).fit(X, y, groups=False) for y in (Y, swapped))
    for key in model_of(one).arrays.keys() - {"calibration"}:
        np.testing.assert_allclose(
            model_of(one).arrays[key], model_of(other).arrays[key], atol=1e-3
        )


def test_the_app_uses_a_learner_that_holds_rows_only_if_it_is_picked():
    X, Y = survey(0, 150, noise=0.3)
    table = table_of(X.join(pd.DataFrame(Y).add_prefix("rank_L")))
    study = LabelStudy(description=LabelDescription(table))
    study.change_settings(learners=("linear", "neighbors", "forest"))
    fit = study.fitting(n_jobs=1).run()
    assert study.learner_of(fit) in ("consensus", "linear")
    assert b"holds no training rows" in model_bytes(study.model)
    assert "used only if you pick it" in passed_over_note(fit.comparison)
    study.pick("forest")
    assert "Share it as you would the data" in study.cautions(fit)[0]
    assert usable_unasked(["consensus", "forest"]) == ["consensus", "forest"]
