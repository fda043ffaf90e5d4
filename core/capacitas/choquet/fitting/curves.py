"""Each criterion's curve under a classic scaling: straight, by quantiles, or learned."""

from contextlib import suppress
from dataclasses import replace
from typing import Any, cast

import numpy as np

from capacitas._util.errors import InputError, collect_warnings, warn
from capacitas._util.progress import Progress, silent
from capacitas.choquet.data.dataset import Evidence, Rows
from capacitas.choquet.scales.curves import STRAIGHT, Curve, quantile_curve
from capacitas.choquet.scales.kinds import Scale
from capacitas.choquet.settings.params import Params
from capacitas.choquet.shapes.certainty import Certainty
from capacitas.choquet.shapes.fit import Shapes, learn_shapes
from capacitas.values.frames import as_frame

_MOST_ROWS = 10_000
# Curves that only keep a bend from passing for an interaction do that as well with so few pieces.
_ROUGH_PIECES = 8


def fit_curves(scaling: str, evidence: Evidence, k: int, progress: Progress) -> list[Curve]:
    """A curve for each column of the evidence's min–max utilities."""
    if scaling not in ("quantile", "learned"):
        return [STRAIGHT] * evidence.options.shape[1]
    if scaling == "learned":
        if shapes := _rising_shapes(evidence, min(k, 2), progress):
            return [_as_curve(scale) for scale in shapes.scales]
        warn(
            "There are too many criteria to learn curves, so they are quantiles.", "scaling_changed"
        )
    return [quantile_curve(column, evidence.weights) for column in evidence.options.T]


def certainty_on(evidence: Evidence) -> Certainty | None:
    """The hinge loss has no likelihood, so this is that of rising curves on the same utilities."""
    shapes = _rising_shapes(evidence, 2, silent, with_certainty=True, pieces=_ROUGH_PIECES)
    return shapes.certainty if shapes else None


def _rising_shapes(evidence: Evidence, k: int, progress: Progress, **how: Any) -> Shapes | None:
    """The shapes of these utilities, each held to rise. None if there are too many criteria."""
    sample, params = evidence.thinned(_MOST_ROWS), Params(directions="benefit")
    rows: Rows = replace(cast(Any, sample), options=as_frame(sample.options), codes={})
    with collect_warnings(), suppress(InputError):
        return learn_shapes(params, rows, k, progress, **how)
    return None


def _as_curve(scale: Scale) -> Curve:
    """Flat beyond the utilities that it was learned from."""
    if not scale.varies:
        return STRAIGHT
    knots = np.unique([0, *scale.knots, 1])
    return Curve(knots, np.interp(knots, scale.knots, scale.utilities))
