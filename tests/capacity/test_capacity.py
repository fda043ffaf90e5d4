import json
from itertools import combinations
from math import factorial

import numpy as np
import pandas as pd
import pytest

from capacitas import Capacity, InputError
from capacitas.capacity.capacity import terms_of
from tests.helpers import FIXTURES, all_monotonicity_rows, random_capacity, sets_up_to

KAPPALAB = json.loads((FIXTURES / "capacities.json").read_text())["capacities"]


def by_set(entries):
    return {tuple(map(str, entry["subset"])): entry["value"] for entry in entries}


@pytest.mark.parametrize("case", KAPPALAB, ids=lambda case: case["name"])
@pytest.mark.parametrize("form", ["mobius", "capacity"])
def test_agrees_with_kappalab(case, form):
    build = Capacity.from_mobius if form == "mobius" else Capacity.from_set_function
    capacity = build(by_set(case[form]))

    def same(ours, theirs):
        np.testing.assert_allclose(ours, np.array(theirs, dtype=float), rtol=0, atol=1e-12)

    assert list(capacity.set_function()) == list(by_set(case["capacity"]))
    same(list(capacity.set_function().values()), list(by_set(case["capacity"]).values()))
    same(list(capacity.mobius().values()), list(by_set(case["mobius"]).values())[1:])
    same(capacity.interactions(), case["interaction"])
    for index in ("shapley", "orness", "veto", "favour", "entropy", "variance"):
        same(getattr(capacity, index)(), case[index])
    same(
        capacity.integral([c["x"] for c in case["choquet"]]), [c["value"] for c in case["choquet"]]
    )


def derivative(capacity, members, base):
    parts = (p for size in range(len(members) + 1) for p in combinations(members, size))
    return sum((-1) ** (len(members) - len(p)) * capacity.weight([*base, *p]) for p in parts)


@pytest.mark.parametrize("size", [1, 2, 3, 4])
def test_indices_equal_their_definitions_on_the_set_function(size):
    capacity = random_capacity(np.random.default_rng(size), 5, 4)
    members, others = capacity.criteria[:size], capacity.criteria[size:]
    bases = [base for s in range(len(others) + 1) for base in combinations(others, s)]
    changes = [derivative(capacity, members, base) for base in bases]
    chances = [
        factorial(len(others) - len(b)) * factorial(len(b)) / factorial(len(others) + 1)
        for b in bases
    ]
    assert capacity.interaction(members) == pytest.approx(np.dot(chances, changes), abs=1e-12)
    if size == 1:
        assert capacity.banzhaf().iloc[0] == pytest.approx(np.mean(changes), abs=1e-12)


def test_integral_equals_the_sum_over_sorted_values_and_splits_exactly():
    rng = np.random.default_rng(0)
    capacity, rows = random_capacity(rng, 5, 3), rng.random((20, 5))
    for row, score in zip(rows, capacity.integral(rows), strict=True):
        order = np.argsort(row)
        weights = [capacity.weight([capacity.criteria[j] for j in order[i:]]) for i in range(5)]
        assert score == pytest.approx(np.diff(row[order], prepend=0) @ weights)
    np.testing.assert_allclose(capacity.contributions(rows).sum(axis=1), capacity.integral(rows))


@pytest.mark.parametrize("k", [2, 3, 4])
def test_monotonicity_check_equals_enumeration(k):
    rng, sets, verdicts = np.random.default_rng(k), sets_up_to(4, k), set()
    for _ in range(100):
        values = np.array([rng.random() + 0.5 if len(s) == 1 else rng.normal(0, 0.4) for s in sets])
        capacity = Capacity.from_mobius(dict(zip(sets, values, strict=True)), check=False)
        monotone = (all_monotonicity_rows(4, k) @ values >= 0).all()
        assert capacity.is_monotone() == monotone
        verdicts.add(monotone)
    assert verdicts == {True, False}


def test_a_hundred_criteria_need_no_full_table():
    names = [f"c{i}" for i in range(100)]
    mobius = dict.fromkeys(names, 0.009) | {("c1", "c2"): -0.005, ("c3", "c50", "c99"): 0.105}
    capacity = Capacity.from_mobius(mobius)
    assert capacity.k == 3
    assert capacity.shapley()["c99"] == pytest.approx(0.044)
    assert capacity.integral(np.full(100, 0.4)) == pytest.approx(0.4)
    assert 0 < capacity.variance() < capacity.entropy() < 1
    with pytest.raises(InputError, match="mobius"):
        capacity.set_function()


def test_frames_are_matched_by_name():
    capacity = Capacity.from_mobius({("a",): 0.7, ("b",): 0.1, ("a", "b"): 0.2})
    assert capacity.integral(pd.DataFrame({"b": [0.0], "x": ["?"], "a": [1.0]})) == [0.7]


@pytest.mark.parametrize(
    ("mobius", "message"),
    [
        ({"a": 0.5, "b": 0.4}, "weigh 0.9"),
        ({"a": 0.2, "b": 1.2, ("a", "b"): -0.4}, "adding 'a' to 'b' lowers the weight by 0.2"),
        ({"a": 1, ("a", "b"): 0, ("b", "a"): 0}, "twice"),
        ({"a": np.nan}, "Give a number"),
        ({(): 0.5, "a": 0.5}, "empty set"),
        ({}, "at least one"),
    ],
)
def test_what_is_no_capacity_is_refused(mobius, message):
    with pytest.raises(InputError, match=message):
        Capacity.from_mobius(mobius)


def test_equal_capacities_are_equal_and_cannot_be_changed():
    terms = {("a",): 0.5, ("b",): 0.5}
    capacity, padded = Capacity.from_mobius(terms), Capacity.from_mobius(terms | {("a", "b"): 0})
    assert (capacity, hash(capacity)) == (padded, hash(padded))
    assert capacity != Capacity.from_mobius({("a",): 0.4, ("b",): 0.6})
    assert capacity != Capacity.from_mobius(terms, ["b", "a"])  # They read an array differently.
    with pytest.raises(ValueError, match="read-only"):
        terms_of(capacity)[1][0] = 1
