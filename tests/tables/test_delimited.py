"""Delimited text reads the same at every size, and no row vanishes in silence."""

import csv
import io

import numpy as np
import pytest

from capacitas import InputError
from capacitas.tables.grid import ReadOptions
from capacitas.tables.reader import read_cells
from tests.helpers import FIXTURES

PIECES = ["a", "é", "1.5", " ", " ", '"', '""', ",", ";", "\t", "|", "\n", "\r\n", '5"', ', ""']
#: With the larger, a file is several of Arrow's blocks long.
SIZES = [3, 90_000]


def written(rows, **dialect):
    text = io.StringIO()
    csv.writer(text, **dialect).writerows(rows)
    return text.getvalue().encode()


def random_rows(rng, widths):
    def cell():
        return "".join(rng.choice(PIECES, rng.integers(7)))

    return [[f"row {i}", *(cell() for _ in range(width - 1))] for i, width in enumerate(widths)]


def assert_cells(found, rows):
    width = max(map(len, rows))
    expected = [[cell.strip() for cell in row] + [""] * (width - len(row)) for row in rows if row]
    assert found.to_numpy().tolist() == expected
    assert found.index.tolist() == [number for number, row in enumerate(rows, 1) if row]


@pytest.mark.parametrize("seed", range(8))
@pytest.mark.filterwarnings("ignore::capacitas.DataWarning")
def test_a_random_table_reads_back_and_its_separator_is_found(seed):
    rng = np.random.default_rng(seed)
    for _ in range(40):
        width, separator = rng.integers(3, 8), str(rng.choice(list(",;\t|")))
        rows = [list("abcdefg")[:width], *random_rows(rng, [width] * rng.integers(8, 30))]
        quoting = int(rng.choice([csv.QUOTE_ALL, csv.QUOTE_MINIMAL]))
        content = written(rows, delimiter=separator, quoting=quoting)
        assert_cells(read_cells(content, ReadOptions()), rows)


@pytest.mark.parametrize("separator", [",", ";", "\t", "§"])
@pytest.mark.filterwarnings("ignore::capacitas.DataWarning")
def test_rows_of_any_lengths_keep_their_cells_and_numbers(separator):
    rng = np.random.default_rng(ord(separator))
    for _ in range(30):
        rows = random_rows(rng, rng.integers(1, 6, rng.integers(1, 20)))
        rows.insert(rng.integers(len(rows)), [])
        content = written(rows, delimiter=separator, lineterminator=str(rng.choice(["\n", "\r\n"])))
        assert_cells(read_cells(content, ReadOptions(separator=separator, encoding="utf-8")), rows)


@pytest.mark.filterwarnings("ignore::capacitas.DataWarning")
def test_a_large_table_reads_as_its_parts_do():
    rng = np.random.default_rng(0)
    rows = [[*row, "x" * 400] for row in random_rows(rng, [5] * 97 + [2, 3, 7])] * 250
    content = written(rows)
    assert len(content) > 10_000_000
    assert_cells(read_cells(content, ReadOptions()), rows)


def filler(count, separator=","):
    return f"plain{separator}{'x' * 50}{separator}1\n" * count


@pytest.mark.parametrize("count", SIZES)
def test_a_quote_that_never_closes_is_refused_by_its_row(read, count):
    with pytest.raises(InputError, match="opens in row 4"):
        read(f'name,note,grade\na,5" pipe,1\nb,"two\nlines",2\nc,"open,2\n{filler(count)}')


@pytest.mark.parametrize("count", SIZES)
def test_a_stray_quote_never_takes_rows_in_silence(read, count):
    start = 'name\tnote\tgrade\na\t"Best buy\t1\n' + filler(count // 9, "\t")
    with pytest.raises(InputError, match="opens in row 2"):
        read(start + 'b\tthe "other" one\t2\n' + filler(count, "\t"))
    warning = read(start + 'b\t5"\t2\n' + filler(count, "\t")).warnings[0]
    assert warning.code == "rows_in_cell" and "in row 2 " in warning


@pytest.mark.parametrize("count", SIZES)
def test_long_cells_and_spaces_before_quotes(read, count):
    long = "word " * 28_000 + "end"
    table = read(f'name,note,grade\na,{long},1\nb, "",2\nc, "x, y" ,3\n{filler(count)}')
    assert table.frame["note"].fillna("").tolist()[:3] == [long, "", "x, y"]
    assert (len(table.frame), table.warnings) == (count + 3, [])


def test_empty_cells_up_to_a_spreadsheets_edge_are_no_columns(read):
    rows = ("a,b", "1,2", "3,4")
    assert read("".join(f"{row}{',' * 5_000}\n" for row in rows)).frame.shape == (2, 2)


@pytest.mark.parametrize(
    ("name", "shape"), [("comments_semicolon", (24, 5)), ("question_in_many_lines", (40, 12))]
)
def test_lines_inside_cells_do_not_count_for_the_separator(read, name, shape):
    table = read((FIXTURES / "readers" / f"{name}.csv").read_bytes())
    assert (table.frame.shape, table.warnings) == (shape, [])
