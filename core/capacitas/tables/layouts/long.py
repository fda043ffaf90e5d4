"""Which layout a table has, and the long table that it gives."""

from capacitas._util.errors import InputError
from capacitas._util.wording import listed, quoted
from capacitas.tables.grid import STACKS, ReadOptions
from capacitas.tables.layouts.blocks import Blocks, find_blocks
from capacitas.tables.layouts.judges import stack_judges
from capacitas.tables.layouts.stacking import Draft


def as_long(draft: Draft, options: ReadOptions) -> Draft:
    """The same draft, if it is an ordinary table."""
    if (stack := options.stack) not in (None, *STACKS):
        raise InputError(f"stack takes one of {listed(STACKS)}, not {quoted(stack)}.")
    if stack == "no":
        return draft
    grids = _grids(draft)
    if (long := stack_judges(draft, grids, is_forced=stack == "judges")) is None and stack:
        raise InputError(
            "No columns hold the marks of several judges. Name them as in 'Judge 1 Pitch', or "
            "read the file without stacking."
        )
    return long or draft


def stack_later_judges(draft: Draft) -> Draft | None:
    """For a model that lacks its columns otherwise."""
    return stack_judges(draft, _grids(draft), is_forced=True)


def _grids(draft: Draft) -> list[Blocks]:
    return find_blocks([name for name in draft.cells.columns if name not in draft.records])
