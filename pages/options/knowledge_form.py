"""Saying what is known about the criteria, a sentence at a time."""

from string import Formatter

import streamlit as st

from capacitas import InputError
from capacitas._util.wording import capitalised
from capacitas.capacity.knowledge import FORMS, example_of
from capacitas.study.options.study import OptionStudy
from pages.components import text
from pages.components.state import action

_MEANINGS = {"complementary": " (need both)", "redundant": " (either will do)"}


def knowledge_form(study: OptionStudy, criteria: list[str]) -> None:
    """A sentence with blanks to fill, and the sentences so far."""
    kind = st.selectbox(
        "What do you know?",
        list(FORMS),
        format_func=lambda kind: capitalised(example_of(kind)) + _MEANINGS.get(kind, ""),
    )
    slots = [slot for _, slot, _, _ in Formatter().parse(FORMS[kind]) if slot]
    with st.container(horizontal=True, vertical_alignment="bottom"):
        words = {slot: _blank(slot, kind, criteria) for slot in slots}
        clicked = st.button("Add", key="add_knowledge", disabled=not all(words.values()))
    if clicked:
        try:
            study.know(FORMS[kind].format(**words))
            st.rerun()
        except InputError as fault:
            text.error(fault)
    for sentence in study.settings.knowledge or ():
        with st.container(horizontal=True, vertical_alignment="center", gap="xsmall"):
            st.markdown(f"- {text.literal(sentence)}", width="stretch")
            st.button(
                "Take back",
                f"unknow_{sentence}",
                type="tertiary",
                icon=":material/undo:",
                on_click=action(study.forget, sentence),
            )


def _blank(slot: str, kind: str, criteria: list[str]) -> str:
    if slot in "AB":
        return ", ".join(
            st.multiselect("These" if slot == "A" else "With these", criteria, width=200)
        )
    if slot in "xy":
        least = 0.0 if kind == "importance" else -1.0
        label, start = ("From", 0.1) if slot == "x" else ("To", 0.3)
        return f"{st.number_input(label, least, 1.0, start, 0.05, width=80):.4g}"
    width = 170 if max(map(len, criteria)) <= 16 else 420
    return st.selectbox(slot.upper(), criteria, "abcd".index(slot) % len(criteria), width=width)
