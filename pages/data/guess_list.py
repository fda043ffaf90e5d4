"""What was guessed about the table, each with the click that undoes it."""

from collections.abc import Iterable

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from capacitas._util.errors import Finding
from capacitas.study.workspace import AnyStudy
from pages.components import text
from pages.components.state import action


def guess_list(study: AnyStudy, guesses: Iterable[Finding]) -> None:
    """Those without a cure are left to the table of columns, which says why each is ignored."""
    if not (shown := [guess for guess in guesses if guess.cure]):
        return
    with st.container(border=True, gap="xsmall", key="guesses"):
        st.caption("What it takes your table to be")
        for i, guess in enumerate(shown):
            place = beside_cure(study, guess, f"guess_{i}", ":material/swap_horiz:")
            place.markdown(text.literal(guess))


def beside_cure(study: AnyStudy, finding: Finding, name: str, icon: str) -> DeltaGenerator:
    """The place for a finding's words, beside a button for any cure.

    With the cure in the key, a second click cannot take the next one, or undo this one.
    """
    words, offer = st.columns([8.1, 3.2], vertical_alignment="center")
    if (cure := finding.cure) is not None:
        key = f"{name}_{hash((finding.column, repr(cure)))}"
        apply = action(study.cure, finding.column or "", cure)
        offer.button(text.literal(cure.label), key, on_click=apply, icon=icon, width="stretch")
    return words
