"""What the fitted learners add: drivers, held-out accuracy, and when to abstain."""

from collections.abc import Mapping
from functools import partial

import numpy as np
import pandas as pd

from capacitas._util.errors import Finding
from capacitas._util.wording import quoted
from capacitas.label_ranking.learned import model_of
from capacitas.label_ranking.learners.catalogue import BASELINE, LEARNERS
from capacitas.study import capacity_sections
from capacitas.study.figures.marks import named_bars
from capacitas.study.labels import figures, findings
from capacitas.study.labels.drivers import Drivers, accuracy_caveat
from capacitas.study.labels.held_out import LabelAccuracy
from capacitas.study.labels.sections.worked import Worked
from capacitas.study.options.figures.shapes import shape_plot
from capacitas.study.rejection import USUAL_REJECTED, review_advice, review_section
from capacitas.study.section import Section

#: How sure a pair of labels must be to be kept.
USUAL_THRESHOLD = 0.8
_MOST_SHAPES = 24
_BASELINE = LEARNERS[BASELINE].title


def drivers(results: Worked, *, label: str | None = None, in_full: bool = False) -> Section | None:
    """One ``label``'s, or each label's from the best on, with the effects that are not straight."""
    if not results.drivers:
        return None
    labels = results.answers().table.index if label is None else [label]
    chosen = [results.drivers[name] for name in labels if name in results.drivers]
    shapes = [shape for one in chosen for shape in one.shapes][: None if label else _MOST_SHAPES]
    caveats = [caveat for one in chosen if one.clear or label for caveat in one.caveats]
    return Section(
        "drivers",
        "What drives each label",
        base=results.model_base,
        note="By a Choquet Plackett-Luce model, with the other columns held equal. These are "
        "links, and need not be causes.",
        table=pd.concat(one.table for one in chosen) if in_full else None,
        style=".2f",
        more=[one.finding for one in chosen],
        cautions=[*caveats, *filter(None, [accuracy_caveat(results.comparison)])],
        parts=[
            Section(
                f"shape_{i}",
                view.name,
                finding,
                table=view.points.set_index("value"),
                draw=partial(shape_plot, view),
                is_small=True,
            )
            for i, (view, finding) in enumerate(shapes)
        ],
    )


def effects(one: Drivers) -> list[Section]:
    """A closer look at one label: its capacity and its categories, the weightier first."""
    capacity, by_category = one.capacity, one.model.category_effects_.T[one.label]
    ordered = []
    if capacity is not None:
        ordered.append(capacity_sections.importance(capacity))
        ordered.append(capacity_sections.interactions(capacity, doubted=one.doubted))
    if by_category.empty:
        return ordered
    share = (
        f"The features that have an order make up {one.ordered_share:.0%} of the effect. The "
        "figures of what matters and what goes together show only their part."
    )
    categories = Section(
        "category_effects",
        "Categories",
        f"In the model, {quoted(by_category.idxmax())} lifts it most, and "
        f"{quoted(by_category.idxmin())} holds it back most.",
        table=by_category.rename_axis("category").to_frame("effect"),
        draw=partial(named_bars, by_category, "Effect on the label's log-odds", "+.2f"),
        more=[share] if ordered else [],
    )
    return [categories, *ordered] if one.ordered_share < 0.5 else [*ordered, categories]


def _by_title(results: Worked, *names: str) -> Mapping[str, LabelAccuracy]:
    """The accuracy of these learners, or of all."""
    return {LEARNERS[name].title: results.comparison[name] for name in names or results.comparison}


def accuracy(results: Worked) -> Section | None:
    """How well the other columns predict an answer, if that was measured."""
    if not results.comparison:
        return None
    rows = {title: (a.taus.mean(), a.taus.std(ddof=1)) for title, a in _by_title(results).items()}
    table = pd.DataFrame.from_dict(rows, orient="index", columns=["tau", "sd"])
    table = table.sort_values("tau", ascending=False, kind="stable").rename_axis("learner")
    return Section(
        "accuracy",
        "How well an answer can be predicted",
        Finding(findings.comparison_finding(results.comparison), "accuracy"),
        results.model_base,
        "τ is 1 if every pair of labels is in the right order, and 0 by chance. The mean and "
        "standard deviation are over the same held-out folds. The best of several looks slightly "
        "better than it is.",
        table,
        partial(figures.comparison_bars, table, _BASELINE),
        ".3f",
    )


def label_sets(results: Worked) -> Section | None:
    """For ticks: each learner's held-out measures of sets."""
    rows = {title: a.sets.mean() for title, a in _by_title(results).items() if a.sets is not None}
    if not rows:
        return None
    table = pd.DataFrame(rows).T.sort_values("ranking loss", kind="stable")
    return Section(
        "label_sets",
        "As sets of labels",
        Finding(findings.sets_finding(results.comparison), "accuracy"),
        note="Ranking loss: the share of pairs in which a label that does not apply is ahead of "
        "one that does. Hamming loss: the share of wrong yes-or-no calls. F1 is micro-averaged.",
        table=table.rename_axis("learner"),
        style=".3f",
    )


def missing_labels(results: Worked) -> Section | None:
    """Which learner holds up best, once that experiment has been run."""
    if results.fit is None or (taus := results.fit.experiment) is None:
        return None
    best = str(taus.iloc[-1].idxmax())
    return Section(
        "missing_labels",
        "When labels are missing",
        f"With {taus.index[-1]}% of the training labels missing, {quoted(best)} does best: τ is "
        f"{taus[best].iloc[-1]:.3f}, against its {taus[best].iloc[0]:.3f} with none missing.",
        table=taus,
        draw=partial(figures.missing_labels_plot, taus, _BASELINE),
        style=".3f",
    )


def rows_to_review(results: Worked, *, rejected: int = USUAL_REJECTED) -> Section | None:
    """τ on the rest, once people review the rows that the learner in use is least sure of."""
    if not results.comparison:
        return None
    told, measured = ("rows_to_review", "Setting rows aside"), results.comparison[results.learner]
    if results.learner == BASELINE:
        return Section(
            *told, "The consensus predicts the same for every row, so none is less sure."
        )
    taus, cutoff = measured.rejection["accuracy"], measured.rejection["cutoff"][rejected]
    finding, size = f"With no review, τ is {taus[0]:.3f}.", len(results.described.preferences)
    if rejected:
        which = f"the {rejected}% of rows with a confidence up to {cutoff:.2f}"
        gain = f"on the rest τ is {taus[rejected]:.3f}, against {taus[0]:.3f} with no review"
        spread = float(measured.taus.std() * np.sqrt(size / max(len(measured.taus) - 1, 1)))
        finding = review_advice(which, gain, taus[0], taus[rejected], rejected, size, spread=spread)
    curves = {t: a.rejection for t, a in _by_title(results, results.learner, BASELINE).items()}
    axes = "Least sure rows reviewed", "Kendall's τ on the rest"
    return review_section(*told, finding, curves, rejected, axes, ".2f")


def open_pairs(results: Worked, *, threshold: float = USUAL_THRESHOLD) -> Section | None:
    """The completeness–correctness curve, read at one threshold."""
    if not results.comparison:
        return None
    curves = {t: a.partial_orders for t, a in _by_title(results, results.learner, BASELINE).items()}
    table = results.comparison[results.learner].partial_orders
    completeness, correctness = (table[name][threshold] for name in table.columns)
    finding = f"The model is never more than {threshold:.0%} sure of a pair."
    if completeness:
        finding = (
            f"At {threshold:.0%} the model orders {completeness:.0%} of pairs, and has "
            f"{(1 + correctness) / 2:.1%} of those right (correctness {correctness:.3f})."
        )
    return Section(
        "open_pairs",
        "Leaving pairs open",
        finding,
        table=table,
        draw=partial(figures.completeness_plot, curves, threshold),
        style=".3f",
        is_small=True,
    )


def model(results: Worked) -> Section | None:
    """What the learner in use is, and whether its file gives respondents away."""
    if (fit := results.fit) is None:
        return None
    ranker = fit.models[results.learner]
    privacy = Finding(findings.privacy_note(ranker), "holds_data")
    return Section(
        "model",
        "The model in use",
        f"{findings.model_summary(ranker)}.",
        note="" if fit.settings is None else f"Seed {fit.settings.seed}.",
        cautions=[privacy] if model_of(ranker).training_data else [],
    )
