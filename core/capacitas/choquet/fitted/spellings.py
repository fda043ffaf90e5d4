"""What a model makes of single cells, for the exports that must read them as it does."""

from contextlib import suppress

import numpy as np
import pandas as pd

from capacitas._util.errors import InputError, collect_warnings
from capacitas.choquet.fitted.model import ChoquetModel
from capacitas.choquet.scales.kinds import Scale
from capacitas.values.fields import Field
from capacitas.values.frames import level_codes
from capacitas.values.known_scales import other_steps
from capacitas.values.missing import always_missing
from capacitas.values.names import as_text
from capacitas.values.numbers import read_numbers
from capacitas.values.vocabulary import WORDS

#: What a text can mean. A gap is "".
CORRECTED, LEVEL = "corrected", "level"
GAPS = [*filter(None, WORDS["missing"]), *WORDS["missing_among_numbers"]]
#: What a formula replaces, in place of `folded`.
LOOKALIKES = {" ": "", "_": "", "’": "'", "‘": "'", "–": "-", "—": "-"}


def field_of(model: ChoquetModel, scale: Scale) -> Field:
    """How a criterion's column was read, as far as the model knows."""
    fields = model.table_schema.fields if model.table_schema else ()
    unknown = Field(name=scale.name, levels=scale.levels)
    return next((field for field in fields if field.name == scale.name), unknown)


def corrected_values(model: ChoquetModel, scale: Scale) -> list[float | str]:
    """Those of a criterion that count as others."""
    return [value for one in model.corrections if one.column == scale.name for value in one.old]


def after_corrections(model: ChoquetModel, scale: Scale, value: object) -> pd.Series:
    """A column of this one cell, as it is scored."""
    cells = pd.Series([value], name=scale.name)
    for one in model.corrections:
        cells = one.apply(cells) if one.column == scale.name else cells
    return cells


def spellings_of(model: ChoquetModel, scale: Scale) -> dict[str, tuple[float, str]]:
    """Each text that means something, with its utility and meaning. The model itself is asked."""
    levels, field = scale.levels or (), field_of(model, scale)
    numbers = read_numbers(pd.Series(levels, dtype="str")).point
    others = [*map(as_text, numbers[~np.isnan(numbers)].tolist()), *other_steps(levels)]
    corrected = list(map(as_text, corrected_values(model, scale)))
    spellings: dict[str, tuple[float, str]] = {}
    for text in dict.fromkeys([*levels, *corrected, *others, *(field.blanks or ()), *GAPS]):
        cells = pd.Series([text], dtype="str", name=scale.name)
        is_gap = text not in levels and always_missing(cells)[0]
        value = np.nan if is_gap else field.as_levels(cells).iloc[0]
        with suppress(InputError):  # What the model refuses has no meaning.
            meaning = CORRECTED if text in corrected else "" if pd.isna(value) else LEVEL
            with collect_warnings() as warnings:
                utility = float(scale.apply(after_corrections(model, scale, value))[0])
            if "new_level" not in {getattr(one, "code", "") for one in warnings}:
                spellings[text] = utility, meaning
    truths = level_codes(pd.Series(["false", "true"]), levels, strict=False)
    if not np.isnan(truths).any():  # Some programs hold FALSE and TRUE as 0 and 1.
        spellings |= {str(i): spellings[levels[int(place)]] for i, place in enumerate(truths)}
    return spellings
