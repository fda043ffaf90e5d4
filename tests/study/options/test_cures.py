"""One click cures a finding, and one undo takes any edit back."""

import numpy as np
import pytest

from capacitas import DataWarning, load_model
from capacitas.choquet.settings.methods import AUTOMATIC, CLASSIC
from capacitas.formats.saved import model_bytes, open_saved, study_bytes
from capacitas.formats.script import script_bytes
from capacitas.study.workspace import Workspace
from capacitas.values.judgements import Judgement
from tests.helpers import graded_options, table_of

X, Y = graded_options(0, rows=200, noise=0.1)
CLEAN, ROWS = X.assign(grade=Y), np.arange(200)
# A fault in a table, the code of its finding, and its cure.
FAULTS = {
    "copy": (CLEAN.assign(again=2 * X["c0"]), "duplicate_column", "Ignore it"),
    "leak": (CLEAN.assign(bonus=Y + X["c0"] / 9), "made_from_grade", "Ignore it"),
    "slips": (CLEAN.assign(c1=X["c1"].mask(ROWS < 2, -512)), "outlier", "'-512' as missing"),
    "outlier": (CLEAN.assign(c1=X["c1"].mask(ROWS == 7, 512)), "outlier", "'512' as missing"),
    "typo": (
        CLEAN.assign(site=np.where(ROWS == 9, "Nortehrn", np.where(ROWS % 2, "Northern", "South"))),
        "typo",
        "'Nortehrn' as 'Northern'",
    ),
    "swapped letters": (
        CLEAN.assign(site=np.where(ROWS == 9, "Claen", np.where(ROWS % 2, "Clean", "Faulty"))),
        "typo",
        "'Claen' as 'Clean'",
    ),
    "tiny class": (CLEAN.assign(grade=np.where(ROWS == 4, 7, Y)), "tiny_class", "'7' as '2'"),
}


def studied(frame, *, automatic=True):
    space = Workspace()
    space.use_table(table_of(frame))
    space.options.set_method(AUTOMATIC if automatic else CLASSIC)
    space.options.edit_column("grade", role="grade")
    return space


def with_code(study, code):
    return [f for f in study.described.findings(study.settings) if f.code == code]


@pytest.mark.parametrize("automatic", [True, False])
@pytest.mark.parametrize("fault", FAULTS)
def test_a_cure_ends_its_finding_and_undo_brings_it_back(fault, automatic):
    frame, code, label = FAULTS[fault]
    study = studied(frame, automatic=automatic).options
    before, (finding,) = study.described, with_code(study, code)
    assert label in finding.cure.label
    study.cure(finding.column, finding.cure)
    assert not with_code(study, code) and not with_code(open_saved(study_bytes(study), "a"), code)
    study.undo()
    assert study.described is before and with_code(study, code) == [finding]


def test_a_wrong_direction_and_a_hump_are_cured():
    hump = CLEAN.assign(heat=(Y / 2 + X["c0"] / 3) * np.where(ROWS % 2, 1, -1))
    study = studied(hump, automatic=False).options
    study.edit_column("c1", direction="cost")
    for code in ("against_trend", "not_monotone"):
        (finding,) = with_code(study, code)
        study.cure(finding.column, finding.cure)
        assert not with_code(study, code)
    assert study.method == AUTOMATIC
    study.undo()
    assert study.method == CLASSIC and study.last_edit == "the change to 'c1'"


def test_a_correction_is_told_makes_the_fit_stale_and_follows_a_corrected_file():
    frame = FAULTS["slips"][0]
    study = (space := studied(frame)).options
    study.fitting(measure=False).run()
    study.cure("c1", with_code(study, "outlier")[0].cure)
    assert study.stale(study.fit)
    assert "'-512' in 'c1' counts as missing" in str(*space.table.corrections)
    space.use_table(table_of(frame.assign(c1=frame["c1"].mask(ROWS == 50, -512))))
    assert np.flatnonzero(space.table.frame["c1"].isna()).tolist() == [0, 1, 50]


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("fault", ["slips", "typo", "tiny class"])
def test_the_script_makes_the_same_corrections(fault, tmp_path, monkeypatch):
    frame, code, _ = FAULTS[fault]
    study = studied(frame).options
    (finding,) = with_code(study, code)
    study.cure(finding.column, finding.cure)
    study.fitting(measure=False).run()
    monkeypatch.chdir(tmp_path)
    frame.to_csv("simulated.csv", index=False)
    monkeypatch.setattr("sys.argv", ["script"])
    exec(script_bytes(study.fit), made := {})
    assert made["ranker"].capacity_.mobius() == pytest.approx(study.model.capacity.mobius())


def test_undo_goes_back_through_columns_and_judgements_but_not_to_another_table():
    study = (space := Workspace()).options
    space.use_table(table_of(X.head(9)))
    space.choose_row_kind("ungraded")
    steps = [study.described]
    for edit in (
        lambda: study.state([Judgement(0, 1), Judgement(2, 3)]),
        lambda: study.edit_column("c0", direction="cost"),
        lambda: study.take_back({Judgement(0, 1)}),
    ):
        edit()
        steps.append(study.described)
    for earlier in steps[-2::-1]:
        study.undo()
        assert study.described is earlier
    study.edit_column("c0", direction="cost")
    space.use_table(table_of(X.head(12)))
    assert study.last_edit is None


@pytest.mark.filterwarnings("ignore::capacitas.DataWarning")
def test_a_correction_holds_for_scored_and_later_files_until_it_is_taken_back():
    frame = FAULTS["slips"][0]
    study = (space := studied(frame)).options
    study.cure("c1", with_code(study, "outlier")[0].cure)
    study.fitting(measure=False).run()
    scores = study.score(study.described.table)["score"]
    assert study.score(table_of(frame.rename(columns=str.upper)))["score"].equals(scores)
    for later in (CLEAN, frame):
        space.use_table(table_of(later))
    opened = open_saved(study_bytes(space.options), "a")
    assert opened.described.table.frame["c1"].isna().sum() == 2
    opened.take_back_correction(*opened.described.table.corrections)
    assert opened.described.table.frame["c1"].min() == -512


def test_without_its_typo_a_column_is_a_known_scale_again():
    scale = ["poor", "fair", "good", "excellent"]
    words = np.where(np.isin(ROWS, [7, 11]), "excelent", np.resize(scale, 200))
    study = studied(CLEAN.assign(service=words)).options
    study.cure("service", with_code(study, "typo")[0].cure)
    cells = study.described.table.frame["service"]
    assert cells.cat.ordered and list(cells.cat.categories) == scale


@pytest.mark.parametrize("fault", ["slips", "typo"])
def test_a_correction_holds_in_the_model_file(fault, tmp_path):
    frame, code, _ = FAULTS[fault]
    study = studied(frame).options
    (finding,) = with_code(study, code)
    study.cure(finding.column, finding.cure)
    fit = study.fitting(measure=False).run()
    (tmp_path / "model.json").write_bytes(model_bytes(fit.model))
    with pytest.warns(DataWarning, match="As you chose"):
        scores = load_model(tmp_path / "model.json").decision_function(frame)
    assert scores == pytest.approx(fit.model.scores(study.described.table.frame), abs=1e-12)
