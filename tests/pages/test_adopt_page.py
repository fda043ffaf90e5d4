import pytest

from capacitas.formats.saved import open_saved, study_bytes
from pages.components import routes
from tests.helpers import FIXTURES, mixed_options

X, y = mixed_options(0, rows=40)
TABLE = X.assign(grade=y).rename(columns={"price": "Terms - price", "days": "Terms - *days*"})


def tab(visitor, title):
    visitor.app.session_state["adopting"] = title
    return visitor.go(routes.ADOPT)


@pytest.fixture
def fitted(visitor):
    return visitor.with_a_fit("t.csv", TABLE.to_csv(index=False), scaling="minmax", k=1, C=50)


def test_themes_and_agreed_weights_need_no_new_fit_and_can_be_undone(fitted):
    study = tab(fitted, "Themes").space.options
    fit = study.fit
    fitted.find("button", "suggest").click()
    fitted.settle().set("text_input", "New theme", "Goods")
    fitted.set("multiselect", "Its criteria", ["quality", "service"]).click("Add the theme")
    assert list(study.model.themes) == ["Terms", "Goods"] and fitted.figures == 2
    tab(fitted, "Agreed weights").set("text_input", "Terms", "70").set("text_input", "Goods", "x")
    assert fitted.app.error and study.settings.agreed == {"Terms": 0.7}
    fitted.upload("w.csv", "terms,9\ngoods,1", label="Two columns")
    assert study.settings.agreed == {"Terms": 9, "Goods": 1} and study.fit is fit
    fitted.click("Measure their accuracy and decisions")
    assert study.fit.evaluation.agreed and study.stale(study.fit) is None
    study.undo()
    assert study.current(study.fit).evaluation.agreed is None
    tab(fitted, "Agreed weights").set("radio", "The model uses", "The agreed weights")
    kept = open_saved(study_bytes(study), "again")
    assert kept.model.capacity.shapley()[:2].sum() == pytest.approx(0.7)
    assert kept.fit.evaluation.agreed is kept.fit.evaluation.model and not kept.stale(kept.fit)
    study.set_themes({"Terms": ["Terms - price"]})
    assert study.stale(study.fit) and len(study.model.themes["Terms"]) == 2


def test_a_curve_is_set_refused_and_taken_back(fitted):
    study = tab(fitted, "Curves by hand").space.options
    fitted.set("number_input", "Flat from", 0).click("Set it, and fit again")
    assert study.settings.curves is None
    study.set_curve("Terms - price", {"cap": 900})  # The next one replaces it.
    tab(fitted, "Curves by hand").set("number_input", "Flat from", 1500)
    fitted.click("Set it, and fit again")
    assert study.model.scales[0].knots[1] == 1500 and study.fit.evaluation.unedited
    study.undo()
    assert study.settings.curves["Terms - price"].flat == ((900, None),) and study.stale(study.fit)


def test_a_model_alone_gets_themes_and_sql(visitor):
    visitor.upload(FIXTURES / "saved" / "1" / "graded.json", label="A model")
    visitor.space.options.set_themes({"Terms": ["price", "days"]})
    visitor.space.options.set_agreed({"Terms": 0.5})
    for title in ("Themes", "Agreed weights", "How firm is the winner", "Curves by hand", "SQL"):
        tab(visitor, title)
    assert '"options"' in visitor.app.code[0].value
    assert visitor.space.options.model.params.agreed == {"Terms": 0.5}
