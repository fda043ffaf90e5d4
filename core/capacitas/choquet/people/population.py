"""A normal population of effects, such as judges' habits, as a step of a Gibbs sampler."""

import numpy as np

from capacitas._util.arrays import Floats

# Of the prior's variance. It keeps a covariance invertible where the data has no noise at all.
_LEAST_SCATTER = 1e-6


class Population:
    """Its ``covariance`` has the prior of Huang and Wand (2013).

    Each standard deviation is half-t with the given scale, so the data can show that it is 0.
    With 2 ``degrees`` of freedom every correlation is as likely as any other; more favour 0.
    """

    def __init__(self, scales: Floats, random: np.random.Generator, degrees: int = 2) -> None:
        self._variances, self._random, self._degrees = scales**2, random, degrees
        self.covariance: Floats = np.diag(self._variances)
        self.precision: Floats = np.diag(1 / self._variances)
        #: A matrix R with R Rᵀ equal to the covariance.
        self.root: Floats = np.diag(scales)

    def draw(self, count: int) -> Floats:
        """(count, dimensions) new members, about a mean of 0."""
        return np.asarray(self._random.standard_normal((count, len(self.root))) @ self.root.T)

    def learn(self, deviations: Floats) -> None:
        """Draw the covariance, given (members, dimensions) deviations from their means."""
        count, size = deviations.shape
        rates = self._degrees * self.precision.diagonal() + 1 / self._variances
        prior = 2 * self._degrees * self._random.standard_gamma((self._degrees + size) / 2, size)
        scatter = deviations.T @ deviations + np.diag(
            prior / rates + _LEAST_SCATTER * self._variances
        )
        # An inverse Wishart matrix, by Bartlett's decomposition.
        bartlett = np.tri(size, k=-1) * self._random.standard_normal((size, size))
        degrees = self._degrees + size - 1 + count - np.arange(size)
        bartlett.flat[:: size + 1] = np.sqrt(self._random.chisquare(degrees))
        self.root = np.linalg.cholesky(scatter) @ np.linalg.inv(bartlett).T
        self.covariance = self.root @ self.root.T
        self.precision = np.linalg.inv(self.covariance)

    def learn_with_mean(self, members: Floats) -> Floats:
        """The same for members whose mean is not known. Gives a draw of that mean."""
        mean = members.mean(axis=0) + self.draw(1)[0] / np.sqrt(len(members))
        self.learn(members - mean)
        return np.asarray(mean)

    def given(
        self, means: Floats, totals: Floats, counts: Floats, noise: "Population"
    ) -> tuple[Floats, Floats]:
        """Each member's posterior mean, and a draw. ``means`` are those beforehand.

        A member has been seen so many times with that ``noise``, and ``totals`` are the sums.
        """
        strengths, turn = np.linalg.eigh(self.root.T @ noise.precision @ self.root)
        basis = self.root @ turn  # In it, prior and noise are both diagonal.
        variances = 1 / (1 + counts[:, None] * np.maximum(strengths, 0))
        surprises = (totals - counts[:, None] * means) @ (noise.precision @ basis)
        expected = means + (surprises * variances) @ basis.T
        errors = self._random.standard_normal(variances.shape) * np.sqrt(variances)
        return expected, expected + errors @ basis.T
