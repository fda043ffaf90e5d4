"""What held-out accuracy shows, in words."""

from collections.abc import Mapping

from capacitas._util.wording import counted, listed, rounded_up
from capacitas.choquet.fitted.model import ChoquetModel
from capacitas.choquet.settings.methods import AUTOMATIC
from capacitas.study.options.evaluation import Accuracy, Evaluation

HELPS = "interactions help here"
# Where chance can lift the C-index by more than this, finding nothing proves nothing.
_SMALL_MARGIN = 0.1
_SLIGHT_GAIN = 0.002
# For a fit that was not measured: too few rows to show anything, and about what that margin takes.
_FEW_ROWS, _ENOUGH_ROWS = 12, 60


def pairs_right_finding(evaluation: Evaluation) -> str:
    """Whether interactions pay, allowing for noise."""
    model, baseline = evaluation.model.c_indices, evaluation.baseline.c_indices
    opening = f"On {evaluation.question}, the model orders {model.mean():.1%} of pairs rightly"
    if not beats_chance(evaluation):
        return f"{opening}. {_no_proof(evaluation)}"
    if model.mean() < 0.6:
        return f"{opening}, near the 50% of chance: these criteria explain little."
    if evaluation.model is evaluation.baseline:
        return f"{opening}. It is a weighted mean; try k = 2 to see whether interactions help."
    opening += f", against {baseline.mean():.1%} for a weighted mean"
    if evaluation.model is evaluation.additive:
        return f"{opening}. It has no interactions; try k = 2 to see whether they help."
    if evaluation.additive is not evaluation.baseline:
        opening += f" and {evaluation.additive.c_indices.mean():.1%} for its own scaling at k = 1"
    return f"{opening}: {interaction_verdict(evaluation)}."


def beats_chance(evaluation: Evaluation) -> bool:
    """Whether the held-out C-index is more than noise would give."""
    return bool(evaluation.model.c_indices.mean() > 0.5 + evaluation.chance_margin)


def _no_proof(evaluation: Evaluation) -> str:
    margin, cases = evaluation.chance_margin, evaluation.cases
    if margin <= _SMALL_MARGIN:
        return "That is no better than chance: these criteria explain little or nothing."
    return (
        f"With {evaluation.size:,} {cases}, chance alone can reach {min(0.5 + margin, 1):.0%}, so "
        f"it cannot tell whether the model has learned anything. About {_enough(evaluation):,} "
        f"{cases}{f', of more {evaluation.units},' if evaluation.units else ''} would help."
    )


def _enough(evaluation: Evaluation) -> int:
    return rounded_up(evaluation.size * (evaluation.chance_margin / _SMALL_MARGIN) ** 2 + 1)


def chance_caveat(model: ChoquetModel, evaluation: Evaluation | None) -> str | None:
    """A warning against reading anything into a model that may be noise."""
    if evaluation is None:
        if not len(model.classes) or model.training.rows >= _FEW_ROWS:
            return None
        return (
            f"What this model says may be noise: {counted(model.training.rows, 'row')} are too few "
            f"to tell. About {_ENOUGH_ROWS} would help."
        )
    if beats_chance(evaluation):
        return None
    cases = evaluation.cases
    text = f"What this model says may be noise: on held-out {cases} it is not shown to beat chance."
    if evaluation.chance_margin > _SMALL_MARGIN:
        text += f" There are too few {cases} to tell; about {_enough(evaluation):,} would help."
    return text


def rival_finding(model: ChoquetModel, evaluation: Evaluation) -> str | None:
    """What the paper's classic model costs in accuracy, beside the automatic one."""
    if evaluation.rival is None:
        return None
    is_automatic = model.method == AUTOMATIC
    this, rival = evaluation.model.c_indices, evaluation.rival.c_indices
    automatic, classic = (this, rival) if is_automatic else (rival, this)
    name = "The classic model (monotone, min–max)" if is_automatic else "This classic model"
    opening = (
        f"{name} orders {classic.mean():.1%} of held-out pairs rightly, and the automatic one "
        f"{automatic.mean():.1%}"
    )
    losses = automatic - classic
    points = abs(round(100 * automatic.mean(), 1) - round(100 * classic.mean(), 1))
    effect = "loses" if losses.mean() > 0 else "gains"
    if points < 0.05 or abs(losses.mean()) <= evaluation.model.lead_over(evaluation.rival)[1]:
        return f"{opening}: the difference is within noise."
    return f"{opening}: the classic one {effect} {points:.1f} points."


def disputed_finding(evaluation: Evaluation) -> str | None:
    """The accuracy with and without any columns that seem made from the grade."""
    if evaluation.otherwise is None:
        return None
    figures = [accuracy.c_indices.mean() for accuracy in (evaluation.model, evaluation.otherwise)]
    used, unused = figures if evaluation.uses_disputed else figures[::-1]
    return (
        f"With {listed(evaluation.disputed)}, likely made from the grade, {used:.1%} of held-out "
        f"pairs are right, and without, {unused:.1%}. This model is the one "
        f"{'with' if evaluation.uses_disputed else 'without'}."
    )


def knowledge_finding(evaluation: Evaluation) -> str | None:
    """What obeying the knowledge costs, if there is any."""
    if evaluation.unconstrained is evaluation.model:
        return None
    obeying, free = evaluation.model.c_indices, evaluation.unconstrained.c_indices
    figures = (
        f"{obeying.mean():.1%} of held-out pairs are right with it, and {free.mean():.1%} without"
    )
    gain, margin = evaluation.model.lead_over(evaluation.unconstrained)
    effect = "helps" if gain > 0 else "costs accuracy"
    if abs(gain) < 0.005:
        effect = "costs next to nothing"
    elif abs(gain) <= margin:
        effect += ", though within noise"
    return f"The knowledge {effect}: {figures}."


def paired_finding(evaluation: Evaluation, two: Mapping[str, Accuracy]) -> str:
    """What the first of two named models gains or costs against the second."""
    (first, one), (second, other) = two.items()
    ours, theirs = (round(100 * measured.c_indices.mean(), 1) for measured in (one, other))
    verdict = f"a clear {'gain' if ours > theirs else 'loss'} of {abs(ours - theirs):.1f} points"
    gain, margin = one.lead_over(other)
    if ours == theirs or abs(gain) <= margin:
        verdict = "the difference is within noise"
    return (
        f"On {evaluation.question}, {ours:.1f}% of pairs are in the right order with {first}, and "
        f"{theirs:.1f}% with {second}: {verdict}."
    )


def interaction_verdict(evaluation: Evaluation) -> str:
    """Whether the model is ahead of its own at k = 1, as a clause."""
    gain, margin = evaluation.model.lead_over(evaluation.additive)
    if gain > max(margin, _SLIGHT_GAIN) and beats_chance(evaluation):
        return HELPS
    if evaluation.chance_margin > _SMALL_MARGIN:
        cases = evaluation.cases
        return (
            f"{evaluation.size:,} {cases} are too few to tell whether interactions help, which "
            f"takes {_enough(evaluation):,} or more"
        )
    if gain > _SLIGHT_GAIN:
        return "interactions may help, but the difference is within noise"
    return "interactions do not help here"
