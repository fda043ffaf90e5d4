"""How each criterion counts: its shape beside the data, in a table and in sentences."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from capacitas._util.arrays import Floats
from capacitas._util.errors import Finding, collect_warnings
from capacitas._util.wording import listed, quoted
from capacitas.choquet.fitted.model import ChoquetModel
from capacitas.choquet.scales.kinds import Scale
from capacitas.choquet.shapes.certainty import CANNOT_TELL, SMALL
from capacitas.roles.names import direction_by_name
from capacitas.roles.time import periods_of
from capacitas.study.options.problem import Problem
from capacitas.study.pairs import verdicts_of
from capacitas.values.known_scales import known_steps
from capacitas.values.suggestions import rank_correlation

_NO_WEIGHT = 1e-9
_MOST_ROWS = 20_000
# In standard errors.
_CLEAR = 2.5
# Values whose utilities span less than this hardly count beside a gap.
_SLIGHT = 0.15
_MORE, _LESS, _PEAK, _GAPS = (
    "More is better",
    "Less is better",
    "A sweet spot",
    "Whether it has a value",
)


@dataclass(frozen=True, eq=False)
class ShapeView:
    """``points`` has a ``value``, its ``utility``, a band from ``low`` to ``high``, and for a level
    its ``rows``. ``gap`` has more such rows, for any codes and for "missing".
    ``values`` are the data's.
    """

    scale: Scale
    importance: float
    points: pd.DataFrame
    gap: pd.DataFrame
    values: Floats

    @property
    def name(self) -> str:
        """The criterion's."""
        return self.scale.name

    @property
    def weight(self) -> str:
        """Its importance, in words."""
        return (
            f"Shapley value {'under 1%' if self.importance < 0.005 else f'{self.importance:.0%}'}"
        )

    @property
    def finding(self) -> str:
        """The shape in a sentence or two."""
        points, kind = self.points, _kind(self.scale)
        utilities = points["utility"]
        worst, best = (
            points["value"][np.isclose(utilities, end, rtol=0, atol=1e-4)].map(_shown).tolist()
            for end in (utilities.min(), utilities.max())
        )
        if kind == _GAPS:
            special = "a code" if self.scale.codes else "missing"
            text = f"What counts is mostly whether it is {special}."
        elif self.scale.levels:
            text = "Best: {}. Worst: {}.".format(
                *(listed(e, quote=False, most=3) for e in (best, worst))
            )
        elif kind in (_MORE, _LESS):
            rising = points[:: 1 if kind == _MORE else -1]
            middle = (utilities.min() + utilities.max()) / 2
            half = _shown(np.interp(middle, rising["utility"], rising["value"].astype(float)), 3)
            halves = f"; half the effect lies on each side of {half}" if len(points) > 2 else ""
            text = f"{kind}{halves}."
        elif kind == _PEAK:
            text = f"{kind}: best near {best[len(best) // 2]}."
        else:
            text = f"{kind}: best near {best[0]}, and worst near {worst[0]}."
        for value, gap in zip(self.gap["value"], self.gap["utility"], strict=True):
            how = (
                "is worse than any value" if gap < utilities.min() else f"has the utility {gap:.2f}"
            )
            how = "is better than any value" if gap > utilities.max() else how
            text += f" {'A gap' if value == 'missing' else value.capitalize()} {how}."
        return text


def _kind(scale: Scale) -> str:
    """What a scale came to, whatever it was allowed."""
    rises = np.diff(scale.utilities)
    if np.ptp(scale.utilities) < _SLIGHT:
        return _GAPS
    if scale.levels:
        return "Levels in their order" if scale.is_monotone else "A utility for each level"
    if (rises >= -1e-4).all() or (rises <= 1e-4).all():
        return _MORE if rises.sum() > 0 else _LESS
    return _PEAK if scale.direction == "peak" else "No single direction"


def without_effect(model: ChoquetModel) -> list[str]:
    """The criteria that never change a score."""
    return [str(name) for name, weight in model.capacity.shapley().items() if weight < _NO_WEIGHT]


def shape_views(model: ChoquetModel, options: pd.DataFrame | None) -> list[ShapeView]:
    """Of the criteria that have an effect, the most important first."""
    shapley = model.capacity.shapley()
    views = [
        shape_view(scale, shapley[scale.name], None if options is None else options[scale.name])
        for scale in model.scales
        if scale.varies and shapley[scale.name] >= _NO_WEIGHT
    ]
    return sorted(views, key=lambda view: -view.importance)


def shape_view(scale: Scale, importance: float, cells: pd.Series | None) -> ShapeView:
    """One scale, beside the cells that it was learned from if they are at hand."""
    values = np.zeros(0) if cells is None else scale.positions(cells)
    gaps = [int((values == code.value).sum()) for code in scale.codes]
    gaps += [0 if cells is None else int(cells.isna().sum())] if scale.knows_gaps else []
    table, known = _points(scale), values[~np.isnan(values) & ~scale.are_codes(values)]
    count = len(table) - len(gaps)
    points, gap = table.iloc[:count], table.iloc[count:].assign(rows=gaps)
    if scale.levels:
        points = points.assign(rows=np.bincount(known.astype(int), minlength=count))
    if scale.levels and scale.direction == "free" and scale.kind == "categories":
        points = points.sort_values("utility", kind="stable", ignore_index=True)
    return ShapeView(scale, float(importance), points, gap, known)


def scales_table(model: ChoquetModel) -> pd.DataFrame:
    """A row for each level, corner, code and learned gap of each criterion; with any bands."""
    tables = [_points(scale).assign(criterion=scale.name) for scale in model.scales if scale.varies]
    table = pd.concat(tables, ignore_index=True)[["criterion", "value", "utility", "low", "high"]]
    return table.dropna(axis="columns", how="all")


def _points(scale: Scale) -> pd.DataFrame:
    others = scale.off_the_curve()
    points = scale.points() + [(text, utility) for text, utility, _ in others]
    table = pd.DataFrame(points, columns=["value", "utility"]).astype({"value": object})
    errors, count = np.full(len(table), np.nan), len(scale.knots)
    if scale.errors is not None:
        at = np.arange(len(scale.levels)) if scale.levels else np.array(scale.knots)
        errors = np.append(
            np.interp(at, scale.knots, scale.errors[:count]),
            np.array([e for *_, e in others], dtype=float),
        )
    return table.assign(low=table["utility"] - 2 * errors, high=table["utility"] + 2 * errors)


def _not_shown(model: ChoquetModel) -> list[str]:
    """The criteria whose direction may be chance's."""
    return [name for name, verdict in verdicts_of(model).items() if verdict in (SMALL, CANNOT_TELL)]


def shapes_in_brief(model: ChoquetModel) -> list[str]:
    """What the learned directions came to, in a line."""
    if not model.method.learns_shapes:
        return []
    idle, kinds = [*without_effect(model), *_not_shown(model)], dict[str, list[str]]()
    for scale in model.scales:
        if scale.name not in idle:
            kinds.setdefault(_kind(scale), []).append(scale.name)
    text = " ".join(f"{kind}: {listed(names, most=30)}." for kind, names in kinds.items())
    return [Finding(text, "shapes")] if text else []


def surprises(model: ChoquetModel, problem: Problem, merit: Floats) -> list[str]:
    """Where a direction that came from the data goes against a column's name or its own trend."""
    step = 1 + len(problem.options) // _MOST_ROWS
    with collect_warnings():
        utilities = model.utilities(problem.options.iloc[::step])
    merit, shapley = merit[::step], model.capacity.shapley()
    times, findings, unsure = problem.times, list[str](), _not_shown(model)
    periods = None if times is None else periods_of(times.iloc[::step].to_numpy())
    # A user who says that the lowest grade is best may well have marks that run the same way.
    heeds_names = not problem.is_lowest_said_best
    for column, scale in zip(problem.criteria, model.scales, strict=True):
        if not (column.direction_suggested and scale.varies) or shapley[scale.name] < 0.005:
            continue
        if scale.name in unsure:  # It has its one verdict.
            continue
        name, utility = quoted(scale.name), utilities[scale.name]
        way = "more" if scale.direction == "benefit" else "less"
        trend = rank_correlation(utility.to_numpy(), merit, periods) * np.sqrt(len(merit))
        if trend < -_CLEAR:
            covariances = (utilities * shapley).apply(utility.cov).drop(scale.name)
            claim = (
                f"the values of {name} that the model prefers go with worse grades"
                if scale.levels or not scale.is_monotone
                else f"{way} {name} goes with worse grades, yet the model finds {way} better"
            )
            why = (
                " Rows that do well on it tend to do badly on "
                f"{quoted(covariances.idxmin())}, and the"
                if (covariances < 0).any()
                else " The"
            )
            text = f"On its own, {claim}.{why} model compares rows that are otherwise equal."
            findings.append(Finding(text, "against_own_trend", [scale.name]))
        elif trend > _CLEAR and heeds_names and _is_against_name(scale):
            text = (
                f"The model finds {way} {name} better, against what its name suggests. It may "
                "stand in for something that the table lacks. If you know better, set its "
                "direction, or which end of the grade is best."
            )
            findings.append(Finding(text, "against_name", [scale.name]))
    return findings


def _is_against_name(scale: Scale) -> bool:
    """Of levels, only a known scale says which is more."""
    steps = known_steps(scale.levels or ()) or {}
    if scale.levels and (not steps or steps[scale.levels[0]] > steps[scale.levels[-1]]):
        return False
    return scale.is_monotone and direction_by_name(scale.name) not in (None, scale.direction)


def _shown(value: object, digits: int = 4) -> str:
    """A year stays whole, and a long decimal is rounded."""
    if not isinstance(value, float):
        return quoted(value)
    return f"{value:.0f}" if abs(value) >= 10 ** (digits - 1) else f"{value:.{digits}g}"
