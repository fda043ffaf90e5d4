"""From what a user passes to a fit, to straight scales and the evidence on them."""

from collections.abc import Iterable
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import numpy as np
import pandas as pd

from capacitas._util.arrays import Bools, Data
from capacitas._util.errors import InputError, warn
from capacitas._util.wording import counted, in_rows, listed
from capacitas.choquet.evidence import Evidence, Statements
from capacitas.choquet.grades import GradeScale, learn_grades
from capacitas.choquet.scales import Criterion, learn_criterion, utilities_of, wanted_directions
from capacitas.values.frames import as_frame, as_series, group_numbers


@dataclass(frozen=True, eq=False)
class Examples:
    """``frame`` holds the usable rows, in the order of ``evidence``."""

    frame: pd.DataFrame
    criteria: list[Criterion]
    scale: GradeScale | None
    evidence: Evidence


def read_statements(preferences: Data, indifferences: Data, rows: int) -> Statements:
    """Each item lists row positions: from best to worst, or all equally good."""
    pairs, tied = list[tuple[int, int]](), list[bool]()
    for name, chains in (("preferences", preferences), ("indifferences", indifferences)):
        chains = chains.to_numpy() if isinstance(chains, pd.DataFrame) else chains
        for chain in () if chains is None else chains if isinstance(chains, Iterable) else [chains]:
            places = np.asarray(chain, dtype=object)
            whole = all(isinstance(place, int | np.integer) for place in places.flat)
            if not whole or places.ndim != 1 or len(set(places)) < max(2, len(places)):
                raise InputError(
                    f"{name} holds {chain!r}. Each item must list two or more different row "
                    "positions, as in [(0, 1), (4, 2, 3)]."
                )
            if not all(0 <= place < rows for place in places):
                raise InputError(f"{name} holds {chain!r}, but positions run from 0 to {rows - 1}.")
            pairs += pairwise(places)
            tied += [name == "indifferences"] * (len(places) - 1)
    return Statements(np.array(pairs, dtype=int).reshape(-1, 2), np.array(tied, dtype=bool))


def read_examples(
    settings: dict[str, Any], X: Data, y: Data, groups: Data, statements: Statements
) -> Examples:
    """Under a ranker's ``settings``. With statements, rows that have no grade stay in."""
    frame, missing, scaling = as_frame(X), settings["missing"], settings["scaling"]
    target = None if y is None else as_series(y)
    usable = usable_rows(frame, target, missing, keep_ungraded=len(statements) > 0)
    group = None if groups is None else group_numbers(groups, len(usable))[usable]
    if not usable.all():
        frame, target = frame[usable], None if target is None else target[usable]
        if lost := len(statements) - len(statements := statements.among(np.flatnonzero(usable))):
            warn(f"Left out {counted(lost, 'statement')} about rows with missing values.")
    directions = wanted_directions(settings["directions"], list(frame.columns))
    scale, merit = None, np.full(len(frame), np.nan)
    if target is not None:
        cutting = {"bins": settings["bins"], "binning": settings["binning"]}
        scale = learn_grades(target.dropna(), **cutting, best=settings["best_grade"])
        merit = scale.merit(target)
    elif "auto" in directions:
        raise InputError(
            "Directions can only be suggested from grades. Give them: directions={'price': 'cost'}."
        )
    criteria = [
        learn_criterion(column, merit, direction=to, scaling=scaling, missing=missing)
        for (_, column), to in zip(frame.items(), directions, strict=True)
    ]
    utilities = utilities_of(criteria, frame, scaling=scaling)
    return Examples(frame, criteria, scale, Evidence(utilities, merit, group, statements))


def usable_rows(
    frame: pd.DataFrame, target: pd.Series | None, missing: str, *, keep_ungraded: bool = False
) -> Bools:
    """The rows to fit on, with a warning about any others."""
    if target is not None and len(target) != len(frame):
        raise InputError(f"There are {len(frame)} rows but {len(target)} grades; give one a row.")
    if frame.empty:
        raise InputError("There is nothing to fit. Give some rows, and at least one criterion.")
    if target is not None and not target.count():
        raise InputError("No row has a grade. Fill in the grades, or choose another column.")
    usable: Bools = np.ones(len(frame), dtype=bool)
    if target is not None and not keep_ungraded and not (usable := target.notna().to_numpy()).all():
        warn(
            f"Left out {counted(int((~usable).sum()), 'row')} with no grade: "
            f"{in_rows(frame.index[~usable])}."
        )
    gaps = frame.isna()
    if (empty := gaps[usable].all()).any():
        raise InputError(f"{listed(frame.columns[empty])} has no values. Leave it out.")
    if not (incomplete := usable & gaps.any(axis=1).to_numpy()).any():
        return usable
    where = f"{listed(frame.columns[gaps[usable].any()])} ({in_rows(frame.index[incomplete])})"
    rows = counted(int(incomplete.sum()), "row")
    if missing != "drop":
        warn(f"Took the {missing} value for missing cells of {rows}, in {where}.")
        return usable
    cure = "Fill in the cells, or have missing values taken as the median or the worst."
    usable = usable & ~incomplete
    if not (usable.any() if target is None else target[usable].count()):
        which = "row" if target is None or not target.hasnans else "graded row"
        raise InputError(f"Every {which} has a missing value, in {where}. {cure}")
    warn(f"Left out {rows} with missing values in {where}. {cure}")
    return usable
