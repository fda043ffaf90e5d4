from pages.components import routes
from pages.components.navigation import PAGES, menu
from tests.helpers import FIXTURES, INPUTS


def titles(visitor):
    return [[PAGES[page][0] for page in section] for section in menu(visitor.space)]


def test_the_first_path_stays_short(visitor):
    path = ["Data", "Fit", "Importance and interaction", "Ranking", "Export"]
    assert titles(visitor) == [path, []]
    visitor.upload(INPUTS / "suppliers.csv")
    assert titles(visitor) == [
        path,
        ["Explain", "Reliability", "Adopt", "Compare methods", "Judgements"],
    ]


def test_without_grades_judgements_come_first(visitor):
    visitor.set("radio", "What is a row", "ungraded").upload("a.csv", "a,b\n1,2\n2,1\n")
    path, closer = menu(visitor.space)
    assert path[1] == routes.JUDGEMENTS
    assert routes.COMPARE not in closer


def test_a_model_file_hides_the_pages_that_need_its_data(visitor):
    visitor.upload(FIXTURES / "saved" / "1" / "graded.json", label="A model")
    assert titles(visitor) == [
        ["Data", "Importance and interaction", "Ranking", "Export"],
        ["Explain", "Adopt"],
    ]


def test_rankings_without_features_have_no_drivers(visitor):
    visitor.upload("a.csv", "rank_a,rank_b,rank_c\n1,2,3\n2,1,3\n1,3,2\n")
    assert titles(visitor)[0] == [
        "Data",
        "Overview",
        "Classes",
        "Fit and compare",
        "Predictions",
        "Export",
    ]
