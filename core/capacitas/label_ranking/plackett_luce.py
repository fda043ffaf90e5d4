"""The Plackett-Luce distribution over rankings."""

from functools import partial
from typing import Self

import numpy as np
import pandas as pd

from capacitas._util.arrays import Bools, Data, Floats, Ints
from capacitas._util.display import Shown
from capacitas._util.errors import InputError, warn
from capacitas._util.validation import seed_of
from capacitas.label_ranking import luce_likelihood
from capacitas.label_ranking.extensions import extension_probability, rankings_of
from capacitas.label_ranking.preferences import Preferences
from capacitas.label_ranking.rankings import positions_by
from capacitas.label_ranking.worths import Worths, fit_worths


class PlackettLuce(Shown):
    """Labels are picked one by one, each with a chance in proportion to its skill.

    Parameters
    ----------
    skills : array, (labels,)
        Positive numbers. They are scaled to sum to 1.

    Examples
    --------
    >>> from capacitas.label_ranking import PlackettLuce
    >>> PlackettLuce.fit([[1, 2], [1, 2], [1, 2], [2, 1]])
    PlackettLuce([0.75, 0.25])
    """

    def __init__(self, skills: Data) -> None:
        values = np.asarray(skills, dtype=float)
        if values.ndim != 1 or not len(values) or not (np.isfinite(values) & (values > 0)).all():
            raise InputError("Give one finite skill above 0 for each label.")
        self.skills: Floats = values / values.sum()
        self._worths: Worths | None = None

    @classmethod
    def fit(
        cls,
        Y: Data,
        *,
        unranked: str = "unseen",
        sample_weight: Data = None,
        groups: Data = None,
        weighting: str = "auto",
    ) -> Self:
        """Maximum likelihood. Tied labels, such as a best-worst task's middle, are in any order.

        If some labels never beat the others there is no maximum, and a weak prior steps in.

        Parameters
        ----------
        Y : DataFrame or array of positions, (rows, labels)
        unranked : "unseen" or "lower"
        sample_weight : array, (rows,), or None
        groups : array, (rows,), or None
            Who gave each row, if people gave several.
        weighting : "counts", "survey" or "auto"
            Counts are repeated rows. Survey weights say nothing of the sample's size. "auto" takes
            whole numbers for counts.

        Returns
        -------
        PlackettLuce
        """
        stated = Preferences.from_positions(Y, unranked, sample_weight)
        worths = fit_worths(stated.answered_by(groups, weighting))
        if worths.has_prior:
            stated.usable().warn_of_gaps()
            warn(
                "Some labels never beat the others, so a weak prior keeps the skills finite.",
                "kept_finite",
            )
        fitted = cls(worths.shares)
        fitted._worths = worths
        return fitted

    def summary(self, level: float = 0.95) -> pd.DataFrame:
        """Each label's worth, which is its skill, with a confidence interval.

        Parameters
        ----------
        level : float

        Returns
        -------
        DataFrame, (labels, 3)
            ``worth``, summing to 1, ``lower`` and ``upper``.
        """
        if self._worths is None:
            raise InputError("Given skills have no intervals. Use PlackettLuce.fit(Y).summary().")
        return self._worths.summary(level)

    def probability(self, positions: Data, *, unranked: str = "unseen") -> Floats:
        """A ranking's probability. An incomplete one has that of its linear extensions.

        Parameters
        ----------
        positions : array, (labels,) or (rows, labels)
        unranked : "unseen" or "lower"

        Returns
        -------
        float, or array, (rows,)
        """
        rankings = rankings_of(positions, len(self.skills), unranked)
        chances = (self.skills / (self.skills + rankings.wins @ self.skills)).prod(axis=1)
        for row in np.flatnonzero(~rankings.sequential):
            # Labels that a ranking does not mention have no bearing on the order of the others.
            involved = rankings.involved[row]
            wins = rankings.wins[row][np.ix_(involved, involved)]
            chances[row] = extension_probability(wins, partial(_next_chance, self.skills[involved]))
        return np.asarray(chances).reshape(np.shape(positions)[:-1])[()]

    def pairwise(self) -> Floats:
        """P(a before b), with ½ on the diagonal.

        Returns
        -------
        array, (labels, labels)
        """
        return luce_likelihood.pairwise(np.log(self.skills))

    def sample(self, size: int, random_state: Data = None) -> Ints:
        """Random rankings.

        Parameters
        ----------
        size : int
        random_state : int, generator or None

        Returns
        -------
        array of positions, (size, labels)
        """
        noise = np.random.default_rng(seed_of(random_state)).gumbel(size=(size, len(self.skills)))
        return positions_by(np.log(self.skills) + noise)

    def _display(self) -> tuple[str, list[pd.DataFrame]] | None:
        if self._worths is None:
            return None
        table = self.summary().sort_values("worth", ascending=False, kind="stable")
        return "Plackett-Luce worths, with 95% intervals.", [table]

    def __repr__(self) -> str:
        return f"PlackettLuce({np.round(self.skills, 6).tolist()})"


def _next_chance(skills: Floats, remaining: Bools) -> Floats:
    return np.asarray(skills / (remaining @ skills)[:, None])
