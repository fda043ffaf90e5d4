"""Turning what a user passes as X into a DataFrame, and its columns into numbers."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from pandas.api.types import infer_dtype, is_complex_dtype, is_numeric_dtype

from capacitas._util.arrays import Bools, Data, Floats, Ints
from capacitas._util.errors import InputError, warn
from capacitas._util.wording import in_rows, listed, quoted
from capacitas.values.known_scales import known_steps
from capacitas.values.names import as_text, find, folded

# Beyond this, differences and squares overflow.
_LARGEST = 1e150


def as_frame(X: Data) -> pd.DataFrame:
    """X with text as column names; those of an array are ``x1``, ``x2``, …"""
    if isinstance(X, pd.DataFrame):
        frame = _with_names(X, [as_text(name) for name in X.columns.tolist()])
        if frame.columns.has_duplicates:
            twice = frame.columns[frame.columns.duplicated()].unique()
            raise InputError(f"More than one column is named {listed(twice)}. Rename them.")
        return frame
    from sklearn.utils import check_array

    try:
        array = check_array(X, dtype=None, ensure_all_finite=False, input_name="X")
    except ValueError as error:
        raise InputError(str(error)) from None
    array = np.asfortranarray(array)  # All that follows goes column by column.
    return pd.DataFrame(array, columns=[f"x{i + 1}" for i in range(array.shape[1])], copy=False)


def has_names(X: Data) -> bool:
    """Whether X's columns came with names."""
    return isinstance(X, pd.DataFrame) and not isinstance(X.columns, pd.RangeIndex)


def record_columns(estimator: Any, names: Sequence[str], *, named: bool) -> None:
    """Set the attributes in which scikit-learn expects a fitted estimator's columns."""
    estimator.n_features_in_ = len(names)
    if named:
        estimator.feature_names_in_ = np.array(names, dtype=object)
    elif hasattr(estimator, "feature_names_in_"):
        del estimator.feature_names_in_


def matching_columns(X: Data, names: Sequence[str], *, by_name: bool, owner: str) -> pd.DataFrame:
    """The columns of X that a model was fitted on: by name if both have names, else by position."""
    frame = as_frame(X)
    columns = frame.columns.tolist()
    if isinstance(X, pd.DataFrame) and (by_name or set(names) <= set(columns)):
        places = {name: place for name in names if (place := find(name, columns)) is not None}
        if absent := [name for name in names if name not in places]:
            spare = [column for i, column in enumerate(columns) if i not in places.values()]
            raise InputError(
                f"There is no column {listed(absent)}, which the model needs. Add it"
                + (f", or rename one of {listed(spare)}." if spare else ".")
            )
        if list(places.values()) != list(range(len(columns))):
            frame = frame.iloc[:, list(places.values())]
    elif len(columns) != len(names):
        raise InputError(
            f"X has {len(columns)} features, but {owner} is expecting {len(names)} features as "
            f"input. Give the columns {listed(names, most=12)}, in that order."
        )
    return _with_names(frame, list(names))


def _with_names(frame: pd.DataFrame, names: list[str]) -> pd.DataFrame:
    """A new index of names takes longer to make and search than a small table takes to score."""
    is_same = frame.columns.name is None and frame.columns.tolist() == names
    return frame.copy(deep=False) if is_same else frame.set_axis(names, axis="columns")


def empty_rows(frame: pd.DataFrame) -> Bools:
    """Which rows have no value at all."""
    return np.asarray(frame.isna().all(axis=1) & (frame.shape[1] > 0))


def holds_numbers(column: pd.Series) -> bool:
    """Whether a column is numeric, by its type or by what its objects are."""
    if column.dtype == object:
        numeric = ("integer", "floating", "mixed-integer-float", "boolean", "decimal", "empty")
        return infer_dtype(column, skipna=True) in numeric
    if isinstance(column.dtype, pd.CategoricalDtype):
        return not column.dtype.ordered and is_numeric_dtype(column.dtype.categories.dtype)
    return is_numeric_dtype(column.dtype) and not is_complex_dtype(column.dtype)


def as_numbers(column: pd.Series) -> Floats:
    """A column as floats, NaN where missing. Text and infinite cells are refused by row."""
    numeric = column
    if not is_numeric_dtype(column.dtype):
        numeric = pd.to_numeric(column.astype(object), errors="coerce")
        if (text := numeric.isna() & column.notna()).any():
            raise InputError(
                f"Column {quoted(column.name)} must hold numbers, but has "
                f"{quoted(column[text].iloc[0])} in {in_rows(column.index[text][:1])}. "
                "Correct the cell, or leave it empty."
            )
    values = numeric.to_numpy(dtype=float, na_value=np.nan)
    if (infinite := np.abs(values) > _LARGEST).any():
        raise InputError(
            f"Column {quoted(column.name)} is infinite in {in_rows(column.index[infinite])}. "
            "Put a finite number there, or leave the cell empty."
        )
    return values


def factorized(column: pd.Series) -> tuple[Ints, list[Any]]:
    """As `pd.factorize`, which takes longer over an index of the values than to find them."""
    codes, values = column.array.factorize()
    return codes, np.asarray(values, dtype=object).tolist()


def as_texts(column: pd.Series) -> pd.Series:
    """A column's values as a user would type them; NaN where missing."""
    codes, values = factorized(column)
    texts = pd.array([as_text(value) for value in values], dtype="str")
    return pd.Series(texts.take(codes, allow_fill=True), column.index, name=column.name)


def distinct_levels(column: pd.Series) -> list[str]:
    """A text column's values: its categories, or else in order of appearance."""
    if isinstance(column.dtype, pd.CategoricalDtype):
        return [as_text(level) for level in column.dtype.categories]
    return list(dict.fromkeys(as_text(value) for value in factorized(column)[1]))


def evident_order(column: pd.Series) -> list[str] | None:
    """A text column's levels from least to most, if declared or on a known scale."""
    levels = distinct_levels(column)
    if isinstance(column.dtype, pd.CategoricalDtype) and column.dtype.ordered:
        return levels
    steps = known_steps(levels)
    if steps is None:
        return None
    one_spelling = {steps[level]: level for level in reversed(levels)}
    return [one_spelling[step] for step in sorted(one_spelling)]


def level_codes(
    column: pd.Series, levels: Sequence[str], *, strict: bool = True, between: bool = False
) -> Floats:
    """Each cell's position among ``levels``, NaN where missing. Others are refused, or NaN too.

    A further level of their known scale may be placed ``between`` them, with a warning.
    """
    codes, values = factorized(column)
    places = {level: place for place, level in reversed(list(enumerate(levels)))}
    if all(as_text(value) in places for value in values):
        return np.array([*(places[as_text(value)] for value in values), np.nan])[codes]
    positions = []
    keys = {folded(level) for level in levels}
    may_be_known = known_steps(levels) is not None
    for code, value in enumerate(values):
        position: float | None = None
        if may_be_known or folded(value) in keys:
            position = find_level(value, levels)
        if position is None and between and (position := place_between(value, levels)) is not None:
            ends = dict.fromkeys(levels[int(end(position))] for end in (np.floor, np.ceil))
            warn(
                f"In {quoted(column.name)}, the model has not seen {quoted(value)} "
                f"({in_rows(column.index[codes == code])}). By its known scale it counts as "
                f"{'between ' if len(ends) > 1 else ''}{listed(ends)}.",
                "level_placed",
                [column.name],
            )
        if position is None and strict:
            raise InputError(
                f"Column {quoted(column.name)} has the unknown level {quoted(as_text(value))} in "
                f"{in_rows(column.index[codes == code])}. Use one of {listed(levels, most=12)}, "
                "or add the new level to the column's order and fit again."
            )
        positions.append(np.nan if position is None else position)
    return np.array([*positions, np.nan])[codes]


def as_levels(column: pd.Series, levels: Sequence[str]) -> pd.Series:
    """A column as an ordered categorical with these levels."""
    codes = np.nan_to_num(level_codes(column, levels), nan=-1).astype(int)
    ordered = pd.Categorical.from_codes(codes, pd.Index(levels), ordered=True)
    return pd.Series(ordered, index=column.index, name=column.name)


def as_categories(column: pd.Series) -> pd.Series:
    """A column as texts in no order. Numbers keep theirs, for listing."""
    cells = column.astype("category").cat.remove_unused_categories()
    return as_levels(column, list(dict.fromkeys(distinct_levels(cells)))).cat.as_unordered()


def find_level(value: object, levels: Sequence[str]) -> int | None:
    """The position of a level, whatever its case, spaces or spelling on a known scale."""
    position = find(value, levels)
    if position is None and (steps := known_steps([*levels, as_text(value)])):
        same = [i for i, level in enumerate(levels) if steps[level] == steps[as_text(value)]]
        return same[0] if len(same) == 1 else None
    return position


def place_between(value: object, levels: Sequence[str]) -> float | None:
    """Halfway between its neighbours among levels that follow a known scale, or the nearer end."""
    if len(levels) < 2 or (steps := known_steps([*levels, as_text(value)])) is None:
        return None
    level_steps = np.array([steps[level] for level in levels])
    way = np.sign(level_steps[-1] - level_steps[0])
    if not (way * np.diff(level_steps) > 0).all():
        return None
    before = (way * level_steps < way * steps[as_text(value)]).sum()
    return float(np.clip(before - 0.5, 0, len(levels) - 1))


def as_ordinal(y: Data) -> tuple[Floats, list[str] | None]:
    """Grades as numbers that rise with them, NaN where missing; and their levels, if text."""
    column = as_series(y)
    if holds_numbers(column):
        return as_numbers(column), None
    levels = evident_order(column)
    if levels is None:
        raise InputError(
            f"The order of the grades {listed(distinct_levels(column))} is not known. Give them "
            "from worst to best: pd.Categorical(y, categories=[...], ordered=True)."
        )
    return level_codes(column, levels), levels


def one_a_row(values: Data, rows: int, noun: str) -> pd.Series:
    """`as_series`, for so many rows."""
    if len(column := as_series(values, name=noun)) != rows:
        raise InputError(f"There are {rows} rows but {len(column)} {noun}s; give one a row.")
    return column


def group_numbers(groups: Data, rows: int) -> Ints:
    """A number for each row's group. A row without one is a group of its own."""
    codes = pd.factorize(one_a_row(groups, rows, "group"))[0]
    return np.where(codes < 0, rows + np.arange(rows), codes)


def key_numbers(cells: pd.Series) -> Ints:
    """A number for each name, whatever its letter case and spaces, and −1 for none.

    A name that stands only on the first of its rows holds for them all.
    """
    codes, values = pd.factorize(filled_down(cells))
    if values.dtype.kind in "iufb":
        return codes
    return np.append(pd.factorize(np.array(list(map(folded, values)), dtype=object))[0], -1)[codes]


def people_numbers(people: Data, rows: int, noun: str = "person") -> Ints:
    """`key_numbers`, in which a row without a name is by itself."""
    numbers = key_numbers(one_a_row(people, rows, noun))
    return np.where(numbers < 0, rows + np.arange(rows), numbers)


def as_series(y: Data, *, name: str = "grade") -> pd.Series:
    """One column of values, from a Series, a Categorical, a list or an (n, 1) table."""
    if isinstance(y, pd.DataFrame) and y.shape[1] == 1:
        y = y.iloc[:, 0]
    if not isinstance(y, pd.Series | pd.Categorical | pd.Index):
        y = np.asarray(y)
        if y.ndim == 2 and y.shape[1] == 1:
            y = y[:, 0]
        if y.ndim != 1:
            raise InputError(f"y should be a 1d array with one {name} a row, not {y.shape}.")
    column = pd.Series(y)
    return column.rename(name) if column.name is None else column


def parse_order(text: str, cells: pd.Series) -> tuple[str, ...]:
    """Levels typed as ``low < medium < high``. They must include every value of the column."""
    values = distinct_levels(cells.astype(object))
    attempts = []
    for separator, step in ((" < ", 1), ("<", 1), (" > ", -1), (">", -1), (",", 1), (";", 1)):
        typed = [level.strip() for level in text.split(separator) if level.strip()][::step]
        levels = tuple(
            level if (i := find(level, values)) is None else values[i] for level in typed
        )
        attempts.append(([value for value in values if value not in levels], levels))
    lacking, levels = min(attempts, key=lambda attempt: len(attempt[0]))
    if lacking:
        rows = in_rows(cells.index[cells.astype(object).map(as_text).isin(lacking)])
        raise InputError(
            f"The order of {quoted(cells.name)} lacks {listed(lacking)} ({rows}). List every level "
            "once, from least to most, with < between them. Correct any typo in the file."
        )
    if len(set(levels)) < len(levels):
        raise InputError(f"The order of {quoted(cells.name)} repeats a level. List each once.")
    return levels


def filled_down(cells: pd.Series) -> pd.Series:
    """A key that stands only on the first of its rows, as merged cells leave it, on them all."""
    if not cells.hasnans or pd.isna(cells.iloc[0]) or cells.count() * 2 > len(cells):
        return cells
    return cells.ffill()
