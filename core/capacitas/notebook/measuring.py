"""`audit`, `evaluate` and `compare`."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from typing import Any

import pandas as pd

from capacitas._util.arrays import Data
from capacitas._util.display import Shown
from capacitas._util.errors import Finding, InputError, warn_again
from capacitas._util.progress import Progress, with_bar
from capacitas.label_ranking.learners.catalogue import LEARNERS, name_of
from capacitas.study.checks.results import CheckResults
from capacitas.study.given.results import check_of, is_later, label_accuracy, option_accuracy
from capacitas.study.given.tables import Given
from capacitas.study.labels import findings as label_findings
from capacitas.study.labels.study import LabelSettings
from capacitas.study.options import comparison, held_out
from capacitas.study.options.accuracy import disputed_finding, knowledge_finding
from capacitas.study.options.comparison_tables import verdict
from capacitas.study.options.measures import measure_of


@dataclass(frozen=True, eq=False, repr=False)
class Evaluation(Shown):
    """Held-out accuracy, as `evaluate` and `compare` return it.

    ``finding`` says it in words. ``splits`` has a row a fold or split, and a column a model: its
    C-index, or for labels Kendall's τ. ``table`` has a row a model: its ``mean`` and ``sd``, and
    any other measures. ``rejection`` has each model's accuracy on the rest, by the per cent of
    least sure cases set aside; a comparison of methods for options has none.
    """

    finding: str
    table: pd.DataFrame
    splits: pd.DataFrame
    rejection: pd.DataFrame | None

    def _display(self) -> tuple[str, list[pd.DataFrame]]:
        return self.finding, [self.table]

    __repr__ = Shown.__str__


def audit(
    model: Any,
    X: Data,
    y: Data,
    *,
    sample_weight: Data = None,
    groups: Data = None,
    sets: Data = None,
    time: Data = None,
    people: Data = None,
) -> pd.DataFrame:
    """What a fit would guess, and what deserves a look: leaks, outliers, wrong directions.

    Parameters
    ----------
    model : ChoquetRanker, ChoquetClassifier or a label ranker
        Fitted or not. Its settings say how the data is read.
    X, y, sample_weight, groups, sets, time, people : as in its ``fit``
        For labels, ``groups`` tells who gave each row.

    Returns
    -------
    DataFrame, (findings, 4)
        The ``column`` that each is about, if any; the ``finding`` in words; its ``code``; and any
        ``cure`` that the app offers.
    """
    given = Given(model, X, y, sample_weight, groups, sets, time, people)
    if given.is_of_labels:
        findings = [*given.guesses(), *map(Finding.of, given.labels().warnings)]
    else:
        findings = [*given.guesses(), *given.options().findings(given.guessed.params)]
    return findings_table(findings)


def evaluate(
    model: Any,
    X: Data,
    y: Data,
    *,
    sample_weight: Data = None,
    groups: Data = None,
    sets: Data = None,
    time: Data = None,
    people: Data = None,
    progress: Progress | bool = False,
) -> Evaluation:
    """Held-out accuracy beside a baseline. The whole fit is repeated on up to five folds.

    A unit's rows are held out together, and with a time, later rows are. The baseline is the
    weighted mean for grades, a conditional logit for choices, and the consensus for labels. The
    model's own ``random_state`` and ``n_jobs`` apply.

    A fitted model with rows other than its own is measured as it is, as by `check`.

    Parameters
    ----------
    model, X, y, sample_weight, groups, sets, time, people : as in `audit`
    progress : True for a bar, or as in `ChoquetRanker.fit`

    Returns
    -------
    Evaluation

    Examples
    --------
    >>> from capacitas import ChoquetRanker, evaluate
    >>> X, y = [[i % 7, i % 5] for i in range(35)], [min(i % 7, i % 5) for i in range(35)]
    >>> evaluate(ChoquetRanker.classic(C=1000), X, y).table.index.tolist()
    ['This model', 'Weighted mean']
    """
    given = Given(model, X, y, sample_weight, groups, sets, time, people)
    if is_later(given):
        return _of_later_rows(check_of(given), given.is_of_labels)
    warn_again(given.guesses())
    if given.is_of_labels:
        return _of_labels(given, [], with_bar(progress))
    params = given.guessed.params
    measured = option_accuracy(given, params, with_bar(progress))
    titles = held_out.titled(measured, params.method)
    table = held_out.accuracy_table(measured, params.method)
    curves = {titles[accuracy]: accuracy.curve for accuracy in (measured.model, measured.baseline)}
    first = measure_of(measured.outcome).finding(measured)
    sentences = first, knowledge_finding(measured), disputed_finding(measured)
    splits = {title: accuracy.c_indices for accuracy, title in titles.items()}
    return replace(_result(" ".join(filter(None, sentences)), splits, curves, None), table=table)


def compare(
    model: Any,
    X: Data,
    y: Data,
    *,
    sample_weight: Data = None,
    groups: Data = None,
    sets: Data = None,
    time: Data = None,
    people: Data = None,
    splits: int = 10,
    max_k: int | None = None,
    progress: Progress | bool = False,
) -> Evaluation:
    """The model beside other methods, on the same splits.

    For options these are the paper's half/half splits, with the weighted mean, RankSVM and monotone
    boosting, for choices a conditional logit, and the ranker at each k. For labels they are five
    folds, and the app's learners.

    Parameters
    ----------
    model, X, y, sample_weight, groups, sets, time, people : as in `audit`
    splits, max_k : int
        For grades: the number of splits, and the largest k; by default as large as stays quick.
    progress : as in `evaluate`

    Returns
    -------
    Evaluation
    """
    given = Given(model, X, y, sample_weight, groups, sets, time, people)
    warn_again(given.guesses())
    if given.is_of_labels:
        if (splits, max_k) != (10, None):
            raise InputError("splits and max_k are for grades. Label rankers share five folds.")
        return _of_labels(given, LabelSettings().learners, with_bar(progress))
    params, data = given.guessed.params, given.guessed.data
    n = data.options.shape[1]
    largest = comparison.usual_max_k(n) if max_k is None else max_k
    compared = comparison.compare(params, data, splits, min(largest, n), with_bar(progress))
    by_split = compared.by_method.join(compared.by_k.add_prefix(f"{comparison.CHOQUET}, k = "))
    return _result(verdict(compared), by_split, None, None)


def findings_table(findings: Iterable[Finding]) -> pd.DataFrame:
    """As `audit` gives them."""
    rows = [(one.column, str(one), one.code, one.cure and one.cure.label) for one in findings]
    return pd.DataFrame(rows, columns=["column", "finding", "code", "cure"], dtype="str")


def _of_later_rows(later: CheckResults, is_of_labels: bool) -> Evaluation:
    """One split, with its standard error; beside it what the model's own chances expected."""
    c_index, error, expected = later.checked.judged.accuracy
    means = pd.Series({"This model": c_index, "Expected": expected})
    means, error = (2 * means - 1, 2 * error) if is_of_labels else (means, error)
    result = _result(str(later.findings[0]), means.to_frame().T, None, None)
    return replace(result, table=result.table.assign(sd=[error, 0.0]))


def _of_labels(given: Given, others: Any, progress: Progress) -> Evaluation:
    accuracies, learner = label_accuracy(given, others, progress), name_of(given.ranker)
    titled = {
        LEARNERS[name].title: accuracies[name]
        for name in sorted(accuracies, key=lambda name: name != learner)
    }
    of_sets = {title: a.sets.mean() for title, a in titled.items() if a.sets is not None}
    return _result(
        label_findings.comparison_finding(accuracies),
        {title: a.taus for title, a in titled.items()},
        {title: a.rejection for title, a in titled.items()},
        pd.DataFrame(of_sets).T if of_sets else None,
    )


def _result(
    finding: str,
    by_model: Any,
    curves: Mapping[str, pd.DataFrame] | None,
    more: pd.DataFrame | None,
) -> Evaluation:
    splits = pd.DataFrame(by_model).rename_axis("split")
    table = pd.DataFrame({"mean": splits.mean(), "sd": splits.std()}).rename_axis("model")
    rejection = pd.DataFrame({name: curve["accuracy"] for name, curve in (curves or {}).items()})
    table = table if more is None else table.join(more)
    return Evaluation(finding, table, splits, rejection if curves else None)
