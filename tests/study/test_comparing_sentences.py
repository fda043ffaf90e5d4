"""Sentences that set one model's held-out figures against another's."""

from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import pytest

from benchmarks.simulated import tariffs
from capacitas.choquet.fitting.reading import read_dataset
from capacitas.choquet.outcomes.grades import Grades
from capacitas.choquet.settings.methods import AUTOMATIC
from capacitas.choquet.settings.params import Params
from capacitas.study.labels.drivers import accuracy_caveat
from capacitas.study.labels.held_out import LabelAccuracy
from capacitas.study.options.accuracy import rival_finding
from capacitas.study.options.evaluation import Accuracy, Evaluation
from capacitas.study.options.held_out import evaluate


@pytest.mark.parametrize(
    ("loss", "error", "ending"),
    [
        (0.03, 0.01, "the classic one loses 3.0 points."),
        (-0.03, 0.01, "the classic one gains 3.0 points."),
        (0.03, 0.02, "the difference is within noise."),
        (0.0003, 0.0001, "the difference is within noise."),
    ],
)
def test_the_classic_model_beside_the_automatic_one(loss, error, ending):
    """What the two share cancels, however much the units differ."""
    shared, apart = np.resize([0.1, 0.1, -0.1, -0.1], 100), np.resize([error, -error], 100) / 10
    own = Accuracy(np.full(5, 0.8), None, None, pieces=shared)
    rival = Accuracy(np.full(5, 0.8 - loss), None, None, pieces=shared + apart)
    model = SimpleNamespace(method=AUTOMATIC)
    assert rival_finding(model, Evaluation(Grades(), own, own, own, own, rival=rival)).endswith(
        ending
    )


@pytest.mark.parametrize(
    ("forest", "misses"),
    [([0.8, 0.81, 0.8, 0.79, 0.8], True), ([0.31, 0.31, 0.31, 0.31, 0.31], False)],
)
def test_a_model_misses_something_only_if_another_clearly_beats_it(forest, misses):
    taus = {"consensus": [0.2] * 5, "choquet": [0.1, 0.5, 0.1, 0.5, 0.2], "forest": forest}
    said = accuracy_caveat({n: LabelAccuracy(np.array(t), None, None) for n, t in taus.items()})
    assert "does not clearly beat" in said
    assert ("misses something" in said) == misses


@pytest.mark.filterwarnings("ignore::capacitas.DataWarning")
def test_two_models_of_choices_are_compared_person_by_person():
    table = tariffs(0, people=60)
    known = {"sets": table["set"], "groups": table["person"]}
    data = read_dataset(Params(), table.iloc[:, 2:-1], table["chosen"], **known)
    found = evaluate(Params(k=1), data)
    blind = evaluate(Params(k=1), replace(data, options=data.options[["price"]]))
    assert len(found.model.pieces) == 60
    gain, margin = found.model.lead_over(blind.model)
    assert (found.model.pieces - blind.model.pieces).sum() == pytest.approx(gain)
    assert gain > margin > 0
