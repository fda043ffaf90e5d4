import numpy as np
import pandas as pd
import pytest

from capacitas._util.progress import silent
from capacitas.choquet.data.statements import Statements
from capacitas.choquet.fitting.fit import fit_model
from capacitas.choquet.fitting.reading import read_dataset
from capacitas.choquet.settings.params import Params
from tests.helpers import mixed_options

pytestmark = pytest.mark.filterwarnings("ignore::capacitas.DataWarning")


@pytest.mark.parametrize("seed", range(5))
def test_every_part_keeps_rows_grades_groups_and_statements_together(seed):
    rng, ids = np.random.default_rng(seed), np.arange(40)
    X = pd.DataFrame({"id": ids, "gap": np.where(rng.random(40) < 0.1, np.nan, 1)})
    y = np.where(rng.random(40) < 0.1, np.nan, ids % 3)
    stated = Statements.of([(i, i + 1, i % 2 == 0) for i in range(39)])
    data = read_dataset(Params(), X, y, ids // 4, stated)
    splits = [data.split(fold) for fold in data.folds(seed)]
    for part in (
        data,
        data.take(rng.permutation(20)),
        *(side for split in splits for side in split),
    ):
        own = part.options["id"].to_numpy()
        np.testing.assert_array_equal(part.merit, y[own])
        assert (part.groups == own // 4).all()
        assert sorted(own[part.statements.pairs].tolist()) == [
            [i, i + 1] for i in sorted(own) if i + 1 in own
        ]
    assert len(splits) == 5
    for known, unseen in splits:
        assert not set(known.graded_groups) & set(unseen.groups)


def test_a_model_of_some_rows_knows_only_their_grades():
    X, y = mixed_options(0)
    params = Params.of(scaling="minmax", C=10, directions="auto")
    data = read_dataset(params, X, y)
    model = fit_model(params, data.take(np.flatnonzero(y != "fair")), silent)
    assert model.classes.tolist() == ["poor", "good", "excellent"]
