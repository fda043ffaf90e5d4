"""Contradictions, broken statements, and the sentences about what statements settle."""

import re
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from capacitas import ChoquetRanker, robust_analysis
from capacitas._util.errors import collect_warnings
from capacitas._util.progress import silent
from capacitas.choquet.data.contradictions import contradictions
from capacitas.choquet.data.statements import Statements
from capacitas.choquet.estimators.ranker import fitted_model
from capacitas.choquet.fitting.broken import warn_of_broken
from capacitas.study.options import robust
from capacitas.study.options.broken import broken_statements
from capacitas.study.options.robust import Settlement
from capacitas.study.options.study import OptionStudy
from capacitas.tables.reader import table_from_file
from capacitas.values.judgements import Judgement
from tests.helpers import INPUTS, graded_options, table_of

ORDER = (INPUTS / "candidates_order.txt").read_text()


def study_of(source, stated="", *, graded=False, **settings):
    study = OptionStudy()
    study.use_table(
        table_from_file(INPUTS / source) if isinstance(source, str) else table_of(source)
    )
    study.set_graded(graded)
    study.change_settings(**settings)
    study.state(stated)
    return study


def fit_of(study):
    return study.fitting(measure=False).run(silent)


def settlement_of(study):
    return Settlement.of(study.described, study.effective)


def broken_pairs(fit):
    with collect_warnings():
        scores, tie = fit.model.scores(fit.description.problem.options), fit.model.tie
    return [
        (a, b)
        for a, b, tied in fit.description.judgements
        if (abs(scores[a] - scores[b]) > tie if tied else scores[a] - scores[b] <= tie)
    ]


@pytest.mark.parametrize(
    ("stated", "settings"),
    [
        (f"{ORDER}\nC3 > C27", {}),
        (f"{ORDER}\nC3 > C27", {"k": "auto"}),
        (f"{ORDER}\nC3 > C27", {"solver": "max_split"}),
        ("C5 > C31 > C26 > C17 > C31", {}),
        ("C5 > C31 > C26 > C17 > C31", {"C": 100.0}),
    ],
)
def test_the_page_sets_aside_what_the_fit_breaks_and_both_name_it(stated, settings):
    study = study_of("candidates.csv", stated, **settings)
    page, fit = settlement_of(study), fit_of(study)
    assert page.analysis.set_aside == broken_pairs(fit) != []
    assert len(broken_statements(fit.model, fit.description).table) == len(page.analysis.set_aside)
    for a, b in page.analysis.set_aside:
        for warnings in (page.warnings, fit.warnings):
            assert " ".join(warnings).count(f"'C{a + 1}' > 'C{b + 1}'") == 1


def test_statements_that_agree_bring_no_warning():
    study = study_of("candidates.csv", ORDER)
    assert (settlement_of(study).warnings, fit_of(study).warnings) == ([], ())
    assert study.described.contradictions == []


def test_beside_grades_the_page_does_not_speak_for_the_fit():
    stated = "Supplier 01 > Supplier 02 > Supplier 01"
    study = study_of("sites.csv", stated, graded=True, scaling="minmax", C=100.0)
    assert "only for the analysis below" in settlement_of(study).warnings[-1]
    fit = fit_of(study)
    ((a, b),) = broken_pairs(fit)
    assert fit.warnings[-1] == (
        f"The model breaks 1 of 2 statements: 'Supplier 0{a + 1}' > 'Supplier 0{b + 1}'."
    )


def test_thousands_of_noisy_statements_give_a_short_warning_and_a_whole_table():
    X, _ = graded_options(0, rows=200)
    rng, merit = np.random.default_rng(0), X.sum(axis=1).to_numpy()
    pairs = (rng.choice(200, 2, replace=False).tolist() for _ in range(3_000))
    stated = [Judgement(*sorted(p, key=lambda i: rng.normal(-merit[i], 0.3))) for p in pairs]
    study = study_of(X, stated, C=100.0)
    fit = fit_of(study)
    count, table = len(broken_pairs(fit)), broken_statements(fit.model, fit.description).table
    assert len(table) == count > 300
    assert table["score gap"].is_monotonic_decreasing
    assert f"breaks {count} of 3,000" in fit.warnings[-1]
    assert f"and {count - 30} more. The app's Judgements page lists" in fit.warnings[-1]
    assert len(study.described.contradictions) == 6
    assert max(map(len, [*fit.warnings, *study.described.contradictions])) < 1_000


def test_a_statement_about_a_row_without_a_score_is_named_but_not_called_broken():
    stated = "Supplier 08 > Supplier 01; Supplier 02 > Supplier 01"
    fit = fit_of(study_of("sites.csv", stated, missing="drop"))
    assert "without a score: 'Supplier 08' > 'Supplier 01'." in fit.warnings[-1]
    assert "breaks" not in " ".join(fit.warnings)
    assert broken_statements(fit.model, fit.description).table["in the model"].tolist() == [
        "One has no score"
    ]


def test_a_gap_up_to_the_models_tie_breaks_better_and_keeps_as_good():
    X = pd.DataFrame({"a": [1, 0.5, 0.49, 0]})
    model = fitted_model(ChoquetRanker.classic(k=1).fit_preferences(X, [(0, 1, 2)]))
    for tie, broken in ((1e-6, "row 1 = row 2."), (0.02, "row 1 > row 2.")):
        with collect_warnings() as warnings:
            stated = Statements.of([(1, 2, False), (1, 2, True)])
            warn_of_broken(model.model_copy(update={"tie": tie}), X, stated)
        assert warnings == [f"The model breaks 1 of 2 statements: {broken}"]


@pytest.mark.parametrize("named", [True, False])
@pytest.mark.parametrize("graded", [True, False])
def test_a_row_has_its_spreadsheet_number_in_every_message(named, graded):
    frame = pd.read_csv(INPUTS / "sites.csv").iloc[:20, 1 - named :]
    study = study_of(frame, [Judgement(1, 0)], graded=graded, scaling="minmax", missing="median")
    for warnings in (settlement_of(study).warnings, fit_of(study).warnings):
        assert re.findall(r"'sites' \((.*?)\)", " ".join(warnings)) == ["row 9"]


@pytest.mark.parametrize(
    ("stated", "words"),
    [
        ([(0, 1, 0), (1, 0, 0)], ["'B' > 'A' and 'A' > 'B' contradict"]),
        ([(0, 1, 0), (0, 1, 1)], ["'A' > 'B' and 'B' = 'A' contradict"]),
        ([(0, 1, 0), (2, 1, 1), (2, 0, 0)], ["cycle: 'C' > 'A' > 'B' = 'C'."]),
        ([(0, 1, 0), (1, 0, 0), (2, 3, 0), (3, 2, 0)], ["'D' > 'C' and", "'B' > 'A' and"]),
        ([(0, 1, 1), (1, 2, 1), (2, 0, 1), (0, 3, 0), (0, 3, 0)], []),
        ([], []),
    ],
)
def test_cycles_are_named(stated, words):
    found = contradictions(Statements.of(stated), pd.Index(list("ABCD")))
    assert all(part in sentence for part, sentence in zip(words, found, strict=True))


def test_a_cycle_of_any_length_is_found():
    ring = Statements.of([(i, (i + 1) % 50_000, 0) for i in range(50_000)])
    (found,) = contradictions(ring, pd.RangeIndex(2, 50_002))
    assert found.startswith("50,000 statements contradict each other")
    assert len(found) < 1_000
    assert contradictions(replace(ring, tied=~ring.tied), pd.RangeIndex(2, 50_002)) == []


def test_advice_says_how_far_k_was_tried():
    X = np.random.default_rng(0).random((3, 10))
    X[1] = X[0] * 0.5  # The first is ahead under every capacity.
    with pytest.warns(UserWarning, match=r"does not help \(tried up to 2\)"):
        ChoquetRanker.classic(k=1).fit_preferences(X, [(2, 1)], indifferences=[(0, 1)])


def analysis_of(rows, stated=None, **settings):
    frame = pd.DataFrame(rows, list("ABCD")[: len(rows)])
    return robust_analysis(ChoquetRanker.classic(k=1, scaling="none", **settings), frame, stated)


@pytest.mark.parametrize(
    ("rows", "top", "first"),
    [
        ([[1, 1], [0, 0]], "'A' is sure to be best.", "'A' comes first most often: in 100%"),
        ([[1, 1], [1, 0], [0, 0]], "though another could tie with it.", "'A' comes first"),
        ([[1, 1], [1, 1], [0, 0]], "are sure to share first place.", "equally often: each in 100%"),
        ([[1, 0], [0, 1]], "nothing is sure to beat 'A' and 'B'.", "about equally often"),
        ([[1, 0.99], [0, 1], [0, 0]], "nothing is sure to beat 'A' and 'B'.", "9% of the samples"),
    ],
)
def test_ties_at_the_top_are_called_ties(rows, top, first):
    analysis = analysis_of(rows)
    assert robust.settled_finding(analysis).endswith(top)
    assert first in robust.acceptability(analysis).finding
    pairs = robust.relation_table(analysis)
    assert (pairs["share of samples"][pairs["necessary"]] == 1).all()


def test_no_criterion_is_singled_out_among_equals():
    ranges = analysis_of(np.eye(3)).shapley
    assert robust.ranges_finding(ranges) == (
        "All are equally unsettled: each could be anything from 0% to 100%."
    )
    assert "Least settled is '1'" in robust.ranges_finding(ranges.assign(high=[0.5, 1, 0.5]))


def test_having_no_question_is_not_having_settled_everything():
    assert "every pair is settled" in robust.no_question_finding(analysis_of([[1, 1], [0, 0]]))
    analysis = analysis_of([[1, 1 - 5e-6], [0, 1], [0, 0]])
    assert analysis.next_question() is None
    assert "1 pair is not settled" in robust.no_question_finding(analysis)


def test_options_that_share_a_rank_unasked_are_named():
    values = {"a": [1, 0, 0.1, 0.1], "b": [0, 1, 0.1, 0.1]}
    frame = pd.DataFrame({"name": ["North", "South", "East", "West"], **values})

    def told(stated):
        fit = fit_of(study_of(frame, stated, k=1))
        return [warning for warning in fit.warnings if warning.code == "unstated_ties"]

    (warning,) = told("North > East; South > East")
    assert "nobody called them equal: 'North' and 'South'. " in warning
    assert told("North > East; North = South") == told("North > South > East") == []
