"""Simulators, policies, and running many episodes side by side."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, Protocol

import numpy as np

from capacitas._util.arrays import Data, Ints
from capacitas._util.errors import collect_warnings
from capacitas._util.progress import Progress
from capacitas.label_ranking.learners.base import LabelRanker


class Simulator(Protocol):
    """A world that can be put into any state. A state is a number, or a sequence of features.

    All chance must come from ``random``, and `step` must not change the state it is given.
    """

    @property
    def actions(self) -> Sequence[Any]:
        """What can be done, in every state."""

    def start(self, random: np.random.Generator) -> Any:
        """A state in which an episode may begin.

        Parameters
        ----------
        random : numpy Generator

        Returns
        -------
        state
        """

    def step(self, state: Any, action: Any, random: np.random.Generator) -> tuple[Any, Any, bool]:
        """Take one action.

        Parameters
        ----------
        state, action : object
        random : numpy Generator

        Returns
        -------
        (state, object, bool)
            The next state, the step's outcome (a reward or anything else), and whether it ends.
        """


@dataclass
class Episode:
    """What happened from one start.

    Parameters
    ----------
    states : list, (steps + 1,)
    outcomes : list, (steps,)
    ended : bool
        False if the horizon cut it off.
    """

    states: list[Any]
    outcomes: list[Any] = field(default_factory=list)
    ended: bool = False


@dataclass(frozen=True, eq=False)
class Policy:
    """Call it with a state, for the action that ``ranker`` puts first.

    ``preferences`` counts the clear preferences that each iteration found.
    """

    actions: Sequence[Any]
    ranker: LabelRanker
    preferences: list[int]

    def __call__(self, state: Any) -> Any:
        return self.actions[top_actions(self.ranker, [state])[0]]


def as_rows(states: Sequence[Any]) -> Data:
    """States as a table of features."""
    rows = np.array(states)
    rows = np.array(states, dtype=object) if rows.dtype.kind == "U" else rows
    return rows.reshape(len(states), -1)


def top_actions(ranker: LabelRanker, states: Sequence[Any]) -> Ints:
    """The position, among the actions, of each state's best."""
    with collect_warnings():  # A better policy is meant to reach states that were never seen.
        return np.asarray(ranker.predict(as_rows(states)).argmin(axis=1))


def roll_out(
    simulator: Simulator,
    ranker: LabelRanker | None,
    starts: Sequence[tuple[Any, int | None, int]],
    horizon: int,
    exploration: float,
    progress: Progress,
) -> list[Episode]:
    """An episode for each (state, first action or None, seed); without a ranker, acting at random.

    They advance together, so that the ranker is asked once a step. Equal seeds meet equal luck.
    """
    actions = list(simulator.actions)
    episodes = [Episode([state]) for state, _, _ in starts]
    randoms = [np.random.default_rng(seed) for _, _, seed in starts]
    whims = np.array([random.random(horizon) for random in randoms])
    exploration, live = 1.0 if ranker is None else exploration, list(range(len(starts)))
    for step in range(horizon):
        progress(step / horizon, "Rolling out")
        picks = (whims[live, step] / (exploration or 1) * len(actions)).astype(int)
        if ranker is not None:
            best = top_actions(ranker, [episodes[i].states[-1] for i in live])
            picks = np.where(whims[live, step] < exploration, picks, best)
        for i, pick in zip(live, picks.tolist(), strict=True):
            episode, first = episodes[i], starts[i][1]
            action = actions[pick if step or first is None else first]
            state, outcome, episode.ended = simulator.step(episode.states[-1], action, randoms[i])
            episode.states.append(state)
            episode.outcomes.append(outcome)
        if not (live := [i for i in live if not episodes[i].ended]):
            break
    return episodes
