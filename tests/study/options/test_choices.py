import numpy as np
import pandas as pd
import pytest

from capacitas import ChoquetRanker
from capacitas.choquet.estimators.ranker import fitted_model, params_of
from capacitas.study.options import shares
from capacitas.study.options.description import OptionDescription
from capacitas.study.options.scored import Scored
from capacitas.tables.reader import table_from_bytes
from tests.helpers import ROOT, mixed_options

pytestmark = pytest.mark.filterwarnings("ignore::capacitas.DataWarning")


@pytest.fixture(scope="module")
def trips():
    """A minute is worth 0.5 in price."""
    rng, people = np.random.default_rng(0), 500
    keys = [range(1, people + 1), range(1, 5), ["bus", "car", "train"]]
    table = pd.MultiIndex.from_product(keys, names=["person", "task", "mode"]).to_frame(index=False)
    table["income"] = rng.integers(20, 90, people)[table["person"] - 1]
    table["price"], table["minutes"] = rng.integers(10, 60, (2, len(table)))
    merit = rng.gumbel(size=len(table)) - table["price"] / 8 - table["minutes"] / 16
    return table.assign(chosen=(merit == merit.groupby(table.index // 3).transform("max")) * 1)


def described(table):
    content = table.to_csv(index=False).encode()
    return OptionDescription(table_from_bytes(content, "a.csv"), automatic=True)


FORMS = {
    "numbered anew": lambda t: t,
    "numbered through": lambda t: t.assign(task=t.index // 3),
    "shuffled": lambda t: t.sample(frac=1, random_state=0),
    "marks": lambda t: t.assign(chosen=t["chosen"].map({1: "x"})),
    "words": lambda t: t.assign(chosen=t["chosen"].map({1: "Yes", 0: "no"})),
    "named once": lambda t: t.assign(**t[["person", "task"]].where(t["mode"] == "bus")),
    "flag first": lambda t: t[["chosen", *t.columns[:-1]]],
}


@pytest.mark.parametrize("form", FORMS)
def test_sets_are_found_however_they_are_written(trips, form):
    description = described(FORMS[form](trips.head(240)))
    roles = {view.name: view.role for view in description.column_views()}
    assert roles == {
        **{"person": "person", "task": "set", "mode": "category", "income": "trait"},
        **{"price": "criterion", "minutes": "criterion", "chosen": "grade"},
    }
    data = description.dataset(description.params(params_of(ChoquetRanker.auto())))
    assert (np.bincount(data.sets, data.grades) == 1).all() and data.sets.max() == 79
    assert not description.with_column("task", role="ignored").with_role("set")


def test_graded_tables_have_no_sets():
    X, y = mixed_options(0, rows=200)
    assert not described(X.assign(lot=np.arange(200) // 4, won=(y == y.max()) * 1)).with_role("set")
    assert not described(pd.read_csv(ROOT / "sample_data" / "mammographic.csv")).with_role("set")


def test_the_audit_tells_of_a_backward_flag_and_of_two_winners(trips):
    table, settings = trips.head(240), params_of(ChoquetRanker.auto())
    backward = described(table.assign(chosen=2 - table["chosen"]))
    assert "Each set has just one 1" in backward.findings(settings)[0]
    double = described(
        table.assign(chosen=table["chosen"].mask(table.index < 2, 1).mask(table.index == 2, 0))
    )
    assert "More than one option is chosen in 1 set ('1, 1')" in double.findings(settings)[0]


def test_what_a_change_is_worth_keeps_the_share(trips):
    ranker = ChoquetRanker.auto().fit(
        trips[["price", "minutes"]], trips["chosen"], sets=trips[["person", "task"]]
    )
    rows = trips.head(3).assign(price=[30, 35, 40], minutes=[40, 35, 30])
    scored = Scored.of(fitted_model(ranker), rows, rows["mode"])
    option, quicker = scored.option(0), {"price": 30, "minutes": 30}
    offset = shares.offset(scored.model, quicker, option.score, "price")
    assert offset == pytest.approx(5, rel=0.2)
    assert "'minutes' is worth" in shares.worth_finding(scored.model, option, quicker, "price")
    for price, stays in ((30, False), (30 + offset, True)):
        new = scored.what_if(option, quicker | {"price": price})[0]
        table = shares.shares_of_choice(scored, option, new.score).table
        changed = rows.assign(price=[price, 35, 40], minutes=[30, 35, 30])
        np.testing.assert_allclose(table["then"][rows["mode"]], ranker.predict_choice(changed))
        assert np.allclose(table["now"], table["then"]) == stays


def test_the_first_place_is_the_best_and_stays_the_grade_without_the_sets(trips):
    table = trips.head(240)
    places = (table["price"] + table.index / 1e3).groupby(table.index // 3).rank()
    description = described(
        table.drop(columns="chosen").assign(place=places)[["place", *table.columns[:-1]]]
    )
    assert [(c.name, c.direction) for c in description.with_role("grade")] == [("place", "cost")]
    assert description.with_column("task", role="ignored").with_role("grade")[0].name == "place"
