"""The editable table of columns."""

from dataclasses import replace
from typing import Any

import pandas as pd
import streamlit as st

from capacitas import InputError
from capacitas.base.errors import Ambiguity
from capacitas.base.wording import counted, listed
from capacitas.data.columns import Choice, Column, parse_order
from capacitas.export.analysis import Description
from pages.components import text
from pages.components.state import Workspace

_DIRECTIONS = {"benefit": "more is better (benefit)", "cost": "less is better (cost)"}
_FAULT = "column_table_fault"


def column_table(space: Workspace, description: Description) -> None:
    """Show each column's role, direction and level order, and take edits."""
    frame, key = description.table.frame, space.key("columns")
    contents = space.kept(
        "contents", (description.table,), lambda: [_contents(c) for _, c in frame.items()]
    )
    rows = pd.DataFrame([_row(c) for c in description.columns], dtype="str")
    config = st.column_config
    st.data_editor(
        rows.assign(Values=contents)[["Column", "Values", "Role", "Direction", "Order", "Remark"]],
        key=key,
        on_change=lambda: edit(space, st.session_state[key]["edited_rows"]),
        hide_index=True,
        height=min(35 * len(rows) + 38, 600),
        placeholder="",
        disabled=["Column", "Values", "Remark"],
        column_config={
            "Role": config.SelectboxColumn(
                options=["criterion", "grade", "name", "ignored"], required=True
            ),
            "Direction": config.SelectboxColumn(options=list(_DIRECTIONS.values())),
            "Order": config.TextColumn(
                "Level order", help="From least to most, as in: low < medium < high"
            ),
        },
    )
    if fault := st.session_state.pop(_FAULT, None):
        text.error(f"{fault} That edit was not applied.")


def edit(space: Workspace, edited_rows: dict[int, dict[str, Any]]) -> None:
    """Apply the editor's changes. They are cumulative, and applying one twice does no harm."""
    for position, cells in edited_rows.items():
        assert space.description is not None
        table, choices = space.description.table, space.description.choices
        name = table.frame.columns[int(position)]
        choice = choices.get(name, Choice())
        try:
            if "Role" in cells:
                choice = replace(choice, role=cells["Role"])
            if "Direction" in cells:
                ways: dict[str, Any] = {shown: way for way, shown in _DIRECTIONS.items()}
                choice = replace(choice, direction=ways.get(cells["Direction"]))
            if "Order" in cells:
                typed = (cells["Order"] or "").strip()
                levels = parse_order(typed, table.frame[name]) if typed else None
                choice = replace(choice, levels=levels)
            changed = Description(table, {**choices, name: choice})
            _ = changed.columns
        except InputError as fault:
            st.session_state[_FAULT] = str(fault)
        else:
            space.description = changed


def is_ready(space: Workspace, description: Description) -> bool:
    """Whether the table can be fitted. If not, say why, or ask for the grades' order."""
    try:
        _ = description.problem
    except Ambiguity as question:
        st.warning(text.literal(question.cause), icon=":material/help:")
        position = description.columns.index(description.with_role("grade")[0])
        suggestion = next(iter(question.choices.values()))
        with st.form(space.key(f"grade_order_{position}"), border=False):
            order = st.text_input("Suggested order, worst first", suggestion)
            if st.form_submit_button("Use this order", type="primary"):
                edit(space, {position: {"Order": order}})
                st.rerun()
    except InputError as fault:
        text.error(fault)
    else:
        return True
    return False


def _row(column: Column) -> dict[str, str | None]:
    counts = column.role in ("criterion", "grade")
    remark = column.reason
    if column.order_suggested:
        remark = "order suggested: check it"
    elif column.direction_suggested:
        remark = "direction suggested"
    return {
        "Column": column.name,
        "Role": column.role,
        "Direction": _DIRECTIONS[column.direction] if counts else None,
        "Order": " < ".join(column.levels or ()),
        "Remark": remark,
    }


def _contents(cells: pd.Series) -> str:
    missing = f"; {gaps:,} missing" if (gaps := int(cells.isna().sum())) else ""
    if not cells.count():
        return "empty"
    if cells.dtype.kind in "iuf":
        return f"{cells.min():,.10g} to {cells.max():,.10g}{missing}".replace(",", "\u202f")
    if isinstance(cells.dtype, pd.CategoricalDtype):
        return counted(cells.nunique(), "level") + missing
    return listed(cells.dropna().unique(), quote=False, most=2) + missing
