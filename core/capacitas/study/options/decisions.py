"""A rule for accepting options, in words."""

from capacitas._util.wording import listed, plain, quoted
from capacitas.choquet.fitted.decisions import Decision
from capacitas.choquet.fitted.model import ChoquetModel
from capacitas.choquet.links.ordinal import ALWAYS, NEVER
from capacitas.values.names import as_text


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
    steps = [] if high == NEVER else [f"accept from a score of {plain(high)}"]
    if ALWAYS != low != high:
        steps.append(f"review from {'' if steps else 'a score of '}{plain(low)}")
    steps.append(f"{'review' if low == ALWAYS else 'reject'} the rest")
    return f"{listed(steps, quote=False).capitalize()}."
