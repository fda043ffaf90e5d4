"""How far a model's grades and their chances can be trusted, from the rows that were held out."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from sklearn.metrics import roc_curve

from capacitas._util.arrays import Floats
from capacitas._util.wording import counted, per_cent, quoted
from capacitas.choquet.fitted.model import ChoquetModel
from capacitas.study.options.evaluation import Accuracy, FoldPrediction
from capacitas.study.rejection import review_advice
from capacitas.study.significance import share_interval
from capacitas.values.names import as_text

#: Confidences are given to so many decimals, so that a cut-off picks the same rows everywhere.
DECIMALS = 3
_ROWS_A_POINT, _MOST_POINTS = 20, 10
# With this many rows, a share is known to within 10 points.
_ENOUGH_ROWS = 100
# Where one grade has this share of the rows, being right says little.
_DOMINANT = 0.85


def pooled(folds: Sequence[FoldPrediction]) -> pd.DataFrame:
    """A row for each held-out one, with its `Measure.confidences` and grades."""
    fields = "grades", "predicted", "confidence", "weights"
    rows = pd.DataFrame(
        {name: np.concatenate([getattr(f, name) for f in folds]) for name in fields}
    )
    return rows.assign(right=(rows["grades"] == rows["predicted"]) * 1.0)


def _mean(rows: pd.DataFrame, column: str) -> float:
    return float(np.average(rows[column], weights=rows["weights"]))


def confusion_table(model: ChoquetModel, folds: Sequence[FoldPrediction]) -> pd.DataFrame:
    """The rows of each true grade, by predicted grade in the columns. The best comes first."""
    rows, names = pooled(folds), [as_text(grade) for grade in model.classes.tolist()]
    counts = np.zeros((len(names), len(names)))
    np.add.at(counts, (rows["grades"], rows["predicted"]), rows["weights"])
    return pd.DataFrame(counts, pd.Index(names, name="true grade"), names).iloc[::-1, ::-1]


def confusion_finding(model: ChoquetModel, accuracy: Accuracy) -> str:
    """How often the grade is right, beside the base rate. Where that is high, the C-index leads."""
    table, rows = confusion_table(model, accuracy.folds), pooled(accuracy.folds)
    sizes, right = table.sum(axis=1), np.trace(table)
    is_commonest = rows["grades"] == len(sizes) - 1 - sizes.argmax()
    gains = rows["weights"] * (rows["right"] - is_commonest)
    is_clear = gains.sum() > 2 * np.sqrt((gains**2).sum())
    base = per_cent(sizes.max() / sizes.sum())
    verdict = "" if is_clear else ", so the model is not shown to do better"
    lead = ""
    if sizes.max() >= _DOMINANT * sizes.sum():
        lead = (
            f"Most rows have one grade, so go by the C-index: {accuracy.c_indices.mean():.1%} of "
            "pairs are in the right order. "
        )
    return (
        f"{lead}The grade is right for {right:,.0f} of {sizes.sum():,.0f} {_cases(rows)} "
        f"({per_cent(right / sizes.sum())}). The base rate is {base}: "
        f"always saying {quoted(sizes.idxmax())} gets {sizes.max():,.0f} right{verdict}."
    )


def _cases(rows: pd.DataFrame) -> str:
    return "rows" if (rows["weights"] == 1).all() else "rows, by weight"


def calibration_table(rows: pd.DataFrame) -> pd.DataFrame:
    """For rows of about equal ``confidence``: the share ``right``, with a 95 % interval."""
    points = min(max(len(rows) // _ROWS_A_POINT, 1), _MOST_POINTS)
    place = (rows["confidence"].rank(method="min") - 1) * points // len(rows)
    table = pd.DataFrame(
        {"confidence": _mean(own, "confidence"), "right": _mean(own, "right"), "rows": len(own)}
        for _, own in rows.groupby(place)
    )
    low, high = share_interval(table["right"].to_numpy(), table["rows"].to_numpy())
    return table.assign(low=low, high=high).set_index("confidence")


def calibration_finding(rows: pd.DataFrame, hits: str, cases: str) -> str:
    """Whether confidence can be taken at its word, on the whole and at each level."""
    table = calibration_table(rows)
    said, right = _mean(rows, "confidence"), _mean(rows, "right")
    found = f"The mean confidence is {per_cent(said)}, and {per_cent(right)} of the {hits}"
    low, high = share_interval(right, len(rows))
    if not low - 0.02 <= said <= high + 0.02:
        return f"{found}: the model is {'too sure' if said > right else 'too modest'}."
    if len(rows) < _ENOUGH_ROWS:
        return (
            f"{found}. With {len(rows)} {cases}, that could be anything from {low:.0%} to "
            f"{high:.0%}; about {_ENOUGH_ROWS} {cases} would tell it to within 10 points."
        )
    levels = table.index.to_numpy()
    misses = np.maximum(table["low"] - levels, levels - table["high"])
    if misses.max() > 0.02:
        worst = float(misses.idxmax())
        return (
            f"{found}. But at a confidence of {worst:.0%}, {table['right'][worst]:.0%} are right."
        )
    return f"{found}: the two agree."


def roc_table(folds: Sequence[FoldPrediction]) -> pd.DataFrame:
    """For two grades: the share of the better that is ``found``, by that of the worse let in."""
    rows = pooled(folds)
    places = [(pd.Series(f.scores).rank() - 0.5) / len(f.scores) for f in folds]
    let_in, found, _ = roc_curve(
        rows["grades"], np.concatenate(places).round(3), sample_weight=rows["weights"]
    )
    return pd.DataFrame({"found": found}, pd.Index(let_in, name="let in"))


def roc_finding(model: ChoquetModel, roc: pd.DataFrame) -> str:
    """One point of the curve."""
    worse, better = (quoted(as_text(grade)) for grade in model.classes.tolist())
    found = roc["found"][roc.index <= 0.1].max()
    return (
        f"A cut-off that lets in at most 10% of the rows graded {worse} finds {per_cent(found)} of "
        f"those graded {better}. Chance would find 10%."
    )


def with_own_cutoffs(curve: pd.DataFrame, confidence: Floats) -> pd.DataFrame:
    """An accuracy–rejection curve whose cut-offs pick that share of these rows: so many ``rows``.

    Each fold's model has confidences of its own, so theirs would not suit the final model.
    """
    ranked = np.sort(confidence[~np.isnan(confidence)].round(DECIMALS))
    levels, counts = np.append(0, np.unique(ranked)), np.unique(ranked, return_counts=True)[1]
    reached = np.append(0, np.cumsum(counts))
    nearest = np.abs(reached - curve.index.to_numpy()[:, None] / 100 * len(ranked)).argmin(axis=1)
    return curve.assign(cutoff=levels[nearest], rows=reached[nearest], of=len(ranked))


def row_review_finding(curve: pd.DataFrame, rejected: int) -> str:
    """The reading of a curve `with_own_cutoffs` at one point."""
    count, total = int(curve["rows"][rejected]), int(curve["of"][rejected])
    share, right = round(100 * count / total), curve["accuracy"]
    if count == 0 or share > curve.index[-1]:
        why = f"No cut-off of confidence picks about {rejected}% of these rows. " * (rejected > 0)
        return f"{why}With no review, {per_cent(right[0])} of rows are right."
    which = (
        f"the {count:,} of {counted(total, 'row')} ({share}%) with a confidence up to "
        f"{curve['cutoff'][rejected]:.{DECIMALS}f}"
    )
    return advice(which, right, share, total)


def advice(which: str, right: pd.Series, rejected: int, size: int) -> str:
    """Whether to review these cases, given the share ``right`` at each per cent rejected."""
    before, after = per_cent(right[0]), per_cent(right[rejected])
    figures = f"the rest are {after} right, against {before} with no review"
    return review_advice(which, figures, right[0], right[rejected], rejected, size)
