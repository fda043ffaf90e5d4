import itertools
import warnings
from types import SimpleNamespace

import cvxpy as cp
import numpy as np
import pytest

from capacitas import ChoquetRanker
from capacitas.capacity import conflicts, programs
from capacitas.capacity.conflicts import fewest_to_set_aside, widest_split
from capacitas.capacity.monotonicity import MonotoneCone
from capacitas.capacity.subsets import Subsets
from tests.helpers import graded_options


def contradictory(count, k=2):
    subsets, rng = Subsets.up_to(4, k), np.random.default_rng(0)
    gaps = (subsets.features(rng.random((count, 4))) - subsets.features(rng.random((count, 4)))).T
    return MonotoneCone(subsets), gaps, np.zeros(count, dtype=bool)


@pytest.mark.parametrize("k", [2, 3])
@pytest.mark.parametrize("ties", [0, 8])
def test_a_search_without_any_time_still_gives_statements_that_can_hold(monkeypatch, k, ties):
    clock = SimpleNamespace(monotonic=itertools.count(step=3_600).__next__)
    for module in (conflicts, programs):
        monkeypatch.setattr(module, "time", clock)
    cone, gaps, tied = contradictory(60, k)
    tied[:ties] = True
    aside, proven = fewest_to_set_aside(cone, gaps, tied)
    assert not proven and aside.sum() < 40
    assert widest_split(cone, gaps[~aside], tied[~aside]) is not None


def test_all_rounds_of_a_search_share_one_deadline(monkeypatch):
    chain, limits = cp.reductions.solvers.solving_chain.SolvingChain, []
    solve = chain.solve_via_data

    def taking_six_seconds(*arguments):
        if "time_limit" in arguments[-1]:
            limits.append(arguments[-1]["time_limit"])
        return solve(*arguments)

    monkeypatch.setattr(chain, "solve_via_data", taking_six_seconds)
    for module in (conflicts, programs):
        monkeypatch.setattr(module, "time", SimpleNamespace(monotonic=lambda: 6 * len(limits)))
    cone, gaps, tied = contradictory(20, 4)
    aside, _ = fewest_to_set_aside(cone, gaps, tied)
    assert len(limits) > 1 and limits == [16, 10, 4, 0][: len(limits)]
    assert widest_split(cone, gaps[~aside], tied[~aside]) is not None


def test_a_search_that_is_stopped_with_an_answer_says_that_it_is_not_proven(monkeypatch):
    solve = cp.reductions.solvers.solving_chain.SolvingChain.invert

    def stopped(chain, *found):
        solution = solve(chain, *found)
        if chain.solver.name() == cp.HIGHS:
            solution.status = cp.USER_LIMIT
        return solution

    cone, gaps, tied = contradictory(12)
    assert fewest_to_set_aside(cone, gaps, tied)[1]
    monkeypatch.setattr(cp.reductions.solvers.solving_chain.SolvingChain, "invert", stopped)
    aside, proven = fewest_to_set_aside(cone, gaps, tied)
    assert not proven
    assert widest_split(cone, gaps[~aside], tied[~aside]) is not None


def test_solving_leaves_the_warning_filters_alone():
    X, y = graded_options(0, rows=20)
    with warnings.catch_warnings():
        warnings.resetwarnings()
        ChoquetRanker.classic(solver="lp", gamma=2).fit(X, y)
        assert [entry for entry in warnings.filters if entry[1] is not None] == []
