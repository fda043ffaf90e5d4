import numpy as np
import pandas as pd
import pytest

from capacitas import InputError, c_index
from capacitas._util.folds import random_halves, stratified_folds
from capacitas.choquet.data.metrics import ranks, row_concordance
from tests.helpers import all_pairs


@pytest.mark.parametrize("grades", [2, 5, 13, 200])
@pytest.mark.parametrize("seed", range(3))
def test_c_index_equals_a_count_over_all_pairs(grades, seed):
    rng = np.random.default_rng(seed)
    y, scores = rng.integers(grades, size=150), rng.integers(20, size=150) / 7
    better, worse = all_pairs(y)
    right, tied = np.mean(scores[better] > scores[worse]), np.mean(scores[better] == scores[worse])
    assert c_index(y, scores) == pytest.approx(right + tied / 2)
    assert c_index(y, scores, ties="strict") == pytest.approx(right)


def test_rounding_noise_is_a_tie():
    assert c_index([0, 1], [0.3, 0.1 + 0.2]) == 0.5
    assert ranks(np.array([0.3, 0.9, 0.1 + 0.2, np.nan, 0.1])).tolist()[:3] == [2, 1, 2]


def test_text_grades_follow_their_order_not_the_alphabet():
    assert c_index(["poor", "fair", "good"], [1, 2, 3]) == 1
    assert c_index(pd.Categorical(["z", "q"], ["z", "q"], ordered=True), [1, 2]) == 1


@pytest.mark.parametrize(
    ("y", "scores", "message"),
    [
        ([1, 1], [1, 2], "two grades"),
        ([1, 2], [1], "2 grades but 1 scores"),
        ([1, 2], [1, np.nan], "missing"),
        (["red", "blue"], [1, 2], "order of the grades"),
    ],
)
def test_c_index_refuses_what_it_cannot_measure(y, scores, message):
    with pytest.raises(InputError, match=message):
        c_index(y, scores)


@pytest.mark.parametrize(
    ("grades", "count"),
    [([0] * 50 + [1] * 50, 5), ([0] * 50 + [1] * 2, 2), (range(7), 3), ([0, 0, 1], 0)],
)
def test_folds_shrink_to_fit_and_test_every_row_once(grades, count):
    grades = np.array(grades)
    folds = stratified_folds(grades, 5, 0)
    assert len(folds) == count
    tested = sorted(row for fold in folds for row in fold.test)
    assert tested == list(range(len(grades) if count else 0))
    assert all(set(fold.train).isdisjoint(fold.test) for fold in folds)


@pytest.mark.parametrize("split", [stratified_folds, random_halves])
def test_no_split_divides_a_group(split):
    rng = np.random.default_rng(0)
    grades, groups = rng.integers(3, size=100), rng.integers(12, size=100)
    folds = split(grades, 4, 0, groups)
    assert len(folds) == 4
    assert all(set(groups[fold.train]).isdisjoint(groups[fold.test]) for fold in folds)
    assert split(grades, 4, 0, groups * 0) == []


def test_each_rows_share_of_the_c_index():
    rng = np.random.default_rng(0)
    y, scores = rng.integers(4, size=60), rng.integers(9, size=60) / 3
    net = (np.sign(y[:, None] - y) * np.sign(scores[:, None] - scores)).sum(axis=1)
    shares = row_concordance(y, scores)
    np.testing.assert_allclose(shares, net / (4 * len(all_pairs(y)[0])))
    assert shares.sum() + 0.5 == pytest.approx(c_index(y, scores))
