"""What the rows that were held out show."""

from functools import partial

import pandas as pd

from capacitas._util.errors import Finding
from capacitas._util.folds import FOLDS
from capacitas.study.options import chances, decisions
from capacitas.study.options.accuracy import knowledge_finding, rival_finding
from capacitas.study.options.evaluation import FoldPrediction
from capacitas.study.options.figures.chances import calibration_plot, confusion_plot, roc_plot
from capacitas.study.options.held_out import accuracy_table, titled
from capacitas.study.options.sections.worked import Worked
from capacitas.study.rejection import USUAL_REJECTED, review_section
from capacitas.study.section import Section

_MOST_GRADES_BESIDE = 6


def accuracy(results: Worked) -> Section | None:
    """The model beside its baselines, and what the knowledge and the method do to it."""
    if (evaluation := results.fit.evaluation) is None:
        return None
    costs = {
        "knowledge_cost": knowledge_finding(evaluation),
        "method_cost": rival_finding(results.model, evaluation),
    }
    return Section(
        "accuracy",
        "Accuracy",
        base=f"Of {evaluation.question}, over up to {FOLDS} folds, each fitted anew.",
        note=results.measure.note,
        table=accuracy_table(evaluation, results.model.method).rename(columns={"mean": "C-index"}),
        style=".3f",
        styles={"hit rate": ".1%"},
        more=[Finding(text, code) for code, text in costs.items() if text],
    )


def _folds(results: Worked) -> tuple[FoldPrediction, ...]:
    """Those whose grades were predicted."""
    return results.fit.evaluation.model.folds if results.fit.evaluation else ()


def confusion(results: Worked) -> Section | None:
    """The confusion matrix."""
    if (evaluation := results.fit.evaluation) is None or not _folds(results):
        return None
    table = chances.confusion_table(results.model, _folds(results))
    return Section(
        "confusion",
        "Is the grade right?",
        chances.confusion_finding(results.model, evaluation.model),
        note="The confusion matrix.",
        table=table,
        draw=partial(confusion_plot, table),
        style=",.0f",
        is_small=len(table) <= _MOST_GRADES_BESIDE,
    )


def calibration(results: Worked) -> Section | None:
    """Whether a confidence can be taken at its word."""
    evaluation, measure = results.fit.evaluation, results.measure
    if evaluation is None or (rows := measure.confidences(evaluation.model)) is None:
        return None
    table, cases = chances.calibration_table(rows), f"{evaluation.outcome.case}s"
    return Section(
        "calibration",
        "Do the chances hold?",
        chances.calibration_finding(rows, measure.hits, cases),
        note="The calibration plot.",
        table=table,
        draw=partial(calibration_plot, table, cases),
        style=".1%",
        styles={"rows": ",.0f"},
        is_small=True,
    )


def roc(results: Worked) -> Section | None:
    """For two grades."""
    if not _folds(results) or len(results.model.classes) != 2:
        return None
    table = chances.roc_table(_folds(results))
    return Section(
        "roc",
        "Are the two grades told apart?",
        chances.roc_finding(results.model, table),
        note="The ROC curve.",
        table=table,
        draw=partial(roc_plot, table),
        style=".1%",
        is_small=True,
    )


def _curves(results: Worked, name: str) -> dict[str, pd.DataFrame]:
    """The model's and its baseline's, as far as they have one."""
    if (evaluation := results.fit.evaluation) is None:
        return {}
    titles = titled(evaluation, results.model.method)
    curves = {titles[own]: getattr(own, name) for own in (evaluation.model, evaluation.baseline)}
    return {title: curve for title, curve in curves.items() if curve is not None}


def rows_to_review(results: Worked, *, rejected: int = USUAL_REJECTED) -> Section | None:
    """How right the grades are, once people review the rows that the model is least sure of."""
    link, curves = results.model.link, _curves(results, "grade_curve")
    if not curves or link is None or results.table is None:
        return None
    confidence, own = (
        link.confidence(results.scored.results["score"].to_numpy()),
        next(iter(curves)),
    )
    curves[own] = chances.with_own_cutoffs(curves[own], confidence)
    finding = chances.row_review_finding(curves[own], rejected)
    return review_section("rows_to_review", "Least sure rows", finding, curves, rejected)


def close_calls(results: Worked, *, rejected: int = USUAL_REJECTED) -> Section | None:
    """The same for the order: of pairs, or within sets."""
    if (evaluation := results.fit.evaluation) is None:
        return None
    measure, curves = results.measure, _curves(results, "pair_curve")
    finding = measure.review_finding(evaluation.model.pair_curve, rejected, evaluation.size)
    return review_section("close_calls", measure.closest, finding, curves, rejected)


def rule(results: Worked) -> Section | None:
    """The cut-offs, and what they cost."""
    model, folds = results.model, _folds(results)
    if (decision := model.decision) is None or not results.on_rule:
        return None
    good = decisions.good_grades(model, decision.policy.least_good)
    more = [
        Finding(f"Good means {good}. {decisions.policy_text(decision.policy)}", "policy"),
        decisions.share_caveat(decision, results.scored.results["decision"]),
        Finding(decisions.cost_finding(model, folds), "cost") if folds else "",
    ]
    return Section(
        "rule",
        "Decisions",
        results.on_rule[0],
        note=decisions.TABLE_NOTE if folds else "",
        table=decisions.cost_table(model, folds) if folds else None,
        style=",.0f",
        styles={decisions.COST: ",.3f"},
        more=more,
    )
