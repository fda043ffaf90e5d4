"""Renaming, merging and dropping a question's labels."""

from functools import partial

import streamlit as st

from capacitas._util.wording import counted, quoted
from capacitas.study.labels.study import LabelStudy
from pages.components import controls, text


def label_form(study: LabelStudy) -> None:
    """A row for each label as the file has it."""
    described = study.described
    read, said = described.as_read, described.choices

    def rename(label: str, name: str) -> None:
        study.edit(
            f"renaming {quoted(label)}", study.described.relabelled(label, name.strip() or label)
        )

    def keep(label: str, is_kept: bool) -> None:
        what = f"{'keeping' if is_kept else 'dropping'} {quoted(label)}"
        study.edit(what, study.described.relabelled(label, label if is_kept else ""))

    with st.expander("Rename, merge or drop labels", key="label_form"):
        st.caption("Labels that get the same name become one. Untick a label to drop it.")
        for label, rows in read.label_counts.items():
            name = said.labels.get(label, label)
            key = f"{read.question.title}_{label}"
            left, right = st.columns(2, vertical_alignment="center")
            faults = st.empty()
            with left:
                controls.edit(
                    st.checkbox,
                    f"{text.literal(label)}&ensp;:gray[:small[{counted(rows, 'row')}]]",
                    value=bool(name),
                    apply=partial(keep, label),
                    name=f"keep_{key}",
                    faults=faults,
                )
            with right:
                controls.edit(
                    st.text_input,
                    text.literal(f"New name of {label}"),
                    value="" if name == label else name,
                    apply=partial(rename, label),
                    name=f"rename_{key}",
                    faults=faults,
                    placeholder="new name" if name else "dropped",
                    disabled=not name,
                    label_visibility="collapsed",
                )
        if read.are_sets and len(read.question.columns) == 1:
            controls.edit(
                st.toggle,
                "Pool write-ins as “Other”",
                value=said.write_ins == "pool",
                apply=lambda pool: study.edit(
                    "the change to write-ins", study.described.pooling(pool)
                ),
                name="write_ins",
            )
