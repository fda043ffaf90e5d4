"""A setting is spelled once, and everything else follows from it."""

import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone

from capacitas import ChoquetRanker, InputError
from capacitas.choquet.settings.arguments import SETTINGS, Arguments
from capacitas.choquet.settings.params import Params
from capacitas.cli.main import commands
from tests.helpers import ROOT, graded_options


def test_the_estimator_and_the_flags_follow_the_table():
    defaults = {name: getattr(Arguments, name) for name in Params.model_fields}
    assert ChoquetRanker().get_params() == defaults == Params().open_arguments()
    flags = {flag.name: flag for flag in commands.commands["fit"].params}
    for name in (name for name in SETTINGS if SETTINGS[name].flag):
        assert flags[name].help == SETTINGS[name].help
        assert flags[name].to_info_dict()["default"] == defaults[name]


@pytest.mark.parametrize(
    ("name", "value", "words"),
    [
        *(("k", k, "k must be") for k in (0, 2.0, True, "2", None, [2])),
        *(("C", C, "C must be") for C in (0, 1e13, np.nan, "1", None)),
        ("k", 0, "greater than or equal to 1, or 'auto', not 0"),
        ("tol", 1, "tol must be less than 1"),
        ("gamma", 0.5, "unbounded"),
        ("gamma", np.inf, "gamma must be a finite number"),
        (
            "scaling",
            "Minmax",
            "'minmax', 'quantile', 'learned', 'none', 'auto' or 'shapes', not 'Minmax'",
        ),
        ("knowledge", "a matters more than b", "list of sentences"),
        ("reference", {"a": 1}, "must be a Capacity"),
        ("random_state", -1, "random_state must be"),
    ],
)
def test_a_bad_setting_is_named(name, value, words):
    with pytest.raises(InputError, match=words):
        Params.of(**{name: value})


def test_settings_are_a_value_whatever_they_were_given_as():
    ways, known = {"a": "cost"}, ["a matters more than b"]
    params = Params.of(
        k=np.int64(2), C=np.float32(8), directions=ways, knowledge=known, solver=np.str_("lp")
    )
    ways.clear(), known.clear()
    assert params == Params.of(
        C=8, directions=pd.Series({"a": "cost"}), knowledge=("a matters more than b",), solver="lp"
    )
    with pytest.raises(ValueError, match="frozen"):
        params.k = 3


def test_a_subclass_of_the_estimator_can_add_an_argument():
    class Own(ChoquetRanker):
        def __init__(self, note="", k=1):
            super().__init__(k=k, C=10)
            self.note = note

    assert clone(Own("x")).fit(*graded_options(0)).k_ == 1


def test_help_does_not_wait_for_the_numerical_libraries():
    code = (
        "import sys; from capacitas.cli.main import run; run(['fit', '--help']); "
        "print({'numpy', 'pandas', 'pydantic', 'sklearn'} & set(sys.modules))"
    )
    done = subprocess.run(
        [sys.executable, "-c", code], capture_output=True, text=True, cwd=ROOT / "core"
    )
    assert done.stdout.endswith("set()\n")
