"""Each sentence about a capacity, on the capacities for which a simpler one would be false."""

from itertools import combinations

import pandas as pd
import pytest

from capacitas import Capacity
from capacitas.choquet.intervals import Shortfall
from capacitas.study.capacities import (
    importance_finding,
    interaction_finding,
    intervals_finding,
    signs_finding,
    surface_finding,
)

of = Capacity.from_mobius
MEDIAN = of({("a", "b"): 1, ("a", "c"): 1, ("b", "c"): 1, ("a", "b", "c"): -2})


def two(a, b, both):
    return of({("a",): a, ("b",): b, ("a", "b"): both})


def importances(**rows):
    return pd.DataFrame(rows, index=["shapley", "low", "high"]).T


def signs(sure, pairs, low=0.01):
    are_sure = pd.Series([i < sure for i in range(pairs)], dtype=bool)
    return are_sure.to_frame("sure").assign(interaction=0.3, low=low, high=0.6)


def test_tied_importances_are_not_read_as_a_sum():
    assert importance_finding(of({"a": 0.4, "b": 0.4, "c": 0.2})) == (
        "'a' and 'b' matter most (about 40% each), and 'c' least (20%)."
    )
    assert importance_finding(of({"a": 0.502, "b": 0.498})) == "All criteria matter about equally."


def test_many_small_importances_are_not_all_equal():
    weights = {"top": 0.012, "last": 0.003} | {f"x{i}": 0.00985 for i in range(100)}
    assert importance_finding(of(weights)) == "'top' matters most (1.2%), and 'last' least (0.3%)."


def test_one_criterion_has_no_rivals_and_no_pairs():
    assert "no other to interact with" in interaction_finding(of({"a": 1}))
    assert intervals_finding(importances(a=(1, 1, 1))) == "It has all the weight in every refit."
    assert signs_finding(signs(0, 0)) == ""


def test_weak_pairs_need_not_make_a_weighted_mean():
    assert "close to a weighted mean" in interaction_finding(two(0.5, 0.49, 0.01))
    assert interaction_finding(MEDIAN) == "No pair of criteria interacts much, but larger sets do."
    minima = of(dict.fromkeys(combinations("abcdefghijklmnop", 2), 1 / 120))
    assert interaction_finding(minima) == "No pair of criteria interacts much."


def test_no_pair_is_above_all_among_equals():
    assert interaction_finding(of({("a", "b", "c"): 1})) == (
        "You need both 'a' and 'b' (+0.50), and likewise for 2 other pairs."
    )


@pytest.mark.parametrize(
    ("capacity", "words", "contours"),
    [
        (two(0.2, 0.2, 0.6), "need both 'a' and 'b'", "improve the weaker"),
        (two(0.8, 0.8, -0.6), "'a' or 'b' will do", "the stronger of the two counts most"),
        (two(0.49, 0.49, 0.02), "complement each other a little", "slightly"),
        (two(0.7, 0, 0.3), "need both", "more where the other is high, and 'a' matters more"),
        (two(0.3, 1, -0.3), "partly replace", "less where the other is high, and 'b' matters more"),
    ],
)
def test_a_pair_is_described_by_its_strength_beside_its_importances(capacity, words, contours):
    assert words in interaction_finding(capacity)
    assert words in surface_finding(capacity, "a", "b")
    assert contours in surface_finding(capacity, "a", "b")


@pytest.mark.parametrize(
    ("capacity", "ending"),
    [
        (two(0.5, 0.5, 0), "what one adds hardly depends on the other."),
        (two(1, 0, 0), "'b' has next to no weight."),
        (MEDIAN, "but they do together with other criteria."),
        (of({("a", "b"): 0.014, ("c",): 0.986}), "as neither has much weight."),
    ],
)
def test_why_a_pair_hardly_interacts(capacity, ending):
    assert surface_finding(capacity, "a", "b").endswith(ending)


def test_a_leader_is_clear_only_of_intervals_below_its_own():
    clear = importances(a=(0.3, 0.2, 0.4), b=(0.7, 0.6, 0.8))
    assert intervals_finding(clear).endswith("'b' lies between 60% and 80%, clear of the rest.")
    tied = importances(a=(0.5, 0.5, 0.5), b=(0.5 - 1e-16,) * 3)
    assert intervals_finding(tied).endswith("'a' lies at 50%, overlapping with 'b'.")


@pytest.mark.parametrize(
    ("sure", "pairs", "words"),
    [
        (0, 3, "their intervals hold 0"),
        (1, 1, "The pair's sign is sure."),
        (2, 3, "2 of 3 pairs; the other is faded."),
        (2, 45, "2 of 45 pairs, which chance alone could give; the others are faded."),
    ],
)
def test_sure_signs_are_counted(sure, pairs, words):
    assert words in signs_finding(signs(sure, pairs))


def test_too_few_rows_cannot_tell():
    rows, group = Shortfall(12, "row", 80), Shortfall(1, "group", 20)
    assert signs_finding(signs(0, 6), rows) == (
        "All cells are faded: 12 rows are too few to tell which criteria interact, and about 80 "
        "would help."
    )
    assert "your knowledge sets are sure: 1 group is too few" in signs_finding(signs(1, 6), group)
    clear = importances(a=(0.3, 0.2, 0.4), b=(0.7, 0.6, 0.8))
    assert "too few to tell what matters most" in intervals_finding(clear, rows)


def test_one_pair_far_from_0_is_not_put_down_to_chance():
    assert "chance alone" in signs_finding(signs(1, 21, low=0.05))
    assert "chance alone" not in signs_finding(signs(1, 21, low=0.2))


def test_no_interaction_is_claimed_of_a_doubted_criterion():
    capacity = of({"a": 0.2, "b": 0.1, "c": 0.1, ("a", "b"): 0.4, ("a", "c"): 0.2})
    assert interaction_finding(capacity, doubted=["b"]).endswith("both 'a' and 'c' (+0.20).")
    assert interaction_finding(capacity, doubted=["a"]).startswith("No pair of criteria is sure")
