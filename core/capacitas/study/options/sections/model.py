"""What the model has learned."""

from dataclasses import replace
from functools import partial

import pandas as pd

from capacitas._util.wording import listed
from capacitas.choquet.analysis.bootstrap import shortfall_of
from capacitas.study import capacity_sections
from capacitas.study.capacities import (
    higher_order_table,
    indices_table,
    intervals_finding,
    shape_table,
)
from capacitas.study.options import reasons
from capacitas.study.options.figures.shapes import shape_plot
from capacitas.study.options.sections.worked import Worked
from capacitas.study.options.shapes import has_shapes, shape_views, without_effect
from capacitas.study.pairs import verdicts_of
from capacitas.study.section import Section


def importance(results: Worked, *, for_print: bool = False) -> Section:
    """With intervals, if there are refits."""
    refits, weights = results.fit.refits, results.weights
    intervals = refits.shapley() if refits else None
    section = capacity_sections.importance(
        results.model.capacity,
        intervals=intervals,
        on_rows=None if weights is None else weights[reasons.ON_ROWS],
        verdicts=verdicts_of(results.model),
        for_print=for_print,
    )
    first, *more = results.on_importance
    sureness = (
        []
        if refits is None or intervals is None
        else [intervals_finding(intervals, shortfall_of(refits))]
    )
    unclear = " ".join(one for one in results.on_effects if one.code != "against_direction")
    return replace(section, finding=first, more=[*sureness, *more], base=unclear)


def interactions(results: Worked, *, for_print: bool = False) -> Section:
    """Each pair's estimate and verdict."""
    section = capacity_sections.interactions(
        results.model.capacity, results.groups, pairs=results.pairs, for_print=for_print
    )
    return replace(section, finding=results.on_pairs)


def groups(results: Worked) -> Section | None:
    """Importance by group of criteria."""
    if not results.groups.keys() & set(results.model.inputs):
        return None
    alone = results.model.capacity.shapley().to_frame(reasons.SHAPLEY)
    table = reasons.group_table(
        alone if results.weights is None else results.weights, results.groups
    )
    note = "The ranking gives each option's sub-score on each group."
    return Section("groups", "Groups of criteria", note=note, table=table, style=".0%")


def larger_sets(results: Worked) -> Section | None:
    """Where k is above 2."""
    if (table := higher_order_table(results.model.capacity)).empty:
        return None
    return Section(
        "larger_sets",
        "Interactions of three or more criteria",
        "Strongest first. A positive index means that the whole set adds more than its smaller "
        "parts explain; a negative one, less.",
        table=table.set_index("criteria"),
        styles={"interaction": "+z.3f"},
    )


def shapes(results: Worked, *, for_print: bool = False) -> Section:
    """A small plot for each criterion, the weightiest first. Straight lines are not drawn."""
    model, described, told = (
        results.model,
        results.fit.description,
        ("shapes", "How each criterion counts"),
    )
    if not has_shapes(model):
        return Section(*told, "Each criterion counts in a straight line from worst to best.")
    notes = [
        "Utility runs from 0 for the worst to 1 for the best, with the other criteria held equal."
    ]
    if model.method.learns_shapes:
        notes.append("Bands and whiskers are two standard errors each way.")
    if described is not None:
        notes.append("The grey bars show where the rows lie.")
    parts = [
        Section(
            f"shape_{i}",
            view.name,
            view.finding,
            view.weight,
            table=pd.concat([view.points, view.gap]).set_index("value"),
            draw=partial(shape_plot, view, for_print=for_print),
            is_small=True,
        )
        for i, view in enumerate(
            shape_views(model, described.problem.options if described else None)
        )
    ]
    idle = without_effect(model)
    more = [f"No weight in the score: {listed(idle, most=100)}."] if idle else []
    return Section(*told, note=" ".join(notes), more=more, parts=parts)


def indices(results: Worked) -> Section:
    """Banzhaf values, veto and favour, and the indices of the whole capacity."""
    capacity = results.model.capacity
    whole = Section("whole", "The whole capacity", table=shape_table(capacity), style=".3f")
    return Section(
        "indices",
        "Banzhaf, veto and favour",
        "Veto is how far a low value forces a low score, and favour how far a high value forces a "
        "high one. Both are 0.5 under a plain mean.",
        table=indices_table(capacity).iloc[:, :5].set_index("criterion"),
        style="z.3f",
        parts=[whole],
    )
