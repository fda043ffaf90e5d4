"""Choices with a row a task, and a column for each option and attribute."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from capacitas._util.arrays import Ints
from capacitas._util.wording import counted, listed, quoted
from capacitas.roles.grade import is_called_grade
from capacitas.roles.names import is_called
from capacitas.roles.sets import named_keys, says_no
from capacitas.tables.layouts import answers
from capacitas.tables.layouts.blocks import Blocks, numbered
from capacitas.tables.layouts.option_rows import NONE, Known, answered, settled
from capacitas.tables.layouts.stacking import Draft, making_way, stacked
from capacitas.values.missing import maybe_missing
from capacitas.values.numbers import read_numbers

_SAMPLE_ROWS, _MOST_OPTIONS = 3_000, 50
# The z beyond which an attribute of each option goes with that option's being chosen.
_CLEAR = 2.5


def stack_tasks(draft: Draft, grids: Sequence[Blocks], known: Known) -> Draft | None:
    """A row an option; None unless the blocks are options, plainly or as is known."""
    head = draft.cells.head(_SAMPLE_ROWS)
    grids = [
        b for b in grids if b.attributes and "" not in b.items and len(b.labels) <= _MOST_OPTIONS
    ]
    grids = [b for b in grids if 2 * b.size >= grids[0].size]
    plain = [(blocks, name) for blocks in grids if (name := _answer(blocks, head, known))]
    if not plain:
        unanswered = (b for b in grids if known.is_of_choices or _needs_no_answer(b, head))
        plain = [(blocks, "") for blocks in unanswered]
    if len(plain) > 1:
        plain.sort(key=lambda pair: _doubts(pair[0], head.head(200)))
    return stack_options(draft, *plain[0], known) if plain else None


def _doubts(blocks: Blocks, head: pd.DataFrame) -> tuple[bool, float]:
    """Of two ways to lie, the right one has like values in the columns of each attribute."""
    values = (pd.DataFrame(answers.as_numbers(blocks.of(item, head))) for item in blocks.complete)
    ranks = (one.stack().rank(pct=True).groupby(level=1).mean() for one in values)
    is_crossed = any(is_called(label, "on_offer", "criterion", "chosen") for label in blocks.labels)
    return is_crossed, round(pd.Series([mean.std() for mean in ranks]).fillna(0).mean(), 6)


def _needs_no_answer(blocks: Blocks, head: pd.DataFrame) -> bool:
    """Tasks to be scored have availability, or nothing beside the blocks that could be learned."""
    others, words = (
        list(blocks.beside(head)),
        [*blocks.items, (numbered(blocks.labels[0]) or [""])[0]],
    )
    if any(is_called(word, "mark_word", "judge_word", "judge_letter") for word in words):
        return False
    are_tasks = {*others} == {*named_keys(others)} and any(is_called(n, "task") for n in others)
    has_offer = any(is_called(item, "on_offer") for item in blocks.complete)
    has_target = any(is_called_grade(name) or is_called(name, "answer") for name in others)
    return len(blocks.complete) > 1 + has_offer and (are_tasks or (has_offer and not has_target))


def _places(blocks: Blocks, cells: pd.DataFrame, name: str, known: Known) -> Ints | None:
    if name not in cells:
        ticks = (~says_no(column) & (column != "") for _, column in blocks.of(name, cells).items())
        return answers.places_among(np.column_stack(list(ticks)))
    places = answers.places_of(cells[name], blocks.labels)
    for item in blocks.complete if known.is_answer(name) else ():
        if places is None and not read_numbers(cells[name].head(20)).valid.any():
            places = answers.places_among(blocks.of(item, cells).eq(cells[name], axis=0).to_numpy())
    return places


def _answer(blocks: Blocks, head: pd.DataFrame, known: Known) -> str | None:
    """The column that says which block was chosen, or the item that ticks it."""
    others, has_several = list(blocks.beside(head)), len(blocks.complete) > 1
    ticks = [item for item in blocks.complete if is_called(item, "chosen") and item not in head]
    names = [*ticks, *filter(known.is_answer, others)]
    if has_several and not any(map(is_called_grade, others)):
        names += [*others[:-6:-1], *others[:10]]
    is_tagged = is_called((numbered(blocks.labels[0]) or [""])[0], "option_word")
    for name in dict.fromkeys(names):
        if (places := _places(blocks, head, name, known)) is None:
            continue
        is_varied = len(set(places) - {answers.UNANSWERED}) > 1
        if name in ticks or (is_varied and answers.are_named(head[name], blocks.labels)):
            return name
        is_sure = known.is_of_choices or is_tagged or (has_several and not _is_binary(head[name]))
        if known.is_answer(name) and is_sure:
            return name
        has_all = (places >= 0).mean() > 0.9 and {*range(len(blocks.labels))} <= {*places}
        if known.is_answer(name) or (has_all and not _is_binary(head[name])):
            z = np.diagonal(answers.leanings(blocks, head, places), axis1=1, axis2=2)
            is_drawn = ((z > _CLEAR).all(axis=1) | (z < -_CLEAR).all(axis=1)).any()
            if is_drawn or answers.keep_to_offer(blocks, head, places):
                return name
    return None


def _is_binary(cells: pd.Series) -> bool:
    return {"0"} <= {*cells.str.removesuffix(".0").unique()} <= {"0", "1", ""}


def _numbered_anew(
    blocks: Blocks, cells: pd.DataFrame, name: str, places: Ints, known: Known
) -> tuple[Ints, str]:
    """The places, where numbers stand for options with names; and which is which, in words."""
    labels, is_number = blocks.labels, cells[name].str.fullmatch(r"\d+(\.0)?").to_numpy(dtype=bool)
    is_open = _is_binary(cells[name]) and len(labels) == 2 and (places == 1).any()
    order: Ints = np.arange(len(labels))
    if is_number.any() and known.order is not None:
        order = answers.given_order(known.order, labels)
    elif is_number.any() and (is_open or not all(map(numbered, labels))):
        rows = slice(None, None, 1 + len(cells) // _SAMPLE_ROWS)
        order = answers.order_of(blocks, cells.iloc[rows], places[rows], name, is_open=is_open)
    places = np.array([*order, len(labels), answers.UNANSWERED])[places]
    meant = dict(zip(places[is_number], cells[name][is_number], strict=True))
    told = [f"{meant[i]} is {[*labels, NONE][i]}" for i in [*order, len(labels)] if i in meant]
    is_plain = all(meant[i] == label for i, label in enumerate([*labels, NONE]) if i in meant)
    return places, "" if is_plain else f" In {quoted(name)}, {listed(told, quote=False, most=12)}."


def stack_options(draft: Draft, blocks: Blocks, answer: str, known: Known) -> Draft:
    """``answer`` is a column or an item, or empty where the tasks have none."""
    cells, count, meanings = draft.cells, len(blocks.labels), ""
    places = _places(blocks, cells, answer, known) if answer else None
    if places is None:
        places = np.full(len(cells), answers.UNANSWERED)
    elif answer in cells:
        places, meanings = _numbered_anew(blocks, cells, answer, places, known)
    option = "alternative" if "option" in map(str.lower, blocks.items) else "option"
    beside = blocks.beside(cells.drop(columns=answer, errors="ignore"), option)
    tasks = cells[list(beside)].rename(columns=beside)
    if not (keys := named_keys(list(tasks.columns))) or tasks.duplicated(keys).any():
        tasks = tasks.rename(columns=making_way(list(tasks.columns), ["set"]))
        beside = dict(zip(beside, tasks.columns, strict=True))
        tasks.insert(0, "set", cells.index.astype("str"))
    parts, labels = blocks.parts(cells), list(blocks.labels)
    blanks = [np.all([maybe_missing(part[a]) for a in blocks.attributes], axis=0) for part in parts]
    filled = _filled(blocks, parts, blanks)
    has_none = any(blank.all() for blank in blanks) or any(
        is_called(x, "none_option") for x in labels
    )
    if (places == count).any() or (known.has_none and not has_none):
        parts, labels = [*parts, parts[0].iloc[:, :0]], [*labels, NONE]
        blanks.append(np.ones(len(cells), dtype=bool))
    for i, label in enumerate(labels):
        number = numbered(label)
        name = str(number[1]) if number and label[-1].isdigit() else label
        parts[i] = pd.concat([tasks.assign(**{option: name}), parts[i]], axis=1)
        if answer:
            parts[i][answer] = np.where(places < 0, "", np.where(places == i, "1", "0"))
        # An option that is empty in some tasks, and never chosen there, was not part of them.
        blanks[i] &= not (blanks[i].all() or (places[blanks[i]] == i).any())
    is_there, row = ~np.column_stack(blanks).ravel(), cells.index[0]
    note = (
        f"Read {counted(len(cells), 'task')} as a row for each of the options "
        f"{listed(labels, quote=False)}.{meanings} Row {row}b is option {labels[1]} in the file's "
        f"row {str(row).removesuffix('a')}."
    )
    draft = draft.changed(stacked(parts)[is_there], note, beside | blocks.sources)
    draft = draft.changed(draft.cells, filled) if filled else draft
    sets = np.repeat(np.arange(len(cells)), len(parts))[is_there]
    if answer:
        draft, sets = answered(draft, sets, answer, known)
    return settled(draft, sets, answer or None, known)


def _filled(blocks: Blocks, parts: list[pd.DataFrame], blanks: list[np.ndarray]) -> str:
    """An option has none of an attribute that it lacks: a gap would stand for the option itself."""
    told = []
    for item in blocks.attributes:
        lack = [
            i for i, part in enumerate(parts) if (part[item] == "").all() and not blanks[i].all()
        ]
        if not 0 < len(lack) < len(parts):
            continue
        values = pd.concat([part[item] for part in parts]).drop_duplicates().head(100)
        values = values[~maybe_missing(values)]
        nothing = "0" if read_numbers(values).valid.any() else [*values[says_no(values)], "none"][0]
        for i in lack:
            parts[i][item] = np.where(blanks[i], "", nothing)
        told.append(f"{quoted(item)} for {listed([blocks.labels[i] for i in lack], quote=False)}")
    return f"What an option lacks counts as 0 or none: {'; '.join(told)}." if told else ""
