"""Survey and ballot exports: the simulated ones in fixtures/surveys, and more of each kind."""

import csv
import io
import json

import numpy as np
import pandas as pd
import pytest

from capacitas import InputError
from capacitas._util.errors import Ambiguity
from capacitas.study.labels.description import LabelDescription
from capacitas.tables.rankings.answers import RankingChoices
from capacitas.tables.reader import table_from_bytes, table_from_file
from tests.helpers import FIXTURES

DRINKS = ["Juice", "Tea", "Water", "Cola"]
GERMAN = ["Saft", "Tee", "Wasser", "Cola"]
LOWER = [name.lower() for name in DRINKS]
ROWS = 40
_rng = np.random.default_rng(0)
AGES = _rng.integers(18, 80, ROWS).tolist()
#: Each row's labels from best to worst, as positions in `DRINKS`; and each label's place.
ORDERS = np.argsort(np.arange(4) + _rng.normal(0, 1.5, (ROWS, 4)), axis=1)
PLACES = ORDERS.argsort(axis=1) + 1
TICKS = _rng.random((ROWS, 4)) < [0.7, 0.6, 0.45, 0.35]
TICKS[~TICKS.any(axis=1), 0] = True
DATES = [f"2025-03-{i % 28 + 1:02} 10:{i:02}:00" for i in range(ROWS)]
IDS = list(range(1, ROWS + 1))


def fixture(name, **choices):
    return LabelDescription(table_from_file(FIXTURES / "surveys" / name), RankingChoices(**choices))


def survey(*columns, heads=1, **choices):
    """From columns, each its header cells and then its values."""
    text = io.StringIO()
    csv.writer(text).writerows(zip(*([*c[:heads], *c[heads]] for c in columns), strict=True))
    table = table_from_bytes(text.getvalue().encode(), "survey")
    return LabelDescription(table, RankingChoices(**choices))


def by_place(header, labels=DRINKS, places=4):
    return [(header.format(i + 1), np.array(labels, object)[ORDERS[:, i]]) for i in range(places)]


def in_a_cell(separator, labels=DRINKS):
    return [separator.join(labels[i] for i in order) for order in ORDERS]


def ticked(separator, labels=DRINKS):
    return [separator.join(np.array(labels)[row]) for row in TICKS]


def assert_ranks(described, labels=DRINKS, features=("age",)):
    positions = described.rankings.positions
    assert sorted(positions) == sorted(labels)
    np.testing.assert_array_equal(positions[labels], PLACES)
    assert list(described.problem.features) == list(features)
    assert described.is_evident and not described.table.warnings


def assert_ticks(described, labels=DRINKS):
    assert sorted(described.rankings.labels) == sorted(labels)
    np.testing.assert_array_equal(described.rankings.positions[labels] == 1, TICKS)
    assert list(described.problem.features) == ["age"]
    assert described.rankings.are_sets and not described.table.warnings


@pytest.mark.parametrize(
    ("name", "choices", "labels", "layout", "rows", "features"),
    [
        ("id_and_time_in_ranking.csv", {}, DRINKS, "positions", 24, "Age"),
        ("display_order.csv", {}, DRINKS, "sets", 30, "Age"),
        ("two_questions_one_prefix.csv", {"ranking": "rank_drink"}, DRINKS, "positions", 24, "Age"),
        ("odk_rank.csv", {}, LOWER, "cell", 24, "age"),
        ("kobo_select_multiple.csv", {}, LOWER, "sets", 30, "age"),
        ("tick_two_codes.csv", {}, list("3142"), "sets", 30, "Age"),
        (
            "commas_in_options.csv",
            {},
            ["Juice", "Tea, hot or iced", "Water, still", "Cola"],
            "sets",
            30,
            "Age",
        ),
        ("other_write_ins.csv", {"labels": {"Other": ""}}, DRINKS, "sets", 30, "Age"),
        ("option_none.csv", {}, ["Milk", "None", "Lemon", "Sugar"], "orderings", 24, "Age"),
        ("zero_first_ties.csv", {"zero": "first"}, DRINKS, "positions", 24, "Age"),
        ("tied_places.csv", {}, DRINKS, "positions", 24, "Age"),
        ("ballot_marks.csv", {"unranked": "lower"}, DRINKS, "orderings", 24, "Precinct"),
        ("tick_all_ja_nein.csv", {}, GERMAN, "sets", 30, "Alter"),
        ("tick_all_not_ranking.csv", {}, DRINKS, "sets", 30, "Age"),
        ("qualtrics_workbook.xlsx", {}, DRINKS, "positions", 24, "Age"),
        ("qualtrics_two_header_rows.csv", {}, DRINKS, "positions", 24, "Age"),
        ("qualtrics_german.csv", {}, GERMAN, "positions", 24, "Alter"),
        ("limesurvey_records.csv", {}, DRINKS, "orderings", 24, "Age"),
        ("approval.cat", {}, DRINKS, "sets", 36, ""),
        ("one_label_rows.csv", {"unranked": "lower"}, DRINKS, "orderings", 29, ""),
        ("best_worst.csv", {"unranked": "unseen"}, DRINKS, "best-worst", 36, "Age"),
    ],
)
def test_each_file_gives_its_labels_in_their_order(name, choices, labels, layout, rows, features):
    described = fixture(name, **choices)
    stated = described.preferences
    wins = pd.Series(stated.totals.sum(axis=1) - stated.totals.sum(axis=0), stated.labels)
    assert wins[described.rankings.labels].sort_values(ascending=False).index.tolist() == labels
    assert described.rankings.question.layout == layout
    assert stated.weights[stated.informative].sum() == rows
    assert list(described.problem.features) == features.split()
    assert described.is_evident and not described.table.warnings


def test_ratings_are_offered_but_not_taken_for_the_ranking():
    described = fixture("ratings_beside_ranking.csv")
    assert described.rankings.question.columns == ("Tea", "Cola", "Juice", "Water")
    (ratings,) = described.other_questions
    with pytest.raises(Ambiguity, match="layout='points' or layout='positions'"):
        described.asking(ratings.title, None).check()


@pytest.mark.parametrize(
    ("name", "question"),
    [
        ("two_questions_one_prefix.csv", "'rank_drink' or ranking='rank_snack'"),
        ("zero_first_ties.csv", "zero="),
    ],
)
def test_what_a_file_cannot_tell_is_asked(name, question):
    with pytest.raises(Ambiguity, match=question):
        fixture(name).check()


@pytest.mark.parametrize(
    ("name", "labels"),
    [
        (
            "ticks_other.csv",
            ["Email", "Phone call", "Letter", "Social media, such as Facebook", "SMS", "Other"],
        ),
        ("ticks_prefer.csv", ["Email", "Phone call", "Letter", "WhatsApp", "SMS"]),
        ("ticks_surveymonkey.csv", ["Email", "SMS", "Phone"]),
    ],
)
def test_ticks_are_found_whatever_their_title(name, labels):
    rankings = fixture(name).rankings
    assert (rankings.are_sets, rankings.labels) == (True, labels)


def test_a_tick_all_question_is_offered_beside_a_ranking():
    described = fixture("two_questions.csv")
    assert [question.kind for question in described.questions] == ["ranking", "tick-all"]
    (ticks,) = described.other_questions
    assert described.asking(ticks.columns, None).rankings.are_sets
    assert list(described.asking(ticks.title, None).problem.features) == ["Age", "Gender", "Region"]


def test_no_points_is_last():
    described = fixture("points.csv")
    assert described.rankings.in_words(1) == "Quality > Price > Delivery speed > Customer service"
    assert (described.warnings, described.rankings.incomplete) == ([], 0)


NAMES = ["Lee, Ann", "Ito, Ann", "Diaz, Bo", "Okafor, Cy"]
CODES = ["217", "45", "9", "1003"]
ENDS = ["Most preferred", "2", "3", "Last"]
DASHED = ["Pay - base", "Pay - bonus", "Team", "Commute"]
RANKINGS = {
    "ends in words": (
        [(f"Q [{x}]", np.array(ENDS)[PLACES[:, i] - 1]) for i, x in enumerate(DRINKS)],
        DRINKS,
    ),
    "ends in headers": (
        [
            (f"Q [{end}]", c)
            for end, (_, c) in zip([*ENDS[:3], "Least preferred"], by_place(""), strict=True)
        ],
        DRINKS,
    ),
    "dashes in labels": ([(f"Q - {x}", PLACES[:, i]) for i, x in enumerate(DASHED)], DASHED),
    "long dashes": ([(f"Q – {x}", PLACES[:, i]) for i, x in enumerate(DRINKS)], DRINKS),
    "a number after a name": (
        [
            (h, [f"{x} (5931)" if x == "Tea" and i % 2 else x for i, x in enumerate(c)])
            for h, c in by_place("Choice {}")
        ],
        DRINKS,
    ),
    "ballot headers": (by_place("Choice {} (45)"), DRINKS),
    "a contest's ids": (by_place("Mayor Choice {0} of 4 Citywide ({0}24306)", CODES), CODES),
    "a district after the place": (by_place("Council {}. Wahl Bezirk 2"), DRINKS),
    "last and first names": (by_place("Rank {}", NAMES), NAMES),
    "amounts as labels": (
        by_place("Choice {}", ["100 ml", "1 l", "250 ml", "2 l"]),
        ["100 ml", "1 l", "250 ml", "2 l"],
    ),
    "unnumbered places": (
        [(h, c) for h, (_, c) in zip(["Eka", "Toka", "Kolmas", "Vika"], by_place(""), strict=True)],
        DRINKS,
    ),
    "no title": ([(label, PLACES[:, i]) for i, label in enumerate(DRINKS)], DRINKS),
    "a foreign title": ([(f"Järjestä [{x}]", PLACES[:, i]) for i, x in enumerate(DRINKS)], DRINKS),
    "an empty column": (
        [*((f"Q [{x}]", PLACES[:, i]) for i, x in enumerate(DRINKS)), ("Q [Other]", [""] * ROWS)],
        DRINKS,
    ),
    "a line a label": ([("Q", in_a_cell("\n"))], DRINKS),
    "names between semicolons": ([("Q", in_a_cell("; ", NAMES))], NAMES),
    "names between commas": ([("Q", in_a_cell(", ", NAMES))], NAMES),
    "names between signs": ([("Q", in_a_cell(" > ", NAMES))], NAMES),
    "JSON": ([("Q", [json.dumps(cell.split()) for cell in in_a_cell(" ")])], DRINKS),
    "words between spaces": ([("Q", in_a_cell(" "))], DRINKS),
    "a constant list": ([("Shown", [";".join(DRINKS)] * ROWS), ("Q", in_a_cell(";"))], DRINKS),
    "a display order": (
        [("Q - Display Order", in_a_cell("|")[::-1]), ("Q", in_a_cell(";"))],
        DRINKS,
    ),
}


@pytest.mark.parametrize("kind", RANKINGS)
def test_rankings_of_each_kind(kind):
    columns, labels = RANKINGS[kind]
    assert_ranks(survey(("age", AGES), *columns), labels)


def test_codes_between_spaces_are_asked_about():
    columns = ("age", AGES), ("Q7", in_a_cell(" ", "1234"))
    with pytest.raises(Ambiguity, match="layout="):
        survey(*columns).check()
    assert_ranks(survey(*columns, layout="orderings"), list("1234"))


def grid(header, yes, no):
    return [(header.format(x), np.where(TICKS[:, i], yes or x, no)) for i, x in enumerate(DRINKS)]


SPACED = ["Green tea", "Apple juice", "Water", "Diet cola"]
SETS = {
    "REDCap": (grid("Q (choice={})", "Checked", "Unchecked"), DRINKS),
    "Qualtrics' box": (
        [
            *grid("Q - Selected Choice - {}", None, ""),
            ("Q - Cola - Text", np.where(TICKS[:, 3], "diet", "")),
        ],
        DRINKS,
    ),
    "French": (grid("Boissons [{}]", "Oui", "Non"), DRINKS),
    "Russian": (grid("Напитки [{}]", "да", "нет"), DRINKS),
    "ones and blanks": (grid("Q3 - {}", "1", ""), DRINKS),
    "labels and zeros": (grid("Q3 - {}", None, "0"), DRINKS),
    "a box to write in": (
        [*grid("Q [{}]", "Yes", "No"), ("Q [Other]", ["milk", "kefir", *[""] * (ROWS - 2)])],
        DRINKS,
    ),
    "twice, as in Kobo": ([("drinks", ticked(" ")), *grid("drinks/{}", "1", "0")], DRINKS),
    "codes between commas": ([("Q", ticked(",", list("1234")))], list("1234")),
    "codes between spaces": ([("Q", ticked(" ", list("1234")))], list("1234")),
    "labels with spaces, between spaces": ([("Q", ticked(" ", SPACED))], SPACED),
    "a title about ranking": ([("Which do you prefer? Order of no matter", ticked(", "))], DRINKS),
    "a shared start": (
        [("Q", ticked(", ", ["Tea, hot", "Tea, iced", "Over $1,000", "Cola"]))],
        ["Tea, hot", "Tea, iced", "Over $1,000", "Cola"],
    ),
}


@pytest.mark.parametrize("kind", SETS)
def test_ticks_of_each_kind(kind):
    columns, labels = SETS[kind]
    assert_ticks(survey(("age", AGES), *columns), labels)


@pytest.mark.parametrize(
    "values",
    [
        ["North", "North East", "East", "South East", "South", "South West", "West"],
        ["very tidy", "tidy", "messy", "very messy"],
        ["Paris, France", "Paris, Texas", "Lyon, France", "Austin, Texas"],
        ["Red wool coat", "Blue wool hat", "Red silk hat", "Blue silk coat"],
        ["Research, development", "Sales", "Finance"],
    ],
    ids=lambda values: values[0],
)
def test_phrases_are_no_lists(values):
    assert not survey(("age", AGES), ("kind", np.resize(values, ROWS))).questions


@pytest.mark.parametrize("seed", range(8))
def test_ratings_and_counts_are_no_rankings(seed):
    rng = np.random.default_rng(seed)
    words = np.array(["red", "amber", "green", "blue", "grey"])
    top, count = rng.integers(2, 6), rng.integers(2, 7)
    columns = [(f"Rate [{i}x]", rng.integers(1, top + 1, ROWS)) for i in range(count)]
    columns += [(f"Light_{i + 1}", rng.choice(words[:top], ROWS)) for i in range(count)]
    columns += [(f"n{'abcdef'[i]}", rng.poisson(1.5, ROWS)) for i in range(count)]
    assert not survey(*columns).questions


def test_two_labels_in_a_place_are_tied():
    columns = by_place("Choice {}", places=3)
    columns[0][1][0] = "|".join(np.array(DRINKS)[ORDERS[0, [0, 3]]])
    rankings = survey(*columns).rankings
    assert sorted(rankings.labels) == sorted(DRINKS)
    assert sorted(rankings.positions.iloc[0]) == [1, 1, 3, 4]
    assert "Taken as a tie" in rankings.notes[0]


@pytest.mark.parametrize("labels", [4, 12])
@pytest.mark.parametrize("shared", ["=2", "2=", "2-3", "2–3"])
def test_shared_places(labels, shared):
    places = np.random.default_rng(1).random((ROWS, labels)).argsort(axis=1) + 1
    tied = np.isin(places, [2, 3]) & (np.arange(ROWS) % 5 == 0)[:, None]
    cells = np.where(tied, shared, places.astype(str))
    described = survey(*((f"Q [L{i}x]", cells[:, i]) for i in range(labels)))
    np.testing.assert_array_equal(described.rankings.positions, np.where(tied, 2, places))
    assert described.table.warnings == []


def test_zeros_after_a_top_two_are_not_asked_about():
    columns = [
        (f"rank_{x}", np.where(PLACES[:, i] < 3, PLACES[:, i], 0)) for i, x in enumerate(DRINKS)
    ]
    assert survey(*columns).rankings.incomplete == ROWS


def test_best_and_worst():
    rankings = fixture("best_worst.csv").rankings
    assert rankings.in_words(1) == "Tea > Water > Cola (not ranked: Juice)"
    shown = np.random.default_rng(2).permuted(ORDERS, axis=1)
    ends = [np.array(DRINKS)[ORDERS[:, end]] for end in (0, 3)]
    at = [(shown == ORDERS[:, [end]]).argmax(axis=1) + 1 for end in (0, 3)]
    items = [(f"Item{i + 1}", np.array(DRINKS)[shown[:, i]]) for i in range(4)]
    marks = [
        (f"Q - {x}", np.array(["", "Most", "", "", "Least"])[PLACES[:, i]])
        for i, x in enumerate(DRINKS)
    ]
    for columns in (
        [*items, ("Least liked", ends[1]), ("Most liked", ends[0])],
        [*items, ("Paras", ends[0]), ("Huonoin", ends[1])],
        [*items, ("Best", at[0]), ("Worst", at[1])],
        marks,
    ):
        described = survey(("age", AGES), *columns, unranked="lower")
        np.testing.assert_array_equal(
            described.rankings.positions[DRINKS], np.where(PLACES == 3, 2, PLACES)
        )
        assert (list(described.problem.features), described.problem.unranked) == (["age"], "unseen")
    alone = survey(("Best", ends[0]), ("Worst", ends[1])).rankings
    assert alone.positions.count(axis=1).eq(2).all()


SECONDS = _rng.uniform(5, 60, (2, ROWS)).round(2)
TOOLS = {
    "Kobo": [
        ("start", DATES),
        ("age", AGES),
        *by_place("_{}th_choice"),
        ("_id", IDS),
        ("_index", IDS),
    ],
    "LimeSurvey in German": [
        ("Antwort ID", IDS),
        ("Datum Abgeschickt", DATES),
        ("Letzte Seite", np.resize([1, 2], ROWS)),
        ("Start-Sprache", np.resize(["de", "de-informal"], ROWS)),
        ("Zufallsstartwert", _rng.integers(10**8, 2 * 10**9, ROWS)),
        ("age", AGES),
        *by_place("Getränke [Rang {}]"),
        ("Gesamtzeit", SECONDS.sum(axis=0).round(2)),
        ("Gruppenzeit: Eins", SECONDS[0]),
        ("Fragenzeit: Q1", [""] * ROWS),
    ],
    "Microsoft Forms in French": [
        ("ID", IDS),
        ("Heure de début", DATES),
        ("Heure de fin", DATES),
        ("Adresse de messagerie", ["anonymous"] * ROWS),
        ("Nom", [""] * ROWS),
        ("age", AGES),
        ("Classez", [cell + ";" for cell in in_a_cell(";")]),
    ],
    "ODK": [
        ("SubmissionDate", DATES),
        ("age", AGES),
        ("g-drinks", in_a_cell(" ")),
        ("KEY", [f"uuid:{i}" for i in IDS]),
        ("SubmitterID", np.resize([5, 8], ROWS)),
        ("Edits", np.resize([0, 1], ROWS)),
    ],
    "ballots": [
        ("Cast Vote Record", IDS),
        ("Ballot Style", np.resize([3, 4], ROWS)),
        ("age", AGES),
        *by_place("Rep. Choice {}"),
    ],
}


@pytest.mark.parametrize("tool", TOOLS)
def test_a_tools_records_are_no_features(tool):
    assert_ranks(survey(*TOOLS[tool]))


@pytest.mark.parametrize("quote", ['"', "'", None])
@pytest.mark.parametrize(("real", "preview"), [("0", "1"), ("IP-osoite", "Kyselyn esikatselu")])
def test_qualtrics_in_any_language(quote, real, preview):
    columns = [
        ("StartDate", "Aloitus", DATES),
        ("Status", "Tyyppi", [real] * ROWS),
        ("Progress", "Edistyminen", np.resize([80, 100], ROWS)),
        ("ResponseId", "Tunnus", [f"R_{i}" for i in IDS]),
        ("Q1", "age", AGES),
        *((f"Q2_{i + 1}", f"Järjestä - {x}", PLACES[:, i]) for i, x in enumerate(DRINKS)),
        *(
            (f"Q2_DO_{i + 1}", f"Järjestä - Näyttö - {x}", PLACES[::-1, i])
            for i, x in enumerate(DRINKS)
        ),
        ("Q3_Page Submit", "Ajoitus - Lähetys", SECONDS[0]),
    ]
    rows = [
        (
            code,
            text,
            [
                *["{'ImportId': 'x'}".replace("'", quote or "")] * bool(quote),
                preview if code == "Status" else cells[0],
                *cells,
            ],
        )
        for code, text, cells in columns
    ]
    described = survey(*rows, heads=2)
    assert_ranks(described)
    assert described.name_column == "Tunnus"
    assert "Skipped 1 preview or test" in " ".join(described.table.notes)


def test_surveymonkey_in_another_language():
    records = [
        ("Vastaajan tunnus", "", [10**11 + i for i in IDS]),
        ("Kerääjä", "", np.resize([4001, 4002], ROWS)),
        ("Alku", "", DATES),
        ("Loppu", "", DATES),
    ]
    ranks = [("Järjestä" * (i == 0), x, PLACES[:, i]) for i, x in enumerate(DRINKS)]
    assert_ranks(survey(*records, ("age", "", AGES), *ranks, heads=2))
    expanded = [
        (
            "Järjestä" * (i == place - 1 == 0),
            f"{x} - {place}",
            np.where(PLACES[:, i] == place, str(place), ""),
        )
        for i, x in enumerate(DRINKS)
        for place in range(1, 5)
    ]
    assert_ranks(survey(*records, ("age", "", AGES), *expanded, heads=2))


def test_a_mark_for_each_candidate_and_place():
    contest = "Mayor (Number of positions=1, Number of ranks=4)"
    marks = [
        ("", contest, f"{x}({place})", "", (PLACES[:, i] == place) * 1)
        for place in range(1, 5)
        for i, x in enumerate(NAMES)
    ]
    first = [
        ("General", "", "", "CvrNumber", IDS),
        ("5.10", "", "", "BatchId", np.resize([1, 2], ROWS)),
        ("", "", "", "age", AGES),
    ]
    assert_ranks(survey(*first, *marks, heads=4), NAMES)


def test_labels_are_renamed_merged_and_dropped():
    ranked = survey(("age", AGES), *by_place("Choice {}"))
    edited = ranked.relabelled("cola", "").relabelled("Tea", "Hot").relabelled("Water", "HOT")
    merged = PLACES[:, 1:3].min(axis=1)
    assert sorted(edited.rankings.labels) == ["Hot", "Juice"]
    np.testing.assert_array_equal(edited.rankings.positions["Hot"], 1 + (merged > PLACES[:, 0]))
    assert edited.change_since(ranked)
    with pytest.raises(InputError, match="At least two labels"):
        edited.relabelled("Juice", "")
    with pytest.raises(InputError, match="no label 'Beer'"):
        ranked.relabelled("Beer", "Ale")
    sets = survey(("age", AGES), ("Q", ticked(";"))).relabelled("Cola", "Water").rankings
    assert sets.label_counts["Water"] == TICKS[:, 2:].any(axis=1).sum()
    stated = survey(("Q", ["A > B, C > D", "B > C > A"])).relabelled("C", "").relabelled("B", "X")
    assert stated.rankings.statements.tolist() == [[("A", "X")], [("X", "A")]]


def test_write_ins_can_be_kept_apart():
    assert "Pooled 6 write-ins" in fixture("other_write_ins.csv").rankings.notes[0]
    assert len(fixture("other_write_ins.csv", write_ins="keep").rankings.labels) == 10


@pytest.mark.parametrize(
    ("title", "is_asked"),
    [
        ("Rank, with 4 being your favourite", True),
        ("Rank from least to most important", True),
        ("Rang (4 = am wichtigsten)", True),
        ("Rank, where 1 is the worst", True),
        ("Rank (1 = most, 4 = least)", False),
        ("Rank your top 4 most liked, from most to least", False),
    ],
)
def test_a_title_that_turns_the_scale_is_asked_about(title, is_asked):
    (question,) = survey(
        *((f"{title} [{x}]", PLACES[:, i]) for i, x in enumerate(DRINKS))
    ).questions
    assert (question.layout is None) == is_asked


def test_a_question_in_two_branches_is_two_questions():
    first = np.arange(ROWS) % 2 == 0
    columns = [
        (f"Rank these - {x}", np.where(rows, PLACES[:, i].astype(str), ""))
        for rows in (first, ~first)
        for i, x in enumerate(DRINKS)
    ]
    described = survey(("age", AGES), *columns, ranking="Rank these (2)")
    assert (len(described.questions), described.rankings.labels) == (2, DRINKS)


def test_no_answer_is_no_tick_and_no_label():
    columns = [(header, ["N/A", *cells[1:]]) for header, cells in grid("Q [{}]", "Y", "")]
    assert survey(("age", AGES), *columns).preferences.informative.sum() == ROWS - 1
    codes = survey(("age", AGES), ("Q", ["-99", *ticked(",", list("1234"))[1:]]))
    assert codes.rankings.labels == list("1234")


@pytest.mark.parametrize(
    "columns",
    [
        [
            ("id", IDS),
            ("date", DATES),
            ("rooms", PLACES[:, 0]),
            ("country", np.resize(["de", "fr"], ROWS)),
        ],
        [("Category", np.resize(["Home > Kitchen", "Home > Garden", "Toys > Games"], ROWS))],
        by_place("Reviewer {}", places=2),
        [("Teaching rank", IDS), ("Research rank", IDS[::-1])],
    ],
    ids=lambda columns: columns[-1][0],
)
def test_graded_options_stay_what_they_are(columns):
    described = survey(*columns, ("price", AGES), ("grade", PLACES[:, 1]))
    assert not (described.is_evident or described.table.records)


@pytest.mark.parametrize("header", ["{} points", "{}_points", "points_{}"])
def test_shares_of_100_under_headers_that_say_points(header):
    shares = np.array([50, 30, 15, 5])[PLACES - 1]
    columns = [(header.format(name), own) for name, own in zip(DRINKS, shares.T, strict=True)]
    assert_ranks(survey(("age", AGES), *columns))


def test_most_and_least_under_plain_labels():
    marks = np.array(["Most", "", "", "Least"])[PLACES - 1]
    described = survey(("age", AGES), *zip(DRINKS, marks.T, strict=True))
    expected = np.array([1, 2, 2, 4])[PLACES - 1]
    np.testing.assert_array_equal(described.rankings.positions[DRINKS], expected)
