"""Which layout a table has, and the long table that it gives."""

from capacitas._util.errors import InputError
from capacitas._util.wording import listed, quoted
from capacitas.tables.grid import STACKS, ReadOptions
from capacitas.tables.layouts.blocks import Blocks, find_blocks
from capacitas.tables.layouts.conjoint import stack_conjoint
from capacitas.tables.layouts.judges import stack_judges
from capacitas.tables.layouts.option_rows import Known, with_choices, without_choices
from capacitas.tables.layouts.stacking import Draft
from capacitas.tables.layouts.task_rows import stack_tasks


def as_long(draft: Draft, options: ReadOptions) -> Draft:
    """The same draft, if it is an ordinary table."""
    if (stack := options.stack) not in (None, *STACKS):
        raise InputError(f"stack takes one of {listed(STACKS)}, not {quoted(stack)}.")
    if stack == "no":
        return draft
    grids, long = _grids(draft), None
    if stack != "judges":
        last = draft.cells.columns[-1] if stack else None
        long = as_choices(draft, Known(bool(stack), last, options.option_order), grids)
    if (
        long is None
        and (long := stack_judges(draft, grids, is_forced=bool(stack))) is None
        and stack
    ):
        raise InputError(
            "No columns hold the marks of several judges. Name them as in 'Judge 1 Pitch', or "
            "read the file without stacking."
        )
    return long or draft


def as_choices(draft: Draft, known: Known, grids: list[Blocks] | None = None) -> Draft | None:
    """With a row an option, and 1 for the chosen. None if the table holds no choices."""
    return (
        stack_conjoint(draft, known)
        or with_choices(draft, known)
        or stack_tasks(draft, _grids(draft) if grids is None else grids, known)
        or (without_choices(draft, known) if known.is_of_choices else None)
    )


def as_judges(draft: Draft) -> Draft | None:
    """With a row for each judge and entry, if any columns can be read so."""
    return stack_judges(draft, _grids(draft), is_forced=True)


def _grids(draft: Draft) -> list[Blocks]:
    return find_blocks([name for name in draft.cells.columns if name not in draft.records])
