import gzip
import io
import json
import runpy
import sys
import zipfile
from pathlib import Path

import pandas as pd
import pytest

from benchmarks.panels import MARKS, simulated
from capacitas import ChoquetRanker, load_model, report, standings
from capacitas.formats.saved import study_bytes
from capacitas.study.options.study import OptionStudy
from tests.helpers import table_of

NAMES = ["Heron", "Ibis", "Jackdaw", "Kestrel", "Linnet"]
FIT = "fit", "t.csv", "-o", "m.json", "--analysis", "a.capacitas", "--no-evaluate"


@pytest.fixture
def sheets(capacitas):
    table = simulated(0, entries=24, judges=5).sheets
    table["entry"] = [f"=Bid {number}" for number in table["entry"]]
    table["judge"] = [NAMES[number] for number in table["judge"]]
    table.insert(0, "mail", table["judge"] + "@example.org")
    table.to_csv("t.csv", index=False)
    return table


@pytest.mark.parametrize(
    "flags", [(), ("--name", "entry", "--group", "entry"), ("--person", "judge"), ("--classic",)]
)
def test_a_row_an_entry_is_the_same_in_command_library_and_script(
    capacitas, sheets, flags, monkeypatch
):
    said = json.loads(capacitas(*FIT, "--target", "overall", "--json", *flags).out)
    assert (said["roles"]["entry"], said["roles"]["judge"]) == ("group", "person")
    assert "standings" in [finding["code"] for finding in said["findings"]]
    scored = capacitas("score", "m.json", "t.csv", "--top", 5).table
    options = standings(load_model("m.json"), sheets, sheets["overall"], top=5).options
    assert scored["entry"].tolist() == ["'" + name for name in options.index]
    pd.testing.assert_frame_equal(scored[options.columns], options.reset_index(drop=True))
    means = sheets.groupby("entry")["overall"].mean()
    assert scored["mean_grade"].tolist() == pytest.approx(means[options.index].tolist())
    capacitas("export", "a.capacitas", "--format", "script", "-o", "fit.py")
    monkeypatch.setattr(sys, "argv", ["fit.py"])
    again = standings(runpy.run_path("fit.py")["ranker"], sheets, sheets["overall"], top=5).options
    pd.testing.assert_frame_equal(again, options)


def test_later_sheets_need_no_grades_and_rows_without_judges_are_scored_alone(capacitas, sheets):
    capacitas(*FIT, "--target", "overall")
    sheets.drop(columns="overall").rename(columns=str.upper).to_csv(
        "next.csv", index=False, sep=";"
    )
    assert len(capacitas("score", "m.json", "next.csv").table) == 24
    sheets[MARKS].to_csv("next.csv", index=False)
    alone = capacitas("score", "m.json", "next.csv")
    assert len(alone.table) == 72 and "'judge'" in alone.err


def test_weights_are_equal_or_given(capacitas, sheets):
    sheets.drop(columns="overall").to_csv("t.csv", index=False)
    means = sheets.groupby("entry")[MARKS].mean()
    for flags, weights in (
        ((), [1, 1, 1, 1]),
        (("--weights", "Idea=3, plan=1,team=0,impact=1"), [3, 1, 0, 1]),
    ):
        assert capacitas(*FIT, *flags).status == 0
        scored = capacitas("score", "m.json", "t.csv").table
        expected = (means @ weights / sum(weights))[scored["entry"].str[1:]]
        assert scored["mean_mark"].tolist() == pytest.approx(expected.tolist())
    for weights in ("idea=3", "idea=-1", "nonsense", "idea=0,plan=0,team=0,impact=0", "plot=1"):
        refusal = capacitas(*FIT, "--weights", weights)
        assert refusal.status == 2 and len(refusal.err.splitlines()) == 1


def test_no_export_names_a_judge_once_letters_are_asked_for(capacitas, sheets):
    printed = capacitas(*FIT, "--target", "overall").out
    assert any(name in printed for name in NAMES)
    scores, files = capacitas("score", "a.capacitas", "t.csv").out, []
    for form in ("report", "text", "tables", "xlsx", "script", "model"):
        assert (
            capacitas("export", "a.capacitas", "--format", form, "-o", "out", "--letters").status
            == 0
        )
        files.append(content := Path("out").read_bytes())
        if zipfile.is_zipfile(io.BytesIO(content)):
            files += map((book := zipfile.ZipFile(io.BytesIO(content))).read, book.namelist())
    files.append(capacitas(*FIT, "--target", "overall", "--letters").out.encode())
    files.append(gzip.decompress(Path("a.capacitas").read_bytes()))
    X, y = sheets.drop(columns="overall"), sheets["overall"]
    files.append((shared := report(ChoquetRanker(), X, y, letters=True, top=3)).html.encode())
    assert not [name for name in NAMES for content in files if name.encode() in content]
    assert sorted(shared.sections["judges"].table.index) == [*"ABCDE"]
    assert "chance of top 3" in shared.sections["standings"].table
    assert capacitas("score", "a.capacitas", "t.csv").out == scores


def test_agreed_weights_move_entries_and_not_sheets(sheets):
    X, y = sheets.drop(columns=["overall", "mail"]), sheets["overall"]
    ranker = ChoquetRanker(agreed={MARKS[-1]: 1}).fit(X, y)
    sections = report(ranker, X, y, sections=["agreed_changes", "firmness"]).sections
    changes = sections["agreed_changes"].table
    assert "firmness" not in sections and changes.index.is_unique
    assert set(changes.index) <= set(sheets["entry"]) and changes.max(axis=None) <= 24


def test_a_judge_keeps_one_letter_and_has_one_also_when_said_to_be_no_judge(sheets):
    study = OptionStudy()
    study.use_table(table_of(sheets))
    study.fitting(measure=False).run()
    study.ask(letters=True)
    letters = study.results(study.fitted).standings.judges
    later = sheets.assign(overall=sheets["overall"].to_numpy()[::-1])
    later.loc[0, "judge"] = "Merlin"
    again = study.results(study.fitted, table_of(later)).standings.judges
    assert again.tolist() == ["F", *letters[1:]]
    study.edit_column("judge", role="ignored")
    content = gzip.decompress(study_bytes(study.for_sharing()))
    assert not [name for name in NAMES if name.encode() in content]


def test_marks_where_less_is_better_are_not_taken_the_other_way(capacitas, sheets):
    (X := sheets.drop(columns=["overall", "mail"])).to_csv("t.csv", index=False)
    assert "--cost" in capacitas(*FIT, "--best-grade", "lowest").err
    highest, lowest = (standings(ChoquetRanker(best_grade=end), X) for end in ("highest", "lowest"))
    assert lowest.options.index[0] == highest.options.index[-1]


def test_a_misspelt_judge_is_named(capacitas, sheets):
    sheets.loc[sheets.index[sheets["judge"] == "Heron"][0], "judge"] = "Heronn"
    capacitas(*FIT, "--target", "overall")
    sheets.to_csv("next.csv", index=False)
    assert "'Heronn'" in capacitas("score", "m.json", "next.csv").err
