"""Which units are the same, and how many of one make another."""

import re

from capacitas.values.vocabulary import UNITS, WORDS

_MEASURES = [sizes for kind, sizes in UNITS.items() if kind != "magnitude"]
_CURRENCIES = {name: names for names in WORDS["currencies"] for name in names.split("|")}


def unit_key(unit: str) -> str:
    """The same for every spelling of a unit."""
    word = unit.lower()
    return _CURRENCIES.get(word) or re.sub(r"(?<=[a-z]{2})s$|(?<=inch)es$", "", word)


def sizes_beside(unit: str) -> dict[str, float]:
    """By key, the size in this unit of each one that measures the same; none for a currency."""
    key = unit_key(unit)
    sizes = next((sizes for sizes in _MEASURES if key in sizes), {})
    return {other: size / sizes[key] for other, size in sizes.items()}


def unit_in_name(name: str) -> str | None:
    """The kg of ``weight (kg)``, or the EUR of ``price [EUR]``."""
    match = re.search(r"[(\[]([^()\[\]]+)[)\]]$", name)
    return match[1] if match and _kind(match[1]) else None


def unit_like(unit: str, name: str) -> str | None:
    """The last word of a name, if it measures what this unit does: the kg of ``weight_kg``."""
    *before, last = re.split(r"[\s_]+", name)
    return last if before and _kind(unit) and _kind(last) == _kind(unit) else None


def _kind(unit: str) -> str | None:
    is_money = unit.lower() in _CURRENCIES
    return "money" if is_money else next(iter(sizes_beside(unit)), None)
