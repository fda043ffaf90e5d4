"""Seeded properties: any dialect reads back equal, and no bytes give a traceback."""

import csv
import gzip
import io
import re
import zipfile
from contextlib import suppress
from itertools import product
from typing import get_args

import numpy as np
import openpyxl
import pandas as pd
import pytest

from capacitas import InputError, read_table
from capacitas.choquet.settings.params import Params
from capacitas.study.labels.description import LabelDescription
from capacitas.study.options.description import OptionDescription
from capacitas.tables.plain_numbers import PLAIN, plain_numbers, reprinted
from capacitas.tables.rankings.answers import RankingChoices
from capacitas.tables.rankings.question import Layout
from tests.helpers import FIXTURES, INPUTS

NAMES = ["Müller", "Öko, Ltd", 'The "Best"', "a;b", "Nord Süd", "Écho", "two\nlines", "O'Neil"]
LEVELS = ["low", "medium", "high"]


def a_table(rng):
    rows = int(rng.integers(6, 25))
    table = pd.DataFrame(
        {
            "name": [f"{rng.choice(NAMES)} {chr(65 + i)}" for i in range(rows)],
            "price": rng.integers(-90_000, 9_000_000, rows) / 100,
            "share": rng.integers(0, 100, rows),
            "service": pd.Categorical(
                [*LEVELS, *rng.choice(LEVELS, rows - 3)], LEVELS, ordered=True
            ),
            "grade": rng.integers(1, 5, rows),
        }
    )
    table.loc[rng.integers(rows), "price"] = np.nan
    return table


def in_some_dialect(table, rng):
    def pick(*options):
        return options[rng.integers(len(options))]

    encoding = pick("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "cp1252")
    decimal, group = pick((".", ""), (".", ","), (",", ""), (",", "."), (",", "\u00a0"), (".", "'"))
    money, share, pad = pick("{}", "{} €", "${}"), pick("{}", "{}%", "{} %"), pick("{}", " {} ")
    minus, missing = (
        "-" if encoding == "cp1252" else pick("-", "−"),
        pick("", "NA", "n/a", "?", "#N/A"),
    )

    def price(value):
        digits = f"{value:,.2f}".translate({ord(","): group, ord("."): decimal, ord("-"): minus})
        return missing if np.isnan(value) else money.format(digits)

    rows = [
        [
            pad.format(name),
            price(value),
            share.format(percent),
            pick(str, str.title)(level) if i > 2 else level,
            grade,
        ]
        for i, (name, value, percent, level, grade) in enumerate(table.itertuples(index=False))
    ]
    rows.insert(int(rng.integers(len(rows))), pick([], [""] * 5))
    rows += pick(
        [], [["Total", price(table["price"].sum()), "", "", ""]], [[], ["Source: our own"]]
    )
    rows = pick([], [["direction", "min", "max", "max", ""], ["weight", 5, 3, 2, ""]]) + rows
    rows = [
        *pick([], [["Supplier review"], []], [["Review", "", "", "", ""]]),
        list(map(pad.format, table)),
        *rows,
    ]
    rows = pick(rows, [["", *row, ""] if row else row for row in rows])

    if pick(True, False, False, False):
        book, buffer = openpyxl.Workbook(), io.BytesIO()
        for row in rows:
            book.active.append(row)
        book.save(buffer)
        return buffer.getvalue()
    text, separator, end = io.StringIO(), pick(*",;\t|"), pick("\n", "\r\n", "\r")
    text.write(pick("", f"sep={separator}{end}"))
    csv.writer(
        text,
        delimiter=separator,
        lineterminator=end,
        quoting=pick(csv.QUOTE_ALL, csv.QUOTE_NONNUMERIC if end == "\r" else csv.QUOTE_MINIMAL),
    ).writerows(rows)
    return pick(bytes, gzip.compress)(text.getvalue().encode(encoding))


@pytest.mark.parametrize("seed", range(36))
def test_a_table_in_any_dialect_reads_back_equal(read, seed):
    rng = np.random.default_rng(seed)
    table = a_table(rng)
    found = read(in_some_dialect(table, rng))
    pd.testing.assert_frame_equal(found.frame.reset_index(drop=True), table)
    assert found.warnings == []


ARFF = (
    b"@relation r\n@attribute a numeric\n@attribute 'b c' {low,high}\n@data\n1,low\n{0 2, 1 high}\n"
)
PREFLIB = b"# ALTERNATIVE NAME 1: a\n# ALTERNATIVE NAME 2: b\n# ALTERNATIVE NAME 3: c\n3: 1,{2,3}\n2: 3,1\n"


@pytest.mark.parametrize("seed", range(12))
def test_truncated_or_arbitrary_bytes_give_a_table_or_our_own_error(read, seed):
    rng = np.random.default_rng(seed)
    files = [
        in_some_dialect(a_table(rng), rng),
        ARFF,
        PREFLIB,
        *(p.read_bytes() for p in sorted(INPUTS.iterdir())),
    ]
    outcomes = set()
    for _ in range(20):
        content = bytearray(files[rng.choice([0, 1, 2, *rng.integers(len(files), size=4)])])
        for place in rng.integers(len(content), size=rng.integers(6)):
            content[place] = rng.choice(list(b',;"\n 1>-\xff'))
        damaged = [content, content[: rng.integers(len(content))], rng.bytes(40)][
            rng.choice([0, 0, 1, 1, 2])
        ]
        try:
            table = read(bytes(damaged))
        except InputError as error:
            outcomes.add(str(error).split(":")[0])
            continue
        outcomes.add("table")
        with suppress(InputError):
            OptionDescription(table).findings(Params.of())
        with suppress(InputError):
            LabelDescription(table).check()
    assert outcomes == {"file", "table"}


PIECES = [
    *"\"'{}%,;|\t\r\n =>-()[]#",
    "0",
    "99",
    "1e999",
    "1,2",
    "²",
    "None",
    "2-3",
    "Best",
    "Q1",
    "<",
    "1 2",
]


def damaged(content, rng):
    """With pieces of syntax put in, and stretches or whole lines taken out."""
    for _ in range(rng.integers(1, 8)):
        start = rng.integers(len(content) + 1) // rng.choice([1, 1, 8])
        piece = str(rng.choice(PIECES)).encode()
        content = content[:start] + piece + content[start + rng.choice([0, 1, 1, 3, 40]) :]
    return b"\n".join(content.split(b"\n")[: rng.choice([2, 3, 4, 6, 12, 40, 40, 40])])


def damaged_inside(content, rng):
    file = io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(content)) as old, zipfile.ZipFile(file, "w") as new:
        target = rng.choice(["sheet1", "sheet1", "sheet1", "workbook", "styles", "shared"])
        for name in old.namelist():
            part = old.read(name)
            if target in name:
                values = list(re.finditer(rb'(?<==")[^"]*|(?<=<v>)[^<]*', part))
                for match in sorted(
                    rng.permutation(np.array(values))[:3], key=lambda m: -m.start()
                ):
                    other = rng.choice(
                        ["", "-1", "0", "A0", "ZZZZ9", "XFD7", "e", "d", "1e400", "B3:A1", "9" * 12]
                    )
                    part = part[: match.start()] + other.encode() + part[match.end() :]
            new.writestr(name, part)
    return file.getvalue()


@pytest.mark.parametrize("seed", range(8))
@pytest.mark.filterwarnings("error")
def test_damaged_exports_give_rankings_or_our_own_error(read, seed):
    rng = np.random.default_rng(seed)
    files = sorted([*(FIXTURES / "tables").iterdir(), *(FIXTURES / "surveys").iterdir()])
    tables = 0
    for path in rng.choice(files, 15):
        damage = damaged_inside if path.suffix == ".xlsx" else damaged
        with suppress(InputError):
            table = read(damage(path.read_bytes(), rng))
            tables += 1
            columns = tuple(table.frame.columns[-rng.integers(1, 5) :])
            layout = rng.choice([None, *get_args(Layout)])
            for said in ({}, {"ranking": columns, "layout": layout}):
                with suppress(InputError):
                    LabelDescription(table, RankingChoices(unranked="lower", **said)).check()
    assert tables


def test_the_quick_way_for_numbers_takes_just_the_plain_ones():
    for cell in map("".join, (p for n in range(5) for p in product("-.01/", repeat=n))):
        found = plain_numbers(pd.Series(["7", cell, "2.5"], dtype="str"), set())
        assert (found is not None) == bool(re.fullmatch(f"({PLAIN})?", cell)), cell


@pytest.mark.parametrize("cell", ["5.6e-05", "-1e-12", "1e5", "1e-3", "e", "1e-05e", "--1e-05"])
def test_tiny_numbers_as_python_writes_them_take_the_quick_way(cell):
    cells = pd.Series(["7", cell, "", "2.5"], dtype="str")
    values = plain_numbers(cells, set())
    assert (values is not None) == (cell in ("5.6e-05", "-1e-12"))
    if values is not None:
        np.testing.assert_array_equal(values, [7, float(cell), np.nan, 2.5])
        assert reprinted(cells, values).dropna().tolist() == [cell]


def test_a_long_column_of_names_keeps_its_gaps():
    names = (
        pd.Series(np.arange(60_000)).astype("str").radd("firm ").mask(lambda s: s.index == 7, "n/a")
    )
    table = read_table(io.StringIO(names.to_frame("name").assign(price=1.5).to_csv(index=False)))
    assert table["name"].isna().to_numpy().nonzero()[0].tolist() == [7]
    assert "'n/a' means missing (1 cell)" in table.attrs["notes"][0]
