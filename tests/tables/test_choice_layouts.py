import io

import numpy as np
import pandas as pd
import pytest

from capacitas import ChoquetRanker, read_table
from capacitas._util.errors import Ambiguity, InputError
from capacitas.study.labels.description import LabelDescription
from capacitas.study.options.description import OptionDescription
from tests.tables.choices import MODES, choices, conjoint_export, text, travel, wide


def described(table):
    return OptionDescription(table, automatic=True)


def roles(table):
    return {column.name: column.role for column in described(table).columns}


def is_changed(table):
    return "layout" in [getattr(note, "code", None) for note in table.notes]


def assert_same(frame, long, names=("brand", "price", "battery", "choice")):
    names = list(names)
    assert text(frame[names].astype(object)) == text(long[names].astype(object))


FORMS = [
    ("{a}_{n}", "{n}"),
    ("{a}{n}", "choice{n}"),
    ("alt{n}.{a}", "{n}.0"),
    ("Option {c} - {a}", "Option {c}"),
    ("{a} ({c})", "{n}"),
    ("{a}_alt{n}", "{c}"),
    ("{m}_{a}", "{m}"),
    ("{a}.{m}", "{n}"),
    ("{m} {a}", "By {m}"),
    ("{a}_{n}", "{z}"),
]


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize(("header", "answer"), FORMS)
def test_a_random_long_table_comes_back_from_its_wide_form(read, header, answer, seed):
    rng = np.random.default_rng(seed)
    long = choices(seed, rng.integers(6, 20), rng.integers(2, 6), 3 + seed % 2)
    frame = wide(long, header, answer, by_option=seed == 1)
    frame = frame[["choice", *frame.columns[:-1]]] if seed == 2 else frame
    table = read(frame.to_csv(index=False, sep=",;\t"[seed]))
    assert list(table.frame) == ["person", "task", "option", "brand", "price", "battery", "choice"]
    assert_same(table.frame, long, table.frame.columns.drop("option"))
    assert list(table.frame.index[:2]) == ["2a", "2b"]
    assert [roles(table)[name] for name in ("person", "task", "choice")] == [
        "person",
        "set",
        "grade",
    ]


def test_a_column_with_no_telling_name_is_the_choice_if_the_attributes_say_so(read):
    frame = wide(choices(people=60)).rename(columns={"choice": "v9", "person": "wer", "task": "nr"})
    table = read(text(frame))
    assert roles(table)["v9"] == "grade" and roles(table)["set"] == "set"
    frame["v9"] = np.random.default_rng(0).permutation(frame["v9"])
    assert not is_changed(read(text(frame))) and is_changed(read(text(frame), stack="choices"))


def test_ticks_and_an_attribute_can_tell_the_choice(read):
    long = choices().assign(brand=lambda t: np.roll(["Alder", "Birch", "Cedar"] * (len(t) // 3), 1))
    frame, chosen = wide(long), long[long["choice"] == 1]
    assert_same(read(text(frame.assign(choice=chosen["brand"].to_numpy()))).frame, long)
    ticks = {f"choice_{n}": 1 * (frame["choice"] == str(n)) for n in (1, 2, 3)}
    assert_same(read(text(frame.drop(columns="choice").assign(**ticks))).frame, long)


def test_availability_unanswered_tasks_and_attributes_that_an_option_lacks(read):
    frame = travel()
    frame.loc[:1, "CHOICE"] = 0
    table = read(text(frame))
    long, answered = table.frame, frame[2:]
    assert len(long) == 2 * len(answered) + answered["CAR_AV"].sum() and long.notna().all(axis=None)
    assert long["option"][long["CHOICE"] == 1].str.lower().tolist() == [
        MODES[n - 1] for n in answered["CHOICE"]
    ]
    assert not long["HE"][long["option"].str.lower() == "car"].any()
    assert roles(table) == {
        **{"set": "set", "ID": "person", "INCOME": "trait", "option": "category", "AV": "ignored"},
        **{"TT": "criterion", "CO": "criterion", "HE": "criterion", "CHOICE": "grade"},
    }
    assert [one.code for one in described(table).first_sets] == ["first_sets"] * 2
    assert not LabelDescription(table).is_evident


@pytest.mark.parametrize("has_availability", [True, False])
def test_numbers_that_do_not_follow_the_columns_are_asked_about(read, has_availability):
    frame = travel(600, all_offered=not has_availability)
    frame = frame if has_availability else frame.drop(columns=frame.filter(like="_AV").columns)
    content = text(frame[sorted(frame)])
    with pytest.raises(Ambiguity) as question:
        read(content)
    first = next(iter(question.value.choices))
    assert (question.value.option, first.lower()) == ("option_order", ",".join(MODES))
    long = read(content, option_order=first).frame
    assert long["option"][long["CHOICE"] == 1].str.lower().tolist() == [
        MODES[n - 1] for n in frame["CHOICE"]
    ]
    with pytest.raises(InputError, match="each once"):
        read(content, option_order="bus,car")


def test_zero_and_one_for_two_options_are_asked_about(read):
    long = choices(people=60, options=2)
    content = text(wide(long, answer="{z}"))
    with pytest.raises(Ambiguity):
        read(content)
    assert_same(read(content, option_order="1,2").frame, long)


def test_an_option_that_is_empty_in_some_tasks_was_not_part_of_them(read):
    long = choices().query("alt < 3 or choice == 1 or task > 1")
    assert_same(read(text(wide(long))).frame, long)


@pytest.mark.parametrize("word", ["None of these", "neither", "4"])
def test_an_answer_of_none_gives_every_task_a_row_of_gaps(read, word):
    frame = wide(choices())
    frame.loc[::4, "choice"] = word
    long = read(text(frame)).frame
    none = long[3::4]
    assert (
        len(long) == 4 * len(frame)
        and (long.groupby(["person", "task"])["choice"].sum() == 1).all()
    )
    assert none[["option", "brand", "price", "battery"]].isna().all(axis=None)
    assert none["choice"].tolist() == (frame["choice"] == word).tolist()


@pytest.mark.parametrize("cell", ["", "0", "none"])
def test_none_written_in_any_way_is_a_row_of_gaps(read, cell):
    long = choices(options=4).astype(object)
    long.loc[3::4, ["brand", "price", "battery"]] = cell
    frame = read(text(long)).frame
    assert len(frame) == len(long) and frame["price"].isna().sum() == len(long) / 4
    assert frame[["alt", "price", "battery"]][3::4].isna().all(axis=None)
    assert (frame["brand"][3::4].fillna("None") == "None").all()


def test_a_profile_of_dummies_that_are_all_zero_is_not_none(read):
    long = choices(options=4).drop(columns=["brand", "price", "battery"])
    assert not is_changed(read(text(long.assign(a=long["alt"] % 2, b=long["alt"] // 2 % 2))))


@pytest.mark.parametrize("where", ["each", "first", "own"])
@pytest.mark.parametrize("names", [[1, 2, 3], MODES])
def test_a_long_file_may_name_the_chosen_option(read, where, names):
    long = choices()
    frame = long.assign(alt=np.array(names)[long["alt"] - 1])
    taken = frame["alt"][long["choice"] == 1].repeat(3).to_numpy()
    shown = {"each": True, "first": long["alt"] == 1, "own": long["choice"] == 1}[where]
    frame["choice"] = np.where(shown, taken.astype(str), "")
    assert_same(read(text(frame)).frame, long)
    frame.loc[:2, "choice"], frame.loc[3:5, "choice"] = "", ["neither", "", ""]
    with_none = read(text(frame)).frame
    assert len(with_none) == (len(long) - 3) * 4 / 3 and with_none["choice"].tolist()[:4] == [
        0,
        0,
        0,
        1,
    ]


@pytest.mark.parametrize("keys", [("resp.id", "ques"), ("wer", "welche")])
def test_sets_are_found_within_people_whatever_they_are_called(read, keys):
    table = read(text(choices().rename(columns=dict(zip(["person", "task"], keys, strict=True)))))
    assert list(described(table).problem.sets) == list(keys)


def test_dummies_in_choice_sets_are_no_sets_of_labels(read):
    long = pd.get_dummies(choices(), columns=["brand", "battery"], dtype=int)
    assert not LabelDescription(read(text(long))).is_evident


def test_availability_is_a_criterion_where_options_without_it_are_chosen(read):
    long = choices().assign(available=lambda t: t.index % 2)
    assert roles(read(text(long)))["available"] == "criterion"


def test_qualtrics_conjoint_export_with_attributes_in_each_persons_order(read):
    long = choices(options=2)
    table = read(conjoint_export(long))
    assert_same(table.frame.rename(columns={"chosen": "choice"}), long)
    assert list(described(table).problem.sets) == ["Response ID", "task"]


@pytest.mark.parametrize(
    "columns",
    [
        {"choice": "grade"},
        {"choice": "year", "price_1": "price_2022", "price_2": "price_2023"},
        {"price_1": "Q1_1", "price_2": "Q1_2", "battery_1": "Q2_1", "battery_2": "Q2_2"},
    ],
)
def test_ordinary_grids_are_left_alone(read, columns):
    frame = wide(choices(options=2).drop(columns="brand")).rename(columns=columns)
    assert not is_changed(read(text(frame)))


def test_a_yes_or_no_beside_numbered_tests_is_a_grade(read):
    frame = wide(choices(people=60, options=2)).drop(columns="choice")
    assert not is_changed(
        read(text(frame.assign(hired=1 * (frame["price_1"] + frame["price_2"] > 35))))
    )


@pytest.mark.filterwarnings("ignore::capacitas.DataWarning")
def test_the_library_fits_what_it_reads():
    table = read_table(io.StringIO(text(wide(choices(people=30)))))
    X, sets = table[["price", "battery"]], table[["person", "task"]]
    ranker = ChoquetRanker.classic(C=10).fit(X, table["choice"], sets=sets)
    later = read_table(io.StringIO(text(wide(choices(people=30)).drop(columns="choice"))))
    np.testing.assert_allclose(ranker.predict_choice(later, sets), ranker.predict_choice(X, sets))
