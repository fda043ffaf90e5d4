"""What the model has learned."""

from contextlib import suppress
from dataclasses import replace
from functools import partial

import pandas as pd

from capacitas._util.errors import InputError
from capacitas._util.wording import listed
from capacitas.choquet.analysis.bootstrap import shortfall_of
from capacitas.study import capacity_sections
from capacitas.study.capacities import indices_table, intervals_finding
from capacitas.study.options import reasons
from capacitas.study.options.figures.shapes import shape_plot
from capacitas.study.options.sections.worked import Worked
from capacitas.study.options.shapes import shape_views, without_effect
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
    first, *more = list[str](results.on_importance)
    if refits and intervals is not None:
        more.insert(0, intervals_finding(intervals, shortfall_of(refits)))
    unclear = " ".join(one for one in results.on_effects if one.code != "against_direction")
    return replace(section, finding=first, more=more, base=unclear)


def interactions(results: Worked, *, for_print: bool = False) -> Section:
    """Each pair's estimate and verdict."""
    section = capacity_sections.interactions(
        results.model.capacity, results.groups, pairs=results.pairs, for_print=for_print
    )
    return replace(section, finding=results.on_pairs)


def larger_sets(results: Worked) -> Section | None:
    """Where k is above 2."""
    capacity = results.model.capacity
    if not (sets := [names for names in capacity.mobius() if len(names) > 2]):
        return None
    rows = [(" + ".join(names), len(names), capacity.interaction(names)) for names in sets]
    table = pd.DataFrame(rows, columns=["criteria", "size", "interaction"])
    return Section(
        "larger_sets",
        "Interactions of three or more criteria",
        "Strongest first. A positive index means that the whole set adds more than its smaller "
        "parts explain; a negative one, less.",
        table=table.set_index("criteria").sort_values("interaction", key=abs, ascending=False),
        styles={"interaction": "+z.3f"},
    )


def shapes(results: Worked, *, for_print: bool = False) -> Section:
    """A small plot for each criterion, the weightiest first. Straight lines are not drawn."""
    model, described = results.model, results.fit.description
    told = "shapes", "How each criterion counts"
    if not (model.method.learns_shapes or any(scale.is_curved for scale in model.scales)):
        return Section(*told, "Each criterion counts in a straight line from worst to best.")
    notes = [
        "Utility runs from 0 for the worst to 1 for the best, with the other criteria held equal."
    ]
    if model.method.learns_shapes:
        notes.append("Bands and whiskers are two standard errors each way.")
    if described is not None:
        notes.append("The grey bars show where the rows lie.")
    views = shape_views(model, described.problem.options if described else None)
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
        for i, view in enumerate(views)
    ]
    idle = without_effect(model)
    more = [f"No weight in the score: {listed(idle, most=100)}."] if idle else []
    return Section(*told, note=" ".join(notes), more=more, parts=parts)


def indices(results: Worked) -> Section:
    """Banzhaf values, veto and favour, and the indices of the whole capacity."""
    capacity, rows = results.model.capacity, []
    for index, meaning in (
        (capacity.orness, "0: the weakest criterion decides; 1: the strongest does"),
        (capacity.entropy, "0: one criterion decides each score; 1: all count equally"),
        (capacity.variance, "0: all count equally; 1: one criterion decides each score"),
    ):
        with suppress(InputError):  # It cannot be had for every capacity.
            rows.append((index.__name__, index(), meaning))
    table = pd.DataFrame(rows, columns=["index", "value", "meaning"])
    whole = Section("whole", "The whole capacity", table=table, style=".3f")
    return Section(
        "indices",
        "Banzhaf, veto and favour",
        "Veto is how far a low value forces a low score, and favour how far a high value forces a "
        "high one. Both are 0.5 under a plain mean.",
        table=indices_table(capacity).iloc[:, :5].set_index("criterion"),
        style="z.3f",
        parts=[whole],
    )
