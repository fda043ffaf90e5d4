"""Roles go by content, in any language, and leave ordinary tables alone."""

import numpy as np
import pandas as pd
import pytest

from benchmarks.simulated import drifting, graded, interacting, recurring_units
from capacitas import ChoquetRanker, DataWarning, audit, bootstrap, evaluate
from capacitas.choquet.analysis.bootstrap import saved_form
from capacitas.choquet.estimators.ranker import fitted_model
from capacitas.roles.codes import special_codes
from capacitas.roles.grade import is_best_when_lowest
from capacitas.roles.guess import guess_roles
from capacitas.roles.time import as_times

pytestmark = pytest.mark.filterwarnings("ignore::capacitas.DataWarning")


def roles_of(table):
    return guess_roles(table.drop(columns="grade"), table["grade"].to_numpy(dtype=float))


def codes_in(caught):
    return {one.message.code for one in caught if one.category is DataWarning}


def parts(table):
    return table.drop(columns="grade"), table["grade"]


@pytest.mark.parametrize("seed", range(30))
def test_nothing_is_guessed_about_independent_rows(seed):
    rng = np.random.default_rng(seed)
    rows, shared = rng.choice([40, 200, 1_500]), rng.normal(size=1_500)
    makers = [
        lambda z: z.round(rng.integers(3)),
        lambda z: (3 + z).clip(1, 5).round(),
        lambda z: np.exp(3 + z).round(),
        lambda z: (45 + 12 * z).clip(18, 80).round(),
        lambda z: np.where(z > 0.5, np.nan, z.round(2)),
        lambda z: np.where(z < 0, 0, (1_000 * z).round(-1)),
        lambda z: np.array(["north", "east", "south", "west"])[np.digitize(z, [-1, 0, 1])],
    ]
    latent = 0.6 * shared[:rows] + 0.8 * rng.normal(size=(rng.integers(2, 9), rows))
    table = pd.DataFrame({f"c{i}": rng.choice(makers)(z) for i, z in enumerate(latent)})
    table["grade"] = graded(rng, latent.sum(axis=0), 0.7, rng.integers(2, 6))
    found = roles_of(table)
    assert (found.guesses, found.marks) == ({}, ())
    assert not any(special_codes(cells) for _, cells in table.items())


@pytest.mark.parametrize("seed", range(5))
@pytest.mark.parametrize(("units", "each"), [(25, 12), (60, 6), (200, 2)])
def test_a_unit_without_an_id_is_found_in_any_order_of_rows(seed, units, each):
    table = recurring_units(seed, units, each, 0.5)[0].sample(frac=1, random_state=0)
    truth = table.pop("supplier")
    groups = roles_of(table).groups_in(table)
    assert groups.groupby(truth).nunique().max() == 1 and groups.nunique() >= 0.95 * units


@pytest.mark.parametrize(
    "form",
    ["%Y-%m-%d", "%d.%m.%Y", "%m/%d/%Y", "%d %b %Y", "%B %d, %Y", "%Y%m%d", "%Y-%m", "%b-%y"],
)
def test_dates_are_the_time_however_they_are_spelt_or_called(form):
    table = drifting(0, 200)[0]
    dates = pd.to_datetime(table.pop("date"))
    table["γ"] = dates.dt.strftime(form).astype(int if form == "%Y%m%d" else str)
    assert roles_of(table).having("time") == ["γ"]
    assert (np.diff(as_times(table["γ"])) >= 0).all()


def test_a_date_of_birth_is_no_time():
    assert not roles_of(drifting(0, 200)[0].rename(columns={"date": "birth date"})).having("time")


@pytest.mark.parametrize(
    ("amounts", "codes"),
    [
        (np.arange(80), [-9, -8, -7]),
        (np.arange(300, 850), [9_999]),
        (np.arange(1, 6), [8, 9]),
        (np.arange(18, 70), [98, 99]),
        (np.linspace(-3, 3, 50), [-999]),
        (np.linspace(0, 1, 50), [-512]),
        (np.arange(-9, 10), []),
        (np.arange(1, 100), []),
        (np.arange(1, 10), []),
        (np.array([199, 299, 399, 499, 999]), []),
    ],
)
def test_codes_stand_apart_from_amounts(amounts, codes):
    values = np.append(np.random.default_rng(0).choice(amounts, 400), np.repeat(codes, 10))
    assert special_codes(pd.Series(values)) == tuple(codes)


@pytest.mark.parametrize(("make", "code"), [(recurring_units, "unit"), (drifting, "time")])
def test_the_library_states_no_more_than_new_rows_give(make, code):
    known, new = (table.drop(columns="supplier", errors="ignore") for table in make(0))
    with pytest.warns(DataWarning) as caught:
        ranker = ChoquetRanker().fit(*parts(known))
    assert code in codes_in(caught)
    stated = evaluate(ranker, *parts(known)).table["mean"]["This model"]
    assert stated < ranker.score(*parts(new)) + 0.05


@pytest.mark.parametrize("signal", [0, 0.5])
def test_chances_hold_on_new_units(signal):
    known, new = recurring_units(1, signal=signal)
    ranker = ChoquetRanker().fit(*parts(known))
    right = (ranker.predict(new) == new["grade"]).mean()
    assert ranker.predict_proba(new).max(axis=1).mean() == pytest.approx(right, abs=0.05)


def test_chances_are_those_of_the_last_period():
    known = drifting(1)[0]
    ranker, last = ChoquetRanker().fit(*parts(known)), known.tail(60)
    expected = (ranker.predict_proba(last) @ ranker.classes_).mean()
    assert expected == pytest.approx(last["grade"].mean(), abs=0.2)
    assert expected > known["grade"].mean() + 1


def test_the_bootstrap_draws_whole_units():
    X, y = parts(recurring_units(0, signal=0.5)[0])
    ranker = ChoquetRanker.classic(C=100).fit(X, y)
    assert saved_form(bootstrap(ranker, X, y, refits=10, n_jobs=1)).units == 60


def test_each_guess_of_the_library_has_a_code_and_an_argument_that_undoes_it():
    X, y = parts(recurring_units(0, signal=1)[0].drop(columns="supplier"))
    X = X.assign(paid=X["price"].where(y == 4), year=2018 + X.index % 6)
    X["distance"] = X["distance"].mask(X.index < 18, -99)
    guesses = {"unit", "time", "known_afterwards", "special_codes"}
    assert set(audit(ChoquetRanker(), X, y)["code"]) >= guesses
    ranker = ChoquetRanker(codes={}, directions={"paid": "learned"})
    assert not set(audit(ranker, X, y, groups=False, time=False)["code"]) & guesses
    assert ranker.fit(X, y, groups=False, time=False).capacity_.criteria == tuple(X)


def test_an_array_is_scored_with_all_its_columns_though_one_was_left_out():
    X, y = parts(interacting(0, 200, 0))
    rows = X.assign(late=X["a"].where(y == 1)).to_numpy()
    ranker = ChoquetRanker().fit(rows, y)
    assert len(ranker.capacity_.criteria) == 6 and ranker.n_features_in_ == 7
    assert ranker.score(rows, y) > 0.8


@pytest.mark.parametrize(
    ("name", "spell"),
    [
        ("日付", lambda dates: dates.dt.strftime("%Y年%m月%d日")),
        ("x", lambda dates: dates.dt.strftime("%d%b%Y").str.upper()),
        ("x", lambda dates: dates.dt.strftime("%G-W%V")),
        ("x", lambda dates: dates.dt.strftime("FY%y")),
        ("x", lambda dates: "Q" + dates.dt.quarter.astype(str) + dates.dt.strftime(" %y")),
        ("x", lambda dates: dates.dt.strftime("%Y/") + (dates.dt.year - 1999).astype(str)),
        ("x", lambda dates: dates.dt.strftime("%Y-%m-%d").where(dates.index % 5 > 0)),
        ("timestamp", lambda dates: dates.astype("datetime64[s]").astype(int)),
        ("date", lambda dates: (dates - pd.Timestamp("1899-12-30")).dt.days),
        ("order year", lambda dates: dates.dt.year),
    ],
)
def test_time_is_found_as_people_and_programs_write_it(name, spell):
    table = drifting(0, 200)[0]
    table[name] = spell(pd.to_datetime(table.pop("date")))
    assert roles_of(table.sample(frac=1, random_state=0)).having("time") == [name]
    times = as_times(table[name])
    assert (np.diff(times) >= 0).all() and len(set(times)) >= 5


@pytest.mark.parametrize(("units", "each"), [(10, 40), (15, 25), (60, 6)])
@pytest.mark.parametrize("kind", ["no id", "ticker", "gaps"])
def test_units_are_found_though_they_are_few_or_their_traits_vary_or_have_gaps(units, each, kind):
    rng, table = np.random.default_rng(0), recurring_units(0, units, each)[0]
    table = table.sample(frac=0.9, random_state=0)
    truth, traits = table.pop("supplier"), ["staff", "distance", "floor space"]
    if kind == "ticker":
        table["ticker"] = truth.str.translate(str.maketrans("0123456789", "ABCDEFGHIJ"))
        table[traits] = (table[traits] * rng.normal(1, 0.02, (len(table), 3))).round(2)
    elif kind == "gaps":
        table[traits] = table[traits].mask(rng.random((len(table), 3)) < 0.15)
    groups = roles_of(table).groups_in(table)
    assert groups.groupby(truth).agg(lambda own: own.value_counts().max()).sum() > 0.95 * len(table)


@pytest.mark.parametrize("blank", [0, "none"])
def test_a_column_that_most_rows_of_one_side_have_is_known_only_afterwards(blank):
    rng, table = np.random.default_rng(0), interacting(0, 400, 0)
    values = rng.integers(1_000, 9_000, 400) if blank == 0 else rng.choice(["age", "debt"], 400)
    table["late"] = np.where((table["grade"] <= 2) & (rng.random(400) < 0.8), values, blank)
    assert roles_of(table).having("ignored") == ["late"]


@pytest.mark.parametrize(
    "name",
    [
        "time on site",
        "distance to store",
        "lines of code",
        "zip median income",
        "cp",
        "employee_num",
    ],
)
def test_an_amount_stays_whatever_its_name_ends_in(name):
    rng, table = np.random.default_rng(0), interacting(0, 400, 0)
    table[name] = (100 * table["a"] + 200 * table.pop("b") + 60 + rng.normal(0, 5, 400)).round()
    assert not roles_of(table).guesses


@pytest.mark.parametrize(
    "name",
    ["Risk Management Score", "loss_prevention_score", "churn_prevented", "complaint resolved"],
)
def test_a_grade_for_avoiding_an_event_is_best_when_highest(name):
    assert not is_best_when_lowest(pd.Series([1, 2, 3], name=name))


def test_rows_without_a_time_do_not_bring_the_drift_back():
    known = drifting(0)[0].sample(frac=1, random_state=0)
    known.loc[known.index[:120], "date"] = None
    with pytest.warns(DataWarning) as caught:
        ranker = ChoquetRanker().fit(*parts(known))
    assert "no_time" in codes_in(caught)
    assert ranker.directions_["price"] == "cost" and fitted_model(ranker).training.rows == 480
