import pandas as pd
import pytest

from capacitas import Capacity, ChoquetRanker
from capacitas.choquet.estimators.ranker import fitted_model
from capacitas.formats.csv_file import csv_text
from capacitas.study.capacities import (
    capacity_table,
    importance_finding,
    indices_table,
    interaction_finding,
)
from tests.helpers import results_of

CAPACITY = Capacity.from_mobius(
    {"a": 0.4, "b": 0.3, "c": 0.1, ("a", "b"): -0.2, ("a", "b", "c"): 0.4}
)


def test_names_cannot_act_as_formulas_while_numbers_stay_numbers():
    table = pd.DataFrame({"=1+1": ["=SUM(A1)", "@x", "-cmd", "-5", None], "n": [-1.5, 2, 3, 4, 5]})
    assert csv_text(table).splitlines() == [
        "'=1+1,n",
        "'=SUM(A1),-1.5",
        "'@x,2.0",
        "'-cmd,3.0",
        "-5,4.0",
        ",5.0",
    ]


def test_the_capacity_table_has_both_forms():
    pair = capacity_table(CAPACITY).iloc[3]
    assert pair.tolist() == ["a", "b", "", -0.2, pytest.approx(0.5), pytest.approx(0)]
    model = fitted_model(ChoquetRanker.classic().use_capacity(CAPACITY, [[0, 0, 0], [1, 1, 1]]))
    (larger,) = results_of(model).chosen(["larger_sets"])
    assert larger.table.reset_index().to_numpy().tolist() == [["a + b + c", 3, 0.4]]
    assert indices_table(CAPACITY)["shapley"].sum() == pytest.approx(1)


def test_findings_name_what_the_figures_show():
    assert importance_finding(CAPACITY) == "'a' matters most (43%), and 'c' least (23%)."
    assert "need both 'a' and 'c' (+0.20)" in interaction_finding(CAPACITY)
    assert "weighted mean" in interaction_finding(Capacity.from_mobius({"a": 0.5, "b": 0.5}))
