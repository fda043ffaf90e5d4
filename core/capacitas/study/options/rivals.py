"""What a Choquet ranker is compared with: RankSVM, and monotone gradient boosting."""

from math import comb

import numpy as np
from scipy.special import factorial
from threadpoolctl import threadpool_limits

from capacitas._util.arrays import Floats
from capacitas._util.progress import Progress
from capacitas.choquet.data.dataset import Evidence
from capacitas.choquet.fitting.selection import best_step, try_values
from capacitas.choquet.settings.solvers import CUTTING_PLANE
from capacitas.choquet.solvers.cutting_plane import CuttingPlane
from capacitas.choquet.solvers.protocol import Solve

_MAX_ITER, _TOL = 2_000, 1e-3


def polynomial_size(n: int, degree: int) -> int:
    """The number of features that the kernel of this degree implies."""
    return comb(n + degree, degree) - 1


def polynomial_features(rows: Floats, degree: int) -> Floats:
    """(features, rows) whose inner products are (x · x′ + 1)^degree − 1: the paper's eq. (17)."""
    from sklearn.preprocessing import PolynomialFeatures

    expansion = PolynomialFeatures(degree, include_bias=False).fit(rows)
    powers = np.column_stack([expansion.powers_, degree - expansion.powers_.sum(axis=1)])
    weights = np.sqrt(factorial(degree) / factorial(powers).prod(axis=1))
    return np.ascontiguousarray((expansion.transform(rows) * weights).T)


def rank_svm_scores(
    known: Evidence, new: Floats, degree: int, seed: int, progress: Progress
) -> Floats:
    """Scores of ``new`` rows by RankSVM: cutting planes with w free. Folds choose C."""
    values = CUTTING_PLANE.grid

    def solver(part: Evidence) -> Solve:
        oracle = part.oracle(polynomial_features(part.options, degree))
        return CuttingPlane(oracle, None, _MAX_ITER).solve

    walks = [
        try_values(solver(train), values, polynomial_features(test.options, degree), test, progress)
        for train, test in map(known.split, known.folds(seed))
    ]
    C = values[best_step(walks)] if walks else CUTTING_PLANE.usual
    return solver(known)(C, _TOL, progress).w @ polynomial_features(new, degree)


def boosting_scores(known: Evidence, new: Floats, seed: int) -> Floats:
    """Scores of ``new`` rows by gradient boosting that rises with every column."""
    from sklearn.ensemble import HistGradientBoostingRegressor

    booster = HistGradientBoostingRegressor(
        max_iter=300,
        learning_rate=0.05,
        max_leaf_nodes=15,
        min_samples_leaf=5,
        monotonic_cst=[1] * new.shape[1],
        early_stopping=False,
        random_state=seed,
    )
    with threadpool_limits(1, user_api="openmp"):
        return np.asarray(booster.fit(known.options, known.grades, known.weights).predict(new))
