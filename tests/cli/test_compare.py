from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from distributed import Client, LocalCluster

from capacitas import load_model
from tests.helpers import INPUTS, graded_options

FILES = INPUTS / "suppliers.csv", INPUTS / "suppliers_words.csv"


@pytest.mark.xdist_group("workers")
def test_tables_are_printed_and_written(capacitas):
    done = capacitas("compare", *FILES, "--splits", 2, "--max-k", 2, "-o", "tables")
    assert done.status == 0
    assert all(
        words in done.out
        for words in ("RankSVM d=3", "average rank", "(p = 1)", "k=2", "gradient boosting")
    )
    assert "'grade' is the grade" in done.err
    assert (
        len(list(Path("tables").glob("table*.csv")))
        == len(list(Path("tables").glob("table*.tex")))
        == 3
    )


def test_automatic_settings_reach_the_model(capacitas):
    flags = ("--k", "auto", "--scaling", "auto", "--group", "supplier", "--no-evaluate")
    assert capacitas("fit", FILES[0], "--target", "grade", *flags, "-o", "m.json").status == 0
    model = load_model("m.json")
    assert (model.k, model.scaling, model.k_) == ("auto", "auto", 1)


def test_a_dask_cluster_gives_the_same_result(capacitas):
    X, y = graded_options(0, rows=40, n=2, noise=0.15)
    X.assign(grade=y).to_csv("a.csv", index=False)
    command = ("compare", "a.csv", "--splits", 4)
    alone = capacitas(*command)
    loopback = {"host": "127.0.0.1", "dashboard_address": None, "worker_dashboard_address": None}
    with LocalCluster(
        n_workers=2,
        threads_per_worker=1,
        scheduler_kwargs={"dashboard_address": "127.0.0.1:0", "dashboard": False},
        **loopback,
    ) as cluster:
        spread = capacitas(*command, "--scheduler", cluster.scheduler_address)
        with Client(cluster) as client:
            tasks = client.run(lambda dask_worker: dask_worker.state.executed_count)
    assert (spread.status, spread.out) == (0, alone.out)
    assert len(tasks) == 2
    assert all(tasks.values())


@pytest.mark.parametrize("flags", [(), ("--auto",)])
def test_the_largest_k_holds_for_the_choquet_row(capacitas, flags):
    X = pd.DataFrame(np.random.default_rng(0).random((120, 2)), columns=["a", "b"])
    X.assign(grade=pd.qcut(X.min(axis=1), 4, labels=False)).to_csv("a.csv", index=False)
    done = capacitas("compare", "a.csv", "--splits", 2, "--max-k", 1, "-o", "tables", *flags)
    assert "interactions were not tried" in done.out
    splits = pd.read_csv("tables/splits.csv")
    assert splits["Choquet"].tolist() == splits["k=1"].tolist()
