import html

import numpy as np
import pandas as pd
import pytest
from plotly.colors import hex_to_rgb, sample_colorscale

from capacitas import Capacity
from capacitas._util.wording import listed
from capacitas.choquet.shapes.certainty import exact_pairs
from capacitas.study.figures.capacity import capacity_overview, interaction_heatmap, shapley_bars
from capacitas.study.figures.style import PHONE_WIDTH, distinctly_shortened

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
    assert "<br>" in title and title.replace("<br>", " ") == f"<b>1</b>  {group}"
    assert "<b>1</b>" in [note.text for note in layout.annotations]


def test_each_bar_has_its_own_criterions_length_and_label():
    on_rows = pd.Series({"<b>a</b>": 0.5, "b": 0.2, "c": 0.3})
    figure = shapley_bars(CAPACITY, on_rows=on_rows)
    for bars, values in zip(figure.data, (CAPACITY.shapley(), on_rows), strict=True):
        for place, length, label, name in zip(
            bars.y, bars.x, bars.text, bars.customdata, strict=True
        ):
            assert figure.layout.yaxis.ticktext[round(place)] == name
            assert (length, label) == (values[html.unescape(name)], f"{length:.0%}")


def test_a_short_group_name_stands_over_its_frame():
    layout = interaction_heatmap(CAPACITY, {"b": "Running costs", "c": "Running costs"}).layout
    assert [note.text for note in layout.annotations] == ["<b>Running<br>costs</b>"]


@pytest.mark.parametrize("count", range(2, 7))
@pytest.mark.parametrize("name", ["Satisfaction with part {} of the order", "debt_to_income_of_{}"])
def test_a_few_criteria_fit_a_phone_with_their_names_whole(count, name):
    names = [name.format(i) for i in range(count)]
    capacity = Capacity.from_mobius(dict.fromkeys(names, 1 / count))
    for figure in (interaction_heatmap(capacity), capacity_overview(capacity)):
        assert figure.layout.meta["least_width"] <= PHONE_WIDTH
        assert "…" not in "".join(figure.layout.yaxis.ticktext)


def test_in_grey_the_stronger_cell_is_darker_and_each_verdict_and_sign_shows():
    singles = {"a": 0.1, "b": 0.2, "c": 0.4, "d": 0.3}
    capacity = Capacity.from_mobius(singles | {("a", "b"): 0.3, ("c", "d"): -0.3})
    figure = interaction_heatmap(capacity, pairs=exact_pairs(capacity), for_print=True)
    clear = figure.data[1]
    assert (clear.text[0][1], clear.text[2][3]) == ("<b>+0.30</b>", "<b>-0.30</b>")
    scale = [[at, f"rgb{hex_to_rgb(colour)}"] for at, colour in clear.colorscale]
    greys = [rgb[0] for rgb in sample_colorscale(scale, np.linspace(0, 1, 9), colortype="tuple")]
    assert greys == pytest.approx(greys[::-1]) and (np.diff(greys[:5]) > 0).all()
    luminance = ((min(greys) + 0.055) / 1.055) ** 2.4
    assert clear.textfont.color == "black" and (luminance + 0.05) / 0.05 > 4.5  # WCAG's contrast.
    looks = {bar.name: bar.marker for bar in figure.select_traces({"type": "bar"})}
    assert looks["clear"].line.width > 2 * looks["small"].line.width
    assert [bool(look.pattern.shape) for look in looks.values()] == [False, False, True]


def test_names_that_differ_only_in_the_middle_stay_apart():
    name = "Northern Regional Procurement Office, lot {:04}, framework agreement for supplies"
    names = [name.format(i) for i in range(2_000)]
    short = distinctly_shortened(names, 40)
    assert len(set(short)) == 2_000 and max(map(len, short)) <= 40
    assert "lot 0000" in listed(names[:2]) and "lot 0001" in listed(names[:2])
