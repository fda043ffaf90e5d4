"""The report on a ranker of options: accuracy, what matters, the data and the ranking."""

from collections.abc import Mapping
from pathlib import PurePath
from typing import Any

import pandas as pd

from capacitas._util.errors import collect_warnings
from capacitas._util.folds import FOLDS
from capacitas.formats.reports.page import HALF, WIDTH, embedded, rendered
from capacitas.study.capacities import (
    importance_finding,
    intervals_finding,
)
from capacitas.study.figures.capacity import interaction_heatmap, shapley_bars
from capacitas.study.options import (
    chances,
    choices,
    decisions,
    explanations,
    findings,
    reasons,
    tables,
    uncertainty,
)
from capacitas.study.options.audit import all_clear
from capacitas.study.options.columns import CRITERIA, Column
from capacitas.study.options.figures.chances import calibration_plot, confusion_plot, roc_plot
from capacitas.study.options.figures.explanations import reason_waterfall, stacked_contributions
from capacitas.study.options.figures.shapes import shape_plot
from capacitas.study.options.fits import OptionFit
from capacitas.study.options.scored import Scored
from capacitas.study.options.shapes import has_shapes, shape_views, surprises
from capacitas.study.pairs import KEY, pairs_of, verdicts_of

_MOST_ROWS, _TOP = 500, 5


def report_bytes(fit: OptionFit, groups: Mapping[str, str]) -> bytes:
    """With intervals and rank ranges, if the fit has a bootstrap."""
    with collect_warnings():  # The fit's own warnings are in the report.
        parts = _data(fit) | _model(fit, groups) | _chances(fit) | _ranking(fit, groups)
    return rendered("options.html", **parts)


def _data(fit: OptionFit) -> dict[str, Any]:
    description, settings = fit.description, fit.settings
    assert description is not None and settings is not None
    table, labels = description.table, description.labels
    columns = pd.DataFrame(
        {
            "Column": column.name,
            "Role": column.role + (f" ({column.reason})" if column.reason else ""),
            "Better": _better(column),
            "Levels": (", " if column.is_unordered else " < ").join(column.levels or ())
            + " (suggested)" * (column.order_suggested and not column.is_unordered),
        }
        for column in description.columns
    )
    return {
        "source": PurePath(table.source).name,
        "rows": len(table.frame),
        "notes": [*table.notes, *table.warnings],
        "columns": columns,
        "all_clear": all_clear(description.problem) if description.graded else None,
        "audit": description.findings(settings) if description.graded else None,
        "best_end": description.best_end,
        "guesses": description.guesses,
        "judgements": [j.in_words(labels) for j in description.judgements[:_MOST_ROWS]],
        "statements": len(description.judgements),
    }


def _better(column: Column) -> str:
    if column.role not in (*CRITERIA, "grade"):
        return ""
    if column.shape:
        return {"peak": "in between"}.get(column.shape, "as learned")
    if column.levels and column.role == "grade":
        return column.worst_to_best[-1]
    way = "more" if column.direction == "benefit" else "less"
    return way + " (suggested)" * column.direction_suggested


def _model(fit: OptionFit, groups: Mapping[str, str]) -> dict[str, Any]:
    assert fit.description is not None
    model, refits, evaluation = fit.model, fit.refits, fit.evaluation
    capacity, options = model.capacity, fit.description.problem.rows
    weights = reasons.importance_table(model, options)
    difference = reasons.difference_finding(model, weights)
    verdicts, pairs = verdicts_of(model), pairs_of(model, refits)
    importance = [importance_finding(capacity, difference, verdicts)]
    shapley = refits.shapley() if refits else None
    if refits and shapley is not None:
        importance.append(intervals_finding(shapley, refits.shortfall))
    importance += filter(None, [difference, *findings.effect_findings(model)])
    parts: dict[str, Any] = {
        "summary": findings.settings_summary(model),
        "settings": tables.settings_table(model),
        "knowledge": model.params.knowledge,
        "warnings": [warning for warning in fit.warnings if warning not in importance],
        "doubts": [
            *filter(None, [findings.chance_caveat(model, evaluation)]),
            *explanations.entanglement_warnings(model, options),
        ],
        "importance": importance,
        "bars": embedded(
            shapley_bars(
                capacity,
                intervals=shapley,
                verdicts=verdicts,
                on_rows=None if weights is None else weights[reasons.ON_ROWS],
            ),
            "bars",
        ),
        "interaction": findings.pairs_finding(model, evaluation, refits),
        "ranges": uncertainty.ABOUT_RANGES,
        "refits": refits and len(refits.capacities),
        "seed": model.params.random_state,
    }
    if weights is not None and groups.keys() & set(model.inputs):
        parts["groups"] = reasons.group_texts(weights, groups).reset_index()
    if capacity.k > 1 or (pairs is not None and len(pairs)):
        heatmap = interaction_heatmap(capacity, groups, pairs=pairs)
        parts["heatmap"], parts["key"] = embedded(heatmap, "heatmap"), pairs is not None and KEY
    if has_shapes(model):
        problem = fit.description.problem
        parts["surprises"] = surprises(model, problem)
        parts["shapes"] = [
            (view, embedded(shape_plot(view), f"shape{i}", HALF))
            for i, view in enumerate(shape_views(model, problem.options))
        ]
    if evaluation:
        parts["accuracy"] = findings.accuracy_finding(evaluation)
        parts["comparisons"] = findings.costs(model, evaluation).values()
        parts["accuracies"], parts["folds"] = tables.accuracy_table(model, evaluation), FOLDS
    return parts


def _chances(fit: OptionFit) -> dict[str, Any]:
    model, parts = fit.model, dict[str, Any]()
    if model.decision is not None:
        good = decisions.good_grades(model, model.decision.policy.least_good)
        said = decisions.policy_text(model.decision.policy)
        parts["rule"] = f"{decisions.rule_text(model.decision)} Good means {good}. {said}"
    if fit.evaluation and (sets := fit.evaluation.model.choices) is not None:
        plot = embedded(calibration_plot(chances.calibration_table(sets), "sets"), "calibration")
        parts["chances"] = [
            (chances.calibration_finding(sets, "favourites are chosen", "sets"), plot)
        ]
        parts["about_choices"] = choices.ABOUT
    if fit.evaluation is None or not (folds := fit.evaluation.model.folds):
        return parts
    confusion = chances.confusion_table(model, folds)
    parts["chances"] = [
        (
            chances.confusion_finding(model, fit.evaluation.model),
            embedded(confusion_plot(confusion), "confusion", HALF if len(confusion) < 7 else WIDTH),
        ),
        (
            chances.calibration_finding(folds),
            embedded(calibration_plot(chances.calibration_table(folds)), "calibration", HALF),
        ),
    ]
    if len(confusion) == 2:
        roc = chances.roc_table(folds)
        parts["chances"].append(
            (chances.roc_finding(model, roc), embedded(roc_plot(roc), "roc", HALF))
        )
    if model.decision is not None:
        parts["costs"] = decisions.cost_texts(model, folds)
        parts["costs_note"] = decisions.TABLE_NOTE
        parts["saving"] = decisions.cost_finding(model, folds)
    return parts


def _ranking(fit: OptionFit, groups: Mapping[str, str]) -> dict[str, Any]:
    assert fit.description is not None
    model, own = fit.model, fit.description.problem
    names = pd.Series(fit.description.labels, own.options.index, name="option")
    scored = Scored.of(model, own.rows, names if own.sets is None else own.names)
    results = scored.results
    given = [column.name for column in fit.description.with_role("grade")]
    given += [] if own.sets is None else list(own.sets.columns)
    ranked = tables.ranked_table(model, results, fit.description.table.frame[given])
    ranked = ranked.head(_MOST_ROWS).drop(columns="confidence", errors="ignore")
    ranked = scored.with_sub_scores(ranked, groups)
    main = reasons.reason_columns(
        model, own.rows.loc[ranked.index] if own.sets is None else own.rows, 1
    )
    ranked = tables.with_columns(ranked, main.set_axis(["main reason"], axis=1))
    if fit.refits:
        top = _TOP if own.sets is None else 1
        ranges = scored.rank_ranges(fit.refits, top)
        ranges["top"] = ranges["top"].map("{:.0%}".format, na_action="ignore")
        ranked = uncertainty.with_rank_ranges(ranked, ranges, top)
    for name in ["score"] + ["chance"] * (own.sets is not None):
        ranked[name] = ranked[name].map("{:.3f}".format, na_action="ignore")
    first, example = scored.finding(fit.source), None
    if scored.sets is not None:
        number = scored.sets.numbers[scored.order[0]]
        example, scored = scored.sets.names()[number], scored.of_set(number)
    elif fit.refits and len(scored.order) > 1:
        first += " " + uncertainty.call_finding(fit.refits, scored.option(0), scored.option(1))[0]
    steps, typical, whom = scored.reasons(best := scored.option(0))
    return {
        "first": first,
        "example": example,
        "why": reasons.reason_finding(best.name, steps, typical, whom, best.decision),
        "waterfall": embedded(reason_waterfall(steps, best.name, typical, whom), "waterfall"),
        "stack": embedded(stacked_contributions(scored.top_contributions(10)), "stack"),
        "ranking": ranked.astype(object).where(ranked.notna(), "").map(explanations.value_text),
        "classes": tables.class_ranges(model),
    }
