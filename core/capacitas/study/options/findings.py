"""What each result says, in one plain sentence."""

import pandas as pd

from capacitas._util.errors import Finding
from capacitas._util.wording import counted, in_rows, listed, quoted, rounded_up
from capacitas.choquet.analysis.bootstrap import Bootstrap
from capacitas.choquet.fitted.model import ChoquetModel
from capacitas.choquet.settings.arguments import SCALINGS
from capacitas.choquet.settings.solvers import DEFAULT_SOLVER
from capacitas.study.capacities import importance_finding, interaction_finding
from capacitas.study.names import option_labels
from capacitas.study.options import choices
from capacitas.study.options.held_out import Evaluation
from capacitas.study.options.reasons import difference_finding, importance_table
from capacitas.study.options.tables import names_in
from capacitas.study.pairs import pairs_of, verdicts_finding, verdicts_of

_HELPS = "interactions help here"
# Where chance can lift the C-index by more than this, finding nothing proves nothing.
_SMALL_MARGIN = 0.1
_SLIGHT_GAIN = 0.002
# For a fit that was not measured: too few rows to show anything, and about what that margin takes.
_FEW_ROWS, _ENOUGH_ROWS = 12, 60


def main_findings(
    model: ChoquetModel, evaluation: Evaluation | None, rows: pd.DataFrame | None = None
) -> list[Finding]:
    """What matters, how accurate the model is, and which pairs interact."""
    difference = None if rows is None else difference_finding(model, importance_table(model, rows))
    found = {
        "importance": importance_finding(model.capacity, difference, verdicts_of(model)),
        "importance_on_rows": difference,
        "may_be_noise": chance_caveat(model, evaluation),
    }
    if evaluation:
        found |= {"accuracy": accuracy_finding(evaluation), **costs(model, evaluation)}
    if len(model.inputs) > 1:
        found["interactions"] = pairs_finding(model, evaluation)
    return [Finding(text, code) for code, text in found.items() if text]


def costs(model: ChoquetModel, evaluation: Evaluation) -> dict[str, str]:
    """By code: what the knowledge, the method and any disputed columns do to accuracy."""
    found = {
        "knowledge_cost": knowledge_finding(evaluation),
        "method_cost": rival_finding(model, evaluation),
        "with_and_without": disputed_finding(evaluation),
    }
    return {code: text for code, text in found.items() if text}


def effect_findings(model: ChoquetModel) -> list[Finding]:
    """The verdicts on the criteria whose effects are not clear."""
    target = "choice" if model.choice else "grade" if model.grades else "judgement"
    return model.certainty.findings(model.inputs, target) if model.certainty else []


def pairs_finding(
    model: ChoquetModel, evaluation: Evaluation | None, refits: Bootstrap | None = None
) -> str:
    """The strongest clear pairs, and the count of each verdict."""
    pairs = pairs_of(model, refits)
    text = interaction_finding(model.capacity, pairs)
    if pairs is not None:
        cases = "rows" if model.grades or model.choice else "statements"
        return f"{text} {verdicts_finding(pairs, cases)}".strip()
    is_doubtful = model.capacity.k > 1 and evaluation and _verdict(evaluation) != _HELPS
    return f"{text} That may be noise." if is_doubtful else text


def headlines(
    model: ChoquetModel, evaluation: Evaluation | None, rows: pd.DataFrame
) -> tuple[str, str, str | None]:
    """What matters, what goes together, and if it was measured, how good the model is."""
    difference = difference_finding(model, importance_table(model, rows))
    importance = importance_finding(model.capacity, difference, verdicts_of(model))
    return (
        importance,
        pairs_finding(model, evaluation),
        accuracy_finding(evaluation) if evaluation else None,
    )


def accuracy_finding(evaluation: Evaluation) -> str:
    """Whether interactions pay, allowing for noise."""
    if evaluation.logit is not None:
        doubt = "" if beats_chance(evaluation) else " The model is not shown to beat chance."
        return choices.accuracy_finding(evaluation) + doubt
    model, baseline = evaluation.model.c_indices, evaluation.weighted_mean.c_indices
    opening = f"On {evaluation.question}, the model orders {model.mean():.1%} of pairs rightly"
    if not beats_chance(evaluation):
        return f"{opening}. {_no_proof(evaluation)}"
    if model.mean() < 0.6:
        return f"{opening}, near the 50% of chance: these criteria explain little."
    if evaluation.model is evaluation.weighted_mean:
        return f"{opening}. It is a weighted mean; try k = 2 to see whether interactions help."
    opening += f", against {baseline.mean():.1%} for a weighted mean"
    if evaluation.model is evaluation.additive:
        return f"{opening}. It has no interactions; try k = 2 to see whether they help."
    if evaluation.additive is not evaluation.weighted_mean:
        opening += f" and {evaluation.additive.c_indices.mean():.1%} for its own scaling at k = 1"
    return f"{opening}: {_verdict(evaluation)}."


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
        if model.grades is None or model.training.rows >= _FEW_ROWS:
            return None
        return (
            f"What this model says may be noise: {counted(model.training.rows, 'row')} are too few "
            f"to tell. About {_ENOUGH_ROWS} would help."
        )
    if beats_chance(evaluation):
        return None
    cases = evaluation.cases
    cure = f" There are too few {cases} to tell; about {_enough(evaluation):,} would help."
    return (
        f"What this model says may be noise: on held-out {cases} it is not shown to beat chance."
        + cure * (evaluation.chance_margin > _SMALL_MARGIN)
    )


def rival_finding(model: ChoquetModel, evaluation: Evaluation) -> str | None:
    """What the paper's classic model costs in accuracy, beside the automatic one."""
    if evaluation.rival is None:
        return None
    is_automatic = model.training.is_automatic
    own, rival = evaluation.model.c_indices, evaluation.rival.c_indices
    automatic, classic = (own, rival) if is_automatic else (rival, own)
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
    figures = [own.c_indices.mean() for own in (evaluation.model, evaluation.otherwise)]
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
    own, free = evaluation.model.c_indices, evaluation.unconstrained.c_indices
    figures = f"{own.mean():.1%} of held-out pairs are right with it, and {free.mean():.1%} without"
    gain, margin = evaluation.model.lead_over(evaluation.unconstrained)
    effect = "helps" if gain > 0 else "costs accuracy"
    if abs(gain) < 0.005:
        effect = "costs next to nothing"
    elif abs(gain) <= margin:
        effect += ", though within noise"
    return f"The knowledge {effect}: {figures}."


def _verdict(evaluation: Evaluation) -> str:
    gain, margin = evaluation.model.lead_over(evaluation.additive)
    if gain > max(margin, _SLIGHT_GAIN) and beats_chance(evaluation):
        return _HELPS
    if evaluation.chance_margin > _SMALL_MARGIN:
        cases = evaluation.cases
        return (
            f"{evaluation.size:,} {cases} are too few to tell whether interactions help, which "
            f"takes {_enough(evaluation):,} or more"
        )
    if gain > _SLIGHT_GAIN:
        return "interactions may help, but the difference is within noise"
    return "interactions do not help here"


def selection_finding(model: ChoquetModel) -> str:
    """Which of the candidates was chosen, and why."""
    training = model.training
    best = max(training.candidates, key=lambda candidate: candidate.c_index)
    chosen = f"k = {training.k} with {SCALINGS[training.scaling]}"
    if (best.k, best.scaling) == (training.k, training.scaling):
        return f"{chosen} did best in cross-validation."
    return (
        f"{chosen} is the simplest model within noise of the best, k = {best.k} with "
        f"{SCALINGS[best.scaling]}."
    )


def convergence_finding(model: ChoquetModel) -> str:
    """How close to the optimum the solver is known to be."""
    training, solver, tol = model.training, model.params.method, model.params.tol
    if model.is_given:
        return "The capacity was given, so nothing was solved."
    if not solver.iterates:
        return f"Solved exactly, by {solver.title}: {solver.optimum} is {training.objective:z.4g}."
    short = "" if training.gap <= tol else f", short of the tolerance of {tol:.2%}"
    certified = (
        f"After {counted(len(training.objectives), 'cutting plane')} the objective is certified "
        f"to be within {training.gap:.3%} of the best possible{short}."
    )
    if training.is_automatic:
        return (
            f"{certified} That certifies the capacity, given the curves: the monotone one "
            "that stays nearest to the weights found with them, and obeys any knowledge and "
            "statements. The curves, those weights and the choice of pairs have no certificate."
        )
    if training.scaling == "learned":
        return (
            f"{certified} That certifies the capacity, given the curves, which have no certificate."
        )
    return f"{certified} That certifies the capacity, given the scales, k and C."


def settings_summary(model: ChoquetModel) -> str:
    """The settings that made a model, in a line."""
    training, solver = model.training, model.params.method
    how = [
        f"k = {training.k}",
        *[SCALINGS[model.training.scaling]] * (model.training.scaling != "minmax"),
    ]
    if model.is_given:
        how.append("a given capacity")
    else:
        how += [solver.title] * (training.solver != DEFAULT_SOLVER)
        if (name := solver.trade_off) and (not training.is_automatic or model.params.C != "auto"):
            how.append(f"{solver.symbol} = {getattr(training, name):,.12g}")
    what = [counted(training.rows, "row")] * (not model.is_given)
    what.append(counted(len(model.scales), "criterion", "criteria"))
    if model.grades is not None:
        what.append(f"{counted(len(model.classes), 'grade')} of {quoted(model.grades.name)}")
    if model.choice is not None:
        what.append(f"{quoted(model.choice.name)} in {counted(model.choice.sets, 'set')}")
    if training.statements:
        what.append(counted(training.statements, "statement"))
    if model.params.knowledge:
        what.append(
            counted(len(model.params.knowledge), "piece of knowledge", "pieces of knowledge")
        )
    return f"{', '.join(how)}; {', '.join(what)}"


def ranking_finding(results: pd.DataFrame, source: str) -> str:
    """Who comes first in a table of results."""
    first = results[results["rank"].eq(1).fillna(False)]
    if first.empty:
        return f"No row of {source} could be scored."
    names = names_in(first)
    is_named = names is not None and not names.hasnans
    who = listed(option_labels(first.index, names), most=3) if is_named else in_rows(first.index)
    count, score = int(results["rank"].count()), f"{first['score'].iloc[0]:.3f}"
    if count == 1:
        return f"The only scored option in {source}, {who}, scores {score}."
    if count == len(first):
        return f"All {count:,} scored options in {source} tie, scoring {score}."
    place = "comes first" if len(first) == 1 else "share the first place"
    return f"Of the {count:,} scored options in {source}, {who} {place}, scoring {score}."
