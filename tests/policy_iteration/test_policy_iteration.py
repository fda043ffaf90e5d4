import gymnasium
import numpy as np
import pytest

from capacitas import InputError
from capacitas.label_ranking import LabelRankingTree
from capacitas.policy_iteration import GymnasiumSimulator, learn_policy


class Chain:
    """A small prize lies beyond the left end and a large one beyond the right. Moves can slip."""

    actions = ("left", "right")
    size, slip, toll, prizes = 7, 0.1, 1.0, (5.0, 8.0)

    def start(self, random):
        return int(random.integers(self.size))

    def moved(self, state, move):
        state += move
        prize = {-1: self.prizes[0], self.size: self.prizes[1]}.get(state)
        return state, (prize or 0) - self.toll, prize is not None

    def step(self, state, action, random):
        return self.moved(
            state, 0 if random.random() < self.slip else {"left": -1, "right": 1}[action]
        )

    def optimum(self):
        values = np.zeros(self.size)

        def worth(state, move):
            after, reward, ended = self.moved(state, move)
            return reward + (0 if ended else values[after])

        for _ in range(500):
            q = np.array(
                [
                    [(1 - self.slip) * worth(s, m) + self.slip * worth(s, 0) for m in (-1, 1)]
                    for s in range(self.size)
                ]
            )
            values = q.max(axis=1)
        return [self.actions[best] for best in q.argmax(axis=1)]


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("ranker", [None, LabelRankingTree(min_samples_leaf=1)])
def test_the_chain_policy_is_that_of_value_iteration(seed, ranker):
    chain = Chain()
    policy = learn_policy(
        chain, ranker=ranker, states=60, rollouts=20, horizon=30, exploration=0, random_state=seed
    )
    assert [policy(state) for state in range(chain.size)] == chain.optimum()
    assert set(chain.optimum()) == {"left", "right"}


class Doors:
    """Each of three doors hides a word, depending on the weather. Only some words compare."""

    actions = (0, 1, 2)

    def start(self, random):
        return [random.choice(["sun", "rain"])]

    def step(self, state, action, random):
        return (
            state,
            {"sun": ["good", "bad", "odd"], "rain": ["bad", "bad", "good"]}[state[0]][action],
            True,
        )


def by_words(first, second):
    words = first.outcomes[0], second.outcomes[0]
    return {("good", "bad"): "better", ("good", "odd"): "better", ("bad", "good"): "worse"}.get(
        words, "incomparable"
    )


def test_outcomes_need_only_be_comparable():
    policy = learn_policy(Doors(), by_words, iterations=1, states=20)
    assert (policy(["sun"]), policy(["rain"]), policy.preferences) == (0, 2, [40])


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ({}, "not numbers"),
        ({"compare": lambda a, b: "incomparable"}, "No action was clearly better"),
        ({"compare": lambda a, b: True}, "answer of compare"),
        ({"rollouts": 4}, "greater than or equal to 5"),
    ],
)
def test_faults_are_named(arguments, words):
    with pytest.raises(InputError, match=words):
        learn_policy(Doors(), states=5, **arguments)


@pytest.mark.parametrize(
    ("name", "actions"),
    [
        ("CartPole-v1", None),
        ("MountainCar-v0", None),
        ("Acrobot-v1", None),
        ("Pendulum-v1", [[-2.0], [2.0]]),
    ],
)
def test_the_adapter_steps_as_the_environment_does(name, actions):
    world, simulator = gymnasium.make(name), GymnasiumSimulator(name, actions)
    world.reset(seed=1)
    state, random = np.array(world.unwrapped.state), np.random.default_rng(0)
    for action in simulator.actions * 2:
        simulator.start(random)
        state, reward, ended = simulator.step(state, action, random)
        assert (reward, ended) == pytest.approx(world.step(action)[1:3])
        np.testing.assert_allclose(state, world.unwrapped.state, atol=1e-6)


def test_one_iteration_lifts_cartpole_far_above_chance():
    from examples.cartpole import compare, mean_steps

    assert (
        mean_steps(learn_policy(GymnasiumSimulator("CartPole-v1"), compare, iterations=1), 2) > 100
    )
