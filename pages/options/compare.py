"""Compare: the Choquet ranker and its rivals on identical splits, as in the paper's tables."""

import streamlit as st

from capacitas.study.options import comparison_tables as comparison
from capacitas.study.options.comparison import usual_max_k
from capacitas.study.options.figures.curves import k_plot
from pages.components import fit_settings, routes, status, text, widgets
from pages.components.fitting import start_comparison
from pages.components.state import workspace

ABOUT = {
    "table2_methods": (
        "Held-out C-index, mean ± sd, with the rank in brackets (the paper's Table 2). The Choquet "
        "ranker picks its k on each training half. RankSVM and boosting are black boxes."
    ),
    "table3_wins": (
        "How often the row's method beats the column's, with the sign test (Table 3). It takes at "
        "least six data sets to reach p < 0.05."
    ),
    "table4_by_k": "The Choquet ranker at each fixed k; a star marks the best (Table 4).",
}

space = workspace()
st.title("Compare methods")
description = status.need_data(space.description)
if not description.graded:
    text.info("Methods are compared on grades, and this table has none.")
    status.stop_with_link(routes.DATA, "Data")
source, n = description.table.source, len(description.problem.criteria)
st.markdown(
    "Is a readable model good enough for this data? Every method is tuned on one half of the rows "
    "and tested on the other, over the same random splits. The tables are those of the paper by "
    "Fallah Tehrani, Cheng and Hüllermeier (2012)."
)
last = space.compared.comparison.by_k.shape if space.compared else (10, min(usual_max_k(n), 4))
with st.container(horizontal=True, vertical_alignment="bottom"):
    splits = st.number_input(
        "Splits",
        2,
        max(100, last[0]),
        last[0],
        help="The paper has 100.",
        key=space.key("splits"),
        persist_state="session",
        width=140,
    )
    max_k = st.number_input(
        "Largest k",
        1,
        n,
        min(last[1], n),
        key=space.key(f"max_k_{n}"),
        persist_state="session",
        width=140,
    )
    fit_settings.choose_scaling(space)
    status.start_button("Compare", lambda: start_comparison(space, splits, max_k))
status.work(None)
if not (runs := space.comparisons):
    st.stop()

if source in runs:
    run = runs[source][1]
    found = run.comparison
    st.subheader(text.literal(source), anchor=False)
    st.caption(f"{len(found.by_k)} splits; the Choquet ranker's scaling: {found.scaling}.")
    is_current = run is space.compared and run.is_for(description.columns, space.settings)
    if not is_current or found.by_k.shape != (splits, max_k):
        st.warning(
            "Stale: the data or settings have changed since this comparison.",
            icon=":material/history:",
        )
    text.warnings(run.warnings)
    text.finding(comparison.verdict(found))
    widgets.figure(
        k_plot(found),
        "c_index_by_k",
        found.by_k.add_prefix("k=").join(found.by_method).rename_axis("split"),
    )

by_file = {file: run.comparison for file, (_, run) in runs.items()}
for name, table in comparison.all_tables(by_file).items():
    st.subheader(comparison.TITLES[name])
    st.markdown(ABOUT[name])
    # With few data sets a table reads better on its side.
    turned = name == "table2_methods" and len(runs) <= 3
    st.dataframe(
        table.set_index("data set").T.rename_axis("method") if turned else table,
        hide_index=not turned,
        width="content",
    )
    with st.container(horizontal=True):
        widgets.csv_download("CSV", f"{name}.csv", table.copy, type="tertiary")
        widgets.download(
            "LaTeX", f"{name}.tex", comparison.latex_text(table).encode, type="tertiary"
        )
st.caption(
    "Load another table and compare it: it joins these tables, and wins are counted over all."
)
st.button("Clear the tables", on_click=runs.clear)
