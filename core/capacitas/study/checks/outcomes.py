"""Later grades, choices or rankings, beside what a model's chances expected of them."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from typing import TYPE_CHECKING, NamedTuple, NoReturn

import numpy as np
import pandas as pd
from scipy.special import expit

from capacitas._util.arrays import Bools, Floats, Ints
from capacitas._util.errors import InputError
from capacitas._util.wording import listed, quoted
from capacitas.choquet.data.dataset import Dataset
from capacitas.choquet.data.grades import GradeScale
from capacitas.choquet.data.pairs import dense_grades
from capacitas.choquet.data.sets import ranks_within, varies_within
from capacitas.choquet.fitted.decisions import decide
from capacitas.choquet.fitted.model import ChoquetModel
from capacitas.choquet.fitting.reading import with_blanks_unchosen
from capacitas.choquet.links.choice import chances_within, fit_slope
from capacitas.choquet.links.ordinal import OrdinalLink, fit_link
from capacitas.choquet.outcomes.grades import Grades
from capacitas.label_ranking.label_sets import has_split
from capacitas.label_ranking.learned import model_of, renewed_ranker
from capacitas.label_ranking.preferences import Preferences
from capacitas.values.frames import as_ordinal
from capacitas.values.names import as_text

if TYPE_CHECKING:
    from capacitas.label_ranking.learners.base import LabelRanker

_MOST_CUTS = 9
# A C-index is measured on at most so many rows. Its expectation is drawn for so many rows in all,
# but at most so many times over.
_MOST_ROWS, _LEAST_DRAWS, _MOST_DRAWINGS = 20_000, 10_000, 25


class Accuracy(NamedTuple):
    """The share of pairs in the right order, its standard error, and what the chances expected."""

    c_index: float = np.nan
    error: float = np.nan
    expected: float = np.nan


class Later(NamedTuple):
    """Later options: their scores, what came of them, their weights, sets and any times."""

    scores: Floats
    truth: pd.Series
    weights: Floats
    sets: Ints
    times: Floats | None


@dataclass(frozen=True, eq=False)
class Outcomes:
    """A case is a graded row, a set or an answer, and ``rows`` has the first row of each.

    ``predicted``, ``counted`` and ``variances`` are (cases, events). The ``main`` event stands for
    all in tables of groups. ``accuracy`` takes positions of cases, and ``renewed`` gives the model
    with chances that hold on them all, unless that ``is_fixed`` by the ranking.
    """

    noun: str
    rows: Ints
    weights: Floats
    events: list[str]
    predicted: Floats
    counted: Floats
    variances: Floats
    accuracy: Callable[[Ints], Accuracy]
    renewed: Callable[[], "ChoquetModel | LabelRanker"]
    main: int = 0
    is_fixed: bool = False
    #: Each case's cost under any rule for decisions: as expected, and as counted.
    costs: Floats | None = None
    #: (cases, events): the number of pairs that each share is of, where that varies.
    sizes: Floats | None = None
    #: For choices, the same with an option for a case.
    of_options: "Outcomes | None" = None

    def chances(self, cases: Ints | slice = slice(None)) -> pd.DataFrame:
        """A row an event: its mean chance, its share of these cases, and that share's error."""
        shares = self.weights[cases, None] * ~np.isnan(self.counted[cases])
        shares *= 1 if self.sizes is None else self.sizes[cases]
        shares /= np.maximum(shares.sum(axis=0), 1e-300)
        means = {
            name: np.nansum(shares * getattr(self, name)[cases], axis=0)
            for name in ("predicted", "counted")
        }
        error = np.sqrt(np.nansum(shares**2 * self.variances[cases], axis=0))
        return pd.DataFrame(means | {"error": error}, pd.Index(self.events, name="share"))


def of_grades(model: ChoquetModel, later: Later) -> Outcomes:
    """A grade that the fit has not seen counts as the next worse one that it has."""
    scores, y, weights, _, times = later
    scale, link, decision = model.grades, model.link, model.decision
    assert scale is not None and link is not None
    merit = scale.merit(y)
    if not len(rows := np.flatnonzero(~np.isnan(merit + scores) & (weights > 0))):
        _refuse_none("row has both a grade and a score")
    known = scale.model_copy(update={"edges": None}).merit(pd.Series(scale.class_array))
    _refuse_codes(scale, merit[rows], known)
    grades = np.maximum(np.searchsorted(known, merit[rows], side="right") - 1, 0)
    scores, weights, thresholds = scores[rows], weights[rows], np.array(link.thresholds)
    good = decision.policy.least_good if decision else len(known) // 2
    inner = np.linspace(0, len(known), _MOST_CUTS + 2)[1:-1].round().astype(int)
    cuts = np.union1d(inner.clip(1, len(known) - 1), [good])
    predicted = expit(thresholds[cuts - 1] - link.slope * scores[:, None])
    counted, main = (grades[:, None] < cuts) * 1.0, int(np.searchsorted(cuts, good))
    events = [
        f"graded {quoted(as_text(scale.classes[c - 1]))}{' or worse' if c > 1 else ''}"
        for c in cuts
    ]
    unequal = None if np.ptp(weights) == 0 else weights
    data = Dataset(scores[:, None], grades * 1.0, Grades(), weights=unequal)
    data = replace(data, times=None if times is None else times[rows])
    costs = None
    if decision is not None:
        actions, is_good = decision.actions(scores), np.ones(len(rows), dtype=bool)
        if_good, if_bad = (decision.policy.costs(actions, truth) for truth in (is_good, ~is_good))
        costs = if_good + (if_bad - if_good) * np.array([predicted[:, main], counted[:, main]])
    return Outcomes(
        "row",
        rows,
        weights,
        events,
        predicted,
        counted,
        predicted * (1 - predicted),
        partial(_graded_accuracy, data, link),
        partial(_with_new_link, model, scores, grades, weights),
        main,
        costs=costs,
    )


def of_choices(model: ChoquetModel, later: Later) -> Outcomes:
    """The pairs are those of the option that was chosen, or placed first, with each other one."""
    (scores, y, weights, sets, _), link = later, model.choice
    assert link is not None
    sign = -1 if model.params.best_grade == "lowest" else 1
    merit = sign * as_ordinal(with_blanks_unchosen(y))[0]
    usable = np.where(np.isnan(scores) | (weights == 0), np.nan, merit)
    if not len(rows := np.flatnonzero(varies_within(usable, sets) & ~np.isnan(usable))):
        _refuse_none("set has an option that was chosen over another")
    scores, merit, sets = scores[rows], merit[rows], dense_grades(sets[rows])
    chances = chances_within(link.slope * scores, sets)
    first = np.unique(sets, return_index=True)[1]
    ahead, behind = (ranks_within(way * scores, sets, model.tie) - 1 for way in (1, -1))
    credit = 0.5 + (behind - ahead) / (np.bincount(sets)[sets] - 1) / 2

    def shared(marks: Bools) -> Floats:
        return np.asarray(marks / np.bincount(sets, marks)[sets])

    chosen = shared(merit == pd.Series(merit).groupby(sets).transform("max").to_numpy())
    predicted, counted, expected, right = (
        np.bincount(sets, share * worth).astype(float)
        for worth in (shared(ahead == 0), credit)
        for share in (chances, chosen)
    )

    def renewed() -> ChoquetModel:
        slope = fit_slope(scores, dense_grades(merit), sets, weights[rows])[0]
        return _renewed(model, len(first), choice=link.changed(slope=slope))

    of_options = Outcomes(
        "option",
        rows,
        weights[rows],
        ["chosen"],
        chances[:, None],
        chosen[:, None],
        (chances * (1 - chances))[:, None],
        lambda _: Accuracy(),
        renewed,
    )
    return Outcomes(
        "set",
        rows[first],
        set_weights := weights[rows][first],
        ["won by the favourite"],
        predicted[:, None],
        counted[:, None],
        (predicted * (1 - predicted))[:, None],
        partial(_mean_accuracy, right, expected, set_weights),
        renewed,
        of_options=of_options,
    )


def of_rankings(model: "LabelRanker", frame: pd.DataFrame, known: Preferences) -> Outcomes:
    """Each label's event is that it wins a pair; in sets of labels, that it applies."""
    if not len(rows := np.flatnonzero(known.informative & (known.weights > 0))):
        _refuse_none("row puts one label before another")
    known, frame = known.take(rows), frame.iloc[rows]
    are_sets, parts, start = has_split(known.labels), [], 0
    for forecast in model_of(model).forecasts(frame):
        wins = known.wins[start : (start := start + len(forecast.positions))]
        stated = wins | wins.swapaxes(1, 2)
        if are_sets:
            stated[:, :-1, :-1] = False
        ahead = stated & (forecast.positions[:, :, None] < forecast.positions[:, None, :])
        with np.errstate(invalid="ignore"):
            of_labels = [
                (each * stated).sum(2) / stated.sum(2) for each in (forecast.pairwise, wins)
            ]
        pairs = np.maximum(ahead.sum((1, 2)), 1)
        of_pairs = ((each * ahead).sum((1, 2)) / pairs for each in (wins, forecast.pairwise))
        parts.append([*of_labels, stated.sum(2), *of_pairs, pairs])
    predicted, counted, sizes, right, expected, pairs = map(
        np.concatenate, zip(*parts, strict=True)
    )
    asked = np.flatnonzero(sizes[:, : -1 if are_sets else None].any(axis=0))
    labels = [quoted(known.labels[place]) for place in asked]
    predicted, counted = predicted[:, asked], counted[:, asked]
    return Outcomes(
        "answer",
        rows,
        known.weights,
        [f"with {label}" if are_sets else f"with {label} ahead in a pair" for label in labels],
        predicted,
        counted,
        predicted * (1 - predicted) if are_sets else (counted - predicted) ** 2,
        partial(_mean_accuracy, right, expected, known.weights * pairs),
        partial(renewed_ranker, model, frame, known),
        is_fixed=True,
        sizes=sizes[:, asked] * 1.0,
    )


def _refuse_codes(scale: GradeScale, merit: Floats, known: Floats) -> None:
    """Beside a few fitted grades, one far beyond them is a code, or is on another scale."""
    if scale.edges is not None or len(known) > _MOST_CUTS + 2:
        return
    reach = (known[-1] - known[0]) / 2
    if len(far := np.unique(merit[(merit < known[0] - reach) | (merit > known[-1] + reach)])):
        values = [as_text(value) for value in (far if scale.best == "highest" else -far).tolist()]
        raise InputError(
            f"{quoted(scale.name)} holds {listed(values, quote=False)}, but the model's grades run "
            f"from {scale.classes[0]} to {scale.classes[-1]}. Correct or empty those cells."
        )


def _refuse_none(what: str) -> NoReturn:
    raise InputError(f"No {what}. Check the file, or leave the grades out to check the rest.")


def _mean_accuracy(right: Floats, expected: Floats, weights: Floats, cases: Ints) -> Accuracy:
    shares, gaps = weights[cases] / weights[cases].sum(), (right - expected)[cases]
    error = np.linalg.norm(shares * (gaps - shares @ gaps)) if len(cases) > 1 else np.nan
    return Accuracy(shares @ right[cases], float(error), shares @ expected[cases])


def _graded_accuracy(data: Dataset[Floats], link: OrdinalLink, cases: Ints) -> Accuracy:
    """What is expected is the C-index of grades that are drawn by the model's own chances."""
    random = np.random.default_rng(0)
    if len(cases) > _MOST_ROWS:
        cases = random.choice(cases, _MOST_ROWS, replace=False)
    sample = data.take(cases)
    scores, count = sample.options[:, 0], min(-(-_LEAST_DRAWS // len(sample.merit)), _MOST_DRAWINGS)
    latent = link.slope * scores + random.logistic(size=(count, len(scores)))
    drawn = [merit * 1.0 for merit in np.searchsorted(link.thresholds, latent) if np.ptp(merit)]
    if not (np.ptp(sample.merit) and drawn):
        return Accuracy()
    credit = sample.credit(scores)
    sizes = np.bincount(sample.grades)[sample.grades]
    means = np.bincount(sample.grades, credit)[sample.grades] / sizes
    expected = np.array([replace(sample, merit=merit).concordance(scores) for merit in drawn])
    # With few rows of a grade, their own spread says too little. A row's share of right pairs then
    # has about this variance, which is less the nearer the C-index is to 1.
    c_index = 0.5 + float(credit.sum()) / 2
    level = np.clip(min(c_index, expected.mean()), 0.75, 0.99)
    least = np.sqrt(level * (1 - level) / 3 / (len(scores) - sizes.max()))
    error = max(float(np.linalg.norm(credit - means)), least, expected.std())
    return Accuracy(c_index, error, float(expected.mean()))


def _with_new_link(
    model: ChoquetModel, scores: Floats, grades: Ints, weights: Floats
) -> ChoquetModel:
    """A trace of a row for each grade keeps a chance for any that these rows lack."""
    count, decision = len(model.classes), model.decision
    link = fit_link(
        np.append(scores, np.full(count, scores.mean())),
        np.append(grades, np.arange(count)),
        np.append(weights / weights.mean(), np.full(count, 0.5 / count)),
    )
    if decision is not None and decision.policy.share is None:
        decision = decide(decision.policy, link, scores, model.tie)
    return _renewed(model, len(scores), link=link, decision=decision)


def _renewed(model: ChoquetModel, cases: int, **changes: object) -> ChoquetModel:
    schema = model.table_schema and model.table_schema.changed(cases=cases)
    return model.model_copy(update=changes | {"table_schema": schema})
