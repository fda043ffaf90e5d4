"""People's weights as a normal population about means that their traits shift.

A ``bounded`` weight is censored at 0 (Train and Sonnier 2005). Features have a spread of 1.
"""

from dataclasses import dataclass

import numpy as np
import scipy
from scipy.special import ndtr

from capacitas._util.arrays import Bools, Floats
from capacitas._util.progress import Progress
from capacitas.choquet.people.population import Population
from capacitas.choquet.people.tasks import Tasks

_WARM_UP, _STEPS, _THINNING = 200, 600, 4
# Standard deviations beforehand: of a mean weight, and of people about it. See `Population`.
_MEANS, _SPREAD, _DEGREES = 3.0, 0.5, 5
_ACCEPTED = 0.6
# People differ if one person's sets agree more than by so many standard errors, on the whole or
# on any one term.
_ON_THE_WHOLE, _ON_ONE = 2.3, 3.3


@dataclass(frozen=True, eq=False)
class Hierarchy:
    """``design`` is (people, columns): a 1, and their traits. ``means`` are (columns, terms)."""

    tasks: Tasks
    design: Floats
    bounded: Bools

    def evaluate(self, tastes: Floats) -> tuple[Floats, Floats]:
        """As `Tasks.evaluate`, for weights that are yet to be censored."""
        is_free = ~self.bounded | (tastes > 0)
        values, gradients = self.tasks.evaluate(tastes * is_free)
        return values, gradients * is_free

    def pooled(self) -> Floats:
        """The most probable means, if people with the same traits were all alike."""
        start = np.zeros((self.design.shape[1], self.tasks.terms))
        start[0] = 0.1
        root = self.error_root(self.tasks.information(self.design @ start))

        def loss(steps: Floats) -> tuple[float, Floats]:
            means = start + (root @ steps).reshape(start.shape)
            value, gradient = self._posterior(means, *self.evaluate(self.design @ means))
            return -value, -gradient @ root

        best = scipy.optimize.minimize(
            loss, np.zeros(start.size), jac=True, method="L-BFGS-B", tol=1e-7
        )
        return np.asarray(start + (root @ best.x).reshape(start.shape))

    def error_root(self, information: Floats) -> Floats:
        """R such that R Rᵀ is the covariance of the means, given each person's information."""
        columns, terms = self.design.shape[1], self.tasks.terms
        flat = information.reshape(len(information), -1)
        blocks = np.array([(self.design * column[:, None]).T @ flat for column in self.design.T])
        precision = blocks.reshape(columns, columns, terms, terms).swapaxes(1, 2)
        precision = precision.reshape(columns * terms, -1) + np.eye(columns * terms) / _MEANS**2
        return np.linalg.inv(np.linalg.cholesky(precision)).T

    def people_differ(self, means: Floats) -> bool:
        """A score test at the `pooled` means: do the surprises in one person's sets agree?"""
        by_set, whose = self.tasks.by_set(censored(self.design @ means, self.bounded))
        by_set = by_set - by_set.mean(axis=0)
        spreads, axes = np.linalg.eigh(by_set.T @ by_set)
        kept = spreads > 1e-6 * spreads[-1]
        both = np.hstack([by_set @ axes[:, kept] / np.sqrt(spreads[kept]), by_set]).T
        agreed = np.array([np.bincount(whose, g) ** 2 - np.bincount(whose, g**2) for g in both])
        agreed = np.vstack([agreed[: kept.sum()].sum(axis=0), agreed[kept.sum() :]])
        z = agreed.sum(axis=1) / np.sqrt((agreed**2).sum(axis=1) + 1e-30)
        return bool(z[0] > _ON_THE_WHOLE or z[1:].max() > _ON_ONE)

    def sampled(
        self, means: Floats, seed: int, progress: Progress
    ) -> tuple[Floats, Floats, Floats]:
        """Draws of the means, of the people's covariance about them, and of their weights.

        Each step moves every person, draws the population, and then shifts it with all its
        people, which it could not do by itself where they hardly differ (Yu and Meng 2011). The
        moves are Langevin's, scaled by the information.
        """
        random, design, terms = np.random.default_rng(seed), self.design, self.tasks.terms
        population = Population(np.full(terms, _SPREAD), random, _DEGREES)
        tastes = design @ (means := 1.5 * means) + 0.5 * population.draw(len(design))
        values, gradients = self.evaluate(tastes)
        sizes, size = np.full((len(design), 1), 0.8), 0.5
        loads, turn = np.linalg.eigh(design.T @ design)
        drawn: list[tuple[Floats, Floats, Floats]] = []
        information = self.tasks.information(censored(design @ means, self.bounded))
        for step in range(-_WARM_UP, _STEPS):
            if step % 40 == 0:
                progress((step + _WARM_UP) / (_WARM_UP + _STEPS), "Learning personal tastes")
            if step % 40 == 0 and step < 0:
                information = (
                    information + self.tasks.information(censored(tastes, self.bounded))
                ) / 2
                roots = np.linalg.inv(np.linalg.cholesky(information + population.precision))
                roots, root = roots.astype(np.float32), self.error_root(information)

            centres = design @ means
            pulls = (tastes - centres) @ population.precision
            before = random.standard_normal(tastes.shape)
            halfway = before + sizes / 2 * _each(roots, gradients - pulls)
            tried = tastes + sizes * _each(roots.mT, halfway)
            new_values, new_gradients = self.evaluate(tried)
            new_pulls = (tried - centres) @ population.precision
            after = halfway + sizes / 2 * _each(roots, new_gradients - new_pulls)
            costs = (
                (tried - centres) * new_pulls - (tastes - centres) * pulls + after**2 - before**2
            )
            moves = new_values - values - costs.sum(axis=1) / 2 > -random.exponential(
                size=len(values)
            )
            tastes[moves], values[moves], gradients[moves] = (
                tried[moves],
                new_values[moves],
                new_gradients[moves],
            )

            precisions, axes = np.linalg.eigh(population.precision)
            whole = np.outer(loads, precisions) + 1 / _MEANS**2
            turned = turn.T @ (design.T @ tastes) @ axes * precisions / whole
            means = turn @ (turned + random.standard_normal(whole.shape) / np.sqrt(whole)) @ axes.T
            population.learn(tastes - design @ means)

            value, gradient = self._posterior(means, values, gradients)
            before = random.standard_normal(means.size)
            halfway = before + size / 2 * gradient @ root
            shift = size * (root @ halfway).reshape(means.shape)
            new_values, new_gradients = self.evaluate(tried := tastes + design @ shift)
            new_value, gradient = self._posterior(means + shift, new_values, new_gradients)
            after = halfway + size / 2 * gradient @ root
            gain = new_value - value - (after @ after - before @ before) / 2
            if is_shifted := gain > -random.exponential():
                means, tastes, values, gradients = means + shift, tried, new_values, new_gradients

            if step < 0:
                sizes *= np.exp(0.1 * (moves[:, None] - _ACCEPTED))
                size *= np.exp(0.1 * (is_shifted - _ACCEPTED))
            elif step % _THINNING == 0:
                drawn.append((means, population.covariance, tastes.astype(np.float32)))
        of_means, covariances, of_people = map(np.array, zip(*drawn, strict=True))
        return of_means, covariances, of_people

    def average(self, means: Floats, covariance: Floats) -> Floats:
        """The mean weights of a population, after censoring."""
        centres, spreads = self.design @ means, np.sqrt(covariance.diagonal())
        z = centres / spreads
        above = centres * ndtr(z) + spreads * np.exp(-(z**2) / 2) / np.sqrt(2 * np.pi)
        return np.asarray(np.where(self.bounded, above, centres).mean(axis=0))

    def _posterior(self, means: Floats, values: Floats, gradients: Floats) -> tuple[float, Floats]:
        """Its logarithm and gradient in the means, from the people's likelihoods."""
        value = values.sum() - (means**2).sum() / _MEANS**2 / 2
        return float(value), (self.design.T @ gradients - means / _MEANS**2).ravel()


def censored(tastes: Floats, bounded: Bools) -> Floats:
    """With no ``bounded`` weight below 0."""
    return np.where(bounded, np.maximum(tastes, 0), tastes)


def _each(matrices: Floats, vectors: Floats) -> Floats:
    return np.asarray(np.einsum("pij,pj->pi", matrices, vectors.astype(np.float32)))
