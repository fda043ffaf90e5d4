import gzip
import io

import numpy as np
import openpyxl
import pandas as pd
import pytest

from capacitas import DataWarning, InputError, read_table
from capacitas._util.errors import Ambiguity
from capacitas._util.files import MB
from capacitas.study.options.description import OptionDescription
from capacitas.values.numbers import read_numbers

NAN = np.nan


def column(read, cells, **options):
    text = "name;value\n" + "".join(f"row {chr(97 + i)};{cell}\n" for i, cell in enumerate(cells))
    return read(text, **options).frame["value"]


@pytest.mark.parametrize(
    ("cells", "numbers"),
    [
        (["1.234,5", "2.000", "−3,25"], [1234.5, 2000, -3.25]),
        (["1,234.5", "2,000", "(3.25)"], [1234.5, 2000, -3.25]),
        (["1,200", "980"], [1200, 980]),
        (["0,125", "1,234"], [0.125, 1.234]),
        (["12,34,567", "1 000", "1'000"], [1234567, 1000, 1000]),
        (["-$5", "$-6", "$7.50"], [-5, -6, 7.5]),
        (["12 kg", "3.5kg", "4"], [12, 3.5, 4]),
        (["1e-3", "+2", ".5", "inf"], [0.001, 2, 0.5, np.inf]),
        (["1", "NA", "None", "-", "don't know", "#DIV/0!", "0"], [1, NAN, NAN, NAN, NAN, NAN, 0]),
        (["１２．５", "3"], [12.5, 3]),
        (["1st", "1st", "1st", "2nd"], [1, 1, 1, 2]),
    ],
)
def test_numbers(read, cells, numbers):
    np.testing.assert_array_equal(column(read, cells), numbers)


def test_a_number_with_two_readings_is_asked_about(read):
    with pytest.raises(Ambiguity, match=r"'value', row 2.*1234 or 1\.234.*decimal="):
        column(read, ["1,234", "2,345"])
    assert column(read, ["1,234", "2,345"], decimal=".").tolist() == [1234, 2345]
    assert read("a;b\n1,234;0,5\n2,345;1,5\n").frame["a"].tolist() == [1.234, 2.345]
    assert read("a,b\n1.234,1\n2.345,2\n").frame["a"].tolist() == [1.234, 2.345]


@pytest.mark.parametrize(
    ("cells", "code"),
    [
        (["$5", "€6", "$7"], "mixed_units"),
        (["95%", "0.87", "70%"], "mixed_units"),
        (["1.5", "2,5", "3"], "decimal_mark"),
    ],
)
def test_mixed_units_and_marks_are_warned_of(read, cells, code):
    assert read("a;b\n" + "".join(f"{cell};1\n" for cell in cells)).warnings[0].code == code


def test_codes_that_are_kept_as_typed_are_not_said_to_be_missing(read):
    text = "zone,price\n" + "".join(f"{9000 + i % 4},{10 + i}\n" for i in range(40)) + "9021A,1O\n"
    table = read(text)
    assert [(w.code, w.column) for w in table.warnings] == [
        ("stray_text", "zone"),
        ("stray_text", "price"),
    ]
    assert table.as_categories(["zone"])["zone"].iloc[-1] == "9021A"
    assert table.warnings_with_categories(["zone"]) == table.warnings[1:]
    with pytest.warns(DataWarning) as caught:
        assert read_table(io.StringIO(text), text=["zone"])["zone"].iloc[-1] == "9021A"
    assert [one.message.args[0].column for one in caught] == ["price"]


@pytest.mark.parametrize(
    "levels",
    [
        ["None", "Low", "Very high"],
        ["Poor", "Fair", "Good", "Very good", "Excellent"],
        ["Strongly disagree", "Disagree", "Neither agree nor disagree", "Agree"],
        ["No", "Yes"],
        ["F", "C", "B-", "B+", "A", "A+"],
        ["D", "CCC", "B", "BB+", "BBB", "A", "AAA"],
        ["<5", "5-9", "10–14", "100+"],
        ["Under 18", "18 to 24", "65 or older"],
        ["2", "4", "more"],
        ["3 - Poor", "2 - Good", "1 - Excellent"],
        ["--", "-", "0", "+", "++"],
    ],
    ids=lambda levels: levels[-1],
)
def test_known_scales_are_ordered(read, levels):
    found = column(read, [*sorted(levels), ""] * 2)
    assert (found.cat.ordered, found.cat.categories.tolist()) == (True, levels)


def test_a_scale_survives_dont_know_synonyms_and_a_slip(read):
    table = read(
        "id,risk\n"
        + "".join(
            f"{i},{v}\n"
            for i, v in enumerate(
                ["low", "Low", "med", "medium", "high", "high", "Don’t know", "NA", "hgih"]
            )
        )
    )
    assert table.frame["risk"].cat.codes.tolist() == [0, 0, 1, 1, 2, 2, -1, -1, -1]
    assert table.warnings[0].code == "stray_text" and "'hgih'" in table.warnings[0]


def test_an_unknown_order_is_suggested_from_the_grades(read):
    table = read("metal,grade\n" + "zinc,2\ntin,1\niron,3\n" * 2)
    metal = OptionDescription(table).columns[0]
    assert (metal.levels, metal.order_suggested) == (("tin", "zinc", "iron"), True)


@pytest.mark.parametrize(
    ("text", "columns", "rows"),
    [
        ("1,5.5,low\n2,6.5,high\n", ["column 1", "column 2", "column 3"], 2),
        ("red,low\nblue,low\nred,high\n", ["column 1", "column 2"], 3),
        ("a,a,,b\n1,2,3,4\n", ["a", "a (2)", "column 3", "b"], 1),
        (",price\nx,1\ny,2\n", ["column 1", "price"], 2),
        ("Year,2024\nname,price,grade\nx,1,2\ny,2,3\n", ["name", "price", "grade"], 2),
        (
            "# note\nname,price,size\n,EUR,kg\nx,1,2\ny,2,3\nname,price,size\nz,3,4\n",
            ["name", "price", "size"],
            3,
        ),
        ('"a" "b"\n"x" 1 2\n"y" 3 4\n"z" 5 6\n'.replace(" ", ","), ["column 1", "a", "b"], 3),
        ("a  b\n1  2\n3  4\n", ["a", "b"], 2),
        ("name,a,b\nx,1,2\ny,3,5\nTotal,4,7\nAverage,2,3.5\n", ["name", "a", "b"], 2),
        ("name,a,b\nx,1,2\ny,3,5\n,4,7\n", ["name", "a", "b"], 2),
        ("name,a,b\nShell,1,2\nBP,3,5\nTotal,2,9\n", ["name", "a", "b"], 3),
        ("name,a,b,c\n,(kg),,\nx,1,2,3\ny,3,5,4\n```\n", ["name", "a", "b", "c"], 2),
        (
            "name,a,b\nx,1,2\ny,3,5\nSubtotal N,4,7\nv,2,2\nw,5,1\nSouth total,7,3\nTotal,11,10\n",
            ["name", "a", "b"],
            4,
        ),
        (
            "name,Cost,,Service,,grade\n,price,freight,speed,care,\nx,1,2,3,4,1\ny,3,5,4,2,2\n",
            ["name", "price", "freight", "speed", "care", "grade"],
            2,
        ),
        (
            "n,a,b\nx,1,2\nn,a,b\ny,3,5\nSubtotal,4,7\n# South\nv,2,2\nw,5,1\n",
            ["n", "a", "b"],
            4,
        ),
        ("a,b,c\n1st,2nd,3rd\n2,1,3\n3,2,1\n1,3,2\n", ["a", "b", "c"], 4),
        ("a,b,c\n$,-,\n1,2,x\n3,4,y\n", ["a", "b", "c"], 2),
        ("price\n5\n6\n", ["price"], 2),
    ],
)
def test_the_table_is_found_among_other_rows(read, text, columns, rows):
    frame = read(text).frame
    assert (frame.columns.tolist(), len(frame)) == (columns, rows)


def test_an_ordinal_among_plain_numbers_is_its_number(read):
    assert column(read, ["1", "3rd", "2", "4"]).tolist() == [1, 3, 2, 4]


def test_a_row_of_groups_above_the_header_is_told_of(read):
    table = read(",2023,,2024,\nname,price,days,price,days\nx,1,2,3,4\ny,3,5,4,2\n")
    assert list(table.frame)[1:3] == ["2023 - price", "2023 - days"]
    assert table.notes == ["Row 1 is the first row of the header."]


def test_a_long_column_reads_as_its_cells_do_in_short_ones():
    pieces = [
        *[
            "1",
            "12",
            "123",
            "0",
            "000",
            ".",
            ",",
            ".",
            ",",
            "'",
            "-",
            "+",
            "(",
            ")",
            "$",
            "%",
            "kg",
            "k",
            "e",
            "nd",
            "=",
            "inf",
            "−",
            "x",
        ],
        " ",
    ]
    rng = np.random.default_rng(0)
    texts = pd.Series(["".join(rng.choice(pieces, rng.integers(5))) for _ in range(3_000)])
    whole, parts = (
        read_numbers(texts),
        [read_numbers(texts[i : i + 500]) for i in range(0, 3_000, 500)],
    )
    for side in ("point", "comma", "units"):
        expected = np.concatenate([getattr(part, side) for part in parts])
        np.testing.assert_array_equal(getattr(whole, side), expected)
    assert whole.ambiguous.any() and whole.evidence == {".", ","}


def test_a_first_row_of_years_is_asked_about(read):
    with pytest.raises(Ambiguity, match="header_row"):
        read("2021,2022\n5,6\n7,8\n")
    assert read("2021,2022\n5,6\n7,8\n", header_row=1).frame["2022"].tolist() == [6, 8]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "empty"),
        ("a,b\n", "no rows"),
        ("a,b\nx,1\nSmith, Jo,2\ny,3\n", "more cells in row 3"),
        ('a,b\nx,1\n"y,2\nz,3\n', "opens in row 3"),
        ('{"a": [1, 2]}', "JSON"),
        (b"\x89PNG\r\n\x1a\n\x00\x00", "not a table"),
        (b"\xd0\xcf\x11\xe0", r"\.xls"),
        (b"PK\x03\x04junk", "damaged workbook"),
        (gzip.compress(b"a,b\n1,2\n", mtime=0)[:-6], "cut short"),
    ],
)
def test_what_cannot_be_read_is_explained(read, content, message):
    with pytest.raises(InputError, match=f"^file: .*{message}"):
        read(content)


@pytest.mark.parametrize(
    ("line", "times", "message"),
    [
        (b"x" * MB + b"\n", 1_000, "Unpacked.* 1,000 MB"),
        (b"1\n" * 1_000, 5_001, "more than 5,000,000 rows"),
        (b"1," * 2_000 + b"1\n", 2, "more than 2,000 columns"),
        (b"," * 1_999 + b"\n", 50_001, "more than 100,000,000 cells"),
    ],
    ids=["unpacked", "rows", "columns", "cells"],
)
def test_each_limit_is_stated(read, line, times, message):
    with pytest.raises(InputError, match=message):
        read(gzip.compress(line) * times)


def test_the_limit_of_a_file_is_stated(tmp_path):
    with (tmp_path / "large.csv").open("wb") as file:
        file.truncate(500 * MB + 1)
    with pytest.raises(InputError, match="limit of 500 MB"):
        read_table(tmp_path / "large.csv")


def test_a_workbook_asks_for_its_sheet_and_reads_what_is_shown(read):
    book, file = openpyxl.Workbook(), io.BytesIO()
    book.active.append(["A cover sheet"])
    for title in ("Q1", "Q2"):
        sheet = book.create_sheet(title)
        for row in (["share", "size", "text"], [0.07, 1.234, "1,5"], [0.955, 2.345, "2,5"]):
            sheet.append(row)
        sheet["A2"].number_format = sheet["A3"].number_format = "0%"
    book.save(file)
    with pytest.raises(Ambiguity, match="sheet='Q1' or sheet='Q2'"):
        read(file.getvalue())
    found = read_table(io.BytesIO(file.getvalue()), sheet="q2")
    assert found.to_dict("list") == {"share": [7, 95.5], "size": [1.234, 2.345], "text": [1.5, 2.5]}


def test_a_cell_merged_downwards_holds_for_each_row(read):
    book, file = openpyxl.Workbook(), io.BytesIO()
    for row in (["size", "risk"], [1, "low"], [2], [3, "high"]):
        book.active.append(row)
    book.active.merge_cells("B2:B3")
    book.save(file)
    assert read(file.getvalue()).frame["risk"].tolist() == ["low", "low", "high"]


def test_numbered_levels_are_suggested_in_their_numbers_order(read):
    table = read("tier,grade\n" + "Tier 10,1\nTier 2,4\nTier 1,3\n" * 2)
    assert OptionDescription(table).columns[0].levels == ("Tier 10", "Tier 2", "Tier 1")


def test_arff_keeps_its_declared_orders(read):
    frame = read(
        "% comment\n@RELATION r\n@attribute 'the size' {z,'a, b',m}\n@attribute n real\n"
        "@data\nm,1.234\n'a, b',?\n{1 7}\n"
    ).frame
    assert frame["the size"].cat.categories.tolist() == ["z", "a, b", "m"]
    assert frame["the size"].cat.codes.tolist() == [2, 1, 0]
    np.testing.assert_array_equal(frame["n"], [1.234, NAN, 7])
