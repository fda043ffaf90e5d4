import numpy as np
import pandas as pd
import pytest

from capacitas.choquet.settings.params import Params
from capacitas.study.options.audit import all_clear
from capacitas.study.options.columns import Choice
from capacitas.study.options.description import OptionDescription
from capacitas.tables.reader import Table


@pytest.fixture
def frame():
    rng = np.random.default_rng(0)
    table = pd.DataFrame(rng.random((300, 3)), columns=["quality", "speed", "price"])
    return table.assign(
        grade=pd.qcut(table.quality + table.speed - table.price, 3, labels=False) + 1
    )


def findings(frame, bins=None, **choices):
    return OptionDescription(Table("t", frame, {}, [], []), choices).findings(Params.of(bins=bins))


def codes(frame, **choices):
    return [finding.code for finding in findings(frame, **choices)]


def audit(frame, **choices):
    return " ".join(findings(frame, **choices))


def test_a_sound_table_has_no_findings(frame):
    assert audit(frame) == ""


@pytest.mark.parametrize(
    ("change", "choices", "code", "names"),
    [
        (lambda f: f.assign(site=1), {"site": Choice("criterion")}, "constant", "'site'"),
        (
            lambda f: f.assign(n=np.arange(300)),
            {"n": Choice("criterion")},
            "identifier",
            "'n'",
        ),
        (
            lambda f: f.assign(euros=f.price * 1.1),
            {},
            "duplicate_column",
            "'euros' duplicates 'price'",
        ),
        (lambda f: f.assign(sum=f.grade + f.price / 2), {}, "made_from_grade", "'sum'"),
        (lambda f: f, {"price": Choice(direction="benefit")}, "against_trend", "'price'"),
        (lambda f: f.assign(grade=4 - f.grade), {}, "may_be_upside_down", "1 may"),
        (lambda f: f.rename(columns={"grade": "rank"}), {}, "may_be_upside_down", "3 may"),
        (
            lambda f: f.assign(heat=(4 - f.grade + f.price) * np.resize([1, -1], 300)),
            {},
            "not_monotone",
            "'heat'",
        ),
        (lambda f: f.assign(speed=f.speed.mask(f.index == 7, 55)), {}, "outlier", "55 in row 7"),
        (lambda f: f.assign(speed=f.speed.mask(f.index == 7, np.inf)), {}, "infinite", "row 7"),
        (lambda f: pd.concat([f, f[:1]], ignore_index=True), {}, "duplicate_rows", "row 300"),
        (lambda f: f.assign(grade=f.grade.mask(f.index == 7, 4)), {}, "tiny_class", "'4' (1 row)"),
        (
            lambda f: pd.concat([f, pd.DataFrame([[1, 1, 0, 1]], [300], f.columns)]),
            {},
            "dominance",
            ": row 300",
        ),
    ],
)
def test_each_fault_is_found(frame, change, choices, code, names):
    assert any(one.code == code and names in one for one in findings(change(frame), **choices))


def test_declaring_that_one_is_best_settles_the_suspicion(frame):
    assert audit(frame.assign(grade=4 - frame.grade), grade=Choice(direction="cost")) == ""


def test_tiny_classes_are_those_after_cutting(frame):
    skewed = frame.assign(grade=np.exp(3 * (frame.quality + frame.speed - frame.price)))
    assert "tiny_class" not in codes(skewed)
    assert "tiny_class" in codes(skewed, bins=8)


def test_names_help_to_guess_directions_and_the_order_of_grades(frame):
    frame = frame.set_axis(["delay", "defects", "on-time rate", "grade"], axis=1)
    words = frame["grade"].map({3: "drop", 2: "watch", 1: "keep"})
    columns = OptionDescription(Table("t", frame.assign(grade=words), {}, [], [])).columns
    assert columns[-1].levels == ("drop", "watch", "keep")
    ungraded = OptionDescription(Table("t", frame, {}, [], []), graded=False)
    assert [c.direction for c in ungraded.columns[:3]] == ["cost", "cost", "benefit"]


@pytest.mark.parametrize(
    ("common", "rare", "is_typo"),
    [("Prompt", "Promt", True), ("good", "vgood", False), ("BBB", "BBB+", False)],
)
def test_a_rare_level_may_be_a_typo(frame, common, rare, is_typo):
    levels = [rare, *[common, "other"] * 150][:300]
    assert ("typo" in codes(frame.assign(reply=levels))) == is_typo


def test_one_far_row_does_not_make_columns_duplicates(frame):
    frame.loc[7, ["quality", "speed"]] = 5_000
    assert "duplicate_column" not in codes(frame)


def test_rows_without_a_grade_are_not_duplicates(frame):
    ungraded = frame[:1].assign(grade=np.nan)
    assert audit(pd.concat([frame, ungraded, ungraded], ignore_index=True)) == ""


def test_each_odd_value_is_given_as_the_file_has_it(frame):
    frame.loc[[7, 8], "speed"] = -512, 4096
    frame.loc[[7, 9], "price"] = -28123002, 30083557
    said = audit(frame)
    assert "the outliers -512 and 4096 in rows 7 and 8" in said
    assert "the outliers -28123002 and 30083557 in rows 7 and 9" in said
    assert "0%" not in said


def test_a_row_without_a_name_is_not_called_nan(frame):
    frame.loc[7, "speed"] = 55
    names = [None if i == 7 else f"Option {i}" for i in range(300)]
    assert "in row 7, so" in audit(frame.assign(name=names), name=Choice("name"))


def test_a_tier_in_words_is_not_said_to_start_at_one(frame):
    tiers = frame.pop("grade").map({1: "bronze", 2: "silver", 3: "gold"})
    order = Choice("grade", "benefit", ("bronze", "silver", "gold"))
    assert audit(frame.assign(tier=tiers), tier=order) == ""


def test_dominance_names_the_criterion_that_it_leaves_out(frame):
    frame.loc[300] = 1, 1, 0, 1
    assert "on every criterion but 'sum'" in audit(frame.assign(sum=frame.grade + frame.price / 2))


def test_a_tiny_table_is_not_given_the_all_clear(frame):
    small, large = (
        OptionDescription(Table("t", f, {}, [], [])).problem for f in (frame[:9], frame)
    )
    assert "with 9 graded rows most checks cannot tell" in all_clear(small)
    assert "cannot tell" not in all_clear(large)
