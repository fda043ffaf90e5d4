"""The loop of Fürnkranz, Hüllermeier, Cheng and Park (2012)."""

from collections.abc import Callable
from dataclasses import dataclass
from itertools import combinations, islice
from typing import Annotated, Any, Literal, TypeAlias

import numpy as np
from pydantic import Field
from scipy.stats import binom
from sklearn.base import clone

from capacitas._util.arrays import chunks
from capacitas._util.bounds import Count, Share
from capacitas._util.errors import InputError, collect_warnings
from capacitas._util.progress import Progress, part, silent, with_bar
from capacitas._util.validation import check, seed_of
from capacitas.label_ranking.learners.base import LabelRanker, fit_checked
from capacitas.label_ranking.learners.linear import LinearPlackettLuce
from capacitas.label_ranking.preferences import Preferences
from capacitas.policy_iteration.rollouts import Episode, Policy, Simulator, as_rows, roll_out

#: Says whether the first episode is "better" or "worse" than the second, or "incomparable".
Compare: TypeAlias = Callable[[Episode, Episode], str]
_FADING = 0.25
_STEPS_AT_ONCE = 500_000


def learn_policy(
    simulator: Simulator,
    compare: Compare | None = None,
    *,
    ranker: LabelRanker | None = None,
    iterations: int = 5,
    states: int = 200,
    rollouts: int = 10,
    horizon: int = 100,
    exploration: float = 0.2,
    significance: float = 0.1,
    random_state: Any = 0,
    progress: Progress | bool = silent,
) -> Policy:
    """Improve on a random policy by learning which action is preferred in which state.

    A newly learned policy replaces the current one unless it is clearly worse.

    Parameters
    ----------
    simulator : Simulator
    compare : function of two episodes, or None
        By default, the one with the larger sum of outcomes is better.
    ranker : any label ranker; by default `LinearPlackettLuce` with a slight penalty
    iterations : the most rounds; they end early when one finds no clear preference
    states : the states sampled in each round, from episodes of the current policy
    rollouts : the episodes for each of those states and each first action
    horizon : the most steps of an episode
    exploration : the share of steps, in all these episodes, that take a random action
    significance : the level of the two-sided sign test that a preference must pass
    random_state, progress : as for a ranker

    Returns
    -------
    Policy
    """
    for name, count in {"iterations": iterations, "states": states, "horizon": horizon}.items():
        check(name, count, Count)
    check("significance", significance, Share)
    least = int(np.ceil(1 - np.log2(significance)))  # With fewer, no preference can pass.
    check("rollouts", rollouts, Annotated[int, Field(ge=least)])
    if exploration != 0:
        check("exploration", exploration, Share)
    if len(actions := list(simulator.actions)) < 2:
        raise InputError("The simulator must offer two or more actions.")
    random, counts = np.random.default_rng(seed_of(random_state)), list[int]()
    trial = _Trial(simulator, compare or _by_total, horizon, rollouts, significance, random)
    current: LabelRanker | None = None
    seen, stated, weights = list[Any](), list[list[tuple[int, int]]](), np.zeros(0)
    progress = with_bar(progress)
    for i in range(iterations):
        report = part(progress, i / iterations, (i + 1) / iterations, f"Iteration {i + 1}")
        episodes = roll_out(simulator, current, trial.starts(states), horizon, exploration, silent)
        sampled = [episode.states[random.integers(len(episode.outcomes))] for episode in episodes]
        preferred = trial.preferences(current, sampled, exploration, report)
        counts.append(sum(map(len, preferred)))
        if not counts[-1]:
            break
        # A good policy finds few clear preferences, so the older ones stay, at a fading weight.
        seen, stated = seen + sampled, stated + preferred
        weights = np.append(weights * _FADING, np.ones(states))
        with collect_warnings():  # States that prefer nothing are to be expected.
            learned = clone(ranker or LinearPlackettLuce(alpha=0.01))
            labels = range(len(actions))
            known = Preferences.from_statements(stated, labels, learned.unranked, weights)
            fit_checked(learned, as_rows(seen), known, calibrated=False)
        if current is None or not trial.is_worse(learned, current, states):
            current = learned
    if current is None:
        raise InputError(
            "No action was clearly better than another in any sampled state. Raise rollouts or "
            "horizon, start from more varied states, or let compare tell more episodes apart."
        )
    return Policy(actions, current, counts)


@dataclass(frozen=True)
class _Trial:
    """Comparisons of episodes that meet the same luck."""

    simulator: Simulator
    compare: Compare
    horizon: int
    rollouts: int
    significance: float
    random: np.random.Generator

    def starts(self, count: int) -> list[tuple[Any, None, int]]:
        seeds = self.random.integers(2**62, size=count).tolist()
        return [(self.simulator.start(self.random), None, seed) for seed in seeds]

    def preferences(
        self, ranker: LabelRanker | None, states: list[Any], exploration: float, progress: Progress
    ) -> list[list[tuple[int, int]]]:
        """For each state, the clear (better, worse) pairs of first actions."""
        actions, rollouts, preferred = range(len(self.simulator.actions)), self.rollouts, []
        for chunk in chunks(len(states), len(actions) * rollouts * self.horizon, _STEPS_AT_ONCE):
            seeds = self.random.integers(2**62, size=(len(states[chunk]), rollouts))
            starts = [
                (state, action, seed)
                for state, of_state in zip(states[chunk], seeds, strict=True)
                for action in actions
                for seed in of_state
            ]
            report = part(progress, chunk.start / len(states), min(1, chunk.stop / len(states)))
            done = iter(roll_out(self.simulator, ranker, starts, self.horizon, exploration, report))
            for _ in seeds:
                runs = [list(islice(done, rollouts)) for _ in actions]
                signs = {(a, b): self._sign(runs[a], runs[b]) for a, b in combinations(actions, 2)}
                preferred.append([(a, b) if s > 0 else (b, a) for (a, b), s in signs.items() if s])
        return preferred

    def is_worse(self, ranker: LabelRanker, other: LabelRanker, episodes: int) -> bool:
        """Whether one policy is clearly worse than another, without exploration."""
        starts = self.starts(episodes)
        runs = (
            roll_out(self.simulator, r, starts, self.horizon, 0, silent) for r in (ranker, other)
        )
        return self._sign(*runs) < 0

    def _sign(self, first: list[Episode], second: list[Episode]) -> int:
        """1 or −1 if the sign test finds one side better. Incomparable pairs count for neither."""
        verdicts = list(map(self.compare, first, second))
        for verdict in verdicts:
            check("The answer of compare", verdict, Literal["better", "worse", "incomparable"])
        wins, losses = verdicts.count("better"), verdicts.count("worse")
        is_clear = 2 * binom.cdf(min(wins, losses), wins + losses, 0.5) <= self.significance
        return int(np.sign(wins - losses)) if is_clear else 0


def _by_total(first: Episode, second: Episode) -> str:
    try:
        lead = float(sum(first.outcomes) - sum(second.outcomes))
    except TypeError:
        raise InputError("The outcomes are not numbers, so give a compare function.") from None
    return "better" if lead > 0 else "worse" if lead < 0 else "incomparable"
