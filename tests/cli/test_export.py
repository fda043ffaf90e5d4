import gzip
import io
import json
import runpy
import sys

import pandas as pd
import pytest

from capacitas import InputError, load_model, read_table
from capacitas.formats.saved import open_file, open_saved, study_bytes
from tests.helpers import INPUTS, ROOT, mixed_options

pytestmark = [
    pytest.mark.filterwarnings("ignore::capacitas.DataWarning"),
]
FLATS = ROOT / "sample_data" / "simulated_flats.csv"


@pytest.fixture
def suppliers(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    X, y = mixed_options(0, rows=60)
    X = X.assign(tier=["Tin", "Gold", "Iron"] * 20, year=[1, 2, 3, 4, 5, 6] * 10, grade=y)
    X.insert(0, "supplier", ["</script><b>x"] + [f"S{i}" for i in range(59)])
    X.loc[3, "price"] = None
    X.to_csv("suppliers.csv", index=False, sep=";", decimal=",")
    (tmp_path / "said.txt").write_text("Elm Terrace > Birch Road\nGarden Row = Harbour View\n")
    (tmp_path / "c.csv").write_text("set,mobius\nrent,0.3\nsize,0.3\nrent+size,0.4\n")
    return "suppliers.csv"


GRADED = ["--target", "grade", "--C", "100"]
FITS = {
    "plain": ["suppliers.csv", *GRADED],
    "full": [
        *["suppliers.csv", *GRADED, "--scaling", "learned", "--missing", "median", "--seed", "4"],
        *["--group", "year", "--decimal", ",", "--know", "price matters more than days"],
        *["--levels", "days=" + "<".join(map(str, range(31)))],
    ],
    "hostile": [INPUTS / "suppliers_hostile_names.csv", "--target", "grade"],
    "statements": [FLATS, "--preferences", "said.txt"],
    "given": [FLATS, "--capacity", "c.csv"],
    "close": [
        FLATS,
        "--preferences",
        "said.txt",
        "--capacity",
        "c.csv",
        "--solver",
        "min_distance",
    ],
}


@pytest.mark.parametrize("name", FITS)
def test_the_script_repeats_the_fit_and_the_analysis_reopens(
    capacitas, suppliers, tmp_path, monkeypatch, name
):
    assert (
        capacitas("fit", *FITS[name], "-o", "model.json", "--analysis", "a.capacitas").status == 0
    )
    for form, out in (("script", "fit.py"), ("model", "again.json"), ("report", "report.html")):
        assert capacitas("export", "a.capacitas", "--format", form, "-o", out).status == 0
    monkeypatch.setattr(sys, "argv", ["fit.py", str(FITS[name][0])])
    runpy.run_path("fit.py")
    rows = read_table(FITS[name][0])
    first, *others = (
        pd.Series(load_model(file).decision_function(rows))
        for file in ("model.json", "again.json", "reproduced_model.json")
    )
    assert all(first.equals(other) for other in others)
    content = (tmp_path / "a.capacitas").read_bytes()
    reopened = open_saved(content, "a")
    assert study_bytes(reopened) == content
    pd.testing.assert_frame_equal(reopened.description.table.frame.reset_index(drop=True), rows)


def test_the_report_is_whole_and_keeps_names_as_text(capacitas, suppliers, tmp_path):
    capacitas("fit", suppliers, *GRADED, "--classic", "-o", "model.json", "--analysis", "a")
    capacitas(
        "export", "a", "--format", "report", "--bootstrap", "20", "--jobs", "1", "-o", "r.html"
    )
    body = (tmp_path / "r.html").read_text("utf-8").rpartition("<body>")[2]
    for words in (
        "What to beware of",
        "Weighted mean",
        "biases included",
        ">random_state</td><td>0</td>",
        "scikit-learn",
        "Rank range",
    ):
        assert words in body
    assert body.count("Plotly.newPlot") == 9
    assert "&lt;/script&gt;&lt;b&gt;x" in body
    assert "<b>x" not in body
    assert " src=" not in body


def test_a_model_exports_in_every_format_that_needs_no_data(capacitas, suppliers, tmp_path):
    capacitas("fit", suppliers, *GRADED, "-o", "model.json", "--no-evaluate")
    starts = {
        "xlsx": b"PK",
        "csv": b"\xef\xbb\xbfcriterion_1",
        "kappalab": b"# A",
        "fmtools": b"# A",
        "xmcda": b"<?xml",
        "xmcda2": b"<?xml",
    }
    for form, start in starts.items():
        assert capacitas("export", "model.json", "--format", form, "-o", form).status == 0
        assert (tmp_path / form).read_bytes().startswith(start)
    assert capacitas("export", "csv", "--format", "kappalab", "-o", "again").status == 0
    assert (tmp_path / "again").read_bytes() == (tmp_path / "kappalab").read_bytes()
    for arguments, words in (
        (["model.json", "--format", "report", "-o", "r"], "fit --analysis"),
        (["model.json", "--format", "csv", "-o", "model.json"], "would overwrite"),
        ([suppliers, "--format", "csv", "-o", "r"], "no saved model or analysis"),
    ):
        result = capacitas("export", *arguments)
        assert (result.status, words in result.err) == (2, True)


def test_an_imported_capacity_scores_a_table_without_grades(capacitas, suppliers):
    assert (
        capacitas("fit", FLATS, "--capacity", "c.csv", "--cost", "rent", "-o", "m.json").status == 0
    )
    scored, flats = (
        pd.read_csv(io.StringIO(capacitas("score", "m.json", FLATS).out)),
        read_table(FLATS),
    )
    rent, size = (1700 - flats["rent"]) / 1000, (flats["size"] - 30) / 58
    assert list(scored) == ["flat", "score", "rank"]
    assert scored["score"].tolist() == pytest.approx(
        0.3 * (rent + size) + 0.4 * rent.clip(upper=size)
    )


def test_a_label_analysis_reopens_and_exports_a_labels_capacity(capacitas, suppliers, tmp_path):
    wine = ROOT / "sample_data" / "wine.csv"
    flags = [
        "--task",
        "labels",
        "--learner",
        "choquet",
        "--ignore",
        ",".join(read_table(wine).columns[3:13]),
    ]
    assert capacitas("fit", wine, *flags, "-o", "m.json", "--analysis", "a").status == 0
    content = (tmp_path / "a").read_bytes()
    assert study_bytes(open_saved(content, "a")) == content
    assert "--label" in capacitas("export", "a", "--format", "csv", "-o", "c").err
    assert (
        "Drop it" in capacitas("export", "a", "--format", "report", "--label", "x", "-o", "c").err
    )
    assert (
        capacitas(
            "export", "m.json", "--format", "xmcda", "--label", "cultivar 1", "-o", "c"
        ).status
        == 0
    )


def test_damage_anywhere_in_an_analysis_is_our_own_error(capacitas, suppliers, tmp_path):
    capacitas("fit", suppliers, *GRADED, "-o", "model.json", "--analysis", "a")
    content = (tmp_path / "a").read_bytes()
    plain = json.loads(gzip.decompress(content))
    said = plain["analysis"]["description"]
    broken = [content[:-20], json.dumps(plain | {"version": 99}).encode()]
    broken += [
        json.dumps(plain | {"analysis": plain["analysis"] | {key: value}}).encode()
        for key, value in [
            *((key, 7.5) for key in plain["analysis"]),
            ("description", said | {"columns": said["columns"][1:]}),
            ("description", said | {"judgements": [[0, 600, False]]}),
            ("description", said | {"table": 1}),
            ("fit", plain["analysis"]["fit"] | {"evaluation": {"model": 9}}),
            *[("settings", {"k": -1}), ("settings", {"nonsense": 1})],
        ]
    ]
    for content in broken:
        with pytest.raises(InputError, match=r"damaged|newer"):
            open_saved(content, "a")


def test_an_analysis_that_is_stale_or_has_no_model_says_so(capacitas, suppliers, tmp_path):
    capacitas("fit", suppliers, *GRADED, "-o", "model.json", "--analysis", "a", "--no-evaluate")
    study, commands = (
        open_file("a"),
        [("score", "a", suppliers), ("export", "a", "--format", "csv", "-o", "c")],
    )
    assert not any("last fit" in capacitas(*command).err for command in commands)
    study.change_settings(k=1)
    for fit, status, words in (
        (study.fit, 0, "settings have changed"),
        (None, 2, "a: This analysis has no model"),
    ):
        study.fit = fit
        (tmp_path / "a").write_bytes(study_bytes(study))
        for command in commands:
            done = capacitas(*command)
            assert (done.status, words in done.err) == (status, True)


def test_a_survey_becomes_a_report_and_a_workbook(capacitas, tmp_path):
    flags = ["--task", "labels", "--learner", "consensus", "-o", "m.json", "--analysis", "a"]
    assert capacitas("fit", INPUTS / "weighted.csv", *flags).status == 0
    assert capacitas("export", "a", "--format", "report", "-o", "r.html").status == 0
    assert "Base: 182 people" in (tmp_path / "r.html").read_text("utf-8")
    assert capacitas("export", "a", "--format", "xlsx", "-o", "t.xlsx").status == 0
    assert len(pd.read_excel(tmp_path / "t.xlsx", "Memberships", engine="calamine")) > 50
    assert "--analysis" in capacitas("export", "m.json", "--format", "report", "-o", "r").err
