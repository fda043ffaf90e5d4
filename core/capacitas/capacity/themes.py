"""Themes and agreed weights. Both name blocks of criteria, one level over the same capacity."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from typing import Literal, TypeAlias

import pandas as pd

from capacitas._util.errors import InputError
from capacitas._util.validation import check
from capacitas._util.wording import listed, quoted
from capacitas.values.names import as_text, find
from capacitas.values.ticks import item_name

#: Lists of criteria by name. No criterion is in two.
Blocks: TypeAlias = dict[str, list[str]]
Themes: TypeAlias = Mapping[str, Sequence[str]]
By: TypeAlias = Literal["criterion", "theme"]
#: The block of the criteria that agreed weights do not name.
THE_REST = "(all others)"
# What ends a name's prefix, the most telling first. A header of two rows is joined by the first.
_PREFIX_ENDS = " - ", ": ", "/", r"\.", "_", " "


def suggest_themes(columns: Iterable[str]) -> Blocks:
    """Themes from a header of two rows, or from names that start alike.

    Parameters
    ----------
    columns : iterable of str, or a DataFrame

    Returns
    -------
    dict from a theme to its criteria
        It is empty if the names suggest none.

    Examples
    --------
    >>> from capacitas import suggest_themes
    >>> suggest_themes(["cost_fuel", "cost_tax", "comfort"])
    {'cost': ['cost_fuel', 'cost_tax']}
    """
    names, themes = list(map(as_text, columns)), Blocks()
    for end in _PREFIX_ENDS:
        free = [name for name in names if not any(name in block for block in themes.values())]
        prefixes = {n: match[1] for n in free if (match := re.match(rf"(.{{2,}}?){end}.", n))}
        for prefix, count in Counter(prefixes.values()).items():
            if (count > 1 or end == _PREFIX_ENDS[0]) and count < len(names) and prefix not in names:
                themes.setdefault(prefix, []).extend(n for n in prefixes if prefixes[n] == prefix)
    return themes


def criteria_called(name: str, criteria: Sequence[str]) -> list[str]:
    """The criterion of this name; or for a column of lists, those of its items."""
    if (place := find(name, criteria)) is not None:
        return [criteria[place]]
    return [criterion for criterion in criteria if criterion.startswith(item_name(name, ""))]


def themes_among(themes: Themes | None, criteria: Sequence[str]) -> Blocks:
    """The themes that have any of these criteria, each with just those."""
    blocks = Blocks()
    for theme, members in (themes or {}).items():
        named = {one for name in members for one in criteria_called(name, criteria)}
        if named := named.difference(*blocks.values()):
            blocks[theme] = [name for name in criteria if name in named]
    return blocks


def blocks_by(by: By, themes: Blocks, criteria: Sequence[str]) -> Blocks:
    """Each criterion by itself; or the themes, and then each criterion that is in none."""
    check("by", by, By)
    if by == "criterion":
        return {name: [name] for name in criteria}
    if not themes:
        raise InputError("This model has no themes. Fit it with themes={'Cost': ['price', 'tax']}.")
    lone = [name for name in criteria if not any(name in block for block in themes.values())]
    return themes | {f"{name} (no theme)" if name in themes else name: [name] for name in lone}


def membership(blocks: Blocks, criteria: Sequence[str]) -> pd.DataFrame:
    """(criteria, blocks) of 1 and 0, so that a product with it sums by block."""
    columns = {label: [name in block for name in criteria] for label, block in blocks.items()}
    return pd.DataFrame(columns, list(criteria), dtype=float)


def block_called(name: str, themes: Blocks, criteria: Sequence[str]) -> tuple[str, list[str]]:
    """The theme or the criterion of this name, as the model spells it, and its criteria."""
    if name in criteria and themes.get(name, [name]) != [name]:
        raise InputError(f"{quoted(name)} is both a theme and a criterion. Rename the theme.")
    known = blocks_by("criterion", themes, criteria) | themes
    if (place := find(name, labels := list(known))) is None:
        raise InputError(
            f"{quoted(name)} is no criterion and no theme. Use one of {listed(labels, most=12)}."
        )
    return labels[place], known[labels[place]]


def agreed_shares(
    agreed: Mapping[str, float], themes: Blocks, criteria: Sequence[str]
) -> tuple[Blocks, pd.Series]:
    """Blocks of all the criteria, and their weights, which sum to 1.

    What the weights lack of 1 goes to `THE_REST`, if there is any. Otherwise they are scaled.
    """
    blocks, weights = Blocks(), dict[str, float]()
    for name, weight in agreed.items():
        label, members = block_called(name, themes, criteria)
        if other := next((key for key, block in blocks.items() if {*block} & {*members}), None):
            raise InputError(
                f"The weights of {quoted(other)} and {quoted(name)} overlap. Weigh a theme, or its "
                "criteria, but not both."
            )
        blocks[label], weights[label] = members, weight
    if rest := [name for name in criteria if not any(name in block for block in blocks.values())]:
        blocks[THE_REST], weights[THE_REST] = rest, max(round(1 - sum(weights.values()), 9), 0)
    if not (total := sum(weights.values())):
        raise InputError("Every agreed weight is 0. Give at least one that is more.")
    return blocks, pd.Series(weights) / total
