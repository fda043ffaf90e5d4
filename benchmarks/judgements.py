"""Suggested questions against random ones, for simulated deciders; the robust analysis's time."""

import time
from itertools import combinations
from pathlib import Path

import numpy as np
from joblib import Parallel, delayed
from scipy.stats import kendalltau

from benchmarks.measure import Check, run_parts, simulated_capacity
from capacitas import ChoquetRanker, robust_analysis

_DECIDERS, _TAU = 30, 0.85
_RANKER = ChoquetRanker.classic(k=2, scaling="none")


def _answers_needed(way: str, seed: int) -> int:
    """Until the options' mean scores over the samples agree with the decider to `_TAU`."""
    random = np.random.default_rng(seed)
    X = random.random((30, 5))
    truth = simulated_capacity(random, 5, interacting=10).integral(X)
    unasked = random.permutation(list(combinations(range(30), 2))).tolist()
    answers: list[list[int]] = []
    while True:
        found = robust_analysis(_RANKER, X, answers)
        if kendalltau(found.scores, truth).statistic >= _TAU:
            return len(answers)
        pair = unasked.pop()
        while way == "random, not yet settled" and found.winning.iloc[*pair] in (0, 1):
            pair = unasked.pop()
        if way == "suggested":
            pair = found.next_question()
        answers.append(sorted(pair, key=lambda option: -truth[option]))


def questions(folder: Path) -> list[Check]:
    """2-additive deciders, 5 criteria and 30 options."""
    needed = {
        way: np.mean(Parallel(-1)(delayed(_answers_needed)(way, s) for s in range(_DECIDERS)))
        for way in ("suggested", "random", "random, not yet settled")
    }
    print(
        f"Mean answers to reach τ = {_TAU}:", {way: round(float(n), 1) for way, n in needed.items()}
    )
    saved = 1 - needed["suggested"] / needed["random"]
    return [("Answers saved by suggested questions", f"{saved:.0%}", "≥ 33%", saved >= 1 / 3)]


def timing(folder: Path) -> list[Check]:
    """Every result, for 30 options, 6 criteria and 15 statements."""
    random = np.random.default_rng(0)
    X = random.random((30, 6))
    truth = simulated_capacity(random, 6, interacting=15).integral(X)
    stated = [
        sorted(random.choice(30, 2, replace=False), key=lambda i: -truth[i]) for _ in range(15)
    ]
    start = time.perf_counter()
    found = robust_analysis(_RANKER, X, stated)
    _ = found.necessary, found.possible, found.shapley, found.acceptability, found.next_question()
    spent = time.perf_counter() - start
    return [
        ("Robust analysis, loading cvxpy included", f"{spent:.1f} s", "a few seconds", spent < 5)
    ]


if __name__ == "__main__":
    run_parts(__doc__, timing, questions)
