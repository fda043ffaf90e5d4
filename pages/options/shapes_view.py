"""How each criterion counts: a small plot for each."""

import streamlit as st

from capacitas._util.wording import listed
from capacitas.study.options import shapes
from capacitas.study.options.figures.shapes import shape_plot
from capacitas.study.options.fits import OptionFit
from pages.components import text, widgets
from pages.components.state import workspace

_AT_FIRST = 12


def shape_plots(fit: OptionFit, *, for_print: bool) -> None:
    """With any surprises before them. Straight lines are not drawn."""
    model, space = fit.model, workspace()
    problem = None if fit.description is None else fit.description.problem
    if shapes.has_shapes(model):
        st.subheader("How each criterion counts")
    if problem is not None:
        for surprise in space.cached(
            "surprises", (model,), lambda: shapes.surprises(model, problem)
        ):
            text.info(surprise)
    if not shapes.has_shapes(model):
        return
    options = None if problem is None else problem.options
    views = space.cached("shapes", (model,), lambda: shapes.shape_views(model, options))
    legend = [
        "Utility runs from 0 for the worst to 1 for the best, with the other criteria held equal.",
        *["Bands and whiskers are two standard errors each way."] * model.params.learns_shapes,
        *["The grey bars show where the rows lie."] * (options is not None),
    ]
    st.caption(" ".join(legend))
    grid = st.container(key="shapes")
    shows_all = len(views) > _AT_FIRST and st.toggle(f"Show all {len(views)} criteria")
    for i, view in enumerate(views if shows_all else views[:_AT_FIRST]):
        with grid.container(border=True, gap="xsmall", height="stretch"):
            st.markdown(f"**{text.literal(view.name)}**&ensp;:gray[:small[{view.weight}]]")
            widgets.figure(shape_plot(view, for_print=for_print), f"shape_{i}", for_print=for_print)
            st.caption(text.literal(view.finding))
    if idle := shapes.without_effect(model):
        text.finding(f"No effect on the score: {listed(idle, most=100)}.")
    table = shapes.scales_table(model)
    widgets.csv_download("These figures' data", "scales.csv", lambda: table, type="tertiary")
