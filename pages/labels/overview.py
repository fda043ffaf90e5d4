"""Overview: what the rankings say before any model."""

import streamlit as st

from capacitas.label_ranking import summary
from capacitas.label_ranking.label_sets import relevance_shares
from capacitas.study.figures.marks import named_bars
from capacitas.study.labels import findings
from capacitas.study.labels.figures import (
    place_bars,
    segment_heatmap,
    segment_share_heatmap,
    wins_heatmap,
)
from capacitas.study.labels.segments import Segments
from capacitas.values.frames import as_segments
from pages.components import status, text, widgets
from pages.components.state import workspace

space = workspace()
study = space.labels
st.title("Overview")
description = status.need_data(study)
preferences, features = description.preferences, description.problem.features
text.warnings(description.warnings)

shown, segment, by = preferences, None, None
if features.shape[1]:
    row = st.container(horizontal=True)
    by = row.selectbox(
        "Split by",
        features.columns,
        None,
        placeholder="no segments",
        key=space.key("by"),
        persist_state="session",
        width=300,
    )
    if by is not None:
        segments = space.cached("segments", (description, by), lambda: as_segments(features[by]))
        split = space.cached("split", (description, by), lambda: Segments.of(preferences, segments))
        segment = row.selectbox(
            "Show",
            split.means.index,
            None,
            placeholder="all rows",
            key=space.key(f"segment_{by}"),
            persist_state="session",
            width=300,
        )
        if segment is not None:
            shown = preferences.take((segments == segment).to_numpy())
        st.subheader(f"{'Share' if split.are_sets else 'Mean rank'} by segment")
        text.finding(split.finding)
        sizes = "; ".join(f"{name}: {size:,}" for name, size in split.sizes.items())
        st.caption(text.literal(f"Rows: {sizes}"))
        draw = segment_share_heatmap if split.are_sets else segment_heatmap
        widgets.figure(draw(split.means), "by_segment", split.means)

table, places, wins = space.cached(
    "overview",
    (description, segment, by),
    lambda: (
        summary.label_summary(shown),
        summary.place_shares(shown),
        summary.pairwise_wins(shown),
    ),
)
order = table.index
who = "" if segment is None else f": {text.literal(segment)}"

if description.rankings.are_sets:
    st.subheader(f"How often each applies{who}", anchor=False)
    shares = relevance_shares(shown).dropna()
    text.finding(findings.relevance_finding(shares))
    widgets.figure(named_bars(shares, "Share of rows"), "relevance", shares.to_frame())
    st.stop()

st.subheader(f"Places{who}", anchor=False)
text.finding(findings.overview_finding(table))
short = max(map(len, order)) <= 16
left, right = st.columns([2, 3], gap="large") if short else (st.container(), st.container())
per_cent = st.column_config.NumberColumn(format="%.0f%%")
left.dataframe(
    table * [1, 100, 100],
    column_order=list(table.columns[: 2 if table["ranked in"].min() > 0.999 else 3]),
    placeholder="",
    column_config={
        "mean rank": st.column_config.NumberColumn(format="%.2f"),
        "first choice": per_cent,
        "ranked in": per_cent,
    },
)
if description.rankings.incomplete:
    left.caption(
        "Unranked labels share the last places equally."
        if description.problem.unranked == "lower"
        else "Places count among the labels that each row ranks."
    )
with right:
    widgets.figure(place_bars(places.loc[order]), "places", places)

st.subheader(f"Head to head{who}", anchor=False)
text.finding(findings.wins_finding(wins))
with st.container(width=min(1100, 330 + 70 * len(order))):
    widgets.figure(wins_heatmap(wins.loc[order, order]), "pairwise_wins", wins)
