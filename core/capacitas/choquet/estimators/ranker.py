"""The scikit-learn estimator."""

from collections.abc import Mapping, Sequence
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from sklearn.base import BaseEstimator
from sklearn.utils.metaestimators import available_if
from sklearn.utils.validation import check_is_fitted

from capacitas._util.arrays import Data, Floats
from capacitas._util.display import Shown
from capacitas._util.envelope import model_file
from capacitas._util.errors import InputError, collect_warnings, warn, warn_again
from capacitas._util.files import PathLike, write_file
from capacitas._util.progress import Progress, silent, with_bar
from capacitas._util.wording import counted, quoted
from capacitas.capacity.capacity import Capacity, overview
from capacitas.capacity.themes import By
from capacitas.choquet.data.metrics import c_index, concordance
from capacitas.choquet.data.pairs import dense_grades
from capacitas.choquet.data.sets import Sets
from capacitas.choquet.data.statements import read_statements
from capacitas.choquet.estimators.guessing import Guessed, best_end_doubts, warn_of_suggestions
from capacitas.choquet.estimators.people import KnownPeople
from capacitas.choquet.fitted.model import ChoquetModel
from capacitas.choquet.fitted.reasons import background_of, importance, reasons
from capacitas.choquet.fitted.sql import sql_query
from capacitas.choquet.fitted.worths import part_worths, trade_offs
from capacitas.choquet.fitting.broken import warn_of_broken
from capacitas.choquet.fitting.by_hand import check_names
from capacitas.choquet.fitting.fit import apply_capacity
from capacitas.choquet.fitting.reading import read_dataset, read_weights
from capacitas.choquet.fitting.schema import with_schema
from capacitas.choquet.fitting.tastes import Personal
from capacitas.choquet.links.ordinal import OrdinalLink
from capacitas.choquet.outcomes.grades import Grades
from capacitas.choquet.settings.arguments import Arguments
from capacitas.choquet.settings.methods import CLASSIC
from capacitas.choquet.settings.params import Params
from capacitas.values.corrections import corrections_of
from capacitas.values.frames import (
    as_frame,
    as_ordinal,
    has_names,
    key_numbers,
    matching_columns,
    one_a_row,
    record_columns,
)
from capacitas.values.schema import WRITTEN

_AUTOMATIC: dict[str, Any] = {"directions": "learned", "scaling": "shapes", "missing": "learned"}
_CLASSIC: dict[str, Any] = {"scaling": CLASSIC.scaling}


def _has_grades(ranker: "ChoquetRanker") -> bool:
    if hasattr(ranker, "capacity_") and not len((outcome := fitted_model(ranker).outcome).classes):
        other = "predict_choice" if outcome.keys else "decision_function for scores"
        raise AttributeError(f"This model has seen no grades, so use {other}.")
    return True


def _has_chances(ranker: "ChoquetRanker") -> bool:
    return bool(hasattr(ranker, "capacity_") and fitted_model(ranker).outcome.keys) or _has_grades(
        ranker
    )


class ChoquetRanker(Shown, Arguments, BaseEstimator):  # type: ignore[misc]
    """Ranks options by a Choquet integral learned from grades or from stated preferences.

    By default it is the automatic model, which takes a table as it comes. `classic` gives the
    method of Fallah Tehrani, Cheng and Hüllermeier (2012), as does another scaling or solver.

    Parameters
    ----------
    k : int or "auto"
        The most criteria that may interact at once; 1 gives the weighted mean. "auto"
        cross-validates, and prefers the smaller k when the difference is within noise.
    C : float or "auto"
        The weight of the hinge loss, averaged over pairs. "auto" cross-validates.
    directions : None, str, mapping or sequence
        For each criterion: "benefit" or "cost"; "peak", which rises and then falls; "free", any
        curve, or a utility for each level; or "learned", the simplest of those that the data
        allows. "auto" suggests benefit or cost, and any unknown order of levels, from the grades.
        Those not mentioned are learned; in the classic model "auto", or without grades benefits.
        A column that is mentioned is a criterion, whatever it looks like.
    scaling : "minmax", "quantile", "learned", "none", "auto" or "shapes"
        "learned" fits a monotone curve for each criterion, and "auto" cross-validates the first
        three. With "none", values must lie in [0, 1] already, and a cost becomes 1 − x.
        "shapes" learns all curves together, and then C and k are not cross-validated. So does any
        fit with a direction "peak", "free" or "learned", or with ``missing="learned"``.
    max_interactions : int or None
        The most sets of criteria that may interact; the strongest are kept.
    missing : None, "drop", "median", "worst" or "learned"
        With "drop", a row with a missing criterion is left out of fitting and scored as NaN.
        With "learned", a gap has a utility of its own. None is "learned", and in the classic model
        "median".
    codes : mapping or None
        By column, the numbers that stand for no amount, such as −9 or 999. Each gets a utility of
        its own. With None they are guessed, and ``{}`` says that there are none.
    bins : int or None
        The number of classes to cut a numeric target into. They are numbered from 1.
    binning : "width" or "count"
        Whether those classes are equally wide or hold equally many rows.
    best_grade : None, "highest" or "lowest"
        "lowest" is for a target in which 1 is best. None is "highest", with a warning if the
        target's name speaks against that.
    tol : float
        The certified gap to stop at, relative to the objective.
    max_iter : int
        The most cutting planes for one value of C. Reaching it gives a ``ConvergenceWarning``.
    solver : str
        "cutting_plane" is the paper's Algorithm 1, and "lp" its linear programme (10)–(15).
        "least_squares" fits numeric scores. "max_split", "min_variance" and "min_distance" choose
        among the capacities that agree with every grade and statement.
    gamma : float or "auto"
        The linear programme's weight of slack, at least 1.
    knowledge : list of str, or None
        Sentences that the capacity must obey, such as "price matters more than service".
    themes : mapping from a name to criteria, or None
        One level over the same capacity. Results can be read by theme, and knowledge can name one.
    agreed : mapping from a criterion or theme to its weight, or None
        What a report sets beside the learned Shapley values. Weights that sum to less than 1 leave
        the rest to the criteria that they do not name; others are scaled to sum to 1.
    agreed_margin : float or None
        The fit keeps within this of each agreed weight. With 0 it adopts them, as a weighted mean
        on the learned curves. With None they are only compared.
    curves : mapping from a criterion to what is set by hand, or None
        A "cap" or a "floor", beyond which the curve is flat; "flat" stretches, as pairs of ends;
        and "points", from a number, a level or None for a gap to its utility.
    margin : float
        The lead in score that "better" means to "least_squares", "min_variance" and "min_distance".
    reference : Capacity or None
        What "min_distance" stays close to; by default the plain mean.
    random_state : int, generator or None
        Seeds the folds.
    n_jobs : int or None
        Workers for cross-validation, as in joblib.

    Attributes
    ----------
    capacity_ : Capacity
    classes_ : array, (grades,)
        From worst to best; empty after a fit without grades.
    directions_ : dict from criterion to "benefit", "cost", "peak" or "free"
    bin_edges_ : array, (bins + 1,), or None
    k_, scaling_, C_, gamma_ : int, str, float, float
        The values used. The last two are None for other solvers.
    objective_, gap_ : float
        ½‖w‖² + C · mean hinge before w is normalised, or another solver's optimum; and its
        certified relative distance from the optimum.
    n_iter_ : int
    typical_score_ : float
        What `reasons` start from.

    Examples
    --------
    >>> from capacitas import ChoquetRanker
    >>> X = [[9, 9], [9, 1], [1, 9], [5, 5], [1, 1]]
    >>> ranker = ChoquetRanker.classic(k=2, C=1000, directions="benefit").fit(X, [3, 1, 1, 2, 1])
    >>> ranker.predict([[8, 9], [2, 9]]).tolist()
    [3, 1]
    >>> round(ranker.capacity_.interaction(["x1", "x2"]), 2)  # You need both.
    1.0
    """

    @classmethod
    def auto(cls, **settings: Any) -> Self:
        """The default model by name: for numbers of any shape, unordered text, and gaps.

        Parameters
        ----------
        settings : keywords of `ChoquetRanker`
            They override ``directions="learned", scaling="shapes", missing="learned"``. Criteria
            that a mapping of directions leaves out are still learned.

        Returns
        -------
        ChoquetRanker

        Examples
        --------
        >>> import pandas as pd
        >>> from capacitas import ChoquetRanker
        >>> X = pd.DataFrame({"pH": [4, 5, 6, 7, 8, 9] * 10, "soil": ["clay"] * 30 + ["loam"] * 30})
        >>> y = X["pH"].between(6, 7) * 2 + (X["soil"] == "loam")
        >>> ChoquetRanker.auto().fit(X, y).directions_
        {'pH': 'peak', 'soil': 'free'}
        """
        return cls(**_AUTOMATIC | settings)

    @classmethod
    def classic(cls, **settings: Any) -> Self:
        """The paper's model: each criterion a straight line, and every set of up to k interacting.

        Parameters
        ----------
        settings : keywords of `ChoquetRanker`
            They override ``scaling="minmax"``.

        Returns
        -------
        ChoquetRanker
        """
        return cls(**_CLASSIC | settings)

    def fit(
        self,
        X: Data,
        y: Data,
        *,
        sample_weight: Data = None,
        groups: Data = None,
        sets: Data = None,
        time: Data = None,
        people: Data = None,
        progress: Progress | bool = silent,
    ) -> Self:
        """Learn from graded options, or from choices. A fit that fails changes nothing.

        An id, a date or a column that gives the grade away is no criterion. Warnings say so.

        Parameters
        ----------
        X : DataFrame or array, (rows, criteria)
            Text, here or in y, must be an ordered categorical or on a known scale, unless its
            direction is "auto", "free" or "learned".
        y : array, (rows,)
        sample_weight : array, (rows,), or None
            Whole numbers count as so many copies of a row. Others are scaled to a mean of 1.
        groups : array, (rows,); None; or False
            Rows with the same value are one unit's, and stay on one side of every fold. With None,
            a unit that recurs is found in X.
        sets : array, (rows,); DataFrame of several such columns; or None
            Only options of one set are compared, and higher y is better: a chosen flag, or grades.
            For places, set ``best_grade="lowest"``. `predict_choice` then replaces `predict`.
        time : array, (rows,); None; or False
            Dates, or numbers that rise with time. Rows are compared with those of their period.
            With None, any time is found in X.
        people : array, (rows,); None; or False
            Who graded, whose habits are then kept out of the model; or with ``sets``, who chose.
            With None, they are found in X. The entries of a panel are its ``groups``.
        progress : bool or callable
            True shows a bar. A callable gets the share done and the activity, and may raise.

        Returns
        -------
        self
        """
        if y is None:
            raise InputError(
                "ChoquetRanker requires y to be passed, but the target y is None. Without grades, "
                "use fit_preferences."
            )
        given = Guessed(params_of(self), X, y, groups, time, sets, sample_weight, people=people)
        model, personal = self._fit(given, progress)
        self._adopt(model)
        self._people = KnownPeople.of(model, given, personal)
        return self

    def fit_preferences(
        self,
        X: Data,
        preferences: Data,
        *,
        indifferences: Data = None,
        y: Data = None,
        sample_weight: Data = None,
        groups: Data = None,
        time: Data = None,
        progress: Progress | bool = silent,
    ) -> Self:
        """Learn from statements about the rows of X. Without grades there is no `predict`.

        Parameters
        ----------
        X : DataFrame or array, (rows, criteria)
        preferences : list
            Each item is row positions from best to worst; or text such as "A > B = C", which calls
            rows by X's index.
        indifferences : list or None
            Each item is the positions of rows that are equally good.
        y : array, (rows,), or None
            Grades, of which some may be missing.
        sample_weight, groups, time, progress : as in `fit`

        Returns
        -------
        self
        """
        params, frame = params_of(self, graded=y is not None), as_frame(X)
        statements = read_statements(preferences, indifferences, frame.index)
        given = Guessed(params, X, y, groups, time, None, sample_weight, statements, people=False)
        warn_of_broken(model := self._fit(given, progress)[0], frame, statements)
        self._people = None
        return self._adopt(model)

    def use_capacity(self, capacity: Capacity, X: Data) -> Self:
        """Score by a given capacity. Only the criteria's scales are learned, from the options X.

        Parameters
        ----------
        capacity : Capacity
        X : DataFrame or array, (rows, criteria)

        Returns
        -------
        self
        """
        model = apply_capacity(params_of(self, graded=False), capacity, X)
        frame = matching_columns(X, model.inputs, by_name=has_names(X), owner="the capacity")
        check_names(model.params, model.inputs, list(as_frame(X).columns))
        model, self._people = with_schema(model, frame, frame.attrs.get(WRITTEN, {})), None
        return self._adopt(model)

    def utilities(self, X: Data) -> pd.DataFrame:
        """X as the capacity sees it: each criterion in [0, 1], more being better.

        Parameters
        ----------
        X : DataFrame or array, (rows, criteria)

        Returns
        -------
        DataFrame, (rows, criteria)
        """
        return fitted_model(self).utilities(X)

    def decision_function(self, X: Data) -> Floats:
        """Each row's score: its Choquet integral, in [0, 1].

        Parameters
        ----------
        X : DataFrame or array, (rows, criteria)

        Returns
        -------
        array, (rows,)
        """
        return fitted_model(self).scores(X)

    @available_if(_has_grades)  # type: ignore[untyped-decorator]
    def predict(self, X: Data) -> NDArray[Any]:
        """Each row's likeliest grade; the median one if there are more than 20 grades.

        Parameters
        ----------
        X : DataFrame or array, (rows, criteria)

        Returns
        -------
        array, (rows,)
        """
        model = fitted_model(self)
        return Grades(model.grades, model.link).grades_at(model.scores(X))

    @available_if(_has_chances)  # type: ignore[untyped-decorator]
    def predict_proba(self, X: Data, *, sets: Data = None, people: Data = None) -> Floats:
        """The probability of each grade in ``classes_``, calibrated to hold on new rows.

        For a model of choices, it is `predict_choice`.

        Parameters
        ----------
        X : DataFrame or array, (rows, criteria)
        sets : as in `predict_choice`
        people : array, (rows,), or None
            Who grades. One whom the fit has not seen, or none, is any of its people.

        Returns
        -------
        array, (rows, grades)
        """
        if sets is not None or not len(fitted_model(self).classes):
            return self.predict_choice(X, sets, people=people)
        chances = link_of(self).probabilities(scores := self.decision_function(X))
        known = None if people is None else getattr(self, "_people", None)
        return chances if known is None else known.grades(scores, people, chances)

    def predict_choice(self, X: Data, sets: Data = None, *, people: Data = None) -> Floats:
        """Each option's chance of being chosen from its set, calibrated to hold on new sets.

        Parameters
        ----------
        X : DataFrame or array, (rows, criteria)
        sets : as in `fit`
            Without them, all rows are one set.
        people : array, (rows,), or None
            Who chooses. One whom the fit has not seen, or none, gets the population's chances, with
            any traits that X has. A saved model knows nobody.

        Returns
        -------
        array, (rows,)
            A set sums to 1.

        Examples
        --------
        >>> from capacitas import ChoquetRanker
        >>> X, won = [[1], [2], [8], [9]] * 20, [0, 1] * 40
        >>> ranker = ChoquetRanker.classic(C=10).fit(X, won, sets=[row // 2 for row in range(80)])
        >>> ranker.predict_choice([[3], [3], [6]], sets=["a", "a", "b"]).tolist()
        [0.5, 0.5, 1.0]
        """
        model, rows = fitted_model(self), as_frame(X).index
        offered = Sets.one(rows) if sets is None else Sets(sets, rows)
        if people is not None and not np.isscalar(people):  # Each may number the sets anew.
            whose = key_numbers(one_a_row(people, len(rows), "person"))
            offered = Sets(pd.DataFrame({"set": offered.numbers, "person": whose}), rows)
        chances = model.chances(X, offered)
        known = None if people is None else getattr(self, "_people", None)
        return (
            chances if known is None else known.choices(model.features(X), offered, people, chances)
        )

    def part_worths(self) -> pd.DataFrame:
        """For a model of choices: what each level, or some values of a number, add to the log-odds.

        Returns
        -------
        DataFrame, (values, 6)
            The ``criterion`` and its ``value``; its mean ``worth``, against the
            criterion's other values; the ``lower`` and ``upper`` end of its 95 % interval; and its
            ``spread``, the standard deviation among people.
        """
        return part_worths(fitted_model(self))

    def trade_offs(self, unit: str) -> pd.DataFrame:
        """For a model of choices: what steps in the other criteria are worth on average.

        Parameters
        ----------
        unit : str
            A criterion of numbers, such as the price. Its slope is that among its usual values.

        Returns
        -------
        DataFrame, (steps, 6)
            The ``criterion``, and the step's ``start`` and ``end``; its ``worth``, which is above 0
            for a gain; and the ``lower`` and ``upper`` end of a 95 % interval. They are infinite if
            the unit is not shown to matter.
        """
        return trade_offs(fitted_model(self), unit)

    def set_rule(
        self,
        *,
        good: object = None,
        wrong_accept: float = 1.0,
        wrong_reject: float = 1.0,
        review: float | None = None,
        share: float | None = None,
        X: Data = None,
    ) -> Self:
        """Turn costs into cut-offs for `decide`. They are saved with the model, until its next fit.

        Parameters
        ----------
        good : a grade, or None
            The least that counts as good; by default the better half do.
        wrong_accept, wrong_reject : float
            The costs of accepting a bad option, and of rejecting a good one.
        review : float or None
            The cost of a review, which is taken to decide rightly. With None there are none.
        share, X : float and DataFrame, or None
            Accept this share of these options, in place of the cheapest cut-offs.

        Returns
        -------
        self
        """
        costs = {"wrong_accept": wrong_accept, "wrong_reject": wrong_reject, "review": review}
        model = fitted_model(self)
        return self._adopt(model.deciding(model.policy(good, share=share, **costs), X))

    def decide(self, X: Data) -> NDArray[Any]:
        """Whether to "accept", "review" or "reject" each option, by the rule that is set.

        Parameters
        ----------
        X : DataFrame or array, (rows, criteria)

        Returns
        -------
        array, (rows,)
            None for a row without a score.

        Examples
        --------
        >>> from capacitas import ChoquetRanker
        >>> ranker = ChoquetRanker.classic(C=10).fit([[i] for i in range(40)], [0] * 20 + [1] * 20)
        >>> ranker.set_rule(wrong_accept=5).decide([[3], [36]]).tolist()
        ['reject', 'accept']
        """
        if (decision := fitted_model(self).decision) is None:
            raise InputError("This model has no rule for decisions. Call set_rule first.")
        return decision.words(self.decision_function(X))

    def set_corrections(self, corrections: Mapping[str, Mapping[Any, Any]]) -> Self:
        """Have some values count as others in all that the fitted model scores, as a cure does.

        Parameters
        ----------
        corrections : mapping from criterion to a mapping from old value to new
            None is a gap: ``{"price": {99999: None}, "service": {"hihg": "high"}}``.

        Returns
        -------
        self
        """
        made = corrections_of(corrections, fitted_model(self).inputs)
        return self._adopt(fitted_model(self).model_copy(update={"corrections": made}))

    def pairs(self, level: float = 0.95) -> pd.DataFrame:
        """What the data shows of each pair's interaction, whether or not the model uses it.

        Parameters
        ----------
        level : float
            Of each interval, and of the chance that no pair is wrongly called clear.

        Returns
        -------
        DataFrame, (pairs, 6)
            The criteria ``first`` and ``second``; the ``estimate``, which is the capacity's own
            where that has one; its ``lower`` and ``upper`` end; and the ``verdict``: "clear", or
            "small" if it lies within 0.05 of 0, or else "cannot tell".
        """
        if (table := fitted_model(self).pair_table(level)) is None:
            raise InputError(
                "This model holds no intervals: it is from an earlier release, or has several "
                "hundred criteria. Fit it again, with fewer if so."
            )
        return table.drop(columns=["own", "needed"])

    def reasons(self, X: Data, *, sets: Data = None, by: By = "criterion") -> pd.DataFrame:
        """How much each criterion raises or lowers each row's score, against a typical option.

        These are Shapley values against the training rows, each criterion being drawn by itself.

        Parameters
        ----------
        X : DataFrame or array, (rows, criteria)
        sets : as in `fit`
            With them, a row is set against the mean of its own set.
        by : "criterion" or "theme"
            A theme has the sum of its criteria's. A criterion in no theme stands by itself.

        Returns
        -------
        DataFrame, (rows, criteria)
            A row sums to its score less ``typical_score_``.

        Examples
        --------
        >>> from capacitas import ChoquetRanker
        >>> ranker = ChoquetRanker.classic(k=1, C=10).fit([[0], [1], [4], [5]], [1, 1, 2, 2])
        >>> ranker.typical_score_, ranker.reasons([[1]]).round(2).to_dict("list")
        (0.5, {'x1': [-0.3]})
        """
        model = fitted_model(self)
        return reasons(model, X, sets) @ model.membership(by)

    def importance(self, X: Data, *, sets: Data = None, by: By = "criterion") -> pd.Series:
        """How much each criterion moves the scores of these rows: its share of their `reasons`.

        The capacity's Shapley value weighs a criterion's whole range instead, however few rows
        lie near its ends.

        Parameters
        ----------
        X : DataFrame or array, (rows, criteria)
        sets, by : as in `reasons`

        Returns
        -------
        Series, (criteria,)
            It sums to 1.
        """
        members = fitted_model(self).membership(by)
        return (importance(self.reasons(X, sets=sets)) @ members).rename("importance")

    @property
    def typical_score_(self) -> float:
        """The mean score of options whose criteria are each drawn from the training rows."""
        return background_of(fitted_model(self)).mean

    def explain(self, X: Data) -> pd.DataFrame:
        """Each row's whole score, split among the criteria. For what sets it apart, see `reasons`.

        Parameters
        ----------
        X : DataFrame or array, (rows, criteria)

        Returns
        -------
        DataFrame, (rows, criteria)
        """
        return fitted_model(self).capacity.contributions(self.utilities(X))

    def score(self, X: Data, y: Data, sample_weight: Data = None, *, sets: Data = None) -> float:
        """The C-index on the rows that have a score and a grade.

        Parameters
        ----------
        X : DataFrame or array, (rows, criteria)
        y : array, (rows,)
            As for `fit`: it is cut into the same ``bins``, and turned as ``best_grade`` says.
        sample_weight : array, (rows,), or None
        sets : as in `fit`
            Only pairs within a set count. A model of choices needs them.

        Returns
        -------
        float
        """
        model = fitted_model(self)
        with collect_warnings():  # Held-out rows beyond the training range are to be expected.
            if sets is not None:
                rows = model.columns_of(X)
                data = read_dataset(model.params, rows, y, sample_weight=sample_weight, sets=sets)
                return data.concordance(model.scores(data.options))
            scores = self.decision_function(X)
        model.outcome.given_sets(None, pd.DataFrame())  # A model of choices refuses to go without.
        y, weights = one_a_row(y, len(scores), "grade"), None
        merit = as_ordinal(y)[0] if model.grades is None else model.grades.merit(y)
        if not (known := ~np.isnan(scores + merit)).all():
            lacking = counted(int((~known).sum()), "row")
            warn(f"The C-index leaves out {lacking} with missing values.", "rows_left_out")
        c_index(merit[known], scores[known])  # Which checks them.
        if sample_weight is not None:
            weights = read_weights(sample_weight, as_frame(X).index)[known]
        return concordance(dense_grades(merit[known]), scores[known], weights=weights)

    def save(self, path: PathLike) -> None:
        """Write the model as JSON, for `load_model`, the app and the command line.

        Parameters
        ----------
        path : str or Path
        """
        write_file(path, model_file("choquet_ranker", fitted_model(self)))

    def to_sql(
        self, table: str, *, dialect: str = "sqlite", keep: Sequence[str] | None = None
    ) -> str:
        """One SELECT that gives each row's ``score``, and any grade, chances and decision.

        Parameters
        ----------
        table : str
            The table or view with the criteria's columns, perhaps as ``schema.table``.
        dialect : str
            "sqlite", "duckdb", "postgres", or another that SQLGlot writes.
        keep : list of str, or None
            Its columns to put before the results; by default the rows' names, or else the criteria.

        Returns
        -------
        str
        """
        return sql_query(fitted_model(self), table, dialect, keep)

    def _fit(
        self, given: Guessed, progress: Progress | bool
    ) -> tuple[ChoquetModel, Personal | None]:
        warn_again(given.findings())
        if self.best_grade is None and given.y is not None:
            warn_again(best_end_doubts(given.y))
        check_names(given.params, list(given.criteria.columns), list(given.frame.columns))
        model, personal = given.fit(with_bar(progress))
        warn_of_suggestions(given.params, model)
        return model, personal

    def _adopt(self, model: ChoquetModel) -> Self:
        self._model, training, edges = model, model.training, model.grades and model.grades.edges
        record_columns(self, model.given_columns or model.inputs, named=model.named)
        self.capacity_, self.directions_ = model.capacity, model.directions
        self.classes_, self.bin_edges_ = model.classes, np.array(edges) if edges else None
        self.k_, self.C_, self.gamma_ = training.k, training.C, training.gamma
        self.scaling_ = training.scaling
        self.objective_, self.gap_ = training.objective, training.gap
        self.n_iter_ = max(1, len(training.objectives))
        return self

    def _display(self) -> tuple[str, list[pd.DataFrame]] | None:
        if not hasattr(self, "capacity_"):
            return None
        model, training = self._model, self._model.training
        importance, *pairs = overview(model.capacity)
        importance.insert(0, "direction", pd.Series(model.directions))
        rows = counted(training.rows, "row")
        source = "with a given capacity" if model.is_given else f"fitted on {rows}"
        source += f" of {quoted(model.outcome.column)}" if model.outcome.column else ""
        line = f"ChoquetRanker {source}: k = {training.k}, scaling {training.scaling!r}."
        return line, [importance, *pairs]

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.target_tags.required = True
        tags.input_tags.allow_nan = True
        return tags


def fitted_model(ranker: ChoquetRanker) -> ChoquetModel:
    """The last fit's model. A later fit replaces it, and never changes it."""
    check_is_fitted(ranker)
    return ranker._model  # noqa: SLF001


def personal_of(ranker: ChoquetRanker) -> Personal | None:
    """The tastes of the people whom its last fit has seen, if they differ."""
    known: KnownPeople | None = getattr(ranker, "_people", None)
    return known.personal if known else None


def link_of(ranker: ChoquetRanker) -> OrdinalLink:
    """That of a ranker that was fitted on grades."""
    link = fitted_model(ranker).link
    assert link is not None
    return link


def ranker_holding(model: ChoquetModel) -> ChoquetRanker:
    """A ranker that is as if it had fitted this model."""
    return ChoquetRanker(**model.params.open_arguments())._adopt(model)  # noqa: SLF001


def params_of(ranker: ChoquetRanker, *, graded: bool = True) -> Params:
    """Its settings as they are now, checked, for a fit with or without grades."""
    params = Params.of(**{name: getattr(ranker, name) for name in Params.model_fields})
    return params.for_data(graded=graded)
