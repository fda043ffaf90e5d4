"""What a bootstrap says, as tables and sentences."""

import pandas as pd

from capacitas._util.errors import Finding
from capacitas._util.wording import quoted
from capacitas.choquet.analysis.bootstrap import Bootstrap, shortfall_of
from capacitas.choquet.data.metrics import TIE
from capacitas.study.capacities import too_few
from capacitas.study.options.scored import Option

#: The share of refits that must agree for a call to be made: one side of a 95 % interval.
_AGREEING = 0.975
ABOUT_RANGES = (
    "The rank range and the chance of the top come from the same rankings: those of refits on "
    "resamples, spread to allow for the error that they share. A range holds 95% of them."
)


def call_finding(refits: Bootstrap, a: Option, b: Option) -> Finding:
    """Whether the lead of one of two options survives resampling."""
    winner, loser = (a, b) if a.rank <= b.rank else (b, a)
    gaps = refits.scores(winner.row)[:, 0] - refits.scores(loser.row)[:, 0]
    ahead, behind, of = int((gaps > TIE).sum()), int((gaps < -TIE).sum()), f"of {len(gaps)} refits"
    first, second, ties = quoted(winner.name), quoted(loser.name), len(gaps) - ahead - behind
    if ties == len(gaps) and a.rank == b.rank:
        return Finding(f"A tie: {first} and {second} score the same in all {ties} refits.", "tie")
    count = f"{first} is ahead of {second} in {ahead} {of}"
    if ties:
        count += f", and they tie in {ties}"
    if a.rank == b.rank:
        return Finding(f"A tie: {count}.", "tie")
    if ahead < _AGREEING * len(gaps):
        return Finding(f"Too close to call: {count}.", "close_call")
    if shortfall := shortfall_of(refits):
        return Finding(f"{count}, but {too_few(shortfall, 'for sure')}.", "too_few_rows")
    return Finding(f"A clear call: {count}.", "clear_call")


def with_rank_ranges(ranked: pd.DataFrame, ranges: pd.DataFrame, top: int) -> pd.DataFrame:
    """A `ranked_table` with each row's rank range and chance of the top few, after its score."""
    ranges, table = ranges.loc[ranked.index], ranked.copy(deep=False)
    place = list(table.columns).index("score") + 1
    best, worst = (ranges[end].astype("str") for end in ("best", "worst"))
    table.insert(place, "rank range", best.where(best == worst, best + " to " + worst), True)
    table.insert(place + 1, f"chance of top {top}", ranges["top"], True)
    return table
