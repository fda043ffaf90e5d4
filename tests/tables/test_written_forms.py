"""Month dates, marks, durations, and the forms of more survey tools and ballots."""

import datetime
import io

import numpy as np
import openpyxl
import pandas as pd
import pytest

from capacitas.cli.main import run
from capacitas.roles.columns import DATES, reason_to_ignore
from capacitas.roles.time import as_times
from capacitas.study.labels.description import LabelDescription
from capacitas.tables.rankings.answers import RankingChoices
from capacitas.tables.reader import table_from_file
from tests.helpers import FIXTURES

FOLDER = FIXTURES / "readers"
BENEFITS = ["Pay", "Training, courses", "Flexible hours", "Team"]
DRINKS = np.array(["Juice", "Tea", "Water", "Cola"], dtype=object)
ORDERS = np.random.default_rng(0).random((60, 4)).argsort(axis=1)
AGES = np.random.default_rng(1).integers(18, 80, 60)


def column(read, cells, name="value"):
    return read(pd.DataFrame({name: cells, "n": 1}).to_csv(index=False)).frame[name]


@pytest.mark.parametrize(
    "rising",
    [
        ["Dec-2018", "Jan-2019", "Mar-2019"],
        ["Jan-65", "Jan-98", "May-05", "Sep-11"],
        ["31DEC99", "28JAN2020", "05DEC2020:10:00:00"],
        ["Dec/98", "Jan '19", "2019-Mar", "Apr2019", "2019m5"],
    ],
)
def test_months_are_dates(read, rising):
    cells = column(read, rising * 5)
    assert reason_to_ignore(cells) == DATES
    assert (np.diff(as_times(cells)[: len(rising)]) > 0).all()


def test_the_month_dates_of_loans_are_no_categories():
    frame = table_from_file(FOLDER / "month_dates.csv").frame
    dates = [name for name in frame if reason_to_ignore(frame[name]) == DATES]
    assert dates == ["issued", "first_line", "last_review"]


@pytest.mark.parametrize(
    ("cells", "numbers"),
    [
        (["4/5", "0/5", "3.5 / 5", "2 out of 5"], [4, 0, 3.5, 2]),
        (["7,5/10", "10/10", "n/a"], [7.5, 10, np.nan]),
        (["5:30", "0:45", "26:15:36", "05:00"], [5.5, 0.75, 26.26, 5]),
        (["5:30", "4", "6"], [5.5, 4, 6]),
    ],
)
def test_marks_and_durations_are_numbers(read, cells, numbers):
    np.testing.assert_allclose(column(read, cells), numbers)


@pytest.mark.parametrize(
    ("name", "cells"),
    [
        ("size", ["1/2", "3/4", "3/8", "1/2"]),
        ("pressure", ["120/80", "130/80"]),
        ("month", ["03/24", "11/24", "04/24"]),
        ("season", ["2019/20", "2020/21"]),
        ("Start time", ["9:30", "14:00"]),
    ],
)
def test_what_only_looks_like_them_stays_text(read, name, cells):
    assert column(read, cells * 3, name).tolist() == cells * 3


def test_a_workbooks_durations_are_hours(read):
    book, file = openpyxl.Workbook(), io.BytesIO()
    book.active.append(["took", "n"])
    for value in (datetime.time(5, 30), datetime.timedelta(hours=26), "0:45"):
        book.active.append([value, 1])
    book.save(file)
    assert read(file.getvalue()).frame["took"].tolist() == [5.5, 26, 0.75]


def test_marks_and_durations_score_alike_in_any_later_file(tmp_path, capsys):
    frame = pd.read_csv(FOLDER / "marks_out_of.csv").drop(columns=["Team", "Judge"])
    frame["Took"] = [f"{mark[0]}:{i % 6}0" for i, mark in enumerate(frame.pop("Pitch"))]
    data, model = str(tmp_path / "a.csv"), str(tmp_path / "m.json")
    frame.to_csv(data, index=False)
    assert run(["fit", data, "--target", "Overall", "--classic", "--no-evaluate", "-o", model]) == 0

    def scored(rows):
        rows.drop(columns="Overall").to_csv(data, index=False)
        capsys.readouterr()
        status = run(["score", model, data])
        return status or pd.read_csv(io.StringIO(capsys.readouterr().out))["score"].to_numpy()

    whole = scored(frame)
    assert len(set(whole)) > 20
    for rows in ([0], [7], [3, 4], list(range(1, 120, 9))):
        np.testing.assert_array_equal(scored(frame.iloc[rows]), whole[rows])
    for rows in ([0], [0, 1], list(range(50))):
        later = frame.iloc[rows].copy()
        later.loc[0, "Innovation"] = "8/10"
        assert scored(later) == 2
        assert "'Innovation' is in /10" in capsys.readouterr().err


@pytest.mark.parametrize("name", ["typeform_ticks", "typeform_slash"])
def test_typeforms_ticks_are_sets(name):
    described = LabelDescription(table_from_file(FOLDER / f"{name}.csv"))
    rankings = described.rankings
    assert rankings.label_counts == {"Phone": 59, "Email": 57, "Text message": 55, "Letter": 49}
    assert rankings.are_sets and len(rankings.positions) == 120 and described.is_evident
    assert list(described.problem.features) == ["How old are you?"]


@pytest.mark.parametrize("name", ["numbered_list", "label_before_question"])
def test_labels_are_plain(name):
    described = LabelDescription(table_from_file(FOLDER / f"{name}.csv"))
    assert described.rankings.positions.shape == (120, 4)
    assert described.rankings.in_words(0) == " > ".join(BENEFITS)
    assert list(described.problem.features) == ["Your age"]


def ballots(read, cells):
    frame = pd.DataFrame(cells, columns=[f"Choice {i + 1}" for i in range(4)])
    return LabelDescription(read(frame.to_csv(index=False)), RankingChoices(unranked="lower"))


@pytest.mark.parametrize(
    "mark",
    ["Skipped this rank", "Left blank by voter", "[left blank]", "No vote cast", "(skipped)"],
)
@pytest.mark.parametrize("is_last", [True, False])
def test_other_words_for_no_mark_are_no_choice(read, mark, is_last):
    cells = DRINKS[ORDERS]
    cells[::3, slice(2, None) if is_last else 1] = mark
    assert sorted(ballots(read, cells).rankings.labels) == sorted(DRINKS)


def test_a_label_may_hold_such_a_word(read):
    labels = np.array(["Skipped breakfast", "Feeling exhausted", "Ann Blank", "Noise"], object)
    assert sorted(ballots(read, labels[ORDERS]).rankings.labels) == sorted(labels)
    cells = labels[ORDERS[np.isin(ORDERS[:, 0], [0, 1, 3])]]
    assert sorted(ballots(read, cells).rankings.labels) == sorted(labels)


@pytest.mark.parametrize(
    "records",
    [
        [
            "Antwort ID",
            "Datum Abgeschickt",
            "Letzte Seite",
            "Start-Sprache",
            "Zufallsgeneratorstartwert",
        ],
        ["ID de respuesta", "Fecha de envío", "Última página", "Lenguaje inicial", "Semilla"],
        ["Azonosító", "Elküldés dátuma", "Az utolsó lap", "Kezdő nyelv", "Mag"],
    ],
)
@pytest.mark.parametrize("header", ["Q1 [{}]", "rank_{}"])
def test_a_tools_records_are_left_out_in_any_language(read, records, header):
    rng = np.random.default_rng(0)
    own = [
        np.arange(60) + 5,
        "2025-03-01 10:00:00",
        rng.integers(1, 4, 60),
        "de",
        rng.integers(2**31, size=60),
    ]
    columns = dict(zip(records, own, strict=True)) | {"age": AGES}
    columns |= {header.format(label): ORDERS[:, i] + 1 for i, label in enumerate(DRINKS)}
    described = LabelDescription(read(pd.DataFrame(columns).to_csv(index=False)))
    assert list(described.problem.features) == ["age"]
