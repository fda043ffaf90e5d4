"""The library's X, with the roles that the app would guess for a survey."""

from typing import NamedTuple

import pandas as pd

from capacitas._util.arrays import Data
from capacitas._util.errors import Finding, collect_warnings
from capacitas.roles.codes import special_codes
from capacitas.roles.guess import AS_MISSING, Roles, codes_finding, guess_roles
from capacitas.values.frames import as_categories, as_frame, has_names
from capacitas.values.ticks import Ticks, kind_of


class GuessedCases(NamedTuple):
    """The ``features`` of X, who gave each row, special ``codes``, and all that in words."""

    features: Data
    people: Data
    codes: dict[str, tuple[float, ...]]
    findings: list[Finding]
    ticks: Ticks = Ticks()


def guess_cases(X: Data, groups: Data) -> GuessedCases:
    """People are guessed if ``groups`` is None. If it is False, X is taken just as it is."""
    if groups is False:
        return GuessedCases(X, None, {}, [])
    frame, named = as_frame(X), has_names(X)
    roles = guess_roles(frame, None, finds_unit=groups is None, finds_time=False, are_named=named)
    if len(left_out := roles.having("ignored", "group")) == frame.shape[1]:
        roles, left_out = Roles(marks=tuple(roles.having("group"))), []
    features: pd.DataFrame = frame.drop(columns=left_out)
    for name in roles.having("category") if named else ():
        features[name] = as_categories(features[name])
    ticks = Ticks.among(features, {n: kind_of(features[n]) for n in features.columns if named})
    with collect_warnings():
        features = ticks.applied(features)
    codes = {
        str(name): special for name, cells in features.items() if (special := special_codes(cells))
    }
    findings = [*roles.findings(frame), *(codes_finding(*one, AS_MISSING) for one in codes.items())]
    findings += ticks.findings()
    return GuessedCases(
        features if named else X,
        roles.groups_in(frame) if groups is None else groups,
        codes,
        [one.reworded(f"{one} With groups=False, X is taken as it is.") for one in findings],
        ticks,
    )
