"""What each value of a criterion is worth on average: in log-odds, and in money.

People's own ratios to a price weight need have no mean. So a worth in money is the change of price
that leaves their mean utility as it was.
"""

from collections.abc import Iterator
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from capacitas._util.arrays import Floats
from capacitas._util.errors import InputError
from capacitas._util.wording import quoted
from capacitas.choquet.fitted.model import ChoquetModel
from capacitas.choquet.fitted.reasons import background_of
from capacitas.choquet.people.tastes import features_of
from capacitas.choquet.scales.kinds import Scale
from capacitas.values.names import find_column

_DRAWS, _ENDS = 2_000, (0.025, 0.975)
# A curve that strays no further than this from a line is one.
_STRAIGHT = 0.005


class Profile(NamedTuple):
    """A criterion's ``values`` at its ``points``, with (points, terms) mean features about 0."""

    scale: Scale
    points: Floats
    values: list[Any]
    features: Floats


def profiles(model: ChoquetModel) -> Iterator[Profile]:
    """Of the criteria that vary. The others are drawn from the rows, so interactions count."""
    tastes, background, count = model.known_tastes, background_of(model), len(model.scales)
    for i, (scale, listed) in enumerate(zip(model.scales, tastes.points, strict=True)):
        if len(points := np.array(listed)) < 2:
            continue
        utilities, is_none = (
            np.outer(scale.at(points), np.arange(count) == i),
            np.zeros(len(points), dtype=bool),
        )
        positions = dict.fromkeys(range(count), 0 * points) | {i: points}
        scores = background.expected(utilities, [i])
        features = features_of(tastes.terms, model.scales, positions, utilities, scores, is_none)
        values: list[Any] = (
            [scale.levels[int(at)] for at in points] if scale.levels else list(listed)
        )
        yield Profile(scale, points, values, features - features.mean(axis=0))


def part_worths(model: ChoquetModel) -> pd.DataFrame:
    """See `ChoquetRanker.part_worths`."""
    typical, everyone, rows = (
        model.known_tastes.typical(_DRAWS),
        model.known_tastes.simulated(2, _DRAWS)[0],
        [],
    )
    for profile in profiles(model):
        draws, spreads = _drawn(profile, typical), (everyone @ profile.features.T).std(axis=0)
        columns = np.median(draws, axis=0), *np.quantile(draws, _ENDS, axis=0), spreads
        rows += [(profile.scale.name, *row) for row in zip(profile.values, *columns, strict=True)]
    return pd.DataFrame(rows, columns=["criterion", "value", "worth", "lower", "upper", "spread"])


def trade_offs(model: ChoquetModel, unit: str) -> pd.DataFrame:
    """See `ChoquetRanker.trade_offs`."""
    unit, typical = (
        model.inputs[find_column(unit, model.inputs)],
        model.known_tastes.typical(_DRAWS),
    )
    by_name = {profile.scale.name: profile for profile in profiles(model)}
    if (money := by_name.pop(unit, None)) is None or money.scale.levels:
        raise InputError(
            f"Worth is told in a number that varies, and {quoted(unit)} is none. Name another."
        )
    # Of quantiles, the outer ones may lie where hardly anything is chosen.
    usual = (
        slice(1, -1)
        if len(money.points) == 5 and np.ptp(np.diff(money.points)) > 0.5 * np.ptp(money.points) / 4
        else slice(None)
    )
    slopes = np.polyfit(money.points[usual], (typical @ money.features.T)[:, usual].T, 1)[0]
    slopes *= np.sign(np.median(slopes))
    is_clear, rows = np.quantile(slopes, _ENDS[0]) > 1e-12, []
    for profile in by_name.values():
        draws, places = _drawn(profile, typical), range(len(profile.points))
        steps = list(pairwise(places))
        if profile.scale.kind == "categories":
            steps = [
                (least, other)
                for least in [int(draws.mean(axis=0).argmin())]
                for other in places
                if other != least
            ]
        for start, end in steps:
            worths = (draws[:, end] - draws[:, start]) / np.maximum(slopes, 1e-300)
            ends = np.quantile(worths, _ENDS) if is_clear else (-np.inf, np.inf)
            worth = np.median(worths) if np.median(slopes) > 1e-12 else np.nan
            rows.append(
                (profile.scale.name, profile.values[start], profile.values[end], worth, *ends)
            )
    return pd.DataFrame(rows, columns=["criterion", "start", "end", "worth", "lower", "upper"])


def _drawn(profile: Profile, typical: Floats) -> Floats:
    """(draws, points). The weights take a curve as known. Where it bends, each bend is given the
    error that its slope has.
    """
    scale, points, draws = profile.scale, profile.points, typical @ profile.features.T
    utilities = scale.at(points)
    line = np.polyval(np.polyfit(points, utilities, 1), points)
    if scale.levels or np.abs(line - utilities).max() < _STRAIGHT:
        return np.asarray(draws)
    known = np.linalg.qr(np.column_stack([np.ones(len(points)), utilities]))[0]
    noise = np.random.default_rng(0).standard_normal(draws.shape) * (draws @ known[:, 1]).std()
    return np.asarray(draws + noise - noise @ known @ known.T)
