"""Explain: why an option scores as it does, why it beats another, and what would change that."""

from functools import partial

import streamlit as st

from pages.components import routes, status, text, widgets
from pages.components.state import workspace
from pages.options import choice_view, explain_view
from pages.options.scores import own_table, scored

study = workspace().options
st.title("Explain")
fit = status.need_fit(study)
upload = workspace().uploads.get("other")
tables = [
    table for table in (own_table(fit), upload.matched if upload else None) if table is not None
]
if not tables:
    text.info("First upload the options to explain, on the Ranking page.")
    status.stop_with_link(routes.RANKING, "Ranking")

with st.container(horizontal=True):
    table = tables[0]
    if len(tables) > 1:
        titles = [f"Fitted: {tables[0].source}", f"Scored: {tables[1].source}"]
        title = st.selectbox("Table", titles, key="explained", persist_state="session", width=260)
        table = tables[titles.index(title)]
    with text.stopping_at_faults():
        scores = scored(fit, table)
    if scores.sets is not None:
        scores = choice_view.pick_set(scores)
    if not len(scores.order):
        text.warnings(scores.warnings)
        st.stop()
    a, b = explain_view.pick(scores, "Option A", 0), explain_view.pick(scores, "Option B", 1)

views = {
    "A's reasons": partial(explain_view.one_option, scores, a),
    "A against B": partial(explain_view.a_against_b, fit, a, b),
    "What would it take": partial(explain_view.needs, fit.model, a, b),
    "What if": partial(explain_view.what_if, scores, a),
    "The top of the list": partial(explain_view.top_of_the_list, scores),
}
widgets.tabs(views, "explanation")
