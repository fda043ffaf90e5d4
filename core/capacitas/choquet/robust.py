"""What statements settle, over all the capacities that agree with them.

Necessary and possible preference are those of robust ordinal regression (Angilella, Greco and
Matarazzo 2010); acceptabilities are those of SMAA (Lahdelma and Salminen 2001).
"""

from collections.abc import Collection
from functools import cached_property

import numpy as np
import pandas as pd

from capacitas._util.arrays import Data, Floats, Ints
from capacitas._util.errors import InputError, warn
from capacitas._util.parallel import one_blas_thread
from capacitas._util.progress import silent
from capacitas._util.validation import check_count, seed_of
from capacitas.capacity.conflicts import LEAST_GAP, possible_ks
from capacitas.capacity.indices import interaction_weights
from capacitas.capacity.knowledge import Knowledge
from capacitas.capacity.monotonicity import count_rows, every_row
from capacitas.capacity.polytope import Polytope
from capacitas.capacity.subsets import count_coefficients
from capacitas.choquet import metrics
from capacitas.choquet.agreement import Agreement
from capacitas.choquet.curves import bent, fit_curves
from capacitas.choquet.evidence import Statements
from capacitas.choquet.examples import read_examples, read_statements
from capacitas.choquet.ranker import ChoquetRanker
from capacitas.choquet.settings import check_settings, plan
from capacitas.values.frames import as_frame

MOST_OPTIONS, MOST_COEFFICIENTS, MOST_ROWS = 100, 64, 2_500
# Far below `LEAST_GAP`, and far above the solver's tolerance.
_NOISE = 1e-7


class RobustAnalysis:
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
        (kept, self._aside), self.k = statements, k
        self.set_aside = [(int(a), int(b)) for a, b in rows[self._aside.pairs]]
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

    @cached_property
    def necessary(self) -> pd.DataFrame:
        """Whether the row's option is at least as good as the column's under every capacity."""
        return self._by_pair(self._least_leads > -_NOISE)

    @cached_property
    def possible(self) -> pd.DataFrame:
        """Whether it is so under at least one."""
        return self._by_pair(self._least_leads.T < _NOISE)

    @cached_property
    def shapley(self) -> pd.DataFrame:
        """Each importance's exact ``low`` and ``high``, and its ``mean`` over the samples."""
        weights = [interaction_weights(self._subsets, [i]) for i in range(self._subsets.n)]
        low, high = ([w @ self._polytope.lowest(sign * w) for w in weights] for sign in (1, -1))
        ranges = {"low": low, "mean": weights @ self._samples.mean(axis=0), "high": high}
        return pd.DataFrame(ranges, self._criteria.rename("criterion")).clip(0, 1)

    @cached_property
    def scores(self) -> pd.Series:
        """Each option's mean score over the samples."""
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
        """The share of samples in which the row's option beats the column's."""
        scores = self._scores
        return self._by_pair([(own[:, None] > scores + _NOISE).mean(axis=0) for own in scores.T])

    def next_question(self, skip: Collection[tuple[int, int]] = ()) -> tuple[int, int] | None:
        """The row positions of the pair that the samples disagree on most; None if on no pair."""
        shares = self.winning.to_numpy()
        doubt = np.triu(np.minimum(shares, shares.T))
        for pair in (*skip, *self.set_aside):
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
        least = np.array([(own[:, None] - self._scores).min(axis=0) for own in self._scores.T])
        for a, b in np.argwhere(least > -_NOISE):
            # Any capacity found on the way may show another lead to be negative, and save its LP.
            if a != b and least[a, b] > -_NOISE:
                scores = (
                    self._polytope.lowest(self._features[:, a] - self._features[:, b])
                    @ self._features
                )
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
    """Analyse the options X under statements, given as in `ChoquetRanker.fit_preferences`.

    The ranker need not be fitted. It lends its k, directions, scaling, knowledge, seed and way
    with missing values; k="auto" is the least that fits. Where no capacity fits every statement,
    the fewest are set aside, with a warning.
    """
    check_settings(ranker)
    check_count("samples", samples, 1)
    frame = as_frame(X)
    if len(frame) > MOST_OPTIONS:
        raise InputError(
            f"The robust analysis takes at most {MOST_OPTIONS} options, and there are "
            f"{len(frame):,}. Use a shortlist; fitting has no such limit."
        )
    stated = read_statements(preferences, indifferences, len(frame))
    examples = read_examples(ranker.get_params(), frame.reset_index(drop=True), None, None, stated)
    rows, evidence = examples.frame.index.to_numpy(), examples.evidence
    columns, wishes = plan(ranker, examples.criteria)
    if not columns:
        raise InputError("Every criterion is constant, so nothing tells the options apart.")
    if ranker.scaling in ("learned", "auto"):
        warn("The robust analysis needs fixed scales, so it uses min–max scaling.")
    curves = fit_curves(
        "quantile" if ranker.scaling == "quantile" else "minmax", evidence, 1, silent
    )
    utilities, knowledge = bent(curves, evidence.utilities)[:, columns], wishes.method.knowledge
    ks = possible_ks(knowledge, len(columns), _ks_in_reach(knowledge, len(columns), wishes.k))
    k, aside = ks[0], np.zeros(len(stated := evidence.statements), dtype=bool)
    if len(stated):
        agreement = Agreement(utilities, stated, knowledge, frame.index[rows])
        k = ks[0] if len(ks) == 1 else agreement.least_k(ks) or ks[1]
        aside = agreement.set_aside(k)
    table = pd.DataFrame(utilities, frame.index[rows], frame.columns[columns])
    sampling = samples, seed_of(ranker.random_state)
    return RobustAnalysis(table, rows, k, knowledge, (stated[~aside], stated[aside]), sampling)


def _ks_in_reach(knowledge: Knowledge, n: int, k: int | None) -> list[int]:
    def in_reach(k: int) -> bool:
        if count_coefficients(n, k) > 50 * MOST_COEFFICIENTS:
            return False
        subsets = knowledge.subsets(n, k)
        return len(subsets) <= MOST_COEFFICIENTS and count_rows(subsets) <= MOST_ROWS

    if ks := [i for i in (range(1, n + 1) if k is None else [min(k, n)]) if in_reach(i)]:
        return ks
    raise InputError(
        f"The robust analysis cannot take {n} criteria at k = {k or 1}. Its limits are 64 criteria "
        "at k = 1, 9 at k = 2, 7 at k = 3 and 6 at any k. Lower k, use fewer criteria, or say "
        "which groups do not interact."
    )
