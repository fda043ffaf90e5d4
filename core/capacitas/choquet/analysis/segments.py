"""Segments of people with like tastes, and people whose answers look random."""

import numpy as np
from scipy.special import logsumexp
from sklearn.cluster import KMeans

from capacitas._util.arrays import Bools, Floats
from capacitas._util.parallel import one_blas_thread
from capacitas.choquet.fitting.tastes import Personal

_MOST_SEGMENTS, _LEAST_SHARE, _MOST_FITTED, _STEPS = 5, 0.05, 600, 40
# Segments are sought in a few directions, in each of which answers tell half of a person's taste.
_MOST_DIRECTIONS, _LEAST_RELIABILITY = 3, 0.5
# A segment must gain this much log-likelihood, and 1 more for each direction.
_LEAST_GAIN = 2.5
# Of the variance of all people: a segment has at least this much, which keeps the weights stable.
_LEAST_VARIANCE = 0.03
# Guessing must explain a person's answers this many times as well as other people's tastes do.
_ODDS_OF_GUESSING, _OTHERS_TRIED = 5, 400


def segment_chances(personal: Personal) -> Floats:
    """(people, segments), the largest segment first.

    A mixture of normals must explain the answers better than the one normal that they were sampled
    under. So tastes that vary by degrees are one segment, however much they vary.
    """
    with one_blas_thread():
        cloud = _standard(personal.draws)
        sample = cloud[:, :: -(-cloud.shape[1] // _MOST_FITTED)]
        chances, best = np.ones((cloud.shape[1], 1)), -np.inf
        for size in range(1, _MOST_SEGMENTS + 1) if cloud.shape[2] else ():
            start = KMeans(size, n_init=3, random_state=0).fit_predict(sample.mean(axis=0))
            weights = np.tile(np.eye(size)[start] / len(sample), (len(sample), 1, 1))
            for _ in range(_STEPS):
                value, weights = _reweighted(sample, *(mixture := _mixture(sample, weights)))
            value -= size * (_LEAST_GAIN + cloud.shape[2])
            if value <= best or mixture[0].min() < _LEAST_SHARE:
                break
            best, chances = value, _reweighted(cloud, *mixture)[1].sum(axis=0)
    return np.asarray(chances[:, np.argsort(-chances.sum(axis=0), kind="stable")])


def _standard(draws: Floats) -> Floats:
    """With mean 0 and covariance 1 over everyone, in the directions that answers tell best."""
    draws = draws[::2] - draws.mean(axis=(0, 1), dtype=float)
    flat = draws.reshape(-1, draws.shape[2])
    variances, axes = np.linalg.eigh(flat.T @ flat / len(flat))
    means = draws.mean(axis=0) @ (whitening := axes / np.sqrt(variances))
    reliabilities, axes = np.linalg.eigh(means.T @ means / len(means))
    kept = np.flatnonzero(reliabilities > _LEAST_RELIABILITY)[-_MOST_DIRECTIONS:]
    return np.asarray(draws @ (whitening @ axes[:, kept]))


def _mixture(cloud: Floats, weights: Floats) -> tuple[Floats, Floats, Floats]:
    """The shares, means and common covariance that (draws, people, segments) weights give."""
    points, mass = (
        cloud.reshape(-1, cloud.shape[2]),
        weights.reshape(-1, weights.shape[2]) / cloud.shape[1],
    )
    means = mass.T @ points / (shares := mass.sum(axis=0) + 1e-12)[:, None]
    variances, axes = np.linalg.eigh(
        points.T * mass.sum(axis=1) @ points - means.T * shares @ means
    )
    return shares, means, axes * np.maximum(variances, _LEAST_VARIANCE) @ axes.T


def _reweighted(
    cloud: Floats, shares: Floats, means: Floats, covariance: Floats
) -> tuple[float, Floats]:
    """By importance sampling: the log-likelihood that a mixture gains, and each draw's weights."""
    precision = np.linalg.inv(covariance)
    of_draws = (cloud * (cloud - cloud @ precision)).sum(axis=2, keepdims=True) / 2
    of_segments = np.log(shares) - (means @ precision * means).sum(axis=1) / 2
    ratios = np.exp(cloud @ (precision @ means.T) + of_draws + of_segments) + 1e-300
    totals = ratios.sum(axis=(0, 2))
    value = np.log(totals).sum() - len(totals) * np.linalg.slogdet(covariance)[1] / 2
    return float(value), ratios / totals[:, None]


def looks_random(personal: Personal) -> Bools:
    """Whether blind guessing explains a person's choices far better than anyone else's tastes."""
    weights, random = personal.weights, np.random.default_rng(0)
    people, values = weights.shape[1], []
    for i in range(_OTHERS_TRIED):
        others = np.roll(weights[i % len(weights)], random.integers(1, people), axis=0)
        values.append(personal.tasks.evaluate(others)[0])
    explained = logsumexp(values, axis=0) - np.log(_OTHERS_TRIED)
    return np.asarray(personal.tasks.guessing - explained > np.log(_ODDS_OF_GUESSING))
