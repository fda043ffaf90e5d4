"""What statements and knowledge settle: a robust analysis, and its sections."""

from dataclasses import dataclass, field
from functools import partial
from typing import Self

import numpy as np
import pandas as pd

from capacitas._util.arrays import Bools
from capacitas._util.errors import InputError, SolverError, collect_warnings, warn
from capacitas._util.progress import silent
from capacitas._util.wording import counted, listed, quoted
from capacitas.capacity.conflicts import possible_ks
from capacitas.choquet.analysis.robust import MOST_OPTIONS, RobustAnalysis, analyse
from capacitas.choquet.data.statements import MOST_NAMED
from capacitas.choquet.fitting.broken import are_broken, broken_in_words, leads_under
from capacitas.choquet.fitting.fit import fit_model
from capacitas.choquet.fitting.sizes import ks_to_try
from capacitas.choquet.fitting.tuning import takes_as_noise
from capacitas.choquet.settings.arguments import FIXED_SCALINGS
from capacitas.choquet.settings.params import Params
from capacitas.study.figures.diagram import hasse_diagram
from capacitas.study.figures.marks import largest_first
from capacitas.study.options.broken import LISTED_IN_FULL
from capacitas.study.options.description import OptionDescription
from capacitas.study.options.figures.robust import acceptability_heatmap, shapley_ranges
from capacitas.study.section import Section

# Importances, and shares of the samples, that are closer than these are not told apart.
_SAME_IMPORTANCE, _SAMPLING_NOISE = 0.01, 0.04
# Beyond this many options, a diagram is a tangle and a heatmap too fine to read.
_MOST_DRAWN = 15
_WITH_GRADES = (
    "Setting aside holds only for the analysis below. A fit also learns from the grades, so it may "
    "break other statements, and names them."
)
_ON_OTHER_SCALES = (
    "Setting aside holds only for the analysis below. A fit has other scales, so it may set aside "
    "other statements, and names them."
)


@dataclass(frozen=True, eq=False)
class Settlement:
    """A robust analysis; or a ``conflict`` in the knowledge, or else the ``refusal`` of one."""

    analysis: RobustAnalysis | None = None
    conflict: str | None = None
    refusal: str | None = None
    warnings: list[str] = field(default_factory=list)

    @classmethod
    def of(cls, description: OptionDescription, settings: Params) -> Self:
        """What the judgements and the knowledge settle. Grades only set any shapes."""
        options, k = description.problem.options, settings.k
        try:
            if knowledge := settings.claims(names := list(options.columns)):
                ks = ks_to_try(1, len(names), k if k == "auto" else min(k, len(names)))
                possible_ks(knowledge, len(names), ks)
        except InputError as fault:
            return cls(conflict=str(fault))
        if not description.outcome.takes_statements:
            return cls(refusal="This analysis is of statements, which choice sets do not take.")
        try:
            with collect_warnings() as warnings:
                stated = description.statements
                params, shapes = description.params(settings), None
                if params.method.learns_shapes and len(options) <= MOST_OPTIONS:
                    with collect_warnings():  # A fit tells of these.
                        data = description.judged(()).dataset(params)
                        shapes = fit_model(params, data.unlinked, silent).scales
                has_merit = description.outcome.has_merit
                is_noise = not has_merit and takes_as_noise(params, stated)
                analysis = analyse(
                    params,
                    options,
                    stated,
                    shapes=shapes,
                    labels=description.labels,
                    given_up=partial(_broken_by_fit, description, params) if is_noise else None,
                )
                if analysis.set_aside and has_merit:
                    warn(_WITH_GRADES, "statements_set_aside")
                elif analysis.set_aside and not is_noise and params.scaling not in FIXED_SCALINGS:
                    warn(_ON_OTHER_SCALES, "statements_set_aside")
                _ = analysis.necessary, analysis.shapley
        except (InputError, SolverError) as fault:
            return cls(refusal=str(fault))
        return cls(analysis, warnings=warnings)


def _broken_by_fit(description: OptionDescription, params: Params) -> Bools:
    """The statements that a fit would break, so that the analysis does without the same ones."""
    options, stated = description.problem.options, description.statements
    try:
        model = fit_model(params, description.dataset(params), silent)
    except InputError as fault:
        warn(str(fault), "no_model")
        return np.zeros(len(stated), dtype=bool)
    broken = are_broken(stated, leads := leads_under(model, options, stated))
    if broken.any():
        which = broken_in_words(stated, leads, options.index)
        rest = f" {LISTED_IN_FULL}" if broken.sum() > MOST_NAMED else ""
        text = f"The analysis below sets aside what the fit breaks, which is {which}.{rest}"
        warn(text, "statements_set_aside")
    return broken


def open_pairs(analysis: RobustAnalysis) -> int:
    """The number of pairs in which either option could be ahead."""
    necessary = analysis.necessary.to_numpy()
    return int(np.triu(~(necessary | necessary.T), 1).sum())


def settled_finding(analysis: RobustAnalysis) -> str:
    """How many pairs are settled, and who is sure to be at the top."""
    necessary, names = analysis.necessary.to_numpy(), analysis.necessary.index
    pairs = len(names) * (len(names) - 1) // 2
    is_unbeaten = ~(necessary & ~necessary.T).any(axis=0)
    unbeaten = listed(names[is_unbeaten], most=4)
    if not necessary[is_unbeaten].all():
        top = f"nothing is sure to beat {unbeaten}"
    elif is_unbeaten.sum() > 1:
        top = f"{unbeaten} are sure to share first place"
    elif analysis.possible.to_numpy()[:, is_unbeaten].sum() > 1:
        top = f"{unbeaten} is sure to be best, though another could tie with it"
    else:
        top = f"{unbeaten} is sure to be best"
    settled = pairs - open_pairs(analysis)
    return f"{settled:,} of {counted(pairs, 'pair is', 'pairs are')} settled; {top}."


def no_question_finding(analysis: RobustAnalysis) -> str:
    """Why there is nothing to ask, when nothing has been skipped."""
    if not (count := open_pairs(analysis)):
        return "No question is left: every pair is settled."
    answered = ", or your answer was set aside" if analysis.set_aside else ""
    return (
        f"No question is worth asking. {counted(count, 'pair is', 'pairs are')} not settled, but "
        f"there all the sampled capacities agree{answered}."
    )


def necessary_order(analysis: RobustAnalysis) -> tuple[Section, str | None]:
    """What is settled, and any Hasse diagram of the best. Options sure to be equal share a box."""
    count, aside = len(analysis.scores), ", less those set aside" if analysis.set_aside else ""
    best = np.sort(np.argsort(-analysis.scores.to_numpy().round(9), kind="stable")[:_MOST_DRAWN])
    necessary = analysis.necessary.to_numpy()[np.ix_(best, best)]
    equal = necessary & necessary.T
    first = np.unique(equal.argmax(axis=1))
    names = [" = ".join(map(str, analysis.scores.index[best][equal[i]])) for i in first]
    order = (necessary & ~equal)[np.ix_(first, first)]
    some = f"the {len(best)} of {count} options with the best mean score"
    if order.any() or len(names) < len(best):  # Loose boxes would look ranked.
        diagram = hasse_diagram(names, order)
        base = f"These are {some}." if count > len(best) else ""
    else:
        among = f" among {some}" if count > len(best) else ""
        diagram, base = None, f"There is no arrow to draw yet{among}."
    about = (
        f"This looks at every capacity with k = {analysis.k} that agrees with your judgements"
        f"{aside}. An arrow means that an option is at least as good as another under all of them "
        "(necessary preference); with no path between two options, either could be ahead (possible "
        "preference)."
    )
    more = [settled_finding(analysis)]
    return Section("settled", "What this settles", about, base, more=more), diagram


def relation_table(analysis: RobustAnalysis) -> pd.DataFrame:
    """For each two options: is the first at least as good necessarily, possibly, or never?"""
    first, second = np.nonzero(~np.eye(len(names := analysis.necessary.index), dtype=bool))
    tables = {
        "necessary": analysis.necessary,
        "possible": analysis.possible,
        "share of samples": 1 - analysis.winning.T,
    }
    columns = {name: table.to_numpy()[first, second] for name, table in tables.items()}
    return pd.DataFrame({"option": names[first], "at least as good as": names[second], **columns})


def importance_ranges(analysis: RobustAnalysis) -> Section:
    """Each criterion's least and greatest Shapley value."""
    ranges = analysis.shapley
    told = "importance_ranges", "What could matter", ranges_finding(ranges)
    return Section(*told, table=ranges, draw=partial(shapley_ranges, ranges))


def ranges_finding(ranges: pd.DataFrame) -> str:
    """The importance that is least settled."""
    widths = ranges["high"] - ranges["low"]
    if widths.max() < _SAME_IMPORTANCE:
        return "Every importance is settled, to within a percentage point."
    widest = ranges[widths > widths.max() - _SAME_IMPORTANCE / 2]
    spans = [f"from {low:.0%} to {high:.0%}" for low, _, high in widest.to_numpy()]
    if len(widest) == 1:
        return f"Least settled is {quoted(widest.index[0])}, which could be anything {spans[0]}."
    who = "All are equally unsettled"
    if len(widest) < len(ranges):
        who = f"Least settled are {listed(widest.index, most=4)}"
    if len(set(spans)) == 1:
        return f"{who}: each could be anything {spans[0]}."
    return f"{who}: each has a range of about {100 * widths.max():.0f} percentage points."


def acceptability(analysis: RobustAnalysis) -> Section:
    """Who is most often first. The options are in the order of their mean rank."""
    table = analysis.acceptability.rename_axis("option")
    table = table.iloc[np.argsort(table.to_numpy() @ table.columns.to_numpy(), kind="stable")]
    first = table.iloc[:, 0]
    leaders = largest_first(first[first >= first.max() - _SAMPLING_NOISE])
    low, high = _share(leaders.min()), _share(leaders.max())
    finding = f"{quoted(leaders.index[0])} comes first most often: in {high} of the samples."
    if len(leaders) > 1:
        finding = (
            f"{listed(leaders.index, most=4)} come first about equally often: each in "
            f"{high if low == high else f'{low} to {high}'} of the samples."
        )
    cut = f"The figure has the first {_MOST_DRAWN} options and ranks, its data all."
    return Section(
        "acceptability",
        "Where each could rank",
        finding,
        cut if len(table) > _MOST_DRAWN else "",
        "Rank acceptabilities (SMAA), from 2,000 uniform samples of those capacities.",
        table,
        partial(acceptability_heatmap, table, _MOST_DRAWN),
    )


def _share(share: float) -> str:
    """Only all is 100%."""
    return "over 99%" if 0.99 < share < 1 else f"{share:.0%}"
