"""The most probable surface, by Gauss–Newton steps, with priors whose sizes the evidence sets.

Each part of a shape has its added variance, updated as by MacKay (1992): the part's squared size
over its effective number of parameters. One that the data does not need shrinks to nothing.
"""

from collections.abc import Sequence
from dataclasses import replace
from itertools import accumulate
from typing import NamedTuple

import numpy as np
from scipy.linalg import block_diag, cholesky

from capacitas._util.arrays import Bools, Floats
from capacitas._util.progress import Progress
from capacitas.capacity.least_distance import unwhitened, whitened
from capacitas.choquet.data.likelihood import Likelihood
from capacitas.choquet.shapes.axes import Axis
from capacitas.choquet.shapes.forms import Estimate, Form, least_shift
from capacitas.choquet.shapes.surface import FLAT, Surface, Term

# A part's variance on the logit scale: at first, on being revived, and at most.
_FIRST_PLAIN, _FIRST_OTHER, _REVIVED, _LARGEST = 0.3, 0.03, 0.003, 100.0
# In effective parameters: the belief that a plain part is of the usual size, and a part too small
# to keep.
_POOLING, _NEGLIGIBLE = 2.0, 0.02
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
    """Holds the current ``surface``, whose point is basis · z, with z standard normal a priori.

    ``residuals`` are the log-likelihood's gradient in each row's score.
    """

    def __init__(self, axes: Sequence[Axis], likelihood: Likelihood) -> None:
        self.surface = Surface(axes, [], np.zeros(sum(axis.size for axis in axes)))
        self._likelihood = likelihood
        self._parts = [(i, part) for i, axis in enumerate(axes) for part in axis.parts()]
        self._parts_of = [
            [j for j, (owner, _) in enumerate(self._parts) if owner == i] for i in range(len(axes))
        ]
        self._part_roots: dict[int, Floats] = {}
        self._plain = np.array([part.plain for _, part in self._parts])
        self._variances: Floats = np.where(self._plain, _FIRST_PLAIN, _FIRST_OTHER)
        self._form_rows = np.zeros((0, self.surface.nodes))
        self._term_variance = 0.0
        self._value = likelihood.value(self.surface.scores)
        for _ in range(_FIRST_TUNINGS):  # Units get all that they share, before criteria claim it.
            self._tune_likelihood()
        self._set_basis()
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
        self._variances = np.maximum(self._variances, _REVIVED)
        self._move_to(Surface(old.axes, terms, point))

    def hold_to(self, forms: Sequence[Form], flat: Bools) -> None:
        """From now on each shape keeps its form, and some stay ``flat``."""
        self._form_rows = block_diag(*(form.rows for form in forms))
        self._variances = np.where(flat[[i for i, _ in self._parts]], 0, self._variances)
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
        spread, shapes = whitened(self._factor, self._basis.T), []
        for axis, block in zip(self.surface.axes, self.surface.blocks, strict=True):
            root = _root(spread[:, block].T @ spread[:, block])
            by_prior = self._inverse[:, block] @ root
            noise = np.eye(root.shape[1]) - by_prior.T @ by_prior
            heights = self.surface.point[block]
            shapes.append(Estimate(heights, root, noise, axis.mass, len(axis.knots)))
        return shapes

    def nearest(self, forms: Sequence[Form]) -> tuple[list[Form], float]:
        """The forms with the nearest heights that keep them all at once, and their χ²."""
        rows, surface = block_diag(*(form.rows for form in forms)), self.surface
        reduced = whitened(self._factor, self._basis[: surface.nodes].T @ rows.T).T
        if (shift := least_shift(reduced, -rows @ surface.point[: surface.nodes])) is None:
            return list(forms), sum(form.distance for form in forms)
        point = surface.point + self._basis @ unwhitened(self._factor, shift)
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
        return np.asarray(gradient / np.sqrt(information + 1 / self._term_variance))

    def whitened(self, gradients: Floats) -> Floats:
        """(point, count) gradients of functions, as vectors whose products are covariances."""
        return whitened(self._factor, self._basis.T @ gradients)

    def pending(self) -> Floats:
        """The step that the fit would take if nothing held it, as `whitened` gradients take it."""
        return whitened(
            self._factor, self._basis.T @ self._gradient - self._inverse @ self.surface.point
        )

    def moves(self, steps: Floats) -> Floats:
        """How each row's score follows such steps: (z, count) → (rows, count)."""
        return self.surface.jacobian() @ (self._basis @ unwhitened(self._factor, steps))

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
        self._set_basis()
        self._expand()

    def _set_basis(self) -> None:
        if not self.surface.terms:  # A term is expected to be somewhat less than the main effects.
            largest = np.sort(self.surface.ranges)[-4:]
            self._term_variance = 0.3 * float(np.mean(largest**2)) + FLAT
        terms = np.eye(len(self.surface.terms)) * self._term_variance**0.5
        self._roots = [*map(self._root_of, range(len(self.surface.axes))), terms]
        self._basis, row, column = np.zeros(np.sum([r.shape for r in self._roots], axis=0)), 0, 0
        for root in self._roots:  # SciPy's block_diag would slow a small fit by a twentieth.
            self._basis[row : row + len(root), column : column + root.shape[1]] = root
            row, column = row + len(root), column + root.shape[1]
        self._inverse = (self._basis / (self._basis**2).sum(axis=0)).T  # It has orthogonal columns.

    def _root_of(self, axis: int) -> Floats:
        """Of its prior. Where one part is left, that only changes in size."""
        live = [j for j in self._parts_of[axis] if self._variances[j] > 0]
        if len(live) == 1:
            return np.asarray(self._part_root(live[0]) * self._variances[live[0]] ** 0.5)
        zero = np.zeros((self.surface.axes[axis].size,) * 2)
        return _root(sum((self._variances[j] * self._parts[j][1].covariance for j in live), zero))

    def _part_root(self, j: int) -> Floats:
        if j not in self._part_roots:
            self._part_roots[j] = _root(self._parts[j][1].covariance)
        return self._part_roots[j]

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

    def _factorise(self) -> None:
        """The posterior's precision in z, and the linear term of its quadratic model."""
        self._basis_hessian = self._turned(self._hessian)
        precision = self._turned(self._basis_hessian.T)
        precision.flat[:: len(precision) + 1] += 1
        self._factor = cholesky(precision.T, lower=True, overwrite_a=True, check_finite=False)
        self._linear_term = self._gradient + self._hessian @ self.surface.point

    def _turned(self, columns: Floats) -> Floats:
        """basisᵀ · columns, a block at a time."""
        starts = accumulate(map(len, self._roots), initial=0)
        return np.concatenate(
            [r.T @ columns[s : s + len(r)] for r, s in zip(self._roots, starts, strict=False)]
        )

    def _tune(self) -> None:
        explained = whitened(self._factor, self._basis_hessian)
        if self.surface.terms:  # Constraints bind, so the quadratic model's added optimum misleads.
            residual = (self._inverse @ self.surface.point) @ self._inverse
        else:
            residual = self._linear_term - self.whitened(self._linear_term) @ explained
        blocks = self.surface.blocks
        left = [self._hessian[b, b] - explained[:, b].T @ explained[:, b] for b in blocks]
        fitted = [residual[blocks[i]] @ p.covariance @ residual[blocks[i]] for i, p in self._parts]
        expected = [np.vdot(left[i], part.covariance) for i, part in self._parts]
        sizes = self._variances**2 * np.maximum(fitted, 0)
        counts = self._variances * np.maximum(expected, 0)
        usual = (sizes[self._plain].sum() + _FIRST_PLAIN) / (counts[self._plain].sum() + 1)
        prior_counts = _POOLING * self._plain
        variances = (sizes + prior_counts * usual) / (counts + prior_counts + 1e-12)
        self._variances = np.minimum(variances, _LARGEST) * (self._plain | (counts > _NEGLIGIBLE))
        self._set_basis()
        self._factorise()

    def _step(self) -> None:
        old = self.surface
        target = self.whitened(self._linear_term)
        forms = np.hstack([self._form_rows, np.zeros((len(self._form_rows), len(old.terms)))])
        rows: Floats = np.concatenate([forms, old.capacity_rows()])
        if len(rows):
            rows = self.whitened(rows.T).T
            if (shift := least_shift(rows, -rows @ target)) is None:
                return  # The point is allowed as it is, and the cutting planes are yet to come.
            target = target + shift
        optimum = unwhitened(self._factor, target)

        def gain_at(z: Floats) -> float:
            self.surface = _within_ranges(replace(old, point=self._basis @ z))
            self._value = self._likelihood.value(self.surface.scores)
            return float(self._value - z @ z / 2)

        start = self._inverse @ old.point
        # Only a part that has shrunk away moves the start off the point.
        is_same = np.abs(self._basis @ start - old.point).max() < _ROUNDING
        least = self._value - start @ start / 2 if is_same else gain_at(start)
        for size in (1, 0.5, 0.25, 0.1, 0):
            if gain_at(start + size * (optimum - start)) >= least:
                break


def _root(covariance: Floats) -> Floats:
    """R with orthogonal columns, as few as will do, such that R Rᵀ is the covariance."""
    if not covariance.any():
        return covariance[:, :0]
    values, vectors = np.linalg.eigh(covariance)
    kept = values > max(1e-7 * values[-1], 1e-12)
    return np.asarray(vectors[:, kept] * np.sqrt(values[kept]))


def _within_ranges(surface: Surface) -> Surface:
    """With no term's weight below 0, or above what its criteria's ranges cover."""
    if not surface.terms:
        return surface
    weights = np.maximum(surface.point[surface.nodes :], 0)
    room = np.minimum(surface.ranges / np.maximum(surface.claims @ weights, FLAT**2), 1)
    weights = weights * [room[list(term.members)].min() for term in surface.terms]
    return replace(surface, point=np.append(surface.point[: surface.nodes], weights))
