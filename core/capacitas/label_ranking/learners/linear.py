"""Learners that give each label a linear utility, and differ in their loss."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial

import numpy as np
from scipy.optimize import Bounds, brentq, minimize, minimize_scalar
from scipy.special import expit, softmax

from capacitas._util.arrays import Floats
from capacitas._util.bounds import Positive
from capacitas._util.progress import Progress, silent
from capacitas.label_ranking import luce_likelihood
from capacitas.label_ranking.label_sets import has_split
from capacitas.label_ranking.learned import Arrays, Examples, Forecast, Learned
from capacitas.label_ranking.learners.base import LabelRanker
from capacitas.label_ranking.learners.pooling import without_rare_values
from capacitas.label_ranking.luce_likelihood import LuceLoss, PairLoss, warn_unconverged
from capacitas.label_ranking.preferences import Preferences
from capacitas.label_ranking.rankings import positions_by

#: From parameters or utilities to a loss and its gradient.
Loss = Callable[[Floats], tuple[float, Floats]]
#: Intercepts get this share of the penalty: enough to keep a label that never wins finite.
INTERCEPT_PENALTY = 0.01
_MOST_STEPS = 5_000


def luce_forecast(log_skills: Floats) -> Forecast:
    """What a Plackett-Luce model with these (rows, labels) log-skills predicts."""
    positions = positions_by(np.round(log_skills, 9))
    return Forecast(luce_likelihood.pairwise(log_skills), positions, softmax(log_skills, axis=1))


def to_shares(log_skills: Floats, known: Preferences) -> Floats:
    """For sets: what to add to each intercept, so that its mean chance is the label's share.

    The likelihood of rankings only comes near that. For rankings it is 0.
    """
    shifts = np.zeros(len(known.labels))
    for label in range(len(shifts) - 1) if has_split(known.labels) else ():
        applies = known.wins[:, label, -1]
        weights = known.weights * (applies | known.wins[:, -1, label])
        if 0 < weights @ applies < weights.sum():
            leads = log_skills[:, label] - log_skills[:, -1]
            reach = np.abs(leads).max() + 40
            shifts[label] = brentq(_excess, -reach, reach, (leads, applies, weights))
    return shifts


def _excess(shift: float, leads: Floats, applies: Floats, weights: Floats) -> float:
    return float(weights @ (expit(leads + shift) - applies))


def descend(
    loss: Loss,
    start: Floats,
    progress: Progress,
    lower: Floats | float = -np.inf,
    ftol: float = 1e-9,
) -> Floats:
    """The minimum of a smooth convex loss by L-BFGS-B; parameters are shaped like ``start``."""
    steps = 0

    def flat(point: Floats) -> tuple[float, Floats]:
        nonlocal steps
        steps += 1
        progress(steps / (steps + 100), "Fitting")
        value, gradient = loss(point.reshape(start.shape))
        return value, gradient.ravel()

    bounds = Bounds(np.broadcast_to(lower, start.shape).ravel(), np.inf)
    options = {"maxiter": _MOST_STEPS, "ftol": ftol}
    result = minimize(
        flat, start.ravel(), jac=True, method="L-BFGS-B", bounds=bounds, options=options
    )
    if result.status == 1:
        warn_unconverged("The fit had not converged when its steps ran out. Raise alpha.")
    return np.asarray(result.x.reshape(start.shape))


def fit_utilities(
    rows: Floats, loss: Loss, n_labels: int, alpha: float, progress: Progress = silent
) -> Floats:
    """(1 + columns, labels) intercepts and slopes that minimise loss + ½ · alpha · ‖slopes‖²."""
    design = np.column_stack([np.ones(len(rows)), rows])
    penalty = alpha * np.append(INTERCEPT_PENALTY, np.ones(rows.shape[1]))
    # Correlated features slow the descent, so it runs in coordinates that undo their correlation.
    values, vectors = np.linalg.eigh(design.T @ design / 4 + np.diag(penalty))
    basis = vectors / np.sqrt(np.maximum(values, penalty[0]))
    whitened, prior_precision = design @ basis, basis.T * penalty @ basis

    def penalised(point: Floats) -> tuple[float, Floats]:
        value, gradient = loss(whitened @ point)
        shrinkage = prior_precision @ point
        return value + float((point * shrinkage).sum()) / 2, whitened.T @ gradient + shrinkage

    return np.asarray(basis @ descend(penalised, np.zeros((len(basis), n_labels)), progress))


@dataclass(kw_only=True, eq=False, repr=False)
class _LinearUtilities(LabelRanker):
    alpha: Positive = 1.0
    unranked: str = "unseen"

    def _loss(self, preferences: Preferences) -> Loss:
        raise NotImplementedError

    def _learn(self, examples: Examples, progress: Progress) -> Arrays:
        known, rows = examples.preferences, without_rare_values(examples).rows
        fitted = fit_utilities(rows, self._loss(known), len(known.labels), self.alpha, progress)
        shifts = to_shares(fitted[0] + examples.rows @ fitted[1:], known)
        return {"intercepts": fitted[0] + shifts, "slopes": fitted[1:]}

    def _completed(self, learned: Learned) -> Learned:
        return replace(learned, forecast=partial(_forecast, learned.arrays))


def _forecast(arrays: Arrays, rows: Floats) -> Forecast:
    return luce_forecast(arrays["intercepts"] + rows @ arrays["slopes"])


class LinearPlackettLuce(_LinearUtilities):
    """Plackett-Luce with log-skills linear in the features (Cheng et al. 2010), and an intercept.

    Parameters
    ----------
    alpha : float
        The L2 penalty on the slopes of standardised features.
    unranked : "unseen" or "lower"
    """

    def _loss(self, preferences: Preferences) -> Loss:
        return LuceLoss(preferences)


class LogLinearRanker(_LinearUtilities):
    """The log-linear model of Dekel, Manning and Singer (2003), with one term a stated pair.

    Its loss is log(1 + exp(u_worse − u_better)), minimised directly and not by boosting.

    Parameters
    ----------
    alpha, unranked : as for `LinearPlackettLuce`
    """

    def _loss(self, preferences: Preferences) -> Loss:
        # As in their paper, a row counts the same however many pairs it states.
        pairs = preferences.wins.sum(axis=(1, 2))
        return PairLoss(
            preferences.wins, preferences.weights * (len(preferences.labels) - 1) / pairs
        )


class _SquaredHinge(PairLoss):
    @staticmethod
    def of_margins(margins: Floats) -> tuple[Floats, Floats]:
        short = np.maximum(1 - margins, 0)
        return short**2, -2 * short


class ConstraintClassification(_LinearUtilities):
    """Constraint classification (Har-Peled, Roth and Zimak 2002), as a linear SVM.

    Each stated pair asks for a margin of 1 between two utilities, under the squared hinge loss. A
    logistic scale then turns margins into probabilities.

    Parameters
    ----------
    alpha, unranked : as for `LinearPlackettLuce`
    """

    def _loss(self, preferences: Preferences) -> Loss:
        return _SquaredHinge(preferences.wins, preferences.weights)

    def _learn(self, examples: Examples, progress: Progress) -> Arrays:
        arrays = super()._learn(examples, progress)
        utilities = arrays["intercepts"] + without_rare_values(examples).rows @ arrays["slopes"]
        logistic = PairLoss(examples.preferences.wins, examples.preferences.weights)
        scale = minimize_scalar(
            lambda s: logistic(s * utilities)[0] + s**2 / 8, bounds=(1e-3, 20)
        ).x
        return {name: array * scale for name, array in arrays.items()}
