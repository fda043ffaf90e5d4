"""Every file in the data folder beside a plain reading of it; and time and memory by file size."""

import gzip
import io
import subprocess
import sys
import tempfile
from contextlib import redirect_stderr, redirect_stdout
from functools import partial
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZipFile

import numpy as np
import pandas as pd
import xlsxwriter

from benchmarks.measure import Check, arguments, peak_megabytes, report, seconds, simulated_options
from capacitas import InputError, read_table
from capacitas.cli.main import run
from capacitas.tables.grid import ReadOptions
from capacitas.tables.rankings.questions import find_questions, is_about_labels
from capacitas.tables.reader import table_from_file

_PREFLIB = (".soc", ".soi", ".toc", ".toi")


def plain_reading(path: Path) -> pd.DataFrame:
    """What pandas makes of a clean file, once told its form. Of PrefLib, only the counts."""
    if path.suffix in _PREFLIB:
        return pd.read_csv(path, sep=":", comment="#", header=None, usecols=[0])
    if path.suffix.endswith("arff"):
        lines = path.read_text().lower().splitlines()
        start = next(i for i, line in enumerate(lines) if line.startswith("@data")) + 1
        return pd.read_csv(
            path, skiprows=start, header=None, comment="%", quotechar="'", na_values="?"
        )
    header = None if path.suffix == ".data" else 0
    return pd.read_csv(path, header=header, na_values=["?", "", "NA"], keep_default_na=False)


def agrees(path: Path) -> bool:
    """Whether rows, column types and values are the same, and rankings are found where they are."""
    table = table_from_file(path, ReadOptions(stack="no"))
    ours, plain = table.frame, plain_reading(path)
    ranked = path.parent.name in ("label_ranking", "multilabel") or path.suffix in (
        *_PREFLIB,
        ".xarff",
    )
    found = [question for question in find_questions(table) if is_about_labels(question, table)]
    if len(ours) != len(plain) or len(found) != ranked:
        return False
    if ours.shape[1] != plain.shape[1] and path.suffix not in _PREFLIB:
        return False
    for (_, own), (_, theirs) in zip(ours.items(), plain.items(), strict=False):
        if own.dtype.kind in "if":
            if theirs.astype(str).str.fullmatch(r"\d+(st|nd|rd|th)").all():
                theirs = theirs.str[:-2].astype(int)
            same = theirs.dtype.kind in "if" and np.array_equal(own, theirs, equal_nan=True)
        else:  # Only ARFF declares numbers to be levels.
            same = theirs.dtype.kind not in "if" or path.suffix.endswith("arff")
            same &= (
                own.dropna().astype(str).tolist()
                == theirs.dropna().astype(str).str.strip().tolist()
            )
        if not same:
            return False
    return True


def refuse(path: Path) -> None:
    """Read a file that is beyond a limit."""
    try:
        read_table(path)
    except InputError:
        return
    raise AssertionError(f"{path} was not refused.")


def scaling(folder: Path) -> list[Check]:
    """Rows of a name, ten numbers and a grade in words; and a small file that unpacks to 2 GB."""
    costs = {}
    for rows in (100_000, 1_000_000):
        X, grades = simulated_options(rows, 10)
        words = np.array(["very poor", "poor", "fair", "good", "excellent"])[grades]
        table = pd.DataFrame(X.round(6)).add_prefix("c").assign(grade=words)
        path = folder / f"{rows}.csv"
        table.set_axis("option " + table.index.astype(str)).to_csv(path, index_label="name")
        costs[rows] = seconds(partial(read_table, path), 3), peak_megabytes(read_table, path)
        print(
            f"{rows:,} rows, {path.stat().st_size / 1e6:.0f} MB: {costs[rows][0]:.1f} s, "
            f"{costs[rows][1]:.0f} MB"
        )
    peer = seconds(partial(pd.read_csv, path), 3), peak_megabytes(pd.read_csv, path)
    slower, larger = np.divide(costs[1_000_000], peer)
    time, memory = np.divide(costs[1_000_000], costs[100_000])
    bomb = folder / "large.csv.gz"
    bomb.write_bytes(gzip.compress(b"1,2\n" * 2_500_000) * 200)
    spent, peak = seconds(lambda: refuse(bomb)), peak_megabytes(refuse, bomb)
    return [
        (f"Time over pandas' {peer[0]:.2f} s", f"{slower:.1f} times", "≤ 3", slower <= 3),
        (f"Memory over pandas' {peer[1]:.0f} MB", f"{larger:.1f} times", "≤ 2", larger <= 2),
        ("Time for ten times the rows", f"{time:.1f} times", "≤ 13", time <= 13),
        ("Memory for ten times the rows", f"{memory:.1f} times", "≤ 10", memory <= 10),
        (
            "Refusing 2 GB in a gzip file",
            f"{spent:.1f} s, {peak:.0f} MB",
            "less memory than 100,000 rows",
            peak < costs[100_000][1],
        ),
    ]


def _inspect(path: Path) -> None:
    with redirect_stdout(io.StringIO()), redirect_stderr(io.StringIO()):
        run(["inspect", str(path)])


def _command_seconds(path: Path) -> float:
    command = [sys.executable, "-m", "capacitas", "inspect", str(path)]
    return min(seconds(partial(subprocess.run, command, capture_output=True)) for _ in range(3))


def _write_workbook(path: Path, *, merged: bool) -> None:
    with xlsxwriter.Workbook(path) as book:
        sheet = book.add_worksheet()
        sheet.write_row(0, 0, ["lot", "price", "delay", "grade"])
        for row in range(1, 20_001):
            sheet.write_row(row, 0, [(row - 1) // 2 % 7, row % 97, row % 31, row % 3])
            if merged and row % 2 == 0:
                sheet.merge_range(row - 1, 0, row, 0, (row - 1) // 2 % 7)


def awkward(folder: Path) -> list[Check]:
    """``capacitas inspect`` on files past a limit, and on awkward ones, beside a small table."""
    random, small = np.random.default_rng(0), folder / "small.csv"
    pd.DataFrame(random.integers(0, 100, (24, 5))).add_prefix("c").to_csv(small, index=False)
    pd.DataFrame(random.integers(0, 100, (50, 1_000))).add_prefix("c").to_csv(
        folder / "wide.csv", index=False
    )
    (folder / "rows.arff").write_bytes(
        b"@relation r\n@attribute a real\n@data\n" + b"12,34,1\n" * 10**7
    )
    (folder / "row.csv").write_bytes(b"12," * 15_000_000)
    (folder / "cells.csv").write_bytes((b"1," * 59 + b"1\n") * 3_000_000)
    for name in ("plain", "merged"):
        _write_workbook(folder / f"{name}.xlsx", merged=name == "merged")
    with (
        ZipFile(folder / "plain.xlsx") as old,
        ZipFile(folder / "row.xlsx", "w", ZIP_DEFLATED) as new,
    ):
        cells = "<c><v>1</v></c>" * 1_500_000
        row = f"<worksheet><sheetData><row>{cells}</row></sheetData></worksheet>"
        for name in old.namelist():
            new.writestr(name, row if name.endswith("sheet1.xml") else old.read(name))
    base, checks = peak_megabytes(_inspect, small), list[Check]()
    for name in ("rows.arff", "row.csv", "cells.csv", "row.xlsx"):
        refuse(folder / name)
        more = peak_megabytes(_inspect, folder / name) - base
        checks.append(
            (f"Refusing {name}, beyond a small table", f"{more:.0f} MB", "≤ 250", more <= 250)
        )
    for name, peer, most in (("wide.csv", "small.csv", 3), ("merged.xlsx", "plain.xlsx", 2)):
        ratio = _command_seconds(folder / name) / _command_seconds(folder / peer)
        checks.append((f"{name} over {peer}", f"{ratio:.1f} times", f"≤ {most}", ratio <= most))
    return checks


def main() -> None:
    folder = arguments(__doc__).parse_args().data
    files = sorted(path for path in folder.glob("*/*") if path.is_file())
    wrong = [path.name for path in files if not agrees(path)]
    measured = f"{len(files) - len(wrong)} of {len(files)} {' '.join(wrong)}".strip()
    with tempfile.TemporaryDirectory() as scratch:
        report(
            [
                ("Files read rightly", measured, "all", not wrong),
                *scaling(Path(scratch)),
                *awkward(Path(scratch)),
            ]
        )


if __name__ == "__main__":
    main()
