import pytest

from capacitas import InputError
from capacitas._util.errors import Ambiguity
from capacitas.study.labels.description import LabelDescription
from capacitas.tables.rankings.answers import RankingChoices
from tests.helpers import INPUTS, ROOT

SAME = ["Juice > Tea > Cola", "Tea > Cola > Juice", "Cola > Juice > Tea"]
LAYOUTS = {
    "bare labels": "age,Tea,Cola,Juice\n23,2,3,1\n41,1,2,3\n35,3,1,2\n",
    "suffix": "age,Tea rank,Cola rank,Juice rank\n23,2,3,1\n41,1,2,3\n35,3,1,2\n",
    "captions": "age,Q [Tea],Q [Cola],Q [Juice]\n23,2,3,1 (best)\n41,1 (best),2,3\n35,3,1 (best),2\n",
    "ordinal words": "age,First,Second,Third\n23,Juice,Tea,Cola\n41,tea,Cola,Juice\n35,Cola,Juice,Tea\n",
    "places out of order": "age,Choice 2,Choice 1,Choice 3\n23,Tea,Juice,Cola\n41,Cola,Tea,Juice\n35,Juice,Cola,Tea\n",
    "numbered list": 'age,ranking\n23,"1. Juice, 2. Tea, 3. Cola"\n41,"1. Tea, 2. Cola, 3. Juice"\n35,"1. Cola, 2. Juice, 3. Tea"\n',
    "no choice": "age,1st,2nd,3rd,4th\n23,Juice,tea,Cola,None\n41,Tea,Cola,Juice,None\n35,Cola,Juice,Tea,No preference\n",
    "arrows": "age,ranking\n23,Juice>Tea>Cola\n41,Tea > Cola > Juice\n35,Cola ≻ Juice ≻ Tea\n",
    "long": "person,age,drink,rank\np,23,Tea,2\np,23,Cola,3\np,23,Juice,1\nq,41,Tea,1\nq,41,Cola,2\nq,41,Juice,3\nr,35,Tea,3\nr,35,Cola,1\nr,35,Juice,2\n",
    "Microsoft Forms": (
        "ID,Start time,Email,Name,age,IP,Order these\n"
        "1,1/2/24 10:00,a@example.org,,23,192.0.2.1,Juice;Tea;Cola;\n"
        "2,1/2/24 10:05,b@example.org,,41,192.0.2.2,Tea;Cola;Juice;\n"
        "3,1/3/24 09:00,c@example.org,,35,192.0.2.3,Cola;Juice;Tea;\n"
    ),
    "xarff": "@relation r\n@attribute age numeric\n@attribute L RANKING {Tea,Cola,Juice}\n@data\n23,Juice>Tea>Cola\n41,Tea>Cola>Juice\n35,Cola>Juice>Tea\n",
}


@pytest.fixture
def described(read):
    return lambda text, **choices: LabelDescription(read(text), RankingChoices(**choices))


def words(description):
    return [row.split(": ")[1] for row in description.rankings.first_rows()]


@pytest.mark.parametrize("layout", LAYOUTS)
def test_layouts(described, layout):
    description = described(LAYOUTS[layout])
    assert words(description) == SAME
    assert description.problem.features.to_dict("list") == {"age": [23, 41, 35]}


@pytest.mark.parametrize(
    "text", ["age,rank_1,rank_2,rank_3\n5,2,3,1\n6,1,3,2\n", 'age,order\n5,"2,3,1"\n6,"1,3,2"\n']
)
def test_numbers_under_numbered_columns_are_asked_about(described, text):
    with pytest.raises(Ambiguity, match="layout='positions' or layout='orderings'"):
        described(text).check()
    assert words(described(text, layout="positions"))[0] == "3 > 1 > 2"
    assert words(described(text, layout="orderings"))[0] == "2 > 3 > 1"


@pytest.mark.parametrize(
    "text",
    [
        "a points,b points,c points\n2,3,1\n1,2,3\n3,1,2\n",
        "Rank (3 = most liked) [a],Rank (3 = most liked) [b],Rank (3 = most liked) [c]\n2,3,1\n1,2,3\n",
        "Rank [a],Rank [b],Rank [c]\n2,3 (best),1 (worst)\n1 (worst),2,3 (best)\n3 (best),1 (worst),2\n",
    ],
)
def test_a_hint_that_more_is_better_is_asked_about(described, text):
    with pytest.raises(Ambiguity, match="layout='points'"):
        described(text).check()
    assert words(described(text, layout="points"))[0].replace(" points", "") == "b > a > c"


def test_labels_may_hold_dashes_and_signs(described):
    grid = described("Q - Tea,Q - Coffee - decaf,Q - Other,Q - Other - Text\n2,1,3,\n1,3,2,milk\n")
    assert words(grid)[0] == "Coffee - decaf > Tea > Other"
    listed = described("x,order\n1,Tea;Water > 1 l;Cola;\n2,Cola;Tea;Water > 1 l;\n")
    assert sorted(listed.preferences.labels) == ["Cola", "Tea", "Water > 1 l"]


def test_positions_that_may_count_from_zero_are_asked_about(described):
    text = "rank_a,rank_b,rank_c\n1,2,0\n0,1,2\n"
    with pytest.raises(Ambiguity, match="zero="):
        described(text).check()
    assert words(described(text, zero="first"))[0] == "c > a > b"


def test_of_several_rankings_one_is_chosen_and_the_other_is_no_feature(described):
    text = "age,Drinks [a],Drinks [b],Food [x],Food [y]\n5,1,2,2,1\n6,2,1,1,2\n"
    with pytest.raises(Ambiguity, match="ranking='Drinks' or ranking='Food'"):
        described(text).check()
    food = described(text, ranking="Food")
    assert (words(food)[0], list(food.problem.features)) == ("y > x", ["age"])


def test_preflib_with_ties_and_gaps(described):
    names = "".join(f"# ALTERNATIVE NAME {i}: {name}\n" for i, name in enumerate("abc", 1))
    description = described(f"{names}5: 3,{{1,2}}\n2: 2,3\n", unranked="unseen")
    assert words(description)[0] == "c > a = b"
    assert description.preferences.totals.tolist() == [[0, 0, 0], [0, 0, 2], [5, 5, 0]]
    assert description.problem.features.shape[1] == 0


@pytest.mark.parametrize(
    "text",
    [
        "age,Rate [a],Rate [b],Rate [c]\n5,1,1,2\n6,3,3,3\n7,2,3,2\n",
        "age,owns\n5,car;bike\n6,car;boat\n7,car;bike;boat\n",
        "Aa,1075,2,fair\nBa,1041,2,good\nCa,992,8,good\n",
        "name,price,rank\nx,5,1\ny,6,2\nz,6,3\n",
        (INPUTS / "suppliers.csv").read_bytes(),
        (ROOT / "sample_data" / "mammographic.csv").read_bytes(),
    ],
    ids=["ratings", "tick all", "headerless", "ranked options", "suppliers", "mammographic"],
)
def test_what_is_no_ranking_is_not_taken_for_one(described, text):
    with pytest.raises(InputError, match="No ranking was found"):
        described(text).check()


def test_neighbouring_codes_beside_a_constant_are_no_ranking(described):
    rows = "2,0,1,40\n" * 8 + "3,1,1,55\n" * 12
    assert described("wave,online,stated,fare\n" + rows).questions == []


@pytest.mark.parametrize(
    "rows", ["2,3,1\n3,2,1\n" * 10, "2,3,1\n3,2,1\n2,2,1\n" * 7], ids=["strict", "ties"]
)
def test_a_label_that_always_wins_is_still_ranked(described, rows):
    assert described("Tea,Cola,Juice\n" + rows).rankings.labels == ["Tea", "Cola", "Juice"]


def test_faults_in_rankings_are_named_by_row(described):
    slip = described("x,order\n" + "1,Tea;Cola;Juice\n" * 3 + "2,Tea;Cola;Jiuce\n")
    typo = slip.rankings.warnings[0]
    assert typo.code == "typo" and "'Jiuce'" in typo and "row 5" in typo
    twice = described("1st choice,2nd choice\na,b\nb,b\nb,a\n").rankings.warnings[0]
    assert twice.code == "ranked_twice" and "row 3" in twice
    with pytest.raises(InputError, match="from 2 to 100"):
        described("x,ranking\n1," + ">".join(f"l{i}" for i in range(101)) + "\n").check()
