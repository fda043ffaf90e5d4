"""The editable table of columns."""

import time
from collections.abc import Callable
from typing import Any

import pandas as pd
import streamlit as st

from capacitas import InputError
from capacitas._util.wording import listed
from capacitas.tables.roles import contents_of
from pages.components import text, widgets
from pages.components.state import Workspace

DIRECTIONS = {"benefit": "benefit: more is better", "cost": "cost: less is better"}
_SECONDS_LATE = 3
#: Applies one cell: the column's name, the field and its new value. It may raise `InputError`.
Edit = Callable[[Workspace, str, str, str | None], None]


def editable_columns(
    space: Workspace, rows: pd.DataFrame, frame: pd.DataFrame, roles: list[str], edit: Edit
) -> None:
    """``rows`` has each of the frame's Column, Role, Order, Ignored as and perhaps Direction."""
    # A refused edit gives the editor a new key, which is the only way to take it off the screen.
    shape = hash((*rows["Column"], *roles, st.session_state.get("refusals", 0)))
    key = space.key(f"columns_{shape}")
    if key not in st.session_state:
        st.session_state["edited_cells"] = {}
    # For each edited cell: what it held at first, and what it holds now.
    cells: dict[tuple[int, str], tuple[Any, Any]] = st.session_state["edited_cells"]

    def take() -> None:
        edited = st.session_state[key]["edited_rows"]
        now = {cell: first for cell, (first, _) in cells.items()}
        now |= {(int(row), field): edited[row][field] for row in edited for field in edited[row]}
        changed = [cell for cell in now if cell not in cells or cells[cell][1] != now[cell]]
        for cell in changed:
            cells[cell] = cells[cell][0] if cell in cells else _text(rows.at[cell]), now[cell]
            st.session_state["last_edit"] = time.monotonic()
            try:
                edit(space, rows["Column"].iloc[cell[0]], cell[1], _text(now[cell]).strip() or None)
            except InputError as fault:
                st.session_state["refusal"] = f"{fault} That edit was undone."
                st.session_state["refusals"] = st.session_state.get("refusals", 0) + 1

    contents = space.kept(
        "contents", (id(frame), space.edition), lambda: {n: contents_of(frame[n]) for n in frame}
    )
    shown = rows.drop(columns="Ignored as").astype("str")
    shown.insert(1, "Values", rows["Column"].map(contents))
    # The browser keeps its edits over these. Given them back, it would answer with a message of its
    # own, which can swallow the next edit or click.
    for cell, (first, _) in cells.items():
        shown.at[cell] = first
    config = st.column_config
    st.data_editor(
        shown,
        key=key,
        on_change=take,
        hide_index=True,
        height=widgets.table_height(len(rows), 22),
        placeholder="",
        disabled=["Column", "Values"],
        column_config={
            "Column": config.TextColumn(
                width=min(max(7 * int(rows["Column"].str.len().max()), 110), 330)
            ),
            "Values": config.TextColumn(width=130),
            "Role": config.SelectboxColumn(options=roles, required=True, width=85),
            "Direction": config.SelectboxColumn(options=list(DIRECTIONS.values()), width=155),
            "Order": config.TextColumn(
                "Level order",
                help="Least to most: low < medium < high",
                width=200 if rows["Order"].any() else 110,
            ),
        },
    )
    taken = dict(cells)
    take()  # An edit that came after the page was left has had no callback.
    if cells != taken:
        st.rerun()
    if refusal := st.session_state.pop("refusal", None):
        text.error(refusal)
    ignored = rows[rows["Ignored as"] != ""].groupby("Ignored as", sort=False)["Column"]
    if reasons := [f"{listed(names, most=4)} ({reason})" for reason, names in ignored]:
        st.caption(text.literal(f"Ignored: {'; '.join(reasons)}."))


def _text(cell: object) -> str:
    return cell if isinstance(cell, str) else ""


def clicked_after_edits(label: str, **look: Any) -> bool:
    """A button that leaves the page, and allows for an edit that its own click has ended.

    The browser sends that edit a moment after the click, which brings this page back. The click
    then counts again.
    """
    if st.button(label, **look):
        st.session_state["last_click"] = label, time.monotonic()
        return True
    clicked, at = st.session_state.get("last_click", (None, 0))
    is_late_edit = at < st.session_state.get("last_edit", 0) < at + _SECONDS_LATE
    if clicked == label and is_late_edit:
        del st.session_state["last_edit"]
    return bool(clicked == label and is_late_edit)
