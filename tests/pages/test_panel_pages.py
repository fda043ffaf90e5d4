import gzip

import pandas as pd

from capacitas.formats.exports import ANALYSIS, report_format
from capacitas.formats.saved import open_saved, study_bytes
from pages.components import routes
from tests.helpers import ROOT

JURY = ROOT / "sample_data" / "simulated_jury.csv"


def test_one_click_leads_from_the_sample_to_its_standings(visitor):
    table = visitor.click("Simulated jury").app.dataframe[0].value
    assert visitor.app.title[0].value == "Standings" and table.index.is_unique and len(table) == 60
    assert '"heatmap"' in visitor.app.tabs[1].get("plotly_chart")[-1].proto.spec
    assert "chance of top 4" in visitor.set("number_input", "funded", 4).app.dataframe[0].value
    study = visitor.set("toggle", "Letters", True).space.options
    assert "Judge 0" not in visitor.says()
    assert b"Judge 0" not in report_format().make(study) + gzip.decompress(ANALYSIS.make(study))
    kept = open_saved(study_bytes(study), "kept")
    assert kept.asked == study.asked and kept.described.table.frame["Judge"].nunique() == 12
    for page in (
        routes.DATA,
        routes.FIT,
        routes.IMPORTANCE,
        routes.EXPLAIN,
        routes.RELIABILITY,
        routes.EXPORT,
    ):
        assert not visitor.go(page).says("error")
    later = pd.read_csv(JURY).head(45).drop(columns="Overall").to_csv(index=False)
    tables = visitor.go(routes.RANKING).upload("next.csv", later).app.dataframe
    assert [
        len(one.value) for one in tables if "rank by mean" in one.value and "to" in one.value
    ] == [60, 15]


def test_marks_alone_are_ranked_by_weights_that_can_be_changed(visitor):
    marks = pd.read_csv(JURY).head(45).drop(columns="Overall")
    visitor.upload("marks.csv", marks.to_csv(index=False)).click("Rank the entries")
    means = marks.groupby("Proposal").mean(numeric_only=True)
    shown = visitor.app.dataframe[0].value["mean mark"].astype(float)
    assert (shown - means.mean(axis=1)).abs().max() < 0.006
    study = visitor.go(routes.DATA).set("number_input", "Impact", 5).space.options
    assert study.stale(study.fit)
    shown = visitor.click("Rank the entries").app.dataframe[0].value["mean mark"].astype(float)
    assert (shown - means @ [1, 1, 5, 1] / 8).abs().max() < 0.006
    assert b"Standings" in report_format().make(study)
    assert not visitor.go(routes.DATA).click("They are no judges").space.options.described.is_panel
