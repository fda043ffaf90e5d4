"""Preference-based policy iteration: reinforcement learning from comparisons of outcomes."""

from capacitas.policy_iteration.classic_control import GymnasiumSimulator
from capacitas.policy_iteration.iteration import learn_policy
from capacitas.policy_iteration.rollouts import Episode, Policy, Simulator

__all__ = ["Episode", "GymnasiumSimulator", "Policy", "Simulator", "learn_policy"]
