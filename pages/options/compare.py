"""Compare: the Choquet ranker and its rivals on identical splits, as in the paper's tables."""

from dataclasses import replace
from functools import partial

import streamlit as st

from capacitas.study.options import comparison_tables as comparison
from pages.components import controls, fit_settings, routes, section_view, status, text, widgets
from pages.components.state import action, workspace

space = workspace()
study = space.options
st.title("Compare methods")
description = status.need_data(study)
if not description.outcome.has_merit:
    text.info("Methods are compared on grades or choices, and this table has none.")
    status.stop_with_link(routes.DATA, "Data")
st.markdown(
    "Is a readable model good enough for this data? Every method learns from one half of the rows "
    "and is tested on the other, over the same random splits. The tables are those of the paper by "
    "Fallah Tehrani, Cheng and Hüllermeier (2012)."
)
with st.container(horizontal=True, vertical_alignment="bottom"):
    for label, name, value, bounds in (
        ("Splits", "splits", study.splits, (2, max(100, study.splits))),
        ("Largest k", "max_k", study.largest_k, (1, len(description.problem.criteria))),
    ):
        controls.edit(
            st.number_input,
            label,
            *bounds,
            value=value,
            apply=partial(setattr, study, name),
            width=140,
        )
    fit_settings.choose_scaling()
    status.start_button("Compare", study.comparing)
if description.judgements:
    st.caption("Your statements are left out, so that all methods learn from the grades alone.")
status.work(study)
if not (runs := comparison.by_title(space.comparisons())):
    st.stop()

if (run := study.compared) is not None:
    if not study.is_current(run):
        st.warning(
            "Stale: the columns or settings have changed since this comparison.",
            icon=":material/history:",
        )
    title = next(title for title in runs if runs[title] is run)
    section_view.show(comparison.verdict_section(title, run))

if runs.keys() != {run.title for run in runs.values()}:
    text.info("Some data sets share a name. If one corrects another, leave the older one out.")
titles, left_out = {run.fingerprint: title for title, run in runs.items()}, []
if len(runs) > 1:
    left_out = st.multiselect(
        "Data sets to leave out of the tables",
        list(titles),
        format_func=titles.__getitem__,
        placeholder="None",
        key="left_out",
        persist_state="session",
        width=440,
    )
by_file = {file: run.comparison for file, run in runs.items() if run.fingerprint not in left_out}
if not by_file:
    st.stop()
if len({compared.scaling for compared in by_file.values()}) > 1:
    text.warnings(["The Choquet ranker does not have the same scaling on all these data sets."])
for section in comparison.paper_sections(by_file):
    name, table = section.name, section.table
    assert table is not None
    if name == "table2_methods" and len(by_file) <= 3:  # It then reads better on its side.
        section = replace(section, table=table.set_index("data set").T.rename_axis("method"))
    section_view.show(section)
    with st.container(horizontal=True):
        widgets.csv_download("CSV", f"{name}.csv", table.copy, type="tertiary")
        widgets.download(
            "LaTeX", f"{name}.tex", comparison.latex_text(table).encode, type="tertiary"
        )
st.caption(
    "These tables hold the comparisons of all your kept studies. Load another table and compare "
    "it, and wins are counted over all."
)
with st.container(horizontal=True):
    for title, run in runs.items():
        if run in study.comparisons:
            st.button(text.literal(f"Remove {title}"), on_click=action(study.drop_comparison, run))
