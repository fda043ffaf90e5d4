"""A Python script that repeats a fit from the original file, with only the public interface."""

from collections.abc import Iterator
from dataclasses import asdict
from pathlib import PurePath
from pprint import pformat

import pandas as pd

from capacitas import __version__
from capacitas._util.errors import InputError
from capacitas.capacity.capacity import Capacity
from capacitas.choquet.fitted.model import ChoquetModel
from capacitas.choquet.settings.params import Params
from capacitas.study.options.columns import Column, typed_categories
from capacitas.study.options.description import OptionDescription
from capacitas.study.options.fits import OptionFit
from capacitas.values.corrections import Correction
from capacitas.values.frames import as_levels

_ARGUMENTS = {
    "y": "grade",
    "sample_weight": "weight",
    "groups": "group",
    "time": "time",
    "people": "person",
}


def script_bytes(fit: OptionFit) -> bytes:
    """All of a user's text goes in through ``repr``, so none of it can act as code."""
    description, model = fit.description, fit.model
    assert description is not None
    table, problem = description.table, description.problem
    reading = "".join(f", {k}={v!r}" for k, v in asdict(table.options).items() if v is not None)
    if typed := typed_categories(table, description.columns):
        reading += f", text={typed!r}"
    frame, sources = table.as_categories(typed), problem.ticks.sources
    inputs = dict.fromkeys(sources.get(column.name, column.name) for column in problem.criteria)
    inputs |= dict.fromkeys(column.name for column in description.with_role("trait"))
    needs_capacity = model.params.reference is not None or model.is_given
    lines = [
        f'"""Repeats a fit made with Capacitas {__version__}. Usage: python fit.py [DATA FILE]"""',
        "",
        "import sys",
        "",
        "import pandas as pd",
        "",
        f"from capacitas import {'Capacity, ' if needs_capacity else ''}ChoquetRanker, read_table"
        + (", standings" if problem.is_panel else ""),
        "",
        f"path = sys.argv[1] if len(sys.argv) > 1 else {PurePath(table.source).name!r}",
        f"table = read_table(path{reading})",
        *map(_correcting, table.corrections),
    ]
    for column in (*problem.criteria, *description.with_role("grade")[:1]):
        if column.levels is not None and column.name not in sources:
            lines.append(_ordering(frame, column, column.levels))
    lines += [f"X = table[{list(inputs)!r}]", "", "ranker = ChoquetRanker("]
    defaults = Params().arguments() | dict.fromkeys(["k", "missing", "best_grade", "random_state"])
    for name, value in _of_its_criteria(model).arguments().items():
        if name != "n_jobs" and value != defaults[name]:
            lines.append(f"    {name}={_code(value)},".replace("\n", "\n" + " " * (len(name) + 5)))
    lines += [")", _call(description, model), *_after_the_fit(model), ""]
    if problem.is_panel:
        keys = {"y": "grade", "options": "group", "people": "person", "sample_weight": "weight"}
        given = (
            f"{key}=table[{c.name!r}]"
            for key, role in keys.items()
            for c in description.with_role(role)
        )
        lines.append(f"print(standings(ranker, X, {', '.join(given)}))")
    lines += ["print(ranker.capacity_.shapley())", 'ranker.save("reproduced_model.json")']
    return ("\n".join(lines) + "\n").encode()


def _of_its_criteria(model: ChoquetModel) -> Params:
    """A study keeps themes and agreed weights for columns that it leaves out. X has none such."""
    params = model.params.changed(themes=model.themes)
    try:
        params.agreed_among(model.inputs)
    except InputError:
        return params.changed(agreed=None)
    return params


def _after_the_fit(model: ChoquetModel) -> Iterator[str]:
    changes: dict[str, dict[object, object]] = {}
    for one in model.corrections:
        changes.setdefault(one.column, {}).update(dict.fromkeys(one.old, one.new))
    if changes:
        yield f"ranker.set_corrections({changes!r})"
    if model.decision is not None:
        terms = dict(model.decision.policy)
        good = model.classes.tolist()[terms.pop("least_good")]
        given = "".join(f", {name}={term!r}" for name, term in terms.items() if term is not None)
        yield f"ranker.set_rule(good={good!r}{given}, X=X)"


def _correcting(one: Correction) -> str:
    cells, new = f"table[{one.column!r}]", "" if one.new is None else f", {one.new!r}"
    plain = ".astype(object)" if isinstance(one.old[0], str) else ""  # Levels are found anew.
    return f"{cells} = {cells}{plain}.mask({cells}.isin({list(one.old)!r}){new})"


def _code(value: object) -> str:
    if isinstance(value, Capacity):
        return f"Capacity.from_mobius({_code(value.mobius())})"
    return pformat(value, width=80, sort_dicts=False)


def _ordering(frame: pd.DataFrame, column: Column, levels: tuple[str, ...]) -> str:
    cells = frame[column.name].dropna().drop_duplicates()
    spelled = dict(zip(cells.tolist(), as_levels(cells, levels).tolist(), strict=True))
    source = f"table[{column.name!r}]"
    if any(cell != level for cell, level in spelled.items()):
        source += f".astype(object).map({spelled!r})"
    order = f"{list(levels)!r}, ordered={not column.is_unordered}"
    return f"table[{column.name!r}] = pd.Categorical({source}, {order})"


def _call(description: OptionDescription, model: ChoquetModel) -> str:
    if model.is_given:
        return f"ranker.use_capacity({_code(model.capacity)}, X)"
    groups, frame = description.problem.groups, description.table.frame
    was_filled = (
        groups is not None and groups.name in frame and groups.count() > frame[groups.name].count()
    )
    arguments = [
        f"{argument}=table[{column.name!r}]"
        + (".ffill()" if role == "group" and was_filled else "")
        for argument, role in _ARGUMENTS.items()
        for column in description.with_role(role)
    ]
    if marks := [column.name for column in description.columns if column.marks_unit]:
        if frame[marks].notna().all(axis=None):  # Else the fit finds them.
            arguments.append(f"groups=table.groupby({marks!r}, sort=False).ngroup()")
    elif groups is None and description.graded:
        arguments.append("groups=False")
    if (sets := description.problem.sets) is not None:
        arguments.append(f"sets=table[{list(sets.columns)!r}]")
    if not description.judgements:
        return f"ranker.fit(X, {', '.join(arguments)})"
    better, same = (
        [j[:2] for j in description.judgements if j.tied == tied] for tied in (False, True)
    )
    arguments = [repr(better), *([f"indifferences={same!r}"] if same else []), *arguments]
    return f"ranker.fit_preferences(X, {', '.join(arguments)})  # By row position, from 0."
