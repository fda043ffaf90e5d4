from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from capacitas import InputError, c_index
from capacitas.study.options.accuracy import pairs_right_finding as accuracy_finding
from capacitas.study.options.columns import Choice
from capacitas.study.options.held_out import evaluate
from capacitas.study.rejection import pair_rejection_curve, rejection_curve
from tests.helpers import all_pairs, unguessed


def evaluated(X, y, n_jobs=None, **settings):
    frame = pd.DataFrame(X).add_prefix("c").assign(grade=y)
    return evaluate(*unguessed(frame, n_jobs=n_jobs, **settings))


def test_the_verdict_tells_whether_interactions_help():
    rng = np.random.default_rng(0)
    X, noise = rng.random((300, 3)), rng.normal(0, 0.05, 300)
    assert "interactions help" in accuracy_finding(evaluated(X, X.min(1) + noise, bins=4, C=1e4))
    assert "do not help" in accuracy_finding(evaluated(X, X.mean(1) + noise, bins=4, C=1e4))


def test_suggested_directions_do_not_leak_into_held_out_figures():
    rng = np.random.default_rng(0)
    runs = [evaluated(rng.random((40, 30)), np.arange(40) % 2, k=1, C=10) for _ in range(5)]
    assert np.mean([run.model.c_indices for run in runs]) < 0.6


def test_a_group_column_keeps_copies_from_flattering_the_model():
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(rng.random((30, 12))).add_prefix("c").assign(grade=np.arange(30) % 2)
    copies = pd.concat([frame.assign(site=rng.permutation(30))] * 5, ignore_index=True)
    exact = evaluate(*unguessed(copies, {"site": Choice("ignored")}, C=1e5))
    assert exact.model.c_indices.mean() < 0.7  # Exact copies need no such column.
    copies["c0"] += rng.normal(0, 0.001, len(copies))
    for role in ("ignored", "group"):  # Nor do near ones, which show their unit.
        found = evaluate(*unguessed(copies, {"site": Choice(role)}, C=1e5))
        assert found.model.c_indices.mean() < 0.7
    params, data = unguessed(copies, {"site": Choice("ignored")}, C=1e5)
    assert evaluate(params, replace(data, groups=None)).model.c_indices.mean() > 0.9


def test_too_few_rows_are_said_to_be_so():
    with pytest.raises(InputError, match="too few rows"):
        evaluated(np.array([[1.5], [2], [3]]), np.array([1, 1, 2]), C=10)


def test_the_least_sure_go_first_and_ties_share_their_fate():
    curve = rejection_curve(np.array([0.9, 0.8, 0.5, 0.5]), np.array([1.0, 1, 1, 0]))
    assert curve["cutoff"][50] == 0.8
    assert curve["accuracy"][[0, 25, 50]].tolist() == pytest.approx([0.75, 2.5 / 3, 1])


def test_the_pair_curve_follows_the_listed_pairs():
    rng = np.random.default_rng(0)
    scores = rng.random(200)
    grades = (scores * 3 + rng.random(200) * 2).astype(int)
    better, worse = all_pairs(grades)
    gaps = scores[better] - scores[worse]
    curve = pair_rejection_curve([(grades, scores)])["accuracy"]
    assert curve[0] == pytest.approx(c_index(grades, scores))
    np.testing.assert_allclose(
        curve, rejection_curve(np.abs(gaps), (gaps > 0) * 1.0)["accuracy"], atol=2e-3
    )
