"""Tables as people and programs save them: those in fixtures/tables, and more of each kind."""

import datetime
import gzip
import io
import tracemalloc
import zipfile

import numpy as np
import openpyxl
import pandas as pd
import pytest
import xlsxwriter

from capacitas import InputError
from capacitas.choquet.settings.params import Params
from capacitas.study.options.description import OptionDescription
from capacitas.tables import limits
from capacitas.tables.grid import ReadOptions
from capacitas.tables.reader import table_from_file
from tests.helpers import FIXTURES

NAN = np.nan


def fixture(name, **options):
    return table_from_file(FIXTURES / "tables" / name, ReadOptions(**options))


def one_column(read, cells, separator=";", **options):
    rows = "".join(f'row {i}{separator}"{cell}"\n' for i, cell in enumerate(cells))
    return read(f"name{separator}value\n{rows}", **options)


def workbook(rows, change=lambda sheet: None):
    book, file = openpyxl.Workbook(), io.BytesIO()
    for row in rows:
        book.active.append(row)
    change(book.active)
    book.save(file)
    return file.getvalue()


def with_sheet(cells):
    """A workbook with this XML as its rows."""
    file = io.BytesIO()
    with (
        zipfile.ZipFile(io.BytesIO(workbook([[1]]))) as old,
        zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as new,
    ):
        for name in old.namelist():
            sheet = f'<worksheet xmlns="http://schemas.openxmlformats.org/spreadsheetml/2006/main"><sheetData>{cells}</sheetData></worksheet>'
            new.writestr(name, sheet if "worksheets/" in name else old.read(name))
    return file.getvalue()


CLEAN = fixture("clean.csv").frame.reset_index(drop=True)


@pytest.mark.parametrize(
    ("name", "told"),
    [
        ("thousands_point.csv", "'Price', row 3, '2.050 €' was read as 2050"),
        ("thousands_other_column.csv", "decimal mark"),
        ("trailing_comments.arff", ""),
        ("instance_weights.arff", "Left out the weights"),
        ("tabs.arff", ""),
        ("hidden_rows.xlsx", "3 hidden rows, read like the others"),
        ("escapes.xlsx", ""),
        ("durations.xlsx", "the unit 'h'"),
        ("merged_header.xlsx", "Tender review"),
        ("strict.xlsx", ""),
    ],
)
def test_each_gives_the_clean_table(name, told):
    table = fixture(name)
    pd.testing.assert_frame_equal(table.frame[CLEAN.columns].reset_index(drop=True), CLEAN)
    assert told in " ".join(table.notes + table.warnings)


@pytest.mark.parametrize(
    ("cells", "numbers"),
    [
        (["940k", "2.05M", "800"], [940e3, 2.05e6, 800]),
        (["$1.2m", "$3bn", "-$40K"], [1.2e6, 3e9, -40e3]),
        (["1,5 Mio. €", "300 Tsd. €"], [1.5e6, 300e3]),
        (["2 million", "750 thousand"], [2e6, 750e3]),
        (["CHF 950.-", "12'000.–", "80.50", "7-"], [950, 12000, 80.5, -7]),
        (["950,- €", "1.200,--", "80,50"], [950, 1200, 80.5]),
        (["12 m", "3.5 m"], [12, 3.5]),
        (["12 ms", "30 ms"], [12, 30]),
        (["940", "2.050", "12.500"], [940, 2050, 12500]),
        (["120.125", "300", "250.375"], [120.125, 300, 250.375]),
        (["1.234", "2", "0"], [1.234, 2, 0]),
        (
            ["1,3", "1,7", "2,3", "2,7", "1", "2", "3", "1,3", "2,3"],
            [1.3, 1.7, 2.3, 2.7, 1, 2, 3, 1.3, 2.3],
        ),
        (
            ["1,5", "2,5", "3,5", "4,5", "1,5", "2,5", "3", "4"],
            [1.5, 2.5, 3.5, 4.5, 1.5, 2.5, 3, 4],
        ),
    ],
)
def test_magnitudes_and_marks(read, cells, numbers):
    assert one_column(read, cells, ",").frame["value"].tolist() == numbers


def test_a_doubtful_mark_is_warned_of_and_can_be_settled(read):
    assert fixture("suffixes.csv").frame["Price"].tolist() == (CLEAN["Price"] * 1000).tolist()
    doubted = one_column(read, ["2.050 €", "1.250 €"], ",")
    assert (doubted.warnings[0].code, doubted.frame["value"].iloc[0]) == ("decimal_mark", 2.05)
    assert fixture("thousands_point.csv", decimal=",").warnings == []
    assert fixture("thousands_point.csv", decimal=".").frame["Price"].iloc[1] == 2.05
    arff = read("@relation r\n@attribute a real\n@data\n940\n2.050\n")
    assert (arff.frame["a"].tolist(), arff.warnings) == ([940, 2.05], [])


@pytest.mark.parametrize(
    "levels",
    [
        ["< 6 months", "6-12 months", "1-2 years", "over 2 years"],
        ["1-3 days", "1-3 weeks", "1-3 months"],
        ["Less than 6 months", "6 months to 1 year", "1 to 3 years", "3+ years"],
        ["1 week", "2 weeks", "1 month", "1 year"],
        ["under 500 g", "500 g - 2 kg", "2 kg or more"],
        ["<$50k", "$50k-$500k", "$500k-$1M", "$1M+"],
        ["$0 - $24,999", "$25,000 - $49,999", "$50,000 or more"],
        ["None", "A little", "A lot"],
        ["None", "Some", "Quite a bit", "A great deal"],
        ["None", "1-2", "3 or more"],
        ["2", "4", "5more"],
        ["Nein", "Ja"],
    ],
    ids=lambda levels: levels[-1],
)
def test_levels_keep_their_true_order(read, levels):
    found = one_column(read, sorted(levels) * 2).frame["value"]
    assert (found.cat.categories.tolist(), found.hasnans) == (levels, False)


@pytest.mark.parametrize(
    "levels", [["1-3 shifts", "1-3 weeks"], ["1-5", "6-9 days", "2-3 weeks"], ["da", "ja", "no"]]
)
def test_levels_with_no_known_order_stay_apart(read, levels):
    found = one_column(read, levels * 2).frame["value"]
    assert (found.dtype, found.nunique()) == ("str", len(levels))


def test_spellings_of_a_category_are_one(read):
    frame = fixture("split_categories.csv").frame
    assert (frame["Town"].nunique(), frame["Depot"].nunique()) == (3, 4)
    cells = ["King’s Lynn", "King's Lynn", "King's Lynn", "York,", "York", "York"]
    assert set(one_column(read, cells).frame["value"]) == {"King's Lynn", "York"}


@pytest.mark.parametrize(
    "cells",
    [
        ["01234", "1234", "77"],
        ["1.1", "1.10", "2"],
        ["3356064425258417221", "3356064425258417222", "3356064425258417221"],
        ["12E3", "4100", "+7", "1e-5", "0.00001"],
        ["10", "11", "12", "13", "A14"],
        ["1,000", "2,500", "980"],
        ["a", "B", "NA", "-"],
    ],
)
def test_names_stay_as_typed(read, cells):
    assert one_column(read, cells).as_typed("value").tolist() == cells


@pytest.mark.parametrize("text", ["name,price\nCafé,£1\n", "a,b\nè,½\n", "Größe;Preis\nx;1 €\n"])
@pytest.mark.parametrize("encoding", ["cp1252", "utf-8", "utf-16", "utf-16-be", "utf-32"])
def test_the_encoding_is_found_and_stated(read, text, encoding):
    table = read(text.encode(encoding))
    pd.testing.assert_frame_equal(table.frame, read(text).frame)
    assert table.notes[0].startswith("Read the text as")


def test_another_code_page_can_be_named(read):
    assert "--encoding" in fixture("windows_1251.csv").notes[0]
    assert "Цена" in fixture("windows_1251.csv", encoding="cp1251").frame
    with pytest.raises(InputError, match=r"not Windows-1252.*--encoding"):
        fixture("windows_1250.csv")
    late = read(b"name,n\n" + b"plain,1\n" * 40_000 + "Zoë,2\n".encode())
    assert late.frame["name"].iloc[-1] == "Zoë"


@pytest.mark.parametrize(
    ("declared", "order"),
    [
        ("good, bad", "bad good"),
        ("yes,no", "no yes"),
        ("high medium low", "low medium high"),
        ("3,1,2", "1 2 3"),
    ],
)
def test_an_arff_class_is_ordered_by_its_meaning(read, declared, order):
    head = f"@relation r\n@attribute price {{high,low}}\n@attribute c {{{declared}}} % the class\n"
    frame = read(f"{head}@data\nlow,{order.split()[0]}\n").frame
    assert frame["c"].cat.categories.tolist() == order.split()
    assert frame["price"].cat.categories.tolist() == ["high", "low"]


def test_an_arff_class_of_unknown_words_is_warned_of(read):
    warning = read("@relation r\n@attribute c {gut,schlecht}\n@data\ngut\n").warnings[0]
    assert warning.code == "declared_order" and "gut < schlecht" in warning


def test_arff_rows_in_every_form(read):
    rows = [
        "'5% off',1%c",
        "two words, 2 ,{0.5}",
        '"it\'s" 3 {2} % c, d',
        "{0 'a}', 1 4}, {3}",
        "O'Neil,5 % it's",
    ]
    frame = read(
        "@relation r\r@attribute s string\r@attribute n real\r@data\r" + "\r".join(rows)
    ).frame
    assert frame.to_dict("list") == {
        "s": ["5% off", "two words", "it's", "a}", "O'Neil"],
        "n": [1, 2, 3, 4, 5],
    }


def test_cells_that_are_only_coloured_do_not_count(read):
    assert fixture("far_cell.xlsx").frame.shape == (6, 111)
    assert read(("a,b" + "," * 5000 + "\n") + ("1,2" + "," * 5000 + "\n") * 3).frame.shape == (3, 2)


def test_formulas_without_a_result_are_named(read):
    warning = fixture("formulas_uncached.xlsx").warnings[0]
    assert warning.code == "formulas_without_result" and "3 formulas" in warning
    for stored, values in (((0, 0), [NAN, NAN]), ((0, 7), [0, 7])):
        file = io.BytesIO()
        with xlsxwriter.Workbook(file) as book:
            sheet = book.add_worksheet()
            sheet.write_row(0, 0, ["name", "price"])
            for row, value in enumerate(stored, 1):
                sheet.write(row, 0, "ab"[row - 1])
                sheet.write_formula(row, 1, "=3+4", None, value)
        table = read(file.getvalue())
        np.testing.assert_array_equal(table.frame["price"], values)
        assert bool(table.warnings) == (not any(stored))


def test_a_workbooks_errors_are_counted(read):
    table = read(workbook([["name", "price"], ["a", "#DIV/0!"], ["b", 3], ["c", 4]]))
    np.testing.assert_array_equal(table.frame["price"], [NAN, 3, 4])
    assert table.notes == ["Read as missing: 1 error value, such as #N/A, in row 2."]


def test_a_sheet_that_starts_elsewhere_keeps_its_rows_and_formats(read):
    def change(sheet):
        for row in (4, 5):
            for column, code in zip("CDE", ("00000", "0.0%", "mm:ss"), strict=True):
                sheet[f"{column}{row}"].number_format = code
        sheet.column_dimensions["D"].hidden = True

    times = [datetime.time(0, 30), datetime.time(0, 45)]
    rows = [
        [],
        [],
        [None, None, "id", "share", "lap", "day"],
        [None, None, 12, 0.5, times[0], datetime.date(2024, 1, 2)],
        [None, None, 345, 0.25, times[1]],
    ]
    table = read(workbook(rows, change))
    assert table.as_typed("id").to_dict() == {4: "00012", 5: "00345"}
    assert table.frame[["share", "lap"]].to_numpy().tolist() == [[50, 0.5], [25, 0.75]]
    assert table.frame["day"][4] == "2024-01-02"
    assert "Hidden columns were read like the others: 'share'." in table.notes


@pytest.mark.parametrize(
    "head",
    [
        "name,2023,,2024,,grade\n,price,quality,price,quality,\n",
        "name,2023,2023,2024,2024,grade\n,price,quality,price,quality,\n",
        ",2023,,2024,,\nname,price,quality,price,quality,grade\n",
        "Tender review\n\n,2023,,2024,,\nname,price,quality,price,quality,grade\n",
    ],
)
def test_repeated_sub_headers_take_their_groups_name(read, head):
    frame = read(head + "x,5,6,7,8,1\ny,9,3,2,4,2\nz,1,4,6,2,3\n").frame
    grouped = [f"{year} - {item}" for year in (2023, 2024) for item in ("price", "quality")]
    assert (frame.columns.tolist(), len(frame)) == (["name", *grouped, "grade"], 3)


def test_years_under_merged_headers_are_no_row(read):
    frame = read("name,Price,,Quality,\n,2023,2024,2023,2024\nx,5,6,7,8\ny,9,3,2,4\n").frame
    assert frame.loc[3].to_dict() == {
        "name": "x",
        "Price - 2023": 5,
        "Price - 2024": 6,
        "Quality - 2023": 7,
        "Quality - 2024": 8,
    }


def test_a_verdict_is_the_likelier_grade():
    described = OptionDescription(fixture("status.csv"))
    assert [column.name for column in described.with_role("grade")] == ["Status"]
    described = OptionDescription(fixture("one_is_best.csv"))
    assert "1 may be the best grade" in " ".join(described.findings(Params.of()))
    cure = next(f.cure for f in described.findings(Params.of()) if "best grade" in f)
    cured = described.with_column("Grade", **cure.changes)
    assert "best grade" not in " ".join(cured.findings(Params.of()))


@pytest.mark.parametrize(
    ("content", "limit"),
    [
        (lambda: b"@relation r\n@attribute a real\n@data\n" + b"12345678\n" * 5_100_000, "rows"),
        (lambda: gzip.compress(b"1,2,3,4,5,6,7,8\r" * 5_100_000, 1), "rows"),
        (lambda: b"a,b\n" + b"12," * 15_000_000, "columns"),
        (lambda: with_sheet(f"<row>{'<c><v>1</v></c>' * 1_500_000}</row>"), "columns"),
        (
            lambda: with_sheet(
                '<row><c><v>1</v></c></row><row r="1000000"><c r="ALL1000000"><v>1</v></c></row>'
            ),
            "cells",
        ),
    ],
)
def test_a_file_past_a_limit_is_refused_before_it_is_held(tmp_path, content, limit):
    (path := tmp_path / "large").write_bytes(content())
    tracemalloc.start()
    try:
        with pytest.raises(InputError, match=f"more than [\\d,]+ {limit}"):
            table_from_file(path)
        assert tracemalloc.get_traced_memory()[1] < 2 * limits.MOST_LINE_BYTES
    finally:
        tracemalloc.stop()
