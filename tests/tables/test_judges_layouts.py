import io

import numpy as np
import pandas as pd
import pytest

from capacitas import read_table
from capacitas._util.errors import Ambiguity, InputError
from capacitas.tables.reader import table_from_file
from tests.helpers import ROOT

MARKS = ["Innovation", "Pitch", "Overall"]
NAMES = ["Aa", "Bb Cc", "Dd"]


def sheets(seed=0, entries=8, judges=3, marks=MARKS):
    rng = np.random.default_rng(seed)
    rows = [(f"Team {e + 1:02}", j) for e in range(entries) for j in range(judges)]
    long = pd.DataFrame(rows, columns=["Team", "Judge"])
    return long.assign(**{mark: rng.integers(1, 8, len(long)) for mark in marks})


def wide(long, header, labels=NAMES, *, by_mark=False):
    table = long.pivot(index="Team", columns="Judge")
    table = table if by_mark else table[sorted(table.columns, key=lambda column: column[1])]
    table.columns = [header.format(m=m, j=labels[j], n=j + 1) for m, j in table.columns]
    return table.reset_index()


def workbook(**frames):
    with pd.ExcelWriter(file := io.BytesIO()) as writer:
        for title, frame in frames.items():
            frame.to_excel(writer, sheet_name=title, index=False)
    return file.getvalue()


def codes(table):
    return [getattr(note, "code", None) for note in table.notes]


HEADERS = {
    "{j} {m}": ("Judge", NAMES[1]),
    "{m} ({j})": ("Judge", NAMES[1]),
    "{j} - {m}": ("Judge", NAMES[1]),
    "{m}_{j}": ("Judge", NAMES[1]),
    "J{n}_{m}": ("Judge", "J2"),
    "{m}_{n}": ("Judge", "Judge 2"),
    "Judge {n} {m}": ("Judge", "Judge 2"),
    "{m}.Reviewer{n}": ("Reviewer", "Reviewer2"),
    "Gutachter {n}: {m}": ("Gutachter", "Gutachter 2"),
}


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("header", HEADERS)
def test_a_random_long_table_comes_back_from_its_wide_form(read, header, seed):
    rng, (column, second) = np.random.default_rng(seed), HEADERS[header]
    marks = [*["Innovation", "Stage presence", "Fit to call"][: rng.integers(1, 4)], "Overall"]
    long = sheets(seed, rng.integers(3, 30), rng.integers(2, 4), marks)
    long = long.drop(long.index[2:][rng.random(len(long) - 2) < 0.15])
    table = read(wide(long, header, by_mark=seed == 1).to_csv(index=False, sep=",;\t"[seed]))
    assert list(table.frame) == ["Team", column, *marks]
    assert (
        table.frame[["Team", *marks]].to_numpy().tolist()
        == long[["Team", *marks]].to_numpy().tolist()
    )
    assert (table.frame[column] == second).tolist() == (long["Judge"] == 1).tolist()
    assert table.frame.index[1] == "2b" and "layout" in codes(table)


def test_merged_names_conflicts_and_summaries(read):
    table = read(
        "Team,Aa,,Bb,,Average,\n,Pitch,Overall,Pitch,Overall,Pitch,Overall\n"
        "T1,COI,COI,3,4,3,4\nT2,2,n/a,4,5,3,5\nT3,1,2,recused (knows them),-,1,2\nT4,5,6,x7,6,5,6\n"
    )
    assert list(table.frame.index) == ["3b", "4a", "4b", "5a", "6a", "6b"]
    assert table.frame["Overall"].isna().tolist() == [False, True, *[False] * 4]
    assert set(table.records) == {"Average - Pitch", "Average - Overall"}
    assert codes(table).count("layout") == 2
    assert [one.code for one in table.warnings] == ["stray_text"] and "6b" in table.warnings[0]


@pytest.mark.parametrize(
    "header",
    [
        "Reviewer 1,R1 score,R1 comments,Reviewer 2,R2 score,R2 comments",
        "Reviewer,score,comments,Reviewer,score,comments",
        "Reviewer 1 name,Reviewer 1 score,Reviewer 1 comments,Reviewer 2 name,Reviewer 2 score,Reviewer 2 comments",
    ],
)
def test_a_column_in_each_block_names_its_judge(read, header):
    frame = read(f"Proposal,{header}\n1,Aa,3,fine,Bb,4,\n2,Bb,2,,Cc,5,odd\n3,Cc,1,,,,\n").frame
    assert list(frame) == ["Proposal", "Reviewer", "score", "comments"]
    assert frame["Reviewer"].tolist() == ["Aa", "Bb", "Bb", "Cc", "Cc"]


@pytest.mark.parametrize(
    ("header", "cell", "is_plain"),
    [
        ("Judge A,Judge B", 4, True),
        ("Dr Aa,Prof. Bb", 4, True),
        ("Aa,Bb", "COI", True),
        ("Aa,Bb", 4, False),
    ],
)
def test_a_column_a_judge_must_be_plain_or_said(read, header, cell, is_plain):
    content = f"Team,{header},Mean\nT1,1,2,1.5\nT2,3,{cell},3.5\nT3,5,5,5\n"
    assert ("Judge" in read(content).frame) == is_plain
    assert list(read(content, stack="judges").frame) == ["Team", "Mean", "Judge", "Overall"]
    assert len(read(content, stack="no").frame) == 3


def test_a_worksheet_a_judge(read):
    long = sheets().astype(object)
    long.loc[1, MARKS] = "conflict"
    parts = {NAMES[j]: part.drop(columns="Judge") for j, part in long.groupby("Judge")}
    parts["Dd"] = parts["Dd"].rename(columns=str.lower).assign(Comments="fine")
    guide = pd.DataFrame({"Mark": [1, 7], "Means": ["poor", "best"]})
    content = workbook(Scale=guide, **parts, Summary=parts["Aa"])
    frame = read(content).frame
    assert list(frame) == ["Team", "Judge", *MARKS, "Comments"]
    assert frame["Judge"].value_counts().to_dict() == {"Aa": 8, "Bb Cc": 7, "Dd": 8}
    assert frame.loc["3b", MARKS].tolist() == long.loc[4, MARKS].tolist()
    assert len(read(content, sheet="Aa").frame) == 8
    with pytest.raises(Ambiguity):
        read(content, stack="no")


@pytest.mark.parametrize(
    ("titles", "column"),
    [
        ("2023 2024", "Period"),
        ("Jan Feb", "Period"),
        ("Sheet1 Sheet2", "Judge"),
        ("North South", "Judge"),
    ],
)
def test_other_worksheets_are_asked_about_and_can_be_stacked(read, titles, column):
    content = workbook(**dict.fromkeys(titles.split(), sheets(judges=1).drop(columns="Judge")))
    with pytest.raises(Ambiguity) as question:
        read(content)
    assert list(question.value.choices) == [*titles.split(), "all"]
    assert read_table(io.BytesIO(content), sheet="all")[column].nunique() == 2


@pytest.mark.parametrize(
    "header",
    [
        "Team,price_2022,price_2023,overall_2022,overall_2023",
        "Team,Q1_1,Q1_2,Q2_1,Q2_2",
        "Team,rank_a,rank_b,score_a,score_b",
        "Team,pitch_pre,pitch_post,overall_pre,overall_post",
        "Team,home goals,home shots,away goals,away shots",
        "Team,R1,R2,R3,R4",
        "Team,Judge 1,Judge 2,budget,decision",
        "Team,Judge,Reviewer confidence,Reviewer score,Overall",
        "respondent,tea_taste,tea_overall,cola_taste,cola_overall",
        "name,sepal length,sepal width,petal length,petal width",
        "Team,a_1,a_2,b_1,b_2",
    ],
)
def test_ordinary_grids_are_left_alone(read, header):
    rows = sheets(judges=1, marks="abcd").drop(columns="Judge").to_csv(index=False, header=False)
    assert list(read(f"{header}\n{rows}").frame) == header.split(",")


@pytest.mark.parametrize("path", sorted(ROOT.glob("sample_data/*.csv")), ids=lambda path: path.stem)
def test_the_samples_are_left_alone(path):
    assert "layout" not in codes(table_from_file(path))


def test_stacking_what_has_no_blocks_is_refused(read):
    for stack in ("judges", "other"):
        with pytest.raises(InputError, match="stack"):
            read("name,town\na,x\nb,y\n", stack=stack)
