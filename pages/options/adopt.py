"""Adopt: themes, agreed weights, how firm the winner is, curves set by hand, and SQL."""

from functools import partial

import pandas as pd
import streamlit as st

from capacitas.formats.exports import sql_format
from pages.components import controls, export_view, routes, section_view, status, text, widgets
from pages.components.state import workspace
from pages.options.adopt_views import opened_themes, show_firmness, sql_choices
from pages.options.agreed_form import agreed_form, choose_weights
from pages.options.curve_form import curve_form
from pages.options.results import offer_refits, results_of
from pages.options.theme_form import theme_form

space = workspace()
study = space.options
title_row = st.container(horizontal=True, vertical_alignment="bottom")
title_row.title("Adopt", width="stretch")
if study.fit is None and (study.settings.curves or study.settings.agreed):
    # They came with a corrected table, and may be why it cannot be fitted.
    what, nothing = (
        "curves and agreed weights",
        dict.fromkeys(["curves", "agreed", "agreed_margin"]),
    )
    controls.button(
        f"Take back the {what}", partial(study.revise, f"taking back the {what}", **nothing)
    )
results = results_of(fit := status.need_fit(study))
if study.description is not None:
    status.need_data(study)
    with title_row:
        status.undo_button(study)


def show_themes() -> None:
    theme_form(study)
    if themes := list(results.model.themes):
        with st.container(horizontal=True, vertical_alignment="bottom"):
            opened = opened_themes(results, "adopted", themes)
            offer_refits(fit, "intervals to the themes")
        section_view.show_all(results.chosen(["themes"], opened=opened))
        opened = opened_themes(results, "heatmap", [], "Open a theme in the heatmap")
        section_view.show_all(results.chosen(["theme_interactions"], opened=opened))


def show_agreed() -> None:
    agreed_form(study)
    if not study.settings.agreed:
        return
    choose_weights(study, results.fit)
    section_view.show_all(sections := results.at("agreed"))
    if len(sections) > 1 and sections[1].table is not None:
        widgets.csv_download(
            "All that change (CSV)",
            "agreed_changes.csv",
            lambda: pd.concat(
                s.table for s in results.chosen(["agreed_changes"], in_full=True)
            ).reset_index(),
        )


def show_winner() -> None:
    show_firmness(results)
    status.link(routes.EXPLAIN, "Explain has this for a scored file, and for each choice set")


def show_curves() -> None:
    if study.description is None:
        text.info("Setting a curve takes a new fit, and so the table. Load it on the Data page.")
    else:
        curve_form(study, results)
    section_view.show_all(results.at("by hand"))


def show_sql() -> None:
    choices = sql_choices(fit)
    if not space.is_fitting:
        export_view.file(sql_format(**choices), study, type="primary")
    section_view.show_all(results.at("sql", **choices), is_titled=False)


views = {
    "Themes": show_themes,
    "Agreed weights": show_agreed,
    "How firm is the winner": show_winner,
    "Curves by hand": show_curves,
    "SQL": show_sql,
}
if results.standings:  # They say how firm each place is.
    del views["How firm is the winner"]
widgets.tabs(views, "adopting")
