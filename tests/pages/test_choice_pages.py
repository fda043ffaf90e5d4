import numpy as np

from capacitas.formats.exports import report_format
from capacitas.formats.saved import open_saved, study_bytes
from capacitas.study.options.scored import Scored
from pages.components import routes


def test_a_choice_study_shows_its_tastes_and_keeps_its_scenarios(visitor):
    assert "price: 900" in visitor.click("Simulated bikes").app.dataframe[0].value.index
    visitor.app.session_state["tastes"] = "Traits and segments"
    study = visitor.settle().space.options
    segments = study.fit.choosers.segments
    assert len(segments.shares) == 2 and {*segments.profile.query("real")["column"]} == {"commutes"}

    def shares():
        return visitor.app.dataframe[0].value["share"].str.rstrip("%").astype(float)

    visitor.go(routes.SIMULATOR).set("number_input", "price", 900)
    cheap = shares()
    visitor.set("number_input", "price", 5_000)
    assert shares().iloc[0] < cheap.iloc[0] and "Nobody was shown" in visitor.says("warning")
    visitor.set("text_input", "Its name", "Launch").click("Add a product").set(
        "toggle", "none", False
    )
    assert len(shares()) == 4 and abs(shares().sum() - 100) < 0.3
    products = "brand;price;range (km);warranty (years)\nalder;1200;70;1\nCedar;900;40;3\n"
    visitor.upload("two.csv", products, "A row a product").click("Make it a scenario")
    assert len(shares()) == 3
    opened = open_saved(study_bytes(study), "kept")
    assert list(opened.asked.scenarios) == ["Launch", "two"] and opened.asked == study.asked
    assert b"Launch: shares" in report_format().make(opened)
    assert list(visitor.click("Delete").space.options.asked.scenarios) == ["Launch"]
    for page in (
        routes.DATA,
        routes.FIT,
        routes.RANKING,
        routes.EXPLAIN,
        routes.RELIABILITY,
        routes.EXPORT,
    ):
        assert not visitor.go(page).says("error")


def test_the_whole_job_on_the_tenders(visitor):
    visitor.click("Simulated tenders").go(routes.FIT)
    assert "for a conditional logit" in visitor.says()
    assert "need both 'quality' and 'support (years)'" in visitor.says()
    ranked = visitor.go(routes.RANKING).app.dataframe[0].value
    by_tender = ranked.groupby("simulated tender", observed=True)
    assert list(ranked.columns[:5]) == ["simulated tender", "rank", "bid", "score", "chance"]
    np.testing.assert_allclose(by_tender["chance"].sum(), 1)
    assert (by_tender["rank"].first() == 1).all()
    assert "for its set on average" in visitor.go(routes.EXPLAIN).says()
    visitor.app.session_state["reliability"] = "What to review"
    assert "least clear sets" in visitor.go(routes.RELIABILITY).says()
    for page in (routes.DATA, routes.IMPORTANCE, routes.JUDGEMENTS, routes.COMPARE, routes.EXPORT):
        assert not visitor.go(page).says("error")
    visitor.app.session_state["explanation"] = "What if"
    assert visitor.go(routes.EXPLAIN).figures == 1
    assert visitor.app.dataframe[0].value.columns[-1].startswith("offset by")
    fit = visitor.space.options.fitted
    exported = Scored.of_table(fit.model, fit.description.table).for_export({})
    assert list(exported.columns[:5]) == ["simulated tender", "bid", "score", "rank", "chance"]
    content = study_bytes(visitor.space.options)
    opened = open_saved(content, "a")
    assert study_bytes(opened) == content
    assert opened.findings(opened.fitted) == visitor.space.options.findings(
        visitor.space.options.fitted
    )
    assert b"Conditional logit" in report_format().make(opened)
