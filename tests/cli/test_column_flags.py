import json

from tests.helpers import graded_options


def test_an_empty_cost_makes_every_criterion_of_a_classic_model_a_benefit(capacitas):
    X, y = graded_options(0, rows=80, n=3)
    X.assign(c0=-X["c0"], grade=y).to_csv("t.csv", index=False)
    said = capacitas("inspect", "t.csv", "--target", "grade", "--classic", "--cost=", "--json")
    findings = {one["code"]: one for one in json.loads(said.out)["findings"]}
    assert "directions_suggested" not in findings
    assert findings["directions"]["columns"] == ["c0", "c1", "c2"]
