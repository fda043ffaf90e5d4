"""What a bootstrap says, as tables and sentences."""

import numpy as np
import pandas as pd

from capacitas._util.wording import quoted
from capacitas.choquet.bootstrap import Bootstrap
from capacitas.choquet.explanations import TIE

#: The share of refits that must agree for a call to be made: one side of a 95 % interval.
_AGREEING = 0.975


def call_finding(
    refits: Bootstrap, options: dict[str, pd.DataFrame], winner: str
) -> tuple[str, bool]:
    """Whether the lead of one of two named options survives resampling."""
    (loser,) = (name for name in options if name != winner)
    gaps = refits.scores(options[winner])[:, 0] - refits.scores(options[loser])[:, 0]
    share = float(np.mean(gaps > TIE))
    count = (
        f"{quoted(winner)} is ahead of {quoted(loser)} in {round(share * len(gaps))} of "
        f"{len(gaps)} refits"
    )
    is_clear = share >= _AGREEING
    return f"{'A clear call' if is_clear else 'Too close to call'}: {count}.", is_clear


def with_rank_ranges(ranked: pd.DataFrame, ranges: pd.DataFrame, top: int) -> pd.DataFrame:
    """A `ranked_table` with each row's rank range and chance of the top few, after its score."""
    ranges, table = ranges.loc[ranked.index], ranked.copy(deep=False)
    best, worst = (ranges[end].astype("str") for end in ("best", "worst"))
    table.insert(3, "rank range", best.where(best == worst, best + " to " + worst), True)
    table.insert(4, f"chance of top {top}", ranges["top"], True)
    return table
