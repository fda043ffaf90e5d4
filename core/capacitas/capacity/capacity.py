"""The capacity on named criteria."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any, Self, TypeAlias, TypeVar

import numpy as np
import pandas as pd

from capacitas._util.arrays import Data, Floats
from capacitas._util.display import Shown
from capacitas._util.errors import InputError
from capacitas._util.wording import counted, listed, quoted
from capacitas.capacity import indices
from capacitas.capacity.monotonicity import find_violation
from capacitas.capacity.subsets import Subsets, zeta_transform
from capacitas.values.frames import as_numbers, matching_columns

#: Values by set of criteria. A key is a tuple or frozenset of names, or one name.
BySet: TypeAlias = Mapping[Any, float]
Kind = TypeVar("Kind", bound="Capacity")

_TOLERANCE = 1e-9
_MOST_LISTED = 20


class Capacity(Shown):
    """A weight μ(S) for each set of criteria: 0 for none, 1 for all, never less for a larger set.

    That is eq. (2) of Fallah Tehrani, Cheng and Hüllermeier (2012). Only Möbius values are stored,
    so a k-additive capacity never takes 2^n numbers. Build one with `from_mobius` or
    `from_set_function`. It never changes, and equals one with the same criteria and values.

    Examples
    --------
    >>> from capacitas import Capacity
    >>> capacity = Capacity.from_mobius({"a": 0.25, "b": 0.25, ("a", "b"): 0.5})
    >>> capacity.integral([[1.0, 0.0], [0.5, 0.5]]).tolist()
    [0.25, 0.5]
    """

    def __init__(self, criteria: Sequence[str], subsets: Subsets, mobius: Floats) -> None:
        self._criteria = tuple(criteria)
        self._subsets = subsets
        self._mobius = np.array(mobius)
        self._mobius.flags.writeable = False

    @classmethod
    def from_mobius(
        cls, mobius: BySet, criteria: Sequence[str] | None = None, *, check: bool = True
    ) -> Self:
        """From Möbius values; those of absent sets are 0.

        Parameters
        ----------
        mobius : mapping from a name, or a tuple or frozenset of names, to float
        criteria : sequence of str, or None
            Their order, which is otherwise that of first mention.
        check : bool
            Whether to refuse values that are not monotone or do not sum to 1.

        Returns
        -------
        Capacity
        """
        names, values = _by_position(mobius, criteria)
        subsets = Subsets(len(names), values)
        capacity = cls(names, subsets, np.array([values.get(s, 0.0) for s in subsets.sets]))
        return checked(capacity) if check else capacity

    @classmethod
    def from_set_function(
        cls, weights: BySet, criteria: Sequence[str] | None = None, *, check: bool = True
    ) -> Self:
        """From μ(S) for every non-empty set S, by eq. (4).

        Parameters
        ----------
        weights, criteria, check : as in `from_mobius`

        Returns
        -------
        Capacity
        """
        names, values = _by_position(weights, criteria)
        if len(values) != 2 ** len(names) - 1:
            raise InputError(
                f"A set function on {len(names)} criteria needs a weight for each of their "
                f"{2 ** len(names) - 1} non-empty sets, but has {len(values)}. Add the others, or "
                "give Möbius values."
            )
        subsets = Subsets(len(names), values)
        dense = np.zeros(2 ** len(names))
        dense[subsets.masks] = [values[members] for members in subsets.sets]
        capacity = cls(names, subsets, zeta_transform(dense, inverse=True)[subsets.masks])
        return checked(capacity) if check else capacity

    @property
    def criteria(self) -> tuple[str, ...]:
        """The criteria's names, in the order of an array's columns."""
        return self._criteria

    @property
    def k(self) -> int:
        """The size of the largest set whose Möbius value is more than rounding noise."""
        return int(self._subsets.sizes[np.abs(self._mobius) > 1e-12].max(initial=1))

    def mobius(self) -> dict[tuple[str, ...], float]:
        """The stored Möbius values, by size of set and then in the criteria's order.

        Returns
        -------
        dict from tuple of names to float
        """
        return dict(zip(self._named(self._subsets), self._mobius.tolist(), strict=True))

    def set_function(self) -> dict[tuple[str, ...], float]:
        """μ(S) for all 2^n sets, the empty one first, ordered as in `mobius`.

        Returns
        -------
        dict from tuple of names to float
        """
        n = len(self._criteria)
        if n > _MOST_LISTED:
            raise InputError(
                f"{n} criteria have 2^{n} sets; at most {_MOST_LISTED} criteria can be listed in "
                "full. Use mobius(), or weight() for single sets."
            )
        every = Subsets.up_to(n, n)
        weights = self._subsets.set_function(self._mobius)[every.masks].tolist()
        return {(): 0.0} | dict(zip(self._named(every), weights, strict=True))

    def weight(self, criteria: Iterable[str]) -> float:
        """μ(S) for one set of criteria, by eq. (3).

        Parameters
        ----------
        criteria : iterable of str

        Returns
        -------
        float
        """
        inside = self._subsets.members[:, _positions(criteria, self._criteria)].sum(axis=1)
        return float(self._mobius[inside == self._subsets.sizes].sum())

    def is_monotone(self, tolerance: float = _TOLERANCE) -> bool:
        """Whether no set weighs less than one of its subsets.

        Parameters
        ----------
        tolerance : float

        Returns
        -------
        bool
        """
        return find_violation(self._subsets, self._mobius, tolerance) is None

    def integral(self, rows: Data) -> Floats:
        """The Choquet integral Σ_T m(T) · min_{i∈T} x_i: eq. (7), which for k = 1 is eq. (6).

        Parameters
        ----------
        rows : DataFrame or array, (rows, criteria), or (criteria,)
            A DataFrame's columns are matched by name.

        Returns
        -------
        array, (rows,), or float
        """
        chunks = self._subsets.feature_chunks(self._as_rows(rows))
        # Unlike a matrix product, this sum treats each row alike wherever it stands in the table.
        scores = np.concatenate([_sum_of_rows(self._mobius, features) for _, features in chunks])
        return scores[0] if np.ndim(rows) == 1 else scores

    def contributions(self, rows: Data) -> pd.DataFrame:
        """Each row's integral split among the criteria: each Möbius term equally among its own.

        Parameters
        ----------
        rows : DataFrame or array, (rows, criteria)

        Returns
        -------
        DataFrame, (rows, criteria)
        """
        shares = self._subsets.members * (self._mobius / self._subsets.sizes)[:, None]
        chunks = self._subsets.feature_chunks(self._as_rows(rows))
        return pd.DataFrame(
            np.concatenate([features.T @ shares for _, features in chunks]),
            index=rows.index if isinstance(rows, pd.DataFrame) else None,
            columns=list(self._criteria),
        )

    def shapley(self) -> pd.Series:
        """Each criterion's importance: its mean gain over all orders of joining. They sum to 1.

        Returns
        -------
        Series, (criteria,)
        """
        return self._by_criterion(indices.shapley(self._subsets, self._mobius), "shapley")

    def banzhaf(self) -> pd.Series:
        """Each criterion's mean gain over all sets of the others.

        Returns
        -------
        Series, (criteria,)
        """
        return self._by_criterion(indices.banzhaf(self._subsets, self._mobius), "banzhaf")

    def interactions(self) -> pd.DataFrame:
        """The interaction index of each pair: positive if complementary, negative if redundant.

        Returns
        -------
        DataFrame, (criteria, criteria)
        """
        names = list(self._criteria)
        return pd.DataFrame(indices.pair_interactions(self._subsets, self._mobius), names, names)

    def interaction(self, criteria: Iterable[str]) -> float:
        """The Shapley interaction index of any set of criteria.

        Parameters
        ----------
        criteria : iterable of str

        Returns
        -------
        float
        """
        positions = _positions(criteria, self._criteria)
        return float(indices.interaction_weights(self._subsets, positions) @ self._mobius)

    def orness(self) -> float:
        """From 0 for the minimum (one weakness decides) to 1 for the maximum.

        Returns
        -------
        float
        """
        return indices.orness(*self._compared_terms())

    def veto(self) -> pd.Series:
        """From 0 to 1: how far a low value of each criterion forces a low score.

        Returns
        -------
        Series, (criteria,)
        """
        return self._by_criterion(indices.veto(*self._compared_terms()), "veto")

    def favour(self) -> pd.Series:
        """From 0 to 1: how far a high value of each criterion forces a high score.

        Returns
        -------
        Series, (criteria,)
        """
        return self._by_criterion(indices.favour(*self._compared_terms()), "favour")

    def entropy(self) -> float:
        """From 0 if one criterion decides each score to 1 for the plain mean.

        Returns
        -------
        float
        """
        return indices.entropy(*self._compared_terms())

    def variance(self) -> float:
        """From 0 for the plain mean to 1 if one criterion decides each score.

        Returns
        -------
        float
        """
        return indices.variance(*self._compared_terms())

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Capacity) and self._key() == Capacity._key(other)

    def __hash__(self) -> int:
        return hash(self._key())

    def _key(self) -> tuple[object, ...]:
        return self._criteria, *(term for term in self.mobius().items() if term[1])

    def __repr__(self) -> str:
        return f"<{self.k}-additive Capacity on {listed(self._criteria)}>"

    def _display(self) -> tuple[str, list[pd.DataFrame]]:
        criteria = counted(len(self._criteria), "criterion", "criteria")
        return f"A {self.k}-additive capacity on {criteria}.", overview(self)

    def _compared_terms(self) -> tuple[Subsets, Floats]:
        if len(self._criteria) < 2:
            raise InputError("This index compares criteria, so it needs at least two.")
        return self._subsets, self._mobius

    def _by_criterion(self, values: Floats, name: str) -> pd.Series:
        return pd.Series(values, index=list(self._criteria), name=name)

    def _named(self, subsets: Subsets) -> list[tuple[str, ...]]:
        return [tuple(self._criteria[i] for i in members) for members in subsets.sets]

    def _as_rows(self, rows: Data) -> Floats:
        if (
            isinstance(rows, np.ndarray)
            and rows.dtype == float
            and rows.shape[1:] == (len(self._criteria),)
            and not np.isinf(rows).any()
        ):
            return rows
        if np.ndim(rows) == 1:
            named = isinstance(rows, pd.Series) and not isinstance(rows.index, pd.RangeIndex)
            rows = rows.to_frame().T if named else [rows]
        frame = matching_columns(rows, self._criteria, by_name=True, owner="the capacity")
        return np.array([as_numbers(column) for _, column in frame.items()]).T


def overview(capacity: Capacity) -> list[pd.DataFrame]:
    """For printing: the Shapley values, and any strongest interactions."""
    shapley = capacity.shapley().sort_values(ascending=False, kind="stable")
    tables = [shapley.rename_axis("criterion").to_frame("Shapley value")]
    first, second = np.triu_indices(len(names := np.array(capacity.criteria)), 1)
    values = capacity.interactions().to_numpy()[first, second] if capacity.k > 1 else np.zeros(0)
    strongest = np.argsort(-np.abs(values), kind="stable")[:6]
    if top := [i for i in strongest if abs(values[i]) >= 5e-4]:
        labels = [f"{names[first[i]]} and {names[second[i]]}" for i in top]
        pairs = pd.Index(labels, name="strongest pairs")
        kinds = np.where(values[top] > 0, "need both", "either will do")
        tables.append(pd.DataFrame({"interaction": values[top], "meaning": kinds}, pairs))
    return tables


def terms_of(capacity: Capacity) -> tuple[Subsets, Floats]:
    """The sets that have a Möbius value, and those values, read-only."""
    return capacity._subsets, capacity._mobius  # noqa: SLF001


def checked(capacity: Kind) -> Kind:
    """The capacity, unless its values are not monotone or do not sum to 1."""
    subsets, mobius = terms_of(capacity)
    if abs((total := mobius.sum()) - 1) > _TOLERANCE:
        raise InputError(
            f"All criteria together weigh {total:.10g}, but must weigh 1. "
            "Divide every value by that sum."
        )
    if violation := find_violation(subsets, mobius, _TOLERANCE):
        criterion, joined, gain = violation
        others = listed([capacity.criteria[j] for j in joined]) or "the empty set"
        raise InputError(
            f"The values are not monotone: adding {quoted(capacity.criteria[criterion])} to "
            f"{others} lowers the weight by {-gain:.3g}. Raise its own value by that much, or "
            "weaken its negative interactions."
        )
    return capacity


def _sum_of_rows(weights: Floats, rows: Floats) -> Floats:
    """By halves, in place."""
    rows *= weights[:, None]
    while (half := len(rows) // 2) > 0:
        rows[:half] += rows[len(rows) - half :]
        rows = rows[: len(rows) - half]
    return np.array(rows[0])


def _members(key: Iterable[str]) -> list[str]:
    if isinstance(key, str) or not isinstance(key, Iterable):
        return [str(key)]
    return sorted(map(str, key)) if isinstance(key, frozenset | set) else list(map(str, key))


def _positions(key: Iterable[str], criteria: Sequence[str]) -> list[int]:
    members = _members(key)
    if unknown := [name for name in members if name not in criteria]:
        raise InputError(f"There is no criterion {listed(unknown)}. Use {listed(criteria)}.")
    if len(set(members)) < len(members):
        raise InputError(f"The set {listed(members)} repeats a criterion. Name each once.")
    return sorted(criteria.index(name) for name in members)


def _by_position(
    values: BySet, criteria: Sequence[str] | None
) -> tuple[list[str], dict[tuple[int, ...], float]]:
    """The criteria's names, and the values keyed by non-empty sets of positions."""
    if not isinstance(values, Mapping):
        raise InputError("Give the values by set of criteria: {('a',): 0.4, ('a', 'b'): 0.2, …}.")
    mentioned = dict.fromkeys(name for key in values for name in _members(key))
    names = list(mentioned if criteria is None else map(str, criteria))
    if not names or len(set(names)) < len(names):
        raise InputError("A capacity needs at least one criterion, each with a name of its own.")
    by_position: dict[tuple[int, ...], float] = {}
    for key, value in values.items():
        members = tuple(_positions(key, names))
        if members in by_position:
            raise InputError(f"The set {listed(_members(key))} is given twice. Keep one value.")
        if not np.isfinite(value):
            raise InputError(f"The value of {listed(_members(key))} is {value}. Give a number.")
        by_position[members] = float(value)
    if by_position.pop((), 0.0) != 0:
        raise InputError("The empty set must have the value 0.")
    return names, by_position
