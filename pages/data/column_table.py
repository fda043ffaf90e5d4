"""The table of columns: for each, a glance at its values, and its controls."""

from collections.abc import Collection
from contextlib import suppress
from functools import partial
from typing import Any

import streamlit as st

from capacitas._util.arrays import Floats
from capacitas._util.errors import InputError
from capacitas.study.contract import ColumnView
from capacitas.study.options.columns import Column
from capacitas.study.options.study import OptionStudy
from capacitas.study.workspace import AnyStudy
from capacitas.values.ticks import ANSWERS, LIST, TICK_BOX, as_answers
from pages.components import controls, text
from pages.components.state import action, workspace
from pages.data import column_glance
from pages.data.level_order import level_order, order_label

_DIRECTIONS = {"benefit": "benefit: more is better", "cost": "cost: less is better"}
_SHAPES = {
    "learned": "learned from the data",
    **_DIRECTIONS,
    "peak": "peak: best in between",
    "free": "free: any curve",
}
_A_PAGE = 20
_WIDTHS = [6.2, 1.9, 3.2]


def column_table(study: AnyStudy, flagged: Collection[str | None] = ()) -> dict[str, Any]:
    """Gives, for each column that is shown, a container under its row.

    Where there are pages, one of them has just the ``flagged`` columns.
    """
    space, described = workspace(), study.described
    views = space.cached("columns", (described,), described.column_views)
    views = _page_of(views, [view for view in views if view.name in flagged])
    columns = _columns(study)
    grade = next((column for column in columns.values() if column.role == "grade"), None)
    table, merit = described.table, None
    if grade is not None:
        merit = space.cached("merit", (table, grade), partial(grade.merit, table.frame))
    st.html(column_glance.STYLE)
    below = {}
    with st.container(border=True, gap="xsmall", key="columns"):
        with st.container(key="column_titles"):
            glance, role, way = st.columns(_WIDTHS)
            glance.html(column_glance.titles(has_grades=grade is not None))
            role.caption("Role")
            way.caption("Direction, or order" if isinstance(study, OptionStudy) else "Order")
        for i, view in enumerate(views):
            with st.container(key=f"column_row_{i}", gap="xsmall"):
                cells = st.columns(_WIDTHS, vertical_alignment="center")
                below[view.name] = st.container(gap="xsmall")
                cells[0].html(_glance(study, view, columns.get(view.name), grade, merit))
                _controls(study, view, columns.get(view.name), cells[1:], below[view.name])
    return below


def _columns(study: AnyStudy) -> dict[str, Column]:
    """An options table's, unless a choice is at fault."""
    if isinstance(study, OptionStudy):
        with suppress(InputError):
            return {column.name: column for column in study.described.columns}
    return {}


def _page_of(views: list[ColumnView], flagged: list[ColumnView]) -> list[ColumnView]:
    if len(views) <= _A_PAGE:
        return views
    pages = {
        f"{i + 1} to {min(i + _A_PAGE, len(views))} of {len(views)}": views[i : i + _A_PAGE]
        for i in range(0, len(views), _A_PAGE)
    }
    pages |= {"Those with findings": flagged[:_A_PAGE]} if flagged else {}
    key = workspace().key("column_page")
    return pages[st.selectbox("Columns to show", list(pages), key=key, width=220)]


def _glance(
    study: AnyStudy,
    view: ColumnView,
    column: Column | None,
    grade: Column | None,
    merit: Floats | None,
) -> str:
    space, table = workspace(), study.described.table
    cells, levels = table.frame[view.name], view.order or ()
    if column is not None and not (levels or column.is_unordered):
        levels = column.worst_to_best
    if view.reason == TICK_BOX:
        cells, levels = as_answers(cells), tuple(ANSWERS.categories)
    elif view.reason == LIST:
        levels = ()
    elif view.role in ("name", "category", "set", "group", "person"):
        cells = space.cached(
            f"typed_{view.name}", (table,), lambda: table.as_typed(view.name).astype("str")
        )
        levels = ()
    codes = () if column is None else column.codes
    values, trend = space.cached(
        f"pictures_{view.name}",
        (table, levels, grade, cells.dtype.kind, codes),
        lambda: column_glance.pictures(cells.mask(cells.isin(codes)), levels, merit),
    )
    words = space.cached(
        f"about_{view.name}", (table, cells.dtype.kind), partial(column_glance.about, cells)
    )
    if view.reason:
        words += f" · {'left out: ' if view.role == 'ignored' else ''}{view.reason}"
    figures = [values] if grade is None else [values, "" if view.role == "grade" else trend]
    return column_glance.glance(view.name, words, figures, is_ignored=view.role == "ignored")


def _controls(
    study: AnyStudy, view: ColumnView, column: Column | None, cells: list[Any], faults: Any
) -> None:
    def choice(field: str, options: Any) -> None:
        controls.edit(
            st.selectbox,
            text.literal(f"{field.capitalize()} of {view.name}"),
            options,
            value=getattr(view, field),
            apply=lambda new: study.edit_column(view.name, **{field: new}),
            name=f"{type(study).__name__}_{field}_{view.name}",
            faults=faults,
            label_visibility="collapsed",
        )

    with cells[0]:
        choice("role", study.described.roles_on_offer)
    if view.direction is not None:
        learns = isinstance(study, OptionStudy) and study.method.learns_shapes
        with cells[1]:
            choice("direction", _SHAPES if learns and view.role == "criterion" else _DIRECTIONS)
    elif view.order is not None and (column is not None or not isinstance(study, OptionStudy)):
        with cells[1]:
            _order(study, view, column)


def _order(study: AnyStudy, view: ColumnView, column: Column | None) -> None:
    """Levels have one order and no direction. Without an order, this says what holds instead."""
    name, label = view.name, "no order"
    if view.order:
        label = order_label(view.order)
    elif column is not None:
        label = "each level is learned" if column.is_unordered else "learned, up or down"
    key = workspace().key(f"order_{name}")
    # Another label would be another popover, which starts closed.
    if not st.session_state.get(key) or f"{key}_label" not in st.session_state:
        st.session_state[f"{key}_label"] = label
    label = st.session_state[f"{key}_label"]
    popover = st.popover(text.literal(label), width="stretch", key=key, on_change="rerun")
    if not popover.open:
        return
    with popover:
        levels, of_options = study.described.levels_of(name), isinstance(study, OptionStudy)
        level_order(
            levels, lambda new: study.edit_column(name, levels=new), key, of_options=of_options
        )
        if view.order:
            free = action(lambda: study.edit_column(name, levels=None))
            st.button("Leave the order to Capacitas", f"free_{key}", type="tertiary", on_click=free)
        else:
            fix = action(lambda: study.edit_column(name, levels=levels))
            st.button("Use this order", f"fix_{key}", type="primary", on_click=fix)
