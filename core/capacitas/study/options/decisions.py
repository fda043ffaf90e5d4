"""What a rule for accepting options comes to, in words and in costs on held-out rows."""

from collections.abc import Callable, Sequence

import numpy as np
import pandas as pd

from capacitas._util.arrays import Ints
from capacitas._util.wording import counted, listed, plain, quoted
from capacitas.choquet.fitted.decisions import ACTIONS, AcceptancePolicy, Decision, decide
from capacitas.choquet.fitted.model import ChoquetModel
from capacitas.choquet.links.ordinal import ALWAYS, NEVER
from capacitas.study.options.evaluation import FoldPrediction
from capacitas.values.names import as_text

_OWN, _TODAY, COST = "Your rule", "By the predicted grade", "cost a row"
_REJECT, _REVIEW, _ACCEPT = range(len(ACTIONS))
TABLE_NOTE = (
    "The table counts held-out rows. In each fold, a model that had not seen them set "
    "its own cut-offs by your rule, so the counts differ from those of the fitted table."
)


def good_grades(model: ChoquetModel, least_good: int) -> str:
    """The grades that count as good."""
    least = quoted(as_text(model.classes.tolist()[least_good]))
    return least if least_good == len(model.classes) - 1 else f"{least} or better"


def rule_text(decision: Decision) -> str:
    """The cut-offs in words."""
    low, high = decision.review_from, decision.accept_from
    if high == ALWAYS or low == NEVER or (low, high) == (ALWAYS, NEVER):
        action = "Accept" if high == ALWAYS else "Reject" if low == NEVER else "Review"
        return f"{action} every option."
    steps = [f"accept from a score of {plain(high)}"] * (high != NEVER)
    steps += [f"review from {'a score of ' * (not steps)}{plain(low)}"] * (ALWAYS != low != high)
    steps.append(f"{'review' if low == ALWAYS else 'reject'} the rest")
    return f"{listed(steps, quote=False).capitalize()}."


def policy_text(policy: AcceptancePolicy) -> str:
    """What the user has said."""
    costs = {
        "accepting a bad option": policy.wrong_accept,
        "rejecting a good one": policy.wrong_reject,
    }
    if policy.share is None and policy.review is not None:
        costs["a review"] = policy.review
    told = listed(
        [f"{what} costs {plain(c, grouped=True)}" for what, c in costs.items()], quote=False
    )
    aim = "" if policy.share is None else f" The aim is to accept {plain(100 * policy.share)}%."
    return f"{told.capitalize()}.{aim}"


def counts_text(actions: pd.Series, source: str) -> str:
    """How many rows of a table get each action."""
    counts = actions.value_counts()
    found = [f"{action}s {counts[action]:,}" for action in ACTIONS[::-1] if action in counts]
    options = counted(actions.count(), "scored option")
    return f"Of {options} in {source}, that {listed(found, quote=False)}."


def share_caveat(decision: Decision, actions: pd.Series) -> str:
    """Why the share accepted is not the one asked for, if it is off by a row or more."""
    share, accepted = decision.policy.share, int((actions == "accept").sum())
    if share is None or abs(accepted - share * actions.count()) < 1:
        return ""
    return f"Tied options are treated alike, so that is the nearest to {plain(100 * share)}%."


def _outcomes(model: ChoquetModel, folds: Sequence[FoldPrediction]) -> dict[str, pd.DataFrame]:
    """By rule, a row for each held-out one. Each fold's model sets its own cut-offs."""
    assert model.decision is not None
    decision, policy = model.decision, model.decision.policy
    treats_all_alike = {decision.review_from, decision.accept_from} <= {ALWAYS, NEVER}

    def own(fold: FoldPrediction) -> Ints:
        found = decision if treats_all_alike else decide(policy, fold.link, fold.scores, model.tie)
        return found.actions(fold.scores)

    rules: dict[str, Callable[[FoldPrediction], Ints]] = {
        _OWN: own,
        _TODAY: lambda f: np.where(f.predicted >= policy.least_good, _ACCEPT, _REJECT),
        "Accept all": lambda f: np.full(len(f.scores), _ACCEPT),
        "Reject all": lambda f: np.full(len(f.scores), _REJECT),
    }
    if policy.review is not None and policy.share is None:
        rules["Review all"] = lambda f: np.full(len(f.scores), _REVIEW)
    is_good, found = np.concatenate([fold.grades for fold in folds]) >= policy.least_good, {}
    for title, rule in rules.items():
        actions = np.concatenate([rule(fold) for fold in folds])
        found[title] = pd.DataFrame(
            {
                COST: policy.costs(actions, is_good),
                "accepted": actions == _ACCEPT,
                "reviewed": actions == _REVIEW,
                "wrongly accepted": (actions == _ACCEPT) & ~is_good,
                "wrongly rejected": (actions == _REJECT) & is_good,
            }
        ).mul(np.concatenate([fold.weights for fold in folds]), axis=0)
    return found


def cost_table(model: ChoquetModel, folds: Sequence[FoldPrediction]) -> pd.DataFrame:
    """A row a rule: its mean cost, and how many held-out rows met each fate."""
    return _totals(_outcomes(model, folds), folds)


def _totals(outcomes: dict[str, pd.DataFrame], folds: Sequence[FoldPrediction]) -> pd.DataFrame:
    table = pd.DataFrame({title: rows.sum() for title, rows in outcomes.items()}).T
    costs = table.pop(COST) / sum(fold.weights.sum() for fold in folds)
    return pd.concat([costs, table.round().astype(int)], axis=1).rename_axis("rule")


def cost_finding(model: ChoquetModel, folds: Sequence[FoldPrediction]) -> str:
    """The rule's cost beside that of the predicted grade, and of any blind rule as good."""
    outcomes = _outcomes(model, folds)
    costs = _totals(outcomes, folds)[COST]
    savings = outcomes[_TODAY][COST] - outcomes[_OWN][COST]
    verdict = "a clear saving" if savings.sum() > 0 else "a clear loss"
    if not savings.any():
        verdict = "they decide alike" if outcomes[_OWN].equals(outcomes[_TODAY]) else "the same"
    elif _is_noise(savings):
        verdict = "the difference is within noise"
    blind, rival = str(costs.drop([_OWN, _TODAY]).idxmin()), ""
    if costs[blind] <= costs[_OWN]:
        rival = f" “{blind}” costs no more, and needs no model."
    elif _is_noise(outcomes[blind][COST] - outcomes[_OWN][COST]):
        cost = plain(costs[blind], 3, grouped=True)
        rival = f" “{blind}” needs no model and costs {cost}, which is within noise of your rule."
    return (
        f"On held-out rows your rule costs {plain(costs[_OWN], 3, grouped=True)} a row, against "
        f"{plain(costs[_TODAY], 3, grouped=True)} for going by the predicted grade: {verdict}."
        f"{rival}"
    )


def _is_noise(savings: pd.Series) -> bool:
    return bool(abs(savings.sum()) <= 2 * np.sqrt((savings**2).sum()))
