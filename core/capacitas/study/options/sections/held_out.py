"""What the rows that were held out show."""

from functools import partial

import numpy as np
import pandas as pd
from sklearn.metrics import roc_curve

from capacitas._util.arrays import Floats
from capacitas._util.errors import Finding
from capacitas._util.wording import counted, per_cent, quoted
from capacitas.study.options.accuracy import knowledge_finding, rival_finding
from capacitas.study.options.evaluation import DECIMALS, weighted_mean
from capacitas.study.options.figures.chances import calibration_plot, confusion_plot, roc_plot
from capacitas.study.options.held_out import accuracy_table, titled
from capacitas.study.options.sections.worked import Worked
from capacitas.study.rejection import USUAL_REJECTED, advice, review_section
from capacitas.study.section import Section
from capacitas.study.significance import is_noise, share_interval
from capacitas.values.names import as_text

_MOST_GRADES_BESIDE = 6
_ROWS_A_POINT, _MOST_POINTS = 20, 10
# With this many rows, a share is known to within 10 points.
_ENOUGH_ROWS = 100
# Where one grade has this share of the rows, being right says little.
_DOMINANT = 0.85


def accuracy(results: Worked) -> Section | None:
    """The model beside its baselines, and what the knowledge and the method do to it."""
    if (evaluation := results.fit.evaluation) is None:
        return None
    costs = {
        "knowledge_cost": knowledge_finding(evaluation),
        "method_cost": rival_finding(results.model, evaluation),
    }
    folds = counted(len(evaluation.model.c_indices), "fold")
    return Section(
        "accuracy",
        "Accuracy",
        base=f"Of {evaluation.question}, over {folds}, each fitted anew.",
        note=results.measure.note,
        table=accuracy_table(evaluation, results.model.method).rename(columns={"mean": "C-index"}),
        style=".3f",
        styles={"hit rate": ".1%"},
        more=[Finding(text, code) for code, text in costs.items() if text],
    )


def confusion(results: Worked) -> Section | None:
    """How often the grade is right, beside the base rate. Where that is high, the C-index leads."""
    if (measured := results.held_out_grades) is None:
        return None
    rows, names = measured.predictions, [as_text(grade) for grade in results.model.classes.tolist()]
    counts = np.zeros((len(names), len(names)))
    np.add.at(counts, (rows["grades"], rows["predicted"]), rows["weights"])
    table = pd.DataFrame(counts, pd.Index(names, name="true grade"), names).iloc[::-1, ::-1]
    sizes, right = table.sum(axis=1), np.trace(table)
    is_commonest = rows["grades"] == len(sizes) - 1 - sizes.argmax()
    gains = rows["weights"] * (rows["right"] - is_commonest)
    is_clear = gains.sum() > 0 and not is_noise(gains)
    verdict = "" if is_clear else ", so the model is not shown to do better"
    cases = "rows" if (rows["weights"] == 1).all() else "rows, by weight"
    finding = (
        f"The grade is right for {right:,.0f} of {sizes.sum():,.0f} {cases} "
        f"({per_cent(right / sizes.sum())}). The base rate is {per_cent(sizes.max() / sizes.sum())}"
        f": always saying {quoted(sizes.idxmax())} gets {sizes.max():,.0f} right{verdict}."
    )
    if sizes.max() >= _DOMINANT * sizes.sum():
        finding = (
            f"Most rows have one grade, so go by the C-index: {measured.c_indices.mean():.1%} of "
            f"pairs are in the right order. {finding}"
        )
    return Section(
        "confusion",
        "Is the grade right?",
        finding,
        note="The confusion matrix.",
        table=table,
        draw=partial(confusion_plot, table),
        style=",.0f",
        is_small=len(table) <= _MOST_GRADES_BESIDE,
    )


def calibration(results: Worked) -> Section | None:
    """For rows of about equal confidence: the share that is right, with a 95 % interval."""
    evaluation, measure = results.fit.evaluation, results.measure
    if evaluation is None or (rows := measure.confidences(evaluation.model)) is None:
        return None
    points = min(max(len(rows) // _ROWS_A_POINT, 1), _MOST_POINTS)
    place = (rows["confidence"].rank(method="min") - 1) * points // len(rows)
    table = pd.DataFrame(
        {name: weighted_mean(alike, name) for name in ("confidence", "right")}
        | {"rows": len(alike)}
        for _, alike in rows.groupby(place)
    ).set_index("confidence")
    table["low"], table["high"] = share_interval(table["right"], table["rows"])
    cases = f"{evaluation.outcome.case}s"
    return Section(
        "calibration",
        "Do the chances hold?",
        _calibration_finding(rows, table, measure.hits, cases),
        note="The calibration plot.",
        table=table,
        draw=partial(calibration_plot, table, cases),
        style=".1%",
        styles={"rows": ",.0f"},
        is_small=True,
    )


def _calibration_finding(rows: pd.DataFrame, table: pd.DataFrame, hits: str, cases: str) -> str:
    """Whether confidence can be taken at its word, on the whole and at each level."""
    said, right = weighted_mean(rows, "confidence"), weighted_mean(rows, "right")
    means = f"The mean confidence is {per_cent(said)}, and {per_cent(right)} of the {hits}"
    low, high = share_interval(right, len(rows))
    if not low - 0.02 <= said <= high + 0.02:
        return f"{means}: the model is {'too sure' if said > right else 'too modest'}."
    if len(rows) < _ENOUGH_ROWS:
        return (
            f"{means}. With {len(rows)} {cases}, that could be anything from {low:.0%} to "
            f"{high:.0%}; about {_ENOUGH_ROWS} {cases} would tell it to within 10 points."
        )
    levels = table.index.to_numpy()
    misses = np.maximum(table["low"] - levels, levels - table["high"])
    if misses.max() <= 0.02:
        return f"{means}: the two agree."
    worst = float(misses.idxmax())
    return f"{means}. But at a confidence of {worst:.0%}, {table['right'][worst]:.0%} are right."


def roc(results: Worked) -> Section | None:
    """For two grades: the share of the better that is found, by that of the worse let in."""
    if (measured := results.held_out_grades) is None or len(results.model.classes) != 2:
        return None
    places = [(pd.Series(fold.scores).rank() - 0.5) / len(fold.scores) for fold in measured.folds]
    rows = measured.predictions
    let_in, recall, _ = roc_curve(
        rows["grades"], np.concatenate(places).round(3), sample_weight=rows["weights"]
    )
    table = pd.DataFrame({"found": recall}, pd.Index(let_in, name="let in"))
    worse, better = (quoted(as_text(grade)) for grade in results.model.classes.tolist())
    return Section(
        "roc",
        "Are the two grades told apart?",
        f"A cut-off that lets in at most 10% of the rows graded {worse} finds "
        f"{per_cent(recall[let_in <= 0.1].max())} of those graded {better}. Chance would find 10%.",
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
    curves = {
        titles[measured]: getattr(measured, name)
        for measured in (evaluation.model, evaluation.baseline)
    }
    return {title: curve for title, curve in curves.items() if curve is not None}


def rows_to_review(results: Worked, *, rejected: int = USUAL_REJECTED) -> Section | None:
    """How right the grades are, once people review the rows that the model is least sure of."""
    if not (curves := _curves(results, "grade_curve")) or results.table is None:
        return None
    if (confidence := results.scored.confidence) is None:
        return None
    title = next(iter(curves))
    curves[title], finding = review_by_confidence(curves[title], confidence, rejected)
    return review_section("rows_to_review", "Least sure rows", finding, curves, rejected)


def review_by_confidence(
    curve: pd.DataFrame, confidence: Floats, rejected: int
) -> tuple[pd.DataFrame, str]:
    """The curve with cut-offs that pick each share of these rows, and its reading at one point.

    Each fold's model has confidences of its own, so theirs would not suit the final model.
    """
    levels, counts = np.unique(confidence[~np.isnan(confidence)], return_counts=True)
    levels, reached, total = np.append(0, levels), np.append(0, counts.cumsum()), int(counts.sum())
    nearest = np.abs(reached - curve.index.to_numpy()[:, None] / 100 * total).argmin(axis=1)
    curve, count = curve.assign(cutoff=levels[nearest]), int(reached[nearest[rejected]])
    share, right = round(100 * count / total), curve["accuracy"]
    if count == 0 or share > curve.index[-1]:
        why = f"No cut-off of confidence picks about {rejected}% of these rows. "
        unreviewed = f"With no review, {per_cent(right[0])} of rows are right."
        return curve, why + unreviewed if rejected else unreviewed
    which = (
        f"the {count:,} of {counted(total, 'row')} ({share}%) with a confidence up to "
        f"{curve['cutoff'][rejected]:.{DECIMALS}f}"
    )
    return curve, advice(which, right, share, total)


def close_calls(results: Worked, *, rejected: int = USUAL_REJECTED) -> Section | None:
    """The same for the order: of pairs, or within sets."""
    if (evaluation := results.fit.evaluation) is None:
        return None
    measure, curves = results.measure, _curves(results, "pair_curve")
    finding = measure.review_finding(evaluation.model.pair_curve, rejected, evaluation.size)
    return review_section("close_calls", measure.closest, finding, curves, rejected)
