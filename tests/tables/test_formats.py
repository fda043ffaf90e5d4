"""SPSS, Stata, Parquet, .ods and .xls files."""

import datetime
import gzip
import io
import struct
import zipfile

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pyreadstat
import pytest

from capacitas import InputError
from capacitas._util.errors import Ambiguity
from capacitas.study.labels.description import LabelDescription
from capacitas.tables.grid import ReadOptions
from capacitas.tables.reader import read_cells
from tests.helpers import FIXTURES

KINDS = ["sav", "dta", "parquet", "ods", "xls"]
NAN = np.nan


def loans(kind):
    return (FIXTURES / "readers" / f"loans.{kind}").read_bytes()


@pytest.fixture
def labelled(tmp_path, read):
    def table(kind, columns, **declared):
        write = pyreadstat.write_sav if kind == "sav" else pyreadstat.write_dta
        write(pd.DataFrame(columns), tmp_path / "file", **declared)
        return read((tmp_path / "file").read_bytes())

    return table


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("pack", [bytes, gzip.compress])
def test_each_format_reads_as_the_csv_does(read, kind, pack):
    table = read(pack(loans(kind)))
    frame = table.frame.reset_index(drop=True)
    pd.testing.assert_frame_equal(frame, read(loans("csv")).frame.reset_index(drop=True))
    assert (len(frame), frame["income"].sum(), (frame["outcome"] == "good").sum()) == (80, 5192, 58)
    assert table.warnings == []
    assert read_cells(loans(kind), ReadOptions()).iloc[0].tolist() == list(frame)


@pytest.mark.parametrize("kind", KINDS)
def test_a_file_that_is_cut_short_is_refused(read, kind):
    content = loans(kind)
    for end in (20, len(content) // 3, len(content) * 2 // 3, len(content) * 9 // 10, -30):
        with pytest.raises(InputError, match="damaged"):
            read(content[:end])


def of_shape(kind, rows, columns, path):
    """SPSS and Stata files only declare so many rows, as they are refused by their headers."""
    if kind == "ods":
        cells = cell(1, more=f'table:number-columns-repeated="{columns}"')
        return ods(A=row(cells, times=rows))
    names = [f"v{i}" for i in range(columns)]
    if kind == "parquet":
        pq.write_table(pa.table(dict.fromkeys(names, pa.nulls(rows, pa.int8()))), path)
        return path.read_bytes()
    write = pyreadstat.write_sav if kind == "sav" else pyreadstat.write_dta
    write(pd.DataFrame(1.0, [0], names), path)
    content = bytearray(path.read_bytes())
    struct.pack_into("<i", content, 80 if kind == "sav" else content.index(b"<N>") + 3, rows)
    return bytes(content)


# An .xls sheet cannot be as large as any limit.
@pytest.mark.parametrize("kind", ["sav", "dta", "parquet", "ods"])
@pytest.mark.parametrize(
    ("rows", "columns", "limit"),
    [
        (5_000_001, 1, "5,000,000 rows"),
        (2, 2_001, "2,000 columns"),
        (4_000_001, 25, "100,000,000 cells"),
    ],
)
def test_the_limits_hold(read, tmp_path, kind, rows, columns, limit):
    with pytest.raises(InputError, match=f"more than {limit}"):
        read(of_shape(kind, rows, columns, tmp_path / "file"))


@pytest.mark.parametrize("kind", ["sav", "dta"])
def test_labels_give_names_levels_and_their_order(labelled, kind):
    frame = labelled(
        kind,
        {"q1": [3, 1, 2, 8], "q2": [1, 2, 4, 5], "q3": [1.234, 2.5, 999, 0.1], "q4": [1, 2, 2, 1]},
        column_labels=["Métal", "Liking", "Income", None],
        variable_value_labels={
            "q1": {1: "zinc", 2: "iron", 3: "tin", 8: "Don't know"},
            "q2": {1: "Not at all", 5: "A lot"},
            "q3": {999: "No answer"},
            "q4": {1: "good", 2: "bad"},
        },
    ).frame
    assert list(frame) == ["Métal", "Liking", "Income", "q4"]
    assert frame["Métal"].dtype == pd.CategoricalDtype(["zinc", "iron", "tin"], ordered=True)
    assert frame["Métal"].cat.codes.tolist() == [2, 0, 1, -1]
    assert frame["Liking"].tolist() == [1, 2, 4, 5]
    np.testing.assert_array_equal(frame["Income"], [1.234, 2.5, NAN, 0.1])
    assert frame["q4"].cat.categories.tolist() == ["bad", "good"]


def test_a_scale_with_labelled_ends_is_numbers_in_a_single_row_too(labelled):
    ends = {"liking": {1: "Not at all", 7: "A lot"}, "owns": {1: "Yes", 5: "No"}}
    frame = labelled("sav", {"liking": [7], "owns": [5]}, variable_value_labels=ends).frame
    assert frame.iloc[0].tolist() == [7, "No"]


def test_spss_declares_missing_codes_and_nominal_variables(labelled):
    table = labelled(
        "sav",
        {"age": [30, 97, 99, -1], "area": [1, 2, 9, 1], "code": ["a", "zz", "b", "a"]},
        variable_value_labels={"area": {1: "North", 2: "East", 9: "Refused"}},
        missing_ranges={"age": [{"lo": 97, "hi": 99}, -1], "area": [9], "code": ["zz"]},
        variable_measure={"area": "nominal"},
    )
    assert table.frame.count().tolist() == [1, 3, 3]
    area = table.frame["area"].cat
    assert (area.categories.tolist(), area.ordered) == (["North", "East"], False)
    assert "In 'age', 97 to 99 and -1 is declared missing." in table.notes


def test_statas_lettered_gaps_are_missing(labelled):
    frame = labelled(
        "dta",
        {"size": pd.Series([1, "a", 2], dtype=object), "n": [1, 2, 3]},
        variable_value_labels={"size": {1: "flat", 2: "house", "a": "Refused"}},
        missing_user_values={"size": ["a"]},
    ).frame
    assert frame["size"].cat.categories.tolist() == ["flat", "house"]
    assert frame["size"].cat.codes.tolist() == [0, -1, 1]


@pytest.mark.parametrize("version", [114, 117, 118])
def test_stata_files_of_any_version_keep_short_floats_and_dates(read, version):
    file = io.BytesIO()
    frame = pd.DataFrame({"x": np.float32([0.1, 2.3]), "day": pd.to_datetime(["2024-03-01"] * 2)})
    frame.to_stata(file, version=version, write_index=False, convert_dates={"day": "td"})
    assert read(file.getvalue()).frame.to_dict("list") == {
        "x": [0.1, 2.3],
        "day": ["2024-03-01"] * 2,
    }


def test_a_survey_tools_spss_file_has_records_and_a_ranking(labelled):
    places = np.random.default_rng(0).random((30, 3)).argsort(axis=1) + 1
    table = labelled(
        "sav",
        {"Progress": np.arange(30) + 70, "ResponseId": [f"R_{i}" for i in range(30)]}
        | {"Q1": np.arange(30) % 7 + 20}
        | {f"Q2_{i + 1}": places[:, i] for i in range(3)},
        column_labels=["Progress", "Response ID", "age", *(f"Rank these - {x}" for x in "ABC")],
    )
    described = LabelDescription(table)
    np.testing.assert_array_equal(described.rankings.positions[list("ABC")], places)
    assert list(described.problem.features) == ["age"]


def test_parquet_keeps_its_types(read):
    frame = pd.DataFrame(
        {
            "metal": pd.Categorical(["tin", "zinc", None], ["zinc", "tin"], ordered=True),
            "size": [1.234, NAN, 2.345],
            "took": pd.to_timedelta(["5:30:00", None, "26:00:00"]),
            "day": pd.to_datetime(["2024-03-01 10:00"] * 3),
            "ticks": [["a", "b"], ["b"], None],
            "nested": [{"a": 1}] * 3,
            "ok": [True, False, True],
        },
        index=[7, 3, 9],
    )
    table = read(frame.to_parquet())
    found = table.frame
    assert list(found) == ["metal", "size", "took", "day", "ticks", "ok"]
    assert found["metal"].cat.codes.tolist() == [1, 0, -1]
    np.testing.assert_array_equal(found[["size", "took"]].T, [[1.234, NAN, 2.345], [5.5, NAN, 26]])
    assert found.iloc[0, 3:].tolist() == ["2024-03-01 10:00:00", "a; b", "true"]
    assert any("'nested'" in note for note in table.notes)
    assert (
        read(frame.assign(day=datetime.date(2024, 3, 1)).to_parquet()).frame.iloc[0, 3]
        == "2024-03-01"
    )


def ods(**sheets):
    file = io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(loans("ods"))) as old, zipfile.ZipFile(file, "w") as new:
        start = old.read("content.xml").decode().partition("<table:table ")[0]
        tables = "".join(
            f'<table:table table:name="{n}">{x}</table:table>' for n, x in sheets.items()
        )
        content = f"{start}{tables}</office:spreadsheet></office:body></office:document-content>"
        for name in old.namelist():
            new.writestr(name, content if name == "content.xml" else old.read(name))
    return file.getvalue()


def row(*cells, times=1):
    return (
        f'<table:table-row table:number-rows-repeated="{times}">{"".join(cells)}</table:table-row>'
    )


def cell(value, kind="float", more=""):
    key = {"string": "string-value", "time": "time-value"}.get(kind, "value")
    return f'<table:table-cell office:value-type="{kind}" office:{key}="{value}" {more}/>'


def test_an_ods_workbook_asks_for_its_sheet_and_reads_what_is_shown(read):
    table = (
        row(*(cell(name, "string") for name in ("lot", "share", "took")))
        + row(
            cell(7, more='table:number-rows-spanned="3"'),
            cell(0.07, "percentage"),
            cell("PT05H30M00S", "time"),
        )
        + row(
            "<table:covered-table-cell/>",
            cell(0.955, "percentage"),
            cell("PT26H15M00S", "time"),
            times=2,
        )
        + row('<table:table-cell table:number-columns-repeated="16384"/>', times=1_048_000)
    )
    content = ods(Cover=row(cell("Title", "string")), Q1=table, Q2=table)
    with pytest.raises(Ambiguity, match="sheet='Q1' or sheet='Q2'"):
        read(content)
    found = read(content, sheet="q2").frame.to_dict("list")
    assert found == {"lot": [7] * 3, "share": [7, 95.5, 95.5], "took": [5.5, 26.25, 26.25]}


def test_a_small_ods_file_of_very_many_repeated_cells_is_refused(read):
    with pytest.raises(InputError, match="more than 100,000,000 cells"):
        read(ods(A=row(cell(1, more='table:number-columns-repeated="1000"'), times=1_000_000)))


def test_an_spss_file_that_crashes_its_library_is_refused(read):
    rng, content = np.random.default_rng(8), bytearray(loans("sav"))
    for place in rng.integers(8, len(content) // 3, rng.integers(1, 12)):
        content[place] = rng.integers(256)
    with pytest.raises(InputError, match="SPSS file is damaged"):
        read(bytes(content))
