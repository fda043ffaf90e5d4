"""A robust analysis as tables and sentences."""

import numpy as np
import pandas as pd

from capacitas._util.wording import counted, listed, quoted
from capacitas.choquet.analysis.robust import RobustAnalysis

# Importances, and shares of the samples, that are closer than these are not told apart.
_SAME_IMPORTANCE, _SAMPLING_NOISE = 0.01, 0.04


def open_pairs(analysis: RobustAnalysis) -> int:
    """The number of pairs in which either option could be ahead."""
    necessary = analysis.necessary.to_numpy()
    return int(np.triu(~(necessary | necessary.T), 1).sum())


def settled_finding(analysis: RobustAnalysis) -> str:
    """How many pairs are settled, and who is sure to be at the top."""
    necessary, names = analysis.necessary.to_numpy(), analysis.necessary.index
    pairs = len(names) * (len(names) - 1) // 2
    is_unbeaten = ~(necessary & ~necessary.T).any(axis=0)
    unbeaten = listed(names[is_unbeaten], most=4)
    if not necessary[is_unbeaten].all():
        top = f"nothing is sure to beat {unbeaten}"
    elif is_unbeaten.sum() > 1:
        top = f"{unbeaten} are sure to share first place"
    elif analysis.possible.to_numpy()[:, is_unbeaten].sum() > 1:
        top = f"{unbeaten} is sure to be best, though another could tie with it"
    else:
        top = f"{unbeaten} is sure to be best"
    settled = pairs - open_pairs(analysis)
    return f"{settled:,} of {counted(pairs, 'pair is', 'pairs are')} settled; {top}."


def no_question_finding(analysis: RobustAnalysis) -> str:
    """Why there is nothing to ask, when nothing has been skipped."""
    if not (count := open_pairs(analysis)):
        return "No question is left: every pair is settled."
    answered = ", or your answer was set aside" * bool(analysis.set_aside)
    return (
        f"No question is worth asking. {counted(count, 'pair is', 'pairs are')} not settled, but "
        f"there all the sampled capacities agree{answered}."
    )


def necessary_order(analysis: RobustAnalysis, most: int) -> tuple[list[str], np.ndarray]:
    """The ``most`` options with the best mean score, and their strict partial order.

    Options that are sure to be equal share a name.
    """
    best = np.sort(np.argsort(-analysis.scores.to_numpy().round(9), kind="stable")[:most])
    necessary, names = (
        analysis.necessary.to_numpy()[np.ix_(best, best)],
        analysis.scores.index[best],
    )
    equal = necessary & necessary.T
    first = np.unique(equal.argmax(axis=1))
    shared = [" = ".join(map(str, names[equal[i]])) for i in first]
    return shared, (necessary & ~equal)[np.ix_(first, first)]


def relation_table(analysis: RobustAnalysis) -> pd.DataFrame:
    """For each two options: is the first at least as good necessarily, possibly, or never?"""
    first, second = np.nonzero(~np.eye(len(names := analysis.necessary.index), dtype=bool))
    tables = {
        "necessary": analysis.necessary,
        "possible": analysis.possible,
        "share of samples": 1 - analysis.winning.T,
    }
    columns = {name: table.to_numpy()[first, second] for name, table in tables.items()}
    return pd.DataFrame({"option": names[first], "at least as good as": names[second], **columns})


def ranges_finding(ranges: pd.DataFrame) -> str:
    """The importance that is least settled."""
    widths = ranges["high"] - ranges["low"]
    if widths.max() < _SAME_IMPORTANCE:
        return "Every importance is settled, to within a percentage point."
    widest = ranges[widths > widths.max() - _SAME_IMPORTANCE / 2]
    spans = [f"from {low:.0%} to {high:.0%}" for low, _, high in widest.to_numpy()]
    if len(widest) == 1:
        return f"Least settled is {quoted(widest.index[0])}, which could be anything {spans[0]}."
    who = "All are equally unsettled"
    if len(widest) < len(ranges):
        who = f"Least settled are {listed(widest.index, most=4)}"
    if len(set(spans)) == 1:
        return f"{who}: each could be anything {spans[0]}."
    return f"{who}: each has a range of about {100 * widths.max():.0f} percentage points."


def acceptability_table(analysis: RobustAnalysis) -> pd.DataFrame:
    """The acceptabilities, with the options in the order of their mean rank."""
    table = analysis.acceptability
    order = np.argsort(table.to_numpy() @ table.columns.to_numpy(), kind="stable")
    return table.iloc[order].rename_axis("option")


def acceptability_finding(table: pd.DataFrame) -> str:
    """Who is most often first."""
    first = table.iloc[:, 0]
    leaders = first[first >= first.max() - _SAMPLING_NOISE].sort_values(
        ascending=False, kind="stable"
    )
    low, high = _share(leaders.min()), _share(leaders.max())
    if len(leaders) == 1:
        return f"{quoted(leaders.index[0])} comes first most often: in {high} of the samples."
    return (
        f"{listed(leaders.index, most=4)} come first about equally often: each in "
        f"{high if low == high else f'{low} to {high}'} of the samples."
    )


def _share(share: float) -> str:
    """Only all is 100%."""
    return "over 99%" if 0.99 < share < 1 else f"{share:.0%}"
