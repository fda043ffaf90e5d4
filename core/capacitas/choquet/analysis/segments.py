"""Segments of people with like tastes, and people whose answers look random."""

import warnings

import numpy as np
from scipy.special import logsumexp
from sklearn.exceptions import ConvergenceWarning
from sklearn.mixture import GaussianMixture

from capacitas._util.arrays import Bools, Floats
from capacitas._util.parallel import one_blas_thread
from capacitas.choquet.fitting.tastes import Personal

_MOST_SEGMENTS, _LEAST_SHARE, _FITTED_DRAWS = 5, 0.08, 6_000
# Guessing must explain a person's answers this many times as well as other people's tastes do.
_ODDS_OF_GUESSING, _OTHERS_TRIED = 10, 400


def segment_chances(personal: Personal) -> Floats:
    """(people, segments), the largest segment first.

    Draws from the people's posteriors are one normal sample if their population is normal, however
    little each has answered. So a mixture of normals is fitted to those, and not to their means.
    """
    count, people, terms = personal.draws.shape
    cloud = (
        personal.draws[:: max(count * people // _FITTED_DRAWS, 1)].reshape(-1, terms).astype(float)
    )
    cloud, best, chosen = cloud[:: 1 + len(cloud) // (2 * _FITTED_DRAWS)], -np.inf, None
    with one_blas_thread(), warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        for size in range(1, _MOST_SEGMENTS + 1):
            mixture = GaussianMixture(
                size, covariance_type="tied", n_init=min(size, 2), random_state=0
            ).fit(cloud)
            # Many people would make the slightest skew a segment, so a gain must also be sizeable.
            value = mixture.score(cloud) - size * max((terms + 1) / people, 0.02)
            if value <= best or mixture.weights_.min() < _LEAST_SHARE:
                break
            best, chosen = value, mixture
        assert chosen is not None
        chances = np.mean(
            [chosen.predict_proba(draw.astype(float)) for draw in personal.draws[::5]], axis=0
        )
    return np.asarray(chances[:, np.argsort(-chances.sum(axis=0), kind="stable")])


def looks_random(personal: Personal) -> Bools:
    """Whether blind guessing explains a person's choices far better than anyone else's tastes."""
    weights, random = personal.weights, np.random.default_rng(0)
    people, values = weights.shape[1], []
    for i in range(_OTHERS_TRIED):
        others = np.roll(weights[i % len(weights)], random.integers(1, people), axis=0)
        values.append(personal.tasks.evaluate(others)[0])
    explained = logsumexp(values, axis=0) - np.log(_OTHERS_TRIED)
    return np.asarray(personal.tasks.guessing - explained > np.log(_ODDS_OF_GUESSING))
