from itertools import permutations

import numpy as np
import pandas as pd
import pytest

from capacitas import Capacity, ChoquetRanker, InputError, explain_gap, what_it_takes
from capacitas.capacity.contrast import entangled_pairs, pair_surface
from capacitas.choquet.estimators.ranker import fitted_model
from capacitas.study.options.explanations import entanglement_warnings, gap_finding
from tests.helpers import graded_options, mixed_options, random_capacity

pytestmark = pytest.mark.filterwarnings("ignore::capacitas.DataWarning")


def given(capacity):
    return ChoquetRanker.classic(scaling="none").use_capacity(
        capacity, np.eye(len(capacity.criteria))
    )


def named(ranker, values):
    return pd.DataFrame([values], columns=list(ranker.capacity_.criteria))


@pytest.mark.parametrize("seed", range(8))
def test_the_gap_is_split_as_by_enumerating_all_orders(seed):
    rng = np.random.default_rng(seed)
    capacity = random_capacity(rng, 4, 1 + seed % 4)
    a, b = rng.integers(0, 4, (2, 4)) / 3 if seed > 3 else rng.random((2, 4))
    expected = np.zeros(4)
    for order in permutations(range(4)):
        mixed = b.copy()
        for i in order:
            before, mixed[i] = capacity.integral(mixed), a[i]
            expected[i] += (capacity.integral(mixed) - before) / 24
    ranker = given(capacity)
    shares = explain_gap(ranker, named(ranker, a), named(ranker, b).iloc[0])
    np.testing.assert_allclose(shares, expected, atol=1e-12)
    assert (shares * np.sign(a - b) >= -1e-12).all()


@pytest.mark.parametrize(
    ("mobius", "a", "b", "words"),
    [
        ((0.2, 0.2, 0.6), [0.5, 0.5], [1, 0.2], "you need both 'x' and 'y', and 'A' is the more"),
        ((0.8, 0.8, -0.6), [0, 0.9], [0.5, 0.5], "either 'x' or 'y' will do, and 'A' stands out"),
        ((0.5, 0.5, 0), [0.9, 0.4], [0.5, 0.5], "although it is behind on 'y' (0.4 against 0.5)."),
        ((0.5, 0.5, 0), [0.9, 0.5], [0.5, 0.5], "nothing that counts speaks for 'B'"),
        ((0.5, 0.5, 0), [0.4, 0.6], [0.5, 0.5], "have the same score"),
    ],
)
def test_the_sentence_names_an_interaction_only_where_it_decides(mobius, a, b, words):
    ranker = given(Capacity.from_mobius(dict(zip(["x", "y", ("x", "y")], mobius, strict=True))))
    sentence = gap_finding(fitted_model(ranker), {"B": named(ranker, b), "A": named(ranker, a)})
    assert words in sentence
    assert ("interaction" in sentence) == bool(mobius[2])


@pytest.mark.parametrize("scaling", ["minmax", "learned"])
@pytest.mark.parametrize("has_rival", [False, True])
def test_what_it_takes_is_enough_and_a_step_less_is_not(scaling, has_rival):
    X, y = mixed_options(0)
    ranker = ChoquetRanker.classic(
        scaling=scaling, C=1e3, directions={"price": "cost", "days": "cost"}
    )
    ranker.fit(X, y)
    rival, seen = X.iloc[[np.argsort(ranker.decision_function(X))[50]]], set()
    levels, grades = list(X["service"].cat.categories), list(ranker.classes_)

    def reaches(row, name, value):
        changed = row.assign(**{name: value})
        if has_rival:
            return ranker.decision_function(changed)[0] > ranker.decision_function(rival)[0]
        return grades.index(ranker.predict(changed)[0]) > grades.index(ranker.predict(row)[0])

    for row in (X.iloc[[i]] for i in range(14)):
        needs = what_it_takes(ranker, row, rival if has_rival else None)
        for name, (now, needed, score) in needs.iterrows():
            best = {"price": 0, "days": 0, "quality": 1e3, "service": "high"}[name]
            seen.add(np.isnan(score))
            assert reaches(row, name, best if np.isnan(score) else needed) != np.isnan(score)
            if not np.isnan(score) and needed != now:
                step = {"price": 1, "days": 1, "quality": -0.01}.get(name)
                less = needed + step if step else levels[levels.index(needed) - 1]
                assert not reaches(row, name, less)
                assert name != "days" or needed == int(needed)
    assert seen == {False, True}


def test_an_option_without_a_score_is_refused():
    X, y = graded_options(0)
    with pytest.raises(InputError, match="lacks 'c1'"):
        what_it_takes(
            ChoquetRanker.classic(C=10, missing="drop").fit(X, y), X.iloc[[0]].assign(c1=np.nan)
        )


def test_a_pairs_surface_is_the_mean_over_the_other_criteria():
    rng = np.random.default_rng(0)
    capacity, rows = random_capacity(rng, 4, 4), rng.random((100_000, 4))
    surface = pair_surface(capacity, "c2", "c0", np.array([0, 0.3, 1]))
    rows[:, 2], rows[:, 0] = 0.3, 1
    assert surface[2, 1] == pytest.approx(capacity.integral(rows).mean(), abs=2e-3)
    corners = surface[0, 0] + surface[2, 2] - surface[0, 2] - surface[2, 0]
    assert corners == pytest.approx(capacity.interaction(["c0", "c2"]))


def test_near_duplicates_are_told_of_and_independent_criteria_are_not():
    X, y = graded_options(0, rows=200)
    assert not entangled_pairs(X.to_numpy())
    X["twin"] = 50 * X["c1"] + np.random.default_rng(1).normal(0, 1, 200)
    (message,) = entanglement_warnings(fitted_model(ChoquetRanker.classic(C=10).fit(X, y)), X)
    assert "Near-duplicates: 'c1' with 'twin'" in message
