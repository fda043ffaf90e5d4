"""A capacity's sections, with what a page adds: a click on a pair, and two fits side by side."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace

import streamlit as st

from capacitas import Capacity
from capacitas.study import capacity_sections
from capacitas.study.figures.capacity import strongest_interaction
from capacitas.study.section import Section
from pages.components import section_view, text


def show(
    capacity: Capacity,
    sections: Sequence[Section],
    ticks: Callable[[str], Mapping[float, str]] = lambda name: {0: "worst", 1: "best"},
    *,
    for_print: bool = False,
) -> None:
    """Bars and heatmap are side by side if they fit. ``ticks`` gives a criterion's own values."""
    few = len(capacity.criteria) <= 7 and max(map(len, capacity.criteria)) <= 18
    clicked: list[list[int]] = st.session_state.setdefault("clicked_cell", [])
    hint = "Click a cell to see how that pair works together in the model."
    hinted = [
        replace(s, note=f"{s.note} {hint}") if s.name == "interactions" and s.draw else s
        for s in sections
    ]
    section_view.show_all(
        hinted,
        ("importance", "interactions") if few else (),
        for_print=for_print,
        clicks={"interactions": clicked.append},
    )
    if clicked:
        axes = {capacity.criteria[i]: ticks(capacity.criteria[i]) for i in clicked.pop()}
        pair = capacity_sections.surface(capacity, axes, for_print=for_print)
        st.dialog(pair.title, width="medium")(section_view.show)(
            pair, for_print=for_print, is_titled=False
        )


def side_by_side(
    fits: Mapping[str, Capacity], groups: Mapping[str, str], *, for_print: bool
) -> None:
    """Two titled capacities on the same scales."""
    most = max(capacity.shapley().max() for capacity in fits.values())
    reach = strongest_interaction(*fits.values())
    rows = [st.columns(2, gap="large") for _ in range(3)]
    for i, (title, capacity) in enumerate(fits.items()):
        rows[0][i].caption(text.literal(title))
        sections = (
            capacity_sections.interactions(capacity, groups, reach=reach, for_print=for_print),
            capacity_sections.importance(capacity, most=most, for_print=for_print),
        )
        for row, section in zip(rows[1:], sections, strict=True):
            with row[i]:
                name = f"earlier_{section.name}" if i else section.name
                section_view.show(replace(section, name=name), for_print=for_print)
