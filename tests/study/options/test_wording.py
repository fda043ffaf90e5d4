"""Numbers are rounded one way everywhere, and a sentence opens with what decided."""

import pandas as pd
import pytest

from capacitas import Capacity, ChoquetRanker
from capacitas.choquet.estimators.ranker import fitted_model
from capacitas.study.figures.capacity import shapley_bars
from capacitas.study.options import reasons
from capacitas.study.options.fits import settings_summary
from tests.helpers import graded_options, results_of


def test_a_theme_of_one_has_the_per_cent_of_its_bar():
    capacity = Capacity.from_mobius({"a": 0.7221, "b": 0.2779})
    ranker = ChoquetRanker.classic(themes={"A": "a", "B": "b"})
    model = fitted_model(ranker.use_capacity(capacity, [[0, 1], [1, 0]]))
    table = results_of(model).chosen(["themes"])[0].printed()[::2]
    assert tuple(table[reasons.SHAPLEY]) == shapley_bars(capacity).data[0].text == ("72%", "28%")


def test_a_setting_is_printed_without_the_noise_of_floats():
    model = fitted_model(ChoquetRanker.classic(k=1, C=0.1 * 3_074).fit(*graded_options(0, rows=30)))
    chosen = model.model_copy(update={"params": model.params.changed(C="auto")})
    given, found = (
        results_of(m).chosen(["settings"])[0].table["value"]["C"] for m in (model, chosen)
    )
    assert (given, found) == ("307.4", "307.4 (chosen from the data)")
    assert "C = 307.4;" in settings_summary(model)


@pytest.mark.parametrize(
    ("steps", "decision", "opening"),
    [
        ([0.2, -0.1, -0.05], "reject", "What counts most against it is that b 2 lowers"),
        ([0.2, -0.15, -0.1], None, "What counts most against it is that b 2 lowers"),
        ([-0.2, 0.1, 0.05], "accept", "What counts most for it is that b 2 raises"),
        ([-0.2, 0.1, 0.05], "reject", "Above all, a 1 lowers"),
        ([0.2, -0.1, -0.05], "review", "Above all, a 1 raises"),
        ([0.2, 0.1, 0], "reject", "No criterion counts against it, but its score is too low"),
        ([-0.2, -0.1, 0], "accept", "No criterion counts for it, but its score is high enough"),
    ],
)
def test_the_first_reason_is_one_for_the_outcome(steps, decision, opening):
    table = pd.DataFrame({"value": ["1", "2", "3"], "reason": steps}, ["a", "b", "c"])
    assert f"a typical option. {opening}" in reasons.reason_finding(
        "X", table, 0.5, decision=decision
    )
