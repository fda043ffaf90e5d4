"""Putting a column's levels in order, by picking one and moving it."""

from collections.abc import Callable, Sequence

import streamlit as st

from capacitas.study.figures.style import distinctly_shortened
from pages.components import text
from pages.components.state import action


def order_label(levels: Sequence[str]) -> str:
    """An order in a line, of which only the ends are sure to fit."""
    names = distinctly_shortened(levels, 14)
    return " < ".join(names if len(" < ".join(names)) <= 38 else [names[0], "…", names[-1]])


def level_order(
    levels: Sequence[str], apply: Callable[[tuple[str, ...]], None], key: str, *, of_options: bool
) -> None:
    """The levels in their order, and buttons that move the one that is picked."""
    words = (
        ("Worst", "Worse", "Better", "Best") if of_options else ("Least", "Less", "More", "Most")
    )
    st.pills(
        f"From {words[0].lower()} to {words[-1].lower()}. Pick a level, and move it.",
        list(levels),
        format_func=text.literal,
        key=f"level_{key}",
        wrap=True,
    )

    def move(steps: int) -> None:
        # The pick may have come with this very click, so it is read now.
        if (level := st.session_state.to_dict().get(f"level_{key}")) not in levels:
            st.toast("First pick the level to move.", icon=":material/touch_app:")
            return
        place, others = max(0, levels.index(level) + steps), [x for x in levels if x != level]
        apply((*others[:place], str(level), *others[place:]))

    steps = -len(levels), -1, 1, len(levels)
    icons = "first_page", "chevron_left", "chevron_right", "last_page"
    with st.container(horizontal=True, gap="xsmall"):
        for word, step, icon in zip(words, steps, icons, strict=True):
            st.button(word, f"{word}_{key}", icon=f":material/{icon}:", on_click=action(move, step))
        reverse = action(lambda: apply(tuple(levels[::-1])))
        st.button("Reverse", f"Reverse_{key}", icon=":material/swap_horiz:", on_click=reverse)
