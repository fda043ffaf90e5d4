import numpy as np

from capacitas import load_model
from capacitas.label_ranking import LinearPlackettLuce
from tests.helpers import mixed_options, ranked_cases


def test_score_adds_probabilities_and_reasons(capacitas):
    X, y = mixed_options(0)
    X = X.rename(columns={"price": "=price"})
    X.assign(grade=y).to_csv("t.csv", index=False)
    capacitas("fit", "t.csv", "--target", "grade", "--auto", "--no-evaluate", "-o", "m.json")
    table = capacitas("score", "m.json", "t.csv", "--probabilities", "--reasons", 2).table
    ranker, chances = load_model("m.json"), [f"P({grade})" for grade in y.cat.categories]
    assert list(table) == ["score", "rank", "grade", *chances, "reason 1", "reason 2"]
    np.testing.assert_allclose(table[chances], ranker.predict_proba(X))
    names = ranker.reasons(X).abs().idxmax(axis=1).replace("=price", "'=price")
    assert table["reason 1"].str.split().str[0].tolist() == names.tolist()


def test_a_label_ranker_has_no_reasons(capacitas):
    X, Y = ranked_cases(0)
    LinearPlackettLuce().fit(X, Y).save("m.json")
    X.to_csv("t.csv", index=False)
    status, out, err = capacitas("score", "m.json", "t.csv", "--reasons", 2)
    assert (status, out) == (2, "") and "are for options" in err
