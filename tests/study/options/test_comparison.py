import re
from dataclasses import replace

import cvxpy as cp
import numpy as np
import pandas as pd
import pytest

from capacitas._util.errors import collect_warnings
from capacitas._util.progress import silent
from capacitas.choquet.data.oracles import PairOracle
from capacitas.choquet.solvers.cutting_plane import CuttingPlane
from capacitas.study.options import comparison_tables as tables
from capacitas.study.options.comparison import Comparison, compare
from capacitas.study.options.rivals import polynomial_features
from tests.helpers import all_pairs, graded_options, unguessed


@pytest.mark.parametrize("degree", [1, 2, 3])
def test_rank_svm_has_the_papers_kernel_and_the_all_pairs_optimum(degree):
    X, y = graded_options(degree, rows=30, noise=0.1)
    X = X.to_numpy()
    features, (better, worse) = polynomial_features(X, degree), all_pairs(y)
    np.testing.assert_allclose(features.T @ features + 1, (X @ X.T + 1) ** degree)
    w = cp.Variable(len(features))
    loss = cp.mean(cp.pos(1 - (features[:, better] - features[:, worse]).T @ w))
    optimum = cp.Problem(cp.Minimize(cp.sum_squares(w) / 2 + 1e3 * loss)).solve(cp.CLARABEL)
    assert CuttingPlane(PairOracle(features, y), None, 1000).solve(
        1e3, 1e-7, silent
    ).objective == pytest.approx(optimum)


@pytest.mark.parametrize(
    ("score", "verdict"), [(np.min, "Interactions help"), (np.mean, "do not help")]
)
def test_the_verdict_follows_the_data(score, verdict):
    rng = np.random.default_rng(0)
    X = rng.random((200, 2))
    frame = pd.DataFrame(X, columns=["a", "b"]).assign(
        grade=score(X, axis=1) + rng.normal(0, 0.04, 200)
    )
    found = compare(*unguessed(frame, bins=4), splits=5, max_k=2)
    assert (found.by_method.shape, found.by_k.shape) == ((5, 6), (5, 2))
    assert found.by_method.mean().min() > 0.85
    assert verdict in tables.verdict(found)


def made_up(choquet):
    spread = np.array([-0.01, 0.01])
    methods = pd.DataFrame(
        {"Weighted mean": 0.8 + spread, "Choquet": choquet + spread, "Boosting": 0.8 + spread}
    )
    return Comparison(
        methods, pd.DataFrame({1: 0.8 + spread, 2: choquet + spread}), [2, 2], "minmax"
    )


def test_the_papers_tables():
    # As in the paper: 12 wins of 15 are enough at the 5 % level.
    results = {f"set_{i}": made_up(0.9 if i < 12 else 0.7) for i in range(15)}
    methods, wins, by_k = tables.all_tables(results).values()
    assert methods.iloc[0].tolist() == [
        "set_0",
        "0.8000 ± 0.0141 (2.5)",
        "0.9000 ± 0.0141 (1)",
        "0.8000 ± 0.0141 (2.5)",
    ]
    assert methods.iloc[-1].tolist() == ["average rank", "2.30", "1.40", "2.30"]
    assert wins.iloc[1].tolist() == ["Choquet", "12 (p = 0.035)", "", "12 (p = 0.035)"]
    assert by_k.iloc[0].tolist() == ["set_0", "0.8000 ± 0.0141", "0.9000 ± 0.0141 *"]
    assert r"set\_0 & 0.8000 $\pm$ 0.0141 (2.5) &" in tables.latex_text(methods)
    assert r"{[}\textbackslash input\{x\} \& $<$5\% \\" in tables.latex_text(
        pd.DataFrame({"a": [r"[\input{x} & <5%"]})
    )
    assert "rule" not in tables.latex_text(methods)  # Those would need the package booktabs.


def needing_both(rows=160):
    rng = np.random.default_rng(0)
    X = rng.random((rows, 3))
    grades = pd.qcut(X.min(axis=1) + rng.normal(0, 0.01, rows), 6, labels=False)
    return pd.DataFrame(X, columns=list("abc")).assign(grade=grades)


@pytest.mark.parametrize("automatic", [False, True])
@pytest.mark.parametrize("max_k", [1, 2])
def test_the_choquet_row_keeps_to_the_largest_k(automatic, max_k):
    params, data = unguessed(needing_both(), C=1e4)
    if automatic:
        params = params.changed(scaling="shapes", directions="learned")
    found = compare(params, data, splits=2, max_k=max_k)
    assert found.chosen_k == [max_k] * 2
    assert found.by_method["Choquet"].tolist() == found.by_k[max_k].tolist()
    assert ("were not tried" in tables.verdict(found)) == (max_k == 1)


def test_rivals_are_measured_where_no_weighted_mean_can_be_fitted():
    params, data = unguessed(needing_both(24)[["a", "grade"]].assign(a=lambda f: -f.grade))
    with collect_warnings() as warnings:
        found = compare(params.changed(directions="benefit"), data, splits=2, max_k=1)
    assert found.by_method.mean()[["Weighted mean", "RankSVM d=1"]].tolist() == [0.5, 1]
    assert warnings[0].code == "too_few_rows" and "12 rows" in warnings[0]
    assert "could not be fitted counts as chance" in warnings[1]


FLAT, SHAKY = np.zeros(4), np.array([-0.1, 0.1, -0.1, 0.1])


@pytest.mark.parametrize(
    ("additive", "pairs", "chosen_k", "words"),
    [
        (0.8 + FLAT, 0.8 + FLAT + 1e-9, [2] * 4, "do not help.*within noise of gradient"),
        (0.8 + FLAT, 0.8 + SHAKY, [1] * 4, "differ too much to tell"),
        (0.8 + FLAT, 0.9 + FLAT, [1] * 4, "help at a fixed k = 2"),
        (0.8 + FLAT, 0.9 + FLAT, [1, 1, 1, 2], "most often at k = 2"),
        (0.5 + SHAKY, 0.5 - SHAKY, [1] * 4, "No method is clearly better than chance"),
    ],
)
def test_the_verdict_says_no_more_than_the_splits_show(additive, pairs, chosen_k, words):
    own = pairs if 2 in chosen_k else additive
    methods = pd.DataFrame({"Weighted mean": additive, "Choquet": own, "Boosting": additive})
    found = Comparison(methods, pd.DataFrame({1: additive, 2: pairs}), chosen_k, "minmax")
    assert re.search(words, tables.verdict(found))


def test_equal_ks_share_the_star_and_ranks_are_averaged_over_the_same_methods():
    tied = made_up(0.8)
    assert tables.k_table({"a": tied}).iloc[0, 1:].str.endswith("*").all()
    wider = replace(tied, by_method=tied.by_method.assign(**{"RankSVM d=3": 0.9}))
    averages = tables.methods_table({"a": tied, "b": wider}).iloc[-1]
    assert averages.tolist() == ["average rank", "2.00", "2.00", "2.00", ""]
