"""What the answers say by themselves: those of everybody, or of one ``segment``."""

from functools import partial

import numpy as np
import pandas as pd

from capacitas._util.wording import counted, listed, quoted
from capacitas.label_ranking.significance import clear_wins
from capacitas.study.figures.marks import named_bars
from capacitas.study.labels import figures
from capacitas.study.labels.answers import Answers
from capacitas.study.labels.sections.worked import Worked
from capacitas.study.section import Section

# A label divides people only among so many, and if this share puts it in the lower half.
_LEAST_TO_DIVIDE, _LEAST_OPPOSED = 10, 0.1


def counts(
    results: Worked, *, segment: tuple[str, str] | None = None, in_full: bool = False
) -> Section:
    """Places, ticks, or best and worst picks; and ``in_full``, the share at each place."""
    answers, parts = results.answers(segment), []
    table, (measure, style, _) = answers.table, answers.measure
    top = table[measure].iloc[0]
    leaders, row = table.index[np.isclose(table[measure], top)], table.iloc[0]
    is_weighted = answers.preferences.are_survey_weights
    draw = partial(named_bars, table[measure].dropna(), measure.capitalize(), style)
    if answers.kind == "sets":
        title, note = "How often each applies", ""
        finding = (
            f"{listed(leaders)} {'applies' if len(leaders) == 1 else 'apply'} most often: "
            f"{top:.0%} ({_unweighted(answers)}{row['ticked']:,.0f} of {row['asked']:,.0f}). "
            f"On average {table[measure].sum():.1f} labels apply."
        )
    elif answers.kind == "best-worst":
        title, (note, caveat) = "Best and worst", _shown_notes(answers)
        finding = f"{listed(leaders)} {_have(leaders)} the best score ({top:{style}})"
        if len(leaders) == 1:
            tasks = (
                f"the {row['shown']:,.0f} tasks that showed it" if "shown" in row else "all tasks"
            )
            picks = f"best in {row['best']:,.0f} and worst in {row['worst']:,.0f}"
            finding += f": {'unweighted, ' if is_weighted else ''}{picks} of {tasks}"
        finding += f".{caveat}"
    else:
        title, note = "Places", _places_note(answers)
        finding = f"{listed(leaders)} {_have(leaders)} the best mean rank ({top:{style}}). "
        finding += _first_choices(answers)
        places = answers.places.loc[table.index]
        draw = partial(figures.place_bars, places)
        if in_full:
            heading = "Share of the answers at each place"
            parts.append(Section("places", heading, table=places, style=".1%"))
        table = table.rename(columns={"alone first": "times first"})
        if places.shape[1] > 12:
            note += " Places run from blue for the first to orange."
    if is_weighted:
        note += " Counts are not weighted."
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
        parts=parts,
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
    caveat = " Every task is taken to have shown every label." if shows_all else ""
    return f"{note}the times shown.", caveat


def _unweighted(answers: Answers) -> str:
    """What stands between a weighted share and its plain count."""
    return "weighted; unweighted, " if answers.preferences.are_survey_weights else ""


def _have(names: pd.Index) -> str:
    return "has" if len(names) == 1 else "share"


def _first_choices(answers: Answers) -> str:
    shares, known = answers.table["first choice"], answers.preferences
    favourites = shares.index[np.isclose(shares, shares.max())]
    alone, total = answers.table["alone first"], known.respondents.copies @ answers.given
    how = f"{alone[favourites[0]]:,.0f} of {total:,.0f}"
    if alone.sum() < total - 1e-9:
        how = f"ties shared; alone first in {how}"
    verb = "is" if len(favourites) == 1 else "are"
    how = _unweighted(answers) + how
    return f"{listed(favourites)} {verb} most often first: {shares.max():.0%} ({how})."


def _places_note(answers: Answers) -> str:
    given = answers.named[answers.given]
    if not given.all() and answers.unranked == "lower":
        return "Unranked labels share the last places equally."
    notes = [] if given.all() else ["Places count among the labels that each answer ranks."]
    if (~answers.preferences.sequential & answers.given).any():
        notes.append("Tied labels share their places.")
    return " ".join(notes)


def worths(results: Worked, *, segment: tuple[str, str] | None = None) -> Section | None:
    """Plackett-Luce worths with their intervals, and which of them really differ."""
    if not (answers := results.answers(segment)).orders_labels:
        return None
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
    if answers.lacks_shown:
        finding += " Not knowing what was shown, this overstates the differences."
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


def head_to_head(
    results: Worked, *, segment: tuple[str, str] | None = None, in_full: bool = False
) -> Section | None:
    """Each label against each other. One beats another only by more than chance."""
    if not (answers := results.answers(segment)).orders_labels:
        return None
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
    span = f"{least:,.0f} to {most:,.0f}" if most > least else f"{least:,.0f}"
    note = (
        f"Each share is of the answers that order that pair ({span}). ▲ beats and ▼ is beaten by "
        "more than chance, allowing for the number of pairs."
    )
    marks = 1 * beats - 1 * beats.T.to_numpy()
    draw, base = partial(figures.wins_heatmap, shares, marks), answers.base(comparing=True)
    meetings = Section("meetings", "Answers that order each pair", table=met, style=",.0f")
    parts, title = [meetings] if in_full else [], "Head to head"
    return Section(
        "head_to_head", title, finding, base, note, shares, draw, ".0%", marks=marks, parts=parts
    )
