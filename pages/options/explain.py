"""Explain: why an option scores as it does, why it beats another, and what would change that."""

from functools import partial

import streamlit as st

from capacitas.study.options.scored import Option, Scored
from pages.components import routes, status, text, widgets
from pages.components.matching_form import matching_of
from pages.components.state import workspace
from pages.options import choice_view, explain_view
from pages.options.scores import own_table, scored

space = workspace()
st.title("Explain")
fit = status.need_fit(space.options)
later = matching_of(fit.model, "other")
tables = [table for table in (own_table(fit), later.table if later else None) if table is not None]


def pick(scores: Scored, label: str, place: int) -> Option:
    """The same row stays chosen when the scores change, wherever it then ranks."""
    key = space.key(f"{label}_of_{table.source}")
    rows = scores.rows.index[scores.order]
    if (row := st.session_state.get(key)) in rows:
        place = rows.tolist().index(row)
    option = explain_view.pick(scores, label, place)
    st.session_state[key] = option.row.index[0]
    return option


if not tables:
    text.info("First upload the options to explain, on the Ranking page.")
    status.stop_with_link(routes.RANKING, "Ranking")

with st.container(horizontal=True):
    table = tables[0]
    if len(tables) > 1:
        titles = [f"Fitted: {tables[0].source}", f"Scored: {tables[1].source}"]
        key = space.key("explained")
        title = st.selectbox("Table", titles, key=key, persist_state="session", width=260)
        table = tables[titles.index(title)]
    with text.stopping_at_faults():
        scores = scored(fit, table)
    if scores.sets is not None:
        scores = choice_view.pick_set(scores)
    if not len(scores.order):
        text.warnings(scores.warnings)
        st.stop()
    a, b = pick(scores, "Option A", 0), pick(scores, "Option B", 1)

views = {
    "A's reasons": partial(explain_view.one_option, scores, a),
    "A against B": partial(explain_view.a_against_b, fit, a, b),
    "What would it take": partial(explain_view.needs, fit.model, a, b),
    "What if": partial(explain_view.what_if, scores, a),
    "The top of the list": partial(explain_view.top_of_the_list, scores),
}
widgets.tabs(views, "explanation")
