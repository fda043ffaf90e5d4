"""The app's figures, as Plotly figures.

A ``model`` is a fitted ranker or classifier. For a `ChoquetPlackettLuce`, name the ``label``.
"""

from collections.abc import Mapping
from numbers import Integral
from typing import Any

import pandas as pd
import plotly.graph_objects as go
from sklearn.utils.validation import check_is_fitted

from capacitas._util.arrays import Data
from capacitas._util.errors import InputError, collect_warnings
from capacitas._util.wording import listed, quoted
from capacitas.capacity.capacity import Capacity
from capacitas.choquet.analysis.bootstrap import Bootstrap
from capacitas.choquet.estimators.ranker import ChoquetRanker, fitted_model
from capacitas.choquet.fitted.model import ChoquetModel
from capacitas.label_ranking import ChoquetPlackettLuce, PlackettLuce, PlackettLuceMixture
from capacitas.notebook.measuring import Evaluation
from capacitas.study.figures.capacity import interaction_heatmap, shapley_bars
from capacitas.study.figures.grid import in_a_grid
from capacitas.study.figures.rejection import rejection_plot
from capacitas.study.given.tables import ranker_in
from capacitas.study.labels.drivers import Drivers, real_labels
from capacitas.study.labels.figures import class_heatmap, worth_plot
from capacitas.study.options.figures.explanations import reason_waterfall
from capacitas.study.options.figures.shapes import shape_plot
from capacitas.study.options.reasons import ON_ROWS, importance_table, reason_table
from capacitas.study.options.shapes import shape_view, shape_views
from capacitas.study.pairs import pairs_of, verdicts_of
from capacitas.values.frames import as_frame
from capacitas.values.names import as_text, find, find_column

__all__ = ["accuracy_rejection", "interactions", "reasons", "shapes", "shapley", "worths"]


def shapley(
    model: Any, X: Data = None, *, label: str | None = None, refits: Bootstrap | None = None
) -> go.Figure:
    """Each criterion's Shapley value as a bar.

    Parameters
    ----------
    model : a model or a Capacity
    X : DataFrame or array, (rows, criteria), or None
        For options: adds each criterion's importance on these rows.
    label : str or None
    refits : Bootstrap or None
        Adds intervals.

    Returns
    -------
    Figure
    """
    table = None if X is None else importance_table(_of_options(model), as_frame(X))
    on_rows = None if table is None else table[ON_ROWS]
    capacity, intervals = _capacity(model, label), refits.shapley() if refits else None
    verdicts = verdicts_of(fitted) if (fitted := _if_of_options(model)) else None
    return _plain(shapley_bars(capacity, intervals=intervals, on_rows=on_rows, verdicts=verdicts))


def interactions(
    model: Any,
    *,
    groups: Mapping[str, str] | None = None,
    label: str | None = None,
    refits: Bootstrap | None = None,
) -> go.Figure:
    """Each pair's interaction as a heatmap, as in the paper's Figures 1 and 2.

    A ranker's cells are those of `ChoquetRanker.pairs`: framed if clear, and hatched if they cannot
    be told.

    Parameters
    ----------
    model : a model or a Capacity
    groups : mapping from criterion to the name of its group, or None
        Each group gets a frame.
    label : str or None
    refits : Bootstrap or None
        For a model that holds no intervals of its own: one from an earlier release, or a capacity.

    Returns
    -------
    Figure
    """
    names = list((capacity := _capacity(model, label)).criteria)
    framed = {names[find_column(name, names)]: group for name, group in (groups or {}).items()}
    pairs = pairs_of(_if_of_options(model), refits)
    return _plain(interaction_heatmap(capacity, framed, pairs=pairs))


def shapes(model: Any, X: Data = None, *, label: str | None = None) -> go.Figure:
    """Each criterion's utility against its own values; for a label, each learned curve.

    Parameters
    ----------
    model : a model
    X : DataFrame or array, (rows, criteria), or None
        Adds a strip that shows where these rows lie.
    label : str or None

    Returns
    -------
    Figure
    """
    if fitted := _if_of_options(model):
        views = shape_views(fitted, None if X is None else fitted.columns_of(X))
    else:
        drivers, frame = _drivers(model, label), None if X is None else as_frame(X)
        curves = drivers.curves.items()
        views = [
            shape_view(curve, 0, None if frame is None else frame[name]) for name, curve in curves
        ]
        if not views:
            raise InputError(f"Every effect on {quoted(label)} is straight. See plots.shapley.")
    return _plain(in_a_grid({view.name: shape_plot(view) for view in views}))


def reasons(model: Any, X: Data, row: int = 0) -> go.Figure:
    """The steps from a typical option's score to one option's.

    Parameters
    ----------
    model : a model of options
    X : DataFrame or array, (rows, criteria)
        For a model of choices, the options of one set, whose mean is the start.
    row : int
        The option's position in X.

    Returns
    -------
    Figure
    """
    fitted, frame = _of_options(model), as_frame(X)
    if not isinstance(row, Integral) or not -len(frame) <= row < len(frame):
        raise InputError(f"row is a position from 0 to {len(frame) - 1}, not {row!r}.")
    label = frame.index[row]
    name = f"row {label}" if frame.index.dtype.kind in "iu" else as_text(label)
    rows, row = frame.reset_index(drop=True), row % len(frame)
    table = reason_table(fitted, rows, row)
    with collect_warnings():
        typical = fitted.scores(rows.iloc[[row]])[0] - table["reason"].sum()
    return _plain(reason_waterfall(table, name, typical, fitted.outcome.yardstick))


def accuracy_rejection(evaluation: Evaluation) -> go.Figure:
    """How right the rest is, once the least sure cases are set aside.

    Parameters
    ----------
    evaluation : Evaluation

    Returns
    -------
    Figure
    """
    if not isinstance(evaluation, Evaluation) or evaluation.rejection is None:
        raise InputError("This figure takes what evaluate(model, X, y) returns.")
    titles = {"x_title": "Least sure cases set aside", "y_title": "Held-out accuracy on the rest"}
    return _plain(rejection_plot(evaluation.rejection, 0, **titles, style=".2f"))


def worths(model: PlackettLuce | PlackettLuceMixture) -> go.Figure:
    """Each label's worth on its 95 % interval; or for a mixture, each class's worths.

    Parameters
    ----------
    model : what `PlackettLuce.fit` returns, or a fitted PlackettLuceMixture

    Returns
    -------
    Figure
    """
    if isinstance(model, PlackettLuce):
        return _plain(worth_plot(model.summary()))
    if not isinstance(model, PlackettLuceMixture):
        raise InputError("This figure takes PlackettLuce.fit(Y), or PlackettLuceMixture().fit(Y).")
    check_is_fitted(model)
    names = [f"Class {i} ({share:.0%})" for i, share in enumerate(model.shares_, 1)]
    return _plain(class_heatmap(pd.DataFrame(model.worths_, names, model.labels_)))


def _plain(figure: go.Figure) -> go.Figure:
    return figure.update_layout(template="plotly_white")


def _of_options(model: Any) -> ChoquetModel:
    if not isinstance(ranker := ranker_in(model), ChoquetRanker):
        raise InputError("That is for a ranker of options, and this one ranks labels.")
    return fitted_model(ranker)


def _drivers(model: Any, label: str | None) -> Drivers:
    if not isinstance(ranker := ranker_in(model), ChoquetPlackettLuce):
        raise InputError(
            "Of the label rankers, only ChoquetPlackettLuce has capacities and curves."
        )
    check_is_fitted(ranker)
    if label is None or (place := find(label, labels := real_labels(ranker))) is None:
        raise InputError(f"Pass label= with one of {listed(real_labels(ranker), most=12)}.")
    return Drivers(ranker, labels[place])


def _if_of_options(model: Any) -> ChoquetModel | None:
    is_ranker = not isinstance(model, Capacity) and isinstance(ranker_in(model), ChoquetRanker)
    return _of_options(model) if is_ranker else None


def _capacity(model: Any, label: str | None) -> Capacity:
    if isinstance(model, Capacity) or isinstance(ranker_in(model), ChoquetRanker):
        if label is not None:
            raise InputError("This model ranks options, so it has no labels. Drop label.")
        return model if isinstance(model, Capacity) else _of_options(model).capacity
    if (capacity := _drivers(model, label).capacity) is None:
        raise InputError(f"{quoted(label)} does not depend on the features. Choose another label.")
    return capacity
