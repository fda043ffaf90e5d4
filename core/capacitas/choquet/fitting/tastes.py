"""Learning people's tastes on the curves of a fitted model of choices."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from capacitas._util.arrays import Floats, Ints, chunks
from capacitas._util.errors import collect_warnings
from capacitas._util.parallel import one_blas_thread
from capacitas._util.progress import Progress
from capacitas._util.validation import seed_of
from capacitas.choquet.data.dataset import Rows
from capacitas.choquet.fitted.model import ChoquetModel
from capacitas.choquet.links.choice import chances_within
from capacitas.choquet.people.hierarchy import Hierarchy, censored
from capacitas.choquet.people.tasks import Tasks
from capacitas.choquet.people.tastes import NONE, REST, Tastes, Term, design_of
from capacitas.choquet.people.traits import telling_traits
from capacitas.choquet.scales.kinds import Scale
from capacitas.roles.names import direction_by_name
from capacitas.values.suggestions import centred

# Only the weightiest criteria get terms, and only so many levels get one each.
_MOST_TERMS, _MOST_LEVELS = 36, 14
# Whether people differ is told from so many with several sets. Of people with one, so many will do.
LEAST_PEOPLE, _MOST_ROWS = 15, 120_000
# Numbers with more values than this have their worth told at quantiles.
_FEW_VALUES = 8


@dataclass(frozen=True, eq=False)
class Personal:
    """``draws`` are (draws, people, terms), not yet censored. ``people`` are their numbers in the
    data, and ``rows`` the position there of a row of each.
    """

    tastes: Tastes
    draws: Floats
    tasks: Tasks
    people: Ints
    rows: Ints

    @property
    def weights(self) -> Floats:
        """The draws as they act."""
        return censored(self.draws, self.tastes.bounded)

    def chances(self, features: Floats, sets: Ints, people: Ints) -> Floats:
        """Averaged over the draws. ``people`` are numbers in the data; NaN for one that is not."""
        place = pd.Index(self.people).get_indexer(pd.Index(people))
        total, weights = np.zeros(len(sets)), self.weights
        for some in chunks(len(weights), features.size, 10_000_000):
            log_odds = np.einsum("drt,rt->rd", weights[some][:, place], features)
            total += chances_within(log_odds, sets).sum(axis=1)
        return np.where(place < 0, np.nan, total / len(weights))


def with_tastes(
    model: ChoquetModel, data: Rows, progress: Progress, *, personal: bool = True
) -> tuple[ChoquetModel, Personal | None]:
    """A model of choices with its population; and where people differ, each one's tastes.

    Without ``personal``, it has only what the chances of new people need.
    """
    if model.choice is None or data.sets is None or not (personal or data.traits is not None):
        return model, None
    if data.people is None:
        data = replace(data, people=data.sets).thinned(_MOST_ROWS)
    with one_blas_thread(), collect_warnings():  # The fit has told of the data's faults.
        learned = _learned(model, data, progress, personal)
    if isinstance(learned, Tastes):
        return model.model_copy(update={"tastes": learned}), None
    return model.model_copy(update={"tastes": learned.tastes}), learned


def _learned(
    model: ChoquetModel, data: Rows, progress: Progress, personal: bool
) -> Tastes | Personal:
    assert data.sets is not None and data.people is not None
    terms, features = _terms(model, data)
    people, rows, whose = np.unique(data.people, return_index=True, return_inverse=True)
    tasks = Tasks(features, data.grades, data.sets, whose, data.row_weights)
    bounded = np.array([term.is_bounded for term in terms])
    means = (hierarchy := Hierarchy(tasks, np.ones((len(people), 1)), bounded)).pooled()
    known = pd.DataFrame(index=rows) if data.traits is None else data.traits.groupby(whose).first()
    gradients = tasks.evaluate(censored(hierarchy.design @ means, bounded))[1]
    design = design_of(
        traits := telling_traits(known, gradients), [known[t.name] for t in traits], len(people)
    )
    if traits:
        means = (hierarchy := Hierarchy(tasks, design, bounded)).pooled()
    sets_each = np.bincount(whose[np.unique(data.sets, return_index=True)[1]])
    differ: Any = "cannot tell"
    if personal and (sets_each > 1).sum() >= LEAST_PEOPLE:
        differ = "yes" if hierarchy.people_differ(means) else "no"
    facts = {"terms": terms, "people": len(people), "differ": differ, "traits": traits}
    facts |= {
        "tried": list(known.columns),
        "shifts": means.tolist(),
        "points": _points(model, data),
    }
    centre, between = design.mean(axis=0), np.atleast_2d(np.cov(design.T, ddof=0))
    if differ != "yes":
        root = hierarchy.error_root(tasks.information(censored(design @ means, bounded)))
        root = np.tensordot(centre, root.reshape(*means.shape, -1), 1)
        average = censored(design @ means, bounded).mean(axis=0)
        moments = average, root @ root.T, centre @ means, means.T @ between @ means
        return _tastes(facts, *moments)
    # A weight says how many people one stands for, and not how sure that one's choices are.
    usual = (np.bincount(whose, data.row_weights) / np.bincount(whose))[whose]
    tasks = Tasks(features, data.grades, data.sets, whose, data.row_weights / usual)
    seed = seed_of(model.params.random_state)
    drawn, covariances, draws = replace(hierarchy, tasks=tasks).sampled(means, seed, progress)
    averages, means = np.array(list(map(hierarchy.average, drawn, covariances))), drawn.mean(axis=0)
    spread = covariances.mean(axis=0) + means.T @ between @ means
    moments = averages.mean(axis=0), np.atleast_2d(np.cov(averages.T)), centre @ means, spread
    return Personal(_tastes(facts, *moments), draws, tasks, people, rows)


def _tastes(facts: dict[str, Any], *moments: Floats) -> Tastes:
    names = "mean", "error", "centre", "spread"
    return Tastes(**facts | {name: one.tolist() for name, one in zip(names, moments, strict=True)})


def _terms(model: ChoquetModel, data: Rows) -> tuple[list[Term], Floats]:
    """With their features, each of which has a spread of 1 within the sets."""
    alone, terms = dict.fromkeys(model.inputs, 0.0), list[Term]()
    for names, mobius in model.capacity.mobius().items():
        for name in names:
            alone[name] += mobius if len(names) == 1 else min(mobius, 0)
    for i in np.argsort(-model.capacity.shapley().to_numpy(), kind="stable").tolist():
        scale = model.scales[i]
        is_bounded, levels = _is_monotone(model, scale), len(scale.levels or ())
        has_levels = 2 < levels <= _MOST_LEVELS and levels == len(scale.knots) and not is_bounded
        contrasts: Any = range(levels - 1) if has_levels else [None]
        if scale.varies and len(terms) + len(contrasts) <= _MOST_TERMS:
            terms += (
                Term(criterion=i, contrast=c, is_bounded=is_bounded, alone=alone[scale.name])
                for c in contrasts
            )
    terms = [
        *sorted(terms, key=lambda term: term.criterion),
        Term(criterion=REST, is_bounded=True),
        Term(criterion=NONE),
    ]
    features = model.features(data.options, terms)
    is_none = features[:, -1] > 0
    centres = np.append(features[~is_none, :-1].mean(axis=0), 0)
    features[is_none, :-1] = centres[:-1]
    sizes = centred(features, data.sets).std(axis=0)
    kept = sizes > 1e-4
    terms = [
        t.changed(centre=c, size=s)
        for t, c, s in zip(terms, centres, sizes, strict=True)
        if s > 1e-4
    ]
    return terms, ((features - centres) / np.maximum(sizes, 1e-4))[:, kept]


def _is_monotone(model: ChoquetModel, scale: Scale) -> bool:
    """For everyone: as the user says, or as both its name and its curve do, like a price."""
    said = model.params.directions
    said = said.get(scale.name) if isinstance(said, dict) else said
    is_set = said in ("benefit", "cost") or not model.method.learns_shapes
    return scale.is_monotone and (is_set or direction_by_name(scale.name) == scale.direction)


def _points(model: ChoquetModel, data: Rows) -> list[list[float]]:
    points = []
    for scale, (_, cells) in zip(model.scales, data.options.items(), strict=True):
        values = scale.positions(cells)
        values = values[np.isfinite(values) & ~scale.are_codes(values)]
        if scale.levels is None and len(np.unique(values)) > _FEW_VALUES:
            quantiles = np.quantile(values, [0.1, 0.25, 0.5, 0.75, 0.9], method="nearest")
            rounded = [float(f"{value:.3g}") for value in quantiles]
            values = np.array(
                rounded if len({*rounded}) > 2 else [values.min(), *quantiles, values.max()]
            )
        points.append(np.unique(values).tolist())
    return points
