import html

import numpy as np
import pandas as pd
import pytest

from capacitas import Capacity
from capacitas.choquet.certainty import exact_pairs
from capacitas.study.figures.capacity import interaction_heatmap, shapley_bars

CAPACITY = Capacity.from_mobius({"<b>a</b>": 0.1, "b": 0.4, "c": 0.2, ("<b>a</b>", "c"): 0.3})


def test_bars_are_sorted_and_names_stay_text():
    assert shapley_bars(CAPACITY).layout.yaxis.ticktext == ("b", "c", "&lt;b&gt;a&lt;/b&gt;")


def test_the_heatmap_is_centred_blank_on_the_diagonal_and_frames_groups():
    figure = interaction_heatmap(CAPACITY, {"<b>a</b>": "pair", "c": "pair"})
    heatmap = figure.data[0]
    assert figure.layout.xaxis.ticktext[1:] == ("c", "b")
    assert (heatmap.zmin, heatmap.zmax) == (-0.3, 0.3)
    assert np.isnan(np.diag(heatmap.z)).all()
    assert list(heatmap.text[0]) == ["", "0.30", "–"]
    assert [(shape.x0, shape.x1) for shape in figure.layout.shapes] == [(-0.5, 1.5)]


@pytest.mark.parametrize("sure", [[False, False, False], [False, True, False], [True] * 3])
def test_one_colour_key_stands_on_a_heatmap_that_has_values(sure):
    pairs = exact_pairs(CAPACITY).assign(verdict=np.where(sure, "clear", "cannot tell"))
    heatmaps = interaction_heatmap(CAPACITY, pairs=pairs).select_traces({"type": "heatmap"})
    drawn = [heatmap for heatmap in heatmaps if np.isfinite(heatmap.z).any()]
    assert sum(heatmap.showscale is not False for heatmap in drawn) == 1


def test_shortened_names_stay_distinct_and_long_group_names_are_wrapped():
    names = [f"Lenovo ThinkPad X1 Carbon Gen {n} with the larger battery" for n in (11, 12, 13)]
    group = "Everything that the purchasing committee calls total cost of ownership"
    capacity = Capacity.from_mobius(dict.fromkeys(names, 1 / 3))
    layout = interaction_heatmap(capacity, dict.fromkeys(names[:2], group)).layout
    assert len(set(layout.xaxis.ticktext)) == len(set(layout.yaxis.ticktext)) == 3
    (title,) = (note.text for note in layout.annotations if "Everything" in note.text)
    assert "<br>" in title and max(map(len, title.split("<br>"))) < len(group) / 2


def test_each_bar_has_its_own_criterions_length_and_label():
    on_rows = pd.Series({"<b>a</b>": 0.5, "b": 0.2, "c": 0.3})
    figure = shapley_bars(CAPACITY, on_rows=on_rows)
    for bars, values in zip(figure.data, (CAPACITY.shapley(), on_rows), strict=True):
        for place, length, label, name in zip(
            bars.y, bars.x, bars.text, bars.customdata, strict=True
        ):
            assert figure.layout.yaxis.ticktext[round(place)] == name
            assert (length, label) == (values[html.unescape(name)], f"{length:.0%}")
