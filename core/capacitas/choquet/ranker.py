"""The scikit-learn estimator."""

from typing import Any, Literal, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from sklearn.base import BaseEstimator
from sklearn.utils.validation import check_is_fitted

from capacitas.base import model_file
from capacitas.base.arrays import Data, Floats
from capacitas.base.errors import InputError, collect_warnings, warn
from capacitas.base.files import PathLike, write_file
from capacitas.base.frames import (
    as_frame,
    as_series,
    group_numbers,
    has_names,
    matching_columns,
    record_columns,
)
from capacitas.base.metrics import c_index
from capacitas.base.pairs import dense_grades
from capacitas.base.parallel import one_blas_thread
from capacitas.base.progress import Progress, silent
from capacitas.base.settings import check_choice, check_count, check_positive, plain, seed_of
from capacitas.base.wording import counted, in_rows, listed
from capacitas.capacity.capacity import Capacity
from capacitas.choquet.criteria import learn_criterion, utilities_of, wanted_directions
from capacitas.choquet.design import GRIDS, Method
from capacitas.choquet.fitting import Wishes, fit_capacity, usable_rows
from capacitas.choquet.grades import learn_grades
from capacitas.choquet.margin_lp import check_gamma
from capacitas.choquet.ordinal_link import fit_link
from capacitas.choquet.record import KIND, MobiusTerm, RankerRecord


class ChoquetRanker(BaseEstimator):  # type: ignore[misc]
    """Ranks options by a Choquet integral learned from graded examples.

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
    solver : "cutting_plane" or "lp"
        The paper's Algorithm 1, or its linear programme (10)–(15).
    gamma : float or "auto"
        The linear programme's weight of slack, at least 1.
    random_state : int, generator or None
        Seeds the folds.
    n_jobs : int or None
        Workers for cross-validation, as in joblib.

    Attributes
    ----------
    capacity_ : Capacity
    classes_ : the grades, from worst to best
    directions_ : dict from criterion to "benefit" or "cost"
    bin_edges_ : the edges of the classes, if ``bins`` is given; else None
    k_, scaling_, C_, gamma_ : the values used; None for the other solver's
    objective_ : ½‖w‖² + C · mean hinge before w is normalised; for the LP, eq. (10)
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
        self.random_state = random_state
        self.n_jobs = n_jobs

    def fit(self, X: Data, y: Data, *, groups: Data = None, progress: Progress = silent) -> Self:
        """Learn from options X, (rows, criteria), and their grades y, (rows,).

        Text in X or y must be an ordered categorical or on a known scale. Rows with the same value
        in ``groups`` stay on one side of every fold. ``progress`` is called with the share done and
        a description. A fit that fails leaves the estimator as it was.
        """
        self._check_settings()
        if y is None:
            raise InputError("ChoquetRanker requires y to be passed, but the target y is None.")
        frame, target = as_frame(X), as_series(y)
        usable = usable_rows(frame, target, self.missing)
        if not usable.all():
            frame, target = frame[usable], target[usable]
        scale = learn_grades(target, bins=self.bins, binning=self.binning, best=self.best_grade)
        merit = scale.merit(target)
        directions = wanted_directions(self.directions, list(frame.columns))
        criteria = [
            learn_criterion(column, merit, direction=to, scaling=self.scaling, missing=self.missing)
            for (_, column), to in zip(frame.items(), directions, strict=True)
        ]
        utilities, grades = utilities_of(criteria, frame, scaling=self.scaling), dense_grades(merit)
        group = None if groups is None else group_numbers(groups, len(usable))[usable]
        with one_blas_thread():
            criteria, capacity, training = fit_capacity(
                criteria, utilities, grades, group, self._wishes(), progress
            )
            if training.scaling in ("quantile", "learned"):
                utilities = utilities_of(criteria, frame, scaling=self.scaling)
            link = fit_link(capacity.integral(utilities), grades)
        return self._adopt(
            RankerRecord(
                settings=plain(self.get_params())
                | {"directions": self._plain_directions(frame, directions)},
                named=has_names(X),
                criteria=criteria,
                mobius=[
                    MobiusTerm(criteria=list(s), value=m) for s, m in capacity.mobius().items()
                ],
                grades=scale,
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

    def predict(self, X: Data) -> NDArray[Any]:
        """The likeliest grade of each row; the median one if there are more than 20 grades."""
        return self._grades_at(self.decision_function(X))

    def predict_proba(self, X: Data) -> Floats:
        """The probability of each grade in ``classes_``, (rows, grades)."""
        scores = self.decision_function(X)
        probabilities = self._record.link.probabilities(scores)
        probabilities[np.isnan(scores)] = np.nan
        return probabilities

    def explain(self, X: Data) -> pd.DataFrame:
        """Each criterion's contribution, (rows, criteria). A row sums to its score."""
        utilities = self.utilities(X)
        return self.capacity_.contributions(utilities)

    def score(self, X: Data, y: Data) -> float:
        """The C-index on the rows that have a score and a grade."""
        with collect_warnings():  # Held-out rows beyond the training range are to be expected.
            scores = self.decision_function(X)
        merit = self._record.grades.merit(as_series(y))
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
        ranker: Self = cls().set_params(**record.settings)
        ranker._check_settings()
        return ranker._adopt(record.model_copy(update={"settings": ranker.get_params()}))

    def _adopt(self, record: RankerRecord) -> Self:
        """Become the fitted model that a record describes."""
        names = [criterion.name for criterion in record.criteria]
        mobius = {tuple(term.criteria): term.value for term in record.mobius}
        self.capacity_ = Capacity.from_mobius(mobius, names)
        self._record = record
        record_columns(self, names, named=record.named)
        self.directions_ = {criterion.name: criterion.direction for criterion in record.criteria}
        self.classes_ = record.grades.class_array
        self.bin_edges_ = None if record.grades.edges is None else np.array(record.grades.edges)
        training = record.training
        self.k_, self.C_, self.gamma_ = training.k, training.C, training.gamma
        self.scaling_ = training.scaling
        self.objective_, self.gap_ = training.objective, training.gap
        self.n_iter_ = max(1, len(training.objectives))
        return self

    def _grades_at(self, scores: Floats) -> NDArray[Any]:
        grades = self.classes_[self._record.link.grades(np.nan_to_num(scores))]
        if (missing := np.isnan(scores)).any():
            grades = grades.astype(float if grades.dtype.kind in "iuf" else object)
            grades[missing] = np.nan
        return grades

    def _plain_directions(self, frame: pd.DataFrame, directions: list[str]) -> Any:
        if self.directions is None or isinstance(self.directions, str):
            return self.directions
        return dict(zip(frame.columns, map(str, directions), strict=True))

    def _wishes(self) -> Wishes:
        value = self.gamma if self.solver == "lp" else self.C
        return Wishes(
            Method(self.solver, self.max_iter, self.max_interactions),
            self.scaling,
            k=None if self.k == "auto" else int(self.k),
            value=None if value == "auto" else float(value),
            tol=self.tol,
            seed=seed_of(self.random_state),
            n_jobs=self.n_jobs,
        )

    def _check_settings(self) -> None:
        check_count("k", self.k, 1, also=["auto"])
        check_count("max_interactions", self.max_interactions, 0, also=[None])
        check_positive("C", self.C, 1e13, also=["auto"])
        check_choice("scaling", self.scaling, ("minmax", "quantile", "learned", "none", "auto"))
        check_choice("missing", self.missing, ("drop", "median", "worst"))
        check_count("bins", self.bins, 2, also=[None])
        check_choice("binning", self.binning, ("width", "count"))
        check_choice("best_grade", self.best_grade, ("highest", "lowest"))
        check_positive("tol", self.tol, 1)
        check_count("max_iter", self.max_iter, 1)
        check_choice("solver", self.solver, GRIDS)
        if isinstance(self.gamma, int | float | np.number):
            check_gamma(float(self.gamma))
        check_positive("gamma", self.gamma, also=["auto"])

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.target_tags.required = True
        tags.input_tags.allow_nan = True
        return tags
