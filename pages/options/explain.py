"""Explain: why an option scores as it does, why it beats another, and what would change that."""

import streamlit as st

from pages.components import explain_view, routes, status, text
from pages.components.scored import own_table, scored
from pages.components.state import workspace

st.title("Explain")
fit = status.need_fit()
upload = workspace().uploads.get("other")
tables = [
    table for table in (own_table(fit), upload.table if upload else None) if table is not None
]
if not tables:
    st.info("First upload the options to explain, on the Ranking page.", icon=":material/info:")
    status.stop_with_link(routes.RANKING, "Ranking")

with st.container(horizontal=True):
    table = tables[0]
    if len(tables) > 1:
        titles = [f"Fitted: {tables[0].source}", f"Scored: {tables[1].source}"]
        title = st.selectbox("Table", titles, key="explained", persist_state="session", width=260)
        table = tables[titles.index(title)]
    with text.stopping_at_faults():
        scores = scored(fit, table)
    if not len(scores.order):
        text.warnings(scores.warnings)
        st.stop()
    a, b = explain_view.pick(scores, "Option A", 0), explain_view.pick(scores, "Option B", 1)

titles = ["A's score", "A against B", "What would it take", "What if", "The top of the list"]
alone, against, needs, what_if, top = st.tabs(titles)
with alone:
    explain_view.one_option(fit.model, a)
with against:
    explain_view.a_against_b(fit, a, b)
with needs:
    explain_view.needs(fit.model, a, b)
with what_if:
    explain_view.what_if(fit.model, scores, a)
with top:
    explain_view.top_of_the_list(fit.model, scores)
