"""SQL that reads a criterion's column as the model does, and gives its utility.

It is in SQLGlot's own dialect. A user's text gets in only through `name` and `literal`.
"""

import string
from collections import defaultdict
from collections.abc import Iterable
from itertools import pairwise
from typing import NamedTuple

import pandas as pd
from sqlglot import exp

from capacitas.choquet.fitted.model import ChoquetModel
from capacitas.choquet.fitted.spellings import (
    CORRECTED,
    LOOKALIKES,
    after_corrections,
    corrected_values,
    field_of,
    spellings_of,
)
from capacitas.choquet.scales.kinds import Scale
from capacitas.values.names import as_text
from capacitas.values.ticks import ANSWERS, UNTICKED, item_name

# SQLite casts any text to some number, and a NaN is above every number where there is one.
_AS_NUMBER = {"sqlite": "CASE WHEN CAST({0} AS DOUBLE) = {0} THEN CAST({0} AS DOUBLE) END"}
_AS_NUMBER |= dict.fromkeys(["duckdb", "postgres"], "NULLIF(CAST({0} AS DOUBLE), 'NaN')")
_AS_TEXT = "CAST({} AS TEXT)"
# SQLite's LOWER knows no other letters.
_ASCII_LOWER = str.maketrans(string.ascii_uppercase, string.ascii_lowercase)
_IN_A_LIST = {" ": "", "_": "", ";": ",", "|": ","}


class Reading(NamedTuple):
    """A ``value`` from the table t, NULL for a gap; and its ``utility``, from the value by name."""

    value: str
    utility: str


def name(text: str) -> str:
    """A quoted identifier."""
    return exp.to_identifier(text, quoted=True).sql()


def literal(value: object) -> str:
    """With an exponent, a number is a double in every database, and not a short decimal."""
    if pd.isna([value])[0]:
        return "NULL"
    if not isinstance(value, float):
        return exp.convert(value).sql()
    text = repr(float(value) + 0.0)
    return text if "e" in text else text[:-2] if value.is_integer() else f"{text}e0"


def case(branches: Iterable[tuple[str, object]], otherwise: str = "NULL") -> str:
    """The result of the first condition that holds."""
    whens = " ".join(f"WHEN {condition} THEN {result}" for condition, result in branches)
    rest = "" if otherwise == "NULL" else f" ELSE {otherwise}"
    return f"CASE {whens}{rest} END" if whens else otherwise


def reading_of(model: ChoquetModel, scale: Scale, dialect: str) -> Reading:
    """For one criterion."""
    column = f"t.{name(scale.name)}"
    if model.table_schema and scale.name in model.table_schema.ticks.sources:
        return _of_ticks(scale, model.table_schema.ticks.sources[scale.name])
    if not scale.varies:
        return Reading(column, "0")
    if scale.levels:
        return _of_levels(model, scale, _AS_TEXT.format(column))
    as_number = _AS_NUMBER.get(dialect, "CAST({} AS DOUBLE)").format
    if not field_of(model, scale).is_yes_or_no:
        return _of_numbers(model, scale, as_number(column))
    text = _AS_TEXT.format(column)  # It may be a boolean, which PostgreSQL casts to no double.
    words = [(f"LOWER({text}) IN ('false', 'no')", 0), (f"LOWER({text}) IN ('true', 'yes')", 1)]
    return _of_numbers(model, scale, case(words, as_number(text)))


def is_blank(model: ChoquetModel, criterion: str) -> str:
    """Whether its value is a gap, or the label of taking none."""
    value, label = name(criterion), model.choice and model.choice.none_label
    if not label or label[0] != criterion:
        return f"{value} IS NULL"
    texts = _keys(label[1], {" ": ""})
    return f"({value} IS NULL OR {_is_one_of(_folded(_AS_TEXT.format(value), {' ': ''}), texts)})"


def _is_one_of(value: str, texts: Iterable[object]) -> str:
    return f"{value} IN ({', '.join(map(literal, dict.fromkeys(texts)))})"


def _folded(text: str, replacements: dict[str, str]) -> str:
    for old, new in replacements.items():
        text = f"REPLACE({text}, {literal(old)}, {literal(new)})"
    return f"LOWER({text})"


def _keys(text: str, replacements: dict[str, str]) -> list[str]:
    """What `_folded` may make of a text."""
    text = text.translate(str.maketrans(replacements))
    return list(dict.fromkeys([text.lower(), text.translate(_ASCII_LOWER)]))


def _of_ticks(scale: Scale, source: str) -> Reading:
    text = f"COALESCE({_AS_TEXT.format(f't.{name(source)}')}, '')"
    if source == scale.name:
        unticked = [key for word in ["", "0.0", *UNTICKED] for key in _keys(word, {" ": ""})]
        is_ticked = f"NOT {_is_one_of(_folded(text, {' ': ''}), unticked)}"
    else:
        keys = _keys(f",{scale.name.removeprefix(item_name(source, ''))},", _IN_A_LIST)
        items = f"',' || {_folded(text, _IN_A_LIST)} || ','"
        is_ticked = " OR ".join(f"STR_POSITION({items}, {literal(key)}) > 0" for key in keys)
    no, yes = map(literal, scale.apply(pd.Series(ANSWERS.categories)).tolist())
    return Reading(case([(is_ticked, 1)], "0"), case([(f"{name(scale.name)} = 1", yes)], no))


def _of_levels(model: ChoquetModel, scale: Scale, text: str) -> Reading:
    """Case and spaces do not count, unless they tell two levels apart."""
    levels, value = scale.levels or (), name(scale.name)
    lookalikes = {old: new for old, new in LOOKALIKES.items() if not new or new in "".join(levels)}
    is_exact = len({_keys(level, lookalikes)[0] for level in levels}) < len(levels)

    def keys(spelling: str) -> list[str]:
        # A column of doubles is cast to 3.0.
        spellings = [spelling, f"{spelling}.0"] if spelling.lstrip("-").isdigit() else [spelling]
        return spellings if is_exact else [key for s in spellings for key in _keys(s, lookalikes)]

    corrections = []
    for old in corrected_values(model, scale):
        new = after_corrections(model, scale, old).iloc[0]
        meant = None if pd.isna(new) else keys(as_text(new))[0]
        corrections.append((_is_one_of(text, [as_text(old), str(old)]), literal(meant)))
    key = text if is_exact else _folded(text, lookalikes)
    spellings = spellings_of(model, scale)
    marks = [s for s, (_, meaning) in spellings.items() if not meaning]
    # Where a gap counts as a new level does, its many marks need not be listed.
    gaps = [key for s in marks if scale.fill != scale.unseen for key in keys(s)]
    taken, by_utility = set[str](), defaultdict[str, list[str]](list)
    for spelling, (utility, meaning) in spellings.items():
        if meaning and (meaning != CORRECTED or spelling in levels):
            if spelling in levels:  # A correction has been made by now.
                utility = dict(scale.points())[spelling]
            by_utility[literal(utility)] += [key for key in keys(spelling) if key not in taken]
            taken.update(keys(spelling))
    is_gap = _is_one_of(key, (gap for gap in ["", *gaps] if gap not in taken))
    unless_empty = f"NULLIF({key}, '')"
    known = [(_is_one_of(value, texts), utility) for utility, texts in by_utility.items() if texts]
    return Reading(
        case([*corrections, (is_gap, "NULL")], key) if gaps else case(corrections, unless_empty),
        case([(f"{value} IS NULL", literal(scale.fill)), *known], literal(scale.unseen)),
    )


def _of_numbers(model: ChoquetModel, scale: Scale, number: str) -> Reading:
    value, points = name(scale.name), scale.points()
    if field_of(model, scale).takes_fractions:
        number = case([(f"{number} > 0 AND {number} <= 1", f"100 * {number}")], number)
    corrections = [
        (f"{number} = {literal(old)}", literal(float(after_corrections(model, scale, old).iloc[0])))
        for old in corrected_values(model, scale)
        if not isinstance(old, str)
    ]
    branches = [(f"{value} IS NULL", literal(scale.fill))]
    branches += [(f"{value} = {literal(c.value)}", literal(c.utility)) for c in scale.codes]
    if scale.kind == "utility":
        branches.append((f"{value} < -1e-9 OR {value} > 1 + 1e-9", "NULL"))
    pieces = [(points[0][0], literal(points[0][1]))]
    for (low, start), (high, end) in pairwise(points):
        rise = f" + {literal((end - start) / (high - low))} * ({value} - {literal(low)})"
        pieces.append((high, literal(start) + (rise if end != start else "")))
    last = literal(points[-1][1])
    for (high, piece), (_, following) in pairwise([*pieces, (None, last)]):
        branches += [(f"{value} < {literal(high)}", piece)] if piece != following else []
    return Reading(case(corrections, number), case(branches, last))
