"""What the answers say, piece by piece, for the pages, the report and the workbook alike."""

from functools import partial

import numpy as np
import pandas as pd

from capacitas._util.wording import counted, listed, quoted
from capacitas.label_ranking.significance import clear_wins
from capacitas.study.figures.marks import named_bars
from capacitas.study.labels import figures
from capacitas.study.labels.answers import Answers
from capacitas.study.labels.classes import Classes
from capacitas.study.labels.segments import Segments
from capacitas.study.section import Section

# A label divides people only among so many, and if this share puts it in the lower half.
_LEAST_TO_DIVIDE, _LEAST_OPPOSED = 10, 0.1


def overview(answers: Answers) -> list[Section]:
    """The counts; and where labels are put in order, the worths and the duels."""
    if answers.kind == "sets" or not answers.preferences.informative.any():
        return [counts(answers)]
    return [counts(answers), worths(answers), head_to_head(answers)]


def counts(answers: Answers) -> Section:
    """Places, ticks, or best and worst picks."""
    table, (measure, style, _) = answers.table, answers.measure
    top = table[measure].iloc[0]
    leaders, row = table.index[np.isclose(table[measure], top)], table.iloc[0]
    is_weighted = answers.preferences.are_survey_weights
    raw = "weighted; unweighted, " * is_weighted
    draw = partial(named_bars, table[measure].dropna(), measure.capitalize(), style)
    if answers.kind == "sets":
        title, note = "How often each applies", ""
        finding = (
            f"{listed(leaders)} {'applies' if len(leaders) == 1 else 'apply'} most often: "
            f"{top:.0%} ({raw}{row['ticked']:,.0f} of {row['asked']:,.0f}). On average "
            f"{table[measure].sum():.1f} labels apply."
        )
    elif answers.kind == "best-worst":
        title, (note, caveat) = "Best and worst", _shown_notes(answers)
        finding = f"{listed(leaders)} {_have(leaders)} the best score ({top:{style}})"
        if len(leaders) == 1:
            tasks = (
                f"the {row['shown']:,.0f} tasks that showed it" if "shown" in row else "all tasks"
            )
            picks = f"best in {row['best']:,.0f} and worst in {row['worst']:,.0f}"
            finding += f": {'unweighted, ' * is_weighted}{picks} of {tasks}"
        finding += f".{caveat}"
    else:
        title, note = "Places", _places_note(answers)
        finding = f"{listed(leaders)} {_have(leaders)} the best mean rank ({top:{style}}). "
        finding += _first_choices(answers)
        draw = partial(figures.place_bars, answers.places.loc[table.index])
        table = table.rename(columns={"alone first": "times first"})
        note += " Places run from blue for the first to orange." * (answers.places.shape[1] > 12)
    note += " Counts are not weighted." * is_weighted
    styles = {measure: style, "first choice": ".0%"}
    return Section(
        "counts",
        title,
        finding,
        answers.base(),
        note.strip(),
        table,
        draw,
        styles=styles,
        is_shown=True,
    )


def _shown_notes(answers: Answers) -> tuple[str, str]:
    """What a best-worst score is, and any doubt about what the tasks showed."""
    note = "The score is the times best less the times worst, over "
    if answers.lacks_shown:
        return f"{note}all tasks.", (
            " The file does not tell what each task showed, so scores only compare if labels were "
            "shown equally often, and worths and duels overstate the differences."
        )
    shows_all = len(answers.labels) > 5 and answers.named[answers.given].all()
    return f"{note}the times shown.", " Every task is taken to have shown every label." * bool(
        shows_all
    )


def _have(names: pd.Index) -> str:
    return "has" if len(names) == 1 else "share"


def _first_choices(answers: Answers) -> str:
    shares, known = answers.table["first choice"], answers.preferences
    favourites = shares.index[np.isclose(shares, shares.max())]
    alone, total = answers.table["alone first"], known.respondents.copies @ answers.given
    how = f"{alone[favourites[0]]:,.0f} of {total:,.0f}"
    if alone.sum() < total - 1e-9:
        how = f"ties shared; alone first in {how}"
    how = "weighted; unweighted, " * known.are_survey_weights + how
    verb = "is" if len(favourites) == 1 else "are"
    return f"{listed(favourites)} {verb} most often first: {shares.max():.0%} ({how})."


def _places_note(answers: Answers) -> str:
    given = answers.named[answers.given]
    if not given.all() and answers.unranked == "lower":
        return "Unranked labels share the last places equally."
    notes = ["Places count among the labels that each answer ranks."] * (not given.all())
    has_ties = (~answers.preferences.sequential & answers.given).any()
    return " ".join(notes + ["Tied labels share their places."] * bool(has_ties))


def worths(answers: Answers) -> Section:
    """Plackett-Luce worths with their intervals, and which of them really differ."""
    table, ahead = answers.worths.summary(), answers.worths.clearly_ahead()
    order = np.argsort(-table["worth"].to_numpy(), kind="stable")
    table, ahead = table.iloc[order], ahead[np.ix_(order, order)]
    names, (worth, lower, upper) = table.index, table.iloc[0]
    level = list(names[1:][~ahead[0, 1:]])
    verdict = (
        f"That is not clearly above the worth of {listed(level)}."
        if level
        else "That is clearly above every other's."
    )
    if not ahead.any():
        verdict = "But no two worths differ by more than chance."
    finding = (
        f"{quoted(names[0])} has the highest worth, {worth:.1%} (95% interval: {lower:.1%} to "
        f"{upper:.1%}). {verdict}"
    )
    pairs = counted(len(names) * (len(names) - 1) // 2, "pair")
    note = (
        "Worths sum up all places, and add to 100%. Twice the worth means odds of 2 to 1 of being "
        f"ahead, by a Plackett-Luce model. “Clearly above” allows for the {pairs} compared."
    )
    finding += _divisive(answers, table["upper"])
    finding += " Not knowing what was shown, this overstates the differences." * bool(
        answers.lacks_shown
    )
    if answers.worths.has_prior:
        note += (
            " Some labels never beat the others, so the answers cannot say how far behind they are."
        )
    above = [_above(names, row) for row in ahead]
    return Section(
        "worths",
        "Worths",
        finding,
        answers.base(comparing=True),
        note,
        table.assign(**{"clearly above": above}),
        partial(figures.worth_plot, table),
        ".1%",
        is_shown=True,
    )


def _divisive(answers: Answers, upper: pd.Series) -> str:
    """A label that many put first and many last has a worth that says little."""
    sees_all = answers.unranked == "lower" or answers.named[answers.given].all()
    if answers.kind != "ranking" or not sees_all:
        return ""
    first, people = answers.table["first choice"], answers.preferences.respondents.effective
    low = answers.places.iloc[:, (len(first) + 1) // 2 :].sum(axis=1)
    excess = (first - upper - np.sqrt(first * (1 - first) / people))[low >= _LEAST_OPPOSED]
    if people < _LEAST_TO_DIVIDE or not (excess >= 0.01).any():
        return ""
    label = str(excess.idxmax())
    return f" {quoted(label)} divides people: {first[label]:.0%} put it first, above its worth."


def _above(names: pd.Index, is_behind: np.ndarray) -> str:
    behind = names[is_behind]
    if len(behind) > 2 and is_behind[-len(behind) :].all():
        return f"{behind[0]} and all below"
    return "; ".join(behind)


def head_to_head(answers: Answers) -> Section:
    """Each label against each other. One beats another only by more than chance."""
    order, labels = answers.table.index, answers.labels
    shares, met = answers.wins.loc[order, order], answers.meetings.loc[order, order]
    beats = pd.DataFrame(clear_wins(answers.preferences), labels, labels).loc[order, order]
    leader = str(beats.sum(axis=1).idxmax())
    count, rivals = int(beats.T[leader].sum()), shares.T[leader].drop(leader)
    finding = "No label clearly beats another: each lead could be chance."
    if count:
        is_all = count == len(rivals)
        whom = "every other label" if is_all else f"{count} of the {len(rivals)} others"
        finding = f"{quoted(leader)} beats {whom} head to head."
        if len(open_ := rivals[is_all | ~beats.T[leader].drop(leader)].dropna()):
            rival = str(open_.idxmin())
            duel = f"{rivals[rival]:.0%} of {counted(round(met[rival][leader]), 'answer')}"
            if is_all:
                finding += f" It is closest against {quoted(rival)}: ahead in {duel}."
            elif beats[leader][rival]:
                finding += f" But {quoted(rival)} beats it: it is ahead in only {duel}."
            else:
                finding += f" Against {quoted(rival)} it is ahead in {duel}, which could be chance."
    least, most = (end(met.to_numpy()[~np.eye(len(met), dtype=bool)]) for end in (np.min, np.max))
    span = f"{least:,.0f}" + f" to {most:,.0f}" * bool(most > least)
    note = (
        f"Each share is of the answers that order that pair ({span}). ▲ beats and ▼ is beaten by "
        "more than chance, allowing for the number of pairs."
    )
    marks = 1 * beats - 1 * beats.T.to_numpy()
    draw, base = partial(figures.wins_heatmap, shares, marks), answers.base(comparing=True)
    return Section(
        "pairwise_wins", "Head to head", finding, base, note, shares, draw, ".0%", marks=marks
    )


def by_segment(segments: Segments) -> Section:
    """The measure of each label in each segment, under that of all."""
    answers, (measure, style, sign) = segments.answers, segments.answers.measure
    sizes = {"(all)": answers.count(answers.given), **segments.sizes}
    means = pd.concat([answers.table[[measure]].T, segments.means])
    means = means.set_axis(pd.Index(sizes, name="segment")).rename_axis(columns=None)
    marks = segments.marks.reindex(means.index, fill_value=0)
    note = (
        f"▲ does better and ▼ does worse than in the other segments together, by more than chance, "
        f"allowing for the {counted(int(segments.p_values.count().sum()), 'comparison')}. "
        "In brackets is how many answered."
    )
    named = means.set_axis([f"{name} ({size:,})" for name, size in sizes.items()])
    return Section(
        "by_segment",
        f"{measure.capitalize()} by {segments.of_rows.name}",
        segments.finding,
        answers.base(),
        note,
        pd.concat([means, pd.Series(sizes, name="(base)")], axis=1).rename_axis("segment"),
        partial(figures.segment_heatmap, named, marks, style, sign),
        style,
        {"(base)": ",.0f"},
        marks,
    )


def class_worths(classes: Classes) -> Section:
    """Each class's share and worths."""
    named = classes.worths.set_axis(
        [f"{name} ({share:.0%})" for name, share in classes.shares.items()]
    )
    note = (
        "Each row holds one class's worths, which sum to 100%. The number of classes has the "
        "lowest BIC. Classes summarise tastes that differ; they need not be separate groups."
    )
    return Section(
        "classes",
        "Classes with different tastes",
        classes.finding,
        classes.answers.base(comparing=True),
        note,
        pd.concat([classes.worths, classes.shares.rename("(share)")], axis=1),
        partial(figures.class_heatmap, named),
        ".1%",
    )
