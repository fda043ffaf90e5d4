"""A Python script that repeats a fit from the original file, with only the public interface."""

from dataclasses import asdict
from pathlib import PurePath
from pprint import pformat

from capacitas import __version__
from capacitas.capacity.capacity import Capacity
from capacitas.choquet.ranker import ChoquetRanker
from capacitas.study.options.analysis import Analysis
from capacitas.study.options.columns import Column
from capacitas.study.options.description import Description
from capacitas.values.frames import as_levels


def script_bytes(analysis: Analysis) -> bytes:
    """All of a user's text goes in through ``repr``, so none of it can act as code."""
    description, ranker = analysis.description, analysis.model
    assert description is not None
    table, problem = description.table, description.options
    reading = "".join(f", {k}={v!r}" for k, v in asdict(table.options).items() if v is not None)
    grade = next(iter(description.with_role("grade")), None)
    lines = [
        f'"""Repeats a fit made with Capacitas {__version__}. Usage: python fit.py [DATA FILE]"""',
        "",
        "import sys",
        "",
        "import pandas as pd",
        "",
        f"from capacitas import {'Capacity, ' * _needs_capacity(ranker)}ChoquetRanker, read_table",
        "",
        f"path = sys.argv[1] if len(sys.argv) > 1 else {PurePath(table.source).name!r}",
        f"table = read_table(path{reading})",
        *(
            line
            for column in (*problem.criteria, *filter(None, [grade]))
            for line in _ordering(description, column)
        ),
        f"X = table[{[column.name for column in problem.criteria]!r}]",
        "",
        "ranker = ChoquetRanker(",
    ]
    defaults = ChoquetRanker().get_params() | {"k": None, "random_state": None}
    for name, value in ranker.get_params().items():
        if name != "n_jobs" and value != defaults[name]:
            lines.append(f"    {name}={_code(value)},".replace("\n", "\n" + " " * (len(name) + 5)))
    lines += [
        ")",
        _call(description, ranker),
        "",
        "print(ranker.capacity_.shapley())",
        'ranker.save("reproduced_model.json")',
    ]
    return ("\n".join(lines) + "\n").encode()


def _needs_capacity(ranker: ChoquetRanker) -> bool:
    return ranker.reference is not None or ranker._record.training.is_given


def _code(value: object) -> str:
    if isinstance(value, Capacity):
        return f"Capacity.from_mobius({_code(value.mobius())})"
    return pformat(value, width=80, sort_dicts=False)


def _ordering(description: Description, column: Column) -> list[str]:
    if column.levels is None:
        return []
    cells = description.table.frame[column.name].dropna().drop_duplicates()
    spelled = dict(zip(cells.tolist(), as_levels(cells, column.levels).tolist(), strict=True))
    source = f"table[{column.name!r}]"
    if any(cell != level for cell, level in spelled.items()):
        source += f".astype(object).map({spelled!r})"
    return [
        f"table[{column.name!r}] = pd.Categorical({source}, {list(column.levels)!r}, ordered=True)"
    ]


def _call(description: Description, ranker: ChoquetRanker) -> str:
    if ranker._record.training.is_given:
        return f"ranker.use_capacity({_code(ranker.capacity_)}, X)"
    arguments = [
        f"{argument}=table[{column.name!r}]"
        for argument, role in (("y", "grade"), ("groups", "group"))
        for column in description.with_role(role)
    ]
    if not description.judgements:
        return f"ranker.fit(X, {', '.join(arguments)})"
    stated = description.statements.as_arguments().values()
    better, same = (list(map(tuple, pairs.tolist())) for pairs in stated)
    arguments = [repr(better), *[f"indifferences={same!r}"] * bool(same), *arguments]
    return f"ranker.fit_preferences(X, {', '.join(arguments)})  # By row position, from 0."
