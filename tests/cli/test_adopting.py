"""A committee's job on the command line, and the sections that it reads."""

import runpy
from pathlib import Path

import numpy as np
import pytest

from benchmarks.sql import in_sqlite
from capacitas import ChoquetRanker, InputError, bootstrap, load_model, report, reweighted
from capacitas.formats.saved import open_file
from capacitas.study.options.weights_file import weights_from_file
from tests.helpers import graded_options, mixed_options

pytestmark = pytest.mark.filterwarnings("ignore::capacitas.DataWarning")
X, y = mixed_options(0, rows=60)
FIT = "fit", "t.csv", "--target", "grade", "--k", 1, "-o", "m.json"
THEMES = "--theme", "Terms=price,days", "--theme", "Goods=quality,service"


@pytest.fixture
def table(capacitas):
    X.assign(grade=y).to_csv("t.csv", index=False)


def test_from_a_table_to_sql_and_back_through_the_script(capacitas, table):
    Path("w.csv").write_text("theme;weight\nTerms;70%\nGoods;30%\nTotal;100%\n")
    policy = "--agreed", "w.csv", "--agreed-margin", 0.05, "--flat", "price=1500..", "--review", 0.2
    policy += "--point", "service=medium:0.9", "--know", "Terms matters more than quality"
    done = capacitas(*FIT, *THEMES, *policy, "--classic", "--C", 50, "--analysis", "a", "--json")
    assert all(f'"{code}"' in done.out for code in ("departures", "agreed_accuracy", "curve_cost"))
    ranker, study = load_model("m.json"), open_file("a")
    assert 0.65 - 1e-8 < ranker.capacity_.shapley()[["price", "days"]].sum() < 0.75 + 1e-8
    assert study.fit.sides.keys() == {"learned", "agreed"} and study.stale(study.fit) is None
    for form, *flags in (["sql", "--table", "options"], ["script"], ["text", "--top", 3]):
        assert capacitas("export", "a", "--format", form, *flags, "-o", form).status == 0
    scores, expected = in_sqlite(X, Path("sql").read_text()), capacitas("score", "m.json", "t.csv")
    assert scores["score"].tolist() == pytest.approx(expected.table["score"].tolist(), abs=1e-9)
    assert scores["decision"].tolist() == expected.table["decision"].tolist()
    assert "top 3" in Path("text").read_text("utf-8")
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("sys.argv", ["script"])
        again = runpy.run_path("script")["ranker"]
    assert again.predict_proba(X) == pytest.approx(ranker.predict_proba(X), abs=1e-9)
    assert again.themes == ranker.themes and again.agreed == ranker.agreed
    other = "--theme", "Terms=price", "-o", "n.json"
    assert capacitas("export", "m.json", "--format", "model", *other).status == 2


def test_themes_can_be_given_to_a_saved_model(capacitas, table):
    capacitas(*FIT, "--no-evaluate")
    assert capacitas("export", "m.json", "--format", "model", *THEMES, "-o", "n.json").status == 0
    assert list(load_model("n.json").importance(X, by="theme").index) == ["Terms", "Goods"]
    for flags in (["sql"], ["xlsx", "--table", "t"], ["sql", "--table", "t", "--dialect", "odbc"]):
        assert capacitas("export", "m.json", "--format", *flags, "-o", "out").status == 2


@pytest.mark.parametrize(
    "flags",
    [
        ("--theme", "auto"),
        ("--theme", "price,days"),
        ("--theme", "price=price,days"),
        ("--agreed", "price=much"),
        ("--agreed", "nowhere.csv"),
        ("--agreed-margin", 0.1),
        ("--flat", "price=900"),
        ("--point", "price=900:2"),
    ],
)
def test_a_faulty_flag_is_one_line(capacitas, table, flags):
    status, _, message = capacitas(*FIT, *flags)
    assert status == 2 and message.count("\n") == 1


@pytest.mark.parametrize(
    "text", ["a,0.25\nb,0.75", "a,b\n25%,75%", "name;weight\na;0,25\nb;0,75", "a,1,2\nb,x,3\nc,1,1"]
)
def test_a_file_of_weights_is_read_or_refused(text):
    if "x" in text:
        with pytest.raises(InputError):
            weights_from_file(text.encode())
    else:
        assert weights_from_file(text.encode()) == {"a": 0.25, "b": 0.75}


def test_the_sections_agree_with_a_plain_count():
    options, grades = graded_options(0, rows=200, n=4)
    themes, agreed = {"One": ["c0", "c1"], "Two": ["c2", "c3"]}, {"One": 0.95, "Two": 0.05}
    settings = {"C": 100, "themes": themes, "agreed": agreed}
    learned = ChoquetRanker.classic(**settings).fit(options, grades).set_rule(wrong_accept=3)
    adopted = ChoquetRanker.classic(**settings, agreed_margin=0).fit(options, grades)
    refits = bootstrap(learned, options, grades, refits=10, n_jobs=1)
    sections = report(learned, options, grades, refits=refits).sections
    assert sections["agreed"].table["verdict"].tolist() == ["clearly less", "clearly more"]
    changes = (learned.decide(options) != adopted.set_rule(wrong_accept=3).decide(options)).sum()
    assert f" {changes}:" in sections["agreed_changes"].sentences[-1]
    scores = np.sort(learned.decision_function(options))
    sums = {"theme_reasons": scores[-1] - learned.typical_score_, "themes": 1}
    for name, total in (sums | {"theme_a_against_b": scores[-1] - scores[-2]}).items():
        table = sections[name].table
        values, is_theme = table.iloc[:, 1], table["criterion"] == ""
        assert [values[is_theme].sum(), values[~is_theme].sum()] == pytest.approx([total] * 2)
        assert ((table["low"] <= values) & (values <= table["high"])).all() and sections[
            name
        ].figure
    across = learned.capacity_.interactions().loc[themes["One"], themes["Two"]].sum(axis=None)
    assert sections["theme_interactions"].table["estimate"].tolist() == pytest.approx([across])
    ends = sections["firmness"].table[["lower", "upper"]].stack().dropna()
    for (name, _), weight in ends.items():  # As they are printed.
        moved = reweighted(learned, name, weight).integral(learned.utilities(options))
        assert moved.argmax() != learned.decision_function(options).argmax()
    assert len(ends) > 0
