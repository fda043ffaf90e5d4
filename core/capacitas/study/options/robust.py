"""A robust analysis as tables and sentences."""

import numpy as np
import pandas as pd

from capacitas._util.wording import counted, listed, quoted
from capacitas.choquet.robust import RobustAnalysis


def settled_finding(analysis: RobustAnalysis) -> str:
    """How many pairs are settled, and who is sure to be at the top."""
    necessary, names = analysis.necessary.to_numpy(), analysis.necessary.index
    pairs = len(names) * (len(names) - 1) // 2
    settled = int(np.triu(necessary | necessary.T, 1).sum())
    unbeaten = names[~(necessary & ~necessary.T).any(axis=0)]
    top = (
        f"{quoted(unbeaten[0])} is sure to be best"
        if len(unbeaten) == 1
        else f"nothing is sure to beat {listed(unbeaten, most=4)}"
    )
    return f"{settled:,} of {counted(pairs, 'pair is', 'pairs are')} settled; {top}."


def necessary_order(analysis: RobustAnalysis) -> tuple[list[str], np.ndarray]:
    """Names and their strict partial order. Options that are sure to be equal share a name."""
    necessary, names = analysis.necessary.to_numpy(), analysis.necessary.index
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
        "share of samples": analysis.winning,
    }
    columns = {name: table.to_numpy()[first, second] for name, table in tables.items()}
    return pd.DataFrame({"option": names[first], "at least as good as": names[second], **columns})


def ranges_finding(ranges: pd.DataFrame) -> str:
    """The importance that is least settled."""
    widest = int((ranges["high"] - ranges["low"]).argmax())
    name, (low, _, high) = ranges.index[widest], ranges.iloc[widest]
    if high - low < 0.01:
        return "Every importance is settled."
    return f"Least settled is {quoted(name)}, which could be anything from {low:.0%} to {high:.0%}."


def acceptability_table(analysis: RobustAnalysis) -> pd.DataFrame:
    """The acceptabilities, with the options in the order of their mean rank."""
    table = analysis.acceptability
    order = np.argsort(table.to_numpy() @ table.columns.to_numpy(), kind="stable")
    return table.iloc[order].rename_axis("option")


def acceptability_finding(table: pd.DataFrame) -> str:
    """Who is most often first."""
    first = table.iloc[:, 0]
    return f"{quoted(first.idxmax())} comes first most often: in {first.max():.0%} of the samples."
