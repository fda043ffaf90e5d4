"""The options of choice sets in words: by what tells them apart."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from capacitas._util.arrays import Ints
from capacitas._util.errors import Finding
from capacitas._util.wording import listed
from capacitas.choquet.data.sets import Sets, varies_within
from capacitas.roles.names import is_called
from capacitas.study.options.problem import Problem
from capacitas.tables.layouts.option_rows import NONE
from capacitas.values.frames import as_texts, distinct_levels
from capacitas.values.known_scales import known_steps

_FIRST_SETS, _MOST_SHOWN, _MOST_IN_NAME = 2, 6, 3


def option_names(criteria: pd.DataFrame, sets: Ints) -> pd.Series:
    """A label that tells each set's options apart; or else the first few criteria that do."""
    is_none = criteria.isna().all(axis=1)
    for _, cells in criteria.items():
        if cells.nunique() > 1 and _holds_names(cells) and not _repeat(cells, sets).any():
            return as_texts(cells).mask(is_none, NONE)
    telling = [
        n
        for n in _labels_first(criteria)
        if varies_within(pd.factorize(criteria[n])[0], sets).any()
    ]
    names = pd.Series(None, criteria.index, dtype="str", name="name")
    for words in (_in_words(criteria[name]) for name in telling[:_MOST_IN_NAME]):
        names = (names + ", " + words).fillna(names).fillna(words)
    return names.mask(is_none, NONE).rename("name")


def first_sets(problem: Problem) -> Iterator[Finding]:
    """So that a misreading shows at a glance."""
    if problem.sets is None:
        return
    sets, merit = Sets(problem.sets, problem.options.index), problem.merit
    for number, title in enumerate(sets.names(np.arange(min(_FIRST_SETS, sets.numbers.max() + 1)))):
        rows = problem.options[is_in := sets.numbers == number]
        shown = [n for n in _labels_first(rows) if rows[n].nunique(dropna=False) > 1][:_MOST_SHOWN]
        words = rows[shown].apply(_in_words).astype(object).to_numpy()
        texts = np.array([f"[{', '.join(row[pd.notna(row)]) or NONE}]" for row in words])
        is_chosen = (merit[is_in] == merit[is_in].max()).to_numpy()
        if shown and is_chosen.any() and not is_chosen.all():
            chosen, others = (
                listed(list(texts[x]), quote=False, most=4) for x in (is_chosen, ~is_chosen)
            )
            keys = zip(sets.keys, title.split(", ", sets.keys.shape[1] - 1), strict=True)
            where = ", ".join(f"{key} {value}" for key, value in keys)
            yield Finding(
                f"In {where}, {chosen} was chosen over {others}.", "first_sets", sets.keys
            )


def _labels_first(criteria: pd.DataFrame) -> list[str]:
    """Their names, without any column that only numbers the options."""
    labels = [name for name in criteria.columns if is_called(name, "option_column")]
    others = [name for name in criteria.columns if name not in labels]
    return [name for name in labels if _holds_names(criteria[name])] + others


def _holds_names(cells: pd.Series) -> bool:
    """Not numbers, nor the steps of a scale."""
    levels = distinct_levels(cells.dropna().drop_duplicates().head(50).astype(object))
    are_words = all(any(map(str.isalpha, level)) for level in levels)
    return are_words and (is_called(cells.name, "option_column") or known_steps(levels) is None)


def _in_words(cells: pd.Series) -> pd.Series:
    """A brand speaks for itself. Other values need their column's name."""
    texts = as_texts(cells.round(4) if cells.dtype.kind == "f" else cells)
    return texts if is_called(cells.name, "option_column") else f"{cells.name} " + texts


def _repeat(cells: pd.Series, sets: Ints) -> pd.Series:
    return pd.DataFrame({"set": sets, "level": pd.factorize(cells)[0]}).duplicated()
