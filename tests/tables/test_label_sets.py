import pytest

from capacitas import InputError
from capacitas.study.labels.description import LabelDescription
from capacitas.tables.rankings.answers import RankingChoices
from capacitas.tables.reader import table_from_bytes
from tests.helpers import ticked_cases

X, Y = ticked_cases(0, rows=40)
Y.columns = ["Tea", "Milk, hot", "Cola", "Juice"]
LISTS = Y.apply(lambda row: list(row.index[row == 1]), axis=1)
FORMS = {
    "0/1": Y.add_prefix("label_"),
    "words": Y.replace({0: "No", 1: "Yes"}).add_prefix("Which do you drink? [").add_suffix("]"),
    "tick boxes": Y.apply(lambda c: c.map({1: c.name})).add_prefix("Select all - "),
    "cell": LISTS.str.join(";").to_frame("Drinks"),
    "cell with none": (LISTS.str.join("; ") + ";")
    .replace(";", "None of these")
    .to_frame("Your choice (tick all that apply)"),
}


def described(table, **choices):
    return LabelDescription(
        table_from_bytes(table.to_csv(index=False).encode(), "t"), RankingChoices(**choices)
    )


@pytest.mark.parametrize("form", FORMS)
def test_each_form_gives_the_same_sets(form):
    description = described(X.join(FORMS[form]))
    assert description.is_evident
    assert (description.rankings.positions[Y.columns] == 1).to_numpy().tolist() == (
        Y == 1
    ).to_numpy().tolist()
    assert list(description.problem.features) == list("abc")
    assert description.preferences.informative.all()


def test_yes_no_criteria_leave_a_table_of_options_as_it_is():
    for table in (
        X.join(Y),
        X.join(Y.add_prefix("has_")),
        X.join(FORMS["cell"]).assign(grade=X["a"]),
    ):
        description = described(table)
        assert not description.is_evident
        assert description.rankings.are_sets


def test_places_are_not_lists():
    assert not described(
        X.assign(city=["Paris, France", "Lyon, France", "Rome, Italy", "Malta"] * 10)
    ).questions


def test_a_stray_cell_is_named_and_an_empty_one_is_unknown():
    table = X.join(FORMS["0/1"].astype(object))
    table.loc[3, "label_Tea"] = None
    assert "Taken as unknown" in described(table).rankings.notes[0]
    table.loc[5, "label_Tea"] = 2
    with pytest.raises(InputError, match="'2' in row 7"):
        described(table, ranking=tuple(FORMS["0/1"]), layout="sets").check()


def test_a_labels_name_may_hold_underscores_and_digits():
    names = ["quiet_still", "sad_lonely", "class 1", "x"]
    description = described(X.join(Y.set_axis(names, axis=1).add_prefix("label_")))
    assert description.preferences.labels[:-1] == tuple(names)


def test_a_comma_in_brackets_is_part_of_its_label():
    cells = ["Radio", "TV (cable, aerial)", "Radio, TV (cable, aerial)", "Web, Radio", "Web"] * 8
    found = described(X.assign(**{"Which do you use? (tick all that apply)": cells}))
    assert list(found.preferences.labels[:-1]) == ["Radio", "TV (cable, aerial)", "Web"]
