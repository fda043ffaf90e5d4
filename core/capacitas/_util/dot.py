"""Graphs in Graphviz's DOT language, in which a user's text stays text."""

import textwrap
from collections.abc import Iterable, Mapping
from typing import Any

import graphviz

_FONT = {"fontname": "Helvetica", "fontsize": "11"}


def digraph(
    nodes: Mapping[int, str], edges: Iterable[tuple[int, int, str]], *, sideways: bool = False
) -> str:
    """Boxes with these texts, joined by (from, to, label) arrows. It suits light and dark pages."""
    graph, turn = graphviz.Digraph(), "LR" if sideways else "TB"
    graph.attr(bgcolor="transparent", ranksep="0.35", nodesep="0.2", rankdir=turn)
    graph.attr("node", shape="box", style="rounded,filled", margin="0.16,0.07", height="0.35")
    graph.attr("node", fillcolor="#dcebf7", color="#2b83c4", fontcolor="#1a1a1a", **_FONT)
    graph.attr("edge", color="#8a8f98", fontcolor="#8a8f98", **_FONT)
    for node, text in nodes.items():
        graph.node(str(node), _label("\n".join(textwrap.fill(t, 26) for t in text.splitlines())))
    for start, end, text in edges:
        graph.edge(str(start), str(end), _label(text and " " + text))
    return str(graph.source)


def _label(text: str) -> Any:
    """Graphviz would read backslashes, HTML entities, and HTML between < and >."""
    return graphviz.nohtml(graphviz.escape(text.replace("&", "&amp;")).replace("\n", "\\n"))
