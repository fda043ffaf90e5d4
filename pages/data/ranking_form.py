"""The Data page for cases with rankings: where the ranking is, and what the other columns are."""

from functools import partial

import streamlit as st

from capacitas import InputError
from capacitas._util.errors import Ambiguity
from capacitas._util.wording import counted, quoted
from capacitas.study.labels.study import LabelStudy
from capacitas.tables.rankings.problem import UNRANKED
from capacitas.tables.rankings.question import Layout
from pages.components import controls, status, text
from pages.components.uploads import ask
from pages.data.column_table import column_table
from pages.data.guess_list import guess_list

_LAYOUTS: dict[Layout, str] = {
    "positions": "A column a label, holding its position",
    "points": "A column a label, holding points: most is best",
    "orderings": "A column a place, holding a label",
    "cell": "One cell: A > B > C, or statements",
    "long": "A row for each case, label and position",
    "sets": "No order: 0/1 columns, or a cell that lists all that apply",
    "best-worst": "Best-worst: the best, the worst, then any that were shown",
}
_WEIGHTINGS = {
    "counts": "A count: so many people gave the row's answer",
    "survey": "A survey weight: each row is one person, who counts more or less",
}


def ranking_form(study: LabelStudy) -> bool:
    """Show how the table is read, and ask what it cannot tell. Returns whether it can be fitted."""
    with st.container(horizontal=True, vertical_alignment="bottom"):
        st.subheader("The ranking", width="stretch")
        status.undo_button(study)
    description = study.described
    if description.other_questions:
        _which(study)
    try:
        rankings = description.rankings
    except InputError as fault:
        if not isinstance(fault, Ambiguity):
            text.error(fault)
        elif fault.option != "ranking":
            ask(fault, "rankings", study.choose)
        _where(study, expanded=not isinstance(fault, Ambiguity))
        return False
    how = "as the labels that apply, in no order" if rankings.are_sets else "best first"
    st.markdown(f"Check that the first rows say what you mean, {how}:")
    st.container(border=True).text("\n".join(rankings.first_rows()))
    if rankings.notes:
        st.caption(text.bullets(rankings.notes))
    _labels(study)
    _where(study, expanded=False)
    if rankings.incomplete:
        controls.edit(
            st.radio,
            f"Labels are left unranked in {counted(rankings.incomplete, 'row')}. Why?",
            {way: meaning.capitalize() for way, meaning in UNRANKED.items()},
            value=description.choices.unranked,
            apply=lambda unranked: study.choose(unranked=unranked),
            name="unranked",
        )
    with st.container():
        guess_list(study, description.guesses)
    doubts = st.container()  # Above the columns, of which there may be a screenful.
    _features(study)
    try:
        description.check()
    except Ambiguity:
        st.info("To go on, say above why labels are left unranked.", icon=":material/help:")
    except InputError as fault:
        text.error(fault)
    else:
        _base(study)
        with doubts:
            text.warnings(description.warnings)
        return True
    return False


def _base(study: LabelStudy) -> None:
    """Who is counted, and what any weights are."""
    problem = study.described.problem
    if problem.weights is not None:
        controls.edit(
            st.radio,
            text.literal(f"What is {quoted(problem.weights.name)}?"),
            _WEIGHTINGS,
            value=problem.weighting,
            apply=lambda weighting: study.choose(weighting=weighting),
            name="weighting",
        )
    st.caption(text.literal(study.described.answers.base()))


def _which(study: LabelStudy) -> None:
    """Every question that was found, to pick one."""
    questions, asked = {q.title: q for q in study.described.questions}, study.described.question
    controls.edit(
        st.radio,
        "Which question do you want to study?",
        list(questions),
        value=next((t for t, q in questions.items() if asked and q.columns == asked.columns), None),
        apply=lambda title: study.edit(
            "the choice of question", study.described.asking(title, None)
        ),
        name="question",
        format_func=text.literal,
        captions=[
            f"{q.kind.capitalize()}, in {counted(len(q.columns), 'column')}"
            for q in questions.values()
        ],
    )


def _where(study: LabelStudy, *, expanded: bool) -> None:
    description = study.described
    question = description.question
    with (
        st.expander("Where the ranking is", expanded),
        st.form(f"where_{id(description)}", border=False),
    ):
        names = list(description.table.frame.columns)
        columns = st.multiselect("Its columns", names, question.columns if question else None)
        layout = st.selectbox(
            "Their layout",
            list(_LAYOUTS),
            list(_LAYOUTS).index(question.layout) if question and question.layout else None,
            format_func=_LAYOUTS.__getitem__,
            placeholder="automatic",
        )
        if st.form_submit_button("Read the ranking again"):
            asking = study.described.asking(tuple(columns) or None, layout)
            study.edit("where the ranking is", asking)
            st.rerun()


def _features(study: LabelStudy) -> None:
    st.subheader("Features")
    if study.described.roles:
        st.markdown(
            "The ranking is predicted from these. Text without an order counts as categories."
        )
        column_table(study)
    if not study.described.may_have_features:
        text.info("With no features, you get the overview and one consensus ranking.")


def _labels(study: LabelStudy) -> None:
    """Renaming, merging and dropping: a row for each label as the file has it."""
    described = study.described
    read, choices = described.as_read, described.choices

    def rename(label: str, name: str) -> None:
        renamed = study.described.relabelled(label, name.strip() or label)
        study.edit(f"renaming {quoted(label)}", renamed)

    def keep(label: str, is_kept: bool) -> None:
        what = f"{'keeping' if is_kept else 'dropping'} {quoted(label)}"
        study.edit(what, study.described.relabelled(label, label if is_kept else ""))

    with st.expander("Rename, merge or drop labels", key="label_form"):
        st.caption("Labels that get the same name become one. Untick a label to drop it.")
        for label, rows in read.label_counts.items():
            name = choices.labels.get(label, label)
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
                value=choices.write_ins == "pool",
                apply=lambda pool: study.edit(
                    "the change to write-ins", study.described.pooling(pool)
                ),
                name="write_ins",
            )
