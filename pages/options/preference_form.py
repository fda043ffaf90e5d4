"""Stating which options are better: by answering, typing or uploading; and taking that back."""

from collections.abc import Callable, Iterable

import pandas as pd
import streamlit as st

from capacitas import InputError, RobustAnalysis
from capacitas._util.errors import blame
from capacitas._util.wording import counted
from capacitas.study.figures.style import shortened
from capacitas.study.options.description import Description
from capacitas.study.options.explanations import value_text
from capacitas.study.options.judgements import Judgement, JudgementReader, joined
from pages.components import text, widgets
from pages.components.state import Workspace


def question(space: Workspace, description: Description, analysis: RobustAnalysis) -> None:
    """The most telling pair, with a button for each answer."""
    skipped = st.session_state.setdefault(space.key("skipped"), [])
    if (pair := analysis.next_question(skipped)) is None:
        st.markdown("No question is left on which the compatible capacities disagree.")
        return
    options, names = description.options, description.labels[list(pair)]
    values = options.options.iloc[list(pair)].astype(object).map(value_text)
    st.markdown("Which is better? This answer would settle the most.")
    table = values.set_axis(names).T.map(text.literal)
    st.table(table.rename(index=text.literal, columns=text.literal).rename_axis(columns=None))
    answers = {
        shortened(names[0], 24): Judgement(*pair),
        shortened(names[1], 24) + " ": Judgement(*pair[::-1]),
        "Equally good": Judgement(*pair, tied=True),
    }
    with st.container(horizontal=True):
        for i, (label, answer) in enumerate(answers.items()):
            # With the pair in the key, a second click cannot answer the next question.
            st.button(
                text.literal(label), f"answer_{pair}_{i}", on_click=_add, args=(space, [answer])
            )
        st.button("Skip", f"skip_{pair}", type="tertiary", on_click=skipped.append, args=(pair,))


def typing(space: Workspace, description: Description) -> None:
    """A box for statements and rankings."""
    labels, key = description.labels, space.key("typed_judgements")

    def read() -> list[Judgement]:
        found = JudgementReader(labels).from_text(st.session_state[key])
        st.session_state[key] = ""
        return found

    with st.form("typing", border=False):
        st.text_area(
            "One statement or ranking a line, with > for better and = for as good",
            placeholder=" > ".join(labels[:3]),
            key=key,
        )
        st.form_submit_button("Add", on_click=_add_read, args=(space, read))


def uploading(space: Workspace, description: Description) -> None:
    """An uploader for statements."""
    key = space.key("judgements_file")

    def read() -> list[Judgement]:
        if (file := st.session_state[key]) is None:
            return []
        with blame(file.name):
            return JudgementReader(description.labels).from_file(file.getvalue())

    label = "Upload lines such as A > B; or the columns better and worse; or names and their rank"
    st.file_uploader(text.literal(label), key=key, on_change=_add_read, args=(space, read))


def listing(space: Workspace, description: Description) -> None:
    """What has been stated, newest first, and buttons to take it back."""
    if fault := st.session_state.pop("judgement_fault", None):
        text.error(fault)
    if not (stated := description.judgements):
        return
    labels = description.labels
    st.markdown(f"**{counted(len(stated), 'statement')}**, newest first")
    words = pd.DataFrame({"Statement": [j.in_words(labels) for j in stated[::-1][:2_000]]})
    ticked = st.dataframe(
        words,
        hide_index=True,
        height=widgets.table_height(len(words), 5),
        on_select="rerun",
        key=f"stated_{hash(stated)}",
    ).selection.rows
    with st.container(horizontal=True):
        gone = {len(stated) - 1 - row for row in ticked or [0]}
        rest = [judgement for i, judgement in enumerate(stated) if i not in gone]
        st.button(
            f"Take back the {'ticked' if ticked else 'last one'}",
            icon=":material/undo:",
            on_click=lambda: setattr(space, "description", description.judged(rest)),
        )
        table = [(labels[j.first], "=" if j.tied else ">", labels[j.second]) for j in stated]
        columns = ["option", "relation", "other option"]
        widgets.csv_download(
            "CSV", "statements.csv", lambda: pd.DataFrame(table, columns=columns), type="tertiary"
        )


def _add(space: Workspace, new: Iterable[Judgement]) -> None:
    assert space.description is not None
    space.description = space.description.judged(joined(space.description.judgements, new))


def _add_read(space: Workspace, read: Callable[[], list[Judgement]]) -> None:
    try:
        _add(space, read())
    except InputError as fault:
        st.session_state["judgement_fault"] = f"{fault} Nothing was added."
