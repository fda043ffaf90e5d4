"""Each sentence about a capacity, on the capacities for which a simpler one would be false."""

from itertools import combinations

import pandas as pd
import pytest

from capacitas import Capacity
from capacitas.choquet.analysis.intervals import Shortfall
from capacitas.study.capacities import (
    importance_finding,
    interaction_finding,
    intervals_finding,
    surface_finding,
)
from capacitas.study.pairs import verdicts_finding

of = Capacity.from_mobius
MEDIAN = of({("a", "b"): 1, ("a", "c"): 1, ("b", "c"): 1, ("a", "b", "c"): -2})


def two(a, b, both):
    return of({("a",): a, ("b",): b, ("a", "b"): both})


def importances(**rows):
    return pd.DataFrame(rows, index=["shapley", "low", "high"]).T


def pairs(*verdicts):
    table = pd.DataFrame({"verdict": verdicts, "first": "a", "estimate": 0.3, "needed": 400})
    own = 0.3 * (table["verdict"] == "clear")
    return table.assign(second=[f"x{i}" for i in table.index], own=own)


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
    assert verdicts_finding(pairs()) == ""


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
    ("verdicts", "words"),
    [
        (["clear"], "The one pair is clear. The model uses 'a' with 'x0'."),
        (
            ["cannot tell"],
            "The one pair cannot be told: about 400 rows would tell. The model uses no",
        ),
        (["small"] * 3, "The 3 pairs are small. The model uses no pair"),
        (
            ["clear", "small", "small", "cannot tell", "cannot tell"],
            "Of 5 pairs, 1 is clear, 2 are small and 2 cannot be told: about 400 rows would settle",
        ),
        (["clear"] * 4, "The model uses all of them."),
    ],
)
def test_verdicts_are_counted(verdicts, words):
    assert words in verdicts_finding(pairs(*verdicts))


def test_only_a_clear_pair_is_named_even_if_the_model_leaves_it_out():
    mean = of({"a": 0.5, "x0": 0.5})
    assert "you need both 'a' and 'x0' (+0.30)" in interaction_finding(mean, pairs("clear"))
    used = of({"a": 0.3, "x0": 0.3, ("a", "x0"): 0.4})
    assert "No pair of criteria is shown" in interaction_finding(used, pairs("cannot tell"))


def test_a_criterion_whose_effect_is_not_shown_is_not_said_to_matter():
    said = importance_finding(of({"a": 0.7, "b": 0.3}), None, {"a": "cannot tell", "b": "clear"})
    assert "matters" not in said and "The effect is clear for 'b'." in said


def test_too_few_rows_cannot_tell():
    clear = importances(a=(0.3, 0.2, 0.4), b=(0.7, 0.6, 0.8))
    assert "too few to tell what matters most" in intervals_finding(clear, Shortfall(12, "row", 80))


def test_no_interaction_is_claimed_of_a_doubted_criterion():
    capacity = of({"a": 0.2, "b": 0.1, "c": 0.1, ("a", "b"): 0.4, ("a", "c"): 0.2})
    assert interaction_finding(capacity, doubted=["b"]).endswith("both 'a' and 'c' (+0.20).")
    assert interaction_finding(capacity, doubted=["a"]).startswith("No pair of criteria is shown")
