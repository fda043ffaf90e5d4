"""Every kind of training information in one form: which label beats which, row by row."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Literal, Self

import numpy as np
import pandas as pd
from scipy.sparse.csgraph import connected_components

from capacitas._util.arrays import Bools, Data, Floats, Ints
from capacitas._util.errors import InputError, warn
from capacitas._util.folds import Fold, shuffled_folds
from capacitas._util.validation import check
from capacitas._util.wording import counted, in_rows, listed, quoted
from capacitas.label_ranking.rankings import as_floats, wins_of
from capacitas.label_ranking.respondents import Respondents
from capacitas.values.frames import group_numbers, has_names
from capacitas.values.names import as_text, find
from capacitas.values.statements import MOST_LABELS, IsName, parse_chains, stated_pairs

#: Rows × labels²: the comparisons take a byte each.
MOST_COMPARISONS = 500_000_000
PREFIX = "rank_"


@dataclass(frozen=True, eq=False)
class Preferences:
    """``wins[row, a, b]`` says that the row puts label a before label b. Ties state nothing.

    Rows with the same number in ``people`` are one person's. Weights are counts of people, unless
    they ``are_survey_weights``.
    """

    labels: tuple[str, ...]
    wins: Bools
    weights: Floats
    people: Ints | None = None
    are_survey_weights: bool = False

    @classmethod
    def from_positions(cls, Y: Data, unranked: str = "unseen", weights: Data = None) -> Self:
        """From (rows, labels) positions. Unranked labels are "unseen", or "lower" than the rest."""
        check("unranked", unranked, Literal["unseen", "lower"])
        positions = as_floats(Y)
        if positions.ndim != 2:
            raise InputError(f"Y must be (rows, labels) positions, not of shape {positions.shape}.")
        labels = label_names(Y, positions.shape[1])
        _check_size(len(positions), labels)
        if (bad := (positions < 1) | np.isinf(positions)).any():
            row, label = np.argwhere(bad)[0]
            raise InputError(
                f"Label {quoted(labels[label])} has the position {positions[row, label]:g} in row "
                f"{row}. Positions start at 1; mark a label that is not ranked with NaN."
            )
        if unranked == "lower":
            positions = np.nan_to_num(positions, nan=np.inf)
        return cls(labels, wins_of(positions), _checked_weights(weights, len(positions)))

    @classmethod
    def from_statements(
        cls,
        statements: Data,
        labels: Sequence[Any] | None = None,
        unranked: str = "unseen",
        weights: Data = None,
    ) -> Self:
        """From each row's (better, worse) pairs, or text such as ``A>B, C>D``.

        What the statements imply is added, unless they are cyclic: then they stay as stated.
        """
        check("unranked", unranked, Literal["unseen", "lower"])
        is_label = None if labels is None else set(map(as_text, labels)).__contains__
        rows = [_pairs_in(row, is_label) for row in statements]
        names = _labels_of(rows) if labels is None else tuple(map(as_text, labels))
        _check_size(len(rows), names)
        wins = np.zeros((len(rows), len(names), len(names)), dtype=bool)
        places = {name: i for i, name in enumerate(names)}
        index = statements.index if isinstance(statements, pd.Series) else pd.RangeIndex(len(rows))
        for i, pairs in enumerate(rows):
            for pair in pairs:
                better, worse = (places.get(as_text(label)) for label in pair)
                if better is None or worse is None or better == worse:
                    raise InputError(
                        f"Row {index[i]} states {quoted(pair[0])} before {quoted(pair[1])}. "
                        f"Compare two different labels out of {listed(names)}."
                    )
                wins[i, better, worse] = True
        closed = wins.copy()
        for via in range(len(names)):
            closed |= closed[:, :, via, None] & closed[:, None, via, :]
        cyclic = np.asarray(closed.diagonal(axis1=1, axis2=2).any(axis=1))
        if cyclic.any():
            warn(
                f"The statements form a cycle in {in_rows(index[cyclic])}. "
                "Each statement there still counts on its own.",
                "cycle",
            )
        wins = np.where(cyclic[:, None, None], wins, closed)
        if unranked == "lower":
            named = np.asarray(wins.any(axis=1) | wins.any(axis=2))
            wins |= named[:, :, None] & ~named[:, None, :]
        return cls(names, wins, _checked_weights(weights, len(wins)))

    def __len__(self) -> int:
        return len(self.wins)

    def answered_by(self, groups: Data = None, weighting: str = "auto") -> Self:
        """With each row's person. Survey weights, which "auto" takes fractions for, average 1."""
        check("weighting", weighting, Literal["auto", "counts", "survey"])
        people = None if groups is None else group_numbers(groups, len(self))
        if weighting == "counts" or (weighting == "auto" and not (self.weights % 1).any()):
            return replace(self, people=people)
        weights = self.weights * np.count_nonzero(self.weights) / (self.weights.sum() or 1)
        return replace(self, people=people, weights=weights, are_survey_weights=True)

    @cached_property
    def respondents(self) -> Respondents:
        """Who gave the rows."""
        copies = (self.weights > 0) * 1.0 if self.are_survey_weights else self.weights
        people = np.arange(len(self)) if self.people is None else self.people
        return Respondents(self.weights, copies, people)

    def folds(self, count: int, seed: int | None) -> list[Fold]:
        """For cross-validation. A person's rows stay together."""
        return shuffled_folds(len(self), count, seed, self.people)

    def dealt(self, count: int, seed: int, kinds: int) -> tuple[Ints, Self, list[Fold]]:
        """Row positions, their preferences, and folds of those, for ``kinds`` distinct cases.

        In a table of counts by group and answer, the people whom a row counts go to different
        folds. Where features tell most rows apart, copies would only let a learner recognise a row.
        """
        if not self.are_counts or 2 * kinds > len(self):
            return np.arange(len(self)), self, self.folds(count, seed)
        random = np.random.default_rng(seed)
        counts = random.multinomial(self.weights.astype(int), [1 / count] * count)
        row, fold = np.nonzero(counts)
        apart = replace(self.take(row), weights=counts[row, fold] * 1.0)
        return row, apart, shuffled_folds(len(row), count, seed, fold)

    @property
    def are_counts(self) -> bool:
        """Whether some rows stand for several people, who are not named."""
        are_whole = not (self.are_survey_weights or (self.weights % 1).any())
        return bool(are_whole and self.people is None and self.weights.max() > 1)

    def take(self, rows: Ints | Bools | slice) -> Self:
        """Some of the rows."""
        people = None if self.people is None else self.people[rows]
        return replace(self, wins=self.wins[rows], weights=self.weights[rows], people=people)

    def merged(self) -> Self:
        """Equal rows as one, with their weights added."""
        packed = np.packbits(self.wins.reshape(len(self), -1), axis=1)
        keys = np.ascontiguousarray(packed).view(f"V{packed.shape[1]}").ravel()
        _, first, group = np.unique(keys, return_index=True, return_inverse=True)
        weights = np.bincount(group, self.weights).astype(float)
        return replace(self, wins=self.wins[first], weights=weights, people=None)

    def with_labels_deleted(self, share: float, seed: int) -> Self:
        """Each label of each row unseen with this chance. The others' places leave no trace."""
        kept = np.random.default_rng(seed).random(self.wins.shape[:2]) >= share
        return replace(self, wins=self.wins & kept[:, :, None] & kept[:, None, :])

    @cached_property
    def informative(self) -> Bools:
        """The rows that order something and have some weight."""
        return np.asarray(self.wins.any(axis=(1, 2)) & (self.weights > 0))

    @cached_property
    def involved(self) -> Bools:
        """(rows, labels): the labels that a row compares with another."""
        return self.beaten + self.beaten_by > 0

    @cached_property
    def beaten(self) -> Ints:
        """(rows, labels): how many labels each beats."""
        return np.asarray(self.wins.sum(axis=2, dtype=np.int16))

    @cached_property
    def beaten_by(self) -> Ints:
        """(rows, labels): how many labels beat each."""
        return np.asarray(self.wins.sum(axis=1, dtype=np.int16))

    @cached_property
    def tiered(self) -> Bools:
        """The rows that are one ranking, perhaps with ties, and not loose statements."""
        wrong = self.beaten[:, :, None] > self.beaten[:, None, :]
        wrong &= self.involved[:, None, :]
        wrong ^= self.wins
        return np.asarray(~wrong.any(axis=(1, 2)))

    @cached_property
    def sequential(self) -> Bools:
        """The rows that pick labels one by one, with at most a tie for last place."""
        steps = np.sort(self.beaten, axis=1)
        distinct = ((np.diff(steps, axis=1) > 0) | (steps[:, 1:] == 0)).all(axis=1)
        return np.asarray(distinct & self.tiered)

    @cached_property
    def by_place(self) -> tuple[Ints, Ints, Bools, Bools]:
        """Sequential rows as (labels, rows) arrays.

        They are each place's label, each label's place, whether a place is filled, and whether it
        is filled by a choice and not by what is left.
        """
        order = np.argsort(-(self.beaten + self.involved), axis=1, kind="stable").T.copy()
        filled, picked = (
            np.take_along_axis(a.T, order, 0) for a in (self.involved, self.beaten > 0)
        )
        return order, np.argsort(order, axis=0), filled, picked

    @cached_property
    def totals(self) -> Floats:
        """(labels, labels): the weight of the rows that put a before b."""
        return np.asarray(np.einsum("r,rab->ab", self.weights, self.wins))

    def taus(self, positions: Ints) -> Floats:
        """Each row's Kendall τ with predicted positions; NaN if it orders nothing."""
        right = (self.wins & wins_of(positions)).sum(axis=(1, 2))
        pairs = self.wins.sum(axis=(1, 2))
        return np.where(pairs > 0, 2 * right / np.maximum(pairs, 1) - 1, np.nan)

    def mean_tau(self, positions: Ints) -> float:
        """The weighted mean of `taus`."""
        usable = self.usable()
        return float(np.average(usable.taus(positions[self.informative]), weights=usable.weights))

    def usable(self) -> Self:
        """The informative rows, of which there must be some."""
        if not self.informative.any():
            raise InputError(
                "No row with a weight above zero puts one label before another. Rank two labels "
                "or more in some rows, or count unranked labels as lower."
            )
        return self if self.informative.all() else self.take(self.informative)

    def warn_of_gaps(self) -> None:
        """Say what these rows cannot settle."""
        names, totals = np.array(self.labels, dtype=object), self.totals
        count, group = connected_components(totals > 0, directed=False)
        if count > 1:
            groups = ["{" + ", ".join(names[group == i]) + "}" for i in range(count)]
            warn(
                f"The labels {listed(groups, quote=False)} are never compared with each other, so "
                "their relative order is a guess. Add rankings that span the groups.",
                "never_compared",
            )
        never_wins = (totals.sum(axis=1) == 0) & (totals.sum(axis=0) > 0)
        if never_wins.any():
            verb = "never wins" if never_wins.sum() == 1 else "never win"
            warn(
                f"{listed(names[never_wins])} {verb} a comparison, so the data cannot say how far "
                "behind that is. The estimate is kept finite.",
                "kept_finite",
            )


def warn_of_empty_rows(preferences: Preferences, index: pd.Index) -> None:
    """Name the rows that order nothing, or weigh nothing."""
    if (weightless := preferences.weights == 0).any():
        warn(
            f"Left out {counted(int(weightless.sum()), 'row')} with a weight of 0: "
            f"{in_rows(index[weightless])}.",
            "rows_left_out",
        )
    if (empty := ~np.asarray(preferences.wins.any(axis=(1, 2)))).any():
        warn(
            f"Left out {counted(int(empty.sum()), 'row')} from the model, for having no two "
            f"labels in order: {in_rows(index[empty])}.",
            "rows_left_out",
        )


def label_names(Y: Data, count: int, prefix: str = PREFIX) -> tuple[str, ...]:
    """A DataFrame's column names, less a prefix that all have; else ``L1``, ``L2``, …"""
    if not has_names(Y):
        return tuple(f"L{i + 1}" for i in range(count))
    names = [as_text(name) for name in Y.columns]
    prefixed = all(name.startswith(prefix) for name in names)
    return tuple(name.removeprefix(prefix) if prefixed else name for name in names)


def in_label_order(Y: Data, labels: Sequence[str], prefix: str = PREFIX) -> Data:
    """Y with a DataFrame's columns in the order of ``labels``, if it has their names."""
    if not isinstance(Y, pd.DataFrame):
        return Y
    names = label_names(Y, Y.shape[1], prefix)
    places = [place for label in labels if (place := find(label, names)) is not None]
    return Y.iloc[:, places] if len(places) == len(labels) else Y


def _pairs_in(row: Data, is_label: IsName | None) -> list[tuple[Any, Any]]:
    if isinstance(row, str):
        return list(stated_pairs(parse_chains(row, is_label)))
    if not isinstance(row, Iterable):
        row = [] if pd.isna(row) else [row]
    pairs = []
    for statement in row:
        if isinstance(statement, str) and (stated := _pairs_in(statement, is_label)):
            pairs += stated
        elif np.shape(statement) == (2,):
            pairs.append((statement[0], statement[1]))
        else:
            raise InputError(
                f"{statement!r} is not a statement. Give each row a list of (better, worse) pairs, "
                "or text such as 'A>B, C>D'."
            )
    return pairs


def _labels_of(rows: list[list[tuple[Any, Any]]]) -> tuple[str, ...]:
    """The labels that are mentioned, sorted; whole numbers are taken as columns from 0."""
    mentioned = {label for pairs in rows for pair in pairs for label in pair}
    if mentioned and all(isinstance(label, int | np.integer) for label in mentioned):
        return tuple(map(str, range(min(max(mentioned), MOST_LABELS) + 1)))
    return tuple(sorted(set(map(as_text, mentioned))))


def _check_size(rows: int, labels: Sequence[str]) -> None:
    if len(labels) < 2 or len(set(labels)) < len(labels):
        raise InputError("A ranking needs at least two labels, each with a name of its own.")
    if len(labels) > MOST_LABELS or rows * len(labels) ** 2 > MOST_COMPARISONS:
        raise InputError(
            f"{counted(rows, 'row')} with {len(labels):,} labels are too many: the limit is "
            f"{MOST_LABELS} labels, and {MOST_COMPARISONS:,} for rows × labels². Use fewer."
        )


def _checked_weights(weights: Data, rows: int) -> Floats:
    array = np.ones(rows) if weights is None else np.asarray(weights, dtype=float)
    if array.shape != (rows,) or not (np.isfinite(array) & (array >= 0)).all():
        raise InputError(f"The weights must be {rows} finite numbers, one a row, none below 0.")
    return array
