"""The scikit-learn estimator."""

from collections.abc import Sequence
from typing import Any, Literal, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from sklearn.base import BaseEstimator
from sklearn.utils.metaestimators import available_if
from sklearn.utils.validation import check_is_fitted

from capacitas._util import model_file
from capacitas._util.arrays import Data, Floats
from capacitas._util.errors import InputError, collect_warnings, warn
from capacitas._util.files import PathLike, write_file
from capacitas._util.parallel import one_blas_thread
from capacitas._util.progress import Progress, silent
from capacitas._util.wording import counted, in_rows, listed
from capacitas.capacity.capacity import Capacity
from capacitas.choquet.curves import fit_curves
from capacitas.choquet.evidence import NO_STATEMENTS, Statements
from capacitas.choquet.examples import Examples, read_examples, read_statements
from capacitas.choquet.fitting import Training, fit_capacity
from capacitas.choquet.metrics import c_index
from capacitas.choquet.ordinal_link import OrdinalLink, fit_link
from capacitas.choquet.record import (
    KIND,
    RankerRecord,
    capacity_from,
    plain_settings,
    settings_from,
    terms_of,
)
from capacitas.choquet.scales import Criterion, utilities_of, wanted_directions
from capacitas.choquet.settings import check_settings, plan
from capacitas.values.frames import (
    as_frame,
    as_ordinal,
    as_series,
    has_names,
    matching_columns,
    record_columns,
)
from capacitas.values.names import find_column


def _has_grades(ranker: "ChoquetRanker") -> bool:
    if hasattr(ranker, "_record") and ranker._record.link is None:
        raise AttributeError("This model has seen no grades, so use decision_function for scores.")
    return True


class ChoquetRanker(BaseEstimator):  # type: ignore[misc]
    """Ranks options by a Choquet integral learned from grades or from stated preferences.

    The method is that of Fallah Tehrani, Cheng and Hüllermeier (2012).

    Parameters
    ----------
    k : int or "auto"
        The most criteria that may interact at once; 1 gives the weighted mean. "auto"
        cross-validates, and prefers the smaller k when the difference is within noise.
    C : float or "auto"
        The weight of the hinge loss, averaged over pairs. "auto" cross-validates.
    directions : None, "auto", mapping or sequence
        "benefit", "cost" or "auto" for each criterion; those not mentioned are benefits. "auto"
        suggests the direction, and any unknown order of text levels, from the grades.
    scaling : "minmax", "quantile", "learned", "none" or "auto"
        "learned" fits a monotone curve for each criterion, and "auto" cross-validates the first
        three. With "none", values must lie in [0, 1] already, and a cost becomes 1 − x.
    max_interactions : int or None
        The most sets of criteria that may interact; the strongest are kept.
    missing : "drop", "median" or "worst"
        With "drop", a row with a missing criterion is left out of fitting and scored as NaN.
    bins : int or None
        The number of classes to cut a numeric target into. They are numbered from 1.
    binning : "width" or "count"
        Whether those classes are equally wide or hold equally many rows.
    best_grade : "highest" or "lowest"
        "lowest" is for a target in which 1 is best.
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
    classes_ : the grades, from worst to best; none after a fit without grades
    directions_ : dict from criterion to "benefit" or "cost"
    bin_edges_ : the edges of the classes, if ``bins`` is given; else None
    k_, scaling_, C_, gamma_ : the values used; None for other solvers'
    objective_ : ½‖w‖² + C · mean hinge before w is normalised; or another solver's optimum
    gap_ : the certified relative distance of ``objective_`` from the optimum
    n_iter_ : the solver's iterations
    """

    def __init__(
        self,
        *,
        k: int | Literal["auto"] = 2,
        C: float | Literal["auto"] = "auto",
        directions: Data = None,
        scaling: str = "minmax",
        max_interactions: int | None = None,
        missing: str = "drop",
        bins: int | None = None,
        binning: str = "width",
        best_grade: Literal["highest", "lowest"] = "highest",
        tol: float = 1e-3,
        max_iter: int = 2000,
        solver: str = "cutting_plane",
        gamma: float | Literal["auto"] = "auto",
        knowledge: Sequence[str] | None = None,
        margin: float = 0.01,
        reference: Capacity | None = None,
        random_state: Any = 0,
        n_jobs: int | None = None,
    ) -> None:
        self.k = k
        self.C = C
        self.directions = directions
        self.scaling = scaling
        self.max_interactions = max_interactions
        self.missing = missing
        self.bins = bins
        self.binning = binning
        self.best_grade = best_grade
        self.tol = tol
        self.max_iter = max_iter
        self.solver = solver
        self.gamma = gamma
        self.knowledge = knowledge
        self.margin = margin
        self.reference = reference
        self.random_state = random_state
        self.n_jobs = n_jobs

    def fit(self, X: Data, y: Data, *, groups: Data = None, progress: Progress = silent) -> Self:
        """Learn from options X, (rows, criteria), and their grades y, (rows,).

        Text in X or y must be an ordered categorical or on a known scale. Rows with the same value
        in ``groups`` stay on one side of every fold. ``progress`` is called with the share done and
        a description. A fit that fails leaves the estimator as it was.
        """
        if y is None:
            raise InputError(
                "ChoquetRanker requires y to be passed, but the target y is None. Without grades, "
                "use fit_preferences."
            )
        return self._fit(X, y, groups, NO_STATEMENTS, progress)

    def fit_preferences(
        self,
        X: Data,
        preferences: Data,
        *,
        indifferences: Data = None,
        y: Data = None,
        groups: Data = None,
        progress: Progress = silent,
    ) -> Self:
        """Learn from statements about the rows of X, and from any grades y; some may be missing.

        An item of ``preferences`` is (better, worse) row positions, or a longer ranking. An item of
        ``indifferences`` lists rows that are equally good. Without grades there is no `predict`.
        """
        statements = read_statements(preferences, indifferences, len(as_frame(X)))
        return self._fit(X, y, groups, statements, progress)

    def use_capacity(self, capacity: Capacity, X: Data) -> Self:
        """Score by a given capacity. Only the criteria's scales are learned, from the options X."""
        check_settings(self)
        if self.scaling in ("learned", "auto"):
            raise InputError(
                f"{self.scaling.capitalize()} scaling needs grades. With a given capacity, use "
                "min–max scaling, quantiles, or none."
            )
        capacity._check()
        frame = matching_columns(X, capacity.criteria, by_name=has_names(X), owner="the capacity")
        settings = self.get_params()
        if has_names(X):  # The directions may speak of columns that the capacity leaves out.
            columns = list(as_frame(X).columns)
            ways = wanted_directions(self.directions, columns)
            settings["directions"] = [
                ways[find_column(name, columns)] for name in capacity.criteria
            ]
        examples = read_examples(settings, frame, None, None, NO_STATEMENTS)
        if constant := [criterion.name for criterion in examples.criteria if not criterion.varies]:
            raise InputError(
                f"{listed(constant)} is the same in every row, so it has no scale from worst to "
                "best. Add rows in which it differs, or give values from 0 to 1 without scaling."
            )
        curves = fit_curves(self.scaling, examples.evidence, 1, silent)
        criteria = [c.bent(curve) for c, curve in zip(examples.criteria, curves, strict=True)]
        training = Training.of_given(len(examples.frame), self.scaling, capacity.k)
        return self._become(examples, criteria, capacity, training, named=True)

    def _fit(
        self, X: Data, y: Data, groups: Data, statements: Statements, progress: Progress
    ) -> Self:
        check_settings(self)
        examples = read_examples(self.get_params(), X, y, groups, statements)
        with one_blas_thread():
            found = fit_capacity(examples, *plan(self, examples.criteria), progress)
            return self._become(examples, *found, named=has_names(X))

    def _become(
        self,
        examples: Examples,
        criteria: list[Criterion],
        capacity: Capacity,
        training: Training,
        *,
        named: bool,
    ) -> Self:
        evidence, link, settings = examples.evidence, None, plain_settings(self.get_params())
        if examples.scale is not None:
            utilities = evidence.utilities
            if training.scaling in ("quantile", "learned"):
                utilities = utilities_of(criteria, examples.frame, scaling=self.scaling)
            link = fit_link(capacity.integral(utilities)[evidence.graded], evidence.grades)
        if not isinstance(self.directions, str | None):
            wanted = (
                None if training.is_given else wanted_directions(self.directions, capacity.criteria)
            )
            directions = map(str, wanted or [criterion.direction for criterion in criteria])
            said = self.directions if hasattr(self.directions, "items") else capacity.criteria
            settings["directions"] = {
                name: way
                for name, way in zip(capacity.criteria, directions, strict=True)
                if way != "benefit" or name in said
            }
        return self._adopt(
            RankerRecord(
                settings=settings,
                named=named,
                criteria=criteria,
                mobius=terms_of(capacity),
                grades=examples.scale,
                link=link,
                training=training,
            )
        )

    def utilities(self, X: Data) -> pd.DataFrame:
        """X as the capacity sees it: each criterion in [0, 1], more being better."""
        check_is_fitted(self)
        record, names = self._record, self.capacity_.criteria
        frame = matching_columns(X, names, by_name=record.named, owner=type(self).__name__)
        values = utilities_of(record.criteria, frame, scaling=record.settings["scaling"])
        utilities = pd.DataFrame(values, index=frame.index, columns=list(names), copy=False)
        if (gaps := utilities.isna()).any(axis=None):
            rows = frame.index[gaps.any(axis=1)]
            warn(
                f"No score for {counted(len(rows), 'row')} with missing values in "
                f"{listed(frame.columns[gaps.any()])} ({in_rows(rows)}). Fill in the cells, "
                "or fit with missing values taken as the median or the worst."
            )
        elif (filled := frame.isna().any(axis=1)).any() and record.settings["missing"] != "drop":
            warn(
                f"Took the {record.settings['missing']} value of the training rows for missing "
                f"cells in {in_rows(frame.index[filled])}."
            )
        return utilities

    def decision_function(self, X: Data) -> Floats:
        """The score of each row, (rows,): its Choquet integral, in [0, 1]."""
        utilities = self.utilities(X)
        return np.clip(self.capacity_.integral(utilities), 0, 1)

    @available_if(_has_grades)  # type: ignore[untyped-decorator]
    def predict(self, X: Data) -> NDArray[Any]:
        """The likeliest grade of each row; the median one if there are more than 20 grades."""
        return self._grades_at(self.decision_function(X))

    @available_if(_has_grades)  # type: ignore[untyped-decorator]
    def predict_proba(self, X: Data) -> Floats:
        """The probability of each grade in ``classes_``, (rows, grades)."""
        scores = self.decision_function(X)
        probabilities = self._link.probabilities(scores)
        probabilities[np.isnan(scores)] = np.nan
        return probabilities

    def explain(self, X: Data) -> pd.DataFrame:
        """Each criterion's contribution, (rows, criteria). A row sums to its score."""
        utilities = self.utilities(X)
        return self.capacity_.contributions(utilities)

    def score(self, X: Data, y: Data) -> float:
        """The C-index on the rows that have a score and a grade.

        Give y as to `fit`: it is cut into the same ``bins``, and turned as ``best_grade`` says.
        """
        with collect_warnings():  # Held-out rows beyond the training range are to be expected.
            scores = self.decision_function(X)
        scale = self._record.grades
        merit = as_ordinal(y)[0] if scale is None else scale.merit(as_series(y))
        if len(merit) == len(scores) and (lacking := np.isnan(scores + merit)).any():
            warn(
                f"The C-index leaves out {counted(int(lacking.sum()), 'row')} with missing values."
            )
            merit, scores = merit[~lacking], scores[~lacking]
        return c_index(merit, scores)

    def save(self, path: PathLike) -> None:
        """Write the model as JSON, for `load_model`, the app and the command line."""
        write_file(path, self._to_bytes())

    def _to_bytes(self) -> bytes:
        check_is_fitted(self)
        return model_file.wrap(KIND, self._record)

    @classmethod
    def _from_plain(cls, data: Any) -> Self:
        record = RankerRecord.model_validate(data)
        ranker: Self = cls().set_params(**settings_from(record.settings))
        check_settings(ranker)
        settings = plain_settings(ranker.get_params())
        return ranker._adopt(record.model_copy(update={"settings": settings}))

    def _adopt(self, record: RankerRecord) -> Self:
        """Become the fitted model that a record describes."""
        names = [criterion.name for criterion in record.criteria]
        self.capacity_ = capacity_from(record.mobius, names)
        self._record = record
        record_columns(self, names, named=record.named)
        self.directions_ = {criterion.name: criterion.direction for criterion in record.criteria}
        scale = record.grades
        self.classes_ = np.array([]) if scale is None else scale.class_array
        self.bin_edges_ = None if scale is None or scale.edges is None else np.array(scale.edges)
        training = record.training
        self.k_, self.C_, self.gamma_ = training.k, training.C, training.gamma
        self.scaling_ = training.scaling
        self.objective_, self.gap_ = training.objective, training.gap
        self.n_iter_ = max(1, len(training.objectives))
        return self

    @property
    def _link(self) -> OrdinalLink:
        assert self._record.link is not None
        return self._record.link

    def _grades_at(self, scores: Floats) -> NDArray[Any]:
        grades = self.classes_[self._link.grades(np.nan_to_num(scores))]
        if (missing := np.isnan(scores)).any():
            grades = grades.astype(float if grades.dtype.kind in "iuf" else object)
            grades[missing] = np.nan
        return grades

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.target_tags.required = True
        tags.input_tags.allow_nan = True
        return tags
