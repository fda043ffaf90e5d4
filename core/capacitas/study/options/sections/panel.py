"""What a panel's sheets show: the standings, the judges, and how far they can be trusted."""

from dataclasses import replace
from functools import partial

import numpy as np
import pandas as pd

from capacitas._util.errors import Finding
from capacitas._util.wording import counted, listed, per_cent, plain, quoted
from capacitas.choquet.analysis.standings import LEAST_SHARED
from capacitas.choquet.people.weighing import LEAST_TO_WEIGH
from capacitas.study.figures.marks import interval_plot
from capacitas.study.options.sections.worked import Worked
from capacitas.study.section import Section
from capacitas.values.names import as_text

# An entry is sure of its side of the line with this chance.
_SURE = 0.9
_SPLIT_LEVEL, _MOST_DRAWN, _MOST_LISTED, _MOST_REVIEWS = 0.05, 30, 50, 5
# Of the scale of grades: what a further sheet must promise to be worth naming.
_LEAST_GAIN = 0.001
# A judge whose verdicts correlate less than this with the others' is named.
_LOW_AGREEMENT = 0.2
_LEAST_ENTRIES = 5
_CANNOT_TELL = "cannot tell"


def _section(name: str, title: str, finding: str, table: pd.DataFrame, **more: object) -> Section:
    """Whole numbers have no decimals, and chances are in per cent."""
    styles = {str(n): ",d" for n in table.select_dtypes("integer")}
    styles |= {n: ".0%" for n in table.columns if n.startswith("chance")} | {"harshness": "+z.2f"}
    shown = None if table.empty else table
    return replace(Section(name, title, finding, table=shown, style="z.2f", styles=styles), **more)  # type: ignore[arg-type]


def standings(results: Worked, *, most: int | None = None) -> Section | None:
    """A row an entry, or for print the first ``most``."""
    if (sheets := results.standings) is None:
        return None
    table, places = sheets.table(results.asked.top), sheets.panel.places(results.asked.top)
    (what, worst, best), chances = sheets.unit, table[f"chance of top {places}"]
    first = table[table["rank"] == 1]
    _, fair, low, high = first.iloc[0, :4]
    lead = "comes first" if len(first) == 1 else "share the first place"
    sure = int((chances[table["rank"] <= places] >= _SURE).sum())
    how_sure = (
        f"Of the top {places:,}, {sure or 'none'} {'has' if sure < 2 else 'have'} a chance of "
        f"{_SURE:.0%} or more of belonging there."
    )
    if places == 1:
        how_sure = f"Its chance of being the best is {chances.iloc[0]:.0%}."
    drawn = table.iloc[: min(max(2 * places, 12), _MOST_DRAWN), 1:4]
    line = table.iloc[places - 1 : places + 1, 1].mean() if places < len(table) else None
    axis = f"Fair {what}" + (", where lower is better" if best < worst else "")
    return _section(
        "standings",
        "Standings",
        Finding(
            f"Of {len(table):,} {sheets.noun}, {listed(first.index, most=3)} {lead}, with a fair "
            f"{what} of {fair:.2f} ({low:.2f} to {high:.2f}). {how_sure}",
            "standings",
        ),
        table.iloc[:most],
        base=f"These are the first {most:,} of {len(table):,}."
        if most and most < len(table)
        else "",
        note=f"A fair {what} is what the average judge would give, going by all of an entry's "
        "sheets. With few, it is drawn towards the middle. Intervals and rank ranges hold 95%.",
        draw=partial(interval_plot, drawn, axis, ".2f", line, f"top {places}"),
        is_shown=True,
        cautions=sheets.cautions,
    )


def leaders(results: Worked) -> Section | None:
    """The same for a first page: those of the top, but at least five and at most ten."""
    if (
        (section := standings(results)) is None
        or section.table is None
        or results.standings is None
    ):
        return None
    sheets = results.standings
    reasons = pd.Series(sheets.largest_reasons()[:, 0], sheets.labels, name="main reason")
    most = np.clip(sheets.panel.places(results.asked.top), 5, 10)
    table = section.table.iloc[:most, [0, 1, 4, 5, 7]].join(reasons)
    return Section(
        "leaders",
        "The standings",
        section.finding,
        table=table,
        style=section.style,
        styles=section.styles,
    )


def who_judged(results: Worked) -> Section | None:
    """The entries near the line, and those on which the judges differ."""
    if (sheets := results.standings) is None:
        return None
    panel, top, (what, worst, best) = sheets.panel, results.asked.top, sheets.unit
    verdicts = pd.Series(sheets.in_units(panel.verdicts)).groupby(panel.entries)
    harshness = pd.Series(-panel.crossed.leniency[panel.judges] * abs(best - worst))
    more = {"harshness": harshness.groupby(panel.entries).mean()}
    more |= {f"lowest {what}": verdicts.min(), f"highest {what}": verdicts.max()}
    facts = pd.DataFrame(more).assign(split=panel.splits(), gain=panel.gains(top))
    table = sheets.table(top).join(facts.set_axis(sheets.labels))
    parts = [make(table, panel.places(top)) for make in (_crossing, _too_close, _split, _one_more)]
    return Section("who_judged", "What depended on who judged", parts=parts)


def _part(name: str, title: str, finding: str, rows: pd.DataFrame, *columns: str) -> Section:
    """It shows the rank, and the columns that start with any of these words."""
    shown = rows[["rank", *(n for start in columns for n in rows.columns if n.startswith(start))]]
    cut = f"These are the first {_MOST_LISTED}." if len(rows) > _MOST_LISTED else ""
    return _section(name, title, Finding(finding, name), shown[:_MOST_LISTED], base=cut)


def _crossing(table: pd.DataFrame, places: int) -> Section:
    """Entries whose plain means tie across the line are on neither side of it."""
    is_in, by_mean = table["rank"] <= places, table["rank by mean"]
    last_of_tie = by_mean + by_mean.map(by_mean.value_counts()) - 1
    moved = {
        "into": table[is_in & (by_mean > places)],
        "out of": table[~is_in & (last_of_tie <= places)],
    }
    moves = [
        f"{listed(rows.index)} {way} the top {places}" for way, rows in moved.items() if len(rows)
    ]
    finding = f"Allowing for harshness and for the marks moves {', and '.join(moves)}."
    if not moves:
        finding = f"No entry that the plain mean puts in or out of the top {places} changes sides."
    if len(tied := table[(by_mean <= places) & (last_of_tie > places)]):
        finding += f" The plain mean leaves {len(tied):,} tied across the line."
    part = _part(
        "crossing",
        "Across the line",
        finding,
        pd.concat(moved.values()),
        "rank by",
        "chance",
        "harshness",
    )
    return replace(part, note="Harshness is the mean of the entry's judges." if moves else "")


def _too_close(table: pd.DataFrame, places: int) -> Section:
    rows = table[table[f"chance of top {places}"].between(1 - _SURE, _SURE, inclusive="neither")]
    finding = (
        f"For {len(rows):,} of the {len(table):,}, the chance of the top {places} lies between "
        f"{1 - _SURE:.0%} and {_SURE:.0%}: other judges might have decided otherwise."
    )
    if rows.empty:
        finding = f"Every entry is at least {_SURE:.0%} sure of its side of the line."
    return _part("too_close", "Too close to call", finding, rows, "rank range", "chance")


def _split(table: pd.DataFrame, places: int) -> Section:
    rows = table[table["split"] < _SPLIT_LEVEL].sort_values("split", kind="stable")
    finding = (
        f"Harshness apart, they differ most on {listed(rows.index)}. About one entry in "
        f"{1 / _SPLIT_LEVEL:.0f} would show that much by chance."
    )
    if rows.empty:
        finding = "On no entry do they differ by much more than usual."
    return _part("split", "Where the judges split", finding, rows, "lowest", "highest", "sheets")


def _one_more(table: pd.DataFrame, places: int) -> Section:
    rows = table[table["gain"] > _LEAST_GAIN].nlargest(_MOST_REVIEWS, "gain")
    finding = f"Another sheet would do most to get the top {places} right for {listed(rows.index)}."
    if rows.empty:
        finding = f"No single further sheet is likely to change the top {places}."
    return _part("one_more", "Where one more review helps most", finding, rows, "chance", "sheets")


def judges(results: Worked, *, most: int | None = None) -> Section | None:
    """A row a judge, the harshest first; for print, the ``most`` furthest from the average."""
    if (sheets := results.standings) is None:
        return None
    panel, (what, worst, best) = sheets.panel, sheets.unit
    names = pd.Index(
        [as_text(name) if pd.notna(name) else "(no name)" for name in panel.judge_names],
        name="judge",
    )
    people, signs = panel.people.set_axis(names), panel.other_weights.set_axis(names)
    table = (people.iloc[:, :3] * abs(best - worst)).set_axis(["harshness", "from", "to"], axis=1)
    is_thin = people["harshness"].isna() | (people["rows"] < LEAST_SHARED)
    verdicts = [is_thin, people["lower"] > 0, people["upper"] < 0]
    table["verdict"] = np.select(verdicts, [_CANNOT_TELL, "harsh", "lenient"], "not clearly either")
    table["sheets"], table["agreement"] = people["rows"], people["agreement"]
    table["weighs"] = [_weighing(row) for _, row in signs.iterrows()]
    table = table.sort_values("harshness", ascending=False, kind="stable")
    distance = table["harshness"].abs().rank(ascending=False, method="first", na_option="bottom")
    drawn = table[distance <= _MOST_DRAWN].iloc[:, :3].dropna()
    is_cut = most is not None and len(table) > most
    return _section(
        "judges",
        "The judges",
        Finding(_on_harshness(table, what), "harshness"),
        table[distance <= (most or len(table))],
        more=[
            Finding(_on_agreement(table), "agreement"),
            Finding(_on_weights(table), "other_weights"),
        ],
        base=f"These are the {most:,} of {len(table):,} who are furthest from the average."
        if is_cut
        else "",
        note=f"Harshness is how much worse a judge's {what} is than the average judge's for the "
        "same entry. Only shared entries show it, so a judge of strong entries is not called "
        "lenient. Agreement is the correlation with the mean of the others.",
        draw=partial(interval_plot, drawn, "Lenient ← harshness → harsh", "+.2f", 0, "average")
        if len(drawn)
        else None,
        is_shown=True,
    )


def _weighing(signs: pd.Series) -> str:
    ways = [
        f"{listed(signs.index[signs == s])} {word}"
        for s, word in ((1, "more"), (-1, "less"))
        if (signs == s).any()
    ]
    return "; ".join(ways) or ("as the rest" if signs.count() else _CANNOT_TELL)


def _on_harshness(table: pd.DataFrame, what: str) -> str:
    said = []
    for verdict in ("harsh", "lenient"):
        sizes = table["harshness"][table["verdict"] == verdict].abs().sort_values(ascending=False)
        if len(sizes):
            how = (
                f"is clearly {verdict}, by"
                if len(sizes) == 1
                else f"are clearly {verdict}, by up to"
            )
            said.append(f"{listed(sizes.index)} {how} {sizes.max():.2f} in the {what}.")
    unknown = int((table["verdict"] == _CANNOT_TELL).sum())
    if not said and unknown < len(table):
        said.append("No judge is shown to be harsher or more lenient than the rest.")
    if unknown:
        some = f"{unknown:,} of {counted(len(table), 'judge')}"
        said.append(f"For {some} there are too few shared sheets to tell.")
    return " ".join(said)


def _on_agreement(table: pd.DataFrame) -> str:
    if (known := table["agreement"].dropna().sort_values()).empty:
        return f"It cannot tell who agrees with the rest: that takes {LEAST_SHARED} shared entries."
    text = f"Agreement with the rest runs from {known.min():z.2f} to {known.max():z.2f}."
    low = known.index[known < _LOW_AGREEMENT]
    return f"{text} It is below {_LOW_AGREEMENT} for {listed(low)}." if len(low) else text


def _on_weights(table: pd.DataFrame) -> str:
    if (told := table["weighs"][table["weighs"] != _CANNOT_TELL]).empty:
        return (
            "It cannot tell whether anyone weighs the criteria otherwise: that takes "
            f"{LEAST_TO_WEIGH} sheets of a judge, with several marks and an overall grade."
        )
    clear = [f"{quoted(name)} weighs {how}" for name, how in told[told != "as the rest"].items()]
    if not clear:
        return (
            f"No judge clearly weighs the criteria otherwise, of {len(told):,} with enough sheets."
        )
    return f"Compared with the rest, {listed(clear, quote=False)}."


def trust(results: Worked) -> Section | None:
    """Agreement, and reliability with these sheets and with one more."""
    if (sheets := results.standings) is None:
        return None
    panel, top = sheets.panel, results.asked.top
    shares, options, places = panel.trust, panel.options(top), panel.places(top)
    right = options["chance_top"].nlargest(places).sum()
    word = ("low", "moderate", "good")[
        np.searchsorted([0.6, 0.8], round(shares["reliability"], 2), side="right")
    ]
    each = plain(round(panel.sheets.mean(), 1))
    reliability = (
        f"With {each} sheets an entry, the reliability of the standings is "
        f"{shares['reliability']:.2f}, which is {word}; with one more it would be "
        f"{shares['with one more']:.2f}."
    )
    if places > 1:
        reliability += f" About {right:,.0f} of the top {places:,} can be expected to belong there."
    if len(options) < _LEAST_ENTRIES:
        reliability = f"It cannot tell how reliable it is: that takes {_LEAST_ENTRIES} entries."
    agreement = (
        f"Two judges' sheets on one entry correlate at {shares['agreement']:.2f}, and at "
        f"{shares['consistency']:.2f} once harshness is allowed for. So "
        f"{per_cent(1 - shares['agreement'])} of the variance in single sheets is not the entry's."
    )
    return Section(
        "trust",
        "How far the panel can be trusted",
        Finding(reliability, "reliability"),
        note="Reliability is the share of the variance among entries that the standings capture: 1 "
        "is perfect. The correlations are intraclass correlations.",
        more=[Finding(agreement, "panel_agreement")] if len(options) >= _LEAST_ENTRIES else [],
    )
