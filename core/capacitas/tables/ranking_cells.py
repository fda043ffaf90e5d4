"""From the cells of each layout to positions: a column a label, 1 being best, NaN not ranked."""

import difflib
import re
from collections.abc import Sequence

import numpy as np
import pandas as pd

from capacitas._util.arrays import Floats
from capacitas._util.errors import Ambiguity, InputError, warn
from capacitas._util.wording import counted, in_rows, listed, quoted
from capacitas.values.frames import holds_numbers
from capacitas.values.names import as_text, folded
from capacitas.values.statements import MOST_LABELS, Chain, parse_chains

#: Besides 0 and anything negative, survey tools write these for "not ranked".
NOT_RANKED = (99, 999, 9999)
NO_CHOICE = ("none", "na", "no preference", "no choice", "none of these", "none of the above")
_ORDINALS = (
    "first",
    "second",
    "third",
    "fourth",
    "fifth",
    "sixth",
    "seventh",
    "eighth",
    "ninth",
    "tenth",
)
_PLACE = re.compile(
    r"(?:(?:rank|choice|place|position|no\.?|#) ?)?"
    rf"(\d{{1,4}}|{'|'.join(_ORDINALS)})(?:st|nd|rd|th|\.)?"
    r"(?: (?:choice|place|preference|rank)| ?[-(=].*)?"
)


def place_in(text: str) -> int | None:
    """The place that a text such as ``2nd choice`` or ``1 (best)`` names."""
    if not (match := _PLACE.fullmatch(text.lower().replace("_", " "))):
        return None
    return _ORDINALS.index(match[1]) + 1 if match[1] in _ORDINALS else int(match[1])


def stated_places(cells: pd.DataFrame) -> Floats | None:
    """The cells as numbers, if all are numbers or name a place."""
    columns = []
    for _, column in cells.items():
        if holds_numbers(column):
            columns.append(column.to_numpy(dtype=float, na_value=np.nan))
            continue
        codes, texts = pd.factorize(column)
        places = [place_in(str(text)) for text in texts[: MOST_LABELS + 1]]
        if None in places or len(texts) > MOST_LABELS:
            return None
        columns.append(np.array([*places, np.nan], dtype=float)[codes])
    return np.column_stack(columns)


def from_positions(
    cells: pd.DataFrame, labels: Sequence[str], zero: str | None, notes: list[str]
) -> pd.DataFrame:
    """A column a label. ``zero`` says whether a 0 that could be either is "first" or "unranked"."""
    check_label_count(labels)
    places = stated_places(cells)
    if places is None:
        name = next(name for name in cells.columns if stated_places(cells[[name]]) is None)
        texts = cells[name].dropna().astype("str")
        strays = texts[texts.map(place_in).isna()]
        raise InputError(
            f"Column {quoted(name)}, {in_rows(strays.index[:1])}: {listed(strays[:1])} is not a "
            "position. Write 1 for the best, and leave the cell empty if the label is not ranked."
        )
    places = places + _counts_from_zero(places, zero)
    marks = (places <= 0) | (np.isin(places, NOT_RANKED) & (places > len(labels)))
    if marks.any():
        written = listed([f"{mark:g}" for mark in np.unique(places[marks])], quote=False)
        notes.append(f"Taken as not ranked: {written} ({counted(int(marks.sum()), 'cell')}).")
    places[marks] = np.nan
    if (odd := np.flatnonzero(((places > len(labels)) | (places < 1)).any(axis=1))).size:
        warn(
            f"There are {len(labels)} labels, but other positions in {in_rows(cells.index[odd])}. "
            "Only their order counts, the lowest being best; check that they are not scores."
        )
    return pd.DataFrame(places, cells.index, list(labels)).rank(axis=1, method="min")


def _counts_from_zero(places: Floats, zero: str | None) -> bool:
    could = ((places == 0).sum(axis=1) == 1).all() and not (places >= places.shape[1]).any()
    if could and zero is None:
        raise Ambiguity(
            "Every ranking holds one 0, which may be the first place or a label left unranked.",
            "zero",
            {"first": "0 is the first place", "unranked": "0 means not ranked"},
        )
    return zero == "first"


def from_orderings(cells: pd.DataFrame, zero: str | None, notes: list[str]) -> pd.DataFrame:
    """A column a place, best first, each holding a label's name or number."""
    if all(holds_numbers(column) for _, column in cells.items()):
        numbers = cells.to_numpy(dtype=float)
        cells = cells.mask(
            (numbers < 0) | ((numbers == 0) & (not _counts_from_zero(numbers, zero)))
        )
    rows, places = np.nonzero(cells.notna().to_numpy())
    labels = pd.Series(cells.to_numpy(dtype=object)[rows, places])
    named = ~labels.astype("str").str.lower().isin(NO_CHOICE).to_numpy()
    if not named.all():
        notes.append(f"Taken as no choice: {listed(labels[~named].unique())}.")
    return from_triples(
        pd.Series(cells.index[rows[named]]), labels[named], places[named] + 1.0, cells.index
    )


def from_triples(
    rows: pd.Series, labels: pd.Series, places: Floats, index: pd.Index
) -> pd.DataFrame:
    """Positions from one (row, label, place) each. A label named twice keeps its first place."""
    codes, distinct = pd.factorize(labels)
    spelling = one_spelling(
        [as_text(distinct[i]) for i in np.argsort(-np.bincount(codes), kind="stable")]
    )
    names = np.array([spelling[as_text(label)] for label in distinct], dtype=object)
    check_label_count(list(dict.fromkeys(names)))
    triples = pd.DataFrame({"row": rows.to_numpy(), "label": names[codes], "place": places})
    if (twice := triples.duplicated(["row", "label"])).any():
        where = in_rows(triples["row"][twice].unique())
        warn(f"A label is ranked twice in {where}; its first place counts. Correct the file.")
    _warn_of_slips(triples)
    wide = triples[~twice].pivot(index="row", columns="label", values="place")
    return wide.reindex(index).rename_axis(index=None, columns=None).astype(float)


def _warn_of_slips(triples: pd.DataFrame) -> None:
    """A misspelling would silently be a label of its own."""
    counts = triples["label"].value_counts()
    common = [str(label) for label in counts.index[counts > 2]]
    for label in counts.index[counts == 1]:
        if close := difflib.get_close_matches(label, common, n=1, cutoff=0.7):
            where = in_rows(triples["row"][triples["label"] == label])
            warn(
                f"The label {quoted(label)} occurs only in {where}. If it is {quoted(close[0])}, "
                "correct it."
            )


def chains_in(column: pd.Series) -> pd.Series:
    """Each cell's chains of labels, with one spelling a label."""
    codes, texts = pd.factorize(column)
    parsed = [parse_chains(as_text(text)) for text in texts]
    spelling = one_spelling(
        [x for chains in parsed for chain in chains for tier in chain for x in tier]
    )
    check_label_count(list(dict.fromkeys(spelling.values())))
    cells: list[list[Chain]] = [
        [[[spelling[label] for label in tier] for tier in chain] for chain in chains]
        for chains in parsed
    ]
    return pd.Series([*cells, []]).take(codes).set_axis(column.index)


def from_chains(chains: pd.Series) -> pd.DataFrame:
    """Positions from cells that hold at most one chain each."""
    triples = [
        (row, label, place)
        for row, cell in chains.items()
        for chain in cell
        for place, tier in enumerate(chain, 1)
        for label in tier
    ]
    rows, labels, places = map(pd.Series, zip(*triples, strict=True))
    return from_triples(rows, labels, places.to_numpy(dtype=float), chains.index).rank(
        axis=1, method="min"
    )


def one_spelling(labels: Sequence[str]) -> dict[str, str]:
    """For each label, the first that differs from it only in case or spaces."""
    first: dict[str, str] = {}
    return {label: first.setdefault(folded(label), label) for label in dict.fromkeys(labels)}


def check_label_count(labels: Sequence[str]) -> None:
    """Refuse too few labels or too many, before a table of them is made."""
    if not 2 <= len(labels) <= MOST_LABELS:
        raise InputError(
            f"The ranking has {len(labels):,} labels ({listed(labels, most=3)}); it takes from 2 "
            f"to {MOST_LABELS}. Check which columns hold it, and their layout."
        )
