"""Version 2's schema describes its files whole, and owes nothing to today's classes."""

import ast
import gzip
import json
from pathlib import Path

import pandas as pd
import pytest

from capacitas import InputError
from capacitas.formats import v2
from capacitas.formats.saved import open_saved
from tests.helpers import FIXTURES

FOLDER = FIXTURES / "saved" / "2"
FILES = sorted([*FOLDER.glob("*.json"), *FOLDER.glob("*.capacitas")])


def read(name):
    content = (FOLDER / name).read_bytes()
    saved = json.loads(content if name.endswith(".json") else gzip.decompress(content))
    return saved, saved[saved["format"].removeprefix("capacitas-")]


def leave_out(part, *names):
    for name in names:
        del part[name]


@pytest.mark.parametrize("file", FILES, ids=lambda file: file.name)
def test_the_schema_holds_all_of_a_file(file):
    saved, body = read(file.name)
    held = v2.KINDS[saved["kind"]].model_validate(body)
    assert held.model_dump(mode="json", exclude_unset=True) == body


def test_the_schema_imports_nothing_of_the_package_but_version_1():
    nodes = ast.walk(ast.parse(Path(v2.__file__).read_text("utf-8")))
    imports = [ast.unparse(node) for node in nodes if isinstance(node, ast.Import | ast.ImportFrom)]
    of_package = [line.split()[1] for line in imports if "capacitas" in line or "from ." in line]
    assert of_package == ["capacitas.formats.v1"]


def test_settings_that_are_left_out_are_those_of_version_2():
    saved, model = read("shapes.json")
    model["settings"] = {}
    expected = {
        "k": 2,
        "C": "auto",
        "directions": "benefit",  # What None meant there.
        "scaling": "minmax",
        "max_interactions": None,
        "missing": "drop",
        "bins": None,
        "binning": "width",
        "best_grade": "highest",
        "tol": 1e-3,
        "max_iter": 2000,
        "solver": "cutting_plane",
        "gamma": "auto",
        "knowledge": None,
        "margin": 0.01,
        "reference": None,
        "random_state": 0,
        "n_jobs": None,
    }
    assert v2.upgrade(saved["kind"], model)["settings"].items() >= expected.items()
    assert (
        dict(open_saved(json.dumps(saved).encode(), "m").model.params).items() >= expected.items()
    )


def test_other_fields_that_are_left_out_are_those_of_version_2():
    saved, study = read("graded.capacitas")
    whole, model = v2.upgrade("options", study), study["fit"]["model"]
    leave_out(study, "offers_automatic")
    leave_out(study["tables"][0], "records", "corrections", "originals")
    leave_out(study["description"], "automatic")
    leave_out(study["description"]["columns"][0], "shape", "unplaced", "reason")
    leave_out(study["description"]["choices"]["price"], "role", "levels")
    leave_out(study["description"]["judgements"][0], 2)
    leave_out(model, "named", "tie", "choice", "corrections")
    leave_out(model["criteria"][0], "levels", "unseen", "errors")
    leave_out(model["decision"]["policy"], "wrong_reject", "share")
    assert v2.upgrade(saved["kind"], study) == whole


@pytest.mark.parametrize(
    "file", [f for f in FILES if "labels_" in f.name and f.suffix == ".json"], ids=lambda f: f.name
)
def test_a_learners_settings_that_are_left_out_are_those_of_version_2(file):
    """These were fitted with the defaults, but for the number of trees."""
    saved, model = read(file.name)
    whole, selection = v2.upgrade(saved["kind"], model), model["selection"]
    others = [other for _, other in selection["others"]] if selection else []
    for part in [model, *others, *([selection, *selection["candidates"]] if selection else [])]:
        leave_out(part["settings"], *part["settings"].keys() - {"n_estimators"})
    assert v2.upgrade(saved["kind"], model) == whole


def test_label_settings_that_are_left_out_are_those_of_version_2():
    saved, study = read("labels_positions.capacitas")
    study["settings"], study["description"]["choices"] = {}, {}
    upgraded = v2.upgrade(saved["kind"], study)
    assert upgraded["settings"]["learners"] == ["choquet", "linear", "neighbors", "tree", "forest"]
    assert upgraded["settings"]["seed"] == 0
    assert upgraded["description"]["choices"]["write_ins"] == "pool"


def test_a_tables_frames_pass_through_untouched():
    saved, study = read("graded.capacitas")
    (table,) = study["tables"]
    table["texts"] = pd.DataFrame({"a": ["1"]})
    (upgraded,) = v2.upgrade(saved["kind"], study)["tables"]
    assert upgraded["frame"] is table["frame"] and upgraded["texts"] is table["texts"]


@pytest.mark.parametrize(
    ("name", "damage", "message"),
    [
        ("graded.json", lambda m: m.pop("link"), "at link"),
        ("graded.json", lambda m: m["settings"].update(colour=1), "at settings.colour"),
        ("graded.json", lambda m: m["settings"].update(k=-1), "at settings.k"),
        ("labels_tree.json", lambda m: m.update(learner="Oracle"), "no learner 'Oracle'"),
        ("labels_tree.json", lambda m: m["settings"].update(alpha=1), "no setting 'alpha'"),
        ("graded.capacitas", lambda s: s["tables"][0].update(frame=7), "at tables.0.frame"),
        ("graded.capacitas", lambda s: s["fit"]["folds"][0].update(grades=[]), ""),
        ("sets.capacitas", lambda s: s["fit"]["description"]["roles"].pop("a"), "roles"),
    ],
)
def test_damage_is_refused(name, damage, message):
    saved, body = read(name)
    damage(body)
    with pytest.raises(InputError, match=f"damaged.*{message}"):
        open_saved(json.dumps(saved).encode(), name)
