"""Accepting, reviewing or rejecting an option by its score."""

from typing import Annotated, Self

import numpy as np
from numpy.typing import NDArray
from pydantic import Field, model_validator

from capacitas._util.arrays import Bools, Floats, Ints
from capacitas._util.validation import Record
from capacitas.choquet.links.ordinal import ALWAYS, NEVER, OrdinalLink

ACTIONS = ("reject", "review", "accept")
Cost = Annotated[float, Field(ge=0, le=1e15)]


class AcceptancePolicy(Record):
    """An option is good from the grade at the position ``least_good``, counting the worst as 0.

    A review is taken to decide rightly; without a cost there is none. Given a ``share`` to accept,
    the costs only serve to compare.
    """

    least_good: int = Field(ge=1)
    wrong_accept: Cost = 1.0
    wrong_reject: Cost = 1.0
    review: Cost | None = None
    share: float | None = Field(default=None, gt=0, le=1)

    def costs(self, actions: Ints, is_good: Bools) -> Floats:
        """Of each row's action, as a position in `ACTIONS`."""
        review = self.review or 0.0
        table = np.array([[0, self.wrong_reject], [review, review], [self.wrong_accept, 0]])
        return np.asarray(table[actions, is_good * 1])


class Decision(Record):
    """A policy's cut-offs. A score from the first on is reviewed, and from the second accepted."""

    policy: AcceptancePolicy
    review_from: float
    accept_from: float

    @model_validator(mode="after")
    def _cutoffs_rise(self) -> Self:
        if self.review_from > self.accept_from:
            raise ValueError("the cut-offs must rise")
        return self

    def actions(self, scores: Floats) -> Ints:
        """Positions in `ACTIONS`."""
        return np.searchsorted([self.review_from, self.accept_from], scores, side="right")

    def words(self, scores: Floats) -> NDArray[np.object_]:
        """Each score's action; None where there is no score."""
        return np.array([*ACTIONS, None])[np.where(np.isnan(scores), -1, self.actions(scores))]


def cheapest_chances(policy: AcceptancePolicy) -> tuple[float, float]:
    """The chances of being good from which reviewing, and accepting, has the least mean cost."""
    accept, reject, review = policy.wrong_accept, policy.wrong_reject, policy.review
    if review is not None and review * (accept + reject) < accept * reject:
        return review / reject, 1 - review / accept
    return (even := accept / (accept + reject) if accept + reject else 0.5), even


def decide(policy: AcceptancePolicy, link: OrdinalLink, scores: Floats, tie: float) -> Decision:
    """By cost; or so as to accept the share of these ``scores``, as nearly as their ties allow."""
    if policy.share is None:
        cutoffs = (link.score_for(p, policy.least_good) for p in cheapest_chances(policy))
        low, high = (round(cutoff, 4) for cutoff in cutoffs)  # So the rule as printed is the rule.
        return Decision(policy=policy, review_from=low, accept_from=high)
    ranked = np.concatenate([[NEVER], -np.sort(-scores[~np.isnan(scores)]), [ALWAYS]])
    counts = np.flatnonzero(-np.diff(ranked) > tie)
    count = counts[np.abs(counts - policy.share * (len(ranked) - 2)).argmin()]
    cutoff = ALWAYS if count == len(ranked) - 2 else NEVER
    if 0 < count < len(ranked) - 2:
        cutoff = _roundest(ranked[count + 1], ranked[count])
    return Decision(policy=policy, review_from=cutoff, accept_from=cutoff)


def _roundest(low: float, high: float) -> float:
    """A number well between the two, with three decimals or as few more as will do."""
    middle = (low + high) / 2
    rounded = (round(middle, digits) for digits in range(3, 17))
    return float(next(x for x in rounded if abs(x - middle) < 0.49 * (high - low)))
