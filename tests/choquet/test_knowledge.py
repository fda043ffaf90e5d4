import cvxpy as cp
import numpy as np
import pandas as pd
import pytest

from capacitas import ChoquetRanker, InputError, bootstrap, load_model
from capacitas._util.progress import silent
from capacitas.capacity.knowledge import FORMS, example_of, read_knowledge
from capacitas.choquet.fitting.fit import fit_model
from capacitas.study.options import held_out
from capacitas.study.options.accuracy import knowledge_finding
from tests.helpers import (
    all_monotonicity_rows,
    all_pairs,
    graded_options,
    minimum_features,
    sets_up_to,
    unguessed,
)

pytestmark = pytest.mark.filterwarnings("ignore::capacitas.DataWarning")
KNOWN = [
    "c0 matters more than c1 by 0.1",
    "c2 matters as much as c3",
    "the importance of c1 is between 15% and 20%",
    "c0 and c1 are complementary",
    "c2 and c3 are redundant by 0.05",
    "c0 and c2 are independent",
    "c1 and c2 interact more than c0 and c1",
    "the interaction of c0 and c3 is between -0.1 and -0.02",
    "c4 does not interact with c0, c1 and c2",
]


def assert_obeyed(capacity):
    s, i, e = capacity.shapley(), capacity.interactions(), 1e-9
    assert capacity.is_monotone(1e-12)
    assert s.c0 >= s.c1 + 0.1 - e
    assert abs(s.c2 - s.c3) < e
    assert 0.15 - e <= s.c1 <= 0.2 + e
    assert i.c1.c2 - 0.01 + e >= i.c0.c1 >= 0.01 - e
    assert i.c2.c3 <= -0.05 + e
    assert abs(i.c0.c2) < e
    assert -0.1 - e <= i.c0.c3 <= -0.02 + e
    assert not [t for t in capacity.mobius() if "c4" in t and {"c0", "c1", "c2"} & set(t)]


@pytest.mark.parametrize(
    "settings",
    [
        *({"k": 2}, {"k": 3, "C": 1e5}, {"k": "auto", "scaling": "auto"}, {"max_interactions": 1}),
        *({"solver": "lp", "gamma": 2, "k": 3}, {"solver": "least_squares"}),
    ],
)
def test_knowledge_holds_exactly_in_the_fit_the_bootstrap_and_the_file(settings, tmp_path):
    X, y = graded_options(0, rows=70, n=5)
    ranker = ChoquetRanker.classic(knowledge=KNOWN, **settings).fit(X, y)
    ranker.save(tmp_path / "m.json")
    loaded = load_model(tmp_path / "m.json")
    assert loaded.knowledge == KNOWN
    for capacity in (loaded.capacity_, *bootstrap(loaded, X, y, refits=3, n_jobs=1).capacities):
        assert_obeyed(capacity)


def test_it_holds_among_many_criteria():
    assert_obeyed(
        ChoquetRanker.classic(knowledge=KNOWN).fit(*graded_options(0, rows=200, n=16)).capacity_
    )


def test_it_holds_with_statements_and_with_a_constant_criterion():
    X, y = graded_options(0, rows=70, n=5)
    ranker = ChoquetRanker.classic(knowledge=KNOWN)
    assert_obeyed(ranker.fit_preferences(X, np.transpose(all_pairs(y))[::150]).capacity_)
    assert_obeyed(ranker.fit(X.assign(c1=3), y).capacity_)


@pytest.mark.parametrize("k", [2, 3])
def test_the_optimum_is_that_of_the_listed_problem(k):
    X, y = graded_options(1, rows=30, n=4)
    sets, features, (better, worse) = sets_up_to(4, k), minimum_features(X, k), all_pairs(y)
    w = cp.Variable(len(sets))

    def index(*members):
        return sum(
            w[t] / (len(s) - len(members) + 1) for t, s in enumerate(sets) if set(members) <= set(s)
        )

    constraints = [all_monotonicity_rows(4, k) @ w >= 0, index(2) == index(3)]
    constraints += [index(0) - index(1) >= 0.3 * cp.sum(w), index(1, 2) <= -0.1 * cp.sum(w)]
    loss = cp.mean(cp.pos(1 - (features[better] - features[worse]) @ w))
    optimum = cp.Problem(cp.Minimize(cp.sum_squares(w) / 2 + 1e3 * loss), constraints).solve(
        cp.CLARABEL
    )
    known = [
        "c2 matters as much as c3",
        "c0 matters more than c1 by 0.3",
        "c1 and c2 are redundant by 0.1",
    ]
    ranker = ChoquetRanker.classic(k=k, C=1e3, scaling="none", tol=1e-7, knowledge=known).fit(X, y)
    assert ranker.objective_ == pytest.approx(optimum, rel=1e-5)


def test_it_holds_in_each_fold_and_its_cost_is_measured():
    X, _ = graded_options(0, rows=100, n=5)
    frame = X.assign(grade=pd.qcut(X["c4"], 3, labels=False) + (X["c3"] > 0.9))
    params, data = unguessed(frame, C=100, knowledge=KNOWN)
    c_indices = []
    for known, unseen in map(data.split, held_out.held_out_folds(params, data)):
        assert_obeyed((model := fit_model(params, known, silent)).capacity)
        c_indices.append(unseen.concordance(model.scores(unseen.options)))
    evaluation = held_out.evaluate(params, data)
    np.testing.assert_allclose(evaluation.model.c_indices, c_indices)
    assert knowledge_finding(evaluation).startswith("The knowledge costs accuracy")


@pytest.mark.parametrize(
    ("k", "conflict", "advice"),
    [
        (2, [f"c{i} matters more than c{(i + 1) % 3}" for i in range(3)], "A larger k would not"),
        (1, ["c0 and c1 are complementary"], "k = 2 would resolve"),
        (2, ["c0 and c1 are redundant", "c0 do not interact with c1"], "A larger k would not"),
        (
            2,
            [
                "c0 and c1 are complementary by 0.45",
                "c0 and c2 are complementary by 0.45",
                "c1 and c2 are complementary by 0.45",
            ],
            "k = 3 would resolve",
        ),
    ],
)
def test_a_conflict_is_named_without_the_innocent(k, conflict, advice):
    known = ["the importance of c3 is between 0 and 0.9", *conflict, "c0 matters more than c3"]
    with pytest.raises(InputError, match=advice) as fault:
        ChoquetRanker.classic(k=k, knowledge=known).fit(*graded_options(0, n=4))
    assert [sentence for sentence in known if sentence in str(fault.value)] == conflict


def test_names_may_hold_any_words():
    names = ["R and D", "R", "on_time (%)", "importance", "a, b"]
    sentences = [
        "r and d and R are redundant.",
        "'On time (%)' is more important than importance",
        "R and D, a, b do not interact with R",
    ]
    claims = read_knowledge(sentences, names).claims
    assert [(c.first, c.second) for c in claims] == [((0, 1), ()), ((2,), (3,)), ((0, 4), (1,))]
    assert len(read_knowledge([example_of(kind) for kind in FORMS], list("ABCD")).claims) == len(
        FORMS
    )


@pytest.mark.parametrize(
    ("known", "words"),
    [
        (["c0 matters more than prize"], "'prize', which is not a criterion"),
        (["c0 is nice"], "Use one of these forms"),
        (["c0 and c0 are redundant"], "same thing twice"),
        (["the importance of c0 is between 20 and 40"], "between 0 and 1"),
        ("c0 matters more than c1", "a list of sentences"),
    ],
)
def test_a_bad_sentence_is_refused(known, words):
    with pytest.raises(InputError, match=words):
        ChoquetRanker.classic(knowledge=known).fit(*graded_options(0, n=2))
