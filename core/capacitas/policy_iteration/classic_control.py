"""Gymnasium's classic-control environments as simulators."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from capacitas._util.arrays import Floats
from capacitas._util.errors import InputError


class GymnasiumSimulator:
    """For an environment whose whole state is its attribute ``state``. Outcomes are the rewards.

    That state is what a policy takes: ``policy(env.unwrapped.state)``.

    Parameters
    ----------
    name : str
        Such as "CartPole-v1".
    actions : sequence or None
        Needed where they are continuous, as in ``[[-2.0], [0.0], [2.0]]``.
    """

    def __init__(self, name: str, actions: Sequence[Any] | None = None) -> None:
        try:
            import gymnasium
        except ImportError:
            raise InputError(
                "This needs Gymnasium. Install Capacitas with its extra: [gymnasium]."
            ) from None
        try:
            self._world: Any = gymnasium.make(name).unwrapped
        except gymnasium.error.Error as error:
            raise InputError(f"{name!r} cannot be made: {error}") from None
        self._world.reset(seed=0)
        if getattr(self._world, "state", None) is None:
            raise InputError(f"{name!r} cannot be put into a state. Write a Simulator for it.")
        count = getattr(self._world.action_space, "n", 0)
        if actions is None and not count:
            raise InputError(f"{name!r} has continuous actions. List a few: actions=[[-1], [1]].")
        self.actions = list(range(count) if actions is None else actions)

    def start(self, random: np.random.Generator) -> Floats:
        """The environment's own start.

        Parameters
        ----------
        random : numpy Generator

        Returns
        -------
        array, (features,)
        """
        self._world.reset(seed=int(random.integers(2**31)))
        return np.array(self._world.state, dtype=float)

    def step(
        self, state: Floats, action: Any, random: np.random.Generator
    ) -> tuple[Floats, float, bool]:
        """One step from any state.

        Parameters
        ----------
        state, action, random : as in `Simulator.step`

        Returns
        -------
        (array, float, bool)
        """
        world = self._world
        world.state, world.np_random, world.steps_beyond_terminated = state, random, None
        _, reward, ended, _, _ = world.step(action)
        return np.array(world.state, dtype=float), float(reward), bool(ended)
