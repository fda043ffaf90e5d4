"""Studies that earlier releases kept on disk. They must open whole, and give the same results."""

import gzip
import json
import os
import shutil

import numpy as np
import pytest

from capacitas import InputError
from capacitas.formats.saved import VERSION
from capacitas.formats.store import Store
from tests.formats.test_saved_files import SAVED, rows_in

pytestmark = pytest.mark.filterwarnings("ignore::capacitas.DataWarning")
BROWSER, IDENTITY = "b" * 32, "5" * 32
each_version = pytest.mark.parametrize(
    "folder", [SAVED / str(v) for v in range(2, VERSION + 1)], ids=lambda f: f.name
)


def store_in(folder):
    return Store(folder / "store", days=30, most_bytes=1e9).of(BROWSER)


def copied_store(folder, to):
    shutil.copytree(folder / "store", to / "store")
    os.utime(store_in(to).folder / IDENTITY)  # Or it has expired.
    return store_in(to)


def results_of_work(work, folder):
    rows, evaluation = rows_in(folder), work.options.fit.evaluation
    results = {
        "scores": work.options.model.scores(rows),
        "refits": work.options.fit.refits.scores(rows),
        "c_indices": evaluation.model.c_indices,
        "chance": [evaluation.size, evaluation.chance_margin],
        "pairwise": work.labels.model.predict_pairwise(rows),
        "taus": [accuracy.taus for accuracy in work.labels.fit.comparison.values()],
    }
    return {name: np.asarray(values).ravel().tolist() for name, values in results.items()}


def assert_same_results(work, folder):
    results = results_of_work(work, folder)
    for name, expected in json.loads((folder / "store" / "results.json").read_text()).items():
        assert results[name] == pytest.approx(expected, abs=1e-9), name


@each_version
def test_a_stored_study_opens_whole_and_gives_the_same_results(folder, tmp_path):
    store = copied_store(folder, tmp_path)
    work = store.load(store.current)
    options, labels = work.options, work.labels
    assert (work.task, work.identity, work.table.frame.shape) == ("options", IDENTITY, (40, 9))
    assert options.method.name == options.model.method.name == "automatic"
    assert options.described.choices["price"].direction == "cost"
    assert labels.picked == "linear"
    assert (options.stale(options.fit), labels.stale(labels.fit)) == (None, None)
    assert_same_results(work, folder)
    store.save(work)
    assert_same_results(store.load(IDENTITY), folder)


@each_version
@pytest.mark.parametrize(
    "check",
    [
        "options.description.build_problem",
        "options.description.read_dataset",
        "labels.description.build_ranking_problem",
    ],
)
def test_a_stored_study_opens_though_its_table_would_now_be_refused(
    folder, check, tmp_path, monkeypatch
):
    def refuse(*_, **__):
        raise InputError("A stricter check.")

    monkeypatch.setattr(f"capacitas.study.{check}", refuse)
    assert_same_results(copied_store(folder, tmp_path).load(IDENTITY), folder)


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"version": VERSION + 1}, "The analysis was saved by a newer Capacitas"),
        ({"kind": "newer Capacitas"}, "It is damaged"),
    ],
)
def test_a_newer_study_is_told_from_a_damaged_one(change, cause, tmp_path):
    store = copied_store(SAVED / str(VERSION), tmp_path)
    file = store.folder / IDENTITY / "state.json.gz"
    state = json.loads(gzip.decompress(file.read_bytes()))
    state["studies"][0] |= change
    file.write_bytes(gzip.compress(json.dumps(state).encode()))
    with pytest.raises(InputError, match=f"cannot be opened. {cause}"):
        store.load(IDENTITY)
