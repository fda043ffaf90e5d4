"""The Excel scorer, filled in and then recalculated by LibreOffice."""

import io
import shutil
import subprocess
import zipfile

import numpy as np
import openpyxl
import pandas as pd
import pytest

from capacitas import ChoquetRanker
from capacitas.choquet.estimators.ranker import fitted_model, ranker_holding
from capacitas.choquet.fitted.decisions import AcceptancePolicy, decide
from capacitas.formats.scorer.workbook import workbook_bytes
from capacitas.study.options.description import OptionDescription
from capacitas.study.options.scored import Scored
from capacitas.study.options.study import OptionStudy
from capacitas.study.options.tables import ranking_table
from capacitas.tables.reader import table_from_bytes
from capacitas.values.corrections import Correction
from tests.helpers import coffees, graded_options, mixed_options, needed, table_of, ticked_options

pytestmark = [
    pytest.mark.xdist_group("office"),
    pytest.mark.filterwarnings("ignore::capacitas.DataWarning"),
]
CASES = ["minmax", "quantile", "learned", "none", "k4", "odd", "many grades", "no grades", "shapes"]
CASES += ["truths", "truths as numbers", "choices", "corrected", "codes", "ticks", "by hand"]
ODD_LEVELS = ["=1+1", "a*", "A*", "<5", "10-14", "ab"]
FIRST = 8


def opened(model, rows):
    """The scorer, less the rows after so many, as a user may delete them."""
    book = openpyxl.load_workbook(io.BytesIO(workbook_bytes(model)))
    book["Score"].delete_rows(FIRST + rows, book["Score"].max_row)
    return book


def case(name):
    X, y = mixed_options(0)
    new = mixed_options(1, rows=40)[0].astype({"service": str})
    new.loc[0, "price"], new.loc[1, "days"], new.loc[2, "service"] = 99_999, -3, " HIGH "
    new.loc[3, "quality"], new.loc[4, "service"] = np.nan, None
    costs = {"price": "cost", "days": "cost"}
    ranker = ChoquetRanker.classic(k=3, C=1e3, directions=costs, missing="drop")
    if name == "none":
        ranker.set_params(scaling="none", directions={"c1": "cost"})
        X, y = graded_options(0)
        return ranker.fit(X.assign(c1=1 - X["c1"]), y), graded_options(1)[0]
    if name == "shapes":
        X, y = coffees()
        X = X.assign(flag=np.where(y == "poor", np.nan, 1.0), zone=pd.Categorical(X.index % 3))
        new = X.head(40).astype({"zone": int})[[*X.columns[2:], "process", "origin"]]
        new.loc[0, "origin"], new.loc[1, "origin"], new.loc[2, "origin"] = "Peru", " KENYA", None
        new.loc[3, "altitude (m)"] = np.nan
        new.loc[6, "zone"] = np.nan  # This row's numbers are typed as percentages.
        return ChoquetRanker(k=3, directions={"flag": "learned"}).fit(X[new.columns], y), new
    if name.startswith("truths"):
        X, new = X.assign(ISO=X["quality"] > 2), new.assign(ISO=new["quality"] > 2)
        X["ISO"] = X["ISO"].map({True: "TRUE", False: "FALSE"}) if name == "truths" else X["ISO"]
        model = fitted_model(
            ranker.set_params(bins=3).fit(X, 1e6 * (y.cat.codes + X["quality"] / 4))
        )
        policy = AcceptancePolicy(least_good=1, wrong_accept=3, review=0.05)
        decision = decide(policy, model.link, None, model.tie)
        return ranker_holding(model.changed(decision=decision)), new
    if name == "odd":
        odd = pd.qcut(X["quality"], 6, labels=ODD_LEVELS)
        X, new = (
            X.assign(**{"=A1": odd, "same": 7}),
            new.assign(**{"=A1": (ODD_LEVELS * 7)[:40], "same": 1}),
        )
        return ranker.set_params(missing="median", k=2).fit(X, y), new
    if name == "corrected":
        made = Correction("price", (99_999, 0)), Correction("days", (-3,), 20)
        made += Correction("service", ("hihg",), "high"), Correction("service", ("*",))
        new.loc[7, "service"], new.loc[8, "service"], new.loc[9, "price"] = "hihg", "*", np.nan
        model = fitted_model(ranker.set_params(missing="median").fit(X, y))
        return ranker_holding(model.changed(corrections=made)), new
    if name == "codes":
        X.loc[y.cat.codes == 0, "price"] = X["price"].mask(X.index % 2 == 0, -9)
        new.loc[[7, 8], "price"] = -9, 99_999
        return ChoquetRanker(codes={"price": [-9]}).fit(X, y), new
    if name == "by hand":
        curves = {"price": {"cap": 1400}, "days": {"points": {5: 1, 25: 0, None: 0.1}}}
        curves |= {"service": {"points": {"medium": 0.9}}}
        return ChoquetRanker(curves=curves).fit(X, y), new
    if name == "ticks":
        X, y = ticked_options(0)
        ranker = ChoquetRanker().fit(X, y)
        new = fitted_model(ranker).columns_of(ticked_options(1, rows=40)[0]).astype(object)
        new.attrs = {}
        new["certified"] = ["X", None, " No", "ja", "0"] * 8
        return ranker, new
    if name == "many grades":
        return ranker.set_params(missing="worst").fit(X, X["quality"] - X["days"]), new
    if name == "choices":
        return ranker.fit(X, y, sets=X.index // 4), new
    if name == "no grades":
        return ranker.fit_preferences(X, [np.argsort(-y.cat.codes.to_numpy())[::40]]), new
    return ranker.set_params(**({"k": 4} if name == "k4" else {"scaling": name})).fit(X, y), new


@pytest.fixture(scope="module")
def recalculated(tmp_path_factory):
    office = needed("soffice", shutil.which("soffice"))
    folder, cases = tmp_path_factory.mktemp("office"), {name: case(name) for name in CASES}
    for name, (ranker, new) in cases.items():
        book = opened(fitted_model(ranker), rows=70)
        typos = [["abc", *new.iloc[5, 1:]], [*new.iloc[5, :-1], "unheard of"]]
        typos += [[1e9, 0.5, *new.iloc[5, 2:]]] if name == "minmax" else []
        for row, values in enumerate([*new.to_numpy().tolist(), *typos], FIRST):
            for column, value in enumerate(values, 2):
                cell = book["Score"].cell(row, column)
                cell.value = None if pd.isna(value) else value
                if isinstance(value, str):
                    cell.data_type = "s"
                elif row == FIRST + 6 and not isinstance(value, bool):
                    cell.value, cell.number_format = value / (1 if name == "none" else 100), "0.0%"
        book.save(folder / f"{name}.xlsx")
    profile = f"-env:UserInstallation={(folder / 'profile').as_uri()}"
    command = [office, profile, "--headless", "--convert-to", "xlsx", "--outdir", folder / "out"]
    subprocess.run([*command, *folder.glob("*.xlsx")], check=True, timeout=300)
    sheets = {n: pd.read_excel(folder / "out" / f"{n}.xlsx", header=FIRST - 2) for n in cases}
    return {name: (*cases[name], sheets[name]) for name in cases}


@pytest.mark.parametrize("name", CASES)
def test_the_formulas_equal_the_library(recalculated, name):
    ranker, new, sheet = recalculated[name]
    expected, in_sheet = ranking_table(fitted_model(ranker), new), sheet.head(len(new))
    np.testing.assert_allclose(in_sheet["Score"], expected["score"], atol=1e-9, rtol=0)
    scored = expected["score"].notna()
    if name == "choices":
        np.testing.assert_allclose(in_sheet["Chance"], expected["chance"], atol=1e-9)
    elif name == "no grades":
        assert "Grade" not in in_sheet
    else:
        assert in_sheet["Grade"][scored].tolist() == pytest.approx(
            expected["grade"][scored].tolist()
        )
    if name not in (
        "odd",
        "minmax",
        "shapes",
        "codes",
        "ticks",
        "by hand",
    ):  # There a row with a typo is scored too.
        assert in_sheet["Rank"][scored].tolist() == expected["rank"][scored].tolist()


@pytest.mark.parametrize("name", ["truths", "truths as numbers"])
def test_true_and_false_are_scored_and_a_class_has_its_range_and_decision(recalculated, name):
    ranker, new, sheet = recalculated[name]
    expected = ranking_table(fitted_model(ranker), new).dropna()
    in_sheet = sheet.loc[expected.index]
    assert len(in_sheet) == 38 and ranker.capacity_.shapley()["ISO"] > 0.01
    assert in_sheet["Decision"].tolist() == expected["decision"].tolist()
    assert set(in_sheet["Decision"]) == {"accept", "review", "reject"}
    ends = in_sheet["Range"].str.removeprefix("over ").str.split(" to ", expand=True).astype(int)
    np.testing.assert_allclose(ends[0], ranker.bin_edges_[expected["grade"] - 1], atol=1)
    np.testing.assert_allclose(ends[1], ranker.bin_edges_[expected["grade"]], atol=1)


def test_faults_are_named_and_give_no_score(recalculated):
    _, new, sheet = recalculated["minmax"]
    notes = sheet["Note"].fillna("").tolist()
    assert notes[:2] == ["price is beyond the fitted range", "days is beyond the fitted range"]
    assert notes[2:6] == ["", "Check quality", "Check service", ""]
    assert notes[len(new) :] == [
        "Check price",
        "Check service",
        "days is beyond the fitted range (and 1 more). For 95%, type 95, not 0.95",
    ]
    assert sheet["Score"][len(new) : -1].isna().all()
    assert recalculated["odd"][2]["Note"][3] == "An empty cell counts as in the fit"
    assert recalculated["corrected"][2]["Note"][0] == "price is corrected as in the fit"
    assert recalculated["shapes"][2]["Note"][0] == "origin has a new level, taken as average"


def test_names_stay_text_and_there_are_no_macros():
    content = workbook_bytes(fitted_model(case("odd")[0]))
    assert not [name for name in zipfile.ZipFile(io.BytesIO(content)).namelist() if "vba" in name]
    cells = [
        c for sheet in openpyxl.load_workbook(io.BytesIO(content)) for row in sheet for c in row
    ]
    assert {cell.data_type for cell in cells if cell.value in ("=A1", "=1+1")} == {"s"}


# Sorts by score, deletes the second row, inserts a copy of the first, and filters.
MACRO = """<?xml version="1.0" encoding="UTF-8"?>
<script:module xmlns:script="http://openoffice.org/2000/script" script:name="Module1"
 script:language="StarBasic">
Sub Main(file As String)
  Dim hidden(0) As New com.sun.star.beans.PropertyValue
  hidden(0).Name = "Hidden" : hidden(0).Value = True
  book = StarDesktop.loadComponentFromURL(file, "_blank", 0, hidden())
  book.calculateAll()
  sheet = book.Sheets(0)
  Dim keys(0) As New com.sun.star.table.TableSortField
  keys(0).Field = 5 : keys(0).IsAscending = False
  Dim how(1) As New com.sun.star.beans.PropertyValue
  how(0).Name = "SortFields" : how(0).Value = keys()
  how(1).Name = "ContainsHeader" : how(1).Value = False
  sheet.getCellRangeByPosition(0, 7, 8, 18).sort(how())
  sheet.Rows.removeByIndex(8, 1)
  sheet.Rows.insertByIndex(7, 2)
  sheet.copyRange(sheet.getCellByPosition(0, 7).CellAddress, sheet.Rows(12).RangeAddress)
  Dim wanted(0) As New com.sun.star.sheet.TableFilterField
  wanted(0).Field = 6 : wanted(0).IsNumeric = True : wanted(0).NumericValue = 5
  wanted(0).Operator = com.sun.star.sheet.FilterOperator.LESS
  rows = sheet.getCellRangeByPosition(0, 6, 8, 30)
  shown = rows.createFilterDescriptor(True)
  shown.ContainsHeader = True : shown.setFilterFields(wanted())
  rows.filter(shown)
  book.calculateAll()
  book.store()
  book.close(True)
End Sub
</script:module>"""


def filled(model, rows, path):
    book = opened(model, rows=40)
    for row, values in enumerate(rows.to_numpy().tolist(), FIRST):
        for column, value in enumerate(values, 1):
            book["Score"].cell(row, column).value = None if pd.isna(value) else value
    book.save(path)


@pytest.fixture(scope="module")
def used(tmp_path_factory):
    """By name: what ``score`` says of some typed rows, and the sheet that has them."""
    folder, (X, y) = tmp_path_factory.mktemp("used"), mixed_options(0)
    profile = f"-env:UserInstallation={(folder / 'profile').as_uri()}"
    office = [needed("soffice", shutil.which("soffice")), profile, "--headless"]
    table = X.assign(
        days=X["days"].astype(str) + " days",
        quality=(60 + 4 * X["quality"]).round().astype(str) + "%",
    )
    study = OptionStudy(description=OptionDescription(table_of(table.assign(grade=y))))
    study.fitting(measure=False).run()
    model = study.model.changed(corrections=(Correction("service", ("LOW",), "high"),))
    choices = fitted_model(ChoquetRanker.classic(C=100).fit(X, y, sets=X.index // 4))
    plain = mixed_options(1, rows=12)[0].astype(object)
    plain.insert(0, "Name", [f"Option {i}" for i in range(12)])
    odd = plain.assign(
        price=["N/A", "-", "900\u00a0", "1.5k", "0.001 Mio.", 900, 900, 900, 900, 900, 900, "n/a"],
        days=[9, 9, 9, 9, "27 days", "2 weeks", "3d", 9, 9, 9, 9, "?"],
        quality=[80, 80, 80, 80, 80, 80, 80, 0.95, "70%", "0.8%", 80, "-"],
        service=[
            "low",
            "LOW",
            "Low",
            "high\u00a0",
            "N/A",
            "very high",
            "med",
            "High.",
            "-",
            "lo",
            "other",
            None,
        ],
    )
    cases = {
        "odd": (model, odd),
        "flat": (choices.changed(choice=choices.choice.changed(slope=1e-4)), plain),
        "sorted": (choices, plain),
    }
    for name, (fitted, rows) in cases.items():
        filled(fitted, rows, folder / f"{name}.xlsx")
    convert = [*office, "--convert-to", "xlsx", "--outdir", folder / "out", *folder.glob("*.xlsx")]
    subprocess.run(convert, check=True, timeout=300)
    (folder / "profile/user/basic/Standard/Module1.xba").write_text(MACRO)
    macro = f'macro:///Standard.Module1.Main("{(folder / "out" / "sorted.xlsx").as_uri()}")'
    subprocess.run([*office, macro], check=True, timeout=300)
    outcomes = {}
    for name, (fitted, _) in cases.items():
        sheet = pd.read_excel(
            folder / "out" / f"{name}.xlsx", header=FIRST - 2, keep_default_na=False
        )
        sheet = sheet[sheet["Name"] != ""].reset_index(drop=True)
        file = table_from_bytes(sheet.iloc[:, :5].to_csv(index=False).encode(), "t", is_later=True)
        outcomes[name] = Scored.of_table(fitted, file).results, sheet.replace("", np.nan)
    return outcomes


@pytest.mark.parametrize("name", ["odd", "flat", "sorted"])
def test_in_use_it_equals_the_command(used, name):
    expected, sheet = used[name]
    for column in {"score", "rank", "chance"} & set(expected):
        calculated = sheet[column.capitalize()].astype(float)
        np.testing.assert_allclose(calculated, expected[column].astype(float), atol=1e-9)
    assert sheet["Score"].count() == (11 if name == "odd" else 12)


def test_the_rows_were_sorted_deleted_and_inserted(used):
    sheet = used["sorted"][1]
    assert sheet["Score"][1:].is_monotonic_decreasing and sheet["Name"].nunique() == 11
