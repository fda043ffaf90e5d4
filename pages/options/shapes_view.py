"""How each criterion counts: a small plot for each."""

from functools import partial

import streamlit as st

from capacitas._util.wording import listed
from capacitas.study.options import shapes
from capacitas.study.options.figures.shapes import shape_plot
from capacitas.study.options.fits import OptionFit
from pages.components import text, widgets
from pages.components.state import workspace

# The browser takes about a tenth of a second to draw each.
_A_PAGE = 6


def surprises(fit: OptionFit) -> None:
    """Directions that go against a column's own trend, or against its name."""
    if fit.description is not None:
        find = partial(shapes.surprises, fit.model, fit.description.problem)
        for surprise in workspace().cached("surprises", (fit.model,), find):
            text.info(surprise)


def shape_plots(fit: OptionFit, *, for_print: bool) -> None:
    """The weightiest first. Straight lines are not drawn."""
    model, space = fit.model, workspace()
    if not shapes.has_shapes(model):
        st.markdown("In this model, each criterion counts in a straight line from worst to best.")
        return
    options = None if fit.description is None else fit.description.problem.options
    views = space.cached("shapes", (model,), lambda: shapes.shape_views(model, options))
    legend = [
        "Utility runs from 0 for the worst to 1 for the best, with the other criteria held equal.",
        *["Bands and whiskers are two standard errors each way."] * model.params.learns_shapes,
        *["The grey bars show where the rows lie."] * (options is not None),
    ]
    st.caption(" ".join(legend))
    grid = st.container(key="shapes")
    for i, view in enumerate(views[widgets.pager(len(views), _A_PAGE, "shapes", "criteria")]):
        with grid.container(border=True, gap="xsmall", height="stretch"):
            st.markdown(f"**{text.literal(view.name)}**&ensp;:gray[:small[{view.weight}]]")
            widgets.figure(shape_plot(view, for_print=for_print), f"shape_{i}", for_print=for_print)
            st.caption(text.literal(view.finding))
    if idle := shapes.without_effect(model):
        text.finding(f"No weight in the score: {listed(idle, most=100)}.")
    table = shapes.scales_table(model)
    widgets.csv_download("These figures' data", "scales.csv", lambda: table, type="tertiary")
