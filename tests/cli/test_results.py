"""Pages, reports, the command line and the library show the same sections, and do the same."""

import html
import json
import runpy
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from benchmarks.simulated import loans, tariffs
from capacitas import ChoquetRanker, InputError, audit, compare, load_model, report
from capacitas.formats.report import report_bytes
from capacitas.formats.saved import open_file
from capacitas.study.options.results import OptionResults
from capacitas.study.section import BRIEF, Section
from tests.helpers import mixed_options

pytestmark = pytest.mark.filterwarnings("ignore::capacitas.DataWarning")
SAVING = "-o", "m.json", "--analysis", "a.capacitas"


@pytest.fixture
def table(capacitas):
    X, y = mixed_options(0)
    X.loc[3, "price"] = 9e9
    X.assign(name=[f"Bid {i}" for i in X.index], grade=y).to_csv("t.csv", index=False)
    return pd.read_csv("t.csv").set_index("name")


def test_a_rule_and_a_cure_are_the_same_in_command_library_and_script(
    capacitas, table, monkeypatch
):
    X, y = table.drop(columns="grade"), table["grade"]
    offered = audit(ChoquetRanker(), X, y).dropna(subset="cure").set_index("code")
    assert offered.loc["outlier", "column"] == "price"
    assert "--cure outlier=price" in capacitas("inspect", "t.csv").out
    rule = "--good", "good", "--wrong-accept", 4, "--review", 0.3
    flags = "--target", "grade", "--no-evaluate", "--cure", "outlier=price", *rule
    assert capacitas("fit", "t.csv", *flags, *SAVING).status == 0
    saved = load_model("m.json")
    ranker = ChoquetRanker().fit(X.replace(9e9, np.nan), y).set_corrections({"price": {9e9: None}})
    ranker.set_rule(good="good", wrong_accept=4, review=0.3)
    assert set(ranker.decide(X)) == {"accept", "review", "reject"}
    assert capacitas("score", "m.json", "t.csv").table["decision"].tolist() == list(
        ranker.decide(X)
    )
    capacitas("export", "a.capacitas", "--format", "script", "-o", "fit.py")
    monkeypatch.setattr(sys, "argv", ["fit.py"])
    runpy.run_path("fit.py")
    files = (json.loads(Path(name).read_text()) for name in ("m.json", "reproduced_model.json"))
    first, again = (file["model"] for file in files)
    assert all(first[part] == again[part] for part in ("decision", "corrections", "link"))
    np.testing.assert_allclose(saved.decision_function(X), ranker.decision_function(X), atol=1e-9)


def test_the_cheapest_cut_off_is_where_the_costs_break_even():
    table = loans(0, 600).drop(columns="branch")
    X, y = table.drop(columns="grade"), table["grade"]
    ranker = ChoquetRanker().fit(X, y)
    with pytest.raises(InputError, match="set_rule"):
        ranker.decide(X)
    chance, accepted = (
        ranker.predict_proba(X)[:, 1],
        ranker.set_rule(wrong_accept=9).decide(X) == "accept",
    )
    assert chance[accepted].min() > 0.899 and chance[~accepted].max() < 0.901
    assert (ranker.set_rule(share=0.25, X=X).decide(X) == "accept").sum() == 150
    for terms in ({"share": 0.25}, {"good": 0}, {"good": "fine"}, {"wrong_accept": -1}):
        with pytest.raises(InputError):
            ranker.set_rule(**terms)


def test_an_unknown_cure_or_section_is_refused_with_those_that_exist(capacitas, table):
    quick = "fit", "t.csv", "--target", "grade", "--no-evaluate", *SAVING
    refused = capacitas(*quick, "--cure", "typos")
    assert refused.status == 2 and "outlier=price" in refused.err
    capacitas(*quick)
    refused = capacitas("export", "a.capacitas", "--format", "text", "--section", "x", "-o", "r")
    assert refused.status == 2 and "a_against_b" in refused.err


def test_a_report_opens_with_its_brief_and_has_the_chosen_sections_in_order(capacitas, table):
    printed = capacitas("fit", "t.csv", "--target", "grade", *SAVING).out
    results = OptionResults(open_file("a.capacitas").fit)
    flags = "--title", "Bids <2027>", "--section", "settings,themes", "--theme", "Terms=price,days"
    for form in ("report", "text"):
        assert capacitas("export", "a.capacitas", "--format", form, *flags, "-o", form).status == 0
    page = html.unescape(Path("report").read_text("utf-8").split("<body>")[1])
    first, rest = page.split("</header>")
    best = results.scored.option(0).name
    assert "Bids <2027>" in first and f"<td>{best}</td>" in first
    for section in results.at(BRIEF):
        for sentence in [*section.sentences, *section.cautions]:
            assert sentence in first and sentence in Path("text").read_text("utf-8")
    assert results.at(BRIEF)[3].finding in printed
    assert rest.count("<h2>") == 2 and rest.index("Terms") < rest.index("Settings")


def test_a_new_section_is_a_function_and_its_name_in_the_list(capacitas, table):
    def spread(results):
        return Section(
            "spread", "Spread", f"Scores span {np.ptp(results.scored.results['score']):.2f}."
        )

    class Longer(OptionResults):
        PLACES = OptionResults.PLACES | {"ranking": (*OptionResults.PLACES["ranking"], spread)}

    capacitas("fit", "t.csv", "--target", "grade", "--no-evaluate", *SAVING)
    assert b"Scores span 0." in report_bytes(Longer(open_file("a.capacitas").fit))


def test_the_librarys_report_gives_each_section_by_name(table):
    X, y = table.drop(columns="grade"), table["grade"]
    sections = report(ChoquetRanker.classic(C=100), X, y, sections=OptionResults.names()).sections
    assert set(sections) - set(OptionResults.names()) == {
        s.__name__ for s in OptionResults.PLACES[BRIEF]
    }
    assert sections["importance"].table["shapley"].sum() == pytest.approx(1)
    assert sections["leaders"].table["name"].iloc[0] in sections["ranking"].finding


def test_methods_are_compared_on_choices_beside_a_conditional_logit():
    table = tariffs(0, people=25)
    known = {"sets": table["set"], "groups": table["person"]}
    means = compare(
        ChoquetRanker(), table.iloc[:, 2:-1], table["chosen"], **known, splits=2, max_k=1
    ).table["mean"]
    assert means.min() > 0.6 and abs(means["Conditional logit"] - means["Choquet"]) < 0.05
