"""Both jobs read a statement alike."""

import pandas as pd
import pytest

from capacitas import ChoquetRanker, InputError
from capacitas.label_ranking import LinearPlackettLuce
from capacitas.study.labels.description import LabelDescription
from capacitas.values.judgements import StatementReader
from capacitas.values.statements import parse_chains, stated_pairs, states_order
from tests.helpers import table_of

NAMES = pd.Index(["A", "B", "C"])


@pytest.mark.parametrize(
    ("text", "pairs"),
    [
        ("A > B > C", ["AB", "BC"]),
        ("C < B < A", ["AB", "BC"]),
        ("C≺B≺A", ["AB", "BC"]),
        ("A > B < C", ["AB", "CB"]),
        ("B<A, B<C", ["AB", "CB"]),
        ("A > B; C < B\nA > C", ["AB", "AC", "BC"]),
        ("A is better than B; C is worse than B", ["AB", "BC"]),
        ("A > B; B = C", ["AB"]),
        ("A = B", []),
    ],
)
def test_options_and_labels_share_one_grammar(text, pairs):
    of_options = [
        NAMES[j.first] + NAMES[j.second]
        for j in StatementReader(NAMES).from_text(text)
        if not j.tied
    ]
    assert sorted(of_options) == sorted(map("".join, stated_pairs(parse_chains(text)))) == pairs


@pytest.mark.parametrize(
    ("text", "tiers"),
    [
        ("<5 min > 5-10 min", [["<5 min"], ["5-10 min"]]),
        ("BMI < 25 > BMI 25+", [["BMI < 25"], ["BMI 25+"]]),
        ("wait <5min;price", [["wait <5min"], ["price"]]),
        ("3 < 1 < 2", [["2"], ["1"], ["3"]]),
        ("Cola < 7Up = Tea", [["7Up", "Tea"], ["Cola"]]),
        ("Smith, J < Jones, K", [["Jones, K"], ["Smith, J"]]),
        ("Dre Beats Pro, Sony", [["Dre Beats Pro"], ["Sony"]]),
        ("Dre Beats Pro > Sony", [["Dre Beats Pro"], ["Sony"]]),
        ("Price = low, Speed", [["Price = low"], ["Speed"]]),
    ],
)
def test_a_sign_inside_a_label_stays_part_of_it(text, tiers):
    assert parse_chains(text) == [tiers]


def test_known_names_settle_what_a_sign_or_a_comma_means():
    assert parse_chains("x < 1 < y", {"x", "1", "y"}.__contains__) == [[["y"], ["1"], ["x"]]]
    reader = StatementReader(pd.Index(["Dart", "Acme, Inc", "a<b"]))
    assert reader.from_text("Dart > Acme, Inc > a<b") == [(0, 1, False), (1, 2, False)]


def test_both_estimators_take_text():
    X = pd.DataFrame({"a": [3, 2, 1], "b": [1, 3, 2]}, NAMES)
    typed = ChoquetRanker.classic().fit_preferences(X, ["C < B < A"])
    assert typed.capacity_ == ChoquetRanker.classic().fit_preferences(X, [(1, 2), (0, 1)]).capacity_
    model = LinearPlackettLuce().fit_preferences([[0], [1], [2]], ["C < A < B", "A < B", "C < A"])
    assert model.predict([[1]]).tolist() == [[2, 1, 3]]


def test_a_column_of_rising_chains_is_a_ranking_and_one_of_bounds_is_not():
    frame = pd.DataFrame({"bmi": ["BMI < 25", "BMI < 30"] * 2, "q": ["A < B < C", "C < A < B"] * 2})
    described = LabelDescription(table_of(frame))
    assert [question.columns for question in described.questions] == [("q",)]
    assert described.rankings.first_rows() == [
        "Row 2: C > B > A",
        "Row 3: B > A > C",
        "Row 4: C > B > A",
    ]


@pytest.mark.parametrize("sign", [">=", "<=", "≥", "≤", "is at least as good as"])
def test_a_relation_that_leaves_equality_open_is_named_for_both_jobs(sign):
    for read in (StatementReader(NAMES).from_text, parse_chains):
        with pytest.raises(InputError, match=f"In 'A {sign} B', '{sign}' leaves open"):
            read(f"A {sign} B")


def test_such_a_sign_before_a_number_stays_part_of_a_name():
    assert parse_chains("age >=65 > age ≤ 30 > <=5") == [[["age >=65"], ["age ≤ 30"], ["<=5"]]]
    assert not states_order("income >= median")
    assert StatementReader(pd.Index(["a>=b", "c"])).from_text("a>=b > c") == [(0, 1, False)]


@pytest.mark.parametrize("text", ["A >> B", "A => B", "A == B", "A >", "> B"])
def test_a_missing_name_is_not_called_an_option(text):
    with pytest.raises(InputError, match="lacks a name on one side"):
        StatementReader(NAMES).from_text(text)
