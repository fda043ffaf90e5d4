"""A fitted model is measured as it is, and a gap must matter."""

import numpy as np
import pandas as pd
import pytest

from benchmarks.simulated import drifting, interacting, loans, tariffs
from capacitas import (
    ChoquetClassifier,
    ChoquetRanker,
    InputError,
    c_index,
    check,
    evaluate,
    load_model,
    read_table,
    report,
)
from capacitas.choquet.estimators.ranker import fitted_model, ranker_holding
from capacitas.choquet.fitted.decisions import AcceptancePolicy, decide
from capacitas.label_ranking import (
    AutoLabelRanker,
    CalibratedLabelRanker,
    LinearPlackettLuce,
    kendall_tau,
)
from capacitas.label_ranking.learned import model_of
from tests.helpers import FIXTURES, ranked_cases, ticked_cases

pytestmark = pytest.mark.filterwarnings("ignore::capacitas.DataWarning")


def parts(table):
    return table.drop(columns="grade"), table["grade"]


@pytest.fixture(scope="module")
def ranker():
    return ChoquetRanker().fit(*parts(loans(0, 3_000).drop(columns="branch")))


@pytest.mark.parametrize(("rows", "files"), [(200, 30), (100_000, 2)])
def test_files_like_the_fitted_one_seldom_raise_an_alarm(ranker, rows, files):
    tables = [parts(loans(seed, rows)) for seed in range(1, files + 1)]
    assert np.mean([not check(ranker, X, y).holds for X, y in tables]) <= 0.1
    assert np.mean([not check(ranker, X).holds for X, _ in tables]) <= 0.1


def test_twice_the_bad_rate_needs_new_chances_and_renewing_keeps_the_ranking(ranker, tmp_path):
    X, y = parts(loans(1, 1_000, bad=1))
    found = check(ranker, X, y)
    assert (found.verdict, bool(found)) == ("renew", False)
    predicted, counted = ranker.predict_proba(X)[:, 0].mean(), (y == 0).mean()
    assert found.chances.iloc[0, :2].tolist() == pytest.approx([predicted, counted])
    assert f"{predicted:.1%}" in found.finding and f"{counted:.1%}" in found.finding
    assert found.accuracy["c_index"] == pytest.approx(c_index(y, ranker.decision_function(X)))
    found.renewed().save(tmp_path / "m.json")
    renewed = load_model(tmp_path / "m.json")
    assert (renewed.decision_function(X) == ranker.decision_function(X)).all()
    assert check(renewed, *parts(loans(2, 1_000, bad=1))).holds


def test_a_shift_counts_by_what_it_does_to_the_scores(ranker):
    X, y = parts(loans(1, 200, shift=0.5))
    found = check(ranker, X)
    assert found.verdict == "refit" and found.shifts.index[found.shifts["shifted"]][-1] == "cover"
    X, y = parts(loans(1, 5_000, shift=0.5))
    assert check(ranker, X, y).holds  # The grades show that it did no harm.
    X = loans(1, 5_000)
    assert check(ranker, X.assign(staff=X["staff"] * 2)).holds


def test_new_levels_and_gaps_are_counted(ranker):
    X = loans(1, 1_000)
    X = X.assign(
        sector=X["sector"].mask(X.index < 50, "mining"), debt=X["debt"].mask(X.index < 300)
    )
    found = check(ranker, X)
    assert (found.shifts["new levels"]["sector"], found.shifts["gaps now"]["debt"]) == (0.05, 0.3)
    assert {"gaps", "new_levels"} <= set(found.findings["code"])


def test_grades_that_follow_another_rule_need_a_new_fit(ranker):
    X, y = parts(loans(1, 3_000))
    assert check(ranker, X.assign(cover=16 - X["cover"]), y).verdict == "refit"


def test_groups_by_a_column_that_the_model_does_not_use_equal_a_plain_count(ranker):
    policy = AcceptancePolicy(least_good=1, wrong_accept=12)
    model = fitted_model(ranker).changed(
        decision=decide(policy, fitted_model(ranker).link, None, 1e-6)
    )
    X, y = parts(loans(1, 2_000))
    found, scores = (
        check(ranker_holding(model), X, y, by="branch"),
        ranker.decision_function(X),
    )
    accepted = pd.Series(scores >= model.decision.accept_from)
    assert found.groups["accepted"].to_dict() == pytest.approx(
        accepted.groupby(X["branch"]).mean().to_dict()
    )
    north, is_own = found.groups.loc["North"], X["branch"] == "North"
    assert north["counted_lower"] < north["counted"] == pytest.approx((y[is_own] == 0).mean())
    assert (
        north["c_index_upper"]
        > north["c_index"]
        == pytest.approx(c_index(y[is_own], scores[is_own]))
    )
    said = found.findings.set_index("code")["finding"]
    assert "in 'South', but" in said["by_group"]
    assert (
        f"cost {(12 * (accepted & (y == 0)) + (~accepted & (y == 1))).mean():.4g} a row"
        in said["cost"]
    )
    assert check(ranker, X, by=X["income"]).groups["rows"].tolist() == [500] * 4
    assert check(ranker, X, by="branch").groups["accepted"].mean() == pytest.approx(0.5, abs=0.02)
    assert len(found.figures) == 3 and "By branch" in found.html


@pytest.mark.parametrize("noise", [0.2, 1.0])
def test_the_stated_error_is_near_the_spread_of_the_c_index(noise):
    X = interacting(0, 400, 0.3, noise)
    ranker, measured = ChoquetRanker().fit(X.drop(columns="grade"), X["grade"]), []
    later = interacting(1, 3_000, 0.3, noise)
    for _, rows in later.groupby(later.index // 100):
        measured.append(check(ranker, rows.drop(columns="grade"), rows["grade"]).accuracy)
    c_indices, errors, _ = np.transpose(measured)
    assert 0.8 < errors.mean() / c_indices.std(ddof=1) < 2


def test_with_a_time_there_is_a_row_a_period():
    known, later = drifting(0)
    periods = check(ChoquetRanker().fit(*parts(known)), *parts(later)).periods
    assert periods["rows"].sum() == 3_000 and periods.index[0].startswith(later["date"].min())


def test_many_grades_and_new_ones_can_be_checked_and_renewed():
    known, later = (interacting(seed, 400, 0) for seed in (0, 1))
    rng = np.random.default_rng(0)
    y, new = (table.pop("grade") + rng.random(400) for table in (known, later))
    ranker = ChoquetRanker().fit(known, y)
    assert check(ranker, later, new).holds
    assert (found := check(ranker, later, new + 0.7)).verdict == "renew"
    assert check(found.renewed(), later, new + 0.7).holds


def test_evaluate_and_report_measure_the_saved_model_on_rows_that_are_not_its_own():
    known, later = (
        read_table(FIXTURES / "later" / f"business_loans{end}.csv.gz") for end in ("", "_next")
    )
    ranker = ChoquetRanker().fit(known.drop(columns="outcome"), known["outcome"])
    X, y = later.drop(columns="outcome"), later["outcome"]
    found, predicted = evaluate(ranker, X, y), ranker.predict_proba(X)[:, 0].mean()
    assert found.table["mean"]["This model"] == pytest.approx(ranker.score(X, y), abs=0.03)
    assert f"{predicted:.1%}" in found.finding and "8.2%" in found.finding
    body = report(ranker, X, y).html.partition("<body>")[2]
    assert "8.2%" in body[: body.index("</header>")]


def test_the_fitted_rows_in_any_order_are_still_held_out_fold_by_fold():
    X, y = parts(interacting(0, 100, 0))
    model = ChoquetClassifier(ChoquetRanker.classic(C=100)).fit(X, y)
    assert len(evaluate(model, X[::-1], y[::-1]).splits) == 5
    assert len(evaluate(model, X[1:], y[1:]).splits) == 1
    assert "fitted_rows" in set(check(model, X, y).findings["code"])


def test_a_model_of_choices():
    known, later = tariffs(0), tariffs(1)
    ranker = ChoquetRanker().fit(known.iloc[:, 2:-1], known["chosen"], sets=known["set"])
    found = check(ranker, later, later["chosen"], by="local")
    assert found.holds
    assert found.accuracy["c_index"] == pytest.approx(
        ranker.score(later, later["chosen"], sets=later["set"])
    )
    careless = later["chosen"].mask(later["set"] % 2 == 0, 1 * (later.index % 4 == 0))
    assert not (found := check(ranker, later, careless)).holds
    assert check(found.renewed(), later, careless).holds
    with pytest.raises(InputError, match="Pass sets="):
        check(ranker, later.drop(columns="set"), later["chosen"])


@pytest.mark.parametrize(
    "make", [LinearPlackettLuce, lambda: AutoLabelRanker([LinearPlackettLuce()])]
)
def test_a_label_ranker(make):
    ranker, (X, Y) = make().fit(*ranked_cases(0, 400, noise=1)), ranked_cases(1, 600, noise=1)
    found = check(ranker, X, Y, by=X["a"] > 0)
    assert found.holds and check(ranker, X).holds and len(found.groups) == 2
    assert 2 * found.accuracy["c_index"] - 1 == pytest.approx(kendall_tau(Y, ranker.predict(X)))
    assert check(ranker, X.assign(a=X["a"] + 0.5)).shifts["shifted"].to_dict() == {
        "a": True,
        "b": False,
    }
    assert check(ranker, X, Y[:, [1, 0, 2, 3]]).verdict == "refit"
    X, Y = ranked_cases(2, 2_000, noise=1.45)
    assert (found := check(ranker, X, Y)).verdict == "renew"
    assert check(renewed := found.renewed(), X, Y).holds
    assert (renewed.predict(X) == ranker.predict(X)).all()


def test_sets_of_labels():
    ranker, (X, Y) = CalibratedLabelRanker().fit(*ticked_cases(0, 400)), ticked_cases(1, 400)
    assert check(ranker, X, Y).holds
    found = check(ranker, X, Y.assign(label_w=1))
    assert found.verdict == "refit" and found.chances["counted"].iloc[0] == pytest.approx(1)


@pytest.mark.parametrize("version", ["1", "2"])
def test_older_models_are_checked_with_what_they_have(version):
    folder = FIXTURES / "saved" / version
    for file in folder.glob("*.json"):
        if b"capacitas-model" in file.read_bytes()[:100]:
            model = load_model(file)
            ranker = getattr(model, "ranker_", model)
            known = fitted_model(ranker) if isinstance(ranker, ChoquetRanker) else model_of(ranker)
            rows = {
                f.name: [f.levels[0] if f.levels else f.high] * 300
                for f in known.table_schema.fields
            }
            found = check(model, pd.DataFrame(dict.fromkeys(known.inputs, 0) | rows))
            assert found.holds == (not len(found.shifts) or not found.shifts["shifted"].any())


def test_a_saved_model_holds_summaries_and_no_rows(tmp_path):
    sizes = []
    for rows in (2_000, 20_000):
        ChoquetRanker().fit(*parts(loans(0, rows))).save(tmp_path / "m.json")
        sizes.append(
            len(fitted_model(load_model(tmp_path / "m.json")).table_schema.model_dump_json())
        )
    assert sizes[1] < 1.2 * sizes[0] < 4_000


def alike(random, rows, kind):
    """X, y and further arguments of a fit."""
    X, more = random.normal(size=(rows, 3)), {}
    if kind == "units":
        more["groups"] = np.arange(rows) // 10
        X = random.normal(size=(rows // 10, 3))[more["groups"]] + 0.3 * X
    if kind == "days":
        more["time"] = np.sort(random.integers(900, size=rows))
    merit = X @ [1.2, 0.8, 0.5] + random.logistic(size=rows)
    return X, merit.round(2) if kind == "numbers" else np.digitize(merit, [-1, 1]), more


@pytest.mark.parametrize(
    ("kind", "rows"), [("units", 200), ("numbers", 20_000), ("days", 30), ("plain", 2)]
)
def test_alarms_are_rare_with_units_many_grades_days_and_few_rows(kind, rows):
    alarms = []
    for seed in range(4):
        random = np.random.default_rng(seed)
        X, y, more = alike(random, 400, kind)
        ranker = ChoquetRanker().fit(X, y, **more)
        for _ in range(2 if rows > 1_000 else 8):
            X, y, more = alike(random, rows, kind)
            alarms.append(
                not check(ranker, X, None if kind == "units" else y, time=more.get("time"))
            )
    assert np.mean(alarms) <= 0.15


def test_top_lists_hold_on_rows_like_the_fitted_ones():
    (X, Y), (later, truth) = (ranked_cases(seed, 3_000, noise=2) for seed in (0, 1))
    ranker = LinearPlackettLuce(unranked="lower").fit(X, np.where(Y <= 2, Y, np.nan))
    found = check(ranker, later, np.where(truth <= 2, truth, np.nan))
    assert found.holds
    np.testing.assert_allclose(found.chances["predicted"], found.chances["counted"], atol=0.03)


def test_a_column_that_differs_within_sets_splits_the_options():
    random = np.random.default_rng(0)
    X, sets = pd.DataFrame(random.normal(size=(900, 2)), columns=["a", "b"]), np.arange(900) // 3
    brand = np.tile(list("ABC"), 300)
    merit = (X @ [1.5, 1] + 2 * (brand == "B") + random.gumbel(size=900)).groupby(sets)
    y = merit.rank(ascending=False).eq(1) * 1
    found = check(ChoquetRanker().fit(X, y, sets=sets), X, y, by=brand, sets=sets).groups
    assert found["counted"].tolist() == pytest.approx(y.groupby(brand).mean().tolist())
    assert found["predicted"].sum() == pytest.approx(1)
    assert found.loc["B", "counted_lower"] > found.loc["B", "predicted"]


def test_odd_splits_and_times(ranker):
    X, y = parts(loans(1, 120))
    assert check(ranker, X, y, by=pd.Series([1, "a", 2.5] * 40)).groups["rows"].tolist() == [40] * 3
    with pytest.raises(InputError, match="2 times"):
        check(ranker, X, y, time=[1, 2])
