"""Files that earlier releases saved. They must open whole, and give the same results."""

import gzip
import json

import numpy as np
import pytest

from capacitas import ChoquetRanker, load_model, read_table
from capacitas._util.model_file import VERSION
from capacitas.formats import exports as formats
from capacitas.formats.analysis_file import analysis_bytes
from capacitas.formats.models import model_to_bytes
from capacitas.label_ranking.learners.catalogue import LEARNERS, name_of
from capacitas.study.options.analysis import Analysis
from tests.helpers import FIXTURES

pytestmark = pytest.mark.filterwarnings("ignore::capacitas.DataWarning")
SAVED = FIXTURES / "saved"
EXPECTED = {
    listing.with_name(name): results
    for listing in sorted(SAVED.glob("*/results.jsonl"))
    for name, results in map(json.loads, listing.read_text().splitlines())
}
each_file = pytest.mark.parametrize("file", EXPECTED, ids=lambda f: f"{f.parent.name}-{f.name}")


def opened(file):
    return formats.open_saved(file.read_bytes(), file.name)


def results_of(file):
    rows, saved = read_table(file.with_name("rows.csv")), opened(file)
    model = load_model(file) if file.suffix == ".json" else saved.model
    methods = "decision_function", "predict", "predict_proba", "predict_pairwise"
    found = {name: getattr(model, name)(rows) for name in methods if hasattr(model, name)}
    if saved.description is not None:
        found["size"] = saved.description.table.frame.shape
        if not isinstance(saved, Analysis):
            found["stated"] = saved.description.preferences.totals
            found["taus"] = [accuracy.taus for accuracy in saved.comparison.values()]
        elif saved.description.graded:
            found["c_indices"] = saved.evaluation.model.c_indices
            found["refits"] = saved.refits.scores(rows)
            found["compared"] = saved.compared.comparison.by_method
    return {name: np.asarray(values).ravel().tolist() for name, values in found.items()}


@each_file
def test_a_saved_file_gives_the_same_results(file):
    found = results_of(file)
    for name, expected in EXPECTED[file].items():
        assert found[name] == pytest.approx(expected, abs=1e-9), name


@pytest.mark.parametrize(
    "file", [f for f in EXPECTED if f.parent.name == str(VERSION)], ids=lambda f: f.name
)
def test_the_format_has_not_changed_without_a_new_version(file):
    saved, content = opened(file), file.read_bytes()
    if file.suffix == ".json":
        again = model_to_bytes(saved.model)
    else:
        again, content = gzip.decompress(analysis_bytes(saved)), gzip.decompress(content)
    # Another zlib may pack the same array otherwise.
    first, second = (json.loads(c, object_hook=lambda d: d | {"data": 0}) for c in (content, again))
    assert first == second


def test_every_version_and_every_learner_has_its_files():
    assert {file.parent.name for file in EXPECTED} == {str(v + 1) for v in range(VERSION)}
    models = [opened(file).model for file in EXPECTED if file.suffix == ".json"]
    assert {name_of(m) for m in models if not isinstance(m, ChoquetRanker)} == set(LEARNERS)


def test_an_old_analysis_still_exports():
    for file in EXPECTED:
        if file.suffix != ".json" and isinstance(saved := opened(file), Analysis):
            assert b"Ranking report" in formats.OF_ANALYSIS["report"].make(saved)
            assert b"ChoquetRanker(" in formats.OF_ANALYSIS["script"].make(saved)
