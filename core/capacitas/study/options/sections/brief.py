"""What a board reads first: who leads, why, how sure that is, and what to beware of."""

from dataclasses import replace
from functools import partial

import plotly.graph_objects as go

from capacitas._util.errors import Finding
from capacitas.study.figures.capacity import shapley_bars
from capacitas.study.figures.marks import largest_first
from capacitas.study.options.accuracy import disputed_finding
from capacitas.study.options.scored import call_finding
from capacitas.study.options.sections import panel, tastes
from capacitas.study.options.sections.ranking import RANKING_STYLES, best_rows
from capacitas.study.options.sections.worked import Worked
from capacitas.study.options.shapes import shapes_in_brief
from capacitas.study.pairs import verdicts_of
from capacitas.study.section import Section

_MOST = 5


def leaders(results: Worked) -> Section | None:
    """The first few by name, and what any rule decides."""
    if (described := results.fit.description) is None:
        return None
    if section := panel.leaders(results):
        return replace(section, more=list(filter(None, [described.best_end])))
    if section := tastes.leaders(results):
        return section
    scored = results.scored
    told = [Finding(scored.finding(results.source), "ranking"), *filter(None, [described.best_end])]
    return Section(
        "leaders",
        "The decision" if results.on_rule else "The ranking",
        table=best_rows(results, _MOST),
        styles=RANKING_STYLES,
        more=[*results.on_rule, *told],
    )


def drivers(results: Worked) -> Section:
    """The weightiest criteria, and which way they count."""
    weights = largest_first(results.model.capacity.shapley().clip(lower=0))[:_MOST]
    first, *more = results.on_importance
    return Section(
        "drivers",
        "What matters",
        first,
        table=weights.rename_axis("criterion").to_frame(),
        draw=partial(_few_bars, results),
        is_small=True,
        style=".0%",
        more=[*more, *shapes_in_brief(results.model)],
    )


def _few_bars(results: Worked) -> go.Figure:
    bars = shapley_bars(results.model.capacity, verdicts=verdicts_of(results.model), count=_MOST)
    return bars.update_xaxes(visible=False).update_layout(
        height=30 * _MOST, margin={"t": 0, "b": 0}
    )


def together(results: Worked) -> Section | None:
    """The pairs, in words."""
    has_pairs = len(results.model.inputs) > 1
    return Section("together", "What goes together", results.on_pairs) if has_pairs else None


def sureness(results: Worked, *, is_measuring: bool = False) -> Section:
    """Held-out accuracy, or why there is none; and with refits, how firm the first place is."""
    fit, more = results.fit, list[str]()
    if fit.evaluation is None:
        first = Finding(_why_unmeasured(results, is_measuring), "not_measured")
    else:
        first = Finding(results.measure.finding(fit.evaluation), "accuracy")
        if disputed := disputed_finding(fit.evaluation):
            more.append(Finding(disputed, "with_and_without"))
    if trust := panel.trust(results):
        first, more = Finding.of(trust.finding), [first, *more]
    elif fit.refits and not results.scored.sets.numbers.any() and len(results.scored.order) > 1:
        more.append(call_finding(fit.refits, results.scored.option(0), results.scored.option(1)))
    return Section("sureness", "How good it is", first, more=more)


def _why_unmeasured(results: Worked, is_measuring: bool) -> str:
    model, described = results.model, results.fit.description
    if model.is_given and described and described.is_panel:
        return "With no overall grade, the weights of the marks are given, and not learned."
    if model.is_given:
        return "The capacity was given, so there is no accuracy to measure."
    if is_measuring:
        return "It is being measured on rows that the model has not seen."
    shortfall = described and results.measure.shortfall(described.statements)
    return shortfall or "Held-out accuracy has not been measured. A full fit measures it."


def cautions(results: Worked) -> Section:
    """The gravest first: that it may be noise, then the data's faults, then the fit's."""
    fit, model = results.fit, results.model
    audit = fit.description.findings(model.params) if fit.description else []
    of_panel = results.standings.cautions if results.standings else []
    said = dict.fromkeys([*results.may_be_noise, *of_panel, *audit, *fit.warnings, *results.doubts])
    return Section(
        "cautions",
        "What to beware of",
        f"The model reproduces {model.outcome.source}, biases included.",
        cautions=list(said),
    )
