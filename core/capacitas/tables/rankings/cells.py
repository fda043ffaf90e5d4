"""From the cells of each layout to places: a column a label, least being best, NaN not ranked."""

import difflib
import re
from collections.abc import Iterable, Mapping, Sequence

import numpy as np
import pandas as pd

from capacitas._util.arrays import Floats
from capacitas._util.errors import Ambiguity, InputError, warn
from capacitas._util.wording import counted, in_rows, listed, quoted
from capacitas.tables.rankings.lists import Lists, one_spelling
from capacitas.tables.rankings.places import (
    is_ballot_mark,
    side_by_side,
    starts_at_zero,
    stated_places,
    without_marks,
)
from capacitas.values.names import as_text
from capacitas.values.statements import MOST_LABELS, Chain, is_statement, parse_chains
from capacitas.values.vocabulary import TITLES, WORDS

#: What may fill a place without being a label.
NO_VOTE = {*WORDS["ballot_marks"], *WORDS["no_choice"]}


def no_votes_among(words: Iterable[str]) -> list[str]:
    """Of texts in lower case, those of `NO_VOTE` and the phrases that may say the same."""
    return [word for word in words if word in NO_VOTE or TITLES["no_mark"].search(word)]


def _numbers(cells: pd.DataFrame) -> Floats:
    columns = []
    for name, column in cells.items():
        places, strays = stated_places(column)
        if strays.any():
            raise InputError(
                f"Column {quoted(name)}, {in_rows(cells.index[strays][:1])}: "
                f"{listed(column[strays][:1])} is not a position. Write 1 for the best, and leave "
                "the cell empty if the label is not ranked."
            )
        columns.append(places)
    return side_by_side(columns)


def _unmarked(numbers: Floats, kept: Floats, notes: list[str]) -> Floats:
    """``kept``, with a note of the numbers that it lacks."""
    if (marks := np.isnan(kept) & ~np.isnan(numbers)).any():
        written = listed([f"{mark:g}" for mark in np.unique(numbers[marks])], quote=False)
        notes.append(f"Taken as not ranked: {written} ({counted(int(marks.sum()), 'cell')}).")
    return kept


def from_positions(
    cells: pd.DataFrame, labels: Sequence[str], zero: str | None, notes: list[str]
) -> pd.DataFrame:
    """A column a label. ``zero`` says whether a 0 that could be either is "first" or "unranked"."""
    check_label_count(labels)
    numbers = _numbers(cells)
    places = _unmarked(numbers, without_marks(numbers + _counts_from_zero(numbers, zero)), notes)
    if (odd := np.flatnonzero(((places > len(labels)) | (places < 1)).any(axis=1))).size:
        warn(
            f"There are {len(labels)} labels, but other positions in {in_rows(cells.index[odd])}. "
            "Only their order counts, the lowest being best; check that they are not scores.",
            "odd_positions",
        )
    return pd.DataFrame(places, cells.index, list(labels))


def from_points(
    cells: pd.DataFrame, labels: Sequence[str], zero: str | None, notes: list[str]
) -> pd.DataFrame:
    """A column a label, the most being best. No points is last, unless ``zero`` is "unranked"."""
    check_label_count(labels)
    points = _numbers(cells)
    marks = (points == 0) & (zero == "unranked")
    for code in (99, 999, 9999, -9, -99, -999):  # A code lies far beyond the scale.
        if abs(code) > 3 * np.abs(points[np.abs(points) < abs(code)]).max(initial=0):
            marks |= points == code
    points = _unmarked(points, np.where(marks, np.nan, points), notes)
    return pd.DataFrame(-points, cells.index, list(labels))


def _counts_from_zero(places: Floats, zero: str | None) -> bool:
    if zero is None and starts_at_zero(places):
        raise Ambiguity(
            "Every ranking holds a 0, which may be the first place or a label left unranked.",
            "zero",
            {"first": "0 is the first place", "unranked": "0 means not ranked"},
        )
    return zero == "first"


def from_orderings(cells: pd.DataFrame, zero: str | None, notes: list[str]) -> pd.DataFrame:
    """A column a place, best first, each holding a label's name or number as text."""
    rows, places = np.nonzero(cells.notna().to_numpy())
    labels = pd.Series(cells.to_numpy(dtype=object)[rows, places], dtype="str")
    if labels.str.fullmatch(r"-?\d+").all():
        zero_is_label = _counts_from_zero(cells.astype(float).to_numpy(), zero)
        marks = labels.str.startswith("-") | ((labels == "0") & (not zero_is_label))
    else:
        marks = _no_votes(labels, rows)
    if marks.any():
        count = counted(int(marks.sum()), "cell")
        notes.append(f"Taken as no choice: {listed(labels[marks].unique())} ({count}).")
    labels, alone = labels[~marks], set(labels.unique())
    # Ballots from different machines name a candidate with and without a number.
    bare = {text: re.sub(r" \(\d{3,}\)$", "", text) for text in alone}
    if twins := {text: name for text, name in bare.items() if text != name and name in alone}:
        notes.append(f"Taken as the label without the number: {listed(sorted(twins))}.")
        labels = labels.replace(twins)
    shared = {
        text: parts
        for text in alone
        if len(parts := [part.strip() for part in text.split("|")]) > 1 and alone & {*parts}
    }
    if shared:
        count = counted(int(labels.isin(shared).sum()), "cell")
        notes.append(
            f"Taken as a tie: several labels in one place, as in {quoted(min(shared))} ({count})."
        )
        labels = labels.astype(object).map(lambda text: shared.get(text, text)).explode()
    at = labels.index.to_numpy()
    return from_triples(cells.index[rows[at]], labels, places[at] + 1.0, cells.index)


def _no_votes(labels: pd.Series, rows: np.ndarray) -> pd.Series:
    """ "None" is a label like any other if people rank others after it, and name it only once."""
    words = labels.str.lower()
    marks = words.isin(doubted := no_votes_among(words.unique()))
    last_vote = pd.Series(np.where(marks, -1, labels.index)).groupby(rows).transform("max")
    for word in doubted:
        if word not in WORDS["no_choice"] and is_ballot_mark(word):
            continue
        is_word = words == word
        is_once = pd.Series(rows[is_word]).duplicated().mean() < 0.05
        if is_once and np.mean(last_vote[is_word] > labels.index[is_word]) > 0.1:
            marks &= ~is_word
    return marks


def from_triples(
    rows: pd.Series | pd.Index, labels: pd.Series, places: Floats, index: pd.Index
) -> pd.DataFrame:
    """Positions from one (row, label, place) each. A label named twice keeps its first place."""
    codes, distinct = pd.factorize(labels)
    commonest = np.argsort(-np.bincount(codes), kind="stable")
    spelling = one_spelling(as_text(distinct[i]) for i in commonest)
    names = np.array([spelling[as_text(label)] for label in distinct], dtype=object)
    check_label_count(list(dict.fromkeys(names)))
    triples = pd.DataFrame({"row": rows.to_numpy(), "label": names[codes], "place": places})
    if (twice := triples.duplicated(["row", "label"])).any():
        where = in_rows(triples["row"][twice].unique())
        warn(
            f"A label is ranked twice in {where}; its first place counts. Correct the file.",
            "ranked_twice",
        )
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
                "correct it.",
                "typo",
            )


def holds_statements(texts: pd.Series) -> bool:
    """Whether cells mostly state relations, such as ``A > B``, and do not just list labels."""
    return bool(texts.dropna().head(1_000).map(is_statement).mean() >= 0.3)


def chains_in(column: pd.Series, notes: list[str]) -> pd.Series:
    """Each cell's chains of labels, with one spelling a label."""
    codes, texts = pd.factorize(column)
    if holds_statements(column):
        parsed = list(map(parse_chains, texts))
    else:
        notes += (lists := Lists.of(column)).notes
        parsed = [
            parse_chains(text) if is_statement(text) else [[[label] for label in cell]]
            for text, cell in zip(texts, lists.cells, strict=True)
        ]
    labels = (x for chains in parsed for chain in chains for tier in chain for x in tier)
    spelling = one_spelling(labels)
    check_label_count(list(dict.fromkeys(spelling.values())))
    return renamed_chains(pd.Series([*parsed, []]), spelling).take(codes).set_axis(column.index)


def renamed_chains(cells: pd.Series, names: Mapping[str, str]) -> pd.Series:
    """With other names for the labels. One whose name is empty goes."""

    def renamed(chain: Chain) -> Chain:
        tiers = (dict.fromkeys(filter(None, (names.get(x, x) for x in tier))) for tier in chain)
        return [list(tier) for tier in tiers if tier]

    return cells.map(lambda chains: [tiers for chain in chains if (tiers := renamed(chain))])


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
    return from_triples(rows, labels, places.to_numpy(dtype=float), chains.index)


def check_label_count(labels: Sequence[str]) -> None:
    """Refuse too few labels or too many, before a table of them is made."""
    if not 2 <= len(labels) <= MOST_LABELS:
        raise InputError(
            f"The ranking has {len(labels):,} labels ({listed(labels, most=3)}); it takes from 2 "
            f"to {MOST_LABELS}. Check which columns hold it, and their layout."
        )
