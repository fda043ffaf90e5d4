"""What statements settle, over all the capacities that agree with them.

Necessary and possible preference are those of robust ordinal regression (Angilella, Greco and
Matarazzo 2010); acceptabilities are those of SMAA (Lahdelma and Salminen 2001).
"""

from collections.abc import Callable, Collection, Sequence
from dataclasses import replace
from functools import cached_property, partial

import numpy as np
import pandas as pd
from scipy.sparse.csgraph import shortest_path

from capacitas._util.arrays import Bools, Data, Floats, Ints
from capacitas._util.bounds import Auto, Count
from capacitas._util.display import Shown
from capacitas._util.errors import InputError, collect_warnings, warn
from capacitas._util.parallel import one_blas_thread
from capacitas._util.validation import check, seed_of
from capacitas._util.wording import listed
from capacitas.capacity.conflicts import LEAST_GAP, MOST_STATEMENTS, possible_ks
from capacitas.capacity.indices import interaction_weights
from capacitas.capacity.knowledge import Knowledge
from capacitas.capacity.monotonicity import count_rows, every_row
from capacitas.capacity.polytope import Polytope
from capacitas.capacity.subsets import count_coefficients
from capacitas.choquet.data import metrics
from capacitas.choquet.data.dataset import Rows
from capacitas.choquet.data.statements import Statements, read_statements
from capacitas.choquet.estimators.ranker import ChoquetRanker, fitted_model, params_of
from capacitas.choquet.fitting.agreement import Agreement
from capacitas.choquet.fitting.by_hand import finished_scales
from capacitas.choquet.fitting.plan import Plan
from capacitas.choquet.fitting.reading import read_dataset
from capacitas.choquet.outcomes.grades import Grades
from capacitas.choquet.scales.kinds import Scale, utilities_of
from capacitas.choquet.scales.straight import learn_scales
from capacitas.choquet.settings.arguments import FIXED_SCALINGS
from capacitas.choquet.settings.params import Params
from capacitas.values.frames import as_frame, as_levels

MOST_OPTIONS, MOST_COEFFICIENTS, MOST_ROWS = 100, 64, 2_500
# Far below `LEAST_GAP`, and far above the solver's tolerance.
_NOISE = 1e-7


class RobustAnalysis(Shown):
    """As `robust_analysis` returns it. Each result is worked out when it is first asked for.

    ``k`` is the one used. ``set_aside`` lists the statements, as pairs of row positions, without
    which the rest agree. Tables are indexed like the options, less any that have no score.
    """

    def __init__(
        self,
        utilities: pd.DataFrame,
        rows: Ints,
        k: int,
        knowledge: Knowledge,
        statements: tuple[Statements, Statements],
        sampling: tuple[int, int],
    ) -> None:
        (kept, aside), self.k = statements, k
        self.set_aside = [(int(a), int(b)) for a, b in rows[aside.pairs]]
        self._index, self._criteria, self._positions = utilities.index, utilities.columns, rows
        self._subsets = subsets = knowledge.subsets(utilities.shape[1], k)
        self._features, self._sampling = subsets.features(utilities.to_numpy()), sampling
        gaps, always = kept.gaps(self._features), [every_row(subsets), knowledge.rows(subsets)]
        self._polytope = Polytope(
            np.concatenate([*always, gaps[~kept.tied]]),
            np.append(np.zeros(sum(map(len, always))), np.full((~kept.tied).sum(), LEAST_GAP)),
            np.vstack([np.ones(len(subsets)), gaps[kept.tied]]),
            np.append(1.0, np.zeros(kept.tied.sum())),
        )

    def _display(self) -> tuple[str, list[pd.DataFrame]]:
        line = f"What the statements settle at k = {self.k}; {len(self.set_aside)} are set aside."
        return f"{line} Each Shapley value lies in this range:", [self.shapley]

    @cached_property
    def necessary(self) -> pd.DataFrame:
        """(options, options): whether the row's is as good as the column's under every capacity."""
        return self._by_pair(self._least_leads > -_NOISE)

    @cached_property
    def possible(self) -> pd.DataFrame:
        """(options, options): whether it is so under at least one."""
        return self._by_pair(self._least_leads.T < _NOISE)

    @cached_property
    def shapley(self) -> pd.DataFrame:
        """(criteria, 3): each importance's exact ``low`` and ``high``, and its sampled ``mean``."""
        weights = [interaction_weights(self._subsets, [i]) for i in range(self._subsets.n)]
        low, high = ([w @ self._polytope.lowest(sign * w) for w in weights] for sign in (1, -1))
        ranges = {"low": low, "mean": weights @ self._samples.mean(axis=0), "high": high}
        return pd.DataFrame(ranges, self._criteria.rename("criterion")).clip(0, 1)

    @cached_property
    def scores(self) -> pd.Series:
        """(options,): the mean score over the samples."""
        return pd.Series(self._scores.mean(axis=0), self._index, name="score")

    @cached_property
    def acceptability(self) -> pd.DataFrame:
        """(options, ranks): the share of samples with that rank. Ties share the better one."""
        ranks = np.array([metrics.ranks(scores.round(10)) for scores in self._scores])
        places = np.arange(1, len(self._index) + 1)
        shares = np.array([(ranks == place).mean(axis=0) for place in places]).T
        return pd.DataFrame(shares, self._index, pd.Index(places, name="rank"))

    @cached_property
    def winning(self) -> pd.DataFrame:
        """(options, options): the share of samples in which the row's beats the column's."""
        scores = self._scores
        return self._by_pair(
            [(option[:, None] > scores + _NOISE).mean(axis=0) for option in scores.T]
        )

    def next_question(self, skip: Collection[tuple[int, int]] = ()) -> tuple[int, int] | None:
        """The pair of options that the samples disagree on most.

        Parameters
        ----------
        skip : collection of pairs of row positions

        Returns
        -------
        (int, int) or None
            Row positions; None if they disagree on no pair.
        """
        shares = self.winning.to_numpy()
        doubt = np.triu(np.minimum(shares, shares.T))
        for pair in {*map(tuple, skip), *self.set_aside}:
            both = np.isin(self._positions, pair)
            doubt[np.ix_(both, both)] = 0
        first, second = self._positions[list(np.unravel_index(doubt.argmax(), doubt.shape))]
        return (int(first), int(second)) if doubt.any() else None

    @cached_property
    def _samples(self) -> Floats:
        count, seed = self._sampling
        with one_blas_thread():
            return self._polytope.sample(count, np.random.default_rng(seed))

    @cached_property
    def _scores(self) -> Floats:
        return self._samples @ self._features

    @cached_property
    def _least_leads(self) -> Floats:
        """Each option's least lead over each other: exact, unless it is known to be negative."""
        least = np.array(
            [(option[:, None] - self._scores).min(axis=0) for option in self._scores.T]
        )
        for a, b in np.argwhere(least > -_NOISE):
            # Any capacity found on the way may show another lead to be negative, and save its LP.
            if a != b and least[a, b] > -_NOISE:
                lead = self._features[:, a] - self._features[:, b]
                scores = self._polytope.lowest(lead) @ self._features
                least = np.minimum(least, scores[:, None] - scores)
        return np.asarray(least)

    def _by_pair(self, values: Data) -> pd.DataFrame:
        return pd.DataFrame(values, self._index, self._index)


def robust_analysis(
    ranker: ChoquetRanker,
    X: Data,
    preferences: Data = None,
    *,
    indifferences: Data = None,
    samples: int = 2_000,
) -> RobustAnalysis:
    """What statements settle. Where no capacity fits them all, the fewest are set aside.

    Parameters
    ----------
    ranker : ChoquetRanker, fitted or not
        It lends its k, directions, scaling, knowledge, seed and way with missing values. k="auto"
        is the least that fits. Directions on "auto" are those of its fit; without one, the
        statements suggest them, with a warning. Learned shapes are those of its fit, held fixed.
    X : DataFrame or array, (rows, criteria)
    preferences, indifferences : as in `ChoquetRanker.fit_preferences`
    samples : int

    Returns
    -------
    RobustAnalysis

    Examples
    --------
    >>> from capacitas import ChoquetRanker, robust_analysis
    >>> analysis = robust_analysis(ChoquetRanker(k=1), [[1, 0], [0, 1], [0.5, 0.5]], [(0, 1)])
    >>> analysis.necessary.loc[2].tolist()
    [False, True, True]
    """
    check("samples", samples, Count)
    model = fitted_model(ranker) if hasattr(ranker, "capacity_") else None
    params = params_of(ranker, graded=model is not None and model.method.learns_shapes)
    shapes = None
    if params.method.learns_shapes:
        if model is None:
            raise InputError(
                "The robust analysis takes the shapes as fixed, and this ranker has learned none "
                "yet. Fit it first, or give each criterion as a benefit or a cost."
            )
        frame, shapes = model.columns_of(X), model.scales
    elif model is not None and (model.outcome.has_merit or "auto" in params.stated_directions):
        params, frame = _as_scaled(params, model.columns_of(X), model.scales)
    else:
        frame = as_frame(X)
    stated = read_statements(preferences, indifferences, frame.index)
    return analyse(params, frame, stated, samples, shapes)


def analyse(
    params: Params,
    frame: pd.DataFrame,
    stated: Statements,
    samples: int = 2_000,
    shapes: Sequence[Scale] | None = None,
    *,
    labels: pd.Index | None = None,
    given_up: Callable[[], Bools] | None = None,
) -> RobustAnalysis:
    """`robust_analysis` on checked input. Settings that learn shapes need those ``shapes``.

    ``labels`` index the results. If the statements conflict, those ``given_up`` go first.
    """
    if len(frame) > MOST_OPTIONS:
        raise InputError(
            f"The robust analysis takes at most {MOST_OPTIONS} options, and there are "
            f"{len(frame):,}. Use a shortlist; fitting has no such limit."
        )
    data = read_dataset(params, frame, statements=stated)
    with collect_warnings():  # Again, for the positions: messages need the rows' own numbers.
        rows = read_dataset(params, frame.reset_index(drop=True)).options.index.to_numpy()
    is_usable = np.isin(stated.pairs, rows).all(axis=1)
    if shapes is None:
        scales, utilities = _fixed_scales(params, data)
    else:
        scales, utilities = shapes, utilities_of(shapes, data.options)
    plan, stated = Plan.of(params, scales), data.statements
    if not (columns := plan.columns):
        raise InputError("Every criterion is constant, so nothing tells the options apart.")
    utilities, knowledge = utilities[:, columns], plan.knowledge
    ks = possible_ks(knowledge, len(columns), _ks_in_reach(knowledge, len(columns), params.k))
    k, aside = ks[0], np.zeros(len(stated), dtype=bool)
    agreement_of = partial(Agreement, utilities, knowledge=knowledge, names=data.options.index)
    if given_up and 0 < len(stated) <= MOST_STATEMENTS and agreement_of(stated).least_k(ks) is None:
        aside = given_up()[is_usable]
    if not aside.all():
        agreement = agreement_of(stated[~aside])
        k = ks[0] if len(ks) == 1 else agreement.least_k(ks) or ks[1]
        aside[~aside] = agreement.set_aside(k)
    labels = frame.index if labels is None else labels
    table = pd.DataFrame(utilities, labels[rows], frame.columns[columns])
    sampling = samples, seed_of(params.random_state)
    return RobustAnalysis(table, rows, k, knowledge, (stated[~aside], stated[aside]), sampling)


def _fixed_scales(params: Params, data: Rows) -> tuple[Sequence[Scale], Floats]:
    """Scales that need no grades, and the options' utilities."""
    if "auto" in params.stated_directions:
        params, options = _as_scaled(params, data.options, _suggested_scales(params, data))
        data = replace(data, options=options)
    if params.scaling not in FIXED_SCALINGS:
        warn(
            "The robust analysis needs fixed scales, so it uses min–max scaling.", "scaling_changed"
        )
        params = params.changed(scaling="minmax")
    scales, evidence = finished_scales(params, data)
    return scales, evidence.options


def _as_scaled(
    params: Params, frame: pd.DataFrame, scales: Sequence[Scale]
) -> tuple[Params, pd.DataFrame]:
    """The settings and the columns, with these scales' directions and orders of levels."""
    ordered = {s.name: as_levels(frame[s.name], s.levels) for s in scales if s.levels and s.varies}
    directions = {scale.name: scale.direction for scale in scales}
    return params.changed(directions=directions), frame.assign(**ordered)


def _suggested_scales(params: Params, data: Rows) -> Sequence[Scale]:
    """As if each option's grade were the number that it is said to beat, less those beating it."""
    (first, second), tied, count = data.statements.pairs.T, data.statements.tied, len(data.merit)
    if tied.all():
        raise InputError(
            "Directions are suggested by grades or by statements, and there are neither. Fit the "
            "ranker first, or give them: directions={'price': 'cost'}."
        )
    as_good = np.zeros((count, count))
    as_good[first, second] = as_good[second[tied], first[tied]] = 1
    as_good = np.isfinite(shortest_path(as_good))
    is_named = np.isin(np.arange(count), data.statements.pairs)
    merit = np.where(is_named, as_good.sum(axis=1) - as_good.sum(axis=0), np.nan)
    scales, _ = learn_scales(params, replace(data, merit=merit, outcome=Grades()))
    costs = listed([scale.name for scale in scales if scale.direction == "cost"], most=12)
    warn(
        f"The statements suggested the directions: less is better for {costs or 'no criterion'}. "
        "Everything found rests on that; give the directions if you know them.",
        "directions_suggested",
    )
    return scales


def _ks_in_reach(knowledge: Knowledge, n: int, k: int | Auto) -> list[int]:
    def in_reach(k: int) -> bool:
        if count_coefficients(n, k) > 50 * MOST_COEFFICIENTS:
            return False
        subsets = knowledge.subsets(n, k)
        return len(subsets) <= MOST_COEFFICIENTS and count_rows(subsets) <= MOST_ROWS

    if ks := [i for i in (range(1, n + 1) if k == "auto" else [min(k, n)]) if in_reach(i)]:
        return ks
    raise InputError(
        f"The robust analysis cannot take {n} criteria at k = {1 if k == 'auto' else k}. Its "
        "limits are 64 criteria at k = 1, 9 at k = 2, 7 at k = 3 and 6 at any k. Lower k, use "
        "fewer criteria, or say which groups do not interact."
    )
