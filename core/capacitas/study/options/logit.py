"""The baseline for choices: a conditional logit, linear in numbers, with a constant a level."""

import numpy as np
import pandas as pd
import scipy

from capacitas._util.arrays import Floats
from capacitas.choquet.data.dataset import Rows
from capacitas.choquet.links.choice import Stages
from capacitas.values.frames import as_numbers, holds_numbers
from capacitas.values.suggestions import centred

# A weak ridge on standardised columns keeps the weights finite where choices are separable.
_RIDGE, _MOST_LEVELS = 0.1, 100


def logit_scores(known: Rows, options: pd.DataFrame) -> Floats:
    """The log-odds of these options, by a conditional logit fitted to the ``known`` sets."""
    assert known.sets is not None
    blocks = [_columns(cells, options[name]) for name, cells in known.options.items()]
    design, new_design = (np.column_stack(side) for side in zip(*blocks, strict=True))
    design = centred(design, known.sets)
    spreads = np.where(design.std(axis=0) > 1e-12, design.std(axis=0), np.inf)
    design, stages = design / spreads, Stages(known.grades, known.sets, known.row_weights)

    def loss(w: Floats) -> tuple[float, Floats]:
        surprise = stages.picks - stages.counts @ stages.chances(scores := design @ w)
        return _RIDGE * float(w @ w) / 2 - stages.value(scores), _RIDGE * w - surprise @ design

    optimum = scipy.optimize.minimize(loss, np.zeros(design.shape[1]), jac=True, method="L-BFGS-B")
    return np.asarray(new_design @ (optimum.x / spreads))


def _columns(known: pd.Series, new: pd.Series) -> list[Floats]:
    """A gap is the mean, with a constant of its own."""
    if holds_numbers(known) and not isinstance(known.dtype, pd.CategoricalDtype):
        sides = as_numbers(known), as_numbers(new)
        mean = np.nan_to_num(pd.Series(sides[0]).mean())
        return [np.column_stack([np.nan_to_num(x - mean), np.isnan(x)]) for x in sides]
    levels = pd.Index(known.astype(object).value_counts().index[:_MOST_LEVELS])
    codes = (levels.get_indexer(pd.Index(cells.astype(object))) for cells in (known, new))
    return [1.0 * (side[:, None] == np.arange(len(levels))) for side in codes]
