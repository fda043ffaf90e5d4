"""Which learner to use, and verdicts on the learners that allow for noise."""

from collections.abc import Mapping

import numpy as np

from capacitas._util.arrays import Floats
from capacitas._util.wording import counted, quoted
from capacitas.label_ranking.label_sets import has_split
from capacitas.label_ranking.learned import model_of
from capacitas.label_ranking.learners.base import LabelRanker
from capacitas.label_ranking.learners.catalogue import (
    BASELINE,
    BASELINES,
    LEARNERS,
    RELEVANCE,
    title_of,
    usable_unasked,
)
from capacitas.study.labels.held_out import LabelAccuracy
from capacitas.study.significance import noise_margin, paired_margin


def most_accurate(comparison: Mapping[str, LabelAccuracy]) -> str:
    """The one with the highest held-out τ."""
    return max(comparison, key=lambda name: comparison[name].taus.mean())


def best_learner(comparison: Mapping[str, LabelAccuracy]) -> str:
    """The one to use if the user picks none: the most accurate whose file holds nobody's row.

    An analysis from an older file, which has only the folds' means, must predict as it did. It
    keeps the most accurate of all until it is fitted again.
    """
    if all(accuracy.pieces is None for accuracy in comparison.values()):
        return most_accurate(comparison)
    return most_accurate({name: comparison[name] for name in usable_unasked(comparison)})


def tau_margin(first: LabelAccuracy, second: LabelAccuracy) -> float:
    """How far two learners' τ can differ by chance."""
    return _margin(first.taus - second.taus, first.pieces, second.pieces)


def _margin(gains: Floats, pieces: Floats | None, other: Floats | None) -> float:
    """Paired by person; or without both learners' pieces, by the folds' ``gains``."""
    if pieces is None or other is None:
        return noise_margin(gains, 1 / len(gains))
    return paired_margin(pieces - other)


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
    margin = _margin(gains, comparison[best].loss_pieces, comparison[RELEVANCE].loss_pieces)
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
    sizes = (model_of(model).rows, "row"), (model.n_features_in_, "feature"), (labels, "label")
    return f"{title_of(model)}; {', '.join(counted(*size) for size in sizes)}"


def privacy_note(model: LabelRanker) -> str:
    """What the model's file holds of the data."""
    if holds := model_of(model).training_data:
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
