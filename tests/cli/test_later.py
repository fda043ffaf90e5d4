"""A later file is read as the fitted one was, or refused."""

import io
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from benchmarks.simulated import graded
from capacitas import ChoquetRanker, DataWarning, InputError, load_model, read_table
from capacitas.choquet.estimators.ranker import fitted_model
from capacitas.label_ranking.learned import model_of
from tests.helpers import FIXTURES, ROOT, ranked_cases

pytestmark = [
    pytest.mark.filterwarnings("ignore::capacitas.DataWarning"),
]
FILES = FIXTURES / "later"
OF_LABELS = "--task", "labels", "--learner", "linear"


def saved(table, name="t.csv"):
    if isinstance(table, pd.DataFrame):
        (table.to_excel if name.endswith("xlsx") else table.to_csv)(name, index=False)
    return name if isinstance(table, pd.DataFrame) else table


@pytest.fixture
def fit(capacitas):
    def fitted(table, *flags):
        flags = flags if "--task" in flags or "--target" in flags else ("--target", "grade", *flags)
        status, _, err = capacitas("fit", saved(table), "-o", "m.json", "--no-evaluate", *flags)
        assert status == 0, err
        return load_model("m.json")

    return fitted


@pytest.fixture
def score(capacitas):
    return lambda table, name="later.csv": capacitas("score", "m.json", saved(table, name))


def options(seed=0, rows=200):
    """With units, which the texts of `written` add."""
    rng = np.random.default_rng(seed)
    table = pd.DataFrame(
        {"on time": rng.integers(60, 101, rows), "weight": rng.integers(50, 150, rows)}
    )
    merit = table["on time"] / 12 - table["weight"] / 30
    return table.assign(grade=graded(rng, merit.to_numpy(), 0.4))


def written(table):
    return table.astype(str).assign(
        **{
            "on time": table["on time"].astype(str) + "%",
            "weight": table["weight"].astype(str) + " kg",
        }
    )


@pytest.mark.parametrize("flags", [(), ("--classic",)])
def test_categories_that_look_like_numbers_in_a_later_file_score_the_same(fit, score, flags):
    ranker = fit(FILES / "engines.csv", *flags)
    whole = score(FILES / "engines.csv").table.set_index("Supplier")["score"]
    later = score(FILES / "engines_later.csv").table.set_index("Supplier")["score"]
    assert len(later) == 30 and later.equals(whole[later.index])
    for reader in (read_table, pd.read_csv):
        assert (
            ranker.decision_function(reader(FILES / "engines_later.csv")).tolist() == later.tolist()
        )


@pytest.mark.parametrize("flags", [(), ("--category", "kind")])
@pytest.mark.parametrize(
    "levels",
    [
        ["1.1", "1.10", "1.2"],
        ["001", "002", "003", "004"],
        ["01", "02", "2A"],
        ["02115", "10001", "94110"],
    ],
)
def test_a_category_keeps_its_cells_text(fit, score, levels, flags):
    rng, table = np.random.default_rng(0), options()
    which = rng.integers(len(levels), size=200)
    table = table.assign(
        kind=np.array(levels)[which], grade=graded(rng, which % 2 + which / 4, 0.3)
    )
    assert sorted(fitted_model(fit(table, *flags)).scales[2].levels) == sorted(levels)
    whole = score(table).table["score"]
    for rows in (table.drop_duplicates("kind"), table[table["kind"] == levels[1]].head(2)):
        scored = score(rows)
        assert (
            scored.table["score"].tolist() == whole[rows.index].tolist()
            and "not seen" not in scored.err
        )


def test_the_library_refuses_a_number_that_may_be_two_categories(fit, score):
    table = options().assign(kind=np.resize(["1.1", "1.10", "1.2"], 200))
    ranker = fit(table.assign(grade=table["grade"] + table.index % 2))
    with pytest.raises(InputError, match=r"may be '1.1' and '1.10'.*text=\['kind'\]"):
        ranker.decision_function(read_table("t.csv"))
    scores = ranker.decision_function(read_table("t.csv", text=["kind"]))
    assert scores.tolist() == score(table).table["score"].tolist()


def test_the_decimal_mark_of_the_fit_holds_for_a_later_file(fit, score):
    ranker = fit(FILES / "thousands.csv", "--decimal", ",")
    right = ranker.decision_function(table := read_table(FILES / "thousands.csv", decimal=","))
    assert table["Price"].min() > 900
    assert score(FILES / "thousands.csv").table["score"].tolist() == right.tolist()
    assert score(table).table["score"].tolist() == right.tolist()
    with pytest.raises(InputError, match=r"'Price' seems to be in another unit.*decimal mark"):
        ranker.decision_function(read_table(FILES / "thousands.csv", decimal="."))


@pytest.mark.parametrize("in_library", [False, True])
def test_other_units_are_converted_where_that_is_certain(fit, score, in_library):
    ranker, table = fit(written(options())), options(1, 30)
    if in_library:
        X = read_table("t.csv")
        (ranker := ChoquetRanker().fit(X.drop(columns="grade"), X["grade"])).save("m.json")
    later = pd.DataFrame({"on time": table["on time"] / 100})
    later["weight"] = (table["weight"] / 0.45359237).map("{:.6f} lb".format)
    scored, right = score(later), ranker.decision_function(table)
    np.testing.assert_allclose(scored.table["score"], right, atol=1e-6)
    assert (
        "from lb to kg" in scored.err and "to %" in scored.err and "was dropped" not in scored.err
    )
    for rows in (
        later,
        read_table("later.csv"),
        read_table("later.csv").assign(weight=table["weight"]),
    ):
        np.testing.assert_allclose(ranker.decision_function(rows), right, atol=1e-6)


@pytest.mark.parametrize(
    ("fitted", "later", "words"),
    [
        ("{} kg", "{} l", "is in l, but the model was fitted on kg"),
        ("${}", "€{}", "is in €.*on \\$"),
        ("{}", "{}000", "another unit"),
    ],
)
def test_a_unit_that_cannot_be_converted_is_refused(fit, score, fitted, later, words):
    table = options()
    ranker = fit(table.assign(weight=table["weight"].map(fitted.format)))
    status, out, err = score(table.assign(weight=table["weight"].map(later.format)))
    assert (status, out, err.count("\n")) == (2, "", 1) and "later.csv: 'weight'" in err
    with pytest.raises(InputError, match=f"{words}.*Convert"):
        ranker.decision_function(read_table("later.csv"))


def test_a_value_a_little_out_of_range_is_scored_and_flagged(fit, score):
    fit(table := options())
    scored = score(table.assign(weight=table["weight"] + 60))
    assert scored.table["score"].count() == 200 and "'weight' lies beyond the range" in scored.err


def survey():
    X, Y = ranked_cases(0)
    X = X.assign(
        income=(50_000 + 12_000 * X.pop("a")).round(-2), area=np.resize(["001", "002"], 120)
    )
    return X.join(pd.DataFrame(Y, columns=[*"wxyz"]).add_prefix("rank_"))


def test_a_label_ranker_reads_later_cases_through_its_schema(fit, score):
    ranker, table = fit(survey(), *OF_LABELS), survey().iloc[:, :3]
    assert model_of(ranker).features[2].levels == ["001", "002"]
    whole = score(table).table
    assert score(table[:2]).table.equals(whole[:2])
    for later, words in (
        (table.assign(income=table["income"] / 1000), "another unit"),
        (table.assign(b=None), "blank"),
    ):
        assert words in score(later).err
        with pytest.raises(InputError, match=words):
            ranker.predict(later)
    named = table.assign(name=[f"Case {i}" for i in table.index])
    named.loc[1, ["b", "income", "area"]] = None
    assert score(named).table.iloc[:3, 1].isna().tolist() == [False, True, False]


@pytest.mark.parametrize("flags", [(), ("--classic",)])
def test_a_new_level_of_a_known_scale_lies_between_its_neighbours_or_at_the_end(fit, score, flags):
    table = pd.read_csv(FILES / "ratings.csv")
    fit(table, *flags)
    scale = ["D", "CCC", "B", "BB", "BB+", "BBB", "AA", "AAA"]
    scored = score(pd.DataFrame({"rating": scale, "support": "medium", "price": 100}))
    d, ccc, b, bb, plus, bbb, aa, aaa = scored.table["score"]
    assert d == ccc == b < bb < plus < bbb < aa == aaa and "between 'BB' and 'BBB'" in scored.err


def test_a_missing_key_of_the_sets_is_refused(fit, score):
    fit(FILES / "trips.csv", "--target", "chosen")
    status, _, err = score(FILES / "trips_later.csv")
    assert status == 2 and "no column 'person'" in err and "Rename 'respondent'" in err
    later = pd.read_csv(FILES / "trips_later.csv").rename(columns={"respondent": "person"})
    assert score(later).table["chance"].sum() == pytest.approx(12)
    one_person = later[later["person"] == "P500"].drop(columns="person")
    assert score(one_person).table["chance"].sum() == pytest.approx(one_person["task"].nunique())


def test_rows_without_a_column_of_sets_are_one_set(fit, score):
    fit(ROOT / "sample_data" / "simulated_tenders.csv", "--target", "won")
    scored = score(FILES / "one_tender.csv")
    assert len(scored.out.splitlines()) == 6 and scored.table["chance"].sum() == pytest.approx(1)


@pytest.mark.parametrize("blank", [["weight"], ["on time", "weight"]])
def test_a_weighty_column_that_is_blank_throughout_is_refused(fit, score, blank):
    ranker, later = fit(options()), options(1, 20).assign(**dict.fromkeys(blank))
    status, _, err = score(later)
    assert status == 2 and all(name in err for name in blank)
    with pytest.raises(InputError, match="blank in every row"):
        ranker.decision_function(later)


def test_each_row_gives_one_row_and_one_with_no_values_has_no_score(fit, score):
    ranker = fit(options())
    Path("later.csv").write_text(
        "name,on time,weight\nA,90,80\nB,,70\nSmith and Sons (new): no bid,,\n"
    )
    assert score("later.csv").table["score"].isna().tolist() == [False, False, True]
    with pytest.warns(DataWarning, match="1 row with no values"):
        assert np.isnan(ranker.decision_function(pd.read_csv("later.csv"))).tolist() == [
            False,
            False,
            True,
        ]


def test_one_rule_says_what_is_the_same_text(fit, score):
    table = options()
    fit(table.assign(area=np.where(table["grade"] + table.index % 3 > 3, "Côte d'Azur", "Alsace")))
    spellings = ["Côte d'Azur", "Côte d’Azur", "CÔTE  D'AZUR.", "Co\u0302te d'Azur"]
    for area in spellings[1:]:
        scored = score(pd.DataFrame({"on time": 80, "weight": 90, "area": [area]}))
        assert scored.table.equals(
            score(pd.DataFrame({"on time": 80, "weight": 90, "area": spellings[:1]})).table
        )


def awkward(rng, rows=120):
    """Columns whose type a few of their rows would not show."""
    z = rng.normal(size=(9, rows))

    def pick(row, *levels):
        return np.array(levels)[(len(levels) * z[row].argsort().argsort()) // rows]

    table = pd.DataFrame(
        {
            "name": [f"Firm {i}" for i in range(rows)],
            "engine": pick(0, "1.0", "1.6", "2.0", "electric"),
            "pack": pick(1, "250 g", "500 g", "1 kg"),
            "code": pick(2, "001", "010", "100"),
            "price": [f"{x:,.0f}".replace(",", ".") for x in np.exp(7.5 + z[3])],
            "share": [f"{x:.0f}%" for x in (50 + 30 * z[4]).clip(0, 100)],
            "depth": [f"{x:.1f} m" for x in 9 + 2 * z[5]],
            "turnover": [f"{x / 1e3:.1f}M" if x > 999 else f"{x:.0f}k" for x in np.exp(7 + z[6])],
            "service": pick(7, "none", "Low", "low", "medium", "HIGH", "high."),
            "margin": z[8].round(2).astype(str),
        }
    )
    for name in table.columns[4:]:
        table[name] = table[name].mask(rng.random(rows) < 0.06, rng.choice(["", "N/A", "-"], rows))
    table.loc[3, "service"], table.loc[4, "margin"] = "medum", "11OO"
    return table, z


@pytest.mark.parametrize("seed", range(4))
def test_any_rows_in_any_order_and_format_score_as_in_the_whole(fit, score, seed):
    table, z = awkward(rng := np.random.default_rng(seed))
    flags = [(), ("--classic",), OF_LABELS, ()][seed]
    if flags == OF_LABELS:
        table[["rank_a", "rank_b", "rank_c"]] = (
            z.reshape(3, 3, -1).sum(axis=1).T
        ).argsort().argsort() + 1
    else:
        table["grade"] = graded(rng, z.sum(axis=0), 0.3)
    ranker = fit(table, *flags, "--decimal", ",")
    X = read_table("t.csv", decimal=",", text=["code"])
    whole = ranker.predict(X) if flags == OF_LABELS else ranker.decision_function(X)[:, None]
    for i, size in enumerate([120, 1, 1, 1, 2, 2, 3, 3, 5, 8, 20, 60]):
        rows = rng.permutation(120)[:size]
        status, out, err = score(table.iloc[rows], "later.xlsx" if i % 2 else "later.csv")
        assert status == 0, err
        printed = pd.read_csv(io.StringIO(out), float_precision="round_trip")
        assert printed["name"].tolist() == table["name"][rows].tolist()
        np.testing.assert_allclose(printed.iloc[:, 1 : 1 + whole.shape[1]], whole[rows], atol=1e-12)


def one_column(name, low, high, form):
    rng = np.random.default_rng(0)
    values, other = rng.uniform(low, high, 200), rng.normal(size=200).round(2)
    grade = graded(rng, 4 * (values - low) / (high - low) + other / 2, 0.4)
    return pd.DataFrame({name: list(map(form.format, values)), "other": other, "grade": grade})


@pytest.mark.parametrize(
    ("name", "low", "high", "form", "later", "same"),
    [
        ("margin", 3, 40, "{:.1f}%", ["0.8%", "0.2"], ["1.1%", "20%"]),
        ("margin", 0, 100, "{:.1f}%", ["0.95", "0.5"], None),
        ("price (EUR)", 50, 150, "{:.0f}", ["$100"], None),
        ("price (EUR)", 50, 150, "{:.0f}", ["€100"], ["100"]),
        ("price", 50, 150, "${:.0f}", ["$100", "€100", "$90", "$80"], None),
        ("mark", 1, 5, "{:.0f}", ["8/10"], None),
        ("mark", 1, 5, "{:.0f}", ["4/5"], ["4"]),
        ("weight_kg", 50, 150, "{:.0f}", ["70000 g"], ["70"]),
        ("length", 100, 3000, "{:.0f} m", ["1.500 km"], ["1500 m"]),
    ],
)
def test_a_unit_in_a_cell_or_header_is_obeyed(fit, score, name, low, high, form, later, same):
    ranker = fit(one_column(name, low, high, form), "--classic")
    scored = score(pd.DataFrame({name: later, "other": 0.5}))
    if same is None:
        assert scored.status == 2 and name in scored.err
        with pytest.raises(InputError):
            ranker.decision_function(read_table("later.csv"))
    else:
        expected = score(pd.DataFrame({name: same, "other": 0.5}), "same.csv").table["score"]
        assert scored.table["score"].equals(expected)
        np.testing.assert_allclose(ranker.decision_function(pd.read_csv("later.csv")), expected)


def test_the_library_refuses_a_level_that_the_reader_took_for_a_gap(fit):
    table = options().assign(zone=["10001", "20501", "9021A", "n/a x"] * 50)
    ranker = fit(table, "--category", "zone")
    saved(later := table[table["zone"] < "9"].head(9).assign(zone=["10001"] * 8 + ["9021A"]))
    with pytest.raises(InputError, match=r"text=\['zone'\]"):
        ranker.decision_function(read_table("t.csv"))
    as_text = ranker.decision_function(read_table("t.csv", text=["zone"]))
    np.testing.assert_allclose(as_text, ranker.decision_function(later))


def test_the_largest_fitted_rows_are_not_in_another_unit(fit, score):
    table = options(rows=500)
    table["weight"] = np.exp((table["weight"] / 25) ** 1.5).round()
    fit(table)
    assert len(score(table.nlargest(10, "weight")).table) == 10
