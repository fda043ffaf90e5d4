"""The answers by the values of another column, and which segments really differ from the rest."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd

from capacitas._util.arrays import Floats
from capacitas._util.wording import listed, plain, quoted
from capacitas.label_ranking.respondents import Respondents
from capacitas.label_ranking.significance import real_among, segment_p_values
from capacitas.roles.columns import is_whole
from capacitas.study.labels.answers import Answers
from capacitas.values.frames import as_texts, distinct_levels, evident_order, holds_numbers
from capacitas.values.names import as_text

NO_ANSWER, OTHERS = "(no answer)", "(all others)"
# Amounts with more values than this are cut into quarters, and the rarest of more texts are pooled.
_MOST_NUMBERS, _MOST_TEXTS = 7, 60
# Up to so many whole numbers, with so many people each on average, may be codes, whatever the name.
_MOST_CODES, _PEOPLE_A_CODE = 30, 8
# With fewer people than this in a typical segment, only a very large difference would show.
_FEW = 30


def _are_amounts(column: pd.Series, people: Respondents) -> bool:
    """Quarters of codes would hide the one that differs, so in doubt numbers are kept apart."""
    if not holds_numbers(column) or (values := column.nunique()) <= _MOST_NUMBERS:
        return False
    are_few = values <= min(_MOST_CODES, people.count / _PEOPLE_A_CODE)
    return not (are_few and is_whole(column))


def as_segments(column: pd.Series, people: Respondents) -> pd.Series:
    """A categorical with a segment for every row."""
    known = column.notna().to_numpy()
    if _are_amounts(column, people) and people.copies[known].any():
        numbers = column.to_numpy(dtype=float, na_value=np.nan)
        weights, shares = people.copies[known], [0.25, 0.5, 0.75]
        cuts = np.quantile(numbers[known], shares, weights=weights, method="inverted_cdf")
        quarter = np.where(known, np.searchsorted(cuts, numbers), -1)
        ends = pd.Series(numbers[known]).groupby(quarter[known]).agg(["min", "max"])
        names = {i: " to ".join(dict.fromkeys(map(plain, span))) for i, span in ends.iterrows()}
        texts, order = pd.Series(quarter, column.index).map(names), list(names.values())
    else:
        texts = as_texts(column)
        if holds_numbers(column):
            order = [as_text(value) for value in np.unique(column[known])]
        else:
            order = list(dict.fromkeys([*(evident_order(column) or ()), *distinct_levels(column)]))
        if len(counts := texts.value_counts()) > _MOST_TEXTS:
            texts = texts.mask(texts.isin(counts.index[_MOST_TEXTS - 1 :]), OTHERS)
    texts = texts.astype(object).where(known, NO_ANSWER)
    present = dict.fromkeys(texts.unique())
    order = [text for text in order if text in present and text not in (OTHERS, NO_ANSWER)]
    rest = sorted(present.keys() - set(order), key=lambda text: (text == NO_ANSWER, text))
    return texts.astype(pd.CategoricalDtype([*order, *rest])).rename(str(column.name))


def p_values_by_segment(values: Floats, segments: pd.Series, people: Respondents) -> Floats:
    """(segments, columns). Of two segments, the second would only repeat the first, and has NaN."""
    count = len(segments.cat.categories)
    p_values = segment_p_values(values, segments.cat.codes.to_numpy(), count, people)
    is_tested = ~np.isnan(p_values)
    p_values[(is_tested.sum(axis=0) == 2) & (is_tested.cumsum(axis=0) == 2)] = np.nan
    return p_values


def mirrored(real: np.ndarray, has_value: np.ndarray) -> np.ndarray:
    """Where only two segments have a value, a real difference is that of both."""
    return np.asarray(real | (has_value & (has_value.sum(axis=0) == 2) & real.any(axis=0)))


@dataclass(frozen=True, eq=False)
class Segments:
    """``means``, ``others`` and ``marks`` are (segments, labels), the best label first.

    ``others`` is the mean of all rows outside a segment. A mark is 1 where the label really does
    better in the segment than there, and −1 where it does worse. ``sizes`` counts who answered.
    """

    answers: Answers
    of_rows: pd.Series
    means: pd.DataFrame
    others: pd.DataFrame
    marks: pd.DataFrame
    p_values: pd.DataFrame
    sizes: pd.Series

    @classmethod
    def of(cls, answers: Answers, column: pd.Series) -> Self:
        """By a column with a value for each row."""
        people = answers.preferences.respondents
        segments = as_segments(column, people)
        names = pd.Index(segments.cat.categories, name="segment")
        inside = [(segments == name).to_numpy() for name in names]
        means = np.array([answers.mean(answers.values, rows) for rows in inside])
        others = np.array([answers.mean(answers.values, ~rows) for rows in inside])
        p_values = p_values_by_segment(answers.values, segments, people)
        real = mirrored(real_among(p_values), ~np.isnan(means))
        marks = np.where(real, np.sign(means - others) * answers.measure.sign, 0).astype(int)
        within, rest, signs, chances = (
            pd.DataFrame(table, names, list(answers.labels))[list(answers.table.index)]
            for table in (means, others, marks, p_values)
        )
        sizes = pd.Series([answers.count(rows & answers.given) for rows in inside], names)
        return cls(answers, segments, within, rest, signs, chances, sizes)

    @property
    def has_marks(self) -> bool:
        """Whether any segment really differs."""
        return bool(self.marks.any(axis=None))

    @property
    def _clearest(self) -> tuple[str, str, str]:
        """A label, a segment, and whether the label does "better" or "worse" there."""
        label = str(self.p_values.min().idxmin())
        segment = str(self.p_values[label].idxmin())
        return label, segment, "better" if self.marks[label][segment] > 0 else "worse"

    @property
    def headline(self) -> str:
        """The clearest of the marks, of which there must be one."""
        label, segment, way = self._clearest
        by = quoted(self.of_rows.name)
        return f"By {by}, {quoted(label)} does {way} for {quoted(segment)} than for the rest."

    @property
    def finding(self) -> str:
        """The label on which segments differ most clearly, unless chance would explain that."""
        if not self.p_values.count().sum():
            return "There are no two segments with answers to compare."
        if not self.has_marks:
            level = "No segment differs from the rest by more than chance."
            if self.sizes[self.sizes > 0].median() < _FEW:
                return (
                    f"{level} The segments are small, so only a very large difference would show."
                )
            return level
        label, clearest, way = self._clearest
        marks = self.marks[label]
        name, style, _ = self.answers.measure
        alike = [s for s in marks.index[marks == marks[clearest]] if s != clearest]
        also = f" It also does {way} for {listed(alike)}." if alike else ""
        return (
            f"The segments differ most on {quoted(label)}: its {name} is "
            f"{self.means[label][clearest]:{style}} for {quoted(clearest)} "
            f"({self.answers.in_words(self.sizes[clearest])}) and "
            f"{self.others[label][clearest]:{style}} for the rest.{also}"
        )
