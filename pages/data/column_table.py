"""The table of columns: a row of controls for each."""

from collections.abc import Callable
from functools import partial
from typing import Any

import streamlit as st

from capacitas._util.errors import InputError
from capacitas._util.wording import listed
from capacitas.study.contract import ColumnView
from capacitas.study.options.description import OptionDescription
from capacitas.study.options.study import OptionStudy
from capacitas.study.workspace import AnyStudy
from capacitas.tables.roles import contents_of
from capacitas.values.frames import holds_numbers
from pages.components import controls, text
from pages.components.state import workspace

_DIRECTIONS = {"benefit": "benefit: more is better", "cost": "cost: less is better"}
_SHAPES = {
    "learned": "learned from the data",
    **_DIRECTIONS,
    "peak": "peak: best in between",
    "free": "free: any curve",
}
_A_PAGE = 25


def column_table(study: AnyStudy) -> None:
    """Each column's role, level order and, for options, direction."""
    space, described = workspace(), study.described
    views, frame, page = (
        space.cached("columns", (described,), described.column_views),
        described.table.frame,
        0,
    )
    if len(views) > _A_PAGE:
        page = st.selectbox(
            "Columns to show",
            range(0, len(views), _A_PAGE),
            format_func=lambda i: f"{i + 1} to {min(i + _A_PAGE, len(views))} of {len(views)}",
            key=space.key("column_page"),
            width=220,
        )
    widths = {"Column": 3, "Role": 1.8, "Direction": 3, "Order of levels, from worst to best": 3.8}
    if not isinstance(study, OptionStudy):
        widths = {"Column": 3, "Role": 1.8, "Order of levels, from least to most": 3.8}
    with st.container(border=True, gap="xsmall", key="columns"):
        with st.container(key="column_titles"):
            for cell, title in zip(st.columns(list(widths.values())), widths, strict=True):
                cell.caption(title)
        for view in views[page : page + _A_PAGE]:
            contents = space.cached(
                f"contents_{view.name}", (space.edition,), partial(contents_of, frame[view.name])
            )
            _row(study, view, contents, list(widths.values()))
    ignored = {view.reason: [v.name for v in views if v.reason == view.reason] for view in views}
    if reasons := [f"{listed(names, most=4)} ({why})" for why, names in ignored.items() if why]:
        st.caption(text.literal(f"Ignored: {'; '.join(reasons)}."))


def _row(study: AnyStudy, view: ColumnView, contents: str, widths: list[float]) -> None:
    cells = st.columns(widths, vertical_alignment="center")
    faults = st.empty()

    def control(cell: Any, widget: Any, field: str, *options: Any, **look: Any) -> None:
        with cell:
            controls.edit(
                widget,
                text.literal(f"{field.capitalize()} of {view.name}"),
                *options,
                value=getattr(view, field),
                apply=lambda new: study.edit_column(view.name, **{field: new.strip() or None}),
                name=f"{type(study).__name__}_{field}_{view.name}",
                faults=faults,
                label_visibility="collapsed",
                **look,
            )

    cells[0].markdown(f"**{text.literal(view.name)}**&ensp;:gray[:small[{text.literal(contents)}]]")
    control(cells[1], st.selectbox, "role", study.described.roles_on_offer)
    is_number = holds_numbers(study.described.table.frame[view.name])
    placeholder = "by value" if is_number else "no order"
    if isinstance(study, OptionStudy):
        ways = _SHAPES if study.is_automatic and view.role == "criterion" else _DIRECTIONS
        if view.direction is not None:
            control(cells[2], st.selectbox, "direction", list(ways), format_func=ways.get)
        elif view.order or (view.order is not None and not is_number):
            with cells[2]:
                placeholder = _order_button(study, view) or placeholder
    if view.order is not None:
        control(cells[-1], st.text_input, "order", placeholder=placeholder)


def _order_button(study: OptionStudy, view: ColumnView) -> str | None:
    """Levels have no direction: this rewrites their order. Gives what holds while there is none."""
    described = study.described
    look: dict[str, Any] = {"type": "tertiary", "key": f"turn_{view.name}"}
    try:
        (column,) = (column for column in described.columns if column.name == view.name)
    except InputError:
        return None

    def take(change: Callable[[OptionDescription], OptionDescription]) -> None:
        if study.described.table is described.table:
            study.describe(change(study.described))

    if view.order:
        turn = partial(take, lambda now: now.reversed(view.name))
        st.button("Reverse the order", icon=":material/swap_horiz:", on_click=turn, **look)
        return None
    fix = partial(take, lambda now: now.with_column(view.name, levels=column.worst_to_best))
    st.button("Set an order", icon=":material/sort:", on_click=fix, **look)
    if column.is_unordered:
        return "none: each level is learned"
    return f"learned, up or down: {', '.join(column.levels or ())}"
