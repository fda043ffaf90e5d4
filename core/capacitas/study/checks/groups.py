"""A model's results for each period, or each value of a column."""

import numpy as np
import pandas as pd
from scipy.special import ndtri

from capacitas._util.arrays import Bools, Floats
from capacitas._util.wording import listed, plain
from capacitas.roles.time import as_times
from capacitas.study.checks.outcomes import Outcomes
from capacitas.study.significance import share_interval
from capacitas.values.frames import as_numbers, as_texts, holds_numbers

#: A column of numbers with no more values than this has a group for each.
MOST_VALUES = 12
_MOST_GROUPS, _MOST_PERIODS, _ROWS_A_PERIOD = 30, 8, 100
_MISSING, _OTHERS = "(missing)", "(others)"


def by_value(cells: pd.Series) -> pd.Categorical:
    """Numbers with many values are cut into quarters, and the rarest of many texts are pooled."""
    if holds_numbers(cells) and cells.nunique() > MOST_VALUES:
        values = pd.Series(as_numbers(cells))
        quarters = pd.qcut(values, 4, labels=False, duplicates="drop")
        groups = _called_by_ends(quarters, values, values)
    else:
        texts = as_texts(cells).reset_index(drop=True)
        common = texts.value_counts().index[:_MOST_GROUPS]
        ordered = (texts if cells.dtype == object else cells).dropna().sort_values()
        order = [name for name in as_texts(ordered).unique() if name in common]
        texts = texts.where(texts.isin(common) | texts.isna(), _OTHERS)
        groups = pd.Categorical(texts, list(dict.fromkeys([*order, _OTHERS])))
    groups = groups.set_categories(list(dict.fromkeys([*groups.categories, _MISSING])))
    return groups.fillna(_MISSING).remove_unused_categories()


def by_period(cells: pd.Series) -> pd.Categorical:
    """Each of a few times, or else stretches with about equally many rows."""
    times = pd.Series(as_times(cells))
    count = int(np.clip(len(times) // _ROWS_A_PERIOD, 2, _MOST_PERIODS))
    if times.nunique() <= MOST_VALUES:
        return _called_by_ends(times.rank(method="dense"), times, cells)
    return _called_by_ends(pd.qcut(times, count, labels=False, duplicates="drop"), times, cells)


def group_table(
    groups: pd.Categorical, accepted: Floats | None, outcomes: Outcomes | None
) -> pd.DataFrame:
    """A row a group, with 95 % intervals. ``accepted`` is 1, 0 or NaN for each row."""
    table = []
    for code in range(len(groups.categories)):
        is_member: Bools = groups.codes == code
        row: dict[str, float] = {"rows": int(is_member.sum())}
        if accepted is not None and len(verdicts := accepted[is_member & ~np.isnan(accepted)]):
            share = verdicts.mean()
            row |= _with_ends("accepted", share, *share_interval(share, len(verdicts)))
        if outcomes is not None and len(cases := np.flatnonzero(is_member[outcomes.rows])):
            predicted, counted, _ = outcomes.chances(cases).iloc[outcomes.main]
            weights = outcomes.weights[cases]
            ends = share_interval(counted, weights.sum() ** 2 / (weights @ weights))
            row |= {"predicted": predicted} | _with_ends("counted", counted, *ends)
            c_index, error, _ = outcomes.accuracy(cases)
            row |= _with_ends("c_index", c_index, c_index - 1.96 * error, c_index + 1.96 * error)
        table.append(row)
    return pd.DataFrame(table, pd.Index(groups.categories))


def group_finding(table: pd.DataFrame, accepts: str, event: str) -> str:
    """Who is accepted most and least, and where the chances miss, allowing for all groups."""
    told = []
    if "accepted" in table and len(known := table.dropna(subset="accepted")) > 1:
        least = known.iloc[int(known["accepted_upper"].argmin())]
        most = known.iloc[int(known["accepted_lower"].argmax())]
        if least["accepted_upper"] < most["accepted_lower"]:
            told.append(
                f"The share that it {accepts} is {most['accepted']:.0%} in {listed([most.name])}, "
                f"but {least['accepted']:.0%} in {listed([least.name])}."
            )
        else:
            told.append(f"The share that it {accepts} does not clearly differ.")
    if "counted" in table:
        gaps = table["counted"] - table["predicted"]
        reach = (table["counted"] - table["counted_lower"]).where(
            gaps > 0, table["counted_upper"] - table["counted"]
        )
        widening = -ndtri(0.025 / len(table)) / 1.96
        for word, way in (("More", 1), ("Fewer", -1)):
            if len(names := table.index[way * gaps > widening * reach]):
                told.append(f"{word} were {event} than it expected in {listed(names)}.")
        if not (gaps.abs() > widening * reach).any():
            told.append(f"In none is the share {event} clearly other than expected.")
    return " ".join(told)


def _with_ends(name: str, value: float, lower: float, upper: float) -> dict[str, float]:
    ends = np.clip([lower, upper], 0, 1)
    return {name: value, f"{name}_lower": ends[0], f"{name}_upper": ends[1]}


def _called_by_ends(numbers: pd.Series, order: pd.Series, cells: pd.Series) -> pd.Categorical:
    """Groups by their ``numbers``, each called by its first and last cell in this ``order``."""
    order, names = order.where(cells.notna().to_numpy()), {}
    for number, times in order.dropna().groupby(numbers):
        ends = cells.iloc[times.index[[int(times.argmin()), int(times.argmax())]]].tolist()
        texts = (plain(end) if isinstance(end, float) else str(end) for end in ends)
        names[number] = " to ".join(dict.fromkeys(text.removesuffix(" 00:00:00") for text in texts))
    return pd.Categorical(numbers.map(names), list(dict.fromkeys(names.values())))
