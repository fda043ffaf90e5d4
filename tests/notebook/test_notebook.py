import runpy

import numpy as np
import pandas as pd
import pytest

import capacitas
from capacitas import (
    ChoquetClassifier,
    ChoquetRanker,
    InputError,
    audit,
    compare,
    evaluate,
    plots,
    report,
)
from capacitas import label_ranking as lr
from capacitas.study.options.description import OptionDescription
from capacitas.study.options.study import OptionStudy
from tests.helpers import ROOT, coffees, mixed_options, ranked_cases, table_of, ticked_cases

pytestmark = [
    pytest.mark.filterwarnings("ignore::capacitas.DataWarning"),
]
X, y = mixed_options(0, rows=80)
RANKER = ChoquetRanker.classic(C=1000, directions="auto")
CASES, PLACES = ranked_cases(0, rows=80)
Y = pd.DataFrame(PLACES, columns=["tea", "cola", "juice", "milk"])
BIDS = capacitas.read_table(capacitas.sample_path("simulated_tenders.csv")).head(300)
CHOICES = BIDS.iloc[:, 2:-1], BIDS["won"]
SETS = {"sets": BIDS["simulated tender"]}


def body(page):
    return page.html[page.html.index("<body>") :]


def test_the_figures_are_those_of_the_app():
    study = OptionStudy(
        description=OptionDescription(table_of(X.assign(grade=y))), splits=2, max_k=2
    )
    study.change_settings(C=1000, scaling="minmax")
    app, found = study.fitting().run().evaluation, evaluate(RANKER, X, y)
    np.testing.assert_allclose(found.splits["This model"], app.model.c_indices)
    np.testing.assert_allclose(
        found.rejection["Weighted mean"], app.baseline.grade_curve["accuracy"]
    )
    assert found.finding in study.findings(study.fitted)
    methods = study.comparing().run().comparison.by_method
    np.testing.assert_allclose(
        compare(RANKER, X, y, splits=2, max_k=2).splits[list(methods)], methods
    )


def test_the_audit_takes_directions_from_the_model_and_names_from_the_index():
    rows = (
        X.astype({"service": str}).assign(leak=y.cat.codes).set_axis([f"S{i}" for i in range(80)])
    )
    rows.loc["S7", "price"] = -54_321
    found = (
        audit(
            ChoquetRanker.classic(directions={"price": "cost", "days": "cost", "quality": "cost"}),
            rows,
            y.astype(str).to_numpy(),
        )
        .groupby("column")[["code", "finding"]]
        .agg(" ".join)
    )
    assert "made_from_grade" in found["code"]["leak"].split()
    assert "(S7)" in found["finding"]["price"]
    assert "against_trend" in found["code"]["quality"].split()
    assert "quality" not in audit(RANKER, rows, y)["column"].tolist()


def test_reports_of_options():
    lots, grades = coffees()
    fitted = ChoquetRanker.auto().fit(lots, grades)
    assert "How each criterion counts" in body(report(fitted, lots.assign(spare=1), grades))
    page = body(report(ChoquetClassifier(RANKER), X.rename(columns={"days": "<b>grade"}), y))
    assert "&lt;b&gt;grade" in page and "of pairs rightly" in page
    assert not hasattr(RANKER, "capacity_")
    arrays = X[["quality", "price"]].to_numpy(), y.cat.codes.to_numpy()
    assert "x2" in body(
        report(RANKER, *arrays, sample_weight=np.arange(80) % 3, groups=np.arange(80) // 4)
    )


def test_choices():
    ranker = ChoquetRanker.classic(C=1000, directions="auto").fit(
        *CHOICES, sets=SETS["sets"].to_numpy()
    )
    table = evaluate(ranker, *CHOICES, **SETS).table
    assert (table.loc[["This model", "Conditional logit"], "hit rate"] > 0.4).all()
    assert "Conditional logit" in body(report(ranker, *CHOICES, **SETS))
    assert "Its set on average" in str(plots.reasons(ranker, CHOICES[0].head(4), 2))
    with pytest.raises(InputError, match="fitted with sets"):
        evaluate(ranker, *CHOICES)


def test_labels_and_ticks():
    model = lr.ChoquetPlackettLuce(alpha=1.0)
    assert evaluate(model, CASES, Y).table["mean"].idxmax() == "Choquet Plackett-Luce"
    assert len(compare(model, CASES, Y).table) == 6
    assert "never wins" in audit(model, CASES, Y.assign(milk=9))["finding"][0]
    page = body(report(model, CASES, Y, sample_weight=np.linspace(0.5, 2, 80)))
    assert "effective base" in page and "What drives each label" in page
    ticks = lr.CalibratedLabelRanker(lr.LinearPlackettLuce()), *ticked_cases(0, rows=60)
    assert "ranking loss" in evaluate(*ticks).table
    assert "most often" in body(report(*ticks))


def test_the_plots_show_the_model():
    lots, grades = coffees()
    ranker = ChoquetRanker.auto().fit(lots, grades)
    shapley = ranker.capacity_.shapley()
    np.testing.assert_allclose(
        sorted(plots.shapley(ranker.capacity_).data[0].x), sorted(shapley), atol=1e-9
    )
    assert np.nanmax(np.array(plots.interactions(ranker).data[0].z, float)) == pytest.approx(
        ranker.capacity_.interactions().max(axis=None)
    )
    assert len(plots.shapes(ranker, lots).layout.annotations) == (shapley > 0.001).sum()
    assert f"{ranker.decision_function(lots)[3]:.3f}" in str(plots.reasons(ranker, lots, 3).data)
    held_out = evaluate(RANKER, X, y)
    np.testing.assert_allclose(
        plots.accuracy_rejection(held_out).data[0].y, held_out.rejection["This model"]
    )
    worths = lr.PlackettLuce.fit(Y)
    np.testing.assert_allclose(
        sorted(plots.worths(worths).data[0].x), sorted(worths.summary()["worth"])
    )
    assert len(plots.worths(lr.PlackettLuceMixture(2).fit(Y)).data[0].z) == 2
    of_labels = lr.ChoquetPlackettLuce(alpha=1.0).fit(CASES, Y)
    assert sum(plots.shapley(of_labels, label="Tea").data[0].x) == pytest.approx(1)
    for call, words in (
        (lambda: plots.shapley(of_labels), "Pass label="),
        (lambda: plots.reasons(ranker, lots, 10**6), "position"),
        (lambda: audit(X, X, y), "The model comes first"),
    ):
        with pytest.raises(InputError, match=words):
            call()


def test_things_print_as_text_and_in_jupyter():
    rows = X.rename(columns={"price": "<i>price"})
    ranker = ChoquetRanker.classic(C=1000, directions="auto").fit(rows, y)
    refits = capacitas.bootstrap(ranker, rows, y, refits=4, n_jobs=1)
    for thing in (ranker, ranker.capacity_, refits, ChoquetClassifier(RANKER).fit(rows, y)):
        assert f"{ranker.capacity_.shapley().max():.3f}" in str(thing)
        assert "&lt;i&gt;price" in thing._repr_mimebundle_()["text/html"]
    learners = lr.ChoquetPlackettLuce(alpha=1.0), lr.AutoLabelRanker([lr.ConsensusRanker()])
    for thing in (
        *(m.fit(CASES, Y) for m in learners),
        lr.PlackettLuce.fit(Y),
        lr.PlackettLuceMixture(2).fit(Y),
    ):
        assert "juice" in str(thing) and "<table" in thing._repr_html_()
    assert str(RANKER) == repr(RANKER) and "ChoquetRanker" in RANKER._repr_html_()


def test_a_bar_is_shown_only_when_asked(capsys):
    evaluate(RANKER, X, y)
    assert not capsys.readouterr().err
    ChoquetRanker.classic(directions="auto").fit(X, y, progress=True)
    assert "%|" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("name", "file", "words"),
    [
        ("car_evaluation", "car_interactions.html", "C-index: 0.98"),
        ("survey_report", "survey_report.html", "Bicycle"),
    ],
)
def test_the_examples_run(name, file, words, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    runpy.run_path(str(path := ROOT / "examples" / f"{name}.py"))
    assert words in capsys.readouterr().out and (tmp_path / file).stat().st_size > 1e6
    assert len(path.read_text("utf-8").splitlines()) < 25
