"""Files that earlier releases saved. They must open whole, and give the same results."""

import gzip
import json
from functools import cache

import numpy as np
import pytest

from capacitas import InputError, load_model, read_table
from capacitas.choquet.estimators.ranker import ranker_holding
from capacitas.choquet.fitted.model import ChoquetModel
from capacitas.choquet.settings.params import Params
from capacitas.formats.exports import OF_STUDY, report_format
from capacitas.formats.saved import VERSION, model_bytes, open_file, open_saved, study_bytes
from capacitas.label_ranking.learned import model_of
from capacitas.label_ranking.learners.catalogue import LEARNERS, name_of
from capacitas.study.labels.study import LabelStudy
from capacitas.study.options.study import OptionStudy
from tests.helpers import FIXTURES

pytestmark = pytest.mark.filterwarnings("ignore::capacitas.DataWarning")
SAVED = FIXTURES / "saved"
EXPECTED = {
    listing.with_name(name): results
    for listing in sorted(SAVED.glob("*/results.jsonl"))
    for name, results in map(json.loads, listing.read_text().splitlines())
}
each_file = pytest.mark.parametrize("file", EXPECTED, ids=lambda f: f"{f.parent.name}-{f.name}")


rows_in = cache(lambda folder: read_table(folder / "rows.csv"))


@cache
def results_of(file, folder):
    rows, saved = rows_in(folder), open_file(file)
    fit, model = saved.fit, load_model(file) if file.suffix == ".json" else saved.model
    model = ranker_holding(model) if isinstance(model, ChoquetModel) else model
    methods = "decision_function", "predict", "predict_proba", "predict_pairwise"
    results = {name: getattr(model, name)(rows) for name in methods if hasattr(model, name)}
    if fit.description is not None:
        results["size"] = fit.description.table.frame.shape
        if isinstance(saved, LabelStudy):
            results["stated"] = fit.description.preferences.totals
            results["taus"] = [accuracy.taus for accuracy in fit.comparison.values()]
        elif fit.description.graded:
            results["c_indices"] = fit.evaluation.model.c_indices
            results["refits"] = fit.refits.scores(rows)
            if fit.model.choice:
                results["chances"] = model.predict_choice(rows)
                results["losses"] = fit.evaluation.baseline.choices["loss"]
            else:
                results["compared"] = saved.compared.comparison.by_method
    return {name: np.asarray(values).ravel().tolist() for name, values in results.items()}


@each_file
def test_a_saved_file_gives_the_same_results(file):
    results = results_of(file, file.parent)
    for name, expected in EXPECTED[file].items():
        assert results[name] == pytest.approx(expected, abs=1e-9), name


@pytest.mark.parametrize(
    "file", [f for f in EXPECTED if f.parent.name == str(VERSION)], ids=lambda f: f.name
)
def test_the_format_has_not_changed_without_a_new_version(file):
    saved, content = open_file(file), file.read_bytes()
    if file.suffix == ".json":
        again = model_bytes(saved.model)
    else:
        again, content = gzip.decompress(study_bytes(saved)), gzip.decompress(content)
    # Another zlib may pack the same array otherwise.
    first, second = (json.loads(c, object_hook=lambda d: d | {"data": 0}) for c in (content, again))
    assert first == second


def test_every_version_and_every_learner_has_its_files():
    assert {file.parent.name for file in EXPECTED} == {str(v + 1) for v in range(VERSION)}
    models = [open_file(file).model for file in EXPECTED if file.suffix == ".json"]
    assert {name_of(m) for m in models if not isinstance(m, ChoquetModel)} == set(LEARNERS)


def test_an_old_analysis_still_exports():
    for file in EXPECTED:
        if file.suffix != ".json" and isinstance(saved := open_file(file), OptionStudy):
            assert b"Ranking report" in report_format().make(saved)
            assert b"ChoquetRanker(" in OF_STUDY["script"].make(saved)


@each_file
def test_a_file_saved_again_gives_the_same_results(file, tmp_path):
    saved = open_file(file)
    (tmp_path / file.name).write_bytes(
        study_bytes(saved) if saved.description else model_bytes(saved.model)
    )
    assert results_of(tmp_path / file.name, file.parent) == results_of(file, file.parent)


def test_a_version_1_analysis_opens_whole_and_fresh():
    studies = {file.stem: open_file(file) for file in (SAVED / "1").glob("*.capacitas")}
    assert [name for name, study in studies.items() if study.stale(study.fit)] == []
    graded, labels = studies["graded"], studies["labels_positions"]
    assert graded.settings.changed(themes=None) == Params.of(
        scaling="minmax", missing="drop", C=100, knowledge=["price matters more than days"]
    )
    assert graded.described.judgements == ((1, 0, False), (4, 5, True))
    assert graded.described.choices["price"].direction == "cost"
    assert graded.model.themes == {"terms": ["price", "days"]}
    assert graded.is_current(graded.compared)
    assert (labels.picked, labels.settings.learners) == ("tree", ("linear", "tree"))
    assert labels.fit.experiment.shape == (6, 3)
    assert model_of(studies["labels_long"].model).name_column == "id"


@pytest.mark.parametrize("file", sorted((SAVED / "1").glob("*.capacitas")), ids=lambda f: f.name)
def test_a_version_1_analysis_is_fitted_and_saved_again(file, tmp_path):
    study = open_file(file)
    old = study.fit
    study.fitting().run()
    (tmp_path / file.name).write_bytes(study_bytes(study))
    again = open_file(tmp_path / file.name)
    assert study.fit is not old
    assert again.stale(again.fit) is None
    assert again.settings == open_file(file).settings
    assert again.described.table.frame.equals(old.description.table.frame)
    assert model_bytes(again.model) == model_bytes(study.model)


def test_the_groups_of_a_version_2_analysis_are_its_themes():
    study = open_file(SAVED / "2" / "graded.capacitas")
    study.change_settings(k=study.fit.settings.k)
    assert study.model.themes == {"terms": ["price", "days"]} and study.stale(study.fit) is None


def checking(monkeypatch, check):
    """Have this stand in for all that checks a table before a fit."""
    for name in ("build_problem", "read_dataset"):
        monkeypatch.setattr(f"capacitas.study.options.description.{name}", check)
    monkeypatch.setattr("capacitas.study.labels.description.build_ranking_problem", check)


def refuse(*_, **__):
    raise InputError("A stricter check.")


@pytest.mark.parametrize("file", sorted(SAVED.glob(f"{VERSION}/*.capacitas")), ids=lambda f: f.name)
def test_opening_runs_no_checks_of_input(file, monkeypatch):
    checking(monkeypatch, lambda *_, **__: pytest.fail("The table was checked."))
    assert open_file(file).fit is not None


@pytest.mark.parametrize(
    "file", sorted(SAVED.glob("*/*.capacitas")), ids=lambda f: f"{f.parent.name}-{f.name}"
)
def test_an_analysis_opens_though_its_table_would_now_be_refused(file, monkeypatch):
    checking(monkeypatch, refuse)
    saved, rows = open_saved(study_bytes(open_file(file)), "again"), rows_in(file.parent)
    if isinstance(saved, OptionStudy):
        name, predicted = "decision_function", saved.model.scores(rows)
    else:
        name, predicted = "predict_pairwise", saved.model.predict_pairwise(rows)
    assert np.ravel(predicted) == pytest.approx(EXPECTED[file][name], abs=1e-9)


@pytest.mark.parametrize(
    ("name", "size", "margin", "holds_folds"),
    [
        ("1/graded", 39, 0.1636743731, False),
        ("2/graded", 39, 0.1636743731, True),
        ("2/automatic", 40, 0.1784160945, True),
        ("2/choices", 10, 0.2592724864, False),
    ],
)
def test_an_older_analysis_keeps_its_chance_margin(name, size, margin, holds_folds, monkeypatch):
    def chance(study):
        return study.fit.evaluation.size, study.fit.evaluation.chance_margin

    study = open_file(SAVED / f"{name}.capacitas")
    assert chance(study) == (size, pytest.approx(margin, abs=1e-9))
    checking(monkeypatch, refuse)
    assert chance(open_saved(study_bytes(study), "again")) == chance(study)
    roughly = pytest.approx(margin, rel=1e-9 if holds_folds else 0.4)
    assert chance(open_file(SAVED / f"{name}.capacitas")) == (size, roughly)
