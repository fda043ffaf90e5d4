"""Putting criteria into themes."""

from functools import partial
from typing import Any

import streamlit as st

from capacitas._util.errors import InputError
from capacitas._util.wording import listed
from capacitas.capacity.themes import suggest_themes, themes_among
from capacitas.study.options.study import OptionStudy
from pages.components import controls, text
from pages.components.state import workspace


def theme_form(study: OptionStudy) -> None:
    """A list of criteria for each theme, one more theme, and any that the names suggest."""
    criteria = study.criteria
    themes = themes_among(study.settings.themes, criteria)
    lone = [name for name in criteria if not any(name in members for members in themes.values())]

    def set_members(theme: str, members: list[str]) -> None:
        study.set_themes({theme: members})

    if not themes:
        st.markdown("Put criteria into a few themes, to read and to weigh the model by those.")
    for theme, members in themes.items():
        look: dict[str, Any] = {
            "value": members,
            "apply": partial(set_members, theme),
            "name": f"theme_{theme}",
        }
        controls.edit(st.multiselect, text.literal(theme), criteria, **look)
    if suggested := {t: m for t, m in suggest_themes(criteria).items() if {*m} <= {*lone}}:
        label = f"Use the themes that the names suggest: {listed(suggested)}"
        controls.button(text.literal(label), partial(study.set_themes, suggested))
    with st.container(horizontal=True, vertical_alignment="bottom"):
        key = workspace().key(f"new_theme_{hash(tuple(themes))}")
        name = st.text_input("New theme", placeholder="Its name", width=200, key=key)
        st.multiselect("Its criteria", lone or criteria, key=f"{key}_criteria")

        def add() -> None:
            entries = st.session_state.to_dict()  # With the edits that came with the click.
            if not (members := entries.get(f"{key}_criteria")):
                raise InputError("A theme needs criteria. Pick some.")
            theme = entries.get(key, name).strip()
            study.set_themes({theme: list(dict.fromkeys([*themes.get(theme, []), *members]))})

        controls.button("Add the theme", add)
    if themes:
        left = f" In no theme: {listed(lone, most=30)}." if lone else ""
        st.caption(text.literal(f"Clear a theme to remove it.{left}"))
