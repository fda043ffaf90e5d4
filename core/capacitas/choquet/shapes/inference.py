"""How well a joint fit knows each criterion's effect, and each pair's interaction.

Curves and pairs come from one posterior, in Laplace's approximation: curves that were taken as
known would absorb a part of each interaction.
"""

from collections.abc import Sequence
from itertools import combinations

import numpy as np
from scipy.sparse import csr_array
from scipy.special import chdtrc

from capacitas._util.arrays import Bools, Floats, Ints, chunks
from capacitas.choquet.shapes.certainty import SMALL_EFFECT, Effect, Verdict
from capacitas.choquet.shapes.forms import Estimate, Form
from capacitas.choquet.shapes.joint import JointFit
from capacitas.choquet.shapes.surface import FLAT, Surface, Term

# Pairs of weaker criteria than so many are only bounded by their importances.
_MOST_CRITERIA = 40
# The share of the effects that are called clear which may be due to chance.
_FALSE_DISCOVERIES = 0.05
# A criterion overlaps if, with the others held, it is this many times as clear as on its own.
_OVERLAP = 10.0
# An interaction's standard deviation beforehand, which is all but flat.
_WIDE = 1.0


def judge_effects(
    fit: JointFit,
    estimates: Sequence[Estimate],
    forms: Sequence[Form],
    strengths: Floats,
    people: Ints | None,
) -> list[Effect]:
    """Of the free shapes. ``strengths`` are as in `JointFit`, and ``people`` made the choices."""
    surface, count = fit.surface, len(estimates)
    inflation: Floats = np.ones(count)
    if people is not None:
        slopes = np.zeros((len(surface.point), count))
        for i, estimate in enumerate(estimates):
            slopes[surface.blocks[i], i] = estimate.mass * estimate.heights
        whitened = fit.whitened(slopes)
        inflation = _inflation(fit, fit.moves(whitened), (whitened**2).sum(axis=0), people)
    walds = np.array([_wald(estimate) for estimate in estimates]) / inflation
    tails, tails_alone = (
        np.array(
            [_tail(statistic, e.noise) for statistic, e in zip(statistics, estimates, strict=True)]
        )
        for statistics in (walds, strengths / inflation)
    )
    # The evidence has chosen among a curve's parts, so each is a test of its own (Bonferroni).
    tails *= [1 + sum(not part.plain for part in axis.parts) for axis in surface.axes[:count]]
    overlaps = (tails_alone < _FALSE_DISCOVERIES / count) & (
        strengths > _OVERLAP * walds * inflation
    )
    sizes = np.array([_spread(e.mass, e.heights) for e in estimates])
    reaches = np.array([np.ptp(form.nearest) for form in forms])
    size, reach = max(float(np.linalg.norm(sizes)), FLAT), max(float(reaches.sum()), FLAT)
    effects = []
    for i, (estimate, is_clear) in enumerate(zip(estimates, _discoveries(tails), strict=True)):
        errors = np.linalg.norm(estimate.root, axis=1) * inflation[i] ** 0.5
        size_error = _spread(estimate.mass, errors) / size
        verdict: Verdict = "overlaps" if overlaps[i] else "cannot tell"
        if is_clear:
            verdict = "against" if forms[i].is_rejected else "clear"
        elif sizes[i] / size + 2 * size_error <= SMALL_EFFECT:
            verdict = "small"
        ends = [estimate.heights.argmin(), estimate.heights.argmax()]
        by_size = {"size": sizes[i] / size, "size_error": size_error}
        by_reach = {"reach": reaches[i] / reach, "reach_error": errors[ends].sum() / reach}
        effects.append(Effect(verdict=verdict, **by_size, **by_reach))
    return effects


def estimate_pairs(
    fit: JointFit, utilities: Floats, people: Ints | None
) -> list[tuple[int, int, float, float]]:
    """Each pair's interaction and its standard error, if it alone were given a free weight.

    ``utilities`` are (criteria, rows), and hold a shape also for a criterion that has no weight.
    """
    surface, count = fit.surface, len(utilities)
    total = float(surface.ranges[:count].sum())
    varying = np.flatnonzero(np.ptp(utilities, axis=1) > 0)
    if total <= count * FLAT or len(varying) < 2:
        return []
    strongest = varying[np.argsort(-surface.sizes[varying], kind="stable")[:_MOST_CRITERIA]]
    pairs, estimated = list(combinations(sorted(strongest.tolist()), 2)), []
    for some in (pairs[chunk] for chunk in chunks(len(pairs), utilities.shape[1], 4_000_000)):
        columns = np.array([Term(pair, need_all=True).at_rows(utilities) for pair in some]).T
        gradient, information, explained = fit.extension(columns)
        precision = information + 1 / (_WIDE * total) ** 2
        # The index is the pair's weight over the sum of all ranges, and both of those move.
        values, slopes = _indices(surface, some, count, total)
        slopes = fit.whitened(slopes)
        response = 1 / total - (slopes * explained).sum(axis=0)
        estimates = values + fit.pending() @ slopes + response * gradient / precision
        variances = (slopes**2).sum(axis=0) + response**2 / precision
        if people is not None:
            variances *= _inflation(fit, columns - fit.moves(explained), information, people)
        estimated += [(*p, e, v**0.5) for p, e, v in zip(some, estimates, variances, strict=True)]
    return estimated


def _indices(
    surface: Surface, pairs: Sequence[tuple[int, int]], count: int, total: float
) -> tuple[Floats, Floats]:
    """The pairs' interaction indices in the surface, and their (point, pairs) gradients."""
    slopes, places = np.zeros((len(surface.point), len(pairs))), {p: i for i, p in enumerate(pairs)}
    for row, term in enumerate(surface.terms, surface.nodes):
        for members, sign in term.mobius().items():
            for pair in filter(places.__contains__, combinations(members, 2)):
                slopes[row, places[pair]] += sign / (len(members) - 1) / total
    values = surface.point @ slopes
    for block in surface.blocks[:count]:
        slopes[block.start + surface.point[block].argmax()] -= values / total
        slopes[block.start + surface.point[block].argmin()] += values / total
    return values, slopes


def _inflation(fit: JointFit, influence: Floats, variance: Floats, people: Ints) -> Floats:
    """The sandwich over people as a multiple of the model's own variance, and never less."""
    totals = csr_array((fit.residuals, (people, np.arange(len(people))))) @ influence
    return np.asarray(np.maximum((totals**2).sum(axis=0) / np.maximum(variance, 1e-12), 1))


def _spread(mass: Floats, values: Floats) -> float:
    return float(np.sqrt(mass @ values**2 / mass.sum()))


def _wald(estimate: Estimate) -> float:
    standard = estimate.heights @ estimate.root / (estimate.root**2).sum(axis=0)
    return float(standard @ standard)


def _tail(statistic: float, noise: Floats) -> float:
    """The chance of so large a sum of squares with this covariance, as by Satterthwaite (1946)."""
    if (mean := noise.trace()) < 1e-6:
        return 1.0
    scale = (noise**2).sum() / mean
    return float(chdtrc(mean / scale, max(statistic, 0) / scale))


def _discoveries(tails: Floats) -> Bools:
    """By the rule of Benjamini and Hochberg (1995)."""
    ranked = np.sort(tails)
    passing = ranked[ranked <= _FALSE_DISCOVERIES * np.arange(1, len(tails) + 1) / len(tails)]
    return np.asarray(tails <= passing.max(initial=-1))
