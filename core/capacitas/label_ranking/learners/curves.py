"""Learned scales for the features whose effect on a label is clearly no straight line."""

from collections.abc import Mapping
from typing import Any, TypeAlias, get_args

import numpy as np
import pandas as pd

from capacitas._util.arrays import Bools, Floats
from capacitas._util.errors import collect_warnings
from capacitas._util.progress import Progress, part
from capacitas.choquet.data.dataset import Dataset
from capacitas.choquet.outcomes.grades import Grades
from capacitas.choquet.scales.kinds import LevelScale, NumberScale, Scale
from capacitas.choquet.settings.params import Params
from capacitas.choquet.shapes.fit import learn_shapes
from capacitas.label_ranking.features import Feature
from capacitas.label_ranking.label_sets import leads
from capacitas.label_ranking.learned import Arrays, Examples, Learned
from capacitas.label_ranking.respondents import Respondents
from capacitas.label_ranking.significance import link_p_values
from capacitas.values.suggestions import Direction

#: By the positions of a label and of an ordered feature, a scale of the encoded values.
Curves: TypeAlias = Mapping[tuple[int, int], Scale]
_DIRECTIONS = get_args(Direction)
# The chance that a table with only straight effects gets any curve.
_LEVEL = 0.01
# A curve is learned with so many other columns held equal.
_MOST_OTHERS = 8


def hat_basis(values: Floats, people: Respondents, *, beyond_line: bool) -> Floats:
    """Piecewise linear functions that average 0, and may have no part along a straight line."""
    shares = np.linspace(0, 1, 6)
    knots = np.unique(np.quantile(values, shares, weights=people.weights, method="inverted_cdf"))
    hats = np.column_stack([np.interp(values, knots, one) for one in np.eye(len(knots))])
    plain = np.column_stack([np.ones(len(values)), values][: 1 + beyond_line])
    root = np.sqrt(people.weights)[:, None]
    return np.asarray(hats - plain @ np.linalg.lstsq(plain * root, hats * root)[0])


def learn_curves(
    examples: Examples, ordered: Bools, residuals: Floats, progress: Progress
) -> Curves:
    """``residuals``, (rows, labels), are what a fit with straight scales leaves unexplained."""
    people, columns = examples.preferences.respondents, np.flatnonzero(ordered)
    lead = leads(examples.preferences)
    residuals = np.where(np.isnan(lead), np.nan, residuals)
    bases = (hat_basis(examples.rows[:, c], people, beyond_line=True) for c in columns)
    p_values = np.array([link_p_values(basis, residuals, people) for basis in bases])
    is_curved = p_values * p_values.size < _LEVEL
    curves: dict[tuple[int, int], Scale] = {}
    labels = np.flatnonzero(is_curved.any(axis=0))
    for i, label in enumerate(labels):
        report = part(progress, i / len(labels), (i + 1) / len(labels))
        features = np.flatnonzero(is_curved[:, label])
        scales = _scales(examples, columns[features], lead[:, label], report)
        for feature, scale in zip(features, scales, strict=True):
            if scale.errors is not None:
                curves[int(label), int(feature)] = scale
    return curves


def _scales(
    examples: Examples, wanted: np.ndarray, lead: Floats, progress: Progress
) -> list[Scale]:
    """The shapes of some columns, with the label's lead as the grade, and a row a person."""
    known, told = examples.preferences, ~np.isnan(lead)
    rows, lead = examples.rows[told], lead[told]
    links = np.abs((lead - lead.mean()) @ rows) / np.maximum(rows.std(axis=0), 1e-9)
    others = [c for c in np.argsort(-links, kind="stable") if c not in wanted][:_MOST_OTHERS]
    table = pd.DataFrame(rows[:, [*wanted, *others]]).add_prefix("x")
    keys = [known.respondents.person[told], *rows[:, [*wanted, *others]].T]
    means = table.assign(lead=lead, weight=known.weights[told]).groupby(keys).mean()
    means = means.reset_index(drop=True)
    data = Dataset(
        means[table.columns], means["lead"].to_numpy(), Grades(), weights=means["weight"].to_numpy()
    )
    with collect_warnings():  # They are worded for options.
        params = Params(missing="drop")
        return list(learn_shapes(params, data, 1, progress).scales[: len(wanted)])


def packed(curves: Curves) -> Arrays:
    """As a model file holds them."""
    if not curves:
        return {}
    heads = [(*at, len(s.knots), _DIRECTIONS.index(s.direction)) for at, s in curves.items()]
    points = [np.column_stack([s.knots, s.utilities, s.errors or ()]) for s in curves.values()]
    return {"curves": np.array(heads), "points": np.concatenate(points)}


def unpacked(arrays: Arrays) -> Curves:
    """The inverse of `packed`. Damage raises `ValueError`."""
    start, curves = 0, {}
    for label, feature, count, way in arrays.get("curves", np.zeros((0, 4))).tolist():
        knots, utilities, errors = map(tuple, arrays["points"][start : start + count].T.tolist())
        start += count
        curves[label, feature] = NumberScale(
            name="", direction=_DIRECTIONS[way], knots=knots, utilities=utilities, errors=errors
        )
    return curves


def curves_of(learned: Learned, label: str) -> dict[str, Scale]:
    """A label's learned curves, by the feature's name."""
    features = [feature for feature in learned.features if feature.kind != "unordered"]
    return {
        features[i].name: _in_table_units(curve, features[i])
        for (place, i), curve in unpacked(learned.arrays).items()
        if learned.labels[place] == label
    }


def _in_table_units(curve: Scale, feature: Feature) -> Scale:
    """The same curve for the feature's values as a table has them."""
    knots = [float(f"{k * feature.spread + feature.mean:.12g}") for k in curve.knots]
    fields: dict[str, Any] = dict(curve) | {"name": feature.name, "knots": tuple(knots)}
    if feature.kind == "number":
        return NumberScale.model_construct(**fields)
    fields |= {"kind": "levels", "levels": tuple(feature.levels)}
    return LevelScale.model_construct(**fields)
