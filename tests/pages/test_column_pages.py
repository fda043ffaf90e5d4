"""Automatic and classic fits of an upload, and what the user can say about its columns."""

import pandas as pd
import pytest

from capacitas.choquet.settings.methods import AUTOMATIC, CLASSIC
from capacitas.formats.saved import open_saved, study_bytes
from capacitas.label_ranking.learned import model_of
from pages.components import routes
from tests.helpers import INPUTS, ROOT, confounded

COFFEE = ROOT / "sample_data" / "simulated_coffee.csv"
SUPPORT = ["office hours", "email only", "round the clock"]


def first_rows(path, count):
    """As an upload."""
    return path.name, "".join(path.read_text().splitlines(keepends=True)[: count + 1])


QUARTER = first_rows(INPUTS / "quarter.csv", 50)


def utilities(visitor, name):
    model = visitor.space.options.model
    return dict(model.scales[model.inputs.index(name)].points())


def test_an_upload_is_fitted_automatically_and_one_click_gives_the_classic_model(visitor):
    said = visitor.upload(COFFEE).click("Fit a model").go(routes.FIT).says()
    study = visitor.space.options
    automatic = study.fit.evaluation
    figures = [round(100 * a.c_indices.mean(), 1) for a in (automatic.model, automatic.rival)]
    assert f"the classic one loses {figures[0] - figures[1]:.1f} points" in said
    assert "sweet spot" in visitor.shapes().says()
    assert visitor.figures == 5 and "No weight in the score: 'sack (kg)'" in visitor.says()
    visitor.go(routes.FIT).click("Fit the classic model instead")
    assert study.fit.evaluation.model.c_indices.tolist() == automatic.rival.c_indices.tolist()
    assert not any(scale.is_curved for scale in study.model.scales)
    visitor.click("Fit the automatic model instead")
    assert study.fit.evaluation.model.c_indices.tolist() == automatic.model.c_indices.tolist()


def test_the_sample_works_on_every_page_and_a_new_level_stops_nothing(visitor):
    visitor.click("Simulated coffee")
    for page in (routes.DATA, routes.EXPLAIN, routes.RELIABILITY, routes.COMPARE, routes.EXPORT):
        assert not visitor.go(page).says("error")
    new = pd.read_csv(COFFEE).head(3).assign(origin=["Peru", "Kenya", None]).to_csv(index=False)
    assert "has not seen 'Peru'" in visitor.go(routes.RANKING).upload("new.csv", new).says(
        "warning"
    )
    assert visitor.app.dataframe[1].value["score"].notna().sum() == 3


def test_a_direction_is_picked_and_outlasts_the_classic_model(visitor):
    visitor.upload(*first_rows(COFFEE, 120)).edit("defects", direction="benefit").edit(
        "sack (kg)", direction="peak"
    )
    study = visitor.click("Fit a model").space.options
    assert [study.model.directions[name] for name in ("defects", "sack (kg)")] == [
        "benefit",
        "peak",
    ]
    visitor.go(routes.FIT).click("Fit the classic model instead")
    assert "is monotone, so it takes 'sack (kg)' as a" in visitor.says("info")
    assert "Took the median value for missing cells" in visitor.says("warning")
    later = open_saved(study_bytes(study), "a.capacitas")
    later.set_method(AUTOMATIC)
    assert later.described.params(later.settings).directions["sack (kg)"] == "peak"


def test_a_surprising_direction_is_pointed_out_with_its_reason(visitor):
    table, grades = confounded()
    table = table.assign(grade=grades).rename(columns={"size": "delay"})
    visitor.upload("stones.csv", table.to_csv(index=False)).click("Fit a model")
    said = visitor.go(routes.IMPORTANCE).says("warning")
    assert "more 'purity' goes with worse grades, yet the model finds more better" in said
    assert "the values of 'tint' that the model prefers go with worse grades" in said
    assert said.count("tend to do badly on 'delay'") == 2
    assert "more 'delay' better, against what its name suggests" in said


def test_a_new_level_waits_for_its_place(visitor):
    visitor.upload(INPUTS / "quarter.csv").order(SUPPORT, "Support")
    assert "waiting for its place" in visitor.upload(INPUTS / "quarter_new_level.csv").says()
    (new,) = set(pd.read_csv(INPUTS / "quarter_new_level.csv")["Support"]) - set(SUPPORT)
    assert visitor.levels("Support") == SUPPORT
    visitor.set("selectbox", "belong", 2).click("Fit a model")
    assert list(utilities(visitor, "Support")) == [*SUPPORT[:2], new, SUPPORT[2]]


def test_one_click_says_that_1_is_the_best_grade(visitor):
    assert "1 may be the best grade" in visitor.upload(
        *first_rows(INPUTS / "one_is_best.csv", 60)
    ).says("warning")
    assert "best grade" not in visitor.click("1 is the best grade").says("warning")
    model = visitor.click("Fit a model").space.options.model
    assert (model.classes[-1], model.directions["Unit price"]) == (1, "cost")
    assert "best grade" not in visitor.go(routes.DATA).upload(*QUARTER).click("Start afresh").says()


@pytest.mark.parametrize("automatic", [True, False])
def test_levels_have_one_order_and_an_edit_of_it_takes_effect(visitor, automatic):
    visitor.upload(*QUARTER).space.options.set_method(AUTOMATIC if automatic else CLASSIC)
    assert not [
        box for box in visitor.settle().app.selectbox if box.label == "Direction of Support"
    ]
    for order in (SUPPORT, SUPPORT[::-1]):
        visitor.go(routes.DATA).order(order, "Support").click("Fit a model")
        assert [utilities(visitor, "Support")[level] for level in order[::2]] == [0, 1]
    assert visitor.go(routes.DATA).levels("Support") == SUPPORT[::-1]
    assert visitor.click("Reverse").levels("Support") == SUPPORT


def test_an_order_from_worst_to_best_beats_a_name_that_sounds_like_a_cost(visitor):
    visitor.upload(INPUTS / "risk_capacity.csv", label="A model").go(routes.DATA)
    visitor.upload(INPUTS / "risk.csv").order(["Red", "Amber", "Green"])
    visitor.click("Use this order").click("Apply the opened capacity")
    assert utilities(visitor, "Delivery risk") == {"Red": 0, "Amber": 0.5, "Green": 1}


def test_the_likelier_roles_are_guessed_and_said(visitor):
    said = visitor.upload(INPUTS / "numbered.csv").says("caption")
    assert "guess that 'Supplier rating' is the grade and that 'Supplier no' names the rows" in said


@pytest.mark.parametrize("automatic", [True, False])
def test_numbers_can_be_categories_of_options(visitor, automatic):
    table = pd.read_csv(COFFEE).head(200)
    table["origin"] = table["origin"].map({"Brazil": 1, "Ethiopia": 2, "Vietnam": 3}).fillna(10)
    visitor.upload("codes.csv", table.to_csv(index=False)).space.options.set_method(
        AUTOMATIC if automatic else CLASSIC
    )
    visitor.settle().edit("origin", role="category").click("Fit a model")
    found = utilities(visitor, "origin")
    assert sorted(found, key=found.get)[:2] == ["3", "1"]
    study = visitor.space.options
    assert study.score(study.described.table)["score"].notna().all()
    assert "chance" not in " ".join(study.fit.warnings)


def test_numbers_can_be_categories_of_cases(visitor):
    visitor.upload(INPUTS / "states.csv").space.labels.choose(unranked="lower")
    visitor.settle().edit("region code", role="category")
    visitor.go(routes.LABEL_OVERVIEW).set("selectbox", "Split by", "region code")
    codes = sorted(pd.read_csv(INPUTS / "states.csv")["region code"].unique())
    shown = [option.split()[0] for option in visitor.find("selectbox", "Show").options]
    assert [option for option in shown if option.isdigit()] == list(map(str, codes))
    study = visitor.space.labels
    study.change_settings(learners=("linear",))
    study.fitting(measure=False).run()
    assert {f.name: f.kind for f in model_of(study.model).features}["region code"] == "unordered"


def test_the_audit_points_to_the_role_category(visitor):
    table = pd.read_csv(COFFEE).rename(columns={"sack (kg)": "branch code"})
    heat = pd.cut(table.pop("roast (°C)"), [0, 204, 216, 999], labels=["low", "medium", "high"])
    said = visitor.upload("t.csv", table.assign(heat=heat).to_csv(index=False)).says()
    assert "The numbers in 'branch code' are taken for codes" in said
    assert "'heat' is not monotone" in said and "once it is marked as a category" in said
    visitor.edit("heat", role="category")
    assert "category" not in visitor.says("warning")
    assert "Best: 'medium'." in visitor.click("Fit a model").shapes().says()
