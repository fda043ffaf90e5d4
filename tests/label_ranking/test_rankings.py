import numpy as np
import pytest
from scipy.stats import kendalltau, spearmanr

from capacitas import DataWarning, InputError
from capacitas import label_ranking as lr
from capacitas.label_ranking.extensions import nearest_extensions
from capacitas.label_ranking.kemeny import kemeny_positions
from capacitas.label_ranking.preferences import Preferences
from tests.helpers import all_rankings

NAN = np.nan


def test_the_worked_example_of_the_talk():
    metrics = ("kendall", "spearman", "footrule", "hamming")
    distances = [lr.distance([1, 2, 3, 4], [1, 4, 2, 3], metric) for metric in metrics]
    assert distances == pytest.approx([2, 6**0.5, 4, 3])


def test_positions_and_orderings_are_not_mixed_up():
    assert lr.orderings_from_positions([[2, 3, 1], [NAN, 2, 1]]) == [[2, 0, 1], [2, 1]]
    np.testing.assert_array_equal(
        lr.positions_from_orderings([[2, 0, 1], [2, 1]]), [[2, 3, 1], [NAN, 2, 1]]
    )
    assert lr.distance([2, 3, 1], [1, 3, 2]) == 1  # As orderings they would be 3 apart.


def test_tau_and_rho_agree_with_scipy():
    a, b = np.random.default_rng(0).random((2, 30, 6)).argsort() + 1
    assert lr.kendall_tau(a, b) == pytest.approx(
        np.mean([kendalltau(*p)[0] for p in zip(a, b, strict=True)])
    )
    assert lr.spearman_rho(a, b) == pytest.approx(
        np.mean([spearmanr(*p)[0] for p in zip(a, b, strict=True)])
    )


def test_tau_counts_only_the_pairs_that_the_truth_orders():
    truth = [[1, NAN, 2], [1, 1, 3], [NAN, NAN, 1]]
    assert lr.kendall_tau(truth, [[2, 1, 3], [3, 1, 2], [1, 2, 3]]) == 0.5


@pytest.mark.parametrize("n", [2, 3, 5, 6])
def test_kemeny_equals_enumeration_and_local_search_beats_borda(n):
    support, rankings = np.random.default_rng(n).random((40, n, n)), all_rankings(n)

    def value(positions):
        return (support * (positions[:, :, None] < positions[:, None, :])).sum(axis=(1, 2))

    best = np.max([value(np.tile(ranking, (40, 1))) for ranking in rankings], axis=0)
    np.testing.assert_allclose(value(kemeny_positions(support, exact_up_to=n)), best)
    borda = (support.sum(axis=1) - support.sum(axis=2)).argsort().argsort() + 1
    searched = value(kemeny_positions(support, exact_up_to=0))
    assert (searched >= value(borda) - 1e-12).all()
    assert np.isclose(searched, best).mean() > 0.8


def test_local_search_makes_the_best_move_until_none_gains():
    supports = np.random.default_rng(0).random((6, 12, 12))
    for support, found in zip(supports, kemeny_positions(supports, exact_up_to=0), strict=True):
        order, last = np.argsort(support.sum(axis=0) - support.sum(axis=1)), None
        while not np.array_equal(order, last):
            moves = [
                np.insert(np.delete(order, i), j, order[i]) for i in range(12) for j in range(12)
            ]
            values = [np.triu(support[np.ix_(move, move)], 1).sum() for move in moves]
            order, last = moves[np.argmax(values)], order
        np.testing.assert_array_equal(np.argsort(found), order)


@pytest.mark.parametrize("unranked", ["unseen", "lower"])
def test_the_most_probable_extension_equals_enumeration(unranked):
    rng, rankings = np.random.default_rng(0), all_rankings(5)
    positions = np.where(rng.random((150, 5)) < 0.4, NAN, rng.integers(1, 9, (150, 5)))
    wins, centres = Preferences.from_positions(positions, unranked).wins, rng.choice(rankings, 150)
    for stated, centre, full in zip(wins, centres, nearest_extensions(wins, centres), strict=True):
        fits = ~(stated & (rankings[:, :, None] > rankings[:, None, :])).any(axis=(1, 2))
        assert full.tolist() in rankings[fits].tolist()
        assert lr.distance(full, centre) == lr.distance(rankings[fits], centre).min()


def test_statements_imply_their_closure_and_cycles_stay_as_stated():
    with pytest.warns(DataWarning, match="row 2") as caught:
        stated = Preferences.from_statements(["A>B>C", [("C", "A")], "A>B, B>C, C>A", None])
    assert "cycle" in [warning.message.code for warning in caught]
    assert stated.labels == ("A", "B", "C")
    assert stated.wins.sum(axis=(1, 2)).tolist() == [3, 1, 3, 0]
    assert stated.sequential.tolist() == [True, True, False, True]


@pytest.mark.parametrize(
    ("positions", "message"),
    [
        ([[0, 1, 2]], "start at 1"),
        ([[1]], "two labels"),
        ([["a", "b"]], "numbers"),
        ([range(1, 102)], "limit"),
    ],
)
def test_what_are_no_positions_is_refused(positions, message):
    with pytest.raises(InputError, match=message):
        Preferences.from_positions(positions)
