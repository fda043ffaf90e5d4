import numpy as np
import pandas as pd
import pytest

from capacitas.study.profiles import profile


def test_bars_are_a_histogram():
    cells = pd.Series(np.random.default_rng(0).lognormal(size=500))
    spread = profile(cells, (), None)
    assert spread.bars == pytest.approx(np.histogram(cells, 16)[0] / 500)


def test_whole_steps_have_a_bar_each_and_a_far_value_stands_apart():
    assert profile(pd.Series([1, 2, 2, 5, None]), (), None).bars == [0.25, 0.5, 0, 0, 0.25]
    spread = profile(pd.Series([1, 2, 3, -999]), (), None)
    assert (spread.bars, spread.ends) == ([0.25, *[0] * 14, 0.75], ("-999", "3"))


def test_levels_go_in_their_order_and_categories_by_count():
    cells, merit = pd.Series(["b", "a", "a", "c"] * 10), np.array([3.0, 1, 1, 2] * 10)
    ordered, plain = profile(cells, ("c", "b", "a"), merit), profile(cells, (), merit)
    assert (ordered.bars, ordered.ends) == ([0.25, 0.25, 0.5], ("c", "a"))
    assert [grade for _, grade in ordered.trend] == pytest.approx([0.625, 0.875, 0.25])
    assert (plain.bars[0], plain.ends[0], plain.is_ordered) == (0.5, "a", False)


def test_the_trend_shows_a_rise_a_hump_and_nothing():
    x, noise = np.random.default_rng(0).random((2, 2000))
    rise, hump, flat = (
        np.array(profile(pd.Series(x), (), merit).trend)[:, 1]
        for merit in (x, -abs(x - 0.5), noise)
    )
    assert (np.diff(rise) > 0).all() and hump.argmax() in (3, 4) and np.ptp(flat) < 0.1


@pytest.mark.parametrize("cells", [[None, None], [np.inf, np.nan], ["Ada", "Bo", "Cy"]])
def test_nothing_is_drawn_for_an_empty_column_or_names(cells):
    assert profile(pd.Series(cells), (), None) is None


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("cells", [[7], [7, 7], [0, 1e-300, 1e100], [1, np.inf], [True, False]])
def test_odd_columns_are_drawn(cells):
    assert sum(profile(pd.Series(cells), (), np.full(len(cells), np.nan)).bars) == 1
