"""What a row is, on the command line: each guess, its effect, and the flag that undoes it."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from benchmarks.simulated import graded, interacting
from capacitas import load_model
from capacitas.choquet.estimators.ranker import fitted_model
from tests.helpers import FIXTURES

pytestmark = pytest.mark.filterwarnings("ignore::capacitas.DataWarning")
FILES = FIXTURES / "structure"


@pytest.fixture
def fit(capacitas):
    def fitted(table, target, *flags, measure=False):
        if isinstance(table, pd.DataFrame):
            table.to_csv("t.csv", index=False)
        file = "t.csv" if isinstance(table, pd.DataFrame) else FILES / table
        flags += () if measure else ("--no-evaluate",)
        status, out, err = capacitas(
            "fit", file, "--target", target, "-o", "m.json", "--json", *flags
        )
        assert status == 0, err
        return json.loads(out)

    return fitted


def about(said, code):
    return [name for one in said["findings"] if one["code"] == code for name in one["columns"]]


def text_of(said, code):
    (text,) = (one["text"] for one in said["findings"] if one["code"] == code)
    return text


@pytest.mark.parametrize("kind", ["text", "number", "absent", "renamed"])
def test_suppliers_that_recur_are_held_out_whole(fit, kind):
    table = pd.read_csv(FILES / "supplier_years.csv")
    ids = table.pop("supplier id")
    if kind == "renamed":
        table = table.assign(甲=ids).sample(frac=1, random_state=0)
    elif kind != "absent":
        table["supplier id"] = ids if kind == "text" else ids.str[1:].astype(int)
    said = fit(table, "grade", measure=True)
    assert said["held_out"]["c_index"] < 0.6 and said["held_out"]["question"].startswith("new ")
    assert about(said, "unit") and "may_be_noise" in {one["code"] for one in said["findings"]}
    assert "free" not in load_model("m.json").directions_.values()


def test_one_flag_says_that_the_rows_are_independent(fit):
    assert fit("supplier_years.csv", "grade")["roles"]["supplier id"] == "group"
    assert not about(fit("supplier_years.csv", "grade", "--independent"), "unit")


@pytest.mark.parametrize("name", ["customer id", "Kundennummer", "顧客"])
def test_customers_who_answer_several_times_do_not_make_features_help(capacitas, name):
    rng = np.random.default_rng(0)
    people = pd.DataFrame({name: [f"C{i}" for i in range(60)], "age": rng.integers(18, 80, 60)})
    people["income"] = rng.integers(15_000, 90_000, 60)
    who = np.repeat(np.arange(60), 5)
    worths = 3 * rng.normal(size=(60, 4))[who] + rng.gumbel(size=(300, 4))
    ranks = pd.DataFrame((-worths).argsort().argsort() + 1, columns=[*"ABCD"]).add_prefix("rank_")
    people.iloc[who].reset_index(drop=True).join(ranks).to_csv("t.csv", index=False)
    flags = "--task", "labels", "--learner", "forest", "-o", "m.json", "--json"
    said = json.loads(capacitas("fit", "t.csv", *flags).out)
    assert said["roles"][name] == "person" and said["held_out"]["tau"] < 0.15


@pytest.mark.parametrize("flags", [(), ("--classic",)])
def test_with_time_the_figure_is_for_later_rows_and_price_is_a_cost(fit, flags):
    said = fit("five_years.csv", "grade", *flags, measure=True)
    assert said["roles"]["date"] == "time" and said["held_out"]["question"] == "later rows"
    assert load_model("m.json").directions_ == {"price": "cost", "quality": "benefit"}


def test_a_time_can_be_named_and_ignored(fit):
    table = pd.read_csv(FILES / "five_years.csv")
    assert fit(table, "grade", "--ignore", "date")["roles"]["date"] == "ignored"
    table = table.assign(date=np.arange(len(table)) * 1.5).rename(columns={"date": "clock"})
    assert fit(table, "grade", "--time", "clock")["roles"]["clock"] == "time"
    assert load_model("m.json").directions_["price"] == "cost"


def test_a_column_that_is_filled_in_afterwards_is_left_out_unless_it_is_asked_for(fit):
    said = fit("rejection_reason.csv", "decision")
    assert about(said, "known_afterwards") == ["rejection reason"]
    new = pd.read_csv(FILES / "rejection_reason.csv").assign(**{"rejection reason": None})
    assert 0.2 < (load_model("m.json").predict(new) == "approved").mean() < 0.9
    said = fit("rejection_reason.csv", "decision", "--use", "rejection reason")
    assert said["roles"]["rejection reason"] == "criterion"


def test_an_amount_that_only_winners_have_is_left_out(fit):
    rng = np.random.default_rng(0)
    bids = pd.DataFrame({"tender": np.arange(300) // 3, "price": rng.normal(100, 10, 300).round(1)})
    merit = rng.gumbel(size=300) - bids["price"] / 5
    won = merit == merit.groupby(bids["tender"]).transform("max")
    said = fit(bids.assign(Auftragswert=(bids["price"] * 1.2).where(won), won=won * 1), "won")
    assert about(said, "known_afterwards") == ["Auftragswert"] and said["sets"] == 100


def test_a_total_that_the_grade_was_cut_from_is_named_and_measured_both_ways(fit):
    rng = np.random.default_rng(0)
    marks = interacting(0, 400, 0).drop(columns="grade")
    total = marks.sum(axis=1) + rng.normal(0, 0.25, 400)
    grades = np.where(rng.random(400) < 0.02, rng.integers(1, 5, 400), graded(rng, total, 0))
    said = fit(marks.assign(Summe=total, grade=grades), "grade", measure=True)
    assert about(said, "made_from_grade") == ["Summe"]
    assert said["held_out"]["c_index_with_disputed"] > said["held_out"]["c_index"] + 0.02


@pytest.mark.parametrize("name", ["default", "bad", "churned", "Ausfall", "risk"])
def test_an_event_to_avoid_is_the_worse_grade(fit, capacitas, name):
    table = pd.read_csv(FILES / "default_flag.csv")
    events = table.pop("default")
    table[name] = events.map({0: "low", 1: "high"}) if name == "risk" else events
    assert fit(table, name)["findings"][0]["code"] == "best_end"
    assert events[capacitas("score", "m.json", "t.csv").table["rank"] <= 40].sum() <= 1


@pytest.fixture
def reviews():
    """Marks in which 1 is best, and a proposal needs both of the first two."""
    rng = np.random.default_rng(0)
    proposal = np.repeat(rng.permutation(300) + 1, 3)
    marks = (rng.normal(3, 1, (301, 3))[proposal] + rng.normal(0, 1, (900, 3))).clip(1, 5).round()
    overall = marks[:, :2].max(axis=1) + marks[:, 2] / 3 + rng.normal(0, 0.4, 900)
    table = pd.DataFrame(marks, columns=["significance", "approach", "team"]).astype(int)
    ids = {"proposal": proposal, "reviewer": rng.integers(1, 120, 900)}
    return table.assign(**ids, overall=overall.round().astype(int))


def test_the_best_end_is_said_first_and_one_that_is_given_is_trusted(fit, capacitas, reviews):
    assert "the best is 7" in fit(reviews, "overall")["findings"][0]["text"]
    said = fit(reviews, "overall", "--best-grade", "lowest", "--analysis", "a")
    assert "the best is 1" in said["findings"][0]["text"] and not about(said, "may_be_upside_down")
    first = load_model("m.json").pairs().iloc[0]
    assert first["verdict"] == "clear" and first["estimate"] > 0.3
    capacitas("export", "a", "--format", "report", "-o", "r.html")
    assert "reverse the grade" not in Path("r.html").read_text("utf-8")


def test_identifiers_are_no_criteria_and_reviews_that_are_alike_are_no_duplicates(fit, reviews):
    said = fit(reviews, "overall")
    assert (said["roles"]["proposal"], said["roles"]["reviewer"]) == ("group", "person")
    assert "duplicate_rows" not in {one["code"] for one in said["findings"]}


@pytest.mark.parametrize("flags", [(), ("--classic",)])
def test_each_special_code_is_a_level_beside_the_curve(fit, capacitas, flags):
    said = fit("special_codes.csv", "outcome", *flags)
    assert about(said, "special_codes") == ["months_since_arrears"]
    probe = capacitas("score", "m.json", FILES / "special_probe.csv", "--probabilities").table
    truth = np.array([0.23, 0.65, 0.92, 0.27, 0.29, 0.93])
    if flags:  # A straight line cannot reach as far.
        assert probe["P(good)"][:3].is_monotonic_increasing and probe["P(good)"][3] < 0.4
    else:
        np.testing.assert_allclose(probe["P(good)"], truth, atol=0.08)


def test_codes_can_be_turned_off_or_named(fit):
    fit("special_codes.csv", "outcome", "--codes", "months_since_arrears=", "--codes", "income=20")
    scales = fitted_model(load_model("m.json")).scales
    assert [[code.value for code in scale.codes] for scale in scales] == [[20], [], []]


def test_loans_have_their_codes_and_one_verdict_a_criterion(fit):
    said = fit(
        "../later/business_loans.csv.gz",
        "outcome",
        "--know",
        "the importance of term months is between 0.05 and 0.1",
    )
    assert about(said, "special_codes") == [
        "interest cover",
        "bureau score",
        "months since delinquency",
    ]
    doubts = "unclear_effect", "small_effect", "overlapping_effect", "against_direction"
    named = [name for code in (*doubts, "against_own_trend") for name in about(said, code)]
    assert len(named) == len(set(named)) and "utilisation" not in named
    assert "term months" not in about(said, "small_effect")


@pytest.mark.parametrize("name", ["postal code", "PLZ", "zip"])
def test_a_postal_code_is_a_category_and_an_unseen_one_is_average(fit, name):
    rng = np.random.default_rng(0)
    area, X = rng.integers(12, size=500), pd.DataFrame({"size": rng.normal(size=500)})
    merit = np.resize([-1.5, 1.5, 1.5, 1.5], 12)[area] + X["size"].to_numpy()
    said = fit(X.assign(**{name: 10_115 + 140 * area}, grade=graded(rng, merit, 0.3)), "grade")
    assert said["roles"][name] == "category"
    new = pd.DataFrame({"size": 0.0, name: [10_256, 10_394, 99_998]})
    assert load_model("m.json").utilities(new)[name].nunique() == 1


def test_inspect_prints_the_same_guesses_without_a_fit(capacitas):
    status, out, _ = capacitas("inspect", FILES / "five_years.csv", "--json")
    said = json.loads(out)
    assert (status, said["rows"], said["sets"], said["held_out"]) == (0, 800, None, {})
    assert said["roles"] == {
        "date": "time",
        "price": "criterion",
        "quality": "criterion",
        "grade": "grade",
    }
    assert all(one.keys() == {"code", "columns", "text"} for one in said["findings"])
    assert "time" in text_of(said, "time")
