"""Explain: why an option scores as it does, why it beats another, and what would change that."""

from collections.abc import Callable
from functools import cache, partial
from typing import Any

import streamlit as st

from capacitas.study.figures.style import distinctly_shortened, shortened
from capacitas.study.options.scored import Option, Scored
from pages.components import routes, section_view, status, text, widgets
from pages.components.matching_form import matching_of
from pages.components.state import workspace
from pages.options.adopt_views import opened_themes, show_firmness
from pages.options.results import offer_refits, results_of
from pages.options.what_if import what_if

space = workspace()
st.title("Explain")
fit = status.need_fit(space.options)
tables = {} if fit.description is None else {"Fitted": results_of(fit)}
if (later := matching_of(fit.model, "other")) and later.table is not None:
    tables["Scored"] = results_of(fit, later.table)
if not tables:
    text.info("First upload the options to explain, on the Ranking page.")
    status.stop_with_link(routes.RANKING, "Ranking")


def pick_set(scores: Scored) -> Scored:
    names = space.cached("set names", (scores,), scores.sets.names)
    with st.container(width=220):
        key = space.key(f"set_of_{results.source}")
        number = widgets.pick_one("Set", len(names), lambda i: shortened(names[i], 40), key)
    return space.cached("one set", (scores, number), lambda: scores.of_set(number))


def pick(scores: Scored, label: str, place: int) -> Option:
    """The same row stays chosen when the scores change, wherever it then ranks."""
    key, rows = space.key(f"{label}_of_{results.source}"), scores.rows.index[scores.order]
    if (row := st.session_state.get(key)) in rows:
        place = rows.tolist().index(row)
    ranks = scores.results["rank"].to_numpy()
    names = cache(lambda: distinctly_shortened(map(str, scores.labels[scores.order]), 40))

    def describe(place: int) -> str:
        return f"{names()[place]} (rank {ranks[scores.order[place]]:.0f})"

    with st.container(width=400):  # On a phone, each then has a line of its own.
        place = widgets.pick_one(label, len(rows), describe, f"{label}_{id(scores)}", place)
    st.session_state[key] = rows[place]
    return scores.option(place)


with st.container(horizontal=True):
    titled = {f"{kind}: {results.source}": results for kind, results in tables.items()}
    results = next(iter(titled.values()))
    if len(titled) > 1:
        key = space.key("explained")
        title = st.selectbox("Table", list(titled), key=key, persist_state="session", width=260)
        results = titled[title]
    with text.stopping_at_faults():
        scores = results.scored
    if scores.sets.numbers.any():
        scores = pick_set(scores)
    if not len(scores.order):
        text.warnings(scores.warnings)
        st.stop()
    a, b = pick(scores, "Option A", 0), pick(scores, "Option B", 1)


if results.standings:
    st.caption("These are single sheets, ranked among all sheets. For entries, see the standings.")


def show(place: str, **controls: Any) -> None:
    if place in ("reasons", "a against b"):
        controls["opened"] = opened_themes(results, "explained", [])
    sections = results.at(place, scored=scores, a=a, b=b, **controls)
    section_view.show_all(sections, is_titled=len(sections) > 1)


def a_against_b() -> None:
    if a.position == b.position:
        text.info("Choose another option as B.")
    else:
        offer_refits(fit, "whether this is too close to call")
    show("a against b")


def top_of_the_list() -> None:
    if (count := len(scores.order)) > 5:
        count = st.slider("Options to show", 2, min(count, 40), min(count, 10), width=330)
    show("top", count=count)


views: dict[str, Callable[[], None]] = {
    "A's reasons": partial(show, "reasons"),
    "A against B": a_against_b,
    "How firm is the winner": partial(show_firmness, results, scores),
    "What would it take": partial(show, "needs"),
    "What if": partial(what_if, scores, a),
    "The top of the list": top_of_the_list,
}
if results.standings:  # They say how firm each place is.
    del views["How firm is the winner"]
widgets.tabs(views, "explanation")
