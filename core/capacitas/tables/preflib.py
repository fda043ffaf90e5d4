"""PrefLib's files (.soc, .soi, .toc, .toi, .cat), as a column a label."""

import re
from collections.abc import Iterator

from capacitas._util.errors import InputError, warn
from capacitas._util.wording import quoted
from capacitas.tables.grid import Grid, gather
from capacitas.tables.limits import check_shape
from capacitas.values.known_scales import known_steps

#: The column that says how many voters gave each ranking.
COUNT = "voters"
_NAME = re.compile(r"#\s*ALTERNATIVE NAME (\d{1,9}):(.*)")
_CATEGORY = re.compile(r"#\s*CATEGORY NAME \d+:(.*)")
_TOTAL = re.compile(r"#\s*NUMBER VOTERS:\s*(\d{1,15})")
_BALLOT = re.compile(r"(\d{1,15})\s*:([\d\s,{}]*)")


def is_preflib(text: str) -> bool:
    """Whether the text starts with PrefLib's header."""
    return text.lstrip().startswith("#") and bool(_NAME.search(text, 0, 100_000))


def read_preflib(text: str, notes: list[str]) -> Grid:
    """Lines of the form ``count: 1,{2,3},4``, best first, with ties in braces.

    With one or two categories, such as yes and no, a line is a set of approved labels.
    """
    lines = [line.strip() for line in text.splitlines()]
    names = {m[1]: m[2].strip() or m[1] for line in lines if (m := _NAME.match(line))}
    check_shape(len(lines), len(names) + 1)
    categories = [m[1].strip() for line in lines if (m := _CATEGORY.match(line))]
    ticks = _ticks(categories) if 1 <= len(categories) <= 2 else None

    def rows() -> Iterator[list[str]]:
        for number, line in enumerate(lines, 1):
            if not line or line.startswith("#"):
                yield []
                continue
            count, tiers = _ballot(line, number, list(names))
            if ticks is None:
                places: dict[str, int] = {}
                for tier in tiers:
                    places |= dict.fromkeys(tier, len(places) + 1)
                yield [count, *(str(places.get(name, "")) for name in names)]
            else:
                marks = {a: tick for tier, tick in zip(tiers, ticks, strict=False) for a in tier}
                unlisted = "0" if len(ticks) == 1 else ""
                yield [count, *(marks.get(name, unlisted) for name in names)]

    cells = gather(rows())
    counted, declared = sum(map(int, cells[0])), _TOTAL.search(text)
    if declared and int(declared[1]) != counted:
        warn(
            f"The header declares {declared[1]} voters, but the rows hold {counted}. Is it whole?",
            "voters_differ",
        )
    what, prefix = ("a ranking", "rank") if ticks is None else ("a set of approved labels", "label")
    notes.append(f"Read as PrefLib: each row is {what}, given by {quoted(COUNT)} people.")
    return Grid(cells, header=[COUNT, *(f"{prefix}_{name}" for name in names.values())])


def _ticks(categories: list[str]) -> str:
    """The first category is the approved one, unless their names say otherwise."""
    steps = known_steps(categories) or {}
    is_reversed = list(steps.values()) == [0, 1] and categories[0].isalpha()
    return "01" if is_reversed else "10"[: len(categories)]


def _ballot(line: str, number: int, alternatives: list[str]) -> tuple[str, list[list[str]]]:
    """The count, and the tiers."""
    match = _BALLOT.fullmatch(line)
    tiers = [
        re.findall(r"\d+", t) for t in re.findall(r"\{[^{}]*\}|\d+", match[2] if match else "")
    ]
    named = [alternative for tier in tiers for alternative in tier]
    whole = line.count("{") == line.count("}") and len({*named} & {*alternatives}) == len(named)
    if not (match and whole):
        raise InputError(
            f"Row {number} is not a count and an order of the declared alternatives: "
            f"{quoted(line)}. Correct it, or check that the file is whole."
        )
    return match[1], tiers
