"""What a rule for accepting options decides, and what it costs on held-out rows."""

from dataclasses import replace

import numpy as np
import pandas as pd

from capacitas._util.arrays import Ints
from capacitas._util.errors import Finding
from capacitas._util.wording import listed, plain
from capacitas.choquet.fitted.decisions import ACTIONS, AcceptancePolicy, Decision, decide
from capacitas.choquet.links.ordinal import ALWAYS, NEVER
from capacitas.study.options.decisions import good_grades
from capacitas.study.options.evaluation import Accuracy, FoldPrediction
from capacitas.study.options.sections.worked import Worked
from capacitas.study.section import Section
from capacitas.study.significance import is_noise

_RULE, _BY_GRADE, _COST = "Your rule", "By the predicted grade", "cost a row"
_REJECT, _REVIEW, _ACCEPT = range(len(ACTIONS))


def rule(results: Worked) -> Section | None:
    """The cut-offs; and a row a rule, with its mean cost and how many rows met each fate."""
    if (decision := results.model.decision) is None or not results.on_rule:
        return None
    policy, actions = decision.policy, results.scored.results["decision"]
    good = good_grades(results.model, policy.least_good)
    more: list[str] = [Finding(f"Good means {good}. {_policy_text(policy)}", "policy")]
    if policy.share and abs((actions == "accept").sum() - policy.share * actions.count()) >= 1:
        share = plain(100 * policy.share)
        more.append(f"Tied options are treated alike, so that is the nearest to {share}%.")
    section = Section("rule", "Decisions", results.on_rule[0], more=more)
    if (measured := results.held_out_grades) is None:
        return section
    fates = _fates(decision, measured, results.model.tie)
    table = pd.DataFrame({title: rows.sum() for title, rows in fates.items()}).T
    costs = table.pop(_COST) / measured.predictions["weights"].sum()
    return replace(
        section,
        note="The table counts held-out rows. In each fold, a model that had not seen them set "
        "its own cut-offs by your rule, so the counts differ from those of the fitted table.",
        table=pd.concat([costs, table.round().astype(int)], axis=1).rename_axis("rule"),
        style=",.0f",
        styles={_COST: ",.3f"},
        more=[*more, Finding(_cost_finding(fates, costs), "cost")],
    )


def _policy_text(policy: AcceptancePolicy) -> str:
    costs = {
        "accepting a bad option": policy.wrong_accept,
        "rejecting a good one": policy.wrong_reject,
    }
    if policy.share is None and policy.review is not None:
        costs["a review"] = policy.review
    told = [f"{what} costs {plain(cost, grouped=True)}" for what, cost in costs.items()]
    aim = "" if policy.share is None else f" The aim is to accept {plain(100 * policy.share)}%."
    return f"{listed(told, quote=False).capitalize()}.{aim}"


def _fates(decision: Decision, measured: Accuracy, tie: float) -> dict[str, pd.DataFrame]:
    """By rule, a row for each held-out one. Each fold's model sets its own cut-offs."""
    policy, rows = decision.policy, measured.predictions
    treats_all_alike = {decision.review_from, decision.accept_from} <= {ALWAYS, NEVER}

    def actions_in(fold: FoldPrediction) -> Ints:
        cutoffs = decision if treats_all_alike else decide(policy, fold.link, fold.scores, tie)
        return cutoffs.actions(fold.scores)

    rules = {
        _RULE: np.concatenate([actions_in(fold) for fold in measured.folds]),
        _BY_GRADE: np.where(rows["predicted"] >= policy.least_good, _ACCEPT, _REJECT),
        "Accept all": np.full(len(rows), _ACCEPT),
        "Reject all": np.full(len(rows), _REJECT),
    }
    if policy.review is not None and policy.share is None:
        rules["Review all"] = np.full(len(rows), _REVIEW)
    is_good = rows["grades"].to_numpy() >= policy.least_good
    return {
        title: pd.DataFrame(
            {
                _COST: policy.costs(actions, is_good),
                "accepted": actions == _ACCEPT,
                "reviewed": actions == _REVIEW,
                "wrongly accepted": (actions == _ACCEPT) & ~is_good,
                "wrongly rejected": (actions == _REJECT) & is_good,
            }
        ).mul(rows["weights"], axis=0)
        for title, actions in rules.items()
    }


def _cost_finding(fates: dict[str, pd.DataFrame], costs: pd.Series) -> str:
    """The rule's cost beside that of the predicted grade, and of any blind rule as good."""
    savings = fates[_BY_GRADE][_COST] - fates[_RULE][_COST]
    verdict = "a clear saving" if savings.sum() > 0 else "a clear loss"
    if not savings.any():
        verdict = "they decide alike" if fates[_RULE].equals(fates[_BY_GRADE]) else "the same"
    elif is_noise(savings):
        verdict = "the difference is within noise"
    blind, rival = str(costs.drop([_RULE, _BY_GRADE]).idxmin()), ""
    if costs[blind] <= costs[_RULE]:
        rival = f" “{blind}” costs no more, and needs no model."
    elif is_noise(fates[blind][_COST] - fates[_RULE][_COST]):
        cost = plain(costs[blind], 3, grouped=True)
        rival = f" “{blind}” needs no model and costs {cost}, which is within noise of your rule."
    return (
        f"On held-out rows your rule costs {plain(costs[_RULE], 3, grouped=True)} a row, against "
        f"{plain(costs[_BY_GRADE], 3, grouped=True)} for going by the predicted grade: {verdict}."
        f"{rival}"
    )
