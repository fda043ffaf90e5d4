"""Naming groups of criteria."""

from collections.abc import Sequence
from functools import partial

import streamlit as st

from capacitas.study.options.study import OptionStudy
from pages.components import controls, text


def group_editor(study: OptionStudy, criteria: Sequence[str]) -> None:
    """A box for each criterion."""
    st.markdown(
        "Give related criteria the same group name; each group gets an importance and a sub-score."
    )
    with st.container(horizontal=True, width=440):
        for name in criteria:
            controls.edit(
                st.text_input,
                text.literal(name),
                value=study.groups.get(name, ""),
                apply=partial(study.set_group, name),
                name=f"group_{name}",
                placeholder="no group",
                width=200,
            )
