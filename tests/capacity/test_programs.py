import warnings

import cvxpy as cp
import numpy as np
import pytest

from capacitas import ChoquetRanker, SolverError
from capacitas.capacity import programs
from capacitas.capacity.conflicts import fewest_to_set_aside, widest_split
from capacitas.capacity.monotonicity import MonotoneCone
from capacitas.capacity.subsets import Subsets
from tests.helpers import graded_options


def contradictory(count):
    subsets, rng = Subsets.up_to(4, 2), np.random.default_rng(0)
    gaps = (subsets.features(rng.random((count, 4))) - subsets.features(rng.random((count, 4)))).T
    return MonotoneCone(subsets), gaps, np.zeros(count, dtype=bool)


def test_a_search_that_runs_out_of_time_with_nothing_in_hand_gives_no_answer(monkeypatch):
    monkeypatch.setattr(programs, "_MOST_SECONDS", 1e-9)
    with pytest.raises(SolverError, match="no set of the statements was found"):
        fewest_to_set_aside(*contradictory(60))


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
