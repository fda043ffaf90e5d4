"""Checking what a user passes to a fit, and leaving out the rows that cannot be used."""

from dataclasses import replace

import numpy as np
import pandas as pd

from capacitas._util.arrays import Bools, Data, Floats
from capacitas._util.errors import InputError, warn
from capacitas._util.wording import counted, in_rows, listed, quoted
from capacitas.choquet.data.dataset import Dataset, Rows
from capacitas.choquet.data.grades import learn_grades
from capacitas.choquet.data.sets import Sets, none_in, varies_within, without_label
from capacitas.choquet.data.statements import NO_STATEMENTS, Statements
from capacitas.choquet.links.choice import ChoiceLink
from capacitas.choquet.outcomes.choices import Choices
from capacitas.choquet.outcomes.grades import Grades
from capacitas.choquet.outcomes.judgements import Judgements
from capacitas.choquet.settings.params import Params
from capacitas.roles.codes import special_codes
from capacitas.roles.time import as_times
from capacitas.roles.units import unit_noun
from capacitas.values.frames import (
    as_frame,
    as_numbers,
    group_numbers,
    one_a_row,
    people_numbers,
)
from capacitas.values.names import find_column

#: Fewer choices than this tell little.
FEW_SETS = 30


def read_dataset(
    params: Params,
    X: Data,
    y: Data = None,
    groups: Data = None,
    statements: Statements = NO_STATEMENTS,
    sample_weight: Data = None,
    sets: Data = None,
    time: Data = None,
    people: Data = None,
    traits: pd.DataFrame | None = None,
) -> Rows:
    """The usable rows of what a user passes. With statements, rows that have no grade stay in."""
    frame = as_frame(X)
    target = None if y is None else one_a_row(y, len(frame), "grade")
    times = None if time is None else as_times(one_a_row(time, len(frame), "time"))
    codes = codes_in(params, frame)
    if times is not None and (undated := np.isnan(times)).any():
        times = np.where(undated, np.nanmedian(times), times)
        if target is not None and sets is None:
            target = target.mask(undated)
            text = f"The grade counts as missing in {in_rows(frame.index[undated])}, with no time."
            warn(f"{text} Fill that in to learn from them.", "no_time")
    if sets is not None:  # Those who chose are the groups, and the other way round.
        groups, people = (
            (people if groups is None else groups),
            (groups if people is None else people),
        )
    person = None if people is None else people_numbers(people, len(frame))
    usual = "units" if sets is None else "people"
    units = None if groups is None else unit_noun(getattr(groups, "name", "")) or usual
    if people is not None and groups is not None:
        groups = people_numbers(groups, len(frame), "group")
    grades = target if sets is None else None
    weights = None if sample_weight is None else read_weights(sample_weight, frame.index, grades)
    if sets is not None:
        if target is None or len(statements):
            raise InputError(
                "Sets are learned from their choices alone. Drop the statements, or the sets."
            )
        whole = Dataset(
            frame, np.zeros(0), Choices(), None, weights=weights, times=times, codes=codes
        )
        whole = replace(whole, units=units, people=person, traits=traits)
        return _read_choices(params, whole, target, Sets(sets, frame.index), groups)
    usable = _usable_rows(frame, target, params.missing, weights, keep_ungraded=len(statements) > 0)
    group = None if groups is None else group_numbers(groups, len(usable))[usable]
    if not usable.all():
        frame, target = frame[usable], None if target is None else target[usable]
        why = "with missing values" + ("" if weights is None or weights.all() else " or no weight")
        if lost := len(statements) - len(statements := statements.among(np.flatnonzero(usable))):
            warn(f"Left out {counted(lost, 'statement')} about rows {why}.", "statements_left_out")
    if target is None:
        no_merit = np.full(len(frame), np.nan)
        return Dataset(frame, no_merit, Judgements(), group, statements, codes=codes)
    weights = _weights_of(usable, weights)
    graded_weights = None if weights is None else weights[target.notna().to_numpy()]
    scale = learn_grades(
        target.dropna(), params.bins, params.binning, params.best_grade, graded_weights
    )
    times = None if times is None else times[usable]
    data = Dataset(frame, scale.merit(target), Grades(scale), group, statements, weights)
    person = None if person is None else person[usable]
    return replace(data, times=times, codes=codes, units=units, people=person)


def codes_in(params: Params, frame: pd.DataFrame) -> dict[str, tuple[float, ...]]:
    """The special codes of each column that has any: those that are set, or else a guess."""
    names = list(frame.columns)
    if params.codes is not None:
        return {
            names[find_column(name, names)]: codes for name, codes in params.codes.items() if codes
        }
    may_have = params.scaling != "none"
    return {name: codes for name in names if may_have and (codes := special_codes(frame[name]))}


def with_blanks_unchosen(target: pd.Series) -> pd.Series:
    """Where only the chosen have a mark, 1 for those and 0 for the others."""
    return target.notna().astype(int) if target.nunique() == 1 and target.hasnans else target


def _read_choices(params: Params, whole: Rows, target: pd.Series, sets: Sets, groups: Data) -> Rows:
    """``whole`` has all the rows, and as yet no merit, sets or groups."""
    target, numbers, frame, weights = (
        with_blanks_unchosen(target),
        sets.numbers,
        whole.options,
        whole.weights,
    )
    group = numbers if groups is None else group_numbers(groups, len(frame))
    people = group if whole.people is None else whole.people
    # A set without one is by itself.
    group, people = (
        np.where(keys >= len(frame), len(frame) + numbers, keys) for keys in (group, people)
    )
    if (split := varies_within(group, numbers) | varies_within(people, numbers)).any():
        raise InputError(
            f"The group changes within {sets.called(split)}. If each person numbers the sets anew, "
            "let both columns tell the set. Otherwise drop the group, or the people."
        )
    if weights is not None and (uneven := varies_within(weights, numbers)).any():
        raise InputError(
            f"The weight changes within {sets.called(uneven)}. Give a set's options one weight."
        )
    is_none, label = none_in(frame, numbers)
    frame = without_label(frame, label)
    usable = is_none & target.notna().to_numpy() & (weights is None or weights > 0)
    others = (
        frame[~is_none],
        target[~is_none],
        params.missing,
        None if weights is None else weights[~is_none],
    )
    usable[~is_none] = _usable_rows(*others, keep_ungraded=False)
    scale = learn_grades(target[usable], params.bins, params.binning, params.best_grade)
    usable = sets.with_a_choice(merit := scale.merit(target), usable)
    whole = replace(whole, options=frame, merit=merit, groups=group, sets=numbers)
    whole = whole if whole.people is None else replace(whole, people=people)
    data = whole.take(np.flatnonzero(usable))
    frame, numbers, times = data.options.copy(deep=False), np.asarray(data.sets), data.times
    if times is not None:  # A set has one time.
        times = pd.Series(times).groupby(numbers).transform("min").to_numpy()
    if fixed := [
        n for n, cells in frame.items() if not varies_within(pd.factorize(cells)[0], numbers).any()
    ]:
        cause = f"{listed(fixed)} never varies within a set, so it cannot explain a choice"
        if len(fixed) == frame.shape[1]:
            raise InputError(f"{cause}. Add a column in which a set's options differ.")
        warn(
            f"{cause}, and gets no weight. Leave it out, or fit each of its values apart.",
            "constant_in_sets",
            fixed,
        )
        for name in fixed:
            frame[name] = frame[name].iloc[np.full(len(frame), frame[name].notna().argmax())].array
    if (count := numbers.max() + 1) < FEW_SETS:
        warn(
            f"With {counted(count, 'set')}, what seems to matter may be chance. Aim for 100.",
            "too_few_rows",
        )
    columns = tuple(map(str, sets.keys.columns))
    link = ChoiceLink(name=str(target.name), columns=columns, sets=numbers.max() + 1, slope=0)
    link = link.changed(none=0.0, none_label=label) if is_none.any() else link
    return replace(
        data,
        options=frame,
        outcome=Choices(link),
        times=times,
        weights=_weights_of(usable, weights),
    )


def _weights_of(usable: Bools, weights: Floats | None) -> Floats | None:
    """Whole ones count as copies. Others are scaled to a mean of 1."""
    if weights is not None and ((weights := weights[usable]) % 1).any():
        weights = weights / weights.mean()
    return weights


def read_weights(sample_weight: Data, rows: pd.Index, grades: pd.Series | None = None) -> Floats:
    """A weight of 0 or more for each of these rows. One without a grade needs none."""
    if np.isscalar(sample_weight):
        sample_weight = np.full(len(rows), sample_weight)
    column = one_a_row(sample_weight, len(rows), "weight")
    weights = as_numbers(column.set_axis(rows))
    if grades is not None and len(grades) == len(rows):
        weights = np.where(np.isnan(weights) & grades.isna(), 0, weights)
    if (faulty := ~(weights >= 0)).any():
        raise InputError(
            f"{quoted(column.name)} is empty or negative in {in_rows(rows[faulty])}. Give each row "
            "a weight of 0 or more; 0 leaves it out."
        )
    if not weights.any():
        raise InputError("Every weight is zero, so no row counts. Give some rows a weight above 0.")
    return weights


def _usable_rows(
    frame: pd.DataFrame,
    target: pd.Series | None,
    missing: str,
    weights: Floats | None,
    *,
    keep_ungraded: bool,
) -> Bools:
    """The rows to fit on, with a warning about any others."""
    if frame.empty:
        raise InputError("There is nothing to fit. Give some rows, and at least one criterion.")
    usable = np.ones(len(frame), dtype=bool) if weights is None else weights > 0
    if target is not None and not target[usable].count():
        raise InputError("No row has a grade. Fill in the grades, or choose another column.")
    if target is not None and not keep_ungraded and (lacks := usable & pd.isna(target.array)).any():
        usable = usable & ~lacks
        warn(
            f"Left out {counted(int(lacks.sum()), 'row')} with no grade: "
            f"{in_rows(frame.index[lacks])}.",
            "rows_left_out",
        )
    gaps = frame.isna()
    if (empty := gaps[usable].all()).any():
        raise InputError(f"{listed(frame.columns[empty])} has no values. Leave it out.")
    if missing == "learned" or not (incomplete := usable & gaps.any(axis=1).to_numpy()).any():
        return usable
    where = f"{listed(frame.columns[gaps[usable].any()])} ({in_rows(frame.index[incomplete])})"
    rows = counted(int(incomplete.sum()), "row")
    if missing != "drop":
        warn(
            f"Took the {missing} value for missing cells of {rows}, in {where}.",
            "gaps_filled",
            frame.columns[gaps[usable].any()],
        )
        return usable
    cure = "Fill in the cells, or have missing values taken as the median or the worst."
    usable = usable & ~incomplete
    if not (usable.any() if target is None else target[usable].count()):
        which = "row" if target is None or not target.hasnans else "graded row"
        raise InputError(f"Every {which} has a missing value, in {where}. {cure}")
    warn(f"Left out {rows} with missing values in {where}. {cure}", "rows_left_out")
    return usable
