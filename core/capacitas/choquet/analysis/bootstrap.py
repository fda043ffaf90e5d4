"""How far a fitted ranker would change on other samples like its own."""

from collections.abc import Iterator
from functools import cached_property
from itertools import combinations
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from capacitas._util.arrays import Data, Floats, chunks
from capacitas._util.bounds import Count, Share, TwoOrMore
from capacitas._util.display import Shown
from capacitas._util.errors import InputError, collect_warnings
from capacitas._util.progress import Progress, silent, with_bar
from capacitas._util.validation import check, seed_of
from capacitas.capacity.capacity import Capacity
from capacitas.capacity.knowledge import Knowledge
from capacitas.capacity.subsets import Subsets
from capacitas.capacity.themes import By
from capacitas.choquet.analysis.intervals import (
    ZERO,
    Ends,
    Sample,
    Shortfall,
    chance_weights,
    errors_of,
    known_limits,
    screened_errors,
)
from capacitas.choquet.analysis.refits import Refits, resample
from capacitas.choquet.data.sets import Sets, ranks_within
from capacitas.choquet.data.statements import read_statements
from capacitas.choquet.fitted.model import ChoquetModel
from capacitas.choquet.fitting.fit import capacity_of
from capacitas.choquet.fitting.plan import Design
from capacitas.choquet.scales.curves import Curve, through_curves
from capacitas.choquet.scales.kinds import utilities_of
from capacitas.values.frames import as_frame, matching_columns

if TYPE_CHECKING:
    from capacitas.choquet.estimators.ranker import ChoquetRanker


class Bootstrap(Shown):
    """Refits of a ranker on resampled rows. Only `bootstrap` makes one.

    ``capacities`` has one for each refit. An interval holds the ranker's own value and the middle
    ``level`` of the refits', and is widened to hold the truth about that often or more.
    """

    def __init__(self, model: ChoquetModel, refits: Refits) -> None:
        designs = [
            Design([Curve(*map(np.array, curve)) for curve in curves], Subsets(len(curves), sets))
            for curves, sets in zip(refits.curves, refits.sets, strict=True)
        ]
        if len(designs) == 1:
            designs *= len(refits.mobius)
        self._model, self._saved = model, refits
        self._refits = list(zip(designs, map(np.array, refits.mobius), strict=True))
        rows, units = model.training.rows, refits.units or model.training.rows
        criteria = sum(scale.varies for scale in model.scales)
        self._sample = Sample(max(rows, units), units, criteria, refits.worth or 1)

    @cached_property
    def capacities(self) -> list[Capacity]:
        """One for each refit."""
        columns, names = self._saved.columns, self._model.inputs
        return [capacity_of(design.subsets, m, columns, names) for design, m in self._refits]

    @cached_property
    def _importances(self) -> Floats:
        return np.array([capacity.shapley() for capacity in self.capacities])

    @cached_property
    def _interactions(self) -> Floats:
        pairs = np.triu_indices(len(self._model.inputs), 1)
        return np.array([capacity.interactions().to_numpy()[pairs] for capacity in self.capacities])

    @cached_property
    def _knowledge(self) -> Knowledge:
        return self._model.params.claims(self._model.inputs)

    def shapley(self, level: float = 0.95, *, by: By = "criterion") -> pd.DataFrame:
        """Intervals of the importances.

        Parameters
        ----------
        level : float
        by : as in `ChoquetRanker.reasons`

        Returns
        -------
        DataFrame, (criteria, 3)
            The ranker's ``shapley`` value, and the interval's ``low`` and ``high``.
        """
        return self._weights(self._model.membership(by), level).rename_axis(by)

    def _weights(self, members: pd.DataFrame, level: float) -> pd.DataFrame:
        shapley, sums = self._model.capacity.shapley(), members.to_numpy()
        possible = np.zeros(len(shapley)), np.array([scale.varies for scale in self._model.scales])
        limits = known_limits(self._knowledge, [(i,) for i in range(len(shapley))], possible)
        values, chance = shapley.to_numpy(), chance_weights(self._interactions).sum()
        undiluted = (values - chance * possible[1] / self._sample.criteria) / (1 - chance)
        values, refits = values @ sums, self._importances @ sums
        limits = limits[0] @ sums, np.minimum(limits[1] @ sums, 1)
        low, high = self._sample.interval(
            values, refits, errors_of(refits), limits, level, undiluted @ sums
        )
        return pd.DataFrame({"shapley": values, "low": low, "high": high}, members.columns)

    def interactions(self, level: float = 0.95) -> pd.DataFrame:
        """Intervals of the pairs' interactions.

        Parameters
        ----------
        level : float

        Returns
        -------
        DataFrame, (pairs, 4)
            ``interaction``, ``low``, ``high``, and whether the sign is ``sure``: whether the
            interval leaves out 0. With under about 20 rows, 5 rows a criterion or 10 groups,
            only knowledge can make it so. Two grades, or a rare one, take more rows.
        """
        capacity, params = self._model.capacity, self._model.params
        pairs, names = np.triu_indices(len(capacity.criteria), 1), np.array(capacity.criteria)
        fitted, refits = capacity.interactions().to_numpy()[pairs], self._interactions
        chose_none = params.k == "auto" and self._model.training.k == 1
        if params.method.learns_shapes or params.max_interactions is not None or chose_none:
            # The data decided that some pairs may not interact.
            errors = screened_errors(refits, errors_of(self._importances))
        else:
            errors = errors_of(refits)
        # A pair takes half of its interaction out of each of its two importances.
        highest = self.shapley(level)["high"].to_numpy()
        most = np.minimum(2 * np.minimum(highest[pairs[0]], highest[pairs[1]]), 1)
        if params.k == 1 or params.max_interactions == 0:
            most[:] = 0
        sets = list[tuple[int, ...]](combinations(range(len(names)), 2))
        limits = known_limits(self._knowledge, sets, (-most, most))
        chance = chance_weights(refits)
        undiluted = (fitted - chance) / (1 - chance.sum())
        low, high = self._sample.interval(fitted, refits, errors, limits, level, undiluted)
        if self._sample.shortfall:
            weakest = np.clip(0, *limits)
            low, high = np.minimum(low, weakest), np.maximum(high, weakest)
        index = pd.MultiIndex.from_arrays([names[i] for i in pairs], names=["first", "second"])
        sure = (low > ZERO) | (high < -ZERO)
        return pd.DataFrame({"interaction": fitted, "low": low, "high": high, "sure": sure}, index)

    def scores(self, X: Data) -> Floats:
        """Each refit's score of each row; NaN where the ranker gives none.

        Parameters
        ----------
        X : DataFrame or array, (rows, criteria)

        Returns
        -------
        array, (refits, rows)
        """
        frame = self._model.columns_of(X)
        with collect_warnings():  # The ranker itself tells of clipped values.
            if shaped := self._saved.own_scales:
                refits = zip(shaped, self.capacities, strict=True)
                return np.array([c.integral(utilities_of(scales, frame)) for scales, c in refits])
            straight = utilities_of(self._saved.scales, frame)
        scores = np.empty((len(self._refits), len(frame)))
        for chunk in chunks(len(frame), max(len(m) for _, m in self._refits), 4_000_000):
            rows, last = straight[chunk][:, self._saved.columns], None
            for of_refit, (design, mobius) in zip(scores, self._refits, strict=True):
                if design is not last:
                    features, last = design.features(rows), design
                of_refit[chunk] = mobius @ features
        return scores

    def ranks(
        self, X: Data, top: int = 5, level: float = 0.95, *, sets: Data = None
    ) -> pd.DataFrame:
        """How far each row's rank could move.

        Parameters
        ----------
        X : DataFrame or array, (rows, criteria)
        top : int
        level : float
        sets : as in `ChoquetRanker.fit`
            With them, ranks are within each set.

        Returns
        -------
        DataFrame, (rows, 3)
            The ``best`` and ``worst`` rank, and the chance of being in the ``top`` few. Both come
            from one set of rankings: the refits', spread as widely as the intervals are.
        """
        check("top", top, Count)
        check("level", level, Share)
        with collect_warnings():
            fitted = self._model.scores(X)
        rows = as_frame(X).index
        numbers = (Sets.one(rows) if sets is None else Sets(sets, rows)).numbers
        places = np.vstack([self._sample.widened(fitted, self.scores(X), level), fitted])
        for scores in places:
            scores[:] = ranks_within(scores, numbers, self._model.tie)
        tails = [(1 - level) / 2, (1 + level) / 2]
        best, worst = np.quantile(places, tails, axis=0, method="inverted_cdf")
        best, worst = np.minimum(best, places[-1]), np.maximum(worst, places[-1])
        chance = np.where(np.isnan(fitted), np.nan, (places <= top).mean(axis=0))
        table = pd.DataFrame({"best": np.rint(best), "worst": np.rint(worst)}).astype("Int64")
        return table.assign(top=chance).set_axis(rows)

    def _display(self) -> tuple[str, list[pd.DataFrame]]:
        pairs = self.interactions() if len(self._model.inputs) > 1 else pd.DataFrame({"sure": []})
        sure = pairs[pairs["sure"].astype(bool)].drop(columns="sure")
        line = f"{len(self._refits):,} refits; 95% intervals. Sure interactions: {len(sure)}."
        return line, [self.shapley(), sure] if len(sure) else [self.shapley()]

    __repr__ = Shown.__str__


def saved_form(refits: Bootstrap) -> Refits:
    """All that was found, as it is saved."""
    return refits._saved  # noqa: SLF001


def weight_intervals(refits: Bootstrap, members: pd.DataFrame) -> pd.DataFrame:
    """As `Bootstrap.shapley`, for the blocks of any `membership`."""
    return refits._weights(members, 0.95)  # noqa: SLF001


def score_intervals(refits: Bootstrap, fitted: Floats, of_refits: Floats) -> Ends:
    """Of parts of a difference of scores, from their (refits, parts) values."""
    limits = np.full(len(fitted), -1.0), np.ones(len(fitted))
    sample = refits._sample  # noqa: SLF001
    # Between two options with one value, a criterion's part is 0 in every refit, and exactly so.
    errors = errors_of(of_refits) * of_refits.any(axis=0)
    return sample.interval(fitted, of_refits, errors, limits, 0.95, fitted)


def utilities_by_refit(refits: Bootstrap, frame: pd.DataFrame) -> Iterator[Floats]:
    """Each refit's (rows, criteria) utilities of the model's columns."""
    saved = saved_form(refits)
    if saved.own_scales:
        yield from (utilities_of(scales, frame) for scales in saved.own_scales)
        return
    straight = utilities_of(saved.scales, frame)
    for design, _ in refits._refits:  # noqa: SLF001
        curved = straight.copy()
        curved[:, saved.columns] = through_curves(design.curves, straight[:, saved.columns])
        yield curved


def shortfall_of(refits: Bootstrap) -> Shortfall | None:
    """What is lacking, if the rows or groups are too few to call a sign sure."""
    return refits._sample.shortfall  # noqa: SLF001


def bootstrap(
    ranker: "ChoquetRanker",
    X: Data,
    y: Data = None,
    *,
    refits: int = 200,
    sample_weight: Data = None,
    groups: Data = None,
    sets: Data = None,
    time: Data = None,
    people: Data = None,
    preferences: Data = None,
    indifferences: Data = None,
    random_state: Any = 0,
    n_jobs: int | None = -1,
    progress: Progress | bool = silent,
) -> Bootstrap:
    """Refit a fitted ranker on its own data, drawn again with replacement.

    The ranker's directions, ranges, k and knowledge stay, while learned curves and kept
    interactions are found anew. A small C is raised, so that the intervals allow for its bias.
    A ranker with learned shapes is fitted anew in full, which takes longer.

    Parameters
    ----------
    ranker : fitted ChoquetRanker
    X, y : as the ranker was fitted on, (rows, criteria) and (rows,)
    refits : int
    sample_weight, groups, sets, time, people, preferences, indifferences : as in the ranker's fit
        Whole groups or sets are drawn, and so are statements.
    random_state, n_jobs, progress : as for the ranker
        A seed gives the same result on any number of workers. By default every core is used.

    Returns
    -------
    Bootstrap

    Examples
    --------
    >>> from capacitas import ChoquetRanker, bootstrap
    >>> X, y = [[i % 7, i % 5] for i in range(35)], [i % 7 + i % 5 for i in range(35)]
    >>> ranker = ChoquetRanker.classic().fit(X, y)
    >>> bootstrap(ranker, X, y, refits=10, n_jobs=1).shapley().columns.tolist()
    ['shapley', 'low', 'high']
    """
    from capacitas.choquet.estimators.guessing import Guessed
    from capacitas.choquet.estimators.ranker import ChoquetRanker, fitted_model

    if not isinstance(ranker, ChoquetRanker):
        raise InputError(f"bootstrap takes a fitted ChoquetRanker, not a {type(ranker).__name__}.")
    check("refits", refits, TwoOrMore)
    model = fitted_model(ranker)
    statements = read_statements(preferences, indifferences, as_frame(X).index)
    with collect_warnings():  # The fit has told of the data's faults.
        given = model.given_columns or model.inputs
        frame = matching_columns(X, given, by_name=model.named, owner="ChoquetRanker")
        facts = groups, time, sets, sample_weight, statements, model.named, people
        data = Guessed(model.params, frame, y, *facts).read(model.columns_of(X))
    return Bootstrap(
        model, resample(model, data, refits, seed_of(random_state), n_jobs, with_bar(progress))
    )
