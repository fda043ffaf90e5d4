"""Label-ranking results in plain sentences."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from capacitas._util.arrays import Bools, Floats
from capacitas._util.wording import counted, quoted
from capacitas.label_ranking.label_sets import has_split
from capacitas.label_ranking.learners.base import LabelRanker
from capacitas.label_ranking.learners.catalogue import (
    BASELINE,
    BASELINES,
    LEARNERS,
    RELEVANCE,
    title_of,
)
from capacitas.study.labels.held_out import LabelAccuracy
from capacitas.study.labels.tables import best_learner, most_accurate, tau_margin
from capacitas.study.rejection import review_advice
from capacitas.study.significance import noise_margin, paired_margin

TAU_NOTE = (
    "τ is 1 if every pair of labels is in the right order, and 0 by chance. The mean and standard "
    "deviation are over the same held-out folds. The best of several looks slightly better than "
    "it is."
)


def sets_finding(comparison: Mapping[str, LabelAccuracy]) -> str:
    """Whether ranking pays, beside one classifier a label."""
    losses = {
        name: a.sets["ranking loss"].to_numpy()
        for name, a in comparison.items()
        if a.sets is not None
    }
    others = [name for name in losses if name not in BASELINES]
    if not others or RELEVANCE not in losses:
        return "Lower losses are better, and a higher F1."
    best = min(others, key=lambda name: losses[name].mean())
    gains = losses[RELEVANCE] - losses[best]
    own, other = comparison[best].loss_pieces, comparison[RELEVANCE].loss_pieces
    if own is None or other is None:
        margin = noise_margin(gains, 1 / len(gains))
    else:
        margin = paired_margin(own - other)
    verdict = "a clear gain" if gains.mean() > 0 else "clearly worse"
    if abs(gains.mean()) <= margin:
        verdict = "within noise"
    return (
        f"{quoted(LEARNERS[best].title)} has a ranking loss of {losses[best].mean():.3f}, against "
        f"{losses[RELEVANCE].mean():.3f} for one classifier a label (binary relevance): {verdict}."
    )


def model_summary(model: LabelRanker) -> str:
    """What a model is, in a line."""
    labels = len(model.labels_) - has_split(model.labels_)
    sizes = (model.fitted.rows, "row"), (model.n_features_in_, "feature"), (labels, "label")
    return f"{title_of(model)}; {', '.join(counted(*size) for size in sizes)}"


def privacy_note(model: LabelRanker) -> str:
    """What the model's file holds of the data."""
    if holds := model.training_data():
        return (
            f"The file holds {holds}, since this learner needs them. Share it as you would the "
            "data."
        )
    return "The file holds none of your rows."


def passed_over_note(comparison: Mapping[str, LabelAccuracy]) -> str | None:
    """Why the most accurate learner is not in use, if the user has picked none."""
    if (best := most_accurate(comparison)) == (used := best_learner(comparison)):
        return None
    return (
        f"{quoted(LEARNERS[used].title)} is in use. {quoted(LEARNERS[best].title)} has a higher τ, "
        "but its file can give single respondents away, so it is used only if you pick it. "
        f"{quoted(LEARNERS['auto'].title)} is often as accurate, and holds nobody's row."
    )


def comparison_finding(comparison: Mapping[str, LabelAccuracy]) -> str:
    """Whether the features help, allowing for noise."""
    baseline = comparison[BASELINE].taus
    consensus = f"{baseline.mean():.3f} for one consensus ranking"
    if not (others := {name: a for name, a in comparison.items() if name != BASELINE}):
        return f"On rows it has not seen, Kendall's τ is {consensus}."
    taus = others[best := most_accurate(others)].taus
    if np.array_equal(taus, baseline):
        return f"On rows it has not seen, Kendall's τ is {consensus}, and no learner does better."
    # Folds push a consensus below the 0 of chance where there is none.
    gain = taus.mean() - max(baseline.mean(), 0)
    margin = tau_margin(others[best], comparison[BASELINE])
    verdict = "the features do not help here"
    if gain > 0.005:
        verdict = "the features help" if gain > margin else "the difference is within noise"
    return (
        f"On rows it has not seen, {quoted(LEARNERS[best].title)} reaches a Kendall's τ of "
        f"{taus.mean():.3f}, against {consensus}: {verdict}."
    )


def missing_labels_finding(taus: pd.DataFrame) -> str:
    """Which learner holds up best."""
    best = str(taus.iloc[-1].idxmax())
    return (
        f"With {taus.index[-1]}% of the training labels missing, {quoted(best)} does best: τ is "
        f"{taus[best].iloc[-1]:.3f}, against its {taus[best].iloc[0]:.3f} with none missing."
    )


def first_choice_finding(first: pd.Series) -> str:
    """The likeliest first choice."""
    return f"{quoted(first.idxmax())} is the likeliest first choice ({first.max():.0%})."


def closest_call_finding(pairwise: pd.DataFrame) -> str:
    """The pair of labels that the model is least sure of."""
    chances, (first, second) = pairwise.to_numpy(), np.triu_indices(len(pairwise), 1)
    closest = np.abs(chances[first, second] - 0.5).argmin()
    a, b = int(first[closest]), int(second[closest])
    return (
        f"The closest call is {quoted(pairwise.index[a])} before {quoted(pairwise.index[b])} "
        f"({chances[a, b]:.0%})."
    )


def partial_order_finding(order: Bools, threshold: float) -> str:
    """How much a partial order says."""
    pairs = len(order) * (len(order) - 1) // 2
    return (
        f"The model is more than {threshold:.0%} sure of {order.sum()} of the "
        f"{counted(pairs, 'pair')}."
    )


def tau_rejection_finding(curve: pd.DataFrame, rejected: int, by_fold: Floats, size: int) -> str:
    """The reading of the accuracy–rejection curve at one point, for ``size`` held-out rows."""
    taus = curve["accuracy"]
    if rejected == 0:
        return f"With no review, τ is {taus[0]:.3f}."
    which = f"the {rejected}% of rows with a confidence up to {curve['cutoff'][rejected]:.2f}"
    figures = f"on the rest τ is {taus[rejected]:.3f}, against {taus[0]:.3f} with no review"
    spread = float(by_fold.std() * np.sqrt(size / max(len(by_fold) - 1, 1)))
    return review_advice(which, figures, taus[0], taus[rejected], rejected, size, spread=spread)


def completeness_finding(curve: pd.DataFrame, threshold: float) -> str:
    """The reading of the completeness–correctness curve at one threshold."""
    completeness, correctness = (curve[name][threshold] for name in curve.columns)
    if completeness == 0:
        return f"The model is never more than {threshold:.0%} sure of a pair."
    return (
        f"At {threshold:.0%} the model orders {completeness:.0%} of pairs, and has "
        f"{(1 + correctness) / 2:.1%} of those right (correctness {correctness:.3f})."
    )
