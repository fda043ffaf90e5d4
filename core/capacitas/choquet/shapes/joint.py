"""The most probable surface, by Gauss–Newton steps."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from scipy.linalg import block_diag
from scipy.linalg.lapack import dpotrf, dtrtri

from capacitas._util.arrays import Bools, Floats
from capacitas._util.progress import Progress
from capacitas.capacity.least_distance import unwhitened, whitened
from capacitas.choquet.data.likelihood import Likelihood
from capacitas.choquet.shapes.axes import Axis, Design
from capacitas.choquet.shapes.forms import Estimate, Form, least_shift
from capacitas.choquet.shapes.prior import Prior, root_and_dual
from capacitas.choquet.shapes.surface import FLAT, Surface, Term

# A change of the log-likelihood below this ends the steps.
_SETTLED = 0.3
# Points that differ by less than this are the same.
_ROUNDING = 1e-9
_FIRST_TUNINGS = 5
# The curvature is kept until two rows' scores have moved this far against each other.
_SAME_CURVATURE = 0.6
# With more rows than this, and less curvature in all than that, steps take single precision.
_MANY_ROWS, _MOST_SINGLE = 1_000, 40_000


class Extension(NamedTuple):
    """For each new weight: the likelihood's slope and curvature, once the rest has adjusted.

    ``explained`` is (z, count): less the sign, how the rest adjusts to a unit of the weight.
    """

    gradient: Floats
    information: Floats
    explained: Floats


class JointFit:
    """Holds the current ``surface``, whose point is standard normal a priori in z.

    ``residuals`` are the log-likelihood's gradient in each row's score.
    """

    def __init__(self, axes: Sequence[Axis], likelihood: Likelihood) -> None:
        self.surface = Surface(Design(axes), [], np.zeros(sum(axis.size for axis in axes)))
        self._likelihood = likelihood
        self._prior = Prior(self.surface)
        self._form_rows = np.zeros((0, self.surface.nodes))
        self._value = likelihood.value(self.surface.scores)
        for _ in range(_FIRST_TUNINGS):  # Units get all that they share, before criteria claim it.
            self._tune_likelihood()
        self._prior.set_basis(self.surface)
        self._expand()

    def run(self, steps: int, progress: Progress, *, tune: bool) -> None:
        """Step until nothing more is gained. Only if told to ``tune`` do the priors change."""
        for step in range(steps):
            progress(step / steps, "Learning each criterion's shape")
            before = self._value
            for _ in range(0 if not (tune and step) else 1 if self.surface.terms else 2):
                self._tune()
            self._step()
            is_tuned = tune and self._tune_likelihood()
            self._expand(afresh=is_tuned)
            if step and abs(self._value - before) < _SETTLED:
                break

    def set_terms(self, terms: Sequence[Term]) -> None:
        """New terms start without weight. Parts that have shrunk away get another chance."""
        old, nodes = self.surface, self.surface.nodes
        weights = dict(zip(old.terms, old.point[nodes:], strict=True))
        point = np.append(old.point[:nodes], [weights.get(term, 0.0) for term in terms])
        self._prior.revive()
        self._move_to(Surface(old.design, terms, point))

    def hold_to(self, forms: Sequence[Form], flat: Bools) -> None:
        """From now on each shape keeps its form, and some stay ``flat``."""
        self._form_rows = block_diag(*(form.rows for form in forms))
        self._prior.flatten(flat)
        self._move_to(self._with(forms, flat))

    def strengths(self, forms: Sequence[Form]) -> Floats:
        """Twice the log-likelihood that is lost if one shape is flattened, and no other moves."""

        def value(flat: Bools) -> float:
            return self._likelihood.value(_within_ranges(self._with(forms, flat)).scores)

        each = np.eye(len(forms), dtype=bool)
        whole = value(np.zeros(len(forms), dtype=bool))
        return np.array([2 * (whole - value(flat)) for flat in each])

    def estimates(self) -> list[Estimate]:
        """Each criterion's shape as it is now, and how well it is known."""
        spread, shapes = self._spread(), []
        for axis, block in zip(self.surface.axes, self._prior.blocks, strict=False):
            of_axis = spread[block.columns.start :, block.columns] @ block.root.T
            root = root_and_dual(of_axis.T @ of_axis)[0]
            by_prior = block.dual.T @ root
            noise = np.eye(root.shape[1]) - by_prior.T @ by_prior
            heights = self.surface.point[block.rows]
            shapes.append(Estimate(heights, root, noise, axis.mass, len(axis.knots)))
        return shapes

    def nearest(self, forms: Sequence[Form]) -> tuple[list[Form], float]:
        """The forms with the nearest heights that keep them all at once, and their χ²."""
        rows, surface = block_diag(*(form.rows for form in forms)), self.surface
        reduced = self.whitened(np.pad(rows.T, ((0, len(surface.terms)), (0, 0)))).T
        if (shift := least_shift(reduced, -rows @ surface.point[: surface.nodes])) is None:
            return list(forms), sum(form.distance for form in forms)
        point = surface.point + self._prior.points(unwhitened(self._factor, shift))
        moved = [f._replace(nearest=point[b]) for f, b in zip(forms, surface.blocks, strict=True)]
        return moved, float(shift @ shift)

    def extension(self, columns: Floats) -> Extension:
        """What the fit says of a weight for each (rows, count) column, if that alone were added."""
        added, subtracted = self._curvature.factors(columns.astype(self._factors[0].dtype))
        known, known_subtracted = self._factors
        explained = self.whitened(known.T @ added - known_subtracted.T @ subtracted)
        information = (
            (added**2).sum(axis=0) - (subtracted**2).sum(axis=0) - (explained**2).sum(axis=0)
        )
        gradient = self.residuals @ columns - self.pending() @ explained
        return Extension(gradient, np.maximum(information, 1e-9), explained)

    def score_tests(self, columns: Floats) -> Floats:
        """How many standard errors each (rows, count) column's weight would be from 0, if added."""
        gradient, information, _ = self.extension(columns)
        return np.asarray(gradient / np.sqrt(information + 1 / self._prior.term_variance))

    def whitened(self, gradients: Floats) -> Floats:
        """(point, count) gradients of functions, as vectors whose products are covariances."""
        return whitened(self._factor, self._prior.turned(gradients))

    def pending(self) -> Floats:
        """The step that the fit would take if nothing held it, as `whitened` gradients take it."""
        slope = self._prior.turned(self._gradient) - self._prior.standard(self.surface.point)
        return whitened(self._factor, slope)

    def moves(self, steps: Floats) -> Floats:
        """How each row's score follows such steps: (z, count) → (rows, count)."""
        return self.surface.jacobian() @ self._prior.points(unwhitened(self._factor, steps))

    def _tune_likelihood(self) -> bool:
        if is_tuned := self._likelihood.tune():
            self._value = self._likelihood.value(self.surface.scores)
        return is_tuned

    def _with(self, forms: Sequence[Form], flat: Bools) -> Surface:
        old = self.surface
        heights = (form.nearest * ~is_flat for form, is_flat in zip(forms, flat, strict=True))
        return replace(old, point=np.concatenate([*heights, old.point[old.nodes :]]))

    def _move_to(self, surface: Surface) -> None:
        self.surface = _within_ranges(surface)
        self._value = self._likelihood.value(self.surface.scores)
        self._prior.set_basis(self.surface)
        self._expand()

    def _expand(self, *, afresh: bool = True) -> None:
        scores = self.surface.scores
        expansion = self._likelihood.expand(scores)
        self.residuals: Floats = expansion.gradient
        self._gradient = self.surface.gradient(self.residuals)
        if afresh or np.ptp(scores - self._curvature_at) > _SAME_CURVATURE:
            # Single precision halves the time, and its errors stay far below the prior's precision.
            is_mild = expansion.diagonal.sum() < _MOST_SINGLE and len(scores) > _MANY_ROWS
            jacobian = self.surface.jacobian(np.float32 if is_mild else np.float64)
            self._curvature_at: Floats = scores
            self._curvature = expansion
            self._factors = added, subtracted = expansion.factors(jacobian)
            self._hessian = (added.T @ added).astype(float) - subtracted.T @ subtracted
            self._factorise()
        self._linear_term = self._gradient + self._hessian @ self.surface.point

    def _factorise(self) -> None:
        """The Cholesky factor of the posterior's precision in z."""
        precision = self._prior.precision(self._hessian)
        self._factor, failed = dpotrf(precision, lower=True, overwrite_a=True)
        if failed:
            raise np.linalg.LinAlgError("The posterior's precision is not positive definite.")

    def _spread(self) -> Floats:
        """The lower triangular S for which SᵀS is the posterior's covariance in z."""
        return (
            np.asarray(dtrtri(self._factor, lower=True)[0]) if len(self._factor) else self._factor
        )

    def _tune(self) -> None:
        spread = self._spread()
        if self.surface.terms:  # Constraints bind, so the quadratic model's own optimum misleads.
            z = self._prior.standard(self.surface.point)
        else:
            z = spread @ self._prior.turned(self._linear_term) @ spread
        self._prior.tune(z, spread)
        self._prior.set_basis(self.surface)
        self._factorise()

    def _step(self) -> None:
        old = self.surface
        target = self.whitened(self._linear_term)
        if old.terms or len(self._form_rows):
            forms = np.hstack([self._form_rows, np.zeros((len(self._form_rows), len(old.terms)))])
            rows = self.whitened(np.concatenate([forms, old.capacity_rows()]).T).T
            if (shift := least_shift(rows, -rows @ target)) is None:
                return  # The point is allowed as it is, and the cutting planes are yet to come.
            target = target + shift
        optimum = unwhitened(self._factor, target)

        def gain_at(z: Floats) -> float:
            self.surface = _within_ranges(replace(old, point=self._prior.points(z)))
            self._value = self._likelihood.value(self.surface.scores)
            return float(self._value - z @ z / 2)

        start = self._prior.standard(old.point)
        # Only a part that has shrunk away moves the start off the point.
        is_same = np.abs(self._prior.points(start) - old.point).max() < _ROUNDING
        least = self._value - start @ start / 2 if is_same else gain_at(start)
        for size in (1, 0.5, 0.25, 0.1, 0):
            if gain_at(start + size * (optimum - start)) >= least:
                break


def _within_ranges(surface: Surface) -> Surface:
    """With no term's weight below 0, or above what its criteria's ranges cover."""
    if not surface.terms:
        return surface
    weights = np.maximum(surface.point[surface.nodes :], 0)
    room = np.minimum(surface.ranges / np.maximum(surface.claims @ weights, FLAT**2), 1)
    weights = weights * [room[list(term.members)].min() for term in surface.terms]
    return replace(surface, point=np.append(surface.point[: surface.nodes], weights))
