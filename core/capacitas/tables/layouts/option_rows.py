"""Choices with a row an option: answers that name the option, availability, and None."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
import pandas as pd

from capacitas._util.arrays import Bools, Ints
from capacitas._util.wording import counted, in_rows, quoted
from capacitas.roles.names import is_called
from capacitas.roles.sets import guess_sets, named_keys, numbers_of, offer_column, says_no
from capacitas.tables.layouts.blocks import numbered
from capacitas.tables.layouts.stacking import Draft
from capacitas.values.missing import maybe_missing
from capacitas.values.names import folded
from capacitas.values.numbers import bare_numbers

NONE = "None"
_SAMPLE_ROWS, _MOST_OPTIONS = 1_000, 200


class Known(NamedTuple):
    """What the user or a model knows of a file: that it ``is_of_choices``, the column that says
    which was ``chosen``, the ``order`` of numbered options, and that tasks offer None.

    A file that ``is_later`` keeps its unanswered tasks, and the options that are not on offer.
    """

    is_of_choices: bool = False
    chosen: str | None = None
    order: str | None = None
    has_none: bool = False
    is_later: bool = False

    def is_answer(self, name: str) -> bool:
        """Whether a column is called what says which option was taken."""
        return is_called(name, "answer") or folded(name) == folded(self.chosen or "")


def with_choices(draft: Draft, known: Known) -> Draft | None:
    """None unless a column tells one chosen row in each set."""
    cells, names = draft.cells, list(draft.cells.columns)
    answers = list(filter(known.is_answer, names))
    if not answers and any(is_called(name, "option_column", "on_offer") for name in names):
        answers = names[-1:]
    for name in answers:
        if flagged := _flagged(draft, name, known):
            return flagged
        if cells[name].head(_SAMPLE_ROWS).nunique() <= 3 and (keys := _keys(cells, name)):
            return settled(draft, _sets(cells, keys), name, known)
    return None


def without_choices(draft: Draft, known: Known) -> Draft:
    """For sets that only their headers tell. Without those, all rows are one."""
    cells, keys = draft.cells, named_keys(list(draft.cells.columns))
    return settled(draft, _sets(cells, keys) if keys else np.zeros(len(cells), int), None, known)


def _keys(cells: pd.DataFrame, flag: str) -> list[str] | None:
    guess = guess_sets(cells.replace("", None), [flag])
    return guess[1] if guess else None


def _sets(cells: pd.DataFrame, keys: list[str]) -> Ints:
    return numbers_of(cells[keys].replace("", None))


def _flagged(draft: Draft, name: str, known: Known) -> Draft | None:
    """With 1 and 0 for answers that name an option, once in its set or in each of its rows."""
    cells, head = draft.cells, draft.cells.head(_SAMPLE_ROWS)
    if not 1 < len({*head[name].unique()} - {"", "0", "0.0"}) <= _MOST_OPTIONS:
        return None
    answers = _folded(cells[name])
    for option, some in head.drop(columns=name).items():
        changes = known.is_answer(name) and (some != some.shift()).mean() > 0.9
        if not (changes or is_called(option, "option_column")) or some.nunique() > _MOST_OPTIONS:
            continue
        labels = _folded(cells[option])
        is_named = answers.isin({*labels.unique()} - {""}).to_numpy()
        is_none = ~is_named & _says_none(cells[name])
        is_given = is_named | is_none
        if answers[is_named].nunique() < 2 or (is_given | _is_nothing(cells[name])).mean() < 0.98:
            continue
        is_once = is_given.mean() <= 0.5
        marked = cells.assign(**{name: is_given if is_once else answers == labels})
        if (keys := _keys(marked if is_once else marked[is_named], name)) is None:
            continue
        by_set = answers.where(is_given).groupby(sets := _sets(cells, keys))
        if (by_set.nunique() > 1).mean() > 0.02:
            continue
        taken = by_set.transform("first")
        flags = pd.Series(np.where(taken == labels, "1", "0"), cells.index).where(taken.notna(), "")
        long = cells.assign(**{name: flags})
        note = f"{quoted(name)} names the chosen {quoted(option)}: it is read as 1 for that row."
        if is_none.any():
            long, sets = _with_none_added(long, sets, name, str(option), is_none)
            note += " Some chose none, so each set has a row for None."
        return settled(*answered(draft.changed(long, note), sets, name, known), name, known)
    return None


def _with_none_added(
    cells: pd.DataFrame, sets: Ints, chosen: str, option: str, is_none: Bools
) -> tuple[pd.DataFrame, Ints]:
    """A row after each set's last, under its number."""
    last = np.flatnonzero(~pd.Series(sets).duplicated(keep="last"))
    rows = cells.iloc[last].assign(**dict.fromkeys(_varying(cells, sets), "") | {option: NONE})
    flags = np.where(np.bincount(sets, is_none)[sets[last]], "1", "0")
    rows[chosen] = np.where(cells[chosen].iloc[last] == "", "", flags)
    both = pd.concat([cells.rename(index=str), rows.rename(index="{}a".format)])
    order = np.argsort([*range(len(cells)), *last], kind="stable")
    return both.iloc[order], np.concatenate([sets, sets[last]])[order]


def answered(draft: Draft, sets: Ints, chosen: str, known: Known) -> tuple[Draft, Ints]:
    """Without the sets in which ``chosen`` is empty."""
    cells, is_open = draft.cells, (draft.cells[chosen] == "").to_numpy()
    if known.is_later or is_open.all() or not is_open.any():
        return draft, sets
    first = cells.index[is_open][np.unique(sets[is_open], return_index=True)[1]]
    rows = [str(row).removesuffix("a") for row in first]
    note = f"Left out {counted(len(rows), 'task')} with no answer: {in_rows(rows)}."
    return draft.changed(cells[~is_open], note), sets[~is_open]


def settled(draft: Draft, sets: Ints, chosen: str | None, known: Known) -> Draft:
    """With None as rows of gaps, and without the options that were not on offer."""
    cells, offer = draft.cells, offer_column(draft.cells)
    is_off = says_no(cells[offer]) if offer else np.zeros(len(cells), dtype=bool)
    if (
        chosen
        and (is_off & ~says_no(cells[chosen]) & (cells[chosen] != "")).sum() > 0.02 * sets.max()
    ):
        offer, is_off = None, np.zeros(len(cells), dtype=bool)  # Such options do get chosen.
    names = [name for name in _varying(cells, sets) if name not in (chosen, offer)]
    draft = _with_none_blank(draft, sets, names, ~is_off)
    if offer is None:
        return draft
    if is_off.any() and not (known.is_later or is_off.all()):
        options = counted(int(is_off.sum()), "option")
        note = f"Left out {options} that {quoted(offer)} marks as not on offer."
        draft = draft.changed(draft.cells[~is_off], note)
    return draft.with_records([offer], "the mark of what was on offer")


def _with_none_blank(draft: Draft, sets: Ints, names: list[str], is_offered: Bools) -> Draft:
    """None is a row with nothing in any attribute, once in most sets. Dummies do not show it."""
    cells = draft.cells
    sample = cells[names].sample(min(len(cells), _SAMPLE_ROWS), random_state=0)
    if 2 * np.max(sum(_is_nothing(sample[name]) * 1 for name in names)) < len(names):
        return draft
    nothing = {name: _is_nothing(cells[name]) for name in names}
    names = [name for name in names if nothing[name].any() or not cells[name].is_unique]  # No ids.
    labels = [name for name in names if is_called(name, "option_column")]
    flags = [name for name in names if is_called(name, "none_option")]
    attributes = [nothing[name] for name in names if name not in labels + flags]
    tests = [is_offered, *attributes, *(~nothing[name] for name in flags)]
    tests += [nothing[name] | _each(cells[name], lambda x: bool(numbered(x))) for name in labels]
    counts = np.bincount(sets, rows := np.all(tests, axis=0))[np.unique(sets)]
    is_called_so = bool(flags) or any(_says_none(cells[name])[rows].all() for name in labels)
    stands_out = len(attributes) > 1 and any((one == rows)[is_offered].all() for one in attributes)
    if (
        not attributes
        or counts.max() > 1
        or counts.mean() < 0.5
        or not (is_called_so or stands_out)
    ):
        return draft
    worded = [n for n in labels if any(cells[n][rows]) and not bare_numbers(cells[n][~rows]).all()]
    texts = dict.fromkeys(names, "") | dict.fromkeys(worded[:1], NONE)
    if all((cells[name][rows] == text).all() for name, text in texts.items()):
        return draft
    blanked = cells.assign(**{name: cells[name].mask(rows, text) for name, text in texts.items()})
    note = f"The option None has no values, in {in_rows(cells.index[rows])}."
    return draft.changed(blanked, note).with_records(flags, "the mark of None")


def _varying(cells: pd.DataFrame, sets: Ints) -> list[str]:
    _, first, dense = np.unique(sets, return_index=True, return_inverse=True)
    codes = ((str(name), pd.factorize(column)[0]) for name, column in cells.items())
    return [name for name, code in codes if (code != code[first[dense]]).any()]


def _each(cells: pd.Series, test: Callable[[str], bool]) -> Bools:
    return cells.isin(list(filter(test, cells.unique()))).to_numpy()


def _says_none(cells: pd.Series) -> Bools:
    return _each(cells, lambda text: text[:1].isalpha() and is_called(text, "none_option"))


def _is_nothing(cells: pd.Series) -> Bools:
    is_zero = cells.str.fullmatch(r"\W?0+([.,]0+)?\W*").to_numpy(dtype=bool)
    return np.asarray(is_zero | maybe_missing(cells) | _says_none(cells))


def _folded(cells: pd.Series) -> pd.Series:
    return cells.map({text: folded(text).removesuffix(".0") for text in cells.unique()})
