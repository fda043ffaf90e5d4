"""What every kind of scale must answer."""

from typing import get_args

import numpy as np
import pandas as pd
import pytest
from pydantic import TypeAdapter

from capacitas import ChoquetRanker
from capacitas.choquet.estimators.ranker import fitted_model
from capacitas.choquet.scales.kinds import AnyScale
from tests.helpers import coffees, mixed_options

pytestmark = pytest.mark.filterwarnings("ignore::capacitas.DataWarning")
X, y = mixed_options(0, rows=60)
X = X.assign(site=4, share=X["quality"] / 10)
COFFEE, GRADES = coffees()


@pytest.fixture(scope="module")
def scales():
    bent = ChoquetRanker.classic(k=1, C=10, scaling="quantile", directions="auto").fit(X, y)
    return [
        *fitted_model(bent).scales,
        *fitted_model(ChoquetRanker.auto().fit(COFFEE, GRADES)).scales,
        *fitted_model(ChoquetRanker.classic(C=10, scaling="none").fit(X[["share"]], y)).scales,
    ]


def test_every_kind_is_tried_and_survives_saving(scales):
    assert {type(scale) for scale in scales} == set(get_args(get_args(AnyScale)[0]))
    assert [
        TypeAdapter(AnyScale).validate_json(scale.model_dump_json()) for scale in scales
    ] == scales


def test_points_improvements_and_the_inverse_agree_with_applying(scales):
    for scale in scales:

        def applied(values, scale=scale):
            return scale.apply(pd.Series(values, name=scale.name))

        values, utilities = zip(*scale.points(), strict=True)
        np.testing.assert_allclose(applied(values), utilities)
        values, utilities = scale.improvements(X.join(COFFEE)[scale.name].iloc[[0]])
        np.testing.assert_allclose(applied(values), utilities)
        assert (np.diff(utilities) >= 0).all()
        assert utilities[-1] == scale.varies
        for utility, text in scale.invert().items():
            cell = None if text == "missing" else text.replace(",", "")
            assert applied([cell])[0] == pytest.approx(utility, abs=0.05)
        assert 0 <= applied([scale.example()])[0] <= 1
