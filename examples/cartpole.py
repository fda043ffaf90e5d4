"""Balance Gymnasium's CartPole-v1, learning only from which of two episodes went better.

Install the extra, ``pip install ".[gymnasium]"``, and run ``python examples/cartpole.py``.
"""

import gymnasium

from capacitas.policy_iteration import Episode, GymnasiumSimulator, Policy, learn_policy


def compare(first: Episode, second: Episode) -> str:
    """The pole that is still up when the other has fallen is better. No reward is looked at."""
    if len(first.states) == len(second.states):
        return "incomparable"
    return "better" if len(first.states) > len(second.states) else "worse"


def learn(seed: int) -> Policy:
    """From a random policy."""
    return learn_policy(GymnasiumSimulator("CartPole-v1"), compare, horizon=500, random_state=seed)


def mean_steps(policy: Policy, episodes: int = 20) -> float:
    """In new episodes of the environment itself, which ends each after 500 steps."""
    world, steps = gymnasium.make("CartPole-v1"), 0
    for seed in range(episodes):
        state, over = world.reset(seed=seed)[0], False
        while not over:
            state, _, fallen, finished, _ = world.step(policy(state))
            steps, over = steps + 1, fallen or finished
    return steps / episodes


if __name__ == "__main__":
    print(f"The pole stays up for {mean_steps(learn(0)):.0f} of 500 steps.")
