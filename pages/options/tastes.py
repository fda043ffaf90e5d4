"""Tastes: part-worths, worth in money, traits and segments."""

from collections.abc import Callable
from functools import partial

import streamlit as st

from capacitas.formats.exports import OF_STUDY
from pages.components import export_view, section_view, widgets
from pages.components.state import workspace
from pages.options.choice_view import choose_money, need_tastes
from pages.options.results import offer_report

study = workspace().options
st.title("Tastes")
results = need_tastes(study)
with st.container(horizontal=True, vertical_alignment="bottom"):
    choose_money(study, results)
    offer_report(study, results)


def show(place: str) -> None:
    section_view.show_all(results.at(place), is_titled=False)


def show_people() -> None:
    section_view.show_all(results.at("people"))
    if OF_STUDY["tastes"].refusal(study) is None:
        export_view.file(OF_STUDY["tastes"], study)


views: dict[str, Callable[[], object]] = {"Part-worths": partial(show, "part-worths")}
if results.at("trade-offs"):
    views["What a step is worth"] = partial(show, "trade-offs")
tastes = results.model.known_tastes
if tastes.tried or (tastes.differ == "yes" and results.fit.description):
    views["Traits and segments"] = show_people
widgets.tabs(views, "tastes")
