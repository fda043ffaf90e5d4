import json
import runpy
import sys
from pathlib import Path

import pandas as pd
import pytest

from capacitas import ChoquetRanker, load_model, read_table, report, simulate
from tests.helpers import ROOT

PRODUCTS = """name,brand,price,range (km),warranty (years)
=Ours,Alder,1500,100,3
Theirs,Birch,900,40,1
Dear,Oak,2500,70,1
"""


def test_a_study_goes_from_its_file_to_a_report_for_the_client(capacitas, monkeypatch):
    table = read_table(ROOT / "sample_data" / "simulated_bikes.csv").head(4_000)
    table.assign(person="R" + (table["person"] + 7_000).astype(str)).to_csv("t.csv", index=False)
    Path("launch.csv").write_text(PRODUCTS)
    flags = "--target", "chosen", "-o", "m.json", "--analysis", "a.capacitas", "--no-evaluate"
    said = json.loads(capacitas("fit", "t.csv", *flags, "--products", "launch.csv", "--json").out)
    assert [said["roles"][name] for name in ("person", "task", "age", "commutes")] == [
        "person",
        "set",
        "trait",
        "trait",
    ]
    findings = {finding["code"]: finding for finding in said["findings"]}
    assert {"people_differ", "trade_offs", "shares", "sources", "sweep"} <= findings.keys()
    assert findings["traits"]["columns"] == ["commutes"]

    for form in ("text", "tastes", "script"):
        assert capacitas("export", "a.capacitas", "--format", form, "-o", form).status == 0
    assert "R70" not in Path("text").read_text() + Path("m.json").read_text()
    personal = pd.read_csv("tastes")
    assert personal["person"].tolist() == [f"R{7_001 + i}" for i in range(100)]
    assert (personal["price: 900"] >= personal["price: 1800"]).all()

    scored = capacitas("score", "m.json", "t.csv").table
    for rows in (
        table["brand"].isna(),
        (table["commutes"] == "yes") & (table["range (km)"] == 100).fillna(False),
    ):
        assert scored["chance"][rows.to_numpy()].mean() == pytest.approx(
            table["chosen"][rows].mean(), abs=0.03
        )
    monkeypatch.setattr(sys, "argv", ["fit.py"])
    again = runpy.run_path("script")["ranker"]
    pd.testing.assert_frame_equal(
        again.trade_offs("price"), load_model("m.json").trade_offs("price")
    )

    products = pd.read_csv("launch.csv", index_col="name")
    X, sets = table.drop(columns=["task", "chosen"]), table[["person", "task"]]
    sections = report(
        ChoquetRanker(), X, table["chosen"], sets=sets, scenarios={"Launch": products}
    ).sections
    assert not sections.keys() & {"ranking", "reasons", "top_of_the_list"}
    _, shares, sources, sweep = (part.table for part in sections["simulator"].parts)
    assert shares["not tested"].tolist() == ["", "", "brand and price", ""]
    expected = simulate(again, products.reindex([*products.index, "none"]))["share"]
    assert shares["share"].tolist() == pytest.approx(expected.tolist(), abs=0.02)
    assert (
        sources["part of its share"].sum() == pytest.approx(1)
        and sweep["share"].is_monotonic_decreasing
    )
    for faulty in (("--money", "brand"), ("--letters",)):
        assert (
            capacitas("export", "a.capacitas", "--format", "text", "-o", "x", *faulty).status == 2
        )
