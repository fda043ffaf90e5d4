"""Choice sets: options that are compared only with the others of their set."""

import numpy as np
import pandas as pd

from capacitas._util.arrays import Bools, Data, Floats, Ints
from capacitas._util.errors import InputError, warn
from capacitas._util.wording import counted, in_rows, listed, quoted
from capacitas.choquet.data.metrics import TIE, ranks, row_concordance
from capacitas.choquet.data.pairs import count_pairs
from capacitas.values.frames import empty_rows, filled_down, key_numbers, one_a_row
from capacitas.values.names import as_text, folded

# The least share of the sets that offer taking none.
_LEAST_WITH_NONE = 0.2


class Sets:
    """Each row's set, by number from 0 in the order of the table, from one column or several."""

    def __init__(self, keys: Data, rows: pd.Index) -> None:
        columns = [c for _, c in keys.items()] if isinstance(keys, pd.DataFrame) else [keys]
        filled = [filled_down(one_a_row(cells, len(rows), "set")) for cells in columns]
        self.keys = pd.concat(filled, axis=1).set_axis(rows) if filled else pd.DataFrame(index=rows)
        self.numbers: Ints = np.zeros(len(rows), dtype=np.int64)
        for name, cells in self.keys.items():
            if ((codes := key_numbers(cells)) < 0).any():
                raise InputError(
                    f"{quoted(name)} is empty in {in_rows(rows[codes < 0])}. Give every option its "
                    "set, or remove those rows."
                )
            self.numbers = pd.factorize(self.numbers * len(rows) + codes)[0]

    @classmethod
    def one(cls, rows: pd.Index) -> "Sets":
        """All rows together, with no keys."""
        return cls(pd.DataFrame(index=rows), rows)

    def names(self, numbers: Ints | slice = slice(None)) -> list[str]:
        """What the table calls these sets, or all."""
        rows = np.unique(self.numbers, return_index=True)[1][numbers]
        return [
            ", ".join(map(as_text, row)) for row in self.keys.iloc[rows].astype(object).to_numpy()
        ]

    def called(self, rows: Bools) -> str:
        """The sets of these rows: ``2 sets ('T4' and 'T9')``."""
        numbers = np.unique(self.numbers[rows])
        names = self.names(numbers[:5]) + [""] * max(len(numbers) - 5, 0)
        return f"{counted(len(numbers), 'set')} ({listed(names, most=5)})"

    def with_a_choice(self, merit: Floats, usable: Bools) -> Bools:
        """The ``usable`` rows of the sets that put one option above another. It warns of others."""
        alone = usable & (np.bincount(self.numbers, usable)[self.numbers] == 1)
        kept = usable & varies_within(np.where(usable, merit, np.nan), self.numbers)
        if not kept.any():
            why = "has only one row" if alone[usable].all() else "has all its options level"
            raise InputError(
                f"Every set in {listed(self.keys.columns)} {why}, so there is no choice to learn "
                "from. A set is the options that were on offer together, and one was chosen: "
                "check which columns hold the set and the choice."
            )
        if alone.any():
            warn(
                f"Left out {self.called(alone)} with only one option: there was no choice to make.",
                "sets_left_out",
            )
        if (lost := usable & ~kept & ~alone & varies_within(merit, self.numbers)).any():
            warn(
                f"Left out the rest of {self.called(lost)} too: the choice went with those rows.",
                "sets_left_out",
            )
        if (level := usable & ~kept & ~alone & ~lost).any():
            warn(
                f"Left out {self.called(level)} in which no option is chosen over another. If "
                "taking none was a choice, add it as an option.",
                "sets_left_out",
            )
        return kept


def varies_within(values: Floats | Ints, sets: Ints) -> Bools:
    """For each row, whether its set has two different values."""
    by_set = pd.Series(values).groupby(sets)
    return np.asarray(by_set.transform("max") > by_set.transform("min"))


def apart(scores: Floats, sets: Ints) -> Floats:
    """The scores, with each set lifted more than 1 above the one before."""
    return np.asarray(scores - scores.min() + sets * (np.ptp(scores) + 2))


def pairs_within(grades: Ints, sets: Ints, weights: Floats | None) -> float:
    """The pairs of one set whose grades differ. A pair counts as its rows' weights' product."""
    cells = pd.factorize(sets * (grades.max() + 1) + grades)[0]
    return count_pairs(cells, weights) - count_pairs(sets, weights)


def credit_within(grades: Ints, scores: Floats, sets: Ints, weights: Floats | None) -> Floats:
    """Each row's share of the C-index − ½, over the pairs that `pairs_within` counts."""
    scale = np.ptp(scores) or 1.0
    # Pairs from two sets count alike with and without the scores, and so cancel.
    both = (row_concordance(grades, apart(s, sets), weights) for s in (scores / scale, 0 * scores))
    share = count_pairs(grades, weights) / pairs_within(grades, sets, weights)
    return np.asarray(np.subtract(*both) * share)


def ranks_within(scores: Floats, sets: Ints, tie: float = TIE) -> Floats:
    """`ranks` among the rows of each set."""
    if not sets.any():
        return ranks(scores, tie)
    overall = pd.Series(ranks(scores + (np.nanmax(np.abs(scores), initial=1) * 2 + 1) * sets, tie))
    return np.asarray(overall - overall.groupby(sets).transform("min") + 1)


def none_in(frame: pd.DataFrame, sets: Ints) -> tuple[Bools, tuple[str, str] | None]:
    """The rows that stand for taking none, and any column and text that call them so.

    They have no other values, and many sets have just one of them.
    """
    filled, label = frame.notna().to_numpy(), None
    is_none = empty_rows(frame)
    for i, (name, cells) in enumerate(frame.items() if frame.shape[1] > 1 else ()):
        alone = filled[:, i] & (filled.sum(axis=1) == 1)
        if alone.any() and (cells == cells[alone].iloc[0]).fillna(False).tolist() == alone.tolist():
            is_none, label = is_none | alone, (str(name), as_text(cells[alone].iloc[0]))
            break
    counts = np.bincount(sets, is_none)
    if counts.max() == 1 and counts.sum() >= max(_LEAST_WITH_NONE * len(counts), 3):
        return is_none, label
    return np.zeros(len(frame), dtype=bool), None


def without_label(frame: pd.DataFrame, label: tuple[str, str] | None) -> pd.DataFrame:
    """With no value at all in the rows that only a label calls none."""
    if label is None or label[0] not in frame:
        return frame
    cells, frame = frame[label[0]], frame.copy(deep=False)
    is_alone = (frame.notna().sum(axis=1) == 1).to_numpy()
    frame[label[0]] = cells.mask(is_alone & (cells.astype(object).map(folded) == folded(label[1])))
    if cells.dtype == "category":
        frame[label[0]] = frame[label[0]].cat.remove_unused_categories()
    return frame
