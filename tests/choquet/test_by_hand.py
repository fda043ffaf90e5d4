"""Curves that are set by hand hold exactly, and the rest is fitted around them."""

import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone

from capacitas import Capacity, ChoquetRanker, InputError, bootstrap, load_model
from capacitas.choquet.scales.by_hand import set_by_hand
from capacitas.choquet.scales.kinds import Code, NumberScale
from capacitas.choquet.settings.hand_curves import HandCurve
from tests.helpers import coffees, mixed_options

pytestmark = pytest.mark.filterwarnings("ignore::capacitas.DataWarning")
X, y = mixed_options(0, rows=90)
CURVES = {
    "price": {"floor": 800, "flat": (1200, 1500)},
    "days": {"points": {5: 1, 10: 0.4, 25: 0}},
    "Service": {"points": {"MEDIUM": 0.9}},
}
COSTS = {"price": "cost", "days": "cost"}
MEAN = Capacity.from_mobius(dict.fromkeys(X, 0.25))
FITS = {
    "automatic": lambda r: r.fit(X, y),
    "classic": lambda r: r.set_params(scaling="minmax", C=100).fit(X, y),
    "quantile": lambda r: r.set_params(scaling="quantile", C=100).fit(X, y),
    "choices": lambda r: r.fit(X, y, sets=X.index // 3),
    "judgements": lambda r: r.fit_preferences(X, [np.argsort(-y.cat.codes.to_numpy())[::30]]),
    "given": lambda r: r.use_capacity(MEAN, X),
}


def with_values(name, values, rows=X):
    return rows.iloc[[0] * len(values)].assign(**{name: values})


@pytest.mark.parametrize("kind", FITS)
def test_what_is_set_holds_exactly_and_after_saving(kind, tmp_path):
    FITS[kind](ChoquetRanker(directions=COSTS, curves=CURVES)).save(tmp_path / "model.json")
    ranker = load_model(tmp_path / "model.json")
    for values in ([0, 600, 800], [1200, 1333.3, 1500]):
        assert len({*ranker.decision_function(with_values("price", values))}) == 1
    prices = ranker.utilities(with_values("price", [800, 1200, 2000]))["price"].tolist()
    assert prices[0] == 1 > prices[1] > prices[2] == 0
    days = ranker.utilities(with_values("days", [1, 5, 7.5, 10, 25, 40]))["days"]
    assert days.tolist() == pytest.approx([1, 1, 0.7, 0.4, 0, 0], abs=1e-15)
    levels = with_values("service", ["low", "medium", "high"])
    assert ranker.utilities(levels)["service"].tolist() == [0, 0.9, 1]
    assert kind != "classic" or FITS[kind](clone(ranker)).capacity_ == ranker.capacity_


def test_the_weights_and_chances_are_those_of_a_fit_on_the_set_utilities():
    ranker = ChoquetRanker.classic(C=100, tol=1e-6, directions=COSTS, curves=CURVES).fit(X, y)
    plain = ChoquetRanker(scaling="none", C=100, tol=1e-6).fit(utilities := ranker.utilities(X), y)
    assert ranker.decision_function(X) == pytest.approx(
        plain.decision_function(utilities), abs=1e-3
    )
    assert ranker.predict_proba(X) == pytest.approx(plain.predict_proba(utilities), abs=0.03)
    scores = bootstrap(ranker, X, y, refits=3, n_jobs=1).scores(with_values("price", [1200, 1500]))
    assert scores[:, 0] == pytest.approx(scores[:, 1], abs=1e-12)


def test_another_curve_takes_over_what_a_cap_forbids():
    rng = np.random.default_rng(0)
    options = pd.DataFrame({"a": (a := rng.random(400)), "like a": a + rng.normal(0, 0.1, 400)})
    grades = pd.qcut(a + rng.normal(0, 0.05, 400), 5, labels=False)
    free, capped = (
        ChoquetRanker(k=1, curves=curves).fit(options, grades).capacity_.shapley()["like a"]
        for curves in (None, {"a": {"cap": 0.3}})
    )
    assert capped > free + 0.3


def test_fixing_one_level_does_not_make_the_noise_of_the_others_count():
    rng = np.random.default_rng(0)
    options = pd.DataFrame(
        {"a": rng.random(400), "kind": rng.choice([*"ghijklmnopqrstuvwxyz"], 400)}
    )
    grades = pd.qcut(options["a"] + rng.normal(0, 0.3, 400), 4, labels=False)
    free, fixed = (
        ChoquetRanker(curves=curves).fit(options, grades).capacity_.shapley()["kind"]
        for curves in (None, {"kind": {"points": {"g": 0.5}}})
    )
    assert fixed < free + 0.01


def test_a_category_a_gap_and_a_code_get_their_places():
    lots, grades = (part[:200] for part in coffees())
    lots = lots.assign(defects=lots["defects"].mask(lots.index % 9 == 0, -9))
    curves = {"origin": {"points": {"Kenya": 0.25, None: 0}}, "defects": {"points": {-9: 0.1}}}
    ranker = ChoquetRanker(k=1, codes={"defects": [-9]}, curves=curves).fit(lots, grades)
    utilities = ranker.utilities(with_values("origin", ["Kenya", None], lots))
    assert utilities["origin"].tolist() == [0.25, 0] and utilities["defects"].tolist() == [0.1] * 2


@pytest.mark.parametrize("seed", range(60))
def test_any_edit_holds_on_any_curve_and_keeps_its_direction(seed):
    rng = np.random.default_rng(seed)
    way, heights = ["benefit", "cost", "free"][seed % 3], np.array([0, *rng.random(6), 1])
    heights = {"benefit": np.sort(heights), "cost": -np.sort(-heights), "free": heights}[way]
    line = {
        "knots": range(8),
        "utilities": heights,
        "fill": 0.5,
        "codes": [Code(value=-9, utility=1)],
    }
    ends, at, utility = (
        np.sort(rng.uniform(0.5, 6.5, (2, 2))).tolist(),
        rng.uniform(0, 7),
        rng.random(),
    )
    curve = HandCurve.read("x", {"flat": ends, "points": {at: utility} if seed % 2 else {}})
    cells = pd.Series(rng.uniform(0, 7, 50))
    scale = set_by_hand(NumberScale(name="x", direction=way, **line), curve, cells, "median")
    assert all(np.ptp(scale.at(np.linspace(low, high, 9))) == 0 for low, high in ends)
    assert not seed % 2 or scale.at(np.array([at]))[0] == utility
    assert way in ("free", scale.direction)


@pytest.mark.parametrize(
    "curves",
    [
        ["price"],
        {"prise": {"cap": 900}},
        {"price": {"top": 900}},
        {"price": {"cap": "high"}},
        {"price": {"cap": 0}},
        {"price": {"flat": [(900, 800)]}},
        {"price": {"points": {900: 2}}},
        {"price": {"points": {None: 0}}},
        {"price": {"cap": 900, "points": {1000: 1, 1500: 0}}},
        {"service": {"points": {"splendid": 1}}},
    ],
)
def test_what_cannot_be_set_is_refused(curves):
    with pytest.raises(InputError):
        ChoquetRanker.classic(k=1, C=10, curves=curves).fit(X, y)
