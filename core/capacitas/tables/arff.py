"""Weka's ARFF, with KEEL's and WEKA-LR's (.xarff) additions.

SciPy's reader takes no text or sparse rows, and liac-arff no weights or rankings.
"""

import re
from collections.abc import Iterator

import pandas as pd

from capacitas._util.errors import InputError
from capacitas._util.wording import in_rows
from capacitas.tables.grid import Grid, gather
from capacitas.tables.limits import check_shape

_LINE = re.compile(r"[^\r\n]*(?:\r*\n|\r)|[^\r\n]+")
_QUOTED = r"""'(?:[^'\\]|\\.)*+'|"(?:[^"\\]|\\.)*+\""""
_ATTRIBUTE = re.compile(rf"@attribute\s+({_QUOTED}|[^\s{{]+)\s*(.*)", re.IGNORECASE)
_BETWEEN_COMMAS = re.compile(rf"(?:^|,)\s*+({_QUOTED}(?=\s*+(?:,|$))|[^,]*)")
_BETWEEN_SPACES = re.compile(rf"{_QUOTED}|[^\s,]+")
# A % starts a comment, unless it is quoted or ends a number.
_BEFORE_COMMENT = re.compile(rf"(?:(?<!\w)(?:{_QUOTED})|\d%(?=\s*+(?:[,}}]|$))|[^%])*+")
_WEIGHT = re.compile(r"[,\s]\{\s*+[\d.eE+-]++\s*+\}$")


def is_arff(text: str) -> bool:
    """Whether the first line that is not a comment opens an ARFF file."""
    return bool(re.match(r"\s*+(?:%[^\r\n]*+\s*+)*+@(relation|attribute)\s", text, re.IGNORECASE))


def read_arff(text: str, notes: list[str]) -> Grid:
    """The cells, with each nominal attribute's levels in their declared order."""
    lines = enumerate((_without_comment(line[0]) for line in _LINE.finditer(text)), 1)
    attributes, start = [], 0
    for number, line in lines:
        if line.lower().startswith("@data"):
            start = number
            break
        if match := _ATTRIBUTE.match(line):
            attributes.append((_unquoted(match[1]), match[2]))
            check_shape(1, len(attributes))
    if not (start and attributes):
        raise InputError(
            "The ARFF file lacks its @attribute or @data lines. Check that it is whole."
        )
    check_shape(text.count("\n") - start, len(attributes))
    # Label-ranking files declare plain categories; elsewhere the order is the author's.
    ordered = not any(kind.lower().startswith("ranking") for _, kind in attributes)
    levels = {
        name: pd.CategoricalDtype(
            pd.Index(dict.fromkeys(_values(nominal[1])), dtype="str"), ordered
        )
        for name, kind in attributes
        if (nominal := re.match(r"\{(.+)\}", kind))
    }
    names, weighted = [name for name, _ in attributes], []
    defaults = [next(iter(levels[n].categories), "") if n in levels else "0" for n in names]

    def rows() -> Iterator[list[str]]:
        yield from [[]] * start
        for number, line in lines:
            if line.endswith("}") and (weight := _WEIGHT.search(line)):
                line = line[: weight.start()].rstrip(", \t")
                weighted.append(number)
            row = _sparse(line, defaults) if line.startswith("{") else _values(line, len(names))
            if line and len(row) != len(names):
                raise InputError(
                    f"Row {number} does not give one value for each of the {len(names)} "
                    "attributes. Correct it, or check that the file is whole."
                )
            yield row

    cells = gather(rows())
    if weighted:
        notes.append(
            f"Left out the weights in braces in {in_rows(weighted)}: every row counts once. To use "
            "them, give them an attribute of their own and mark it as the weight."
        )
    return Grid(cells, header=names, levels=levels)


def _without_comment(line: str) -> str:
    return (match[0] if "%" in line and (match := _BEFORE_COMMENT.match(line)) else line).strip()


def _values(line: str, count: int | None = None) -> list[str]:
    """Weka splits at spaces too, but other writers leave them unquoted between commas."""
    values = _BETWEEN_COMMAS.findall(line) if line else []
    if len(values) < (count or 2):
        values = _BETWEEN_SPACES.findall(line)
    return [_unquoted(value.strip()) for value in values]


def _sparse(line: str, defaults: list[str]) -> list[str]:
    """A row of the form ``{1 x, 3 y}``; empty if it is malformed."""
    row = defaults.copy()
    for position, value in re.findall(rf"(\d{{1,9}})\s++({_QUOTED}|[^,}}]*)", line):
        if int(position) >= len(row):
            return []
        row[int(position)] = _unquoted(value.strip())
    return row if line.endswith("}") else []


def _unquoted(value: str) -> str:
    if re.fullmatch(_QUOTED, value):
        return re.sub(r"\\(.)", lambda m: " " if m[1] in "nrt" else m[1], value[1:-1]).strip()
    return value
