"""Statements that no ranking can meet, whatever the criteria: those that lead in a circle."""

from collections.abc import Iterator

import numpy as np
import pandas as pd
from scipy.sparse import csr_array
from scipy.sparse.csgraph import breadth_first_order, connected_components

from capacitas._util.arrays import Bools, Ints
from capacitas._util.wording import counted
from capacitas.choquet.data.statements import Statements, option_names

_MOST_CYCLES, _MOST_STEPS = 5, 40


def in_a_cycle(statements: Statements) -> Bools:
    """Each "better" whose worse option, by the other statements, is at least as good."""
    _, component = connected_components(_at_least_as_good(statements), connection="strong")
    first, second = component[statements.pairs.T]
    return np.asarray((first == second) & ~statements.tied)


def called_equal(statements: Statements, rows: int) -> Ints:
    """A number for each row, which rows share that a chain of "as good as" joins."""
    first, second = statements.pairs[statements.tied].astype(np.int32).T
    graph = csr_array((np.ones(len(first)), (first, second)), shape=(rows, rows))
    return np.asarray(connected_components(graph, directed=False)[1])


def contradictions(statements: Statements, names: pd.Index) -> list[str]:
    """A sentence for each of a few cycles, and one that counts what they leave unnamed."""
    graph, sentences = _at_least_as_good(statements), list[str]()
    unnamed = set(map(tuple, statements.pairs[in_a_cycle(statements)].tolist()))
    ties = {*map(frozenset, statements.pairs[statements.tied].tolist())}
    for first, second in _suspects(statements, graph):
        if (first, second) not in unnamed:
            continue
        if len(sentences) == _MOST_CYCLES:
            more = counted(len(unnamed), "more statement is", "more statements are")
            return [*sentences, f"{more} part of a contradiction too."]
        cycle = [first, *_shortest_path(graph, second, first)]
        steps, called = [], option_names(names[cycle])
        for i in range(1, len(cycle)):
            if not (is_tie := i > 1 and frozenset(cycle[i - 1 : i + 1]) in ties):
                unnamed.discard((cycle[i - 1], cycle[i]))
            steps.append(f"{'=' if is_tie else '>'} {called[i]}")
        sentences.append(_in_words(called[0], steps))
    return sentences


def _at_least_as_good(statements: Statements) -> csr_array:
    edges = np.vstack([statements.pairs, statements.pairs[statements.tied, ::-1]]).astype(np.int32)
    size = int(edges.max(initial=0)) + 1
    return csr_array((np.ones(len(edges)), (edges[:, 0], edges[:, 1])), shape=(size, size))


def _suspects(statements: Statements, graph: csr_array) -> Iterator[list[int]]:
    """Those that are contradicted outright come first, and among equals the newest."""
    if len(pairs := statements.pairs[in_a_cycle(statements)][::-1]):
        is_indirect = graph[pairs[:, 1], pairs[:, 0]] == 0
        yield from pairs[np.argsort(is_indirect, kind="stable")].tolist()


def _shortest_path(graph: csr_array, start: int, end: int) -> list[int]:
    _, before = breadth_first_order(graph, start)
    path = [end]
    while path[-1] != start:
        path.append(int(before[path[-1]]))
    return path[::-1]


def _in_words(start: str, steps: list[str]) -> str:
    if len(steps) == 2:
        back = f"{steps[0][2:]} {steps[1]}"
        return f"{start} {steps[0]} and {back} contradict each other. Take one back."
    count = len(steps)
    if count > _MOST_STEPS:
        steps = [*steps[: _MOST_STEPS - 2], "…", *steps[-2:]]
    return (
        f"{count:,} statements contradict each other, since they form a cycle: {start} "
        f"{' '.join(steps)}. Take one back."
    )
