"""What a model was fitted on, and how it was solved."""

from functools import partial

import pandas as pd

from capacitas._util.wording import counted
from capacitas.choquet.fitted.model import ChoquetModel
from capacitas.choquet.settings.arguments import SCALINGS, SETTINGS
from capacitas.study.options.columns import CRITERIA, Column
from capacitas.study.options.figures.curves import convergence_plot
from capacitas.study.options.fits import settings_summary
from capacitas.study.options.sections.worked import Worked
from capacitas.study.section import Section

_MOST_STATEMENTS = 500


def data(results: Worked) -> Section | None:
    """How the table was read, and each column's role."""
    if (described := results.fit.description) is None:
        return None
    table = described.table
    columns = pd.DataFrame(
        {
            "column": column.name,
            "role": f"{column.role} ({column.reason})" if column.reason else column.role,
            "better": _better(column),
            "levels": _levels(column),
        }
        for column in described.columns
    )
    return Section(
        "data",
        "Data",
        f"{table.title} has {counted(len(table.frame), 'row')}.",
        table=columns.set_index("column"),
        more=[*table.notes, *described.guesses],
        cautions=table.warnings,
    )


def _better(column: Column) -> str:
    if column.role not in (*CRITERIA, "grade"):
        return ""
    if column.shape:
        return {"peak": "in between"}.get(column.shape, "as learned")
    if column.levels and column.role == "grade":
        return column.worst_to_best[-1]
    way = "more" if column.direction == "benefit" else "less"
    return f"{way} (suggested)" if column.direction_suggested else way


def _levels(column: Column) -> str:
    if column.is_unordered:
        return ", ".join(column.levels or ())
    order = " < ".join(column.levels or ())
    return f"{order} (suggested)" if column.order_suggested else order


def statements(results: Worked) -> Section | None:
    """Those that the user made."""
    if (described := results.fit.description) is None or not (stated := described.judgements):
        return None
    told = [one.in_words(described.labels) for one in stated[:_MOST_STATEMENTS]]
    cut = f"These are the first {len(told)} of {len(stated):,}." if len(told) < len(stated) else ""
    return Section("statements", "Stated preferences", base=cut, more=told)


def knowledge(results: Worked) -> Section | None:
    """The sentences that the capacity obeys."""
    told = results.model.params.knowledge
    return Section("knowledge", "Knowledge that the model obeys", more=told) if told else None


def selection(results: Worked) -> Section | None:
    """Which of the candidates was chosen, and why."""
    if len((training := results.model.training).candidates) < 2:
        return None
    best = max(training.candidates, key=lambda candidate: candidate.c_index)
    why = "did best in cross-validation"
    if (best.k, best.scaling) != (training.k, training.scaling):
        rival = f"k = {best.k} with {SCALINGS[best.scaling]}"
        why = f"is the simplest model within noise of the best, {rival}"
    rows = [(c.scaling, f"k = {c.k}", c.c_index) for c in training.candidates]
    table = pd.DataFrame(rows, columns=["scaling", "k", "C-index"])
    return Section(
        "selection",
        "How it was chosen",
        f"k = {training.k} with {SCALINGS[training.scaling]} {why}.",
        note="These figures made the choice, so they flatter. The accuracy is from other folds.",
        table=table.pivot_table("C-index", "scaling", "k", sort=False),
        style=".4f",
    )


def convergence(results: Worked) -> Section:
    """How close to the optimum the solver is known to be."""
    training = results.model.training
    told = "convergence", "What the solver certifies", _certificate(results.model)
    if len(training.objectives) < 2:
        return Section(*told)
    table = pd.DataFrame({"objective": training.objectives, "lower bound": training.bounds})
    table.index = pd.RangeIndex(1, len(table) + 1, name="iteration")
    table["gap"] = (1 - table["lower bound"] / table["objective"]).fillna(0)
    return Section(*told, table=table, draw=partial(convergence_plot, table))


def _certificate(model: ChoquetModel) -> str:
    training, solver, tol = model.training, model.params.solving, model.params.tol
    if model.is_given:
        return "The capacity was given, so nothing was solved."
    if model.params.agreed_margin == 0:
        return "The weights were agreed. Only the curves, and a theme's split, were learned."
    if not solver.iterates:
        return f"Solved exactly, by {solver.title}: {solver.optimum} is {training.objective:z.4g}."
    short = "" if training.gap <= tol else f", short of the tolerance of {tol:.2%}"
    given = model.method.certifies
    if training.scaling == "learned":
        given = "given the curves, which have no certificate."
    return (
        f"After {counted(len(training.objectives), 'cutting plane')} the objective is certified "
        f"to be within {training.gap:.3%} of the best possible{short}. That certifies the "
        f"capacity, {given}"
    )


def settings(results: Worked) -> Section:
    """Those that bear on the fit, and what "auto" came to."""
    model, refits, rows = results.model, results.fit.refits, {}
    params = model.params
    for name in ("scaling", "missing") if model.is_given else filter(params.bears_on_fit, SETTINGS):
        is_chosen = getattr(params, name) == "auto"
        value = getattr(model.training if is_chosen else params, name)
        if is_chosen or (value is not None and (name != "binning" or params.bins)):
            text = f"{value:.12g}" if isinstance(value, float) else str(value)
            rows[name] = f"{text} (chosen from the data)" if is_chosen else text
    rows.setdefault("solver", "none: the capacity was given")
    return Section(
        "settings",
        "Settings",
        f"A Choquet integral, scoring from 0 to 1: {settings_summary(model)}.",
        f"The model was refitted on {len(refits.capacities)} resamples." if refits else "",
        table=pd.Series(rows, name="value").rename_axis("setting").to_frame(),
    )
