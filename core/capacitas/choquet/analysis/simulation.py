"""Shares of choice for products that compete, by letting many people choose among them."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd
from scipy.special import softmax

from capacitas._util.arrays import Data, Floats
from capacitas._util.errors import InputError
from capacitas._util.wording import in_rows
from capacitas.choquet.estimators.ranker import ChoquetRanker, fitted_model, personal_of
from capacitas.choquet.fitted.model import ChoquetModel
from capacitas.choquet.fitting.tastes import Personal
from capacitas.values.frames import as_frame

MOST_PRODUCTS = 50
_DRAWS, _SIMULATED_PEOPLE, _MOST_CELLS = 150, 400, 200_000


@dataclass(frozen=True, eq=False)
class Crowd:
    """(draws, people, terms) ``tastes``: of respondents, or else drawn from their population."""

    model: ChoquetModel
    tastes: Floats
    are_respondents: bool

    @classmethod
    def of(cls, model: ChoquetModel, personal: Personal | None) -> Self:
        """Many people need fewer draws each."""
        if personal is None:
            tastes = model.known_tastes
            people = _SIMULATED_PEOPLE if np.any(tastes.spread) else 1
            return cls(
                model,
                tastes.simulated(_MOST_CELLS // 400 if people == 1 else _DRAWS, people),
                False,
            )
        step = min(1 + personal.draws[..., 0].size // _MOST_CELLS, 5)
        return cls(model, personal.weights[::step], True)

    def chances(self, products: Data) -> Floats:
        """(draws, people, products)."""
        if not 0 < len(rows := as_frame(products).index) <= MOST_PRODUCTS:
            raise InputError(f"There are {len(rows):,} products. Give from 1 to {MOST_PRODUCTS}.")
        features = self.model.features(products)
        if (lacking := np.isnan(features.sum(axis=1))).any():
            raise InputError(f"A product lacks values, in {in_rows(rows[lacking])}. Fill them in.")
        return np.asarray(softmax(self.tastes @ features.T.astype(self.tastes.dtype), axis=2))

    def shares(self, chances: Floats, weights: Floats | None = None) -> pd.DataFrame:
        """With 95 % intervals, for what is not known of tastes and for who happened to be asked."""
        weights = np.ones(chances.shape[1]) if weights is None else weights
        weights = weights / weights.sum()
        share, variance = (by_draw := weights @ chances).mean(axis=0), by_draw.var(axis=0)
        if self.are_respondents:
            variance += weights**2 @ (chances - by_draw[:, None]).mean(axis=0) ** 2
        reach = 1.96 * np.sqrt(variance)
        return pd.DataFrame({"share": share, "lower": share - reach, "upper": share + reach}).clip(
            0, 1
        )


def simulate(ranker: ChoquetRanker, products: Data) -> pd.DataFrame:
    """Shares of choice among products. Alike ones compete for the same people.

    Parameters
    ----------
    ranker : ChoquetRanker
        Fitted on choices. The people whom it has seen choose; after loading, their population does.
    products : DataFrame or array, (products, criteria)
        A row with no values stands for taking none, if that was on offer.

    Returns
    -------
    DataFrame, (products, 3)
        The ``share``, and the ``lower`` and ``upper`` end of its 95 % interval.
    """
    if not isinstance(ranker, ChoquetRanker):
        raise InputError(f"simulate takes a fitted ChoquetRanker, not a {type(ranker).__name__}.")
    crowd = Crowd.of(model := fitted_model(ranker), personal_of(ranker))
    model.scores(products)  # It warns of values that were not tested.
    return crowd.shares(crowd.chances(products)).set_axis(as_frame(products).index)
