"""How later rows differ from the fitted ones, weighed by what that does to the model's results."""

import numpy as np
import pandas as pd
from scipy.special import ndtri

from capacitas._util.arrays import Floats
from capacitas._util.wording import plain
from capacitas.choquet.fitted.model import ChoquetModel
from capacitas.label_ranking.features import encode, encoded_columns
from capacitas.label_ranking.learned import model_of
from capacitas.label_ranking.learners.base import LabelRanker
from capacitas.values.fields import Field
from capacitas.values.frames import as_numbers, as_texts, level_codes
from capacitas.values.schema import Schema

#: The row for all criteria together.
SCORE = "(the score)"
#: In standard deviations of the results: the least shift that matters, of one column and of all.
MATTERS, MATTERS_IN_ALL = 0.1, 0.2
_FALSE_ALARMS = 0.05
_MOST_FORECASTS = 300


def of_options(
    model: ChoquetModel, schema: Schema, rows: pd.DataFrame, scores: Floats
) -> pd.DataFrame:
    """A criterion's effect is its Shapley value times the change of its mean utility.

    A model of format version 1 has kept nothing to compare with.
    """
    if model.spreads is None:
        return pd.DataFrame()
    means = np.array([np.dot(one.utilities, one.shares) for one in model.spreads])
    squares = np.array([np.dot(np.square(one.utilities), one.shares) for one in model.spreads])
    utilities, names = model.utilities(rows), [field.name for field in schema.fields]
    moves = utilities.mean() - means
    effects, spreads = moves * model.capacity.shapley(), np.sqrt(np.abs(squares - means**2))
    mean, spread = schema.scores or (np.nanmean(scores) - effects.sum(), float(np.nanstd(scores)))
    moved = (np.nanmean(scores) - mean) / max(spread, 1e-9)
    standard = moves / ((spreads + utilities.std(ddof=0)) / 2).clip(lower=spreads + 1e-9)
    table = _table(schema, rows, (effects / max(spread, 1e-9))[names], standard[names])
    whole = {"fitted": f"{mean:.3f}", "now": f"{np.nanmean(scores):.3f}", "effect": moved}
    is_shifted = abs(moved) >= MATTERS_IN_ALL and abs(moved) > _noise(schema, len(rows))
    # Among choices only the differences within a set count.
    table.loc[SCORE] = pd.Series(whole | {"shifted": is_shifted and not model.outcome.keys})
    return table.loc[[SCORE, *table.index[:-1]]].astype({"effect": float, "shifted": bool})


def of_labels(model: LabelRanker, schema: Schema, rows: pd.DataFrame) -> pd.DataFrame:
    """A feature's effect is how far the mean chances of pairs move, once it is moved back."""
    learned = model_of(model)
    if not (features := learned.features):
        return pd.DataFrame()
    encoded, shares = encode(features, rows), {field.name: field.shares for field in schema.fields}
    moves, owners = encoded.mean(axis=0), np.array([f.name for f, _ in encoded_columns(features)])
    spreads = np.ones(len(moves))
    for feature in (feature for feature in features if feature.kind == "unordered"):
        of_feature = owners == feature.name
        fitted = np.array(shares[feature.name] or moves[of_feature])
        moves[of_feature] -= fitted
        spreads[of_feature] = np.sqrt(fitted * (1 - fitted) + 0.01)
    sample = encoded[:: 1 + len(encoded) // _MOST_FORECASTS]
    chances = learned.calibrated_forecast(sample).pairwise
    standard = pd.Series(np.abs(moves / spreads)).groupby(owners).max()[learned.inputs]
    effects = pd.Series(np.nan, standard.index)
    # A forecast is dear, so only a shift that is more than chance is weighed.
    for name in standard.index[standard > _noise(schema, len(rows))]:
        back = learned.calibrated_forecast(sample - moves * (owners == name)).pairwise
        change = np.linalg.norm((chances - back).mean(axis=0))
        effects[name] = change / max(float(np.linalg.norm(chances.std(axis=0))), 0.05)
    return _table(schema, rows, effects, standard)


def _table(
    schema: Schema, rows: pd.DataFrame, effects: pd.Series, standard: pd.Series
) -> pd.DataFrame:
    """``standard`` are the shifts in the columns' own standard deviations."""
    facts = [_described(field, rows[field.name]) for field in schema.fields]
    table = pd.DataFrame(facts, effects.index)
    is_shifted = (effects.abs() >= MATTERS) & (standard.abs() > _noise(schema, len(rows)))
    table = table.assign(effect=effects, shifted=is_shifted).rename_axis("column")
    return table.sort_values("effect", key=np.abs, ascending=False, kind="stable")


def _noise(schema: Schema, rows: int) -> float:
    """In standard deviations: how far two samples' means may differ by chance, in any column."""
    z = -ndtri(_FALSE_ALARMS / 2 / (len(schema.fields) + 1))
    return float(z * np.sqrt(schema.unit_rows * (1 / rows + 1 / max(schema.rows, 1))))


def _described(field: Field, cells: pd.Series) -> dict[str, object]:
    """The median then and now, or the level whose share has changed most; gaps, and new levels."""
    facts: dict[str, object] = {"fitted": "", "now": ""}
    facts |= {"gaps fitted": np.nan if field.gaps is None else field.gaps}
    facts |= {"gaps now": cells.isna().mean(), "new levels": 0.0}
    if field.levels is None:
        values = pd.Series(as_numbers(cells))
        medians = field.median, values[~values.isin(field.codes)].median()
        texts = ["" if pd.isna(median) else plain(median, 4, grouped=True) for median in medians]
        return facts | {"fitted": texts[0], "now": texts[1]}
    places = level_codes(as_texts(cells), field.levels, strict=False)
    facts["new levels"] = (np.isnan(places) & cells.notna()).mean()
    if field.shares:
        shares = np.bincount(places[~np.isnan(places)].astype(int), minlength=len(field.levels))
        most = int(np.abs(shares / len(cells) - field.shares).argmax())
        facts["fitted"] = f"{field.shares[most]:.0%} {field.levels[most]}"
        facts["now"] = f"{shares[most] / len(cells):.0%} {field.levels[most]}"
    return facts
